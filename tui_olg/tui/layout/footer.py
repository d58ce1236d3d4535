"""The lines below the panes: a notice or the next trial, and the keys."""

from collections.abc import Sequence
from functools import lru_cache

from textual.geometry import Size

from tui_olg.base.messages import Level, Note
from tui_olg.base.text import PENDING, counted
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
    flow,
    line,
    spread,
    width_of,
    wrap,
)
from tui_olg.tui.state import State
from tui_olg.worker.messages.status import Busy, Notice

MOST_STATUS_LINES = 4
BUSY_BAR = 6
LEAST_HINT_ROOM = 11
ALWAYS_HINTED = 2  # help and quit


def opening_notice(notes: Sequence[Note]) -> Notice | None:
    """Those notes on what was read that must not be missed."""
    pressing = [note for note in notes if note.level is not Level.DETAIL]
    return Notice("; ".join(pressing), level=pressing[0].level) if pressing else None


def note_lines(state: State | None, size: Size) -> list[Line]:
    """The note on the present trial."""
    if not (state and state.note):
        return []
    lines = wrap(line((state.note, BOLD)), size.width - 2)[: size.height // 3]
    return [line(("│ ", KEY), part) for part in lines]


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
        return line((f"playing, {speed:g} a second", GOOD)) if speed else []
    if busy.share_done is None:
        return line((f"{busy.task}{PENDING}", DIM))
    done = f"{busy.task} {bar(busy.share_done, BUSY_BAR)}{busy.share_done:4.0%}"
    return line((", ".join(filter(None, (done, busy.time_left))), DIM))


def _next_trial(state: State, width: int) -> list[Line]:
    now = state.now
    prompt = now.prompt
    if prompt is None:
        if now.belief is None or not now.trial or now.standing:
            return [[]]
        result = f"{counted(now.mistakes, 'mistake')} in {counted(now.trial, 'trial')}"
        return [line((f"finished: {result}", DIM))]
    name = cut(line((state.scene.names[prompt.vertex], BOLD)), width // 3)
    if not prompt.waiting:
        return [line(("◎ the learner picks " if prompt.active else "◎ next is ", DIM), name)]
    if now.standing:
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
