"""Accuracy from labels that nobody chose: beside the obvious methods, and in one online pass."""

import itertools
import time
import warnings

import numpy as np
from cases import (
    HETEROPHILY,
    LARGE,
    OTHERS,
    PLANETOID,
    TUNED_ON,
    features_of,
    labelled,
    means,
    percent_wrong,
    predicted,
    spoilt,
)
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order
from timing import heading, main, row

import tui_olg
from tui_olg.learning.learners import LEARNERS

COMPARED = ("1-proj", "mni", "n-proj", "perceptron", "vote", "blend")
GRAPHS = ("dolphins", *TUNED_ON, *OTHERS, *PLANETOID, *HETEROPHILY, "internet")
SPOILT, LOOKED_AT = 50, 100
RARE_DRAWS = 20
FEW_DRAWS = {20: 40, 50: 24, 100: 16, 200: 10}  # by the number of labels; half as many if LARGE
BY_CLASS = ("cora, smallest class", "minesweeper", "polblogs", "cora", "planetoid/citeseer")


def draws(labels, count):
    """Random samples with two classes or more. A small graph gets more of them.

    Seed 0 is left out, as its permutation lists minesweeper's mines first.
    """
    orders = (np.random.default_rng(seed).permutation(list(labels)) for seed in itertools.count(1))
    samples = ({at: labels[at] for at in order[:count].tolist()} for order in orders)
    repeats = 20 if len(labels) < 1000 else 5 if len(labels) < LARGE else 3
    return itertools.islice((each for each in samples if len(set(each.values())) > 1), repeats)


def peers(graph, known, features):
    """The predictions of the majority, a neighbour vote, gp and logistic regression."""
    from sklearn.linear_model import LogisticRegression

    rows = [graph.positions[vertex] for vertex in known]
    classes, given = np.unique(list(known.values()), return_inverse=True)
    votes = np.zeros((len(graph), len(classes)))
    votes[rows, given] = 1
    majority = np.broadcast_to(votes.mean(axis=0), votes.shape)
    for scores in (majority, graph.adjacency @ votes + 1e-6 * majority):
        yield dict(zip(graph.names, classes[scores.argmax(axis=1)], strict=True))
    yield tui_olg.Run(
        graph, (), "gp", component="all", labels=known, features=features
    ).predictions()
    if features is not None:
        table = sparse.csr_matrix(features)
        model = LogisticRegression(max_iter=1000).fit(table[rows], given)
        yield dict(zip(graph.names, classes[model.predict(table)], strict=True))


def measured(graph, labels, known, features):
    """Percent right, what the report expected, the mean probability, and seconds of CPU."""
    start = time.process_time()
    report, guesses = predicted(graph, known, features)
    taken = time.process_time() - start
    chances = [
        at["probability"] for at in report["predictions"] if at["prediction"] and not at["label"]
    ]
    expected = report["accuracy"]["share"] or np.nan
    return [
        100 - percent_wrong(guesses, labels, known),
        100 * expected,
        100 * np.mean(chances),
        taken,
    ]


def obvious(data):
    heading("graph", "known", "blend", "majority, vote, gp, regression", "lead", "said, sure, s")
    for name, share in itertools.product(GRAPHS, (0.05, 0.5)):
        (graph, labels), features, runs = labelled(data, name), features_of(data, name), []
        for known in draws(labels, round(share * len(labels))):
            others = [
                100 - percent_wrong(at, labels, known) for at in peers(graph, known, features)
            ]
            runs.append(measured(graph, labels, known, features) + others)
        own, notes, others = np.split(np.array(runs), [1, 4], axis=1)
        lead = own.mean() - others.mean(axis=0).max()
        row(name, f"{share:.0%}", means(own, 1), means(others, 1), f"{lead:+.1f}", means(notes, 1))


def splits(data):
    """The published splits, and some other counts of random labels."""
    from sklearn.metrics import roc_auc_score

    heading("graph", "labels", "right, said, sure, s")
    for name in PLANETOID:
        graph, files = labelled(data, name)[0], (f"{name}-{at}.csv" for at in ("train", "test"))
        train, test = (tui_olg.read_labels(graph, data.folder / file) for file in files)
        row(name, "its split", means([measured(graph, test, train, features_of(data, name))], 1))
    for name in HETEROPHILY:
        (graph, labels), arrays = (
            labelled(data, name),
            np.load(data.folder / f"heterophily/{name}.npz"),
        )
        features, runs = features_of(data, name), []
        for masks in zip(arrays["train_masks"], arrays["test_masks"], strict=True):
            train, test = (dict(itertools.compress(labels.items(), mask)) for mask in masks)
            runs.append(measured(graph, test, train, features))
        row(name, "its ten splits", means(runs, 1))
    rows = itertools.compress(predicted(graph, train, features)[0]["predictions"], masks[1])
    area = roc_auc_score(list(test.values()), [at["probabilities"]["1"] for at in rows])
    row(name, "area under the ROC curve, last split", f"{100 * area:.1f}")
    counts = {
        "polblogs": 20,
        "cora": 30,
        "email": 100,
        "pubmed": 5915,
        "facebook": 6741,
        "github": 11310,
    }
    for name, count in counts.items():
        graph, labels = labelled(data, name)
        row(
            name,
            count,
            means([measured(graph, labels, at, None) for at in draws(labels, count)], 1),
        )


def judged(graph, labels, known, features):
    """The mean probability less the accuracy, in points; whether the interval holds that accuracy.

    Both are about the vertices that get a prediction.
    """
    report = predicted(graph, known, features)[0]
    rows = [at for at in report["predictions"] if at["prediction"] and at["vertex"] in labels]
    rows = [at for at in rows if not at["label"]]
    right = np.mean([at["prediction"] == labels[at["vertex"]] for at in rows])
    low, high = (report["accuracy"][end] for end in ("low", "high"))
    holds = np.nan if low is None else low <= right <= high
    return 100 * (np.mean([at["probability"] for at in rows]) - right), holds


def times_held(fits):
    holds = np.array(fits)[:, 1]
    return f"{np.nansum(holds):.0f} of {np.isfinite(holds).sum()}"


def few(data):
    """Calibration with few random labels. The constants were chosen on other draws than these."""
    heading("graph", *(f"too sure with {count}" for count in FEW_DRAWS), "in all", "interval held")
    every_fit = {count: [] for count in FEW_DRAWS}
    for name in GRAPHS:
        (graph, labels), features = labelled(data, name), features_of(data, name)
        fits = {count: [] for count in FEW_DRAWS}
        for count, repeats in FEW_DRAWS.items():
            random = np.random.default_rng([count, len(labels), 3])
            wanted = repeats // 2 if len(labels) > LARGE else repeats
            while count < 0.7 * len(labels) and len(fits[count]) < wanted:
                known = {at: labels[at] for at in random.permutation(list(labels))[:count].tolist()}
                if len(set(known.values())) > 1:
                    fits[count].append(judged(graph, labels, known, features))
            every_fit[count] += fits[count]
        calibration_row(name, list(fits.values()))
    calibration_row("all", list(every_fit.values()))


def calibration_row(name, groups):
    pooled = [fit for group in groups for fit in group]
    gaps = (f"{np.mean(fits, axis=0)[0]:+.1f}" if fits else "" for fits in [*groups, pooled])
    row(name, *gaps, times_held(pooled))


def equal(data):
    heading("graph", "too sure with 10 of each class", "with 30", "in all", "interval held")
    for name in BY_CLASS:
        (graph, labels), features, fits = labelled(data, name), features_of(data, name), {}
        for count, seed in itertools.product((10, 30), range(1, 7)):
            order = np.random.default_rng([seed, count]).permutation(list(labels)).tolist()
            members = ([at for at in order if labels[at] == each] for each in set(labels.values()))
            known = {at: labels[at] for vertices in members for at in vertices[:count]}
            fits.setdefault(count, []).append(judged(graph, labels, known, features))
        calibration_row(name, list(fits.values()))


def rare(data):
    """The precision reported for a class that is 5% of cora, but more of the labels."""
    heading("its labels", "the others", "no precision", "otherwise: reported, true")
    graph, labels = labelled(data, "cora, smallest class")
    for counts in ((30, 30), (30, 40), (20, 60), (50, 100), (10, 12), (10, 30), (10, 90)):
        pairs = []
        for seed in range(RARE_DRAWS):
            order = np.random.default_rng([seed, *counts, 2]).permutation(list(labels)).tolist()
            members = ([at for at in order if labels[at] == each] for each in ("True", "False"))
            known = {
                at: labels[at] for own, n in zip(members, counts, strict=True) for at in own[:n]
            }
            report, guesses = predicted(graph, known)
            claimed = [labels[at] for at in labels if guesses[at] == "True" and at not in known]
            if (said := report["per_class"]["True"]["precision"]) is not None and claimed:
                pairs.append([100 * said, 100 * claimed.count("True") / len(claimed)])
        row(*counts, f"{RARE_DRAWS - len(pairs)} of {RARE_DRAWS}", means(pairs) if pairs else "")


def unfair(data):
    heading("graph", "a tenth, by", "right", "reported", "for this share")
    for name in ("cora", "pubmed", "facebook"):
        graph, labels = labelled(data, name)
        crawl = breadth_first_order(graph.adjacency, 0, return_predecessors=False)
        for how, order in (("degree", np.argsort(-graph.degrees, kind="stable")), ("crawl", crawl)):
            known = {graph.names[at]: labels[graph.names[at]] for at in order[: len(graph) // 10]}
            report, guesses = predicted(graph, known)
            said, right = report["accuracy"], 100 - percent_wrong(guesses, labels, known)
            row(
                name,
                how,
                f"{right:.1f}",
                said["share"] and f"{said['share']:.1%}",
                f"{said['covers']:.0%}",
            )


def passive(data):
    heading("graph", *(LEARNERS[name].title for name in COMPARED))
    for name in (*TUNED_ON, "yeast", "dolphins", "internet"):
        graph, labels = labelled(data, name)
        report = tui_olg.compare(
            graph, labels, learners=COMPARED, repeats=1 if len(graph) > LARGE else 5
        )
        mistakes = (np.mean(result["mistakes"]["values"]) for result in report["results"])
        row(name, *(f"{1 - count / report['trials']:.3f}" for count in mistakes))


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
    parts = obvious, splits, few, equal, rare, unfair, suspects, passive
    main(__doc__, {part.__name__: part for part in parts})
