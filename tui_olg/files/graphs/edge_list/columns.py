"""Telling which columns of an edge list are its ends and its weight."""

import shlex
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tui_olg.base.notes import Note, warning
from tui_olg.base.text import listed, quoted
from tui_olg.files.graphs.edge_list.header import WEIGHT_NAMES, Ends, named_ends, numbered_ends
from tui_olg.files.reading import SPACES, Reading, split_list
from tui_olg.files.tables.cells import SAMPLE, all_numbers, counts_from, is_number, present
from tui_olg.files.tables.numbers import parse_numbers
from tui_olg.files.tables.table import Table

ROW_NUMBER_NAMES = ("", "unnamed0", "index", "id")
LETTERED_ENDS = (["u", "v"], ["i", "j"], ["row", "col"])


class EdgeColumns(NamedTuple):
    source: int
    target: int
    weight: int | None = None


def choose_columns(table: Table, reading: Reading) -> EdgeColumns:
    if reading.columns:
        chosen = [table.find(name, "--columns") for name in split_list(reading.columns)]
        if len(set(chosen)) < len(chosen):
            raise table.error("--columns names one column twice")
        return EdgeColumns(*chosen)
    if table.header is None:
        return _by_position(table, reading)
    return _by_name(table, table.header, reading)


def _by_name(table: Table, header: list[str], reading: Reading) -> EdgeColumns:
    ends = named_ends(header) or numbered_ends(header)
    if ends is None:
        _refuse_matrix(table)
        ends = numbered_ends(header, any_noun=True) or _unnamed_ends(table)
    if reading.unweighted:
        return EdgeColumns(*ends)

    keys = table.keys
    others = [at for at, key in enumerate(keys) if key and at not in ends]
    weights = [at for at in others if keys[at] in WEIGHT_NAMES]
    if len(weights) > 1:
        raise table.error(
            "two columns are named as weights; choose with --columns SOURCE,TARGET,WEIGHT"
        )
    if weights:
        return EdgeColumns(*ends, weights[0])
    if numeric := [at for at in others if all_numbers(table.columns[at])]:
        example = shlex.quote(",".join(table.title(at) for at in (*ends, numeric[-1])))
        table.notes.append(Note(f"no column is named as a weight; to use one: --columns {example}"))
    return EdgeColumns(*ends)


def _unnamed_ends(table: Table) -> Ends:
    """The only two columns that could be the ends, or the only two that share names."""
    keys = table.keys
    others = [at for at in table.filled() if keys[at] not in WEIGHT_NAMES]
    if len(others) > 2 and keys[others[0]] in ROW_NUMBER_NAMES:
        others = others[1:]
    if len(others) < 2:
        raise table.error(
            "an edge list needs a source and a target column; name them with --columns"
        )
    if len(others) == 2 or [keys[at] for at in others[:2]] in LETTERED_ENDS:
        return others[0], others[1]
    names = {at: set(table.names(at)) - {""} for at in others[:8]}
    sharing = [(one, other) for one, other in combinations(names, 2) if names[one] & names[other]]
    if len(sharing) != 1:
        there = listed((table.title(at) for at in others), 12)
        raise table.error(
            f"cannot tell the edge's ends among {there}; name them with --columns SOURCE,TARGET"
        )
    return sharing[0]


def _by_position(table: Table, reading: Reading) -> EdgeColumns:
    filled = table.filled()
    if len(filled) < 2:
        raise table.error(
            "no edges: a row needs two names, separated by a comma, tab, semicolon or space "
            "(or say what separates them with --delimiter)",
            0,
        )
    _refuse_matrix(table)
    if not reading.delimiter:
        _refuse_cut_names(table, filled)
    if len(filled) == 2:
        return EdgeColumns(*filled)

    source, target, third = filled[:3]
    _check_first_two_are_ends(table, source, target, third)
    cells = table.columns[third]
    if all_numbers(cells) or any(map(is_number, set(cells))):  # one bad weight must not hide them
        return EdgeColumns(source, target, third)
    if not reading.unweighted:
        table.notes.append(Note(f"{table.describe(third)} is text, so it is not a weight"))
    return EdgeColumns(source, target)


def _refuse_cut_names(table: Table, filled: list[int]) -> None:
    """Stop where the separator that was found seems to be the wrong one."""
    first, second = (present(table.columns[at]) for at in filled[:2])
    if not first:
        return
    if all(name[0] in "([" and name[-1] not in ")]" for name in first):
        raise table.error(
            f"{quoted(first[0])} is cut off inside its brackets; put such names in quotes, "
            "or say what separates them with --delimiter",
            0,
        )
    # As in `a b 1,5`, cut at its decimal comma.
    two_words = all(len(name.split()) > 1 for name in first)
    if two_words and len(filled) == 2 and table.delimiter != SPACES and all_numbers(second):
        raise table.error(
            f"is {quoted(first[0])} one name or two? Say what separates the names with --delimiter",
            0,
        )


def _check_first_two_are_ends(table: Table, *positions: int) -> None:
    """Look for `a knows b`, `1 -> 2`, `e 1 2`, and for row numbers before the ends."""
    first, second, third = (set(present(table.columns[at])) for at in positions)
    one, two, three = (at + 1 for at in positions)

    def refuse(source: int, target: int) -> None:
        raise table.error(
            f"the vertices seem to be in columns {source} and {target}; say so with "
            f"--columns {source},{target}, or else give --columns {one},{two}",
            0,
        )

    if not all_numbers(list(third)):
        if first & third:
            refuse(one, three)
        if second & third:
            refuse(two, three)
        return
    rows = min(len(table), SAMPLE)
    if all_numbers(list(first)) and _is_relation(second, rows):
        refuse(one, three)
    if all_numbers(list(second)) and _is_relation(first, rows) and second & third:
        refuse(two, three)
    sources, targets = (table.columns[at] for at in positions[:2])
    for start in (0, 1):
        is_path = counts_from(start + 1, targets[:-1])
        if rows > 3 and counts_from(start, sources) and not is_path and len(second & third) > 1:
            table.notes.append(
                warning(f"column {one} may be row numbers; if so, add --columns {two},{three}")
            )


def _is_relation(values: set[str], rows: int) -> bool:
    """Whether a column repeats a few words, as one that tells the kind of an edge does."""
    return rows > 1 and 0 < len(values) <= max(1, rows // 10) and not any(map(is_number, values))


def _refuse_matrix(table: Table) -> None:
    if _is_matrix(table):
        raise table.error(
            "this is a matrix, not an edge list; save it with one edge a row (source, target, "
            "weight), or as Matrix Market.\nIf it is an edge list, name its --columns"
        )


def _is_matrix(table: Table) -> bool:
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
        even_diagonal = len(set(numbers.diagonal())) == 1
        symmetric = np.array_equal(numbers, numbers.T)
        if not numbers.diagonal().any() or (symmetric and (even_diagonal or len(table) > 3)):
            return True
    return len(table) > 2 and bool(np.isin(numbers, (0, 1)).all())
