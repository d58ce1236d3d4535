"""Every combination of learner, option and strategy, played on the same orders and summarised."""

import math
import threading
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.progress import as_part_of, wait_for
from tui_olg.graph.graph import Graph
from tui_olg.kernel.kernel_options import PLAIN
from tui_olg.learning.learners.own import OwnLearner
from tui_olg.learning.theorems import exceeds
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration, TrialPlan
from tui_olg.session.readouts.measures import final_bound
from tui_olg.session.settings import Settings, Variant, variants_of

_latest = threading.local()
ROUND_COUNTS = (1, 1.5, 2, 3, 5, 7)
EVERY_COUNT_UP_TO = 200


class PlayedRun(NamedTuple):
    """`errors` and `mistakes_by` have an entry for each count of labels."""

    mistakes: int
    passive_mistakes: int
    seconds: float
    bound: float | None
    majority_mistakes: int
    errors: list[float]
    mistakes_by: list[int]


def play(plan: TrialPlan, counts: list[int]) -> PlayedRun:
    """The run that `olg run` would play, measured after these numbers of labels."""
    session = Exploration(plan)
    session.measures_error = False
    if session.learner.norm_bound:  # all runs share the set-up, so none is timed with it
        setup = session.setup
        kernel = setup.kernels(PLAIN if session.learner.has_guarantee else setup.options)
        if kernel.exact_diagonal:
            kernel.diagonal_at(0)
    errors: list[float] = []
    mistakes_by: list[int] = []
    seconds = 0.0
    for count in [*counts, session.total]:
        start = time.perf_counter()
        session.go_to(count)
        loop = session.catch_up()
        seconds += time.perf_counter() - start
        if len(errors) < len(counts):
            errors.append(loop.error(session.known) or 0.0)
            mistakes_by.append(session.mistakes())
    passive = int(loop.tally.passive_mistakes(loop.position))
    bound, majority = final_bound(session), session.majority_mistakes()
    return PlayedRun(session.mistakes(), passive, seconds, bound, majority, errors, mistakes_by)


def _play_in_worker(plan: TrialPlan, counts: list[int]) -> PlayedRun:
    """A worker keeps a dataset of its own from run to run, for the sake of its factorisations."""
    sent = plan.dataset
    key = sent.graph.fingerprint, sent.features and sent.features.fingerprint
    if getattr(_latest, "key", None) != key:
        _latest.key, _latest.dataset = key, replace(sent)
    return play(replace(plan, dataset=_latest.dataset), counts)


def _play_all(
    plans: list[TrialPlan], counts: list[int], executor: Executor | None
) -> list[PlayedRun]:
    results: list[PlayedRun] = []
    if executor is None:
        for plan in plans:
            with as_part_of("comparing", len(results) / len(plans)):
                results.append(play(plan, counts))
        return results
    futures = [executor.submit(_play_in_worker, plan, counts) for plan in plans]
    try:
        for future in futures:
            results.append(wait_for(future, lambda: ("comparing", len(results) / len(plans))))
        return results
    finally:
        for future in futures:
            future.cancel()


class Contender(NamedTuple):
    name: str
    settings: Settings


def variants_among(learners: Iterable[str | type]) -> list[Variant]:
    variants = [variant for learner in dict.fromkeys(learners) for variant in variants_of(learner)]
    if not variants:
        raise InputError("a comparison needs at least one learner")
    return variants


def compare_on(
    plan: TrialPlan,
    variants: Sequence[Variant],
    strategies: Sequence[str],
    repeats: int,
    executor: Executor | None,
) -> dict[str, Any]:
    """Repeat r of every combination takes its order from seed + r."""
    settings = plan.settings
    if repeats < 1 or not strategies:
        raise InputError("a comparison needs at least one strategy and one repeat")
    entries = _entries(settings, variants, strategies)
    session = Exploration(replace(plan, settings=entries[0].settings))
    for entry in entries[1:]:
        session.checked(entry.settings)

    counts = _label_counts(settings.active, min(session.total, len(session.oracle) - 1))
    graph = Graph(session.graph.names, session.graph.adjacency, session.graph.keys)  # no caches
    dataset = Dataset(graph, "all", whole_features=plan.dataset.features)
    light = TrialPlan(dataset, settings, plan.class_names, plan.oracle, plan.listed, plan.given)
    seeds = range(settings.seed, settings.seed + repeats)
    runs = [Contender(name, replace(own, seed=seed)) for name, own in entries for seed in seeds]
    played = _play_all([replace(light, settings=run.settings) for run in runs], counts, executor)
    groups = [played[start : start + repeats] for start in range(0, len(played), repeats)]
    return {
        "vertices": len(graph),
        "edges": graph.edge_count,
        "trials": session.total,
        "active": min(settings.active, session.total),
        "repeats": repeats,
        "seed": settings.seed,
        "results": _summaries(entries, groups, counts, session.total),
        "runs": list(map(_run_row, runs, played)),
        **plan.dataset.reading_json(),
    }


def _entries(
    settings: Settings, variants: Sequence[Variant], strategies: Sequence[str]
) -> list[Contender]:
    entries: list[Contender] = []
    for variant, strategy in product(variants, strategies):
        entry = Contender(variant.name, settings.updated({"strategy": strategy, **variant.changes}))
        if entry not in entries:
            entries.append(entry)
    if not settings.active and len({entry.settings.strategy for entry in entries}) > 1:
        raise InputError(
            "strategies differ only on active trials; add ", Flag("active", placeholder="N")
        )
    return entries


def _label_counts(active: int, most: int) -> list[int]:
    rounds = (int(step * 10**power) for power in range(8) for step in ROUND_COUNTS)
    counts = {*rounds, *range(1, min(active, EVERY_COUNT_UP_TO) + 1), active}
    return sorted(count for count in counts if 0 < count <= most)


def _run_row(run: Contender, result: PlayedRun) -> dict[str, Any]:
    totals = {key: getattr(result, key) for key in PlayedRun._fields[:5]}
    return {**_parameters(run.settings), **run.settings.as_json(), "learner": run.name, **totals}


def _parameters(settings: Settings) -> dict[str, Any]:
    """Those of a user's own learner. One that JSON cannot hold is given as it is written."""
    given = settings.learner.parameters if isinstance(settings.learner, OwnLearner) else {}
    return {key: value if _is_plain(value) else repr(value) for key, value in given.items()}


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))


def broken_bounds(report: dict[str, Any]) -> list[str]:
    """A sentence for each learner that made more mistakes than it says that it can."""
    runs = report["runs"]
    names = (run["learner"] for run in runs if exceeds(run["passive_mistakes"], run["bound"]))
    return [
        f"{name} made more mistakes than the bound that it states" for name in dict.fromkeys(names)
    ]


def _summaries(
    entries: list[Contender], groups: list[list[PlayedRun]], counts: list[int], trials: int
) -> list[dict[str, Any]]:
    """Arrays run over the entries, then the counts where there are any, then the repeats."""

    def table(field: str) -> Any:
        values = np.array([[getattr(result, field) for result in group] for group in groups])
        return np.moveaxis(values, 1, -1)

    mistakes, errors, so_far = table("mistakes"), table("errors"), table("mistakes_by")
    passive, seconds, bounds = table("passive_mistakes"), table("seconds"), table("bound")
    majority = table("majority_mistakes")
    summaries = []
    for at, (name, settings) in enumerate(entries):
        points = [
            {"labels": count, **_paired(errors[:, place], at)} for place, count in enumerate(counts)
        ]
        cumulative = dict(zip(counts, so_far[at], strict=True)) | {trials: mistakes[at]}
        summaries.append(
            {
                "learner": name,
                "strategy": settings.strategy if settings.active else None,
                "settings": settings.as_json(),
                "parameters": _parameters(settings),
                "mistakes": _paired(mistakes, at),
                "passive_mistakes": mean_and_interval(passive[at]),
                "majority_mistakes": mean_and_interval(majority[at]),
                "seconds": mean_and_interval(seconds[at]),
                "bound": None if None in bounds[at].tolist() else mean_and_interval(bounds[at]),
                "error": points,
                "cumulative": [
                    {"trials": count, **mean_and_interval(made)}
                    for count, made in cumulative.items()
                ],
            }
        )
    return summaries


def _paired(values: Any, entry: int) -> dict[str, Any]:
    """An entry's summary, with that of its difference from the best entry, order by order."""
    best = values[values.mean(axis=1).argmin()]
    return {
        **mean_and_interval(values[entry]),
        "over_best": mean_and_interval(values[entry] - best),
    }


def mean_and_interval(values: Any) -> dict[str, Any]:
    """Student's 95% interval for the mean; one value has none."""
    values = np.asarray(values).tolist()
    mean, count = float(np.mean(values)), len(values)
    if count == 1:
        return {"mean": mean, "low": None, "high": None, "values": values}
    half = float(stdtrit(count - 1, 0.975) * np.std(values, ddof=1) / count**0.5)
    return {"mean": mean, "low": mean - half, "high": mean + half, "values": values}
