"""Signs that rows are not edges at all."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tui_olg.files.tables.cells import SAMPLE, all_numbers, is_number, whole_numbers
from tui_olg.files.tables.numbers import parse_numbers
from tui_olg.files.tables.table import Table

Rows = Sequence[Sequence[str]]


def name_with_space(rows: Rows) -> str | None:
    """Two words that start one row, come later in another, and never part."""
    followers, leaders = defaultdict(set), defaultdict(set)
    for row in rows:
        for one, other in pairwise(["", *row, ""]):
            followers[one].add(other)
            leaders[other].add(one)
    later = {pair for row in rows for pair in pairwise(row[1:])}
    for one, other in (row[:2] for row in rows if len(row) > 2):
        inseparable = followers[one] == {other} or leaders[other] == {one}
        if inseparable and (one, other) in later and not is_number(one):
            return f"{one} {other}"
    return None


def lists_neighbours(rows: Rows) -> bool:
    """Whether the cells after the second are vertices too, and no row repeats a neighbour."""
    wide = [row for row in rows if len(row) > 2]
    if len(wide) < 2 or len(rows) < 4:
        return False
    near = {cell for row in rows for cell in row[:2]}
    far = Counter(cell for row in wide for cell in row[2:])
    among_near = sum(count for cell, count in far.items() if cell in near) / far.total()
    repeating = sum(len(set(row[1:])) < len(row) - 1 for row in wide) / len(wide)
    heads = {row[0] for row in rows}
    one_row_each = len(heads) >= len(rows) - 1  # but for a header
    filler = any(2 * count > len(rows) for cell, count in far.items() if cell not in near)
    if filler or repeating > 0.02:
        return False
    widths = Counter(map(len, rows[1:]))
    if widths.total() - max(widths.values()) > 1:
        if max(widths) == 3:  # or else some edges lack their weight
            return one_row_each and {cell for row in rows for cell in row} <= heads
        return one_row_each and (among_near >= 0.3 or len(widths) > 3)

    # In rows of one length, weights and times may fall among the ids by chance, but are not
    # spread over them as the second column is.
    first, second, *later = (set(column) for column in zip(*wide, strict=False))
    if min(map(len, later)) < max(3, 0.6 * len(second)):
        return False
    if one_row_each:
        are_linked_to = 2 * len(first & second.union(*later)) > len(first)
        return among_near >= 0.95 and are_linked_to and second <= heads
    is_simple = all(len(set(row)) == len(row) for row in wide)
    return len(later) > 1 and len(rows) >= 10 and among_near >= 0.5 and is_simple


def is_count_line(top: Sequence[str], table: Table) -> bool:
    """Whether a first row like `34 78` gives the numbers of vertices and edges below it."""
    edges = len(table) - 1
    counts = {str(edges), str(edges / 2).removesuffix(".0")}  # each may be listed both ways
    if edges < 5 or counts.isdisjoint(top) or whole_numbers(top) != list(top):
        return False
    names = {cell.strip() for at in table.filled()[:2] for cell in table.columns[at][1:]}
    numbers = whole_numbers(list(names - {""})) or []
    largest = max(map(int, numbers), default=len(names))
    vertices = int(top[0] if top[1] in counts else top[1])
    return len(names) <= vertices <= max(largest + 1, 1.5 * len(names))


def is_matrix(table: Table) -> bool:
    if (
        table.header
        and len(table.header) == len(table) + 1 > 2
        and table.header[1:] == table.names(0)
    ):
        return all(map(all_numbers, table.columns[1:]))
    columns = [table.columns[at] for at in table.filled()]
    if columns and (not all_numbers(columns[0]) or len(columns) == len(table) + 1):
        columns = columns[1:]  # the rows' names
    if len(columns) < 3 or not all(map(all_numbers, columns)):
        return False
    if table.header and not table.header[0] and len(columns) > 4:
        return True
    numbers = np.array([parse_numbers(column[:SAMPLE], True) for column in columns[:SAMPLE]])
    if len(columns) == len(table):
        if len(table) > 5:
            return True
        even_diagonal = len(set(numbers.diagonal())) == 1
        symmetric = np.array_equal(numbers, numbers.T)
        if not numbers.diagonal().any() or (symmetric and (even_diagonal or len(table) > 3)):
            return True
    return len(table) > 2 and bool(np.isin(numbers, (0, 1)).all())
