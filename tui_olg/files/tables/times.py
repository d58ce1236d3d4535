"""Times as files write them, and the instants that they stand for.

An instant is in seconds from the start of 1970. A time with no zone counts as UTC, one with no
date is on 1 January 2000, and a plain number, such as a step's, stands for itself.
"""

import math
import operator
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import filterfalse, repeat

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.files.tables.cells import SAMPLE, all_numbers, parse_numbers

UNIX_TIME = re.compile(r"1\d{9}(?:\d{3}){0,3}(?:\.\d+)?")  # in s, ms, µs or ns, from 2001 to 2033
# 20250309 or 09.03.25, which may just as well be a code.
BARE_DATE = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d|[0-3]\d\.[01]\d\.\d\d")
UNITS_A_SECOND = (1, 1e3, 1e6, 1e9)
SERIAL = re.compile(r"[345]\d{4}(?:[.,]\d+)?")  # days, from 1982 to 2064
SPREADSHEET_EPOCH, SECONDS_A_DAY = datetime(1899, 12, 30), 86_400
EPOCH, UNDATED = datetime(1970, 1, 1), datetime(2000, 1, 1)
# Hours ahead of UTC. Any other name counts as UTC, whatever this machine's own zone is called.
ZONES = {
    "BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "AEST": 10, "AEDT": 11,
    "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip

_CLOCK = re.compile(r"(?<!\d)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATES = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d{4}年\d\d?月\d\d?日",
    r"\d\d?[-/.]\d\d?[-/.]\d{4}",
    r"\d\d?/\d\d?/\d\d",
    r"\d\d?[-.]\d\d?[-.]\d\d(?=,? \d\d?:)",  # with no clock, it may be a version or a code
    r"\d{8}(?=T\d{4})",
    rf"\d\d?[-/ ]{_MONTH}[-/ ,]+\d\d(?:\d\d)?",
    rf"{_MONTH} +\d\d?(?:st|nd|rd|th)?(?:,? \d{{4}}|(?= \d\d?:))",
)
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_DATED = re.compile(rf"\[?(?:{_WEEKDAY})?(?:{'|'.join(_DATES)})(?:[T\s,:_].*)?", re.IGNORECASE)
TIME_OF_DAY = re.compile(
    r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\.?)?\s*(?:Z|UTC|GMT|[+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([-/.])(\d\d?)\2\d\d")
_YEAR_FIRST = re.compile(r"\[?\d{4}")
_SHORT_DATE = re.compile(r"\d\d?\.\d\d?\.\d\d")  # a date, once its column is known to be of times
_PLACE = re.compile(r"[ \[]([A-Z][a-z]+/[A-Za-z_/-]+)$")  # a zone such as Europe/Paris
# What dateutil would refuse or misread, and how it is written instead.
_REWRITINGS = {
    r"(?<=/\d{4}):|_": " ",  # a web server's 03/Mar/2025:08:00:07
    r"(\d+)年(\d+)月(\d+)日": r"\1-\2-\3",
    r"(?<=\d[T ])(\d\d)([-.])(\d\d)\2(\d\d)\b": r"\1:\3:\4",  # 08.00.07, after a date
    r"(?:GMT|UTC)(?=[+-]\d)": "",  # as in POSIX, it takes GMT+2 for two hours behind
    r"(:[\d.,]+ ?[+-]\d{4}) (?!\d{4}$).*": r"\1",  # a zone's name after its offset, but not a year
}


def is_time(text: str) -> bool:
    """Whether it is a date or a time of day by its looks alone."""
    return bool(_DATED.fullmatch(text) or TIME_OF_DAY.fullmatch(text))


def readable(text: str) -> str:
    """As it was written, except that a Unix time becomes a date."""
    if not UNIX_TIME.fullmatch(text):
        return text
    return f"{datetime.fromtimestamp(int(text[:10]), UTC):%Y-%m-%d %H:%M:%S}Z"


def _from_serial(text: str) -> str:
    """A spreadsheet's count of days, as a date. Any other text stays."""
    if not SERIAL.fullmatch(text):
        return text
    seconds = round(float(text.replace(",", ".")) * SECONDS_A_DAY)
    return str(SPREADSHEET_EPOCH + timedelta(seconds=seconds))


def in_full(cells: list[str], dates: Iterable[str] | None, in_days: bool) -> list[str]:
    """A column of times, with its `dates` if they have a column of their own."""
    if in_days:
        cells = list(map(_from_serial, cells))
    if dates is None:
        return cells
    return [f"{date} {time}".strip() for date, time in zip(dates, cells, strict=True)]


def instants_of(cells: Sequence[str], day_first: bool) -> Floats:
    """With NaN for whatever is no time. The cells are trimmed."""
    if all_numbers(cells):
        return _in_seconds(parse_numbers(cells))
    try:
        return _iso_instants(cells)
    except (ValueError, TypeError):
        return np.fromiter((_instant(cell, day_first) for cell in cells), float, len(cells))


def _iso_instants(cells: Sequence[str]) -> Floats:
    """The usual case, with no Python run for a cell. All must have a zone, or none."""
    has_zone = bool(cells) and datetime.fromisoformat(cells[0]).tzinfo
    epoch = EPOCH.replace(tzinfo=UTC) if has_zone else EPOCH
    spans = map(operator.sub, map(datetime.fromisoformat, cells), repeat(epoch))
    return np.fromiter(map(timedelta.total_seconds, spans), float, len(cells))


def _in_seconds(numbers: Floats) -> Floats:
    """Unix times in any unit. Other numbers stay as they are, and so keep their order."""
    seconds = np.full(len(numbers), np.nan)
    for units in UNITS_A_SECOND:
        fits = (numbers >= 1e9 * units) & (numbers < 2e9 * units)
        seconds[fits] = numbers[fits] / units
    are_unix_times = np.array_equal(np.isnan(seconds), np.isnan(numbers))
    return seconds if are_unix_times else numbers


def _instant(text: str, day_first: bool) -> float:
    if "-" in text:
        try:
            return seconds_of(datetime.fromisoformat(text))
        except ValueError:
            pass
    # dateutil takes 50 µs a time, so it is given only the whole hour, which many rows share.
    if clock := _CLOCK.search(text):
        hour, minutes, seconds = clock.groups("0")
        whole_hour = f"{text[: clock.start()]}{hour}:00{text[clock.end() :]}"
        past_the_hour = 60 * int(minutes) + float(seconds.replace(",", "."))
        return _parsed_instant(whole_hour, day_first) + past_the_hour
    return _parsed_instant(text, day_first)


@lru_cache(maxsize=2**15)
def _parsed_instant(text: str, day_first: bool) -> float:
    is_readable = is_time(text) or UNIX_TIME.fullmatch(text) or _SHORT_DATE.fullmatch(text)
    moment = moment_of(text, day_first) if is_readable else None
    return seconds_of(moment) if moment else math.nan


def moment_of(text: str, day_first: bool, default: datetime = UNDATED) -> datetime | None:
    """One time, in its own zone. What it leaves out, the zone too, is taken from `default`."""
    from dateutil import parser, tz

    def offset_of(zone: str | None, offset: int | None) -> int | None:
        return 3600 * ZONES.get(zone, 0) if zone and offset is None else offset

    if UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(_in_seconds(np.array([float(text)]))[0], UTC)
    text = text.strip("[]")
    if place := _PLACE.search(text):
        text = text[: place.start()]
    for pattern, plainer in _REWRITINGS.items():
        text = re.sub(pattern, plainer, text)
    day_first = day_first and bool(_DAY_AND_MONTH.search(text))  # never after the year
    with suppress(ValueError, OverflowError):
        if place:
            default = default.replace(tzinfo=tz.gettz(place[1]))
        plain = default.replace(tzinfo=None)
        moment = parser.parse(text, default=plain, dayfirst=day_first, tzinfos=offset_of)
        zone = default.tzinfo if moment.utcoffset() is None else moment.tzinfo
        return moment.replace(tzinfo=zone)
    return None


def seconds_of(moment: datetime) -> float:
    if moment.tzinfo:
        return moment.timestamp()
    return (moment - EPOCH).total_seconds()


def day_orders(cells: Sequence[str]) -> set[bool]:
    """The values of `day_first` that these dates allow, or none if it makes no difference."""
    sample = filterfalse(_YEAR_FIRST.match, cells[:: 1 + len(cells) // SAMPLE])
    if not any(map(_DAY_AND_MONTH.search, sample)):
        return set()
    can_be_swapped = False
    for date in filter(None, map(_DAY_AND_MONTH.search, cells)):
        first, mark, second = int(date[1]), date[2], int(date[3])
        if first > 12 or second > 12:
            return {first > 12}
        if mark == ".":  # no country writes the month first with points
            return {True}
        can_be_swapped |= first != second
    return {True, False} if can_be_swapped else set()


def first_step_back(instants: Floats) -> int | None:
    """The first row that is earlier than one before it."""
    is_back = instants < np.fmax.accumulate(instants)
    return int(is_back.argmax()) if is_back.any() else None
