"""The bounds and the other figures, each explained in a sentence, and the ladder of bounds."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from tui_olg.base.text import counted, figure
from tui_olg.learning.prediction_rule import TIE
from tui_olg.session.readouts.figures import Figure, RunReadout, marked, whole
from tui_olg.tui.drawing.ink import (
    BOLD,
    DIM,
    PLAIN,
    WARNING,
    Line,
    bar,
    cell,
    definition,
    line,
    paragraphs,
    spread,
    wrap,
    wrap_each,
)
from tui_olg.tui.panes.pane import Pane, needed
from tui_olg.tui.state import STRUCTURE, State
from tui_olg.worker.updates import Readout

NAME_WIDTH, LONGEST_LINE, LOSS_WIDTH = 22, 110, 15


def mistake_bound(run: RunReadout) -> Figure | None:
    bound = run.overall.bound
    return None if bound is None else Figure(bound, "bound" not in run.estimated)


def bound_text(state: State, run: RunReadout) -> str:
    bound = mistake_bound(run)
    return whole(bound) if bound and run.guaranteed else state.shown(bound, Readout.DIAGONAL)


def mistake_kind(run: RunReadout) -> str:
    return "passive mistakes" if run.overall.mistakes > run.overall.passive_mistakes else "mistakes"


def beside_the_majority(run: RunReadout) -> str:
    own, majority = (count / run.trials for count in (run.overall.mistakes, run.majority_mistakes))
    return f"{own:.0%} wrong against the majority's {majority:.0%}"


def risk_text(bound: float) -> str:
    """Rounded up, so that it stays a bound."""
    return f"{math.ceil(100 * bound)}%"


def why_no_bound(run: RunReadout) -> str:
    """A bound for the labels seen is 0 until there is one, which would read as a promise."""
    is_too_early = run.so_far and run.overall.bound is not None and run.overall.bound <= TIE
    return run.why_no_bound or ("it grows with the labels seen" if is_too_early else "")


def reciprocal(lambda2: Figure) -> str:
    return marked(Figure(1 / lambda2.value, lambda2.exact), 3)


def percent(share: float, exact: bool = True) -> str:
    return f"{share:.0%}" if exact else f"≈{share:.0%}"


class Explained(NamedTuple):
    name: str
    value: str
    sentence: str


class Bounds(Pane):
    """A summary of the run that adds to the top lines. Enlarged, it explains every figure."""

    heading = "Bounds"
    enlarging_key = "B"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        run = needed(state.now.run)
        advice = wrap(line((run.advice, WARNING)), width) if run.advice else []
        if not self.enlarged:
            return advice + wrap_each(_summary(state, run), width, indent=0)
        width = min(width, LONGEST_LINE)
        explained = [*_of_the_bounds(state, run), *_of_the_graph(state, run), *_of_the_error(run)]
        margin = min(NAME_WIDTH, width // 3)
        entries = (
            definition(line(f"{name} ", (value, BOLD)), line(text), margin, width)
            for name, value, text in explained
        )
        return paragraphs(advice, *entries, _by_class(run, width))


def _summary(state: State, run: RunReadout) -> Iterator[Line]:
    bound, kind = (bound_text(state, run), BOLD), mistake_kind(run)
    if why_not := why_no_bound(run):
        yield line(f"No bound{'' if run.why_no_bound else ' yet'}: {why_not}.")
    elif run.violated:
        yield line(("The bound is broken", state.wrong), ": it allows ", bound, f" {kind}.")
    elif not run.guaranteed:  # which the top line shows
        yield line("The theorem allows ", bound, f" {kind}", " so far." if run.so_far else " here.")
    if run.trials:
        yield line(f"So far {beside_the_majority(run)}.")
    if run.risk.error is not None:
        yield line((f"{run.risk.error:.0%}", BOLD), " of the unrevealed are guessed wrongly.")


def _of_the_bounds(state: State, run: RunReadout) -> Iterator[Explained]:
    title, cuts = state.now.learner, state.now.cuts

    def verdict(bound: float | None) -> str:
        trials = counted(run.passive_trials, "passive trial")
        return f" With only {trials}, that says nothing." if run.is_vacuous(bound) else ""

    cut_bound, structure = state.cut_bound, state.structure
    if cuts.why_no_bound:
        yield Explained("cut-size bound", "n/a", f"It does not apply: {cuts.why_no_bound}.")
    else:
        text = f"The most mistakes that {title} can make, in any order"
        if cut_bound and structure:
            cut = cuts.cuts[0]
            factors = f"{figure(cut.cut_size)} (the edges between the classes) × "
            factors += f"{figure(cut.balance, 3)} (4 if the classes are of one size, else more)"
            if len(cuts.cuts) > 1:
                factors = "each class's cut edges × how small it is, summed,"
            text += f": {factors} × {marked(structure, 3)} (the smaller of 1/λ₂ and the diameter)."
            text += verdict(cut_bound.value)
        yield Explained("cut-size bound", state.shown(cut_bound, *STRUCTURE), text)
    adversary = "" if state.scene.listed else ": the key A plays a bad one"
    any_order = f"It holds in any order{adversary}."
    if why_not := why_no_bound(run):
        yield Explained("mistake bound", "n/a", f"There is none: {why_not}.")
    elif run.guaranteed:
        earned = ", after what its active trials have earned" if run.overall.active_progress else ""
        text = f"The most passive mistakes that N-Proj can make on these labels{earned}. "
        text += any_order + verdict(run.overall.bound)
        yield Explained("guarantee", bound_text(state, run), text)
    else:
        text = f"As {title} states it." if run.own_bound else _factors(run)
        yield Explained("mistake bound", bound_text(state, run), text + verdict(run.overall.bound))
    if state.facts.share and (found := state.facts.share.guarantee) and not run.guaranteed:
        text = "The most mistakes that N-Proj, another learner, can make on these labels."
        yield Explained("guarantee", whole(found), f"{text} {any_order}{verdict(found.value)}")


def _factors(run: RunReadout) -> str:
    overall = run.overall
    formula, norm = "‖g*‖²·B", figure(overall.comparator_norm_sq)
    if overall.active_progress:
        formula, norm = "(‖g*‖² − Z_A)·B", f"({norm} − {figure(overall.active_progress)})"
    if run.per_class:
        formula += ", summed over the classes"
    elif overall.harmonic_mean is not None:
        formula += f" = {norm} × {figure(overall.harmonic_mean, 3)}"
        formula += f" + {run.unfitted}" if run.unfitted else ""
    active = " Z_A is the progress made in active trials." if overall.active_progress else ""
    return (
        f"The theorem for this very run: {formula}. g* is {run.comparator}, and B is the harmonic "
        f"mean of Kᵢᵢ at the mistakes, small if they are central.{active}"
    )


def _of_the_graph(state: State, run: RunReadout) -> Iterator[Explained]:
    facts, cuts = state.facts, state.now.cuts.cuts
    if run.overall.norm_sq is not None:
        text = "How rough the learner's scores g are: squared differences, summed over the edges."
        if run.guaranteed:
            text = "The size of the learner's scores g, as N-Proj's own kernel measures it."
        elif cuts:
            text += f" The true labels have {figure(sum(cut.labelling_norm_sq for cut in cuts))}."
        yield Explained("‖g‖²", figure(run.overall.norm_sq), text)
    text = "How well the graph holds together: near 0, a few edges cut it in two."
    if facts.lambda2 and facts.lambda2.value:
        text += f" 1/λ₂ is {reciprocal(facts.lambda2)}."
    yield Explained("λ₂", state.shown(facts.lambda2, Readout.LAMBDA2), text)
    diameter = state.shown(facts.diameter, Readout.DIAMETER)
    unit = "steps apart." if state.scene.weights is None else "apart; an edge is 1/weight long."
    yield Explained("diameter", diameter, f"The furthest two vertices are {diameter} {unit}")
    if (share := facts.share) and share.part:
        text = "The part of a random spanning tree's edges that join two classes. "
        text += f"Shuffled labels would give {share.chance:.0%}."
        yield Explained("share", percent(share.part.value, share.part.exact), text)
    elif share is None and state.scene.labelled:
        yield Explained("share", state.missing(Readout.SHARE), "")


def _of_the_error(run: RunReadout) -> Iterator[Explained]:
    risk = run.risk
    if run.trials:
        text = "The mistakes of always guessing the commonest class of the trials so far."
        yield Explained("majority", f"{run.majority_mistakes:,}", text)
    if risk.error is not None:
        text = "The part of the unrevealed vertices that is guessed wrongly now."
        yield Explained("error", f"{risk.error:.0%}", text)
    if risk.bound is None:
        yield Explained("risk bound", "n/a", f"It does not apply: {risk.why_not}.")
        return
    text = "With 95% confidence, that error has been no higher on average over the trials."
    if mean := risk.mean_error:
        text += f" In fact it has been {percent(mean.value, mean.exact)}."
    yield Explained("risk bound", risk_text(risk.bound), text)


def _by_class(run: RunReadout, width: int) -> list[Line]:
    if not run.by_class or why_no_bound(run):
        return []
    title = line(("mistakes in telling each class from the rest, and their bounds", DIM))
    return wrap(title, width, 2) + [
        line((f"{own.passive_mistakes:>5,} ≤ {figure(own.bound):<9} ", BOLD), name)
        for name, own in run.per_class.items()
    ]


def _rungs(state: State, run: RunReadout) -> Iterator[tuple[str, Figure | str | None]]:
    """Each has its figure, or why there is none, or None while that is pending."""
    tight, why_not = mistake_bound(run), why_no_bound(run)
    yield "passive mistakes", Figure(run.overall.passive_mistakes)
    if run.own_bound:
        yield f"≤ {state.now.learner}'s own bound", tight
    elif run.guaranteed:
        yield "≤ N-Proj's guarantee", run.why_no_bound or tight
    else:
        yield "≤ (‖g*‖² − Z_A)·B", why_not or tight
        if not why_not:
            yield "≤ ‖g*‖²·max Kᵢᵢ", run.loose_bound
        yield "≤ cut-size bound", state.now.cuts.why_no_bound or state.cut_bound


class Ladder(Pane):
    heading = "Ladder of bounds"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        rungs = list(_rungs(state, needed(state.now.run)))
        top = max(1, *(found.value for _, found in rungs if isinstance(found, Figure)))
        lines: list[Line] = []
        below = 0.0
        for name, found in rungs:
            if isinstance(found, str):
                lines.append(spread(line(name), line(("n/a", BOLD)), width))
                lines += wrap(line((f"  {found}", DIM)), width, 2)
                continue
            text = state.shown(found, *STRUCTURE, Readout.DIAGONAL)
            style = PLAIN if lines else state.wrong
            lines.append(spread(line(name), line((text, BOLD)), width))
            if found:
                loss = f"×{figure(found.value / below, 2)} looser" if below else ""
                length = bar(math.log1p(found.value) / math.log1p(top), max(1, width - LOSS_WIDTH))
                lines.append(line((length, style), cell((loss, DIM), LOSS_WIDTH, right=True)))
                below = found.value
        self.footnote = "log scale"
        return lines
