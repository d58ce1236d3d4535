"""What a cell holds, and numbers as files spell them."""

import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Message
from tui_olg.base.text import quoted
from tui_olg.graph.weights import HEAVIEST, LIGHTEST, usable_weights

SAMPLE = 200  # the rows by which a column's kind is told
# How R, numpy, pandas, databases and spreadsheets write a missing value.
MISSING_MARKS = frozenset(
    {"NA", "N/A", "n/a", "NaN", "nan", "<NA>", "NULL", "null", "\\N", "?"}
    | {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,\s]\d{3})+([.,]\d+)?")
_INTEGER = re.compile(r"[+-]?[0-9]{1,30}")
# pandas writes 2 as 2.0 in a column with a gap, and R writes 100000 as 1e+05.
WHOLE_AS_FLOAT = re.compile(r"-?(?:0|[1-9][0-9]*)\.0+|-?[0-9](?:\.[0-9]+)?[eE]\+[0-9]{1,3}")


def is_integer(text: str) -> bool:
    return bool(_INTEGER.fullmatch(text))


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


def plain_number(text: str) -> str:
    """`2.0` is `2`, and `1e+05` is `100000`. Other text stays, as do numbers that lost digits."""
    if not WHOLE_AS_FLOAT.fullmatch(text):
        return text
    is_from_spreadsheet = "E" in text and len(text) < 13  # which writes 123456789012 as 1.23457E+11
    exact_below = 1e11 if is_from_spreadsheet else 2**53
    value = float(text)
    return str(int(value)) if value.is_integer() and abs(value) < exact_below else text


def is_whole(text: str) -> bool:
    return is_integer(plain_number(text))


def present(cells: Sequence[str]) -> list[str]:
    """The first cells, trimmed, without the missing ones."""
    trimmed = (cell.strip() for cell in cells[:SAMPLE])
    return [cell for cell in trimmed if cell and cell not in MISSING_MARKS]


def all_numbers(cells: Sequence[str]) -> bool:
    sample = present(cells)
    return bool(sample) and all(map(is_number, sample))


def counts_from(first: int, cells: Sequence[str]) -> bool:
    """Whether the cells number themselves, as pandas does from 0 and R from 1."""
    numbered = enumerate(cells[:SAMPLE], first)
    return bool(cells) and all(plain_number(cell.strip()) == str(row) for row, cell in numbered)


def parse_numbers(cells: Sequence[object], decimal_comma: bool = False) -> Floats:
    """The numbers, with NaN for whatever is none.

    A comma is a decimal mark if the caller says so, or if some cell can mean nothing else.
    Among decimal commas, a point may be marking thousands, so it makes no number.
    """
    try:
        return np.fromiter(map(float, cells), dtype=float, count=len(cells))  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        texts = list(map(str, cells))
    with_commas = [text for text in texts if "," in text and is_number(text)]
    if with_commas and (decimal_comma or not all(map(may_mark_thousands, with_commas))):
        texts = ["" if "." in text else text.replace(",", ".") for text in texts]
    return np.array([_number_or_nan(text) for text in texts])


def _number_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def parse_weights(
    cells: Sequence[object], error: Callable[[str, int], InputError], decimal_comma: bool = False
) -> Floats:
    """Weights, or `error(cause, position)` raised for the first that is unusable."""
    weights = parse_numbers(cells, decimal_comma)
    if len(unusable := np.flatnonzero(~usable_weights(weights))):
        position = int(unusable[0])
        cause = _fault(str(cells[position]).strip(), float(weights[position]))
        advice = "; correct it, or ignore weights with "
        raise error(Message(cause, advice, Flag("unweighted")), position)
    return weights


def _fault(text: str, value: float) -> str:
    if not text:
        return "the weight is missing"
    if value < 0:
        return f"the weight {quoted(text)} is negative"
    if math.isfinite(value):
        return f"the weight {quoted(text)} is outside {LIGHTEST:g} to {HEAVIEST:g}"
    if "".join(text.replace(",", "").replace(".", "").split()).isdigit():
        return f"the weight {quoted(text)} is ambiguous, as its marks may be decimal or thousands"
    return f"the weight {quoted(text)} is not a number"
