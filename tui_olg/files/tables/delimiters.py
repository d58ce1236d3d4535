"""Telling what separates a table's cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container
from itertools import islice
from typing import NamedTuple

from tui_olg.files.options import SPACES
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import SAMPLE
from tui_olg.files.tables.rows import COMMENT_MARKS
from tui_olg.graph.names import clean_name

_QUOTED_CELL = r'(?<![^\s,;])"(?:[^"]++|"")*+"(?![^\s,;])'
# A comment is one line, but a row runs on while a quoted cell does.
_COMMENT_OR_ROW = re.compile(rf"[#%].*|(?:{_QUOTED_CELL}|.)++")


class _Fit(NamedTuple):
    """The commonest number of cells in a line, and how many lines have it."""

    width: int
    lines: int

    @classmethod
    def of(cls, widths: list[int]) -> _Fit:
        return cls(*Counter(widths).most_common(1)[0])


def find_delimiter(source: Source, text: str, whole: Container[str]) -> str:
    """Tab, semicolon or comma, if most lines hold one outside quotes, and otherwise spaces."""
    sample = _sample(text, whole)
    if not sample:
        return ","
    by_spaces = _Fit.of([len(line.split()) for line in sample])
    best, best_fit = SPACES, _Fit(0, 0)
    for delimiter in "\t;,":
        widths = [line.count(delimiter) + 1 for line in sample if delimiter in line.strip()]
        if 2 * len(widths) >= len(sample) or (widths and by_spaces.width == 1):
            fit = _Fit.of(widths)
            if fit.lines > best_fit.lines:
                best, best_fit = delimiter, fit

    spaces_fit_better = by_spaces.width <= best_fit.width and by_spaces.lines > best_fit.lines
    if best == "\t" and spaces_fit_better and all(line == line.strip() for line in sample):
        return SPACES  # tabs and spaces, mixed, with no empty cell to lose
    if best == "," and by_spaces.lines == len(sample) > 1 and all(map(_has_two_tuples, sample)):
        raise source.error(
            "both commas and spaces divide every line evenly; "
            "say which separates the names with --delimiter comma or --delimiter space"
        )
    return best


def _sample(text: str, whole: Container[str]) -> list[str]:
    """The first rows that need a separator, with a letter in place of each quoted cell."""
    rows = (match[0] for match in _COMMENT_OR_ROW.finditer(text))
    data = (row for row in rows if row.strip() and not row.startswith(COMMENT_MARKS))
    return [
        re.sub(_QUOTED_CELL, "q", row).strip(" ")
        for row in islice(data, SAMPLE)
        if clean_name(row) not in whole
    ]


def _has_two_tuples(line: str) -> bool:
    """Whether a line starts like `0,0 0,1`."""
    words = line.split()
    if len(words) < 2 or words[0].endswith(","):
        return False
    first, second = (word.strip(",").count(",") for word in words[:2])
    return first == second > 0
