"""A table of text: an edge list, labels, trials, vertex rows or features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Note
from tui_olg.base.text import counted, listed, quoted
from tui_olg.files.options import NAMED_DELIMITERS, SPACES
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import heading_key
from tui_olg.files.tables.preamble import Top
from tui_olg.files.tables.rows import filled_width
from tui_olg.graph.names import clean_name, clean_names


@dataclass
class Table:
    """A table whose first row, `top`, waits for the caller to `settle` whether it is a header.

    Until then `columns` holds the rows below it. Cells are as written: untrimmed.
    """

    source: Source
    delimiter: str
    top: Top
    columns: list[list[str]]
    body_lines: Sequence[int]
    usual_width: int
    first_line_of_width: dict[int, int]
    notes: list[Note]
    header: list[str] | None = field(default=None, init=False)

    @property
    def top_names(self) -> list[str]:
        """`top`, cleaned and lined up with the columns."""
        names = [clean_name(cell) for cell in self.top.cells]
        return names + [""] * (len(self.columns) - len(names))

    def settle(self, header: bool) -> None:
        """Make `top` the header or the first row of data, and refuse rows that do not fit."""
        if header:
            self.header = self.top_names
            self._check_widths(len(self.top.cells))
            return
        cells = self.top.cells + [""] * (len(self.columns) - len(self.top.cells))
        for column, cell in zip(self.columns, cells, strict=True):
            column.insert(0, cell)
        lines = self.body_lines  # a range, for a large plain table, and best left one
        follows = isinstance(lines, range) and lines[0] == self.top.line + 1
        self.body_lines = (
            range(self.top.line, lines[-1] + 1) if follows else [self.top.line, *lines]
        )
        self.first_line_of_width[filled_width(cells)] = self.top.line
        self._check_widths(self.usual_width)

    def _check_widths(self, allowed: int) -> None:
        for width, line in sorted(self.first_line_of_width.items(), key=lambda item: item[1]):
            # With spaces, a short row of a wide table cannot show which cell it lacks.
            has_gap = self.delimiter == SPACES and allowed > 3 and 1 < width < allowed
            if width > allowed or has_gap:
                others = "the rest have" if self.header is None else "the header has"
                raise ragged(self.source, line, width, f"{others} {allowed}")

    def keep_rows(self, rows: Sequence[int]) -> None:
        self.body_lines = [self.body_lines[row] for row in rows]
        self.columns = [[column[row] for row in rows] for column in self.columns]

    def __len__(self) -> int:
        return len(self.columns[0])

    def line(self, row: int) -> int:
        return self.body_lines[row]

    def error(self, cause: str, row: int | None = None) -> InputError:
        return self.source.error(cause, None if row is None else self.line(row))

    @property
    def keys(self) -> list[str]:
        """Each column's `heading_key`, empty where it has no name."""
        return [heading_key(name) for name in self.header or [""] * len(self.columns)]

    @property
    def decimal_comma(self) -> bool:
        """Spreadsheets separate with semicolons where the comma is the decimal mark."""
        return self.delimiter == ";"

    def filled(self) -> list[int]:
        """The columns that hold anything."""
        return [at for at, column in enumerate(self.columns) if any(map(str.strip, column))]

    def names(self, position: int) -> list[str]:
        return clean_names(self.columns[position])

    def title(self, position: int) -> str:
        """A column as an option would name it."""
        return (self.header and self.header[position]) or str(position + 1)

    def describe(self, position: int) -> str:
        named = self.header and self.header[position]
        return quoted(named) if named else f"column {position + 1}"

    def find(self, wanted: str, option: str) -> int:
        """The column with this name, or at this position from 1."""
        header, wanted = self.header or [], clean_name(wanted)
        if wanted and wanted in header:
            return header.index(wanted)
        if re.fullmatch(r"[0-9]{1,9}", wanted) and 1 <= int(wanted) <= len(self.columns):
            return int(wanted) - 1
        if (key := heading_key(wanted)) and key in self.keys:
            return self.keys.index(key)
        there = listed(header, 20) if header else f"numbered 1 to {len(self.columns)}"
        raise self.error(f"{option}: there is no column {quoted(wanted)}; they are {there}")

    @property
    def layout(self) -> str:
        words = {mark: f"{name}s" for name, mark in NAMED_DELIMITERS.items()}
        header = "no header" if self.header is None else "a header"
        if self.source.sheet:
            return f"sheet {quoted(self.source.sheet)}, {header}"
        return f"{words.get(self.delimiter, quoted(self.delimiter))}, {header}"


def ragged(source: Source, line: int, found: int, expected: str) -> InputError:
    return source.error(
        f"{counted(found, 'field')}, where {expected}. Put a name that holds the "
        "separator in quotes, or put # before a line that is not data",
        line,
    )
