"""Features: numbers for each vertex of a graph, or rows to make a graph of. Both are read alike."""

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.errors import InputError
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Flag, ReadingNote, warning
from tui_olg.base.text import counted, figure, listed, quoted, vertex_count
from tui_olg.files.bytes.numpy_files import is_numpy, load_array
from tui_olg.files.bytes.source import Source
from tui_olg.files.bytes.workbook import read_sheet
from tui_olg.files.description import FeatureDescription
from tui_olg.files.questions import SAMPLED_ROWS, Rows, which
from tui_olg.files.reading_options import BY_ROW, Reading
from tui_olg.files.tables.cells import (
    MISSING_MARKS,
    is_number,
    may_mark_thousands,
    plain_number,
    present,
)
from tui_olg.files.tables.column import VERTEX_NAMES, Kind, TableColumn
from tui_olg.files.tables.sniff.class_names import has_class_name
from tui_olg.files.tables.sniff.layout import find_sheet
from tui_olg.files.tables.table import Table, read_table
from tui_olg.files.vertices.sniff import VertexNames, cells_of, keyed_rows, strangers_error
from tui_olg.graph.graph import Graph

Matrix: TypeAlias = Floats | sparse.csr_array

USUAL_ARRAYS = ("features", "x", "X", "embeddings", "attr", "attr_matrix", "node_features")
BYTES_A_SPARSE_COLUMN = 4_000  # for the principal axes
LARGEST_FEATURE = 1e150  # its square is still a float
FEWEST_ROWS = 8  # to judge a column by its values
TRUTHS = {"true": 1.0, "false": 0.0}


def holds_numbers(column: TableColumn) -> bool:
    """Whether most of its first cells do, so that one bad cell is an error and not a reason."""
    if column.kind in (Kind.COUNTER, Kind.WHOLE, Kind.NUMBER):
        return True
    cells = present(column.cells)
    return 2 * sum(is_number(cell) or cell.lower() in TRUTHS for cell in cells) > len(cells)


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


def column_values(table: Table, columns: list[TableColumn], may_have_gaps: bool = True) -> Floats:
    """A row of numbers for each of the table's, with NaN for the gaps."""
    table.refuse_uncalculated(columns)
    texts = ("".join(column.cells) for column in columns)
    has_commas = table.layout.delimiter != "," and any("," in text for text in texts)
    values = np.array([table.numbers(column.cells) for column in columns]).T
    for column in columns if has_commas else ():
        for row, cell in enumerate(column.cells):
            if "." in cell and may_mark_thousands(cell):
                cause = f"{quoted(cell)} is ambiguous, as its point may be decimal or thousands"
                raise table.error(f"in {column}, {cause}", row=row)
    for row, at in np.argwhere(~(np.abs(values) < LARGEST_FEATURE)).tolist():
        cell = columns[at].cells[row].strip()
        if cell.lower() not in TRUTHS and not (may_have_gaps and cell in {"", *MISSING_MARKS}):
            cause = f"{quoted(cell)} is not a usable number" if cell else "the number is missing"
            raise table.error(f"in {columns[at]}, {cause}", row=row)
        values[row, at] = TRUTHS.get(cell.lower(), np.nan)
    return values


def checked_matrix(
    array: Any, error: Callable[[str], InputError]
) -> tuple[Matrix, list[ReadingNote]]:
    """A dense or sparse array as finite floats. NaN is a missing value."""
    if array.ndim == 1:
        array = array.reshape((-1, 1))
    if array.ndim != 2 or not min(array.shape):
        raise error(f"features are a row of numbers a vertex, and this has shape {array.shape}")
    if array.dtype.kind not in "biuf":
        raise error(f"features are real numbers, and this array is of {array.dtype}")
    if not isinstance(array, np.ndarray):
        work = f"using {counted(array.shape[1], 'feature')}"
        require_memory(BYTES_A_SPARSE_COLUMN * array.shape[1], work, "drop the rarest")
        matrix = sparse.csr_array(array.astype(float))
        if not np.isfinite(matrix.data).all():
            raise error("some features are infinite or NaN")
        return matrix, []
    if np.isinf(array).any():
        raise error(f"row {np.isinf(array).any(axis=1).argmax()}, counting from 0, is infinite")
    values = array.astype(float)
    gaps = np.isnan(values)
    for column in np.flatnonzero(gaps.any(axis=0)):
        there = values[~gaps[:, column], column]
        values[gaps[:, column], column] = np.median(there) if len(there) else 0
    missing = counted(int(gaps.sum()), "missing value")
    note = warning(f"the features have {missing}, which get their columns' medians")
    return values, [note] if gaps.any() else []


@dataclass(frozen=True)
class FeatureFile:
    """`matrix` has a row for each of the `vertices`. `options` say how it was read."""

    vertices: Sequence[str]
    matrix: Matrix
    description: FeatureDescription
    notes: list[ReadingNote]
    options: dict[str, Any]

    @property
    def preview(self) -> Rows:
        values = sparse.csr_array(self.matrix[:SAMPLED_ROWS, :3]).toarray().tolist()
        texts = (", ".join(map(figure, row)) for row in values)
        return [("vertex", "first features"), *zip(self.vertices, texts, strict=False)]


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
        return _from_array(source, description, graph)
    sheet = find_sheet(source, None, "feature|node|vert", None)
    vertices = VertexNames.of(graph.positions, graph.origin.ids, reading)
    table, naming, match = keyed_rows(sheet, vertices, reading, "features_by")
    others = table.besides(naming)
    ids = id_columns(table, others)
    if not (naming or reading.features_by) and (ids or len(table) != len(graph)):
        raise strangers_error(table, (ids or others)[0], vertices)
    key = naming.position if naming else None
    spelling = match.shift, match.by_id, vertices.exact, vertices.merged
    description = FeatureDescription(table.layout, sheet.sheet, key, *spelling)
    classes = _classes_by_row(_rows(table, description, graph)[0], graph, labels or {})

    def is_feature(column: TableColumn) -> bool:
        if column in ids or has_class_name(table, column) or not holds_numbers(column):
            return False
        return not _gives_away(column.cells, classes, len(others), column.title == class_column)

    left_out = tuple(column.position for column in others if not is_feature(column))
    return _from_table(table, replace(description, left_out=left_out), graph)


def read_described_features(
    source: Source, description: FeatureDescription, graph: Graph
) -> FeatureFile:
    if is_numpy(source):
        return _from_array(source, description, graph)
    sheet = read_sheet(source, description.sheet) if description.sheet else source
    return _from_table(read_table(sheet, description.layout, graph.positions), description, graph)


def _array(source: Source) -> tuple[Matrix, list[ReadingNote]]:
    def load() -> tuple[Matrix, list[ReadingNote]]:
        return checked_matrix(load_array(source, USUAL_ARRAYS), source.error)

    return source.once("features", load)


def _array_description(
    source: Source, reading: Reading, graph: Graph, labels: Mapping[str, str]
) -> FeatureDescription:
    values, size = _array(source)[0], len(graph)
    is_transposed = values.shape[1] == size != values.shape[0] and size >= FEWEST_ROWS
    if is_transposed and reading.features_by != BY_ROW:
        cause, advice = "it has a column for each vertex, and not a row", "save its transpose"
        raise which(source, cause, "features_by", {BY_ROW: "its rows are the vertices"}, advice)
    key = _id_column_of_array(source, values, reading.features_by, graph)
    if not isinstance(values, np.ndarray):
        return FeatureDescription()
    classes = _classes_by_row(_array_rows(source, values, key, graph)[0], graph, labels)
    width = values.shape[1]
    left_out = tuple(at for at in range(width) if _gives_away(values[:, at], classes, width))
    return FeatureDescription(vertex_column=key, left_out=left_out)


def _id_column_of_array(source: Source, values: Matrix, by: str | None, graph: Graph) -> int | None:
    """The one that `by` gives, or else the first, if it holds the number of each vertex."""
    if by == BY_ROW:
        return None
    key, ids = int(by) - 1 if by and by.isdecimal() else 0, []
    if isinstance(values, np.ndarray) and 0 <= key < values.shape[1] > 1:
        ids = [plain_number(str(number)) for number in values[:, key].tolist()]
    has_ids = len(ids) == len(graph) and set(ids) == set(graph.names)
    if by and not (has_ids and by.isdecimal()):
        cause = " takes row, or the position of a column with each vertex's number once"
        raise source.error("for an array, ", Flag("features_by"), cause)
    if has_ids and not by and tuple(ids) != graph.names:
        choices = {"1": "it does", BY_ROW: "it is a feature"}
        raise which(source, "does column 1 name the vertices?", "features_by", choices)
    return key if has_ids else None


def _array_rows(
    source: Source, values: Matrix, key: int | None, graph: Graph
) -> tuple[Ints, list[ReadingNote]]:
    rows, notes = _rows_by_number(source, values.shape[0], graph)
    if key is None or not isinstance(values, np.ndarray):
        return rows, notes
    return np.argsort(values[:, key]), [ReadingNote(f"its column {key + 1} names the vertices")]


def _from_array(source: Source, description: FeatureDescription, graph: Graph) -> FeatureFile:
    (values, gap_notes), key = _array(source), description.vertex_column
    rows, notes = _array_rows(source, values, key, graph)
    if left_out := description.left_out:
        notes.append(warning(f"not used, as it holds the classes: column {left_out[0] + 1}"))
    used = [column for column in range(values.shape[1]) if column not in (key, *left_out)]
    if not used:
        raise source.error("no features: it holds only the classes")
    if len(used) < values.shape[1]:
        values = values[:, used]
    notes = [_summary(source, values), *notes, *gap_notes]
    options = {"features_by": BY_ROW if key is None else str(key + 1)}
    return FeatureFile(graph.names, values[rows], description, notes, options)


def _from_table(table: Table, description: FeatureDescription, graph: Graph) -> FeatureFile:
    key, left_out = description.vertex_column, set(description.left_out)
    others = [column for column in table.filled if column.position != key]
    columns = [column for column in others if column.position not in left_out]
    if not columns:
        raise table.error("no features: a row needs a vertex, and numbers other than its class")
    rows, notes = _rows(table, description, graph)
    if unused := [column.title for column in others if column.position in left_out]:
        notes.append(warning(f"not used as features: {listed(unused)}"))
    checked, gap_notes = checked_matrix(column_values(table, columns), table.error)
    values = np.asarray(checked)
    matrix = values[rows]
    if (rows < 0).any():
        matrix[rows < 0] = np.median(values, axis=0)
    is_sparse = np.count_nonzero(matrix) < matrix.size / 4
    notes = [_summary(table.source, values), *table.notes, *notes, *gap_notes]
    by = BY_ROW if key is None else f"{table.option_for(table.columns[key])}{description.shift:+}"
    options = {"features_by": by.removesuffix("+0")}
    stored = sparse.csr_array(matrix) if is_sparse else matrix
    return FeatureFile(graph.names, stored, description, notes, options)


def _summary(source: Source, values: Matrix) -> ReadingNote:
    return ReadingNote(f"{source.title}: {counted(values.shape[1], 'feature')} for each vertex")


def _classes_by_row(rows: Ints, graph: Graph, labels: Mapping[str, str]) -> dict[int, str]:
    pairs = zip(rows.tolist(), graph.names, strict=True)
    return {row: labels[name] for row, name in pairs if row >= 0 and name in labels}


def _gives_away(cells: Any, classes: dict[int, str], width: int, is_named: bool = False) -> bool:
    """Whether one of `width` columns has one value for each class, and not by chance."""
    values: dict[str, object] = {}
    if any(values.setdefault(label, cells[row]) != cells[row] for row, label in classes.items()):
        return False
    distinct = set(values.values())
    if not values or len(distinct) < len(values):
        return False
    # In any column of measurements, a class with a single label has a value of its own.
    fewest = 1 if distinct.issuperset(cells) else 2
    sizes = [size for size in Counter(classes.values()).values() if size >= fewest]
    surprise = sum(size * math.log(len(classes) / size) for size in sizes)  # −log of the chance
    return is_named or surprise > math.log(1e4 * width)


def _rows_by_number(source: Source, count: int, graph: Graph) -> tuple[Ints, list[ReadingNote]]:
    """Each vertex's row, where the rows have no names."""
    if named := [name for name in graph.names if not re.fullmatch(r"[0-9]{1,18}", name)]:
        raise source.error(
            f"its rows go to vertices by number, and the graph has {quoted(named[0])}; "
            "use a table with a vertex column"
        )
    numbers = np.array(list(map(int, graph.names)))
    if count == len(graph):
        order = ReadingNote(f"its rows are the vertices in rising order, from {numbers[0]}")
        return np.arange(count), [order]
    if numbers[0] > 0 and numbers[-1] == count:
        return numbers - 1, [ReadingNote("its first row is vertex 1")]
    if numbers[-1] >= count:
        raise source.error(
            f"it has {counted(count, 'row')}, and the graph {vertex_count(len(graph))} "
            f"numbered from {numbers[0]} to {numbers[-1]}"
        )
    spare = f"{counted(count - len(graph), 'row')} of features for no vertex of the graph"
    return numbers, [warning(f"{spare}; the first row is taken to be vertex 0")]


def _rows(
    table: Table, description: FeatureDescription, graph: Graph
) -> tuple[Ints, list[ReadingNote]]:
    """Each vertex's row, or −1."""
    if (key := description.vertex_column) is None:
        return _rows_by_number(table.source, len(table), graph)
    if key >= len(table.columns):
        raise table.error("it has fewer columns than it had")
    naming, spelling = table.columns[key], (description.exact_names, description.merge_names)
    known = VertexNames(graph.positions, graph.origin.ids, *spelling)
    vertices = known.find(cells_of(table, naming), description.by_id, description.shift)
    rows = np.full(len(graph), -1)
    for row, name in enumerate(vertices):
        if (vertex := graph.positions.get(name)) is not None:
            earlier, rows[vertex] = rows[vertex], row
            if earlier >= 0 and table.row(earlier) != table.row(row):
                cause = f"{quoted(name)} has two rows; {naming} must name each vertex once"
                raise table.error(cause, row=row)
    if (rows < 0).all():
        raise strangers_error(table, naming, known)
    notes = []
    if lacking := [graph.names[vertex] for vertex in np.flatnonzero(rows < 0)]:
        count = vertex_count(len(lacking))
        notes.append(warning(f"no features for {count}, which get the medians: {listed(lacking)}"))
    if strangers := [name for name in vertices if name and name not in graph.positions]:
        count = vertex_count(len(strangers))
        notes.append(ReadingNote(f"features for {count} not in the graph: {listed(strangers)}"))
    return rows, notes
