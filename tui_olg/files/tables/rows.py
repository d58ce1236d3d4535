"""Cutting text into rows of cells."""

import csv
import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from tui_olg.base.progress import report
from tui_olg.files.options import SPACES
from tui_olg.files.source import LONGEST_LINE, Source
from tui_olg.graph.names import clean_name

COMMENT_MARKS = ("#", "%", "```")
_TAB_OR_QUOTED = re.compile(r'\t|("[^"]*")')
_LINE = re.compile(r"[^\n]*\n|[^\n]+")

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


class Row(NamedTuple):
    line: int
    cells: list[str]
    start: int  # in the text
    end: int  # where the next line starts
    has_quotes: bool


def filled_width(cells: list[str]) -> int:
    """How many cells a row has, without the empty ones at its end."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


class RowReader:
    """Rows that hold something, from `start` on. A line that is in `whole` is one cell."""

    def __init__(self, source: Source, text: str, delimiter: str, whole: Container[str]) -> None:
        self._source, self._text, self._whole = source, text, whole
        self.delimiter = delimiter
        self.has_lone_names = bool(whole)
        self.comments: dict[int, str] = {}
        self.rows_in_quotes: set[int] = set()  # where a cell's own lines look like rows

    def rows(self, start: int = 0) -> Iterator[Row]:
        number = self._text.count("\n", 0, start)
        lines = _LINE.finditer(self._text, start)
        for match in lines:
            number += 1
            line, first, end = match[0], number, match.end()
            if not number % 50_000:
                report("reading", end / len(self._text))
            if self._whole and clean_name(line) in self._whole:
                cells = [line]
            elif line.startswith(COMMENT_MARKS):
                self.comments[number] = line.strip()
                continue
            elif '"' not in line:
                cells = self.split(line)
            else:
                while (quoted := self._quoted(line, first)) is None:
                    # The cell runs on to the next line that holds a quote.
                    closing = self._text.find('"', end)
                    if closing < 0 or closing - match.start() > LONGEST_LINE:
                        raise self._source.error("a quote opens here and never closes", first)
                    while end <= closing:
                        number, end = number + 1, next(lines).end()
                    line = self._text[match.start() : end]
                cells = quoted
                if number > first and any(map(self._holds_rows, cells)):
                    self.rows_in_quotes.add(first)
            if any(map(str.strip, cells)):
                yield Row(first, cells, match.start(), end, '"' in line)

    def split(self, line: str) -> list[str]:
        return line.split() if self.delimiter == SPACES else line.rstrip("\n").split(self.delimiter)

    def _holds_rows(self, cell: str) -> bool:
        later_lines = cell.split("\n")[1:]
        return bool(later_lines) and all(len(self.split(line)) > 1 for line in later_lines)

    def _quoted(self, record: str, line: int) -> list[str] | None:
        """The cells of a record, or None while a quote in it is open."""
        record = record.rstrip(" \n")
        if self.delimiter == SPACES:
            record = _TAB_OR_QUOTED.sub(lambda match: match[1] or " ", record).strip()
        # Across lines, stray quotes could swallow rows, so the rules are strict there.
        reader = csv.reader(
            [record, ""], delimiter=self.delimiter, skipinitialspace=True, strict="\n" in record
        )
        try:
            cells = next(reader)
        except csv.Error:
            if reader.line_num == 1:
                raise self._source.error("a quote opens here and never closes", line) from None
        return cells if reader.line_num == 1 else None

    def plain_columns(self, start: int) -> tuple[list[list[str]], Sequence[int]] | None:
        """The columns and line numbers of the rest in one split, if it is a plain rectangle."""
        body = self._text[start:].rstrip("\n")
        if self._whole or not body or '"' in body or body.startswith(COMMENT_MARKS):
            return None
        if any(mark[0] in body and f"\n{mark}" in body for mark in COMMENT_MARKS):
            return None
        # A NUL, which no text here holds, stands between rows to show that all are equally long.
        cells = self.split(body.replace("\n", f"{self.delimiter}\0{self.delimiter}"))
        count = body.count("\n") + 1
        width, left_over = divmod(len(cells) + 1, count)
        if left_over or width < 2 or cells[width - 1 :: width].count("\0") != count - 1:
            return None
        columns = [cells[column::width] for column in range(width - 1)]
        if self.delimiter != SPACES and not all(map(str.strip, columns[0])):
            return None  # perhaps a blank row
        first = self._text.count("\n", 0, start) + 1
        return columns, range(first, first + count)
