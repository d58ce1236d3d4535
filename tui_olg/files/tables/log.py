"""The cells of a log's rows, besides their vertices and classes, kept by column."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

import numpy as np
from numpy.dtypes import StringDType
from numpy.typing import ArrayLike

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.errors import InputError
from tui_olg.base.growing import Growing
from tui_olg.base.text import quoted
from tui_olg.files.tables import times
from tui_olg.files.tables.cells import is_number
from tui_olg.files.tables.coded import Coded, Rows
from tui_olg.files.tables.log_columns import Cells, LogColumns

NO_ROW = -1  # of a trial that is not from the log


class _Stamps:
    """A column of times as they were written. Few repeat, so codes would save nothing."""

    def __init__(self, texts: ArrayLike) -> None:
        self._texts = Growing(np.asarray(texts, dtype=StringDType()))

    def __getitem__(self, row: int) -> str:
        return str(self._texts.array[row])

    def tolist(self) -> list[str]:
        return list(self._texts.array.tolist())

    def only(self, rows: Rows) -> _Stamps:
        return _Stamps(self._texts.array[rows])

    def extend(self, more: _Stamps) -> None:
        self._texts = self._texts.appended(more._texts.array)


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
        part._length = len(np.empty((len(self), 0))[rows])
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
        return tuple(self._coded.get(name, self._stamps)[row] for name in self.columns.names)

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
        return times.readable(self._written_time(row))

    def _written_time(self, row: int) -> str:
        if self.columns.in_days:
            return times.from_serial(self._stamps[row])
        date = self._coded[self.columns.date][row] if self.columns.date else ""
        return f"{date} {self._stamps[row]}".strip()

    @property
    def _day_first(self) -> bool:
        """An old recording, or a followed log, may leave it to its dates to tell."""
        if self.columns.day_first is not None:
            return self.columns.day_first
        dates = self.coded(self.columns.date).values if self.columns.date else self._stamps.tolist()
        return times.day_orders(dates) == {True}

    @property
    def instants(self) -> Floats:
        """Each row's, or NaN. The log must have a column of times."""
        day_first = self._day_first
        if day_first and not (self.columns.day_first or self._was_day_first):  # new dates told
            self._instants, self._was_day_first = self._instants.first(0), True
        if len(self._instants) < len(self):
            unread = self.only(slice(len(self._instants), None))
            written = unread._stamps.tolist()
            if self.columns.in_days:
                written = list(map(times.from_serial, written))
            if self.columns.date:
                written = times.with_dates(unread.coded(self.columns.date), written)
            self._instants = self._instants.appended(times.instants_of(written, day_first))
        return self._instants.array

    def first_at(self, typed: str, rows: Ints, present: int) -> int:
        """The place among `rows` of the earliest that is at the typed time or later.

        A time of day is on the day of the row at the place `present`.
        """
        instants = np.append(self.instants, np.nan)[rows]  # the last is NO_ROW's
        timed = np.flatnonzero(~np.isnan(instants))
        if not len(timed):
            return self._first_that_starts(typed, rows)
        nearest = rows[timed[np.abs(timed - present).argmin()]]
        is_later = instants >= self._instant_meant(typed, nearest)
        if not is_later.any():
            last = self.time_of(rows[np.nanargmax(instants)])
            raise InputError(f"no trial is at {quoted(typed)} or later; the last is at {last}")
        return int(np.where(is_later, instants, np.inf).argmin())

    def _first_that_starts(self, typed: str, rows: Ints) -> int:
        """For times that cannot be read, such as those with a month's name in French."""
        for place, row in enumerate(rows.tolist()):
            if self.time_of(row).startswith(typed):
                return place
        raise InputError(f"no trial's time starts with {quoted(typed)}")

    def _instant_meant(self, typed: str, present_row: int) -> float:
        """A time is typed as the rows show theirs, so it may leave out its day, year or zone."""
        day_first = self._day_first
        if is_number(typed):
            return float(times.instants_of([typed], day_first)[0])

        def moment_at(row: int) -> datetime:
            return times.moment_of(self._written_time(row), day_first) or times.UNDATED

        default = moment_at(present_row).replace(hour=0, minute=0, second=0, microsecond=0)
        if not times.TIME_OF_DAY.fullmatch(typed):
            default = default.replace(month=1, day=1)
        roughly = times.moment_of(typed, day_first, default)
        if roughly is None:
            example = self.time_of(present_row)
            raise InputError(f"{quoted(typed)} is neither a trial nor a time such as {example}")
        # The clocks may have changed by then, so the zone is that of the row nearest to it.
        nearest = int(np.nanargmin(np.abs(self.instants - times.seconds_of(roughly))))
        default = default.replace(tzinfo=moment_at(nearest).tzinfo)
        return times.seconds_of(times.moment_of(typed, day_first, default) or roughly)
