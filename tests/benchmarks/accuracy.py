"""The learners' accuracy, the labelling default beside GraphLearning, and the probabilities."""

import warnings
from functools import cache

import numpy as np
from scipy import sparse
from timing import FILES, OLG, heading, main, process, row

import tui_olg
from tui_olg.learning.learners import LEARNERS

COMPARED = ("1-proj", "mni", "perceptron", "vote", "blend")
TUNED_ON = (
    "polblogs",
    "usps",
    "cora",
    "cora, smallest class",
    "citeseer",
    "pubmed",
    "facebook",
    "email",
)
KEPT_OUT = ("github", "internet", "football", "yeast", "dolphins", "digits-even-odd", "digits-3-8")
PLANETOID = ("planetoid/cora", "planetoid/citeseer")
COUNTS = (20, 50, 100)
SLIPS = 0.05
LARGE = 10_000
EIGENVECTORS = 50
THEIR_RULES = ("unc_sampling", "var_opt", "sigma_opt", "model_change", "model_change_var_opt")


@cache
def labelled(data, name):
    """A graph and its labels: all of a Planetoid graph, and of the rest the largest component."""
    if name in FILES:
        return data.labelled(name)
    if name == "cora, smallest class":
        graph, labels = data.labelled("cora")
        return graph, {vertex: str(label == "Rule_Learning") for vertex, label in labels.items()}
    if name == "football":
        graph = tui_olg.read_graph(data.folder / "football/football.gml")
        return graph, tui_olg.read_labels(graph, attribute="value")
    paths = {
        "github": ("github/git_edges.csv", "github/git_target.csv"),
        **{part: (f"{part}.txt", f"{part}-all.csv") for part in PLANETOID},
    }
    if name in paths:
        graph = tui_olg.read_graph(data.folder / paths[name][0])
        return graph, tui_olg.read_labels(graph, data.folder / paths[name][1])
    graph = tui_olg.read_graph(usps(data) if name == "usps" else name)
    return graph, tui_olg.read_labels(graph)


def usps(data):
    path, table = data.scratch / "usps.edges", data.folder / "usps/zip.test.txt.gz"
    options = "--label-column 1 --classes even=0+2+4+6+8,odd=1+3+5+7+9 --per-class 100 --connect"
    process([*OLG, "make", "knn", table, *options.split(), "--force", "--out", path])
    return path


@cache
def words(data, name):
    table = np.loadtxt(data.folder / f"{name}-features.csv.gz", delimiter=",", skiprows=1)
    return sparse.csr_array(table[table[:, 0].argsort(), 1:])


def spoilt(labels, vertices, random):
    """The labels, with another class at each of these vertices."""
    classes = sorted(set(labels.values()))
    others = {vertex: [name for name in classes if name != labels[vertex]] for vertex in vertices}
    return labels | {vertex: str(random.choice(others[vertex])) for vertex in vertices}


def labelling(graph, labels, seed, slips=SLIPS, batch=1, features=None, start=()):
    """Yields the run after each of COUNTS answers. A vertex with no label is skipped."""
    random = np.random.default_rng(seed)
    told = spoilt(labels, [vertex for vertex in labels if random.random() < slips], random)
    known = {vertex: labels[vertex] for vertex in start}
    options = {"strategy": "weighted-sigma-opt", "component": "all", "features": features}
    run = tui_olg.Run(graph, sorted(set(labels.values())), "gp", labels=known, **options)
    for vertex in set(graph.vertices) - set(labels):
        run.skip(vertex)
    for count in (count for count in COUNTS if count < len(labels)):
        while len(known) < count:
            for vertex in run.questions(batch):
                run.learn(vertex, told[vertex])
                known[vertex] = told[vertex]
        yield run, known


def percent_wrong(predicted, labels, known):
    return 100 * np.mean([predicted[at] != labels[at] for at in labels if at not in known])


def errors(graph, labels, runs=None, **options):
    runs = runs or (3 if len(graph) > LARGE else 10)
    curves = [
        [
            percent_wrong(run.predictions(), labels, known)
            for run, known in labelling(graph, labels, seed, **options)
        ]
        for seed in range(runs)
    ]
    return ", ".join(f"{error:.0f}" for error in np.mean(curves, axis=0))


def default(data):
    heading("graph", "classes", "found", "no slips", "slips", "slips, ten at a time", "majority")
    for name in (*TUNED_ON, *PLANETOID, *KEPT_OUT):
        graph, labels = labelled(data, name)
        sizes = np.unique(list(labels.values()), return_counts=True)[1]
        clean = [
            (len(set(known.values())), round(percent_wrong(run.predictions(), labels, known)))
            for run, known in labelling(graph, labels, 0, slips=0)
        ]
        found, wrong = (", ".join(map(str, figures)) for figures in zip(*clean, strict=True))
        slipping = (errors(graph, labels, batch=batch) for batch in (1, 10))
        row(name, len(sizes), found, wrong, *slipping, round(100 - 100 * sizes.max() / len(labels)))


def theirs(weights, spectrum, truth, start, rule):
    from graphlearning import active_learning, ssl

    values, vectors = spectrum
    options = {} if rule == "unc_sampling" else {"C": np.diag(1 / (values + 1e-11)), "V": vectors}
    learner = active_learning.active_learner(
        ssl.laplace(weights), getattr(active_learning, rule), start, truth[start], **options
    )
    for count in range(len(start) + 1, max(COUNTS) + 1):
        asked = learner.select_queries()
        learner.update(asked, truth[asked])
        if count in COUNTS:
            yield 100 * (learner.u.argmax(axis=1) != truth)[learner.unlabeled_ind].mean()


def peer(data):
    """Both sides start from the same one label of each class, which GraphLearning needs."""
    import graphlearning

    heading("graph", "olg", "GraphLearning, its best rule for each count")
    for name in ("usps", "polblogs", "citeseer", "cora", "digits-even-odd"):
        graph, labels = labelled(data, name)
        truth = np.unique([labels[vertex] for vertex in graph.names], return_inverse=True)[1]
        weights = sparse.csr_matrix(graph.adjacency)
        spectrum = graphlearning.graph(weights).eigen_decomp("normalized", k=EIGENVECTORS)
        random = np.random.default_rng(0)
        starts = [
            np.array([random.choice(np.flatnonzero(truth == label)) for label in np.unique(truth)])
            for _ in range(5)
        ]
        ours = [
            [
                percent_wrong(run.predictions(), labels, known)
                for run, known in labelling(
                    graph, labels, 0, 0, start=[graph.names[at] for at in start]
                )
            ]
            for start in starts
        ]
        by_rule = [
            [list(theirs(weights, spectrum, truth, start, rule)) for start in starts]
            for rule in THEIR_RULES
        ]
        means = np.mean(ours, axis=0), np.mean(by_rule, axis=1).min(axis=0)
        row(name, *(", ".join(f"{error:.1f}" for error in side) for side in means))


def pass_accuracies(graph, labels, learners, **options):
    repeats = 1 if len(graph) > LARGE else 5
    report = tui_olg.compare(graph, labels, learners=learners, repeats=repeats, **options)
    return [f"{1 - one['mistakes']['mean'] / report['trials']:.3f}" for one in report["results"]]


def passive(data):
    heading("graph", *(LEARNERS[name].title for name in COMPARED))
    for name in (*TUNED_ON, "yeast", "dolphins", "internet"):
        row(name, *pass_accuracies(*labelled(data, name), COMPARED))


def features(data):
    heading("graph", "features", "the standard split", "a blend pass", "labelling with slips")
    for name in PLANETOID:
        graph, labels = labelled(data, name)
        train, test = (
            tui_olg.read_labels(graph, data.folder / f"{name}-{part}.csv")
            for part in ("train", "test")
        )
        shuffled = words(data, name)[np.random.default_rng(0).permutation(len(graph))]
        for kind, matrix in (("none", None), ("words", words(data, name)), ("shuffled", shuffled)):
            # With no features a vertex that no label reaches is undecided, which counts as wrong.
            rows = tui_olg.predict(graph, train, features=matrix)["predictions"]
            wrong = percent_wrong({at["vertex"]: at["prediction"] for at in rows}, test, ())
            passed = pass_accuracies(graph, labels, ["blend"], features=matrix)
            row(
                name, kind, f"{100 - wrong:.1f}", *passed, errors(graph, labels, 5, features=matrix)
            )


def reliability(run, labels, known):
    """The mean probability and the accuracy, and then the accuracy by quarters of probability."""
    predicted, sureness = run.predictions(), run.probabilities().max(axis=1)
    others = [at for at, name in enumerate(run.vertices) if name in labels and name not in known]
    right = np.array([predicted[name] == labels.get(name) for name in run.vertices])[others]
    quarters = np.array_split(right[sureness[others].argsort()], 4)
    return 100 * np.array([sureness[others].mean(), right.mean(), *map(np.mean, quarters)])


def probabilities(data):
    columns = ("mean probability, accuracy", "accuracy by quarters")
    heading(
        "graph", *(f"{kind}: {part}" for kind in ("100 answers", "30% known") for part in columns)
    )
    for name in (*TUNED_ON, "github", "internet", "yeast", "digits-even-odd"):
        graph, labels = labelled(data, name)
        asked, sampled = [], []
        for seed in range(1 if len(graph) > LARGE else 3):
            *_, (run, known) = labelling(graph, labels, seed)
            asked.append(reliability(run, labels, known))
            random = np.random.default_rng(seed)
            known = {vertex: label for vertex, label in labels.items() if random.random() < 0.3}
            sampled.append(reliability(tui_olg.Run(graph, (), "gp", labels=known), labels, known))
        means = (np.split(np.mean(side, axis=0), [2]) for side in (asked, sampled))
        row(name, *(", ".join(f"{at:.0f}" for at in part) for side in means for part in side))


def suspects(data):
    heading("graph", "labels", "of 50 spoilt, in the first 100 suspects", "suspects in all")
    for name, count in (
        ("cora", 1800),
        ("citeseer", 1500),
        ("polblogs", 900),
        ("digits-even-odd", 700),
    ):
        graph, labels = labelled(data, name)
        counts = []
        for seed in range(5):
            random = np.random.default_rng(seed)
            kept = random.permutation(list(labels))[:count].tolist()
            given = spoilt({vertex: labels[vertex] for vertex in kept}, kept[:50], random)
            found = [suspect["vertex"] for suspect in tui_olg.predict(graph, given)["suspects"]]
            counts.append((len(set(found[:100]) & set(kept[:50])), len(found)))
        row(name, f"{count:,}", *(f"{mean:.0f}" for mean in np.mean(counts, axis=0)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = (default, peer, features, probabilities, suspects, passive)
    main(__doc__, {part.__name__: part for part in parts})
