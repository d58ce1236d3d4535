"""Reading features, numbers for each vertex, as their description says and with no guess."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.errors import InputError
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import ReadingNote, warning
from tui_olg.base.text import counted, figure, listed, quoted, vertex_count
from tui_olg.files.bytes.numpy_files import is_numpy, load_array
from tui_olg.files.bytes.source import Source
from tui_olg.files.bytes.workbook import read_sheet
from tui_olg.files.description import FeatureDescription
from tui_olg.files.questions import SAMPLED_ROWS, Rows
from tui_olg.files.reading_options import BY_ROW
from tui_olg.files.tables.cells import (
    MISSING_MARKS,
    is_number,
    may_mark_thousands,
    present,
)
from tui_olg.files.tables.column import TableColumn
from tui_olg.files.tables.table import Table, read_table
from tui_olg.files.vertices.vertex_names import VertexNames, cells_of, strangers_error
from tui_olg.graph.graph import Graph

Matrix: TypeAlias = Floats | sparse.csr_array

USUAL_ARRAYS = ("features", "x", "X", "embeddings", "attr", "attr_matrix", "node_features")
BYTES_A_SPARSE_COLUMN = 4_000  # for the principal axes
LARGEST_FEATURE = 1e150  # its square is still a float
TRUTHS = {"true": 1.0, "false": 0.0}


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


def read_described_features(
    source: Source, description: FeatureDescription, graph: Graph
) -> FeatureFile:
    if is_numpy(source):
        return _from_array(source, description, graph)
    sheet = read_sheet(source, description.sheet) if description.sheet else source
    return features_in_table(
        read_table(sheet, description.layout, graph.positions), description, graph
    )


def feature_array(source: Source) -> tuple[Matrix, list[ReadingNote]]:
    def load() -> tuple[Matrix, list[ReadingNote]]:
        return checked_matrix(load_array(source, USUAL_ARRAYS), source.error)

    return source.once("features", load)


def _from_array(source: Source, description: FeatureDescription, graph: Graph) -> FeatureFile:
    values, gap_notes = feature_array(source)
    key = description.vertex_column
    rows, notes = rows_of_array(source, values, description, graph)
    if left_out := description.left_out:
        notes.append(warning(f"not used, as it holds the classes: column {left_out[0] + 1}"))
    used = [column for column in range(values.shape[1]) if column not in (key, *left_out)]
    if not used:
        raise source.error("no features: it holds only the classes")
    if len(used) < values.shape[1]:
        values = values[:, used]
    notes = [_summary(source, values), *notes, *gap_notes]
    options = _options(BY_ROW if key is None else str(key + 1), description)
    return FeatureFile(graph.names, values[rows], description, notes, options)


def rows_of_array(
    source: Source, values: Matrix, description: FeatureDescription, graph: Graph
) -> tuple[Ints, list[ReadingNote]]:
    rows, notes = _rows_by_number(source, values.shape[0], graph, description.shift)
    key = description.vertex_column
    if key is None or not isinstance(values, np.ndarray):
        return rows, notes
    return np.argsort(values[:, key]), [ReadingNote(f"its column {key + 1} names the vertices")]


def features_in_table(table: Table, description: FeatureDescription, graph: Graph) -> FeatureFile:
    key, left_out = description.vertex_column, set(description.left_out)
    others = [column for column in table.filled if column.position != key]
    columns = [column for column in others if column.position not in left_out]
    if not columns:
        raise table.error("no features: a row needs a vertex, and numbers other than its class")
    rows, notes = rows_of_table(table, description, graph)
    if unused := [column.title for column in others if column.position in left_out]:
        notes.append(warning(f"not used as features: {listed(unused)}"))
    checked, gap_notes = checked_matrix(column_values(table, columns), table.error)
    values = np.asarray(checked)
    matrix = values[rows]
    if (rows < 0).any():
        matrix[rows < 0] = np.median(values, axis=0)
    is_sparse = np.count_nonzero(matrix) < matrix.size / 4
    notes = [_summary(table.source, values), *table.notes, *notes, *gap_notes]
    by = BY_ROW if key is None else table.option_for(table.columns[key])
    options = _options(by, description)
    stored = sparse.csr_array(matrix) if is_sparse else matrix
    return FeatureFile(graph.names, stored, description, notes, options)


def rows_of_table(
    table: Table, description: FeatureDescription, graph: Graph
) -> tuple[Ints, list[ReadingNote]]:
    """Each vertex's row, or −1."""
    if (key := description.vertex_column) is None:
        return _rows_by_number(table.source, len(table), graph, description.shift)
    if key >= len(table.columns):
        raise table.error("it has fewer columns than it had")
    naming, spelling = table.columns[key], (description.exact_names, description.merge_names)
    known = VertexNames(graph.positions, graph.origin.ids, *spelling)
    vertices = known.find(cells_of(table, naming), description.by_id, description.shift)
    rows = np.full(len(graph), -1)
    for row, name in enumerate(vertices):
        if name not in graph.positions:
            continue
        vertex = graph.positions[name]
        earlier = rows[vertex]
        if earlier >= 0 and table.row(earlier) != table.row(row):
            cause = f"{quoted(name)} has two rows; {naming} must name each vertex once"
            raise table.error(cause, row=row)
        rows[vertex] = row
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


def _rows_by_number(
    source: Source, count: int, graph: Graph, shift: int
) -> tuple[Ints, list[ReadingNote]]:
    """Each vertex's row, where the rows have no names. With a `shift`, that is the first's."""
    if named := [name for name in graph.names if not re.fullmatch(r"[0-9]{1,18}", name)]:
        raise source.error(
            f"its rows go to vertices by number, and the graph has {quoted(named[0])}; "
            "use a table with a vertex column"
        )
    numbers = np.array(list(map(int, graph.names)))
    if shift:
        if numbers[0] < shift or numbers[-1] >= count + shift:
            raise source.error(f"its {counted(count, 'row')} from vertex {shift} leave some out")
        return numbers - shift, [ReadingNote(f"its first row is vertex {shift}")]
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


def _options(by: str, description: FeatureDescription) -> dict[str, Any]:
    return {"features_by": f"{by}{description.shift:+}" if description.shift else by}


def _summary(source: Source, values: Matrix) -> ReadingNote:
    return ReadingNote(f"{source.title}: {counted(values.shape[1], 'feature')} for each vertex")


def holds_numbers(column: TableColumn) -> bool:
    """Whether most of its first cells do, so that one bad cell is an error and not a reason."""
    cells = present(column.cells)
    if not cells:  # the first rows are gaps
        cells = present([cell for cell in column.names if cell and cell not in MISSING_MARKS])
    counts = Counter(cells)
    numbers = [cell for cell in counts if is_number(cell) or cell.lower() in TRUTHS]
    return 2 * sum(counts[cell] for cell in numbers) > len(cells)


def column_values(table: Table, columns: list[TableColumn], may_have_gaps: bool = True) -> Floats:
    """A row of numbers for each of the table's, with NaN for the gaps."""
    texts = ("".join(column.cells) for column in columns)
    if table.layout.delimiter != "," and any("," in text for text in texts):
        _refuse_points_among_commas(table, columns)
    values = np.array([table.numbers(column.cells) for column in columns]).T
    for row, at in np.argwhere(~(np.abs(values) < LARGEST_FEATURE)).tolist():
        cell = columns[at].cells[row].strip()
        is_allowed_gap = may_have_gaps and (not cell or cell in MISSING_MARKS)
        if cell.lower() not in TRUTHS and not is_allowed_gap:
            cause = f"{quoted(cell)} is not a usable number" if cell else "the number is missing"
            raise table.error(f"in {columns[at]}, {cause}", row=row)
        values[row, at] = TRUTHS.get(cell.lower(), np.nan)
    return values


def _refuse_points_among_commas(table: Table, columns: list[TableColumn]) -> None:
    for column in columns:
        for row, cell in enumerate(column.cells):
            if "." in cell and may_mark_thousands(cell):
                cause = f"{quoted(cell)} is ambiguous, as its point may be decimal or thousands"
                raise table.error(f"in {column}, {cause}", row=row)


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
