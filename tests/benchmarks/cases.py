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
LARGE = 10_000
RELIABILITY = ("mean probability", "accuracy", "gap", "accuracy by quarters")


@cache
def labelled(data, name):
    """A graph and its labels: all of a Planetoid graph, and of the rest the largest component."""
    if name in FILES:
        return data.labelled(name)
    if name == "cora, smallest class":
        graph, labels = labelled(data, "cora")
        return graph, {vertex: str(label == "Rule_Learning") for vertex, label in labels.items()}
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
def feature_sets(data, name):
    """A Planetoid graph's words, and the same rows dealt to the wrong vertices."""
    table = np.loadtxt(data.folder / f"{name}-features.csv.gz", delimiter=",", skiprows=1)
    words = sparse.csr_array(table[table[:, 0].argsort(), 1:])
    shuffled = words[np.random.default_rng(0).permutation(len(table))]
    return {"none": None, "words": words, "shuffled": shuffled}


def spoilt(labels, vertices, random):
    """The labels, with another class at each of these vertices."""
    classes = sorted(set(labels.values()))
    others = {vertex: [name for name in classes if name != labels[vertex]] for vertex in vertices}
    return labels | {vertex: str(random.choice(others[vertex])) for vertex in vertices}


def percent_wrong(predicted, labels, known):
    """Of the vertices not known. One that is undecided counts as wrong."""
    return 100 * np.mean([predicted[at] != labels[at] for at in labels if at not in known])


def reliability(run, labels, known):
    """The mean probability, the accuracy, their gap, and the accuracy by quarters of probability.

    The gap is taken within each quarter, so that too sure and too shy do not cancel. An
    undecided vertex has no prediction to judge.
    """
    predicted, sureness = run.predictions(), run.probabilities().max(axis=1)
    right = np.array([predicted[name] == labels.get(name) for name in run.vertices])
    judged = {name for name in labels if name not in known and predicted[name] is not None}
    others = np.flatnonzero([name in judged for name in run.vertices])
    quarters = np.array_split(others[sureness[others].argsort()], 4)
    said, seen = (np.array([side[part].mean() for part in quarters]) for side in (sureness, right))
    return 100 * np.array([said.mean(), seen.mean(), np.abs(said - seen).mean(), *seen])


def reliability_cells(runs):
    return [means(part) for part in np.split(np.array(runs), [1, 2, 3], axis=1)]


def means(runs, digits=0):
    return ", ".join(f"{mean:.{digits}f}" for mean in np.mean(runs, axis=0))
