"""The chain of bounds, from the mistakes made up to the cut-size bound."""

import math
from typing import NamedTuple

from tui_olg.base.text import PENDING, figure
from tui_olg.session.readouts.figures import Figure, RunReadout, marked
from tui_olg.tui.drawing.ink import BAD, BLUE, BOLD, DIM, Line, bar, cell, line, spread, wrap
from tui_olg.tui.panes.base import Pane
from tui_olg.tui.panes.bounds import has_no_bound_yet
from tui_olg.tui.state import STRUCTURE, State
from tui_olg.worker.messages.graph import Readout

LOSS_WIDTH = 15


class Rung(NamedTuple):
    """With no `found`, it is pending if it `applies`."""

    name: str
    found: Figure | None
    applies: bool = True
    why_not: str = ""


def _rungs(state: State, run: RunReadout) -> list[Rung]:
    bound = run.overall.bound
    tight = None if bound is None else Figure(bound, "bound" not in run.estimated)
    why_no_cut = state.now.cuts.why_no_bound
    cut_bound = None if why_no_cut else state.cut_bound
    made = Rung("passive mistakes", Figure(run.overall.passive_mistakes))
    if run.own_bound:
        return [made, Rung(f"≤ {state.now.learner.title}'s own bound", tight)]
    if has_no_bound_yet(run):
        return [made, Rung("≤ (‖g*‖² − Z_A)·B", None, False, "it grows with the labels seen")]
    return [
        made,
        Rung("≤ (‖g*‖² − Z_A)·B", tight, not run.why_no_bound, run.why_no_bound),
        Rung("≤ ‖g*‖²·max Kᵢᵢ", run.loose_bound, not run.why_no_bound),
        Rung("≤ cut-size bound", cut_bound, not why_no_cut, why_no_cut),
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
