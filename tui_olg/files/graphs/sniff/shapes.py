"""Tables that are not an edge a row: matrices, edge indices and adjacency lists."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np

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
from tui_olg.files.graphs.formats.matrices import TWO_KINDS, is_entry, text_matrix
from tui_olg.files.graphs.formats.readers import read_pairs
from tui_olg.files.questions import Alternative, AmbiguousFile, which
from tui_olg.files.reading_options import SPACES, Reading
from tui_olg.files.tables.cells import SAMPLE, counts_from, is_number, is_whole, is_word
from tui_olg.files.tables.rows import first_lines, read_rows
from tui_olg.files.tables.sniff.end_names import named_ends
from tui_olg.files.tables.sniff.layout import (
    IS_HEADER,
    MOST_TITLE_ROWS,
    find_delimiter,
    find_syntax,
)

Rows = Sequence[Sequence[str]]
SPARE_LINES = 100  # for titles and comments
MAKE_KNN = "if the rows are features, make a graph of them with `olg make knn`"
LISTS = "the rows seem to list a vertex and its neighbours"
AS_EDGES = Alternative("each row is an edge", {"format": "edge-list"})
AS_INDEX = Alternative("each column is an edge", {"format": "edge-index"})
AS_MATRIX = Alternative("it is an adjacency matrix", {"format": "matrix"})
AS_LISTS = Alternative("each row lists a vertex's neighbours", {"format": "adjacency-list"})
AS_METIS = Alternative("it is a METIS file", {"format": "metis"})
AS_TWO_KINDS = Alternative(TWO_KINDS, {"format": "matrix", "bipartite": True})


def plain_grid(source: Source, base: Description, reading: Reading) -> Description | None:
    """A matrix or an edge index that no edge list would look like."""
    # n rows of n cells take n² bytes, which spares a long edge list the rest.
    is_squat = max(0, source.data.count(b"\n") - SPARE_LINES) ** 2 <= 4 * len(source.data)
    is_wide = re.search(rb"(?m)^[^#%]([^,;\s]*[,;\t ]){3}", source.data[:9999])
    if not (is_squat or (base.bipartite and is_wide)):
        return None
    matrix = None
    with suppress(InputError):
        found = matrix_description(source, base, reading)
        matrix = found if _is_plain_matrix(source, found) else None
    if matrix:
        top = read_grid(source, matrix.layout)[0]
        is_from_pandas = top in (["", "0", "1"], ["", "0", "1", "2"])
        if is_from_pandas and text_matrix(source, matrix).values.diagonal().any():
            raise AmbiguousFile(source.name, "is this a matrix, or edges?", [AS_EDGES, AS_MATRIX])
        return matrix
    with suppress(InputError):
        index = index_description(source, base, reading)
        pairs = read_pairs(source, replace(index, weighted=False))
        # With fewer columns, they may be two or three edges with attributes.
        if (pairs.sources != pairs.targets).sum() > 6 and all(map(is_whole, pairs.names)):
            return index
    return None


def _grid_layout(source: Source, reading: Reading) -> Layout:
    layout = find_syntax(source, Layout(encoding=reading.encoding), reading.separator)
    grid = read_rows(source, layout)

    def is_title(row: list[str]) -> bool:
        first, *others = filter(None, row)
        is_odd = not others or not 0 <= len(grid[-1]) - len(row) <= 1
        return len(row) == 1 or (is_odd and not is_number(first))

    above = grid[:-1][:MOST_TITLE_ROWS]
    titles = next((at for at, row in enumerate(above) if not is_title(row)), len(above))
    return replace(layout, titles=titles)


def matrix_description(source: Source, base: Description, reading: Reading) -> Description:
    layout = _grid_layout(source, reading)
    top, *below = grid = read_grid(source, layout)
    width, first_column = max(map(len, grid)), [row[0] for row in below]
    lacks_corner = bool(below) and len(top) == width - 1
    corner, *names = ["", *top] if lacks_corner else top
    header = reading.header
    if header is None:
        is_named = all([*names, *first_column]) if not corner else not is_entry(corner)
        if corner and set(names) != set(first_column) and not all(map(is_number, first_column)):
            is_named = False  # it is the first row's name
        is_numbered = width > 2 and counts_from(0, top) if base.bipartite else len(below) == width
        header = is_named or is_numbered or not all(map(is_entry, names))
    has_corner = header and (not corner or (not is_entry(corner) and all(map(is_number, names))))
    is_too_wide = width == len(grid) - header + 1 and not base.bipartite
    row_names = has_corner or is_too_wide or not all(is_entry(row[0]) for row in grid[header:])
    layout = replace(layout, header=header, header_lacks_corner=lacks_corner)
    description = replace(base, format="matrix", layout=layout, row_names=row_names)
    if not (header and row_names) or set(first_column).isdisjoint(names):
        return description
    is_pivot = bool(corner) and is_number(names[0])  # its corner names the sources
    return replace(description, match_names=is_pivot or not _in_one_order(first_column, names))


def _in_one_order(rows: Sequence[str], columns: Sequence[str]) -> bool:
    """Whether the columns are merely numbered, or named as R does: X1 for 1, and dots for gaps."""
    one, other = ([re.sub(r"^X|\W", "", name) for name in side] for side in (rows, columns))
    numbers = [re.sub(r"^(V|x|Column)", "", name) for name in other]
    is_numbered = counts_from(0, numbers) or counts_from(1, numbers)
    return len(one) == len(other) and (one == other or (is_numbered and set(one) != set(other)))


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
    if description.bipartite:  # in an edge list, a second column of vertices is not mostly 0 and 1
        return values.shape[1] > 2 and bool(is_binary or (values == 0).mean() > 0.3)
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


def index_description(source: Source, base: Description, reading: Reading) -> Description:
    layout = _grid_layout(source, reading)
    top, *below = grid = read_grid(source, layout)
    header = reading.header
    if header is None:
        is_named = not top[0] or counts_from(0, top) or all(map(is_word, top))
        header = len(below) > 1 and is_named and is_number(below[0][-1])
    are_named = (row[1:] and not is_number(row[0]) and is_number(row[1]) for row in grid[header:])
    row_names = (header and not top[0]) or all(are_named)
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
    top, *below = rows = adjacency_rows(source, layout) or [[""]]
    heads = {row[0] for row in rows}
    if "\n# GMT " in start and (len(heads) < len(rows) or set().union(*rows) - heads):
        raise source.error(f"networkx wrote names with spaces, which also separate them; {advice}")
    header = reading.header
    if header is None and counts_from(0, top):  # pandas's numbers, or vertex 0 and its neighbours
        header = len(top) > 2 and bool(below) and below[0][0] == "0"
    elif header is None:
        is_new = bool(below) and all(map(is_word, top)) and all(map(set(top).isdisjoint, below))
        header = not top[0] or (is_new and (is_number(below[0][0]) or bool(named_ends(top))))
        if is_new and not header and "\n# GMT " not in start:
            raise which(source, f"is {quoted(' '.join(top))} a header?", "header", IS_HEADER)
    rows, layout = rows[header:], replace(layout, header=header)
    first_row = None if base.bipartite else first_row_number(rows)
    return replace(base, layout=layout, lists_in_cells=lists_in_cells(rows), first_row=first_row)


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
        own = (numbers == np.arange(first, first + len(rows))[:, None]).any(axis=1).mean()
        is_row = (numbers == -1) | ((numbers >= first) & (numbers < first + len(rows)))
        if is_row.all() and not 0 < own <= 0.5:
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
    has_row_for_each = len({row[0] for row in rows}) >= len(rows) - 1 > 2  # but for a header
    if has_row_for_each and sum(len(row) > 2 for row in rows) > 1:
        raise AmbiguousFile(source.name, LISTS, [AS_METIS, AS_LISTS])


def refuse_names_with_spaces(source: Source, layout: Layout, rows: Rows) -> None:
    """Two words that start one row, come later in another, and never part, are one name."""
    rows = rows[: SAMPLE if layout.delimiter == SPACES else 0]
    pairs = {pair for row in rows for pair in pairwise(["", *row, ""])}
    later = {pair for row in rows for pair in pairwise(row[1:])}
    for one, other in (row[:2] for row in rows if tuple(row[:2]) in later and is_word(row[0])):
        followers = {second for first, second in pairs if first == one}
        if followers == {other} or {first for first, second in pairs if second == other} == {one}:
            raise source.error(
                f"names such as {quoted(f'{one} {other}')} seem to hold spaces, which also "
                "separate them; put tabs or commas between names, or quote them"
            )
