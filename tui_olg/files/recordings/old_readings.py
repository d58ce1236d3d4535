"""Every way in which releases 0.1 and 0.2 could have read a file, the commonest first.

A fingerprint picks the right one, so a wrong one costs only time. The names here are those
releases' own, and never change with today's.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, pairwise, product

from tui_olg.base.errors import InputError
from tui_olg.files.bytes.numpy_files import is_numpy
from tui_olg.files.bytes.source import Source
from tui_olg.files.bytes.workbook import is_workbook, sheet_names, stored_sheet
from tui_olg.files.description import Description, FeatureDescription, Layout
from tui_olg.files.graphs.formats.markup import NETWORKS
from tui_olg.files.graphs.formats.readers import ARRAY_FORMATS, FORMATS
from tui_olg.files.reading_options import SPACES, Reading, split_list
from tui_olg.files.tables import rows
from tui_olg.files.tables.cells import is_word
from tui_olg.files.tables.table import Table, read_table
from tui_olg.files.vertices.described_features import holds_numbers

FIRST_FORMATS = ("graphml", "gexf", "matrix-market", "pajek", "edge-list", "gml", "sif")
MISSING_MARKS = ("#N/A", "<NA>", "N/A", "NA", "NULL", "NaN", "nan")
NAME_ATTRIBUTES = ("label", "name", "Label", "Name")
VERTEX_NAMES = {"vertex", "node", "id", "name", "nodeid", "vertexid", "nodename", "vertexname"}
CLASS_NAMES = {"label", "class", "category", "group", "cluster", "community", "target"}
MOST_TITLES, MOST_COLUMNS = 12, 30
BOTH = (False, True)
FIRST_ROWS = (None, 0, 1)  # of an adjacency list


def graph_descriptions(source: Source, reading: Reading, vertices: int) -> Iterator[Description]:
    """Version 2 noted the format, any header, and an edge list's separator and columns.

    Version 1 noted only the options that were given.
    """
    by_suffix = sorted(FIRST_FORMATS, key=lambda name: source.suffix not in FORMATS[name].suffixes)
    for name in [reading.format] if reading.format in FORMATS else by_suffix:
        base = Description(
            name,
            Layout(encoding=reading.encoding),
            source.sheet,
            weighted=not reading.unweighted,
            sum_repeats=reading.repeats_as == "sum",
            bipartite=bool(reading.bipartite),
            missing=() if reading.na == "name" else MISSING_MARKS,
            exact_names=True,
        )
        with suppress(InputError):
            yield from _in_format(source, base, reading, vertices)


def _in_format(
    source: Source, base: Description, reading: Reading, vertices: int
) -> Iterable[Description]:
    if base.format in NETWORKS:
        return _networks(source, base)
    if base.format not in ARRAY_FORMATS:
        return [base]
    if is_numpy(source):
        return _arrays(base, reading)
    return _text_tables(source, base, reading, vertices)


def _networks(source: Source, base: Description) -> Iterator[Description]:
    graph = NETWORKS[base.format](source, base.layout.encoding)[0]
    keys = {key for _, _, attributes in graph.edges for key in attributes}
    weights = sorted(key for key in keys if base.weighted and key.casefold() in ("weight", "value"))
    for weight, name in product([*weights, None], [None, *NAME_ATTRIBUTES]):
        yield replace(base, weight_attribute=weight, name_attribute=name)


def _arrays(base: Description, reading: Reading) -> list[Description]:
    base = replace(base, is_array=True, exact_names=False)
    if base.format == "matrix":
        return [base]
    if base.format == "adjacency-list":
        return [replace(base, first_row=first) for first in FIRST_ROWS]
    chosen = tuple(int(name) - 1 for name in split_list(reading.columns or "") if name.isdecimal())
    choices = [chosen] if chosen else [(0, 1), (0, 1, 2)]
    return [replace(base, columns=columns) for columns in choices]


def _text_tables(
    source: Source, base: Description, reading: Reading, vertices: int
) -> Iterator[Description]:
    if source.text(reading.encoding).lstrip().startswith("["):  # it may be JSON
        yield from _arrays(base, reading)
    plain = base.layout
    if base.format == "edge-list":
        attributes = rows.has_attributes(source.text(reading.encoding))
        plain = replace(plain, hash_names=bool(reading.hash_names), attributes=attributes)
    for layout in _layouts(source, plain, reading):
        described = replace(base, layout=layout)
        with suppress(InputError):
            if base.format == "edge-list":
                yield from _edge_lists(read_table(source, layout), described, reading, vertices)
            else:
                yield from _grids(described)
        source.forget()  # each parse is many times the size of the file


def _edge_lists(
    table: Table, base: Description, reading: Reading, vertices: int
) -> Iterator[Description]:
    for columns in _edge_columns(table, reading, vertices):
        yield replace(base, columns=columns)
        if reading.header:  # they skipped any row whose ends were the headings
            yield replace(base, columns=columns, header_again=columns[:2])


def _edge_columns(table: Table, reading: Reading, vertices: int) -> Iterator[tuple[int, ...]]:
    if reading.columns:
        chosen = table.chosen(reading.columns, "columns")[: 2 if reading.unweighted else 3]
        yield tuple(column.position for column in chosen)
        return
    names = {column: set(column.names) for column in table.filled[:MOST_COLUMNS]}
    for one, other in combinations(names, 2):
        # A row with a gap is skipped, and its other end may be no vertex.
        if vertices <= len(names[one] | names[other]) <= 2 * vertices + len(MISSING_MARKS):
            yield one.position, other.position
            for weight in filter(holds_numbers, table.besides(one, other)):
                yield one.position, other.position, weight.position


def _grids(base: Description) -> Iterator[Description]:
    """A matrix, an edge index or an adjacency list, in text."""
    if base.format == "adjacency-list":
        for exact, in_cells, first in product((True, False), BOTH, FIRST_ROWS):
            yield replace(base, exact_names=exact, lists_in_cells=in_cells, first_row=first)
        return
    for row_names in BOTH:
        yield replace(base, row_names=row_names)
    if base.format == "matrix" and base.layout.header:
        yield replace(base, row_names=True, match_names=True)


def _layouts(
    source: Source, plain: Layout, reading: Reading, vertices: Collection[str] = ()
) -> Iterator[Layout]:
    text = source.text(plain.encoding)
    delimiters = [reading.separator] if reading.separator else _delimiters(source, text)
    has_remarks = " #" in text or "\t#" in text
    has_comments = "#" in text or "%" in text
    for delimiter, remarks in product(delimiters, BOTH if has_remarks else [False]):
        syntax = replace(plain, delimiter=delimiter, remarks=remarks)
        for titles in _title_counts(source, syntax, vertices):
            layout = replace(syntax, titles=titles)
            if not reading.header:
                yield layout
            if reading.header is not False:
                yield replace(layout, header=True)
                yield replace(layout, header=True, header_lacks_corner=True)
                if has_comments:
                    yield replace(layout, header=True, header_in_comment=True)


def _delimiters(source: Source, text: str) -> list[str]:
    if source.sheet:
        return [","]
    if declared := rows.EXCEL_DELIMITER.match(text):
        return [declared[1]]
    start = "".join(rows.first_lines(text)) or text
    return [*(mark for mark in "\t;," if mark in start), SPACES]


def _title_counts(source: Source, layout: Layout, vertices: Collection[str]) -> Iterator[int]:
    """A title was a lone cell, or of another width than the row below, or else above a header."""
    yield 0
    with suppress(InputError):
        text = rows.prepared_text(source, layout, vertices)
        first_rows = islice(rows.rows_in(source, text, layout), MOST_TITLES + 1)
        for count, (title, top) in enumerate(pairwise(first_rows), 1):
            is_unlike = len(title.filled) == 1 or len(title.cells) != len(top.cells)
            if is_unlike or any(map(is_word, top.filled)):
                yield count


def feature_tables(
    source: Source, encoding: str | None, vertices: Collection[str]
) -> Iterator[Table]:
    sheets = [source]
    if is_workbook(source):
        sheets = [stored_sheet(source, name) for name in sheet_names(source)]
    for sheet in sheets:
        for layout in _layouts(sheet, Layout(encoding=encoding), Reading(), vertices):
            with suppress(InputError):
                yield read_table(sheet, layout, vertices)


def feature_descriptions(table: Table) -> Iterator[FeatureDescription]:
    """Version 2 took every column of numbers, unless it was named as a class or an id."""
    barred = VERTEX_NAMES | CLASS_NAMES
    if "x" not in table.keys:
        barred.add("y")
    unused = [each for each in table.filled if each.key in barred or not holds_numbers(each)]
    left_out = tuple(column.position for column in unused)
    if table.layout.header and table.keys[0] in ("", "index", "unnamed0"):
        left_out += (0,)
    found = FeatureDescription(table.layout, table.source.sheet, left_out=left_out)
    namings = dict.fromkeys([*table.filled[:MOST_COLUMNS], *unused])
    for naming, exact in product(namings, (True, False)):
        yield replace(found, vertex_column=naming.position, exact_names=exact)
