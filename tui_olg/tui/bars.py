"""The lines above and below the panes."""

from collections.abc import Sequence
from pathlib import Path

from tui_olg.base.notes import Level, Note
from tui_olg.base.text import PENDING, counted, figure, vertex_count
from tui_olg.learning.learners import LEARNERS
from tui_olg.study.readouts.figures import marked
from tui_olg.study.request import Request
from tui_olg.tui.board import Board
from tui_olg.tui.drawing.ink import (
    BAD,
    BOLD,
    DIM,
    GOOD,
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
from tui_olg.tui.panes.bounds import cut_factors, cut_verdict
from tui_olg.worker.messages import Busy, Notice

MOST_STATUS_LINES = 4
SHORTEST_NAME = 8
BUSY_BAR = 6
LEAST_HINT_ROOM = 11
ALWAYS_HINTED = 2  # help and quit


def top_bars(board: Board | None, request: Request, width: int) -> list[Line]:
    if board is None and request.picking:
        return [cut(line(("olg", BOLD), (" · online learning over graphs", DIM)), width)]
    title = _title_bar(board, request.labelling, width) if board else _opening_bar(request, width)
    if request.labelling and request.record:
        return [title, _saved_bar(board, request.record, width)]
    return [title, *_readout_bar(board, width)]


def _opening_bar(request: Request, width: int) -> Line:
    name = line((request.graph or request.trials or "", BOLD))
    count = PENDING if request.labelling else "0"  # a resumed labelling must never seem to be at 0
    return spread(name, line(f"trial {count}  mistakes {count}"), width)


def _title_bar(board: Board, labelling: bool, width: int) -> Line:
    now, scene = board.now, board.scene
    total = "" if labelling else f"/{now.total}"
    counters = line(
        ("trial ", DIM),
        (str(now.trial), BOLD),
        (f"{total}  mistakes ", DIM),
        (str(now.mistakes), BAD if now.mistakes else BOLD),
    )
    learner = LEARNERS[now.settings.learner]
    how = briefly = line((learner.title, BOLD), f" · {_mode(board)}")
    if learner.norm_bound and not now.settings.kernel.plain:
        how = line((learner.title, BOLD), f" · {now.settings.kernel} · {_mode(board)}")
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


def _mode(board: Board) -> str:
    if not board.now.active:
        return "passive"
    strategy = board.now.settings.strategy
    return "active" if strategy == "progress" else f"active, {strategy}"


def _readout_bar(board: Board | None, width: int) -> list[Line]:
    """‖g‖², λ₂, the diameter and the cut-size bound, which are always on screen."""
    run = board.now.run if board else None
    values = {
        "‖g‖² ": figure(run.overall.norm_sq) if run else PENDING,
        "λ₂ ": marked(board.facts.lambda2) if board and board.facts.lambda2 else PENDING,
        "diameter ": marked(board.facts.diameter) if board and board.facts.diameter else PENDING,
    }
    items = [line((name, DIM), value) for name, value in values.items()]
    for bound in _cut_bound_wordings(board):
        lines = flow([*items, line(("cut-size bound ", DIM), bound)], width)
        if len(lines) == 1:
            break
    return lines


def _cut_bound_wordings(board: Board | None) -> list[Line]:
    """The fullest first."""
    if board is None or (board.now.cuts.cuts and not board.structure):
        return [line(PENDING)]
    bound = marked(board.cut_bound)
    remark: Line = []
    if verdict := cut_verdict(board):
        remark = line((f" {verdict}", DIM if board.now.cuts.why_no_bound else WARNING))
    if board.cut_bound and (factors := cut_factors(board)):
        return [line(bound, " = " + " × ".join(factors), remark), line(bound, remark)]
    return [line(bound, remark)]


def _saved_bar(board: Board | None, record: Path, width: int) -> Line:
    standing = board.now.standing if board else None
    if not (board and standing):
        return []
    counts = [(standing.known, "known before"), (standing.skipped, "skipped")]
    others = "".join(f" · {count:,} {kind}" for count, kind in counts if count)
    return cut(line((f"{counted(board.now.trial, 'answer')} in {record.name}{others}", DIM)), width)


def opening_notice(notes: Sequence[Note]) -> Notice | None:
    """Those notes on what was read that must not be missed."""
    pressing = [note for note in notes if note.level is not Level.DETAIL]
    return Notice("; ".join(pressing), level=pressing[0].level) if pressing else None


def status_bar(
    board: Board | None, notice: Notice | None, busy: Busy | None, speed: float | None, width: int
) -> list[Line]:
    """A notice, or else what comes next; and at the right, what is being computed or played."""
    if notice:
        lines = wrap(_notice_text(notice), width)
    else:
        lines = _next_trial(board, width) if board else [[]]
    lines = lines[:MOST_STATUS_LINES]
    aside = _activity(busy, speed)
    must_be_whole = notice or (board and board.waiting)
    if width_of(lines[-1]) + width_of(aside) < width or not must_be_whole:
        lines[-1] = spread(lines[-1], aside, width)
    return lines


def _notice_text(notice: Notice) -> Line:
    if notice.error:
        return line((notice.text, BAD))
    return line((notice.text, WARNING if notice.level is Level.WARNING else PLAIN))


def _activity(busy: Busy | None, speed: float | None) -> Line:
    if busy is None:
        return line((f"playing, {speed:g} a second", GOOD)) if speed else []
    if busy.share_done is None:
        return line((f"{busy.task}{PENDING}", DIM))
    return line((f"{busy.task} {bar(busy.share_done, BUSY_BAR)}{busy.share_done:4.0%}", DIM))


def _next_trial(board: Board, width: int) -> list[Line]:
    now = board.now
    prompt = now.prompt
    if prompt is None:
        if now.belief is None or not now.trial or now.standing:
            return [[]]
        result = f"{counted(now.mistakes, 'mistake')} in {counted(now.trial, 'trial')}"
        return [line((f"finished: {result}", DIM))]
    name = cut(line((board.scene.names[prompt.vertex], BOLD)), width // 3)
    if not prompt.waiting:
        return [line(("◎ the learner picks " if prompt.active else "◎ next is ", DIM), name)]
    if now.standing:
        items = [line("◎ ", name, ":"), *board.class_keys()]
    else:
        items = [
            line("◎ ", name, " predicted ", board.guess_text(prompt)),
            *board.class_keys(),
            line(("space", KEY), " reveal"),
        ]
    return flow(items, width)


def key_bar(hints: Sequence[tuple[str, str]], width: int) -> Line:
    """As many keys as fit, with the last ones always at the right."""
    items = [line((key, KEY), (f" {meaning}", DIM)) for key, meaning in hints]
    right = flow(items[-ALWAYS_HINTED:], width)[0]
    room = width - width_of(right) - 2
    left = flow(items[:-ALWAYS_HINTED], room)[0] if room >= LEAST_HINT_ROOM else []
    return spread(left, right, width)
