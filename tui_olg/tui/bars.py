"""The lines above the panes (the graph, the counters, the main readouts) and below them."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from tui_olg.base.messages import Level, Note
from tui_olg.base.text import PENDING, counted, figure, vertex_count
from tui_olg.session.request import Request
from tui_olg.tui.drawing.ink import (
    BAD,
    BOLD,
    DIM,
    KEY,
    PLAIN,
    WARNING,
    Line,
    bar,
    cut,
    first_fitting,
    flow,
    line,
    spread,
    width_of,
    wrap,
)
from tui_olg.tui.panes.readouts import beside_the_majority, bound_text, has_no_bound_yet
from tui_olg.tui.state import STRUCTURE, State
from tui_olg.worker.mode import Mode
from tui_olg.worker.updates import Busy, Notice, Readout

SHORTEST_NAME = 8
USUAL_STRATEGIES = ("progress", "weighted-sigma-opt")  # the defaults, which go without saying
MOST_STATUS_LINES = 4
BUSY_BAR = 6
LEAST_HINT_ROOM = 11
ALWAYS_HINTED = 2  # help and quit


def header_lines(state: State | None, request: Request, mode: Mode, width: int) -> list[Line]:
    if state is None and request.picking:
        return [cut(line(("olg", BOLD), (" · online learning over graphs", DIM)), width)]
    title = _title_line(state, width) if state else _opening_line(request, mode, width)
    if request.record and not mode.knows_truth:
        return [title, _saved_line(state, request.record, width)]
    return [title, *_readout_line(state, width), *(_what_if_lines(state, width) if state else ())]


def _what_if_lines(state: State, width: int) -> list[Line]:
    """The edits, and what they did."""
    lesson = state.now.lesson
    if not lesson.edits:
        return []
    edits = line(("what if ", DIM), (str(lesson.edits), BOLD))
    lines = [spread(edits, line(("u", KEY), (" undo", DIM)), width)]
    if lesson.mistakes_before is None:
        return lines
    mistakes = f"mistakes {lesson.mistakes_before:,} → {state.now.mistakes:,}"
    moved = [*(state.facts.what_if or [state.missing(Readout.WHAT_IF)]), mistakes]
    wordings = [line("  ".join(moved)), line("  ".join(each.replace(" → ", "→") for each in moved))]
    if width_of(wordings[-1]) <= width:
        return [*lines, first_fitting(wordings, width)]
    return [*lines, *flow([line(each) for each in moved], width)]


def _opening_line(request: Request, mode: Mode, width: int) -> Line:
    # A resumed labelling must never seem to be at 0.
    counters = "trial 0  mistakes 0" if mode.knows_truth else f"trial {PENDING} "
    return spread(line((request.graph or request.trials or "", BOLD)), line(counters), width)


def _counters(state: State) -> Line:
    now = state.now
    trial = line(("trial ", DIM), (str(now.trial), BOLD))
    if not state.mode.knows_truth:
        found = len(np.unique(now.labels[now.revealed]))
        return line(
            trial, ("  classes seen ", DIM), (str(found), BOLD), (f"/{len(now.classes)}", DIM)
        )
    mistakes = str(now.mistakes), state.wrong if now.mistakes else BOLD
    counters = line(trial, (f"/{now.total}  mistakes ", DIM), mistakes)
    if now.rival:
        counters += line((f"  {now.rival.title} ", DIM), (str(now.rival.mistakes), BOLD))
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
    if find := state.now.settings.find:
        return f"finding {find}"
    strategy = state.now.settings.strategy
    return "active" if strategy in USUAL_STRATEGIES else f"active, {strategy}"


def _readout_line(state: State | None, width: int) -> list[Line]:
    """‖g‖², λ₂, the diameter and the cut-size bound, or N-Proj's guarantee in its place."""
    run = state.now.run if state else None
    values = {
        "‖g‖² ": figure(run.overall.norm_sq) if run else PENDING,
        "λ₂ ": state.shown(state.facts.lambda2, Readout.LAMBDA2) if state else PENDING,
        "diameter ": state.shown(state.facts.diameter, Readout.DIAMETER) if state else PENDING,
    }
    items = [line((name, DIM), value) for name, value in values.items()]
    name = "guarantee " if run and run.guaranteed else "cut-size bound "
    for bound in _bound_wordings(state):
        lines = flow([*items, line((name, DIM), bound)], width)
        if len(lines) == 1:
            break
    return lines


def _bound_wordings(state: State | None) -> list[Line]:
    """The fullest first."""
    if state is None:
        return [line(PENDING)]
    run = state.now.run
    if run and run.guaranteed:
        if run.why_no_bound or has_no_bound_yet(run):
            return [line(("n/a", DIM))]
        bound, value = bound_text(state, run), run.overall.bound
    elif state.now.cuts.why_no_bound:
        return [line(("does not apply" if state.now.cuts.cuts else "n/a", DIM))]
    else:
        bound, value = (
            state.shown(state.cut_bound, *STRUCTURE),
            state.cut_bound.value if state.cut_bound else None,
        )
    if not run or value is None:
        return [line(bound)]
    passive = " passive" * (run.overall.mistakes > run.overall.passive_mistakes)
    remarks = [f"{passive} mistakes at most", f"{passive} mistakes"]
    if run.is_vacuous(value):
        kind = "trial" if run.passive_trials == state.now.total else "passive trial"
        remarks = [f" ≥ {counted(run.passive_trials, kind)}: vacuous", ": vacuous"]
    return [line(bound, (remark, DIM)) for remark in (*remarks, "")]


def _saved_line(state: State | None, record: Path, width: int) -> Line:
    labelling = state.now.labelling if state else None
    if not (state and labelling):
        return []
    counts = [(labelling.known, "known before"), (labelling.skipped, "skipped")]
    others = "".join(f" · {count:,} {kind}" for count, kind in counts if count)
    answers = counted(state.now.trial, "answer"), BOLD
    return cut(line(answers, (f" in {record.name}{others}", DIM)), width)


def opening_notice(notes: Sequence[Note]) -> Notice | None:
    """Those notes on what was read that must not be missed."""
    pressing = [note for note in notes if note.level is not Level.DETAIL]
    return Notice("; ".join(pressing), level=pressing[0].level) if pressing else None


def status_lines(
    state: State | None, notice: Notice | None, busy: Busy | None, speed: float | None, width: int
) -> list[Line]:
    """A notice, or else what comes next; and at the right, what is being computed or played."""
    if notice:
        lines = wrap(_notice_text(notice), width)
    else:
        lines = _next_trial(state, width) if state else [[]]
    lines = lines[:MOST_STATUS_LINES]
    aside = _activity(busy, speed)
    must_be_whole = notice or (state and state.waiting)
    if width_of(lines[-1]) + width_of(aside) < width or not must_be_whole:
        lines[-1] = spread(lines[-1], aside, width)
    return lines


def _notice_text(notice: Notice) -> Line:
    if notice.error:
        return line((notice.text, BAD))
    return line((notice.text, WARNING if notice.level is Level.WARNING else PLAIN))


def _activity(busy: Busy | None, speed: float | None) -> Line:
    if busy is None:
        return line((f"playing, {speed:g} a second", BOLD)) if speed else []
    if busy.share_done is None:
        return line((f"{busy.task}{PENDING}", DIM))
    done = f"{busy.task} {bar(busy.share_done, BUSY_BAR)}{busy.share_done:4.0%}"
    return line((", ".join(filter(None, (done, busy.time_left))), DIM))


def _next_trial(state: State, width: int) -> list[Line]:
    now = state.now
    prompt = now.prompt
    if now.played.following and not state.waiting:
        newer = line((f" · {now.total - now.trial:,} newer: ", DIM), ("R", KEY), " catches up")
        return [cut(line(now.played.following, newer if prompt else ""), width)]
    if prompt is None:
        if now.belief is None or not now.trial or not state.mode.knows_truth:
            return [[]]
        result = f"{counted(now.mistakes, 'mistake')} in {counted(now.trial, 'trial')}"
        result += f", {beside_the_majority(now.run)}" if now.run else ""
        advice = wrap(line((now.run.advice, WARNING)), width) if now.run and now.run.advice else []
        return [cut(line((f"finished: {result}", DIM)), width), *advice]
    name = cut(line((state.scene.names[prompt.vertex], BOLD)), width // 3)
    if not prompt.waiting:
        return [line(("◎ the learner picks " if prompt.active else "◎ next is ", DIM), name)]
    if not state.mode.knows_truth:
        items = [line("◎ ", name, ":"), *state.class_keys()]
    else:
        items = [
            line("◎ ", name, " predicted ", state.guess_text(prompt)),
            *state.class_keys(),
            line(("space", KEY), " reveal"),
        ]
    return flow(items, width)


@lru_cache(maxsize=1)
def key_line(hints: tuple[tuple[str, str], ...], width: int) -> Line:
    """As many keys as fit, with the last ones always at the right."""
    items = [line((key, KEY), (f" {meaning}", DIM)) for key, meaning in hints]
    right = flow(items[-ALWAYS_HINTED:], width)[0]
    room = width - width_of(right) - 2
    left = flow(items[:-ALWAYS_HINTED], room)[0] if room >= LEAST_HINT_ROOM else []
    return spread(left, right, width)
