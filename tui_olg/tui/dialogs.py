"""Boxes that take the keyboard: a line to type, a list to choose from, the help to read.

They are fed keys by the app, in order, so that keys typed ahead over a slow link land where meant.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

from tui_olg.base.errors import InputError
from tui_olg.files.questions import TELLING_ROWS, Alternative, FileQuestion
from tui_olg.tui.drawing.ink import (
    BAD,
    BOLD,
    CURSOR,
    DIM,
    KEY,
    Line,
    beside,
    cell,
    definition,
    line,
    page_around,
    paragraphs,
    restyled,
    squeezed,
    width_of,
    wrap,
    wrap_each,
)

MOVES = {"up": -1, "down": 1, "shift+tab": -1, "tab": 1, "pageup": -10, "pagedown": 10}
SCROLLS = {**MOVES, "j": 1, "k": -1, "space": 10}
CARET_MOVES = {"left": -1, "right": 1, "home": -(10**9), "end": 10**9}
MOST_ITEMS_SHOWN = 16
PROMPT = "> "
SYMBOLS = [
    ("● ○ •", "a shape for each class: filled for a label, hollow for a guess; no guess yet"),
    ("✓ ✗ ◎", "guessed right; a mistake; the next vertex"),
    ("┃ ¶ ▂", "in the timeline: the present trial, a note, and mistakes"),
    ("cut", "the edges between classes, which are drawn solid"),
    ("passive", "Nature picks the vertices; in an active trial, the learner does"),
    ("g", "the learner's scores. With two classes, a score above 0 means the second"),
    ("‖g‖²  λ₂", "how rough g is; algebraic connectivity. B explains these and the bounds"),
    ("vacuous", "a bound that is no less than the number of passive trials"),
    ("K", "the kernel: by default L⁺, the pseudoinverse of the graph Laplacian L"),
    ("Kᵢᵢ", "a vertex's own kernel value: small if it is central; at most 1/λ₂ and ecc"),
    ("ecc", "eccentricity: the distance to the furthest vertex"),
    ("deg", "degree: the total weight of a vertex's edges"),
    ("Z", "progress: g's squared steps, summed over the trials"),
    ("lead", "with many classes, the guess's score less the runner-up's"),
    ("lead", "with many classes, the guess's score less that of the runner-up"),
    ("part", "a vertex's or a group's part of the guarantee, which is no bound on its own"),
    ("pull", "a revealed label's part of a score; with many classes, of the guess's lead"),
    ("active score", "how the learner picks; by default uncertainty² × centrality 1/Kᵢᵢ"),
    ("prob.", "the chance that a labelling's prediction is right; ≈ until it can be calibrated"),
    ("≈ ≤ …", "an estimate; the upper end of an interval; still being computed"),
]
NAME_WIDTH = 14
TWO_COLUMNS_FROM = 110
NARROWEST_READING, FEWEST_ROWS = 30, 2
Run = Callable[[], object]
Entries = Sequence[tuple[str, str]]


class MenuItem(NamedTuple):
    text: str
    run: Run
    detail: str = ""
    is_current: bool = False  # the setting's present value, on which its list opens


class Dialog:
    title: str
    hint = "enter accepts · esc backs out"
    widest = 76

    def press(self, key: str, character: str | None) -> Run | None:
        """Take a key. Returning an action closes the dialog and runs it."""
        raise NotImplementedError

    def draw(self, width: int, most_rows: int) -> list[Line]:
        raise NotImplementedError

    def back_out(self) -> None:
        """Called when esc has closed it."""

    def rescue(self) -> None:
        """Called if the program ends while it is open."""


@dataclass
class YesOrNo(Dialog):
    """One key answers. Enter and q may be pressed unread, so they run what is `safe`."""

    title: str
    yes: MenuItem
    no: MenuItem
    safe: MenuItem

    def press(self, key: str, character: str | None) -> Run | None:
        chosen = {"y": self.yes, "n": self.no, "enter": self.safe, "q": self.safe}.get(key)
        return chosen.run if chosen else None

    def draw(self, width: int, most_rows: int) -> list[Line]:
        self.hint = f"enter {self.safe.text} · esc goes back"
        rows = line(("y ", KEY), self.yes.text), line(("n ", KEY), self.no.text)
        return wrap_each(rows, width)


@dataclass
class TextBox(Dialog):
    """`accept` checks the text and returns what to do. Typing replaces the first `text`."""

    title: str
    accept: Callable[[str], Run]
    text: str = ""
    explanation: str = ""
    _edited: bool = False
    _behind_caret: int = 0
    _complaint: str = ""

    @property
    def _caret(self) -> int:
        return len(self.text) - self._behind_caret

    def press(self, key: str, character: str | None) -> Run | None:
        self._complaint, caret = "", self._caret
        before, after = self.text[:caret], self.text[caret:]
        if key == "enter":
            try:
                return self.accept(self.text.strip())
            except InputError as error:
                self._complaint = str(error)
        elif key in CARET_MOVES:
            caret = max(0, caret + CARET_MOVES[key])
            before, after = self.text[:caret], self.text[caret:]
        elif key in ("backspace", "ctrl+h"):
            before = before[:-1]
        elif key == "delete":
            after = after[1:]
        elif key == "ctrl+u":
            before = ""
        elif key == "ctrl+w":
            before, _, _ = before.rstrip().rpartition(" ")
        elif character and character.isprintable():
            before = before + character if self._edited else character
        else:  # a key that means nothing here must leave the first text ready to be replaced
            return None
        self.text, self._behind_caret, self._edited = before + after, len(after), True
        return None

    def draw(self, width: int, most_rows: int) -> list[Line]:
        remark = line((self._complaint, BAD) if self._complaint else (self.explanation, DIM))
        below = wrap(remark, width) if remark else []
        rows = self._entry(width - len(PROMPT), most_rows - len(below))
        return beside([[line((PROMPT, DIM))], rows], len(PROMPT)) + below

    def _entry(self, width: int, most_rows: int) -> list[Line]:
        """One row, which scrolls sideways."""
        start = 0
        while width_of(line(self.text[start : self._caret])) > max(1, width - 1):
            start = max(start + 1, self._caret - width)
        return [self._styled(self.text[start:], self._caret - start)]

    def _styled(self, text: str, caret: int | None) -> Line:
        style = BOLD if self._edited else CURSOR
        if caret is None:
            return line((text, style))
        under_caret = text[caret : caret + 1] or " "
        return line((text[:caret], style), (under_caret, CURSOR), (text[caret + 1 :], style))


def _row_starts(text: str, width: int) -> list[int]:
    """Where each row begins, if the text is wrapped at spaces and keeps every character."""
    starts, used, place = [0], 0, 0
    for word in re.findall(r"\S+ ?| ", text):
        for piece in chop_cells(word, width):
            size = width_of(line(piece))
            if used and used + size > width:
                starts.append(place)
                used = 0
            used, place = used + size, place + len(piece)
    return starts


class NoteBox(TextBox):
    """It wraps, and what has been typed is kept if the program ends."""

    _width = Dialog.widest  # of a row, when it was last drawn

    def press(self, key: str, character: str | None) -> Run | None:
        if key not in ("up", "down"):
            return super().press(key, character)
        rows, row = self._rows()
        if 0 <= row + MOVES[key] < len(rows):
            target = rows[row + MOVES[key]]
            caret = min(target.start + self._caret - rows[row].start, target[-1])
            self._behind_caret = len(self.text) - caret
        self._edited = True
        return None

    def _rows(self) -> tuple[list[range], int]:
        """The places that the caret can have in each row, and the row that it is in."""
        starts = _row_starts(self.text, self._width)
        rows = [range(*ends) for ends in pairwise([*starts, len(self.text) + 1])]
        return rows, bisect_right(starts, self._caret) - 1

    def _entry(self, width: int, most_rows: int) -> list[Line]:
        self._width = max(2, width - 1)  # the caret may follow a full row
        rows, with_caret = self._rows()
        lines = []
        for row in page_around(with_caret, len(rows), most_rows):
            start, end = rows[row].start, rows[row].stop
            caret = self._caret - start if row == with_caret else None
            lines.append(self._styled(self.text[start:end], caret))
        return lines

    @property
    def untouched(self) -> bool:
        return not self._edited

    def rescue(self) -> None:
        if self._edited and self.text.strip():
            self.accept(self.text.strip())()


class Chooser(TextBox):
    """`search` lists the items that match what has been typed."""

    hint = "type to narrow · ↑ ↓ enter · esc"

    def __init__(self, title: str, search: Callable[[str], Sequence[MenuItem]]) -> None:
        super().__init__(title, self._chosen)
        self._search = search
        self._list("")

    def _list(self, typed: str) -> None:
        self._items = self._search(typed)
        current = (place for place, item in enumerate(self._items) if item.is_current)
        self._selected = 0 if typed else next(current, 0)

    def _chosen(self, typed: str) -> Run:
        if not self._items:
            raise InputError("nothing matches")
        return self._items[self._selected].run

    def press(self, key: str, character: str | None) -> Run | None:
        if key in MOVES:
            self._selected = max(0, min(len(self._items) - 1, self._selected + MOVES[key]))
            return None
        before = self.text
        action = super().press(key, character)
        if self.text != before:
            self._list(self.text.strip())
        return action

    def draw(self, width: int, most_rows: int) -> list[Line]:
        lines = super().draw(width, most_rows)
        room = min(MOST_ITEMS_SHOWN, most_rows - len(lines))
        longest = max((cell_len(item.text) for item in self._items), default=0)
        details = max((len(item.detail) for item in self._items), default=0)
        name_width = min(longest, max(width // 2, width - details - 3))
        for place in page_around(self._selected, len(self._items), room):
            item = self._items[place]
            name = line("▸" if item.is_current else " ", cell(item.text, name_width))
            row = cell(line(name, "  ", (item.detail, DIM)), width)
            lines.append(restyled(row, CURSOR) if place == self._selected else row)
        return lines


def matching(items: Sequence[MenuItem], typed: str) -> list[MenuItem]:
    """Those that hold every typed word: an exact match first, then those that start so."""
    wanted = typed.casefold()

    def holds_every_word(item: MenuItem) -> bool:
        return all(word in item.text.casefold() for word in wanted.split())

    def remoteness(item: MenuItem) -> tuple[bool, bool, bool]:
        folded = item.text.casefold()
        return item.text != typed, folded != wanted, not folded.startswith(wanted)

    return sorted(filter(holds_every_word, items), key=remoteness)


@dataclass
class Page(Dialog):
    """Text that scrolls. `write` gives its lines for a width."""

    title: str
    write: Callable[[int], list[Line]]
    _top: int = 0
    widest = 160

    def press(self, key: str, character: str | None) -> Run | None:
        self._top = max(0, self._top + SCROLLS.get(key, 0))
        closes = key == "enter" or character in ("?", "q")
        return self.back_out if closes else None

    def draw(self, width: int, most_rows: int) -> list[Line]:
        lines = self.write(width)
        self._top = max(0, min(self._top, len(lines) - most_rows))
        self.hint = "↑ ↓ for more · esc closes" if len(lines) > most_rows else "esc closes"
        return lines[self._top : self._top + most_rows]


class FileQuestionBox(Page):
    """A file's readings side by side, each with a few rows as it would take them."""

    widest = 96

    def __init__(self, question: FileQuestion, reply: Callable[[int | None], object]) -> None:
        super().__init__(question.title, lambda width: self._lines(width, self._rows))
        self.keys = list(question.keys[: len(question.alternatives)])
        self._question, self._reply, self._rows = question, reply, TELLING_ROWS

    def press(self, key: str, character: str | None) -> Run | None:
        if character in self.keys:
            return partial(self._reply, self.keys.index(character))
        super().press(key, character)
        return self.back_out if character == "q" else None

    def back_out(self) -> None:
        self._reply(None)

    def draw(self, width: int, most_rows: int) -> list[Line]:
        counts = range(TELLING_ROWS, FEWEST_ROWS, -1)
        fitting = (rows for rows in counts if len(self._lines(width, rows)) <= most_rows)
        self._rows = next(fitting, FEWEST_ROWS)
        lines = super().draw(width, most_rows)
        keys = " or ".join(self.keys) if len(self.keys) < 3 else f"1 to {self.keys[-1]}"
        self.hint = f"press {keys} · {self.hint.replace('closes', 'backs out')}"
        return lines

    def _lines(self, width: int, rows: int) -> list[Line]:
        question, pairs = self._question, zip(self.keys, self._question.alternatives, strict=False)
        has_rows = len(self.keys) > 1 and question.alternatives[0].rows
        across = 2 if has_rows and width >= 2 * NARROWEST_READING else 1
        share = (width + 2) // across
        cards = [_card(key, each, share - 2, rows) for key, each in pairs]
        starts = range(0, len(cards), across)
        bands = [beside(cards[start : start + across], share) for start in starts]
        asking = wrap(line(question.question[:1].upper(), question.question[1:]), width)
        advice = (
            wrap(line((f"Otherwise, {question.advice}.", DIM)), width) if question.advice else []
        )
        if not has_rows:  # then the readings are a plain list, with no gaps
            bands = [list(chain(*bands))]
        return paragraphs(asking, *bands, advice)


def _card(key: str, alternative: Alternative, width: int, rows: int) -> list[Line]:
    lines = definition(line((f" {key} ", CURSOR)), line((alternative.description, BOLD)), 4, width)
    table = alternative.rows[: 1 + rows]
    wanted = [max(width_of(line(text)) for text in column) for column in zip(*table, strict=False)]
    sizes = squeezed(dict(enumerate(wanted)), {}, width - 2 * len(wanted) - 2).values()
    for place, row in enumerate(table):
        cells = zip(row, sizes, strict=False)
        parts = (line("  ", cell(text if place else (text, DIM), size)) for text, size in cells)
        lines.append(line("  ", *parts))
    return lines


def help_page(tasks: Mapping[str, Entries], notes: Sequence[str], width: int) -> list[Line]:
    two_columns = width >= TWO_COLUMNS_FROM
    half = width // 2 - 1 if two_columns else width
    sections = [_section(task, _entries(keys, half)) for task, keys in tasks.items()]
    reading = wrap_each(map(line, notes), width)
    rest = _section("Symbols", _entries(SYMBOLS, width)) + _section("What was read", reading)
    columns: list[list[Line]] = [[], []] if two_columns else [[]]
    for section in sections:
        min(columns, key=len).extend(section)
    return (beside(columns, half + 2) + rest)[:-1]  # without the last section's blank line


def _section(title: str, body: list[Line]) -> list[Line]:
    return [line((title, BOLD)), *body, []] if body else []


def _entries(pairs: Entries, width: int) -> list[Line]:
    entries = (definition(line((name, KEY)), line(text), NAME_WIDTH, width) for name, text in pairs)
    return list(chain(*entries))
