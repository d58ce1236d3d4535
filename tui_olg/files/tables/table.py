"""A table of text: an edge list, labels, trials, answers, vertex rows or features."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import NamedTuple

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Part, ReadingNote, warning
from tui_olg.base.text import counted, listed, quoted
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Layout
from tui_olg.files.reading_options import NAMED_DELIMITERS, SPACES, join_list, split_list
from tui_olg.files.tables import rows
from tui_olg.files.tables.cells import is_integer, parse_numbers
from tui_olg.files.tables.column import TableColumn, heading_key
from tui_olg.files.tables.records import read_records
from tui_olg.files.tables.rows import LONGEST_LINE, Row, filled_width
from tui_olg.graph.names import clean_name, clean_names


@dataclass(frozen=True, eq=False)
class Table:
    """`lines` are the rows' line numbers, and `notes` tell of what was skipped."""

    source: Source
    layout: Layout
    columns: list[TableColumn]
    lines: Sequence[int]
    notes: list[ReadingNote] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def filled(self) -> list[TableColumn]:
        return [column for column in self.columns if not column.is_empty]

    @property
    def headed_or_filled(self) -> list[TableColumn]:
        return [each for each in self.columns if each.heading or not each.is_empty]

    def besides(self, *used: TableColumn | None) -> list[TableColumn]:
        """The other columns that hold something."""
        return [column for column in self.filled if column not in used]

    @property
    def keys(self) -> list[str]:
        return [column.key for column in self.columns]

    @property
    def has_names(self) -> bool:
        """Whether a header says more than pandas's 0, 1, 2 or R's V1, V2, V3."""
        named = (column.key for column in self.columns if not column.is_row_names)
        return self.layout.header and not all(re.fullmatch(r"v?\d+", key) for key in named)

    @property
    def decimal_comma(self) -> bool:
        """Spreadsheets separate with semicolons where the comma is the decimal mark."""
        return self.layout.delimiter == ";"

    def numbers(self, cells: Sequence[str]) -> Floats:
        """With NaN for whatever is none."""
        return parse_numbers(cells, self.decimal_comma)

    def row(self, position: int) -> list[str]:
        return [column.cells[position] for column in self.columns]

    def only(self, kept: Sequence[int]) -> Table:
        columns = [replace(old, cells=[old.cells[row] for row in kept]) for old in self.columns]
        return replace(self, columns=columns, lines=[self.lines[row] for row in kept])

    def find(self, wanted: str, option: str) -> TableColumn:
        """The column with this name, or at this position from 1."""
        headings, wanted = [column.heading for column in self.columns], clean_name(wanted)
        if wanted and wanted in headings:
            return self.columns[headings.index(wanted)]
        if re.fullmatch(r"[0-9]{1,9}", wanted) and 1 <= int(wanted) <= len(self.columns):
            return self.columns[int(wanted) - 1]
        if (key := heading_key(wanted)) and key in self.keys:
            return self.columns[self.keys.index(key)]
        there = listed(headings, 20) if self.layout.header else f"numbered 1 to {len(headings)}"
        raise self.error(Flag(option), f": there is no column {quoted(wanted)}; they are {there}")

    def chosen(self, wanted: str, option: str) -> list[TableColumn]:
        """The columns that an option lists."""
        columns = [self.find(name, option) for name in split_list(wanted)]
        if len(set(columns)) < len(columns):
            raise self.error(Flag(option), " names one column twice")
        return columns

    def name_of(self, column: TableColumn) -> str:
        """What `find` takes for it. Two may have one heading."""
        return column.title if self.find(column.title, "") is column else str(column.position + 1)

    def option_for(self, *columns: TableColumn) -> str:
        """What `chosen` takes for these columns."""
        return join_list(map(self.name_of, columns))

    def refuse_uncalculated(self, columns: Iterable[TableColumn]) -> None:
        self.source.refuse_uncalculated(column.position for column in columns)

    def error(self, *cause: Part, row: int | None = None) -> InputError:
        return self.source.error(*cause, line=None if row is None else self.lines[row])

    def __str__(self) -> str:
        if self.layout.records:
            return self.layout.records
        words = {mark: f"{name}s" for name, mark in NAMED_DELIMITERS.items()}
        gap = words.get(self.layout.delimiter, quoted(self.layout.delimiter))
        where = f"sheet {quoted(self.source.sheet)}" if self.source.sheet else gap
        return f"{where}, {'a' if self.layout.header else 'no'} header"


class Cut(NamedTuple):
    """A table whose `top` row may yet be its header or its first row. `below` are the columns."""

    source: Source
    layout: Layout
    top: Row
    below: list[list[str]]
    lines: Sequence[int]
    usual_width: int
    first_line_of_width: dict[int, int]
    notes: list[ReadingNote]

    @property
    def top_names(self) -> list[str]:
        return clean_names(self.top.cells) + [""] * (len(self.below) - len(self.top.cells))

    def is_written_once(self, name: str) -> bool:
        """In the whole file. One search of the text is far faster than a look at each cell."""
        return self.source.text(self.layout.encoding).count(name) == 1

    def rows_like_top(self) -> list[int]:
        """Those that have the same cells as the top row."""
        top = self.top_names
        telling = next((at for at, name in enumerate(top) if name), 0)
        written, cells = self.top.cells[telling], self.below[telling]
        if self.is_written_once(written):
            return []
        starting_so = (row for row, cell in enumerate(cells) if cell == written)
        return [
            row for row in starting_so if clean_names([each[row] for each in self.below]) == top
        ]

    def without_repeated_header(self) -> Cut:
        repeats = set(self.rows_like_top())
        if not repeats:
            return self
        kept = [row for row in range(len(self.lines)) if row not in repeats]
        skipped = f"{counted(len(repeats), 'repeat')} of the header skipped"
        return self._replace(
            layout=replace(self.layout, header_repeats=True),
            below=[[cells[row] for row in kept] for cells in self.below],
            lines=[self.lines[row] for row in kept],
            notes=[*self.notes, ReadingNote(f"{skipped} (line {self.lines[min(repeats)]})")],
        )

    def table(self, header: bool) -> Table:
        """Rows that do not fit are refused."""
        self._refuse_uneven_rows(header)
        layout, notes = replace(self.layout, header=header), list(self.notes)
        if header:
            columns = list(map(TableColumn, count(), self.top_names, self.below))
            return Table(self.source, layout, columns, self.lines, notes)
        first_row = self.top.cells + [""] * (len(self.below) - len(self.top.cells))
        columns = [
            TableColumn(at, None, [first_row[at], *cells]) for at, cells in enumerate(self.below)
        ]
        return Table(self.source, layout, columns, self._lines_from_top(), notes)

    def _lines_from_top(self) -> Sequence[int]:
        if isinstance(self.lines, range) and self.lines.start == self.top.line + 1:
            return range(self.top.line, self.lines.stop)  # which takes no memory
        return [self.top.line, *self.lines]

    def _refuse_uneven_rows(self, header: bool) -> None:
        top, widths = self.top, self.first_line_of_width
        if not header:
            allowed = self.usual_width
            widths = widths | {filled_width(top.cells): top.line}
        elif all(map(is_integer, top.filled)):  # it may count the vertices and the edges
            allowed = max(len(top.cells), self.usual_width)
        else:
            allowed = len(top.cells)
        for width, line in sorted(widths.items(), key=lambda item: item[1]):
            # With spaces, a short row of a wide table cannot show which cell it lacks.
            has_gap = self.layout.delimiter == SPACES and allowed > 3 and 1 < width < allowed
            if width > allowed or has_gap:
                others = "the header has" if header else "the rest have"
                raise self.source.error(
                    f"{counted(width, 'field')}, where {others} {allowed}. Put a name that holds "
                    "the separator in quotes, or put # before a line that is not data",
                    line=line,
                )


def read_table(source: Source, layout: Layout, vertices: Collection[str] = ()) -> Table:
    return cut_table(source, layout, vertices).table(layout.header)


def cut_table(
    source: Source, layout: Layout, vertices: Collection[str] = (), lone_names: bool = False
) -> Cut:
    """A row that starts with one of `vertices` is no comment. With `lone_names`, one is a row."""
    cutting = replace(layout, header=False, header_repeats=False)  # which change no cut
    if layout.records:
        cut = source.once(cutting, lambda: _cut_records(source, cutting))
    elif vertices:
        cut = _cut(source, cutting, vertices, lone_names)
    else:
        cut = source.once(cutting, lambda: _cut(source, cutting, (), False))
    cut = cut._replace(layout=layout)
    return cut.without_repeated_header() if layout.header_repeats else cut


def _cut_records(source: Source, layout: Layout) -> Cut:
    text = rows.prepared_text(source, layout)
    _refuse_long_lines(source, text)
    keys, columns, lines = read_records(source, text, layout)
    top = Row(lines[0], keys, start=0, end=0)
    return Cut(source, layout, top, columns, lines, len(keys), {}, [])


def _cut(source: Source, layout: Layout, vertices: Collection[str], lone_names: bool) -> Cut:
    text = rows.prepared_text(source, layout, vertices)
    whole = vertices if lone_names else ()
    _refuse_long_lines(source, text)
    first = list(islice(rows.rows_in(source, text, layout, whole), layout.titles + 1))
    if len(first) <= layout.titles:
        raise source.error("the file is empty, apart from comments")
    top, notes = first[-1], []
    if layout.titles:
        skipped = f"{counted(layout.titles, 'row')} above line {top.line} skipped as a title"
        notes.append(ReadingNote(f"{skipped}: {quoted(' '.join(first[0].filled))}"))
    if layout.header_in_comment:
        top = rows.comment_above(text, top, layout.delimiter)
    if layout.ruled:
        rule = next(rows.rows_in(source, text, layout, whole, top.end), top)
        top = top._replace(end=rule.end)
    if layout.header_lacks_corner:
        top = top._replace(cells=["", *top.cells])

    lines: Sequence[int]
    body: list[Row] = []
    columns = []
    is_long = len(text) > len(whole)  # or going through the names would cost more than it saves
    if is_long and not any(len(rows.split(name, layout.delimiter)) > 1 for name in whole):
        columns = rows.plain_columns(text[top.end :].rstrip("\n"), layout, lone_names)
    if columns:
        start = text.count("\n", 0, top.end) + 1
        lines, usual_width = range(start, start + len(columns[0])), len(columns)
        full_lines = (line for line, cell in zip(lines, columns[-1], strict=True) if cell.strip())
        first_full = next(full_lines, None)
        widths = {usual_width: first_full} if first_full else {}
    else:
        body = list(rows.rows_in(source, text, layout, whole, top.end))
        lines = [row.line for row in body]
        widths = {filled_width(row.cells): row.line for row in reversed(body)}
        columns, usual_width = _padded(body, len(top.cells))
    if layout.last_heading_spans:
        top = _with_last_heading_numbered(top, usual_width)
    columns += [[""] * len(lines) for _ in range(len(top.cells) - len(columns))]
    if '"' in text:
        notes += _stray_quotes([*first, *body], layout.delimiter)
    usual_width = max(usual_width, min(2, len(top.cells)))
    return Cut(source, layout, top, columns, lines, usual_width, widths, notes)


def _with_last_heading_numbered(top: Row, width: int) -> Row:
    """`id,features` above four columns is `id,features 1,features 2,features 3`."""
    *own, last = top.cells[: filled_width(top.cells)]
    numbered = [f"{last.strip()} {number + 1}" for number in range(width - len(own))]
    return top._replace(cells=own + numbered)


def _padded(body: list[Row], top_width: int) -> tuple[list[list[str]], int]:
    """The columns of rows of any lengths, and the usual length."""
    widths = Counter(len(row.cells) for row in body) or Counter([top_width])
    usual_width = max(widths, key=lambda width: (widths[width], width == top_width))
    if usual_width == 1 and max(widths) > 1:
        usual_width = 2  # lone cells lack their partners, however many they are
    width = max(usual_width, top_width)
    padded = (row.cells + [""] * (width - len(row.cells)) for row in body)
    return [list(column) for column in islice(zip(*padded, strict=False), width)], usual_width


def _stray_quotes(body: list[Row], delimiter: str) -> list[ReadingNote]:
    """Warn of the first cell whose own lines look like rows."""
    for line, cell in ((row.line, cell) for row in body for cell in row.cells if "\n" in cell):
        later = cell.split("\n")[1:]
        if all(len(rows.split(part, delimiter)) > 1 for part in later):
            opening = f"the quotes that open on line {line}"
            return [warning(f"{opening} make one cell of several rows; check for a stray quote")]
    return []


def _refuse_long_lines(source: Source, text: str) -> None:
    start = 0
    while len(text) - start > LONGEST_LINE:
        end = text.rfind("\n", start, start + LONGEST_LINE + 1)
        if end < 0:
            cause = f"the line is longer than the limit of {LONGEST_LINE:,} characters"
            raise source.error(cause, line=text.count("\n", 0, start) + 1)
        start = end + 1
