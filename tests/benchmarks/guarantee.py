"""The guarantees beside what the adversary can force, and what a pass costs."""

import time
import warnings

import numpy as np
from cases import HETEROPHILY, labelled
from timing import duration, heading, main, row

import tui_olg
from tui_olg.learning.theorems import SLACK
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration, TrialPlan
from tui_olg.session.settings import Settings

SMALL = ("two-cliques", "karate", "dolphins", "football", "digits-even-odd", "polblogs", "cora")
SMALL += ("cora, smallest class", "citeseer", "email", "yeast")
MOST_FORCED = 3_000  # labels; the adversary takes a solve a trial
LARGE = ("pubmed", "facebook", "github", "internet")


def played(graph, labels, **settings):
    """The mistakes of a whole pass, and its seconds of processor time from the start."""
    start = time.process_time()
    dataset = Dataset(graph, labels=labels)
    session = Exploration(TrialPlan.of(dataset, Settings(**settings)))
    session.measures_error = False
    session.go_to_end()
    return session.mistakes(), time.process_time() - start


def guarantee_and_forced(graph, labels, report, learner):
    most = int(report["guarantees"][learner] + SLACK)
    if most >= report["labelled"]:
        return "vacuous", ""
    shown = f"{'≈' * ('guarantees' in report['estimated'])}{most:,}"
    if report["labelled"] > MOST_FORCED:
        return shown, "not run"
    return shown, f"{played(graph, labels, learner=learner, order='adversary')[0]:,}"


def guarantees(data, names):
    learners = ("1-Proj", "forced", "N-Proj", "forced")
    heading("graph", "labels", "majority", "cut-size bound", *learners, "measured error")
    for name in names:
        graph, labels = labelled(data, name)
        report = tui_olg.bounds(graph, labels)
        cut_bounds = [cut["cut_bound"] for cut in (report["per_class"] or {"": report}).values()]
        row(
            name,
            f"{report['labelled']:,}",
            f"{report['labelled'] - max(each['size'] for each in report['classes']):,}",
            "" if None in cut_bounds else f"{sum(cut_bounds):,.0f}",
            *guarantee_and_forced(graph, labels, report, "1-proj"),
            *guarantee_and_forced(graph, labels, report, "n-proj"),
            f"{report['measured_error']:.1%}",
        )


def small(data):
    guarantees(data, (*SMALL, *HETEROPHILY))


def large(data):
    guarantees(data, LARGE)


def passes(data):
    learners = ("1-proj", "n-proj")
    heading("graph", *learners, "N-Proj's time over 1-Proj's")
    for name in ("cora", "pubmed", "facebook"):
        graph, labels = labelled(data, name)
        repeats = 1 if name == "facebook" else 3
        runs = [[played(graph, labels, learner=each) for each in learners] for _ in range(repeats)]
        mistakes, seconds = np.min(runs, axis=0).T
        pairs = zip(mistakes / len(labels), map(duration, seconds), strict=True)
        row(
            name,
            *(f"{wrong:.1%} in {took}" for wrong, took in pairs),
            f"{seconds[1] / seconds[0]:.2f}",
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(__doc__, {part.__name__: part for part in (small, large, passes)})
