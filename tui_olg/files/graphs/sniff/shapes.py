"""Tables that are not an edge a row: matrices, edge indices and adjacency lists."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Description, Layout
from tui_olg.files.graphs.formats.lists import (
    COLON_AFTER_VERTEX,
    adjacency_rows,
    items_in,
    read_grid,
)
from tui_olg.files.graphs.formats.matrices import TWO_KINDS, TextMatrix, is_entry, text_matrix
from tui_olg.files.graphs.formats.readers import read_pairs
from tui_olg.files.graphs.sniff.edge_table import IS_HEADER
from tui_olg.files.questions import Alternative, AmbiguousFile, which
from tui_olg.files.reading_options import SPACES, Reading
from tui_olg.files.tables.cells import SAMPLE, counts_from, is_number, is_whole, is_word
from tui_olg.files.tables.rows import first_lines, read_rows
from tui_olg.files.tables.sniff.end_names import named_ends
from tui_olg.files.tables.sniff.layout import (
    MOST_TITLE_ROWS,
    find_delimiter,
    find_syntax,
)

Rows = Sequence[Sequence[str]]
SPARE_LINES = 100  # for titles and comments
OFTEN_ZERO = 0.3  # the share of its entries that sets a matrix apart from columns of vertices
MAKE_KNN = "if the rows are features, make a graph of them with `olg make knn`"
LISTS = "the rows seem to list a vertex and its neighbours"
AS_EDGES = Alternative("each row is an edge", {"format": "edge-list"})
AS_INDEX = Alternative("each column is an edge", {"format": "edge-index"})
AS_MATRIX = Alternative("it is an adjacency matrix", {"format": "matrix"})
AS_LISTS = Alternative("each row lists a vertex's neighbours", {"format": "adjacency-list"})
AS_METIS = Alternative("it is a METIS file", {"format": "metis"})
AS_TWO_KINDS = Alternative(TWO_KINDS, {"format": "matrix", "bipartite": True})
_FOUR_CELLS = re.compile(rb"(?m)^[^#%]([^,;\s]*[,;\t ]){3}")


def plain_grid(source: Source, base: Description, reading: Reading) -> Description | None:
    """A matrix or an edge index that no edge list would look like."""
    has_four_columns = _FOUR_CELLS.search(source.data[:9999])
    if not (_is_squat(source) or (base.bipartite and has_four_columns)):
        return None
    return _plain_matrix(source, base, reading) or _plain_index(source, base, reading)


def _is_squat(source: Source) -> bool:
    """n rows of n cells take about n² bytes or more, which spares a long edge list the rest."""
    row_count = max(0, source.data.count(b"\n") - SPARE_LINES)
    most_rows = 2 * math.sqrt(len(source.data))
    return row_count <= most_rows


def _plain_matrix(source: Source, base: Description, reading: Reading) -> Description | None:
    try:
        matrix = matrix_description(source, base, reading)
        if not _is_plain_matrix(source, matrix):
            return None
    except InputError:
        return None
    top = read_grid(source, matrix.layout)[0]
    is_from_pandas = top in (["", "0", "1"], ["", "0", "1", "2"])
    if is_from_pandas and text_matrix(source, matrix).values.diagonal().any():
        raise AmbiguousFile(source.name, "is this a matrix, or edges?", [AS_EDGES, AS_MATRIX])
    return matrix


def _plain_index(source: Source, base: Description, reading: Reading) -> Description | None:
    try:
        index = index_description(source, base, reading)
        pairs = read_pairs(source, replace(index, weighted=False))
    except InputError:
        return None
    # With fewer columns, they may be two or three edges with attributes.
    is_long = (pairs.sources != pairs.targets).sum() > 6
    return index if is_long and all(map(is_whole, pairs.names)) else None


def _grid_layout(source: Source, reading: Reading) -> Layout:
    layout = find_syntax(source, Layout(encoding=reading.encoding), reading.separator)
    grid = read_rows(source, layout)

    def is_title(row: list[str]) -> bool:
        first, *others = filter(None, row)
        is_full_width = len(grid[-1]) - len(row) in (0, 1)  # a header may lack its corner
        is_odd = not others or not is_full_width
        return len(row) == 1 or (is_odd and not is_number(first))

    titles = len(list(takewhile(is_title, grid[:-1][:MOST_TITLE_ROWS])))
    return replace(layout, titles=titles)


def matrix_description(source: Source, base: Description, reading: Reading) -> Description:
    layout = _grid_layout(source, reading)
    grid = read_grid(source, layout)
    top, *below = grid
    width = max(map(len, grid))
    lacks_corner = bool(below) and len(top) == width - 1
    corner, *names = ["", *top] if lacks_corner else top
    first_column = [row[0] for row in below]

    header = reading.header
    if header is None:
        is_from_pandas = width > 2 and counts_from(0, top)
        is_too_tall = len(below) == width  # for a square
        is_numbered = is_from_pandas if base.bipartite else is_too_tall
        has_words = not all(map(is_entry, names))
        header = is_numbered or has_words or _is_corner(corner, names, first_column)
    body = below if header else grid
    heads_row_names = not corner or (not is_entry(corner) and all(map(is_number, names)))
    is_too_wide = width == len(body) + 1 and not base.bipartite
    starts_with_words = not all(is_entry(row[0]) for row in body)
    row_names = (header and heads_row_names) or is_too_wide or starts_with_words

    layout = replace(layout, header=header, header_lacks_corner=lacks_corner)
    description = replace(base, format="matrix", layout=layout, row_names=row_names)
    if not (header and row_names) or set(first_column).isdisjoint(names):
        return description
    is_pivot = bool(corner) and is_number(names[0])  # its corner names the sources
    return replace(description, match_names=is_pivot or not _in_one_order(first_column, names))


def _is_corner(cell: str, names: Sequence[str], first_column: Sequence[str]) -> bool:
    """Whether the first cell stands between two lists of names, and is no entry or row's name."""
    if not cell:
        return all(names) and all(first_column)
    if is_entry(cell):
        return False
    return set(names) == set(first_column) or all(map(is_number, first_column))


def _in_one_order(rows: Sequence[str], columns: Sequence[str]) -> bool:
    """Whether the columns are merely numbered, or named as R does: X1 for 1, and dots for gaps."""
    one, other = ([re.sub(r"^X|\W", "", name) for name in side] for side in (rows, columns))
    numbers = [re.sub(r"^(V|x|Column)", "", name) for name in other]
    is_numbered = counts_from(0, numbers) or counts_from(1, numbers)
    if one == other:
        return True
    return is_numbered and len(one) == len(other) and set(one) != set(other)


def _is_plain_matrix(source: Source, description: Description) -> bool:
    """Whether it is named alike on both sides, or symmetric, or of 0 and 1."""
    top, *below = read_grid(source, description.layout)
    if len(below) > 2 and top[1:] == [row[0] for row in below]:
        return True  # even with a bad entry, which is then the error
    matrix = text_matrix(source, description)
    values, rows, columns = np.nan_to_num(matrix.values), matrix.row_names, matrix.column_names
    size, is_binary = len(values), bool(np.isin(values, (0, 1)).all())
    if named_ends(columns):
        return False
    if description.bipartite:
        return values.shape[1] > 2 and (is_binary or _is_sparse_throughout(matrix))
    if rows and set(rows) == set(columns):
        return size > 1
    may_be_pivot = description.match_names or any(map(is_number, set(rows).intersection(columns)))
    if may_be_pivot or values.shape != (size, size) or size < 3:
        return False
    if np.allclose(values, values.T, rtol=1e-6, atol=0):
        return size > 3 or len(set(values.diagonal())) == 1
    if rows and columns:
        return size > 3 and _in_one_order(rows, columns)
    return is_binary or (size > 3 and not values.diagonal().any())


def _is_sparse_throughout(matrix: TextMatrix) -> bool:
    """In an edge list, flags and features may be mostly 0, but not the two columns of ends."""
    values = np.nan_to_num(matrix.values)
    ends = values[:, :1] if matrix.row_names else values[:, :2]
    is_tall = len(values) > values.shape[1]
    may_be_edges = is_tall and not all(map(is_often_zero, ends.T))
    return is_often_zero(values) and not may_be_edges


def is_often_zero(values: Floats) -> bool:
    return bool((values == 0).mean() > OFTEN_ZERO)


def index_description(source: Source, base: Description, reading: Reading) -> Description:
    layout = _grid_layout(source, reading)
    grid = read_grid(source, layout)
    top, *below = grid
    header = reading.header
    if header is None:
        is_named = not top[0] or counts_from(0, top) or all(map(is_word, top))
        header = len(below) > 1 and is_named and is_number(below[0][-1])

    def starts_with_name(row: list[str]) -> bool:
        return len(row) > 1 and not is_number(row[0]) and is_number(row[1])

    has_corner = header and not top[0]
    row_names = has_corner or all(map(starts_with_name, below if header else grid))
    layout = replace(layout, header=header)
    return replace(base, format="edge-index", layout=layout, row_names=row_names)


def _list_layout(source: Source, reading: Reading) -> Layout:
    text, delimiter = source.text(reading.encoding), reading.separator
    if not delimiter and all(map(COLON_AFTER_VERTEX.match, first_lines(text))):
        delimiter = find_delimiter(source, COLON_AFTER_VERTEX.sub("", text))
    return find_syntax(source, Layout(encoding=reading.encoding, remarks=True), delimiter)


def list_description(source: Source, base: Description, reading: Reading) -> Description:
    start, advice = source.text(reading.encoding)[:5000], "write it again with write_graphml"
    if re.search(r"(?m)^\S+ \{.*\}$", start):
        raise source.error(f"this is networkx's multiline adjacency list; {advice}")
    layout = _list_layout(source, reading)
    rows = adjacency_rows(source, layout) or [[""]]
    is_from_networkx = "\n# GMT " in start
    if is_from_networkx and not _has_one_row_for_each(rows):
        raise source.error(f"networkx wrote names with spaces, which also separate them; {advice}")
    header = reading.header
    if header is None:
        header = _has_list_header(source, rows, is_from_networkx)
    if header:
        rows = rows[1:]
    return replace(
        base,
        layout=replace(layout, header=header),
        lists_in_cells=lists_in_cells(rows),
        first_row=None if base.bipartite else first_row_number(rows),
    )


def _has_one_row_for_each(rows: Rows) -> bool:
    heads = {row[0] for row in rows}
    return len(heads) == len(rows) and all(map(heads.issuperset, rows))


def _has_list_header(source: Source, rows: Rows, is_from_networkx: bool) -> bool:
    top, *below = rows
    if counts_from(0, top):  # pandas's numbers, or vertex 0 and its neighbours
        return len(top) > 2 and bool(below) and below[0][0] == "0"
    if not top[0]:
        return True
    are_new_words = all(map(is_word, top)) and all(map(set(top).isdisjoint, below))
    if not (below and are_new_words):
        return False
    if is_number(below[0][0]) or named_ends(top):
        return True
    if is_from_networkx:
        return False
    raise which(source, f"is {quoted(' '.join(top))} a header?", "header", IS_HEADER)


DESCRIBERS = {
    "matrix": matrix_description,
    "edge-index": index_description,
    "adjacency-list": list_description,
}


def first_row_number(rows: Rows) -> int | None:
    """0 or 1, where row i holds only the k neighbours of vertex i, as kNN searches give them."""
    if len({len(row) for row in rows}) != 1 or len({row[0] for row in rows}) == len(rows):
        return None
    if len(rows[0]) < 3 or not all(is_whole(cell) for row in rows for cell in row):
        return None
    numbers = np.array(rows, dtype=float)
    for first in (0, 1):
        # Exact duplicates aside, a search that leaves a row out of its own list does so always.
        row_numbers = np.arange(first, first + len(rows))
        listing_itself = (numbers == row_numbers[:, None]).any(axis=1).mean()
        is_consistent = listing_itself == 0 or listing_itself > 0.5
        if is_consistent and np.isin(numbers, [-1, *row_numbers]).all():  # -1 pads a short row
            return first
    return None


def lists_in_cells(rows: Rows) -> bool:
    """Whether second cells list vertices, as `1,2,3` or `[1, 2, 3]` do, rather than name one."""
    cells = [row[1] for row in rows[:SAMPLE] if len(row) == 2]
    lists = {cell: items for cell in cells if len(items := items_in(cell)) > 1}
    if not lists or 4 * len(lists) < len(cells) or any(len(row) > 2 for row in rows):
        return False
    heads = {row[0] for row in rows}
    are_heads = [item in heads for items in lists.values() for item in items]
    return heads.isdisjoint(lists) and 2 * sum(are_heads) > len(are_heads)


def explain_uneven_rows(source: Source, reading: Reading) -> None:
    """Raise a better error for a table that could not be cut, if its rows may be no edges."""
    layout = _list_layout(source, reading)
    rows = adjacency_rows(source, layout)
    refuse_names_with_spaces(source, layout, rows)
    heads = {row[0] for row in rows}
    has_row_for_each = len(rows) > 3 and len(heads) >= len(rows) - 1  # but for a header
    if has_row_for_each and sum(len(row) > 2 for row in rows) > 1:
        raise AmbiguousFile(source.name, LISTS, [AS_METIS, AS_LISTS])


def refuse_names_with_spaces(source: Source, layout: Layout, rows: Rows) -> None:
    """Two words that start one row, come later in another, and never part, are one name."""
    if layout.delimiter != SPACES:
        return
    rows = rows[:SAMPLE]
    neighbours = {pair for row in rows for pair in pairwise(["", *row, ""])}
    later = {pair for row in rows for pair in pairwise(row[1:])}
    for row in rows:
        if tuple(row[:2]) not in later or not is_word(row[0]):
            continue
        one, other = row[:2]
        after_one = {second for first, second in neighbours if first == one}
        before_other = {first for first, second in neighbours if second == other}
        if after_one == {other} or before_other == {one}:
            raise source.error(
                f"names such as {quoted(f'{one} {other}')} seem to hold spaces, which also "
                "separate them; put tabs or commas between names, or quote them"
            )
