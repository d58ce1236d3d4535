"""What the accuracy benchmarks share: the labelled graphs, spoilt labels, and the measures."""

from functools import cache

import numpy as np
from scipy import sparse
from timing import FILES, OLG, process

import tui_olg

# gp's constants, and those of the probabilities, were chosen on these graphs.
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
PLANETOID = ("planetoid/cora", "planetoid/citeseer")
OTHERS = ("github", "yeast", "football")
HETEROPHILY = ("texas", "chameleon", "chameleon_filtered", "actor", "minesweeper")
LARGE = 10_000


@cache
def labelled(data, name):
    """A graph and its labels: all of a Planetoid graph, and of the rest the largest component."""
    if name in FILES:
        return data.labelled(name)
    if name == "cora, smallest class":
        graph, labels = labelled(data, "cora")
        return graph, {vertex: str(label == "Rule_Learning") for vertex, label in labels.items()}
    if name in HETEROPHILY:
        arrays = np.load(data.folder / f"heterophily/{name}.npz")
        ends, classes = arrays["edges"].T, arrays["node_labels"]
        links = sparse.coo_array((np.ones(ends.shape[1]), ends), shape=(len(classes),) * 2)
        graph = tui_olg.Graph.from_sparse(links, vertices=list(map(str, range(len(classes)))))
        return graph, dict(zip(graph.names, map(str, classes), strict=True))
    if name == "football":
        graph = tui_olg.read_graph(data.folder / "football/football.gml")
        return graph, tui_olg.read_labels(graph, attribute="value")
    if name in PLANETOID:
        graph = tui_olg.read_graph(data.folder / f"{name}.txt")
        return graph, tui_olg.read_labels(graph, data.folder / f"{name}-all.csv")
    graph = tui_olg.read_graph(usps(data) if name == "usps" else name)
    return graph, tui_olg.read_labels(graph)


def usps(data):
    path, table = data.scratch / "usps.edges", data.folder / "usps/zip.test.txt.gz"
    options = "--label-column 1 --classes even=0+2+4+6+8,odd=1+3+5+7+9 --per-class 100 --connect"
    process([*OLG, "make", "knn", table, *options.split(), "--force", "--out", path])
    return path


@cache
def features_of(data, name):
    if name in HETEROPHILY:
        return np.load(data.folder / f"heterophily/{name}.npz")["node_features"]
    if name not in PLANETOID:
        return None
    table = np.loadtxt(data.folder / f"{name}-features.csv.gz", delimiter=",", skiprows=1)
    return sparse.csr_array(table[table[:, 0].argsort(), 1:])


def predicted(graph, known, features=None):
    """`olg predict`'s report, and each vertex's prediction."""
    report = tui_olg.predict(graph, known, features=features)
    return report, {at["vertex"]: at["prediction"] for at in report["predictions"]}


def spoilt(labels, vertices, random):
    """The labels, with another class at each of these vertices."""
    classes = sorted(set(labels.values()))
    others = {vertex: [name for name in classes if name != labels[vertex]] for vertex in vertices}
    return labels | {vertex: str(random.choice(others[vertex])) for vertex in vertices}


def percent_wrong(predicted, labels, known):
    """Of the vertices not known. One that is undecided counts as wrong."""
    return 100 * np.mean([predicted[at] != labels[at] for at in labels if at not in known])


def means(runs, digits=0):
    return ", ".join(f"{mean:.{digits}f}" for mean in np.mean(runs, axis=0))
