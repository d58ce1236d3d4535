"""Label tables."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from tui_olg.base.notes import Note, warning
from tui_olg.base.text import counted, listed, quoted, vertex_count
from tui_olg.files.lookalikes import lookalike_warnings
from tui_olg.files.reading import Reading, split_list
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import MISSING_MARKS
from tui_olg.files.vertices.columns import VertexTable, class_column, read_vertex_table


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
    classes = found.classes(position, reading)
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


def _label_column(found: VertexTable, chosen: Sequence[str]) -> int:
    position = found.table.find(chosen[1], "--label-columns") if chosen else class_column(found)
    if position is None:
        raise found.table.error("no labels: a row needs a vertex and its class")
    if position == found.position:
        raise found.table.error("--label-columns names one column twice")
    return position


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
