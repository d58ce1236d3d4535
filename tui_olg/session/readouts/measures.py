"""Taking a session's readouts."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.graph.classes import UNKNOWN
from tui_olg.kernel.interpolant import Conditioned
from tui_olg.kernel.kernel import GraphKernel
from tui_olg.kernel.neighbourhood import DIAGONAL
from tui_olg.learning import bounds
from tui_olg.learning.bounds import ResistanceCut, risk_bound
from tui_olg.learning.guarantee import Guarantee, mistakes_per_progress
from tui_olg.learning.structure import Structure
from tui_olg.learning.trial import Totals
from tui_olg.session.base import Session
from tui_olg.session.readouts.advice import advice_on
from tui_olg.session.readouts.figures import (
    ClassCut,
    CutReadout,
    Figure,
    Progress,
    Risk,
    RunReadout,
)

INTERPOLANT = "the smallest g through the labels seen"
CHEAP_CATCH_UP = 256
Figures = dict[str, Floats]  # a value for each problem, under its name in `Progress`


def lambda2_figure(structure: Structure) -> Figure:
    return Figure(structure.lambda2.value, structure.lambda2.exact)


def diameter_figure(structure: Structure) -> Figure:
    ends = structure.diameter
    return Figure(ends.upper) if ends.lower == ends.upper else Figure(ends.upper, False, ends.lower)


def largest_diagonal(kernel: GraphKernel) -> Figure:
    return Figure(float(kernel.diagonal.max()), kernel.exact_diagonal)


def uses_kernel_options(session: Session) -> bool:
    return session.learner.uses_kernel and not session.learner.has_guarantee


def largest_for(session: Session, largest: Callable[[], Figure | None]) -> Figure | None:
    """max Kᵢᵢ of the learner's kernel, given that of the options'."""
    return Figure(DIAGONAL) if session.learner.has_guarantee else largest()


def cut_readout(session: Session) -> CutReadout:
    cuts = session.cuts()
    learner = session.learner
    why_not = bounds.why_no_cut_bound(learner, session.setup.options, cuts)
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


def interpolates(session: Session) -> bool:
    theorem = session.learner.norm_bound
    return theorem is not None and theorem.by_interpolant


def compares_with_interpolant(session: Session) -> bool:
    learner = session.learner
    if not learner.norm_bound or learner.has_guarantee:
        return False
    return interpolates(session) or session.cuts() is None


def guarantee_of(session: Session) -> Guarantee | None:
    """N-Proj's, on the labels as they now are. None with no labels, or on a graph in pieces."""
    return session.dataset.structure.guarantee(session.labels(), session.classes)


def comparator_norms(session: Session, positions: Ints | None = None) -> Floats:
    """‖g*‖² in each problem: now, or at positions that MNI has reached if g* is its interpolant."""
    if session.learner.has_guarantee:
        found = guarantee_of(session)
        return found.norms_sq if found else np.zeros(session.setup.problems)
    cuts = session.cuts()
    kernel = session.setup.graph_kernel
    if cuts and not compares_with_interpolant(session):
        return bounds.labelling_comparator(kernel, cuts, session.labels(), session.classes)
    if positions is not None:
        return session.follow("mni", session.reached("mni")).tally.totals(positions).norm_sq
    if not session.position:
        return np.zeros(session.setup.problems)
    cheap = min(CHEAP_CATCH_UP, kernel.block_size) if kernel.covariance.inverse.direct else 1
    if session.position - session.reached("mni") <= cheap:
        return session.follow("mni", session.position).tally.totals(session.position).norm_sq
    loop = session.catch_up()
    seen = np.array(loop.labelled)
    targets = session.classes.targets(loop.revealed[seen])
    _, norms_sq = Conditioned(kernel, seen).interpolate(targets)
    return norms_sq


def mistake_bounds(session: Session, totals: Totals, norms_sq: Floats, largest: float) -> Floats:
    """Each problem's part of the learner's bound, given ‖g*‖² and max Kᵢᵢ."""
    if session.learner.has_guarantee:
        remaining = np.maximum(0, norms_sq - totals.active_progress)
        return mistakes_per_progress(session.setup.problems) * remaining
    return bounds.mistake_bounds(totals, norms_sq, largest)


def why_no_bound(session: Session) -> str:
    learner = session.learner
    cuts = session.cuts()
    if not learner.norm_bound and session.catch_up().own_bound(session.labels()) is None:
        return f"{learner.title} has no theorem"
    if not session.catch_up().consistent:
        return "a vertex has had two labels, so no g* fits"
    by_labelling = learner.norm_bound and not (interpolates(session) or learner.has_guarantee)
    if by_labelling and cuts and not cuts.defined and session.setup.options.plain:
        return "one class is empty, so no sum-zero g* fits"
    return ""


def run_readout(
    session: Session, largest: Callable[[], Figure | None], with_loose: bool = False
) -> RunReadout:
    readout = bound_readout(session, largest, with_loose)
    return replace(readout, risk=risk_of(session), advice=advice_on(session, live=with_loose))


def bound_readout(
    session: Session, largest: Callable[[], Figure | None], with_loose: bool = False
) -> RunReadout:
    """`largest` gives max Kᵢᵢ, or None while that is pending. It is called only if needed."""
    loop = session.catch_up()
    totals = loop.tally.totals(session.position)
    why_not = why_no_bound(session)
    figures: Figures = {}
    top = None
    if loop.kind.norm_bound:
        if with_loose or _needs_largest(totals):
            top = largest_for(session, largest)
        figures = _figures(session, totals, top, None if why_not else comparator_norms(session))
    overall = _overall(session, figures)
    own = None if why_not else loop.own_bound(session.labels())
    guaranteed = loop.kind.has_guarantee
    so_far = session.cuts() is None or interpolates(session)
    if guaranteed and session.measures_error and session.oracle:  # it covers the file's labels
        so_far = False
    return RunReadout(
        overall=overall if own is None else replace(overall, bound=own),
        per_class=_per_class(session, totals, figures),
        passive_trials=session.passive_total,
        comparator=_describe_comparator(session),
        loose_bound=None if guaranteed else _loose_bound(totals, figures, top),
        why_no_bound=why_not,
        estimated=_estimated(session, totals, figures, top),
        unfitted=int(totals.unfitted.sum()),
        own_bound=own is not None,
        so_far=not why_not and so_far,
        guaranteed=guaranteed,
        trials=session.trial_count,
        majority_mistakes=session.majority_mistakes(),
    )


def _needs_largest(totals: Totals) -> bool:
    """max Kᵢᵢ stands in for B in a problem that has no passive mistake yet."""
    return not totals.counted.all()


def _figures(
    session: Session, totals: Totals, top: Figure | None, comparator: Floats | None
) -> Figures:
    """Those that apply and can be had. `top` is max Kᵢᵢ, and `comparator` is ‖g*‖²."""
    figures = {
        "norm_sq": totals.norm_sq,
        "progress": totals.progress,
        "active_progress": totals.active_progress,
    }
    stand_in = top.value if top else math.nan
    mean_known = top is not None or not _needs_largest(totals)
    if mean_known:
        figures["harmonic_mean"] = bounds.harmonic_means(totals, stand_in)
    if comparator is not None:
        figures["comparator_norm_sq"] = comparator
        if mean_known:
            figures["bound"] = mistake_bounds(session, totals, comparator, stand_in)
    return figures


def _overall(session: Session, figures: Figures) -> Progress:
    sums = {key: float(values.sum()) for key, values in figures.items()}
    if session.setup.problems > 1:
        sums.pop("harmonic_mean", None)  # means do not add up
    passive = int(session.catch_up().tally.passive_mistakes(session.position))
    return Progress(session.mistakes(), passive, **sums)


def _per_class(session: Session, totals: Totals, figures: Figures) -> dict[str, Progress]:
    if session.setup.problems == 1:
        return {}
    mistakes = totals.mistakes - session.catch_up().tally.totals(session.given).mistakes
    passive = totals.counted + totals.unfitted
    per_class = {}
    for at, name in enumerate(session.classes.problems):
        own = {key: float(values[at]) for key, values in figures.items()}
        if session.learner.has_guarantee:  # it bounds the classes together, and none alone
            own.pop("bound", None)
        per_class[name] = Progress(int(mistakes[at]), int(passive[at]), **own)
    return per_class


def _loose_bound(totals: Totals, figures: Figures, top: Figure | None) -> Figure | None:
    """‖g*‖²·max Kᵢᵢ, plus one for each mistake that MNI could not fit."""
    if top is None or "comparator_norm_sq" not in figures:
        return None
    by_problem = figures["comparator_norm_sq"] * top.value + totals.unfitted
    return Figure(float(by_problem.sum()), top.exact)


def _estimated(
    session: Session, totals: Totals, figures: Figures, top: Figure | None
) -> tuple[str, ...]:
    if figures and session.position and session.catch_up().setup.kernel.rounded:
        return tuple(figures)
    if session.learner.has_guarantee and (found := guarantee_of(session)) and not found.exact:
        return tuple(key for key in ("comparator_norm_sq", "bound") if key in figures)
    if top and not top.exact and _needs_largest(totals):
        return tuple(key for key in ("harmonic_mean", "bound") if key in figures)
    return ()


def _describe_comparator(session: Session) -> str:
    if session.learner.has_guarantee:
        return "a g that meets every label's target"
    if compares_with_interpolant(session):
        return INTERPOLANT
    if session.setup.options.plain:
        return "the labelling, centred and scaled"
    return "the ±1 labelling"


def risk_of(session: Session) -> Risk:
    loop = session.catch_up()
    marks = session.marks()
    passive = np.flatnonzero(marks.passive)
    error = loop.error(session.known) if session.oracle and session.position else None
    if not len(passive):
        return Risk(None, "there has been no passive trial", error=error)
    if not marks.drawn[passive].all():
        return Risk(None, "the order was not random", error=error)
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
    if session.oracle and session.position and (now := loop.error(session.known)) is not None:
        errors[session.position] = now
    return np.array(list(errors), dtype=int) - session.given, np.array(list(errors.values()))
