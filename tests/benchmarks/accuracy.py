"""Accuracy from labels that nobody chose: passes, features, probabilities and suspects."""

import warnings
from functools import cache

import numpy as np
from cases import (
    LARGE,
    OTHERS,
    PLANETOID,
    RELIABILITY,
    TUNED_ON,
    feature_sets,
    labelled,
    means,
    percent_wrong,
    reliability,
    reliability_cells,
    spoilt,
)
from timing import duration, heading, main, row, seconds

import tui_olg
from tui_olg.learning.learners import LEARNERS

COMPARED = ("1-proj", "mni", "perceptron", "vote", "blend")
KNOWN_SHARE = 0.3
SPOILT, LOOKED_AT = 50, 100


@cache
def passes(data, name, learner, kind="none"):
    """The share right in each random order, from seed 0 on, over the largest component."""
    graph, labels = labelled(data, name)
    matrix = None if kind == "none" else feature_sets(data, name)[kind]
    repeats = 1 if len(graph) > LARGE else 5
    report = tui_olg.compare(graph, labels, learners=[learner], repeats=repeats, features=matrix)
    return 1 - np.array(report["results"][0]["mistakes"]["values"]) / report["trials"]


def passive(data):
    heading("graph", *(LEARNERS[name].title for name in COMPARED))
    for name in (*TUNED_ON, "yeast", "dolphins", "internet"):
        row(name, *(f"{passes(data, name, learner).mean():.3f}" for learner in COMPARED))


def standard_split(data, name, matrix):
    """The percentage right, and the time that it takes."""
    graph, rows = labelled(data, name)[0], []
    train, test = (
        tui_olg.read_labels(graph, data.folder / f"{name}-{part}.csv") for part in ("train", "test")
    )
    taken = seconds(
        lambda: rows.extend(tui_olg.predict(graph, train, features=matrix)["predictions"])
    )
    wrong = percent_wrong({at["vertex"]: at["prediction"] for at in rows}, test, ())
    return f"{100 - wrong:.1f}", duration(taken)


def features(data):
    heading("graph", "features", "the standard split", "its time", "a blend pass")
    for name in PLANETOID:
        for kind, matrix in feature_sets(data, name).items():
            passed = passes(data, name, "blend", kind).mean()
            row(name, kind, *standard_split(data, name, matrix), f"{100 * passed:.1f}")


def probabilities(data):
    heading("graph", *RELIABILITY)
    for name in (*TUNED_ON, *PLANETOID, *OTHERS):
        (graph, labels), runs = labelled(data, name), []
        for seed in range(1 if len(graph) > LARGE else 3):
            random = np.random.default_rng(seed)
            known = {at: label for at, label in labels.items() if random.random() < KNOWN_SHARE}
            run = tui_olg.Run(graph, (), "gp", component="all", labels=known)
            runs.append(reliability(run, labels, known))
        row(name, *reliability_cells(runs))


def suspects(data):
    heading("graph", "labels", "spoilt ones among the first suspects", "fewest", "suspects in all")
    sizes = {"cora": 1800, "citeseer": 1500, "polblogs": 900, "digits-even-odd": 700}
    for name, count in sizes.items():
        (graph, labels), caught, totals = labelled(data, name), [], []
        for seed in range(5):
            random = np.random.default_rng(seed)
            kept = random.permutation(list(labels))[:count].tolist()
            given = spoilt({vertex: labels[vertex] for vertex in kept}, kept[:SPOILT], random)
            found = [suspect["vertex"] for suspect in tui_olg.predict(graph, given)["suspects"]]
            caught.append([len(set(found[:LOOKED_AT]) & set(kept[:SPOILT]))])
            totals.append([len(found)])
        row(name, f"{count:,}", means(caught), np.min(caught), means(totals))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = (passive, features, probabilities, suspects)
    main(__doc__, {part.__name__: part for part in parts})
