"""The cells of a log's rows, besides their vertices and classes, kept by column."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from msgspec import msgpack
from numpy.dtypes import StringDType
from numpy.typing import ArrayLike

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.batches import ROWS_AT_ONCE
from tui_olg.base.growing import Growing
from tui_olg.files.tables import times
from tui_olg.files.tables.coded import Coded, Rows
from tui_olg.files.tables.log_columns import Cells, LogColumns

NO_ROW = -1  # of a trial that is not from the log


class _Stamps:
    """A column of times as they were written. Few repeat, so codes would save nothing."""

    def __init__(self, texts: ArrayLike) -> None:
        self._texts = Growing(np.asarray(texts, dtype=StringDType()))

    def __getitem__(self, row: int) -> str:
        return str(self._texts.array[row])

    def __getstate__(self) -> list[bytes]:
        """In batches. numpy would hold an object for every row until it had pickled them all."""
        texts = self._texts.array
        starts = range(0, max(1, len(texts)), ROWS_AT_ONCE)
        return [msgpack.encode(texts[start : start + ROWS_AT_ONCE].tolist()) for start in starts]

    def __setstate__(self, batches: list[bytes]) -> None:
        parts = [np.array(msgpack.decode(batch), dtype=StringDType()) for batch in batches]
        self._texts = Growing(np.concatenate(parts))

    def tolist(self) -> list[str]:
        return list(self._texts.array.tolist())

    def only(self, rows: Rows) -> _Stamps:
        return _Stamps(self._texts.array[rows])

    def extend(self, more: _Stamps) -> None:
        self._texts = self._texts.appended(more._texts.array)


def _count_of(rows: Rows, length: int) -> int:
    if isinstance(rows, slice):
        return len(range(length)[rows])
    return int(np.count_nonzero(rows)) if rows.dtype == bool else len(rows)


class Log:
    """It only ever grows at its end, so a row's number stays the same."""

    def __init__(self, columns: LogColumns | None = None) -> None:
        """One with no rows."""
        self.columns = columns or LogColumns()
        self._length = 0
        self._coded: dict[str, Coded] = {}
        self._stamps = _Stamps([])
        self._instants = Growing(np.zeros(0))  # of the first rows: a recording's are read on demand
        self._was_day_first = False

    @classmethod
    def of_columns(
        cls,
        columns: LogColumns,
        cells: Sequence[Sequence[str]],
        length: int,
        instants: Floats | None = None,
    ) -> Log:
        """`cells` has a column for each name. Give the `instants` if they have been read."""
        log = cls(columns)
        log._length = length
        for name, texts in zip(columns.names, cells, strict=True):
            if name == columns.time:
                log._stamps = _Stamps(texts)
            else:
                log._coded[name] = Coded.of(texts)
        if instants is not None:
            log._instants = Growing(instants)
        return log

    @classmethod
    def of_cells(cls, columns: LogColumns, rows: Sequence[Cells]) -> Log:
        """A row that lacks cells has empty ones."""
        places = range(len(columns.names))
        cells = [[row[place] if place < len(row) else "" for row in rows] for place in places]
        return cls.of_columns(columns, cells, len(rows))

    def __len__(self) -> int:
        return self._length

    def only(self, rows: Rows) -> Log:
        part = Log(self.columns)
        part._length = _count_of(rows, len(self))
        part._coded = {name: column.only(rows) for name, column in self._coded.items()}
        if self.columns.time:
            part._stamps = self._stamps.only(rows)
            if len(self._instants) == len(self):
                part._instants = Growing(self._instants.array[rows])
        return part

    def extend(self, more: Log) -> None:
        """A log with no rows takes the other's columns too."""
        if not len(self):
            self.columns = more.columns
        if len(self._instants) == len(self):
            self._instants = self._instants.appended(more._instants.array)
        for name, column in more._coded.items():
            self._coded.setdefault(name, Coded.of([])).extend(column)
        self._stamps.extend(more._stamps)
        self._length += len(more)

    def coded(self, name: str) -> Coded:
        if name == self.columns.time:
            return Coded.of(self._stamps.tolist())
        return self._coded.get(name) or Coded.of([])

    def values(self, name: str, rows: Ints) -> Coded:
        """A column's cells in these rows. That of NO_ROW is empty."""
        is_there = rows != NO_ROW
        if name == self.columns.time:
            found = Coded.of(self._stamps.only(rows[is_there]).tolist())
        else:
            found = self.coded(name).only(rows[is_there])
        if is_there.all():
            return found
        found.extend(Coded.of([""]))
        codes = np.full(len(rows), found.codes[-1])
        codes[is_there] = found.codes[:-1]
        return Coded(found.values, codes)

    def holding(self, name: str, value: str, rows: Ints) -> Mask:
        """Which of these rows have this value in the column."""
        cells = self.values(name, rows)
        return cells.where(cell == value for cell in cells.values)

    def cells(self, row: int) -> Cells:
        """As they were written."""
        if row == NO_ROW:
            return ()
        return tuple(
            self._stamps[row] if name == self.columns.time else self._coded[name][row]
            for name in self.columns.names
        )

    def shown(self, row: int) -> dict[str, str]:
        """The cells that hold something, by name, with the time as `time_of` gives it."""
        named = dict(zip(self.columns.names, self.cells(row), strict=False))
        if self.columns.time:
            named[self.columns.time] = self.time_of(row)
        return {name: cell for name, cell in named.items() if cell and name != self.columns.date}

    def time_of(self, row: int) -> str:
        """As it was written, except that a count of seconds or of days becomes a date."""
        if row == NO_ROW or not self.columns.time:
            return ""
        return times.readable(self.full_time(row))

    def full_time(self, row: int) -> str:
        dates = [self._coded[self.columns.date][row]] if self.columns.date else None
        return times.in_full([self._stamps[row]], dates, self.columns.in_days)[0]

    @property
    def day_first(self) -> bool:
        """An old recording, or a followed log, may leave it to its dates to tell."""
        if self.columns.day_first is not None:
            return self.columns.day_first
        dates = self.coded(self.columns.date).values if self.columns.date else self._stamps.tolist()
        return times.day_orders(dates) == {True}

    @property
    def instants(self) -> Floats:
        """Each row's, or NaN. The log must have a column of times."""
        day_first = self.day_first
        if day_first and not (self.columns.day_first or self._was_day_first):  # new dates told
            self._instants, self._was_day_first = self._instants.first(0), True
        if len(self._instants) < len(self):
            unread = self.only(slice(len(self._instants), None))
            dates = unread.coded(self.columns.date) if self.columns.date else None
            written = times.in_full(unread._stamps.tolist(), dates, self.columns.in_days)
            self._instants = self._instants.appended(times.instants_of(written, day_first))
        return self._instants.array
