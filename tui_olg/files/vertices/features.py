"""Features in a file that olg has not met: which columns are vertices, ids and classes."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.messages import Flag
from tui_olg.files.bytes.numpy_files import is_numpy
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import FeatureDescription
from tui_olg.files.questions import which
from tui_olg.files.reading_options import BY_ROW, Reading
from tui_olg.files.tables.cells import (
    plain_number,
)
from tui_olg.files.tables.column import VERTEX_NAMES, Kind, TableColumn
from tui_olg.files.tables.sniff.class_names import has_class_name
from tui_olg.files.tables.sniff.layout import find_sheet
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.described_features import (
    FeatureFile,
    Matrix,
    feature_array,
    features_in_table,
    holds_numbers,
    read_described_features,
    rows_of_array,
    rows_of_table,
)
from tui_olg.files.vertices.sniff import keyed_rows
from tui_olg.files.vertices.vertex_names import VertexNames, strangers_error
from tui_olg.graph.graph import Graph

FEWEST_ROWS = 8  # to judge a column by its values
_ROW_FROM = re.compile(BY_ROW + r"(?:\+([0-9]{1,9}))?")


def id_columns(table: Table, columns: Sequence[TableColumn]) -> list[TableColumn]:
    """Those that only tell the rows apart, by their names or else by their values."""

    def tells_apart(column: TableColumn) -> bool:
        return column.kind is not Kind.NUMBER and column.is_unique

    def is_named_id(column: TableColumn) -> bool:
        """`paper_id` is one, but `refractive index` is a measurement."""
        if column.key in (*VERTEX_NAMES, "index") or (column.is_row_names and not column.position):
            return column.key != "name" or holds_numbers(column)
        if re.search(r"(?i:(\b|_)id$|^id(\b|_))|[a-z]I[Dd]$", column.title):
            return len(column.counts) > 2  # a bag of words may count the word `id`
        is_likely = re.search(r"(?i)id$|\b(no|nr|number|code)\b", column.title)
        return bool(is_likely or column.role == "id") and tells_apart(column)

    if ids := [column for column in columns if is_named_id(column)]:
        return ids
    first, *others = table.filled
    if first not in columns or len(table) < FEWEST_ROWS or not others or not tells_apart(first):
        return []
    # With no header: the only column of distinct values, on a scale of its own.
    stands_out = not table.layout.header and not any(map(tells_apart, others))
    return [first] if first.kind is Kind.COUNTER or stands_out else []


def read_features(
    source: Source,
    reading: Reading,
    graph: Graph,
    labels: Mapping[str, str] | None = None,
    class_column: str = "",
) -> FeatureFile:
    """No column is used that gives the `labels` away. They came from one titled `class_column`."""
    if is_numpy(source):
        description = _array_description(source, reading, graph, labels or {})
        return read_described_features(source, description, graph)
    sheet = find_sheet(source, None, "feature|node|vert", None)
    vertices = VertexNames.of(graph.positions, graph.origin.ids, reading)
    table, naming, match = keyed_rows(sheet, vertices, reading, "features_by")
    others = table.besides(naming)
    ids = id_columns(table, others)
    may_go_by_row = not ids and len(table) == len(graph)
    if not (naming or reading.features_by or may_go_by_row):
        raise strangers_error(table, (ids or others)[0], vertices)
    description = FeatureDescription(
        table.layout,
        sheet.sheet,
        vertex_column=naming.position if naming else None,
        shift=match.shift if naming else _first_vertex(source, len(table), reading, graph),
        by_id=match.by_id,
        exact_names=vertices.exact,
        merge_names=vertices.merged,
    )
    rows, _ = rows_of_table(table, description, graph)
    classes = _classes_by_row(rows, graph, labels or {})

    def is_feature(column: TableColumn) -> bool:
        if column in ids or has_class_name(table, column) or not holds_numbers(column):
            return False
        return not _gives_away(column.cells, classes, len(others), column.title == class_column)

    left_out = tuple(column.position for column in others if not is_feature(column))
    table.refuse_uncalculated(column for column in others if column.position not in left_out)
    return features_in_table(table, replace(description, left_out=left_out), graph)


def _array_description(
    source: Source, reading: Reading, graph: Graph, labels: Mapping[str, str]
) -> FeatureDescription:
    values, _ = feature_array(source)
    size = len(graph)
    height, width = values.shape
    is_transposed = width == size and height != size and size >= FEWEST_ROWS
    if is_transposed and not _goes_by_row(reading.features_by):
        cause, advice = "it has a column for each vertex, and not a row", "save its transpose"
        raise which(source, cause, "features_by", {BY_ROW: "its rows are the vertices"}, advice)
    key = _id_column_of_array(source, values, reading.features_by, graph)
    shift = _first_vertex(source, height, reading, graph)
    description = FeatureDescription(vertex_column=key, shift=shift)
    if not isinstance(values, np.ndarray):
        return description
    rows, _ = rows_of_array(source, values, description, graph)
    classes = _classes_by_row(rows, graph, labels)
    left_out = tuple(at for at in range(width) if _gives_away(values[:, at], classes, width))
    return replace(description, left_out=left_out)


def _goes_by_row(by: str | None) -> bool:
    return bool(_ROW_FROM.fullmatch(by or ""))


def _first_vertex(source: Source, row_count: int, reading: Reading, graph: Graph) -> int:
    """The number of the first of unnamed rows, as in `row+1`; or 0, to go by their count."""
    if given := _ROW_FROM.fullmatch(reading.features_by or ""):
        return int(given[1] or 0)
    first, last = graph.names[0], graph.names[-1]
    if not (first.isdecimal() and last.isdecimal()):
        return 0
    if int(first) > 0 and row_count > int(last):
        question = f"it has more rows than the graph's vertices, {first} to {last}, need"
        firsts = {BY_ROW: "its first row is vertex 0", f"{BY_ROW}+1": "that is vertex 1"}
        raise which(source, question, "features_by", firsts)
    return 0


def _id_column_of_array(source: Source, values: Matrix, by: str | None, graph: Graph) -> int | None:
    """The one that `by` gives, or else the first, if it holds the number of each vertex."""
    if _goes_by_row(by):
        return None
    key = int(by) - 1 if by and by.isdecimal() else 0
    width, ids = values.shape[1], []
    if isinstance(values, np.ndarray) and width > 1 and 0 <= key < width:
        ids = [plain_number(str(number)) for number in values[:, key].tolist()]
    has_ids = len(ids) == len(graph) and set(ids) == set(graph.names)
    if by and not (has_ids and by.isdecimal()):
        cause = " takes row, or the position of a column with each vertex's number once"
        raise source.error("for an array, ", Flag("features_by"), cause)
    if has_ids and not by and tuple(ids) != graph.names:
        choices = {"1": "it does", BY_ROW: "it is a feature"}
        raise which(source, "does column 1 name the vertices?", "features_by", choices)
    return key if has_ids else None


def _classes_by_row(rows: Ints, graph: Graph, labels: Mapping[str, str]) -> dict[int, str]:
    pairs = zip(rows.tolist(), graph.names, strict=True)
    return {row: labels[name] for row, name in pairs if row >= 0 and name in labels}


def _gives_away(cells: Any, classes: dict[int, str], width: int, is_named: bool = False) -> bool:
    """Whether one of `width` columns has one value for each class, and not by chance."""
    values: dict[str, object] = {}
    for row, label in classes.items():
        if values.setdefault(label, cells[row]) != cells[row]:
            return False
    distinct = set(values.values())
    if not values or len(distinct) < len(values):
        return False
    # In any column of measurements, a class with a single label has a value of its own.
    fewest = 1 if distinct.issuperset(cells) else 2
    sizes = [size for size in Counter(classes.values()).values() if size >= fewest]
    surprise = sum(size * math.log(len(classes) / size) for size in sizes)  # −log of the chance
    return is_named or surprise > math.log(1e4 * width)
