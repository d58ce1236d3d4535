"""Label tables and trial lists."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from tui_olg.base.notes import Note, warning
from tui_olg.base.text import counted, listed, quoted, suggestion, vertex_count
from tui_olg.files.exports.writing import PREDICTION_COLUMNS
from tui_olg.files.lookalikes import lookalike_warnings
from tui_olg.files.reading import Reading, split_list
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import MISSING_MARKS
from tui_olg.files.vertices.columns import CLASS_NAMES, VertexTable, class_column, read_vertex_table


def read_labels(
    source: Source, reading: Reading, known: Collection[str], ids: Mapping[str, str]
) -> tuple[dict[str, str], list[Note]]:
    """Each labelled vertex's class, and an account. A table may use a graph file's `ids`."""
    chosen = split_list(reading.label_columns or "")
    found = read_vertex_table(source, reading.encoding, {*known, *ids} if ids else known, chosen)
    table, vertices = found.table, found.vertices
    position = _label_column(found, chosen)
    columns = f"{table.describe(found.position)} and {table.describe(position)}"
    if ids and sum(name in ids for name in vertices) > sum(name in known for name in vertices):
        vertices = [ids.get(vertex, vertex) for vertex in vertices]
        columns += ", matched by id"

    labels: dict[str, str] = {}
    strangers: dict[str, None] = {}  # a set that keeps the file's order
    classes = _classes_in(found, position, reading)
    for row, (vertex, label) in enumerate(zip(vertices, classes, strict=True)):
        if not label:
            continue
        if vertex not in known:
            strangers[vertex] = None
        elif labels.setdefault(vertex, label) != label:
            raise table.error(
                f"{quoted(vertex)} has two labels, {quoted(labels[vertex])} and {quoted(label)}; "
                "keep one, or check --label-columns",
                row,
            )
    if strangers and not labels:
        raise table.error(
            f"none of its vertices is in the graph: it has {listed(strangers, 3)}, and the graph "
            f"{listed(known, 3)}. Check the file, or --label-columns"
        )
    notes = [
        Note(f"{Path(source.name).name}: {counted(len(labels), 'label')} from {columns}"),
        *table.notes,
        *_class_warnings(list(labels.values()), reading),
    ]
    if strangers:
        notes.append(
            warning(
                f"labels for {vertex_count(len(strangers))} not in the graph: {listed(strangers)}"
            )
        )
    return labels, notes


def read_trial_list(
    source: Source, reading: Reading, known: Mapping[str, int], labels: Mapping[str, str]
) -> tuple[list[tuple[str, str]], list[Note]]:
    """Each trial's vertex and class, and notes. A row without a class takes it from `labels`."""
    found = read_vertex_table(source, reading.encoding, known, lone_names=True)
    table = found.table
    if not len(table):
        raise table.error("no trials: the file holds only a header")
    position = class_column(found, "Give one trial a row, under the header vertex,label")
    own = [""] * len(table) if position is None else _classes_in(found, position, reading)
    if position is not None and table.header and table.keys[position] not in CLASS_NAMES:
        table.notes.append(Note(f"the trials' classes are read from {table.describe(position)}"))

    trials = []
    earlier: dict[str, str] = {}
    for row, (vertex, own_label) in enumerate(zip(found.vertices, own, strict=True)):
        if vertex not in known:
            nearest = suggestion(vertex, list(known))
            raise table.error(f"the graph has no vertex {quoted(vertex)}{nearest}", row)
        label = own_label or labels.get(vertex) or earlier.get(vertex)
        if not label:
            raise table.error(f"{quoted(vertex)} has no label; give one here or with --labels", row)
        earlier[vertex] = label
        trials.append((vertex, label))
    if not set(own) <= {"", *labels.values()}:
        table.notes += lookalike_warnings(sorted({*own, *labels.values()}), "classes")
    return trials, table.notes


def _label_column(found: VertexTable, chosen: Sequence[str]) -> int:
    position = found.table.find(chosen[1], "--label-columns") if chosen else class_column(found)
    if position is None:
        raise found.table.error("no labels: a row needs a vertex and its class")
    if position == found.position:
        raise found.table.error("--label-columns names one column twice")
    return position


def _classes_in(found: VertexTable, position: int, reading: Reading) -> list[str]:
    """A column of classes, with the missing ones empty."""
    classes = found.cells(position)
    if not found.is_export:
        return [label if label != "NA" or reading.na == "name" else "" for label in classes]
    if PREDICTION_COLUMNS[position] == "prediction":  # with no score, it reads `undecided`
        scores = found.cells(PREDICTION_COLUMNS.index("score"))
        return [label if score else "" for label, score in zip(classes, scores, strict=True)]
    return classes


def _class_warnings(labels: list[str], reading: Reading) -> list[Note]:
    classes = sorted(set(labels))
    warnings = lookalike_warnings(classes, "classes")
    marks = sorted(MISSING_MARKS.intersection(classes) - {"NA"})
    if marks and reading.na != "name":
        warnings.append(
            warning(f"{listed(marks)} is read as a class; a missing label is empty, or NA")
        )
    if len(classes) == len(labels) > 5:
        warnings.append(warning("every vertex has a class of its own; check --label-columns"))
    return warnings
