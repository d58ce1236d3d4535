"""One run of a comparison, and playing many of them."""

import threading
import time
from concurrent.futures import Executor, wait
from dataclasses import dataclass
from typing import NamedTuple

from tui_olg.base.progress import as_part_of, report
from tui_olg.graph.features import Features
from tui_olg.graph.graph import Graph
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration, Plan
from tui_olg.session.readouts.run_report import final_bound
from tui_olg.session.settings import Settings
from tui_olg.session.steps import Step

_latest = threading.local()


@dataclass(frozen=True)
class Contest:
    """All that one run needs, for sending to another process."""

    graph: Graph
    features: Features | None
    oracle: dict[int, str]
    class_names: list[str]
    listed: list[Step] | None
    given: list[Step]
    counts: list[int]
    settings: Settings


class Result(NamedTuple):
    """`errors` and `mistakes_by` have an entry for each of the contest's counts."""

    mistakes: int
    passive_mistakes: int
    seconds: float
    bound: float | None
    errors: list[float]
    mistakes_by: list[int]


def play_contest(contest: Contest) -> Result:
    """The run that `olg run` would play."""
    plan = Plan(
        _dataset(contest),
        contest.settings,
        contest.class_names,
        contest.oracle,
        contest.listed,
        contest.given,
    )
    session = Exploration(plan)
    session.measures_error = False
    if session.learner.norm_bound and session.setup.kernel.exact_diagonal:
        session.setup.kernel.diagonal_at(
            0
        )  # set-up is shared by all runs, so none is timed with it
    errors: list[float] = []
    mistakes_by: list[int] = []
    seconds = 0.0
    for count in [*contest.counts, session.total]:
        start = time.perf_counter()
        session.go_to(count)
        loop = session.catch_up()
        seconds += time.perf_counter() - start
        if len(errors) < len(contest.counts):
            errors.append(loop.error(session.known) or 0.0)
            mistakes_by.append(session.mistakes())
    passive = int(loop.tally.passive_mistakes(loop.position))
    bound = final_bound(session)
    return Result(session.mistakes(), passive, seconds, bound, errors, mistakes_by)


def _dataset(contest: Contest) -> Dataset:
    """A worker keeps its last one, for the sake of its factorisations."""
    key = contest.graph.fingerprint, contest.features and contest.features.fingerprint
    if getattr(_latest, "key", None) != key:
        _latest.key, _latest.dataset = key, Dataset(contest.graph, "all", features=contest.features)
    dataset: Dataset = _latest.dataset
    return dataset


def play_all(contests: list[Contest], executor: Executor | None) -> list[Result]:
    if executor is None:
        results: list[Result] = []
        try:
            for contest in contests:
                with as_part_of("comparing", len(results) / len(contests)):
                    results.append(play_contest(contest))
        finally:
            _latest.key = _latest.dataset = None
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
