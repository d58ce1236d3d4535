"""The lines above the panes: the graph, the learner, the counters and the main readouts."""

from pathlib import Path

import numpy as np

from tui_olg.base.text import PENDING, counted, figure, vertex_count
from tui_olg.session.request import Request
from tui_olg.tui.drawing.ink import (
    BAD,
    BOLD,
    DIM,
    WARNING,
    Line,
    cut,
    first_fitting,
    flow,
    line,
    spread,
    width_of,
)
from tui_olg.tui.panes.bounds import cut_factors, cut_is_vacuous, risk_text
from tui_olg.tui.state import STRUCTURE, State
from tui_olg.worker.messages.graph import Readout

SHORTEST_NAME = 8
RISK_WORTH_SHOWING = 0.99
USUAL_STRATEGIES = ("progress", "weighted-sigma-opt")  # the defaults, which go without saying


def header_lines(state: State | None, request: Request, width: int) -> list[Line]:
    if state is None and request.picking:
        return [cut(line(("olg", BOLD), (" · online learning over graphs", DIM)), width)]
    title = _title_line(state, width) if state else _opening_line(request, width)
    if request.labelling and request.record:
        return [title, _saved_line(state, request.record, width)]
    return [title, *_readout_line(state, width)]


def _opening_line(request: Request, width: int) -> Line:
    name = line((request.graph or request.trials or "", BOLD))
    # A resumed labelling must never seem to be at 0.
    return spread(
        name, line(f"trial {PENDING} " if request.labelling else "trial 0  mistakes 0"), width
    )


def _counters(state: State) -> Line:
    now = state.now
    trial = line(("trial ", DIM), (str(now.trial), BOLD))
    if now.standing:
        found = len(np.unique(now.labels[now.revealed]))
        return line(
            trial, ("  classes seen ", DIM), (str(found), BOLD), (f"/{len(now.classes)}", DIM)
        )
    mistakes = str(now.mistakes), BAD if now.mistakes else BOLD
    counters = line(trial, (f"/{now.total}  mistakes ", DIM), mistakes)
    if now.rival:
        counters += line((f"  {now.rival.title} ", DIM), (str(now.rival.mistakes), BOLD))
    elif now.run and now.run.risk.bound is not None and now.run.risk.bound <= RISK_WORTH_SHOWING:
        counters += line(("  risk ≤ ", DIM), risk_text(now.run.risk.bound))
    return counters


def _title_line(state: State, width: int) -> Line:
    now, scene = state.now, state.scene
    counters, learner = _counters(state), now.learner
    how = briefly = line((learner.title, BOLD), f" · {_mode(state)}")
    if learner.uses_kernel and not now.settings.kernel.plain:
        how = line((learner.title, BOLD), f" · {now.settings.kernel} · {_mode(state)}")
    name = line((scene.name, BOLD))
    vertices = f" · {vertex_count(len(scene.names))}"
    edges = f" · {counted(len(scene.neighbours) // 2, 'edge')}"
    gap = "   "
    room = width - width_of(counters) - 2
    short_name = cut(name, max(SHORTEST_NAME, room - width_of(briefly) - len(gap)))
    choices = [
        line(name, (vertices + edges, DIM), gap, how),
        line(name, (vertices, DIM), gap, how),
        line(name, gap, how),
        line(short_name, gap, briefly),
    ]
    return spread(first_fitting(choices, room), counters, width)


def _mode(state: State) -> str:
    if not state.now.active:
        order = state.now.settings.order
        return "passive" if order == "random" else f"passive, {order}"
    strategy = state.now.settings.strategy
    return "active" if strategy in USUAL_STRATEGIES else f"active, {strategy}"


def _readout_line(state: State | None, width: int) -> list[Line]:
    """‖g‖², λ₂, the diameter and the cut-size bound, which are always on screen."""
    run = state.now.run if state else None
    values = {
        "‖g‖² ": figure(run.overall.norm_sq) if run else PENDING,
        "λ₂ ": state.shown(state.facts.lambda2, Readout.LAMBDA2) if state else PENDING,
        "diameter ": state.shown(state.facts.diameter, Readout.DIAMETER) if state else PENDING,
    }
    items = [line((name, DIM), value) for name, value in values.items()]
    for bound in _cut_bound_wordings(state):
        lines = flow([*items, line(("cut-size bound ", DIM), bound)], width)
        if len(lines) == 1:
            break
    return lines


def _cut_bound_wordings(state: State | None) -> list[Line]:
    """The fullest first."""
    if state is None:
        return [line(PENDING)]
    if state.now.cuts.why_no_bound:
        return [line(("does not apply" if state.now.cuts.cuts else "n/a", DIM))]
    bound = state.shown(state.cut_bound, *STRUCTURE)
    remark = line((" vacuous" if cut_is_vacuous(state) else "", WARNING))
    if state.cut_bound and (factors := cut_factors(state)):
        return [line(bound, " = " + " × ".join(factors), remark), line(bound, remark)]
    return [line(bound, remark)]


def _saved_line(state: State | None, record: Path, width: int) -> Line:
    standing = state.now.standing if state else None
    if not (state and standing):
        return []
    counts = [(standing.known, "known before"), (standing.skipped, "skipped")]
    others = "".join(f" · {count:,} {kind}" for count, kind in counts if count)
    answers = counted(state.now.trial, "answer"), BOLD
    return cut(line(answers, (f" in {record.name}{others}", DIM)), width)
