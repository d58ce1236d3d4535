"""The bounds, as a ladder from the mistakes up, and the other figures, each explained."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from tui_olg.base.text import counted, figure
from tui_olg.learning.prediction_rule import TIE
from tui_olg.session.readouts.figures import (
    Ceiling,
    Figure,
    RunReadout,
    best_of,
    marked,
    whole,
    whole_of,
)
from tui_olg.tui.drawing.ink import (
    BOLD,
    DIM,
    PLAIN,
    WARNING,
    Line,
    bar,
    cell,
    definition,
    first_fitting,
    line,
    paragraphs,
    wrap,
    wrap_each,
)
from tui_olg.tui.panes.pane import Pane, needed
from tui_olg.tui.state import STRUCTURE, State
from tui_olg.worker.updates import Readout

NAME_WIDTH, LONGEST_LINE, LOSS_WIDTH = 24, 110, 15
RUNG_WIDTH, LONGEST_BAR = 15, 40


def mistake_kind(run: RunReadout) -> str:
    return "passive mistakes" if run.overall.mistakes > run.overall.passive_mistakes else "mistakes"


def beside_the_majority(run: RunReadout) -> str:
    own = run.overall.mistakes / run.trials
    others = (f"the {each.name}'s {each.mistakes / run.trials:.0%}" for each in run.baselines)
    return f"{own:.0%} wrong against {' and '.join(others)}"


def baseline_beside(ceiling: Ceiling, run: RunReadout | None) -> str:
    """The whole run's majority, unless repeating the last label is doing better so far."""
    if run and run.repeat_mistakes is not None and run.repeat_mistakes < run.majority_mistakes:
        return f"last label {run.repeat_mistakes:,} so far"
    return f"majority {ceiling.guarantee.majority_mistakes:,}"


def risk_text(bound: float) -> str:
    """Rounded up, so that it stays a bound."""
    return f"{math.ceil(100 * bound)}%"


def why_no_bound(run: RunReadout) -> str:
    """A bound for the labels seen is 0 until there is one, which would read as a promise."""
    is_too_early = run.so_far and run.overall.bound is not None and run.overall.bound <= TIE
    return run.why_no_bound or ("it grows with the labels" if is_too_early else "")


def reciprocal(lambda2: Figure) -> str:
    return marked(Figure(1 / lambda2.value, lambda2.exact), 3)


def percent(share: float, exact: bool = True) -> str:
    return f"{share:.0%}" if exact else f"≈{share:.0%}"


class Explained(NamedTuple):
    name: str
    value: str
    sentence: str


class Rung(NamedTuple):
    """A figure of the ladder, and what it gives away. Of the `remarks`, the first that fits shows.

    There is no `height` while it is pending, or if it does not apply.
    """

    name: str
    text: str
    height: float | None
    remarks: tuple[str, ...]
    sentence: str
    is_vacuous: bool = False

    @classmethod
    def absent(cls, name: str, why: str) -> Rung:
        return cls(name, "n/a", None, (why,), f"There is none: {why}.")


class Bounds(Pane):
    """From the mistakes up to the cut-size bound. Enlarged, it explains every figure."""

    heading = "Bounds"
    enlarging_key = "B"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        run, width = needed(state.now.run), min(width, LONGEST_LINE)
        above = wrap_each(_foreword(state, run), width, indent=0)
        rungs = _ladder(state, run)
        if not self.enlarged:
            with_bars = len(above) + 2 * len(rungs) < height
            return paragraphs(above, _briefly(state, rungs, width, with_bars))
        margin = min(NAME_WIDTH, width // 3)

        def entry(name: str, value: str, text: str) -> list[Line]:
            return definition(line(f"{name} ", (value, BOLD)), line(text), margin, width)

        steps = [
            entry(rung.name, rung.text, rung.sentence)
            + [line(" " * margin, each) for each in drawn]
            for rung, drawn in zip(rungs, _bars(state, rungs, width - margin), strict=True)
        ]
        others = [entry(*each) for each in (*_of_the_graph(state, run), *_of_the_error(run))]
        return paragraphs(above, [*chain(*steps)], *others, _by_class(run, width))


def _foreword(state: State, run: RunReadout) -> Iterator[Line]:
    """Any warning or, before the first trial, the verdict of `olg bounds`."""
    if run.advice:
        yield line((run.advice, WARNING))
    if run.violated:
        allowed = figure(run.overall.bound), BOLD
        yield line(
            ("The bound is broken", state.wrong), ": it allows ", allowed, f" {mistake_kind(run)}."
        )
    if not state.now.trial and (verdict := state.facts.verdict) and verdict.baselines.labelled:
        yield from map(line, verdict.sentences())


def _briefly(state: State, rungs: list[Rung], width: int, with_bars: bool) -> list[Line]:
    lines = []
    digits = max(len(rung.text) for rung in rungs)
    for rung, drawn in zip(rungs, _bars(state, rungs, width), strict=True):
        value = cell((rung.text, DIM if rung.is_vacuous else BOLD), digits, right=True)
        lead = line(cell(rung.name, RUNG_WIDTH), value, "  ")
        remarks = (*rung.remarks, "")  # half of one would mislead
        lines.append(first_fitting((line(lead, (each, DIM)) for each in remarks), width))
        lines += drawn if with_bars else []
    return lines


def _bars(state: State, rungs: list[Rung], width: int) -> Iterator[list[Line]]:
    """For each rung that has a height, a bar on a log scale and its factor over the one below."""
    top, below = max(1, *(rung.height or 0 for rung in rungs)), 0.0
    room = max(1, min(LONGEST_BAR, width - LOSS_WIDTH))
    for rung in rungs:
        if not rung.height:
            yield []
            continue
        style = state.wrong if rung is rungs[0] else DIM if rung.is_vacuous else PLAIN
        loss = f"×{figure(rung.height / below, 2)} looser" if 0 < below < rung.height else ""
        length = bar(math.log1p(rung.height) / math.log1p(top), room)
        yield [line((length, style), cell((loss, DIM), LOSS_WIDTH, right=True))]
        below = rung.height


def _ladder(state: State, run: RunReadout) -> list[Rung]:
    """The guarantee and the paper's bounds are two chains, so they are merged by height."""
    bounds = [*_of_the_guarantee(state, run), *_of_the_theorem(state, run), _cut_size(state, run)]
    bounds.sort(key=lambda rung: math.inf if rung.height is None else rung.height)
    return [_mistakes(run), *bounds]


def _mistakes(run: RunReadout) -> Rung:
    made, passive = run.overall.mistakes, run.overall.passive_mistakes
    if not run.trials:
        return Rung("mistakes", "0", 0, ("no trial yet",), "There has been no trial yet.")
    sentence = f"So far {beside_the_majority(run)}."
    if passive < made:
        sentence += f" The paper's bounds count only the {passive:,} in passive trials."
    best = best_of(run.baselines)
    remarks = beside_the_majority(run), f"the {best.name}'s {best.mistakes:,}"
    return Rung("mistakes", f"{made:,}", made, remarks, sentence)


def _of_the_guarantee(state: State, run: RunReadout) -> Iterator[Rung]:
    now, ceiling = state.now, run.ceiling
    if ceiling is None:
        if run.why_no_ceiling:
            yield Rung.absent("guarantee", run.why_no_ceiling)
        else:
            yield Rung("guarantee", state.missing(Readout.GUARANTEE), None, ("",), "")
        return
    if ceiling.most and now.trial:
        ahead = "the rows so far" if ceiling.goes_on else "this run"
        sentence = (
            f"The most mistakes that {ahead} can still end with: the guarantee, less what the "
            "trials so far have left unspent. It allows those ahead any order."
        )
        remarks = "allows the trials ahead any order", "any order ahead"
        yield Rung("ceiling", whole(ceiling.most), whole_of(ceiling.most), remarks, sentence)
    yield _guarantee(state, ceiling)


def _guarantee(state: State, ceiling: Ceiling) -> Rung:
    promise, title = ceiling.guarantee, state.now.learner
    trials, majority = counted(promise.trials, "trial"), f"{promise.majority_mistakes:,}"
    if promise.is_vacuous:
        sentence = f"For all that olg can prove, {title} might get all {trials} wrong."
        remarks = f"it allows all {trials}", "says nothing"
        return Rung("guarantee", str(promise), promise.trials, remarks, sentence, is_vacuous=True)
    adversary = "" if state.scene.listed else ": the key A plays a bad one"
    sentence = (
        f"The most mistakes that {title} can make on these {trials}, against the majority's "
        f"{majority}. It allows them any order{adversary}."
    )
    remarks = f"allows any order; the majority's {majority}", f"any order; majority {majority}"
    remarks_if_narrow = (*remarks, f"majority {majority}")
    return Rung("guarantee", str(promise), whole_of(promise.mistakes), remarks_if_narrow, sentence)


def _papers(run: RunReadout, name: str, found: Figure | str, remark: str, sentence: str) -> Rung:
    """One of the bounds on passive mistakes. A text stands in for a figure that is pending."""
    if isinstance(found, str):
        return Rung(name, found, None, (remark,), sentence)
    if not run.is_vacuous(found.value):
        return Rung(name, marked(found), found.value, (remark,), sentence)
    sentence += f" With only {counted(run.passive_trials, 'passive trial')}, that says nothing."
    return Rung(name, marked(found), found.value, (f"vacuous; {remark}", "vacuous"), sentence, True)


def _of_the_theorem(state: State, run: RunReadout) -> Iterator[Rung]:
    if run.own_kernel:
        return
    if why_not := why_no_bound(run):
        yield Rung.absent("mistake bound", why_not)
        return
    pending, bound = state.missing(Readout.DIAGONAL), run.overall.bound
    found = pending if bound is None else Figure(bound, "bound" not in run.estimated)
    if run.own_bound:
        sentence = f"As {state.now.learner} states it."
        yield _papers(run, "mistake bound", found, "the learner's own", sentence)
        return
    fitted = "fits the labels seen" if run.so_far else "fits every label"
    yield _papers(run, "mistake bound", found, f"g* {fitted}", _factors(run))
    sentence = "The same, as if every mistake fell where Kᵢᵢ is largest. It holds in any order."
    yield _papers(run, "‖g*‖²·max Kᵢᵢ", run.loose_bound or pending, "worst Kᵢᵢ", sentence)


def _cut_size(state: State, run: RunReadout) -> Rung:
    cuts, structure = state.now.cuts, state.structure
    if cuts.why_no_bound:
        return Rung.absent("cut-size bound", cuts.why_no_bound)
    sentence = "It knows Kᵢᵢ only by λ₂ and the diameter"
    if structure:
        cut = cuts.cuts[0]
        factors = f"{figure(cut.cut_size)} (the edges between the classes) × "
        factors += f"{figure(cut.balance, 3)} (4 if the classes are of one size, else more)"
        if len(cuts.cuts) > 1:
            factors = "each class's cut edges × how small it is, summed,"
        sentence += f": {factors} × {marked(structure, 3)} (the smaller of 1/λ₂ and the diameter)"
    found = state.cut_bound or state.missing(*STRUCTURE)
    return _papers(run, "cut-size bound", found, "Kᵢᵢ from λ₂", f"{sentence}.")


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
        f"The paper's, for this very run: {formula}. It has to fit every label with g*, which is "
        f"{run.comparator}. B is the harmonic mean of Kᵢᵢ at the mistakes.{active}"
    )


def _of_the_graph(state: State, run: RunReadout) -> Iterator[Explained]:
    facts, cuts = state.facts, state.now.cuts.cuts
    if run.overall.norm_sq is not None:
        text = "How rough the learner's scores g are: squared differences, summed over the edges."
        if run.own_kernel:
            text = "The size of the learner's scores g, as N-Proj's own kernel measures it."
        elif cuts:
            labels = "what-if labels" if state.now.lesson.edits.relabel else "labels themselves"
            text += f" The {labels} have {figure(sum(cut.labelling_norm_sq for cut in cuts))}."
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
    for name, rule, mistakes in run.baselines if run.trials else ():
        yield Explained(name, f"{mistakes:,}", f"The mistakes of {rule}, in the trials so far.")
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
