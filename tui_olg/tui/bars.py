"""The lines above the panes (the graph, the counters, the main readouts) and below them."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from rich.style import Style

from tui_olg.base.messages import Level, ReadingNote
from tui_olg.base.text import PENDING, counted, figure, vertex_count
from tui_olg.learning.prediction_rule import TIE
from tui_olg.session.readouts.figures import RunReadout, whole
from tui_olg.session.request import Request
from tui_olg.session.settings import LABELLING_DEFAULTS, Settings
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
from tui_olg.tui.panes.pane import FAR
from tui_olg.tui.panes.readouts import baseline_beside, beside_the_majority, mistake_kind
from tui_olg.tui.state import STRUCTURE, Mode, State
from tui_olg.worker.updates import Busy, Readout, StatusLine

READOUTS = ("‖g‖²", "λ₂", "diameter")
SHORTEST_NAME = 8
USUAL_STRATEGIES = (Settings.strategy, LABELLING_DEFAULTS["strategy"])  # these go without saying
MOST_STATUS_LINES = 4
BUSY_BAR = 6
Hints = tuple[tuple[str, str], ...]  # each a key, and a word for it


def header_lines(state: State | None, request: Request, mode: Mode, width: int) -> list[Line]:
    if state is None:
        return _opening_lines(request, mode, width)
    if request.record and not mode.knows_truth:
        below = [_saved_line(state, request.record, width)]
    else:
        below = [*_readout_lines(state, width), *_what_if_lines(state, width)]
    return [_title_line(state, width), *below, *_path_lines(state, width)]


def _path_lines(state: State, width: int) -> list[Line]:
    """The groups that the user is in. If room is short, the outermost go."""
    if (within := state.vertices_within) is None:
        return []
    *outer, inner = state.groups
    names = [state.scene.name, *(group.name for group in outer)]
    here = line((inner.name, BOLD), f" · {vertex_count(int(within.sum()))}")
    way_out = line(("esc", KEY), (" up", DIM))
    paths = (["…"] * bool(first) + names[first:] for first in range(len(names) + 1))
    wordings = (line((" › ".join([*path, ""]), DIM), here) for path in paths)
    return [spread(first_fitting(wordings, width - width_of(way_out) - 1), way_out, width)]


def _what_if_lines(state: State, width: int) -> list[Line]:
    """The edits, and what they did."""
    lesson = state.now.lesson
    if not lesson.edits:
        return []
    edits = line(("what if ", DIM), (str(lesson.edits), BOLD))
    lines = [spread(edits, line(("u", KEY), (" undo", DIM)), width)]
    if lesson.mistakes_before is None:
        return lines
    moved = state.facts.what_if
    moved = [state.missing(Readout.WHAT_IF)] if moved is None else list(moved)
    if lesson.mistakes_before != state.now.mistakes:
        moved.append(f"mistakes {lesson.mistakes_before:,}→{state.now.mistakes:,}")
    items = [line(each.replace(" → ", "→")) for each in moved]
    return lines + flow(items or [line(("no figure has changed", DIM))], width)


def _opening_lines(request: Request, mode: Mode, width: int) -> list[Line]:
    if request.picking:
        return [cut(line(("olg", BOLD), (" · online learning over graphs", DIM)), width)]
    name = line((request.graph or request.trials or "", BOLD))
    if not mode.knows_truth:  # a resumed labelling must never seem to be at 0
        return [spread(name, line(f"trial {PENDING} "), width), []]
    pending = [line((f"{title} ", DIM), PENDING) for title in (*READOUTS, "cut-size bound")]
    return [spread(name, line("trial 0  mistakes 0"), width), *flow(pending, width)]


def _counters(state: State, with_majority: bool) -> Line:
    now = state.now
    trial = line(("trial ", DIM), (str(now.trial), BOLD))
    if not state.mode.knows_truth:
        found = len(np.unique(now.labels[now.revealed]))
        seen = line(("  classes seen ", DIM), (str(found), BOLD), (f"/{len(now.classes)}", DIM))
        return trial + seen
    mistakes = f"{now.mistakes:,}", state.wrong if now.mistakes else BOLD
    counters = line(trial, (f"/{now.total}  mistakes ", DIM), mistakes)
    if (ceiling := state.ceiling) and ceiling.most:
        so_far = " so far" if ceiling.goes_on else ""
        counters += line((" · at most ", DIM), (whole(ceiling.most), BOLD), (so_far, DIM))
        if with_majority:
            counters += line((f" · {baseline_beside(ceiling, now.run)}", DIM))
    if now.rival:
        counters += line((f"  {now.rival.title} ", DIM), (f"{now.rival.mistakes:,}", BOLD))
    return counters


def _title_line(state: State, width: int) -> Line:
    """If room is short the majority goes, then the graph's size, and then the end of its name."""
    now, scene = state.now, state.scene
    kernel = now.settings.kernel
    options = f" · {kernel}" if now.uses_kernel and not kernel.plain else ""
    how = line("   ", (now.learner, BOLD), f"{options} · {_mode(state)}")
    vertices = f" · {vertex_count(len(scene.names))}"
    edges = f" · {counted(len(scene.neighbours) // 2, 'edge')}"
    fullest = width_of(line(scene.name, vertices, how, _counters(state, with_majority=True)))
    counters = _counters(state, with_majority=fullest + 2 <= width)
    room = width - width_of(counters) - 2
    name = cut(line((scene.name, BOLD)), max(SHORTEST_NAME, room - width_of(how)))
    choices = (line(name, (size, DIM), how) for size in (vertices + edges, vertices, ""))
    return spread(first_fitting(choices, room), counters, width)


def _mode(state: State) -> str:
    if not state.now.active:
        order = state.now.settings.order
        return "passive" if order == "random" else f"passive, {order}"
    if find := state.now.settings.find:
        return f"finding {find}"
    strategy = state.now.settings.strategy
    return "active" if strategy in USUAL_STRATEGIES else f"active, {strategy}"


def _readout_lines(state: State, width: int) -> list[Line]:
    """‖g‖², λ₂, the diameter and the cut-size bound."""
    run = state.now.run
    values = (
        figure(run.overall.norm_sq) if run else PENDING,
        state.shown(state.facts.lambda2, Readout.LAMBDA2),
        state.shown(state.facts.diameter, Readout.DIAMETER),
    )
    items = [line((f"{name} ", DIM), value) for name, value in zip(READOUTS, values, strict=True)]
    name = "cut-size bound "
    wordings = [flow([*items, line((name, DIM), bound)], width) for bound in _bound_wordings(state)]
    return next((lines for lines in wordings if len(lines) == 1), wordings[-1])


def _bound_wordings(state: State) -> list[Line]:
    """The fullest first."""
    run, cuts = state.now.run, state.now.cuts
    if cuts.why_no_bound:
        return [line(("does not apply" if cuts.cuts else "n/a", DIM))]
    found = state.cut_bound
    bound, value = state.shown(found, *STRUCTURE), found.value if found else None
    if not run or value is None:
        return [line(bound)]
    remarks = [f" {mistake_kind(run)} at most"]
    if run.is_vacuous(value):
        kind = "trial" if run.passive_trials == state.now.total else "passive trial"
        remarks = [f" ≥ {counted(run.passive_trials, kind)}: vacuous", ": vacuous"]
    return [line(bound, (remark, DIM)) for remark in (*remarks, "")]


def _saved_line(state: State, record: Path, width: int) -> Line:
    if (labelling := state.now.labelling) is None:
        return []
    counts = [(labelling.known, "known before"), (labelling.skipped, "skipped")]
    others = "".join(f" · {count:,} {kind}" for count, kind in counts if count)
    answers = counted(state.now.trial, "answer"), BOLD
    return cut(line(answers, (f" in {record.name}{others}", DIM)), width)


def opening_status(notes: Sequence[ReadingNote]) -> StatusLine | None:
    """Those notes on what was read that must not be missed."""
    pressing = [note for note in notes if note.level is not Level.DETAIL]
    return StatusLine("; ".join(pressing), level=pressing[0].level) if pressing else None


def status_lines(
    state: State | None,
    status: StatusLine | None,
    busy: Busy | None,
    speed: float | None,
    width: int,
) -> list[Line]:
    """The `status`, or else what comes next; and at the right, what is being computed or played."""
    if status:
        lines = wrap(line((status.text, _style_of(status))), width)
    else:
        lines = _about_next_trial(state, width) if state else [[]]
    lines = lines[:MOST_STATUS_LINES]
    aside = _activity(busy, speed)
    must_be_whole = status or (state and state.waiting)
    if width_of(lines[-1]) + width_of(aside) < width or not must_be_whole:
        lines[-1] = spread(lines[-1], aside, width)
    return lines


def _style_of(status: StatusLine) -> Style:
    if status.error:
        return BAD
    return WARNING if status.level is Level.WARNING else PLAIN


def _activity(busy: Busy | None, speed: float | None) -> Line:
    if busy is None:
        return line((f"playing, {speed:g} a second", BOLD)) if speed else []
    if busy.share_done is None:
        return line((f"{busy.task}{PENDING}", DIM))
    done = f"{busy.task} {bar(busy.share_done, BUSY_BAR)}{busy.share_done:4.0%}"
    return line((", ".join(filter(None, (done, busy.time_left))), DIM))


def _about_next_trial(state: State, width: int) -> list[Line]:
    now = state.now
    next_trial = now.next_trial
    if now.played.status and not state.waiting:
        newer = line((f" · {now.total - now.trial:,} newer: ", DIM), ("R", KEY), " catches up")
        return [cut(line(now.played.status, newer if next_trial else ""), width)]
    if next_trial is None:
        if now.run is None or not now.trial:
            return [[]]
        advice = wrap(line((now.run.advice, WARNING)), width) if now.run.advice else []
        return [_finished_line(now.run, width), *advice]
    name = cut(line((state.scene.names[next_trial.vertex], BOLD)), width // 3)
    if not next_trial.waiting:
        return [line(("◎ the learner picks " if next_trial.active else "◎ next is ", DIM), name)]
    if not state.mode.knows_truth:
        return flow([line("◎ ", name, ":"), *state.class_keys()], width)
    reason = (
        "a tie"
        if now.margins[next_trial.vertex] <= TIE
        else f"score {state.signed(next_trial.score)}"
    )
    guess = line(state.class_text(next_trial.prediction, revealed=False), (f" ({reason})", DIM))
    keys = state.class_keys()
    if next_trial.has_label:  # another label than the file's is a what-if
        keys = [line(("space", KEY), " reveal"), line(("or what if:", DIM)), *keys]
    return flow([line("◎ ", name, " predicted ", guess), *flow(keys, width)], width)


def _finished_line(run: RunReadout, width: int) -> Line:
    """If room is short the counts go, since the top line has them."""
    counts = f"{counted(run.overall.mistakes, 'mistake')} in {counted(run.trials, 'trial')}, "
    texts = (f"finished: {lead}{beside_the_majority(run)}" for lead in (counts, ""))
    return first_fitting((line((text, DIM)) for text in texts), width)


@lru_cache(maxsize=1)
def key_line(hints: Hints, constant: Hints, width: int) -> Line:
    """As many `hints` as fit, beside the `constant` ones at the right."""

    def written(pairs: Hints) -> list[Line]:
        return [line((key, KEY), (f" {meaning}", DIM)) for key, meaning in pairs]

    endings = (flow(written(constant[first:]), FAR)[0] for first in range(len(constant)))
    right = first_fitting(endings, width)
    room = width - width_of(right) - 2
    fitting = [each for each in written(hints) if width_of(each) <= room]
    return spread(flow(fitting, room)[0] if fitting else [], right, width)
