"""Which column of a log is its time, how that writes its dates, and in what order to play."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.messages import Flag, ReadingNote, warning
from tui_olg.base.text import counted, quoted
from tui_olg.files.questions import Alternative, AmbiguousFile, which
from tui_olg.files.reading_options import NO_COLUMN, Reading
from tui_olg.files.tables import times
from tui_olg.files.tables.cells import MISSING_MARKS, parse_numbers, present
from tui_olg.files.tables.column import Kind, TableColumn
from tui_olg.files.tables.table import Table

# Unlike `signup_date` or `response_time`, these can only mean the time of the row itself.
PLAIN_HEADINGS = {"time", "timestamp", "ts", "t", "datetime", "date", "eventtime"}
DAY_FIRST = {True: "the day comes first", False: "the month does"}


@dataclass(frozen=True)
class Timing:
    """A column of times. If those are times of day, another column may have the `date`."""

    time: TableColumn
    date: TableColumn | None = None
    day_first: bool | None = None

    @property
    def columns(self) -> list[TableColumn]:
        return [self.date, self.time] if self.date else [self.time]

    @cached_property
    def in_days(self) -> bool:
        """Whether it has a spreadsheet's dates. Other fractions are not whole seconds of a day."""
        sample = present(self.time.cells)
        if not sample or not all(map(times.SERIAL.fullmatch, sample)):
            return False
        seconds = parse_numbers(sample, decimal_comma=True) * times.SECONDS_A_DAY
        are_whole_seconds = np.allclose(seconds, seconds.round(), rtol=0, atol=0.01)
        has_long_fractions = max(map(len, sample)) > len("45726.125")
        return "date" in self.time.key or (are_whole_seconds and has_long_fractions)

    @cached_property
    def written(self) -> list[str]:
        return times.in_full(self.time.names, self.date.names if self.date else None, self.in_days)

    @cached_property
    def day_orders(self) -> set[bool]:
        return times.day_orders(self.columns[0].names)

    @cached_property
    def instants(self) -> Floats:
        day_first = self.day_orders == {True} if self.day_first is None else self.day_first
        return times.instants_of(self.written, day_first)

    @property
    def is_in_order(self) -> bool:
        """Whether its times rise or fall through the file."""
        steps = np.diff(self.instants[~np.isnan(self.instants)])
        return bool((steps > 0).any() != (steps < 0).any())

    @property
    def is_plainly_named(self) -> bool:
        return any(column.key in PLAIN_HEADINGS for column in self.columns)

    def __str__(self) -> str:
        return " and ".join(map(str, self.columns))


def find_timing(table: Table, others: list[TableColumn], reading: Reading) -> Timing | None:
    """Among the columns that hold neither the vertices nor the classes."""
    if reading.time_column == NO_COLUMN:
        return None
    if reading.time_column:
        *dates, time = chosen = table.chosen(reading.time_column, "time_column")
        if not set(chosen) <= set(others):
            raise table.error(Flag("time_column"), " names the vertices' column, or the classes'")
        return Timing(time, dates[0] if dates else None, reading.day_first)
    candidates = [replace(each, day_first=reading.day_first) for each in _stamps(others)]
    if not candidates:
        candidates = _clocks_in_numbers(others)
    likeliest = _likeliest(candidates)
    if len(likeliest) > 1:
        meanings = {table.option_for(*each.columns): f"it is {each}" for each in likeliest}
        raise which(table.source, "which column has the trials' times?", "time_column", meanings)
    return likeliest[0] if likeliest else None


def _stamps(columns: Sequence[TableColumn]) -> list[Timing]:
    """The columns of dates or Unix times. A time of day goes with the date beside it."""
    found = [column for column in columns if _holds_stamps(column)]
    timings = {column: Timing(column) for column in found}
    for clock in found:
        if not all(map(times.TIME_OF_DAY.fullmatch, present(clock.cells))):
            continue
        beside = (each for each in timings if abs(each.position - clock.position) == 1)
        dates = (each for each in beside if ":" not in "".join(present(each.cells)))
        if date := next((each for each in dates if each.kind is Kind.TIME), None):
            timings[clock] = Timing(clock, date)
            del timings[date]
    return list(timings.values())


def _holds_stamps(column: TableColumn) -> bool:
    """Long numbers may be ids or telephone numbers, unless their heading or their order tells."""
    sample = present(column.cells)
    if 2 * sum(map(times.is_time, sample)) > len(sample):
        return column.is_time
    if not sample or not all(map(times.UNIX_TIME.fullmatch, sample)):
        return False
    if column.role:
        return column.role == "time"
    return (column.is_time and not column.heading) or Timing(column).is_in_order


def _clocks_in_numbers(columns: Sequence[TableColumn]) -> list[Timing]:
    """A step or a year is the time if it is in order. An hour of the day, or a duration, is not."""
    timings = (Timing(each) for each in columns if each.is_time or _may_be_dates(each))
    return [each for each in timings if each.is_plainly_named or each.is_in_order]


def _may_be_dates(column: TableColumn) -> bool:
    sample = present(column.cells)
    return bool(sample) and all(map(times.BARE_DATE.fullmatch, sample))


def _likeliest(candidates: list[Timing]) -> list[Timing]:
    """The one in order, or the one that is plainly named. If those differ, it is open."""
    if len(candidates) < 2:
        return candidates
    in_order = [each for each in candidates if each.is_in_order]
    named = [each for each in candidates if each.is_plainly_named]
    both = [each for each in named if each in in_order]
    left = both or named + in_order or candidates
    finest = max(left, key=lambda each: len(each.time.counts))
    return [finest] if all(_is_rounded(finest, each) for each in left) else left


def _is_rounded(exact: Timing, other: Timing) -> bool:
    """Whether the other says the same, as a column of days does beside their Unix times."""
    is_daily = not np.any(other.instants % times.SECONDS_A_DAY > 0)
    gaps = np.abs(exact.instants - other.instants)
    return not np.any(gaps >= (times.SECONDS_A_DAY if is_daily else 1))


def with_day_order(table: Table, timing: Timing) -> Timing:
    """Ask where every date could have its day and month swapped."""
    allowed = timing.day_orders
    if timing.day_first is not None and allowed == {not timing.day_first}:
        raise table.error(
            Flag("day_first", timing.day_first), f" does not fit the dates in {timing}"
        )
    if timing.day_first is not None or not allowed:
        return timing
    if len(allowed) == 1:
        return replace(timing, day_first=True in allowed)
    example = next(cell for cell in timing.columns[0].names if len(times.day_orders([cell])) > 1)
    question = f"in {timing}, does {quoted(example)} have the day or the month first?"
    raise which(table.source, question, "day_first", DAY_FIRST)


def order_of_play(table: Table, timing: Timing, reading: Reading) -> Ints | None:
    """The rows in order of time, or None to keep the file's order. Ask where the two differ."""
    back = times.first_step_back(timing.instants)
    if back is None or reading.trial_order == "file":
        return None
    is_newest_first = timing.is_in_order
    if reading.trial_order is None:
        cause = f"{timing} goes back on line {table.lines[back]}"
        cause = f"by {timing}, the newest row is first" if is_newest_first else cause
        answers: dict[str, dict[str, Any]] = {
            "the trials came in order of time": {"trial_order": "time"},
            "they came in the file's order": {"trial_order": "file"},
        }
        if not (timing.is_plainly_named or reading.time_column):
            answers["that is not their time"] = {"time_column": NO_COLUMN}
        question = f"{cause}; in which order are the trials to be played?"
        raise AmbiguousFile(
            table.source.name, question, map(Alternative, answers, answers.values())
        )
    rows = np.arange(len(table))
    if is_newest_first:
        return rows[::-1]  # so are the rows that share a time
    # A row with no time stays after the one above it.
    last_timed = np.maximum.accumulate(np.where(np.isnan(timing.instants), 0, rows))
    instants = np.nan_to_num(timing.instants[last_timed], nan=-np.inf)
    return np.argsort(instants, kind="stable")


def warning_of_disorder(table: Table, timing: Timing) -> list[ReadingNote]:
    """For a log that is followed, and so cannot be put in order."""
    back = times.first_step_back(timing.instants)
    if back is None or len(timing.day_orders) > 1:
        return []
    cause = f"{timing} goes back on line {table.lines[back]}"
    return [warning(f"{cause}; followed rows are played as they come")]


def unread_times(table: Table, timing: Timing, skipped_lines: set[int]) -> list[ReadingNote]:
    untimed = np.flatnonzero(np.isnan(timing.instants)).tolist()
    filled = (row for row in untimed if timing.written[row] not in ("", *MISSING_MARKS))
    rows = [row for row in filled if table.lines[row] not in skipped_lines]
    if not rows:
        return []
    first = f"{quoted(timing.written[rows[0]])} on line {table.lines[rows[0]]}"
    unread = f"{counted(len(rows), 'time')} in {timing} cannot be read, such as {first}"
    return [warning(f"{unread}; such a row keeps its place")]
