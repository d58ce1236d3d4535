"""How long trials take: whole passes, long logs, active runs and the library's calls.

It uses only the commands and the public names, so it can time an earlier release too.
"""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from timing import OLG, duration, heading, main, process, row, seconds

import tui_olg

LEARNERS = "1-proj", "n-proj", "perceptron", "mni", "c-proj", "vote", "spine", "gp", "blend"
STRATEGIES = "progress", "margin", "random", "sigma-opt", "v-opt", "weighted-sigma-opt"
SIZES = 2_000, 20_000
CALLS = 100


def power_law(data, size, classes=2):
    """Three edges a vertex. Each vertex has the class of one of the three that it linked to."""
    path, random = data.scale_free(size), np.random.default_rng(0)
    labels = np.arange(size) % classes
    edges = np.sort(np.loadtxt(path, dtype=int), axis=1)
    parents = {newer: older for older, newer in random.permutation(edges).tolist()}
    for vertex in range(4 * classes, size):
        labels[vertex] = labels[parents[vertex]]
    return path, labels


def with_labels(path, labels):
    table = np.column_stack([np.arange(len(labels)), labels])
    np.savetxt(path.with_suffix(".labels"), table, fmt="%d")
    return [path, "--labels", path.with_suffix(".labels")]


def points(size):
    """Points in a cube of four dimensions, each linked to 6 neighbours, in 4 noisy classes."""
    random = np.random.default_rng(0)
    places = random.random((size, 4))
    nearest = KDTree(places).query(places, 7)[1][:, 1:]
    ends = np.repeat(np.arange(size), 6), nearest.ravel()
    links = sparse.coo_array((np.ones(nearest.size), ends), shape=(size, size))
    classes = (places + 0.05 * random.standard_normal(places.shape)).argmax(axis=1)
    return tui_olg.Graph.from_sparse(links), dict(enumerate(classes.tolist()))


def timed(work, *words):
    elapsed, peak, _ = process([*OLG, *words])
    row(work, duration(elapsed), f"{peak:.2f} GB")


def passes(data):
    heading("the whole process", "time", "memory")
    for name in ("pubmed", "facebook"):
        for learner in ("1-proj", "n-proj"):
            timed(f"{learner}, {name}", "run", *data.arguments(name), "--learner", learner)
    large = with_labels(*power_law(data, 20_000))
    timed("c-proj, 20,000 vertices", "run", *large, "--learner", "c-proj")
    timed("`olg compare` there", "compare", *large)


def long_log(data):
    heading("a million trials on 2,000 vertices", "time", "memory")
    for classes in (2, 4):
        path, labels = power_law(data, 2_000, classes)
        vertices = np.random.default_rng(0).integers(len(labels), size=1_000_000)
        log = data.scratch / "million.csv"
        table = np.column_stack([vertices, labels[vertices], vertices % 7])
        np.savetxt(log, table, "%d,c%d,s%d", header="vertex,label,site", comments="")
        timed(f"{classes} classes", "run", path, "--trials", log, "--by", "site")


def by_size(title, names, measure):
    heading(title, *(f"{size:,} points" for size in SIZES))
    for name in names:
        row(name, *(duration(measure(name, *points(size))) for size in SIZES))


def learners(data):
    def measure(learner, graph, labels):
        plan = {"learners": [learner], "repeats": 1, "steps": 2_000, "active": 0}
        return seconds(lambda: tui_olg.compare(graph, labels, **plan))

    by_size("2,000 trials", LEARNERS, measure)


def strategies(data):
    def measure(strategy, graph, labels):
        plan = {"learners": ["1-proj"], "repeats": 1, "steps": CALLS, "active": CALLS}
        return seconds(lambda: tui_olg.compare(graph, labels, strategies=[strategy], **plan))

    by_size(f"{CALLS} active trials of 1-Proj", STRATEGIES, measure)


def one_at_a_time(data):
    heading("`Run`, a call", "points", "`learn`", "`suggest`, `learn`", "`bound`", "`undo`")
    for size in SIZES:
        graph, labels = points(size)
        for learner in LEARNERS:
            row(learner, f"{size:,}", *map(duration, calls_of(learner, graph, labels)))


def calls_of(learner, graph, labels):
    """After 1,000 labels. What `learn` and `undo` put off is done by asking for the scores."""
    known = {vertex: labels[vertex] for vertex in range(1_000)}
    run = tui_olg.Run(graph, range(4), learner, labels=known)
    run.suggest()
    coming = iter(range(1_000, len(graph)))

    def learn(vertex):
        run.learn(vertex, labels[vertex])

    def mean(call, count):
        return seconds(lambda: [call() for _ in range(count)]) / count

    few = CALLS // 10
    return (
        mean(lambda: learn(next(coming)), CALLS),
        mean(lambda: learn(run.suggest()), few),
        mean(lambda: (learn(next(coming)), run.bound), few),
        mean(lambda: (run.undo(), run.scores()), few),
    )


def whole_graph(data):
    calls = {
        "`Kernel`, 100 columns": lambda graph, _: list(
            map(tui_olg.Kernel(graph).column, range(100))
        ),
        "`Kernel.diagonal`": lambda graph, _: tui_olg.Kernel(graph).diagonal,
        "`bounds`": tui_olg.bounds,
        "`compare`, once": lambda graph, labels: tui_olg.compare(graph, labels, repeats=1),
    }
    by_size("the library", calls, lambda name, *given: seconds(lambda: calls[name](*given)))


if __name__ == "__main__":
    parts = passes, long_log, learners, strategies, one_at_a_time, whole_graph
    main(__doc__, {part.__name__.replace("_", "-"): part for part in parts})
