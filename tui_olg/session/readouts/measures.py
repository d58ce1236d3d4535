"""Measuring a session: its graph, its learner's mistake bound, and its risk."""

import math
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.graph.classes import UNKNOWN
from tui_olg.kernel.interpolant import Conditioned
from tui_olg.kernel.kernel import GraphKernel
from tui_olg.learning import theorems
from tui_olg.learning.structure import Structure
from tui_olg.learning.tally import Totals
from tui_olg.learning.theorems import ResistanceCut, risk_bound
from tui_olg.session.exploration import Exploration
from tui_olg.session.readouts.advice import advice_on
from tui_olg.session.readouts.ceiling import final_ceiling, guarantee_of, why_no_ceiling
from tui_olg.session.readouts.figures import (
    ClassCut,
    CutReadout,
    Figure,
    Progress,
    Risk,
    RunReadout,
)
from tui_olg.session.session import Session

CHEAP_CATCH_UP = 256  # trials that MNI may play to find an interpolant


class Comparator(StrEnum):
    """The g* in a learner's theorem, as the reports describe it."""

    NONE = ""
    INTERPOLANT = "the smallest g through the labels seen"
    CENTRED = "the labelling, centred and scaled"
    SIGNS = "the ±1 labelling"


def lambda2_figure(structure: Structure) -> Figure:
    return Figure(structure.lambda2.value, structure.lambda2.exact)


def diameter_figure(structure: Structure) -> Figure:
    ends = structure.diameter
    return Figure(ends.upper) if ends.lower == ends.upper else Figure(ends.upper, False, ends.lower)


def largest_diagonal(kernel: GraphKernel) -> Figure:
    return Figure(float(kernel.diagonal.max()), kernel.exact_diagonal)


def uses_kernel_options(session: Session) -> bool:
    return session.learner.uses_kernel and not session.learner.own_kernel


def cut_readout(session: Session) -> CutReadout:
    cuts = session.cuts()
    learner = session.learner
    why_not = theorems.why_no_cut_bound(learner, session.setup.options, cuts)
    if cuts is None:
        return CutReadout((), why_not)
    if session.position and not session.catch_up().consistent:
        why_not = "a vertex has had two labels"
    parts = zip(session.classes.problems, cuts.sizes.tolist(), cuts.balances.tolist(), strict=True)
    found = [ClassCut(name, size, None if math.isnan(term) else term) for name, size, term in parts]
    return CutReadout(tuple(found), why_not)


def resistance_readout(session: Session, labels: Ints) -> ResistanceCut | None:
    """It waits for the resistances, unless there are no labels."""
    if not (labels != UNKNOWN).any():
        return None
    resistances = session.dataset.structure.resistances
    return ResistanceCut.of(session.graph, labels, len(session.classes), *resistances)


def comparator_of(session: Session) -> Comparator:
    learner = session.learner
    if not learner.norm_bound or learner.own_kernel:
        return Comparator.NONE
    if learner.norm_bound.by_interpolant or session.cuts() is None:
        return Comparator.INTERPOLANT
    return Comparator.CENTRED if session.setup.options.plain else Comparator.SIGNS


def compares_with_interpolant(session: Session) -> bool:
    return comparator_of(session) is Comparator.INTERPOLANT


def comparator_norms(session: Session, positions: Ints | None = None) -> Floats:
    """‖g*‖² in each problem: now, or at positions that MNI has reached if g* is its interpolant."""
    cuts = session.cuts()
    kernel = session.setup.graph_kernel
    if cuts and not compares_with_interpolant(session):
        return theorems.labelling_comparator(kernel, cuts, session.labels(), session.classes)
    if positions is not None:
        return session.loop_at("mni", session.reached("mni")).tally.totals(positions).norm_sq
    if not session.position:
        return np.zeros(session.setup.problems)
    cheap = min(CHEAP_CATCH_UP, kernel.block_size) if kernel.covariance.inverse.direct else 1
    if session.position - session.reached("mni") <= cheap:
        return session.loop_at("mni", session.position).tally.totals(session.position).norm_sq
    loop = session.catch_up()
    seen = np.array(loop.labelled)
    targets = session.classes.targets(loop.revealed[seen])
    _, norms_sq = Conditioned(kernel, seen).interpolate(targets)
    return norms_sq


def why_no_bound(session: Session) -> str:
    if session.learner.own_kernel:
        return ""
    comparator, cuts, loop = comparator_of(session), session.cuts(), session.catch_up()
    if comparator is Comparator.NONE and loop.own_bound(session.labels()) is None:
        return f"{session.learner.title} has no theorem"
    if not loop.consistent:
        return "a vertex has had two labels, so no g* fits"
    if comparator is Comparator.CENTRED and cuts and not cuts.defined:
        return "one class is empty, so no sum-zero g* fits"
    return ""


def final_readout(session: Exploration) -> RunReadout:
    """With the ceiling, which it waits for. N-Proj's bound is its guarantee."""
    readout = run_readout(session, lambda: largest_diagonal(session.setup.graph_kernel))
    if (ceiling := final_ceiling(session)) is None:
        return readout
    guarantee, overall = ceiling.guarantee.mistakes, readout.overall
    estimated = ["guarantee", "ceiling"]
    if readout.own_kernel:
        overall, estimated = replace(overall, bound=guarantee.value), ["bound", *estimated]
    marks = readout.estimated if guarantee.exact else (*readout.estimated, *estimated)
    return replace(readout, overall=overall, estimated=marks, ceiling=ceiling)


def final_progress(session: Session) -> Progress:
    """The overall figures alone, without the work of the risk, the advice and the guarantee."""
    return _bound_readout(session, lambda: largest_diagonal(session.setup.graph_kernel)).overall


def final_bound(session: Session) -> float | None:
    if session.learner.own_kernel:
        guarantee = guarantee_of(session)
        return guarantee.mistakes if guarantee else 0.0
    return final_progress(session).bound


def run_readout(
    session: Session, largest: Callable[[], Figure | None], with_loose: bool = False
) -> RunReadout:
    """`largest` gives max Kᵢᵢ, or None while that is pending. It is called only if needed."""
    readout = _bound_readout(session, largest, with_loose)
    return replace(readout, risk=risk_of(session), advice=advice_on(session, live=with_loose))


def _bound_readout(
    session: Session, largest: Callable[[], Figure | None], with_loose: bool = False
) -> RunReadout:
    loop, comparator, why_not = session.catch_up(), comparator_of(session), why_no_bound(session)
    totals = loop.tally.totals(session.position)
    figures: dict[str, Floats] = {}  # a value for each problem, under its name in `Progress`
    estimated: tuple[str, ...] = ()
    loose = None
    if session.learner.norm_bound:
        figures = {key: getattr(totals, key) for key in ("norm_sq", "progress", "active_progress")}
    if comparator is not Comparator.NONE:
        # max Kᵢᵢ stands in for B in a problem that has no passive mistake yet.
        needs_top = not totals.counted.all()
        top = largest() if with_loose or needs_top else None
        has_mean, stand_in = bool(top or not needs_top), top.value if top else math.nan
        if has_mean:
            figures["harmonic_mean"] = theorems.harmonic_means(totals, stand_in)
        if not why_not:
            norms_sq = figures["comparator_norm_sq"] = comparator_norms(session)
            if has_mean:
                figures["bound"] = theorems.mistake_bounds(totals, norms_sq, stand_in)
            if top:
                loose = Figure(float((norms_sq * top.value + totals.unfitted).sum()), top.exact)
        if top and not top.exact and needs_top:
            estimated = "harmonic_mean", "bound"
    if figures and session.position and loop.setup.kernel.rounded:
        estimated = tuple(figures)

    sums = {key: float(values.sum()) for key, values in figures.items()}
    if session.setup.problems > 1:
        sums.pop("harmonic_mean", None)  # means do not add up
    if (own := None if why_not else loop.own_bound(session.labels())) is not None:
        sums["bound"] = own
    passive = int(loop.tally.passive_mistakes(session.position))
    covers_all = session.learner.own_kernel or session.cuts() is not None
    return RunReadout(
        overall=Progress(session.mistakes(), passive, **sums),
        per_class=_per_class(session, totals, figures),
        passive_trials=session.passive_total,
        comparator=comparator.value,
        loose_bound=loose,
        why_no_bound=why_not,
        estimated=tuple(key for key in estimated if key in figures),
        unfitted=int(totals.unfitted.sum()),
        own_bound=own is not None,
        so_far=not why_not and (comparator is Comparator.INTERPOLANT or not covers_all),
        own_kernel=session.learner.own_kernel,
        why_no_ceiling=why_no_ceiling(session),
        trials=session.trial_count,
        majority_mistakes=session.majority_mistakes(),
        repeat_mistakes=session.repeat_mistakes(),
    )


def _per_class(session: Session, totals: Totals, figures: dict[str, Floats]) -> dict[str, Progress]:
    if session.setup.problems == 1:
        return {}
    mistakes = totals.mistakes - session.catch_up().tally.totals(session.given).mistakes
    passive = totals.counted + totals.unfitted
    per_class = {}
    for at, name in enumerate(session.classes.problems):
        own = {key: float(values[at]) for key, values in figures.items()}
        per_class[name] = Progress(int(mistakes[at]), int(passive[at]), **own)
    return per_class


def risk_of(session: Session) -> Risk:
    loop = session.catch_up()
    steps = session.steps[: session.position]
    error = loop.error(session.known) if session.truth and session.position else None
    if steps.active.all():
        return Risk(None, "there has been no passive trial", error=error)
    if not (steps.active | steps.drawn).all():
        return Risk(None, "the order was not random", error=error)
    passive = np.flatnonzero(~steps.active)
    bound = risk_bound(len(passive), int(loop.tally.passive_mistakes(session.position)))
    if not loop.errors:
        return Risk(bound, error=error)
    positions, errors = error_curve(session)
    mean = float(np.interp(passive, positions + session.given, errors).mean())
    return Risk(bound, "", Figure(mean, all(place in loop.errors for place in passive)), error)


def error_curve(session: Session) -> tuple[Ints, Floats]:
    """Some numbers of trials up to the position, and the error on the unrevealed after each."""
    loop = session.catch_up()
    errors = {at: error for at, error in loop.errors.items() if at < session.position}
    if session.truth and session.position and (now := loop.error(session.known)) is not None:
        errors[session.position] = now
    return np.array(list(errors), dtype=int) - session.given, np.array(list(errors.values()))
