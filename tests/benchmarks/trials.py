"""How long trials take: every learner, active runs and the library's calls.

It uses only the commands and the public names, so it can time an earlier release too.
"""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from timing import duration, heading, main, row, seconds

import tui_olg

LEARNERS = "1-proj", "n-proj", "perceptron", "mni", "c-proj", "vote", "spine", "gp", "blend"
STRATEGIES = "progress", "margin", "random", "sigma-opt", "v-opt", "weighted-sigma-opt"
SIZES = 2_000, 20_000
CALLS = 100


def points(size):
    """Points in a cube of four dimensions, each linked to 6 neighbours, in 4 noisy classes."""
    random = np.random.default_rng(0)
    places = random.random((size, 4))
    nearest = KDTree(places).query(places, 7)[1][:, 1:]
    ends = np.repeat(np.arange(size), 6), nearest.ravel()
    links = sparse.coo_array((np.ones(nearest.size), ends), shape=(size, size))
    classes = (places + 0.05 * random.standard_normal(places.shape)).argmax(axis=1)
    return tui_olg.Graph.from_sparse(links), dict(enumerate(classes.tolist()))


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
    parts = learners, strategies, one_at_a_time, whole_graph
    main(__doc__, {part.__name__.replace("_", "-"): part for part in parts})
