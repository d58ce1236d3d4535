"""The labelling default: its error, the classes that it finds, and GraphLearning beside it."""

import statistics
import warnings
from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
from cases import (
    HETEROPHILY,
    OTHERS,
    PLANETOID,
    TUNED_ON,
    features_of,
    labelled,
    means,
    percent_wrong,
    spoilt,
)
from scipy import sparse
from timing import OLG, duration, heading, main, process, row, seconds

import tui_olg

GRAPHS = (*TUNED_ON, *PLANETOID, *OTHERS)
COUNTS = (20, 50, 100)
SLIPS, RUNS = 0.05, 5
STARTS, EIGENVECTORS = 3, 50
THEIR_RULES = ("unc_sampling", "var_opt", "sigma_opt", "model_change", "model_change_var_opt")


class Labelling(NamedTuple):
    errors: list[float]  # after each of COUNTS answers
    answered_rightly: list[str | None]  # each answer's class, or None for a slip
    run: tui_olg.Run


def started(graph, labels, **options):
    """As `olg label` starts. A vertex whose label nobody knows is skipped."""
    options |= {"strategy": "weighted-sigma-opt", "component": "all"}
    classes, known = sorted(set(labels.values())), options.pop("known", {})
    run = tui_olg.Run(graph, classes, "gp", labels=known, **options)
    for vertex in graph.vertices:
        if vertex not in labels:
            run.skip(vertex)
    return run


def play(graph, labels, seed=0, slips=0, batch=1, features=None, start=()):
    random = np.random.default_rng(seed)
    told = spoilt(labels, [vertex for vertex in labels if random.random() < slips], random)
    known = {vertex: labels[vertex] for vertex in start}
    run, errors = started(graph, labels, known=dict(known), features=features), []
    for count in (count for count in COUNTS if count < len(labels)):
        while len(known) < count:
            for vertex in run.questions(batch):
                run.learn(vertex, told[vertex])
                known[vertex] = told[vertex]
        errors.append(percent_wrong(run.predictions(), labels, known))
    rightly = [label if label == labels[at] else None for at, label in known.items()]
    return Labelling(errors, rightly, run)


@cache
def slipping(data, name, batch=1):
    """The runs differ only in which answers slip."""
    graph, labels = labelled(data, name)
    seeds = range(2 if name == "github" else RUNS)
    return [play(graph, labels, seed, SLIPS, batch) for seed in seeds]


def default(data):
    heading("graph", "classes", "majority", "one at a time", "ten at a time")
    for name in GRAPHS:
        labels = labelled(data, name)[1]
        sizes = np.unique(list(labels.values()), return_counts=True)[1]
        majority = round(100 - 100 * sizes.max() / len(labels))
        ways = slipping(data, name), slipping(data, name, 10)
        row(name, len(sizes), majority, *(means([run.errors for run in way], 1) for way in ways))


def discovery(sequences, class_count):
    """The classes among the first answers, and the median wait for them all."""
    found = [[len(set(answers[:count]) - {None}) for count in COUNTS] for answers in sequences]
    waits = []
    for answers in sequences:
        firsts = [answers.index(label) + 1 for label in set(answers) - {None}]
        waits.append(max(firsts) if len(firsts) == class_count else np.inf)
    wait = statistics.median(waits)
    return means(found), f"{wait:.0f}" if np.isfinite(wait) else f"over {max(COUNTS)}"


def classes(data):
    heading("graph", "classes", "found", "all by", "at random: found", "all by")
    for name in GRAPHS:
        truth = np.array(list(labelled(data, name)[1].values()))
        if (count := len(set(truth))) > 2:
            random = np.random.default_rng(0)
            draws = [random.permutation(truth)[: max(COUNTS)].tolist() for _ in range(200)]
            drawn = [[None if random.random() < SLIPS else at for at in draw] for draw in draws]
            asked = [run.answered_rightly for run in slipping(data, name)]
            row(name, count, *discovery(asked, count), *discovery(drawn, count))


def exported(data):
    """`gp`'s error after 100 answers, beside that of the export, which is `blend`'s."""
    heading("graph", "gp, the export, its mean probability of being wrong")
    for name in ("polblogs", "usps", "cora", "pubmed", "email", *PLANETOID, *HETEROPHILY):
        (graph, labels), errors = labelled(data, name), []
        for seed in range(3):
            played = play(graph, labels, seed, SLIPS, 10, features_of(data, name))
            fit = played.run._session.batch_fit()
            guesses = dict(
                zip(graph.names, np.array([*played.run.classes, None])[fit.predicted], strict=True)
            )
            known = {graph.names[at] for at in fit.vertices}
            doubt = 100 * (1 - np.delete(fit.probability, fit.vertices).mean())
            errors.append([played.errors[-1], percent_wrong(guesses, labels, known), doubt])
        row(name, means(errors, 1))


def find(data):
    """Members of the smallest class among 100 answers, from no labels."""
    heading("graph", "its share", "the usual questions, --find")
    for name in ("cora", "pubmed", "facebook"):
        (graph, labels), found = labelled(data, name), []
        sought, size = Counter(labels.values()).most_common()[-1]
        for setting in (None, sought):
            run = started(graph, labels)
            run._session.configure({"find": setting})
            for _ in range(100):
                run.learn(vertex := run.suggest(), labels[vertex])
            found.append(sum(trial.label == sought for trial in run.trials))
        row(name, f"{size / len(labels):.0%}", means([found]))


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
    for name in ("usps", "polblogs", "citeseer", "cora"):
        graph, labels = labelled(data, name)
        truth = np.unique([labels[vertex] for vertex in graph.names], return_inverse=True)[1]
        weights = sparse.csr_matrix(graph.adjacency)
        spectrum = graphlearning.graph(weights).eigen_decomp("normalized", k=EIGENVECTORS)
        random = np.random.default_rng(0)
        starts = [
            np.array([random.choice(np.flatnonzero(truth == label)) for label in np.unique(truth)])
            for _ in range(STARTS)
        ]
        ours = [play(graph, labels, start=[graph.names[at] for at in one]).errors for one in starts]
        by_rule = [
            [list(theirs(weights, spectrum, truth, start, rule)) for start in starts]
            for rule in THEIR_RULES
        ]
        row(name, means(ours, 1), means([np.mean(by_rule, axis=1).min(axis=0)], 1))


def waits(data):
    """The first question is timed from the shell, with starting Python and reading the file."""
    heading("graph", "the first question", "each of the next 30")
    for name in ("facebook", "github"):
        graph, labels = labelled(data, name)
        record = data.scratch / "waits.jsonl"
        record.unlink(missing_ok=True)
        options = "--classes", ",".join(sorted(set(labels.values()))), "--record", record
        first = process([*OLG, "label", data.paths(name)[0], *options, "--questions", 1])[0]
        run = started(graph, labels)
        asked = [run.suggest()]

        def answer(run=run, asked=asked, labels=labels):
            run.learn(asked[-1], labels[asked[-1]])
            asked.append(run.suggest())

        row(name, duration(first), duration(seconds(answer, 30)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = (default, classes, exported, find, peer, waits)
    main(__doc__, {part.__name__: part for part in parts})
