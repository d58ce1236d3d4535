"""A log's columns besides its vertices and classes, and the times in one of them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted

Cells = tuple[str, ...]  # a trial's own, or none if it is not from the log
UNIX_TIME = re.compile(r"1\d{9}(\d{3}|\.\d+)?")  # in seconds or milliseconds
TIME_OF_DAY = re.compile(r"\d\d?:\d\d(:\d\d)?")


@dataclass(frozen=True)
class LogColumns:
    """`time` is one of the `names`. So is `date`, where `time` has only the time of day.

    `day_first` is None if the dates themselves are to tell.
    """

    names: tuple[str, ...] = ()
    time: str | None = None
    date: str | None = None
    day_first: bool | None = None

    def __post_init__(self) -> None:
        if not {self.time, self.date} <= {None, *self.names}:
            raise ValueError("the time is not one of the columns")

    def named(self, cells: Cells) -> dict[str, str]:
        return dict(zip(self.names, cells, strict=False))

    def shown(self, cells: Cells) -> dict[str, str]:
        """Those that hold something."""
        timed = self.named(cells) | ({self.time: self.time_of(cells)} if self.time else {})
        return {name: value for name, value in timed.items() if value}

    def value(self, cells: Cells, name: str) -> str:
        place = self.names.index(name)
        return cells[place] if place < len(cells) else ""

    def time_of(self, cells: Cells) -> str:
        """As it was written, except that a Unix time becomes a date."""
        return _readable(self.value(cells, self.time)) if self.time else ""

    def first_at(self, typed: str, rows: Sequence[Cells], present: int) -> int:
        """The first row at or after a time. A time of day is on the day of the `present` row."""
        if TIME_OF_DAY.fullmatch(typed) and rows:
            day = re.match(r"(\S+)[T ]", self.time_of(rows[present]))
            typed = f"{day[1]} {_padded(typed)}" if day else typed
        wanted = _moment(_readable(typed))
        for place, time in enumerate(map(self.time_of, rows)):
            if time.startswith(typed) or (wanted and (own := _moment(time)) and own >= wanted):
                return place
        example = f"; the last is at {self.time_of(rows[-1])}" if rows else ""
        raise InputError(f"no trial is at {quoted(typed)} or later{example}")


def _padded(time_of_day: str) -> str:
    return "0" * (time_of_day[1] == ":") + time_of_day


def _readable(time: str) -> str:
    if not UNIX_TIME.fullmatch(time):
        return time
    return f"{datetime.fromtimestamp(int(time[:10]), UTC):%Y-%m-%d %H:%M:%S}Z"


def _moment(time: str) -> datetime | None:
    """Its zone is dropped, so that a time is typed as it is shown."""
    dated = f"2000-01-01 {_padded(time)}" if TIME_OF_DAY.fullmatch(time) else time
    with suppress(ValueError):
        return datetime.fromisoformat(dated.replace("/", "-")).replace(tzinfo=None)
    return None
