"""What in a table of features is not data: ids, a row of totals, and a class left unnamed."""

import re

import numpy as np

from tui_olg.base.messages import Level, Note, warning
from tui_olg.files.advice import Way
from tui_olg.files.tables.cells import counts_rows, is_integer
from tui_olg.files.tables.headings import kind_of
from tui_olg.files.tables.numbers import parse_numbers
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.columns import VERTEX_NAMES

_SUMMARY = re.compile(r"(?i)((grand |sub)?totals?|sum|mean|average|median|overall)\W*")
ROW_NAMES = VERTEX_NAMES | {"", "index", "unnamed0"}
FEWEST_ROWS = 8  # to judge a column by its values


def id_columns(table: Table, numeric: list[int], by_values: bool) -> set[int]:
    """Numeric columns that only tell the rows apart, by their names or else by their values."""
    keys = table.keys
    ids = set()
    if table.header:
        ids = {at for at in numeric if keys[at] in ROW_NAMES or _is_named_id(table, at)}
    if by_values and len(numeric) > 1 and len(table) >= FEWEST_ROWS and not ids:
        first, others = numeric[0], numeric[1:]
        is_serial = counts_rows(table.columns[first]) and _tells_apart(table, first)
        # Without a header: the only column of distinct integers, on a scale of its own.
        stands_out = table.header is None and _tells_apart(table, first)
        if is_serial or (stands_out and not any(_tells_apart(table, at) for at in others)):
            ids = {first}
            cause = f"{table.describe(first)} seems to hold ids, so it is not a feature"
            table.notes.append(Note(cause, level=Level.NOTICE))
    return ids


def _is_named_id(table: Table, position: int) -> bool:
    """`paper_id` is one, but `refractive index` is a measurement."""
    title = table.title(position)
    if re.search(r"(?i:(\b|_)id$|^id(\b|_))|[a-z]I[Dd]$", title):
        return len(set(table.names(position))) > 2  # a bag of words may count the word `id`
    is_likely = kind_of(title) == "id" or re.search(r"(?i)id$|\b(no|nr|number|code)\b", title)
    return bool(is_likely) and _tells_apart(table, position)


def _tells_apart(table: Table, position: int) -> bool:
    cells = table.columns[position]
    return (
        is_integer(cells[0].strip())
        and all(map(is_integer, table.names(position)))
        and len(set(cells)) == len(cells)
    )


def drop_totals(table: Table, numeric: list[int]) -> list[int]:
    """Remove rows at the top or the foot that sum up the others. Give the rest's numbers from 1."""
    count = len(table)
    totals = [
        row for row in sorted({0, *range(max(0, count - 3), count)}) if _says_total(table, row)
    ]
    if not totals and count > 4 and len(numeric) > 1 and _last_row_sums(table, numeric):
        totals = [count - 1]
    kept = [row for row in range(count) if row not in totals]
    if totals and kept:
        table.notes.append(
            warning(f"line {table.line(totals[0])} sums up the others, and is left out")
        )
        table.keep_rows(kept)
    return [row + 1 for row in kept or totals]


def _says_total(table: Table, row: int) -> bool:
    """A class may be called `average`, but then other rows have it too."""
    cells = ((column[row], column) for column in table.columns)
    return any(
        _SUMMARY.fullmatch(cell.strip()) and column.count(cell) == 1 for cell, column in cells
    )


def _last_row_sums(table: Table, numeric: list[int]) -> bool:
    sums = 0
    for at in numeric:
        *values, last = parse_numbers(table.columns[at], table.decimal_comma).tolist()
        if np.isclose(sum(values), last, rtol=1e-3, atol=0):
            sums += sum(map(bool, values)) > 2
        elif not (np.isnan(last) or at == numeric[0]):
            return False
    return sums > 1


def missing_class_notes(table: Table, others: list[int], numeric: list[int]) -> list[Note]:
    """Point out a column at either edge of the table that has the few values of a class."""

    def distinct(at: int) -> int:
        return len(set(table.columns[at]))

    texts = [at for at in others if at not in numeric]
    usual = np.median([distinct(at) for at in numeric[:100]])
    edges = [at for at in (numeric[-1], numeric[0]) if distinct(at) < usual]
    edges = [at for at in edges if all(map(is_integer, table.names(at)))]
    for at in [*edges, *texts[::-1]]:
        if 1 < distinct(at) <= min(50, len(table) / 2):
            advice = f"if it holds the classes, add {Way({'label_column': table.title(at)})}"
            if at in texts:
                return [Note(f"{table.describe(at)} is text; {advice}", level=Level.NOTICE)]
            return [warning(f"{table.describe(at)} is taken as a feature; {advice}")]
    return [Note("if a column holds the classes, name it with --label-column")]
