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
from tui_olg.base.messages import Note, warning
from tui_olg.base.text import counted, figure, listed, quoted, vertex_count
from tui_olg.files.cells import (
    MISSING_MARKS,
    is_number,
    may_mark_thousands,
    parse_numbers,
    present,
)
from tui_olg.files.column import CLASS_NAMES, VERTEX_NAMES, Kind, TableColumn
from tui_olg.files.description import FeatureDescription
from tui_olg.files.numpy_files import is_numpy, load_array
from tui_olg.files.options import BY_ROW, Reading
from tui_olg.files.questions import SHOWN_ROWS, Rows, asking
from tui_olg.files.sniff.tables import find_sheet
from tui_olg.files.sniff.vertices import VertexNames, cells_of, keyed_rows, strangers_error
from tui_olg.files.source import Source
from tui_olg.files.table import Table, read_table
from tui_olg.files.workbook import read_sheet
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


def is_class_name(table: Table, column: TableColumn) -> bool:
    return column.key in CLASS_NAMES and not (column.key == "y" and "x" in table.keys)


def column_values(table: Table, columns: Sequence[TableColumn]) -> Floats:
    """A row of numbers for each of the table's, with NaN for the gaps."""
    table.refuse_uncalculated(columns)
    has_commas = table.layout.delimiter != "," and any("," in "".join(at.cells) for at in columns)
    values = np.array([parse_numbers(column.cells, table.decimal_comma) for column in columns]).T
    for column in columns if has_commas else ():
        for row, cell in enumerate(column.cells):
            if "." in cell and may_mark_thousands(cell):
                cause = f"{quoted(cell)} is ambiguous, as its point may be decimal or thousands"
                raise table.error(f"in {column}, {cause}", row=row)
    for row, at in np.argwhere(~(np.abs(values) < LARGEST_FEATURE)).tolist():
        cell = columns[at].cells[row].strip()
        if cell and cell not in MISSING_MARKS and cell.lower() not in TRUTHS:
            raise table.error(f"in {columns[at]}, {quoted(cell)} is not a usable number", row=row)
        values[row, at] = TRUTHS.get(cell.lower(), np.nan)
    return values


def checked_matrix(array: Any, error: Callable[[str], InputError]) -> tuple[Matrix, list[Note]]:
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
    missing = f"the features have {counted(int(gaps.sum()), 'missing value')}"
    return values, [warning(f"{missing}, for which each column's median stands in")] * bool(
        gaps.any()
    )


@dataclass(frozen=True)
class FeatureFile:
    """`matrix` has a row for each vertex of the graph. `options` say how it was read."""

    matrix: Matrix
    description: FeatureDescription
    notes: list[Note]
    options: dict[str, Any]


def read_features(
    source: Source,
    reading: Reading,
    graph: Graph,
    labels: Mapping[str, str] | None = None,
    class_column: str = "",
) -> FeatureFile:
    """No column is used that gives the `labels` away. They came from one titled `class_column`."""

    def read(reading: Reading) -> FeatureFile:
        vertices = VertexNames.of(graph.positions, graph.origin.ids, reading)
        table, description = None, FeatureDescription()
        if not is_numpy(source):
            sheet = find_sheet(source, None, "feature|node|vert", None)
            table, description = _describe(sheet, reading, vertices)
        file, columns = _read(source, table, description, graph)
        titles = [column.title for column in columns]
        leaks = _giving_away(file.matrix, graph, labels or {}, titles, class_column)
        if leaks:
            left_out = [columns[at].position if columns else at for at in leaks]
            description = replace(description, left_out=(*description.left_out, *left_out))
            file = _read(source, table, description, graph)[0]
        return file

    def first_rows(file: FeatureFile) -> Rows:
        values = sparse.csr_array(file.matrix[:SHOWN_ROWS, :3]).toarray().tolist()
        rows = (
            (name, ", ".join(map(figure, row)))
            for name, row in zip(graph.names, values, strict=False)
        )
        return ("vertex", "first features"), *rows

    return asking(read, reading, first_rows)


def read_described_features(
    source: Source, description: FeatureDescription, graph: Graph
) -> FeatureFile:
    sheet = read_sheet(source, description.sheet) if description.sheet else source
    table = None if is_numpy(source) else read_table(sheet, description.layout, graph.positions)
    return _read(source, table, description, graph)[0]


def _describe(
    source: Source, reading: Reading, vertices: VertexNames
) -> tuple[Table, FeatureDescription]:
    table, naming, shift, match = keyed_rows(source, vertices, reading, "features_by")
    others = [column for column in table.filled if column is not naming]
    ids = id_columns(table, others)
    first = table.filled[0]
    if not (naming or reading.features_by) and (ids or not holds_numbers(first)):
        raise strangers_error(table, (ids or [first])[0], vertices)
    used = {
        column
        for column in others
        if holds_numbers(column) and column not in ids and not is_class_name(table, column)
    }
    return table, FeatureDescription(
        table.layout,
        source.sheet,
        naming.position if naming else None,
        shift,
        match.by_id,
        vertices.exact,
        vertices.merged,
        tuple(column.position for column in others if column not in used),
    )


def _read(
    source: Source, table: Table | None, description: FeatureDescription, graph: Graph
) -> tuple[FeatureFile, list[TableColumn]]:
    """The features, and the columns that they came from."""
    naming, left_out, columns, notes, options = None, description.left_out, [], [], {}
    if table is None:
        array = load_array(source, USUAL_ARRAYS)
        unused = [f"column {at + 1}" for at in left_out]
        array = np.delete(array, left_out, axis=1) if left_out and array.ndim == 2 else array
    else:
        naming = next(
            (at for at in table.columns if at.position == description.vertex_column), None
        )
        others = [column for column in table.filled if column is not naming]
        unused = [column.title for column in others if column.position in left_out]
        columns = [column for column in others if column.position not in left_out]
        if not columns:
            raise table.error(
                "no features: a row needs a vertex, and then numbers other than its class"
            )
        array, notes = column_values(table, columns), [*table.notes]
        key = f"{table.option_for(naming)}{description.shift:+}" if naming else BY_ROW
        options = {"features_by": key if description.shift else key.removesuffix("+0")}
    if unused:
        notes.append(warning(f"not used as features: {listed(unused)}"))
    values, gap_notes = checked_matrix(array, source.error)
    if table and naming:
        rows, row_notes = _rows_by_name(table, naming, description, graph)
    else:
        rows, row_notes = _rows_by_number(source, values.shape[0], graph)
    matrix = values[rows]
    if table and isinstance(values, np.ndarray):
        if (rows < 0).any():
            matrix[rows < 0] = np.median(values, axis=0)
        if np.count_nonzero(np.asarray(matrix)) < matrix.size / 4:
            matrix = sparse.csr_array(matrix)
    summary = Note(f"{source.title}: {counted(matrix.shape[1], 'feature')} for each vertex")
    return FeatureFile(
        matrix, description, [summary, *row_notes, *notes, *gap_notes], options
    ), columns


def _giving_away(
    matrix: Matrix, graph: Graph, labels: Mapping[str, str], titles: list[str], class_column: str
) -> list[int]:
    """The columns with one value for each class, beyond chance or under the class's title."""
    sizes = Counter(labels.values())
    if len(sizes) < 2 or (not titles and sparse.issparse(matrix)):
        return []
    rows: dict[str, list[int]] = {label: [] for label in sizes}
    for name, label in labels.items():
        if name in graph.positions:
            rows[label].append(graph.positions[name])
    lows, suspects = [], np.arange(matrix.shape[1])
    for members in filter(None, rows.values()):
        part = sparse.csr_array(matrix[members][:, suspects])
        low, high = part.min(axis=0).toarray().ravel(), part.max(axis=0).toarray().ravel()
        lows.append(dict(zip(suspects.tolist(), low.tolist(), strict=True)))
        if not len(suspects := suspects[low == high]):
            return []
    # The log of how unlikely it is that a column matches the labels by chance.
    surprise = sum(size * math.log(len(labels) / size) for size in sizes.values())
    is_sure = surprise > math.log(1e4 * matrix.shape[1])
    return [
        at
        for at in suspects.tolist()
        if len({low[at] for low in lows}) == len(lows)
        and (is_sure or titles[at : at + 1] == [class_column])
    ]


def _rows_by_number(source: Source, count: int, graph: Graph) -> tuple[Ints, list[Note]]:
    """Each vertex's row, where the rows have no names."""
    if named := [name for name in graph.names if not re.fullmatch(r"[0-9]{1,18}", name)]:
        raise source.error(
            f"its rows go to vertices by number, and the graph has {quoted(named[0])}; "
            "use a table with a vertex column"
        )
    numbers = np.array(list(map(int, graph.names)))
    if count == len(graph):
        return np.arange(count), [
            Note(f"its rows are the vertices in rising order, from {numbers[0]}")
        ]
    if numbers[0] > 0 and numbers[-1] == count:
        return numbers - 1, [Note("its first row is vertex 1")]
    if numbers[-1] >= count:
        raise source.error(
            f"it has {counted(count, 'row')}, and the graph {vertex_count(len(graph))} "
            f"numbered from {numbers[0]} to {numbers[-1]}"
        )
    spare = f"{counted(count - len(graph), 'row')} of features for no vertex of the graph"
    return numbers, [warning(f"{spare}; the first row is taken to be vertex 0")]


def _rows_by_name(
    table: Table, naming: TableColumn, description: FeatureDescription, graph: Graph
) -> tuple[Ints, list[Note]]:
    """Each vertex's row, or −1."""
    known = VertexNames(
        graph.positions, graph.origin.ids, description.exact_names, description.merge_names
    )
    vertices = known.find(cells_of(table, naming), description.by_id, description.shift)
    rows = np.full(len(graph), -1)
    for row, name in enumerate(vertices):
        if (vertex := graph.positions.get(name)) is not None:
            earlier, rows[vertex] = rows[vertex], row
            if earlier >= 0 and any(at.cells[earlier] != at.cells[row] for at in table.columns):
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
        notes.append(Note(f"features for {count} not in the graph: {listed(strangers)}"))
    return rows, notes
