"""Where an edge list's edges start and stop: its header, and any footer."""

import re
from collections.abc import Sequence, Set

import numpy as np

from tui_olg.base.text import quoted
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Layout
from tui_olg.files.questions import AmbiguousFile, which
from tui_olg.files.reading_options import Reading, split_list
from tui_olg.files.tables import rows
from tui_olg.files.tables.cells import (
    is_integer,
    is_number,
    is_word,
    present,
)
from tui_olg.files.tables.column import CORNERS, TableColumn
from tui_olg.files.tables.sniff.end_names import (
    LETTERED_ENDS,
    named_ends,
    numbered_ends,
    qualified_ends,
)
from tui_olg.files.tables.sniff.layout import (
    MOST_TITLE_ROWS,
    find_cut,
    headed_table,
    is_edge_header,
    is_header,
)
from tui_olg.files.tables.spelling import number_names
from tui_olg.files.tables.table import Cut, Table
from tui_olg.graph.names import clean_name

IS_HEADER = {True: "it is no edge", False: "it is an edge"}
FEWEST_ABOVE_FOOTER = 4  # rows, to show what the names are like
_SUMMING_UP = re.compile(r"(?i)total|sum|count|rows?|records?|lines?|edges?|links?|end|eof")


def edge_table(source: Source, reading: Reading) -> Table:
    attributes = rows.has_attributes(source.text(reading.encoding))
    footer = reading.footer or 0
    layout = Layout(encoding=reading.encoding, remarks=True, attributes=attributes, footer=footer)
    cut = find_cut(source, layout, reading, lambda cells: is_edge_header(cells, reading))
    table = _settle_header(cut, reading)
    is_only_header = not cut.lines and not cut.top_names[0]  # as pandas writes one
    if len(table) == 0 or is_only_header:
        raise source.error("no edges: the file holds only a header")
    return table


def _settle_header(cut: Cut, reading: Reading) -> Table:
    if cut.layout.records or reading.header:
        return headed_table(cut)
    if reading.header is False:
        return cut.table(header=False)
    # Where files have been joined, the header's repeats are no sign that its names are vertices.
    is_words = any(map(is_word, cut.top_names)) and not any(map(is_number, cut.top_names))
    rest = cut.without_repeated_header() if is_words else cut
    if _has_header(rest, reading):
        return rest.table(header=True)
    return cut.table(header=False)


def _has_header(cut: Cut, reading: Reading) -> bool:
    """A first row is data if its names come again as vertices, and a header if unlike them."""
    top, chosen = cut.top_names, split_list(reading.columns or "")
    if cut.layout.header or not all(name.isdigit() for name in chosen):
        return True
    ends = _likely_ends(top, chosen)
    names, columns = [top[at] for at in ends], [cut.below[at] for at in ends]
    is_unlike = is_header(top, cut.below, ends)
    if all(map(is_number, names)):
        if not is_unlike and _counts_the_rest(cut):
            raise _header_question(cut, "count the vertices and the edges")
        return is_unlike
    if _come_again(cut, names, columns):
        if named_ends(top):
            raise _header_question(cut, "be a header, but its names come again")
        return False
    if is_unlike:
        return True
    if is_edge_header(top, reading):
        return not _is_one_of_a_series(names[0], columns[0])
    if names in LETTERED_ENDS and any(len(cell) > 1 for cell in present(columns[0])):
        return True
    if len(cut.top.cells) >= cut.usual_width and _stands_apart(names, columns):
        raise _header_question(cut, "be a header, as its names never come again")
    return False


def _header_question(cut: Cut, doubt: str) -> AmbiguousFile:
    question = f"line {cut.top.line}, {quoted(' '.join(cut.top.filled))}, may {doubt}"
    return which(cut.source, question, "header", IS_HEADER)


def _likely_ends(top: list[str], chosen: list[str]) -> list[int]:
    """The two columns that were chosen by position, or else are named as ends, or come first."""
    if positions := [int(name) - 1 for name in chosen if 0 < int(name) <= len(top)]:
        return positions[:2]
    if named := named_ends(top) + numbered_ends(top) + qualified_ends(top):
        return list(named[0])
    return [at for at, name in enumerate(top) if name not in CORNERS][:2]


def _come_again(cut: Cut, names: list[str], columns: list[list[str]]) -> bool:
    is_ascii = "".join(names).isascii()  # so they have no other form to look for
    if is_ascii and all(map(cut.is_written_once, names)):
        return False
    clean = str.strip if is_ascii else clean_name
    return any(not set(names).isdisjoint(map(clean, column)) for column in columns)


def _is_one_of_a_series(name: str, column: list[str]) -> bool:
    """`v1` above v3 and v4 is a vertex like them."""
    series = re.compile(re.escape(name.rstrip("1aA")) + r"(\d+|[a-zA-Z])")
    return bool(column) and all(map(series.fullmatch, present(column)))


def _stands_apart(names: list[str], columns: list[list[str]]) -> bool:
    """Whether these are words spelt unlike the names below, or the only edge on its own."""

    def shape(name: str) -> tuple[bool, ...]:
        return len(name) > 1, name.islower(), name.isupper(), any(map(str.isdigit, name))

    if len(columns) < 2 or len(columns[0]) < 2 or not all(map(is_word, names)):
        return False
    shapes_below = {shape(name) for cells in columns for name in present(cells)}
    if shapes_below.isdisjoint(map(shape, names)):
        return True
    if re.search(r"\d", "".join(names)):
        return False
    vertices, (sources, targets) = number_names(*columns)
    degrees = np.bincount(np.append(sources, targets))
    has_lone_edges = (degrees[sources] + degrees[targets] == 2).any()
    return len(sources) >= len(vertices) and not has_lone_edges


def _counts_the_rest(cut: Cut) -> bool:
    """Whether a first row like `34 78` gives the numbers of vertices and of edges, or of rows."""
    top, row_count = cut.top.filled, len(cut.lines)
    if len(top) != 2 or row_count < 5 or not all(map(is_integer, top)):
        return False

    def counts_rows(number: int) -> bool:
        return row_count in (number, 2 * number)  # each edge may be listed both ways

    vertices, edges = sorted(map(int, top), key=counts_rows)
    if not counts_rows(edges):
        return False
    sources, targets = ({cell.strip() for cell in column} for column in cut.below[:2])
    names = sources | targets
    is_all_listed = row_count == edges or sources == targets
    is_new = max(top, key=int) not in names or vertices == edges
    return is_all_listed and is_new and len(names) <= vertices <= 2 * len(names)


def check_footer(table: Table, columns: Sequence[TableColumn], gaps: Set[str]) -> None:
    """Ask about last rows that are unlike the edges above them, such as a total or a credit.

    `columns` are the ends and any weight, and `gaps` stand for a missing end.
    """
    ends, weights = columns[:2], columns[2:]
    highest = max(FEWEST_ABOVE_FOOTER, len(table) - MOST_TITLE_ROWS)
    first_shapes = [set(map(_shape, present(end.cells[:highest]))) for end in ends]
    first_row = None
    for row in reversed(range(highest, len(table))):
        names = [end.cells[row].strip() for end in ends]
        if not gaps.isdisjoint(names) or not all(names):
            continue  # it is no edge in any case
        has_weight = any(is_number(weight.cells[row]) for weight in weights)
        is_alike = all(_shape(name) in own for name, own in zip(names, first_shapes, strict=True))
        if has_weight or is_alike or not any(map(is_word, names)):
            break
        first_row = row
    if first_row is None or not _reads_as_remark(table, ends, first_row):
        return
    if not _is_foreign(ends, first_row, gaps):
        return
    line = table.lines[first_row]
    last_line = table.source.text(table.layout.encoding).rstrip().count("\n") + 1
    written = " ".join(" ".join(table.row(first_row)).split())
    meanings = {last_line - line + 1: "the edges end above it", 0: "it is an edge"}
    raise which(
        table.source, f"line {line}, {quoted(written)}, may be a footer", "footer", meanings
    )


def _shape(name: str) -> str:
    if is_number(name):
        return "number"
    return "phrase" if re.search(r"[\s:(]", name) else "word"


def _reads_as_remark(table: Table, ends: Sequence[TableColumn], row: int) -> bool:
    """Whether a row is prose, sums up the rows above or stands apart. `0 hub` is a mere edge."""
    names = [end.cells[row].strip() for end in ends]
    is_prose = "phrase" in map(_shape, names)
    sums_up = str(row) in names or any(map(_SUMMING_UP.fullmatch, names))
    stands_apart = table.lines[row] > table.lines[row - 1] + 1
    return is_prose or sums_up or stands_apart


def _is_foreign(ends: Sequence[TableColumn], row: int, gaps: Set[str]) -> bool:
    """Whether a row has text among numbers, or is unlike the rows above and touches none."""
    names = [end.names[row] for end in ends]
    above = [set(end.names[:row]) - gaps - {""} for end in ends]
    shapes = {_shape(name) for column in above for name in column}
    if shapes.issuperset(map(_shape, names)):
        return False
    return shapes == {"number"} or all(column.isdisjoint(names) for column in above)
