"""Label tables."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path

from tui_olg.base.messages import Note, warning
from tui_olg.base.text import counted, listed, quoted, vertex_count
from tui_olg.files.advice import Misreading, Way, with_tried_advice
from tui_olg.files.options import Reading, split_list
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import is_integer
from tui_olg.files.vertices.class_column import class_column, likeliest_ways
from tui_olg.files.vertices.classes import class_warnings, without_unknown
from tui_olg.files.vertices.columns import VertexTable, read_vertex_table
from tui_olg.files.vertices.label_lists import number_labels, read_label_list
from tui_olg.files.workbooks import sheet_as_text

Labels = tuple[dict[str, str], list[Note]]


def read_labels(
    source: Source, reading: Reading, known: Collection[str], ids: Mapping[str, str]
) -> Labels:
    """Each labelled vertex's class, and an account. A table may use a graph file's `ids`."""
    usual = "label|class|node|vert"
    source, sheet_notes = sheet_as_text(source, reading.label_sheet, usual, "--label-sheet")
    if (in_order := read_label_list(source, reading, known)) is not None:
        labels, notes = _from_list(source, without_unknown(in_order, reading), known, ids)
    else:
        labels, notes = with_tried_advice(partial(_from_table, source, known, ids), reading)
    return labels, [*notes, *sheet_notes, *class_warnings(list(labels.values()), reading)]


def _from_list(
    source: Source, in_order: list[str], known: Collection[str], ids: Mapping[str, str]
) -> Labels:
    # A file's own numbers, or the n0, n1 and so on of igraph's GraphML, give its order.
    names = {key.removeprefix("n"): name for key, name in ids.items()} or {
        name: name for name in known
    }
    by_number = number_labels(source, in_order, names).items()
    labels = {names[number]: label for number, label in by_number if label and number in names}
    account = f"{counted(len(labels), 'label')}, in the order of the vertices' numbers"
    notes = [Note(f"{Path(source.name).name}: {account}")]
    if source.suffix != ".clu" and all(map(is_integer, names.values())):
        by_id = [int(names[number]) for number in sorted(names, key=int)]
        if by_id != sorted(by_id):
            notes.append(
                warning(
                    "the labels are matched in the order of the graph's file, where the numbers "
                    "that name the vertices do not rise; to be sure, put a vertex in each row"
                )
            )
    return labels, notes


def _from_table(
    source: Source, known: Collection[str], ids: Mapping[str, str], reading: Reading
) -> Labels:
    chosen = split_list(reading.label_columns or "")
    names = {*known, *ids} if ids else known
    found = read_vertex_table(source, reading.encoding, names, chosen, has_comments=True)
    table, vertices = found.table, found.vertices
    position = _label_column(found, chosen)
    columns = f"{table.describe(found.position)} and {table.describe(position)}"
    if shift := reading.label_shift:
        vertices = [str(int(name) + shift) if is_integer(name) else name for name in vertices]
    side = f"{table.title(found.position)}:"
    if not any(name in known for name in vertices) and any(
        side + name in known for name in vertices
    ):
        vertices = [side + name for name in vertices]  # one side of a bipartite graph
    by_id = bool(ids) and sum(name in ids for name in vertices) > sum(
        name in known for name in vertices
    )
    ways = partial(likeliest_ways, found, "label_columns", besides=(found.position, position))
    distinct = len(set(vertices))
    if distinct <= 2 and min(len(vertices), len(known)) >= 10 and not chosen:
        cause = table.error(f"its {len(vertices):,} rows name only {vertex_count(distinct)}")
        raise Misreading(cause, ways(), "write a vertex and its class in each row")
    if shift is None and 2 * distinct > len(vertices):
        _refuse_other_numbering(source, set(vertices) - {""}, ids if by_id else known)
    if by_id:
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
            both = f"{quoted(labels[vertex])} and {quoted(label)}"
            cause = table.error(f"{quoted(vertex)} has two labels, {both}", row)
            raise Misreading(cause, ways(), "keep one")
    if strangers and not labels:
        cause = table.error(
            f"none of its vertices is in the graph: it has {listed(strangers, 3)}, and the graph "
            f"{listed(known, 3)}"
        )
        raise Misreading(cause, ways(), "check that it is this graph's")
    notes = [
        Note(f"{Path(source.name).name}: {counted(len(labels), 'label')} from {columns}"),
        *table.notes,
    ]
    if strangers:
        lost = f"labels for {vertex_count(len(strangers))} not in the graph: {listed(strangers)}"
        better = ways() if 4 * len(strangers) > len(labels) else []
        notes.append(warning(f"{lost}; {better[0]} matches more" if better else lost))
    return labels, notes


def _label_column(found: VertexTable, chosen: Sequence[str]) -> int:
    if chosen:
        position: int | None = found.table.find(chosen[1], "--label-columns")
    else:
        position = class_column(found, "choose with --label-columns VERTEX,CLASS", "label_columns")
    if position is None:
        raise found.table.error("no labels: a row needs a vertex and its class")
    if position == found.position:
        raise found.table.error("--label-columns names one column twice")
    return position


def _refuse_other_numbering(source: Source, named: set[str], known: Collection[str]) -> None:
    """Stop where the table counts from 0 and the graph from 1, or the other way round."""
    if all(name in known for name in named) or not all(map(is_integer, [*named, *known])):
        return
    table, graph = set(map(int, named)), set(map(int, known))
    for first, shift in ((0, 1), (1, -1)):
        moved = {number + shift for number in table}
        is_whole = min(table) == first and graph <= moved and not graph <= table
        is_part = table - graph == {0} and moved <= graph and max(graph) == len(graph)
        if is_whole or (is_part and first == 0):
            cause = f"its vertices seem to count from {first}, and the graph's from {first + shift}"
            as_written = Way({"label_shift": 0}, "if the numbers are right as they are")
            raise Misreading(source.error(cause), [Way({"label_shift": shift}), as_written])
