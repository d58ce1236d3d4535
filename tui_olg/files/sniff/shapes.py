"""Tables that are not an edge a row: matrices, edge indices and adjacency lists."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise, zip_longest

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.files.cells import SAMPLE, all_numbers, counts_from, is_number, is_whole, present
from tui_olg.files.column import VERTEX_NAMES, Kind, named_ends, words_of
from tui_olg.files.description import Description, Layout
from tui_olg.files.formats.lists import COLON_AFTER_VERTEX, adjacency_rows, items_in, read_grid
from tui_olg.files.formats.matrices import TWO_KINDS, is_entry, text_matrix
from tui_olg.files.formats.pairs import is_mirrored
from tui_olg.files.formats.readers import read_pairs
from tui_olg.files.options import SPACES, Reading
from tui_olg.files.questions import Alternative, AmbiguousFile
from tui_olg.files.rows import first_lines, read_rows
from tui_olg.files.sniff import tables
from tui_olg.files.sniff.edges import headed_ends, is_forest
from tui_olg.files.source import Source
from tui_olg.files.table import Table

Rows = Sequence[Sequence[str]]
SPARE_LINES = 100  # for titles and comments
WIDE = 12  # columns, with no header to say what they are
MAKE_KNN = "if the rows are features, make a graph of them with `olg make knn`"
LISTS = "the rows seem to list a vertex and its neighbours"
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
    is_wide = re.search(rb"(?m)^[^#%]([^,;\s]*[,;\t ]){3}", source.data[:9999])
    if not (is_squat or (base.bipartite and is_wide)):
        return None
    grid: Rows = []
    try:
        grid = read_grid(source, _grid_layout(source, reading))
        matrix = matrix_description(source, base, reading)
    except InputError:
        if len(grid) > 3 and grid[0][1:] == [row[0] for row in grid[1:]]:
            raise  # named alike on both sides, it is a matrix with a bad entry
    else:
        if _is_plain_matrix(source, matrix):
            return matrix
    with suppress(InputError):
        index = index_description(source, base, reading)
        pairs = read_pairs(source, replace(index, weighted=False))
        rows, loops = len(grid) - index.layout.header, (pairs.sources == pairs.targets).sum()
        # With fewer columns, they may be two or three edges with attributes.
        is_long = len(pairs.sources) > 2 * rows and 2 * loops <= len(pairs.sources)
        is_both_ways = len(pairs.sources) > 3 and rows == 2 and not loops and is_mirrored(pairs)
        are_ids = len(pairs.names) > 2 and all(map(is_whole, pairs.names))
        if (is_long or is_both_ways) and are_ids:
            return index
    return None


def _grid_layout(source: Source, reading: Reading) -> Layout:
    layout = tables.find_syntax(source, Layout(encoding=reading.encoding), reading.separator)
    grid = read_rows(source, layout)

    def is_title(row: list[str]) -> bool:
        first, *others = filter(None, row)
        is_odd = not others or not 0 <= len(grid[-1]) - len(row) <= 1
        return len(row) == 1 or (is_odd and not is_number(first))

    above = grid[:-1][: tables.MOST_TITLE_ROWS]
    titles = next((at for at, row in enumerate(above) if not is_title(row)), len(above))
    return replace(layout, titles=titles)


def _is_header(top: Sequence[str], below: Rows, naming: Sequence[int] = ()) -> bool:
    columns = list(islice(zip_longest(*below[:SAMPLE], fillvalue=""), SAMPLE))
    return tables.is_header(top[:SAMPLE], columns, naming)


def matrix_description(source: Source, base: Description, reading: Reading) -> Description:
    layout = _grid_layout(source, reading)
    top, *below = grid = read_grid(source, layout)
    width = max(map(len, grid))
    lacks_corner = bool(below) and len(top) == width - 1
    corner, *names = [""] * lacks_corner + top
    header = reading.header
    if header is None:
        first_column = {row[0] for row in below}
        if is_entry(corner):
            is_named = not corner and all([*names, *first_column])
        else:
            is_named = set(names) == first_column or (width > 4 and _is_header(top, below, [0]))
        is_numbered = width > 2 and counts_from(0, top) if base.bipartite else len(below) == width
        header = is_named or is_numbered or not all(map(is_entry, names))
    has_corner = header and (not corner or (not is_entry(corner) and all(map(is_number, names))))
    is_too_wide = width == len(grid) - header + 1 and not base.bipartite
    row_names = has_corner or is_too_wide or not all(is_entry(row[0]) for row in grid[header:])
    layout = replace(layout, header=header, header_lacks_corner=lacks_corner)
    description = replace(base, format="matrix", layout=layout, row_names=row_names)
    matrix = text_matrix(source, description)
    rows, columns, shared = matrix.row_names, matrix.column_names, matrix.shared_names
    is_pivot = matrix.is_cross_table and bool(corner or not all(map(is_number, shared)))
    by_name = is_pivot or set(rows) == set(columns) or len(rows) != len(columns)
    return replace(description, match_names=bool(shared) and by_name)


def _is_plain_matrix(source: Source, description: Description) -> bool:
    """Whether it is symmetric, or of 0 and 1, or named on both sides."""
    matrix = text_matrix(source, description)
    values, rows, columns = np.nan_to_num(matrix.values), matrix.row_names, matrix.column_names
    size, is_binary = len(values), bool(np.isin(values, (0, 1)).all())
    if named_ends(columns):
        return False
    if description.bipartite:  # in an edge list, a second column of vertices is not mostly 0 and 1
        return values.shape[1] > 2 and bool(is_binary or (values == 0).mean() > 0.3)
    if rows and set(rows) == set(columns):
        return size > 1
    if matrix.is_cross_table and all(map(is_number, matrix.shared_names)):
        question = "the rows and the columns of this matrix share only some numbers"
        raise AmbiguousFile(source.name, question, [AS_MATRIX, AS_TWO_KINDS])
    if description.match_names or values.shape != (size, size) or size < 3:
        return matrix.is_cross_table
    if np.allclose(values, values.T, rtol=1e-6, atol=0):
        return size > 3 or len(set(values.diagonal())) == 1
    if rows and columns:  # R puts X before a name that is a number, and dots for spaces
        one, other = ([re.sub(r"^X|\W", "", name) for name in side] for side in (rows, columns))
        return size > 3 and (one == other or all(map(_SERIAL.fullmatch, columns)))
    return is_binary or (size > 3 and not values.diagonal().any())


def index_description(source: Source, base: Description, reading: Reading) -> Description:
    layout = _grid_layout(source, reading)
    top, *below = grid = read_grid(source, layout)
    header = reading.header
    if header is None:
        header = len(below) > 1 and _is_header(top, below, [1])
    are_named = (row[1:] and not is_number(row[0]) and is_number(row[1]) for row in grid[header:])
    row_names = (header and not top[0]) or all(are_named)
    layout = replace(layout, header=header)
    return replace(base, format="edge-index", layout=layout, row_names=row_names)


def list_description(source: Source, base: Description, reading: Reading) -> Description:
    text, delimiter = source.text(reading.encoding), reading.separator
    advice = "write it again with write_graphml"
    if re.search(r"(?m)^\S+ \{.*\}$", text[:5000]):
        raise source.error(f"this is networkx's multiline adjacency list; {advice}")
    if not delimiter and all(map(COLON_AFTER_VERTEX.match, first_lines(text))):
        delimiter = tables.find_delimiter(source, COLON_AFTER_VERTEX.sub("", text))
    layout = tables.find_syntax(source, replace(base.layout, remarks=True), delimiter)
    top, *below = rows = adjacency_rows(source, layout) or [[""]]
    heads = {row[0] for row in rows}
    if "\n# GMT " in text[:2000] and (len(heads) < len(rows) or set().union(*rows) - heads):
        raise source.error(f"networkx wrote names with spaces, which also separate them; {advice}")
    header = reading.header
    if header is None and counts_from(0, top):  # pandas's numbers, or vertex 0 and its neighbours
        header = len(top) > 2 and bool(below) and below[0][0] == "0"
    elif header is None:
        usual = VERTEX_NAMES | {"source", "neighbor", "neighbour", "neighbors", "neighbours"}
        is_usual = any(cell.isalpha() and not usual.isdisjoint(words_of(cell)) for cell in top)
        is_new = bool(below) and all(map(set(top).isdisjoint, below))
        header = not top[0] or (is_new and (is_usual or _is_header(top, below)))
    rows, layout = rows[header:], replace(layout, header=header)
    first_row = None if base.bipartite else first_row_number(rows)
    return replace(base, layout=layout, lists_in_cells=_lists_in_cells(rows), first_row=first_row)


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


def _lists_in_cells(rows: Rows) -> bool:
    """Whether second cells list vertices, as `1,2,3` or `[1, 2, 3]` do, rather than name one."""
    cells = [row[1] for row in rows[:SAMPLE] if len(row) == 2]
    lists = {cell: items for cell in cells if len(items := items_in(cell)) > 1}
    if not lists or 4 * len(lists) < len(cells) or any(len(row) > 2 for row in rows):
        return False
    heads = {row[0] for row in rows}
    are_heads = [item in heads for items in lists.values() for item in items]
    return heads.isdisjoint(lists) and 2 * sum(are_heads) > len(are_heads)


def check_shape(table: Table) -> None:
    """Ask if the table may be something other than an edge a row."""
    name, filled = table.source.name, [at for at in table.filled if not at.is_row_names]
    if len(filled) < 2:
        return
    first, second, *later = filled
    if not table.layout.header and all(re.match(r"[(\[][^)\]]*$", cell) for cell in first.spread):
        cause = f"{quoted(first.names[0])} is cut off inside its brackets"
        raise table.error(cause, "; remove them, or put names that have them in quotes", row=0)
    if not later:
        is_cut_at_comma = table.layout.delimiter == "," and all_numbers(second.cells)
        if is_cut_at_comma and all(re.fullmatch(r"\S+ \S+ \d+", at) for at in present(first.cells)):
            raise tables.separator_question(table.source, "is the comma a decimal mark?")
        may_be_lists = second.kind is Kind.TEXT and first.is_unique
        if may_be_lists and _lists_in_cells([*zip(first.names, second.names, strict=True)]):
            raise AmbiguousFile(name, LISTS, [AS_LISTS, AS_EDGES])
    if not later or any(len(ends[0].key) > 2 for ends in headed_ends(table)):
        return
    headings = {column.heading for column in filled}
    if any(len(headings & at.counts.keys()) >= max(3, len(table) / 2) for at in table.filled):
        advice = "give a matrix its names in the first row and column, and no other columns"
        raise AmbiguousFile(name, "its headings stand in a column too", [AS_EDGES], advice)
    if _is_all_numbers(table):
        are_ids = second.is_whole and 2 * len(second.counts) > len(table) > 7
        choices = [AS_LISTS] * are_ids + [AS_MATRIX, AS_TWO_KINDS, AS_EDGES]
        raise AmbiguousFile(name, "this looks like a matrix, not an edge list", choices, MAKE_KNN)
    # Looking at every row is slow, and most weights and times show at once that they are no ids.
    may_be_lists = later[0].kind not in (Kind.NUMBER, Kind.TIME) and all(
        3 * len(column.counts) >= len(first.spread) for column in (first, later[0])
    )
    cells = zip(*(column.cells for column in filled), strict=True)
    rows = [present(row) for row in islice(cells, None if may_be_lists else SAMPLE)]
    _refuse_names_with_spaces(table.source, table.layout, rows)
    is_weighted = len(later) == 1 and later[0].is_whole
    if _lists_neighbours(rows) and not (is_weighted and (len(rows) < 10 or is_forest(filled[:2]))):
        raise AmbiguousFile(name, LISTS, [AS_LISTS, AS_EDGES])


def _is_all_numbers(table: Table) -> bool:
    """Whether it is numbers throughout, and too square, too wide or too plain for edges."""
    first, *others = columns = table.filled
    if not all(all_numbers(column.cells) for column in others[: WIDE - 1]):
        return False
    if len(columns) >= WIDE or (first.is_row_names and len(others) > 4):
        return True
    if not all_numbers(first.cells) or len(others) == len(table):
        columns = others
    if min(len(columns), len(table)) < 3:
        return False
    diagonal = {column.cells[at].strip() for at, column in enumerate(columns[: len(table)])}
    is_square = len(columns) == len(table) and (len(table) > 5 or diagonal == {"0"})
    are_fractions = len(table) > 7 and all(column.kind is Kind.NUMBER for column in columns[:3])
    return is_square or are_fractions or all(at.counts.keys() <= {"0", "1"} for at in columns)


def explain_failure(source: Source, base: Description, reading: Reading) -> None:
    """Raise a better error for a table that could not be cut, if its rows may be no edges."""
    try:
        layout = list_description(source, base, reading).layout
    except InputError:
        return
    rows = adjacency_rows(source, layout)
    _refuse_names_with_spaces(source, layout, rows)
    if len(rows) > 3 and len(rows[0]) < 5 and str(len(rows) - 1) in rows[0]:
        as_metis = Alternative("it is a METIS file", {"format": "metis"})
        as_header = Alternative("an edge list follows", {"header": True})
        raise AmbiguousFile(source.name, "line 1 seems to count the rows", [as_metis, as_header])
    if _lists_neighbours(rows):
        raise AmbiguousFile(source.name, LISTS, [AS_LISTS])


def _lists_neighbours(rows: Rows) -> bool:
    """Whether the cells after the second are vertices too, and no row repeats one."""
    wide = [row for row in rows if len(row) > 2]
    repeating = sum(len(set(row[1:])) < len(row) - 1 for row in wide)
    if len(wide) < 2 or len(rows) < 4 or repeating > 0.02 * len(wide):
        return False
    heads, near = {row[0] for row in rows if row}, {cell for row in rows for cell in row[:2]}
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
        return among_near >= 0.95 and second <= heads and 2 * len(second.union(far)) > len(heads)
    is_simple = all(len(set(row)) == len(row) for row in wide)
    return len(rows) >= 20 and is_simple and first_row_number(rows) is not None


def _refuse_names_with_spaces(source: Source, layout: Layout, rows: Rows) -> None:
    """Two words that start one row, come later in another, and never part, are one name."""
    rows = rows[: SAMPLE if layout.delimiter == SPACES else 0]
    followers, leaders = defaultdict(set), defaultdict(set)
    for one, other in (pair for row in rows for pair in pairwise(["", *row, ""])):
        followers[one].add(other)
        leaders[other].add(one)
    later = {pair for row in rows for pair in pairwise(row[1:])}
    for one, other in (row[:2] for row in rows if len(row) > 2):
        inseparable = followers[one] == {other} or leaders[other] == {one}
        if inseparable and (one, other) in later and not is_number(one):
            raise source.error(
                f"names such as {quoted(f'{one} {other}')} seem to hold spaces, which also "
                "separate them; put tabs or commas between names, or quote them"
            )
