"""N-Proj: its guarantee beside what can be forced, and what a pass and the report cost."""

import time
import warnings

import numpy as np
from cases import HETEROPHILY, labelled
from timing import duration, heading, main, row

import tui_olg
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration, TrialPlan
from tui_olg.session.settings import Settings

SMALL = ("karate", "dolphins", "football", "digits-even-odd", "polblogs", "cora")
SMALL += ("cora, smallest class", "citeseer", "email", "yeast")
LARGE = ("pubmed", "facebook", "github", "internet")


def played(graph, labels, **settings):
    """The mistakes of a whole pass, and its seconds of processor time from the start."""
    start = time.process_time()
    dataset = Dataset(graph, labels=labels)
    session = Exploration(TrialPlan.of(dataset, Settings(**settings)))
    session.measures_error = False
    session.go_to_end()
    return session.mistakes(), time.process_time() - start


def guarantees(data, names):
    heading("graph", "labels", "cut-size bound", "guarantee", "adversary", "error", "majority")
    for name in names:
        graph, labels = labelled(data, name)
        report = tui_olg.bounds(graph, labels)
        cut_bounds = [cut["cut_bound"] for cut in (report["per_class"] or {"": report}).values()]
        forced, _ = played(graph, labels, learner="n-proj", order="adversary")
        row(
            name,
            f"{report['labelled']:,}",
            "" if None in cut_bounds else f"{sum(cut_bounds):,.0f}",
            f"{'≈' * ('guarantee' in report['estimated'])}{int(report['guarantee']):,}",
            f"{forced:,}",
            *(f"{report[key]:.1%}" for key in ("measured_error", "majority_error")),
        )


def small(data):
    guarantees(data, (*SMALL, *HETEROPHILY))


def large(data):
    """The adversary takes a solve a trial, so these are slow."""
    guarantees(data, LARGE)


def passes(data):
    learners = ("1-proj", "n-proj", "blend")
    heading("graph", *learners, "N-Proj's time over 1-Proj's")
    for name in ("polblogs", "cora", "cora, smallest class", "pubmed", "facebook"):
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
