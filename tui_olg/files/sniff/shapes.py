"""Tables that are not an edge a row: matrices, edge indices, adjacency lists and arrays."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise, zip_longest
from typing import Any

import numpy as np
from scipy import sparse

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.files.cells import SAMPLE, all_numbers, counts_from, is_number, is_whole, present
from tui_olg.files.column import VERTEX_NAMES, Kind, named_ends, words_of
from tui_olg.files.description import Description
from tui_olg.files.formats.lists import COLON_AFTER_VERTEX, adjacency_rows, items_in, read_grid
from tui_olg.files.formats.matrices import TWO_KINDS, TextMatrix, is_entry, text_matrix
from tui_olg.files.formats.pairs import is_mirrored
from tui_olg.files.formats.readers import read_pairs
from tui_olg.files.options import SPACES, Reading
from tui_olg.files.questions import Alternative, AmbiguousFile
from tui_olg.files.rows import first_lines, read_rows, split
from tui_olg.files.sniff.edges import headed_ends, is_forest
from tui_olg.files.sniff.tables import (
    MOST_TITLE_ROWS,
    find_delimiter,
    find_syntax,
    is_header,
    separator_question,
)
from tui_olg.files.source import Source
from tui_olg.files.table import Table

Rows = Sequence[Sequence[str]]
SPARE_LINES = 100  # for titles and comments
WIDE = 12  # columns, with no header to say what they are
MAKE_KNN = "if the rows are features, make a graph of them with `olg make knn`"
AS_EDGES = Alternative("each row is an edge", {"format": "edge-list"})
AS_INDEX = Alternative("each column is an edge", {"format": "edge-index"})
AS_MATRIX = Alternative("it is an adjacency matrix", {"format": "matrix"})
AS_LISTS = Alternative("each row lists a vertex's neighbours", {"format": "adjacency-list"})
AS_TWO_KINDS = Alternative(TWO_KINDS, {"format": "matrix", "bipartite": True})
_SERIAL = re.compile(r"(?:V|X|x|Column|\[,)?([0-9]{1,9})\]?")  # what programs call unnamed columns


def plain_grid(source: Source, base: Description, reading: Reading) -> Description | None:
    """A matrix or an edge index that no edge list would look like."""
    # n rows of n cells take n² bytes, which spares a long edge list the rest.
    is_squat = max(0, source.data.count(b"\n") - SPARE_LINES) ** 2 <= 4 * len(source.data)
    if not is_squat:
        lines = first_lines(source.text(reading.encoding))[:MOST_TITLE_ROWS]
        if not (reading.bipartite and any(len(re.split("[,;\t ]", line)) > 3 for line in lines)):
            return None
    try:
        grid = read_grid(source, grid_description(source, base, reading).layout)
    except InputError:
        return None
    try:
        description = matrix_description(source, base, reading)
        matrix = text_matrix(source, description)
        is_matrix = _is_plain_matrix(matrix, description)
    except InputError:
        is_matrix = False
        if len(grid) > 3 and grid[0][1:] == [row[0] for row in grid[1:]]:
            raise  # named alike on both sides, it is a matrix with a bad entry
    if is_matrix:
        is_pivot = description.match_names and set(matrix.row_names) != set(matrix.column_names)
        if is_pivot and reading.bipartite is None and all(map(is_number, matrix.shared_names)):
            question = "the rows and the columns of this matrix share only some numbers"
            raise AmbiguousFile(source.name, question, [AS_MATRIX, AS_TWO_KINDS])
        return description
    with suppress(InputError):
        description = index_description(source, base, reading)
        rows = [row[description.row_names :] for row in grid[description.layout.header :]]
        if len(rows) in (2, 3) and len(rows[0]) > 3 and all(map(is_whole, rows[0] + rows[1])):
            pairs = read_pairs(source, replace(description, weighted=False))
            loops = (pairs.sources == pairs.targets).mean()
            # With fewer columns, they may be two or three edges with attributes.
            is_long = len(rows[0]) > 2 * len(rows) and loops <= 0.5
            if is_long or (len(rows) == 2 and not loops and is_mirrored(pairs)):
                return description
    return None


def grid_description(source: Source, base: Description, reading: Reading) -> Description:
    layout = find_syntax(source, base.layout, reading.separator)
    grid = read_rows(source, layout)

    def is_title(row: list[str]) -> bool:
        first, *others = filter(None, row)
        is_odd = not others or not 0 <= len(grid[-1]) - len(row) <= 1
        return len(row) == 1 or (is_odd and not is_number(first))

    above = grid[:-1][:MOST_TITLE_ROWS]
    titles = next((at for at, row in enumerate(above) if not is_title(row)), len(above))
    return replace(base, layout=replace(layout, titles=titles))


def _columns(rows: Rows) -> list[Sequence[str]]:
    return list(islice(zip_longest(*rows[:SAMPLE], fillvalue=""), SAMPLE))


def matrix_description(source: Source, base: Description, reading: Reading) -> Description:
    base = grid_description(source, base, reading)
    top, *below = grid = read_grid(source, base.layout)
    width = max(map(len, grid))
    lacks_corner = bool(below) and len(top) == width - 1
    top = [""] * lacks_corner + top
    header = reading.header
    if header is None:
        has_corner = not is_entry(top[0]) or (not top[0] and all(row[0] for row in below))
        is_named = (
            has_corner
            and all(top[1:])
            and (
                not top[0]
                or set(top[1:]) == {row[0] for row in below}
                or (width > 4 and is_header(top, _columns(below), [0]))
            )
        )
        is_numbered = width > 2 and counts_from(0, top) if base.bipartite else len(below) == width
        header = is_named or is_numbered or not all(map(is_entry, top[1:]))
    body = grid[header:]
    row_names = (
        (header and (not top[0] or (not is_entry(top[0]) and all(map(is_number, top[1:])))))
        or not all(is_entry(row[0]) for row in body)
        or (width == len(body) + 1 and not base.bipartite)
    )
    layout = replace(base.layout, header=header, header_lacks_corner=lacks_corner)
    description = replace(base, format="matrix", layout=layout, row_names=row_names)
    matrix = text_matrix(source, description)
    rows, columns, shared = matrix.row_names, matrix.column_names, matrix.shared_names
    is_named = (row_names and bool(top[0])) or not all(map(is_number, shared))
    is_alike = set(rows) == set(columns) or len(rows) != len(columns)
    return replace(
        description, match_names=bool(shared) and (is_alike or (is_named and matrix.is_cross_table))
    )


def _is_plain_matrix(matrix: TextMatrix, description: Description) -> bool:
    """Whether it is symmetric, or of 0 and 1, or named on both sides."""
    values, rows, columns = np.nan_to_num(matrix.values), matrix.row_names, matrix.column_names
    size, is_binary = len(values), bool(np.isin(values, (0, 1)).all())
    if named_ends(columns):
        return False
    if description.bipartite:  # in an edge list, a second column of vertices is not mostly 0 and 1
        return values.shape[1] > 2 and bool(is_binary or (values == 0).mean() > 0.3)
    if rows and set(rows) == set(columns):
        return size > 1
    if description.match_names:
        return matrix.is_cross_table
    if values.shape != (size, size) or size < 3:
        return False
    if np.allclose(values, values.T, rtol=1e-6, atol=0):
        return size > 3 or len(set(values.diagonal())) == 1
    if rows and columns:  # R puts X before a name that is a number, and dots for spaces
        one, other = ([re.sub(r"^X|\W", "", name) for name in side] for side in (rows, columns))
        return size > 3 and (one == other or all(map(_SERIAL.fullmatch, columns)))
    return is_binary or (size > 3 and not values.diagonal().any())


def index_description(source: Source, base: Description, reading: Reading) -> Description:
    base = grid_description(source, base, reading)
    top, *below = read_grid(source, base.layout)
    header = reading.header
    if header is None:
        header = len(below) > 1 and is_header(top[:SAMPLE], _columns(below), [1])
    rows = below if header else [top, *below]
    row_names = (header and not top[0]) or all(
        len(row) > 1 and not is_number(row[0]) and is_number(row[1]) for row in rows
    )
    layout = replace(base.layout, header=header)
    return replace(base, format="edge-index", layout=layout, row_names=row_names)


def list_description(source: Source, base: Description, reading: Reading) -> Description:
    text = source.text(reading.encoding)
    if re.search(r"(?m)^\S+ \{.*\}$", text[:5000]):
        raise source.error(
            "this is networkx's multiline adjacency list; convert it with "
            "read_multiline_adjlist and write_graphml"
        )
    delimiter = reading.separator
    if not delimiter and all(map(COLON_AFTER_VERTEX.match, first_lines(text))):
        delimiter = find_delimiter(source, COLON_AFTER_VERTEX.sub("", text))
    layout = find_syntax(source, replace(base.layout, remarks=True), delimiter)
    rows = adjacency_rows(source, layout)
    if not rows:
        raise source.error("the file is empty, apart from comments")
    heads = {row[0] for row in rows}
    if "\n# GMT " in text[:2000] and not (
        len(heads) == len(rows) and all(map(heads.issuperset, rows))
    ):
        raise source.error(
            "networkx wrote names with spaces here, and spaces also separate them; "
            "write it again with write_graphml"
        )
    top, *below = rows
    header = reading.header
    if header is None:
        usual = VERTEX_NAMES | {"source", "neighbor", "neighbour", "neighbors", "neighbours"}
        is_usual = any(cell.isalpha() and not usual.isdisjoint(words_of(cell)) for cell in top)
        is_new = all(set(top).isdisjoint(row) for row in below)
        is_unlike = is_header(top, _columns(below))
        if counts_from(0, top):  # pandas's numbers, or else vertex 0 and its neighbours
            header = len(top) > 2 and bool(below) and below[0][0] == "0"
        else:
            header = bool(below) and (not top[0] or (is_new and (is_usual or is_unlike)))
    rows = rows[header:]
    return replace(
        base,
        format="adjacency-list",
        layout=replace(layout, header=header),
        lists_in_cells=_has_lists_in_cells(rows),
        first_row=None if base.bipartite else first_row_number(rows),
    )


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


def _has_lists_in_cells(rows: Rows) -> bool:
    """Whether second cells list vertices, as `1,2,3` or `[1, 2, 3]` do, rather than name one."""
    cells = [row[1] for row in rows[:SAMPLE] if len(row) == 2]
    lists = {cell: items for cell in cells if len(items := items_in(cell)) > 1}
    if not lists or 4 * len(lists) < len(cells) or any(len(row) > 2 for row in rows):
        return False
    heads = {row[0] for row in rows}
    are_heads = [item in heads for items in lists.values() for item in items]
    return heads.isdisjoint(lists) and 2 * sum(are_heads) > len(are_heads)


def check_shape(table: Table, reading: Reading) -> None:
    """Ask if the table may be something other than an edge a row."""
    source, filled = table.source, [at for at in table.filled if not at.is_row_names]
    if len(filled) < 2:
        return
    if not table.layout.header and not reading.delimiter:
        _check_separator(table)
    if reading.format:
        return
    first, second, *later = filled
    if not later and not _is_like_matrix(table):
        may_be_lists = first.is_unique and second.kind is Kind.TEXT
        if may_be_lists and _has_lists_in_cells([*zip(first.names, second.names, strict=True)]):
            raise _as_lists(source)
        return
    if any(len(pair[0].key) > 2 for pair in headed_ends(table)):
        return
    if _is_like_matrix(table):
        is_ids = second.is_whole and 2 * len(second.counts) > len(table) > 7
        question = "this looks like a matrix, not an edge list"
        raise AmbiguousFile(
            source.name,
            question,
            [AS_LISTS] * is_ids + [AS_MATRIX, AS_TWO_KINDS, AS_EDGES],
            MAKE_KNN,
        )
    is_wide = len(filled) >= WIDE and not table.layout.header and all_numbers(filled[-2].cells)
    if is_wide or (len(table) > 7 and all(column.kind is Kind.NUMBER for column in filled[:3])):
        question = "these look like measurements, not edges"
        choices = [AS_LISTS, AS_EDGES] if second.is_whole else [AS_EDGES]
        raise AmbiguousFile(source.name, question, choices, MAKE_KNN)
    # Looking at every row is slow, and most weights and times show at once that they are no ids.
    is_varied = 3 * len(later[0].counts) >= len(second.counts)
    could_be_lists = is_varied and later[0].kind not in (Kind.NUMBER, Kind.TIME)
    could_be_lists &= first.is_unique or 3 * len(first.counts) >= len(first.spread)
    cells = islice(
        zip(*(column.cells for column in filled), strict=True), None if could_be_lists else SAMPLE
    )
    rows = [list(filter(None, map(str.strip, row))) for row in cells]
    if table.layout.delimiter == SPACES:
        _refuse_names_with_spaces(source, rows[:SAMPLE])
    is_weighted = len(later) == 1 and later[0].is_whole
    if (
        could_be_lists
        and _lists_neighbours(rows)
        and not (is_weighted and (len(rows) < 10 or is_forest(filled[:2])))
    ):
        raise _as_lists(source)


def explain_failure(source: Source, base: Description, reading: Reading) -> None:
    """Raise a better error for a table that could not be cut, if its rows may be no edges."""
    try:
        layout = list_description(source, base, reading).layout
    except InputError:
        return
    rows = adjacency_rows(source, layout)
    top, widths = rows[0], {len(row) for row in rows[1:]}
    if layout.delimiter == SPACES:
        _refuse_names_with_spaces(source, rows[:SAMPLE])
    if len(rows) > 3 and all_numbers(top) and str(len(rows) - 1) in top and len(top) < 5:
        choices = [
            Alternative("it is a METIS file", {"format": "metis"}),
            Alternative("an edge list follows", {"header": True}),
        ]
        raise AmbiguousFile(source.name, "line 1 seems to count the rows", choices)
    if len(widths) > 1 and _lists_neighbours(rows):
        raise _as_lists(source)


def _as_lists(source: Source) -> AmbiguousFile:
    question = "the rows seem to list a vertex and its neighbours"
    return AmbiguousFile(source.name, question, [AS_LISTS, AS_EDGES])


def _lists_neighbours(rows: Rows) -> bool:
    """Whether the cells after the second are vertices too, and no row repeats one."""
    wide = [row for row in rows if len(row) > 2]
    if len(wide) < 2 or len(rows) < 4:
        return False
    if sum(len(set(row[1:])) < len(row) - 1 for row in wide) > 0.02 * len(wide):
        return False
    heads, near = {row[0] for row in rows}, {cell for row in rows for cell in row[:2]}
    far = [cell for row in wide for cell in row[2:]]
    among_near = sum(cell in near for cell in far) / len(far)
    one_row_each = len(heads) >= len(rows) - 1  # but for a header
    widths = Counter(map(len, rows[1:]))
    if widths.total() - max(widths.values()) > 1:
        if max(widths) == 3:  # or else some edges lack their weight
            return one_row_each and near.union(far) <= heads
        return one_row_each and (among_near >= 0.3 or len(widths) > 3)
    # In rows of one length, weights and times may fall among the ids by chance, but are not
    # spread over them as the second column is.
    _, second, *later = (set(column) for column in zip(*wide, strict=False))
    if min(map(len, later)) < max(3, 0.6 * len(second)):
        return False
    if one_row_each:
        are_linked_to = 2 * len(heads & second.union(*later)) > len(heads)
        return among_near >= 0.95 and are_linked_to and second <= heads
    is_simple = all(len(set(row)) == len(row) for row in wide)
    return len(rows) >= 20 and is_simple and first_row_number(rows) is not None


def _is_like_matrix(table: Table) -> bool:
    first, *others = columns = table.filled
    headings = [column.heading for column in others]
    if not all(all_numbers(column.cells) for column in others):
        return False
    if headings == first.names or (first.is_row_names and len(others) > 4):
        return True
    if table.layout.header and len(others) > 3 and all_numbers(list(filter(None, headings))):
        return True
    if not all_numbers(first.cells) or len(others) == len(table):
        columns = others
    if len(columns) < 3 or len(table) < 3:
        return False
    if len(columns) == len(table):
        diagonal = {column.cells[at].strip() for at, column in enumerate(columns)}
        if len(table) > 5 or diagonal == {"0"}:
            return True
    return all(column.counts.keys() <= {"0", "1"} for column in columns)


def _refuse_names_with_spaces(source: Source, rows: Rows) -> None:
    """Two words that start one row, come later in another, and never part, are one name."""
    followers, leaders = defaultdict(set), defaultdict(set)
    for row in rows:
        for one, other in pairwise(["", *row, ""]):
            followers[one].add(other)
            leaders[other].add(one)
    later = {pair for row in rows for pair in pairwise(row[1:])}
    for one, other in (row[:2] for row in rows if len(row) > 2):
        inseparable = followers[one] == {other} or leaders[other] == {one}
        if inseparable and (one, other) in later and not is_number(one):
            cause = (
                f"names such as {quoted(f'{one} {other}')} hold spaces, which also separate them"
            )
            raise AmbiguousFile(
                source.name, cause, [], "put tabs or commas between names, or quote them"
            )


def _check_separator(table: Table) -> None:
    first, second = (present(column.cells) for column in table.filled[:2])
    if first and all(name[0] in "([" and name[-1] not in ")]" for name in first):
        advice = "remove the brackets, or put names that have them in quotes"
        raise AmbiguousFile(
            table.source.name, f"{quoted(first[0])} is cut off inside its brackets", [], advice
        )
    # As in `a b 1,5`, cut at its decimal comma.
    has_two_words = first and all(len(split(name, SPACES)) > 1 for name in first)
    if (
        has_two_words
        and table.layout.delimiter == ","
        and len(table.filled) == 2
        and all_numbers(second)
    ):
        raise separator_question(table.source, f"is {quoted(first[0])} one name or two?")


def array_format(source: Source, array: Any, reading: Reading) -> str:
    height, width = array.shape
    if sparse.issparse(array) or height == width > 3 or array.dtype.kind == "b":
        return "matrix"
    if reading.columns or (width in (2, 3) and height not in (2, 3)) or (height, width) == (3, 2):
        return "edge-list"
    if height in (2, 3) and width > 3:
        return "edge-index"
    if reading.bipartite or (height == width and (array == array.T).all()):
        return "matrix"
    choices = [AS_EDGES, AS_INDEX, AS_MATRIX]
    if min(height, width) > 3:
        choices = [AS_LISTS, AS_TWO_KINDS] if (array == 0).mean() > 0.3 else [AS_LISTS]
    question = f"an array of shape {array.shape} is not plainly edges or a matrix"
    raise AmbiguousFile(source.name, question, choices, MAKE_KNN)
