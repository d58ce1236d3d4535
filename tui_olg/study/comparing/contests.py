"""Learners and strategies side by side, on the same orders."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Executor, wait
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from tui_olg.base.errors import InputError
from tui_olg.base.progress import as_part_of, report
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.graph import Graph
from tui_olg.learning.ties import predictions
from tui_olg.study.dataset import Dataset
from tui_olg.study.sessions.exploration import Exploration
from tui_olg.study.settings import Settings

ROUND_COUNTS = (1, 1.5, 2, 3, 5, 7)
EVERY_COUNT_UP_TO = 200
_latest = threading.local()


@dataclass(frozen=True)
class Contest:
    """All that one run needs, for sending to another process."""

    graph: Graph
    oracle: dict[int, str]
    class_names: list[str]
    settings: Settings
    counts: list[int]


class Result(NamedTuple):
    mistakes: int
    passive_mistakes: int
    seconds: float
    errors: list[float]


def play_contest(contest: Contest) -> Result:
    """The run that `olg run` would play. A worker keeps its last graph's factorisations."""
    dataset: Dataset | None = getattr(_latest, "dataset", None)
    if dataset is None or dataset.whole.fingerprint != contest.graph.fingerprint:
        dataset = _latest.dataset = Dataset(contest.graph, "all")
    session = Exploration(dataset, contest.settings, contest.class_names, contest.oracle)
    if session.learner.uses_kernel and session.setup.kernel.exact_diagonal:
        session.setup.kernel.diagonal_at(
            0
        )  # set-up is shared by all runs, so none is timed with it
    errors: list[float] = []
    seconds = 0.0
    for count in [*contest.counts, session.total]:
        start = time.perf_counter()
        session.go_to(count)
        loop = session.catch_up()
        seconds += time.perf_counter() - start
        if len(errors) < len(contest.counts):
            errors.append(_error_on_unlabelled(session))
    passive_mistakes = int(loop.tally.passive_mistakes(loop.position))
    return Result(session.mistakes(), passive_mistakes, seconds, errors)


def _error_on_unlabelled(session: Exploration) -> float:
    loop = session.catch_up()
    unlabelled = (loop.revealed == UNKNOWN) & (session.known != UNKNOWN)
    wrong = predictions(loop.scores()) != session.known
    return float(wrong[unlabelled].mean())


def compare_on(
    session: Exploration,
    learners: Sequence[str],
    strategies: Sequence[str],
    repeats: int,
    executor: Executor | None,
) -> dict[str, Any]:
    """Repeat r of every combination takes its order from seed + r."""
    settings = session.settings
    if repeats < 1 or not learners or not strategies:
        raise InputError("a comparison needs at least one learner, one strategy and one repeat")
    pairs = product(learners, strategies)
    asked = [replace(settings, learner=learner, strategy=strategy) for learner, strategy in pairs]
    combinations = list(dict.fromkeys(asked))
    if not settings.active and len({each.strategy for each in combinations}) > 1:
        raise InputError("strategies differ only on active trials; add --active N")
    for combination in combinations:
        session.checked(combination)

    counts = _label_counts(settings.active, min(session.total, len(session.oracle) - 1))
    graph = Graph(session.graph.names, session.graph.adjacency)  # without its caches
    contests = [
        Contest(graph, dict(session.oracle), session.class_names, replace(each, seed=seed), counts)
        for each in combinations
        for seed in range(settings.seed, settings.seed + repeats)
    ]
    results = _play_all(contests, executor)
    return {
        "vertices": len(graph),
        "edges": graph.edge_count,
        "trials": session.total,
        "active": min(settings.active, session.total),
        "repeats": repeats,
        "seed": settings.seed,
        "results": [
            _summary(each, results[at * repeats : (at + 1) * repeats], counts)
            for at, each in enumerate(combinations)
        ],
    }


def _label_counts(active: int, most: int) -> list[int]:
    rounds = (int(step * 10**power) for power in range(8) for step in ROUND_COUNTS)
    counts = {*rounds, *range(1, min(active, EVERY_COUNT_UP_TO) + 1), active}
    return sorted(count for count in counts if 0 < count <= most)


def _play_all(contests: list[Contest], executor: Executor | None) -> list[Result]:
    if executor is None:
        results: list[Result] = []
        try:
            for contest in contests:
                with as_part_of("comparing", len(results) / len(contests)):
                    results.append(play_contest(contest))
        finally:
            _latest.dataset = None
        return results
    futures = [executor.submit(play_contest, contest) for contest in contests]
    try:
        for done, future in enumerate(futures):
            report("comparing", done / len(futures))
            while not wait([future], timeout=0.1).done:
                report("comparing", done / len(futures))
            future.result()  # a failure ends the sweep here
        return [future.result() for future in futures]
    finally:
        for future in futures:
            future.cancel()


def _summary(settings: Settings, results: list[Result], counts: list[int]) -> dict[str, Any]:
    return {
        "learner": settings.learner,
        "strategy": settings.strategy if settings.active else None,
        "mistakes": mean_and_interval([result.mistakes for result in results]),
        "passive_mistakes": mean_and_interval([result.passive_mistakes for result in results]),
        "seconds": mean_and_interval([result.seconds for result in results]),
        "error": [
            {"labels": count, **mean_and_interval([result.errors[at] for result in results])}
            for at, count in enumerate(counts)
        ],
    }


def mean_and_interval(values: Sequence[float]) -> dict[str, Any]:
    """Student's 95% interval for the mean; one value has none."""
    mean, count = float(np.mean(values)), len(values)
    if count == 1:
        return {"mean": mean, "low": None, "high": None, "values": list(values)}
    half = float(stdtrit(count - 1, 0.975) * np.std(values, ddof=1) / count**0.5)
    return {"mean": mean, "low": mean - half, "high": mean + half, "values": list(values)}
