"""What every pane shares: drawing into lines, and repainting only those that changed."""

from typing import ClassVar, TypeVar

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui_olg.base.text import PENDING
from tui_olg.tui.drawing.ink import BOLD, DIM, PLAIN, Line, cell, line, wrap
from tui_olg.tui.state import State

FAR = 10**9
CAPTION_MARGIN = 4
Value = TypeVar("Value")


class NothingToDraw(Exception):
    """A pane shows this message in place of its contents."""


def needed(value: Value | None, otherwise: str = PENDING) -> Value:
    if value is None:
        raise NothingToDraw(otherwise)
    return value


def _blends_in(segment: Segment, style: Style) -> bool:
    """Whether it would look the same in this style."""
    is_blank = segment.style is PLAIN and segment.text.isspace()
    return segment.style is style or (is_blank and not style.reverse)


def _joined(segments: Line) -> Line:
    """Merge neighbouring segments that look the same, since Textual takes time over each."""
    runs: Line = []
    for segment in segments:
        if runs and _blends_in(segment, runs[-1].style or PLAIN):
            runs[-1] = Segment(runs[-1].text + segment.text, runs[-1].style)
        else:
            runs.append(segment)
    return runs


class Lines(Widget):
    """A widget that shows the lines it is given."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._lines: list[Line] = []
        self._place: Region | None = None
        self._captions = ("", "")

    def place(self, region: Region | None) -> None:
        """Move to this region or, given None, hide."""
        if region == self._place:
            return
        self._place, self.display = region, region is not None
        if region is not None:
            self.styles.offset = region.offset
            self.styles.width, self.styles.height = region.size

    def show(self, lines: list[Line]) -> None:
        before, self._lines = self._lines, lines
        rows = range(max(len(before), len(lines)))
        changed = [row for row in rows if before[row : row + 1] != lines[row : row + 1]]
        if changed and self._place:
            self.refresh(*(Region(0, row, self._place.width, 1) for row in changed))

    def caption(self, above: str, below: str = "") -> None:
        if (above, below) != self._captions:
            self._captions = above, below
            titles = ("".join(part.text for part in line(text)) for text in self._captions)
            self.border_title, self.border_subtitle = map(Content, titles)

    def render_line(self, y: int) -> Strip:
        segments = self._lines[y] if y < len(self._lines) else []
        width = self.size.width
        return Strip(_joined(cell(segments, width)), width)


class Pane(Lines):
    """A framed view of the state. Text that is too long for it scrolls."""

    heading: ClassVar[str]
    shows_cursor: ClassVar[bool] = False  # so it is drawn again whenever that moves
    enlarging_key: ClassVar[str] = ""

    def __init__(self) -> None:
        super().__init__()
        self.top = 0
        self.page = 1
        self.footnote = ""
        self.title = self.heading
        self.current = False  # the keys act on it
        self.enlarged = False  # some panes then show more
        self._drawn_for: object = None
        self.reset_view()

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def redraw(self, state: State | None, width: int, height: int) -> None:
        place = width, height, self.top, self.current, self.enlarged
        basis = state.version if state else None, place
        if basis == self._drawn_for and not (self.shows_cursor or self.current):
            return
        self._drawn_for, self.footnote, self.page = basis, "", max(1, height - 1)
        try:
            lines = self.draw(needed(state), width, height)
        except NothingToDraw as reason:
            lines = wrap(line((str(reason), DIM)), width)
        if len(lines) > height:
            self.top = max(0, min(self.top, len(lines) - height))
            self.footnote = "↑ ↓ more" if self.top else "↓ more"
            if self.enlarging_key and not self.current:
                self.footnote = f"{self.enlarging_key}: more"
            lines = lines[self.top : self.top + height]
        below = " · ".join(filter(None, (self.footnote, "esc back" if self.enlarged else "")))
        if len(below) > width - CAPTION_MARGIN:
            below = self.footnote
        self.caption(self.title, below)
        self.show(lines)

    def move(self, state: State, rows: int) -> None:
        self.top = max(0, self.top + rows)

    def shift(self, state: State, across: int, down: int) -> bool:
        """An arrow key. Returns whether the pane had a use of its own for it."""
        return False

    def reset_view(self) -> None:
        """Start afresh, as for another graph."""

    def point(self, state: State, row: int, column: int) -> None:
        """A click, counted from the pane's first cell inside its border."""


class NotePane(Pane):
    """The note on the present trial."""

    heading = "Note"

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        return wrap(line((state.note, BOLD)), width)
