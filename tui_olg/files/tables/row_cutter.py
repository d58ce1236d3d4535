"""Cutting a table a few lines at a time, and leaving out the rows that cannot be read."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import TypeVar

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Message
from tui_olg.files.bytes.source import LineError, Source
from tui_olg.files.bytes.tail import Line
from tui_olg.files.description import Layout
from tui_olg.files.questions import AmbiguousFile
from tui_olg.files.tables import rows
from tui_olg.files.tables.column import CLASS_NAMES, VERTEX_NAMES, TableColumn, heading_key
from tui_olg.files.tables.table import Table, cut_table

RowLines = Sequence[Line]  # a row's lines, which are several if a quoted cell has line breaks
Item = TypeVar("Item")
Result = TypeVar("Result")

SAMPLE = 1000  # lines, which settle the layout
MOST_BAD_AT_FIRST = 50  # rows, after which the file is not taken for a table
ROWS_AFTER_STRAY_QUOTE = 20  # lines that look like rows, after which a quote is not waited for


def source_of(name: str, texts: Sequence[str]) -> Source:
    """Bytes that could not be decoded become a NUL, which is refused as not being text."""
    return Source(name, "\n".join(texts).replace("\ufffd", "\0").encode())


def read_sample(
    name: str, lines: Sequence[Line], read: Callable[[Source], Result]
) -> tuple[Result, list[str]]:
    """What `read` makes of a file's first lines, and those lines, with the bad ones blank."""
    texts, errors = [line.text for line in lines[:SAMPLE]], list[InputError]()
    while len(errors) < MOST_BAD_AT_FIRST:
        try:
            return read(source_of(name, texts)), texts
        except AmbiguousFile:
            raise
        except InputError as error:
            errors.append(error)
            if not isinstance(error, LineError):
                break
            texts[error.line - 1] = ""
            if error.line > MOST_BAD_AT_FIRST:
                del texts[error.line :]  # those above it are enough to go by
    raise errors[0]


def by_halves(
    items: Sequence[Item],
    read: Callable[[Sequence[Item]], Result],
    refuse: Callable[[Item, Message], None],
) -> Iterator[Result]:
    """Read the items in as few parts as can be, and refuse each that cannot be read alone."""
    if not items:
        return
    try:
        result = read(items)
    except InputError as error:
        if half := len(items) // 2:
            yield from by_halves(items[:half], read, refuse)
            yield from by_halves(items[half:], read, refuse)
        else:
            refuse(items[0], error.cause if isinstance(error, LineError) else error.message)
    else:
        yield result


class RowCutter:
    """It gives tables with the columns of a `first` one, which was read from the `sample` lines.

    A header that comes again, as after a rotation, may put the columns in another order. Under
    one that lacks any of those `needed`, every row is bad.
    """

    def __init__(
        self,
        first: Table,
        sample: list[str],
        needed: Collection[TableColumn],
        vertices: Collection[str],
    ) -> None:
        self.skipped: list[LineError] = []
        self._first, self._needed, self._vertices = first, needed, vertices
        self._titles = set(filter(rows.is_data, sample[: first.lines[0] - 1]))
        self._columns = [replace(column, cells=[]) for column in first.columns]
        if len(self._columns) == 1 and not first.layout.header:  # a lone vertex may have a class
            self._columns.append(TableColumn(1, None, []))
        self._keys = {column.key for column in self._columns} - {""}
        self._follow_first_header()
        self._unfinished: list[Line] = []  # those of a row whose quote is still open
        self._is_at_top = True

    def cut(self, lines: list[Line], is_last: bool) -> Table:
        """The rows that these lines complete."""
        records = []
        if lines and lines[0].number == 1:  # of another file
            records += self._records([], is_last=True)
        records += self._records(lines, is_last)
        parts: list[Table] = []
        under_one_header: list[RowLines] = []
        for record in records:
            self._is_at_top |= record[0].number == 1
            text = record[0].text
            header = self._as_header(text)
            if header:
                parts += by_halves(under_one_header, self._table, self._refuse)
                under_one_header = []
                self._follow(header, is_first_again=text in self._titles)
            elif text.strip() and text not in self._titles:
                under_one_header.append(record)
                self._is_at_top &= not rows.is_data(text)
        parts += by_halves(under_one_header, self._table, self._refuse)
        return self._joined(parts)

    def _records(self, lines: list[Line], is_last: bool) -> list[RowLines]:
        lines, start, records = self._unfinished + lines, 0, list[RowLines]()
        while start < len(lines):
            end = self._end_of_record(lines, start, is_last)
            if end is None:
                break
            records.append(lines[start:end])
            start = end
        self._unfinished = lines[start:]
        return records

    def _end_of_record(self, lines: list[Line], start: int, is_last: bool) -> int | None:
        """None if it is still to come. A line with a stray quote is a record alone, and is bad."""
        text, delimiter = lines[start].text, self._first.layout.delimiter
        if '"' not in text or self._first.layout.records or not rows.is_data(text):
            return start + 1
        if rows.quoted_cells(text, delimiter):
            return start + 1
        for end in range(start + 1, len(lines)):
            if lines[end].text.count('"') % 2:
                record = "\n".join(line.text for line in lines[start : end + 1])
                return end + 1 if rows.quoted_cells(record, delimiter) else start + 1
        return start + 1 if is_last or self._is_stray(text, lines[start + 1 :]) else None

    def _is_stray(self, opening: str, later: list[Line]) -> bool:
        """Whether a quote that is still open is not worth holding up the later rows for."""
        delimiter = self._first.layout.delimiter
        place = len(rows.quoted_cells(opening + '"', delimiter)) - 1
        if place in (self._places.get(column.position) for column in self._needed):
            return True  # a note may have line breaks, but a vertex or a class has none
        like_rows = sum(len(rows.split(line.text, delimiter)) == self._width for line in later)
        length = sum(len(line.text) for line in later)
        return like_rows >= ROWS_AFTER_STRAY_QUOTE or length > rows.LONGEST_LINE

    def _as_header(self, text: str) -> list[str]:
        """Its headings, if this line is one."""
        if self._first.layout.records or not self._keys:
            return []
        cells = [cell.strip('" ') for cell in rows.split(text, self._first.layout.delimiter)]
        if any(cell in self._vertices for cell in cells):
            return []
        keys = set(map(heading_key, cells))
        is_header = len(keys & self._keys) >= min(2, len(self._keys))
        if self._is_at_top and len(cells) > 1 and rows.is_data(text):
            is_header |= bool(keys & (self._keys | VERTEX_NAMES | CLASS_NAMES))
        return cells if is_header else []

    def _follow_first_header(self) -> None:
        """`_places` has each column's place in the rows under the present header."""
        self._places = {column.position: column.position for column in self._columns}
        self._width = len(self._columns)

    def _follow(self, header: list[str], is_first_again: bool = False) -> None:
        self._is_at_top = False
        if is_first_again:
            self._follow_first_header()
            return
        keys = list[str | None](map(heading_key, header))
        self._places, self._width = {}, len(header)
        for column in self._columns:
            if column.key in keys:
                self._places[column.position] = place = keys.index(column.key)
                keys[place] = None  # two columns may have one heading

    def _table(self, records: Sequence[RowLines]) -> Table:
        lines = [line for record in records for line in record]
        texts = [line.text for line in lines]
        if self._first.layout.records:
            table = self._cut_with_own_keys(texts)
        else:
            table = self._cut_under_header(texts)
        return replace(
            table,
            columns=[replace(each, cells=self._cells(table, each)) for each in self._columns],
            lines=[lines[number - 2].number for number in table.lines],  # both add a line above
        )

    def _cut_under_header(self, texts: list[str]) -> Table:
        """The header is made up, and holds the rows to the right width."""
        layout = Layout(self._first.layout.delimiter, remarks=self._first.layout.remarks)
        header = layout.delimiter.join("x" * self._width)
        source = source_of(self._first.source.name, [header, *texts])
        table = cut_table(source, layout, self._vertices, lone_names=True).table(header=True)
        lacking = [column for column in self._needed if column.position not in self._places]
        if lacking and len(table):
            raise table.error(f"the header above it has no {lacking[0]}", row=0)
        return table

    def _cut_with_own_keys(self, texts: list[str]) -> Table:
        """A key that has not come before adds a column."""
        if not any(map(rows.is_data, texts)):
            return self._first.only([])
        source = source_of(self._first.source.name, ["", *texts])
        table = cut_table(source, self._first.layout).table(header=True)
        headings = [column.heading or "" for column in table.columns]
        known = {column.heading for column in self._columns}
        for heading in headings:
            if heading not in known:
                self._columns.append(TableColumn(len(self._columns), heading, []))
        self._follow(headings)
        return table

    def _cells(self, table: Table, column: TableColumn) -> list[str]:
        if len(table) and column.position in self._places:
            return table.columns[self._places[column.position]].cells
        return [""] * len(table)

    def _refuse(self, record: RowLines, cause: Message) -> None:
        self.skipped.append(LineError(self._first.source.name, record[0].number, cause))

    def _joined(self, parts: list[Table]) -> Table:
        columns = [replace(column, cells=[]) for column in self._columns]
        for part in parts:
            for column, own in zip_longest(columns, part.columns):
                column.cells.extend(own.cells if own else [""] * len(part))
        lines = [number for part in parts for number in part.lines]
        return replace(self._first, columns=columns, lines=lines)
