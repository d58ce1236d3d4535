"""Every combination of learner, option and strategy, played on the same graphs and orders."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import combinations, product
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.progress import COMPARING, State, report, reporting_as, wait_for
from tui_olg.graph.graph import Graph
from tui_olg.jobs.summaries import Checkpoints, PlayedRun, summaries_of
from tui_olg.kernel.neighbourhood import Neighbourhood
from tui_olg.learning.learners.own import OwnLearner
from tui_olg.learning.theorems import exceeds
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration, TrialPlan
from tui_olg.session.readouts.measures import final_bound
from tui_olg.session.settings import Settings, Variant, variants_of

_latest = threading.local()


def play(plan: TrialPlan, checkpoints: Checkpoints, number: int = 0, runs: int = 1) -> PlayedRun:
    """The run that `olg run` would play. Its progress counts as that of one of so many `runs`."""
    session = Exploration(plan)
    session.measures_error = False
    loop, end = session.loop_at(session.settings.learner, 0), session.given + session.total
    with reporting_as(lambda: (COMPARING, (number + loop.share_done(0, end)) / runs)):
        played = _measured(session, checkpoints)
    report(COMPARING, (number + 1) / runs)
    return played


def _measured(session: Exploration, checkpoints: Checkpoints) -> PlayedRun:
    if session.learner.norm_bound:  # all runs share the set-up, so none is timed with it
        setup, own_kernel = session.setup, session.learner.own_kernel
        kernel = setup.kernels(
            Neighbourhood.of(setup.graph).options if own_kernel else setup.options
        )
        if kernel.exact_diagonal:
            kernel.diagonal_at(0)
    errors: list[float | None] = []
    seconds = 0.0
    for count in [*checkpoints.labels, session.total]:
        start = time.perf_counter()
        session.go_to(count)
        loop = session.catch_up()
        seconds += time.perf_counter() - start
        if len(errors) < len(checkpoints.labels):
            errors.append(loop.error(session.known))
    tally, given = loop.tally, session.given
    positions = given + np.array(checkpoints.trials, dtype=np.intp)
    return PlayedRun(
        mistakes=session.mistakes(),
        passive_mistakes=int(tally.passive_mistakes(loop.position)),
        seconds=seconds,
        bound=final_bound(session),
        majority_mistakes=session.majority_mistakes(),
        repeat_mistakes=session.repeat_mistakes(),
        errors=errors,
        mistakes_by=(tally.mistakes(positions) - tally.mistakes(given)).tolist(),
        majority_by=[tally.majority_mistakes(given, end) for end in positions.tolist()],
    )


def _play_in_worker(plan: TrialPlan, checkpoints: Checkpoints) -> PlayedRun:
    """A worker keeps a dataset of its own from run to run, for the sake of its factorisations."""
    sent = plan.dataset
    key = sent.graph.fingerprint, sent.features and sent.features.fingerprint, sent.labels
    if getattr(_latest, "key", None) != key:
        _latest.key, _latest.dataset = key, replace(sent)
    return play(replace(plan, dataset=_latest.dataset), checkpoints)


def _play_all(
    plans: list[TrialPlan],
    checkpoints: Checkpoints,
    executor: Executor | None,
    runs_done: Callable[[], float],
) -> list[PlayedRun]:
    if executor is None:
        return [play(plan, checkpoints, number, len(plans)) for number, plan in enumerate(plans)]
    results: list[PlayedRun] = []

    def state() -> State:
        return COMPARING, max(len(results), runs_done()) / len(plans)

    futures = [executor.submit(_play_in_worker, plan, checkpoints) for plan in plans]
    try:
        for future in futures:
            results.append(wait_for(future, state))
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
    plans: Sequence[TrialPlan],
    names: Sequence[str],
    variants: Sequence[Variant],
    strategies: Sequence[str],
    repeats: int,
    executor: Executor | None,
    runs_done: Callable[[], float] = lambda: 0,
) -> dict[str, Any]:
    """A plan and a name for each graph. Every combination plays each graph `repeats` times.

    The seed rises by one with each repeat, and goes on rising on the next graph: graphs that were
    made alike would otherwise share their luck. `runs_done` tells how many runs the executor has
    played, counting parts of runs.
    """
    if repeats < 1 or not strategies:
        raise InputError("a comparison needs at least one strategy and one repeat")
    _refuse_twins(plans, names)
    settings, is_listed = plans[0].settings, plans[0].listed is not None
    runs: list[TrialPlan] = []
    graphs: list[dict[str, Any]] = []
    rows = []
    for number, (plan, graph) in enumerate(zip(plans, names, strict=True)):
        entries = _entries(plan.settings, variants, strategies)
        graphs.append({"graph": graph, **_sizes(plan, entries)})
        light, first_seed = _light(plan), settings.seed + number * repeats
        for entry, repeat in product(entries, range(repeats)):
            run = replace(light, settings=replace(entry.settings, seed=first_seed + repeat))
            runs.append(run)
            described = {**_parameters(run.settings), **run.settings.as_json(is_listed)}
            rows.append(described | {"learner": entry.name, "graph": graph})

    trials = [graph["trials"] for graph in graphs]
    checkpoints = Checkpoints.of(settings.active, min(trials))
    played = _play_all(runs, checkpoints, executor, runs_done)

    entries = _entries(settings, variants, strategies)
    fixed = [_fixed_trials(entry.settings, is_listed) for entry in entries]
    summaries = summaries_of(played, checkpoints, repeats, fixed)
    results = [
        {
            "learner": entry.name,
            "strategy": entry.settings.strategy if settings.active else None,
            "settings": entry.settings.as_json(is_listed),
            "parameters": _parameters(entry.settings),
            **summary,
        }
        for entry, summary in zip(entries, summaries, strict=True)
    ]
    return {
        **{key: mean(graph[key] for graph in graphs) for key in ("vertices", "edges", "trials")},
        "active": min(settings.active, *trials),
        "repeats": repeats,
        "seed": settings.seed,
        "graphs": graphs,
        "results": results,
        "runs": [row | result.totals() for row, result in zip(rows, played, strict=True)],
        **_readings(plans),
    }


def _refuse_twins(plans: Sequence[TrialPlan], names: Sequence[str]) -> None:
    """A graph that is given twice would pass for a repeat, and narrow every interval."""
    for (one, name), (other, other_name) in combinations(zip(plans, names, strict=True), 2):
        same_graph = one.dataset.graph.fingerprint == other.dataset.graph.fingerprint
        if same_graph and one.oracle == other.oracle:
            raise InputError(f"{name} and {other_name} are the same graph, with the same labels")


def _sizes(plan: TrialPlan, entries: Sequence[Contender]) -> dict[str, int]:
    """Settings that do not suit the graph are refused here, before anything is played."""
    session = Exploration(replace(plan, settings=entries[0].settings))
    for entry in entries[1:]:
        session.checked(entry.settings)
    graph = session.graph
    return {"vertices": len(graph), "edges": graph.edge_count, "trials": session.total}


def _light(plan: TrialPlan) -> TrialPlan:
    """Without the graph's caches, to be sent to another process."""
    graph = plan.dataset.graph
    bare = Graph(graph.names, graph.adjacency, graph.keys)
    labels, features = dict(plan.dataset.edited_labels), plan.dataset.features
    return replace(plan, dataset=Dataset(bare, "all", labels, whole_features=features))


def _fixed_trials(settings: Settings, is_listed: bool) -> float:
    """How many trials are played before the seed has any say in them."""
    if settings.active and settings.picks_at_random:
        return 0
    if is_listed or settings.order == "adversary":
        return math.inf
    return settings.active


def _readings(plans: Sequence[TrialPlan]) -> dict[str, Any]:
    each = [plan.dataset.reading_json() for plan in plans]
    return {
        "reading": {file: how for own in each for file, how in own["reading"].items()},
        "warnings": [text for own in each for text in own["warnings"]],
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
