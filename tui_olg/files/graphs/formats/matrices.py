"""Adjacency matrices in text or Matrix Market, and graphs in numpy's or JSON's arrays."""

import io
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, ReadingNote, warning
from tui_olg.base.text import counted, quoted
from tui_olg.files.bytes.numpy_files import is_numpy, load_array
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Description
from tui_olg.files.graphs.formats.lists import pairs_of_ends, pairs_of_lists, read_grid
from tui_olg.files.graphs.formats.pairs import (
    Pairs,
    numbered,
    once_each,
    split_sides,
    two_sided,
    weighting,
)
from tui_olg.files.questions import Alternative, AmbiguousFile
from tui_olg.files.tables.cells import MISSING_MARKS, is_number, parse_numbers, parse_weights
from tui_olg.graph.names import clean_names

USUAL_ARRAYS = ("edge_index", "edges", "edge_list", "adj", "adj_matrix", "adjacency", "A")
MARKET = "Matrix Market"
ROUNDING = 1e-6  # by which the two halves of a symmetric matrix may differ
TWO_KINDS = "its rows and its columns are two kinds of vertex"
_WORDS = {"": "0", "-": "0", ".": "0", "TRUE": "1", "True": "1", "FALSE": "0", "False": "0"}
_TOTAL = re.compile(r"(?i)(grand )?totals?|sum|all")
_ODD_VALUE = re.compile(r"%.*|([^0-9eE+\-.\s])")


def _matrix_pairs(
    source: Source,
    description: Description,
    entries: Any,
    kind: str,
    first: int = 0,
    names: tuple[Sequence[str], Sequence[str]] | None = None,
) -> Pairs:
    """`entries` is a `coo_array`. Without `names`, rows and columns are numbered from `first`."""
    height, width = entries.shape
    if height != width and not description.bipartite:
        cause = f"a {height:,} × {width:,} matrix is no adjacency matrix"
        raise AmbiguousFile(source.name, cause, [Alternative(TWO_KINDS, {"bipartite": True})])
    rows, columns = entries.row.astype("int64"), entries.col.astype("int64")

    def bad_entry(cause: str, at: int) -> InputError:
        return source.error(f"at row {rows[at] + 1}, column {columns[at] + 1}, ", cause)

    weights = parse_weights(entries.data.tolist(), bad_entry) if description.weighted else None
    pairs = Pairs((), rows, columns, weights, f"{kind}, {weighting(weights)}")
    if description.bipartite:
        if names:
            return two_sided(pairs, *names)
        pairs = numbered(pairs, max(height, width), first)
        if len(pairs.names) < max(height, width):
            return split_sides(pairs)
        return two_sided(pairs, pairs.names[:height], pairs.names[:width])
    if description.sum_repeats:
        pairs = once_each(pairs)
    pairs = replace(pairs, names=names[0]) if names else numbered(pairs, height, first)
    return replace(pairs, is_directed=_is_directed(pairs))


def _is_directed(pairs: Pairs) -> bool:
    """Whether a square matrix is neither symmetric nor only one triangle."""
    rows, columns, size = pairs.sources, pairs.targets, len(pairs.names)
    if (rows <= columns).all() or (rows >= columns).all():
        return False
    weights = np.ones(len(rows)) if pairs.weights is None else pairs.weights
    matrix = sparse.csr_array((weights, (rows, columns)), shape=(size, size))
    return bool(abs(matrix - matrix.T).max() > ROUNDING * weights.max())


@dataclass(frozen=True)
class TextMatrix:
    """As R, pandas, numpy and spreadsheets write one. A missing entry is NaN."""

    values: Floats
    row_names: list[str]
    column_names: list[str]
    notes: tuple[ReadingNote, ...] = ()


def is_entry(cell: str) -> bool:
    return cell in _WORDS or cell in MISSING_MARKS or is_number(cell)


def text_matrix(source: Source, description: Description) -> TextMatrix:
    def parse() -> TextMatrix:
        grid = read_grid(source, layout)
        skipped = 1 if description.row_names else 0
        top = ["", *grid[0]] if layout.header_lacks_corner else grid[0]
        body = grid[1:] if layout.header else grid
        if not body or len(top) <= skipped or any(len(row) != len(top) for row in body):
            raise source.error("a matrix needs rows of numbers, all of one length")
        values = np.array([_entries(source, row[skipped:]) for row in body])
        row_names = clean_names([row[0] for row in body]) if skipped else []
        column_names = clean_names(top[skipped:]) if layout.header else []
        return _without_totals(TextMatrix(values, row_names, column_names))

    layout = description.layout
    return source.once(("matrix", layout, description.row_names), parse)


def _entries(source: Source, cells: list[str]) -> Floats:
    values = parse_numbers([_WORDS.get(cell, cell) for cell in cells])
    for at in np.flatnonzero(np.isnan(values)).tolist():
        if cells[at] not in MISSING_MARKS or cells[at].endswith("!"):
            raise source.error(f"the matrix entry {quoted(cells[at])} is not a number")
    return values


def _without_totals(matrix: TextMatrix) -> TextMatrix:
    """A last row or column that is named as a total, and is the sum of the others."""
    for _ in ("rows", "columns"):  # each pass ends by transposing it
        values, names = np.nan_to_num(matrix.values), matrix.row_names
        is_named = len(names) > 2 and _TOTAL.fullmatch(names[-1])
        if is_named and np.allclose(values[:-1].sum(axis=0), values[-1], rtol=1e-3):
            note = warning(f"{quoted(names[-1])} sums up the others, and is left out")
            matrix = TextMatrix(matrix.values[:-1], names[:-1], matrix.column_names, (note,))
        matrix = TextMatrix(matrix.values.T, matrix.column_names, matrix.row_names, matrix.notes)
    return matrix


def read_matrix(source: Source, description: Description) -> Pairs:
    matrix = text_matrix(source, description)
    values, rows, columns = matrix.values.copy(), matrix.row_names, matrix.column_names
    if any(len(set(names) - {""}) < len(names) for names in (rows, columns)):
        raise source.error("a row or a column of the matrix has no name, or another's")
    if not description.bipartite:
        if description.match_names and rows and columns:
            values, rows = _squared(matrix)
        if not rows and columns == [f"V{at + 1}" for at in range(len(columns))]:
            columns = [name[1:] for name in columns]  # R's own numbers for its rows
        rows = columns = rows or columns
        np.fill_diagonal(values, np.where(np.isnan(values.diagonal()), 0, values.diagonal()))
    gaps = int(np.isnan(values).sum())
    if gaps and not description.missing:
        cause = f"the matrix has {counted(gaps, 'missing entry', 'missing entries')}"
        as_no_edge = Alternative("that means no edge", {"na": "missing"})
        raise AmbiguousFile(source.name, cause, [as_no_edge])

    entries = sparse.coo_array(np.where(np.isnan(values), 0, values))
    row_numbers, column_numbers = (list(map(str, range(size))) for size in values.shape)
    names = rows or row_numbers, columns or column_numbers
    kind = "a matrix" if rows else "a matrix, its rows numbered from 0"
    pairs = _matrix_pairs(source, description, entries, kind, names=names)
    return replace(pairs, notes=[*matrix.notes, *pairs.notes])


def _squared(matrix: TextMatrix) -> tuple[Floats, list[str]]:
    """With a row and a column for each name that either side has; and those names."""
    names = list(dict.fromkeys([*matrix.row_names, *matrix.column_names]))
    place = {name: at for at, name in enumerate(names)}
    rows = [place[name] for name in matrix.row_names]
    columns = [place[name] for name in matrix.column_names]
    values = np.zeros((len(names), len(names)))
    values[np.ix_(rows, columns)] = matrix.values
    return values, names


def read_matrix_market(source: Source, description: Description) -> Pairs:
    from scipy.io import mminfo, mmread

    data = _for_scipy(source, source.text(description.layout.encoding))
    banner = source.parsed(MARKET, lambda: mminfo(io.BytesIO(data)), "top")
    _height, _width, count, _layout, field, symmetry = banner
    if field == "complex":
        raise source.error("a complex matrix is no adjacency matrix")
    if count > 2 * len(data):
        raise source.error(f"it declares {count:,} entries, and is too short for them")
    matrix = source.parsed(MARKET, lambda: mmread(io.BytesIO(data), spmatrix=False))
    entries = sparse.coo_array(matrix)
    if symmetry != "general" and not description.bipartite:
        # scipy mirrors a symmetric matrix, whose file lists each edge once.
        lower = entries.row >= entries.col
        listed = entries.data[lower], (entries.row[lower], entries.col[lower])
        entries = sparse.coo_array(listed, entries.shape)
    if field == "pattern":
        description = replace(description, weighted=False)
    return _matrix_pairs(source, description, entries, MARKET, first=1)


def _for_scipy(source: Source, text: str) -> bytes:
    """scipy stops reading a value at the first character that it does not expect, silently."""
    banner, _, body = text.lstrip().partition("\n")
    if not banner.lstrip("%").lower().startswith("matrixmarket"):
        cause = "no %%MatrixMarket banner; if this is a plain edge list, add "
        raise source.error(cause, Flag("format", "edge-list"), line=1)
    for odd in _ODD_VALUE.finditer(body):
        if odd[1]:
            line = text.count("\n", 0, len(text) - len(body) + odd.start()) + 1
            cause = f"{quoted(odd[1])} has no place in a Matrix Market number"
            raise source.error(cause, line=line)
    if "+" in body:  # which scipy takes only in an exponent
        body = re.sub(r"(?<=\s)\+(?=[0-9.])", "", body)
    # Network Repository writes the banner with a single %. Reals hold any integers.
    words = ["real" if word == "integer" else word for word in banner.lower().split()[1:]]
    return f"%%MatrixMarket {' '.join(words)}\n{body.rstrip()}\n".encode()


def graph_array(source: Source, encoding: str | None) -> Any:
    """The two-dimensional array in a file of numpy's, or in JSON."""

    def load() -> Any:
        if not is_numpy(source):
            return source.parsed("JSON", lambda: np.array(json.loads(source.text(encoding))))
        array = load_array(source, USUAL_ARRAYS)
        if {"edge_index.npy", "edge_weight.npy"} <= set(source.members):  # PyTorch Geometric's
            weights = load_array(source, ["edge_weight"]).reshape(1, -1)
            if array.shape != (2, weights.size):
                raise source.error("its edge_weight needs one number for each column of edge_index")
            return np.vstack([array, weights])
        return array

    array = source.once("array", load)
    if array.ndim != 2 or 0 in array.shape or array.dtype == object:
        raise source.error(f"an array of shape {array.shape} is neither edges nor a matrix")
    return array


def read_array(source: Source, description: Description) -> Pairs:
    array = graph_array(source, description.layout.encoding)
    if description.format == "adjacency-list":
        return pairs_of_lists(source, description, array_names(source, array))
    if description.format != "matrix":
        columns = array.T if description.format == "edge-list" else array
        if max(description.columns) >= len(columns):
            raise source.error("it has fewer columns than it had")
        parts = columns[list(description.columns)]
        cells = [*array_names(source, parts[:2]), *parts[2:].tolist()]
        return pairs_of_ends(source, description, cells, f"an array of shape {array.shape}")
    if array.dtype.kind == "U":
        raise source.error("a matrix holds numbers, and this array holds text")
    entries = sparse.coo_array(array.astype(float))
    entries.sum_duplicates()
    entries.eliminate_zeros()
    return _matrix_pairs(source, description, entries, "a matrix, its rows numbered from 0")


def array_names(source: Source, ids: Any) -> list[list[str]]:
    if ids.dtype.kind == "f":
        if not ((np.abs(ids) < np.float64(2**53)) & (ids == np.round(ids))).all():
            raise source.error(
                "the array has fractions or gaps where vertices should be; "
                "for a table of features, use `olg make knn`"
            )
        ids = ids.astype(np.int64)
    return [list(map(str, row)) for row in ids.tolist()]
