"""Numbers as files spell them."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.files.tables.cells import is_number, may_mark_thousands
from tui_olg.graph.graph import HEAVIEST, LIGHTEST, usable_weights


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
        raise error(f"{cause}; correct it, or ignore weights with --unweighted", position)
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
