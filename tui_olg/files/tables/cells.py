"""What a cell, or a column of cells, looks like. Columns are judged by their first rows."""

import re
from collections.abc import Sequence

SAMPLE = 200
# How R, spreadsheets, numpy, pandas and databases write a missing value.
MISSING_MARKS = frozenset({"NA", "N/A", "#N/A", "NaN", "nan", "<NA>", "NULL"})
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,\s]\d{3})+([.,]\d+)?")
_INTEGER = re.compile(r"[+-]?[0-9]{1,30}")
_TIME = re.compile(
    r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?:\d\d(:\d\d)?)([T .].*)?"
    r"|1\d{9}(\d{3}|\.\d+)?"
)


def heading_key(name: str) -> str:
    """A column's name without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def is_number(text: str) -> bool:
    """Whether this is meant as a number, though it may be too ambiguous to use as one."""
    try:
        float(text.replace(",", "."))
    except ValueError:
        return may_mark_thousands(text)
    return True


def is_word(text: str) -> bool:
    """Whether this could name a column of numbers, rather than be a gap in it."""
    return text not in MISSING_MARKS and not is_number(text) and any(map(str.isalpha, text))


def may_mark_thousands(text: str) -> bool:
    return bool(_THOUSANDS.fullmatch(text.strip()))


def present(cells: Sequence[str]) -> list[str]:
    """The first cells, trimmed, without the missing ones."""
    trimmed = (cell.strip() for cell in cells[:SAMPLE])
    return [cell for cell in trimmed if cell and cell not in MISSING_MARKS]


def all_numbers(cells: Sequence[str]) -> bool:
    sample = present(cells)
    return bool(sample) and all(map(is_number, sample))


def mostly_numbers(cells: Sequence[str]) -> bool:
    sample = present(cells)
    return 2 * sum(map(is_number, sample)) > len(sample)


def all_different(cells: Sequence[str]) -> bool:
    return len(set(present(cells))) == len(cells[:SAMPLE])


def counts_from(first: int, cells: Sequence[str]) -> bool:
    """Whether the cells number themselves, as pandas does from 0 and R from 1."""
    numbered = enumerate(cells[:SAMPLE], first)
    return bool(cells) and all(cell.strip() == str(number) for number, cell in numbered)


def counts_rows(cells: Sequence[str]) -> bool:
    return len(cells) > 2 and (counts_from(0, cells) or counts_from(1, cells))


def is_integer(text: str) -> bool:
    return bool(_INTEGER.fullmatch(text))


def whole_numbers(cells: Sequence[str]) -> list[str] | None:
    """The cells as integers, if all are: numpy.savetxt writes 7 as 7.000000000000000000e+00."""
    if all(map(_INTEGER.fullmatch, cells)):
        return list(cells)
    try:
        values = list(map(float, cells))
    except ValueError:
        return None
    exact = all(value.is_integer() and abs(value) < 2**53 for value in values)
    return [str(int(value)) for value in values] if exact else None


def are_times(cells: Sequence[str]) -> bool:
    """Whether the cells are dates, times of day, or Unix times in seconds or milliseconds."""
    sample = present(cells)
    return bool(sample) and all(map(_TIME.fullmatch, sample))


def holds_fractions(cells: Sequence[str]) -> bool:
    sample = present(cells)
    return bool(sample) and all(map(is_number, sample)) and whole_numbers(sample) is None
