"""Finding the row of a log that a typed time stands for."""

from datetime import datetime

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.files.tables import times
from tui_olg.files.tables.cells import is_number
from tui_olg.files.tables.log import Log


def first_at(log: Log, typed: str, rows: Ints, present: int) -> int:
    """The place among `rows` of the earliest that is at the typed time or later.

    A time of day is on the day of the row at the place `present`.
    """
    instants = np.append(log.instants, np.nan)[rows]  # the last is NO_ROW's
    timed = np.flatnonzero(~np.isnan(instants))
    if not len(timed):
        return _first_that_starts(log, typed, rows)
    nearest = rows[timed[np.abs(timed - present).argmin()]]
    is_later = instants >= _instant_meant(log, typed, nearest)
    if not is_later.any():
        last = log.time_of(rows[np.nanargmax(instants)])
        raise InputError(f"no trial is at {quoted(typed)} or later; the last is at {last}")
    return int(np.where(is_later, instants, np.inf).argmin())


def _first_that_starts(log: Log, typed: str, rows: Ints) -> int:
    """For times that cannot be read, such as those with a month's name in French."""
    for place, row in enumerate(rows.tolist()):
        if log.time_of(row).startswith(typed):
            return place
    raise InputError(f"no trial's time starts with {quoted(typed)}")


def _instant_meant(log: Log, typed: str, present_row: int) -> float:
    """A time is typed as the rows show theirs, so it may leave out its day, year or zone."""
    day_first = log.day_first
    if is_number(typed):
        return float(times.instants_of([typed], day_first)[0])

    def moment_at(row: int) -> datetime:
        return times.moment_of(log.full_time(row), day_first) or times.UNDATED

    default = moment_at(present_row).replace(hour=0, minute=0, second=0, microsecond=0)
    if not times.TIME_OF_DAY.fullmatch(typed):
        default = default.replace(month=1, day=1)
    roughly = times.moment_of(typed, day_first, default)
    if roughly is None:
        example = log.time_of(present_row)
        raise InputError(f"{quoted(typed)} is neither a trial nor a time such as {example}")
    # The clocks may have changed by then, so the zone is that of the row nearest to it.
    nearest = int(np.nanargmin(np.abs(log.instants - times.seconds_of(roughly))))
    default = default.replace(tzinfo=moment_at(nearest).tzinfo)
    return times.seconds_of(times.moment_of(typed, day_first, default) or roughly)
