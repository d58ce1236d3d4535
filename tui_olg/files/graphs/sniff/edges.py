"""The columns of an edge list, or a question if they are in doubt or it may be no edge list."""

import re
from collections.abc import Sequence

from tui_olg.base.messages import Flag, Message
from tui_olg.base.text import quoted
from tui_olg.files.graphs.sniff import shapes
from tui_olg.files.graphs.sniff.ends import (
    MOST_COLUMNS,
    Ends,
    are_lettered,
    headed_pairs,
    is_forest,
    naming_pairs,
    overlap,
    possible_ends,
)
from tui_olg.files.graphs.sniff.weights import check_weight, find_weight
from tui_olg.files.questions import Alternative, AmbiguousFile
from tui_olg.files.reading_options import Reading
from tui_olg.files.tables.cells import SAMPLE, all_numbers, present
from tui_olg.files.tables.column import MOST_COUNTED, Kind, TableColumn
from tui_olg.files.tables.sniff.layout import separator_question
from tui_olg.files.tables.table import Table

MOST_PAIRS = 3  # that a question offers


def edge_columns(table: Table, reading: Reading) -> list[TableColumn]:
    """The source, the target and any weight."""
    if reading.columns:
        chosen = table.chosen(reading.columns, "columns")
        return chosen[:2] if reading.unweighted else chosen
    if len(table.filled) < 2 or (len(table.filled) == 2 and "weight" in table.keys[:2]):
        cause = "no edges: a row needs two names, separated by a comma, tab, semicolon or space, "
        raise table.error(cause, "or as ", Flag("delimiter"), " says", row=0)
    key, columns = _naming_columns(table)
    if not reading.format:
        _check_cells(table, columns)
        _check_shape(table, columns, reading)
    ends, *rivals = possible_ends(table, columns, bool(reading.bipartite))
    if key and not headed_pairs(table) and overlap((key, ends[0])) > overlap(ends):
        rivals.append((key, ends[0]))  # as in id,parent_id,size
    if rivals:
        is_likeliest = table.layout.header and ends[0].kind is Kind.TEXT
        pairs = [ends, *rivals] if is_likeliest else [*rivals[: MOST_PAIRS - 1], ends]
        raise _question(table, reading, "which two columns hold the ends?", pairs)
    dated = [end for end in ends if end.kind is Kind.TIME and not all_numbers(end.cells)]
    if len(dated) == 1 and not reading.bipartite:
        raise _question(table, reading, f"{dated[0]} holds times; is it an end?", [ends])
    if reading.unweighted:
        return list(ends)
    weight = find_weight(table, ends)
    is_settled = reading.unweighted is False or reading.distances or table.layout.attributes
    if not is_settled:
        check_weight(table, ends, weight)
    return [*ends, weight] if weight else list(ends)


def _naming_columns(table: Table) -> tuple[TableColumn | None, list[TableColumn]]:
    """A first column that may number the edges, and those that the header allows to be ends."""
    columns = table.filled
    while len(columns) > 2 and columns[0].is_row_names:
        del columns[0]
    unmeasured = [each for each in columns if each.role in (None, "id") and each.key != "w"]
    if len(unmeasured) > 1:
        columns = unmeasured
    first, *others = columns
    is_key = len(others) > 1 and first.key in ("id", "index") and first.is_unique
    return (first, others) if is_key else (None, columns)


def _check_cells(table: Table, columns: list[TableColumn]) -> None:
    """Stop if the separator seems to have cut names apart, or left several in one cell."""
    first, second, *later = columns
    if not table.layout.header and all(re.match(r"[(\[][^)\]]*$", cell) for cell in first.spread):
        cause = f"{quoted(first.names[0])} is cut off inside its brackets"
        raise table.error(cause, "; remove them, or put names that have them in quotes", row=0)
    if not later and all(re.fullmatch(r"\S+ \S+ \d+", cell) for cell in first.spread):
        raise separator_question(table.source, "is the comma a decimal mark?")
    may_be_lists = not later and second.kind is Kind.TEXT and first.is_unique
    if may_be_lists and shapes.lists_in_cells([*zip(first.names, second.names, strict=True)]):
        raise AmbiguousFile(table.source.name, shapes.LISTS, [shapes.AS_LISTS, shapes.AS_EDGES])
    if later and not table.layout.header:
        shapes.refuse_names_with_spaces(table.source, table.layout, _first_rows(columns))


def _check_shape(table: Table, columns: list[TableColumn], reading: Reading) -> None:
    """Ask about a wide table, unless its header names the ends. x1 and x2 may be features."""
    is_named = any(len(source.key) > 2 for source, _ in headed_pairs(table))
    if len(columns) < 3 or is_named or are_lettered(columns):
        return
    first_two, pairs = (columns[0], columns[1]), naming_pairs(columns)
    if _lists_neighbours(table, columns):
        raise _question(table, reading, shapes.LISTS, [first_two], [shapes.AS_LISTS], is_grid=True)
    is_wide = len(table.filled) > 4 or len(pairs) > 3
    are_measures = not pairs and (len(columns) > 3 or columns[0].kind is Kind.NUMBER)
    if not (is_wide or are_measures or _is_small_matrix(columns)):
        return
    offered = [pair for at, pair in enumerate(pairs) if at < 2 or pair == first_two]
    if table.layout.records:
        raise _question(table, reading, "which two keys hold the ends?", offered)
    formats = [shapes.AS_MATRIX, shapes.AS_INDEX, shapes.AS_TWO_KINDS, shapes.AS_LISTS]
    if len(table) >= MOST_COUNTED:
        formats = []
    is_grid = len(table.columns) > min(len(table), MOST_COLUMNS)
    question = "no header names the ends; is this an edge list, or a matrix?"
    raise _question(table, reading, question, offered, formats, is_grid)


def _question(
    table: Table,
    reading: Reading,
    question: str,
    pairs: list[Ends],
    formats: Sequence[Alternative] = (),
    is_grid: bool = False,
) -> AmbiguousFile:
    """The other `formats` come first if it `is_grid`, and so is less likely to be an edge list."""
    edges = [each for pair in pairs[:MOST_PAIRS] for each in _with_ends(table, pair, reading)]
    choices = [*formats, *edges] if is_grid else [*edges, *formats]
    advice = Message("name the ends with ", Flag("columns", placeholder="SOURCE,TARGET"))
    if formats:
        advice = Message(advice, f" or, {shapes.MAKE_KNN}")
    return AmbiguousFile(table.source.name, question, choices, advice)


def _with_ends(table: Table, ends: Ends, reading: Reading) -> list[Alternative]:
    """Numbers are the weight only in an answer that says so."""
    clause = f"the ends are {ends[0]} and {ends[1]}"
    plain = Alternative(clause, {"columns": table.option_for(*ends)})
    weight = None if reading.unweighted else find_weight(table, ends)
    if weight is None:
        return [plain]
    columns = table.option_for(*ends, weight)
    weighted = Alternative(f"{clause}, weighted by {weight}", {"columns": columns})
    return [weighted] if table.has_names else [plain, weighted]


def _first_rows(columns: list[TableColumn]) -> list[list[str]]:
    return list(map(present, zip(*(column.cells[:SAMPLE] for column in columns), strict=True)))


def _lists_neighbours(table: Table, columns: list[TableColumn]) -> bool:
    """Whether there is a row for each vertex, and the third column is like the second."""
    first, second, third, *_ = columns
    is_varied = len(third.counts) >= max(3, 0.6 * len(second.counts), len(first.spread) / 3)
    if not is_varied or len(table) < 4:
        return False
    if not all(_are_distinct(row[1:]) for row in _first_rows(columns)):
        return False
    may_be_weights = len(columns) == 3 and third.is_whole
    if may_be_weights and (len(table) < 10 or is_forest((first, second))):
        return False
    if first.is_unique:
        return first.counts.keys() >= second.counts.keys() | third.counts.keys()
    rows = [*zip(*(column.names for column in columns), strict=True)]
    if len(rows) < 20 or not all(map(_are_distinct, rows)):
        return False
    return shapes.first_row_number(rows) is not None


def _are_distinct(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells)


def _is_small_matrix(columns: list[TableColumn]) -> bool:
    """Whether its last three columns are of 0 and 1, or a square with a zero diagonal."""
    rows = _first_rows(columns[-3:])
    is_binary = len(rows) > 2 and all(cell in ("0", "1") for row in rows for cell in row)
    diagonal = [row[at] for at, row in enumerate(rows) if at < len(row)]
    return is_binary or (len(rows) == 3 and diagonal == ["0", "0", "0"])
