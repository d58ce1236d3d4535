"""A matrix in text, as R, pandas, numpy and spreadsheets write one, with or without names."""

import re
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Note, warning
from tui_olg.base.text import counted, quoted
from tui_olg.files.advice import AS_BIPARTITE
from tui_olg.files.graphs.matrices.entries import matrix_pairs
from tui_olg.files.graphs.matrices.grid import first_width, is_squat, read_grid
from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import MISSING_MARKS, counts_from, is_number
from tui_olg.files.tables.headings import named_ends
from tui_olg.files.tables.numbers import parse_numbers
from tui_olg.graph.names import clean_names

_WORDS = {"": "0", "-": "0", ".": "0", "TRUE": "1", "True": "1", "FALSE": "0", "False": "0"}
_TOTAL = re.compile(r"(?i)(grand )?totals?|sum|all")
_SERIAL = re.compile(r"(?:V|X|x|Column|\[,)?([0-9]{1,9})\]?")  # what programs call unnamed columns


@dataclass(frozen=True)
class _Matrix:
    values: Floats
    row_names: list[str] | None
    column_names: list[str] | None
    corner: str = ""
    notes: tuple[Note, ...] = ()


def guess_matrix(source: Source, reading: Reading) -> Pairs | None:
    """A table that no edge list would look like: symmetric, of 0 and 1, or named on both sides."""
    try:
        if not (is_squat(source) or (reading.bipartite and first_width(source, reading) > 3)):
            return None
        grid = read_grid(source, reading)
    except InputError:
        return None
    try:
        matrix = _parse(source, grid, reading)
    except InputError:
        if len(grid) > 3 and grid[0][1:] == [row[0] for row in grid[1:]]:
            raise  # named alike on both sides, it is a matrix with a bad entry
        return None
    if named_ends(matrix.column_names or ()):
        return None
    convincing = _is_incidence(matrix) if reading.bipartite else _is_adjacency(matrix)
    convincing = convincing or (not reading.bipartite and _is_cross_table(matrix))
    return _pairs(source, matrix, reading) if convincing else None


def read_matrix(source: Source, reading: Reading) -> Pairs:
    return _pairs(source, _parse(source, read_grid(source, reading), reading), reading)


def _is_adjacency(matrix: _Matrix) -> bool:
    values, size = np.nan_to_num(matrix.values), len(matrix.values)
    if values.shape != (size, size) or size < 2:
        return False
    rows, columns = matrix.row_names, matrix.column_names
    if rows and columns and set(rows) == set(columns):
        return True
    if size < 3:
        return False
    if np.allclose(values, values.T, rtol=1e-6, atol=0):
        return size > 3 or len(set(values.diagonal())) == 1
    if rows and columns:  # R puts X before a name that is a number, and dots for spaces
        respelt = all(
            _letters(one) == _letters(other) for one, other in zip(rows, columns, strict=True)
        )
        return size > 3 and (respelt or all(map(_SERIAL.fullmatch, columns)))
    return bool(np.isin(values, (0, 1)).all()) or (size > 3 and not values.diagonal().any())


def _shared_names(matrix: _Matrix) -> set[str]:
    return set(matrix.row_names or ()).intersection(matrix.column_names or ())


def _is_cross_table(matrix: _Matrix) -> bool:
    """A pivot of an edge list has a row for each source and a column for each target."""
    shared, side = _shared_names(matrix), min(matrix.values.shape)
    is_named = bool(matrix.corner) or not all(map(is_number, shared))
    is_sparse = (np.nan_to_num(matrix.values) == 0).mean() > 0.5
    return bool(side > 3 and 4 * len(shared) >= side and is_named and is_sparse)


def _squared(matrix: _Matrix) -> _Matrix:
    """With a row and a column for each name that either side has."""
    rows, columns = matrix.row_names or [], matrix.column_names or []
    place = {name: at for at, name in enumerate(dict.fromkeys([*rows, *columns]))}
    values = np.zeros((len(place), len(place)))
    values[np.ix_([place[name] for name in rows], [place[name] for name in columns])] = (
        matrix.values
    )
    notes = matrix.notes
    if set(rows) != set(columns) and all(map(is_number, place)):
        notes += (warning(f"rows and columns are matched by number; add {AS_BIPARTITE}"),)
    return _Matrix(values, list(place), list(place), notes=notes)


def _without_totals(matrix: _Matrix) -> _Matrix:
    """A last row or column that is named as a total, and is the sum of the others."""
    for _ in range(2):
        values, names = np.nan_to_num(matrix.values), matrix.row_names
        is_named = names and len(names) > 2 and _TOTAL.fullmatch(names[-1])
        if names and is_named and np.allclose(values[:-1].sum(axis=0), values[-1], rtol=1e-3):
            note = warning(f"{quoted(names[-1])} sums up the others, and is left out")
            matrix = replace(matrix, values=matrix.values[:-1], row_names=names[:-1], notes=(note,))
        rows, columns = matrix.row_names, matrix.column_names
        matrix = replace(matrix, values=matrix.values.T, row_names=columns, column_names=rows)
    return matrix


def _letters(name: str) -> str:
    return re.sub(r"^X|\W", "", name)


def _is_incidence(matrix: _Matrix) -> bool:
    values = np.nan_to_num(matrix.values)
    # In an edge list, a second column of vertices is not mostly 0 and 1.
    return values.shape[1] > 2 and bool(np.isin(values, (0, 1)).all() or (values == 0).mean() > 0.3)


def _parse(source: Source, grid: list[list[str]], reading: Reading) -> _Matrix:
    width = max(map(len, grid))
    if len(grid) > 1 and len(grid[0]) == width - 1 and all(len(row) == width for row in grid[1:]):
        grid[0].insert(0, "")  # R's write.table leaves out the corner
    top = grid[0]
    header = _has_header(grid, width, reading) if reading.header is None else reading.header
    body = grid[header:]
    has_row_names = (
        (header and (not top[0] or (not _is_entry(top[0]) and all(map(is_number, top[1:])))))
        or not all(_is_entry(row[0]) for row in body)
        or (width == len(body) + 1 and not reading.bipartite)
    )
    if not body or width <= has_row_names or len({len(row) for row in grid}) > 1:
        raise source.error("a matrix needs rows of numbers, all of one length")
    values = np.array([_entries(source, row[has_row_names:]) for row in body])
    row_names = clean_names([row[0] for row in body]) if has_row_names else None
    column_names = clean_names(top[has_row_names:]) if header else None
    corner = top[0] if header and has_row_names else ""
    return _without_totals(_Matrix(values, row_names, column_names, corner))


def _has_header(grid: list[list[str]], width: int, reading: Reading) -> bool:
    top, first_column = grid[0], [row[0] for row in grid]
    if not all(map(_is_entry, top[1:])) or (not top[0] and all(top[1:]) and all(first_column[1:])):
        return True
    if not _is_entry(top[0]):
        named_alike = set(top[1:]) == set(first_column[1:])
        if named_alike or (
            width > 4 and len(set(top)) == width and all(map(is_number, first_column[1:4]))
        ):
            return True
    if reading.bipartite:
        return width > 2 and counts_from(0, top)
    return len(grid) == width + 1


def _is_entry(cell: str) -> bool:
    return cell in _WORDS or cell in MISSING_MARKS or is_number(cell)


def _entries(source: Source, cells: list[str]) -> Floats:
    values = parse_numbers([_WORDS.get(cell, cell) for cell in cells])
    for at in np.flatnonzero(np.isnan(values)).tolist():
        if cells[at] not in MISSING_MARKS:
            raise source.error(f"the matrix entry {quoted(cells[at])} is not a number")
    return values


def _pairs(source: Source, matrix: _Matrix, reading: Reading) -> Pairs:
    values, rows, columns = matrix.values, matrix.row_names, matrix.column_names
    for names in (rows or [], columns or []):
        if len(set(names) - {""}) < len(names):
            raise source.error("a row or a column of the matrix has no name, or another's")
    if not reading.bipartite:
        is_square = len(rows or ()) == len(columns or ())
        if (
            set(rows or [""]) == set(columns or ())
            or _is_cross_table(matrix)
            or (_shared_names(matrix) and not is_square)
        ):
            matrix = _squared(matrix)
            values, rows, columns = matrix.values, matrix.row_names, matrix.column_names
        if not rows and columns and columns == [f"V{at + 1}" for at in range(len(columns))]:
            columns = [name[1:] for name in columns]  # R's own numbers for its rows
        rows = columns = rows or columns
        np.fill_diagonal(values, np.where(np.isnan(values.diagonal()), 0, values.diagonal()))
    if (gaps := int(np.isnan(values).sum())) and reading.na != "missing":
        missing = counted(gaps, "missing entry", "missing entries")
        raise source.error(f"the matrix has {missing}; add --na missing if that means no edge")

    entries = sparse.coo_array(np.where(np.isnan(values), 0, values))
    height, width = (list(map(str, range(size))) for size in values.shape)
    sides = (rows or height, columns or width)
    pairs = matrix_pairs(source, entries, "a matrix", reading, names=sides)
    layout = pairs.layout if rows else f"{pairs.layout}, its rows numbered from 0"
    resolved = {**pairs.resolved, "header": matrix.column_names is not None}
    return replace(pairs, layout=layout, resolved=resolved, notes=[*matrix.notes, *pairs.notes])
