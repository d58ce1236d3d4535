"""A list of trials that is read as its lines arrive."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Message, ReadingNote
from tui_olg.files.bytes.recognition import is_recording
from tui_olg.files.bytes.source import LineError, Source
from tui_olg.files.bytes.tail import Line
from tui_olg.files.questions import AmbiguousFile, settled
from tui_olg.files.tables.column import CLASS_NAMES
from tui_olg.files.tables.row_cutter import (
    MOST_BAD_AT_FIRST,
    RowCutter,
    by_halves,
    read_sample,
    source_of,
)
from tui_olg.files.tables.rows import is_data
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.trials import TrialList, TrialReader, TrialRows


class TrialFeed:
    """The `first` usable rows settle layout and columns. Rows that do not fit are `skipped`."""

    def __init__(self, name: str, reader: TrialReader) -> None:
        self.name = name
        self.first: TrialList | None = None
        self.skipped: list[LineError] = []
        self.notes: dict[str, ReadingNote] = {}  # one of each kind
        # A name that is nearly a vertex's or a class's is a bad row here, and no reason to ask.
        given = reader.reading
        reading = replace(
            given,
            encoding=None,
            merge_names=bool(given.merge_names),
            odd_classes=given.odd_classes or "skip",
            skip_bad_rows=True,
        )
        self._reader = replace(reader, reading=reading, following=True)
        self._cutter: RowCutter | None = None
        self._waiting: list[Line] = []

    def add(self, lines: list[Line], is_last: bool = False) -> TrialRows:
        lines = [Line(number, text.removeprefix("\ufeff")) for number, text in lines]
        if self._cutter is None:
            self._waiting += lines
            self._settle(is_last)
            lines = self._waiting
        rows = TrialRows.none()
        if self._cutter is None:
            return rows
        table = self._cutter.cut(lines, is_last)
        skipped, self._cutter.skipped = self._cutter.skipped, []

        def refuse(row: int, cause: Message) -> None:
            skipped.append(LineError(self.name, table.lines[row], cause))

        for read in by_halves(range(len(table)), lambda part: self._read(table, part), refuse):
            rows.extend(read.rows)
            skipped += read.skipped
            self._keep(read.notes)
        self.skipped += sorted(skipped, key=lambda error: error.line)
        return rows

    def _settle(self, is_last: bool) -> None:
        """Unless no row that has come can be played."""
        texts = [line.text for line in self._waiting]
        if is_recording(source_of(self.name, texts).data):
            raise InputError(f"{self.name}: this is a recording, not a list of rows")
        try:
            first, sample = read_sample(self.name, self._waiting, self._read_first)
        except AmbiguousFile:
            raise
        except InputError as error:
            filled = sum(1 for text in texts if is_data(text) and re.search(r"\w", text))
            if isinstance(error, LineError):
                self.skipped = [error] * (filled - 1)  # one may be a header
            if is_last or filled > MOST_BAD_AT_FIRST:
                raise
        else:
            needed = [first.table.columns[place] for place in first.columns.needed]
            self._cutter = RowCutter(first.table, sample, needed, self._reader.known)
            self.first, self.skipped = first, []

    def _read_first(self, source: Source) -> TrialList:
        reader, notes = self._reader, list[ReadingNote]()
        read = settled(reader.read_whole, source, reader.reading, notes, may_keep=False)  # it grows
        self._reader = replace(reader, reading=read.reading)  # with the answers, for later rows
        self._keep(notes + read.notes)
        return read

    def _read(self, table: Table, rows: Sequence[int]) -> TrialList:
        assert self.first is not None
        columns = self.first.columns
        for column in table.columns[len(self.first.table.columns) :]:
            is_of_classes = column.heading is None or column.key in CLASS_NAMES
            if columns.label is None and is_of_classes:  # the first rows had none
                columns = replace(columns, label=column.position)
        return self._reader.trials_in(table.only(rows), columns)

    def _keep(self, notes: list[ReadingNote]) -> None:
        for note in notes:
            self.notes.setdefault(re.sub(r"line \d+", "", note), note)
