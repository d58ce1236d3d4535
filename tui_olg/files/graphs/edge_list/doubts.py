"""Checking a reading before believing it. What is plainly wrong stops; what is doubtful warns."""

from itertools import islice

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Note, warning
from tui_olg.base.text import quoted
from tui_olg.files.advice import AS_BIPARTITE, Misreading, Way
from tui_olg.files.graphs.adjacency_list import first_row_number, list_rows, lists_in_cells
from tui_olg.files.graphs.edge_list.shapes import (
    is_count_line,
    is_matrix,
    lists_neighbours,
    name_with_space,
)
from tui_olg.files.options import NAMED_DELIMITERS, SPACES, Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import (
    SAMPLE,
    all_different,
    all_numbers,
    are_times,
    holds_fractions,
    present,
)
from tui_olg.files.tables.headings import named_ends
from tui_olg.files.tables.reader import open_rows
from tui_olg.files.tables.table import Table
from tui_olg.graph.graph import Graph

SLIVER, FEWEST_FOR_SLIVER = 0.1, 30
WIDE = 12  # columns, with no header to say what they are
LISTS = "the rows seem to list a vertex and its neighbours"
AS_LISTS = Way({"format": "adjacency-list"})
OR_COLUMNS = "if it is an edge list, name its --columns"


def check_shape(table: Table, reading: Reading) -> None:
    """Stop if the table is something other than an edge a row."""
    if table.header and named_ends(table.header):
        return
    filled = table.filled()
    if table.header is None and len(filled) > 1:
        _refuse_wrong_separator(table, filled, reading)
    if len(filled) == 2 and not reading.format:
        heads, cells = (table.columns[at] for at in filled)
        if all_different(heads) and lists_in_cells(heads, cells[:SAMPLE]):
            raise Misreading(table.error(LISTS), [AS_LISTS], OR_COLUMNS)
    if table.header is None and reading.header is None:
        _check_first_row(table)
    if len(filled) < 3 or reading.format:
        return
    _check_lists(table, [table.columns[at] for at in filled])
    if is_matrix(table):
        as_matrix = {"format": "matrix"}
        ways = [Way(as_matrix), Way(as_matrix | dict(AS_BIPARTITE.options), AS_BIPARTITE.when)]
        raise Misreading(table.error("this is a matrix, not an edge list"), ways, OR_COLUMNS)
    _check_measurements(table, filled)


def explain_failure(source: Source, text: str, reading: Reading, failure: InputError) -> InputError:
    """A better account of a table that could not be read, if its rows are no edges."""
    if isinstance(failure, Misreading) or reading.format:
        return failure
    try:
        rows = list_rows(source, text, reading)
        by_spaces = open_rows(source, text, reading.separator).delimiter == SPACES
    except InputError:
        return failure
    if by_spaces:
        _refuse_names_with_spaces(source, rows[:SAMPLE])
    counts_rows = len(rows) > 3 and 1 < len(rows[0]) < 5 and rows[0][0] == str(len(rows) - 1)
    if counts_rows and len({len(row) for row in rows[1:]}) > 2:
        cause = source.error("the first line counts the rows, as in a METIS file")
        return Misreading(cause, [Way({"format": "metis"})], "but it is no sound one")
    if lists_neighbours(rows):
        return Misreading(source.error(LISTS), [AS_LISTS], OR_COLUMNS)
    if len(rows) > 2 and str(len(rows) - 1) in rows[0] and all_numbers(rows[0]):
        cause = InputError(f"{failure}\nThe first row may be counts")
        return Misreading(cause, [Way({"header": True})])
    return failure


def sliver_warnings(graph: Graph) -> list[Note]:
    """Columns that are not the ends give many small stars."""
    sizes = np.bincount(graph.components)
    linked = int(sizes[sizes > 1].sum())
    if linked < FEWEST_FOR_SLIVER or sizes[0] >= SLIVER * linked:
        return []
    share = f"{sizes[0]:,} of {linked:,} linked vertices"
    return [warning(f"the largest component has only {share}; are the right columns the ends?")]


def _check_lists(table: Table, columns: list[list[str]]) -> None:
    could_be_lists = all_different(columns[0]) or (len(columns) > 3 and all_numbers(columns[3]))
    # Looking at every row is slow, and most weights and times show at once that they are no ids.
    is_varied = 3 * len(set(columns[2][:SAMPLE])) >= len(set(columns[1][:SAMPLE]))
    could_be_lists &= is_varied and not (holds_fractions(columns[2]) or are_times(columns[-1]))
    cells = islice(zip(*columns, strict=True), None if could_be_lists else SAMPLE)
    rows = [list(filter(None, map(str.strip, row))) for row in cells]
    if table.delimiter == SPACES:
        _refuse_names_with_spaces(table.source, rows[:SAMPLE])
    if could_be_lists and lists_neighbours(rows):
        if len(columns) > 3 or not all_numbers(columns[2]):
            raise Misreading(table.error(LISTS), [AS_LISTS], OR_COLUMNS)
        doubtful = len(rows) >= 10  # or else it has one weighted edge for each vertex
    else:
        doubtful = is_varied and _like_nearest_neighbours(columns)
    if doubtful and table.header is None:
        table.notes.append(warning(f"{LISTS}; if so, add {AS_LISTS}"))


def _like_nearest_neighbours(columns: list[list[str]]) -> bool:
    """Whether every cell is a row's number, and each column draws on most of them."""
    count = len(columns[0])
    if count < 20 or any(3 * len(set(column[:SAMPLE])) < min(count, SAMPLE) for column in columns):
        return False
    if not all(cell.isdecimal() and int(cell) <= count for cell in present(columns[-1])):
        return False
    rows = [list(map(str.strip, row)) for row in zip(*columns, strict=True)]
    if any(len(set(row)) < len(row) for row in rows) or first_row_number(rows) is None:
        return False
    return len({cell for row in rows for cell in row}) >= 0.75 * count


def _check_measurements(table: Table, filled: list[int]) -> None:
    columns = [table.columns[at] for at in filled]
    if len(table) < 8 or not all(map(all_numbers, columns[:-1])):
        return
    advice = "make a graph of them with `olg make knn`"
    fractions = list(map(holds_fractions, columns[:3]))
    is_wide = len(columns) >= WIDE and table.header is None
    if all(fractions) or (is_wide and any(fractions[:2])):
        cause = table.error("these are measurements, not edges")
        raise Misreading(cause, (), f"{advice}, or {OR_COLUMNS}")
    if is_wide:
        doubt = f"each row has {len(columns):,} numbers, and only three are used"
        table.notes.append(warning(f"{doubt}; if they are features, {advice}"))


def _check_first_row(table: Table) -> None:
    top = list(filter(None, table.top_names))
    if len(top) == 2 and is_count_line(top, table):
        cause = f"line {table.top.line} seems to count the vertices and the edges"
        ends = (table.columns[at][1:] for at in table.filled()[:2])
        if not any(max(top, key=int) in map(str.strip, column) for column in ends):
            raise Misreading(table.error(cause), [Way({"header": True})], "put # before it")
        table.notes.append(warning(f"{cause}; if so, add --header"))


def _refuse_names_with_spaces(source: Source, rows: list[list[str]]) -> None:
    if name := name_with_space(rows):
        cause = f"names such as {quoted(name)} seem to hold spaces, which also separate them"
        raise Misreading(source.error(cause), (), "put tabs or commas between names, or quote them")


def _refuse_wrong_separator(table: Table, filled: list[int], reading: Reading) -> None:
    first, second = (present(table.columns[at]) for at in filled[:2])
    if not first:
        return
    if all(name[0] in "([" and name[-1] not in ")]" for name in first):
        cause = table.error(f"{quoted(first[0])} is cut off inside its brackets", 0)
        ways = [Way({"delimiter": name}) for name in NAMED_DELIMITERS]
        raise Misreading(cause, ways, "remove the brackets, or put names that have them in quotes")
    # As in `a b 1,5`, cut at its decimal comma.
    two_words = all(len(name.split()) > 1 for name in first)
    is_guess = table.delimiter != SPACES and not reading.delimiter
    if two_words and len(filled) == 2 and is_guess and all_numbers(second):
        raise table.error(
            f"is {quoted(first[0])} one name or two? Say what separates the names with --delimiter",
            0,
        )
