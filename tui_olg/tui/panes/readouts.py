"""The bounds, each split into its factors, with the reason wherever one says nothing."""

import math
from typing import NamedTuple

from tui_olg.base.text import PENDING, counted, figure
from tui_olg.learning.prediction_rule import TIE
from tui_olg.session.readouts.figures import Figure, Progress, RunReadout, marked
from tui_olg.tui.drawing.ink import (
    BAD,
    BLUE,
    BOLD,
    DIM,
    WARNING,
    Line,
    bar,
    cell,
    first_fitting,
    flow,
    line,
    spread,
    wrap,
)
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.state import STRUCTURE, State
from tui_olg.worker.updates import Readout

LOSS_WIDTH = 15


def bound_text(state: State, run: RunReadout) -> str:
    bound = run.overall.bound
    if bound is None:
        return state.missing(Readout.DIAGONAL)
    return f"≈{figure(bound)}" if "bound" in run.estimated else figure(bound)


def risk_text(bound: float) -> str:
    """Rounded up, so that it stays a bound."""
    return f"{math.ceil(100 * bound)}%"


def has_no_bound_yet(run: RunReadout) -> bool:
    """A bound for the labels seen is 0 until there is one, which would read as a promise."""
    return run.so_far and run.overall.bound is not None and run.overall.bound <= TIE


def cut_factors(state: State) -> tuple[str, str, str] | None:
    """Cut, balance and structure, where there is one cut."""
    cuts, structure = state.now.cuts.cuts, state.structure
    if len(cuts) != 1 or cuts[0].balance is None or structure is None:
        return None
    return figure(cuts[0].cut_size), figure(cuts[0].balance, 3), marked(structure, 3)


def cut_is_vacuous(state: State) -> bool:
    run, bound = state.now.run, state.cut_bound
    return bool(run and bound and run.is_vacuous(bound.value))


class Bounds(Pane):
    """In a small pane the factors move below the headlines."""

    heading = "Bounds"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        run = state.now.run
        if run is None:
            return [line((PENDING, DIM))]
        forecasts = _share(state, width) + _risk(run, width)
        advice = wrap(line((run.advice, WARNING)), width) if run.advice else []
        full = [_mistake_bound(state, run, width, True), _cut_bound(state, run, width, True)]
        brief = [_mistake_bound(state, run, width, False), _cut_bound(state, run, width, False)]
        for kept in (2, 1, 0):
            leading = [*full[:kept], *brief[kept:], forecasts]
            if sum(map(len, leading)) <= height - bool(advice):
                break
        moved = [
            part for part, short in zip(full[kept:], brief[kept:], strict=True) if part != short
        ]
        parts = [*leading, advice, _norms(state, run, width), *moved, _by_class(run, width)]
        spaced = [row for part in parts if part for row in (*part, [])][:-1]
        return spaced if len(spaced) <= height else [row for part in parts for row in part]


def _mistake_bound(state: State, run: RunReadout, width: int, in_full: bool) -> list[Line]:
    overall = run.overall
    kind = "mistakes" if overall.mistakes == overall.passive_mistakes else "passive mistakes"
    if run.why_no_bound:
        return wrap(line(("no bound", BOLD), f": {run.why_no_bound}"), width, 2)
    if has_no_bound_yet(run):
        return wrap(line(("no bound yet", BOLD), ": it grows with the labels seen"), width, 2)
    sign = (">", BAD) if run.violated else "≤"
    items = [
        line(f"{kind} {overall.passive_mistakes:,} ", sign, (f" {bound_text(state, run)}", BOLD))
    ]
    if run.so_far:
        items.append(line(("so far", DIM)))
    if run.violated:
        items.append(line(("the bound is broken", BAD)))
    if in_full:
        items += (
            [line((f"as {state.now.learner.title} states", DIM))]
            if run.own_bound
            else _factors(run)
        )
    if run.is_vacuous(overall.bound):
        items.append(_vacuous(run, in_full))
    return flow(items, width, gap=1, indent=2)


def _factors(run: RunReadout) -> list[Line]:
    overall = run.overall
    formula = "(‖g*‖² − Z_A)·B" if run.per_class or overall.active_progress else "‖g*‖²·B"
    items = [line((f"= Σ {formula}" if run.per_class else f"= {formula}", DIM))]
    if overall.harmonic_mean is not None:
        norm = figure(overall.comparator_norm_sq)
        if overall.active_progress:
            norm = f"({norm} − {figure(overall.active_progress)})"
        unfitted = f" + {run.unfitted}" if run.unfitted else ""
        items.append(line(f"= {norm} × {figure(overall.harmonic_mean, 3)}{unfitted}"))
    return items


def _cut_bound(state: State, run: RunReadout, width: int, in_full: bool) -> list[Line]:
    if why_not := state.now.cuts.why_no_bound:
        reason = f": {why_not}" if in_full else ""
        return wrap(line("cut-size bound ", (f"does not apply{reason}", DIM)), width, 2)
    items = [line("cut-size bound ", (state.shown(state.cut_bound, *STRUCTURE), BOLD))]
    if in_full and (factors := cut_factors(state)):
        words = zip("=××", ("cut", "balance", "structure"), factors, strict=True)
        items += [line((f"{sign} {word} ", DIM), value) for sign, word, value in words]
    elif in_full and state.structure:
        items.append(line(("= Σ cut × balance", DIM)))
        items.append(line(("× structure ", DIM), marked(state.structure, 3)))
    if cut_is_vacuous(state):
        items.append(_vacuous(run, in_full))
    return flow(items, width, gap=1, indent=2)


def _vacuous(run: RunReadout, in_full: bool) -> Line:
    trials = f": {counted(run.passive_trials, 'passive trial')}" if in_full else ""
    return line(("vacuous", WARNING), (trials, DIM))


def _share(state: State, width: int) -> list[Line]:
    share = state.facts.share
    if share is None:
        return [line("share ", state.missing(Readout.SHARE))] if state.scene.labelled else []
    if share.value is None:
        return []
    own = line("share ", (f"{'' if share.exact else '≈'}{share.value:.0%}", BOLD))
    chance = f" (chance {share.chance:.0%})"
    wordings = (f"{chance} forecasts the error", f"{chance}, a forecast", chance, "")
    return [first_fitting((line(own, (words, DIM)) for words in wordings), width)]


def _risk(run: RunReadout, width: int) -> list[Line]:
    risk = run.risk
    now = [] if risk.error is None else [line(("error now ", DIM), f"{risk.error:.0%}")]
    if risk.bound is None and not run.overall.passive_mistakes and not now:
        return [line("risk bound ", ("after a trial", DIM))]
    if risk.bound is None:
        wordings = (f"does not apply: {risk.why_not}", f"n/a: {risk.why_not}", "does not apply")
        texts = (line("risk bound ", (words, DIM)) for words in wordings)
        return flow([first_fitting(texts, width), *now], width, indent=2)
    bound = line("risk ≤ ", (risk_text(risk.bound), BOLD))
    if mean := risk.mean_error:
        bound += line((", truly ", DIM), f"{'' if mean.exact else '≈'}{mean.value:.0%}")
    brief = line(bound, (", now ", DIM), f"{risk.error:.0%}") if now else bound
    return [first_fitting([flow([bound, *now], 10**3)[0], brief], width)]


def _norms(state: State, run: RunReadout, width: int) -> list[Line]:
    if run.overall.norm_sq is None:
        return []
    cuts = state.now.cuts.cuts
    norms = {
        "‖g‖² of the learner": run.overall.norm_sq,
        "labelling": sum(cut.labelling_norm_sq for cut in cuts) if cuts else None,
        "g*": run.overall.comparator_norm_sq,
    }
    items = [line((f"{name} ", DIM), figure(norm)) for name, norm in norms.items()]
    lines = flow(items, width, indent=2)
    if not run.why_no_bound:
        lines += wrap(line((f"g* is {run.comparator}", DIM)), width, 2)
    return lines


def _by_class(run: RunReadout, width: int) -> list[Line]:
    def of_class(name: str, own: Progress) -> Line:
        return line((f"{own.passive_mistakes:>5,} ≤ {figure(own.bound):<9} ", BOLD), name)

    if not run.per_class or run.own_bound or run.overall.bound is None or has_no_bound_yet(run):
        return []
    title = wrap(line(("mistakes in telling each class from the rest", DIM)), width, 2)
    return title + [of_class(name, own) for name, own in run.per_class.items()]


class LadderRow(NamedTuple):
    """With no `found`, it is pending if it `applies`."""

    name: str
    found: Figure | None
    applies: bool = True
    why_not: str = ""


def _rungs(state: State, run: RunReadout) -> list[LadderRow]:
    bound = run.overall.bound
    tight = None if bound is None else Figure(bound, "bound" not in run.estimated)
    why_no_cut = state.now.cuts.why_no_bound
    cut_bound = None if why_no_cut else state.cut_bound
    made = LadderRow("passive mistakes", Figure(run.overall.passive_mistakes))
    if run.own_bound:
        return [made, LadderRow(f"≤ {state.now.learner.title}'s own bound", tight)]
    if has_no_bound_yet(run):
        return [made, LadderRow("≤ (‖g*‖² − Z_A)·B", None, False, "it grows with the labels seen")]
    return [
        made,
        LadderRow("≤ (‖g*‖² − Z_A)·B", tight, not run.why_no_bound, run.why_no_bound),
        LadderRow("≤ ‖g*‖²·max Kᵢᵢ", run.loose_bound, not run.why_no_bound),
        LadderRow("≤ cut-size bound", cut_bound, not why_no_cut, why_no_cut),
    ]


class Ladder(Pane):
    heading = "Ladder of bounds"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        if state.now.run is None:
            return [line((PENDING, DIM))]
        rungs = _rungs(state, state.now.run)
        top = max(1, *(rung.found.value for rung in rungs if rung.found))
        lines = []
        below = 0.0
        for rung in rungs:
            text = state.shown(rung.found, *STRUCTURE, Readout.DIAGONAL) if rung.applies else "n/a"
            lines.append(spread(line(rung.name), line((text, BOLD)), width))
            if rung.found:
                value = rung.found.value
                loss = f"×{figure(value / below, 2)} looser" if below else ""
                length = bar(math.log1p(value) / math.log1p(top), max(1, width - LOSS_WIDTH))
                style = BAD if rung is rungs[0] else BLUE
                lines.append(line((length, style), cell((loss, DIM), LOSS_WIDTH, right=True)))
                below = value
            elif rung.why_not:
                lines += wrap(line((f"  {rung.why_not}", DIM)), width, 2)
        self.footnote = "log scale"
        return lines + self._structure(state, width)

    def _structure(self, state: State, width: int) -> list[Line]:
        lambda2, diameter = state.facts.lambda2, state.facts.diameter
        if not (lambda2 and diameter and lambda2.value):
            return []
        sides = [
            (1 / lambda2.value, f"1/λ₂ {marked(Figure(1 / lambda2.value, lambda2.exact), 3)}"),
            (diameter.value, f"diameter {marked(diameter, 3)}"),
        ]
        (_, smaller), (_, larger) = sorted(sides)
        return wrap(line((smaller, BOLD), (f" ≤ {larger}", DIM)), width, 2)
