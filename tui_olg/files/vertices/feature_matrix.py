"""The file that --features names: numbers for each vertex, as a table or a numpy array."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.errors import InputError
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Note, warning
from tui_olg.base.text import counted, listed, quoted, vertex_count
from tui_olg.files.numpy_files import is_numpy, load_array
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import MISSING_MARKS, SAMPLE, is_number, may_mark_thousands
from tui_olg.files.tables.numbers import parse_numbers
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.columns import (
    CLASS_NAMES,
    USUAL_CLASS_NAMES,
    VERTEX_NAMES,
    VertexTable,
    read_vertex_table,
)
from tui_olg.graph.graph import Graph

Matrix: TypeAlias = Floats | sparse.csr_array

USUAL_ARRAYS = ("features", "x", "X", "attr", "attr_matrix", "node_features")
ROW_NUMBER_NAMES = {"", "index", "unnamed0"}
BYTES_A_SPARSE_COLUMN = 4_000  # for the principal axes
TRUTHS = {"true": "1", "false": "0"}
_ROW_NUMBER = re.compile(r"[0-9]{1,18}")


def read_feature_matrix(
    source: Source, reading: Reading, graph: Graph
) -> tuple[Matrix, list[Note]]:
    """A row for each vertex of the graph, and an account."""
    if is_numpy(source):
        array = load_array(source, USUAL_ARRAYS)
        rows, notes = _rows_of_integers(source, array.shape[0] if array.ndim else 0, graph)
        matrix, warnings = checked_matrix(array, source.error)
        matrix, notes = matrix[rows], notes + warnings
    else:
        matrix, notes = _from_table(
            read_vertex_table(source, reading.encoding, graph.positions), graph
        )
    account = f"{Path(source.name).name}: {counted(matrix.shape[1], 'feature')} for each vertex"
    return matrix, [Note(account), *notes]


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
    return values, _fill_gaps(values)


def _rows_of_integers(source: Source, count: int, graph: Graph) -> tuple[Ints, list[Note]]:
    """Each vertex's row, where the rows have no names."""
    if named := [name for name in graph.names if not _ROW_NUMBER.fullmatch(name)]:
        raise source.error(
            f"an array's rows go to vertices by number, and the graph has {quoted(named[0])}; "
            "use a table with a vertex column"
        )
    numbers = np.array(list(map(int, graph.names)))
    if count == len(graph):
        order = f"its rows are the vertices in rising order, from {numbers[0]}"
        return np.arange(count), [Note(order)] if numbers[-1] != count - 1 else []
    if numbers[0] > 0 and numbers[-1] == count:
        return numbers - 1, [Note("its first row is vertex 1")]
    if numbers[-1] >= count:
        raise source.error(
            f"it has {counted(count, 'row')}, and the graph {vertex_count(len(graph))} "
            f"numbered from {numbers[0]} to {numbers[-1]}"
        )
    spare = f"{counted(count - len(graph), 'row')} of features for no vertex of the graph"
    return numbers, [warning(f"{spare}; the first row is taken to be vertex 0")]


def _from_table(found: VertexTable, graph: Graph) -> tuple[Matrix, list[Note]]:
    table = found.table
    if not len(table):
        raise table.error("the file holds only a header")
    rows, notes = _rows_of_names(found, graph)
    keys = table.keys
    others = [at for at in table.filled() if at != found.position]
    # A column of classes would give the answers away, and one of ids says nothing.
    barred = (USUAL_CLASS_NAMES if "x" in keys else CLASS_NAMES) | VERTEX_NAMES
    used = [
        at
        for at in others
        if keys[at] not in barred
        and not (table.header and at == 0 and keys[at] in ROW_NUMBER_NAMES)
        and _holds_numbers(table.columns[at])
    ]
    if not used:
        raise table.error("no features: a row needs a vertex, and then numbers")
    if unused := sorted(set(others) - set(used)):
        notes.append(warning(f"not used as features: {listed([table.title(at) for at in unused])}"))

    _refuse_mixed_marks(table, used)
    values = np.array([_numbers(table, at) for at in used]).T
    notes += _fill_gaps(values)
    matrix = values[rows]
    if (rows < 0).any():
        matrix[rows < 0] = np.median(values, axis=0)
    is_sparse = np.count_nonzero(matrix) < matrix.size / 4
    return sparse.csr_array(matrix) if is_sparse else matrix, [*table.notes, *notes]


def _rows_of_names(found: VertexTable, graph: Graph) -> tuple[Ints, list[Note]]:
    """Each vertex's row, or −1."""
    table, vertices = found.table, found.vertices
    rows = np.full(len(graph), -1)
    for row, name in enumerate(vertices):
        if (vertex := graph.positions.get(name)) is not None:
            earlier, rows[vertex] = rows[vertex], row
            if earlier >= 0 and any(cells[earlier] != cells[row] for cells in table.columns):
                column = table.describe(found.position)
                raise table.error(
                    f"{quoted(name)} has two rows; {column} must name each vertex once", row
                )
    if (rows < 0).all():
        raise table.error(
            f"none of its rows names a vertex of the graph: it has {listed(vertices[:4], 3)}, "
            f"and the graph {listed(graph.names, 3)}"
        )
    notes = []
    if lacking := [graph.names[vertex] for vertex in np.flatnonzero(rows < 0)]:
        count = vertex_count(len(lacking))
        notes.append(warning(f"no features for {count}, which get the medians: {listed(lacking)}"))
    if strangers := [name for name in vertices if name and name not in graph.positions]:
        count = vertex_count(len(strangers))
        notes.append(Note(f"features for {count} not in the graph: {listed(strangers)}"))
    return rows, notes


def _is_gap(cell: str) -> bool:
    return not cell.strip() or cell.strip() in MISSING_MARKS


def _holds_numbers(cells: list[str]) -> bool:
    """Whether most of the first cells that hold anything do."""
    if np.isfinite(parse_numbers(cells[:SAMPLE])).all():
        return True
    filled = [cell.strip() for cell in cells if not _is_gap(cell)][:SAMPLE]
    return 2 * sum(is_number(cell) or cell.lower() in TRUTHS for cell in filled) > len(filled)


def _refuse_mixed_marks(table: Table, columns: list[int]) -> None:
    """Where one column has decimal commas, a point in another may be marking thousands."""
    if table.delimiter == "," or not any("," in "".join(table.columns[at]) for at in columns):
        return
    for at in columns:
        for row, cell in enumerate(table.columns[at]):
            if "." in cell and may_mark_thousands(cell):
                cause = f"{quoted(cell)} is ambiguous, as its point may be decimal or thousands"
                raise table.error(f"in {table.describe(at)}, {cause}", row)


def _numbers(table: Table, position: int) -> Floats:
    """A column, with NaN for its gaps."""
    cells = table.columns[position]
    values = parse_numbers(cells, table.decimal_comma)
    for row in np.flatnonzero(~np.isfinite(values)).tolist():
        cell = cells[row].strip()
        if cell.lower() in TRUTHS:
            values[row] = float(TRUTHS[cell.lower()])
        elif not _is_gap(cell):
            raise table.error(
                f"in {table.describe(position)}, {quoted(cell)} is not a usable number", row
            )
    return values


def _fill_gaps(values: Floats) -> list[Note]:
    """Put its column's median in place of each NaN."""
    gaps = np.isnan(values)
    for column in np.flatnonzero(gaps.any(axis=0)):
        present = values[~gaps[:, column], column]
        values[gaps[:, column], column] = np.median(present) if len(present) else 0
    if not gaps.any():
        return []
    missing = counted(int(gaps.sum()), "missing value")
    return [warning(f"the features have {missing}, for which each column's median stands in")]
