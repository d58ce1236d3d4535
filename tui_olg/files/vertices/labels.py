"""Labels: a table of vertices and classes, or a list of classes in the vertices' order."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tui_olg.base.messages import Level, ReadingNote, warning
from tui_olg.base.text import counted, listed, quoted, vertex_count
from tui_olg.files.bytes.numpy_files import is_numpy, load_array
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Layout
from tui_olg.files.graphs.formats.markup import attribute_text
from tui_olg.files.questions import Rows, which
from tui_olg.files.reading_options import Reading, split_list
from tui_olg.files.tables.cells import MISSING_MARKS, all_numbers, is_integer, is_word, plain_number
from tui_olg.files.tables.column import CLASS_NAMES, TableColumn, heading_key
from tui_olg.files.tables.rows import COMMENT_MARKS
from tui_olg.files.tables.sniff.class_names import class_columns, only_reading, tidy_classes
from tui_olg.files.tables.sniff.layout import check_quotes, find_sheet
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices import sniff
from tui_olg.files.vertices.vertex_names import VertexNames, cells_of, is_export, strangers_error
from tui_olg.graph.names import clean_name

_PARTITION = re.compile(r"(?i)\s*(?:(?:%|\*partition).*+\s*+)*+\*vertices[ \t]+([0-9]{1,9}).*\n")
_ONE_CELL = re.compile(r'\s*(?:"([^"]*)"|([^",;\t|]*))[\s,;]*')


@dataclass(frozen=True)
class LabelFile:
    """`labels` has each labelled vertex's class. `options` say how they were read.

    `column` is the title of the column that they came from.
    """

    labels: dict[str, str]
    notes: list[ReadingNote]
    options: dict[str, Any] = field(default_factory=dict)
    column: str = ""

    @property
    def preview(self) -> Rows:
        return [("vertex", "class"), *self.labels.items()]


def read_labels(
    source: Source, reading: Reading, known: Collection[str], ids: Mapping[str, str]
) -> LabelFile:
    """A table may use the `ids` of the graph's file."""
    sheet = find_sheet(source, reading.label_sheet, "label|class|node|vert", "label_sheet")
    vertices = VertexNames.of(known, ids, reading)
    in_order = _label_list(sheet, reading, vertices)
    if in_order is None:
        file = _from_table(sheet, reading, vertices)
    else:
        file = _from_list(sheet, in_order, reading, vertices)
    given = {"label_shift": reading.label_shift, "unknown": reading.unknown}
    given |= {"label_sheet": sheet.sheet, **file.options}
    return replace(file, options={key: value for key, value in given.items() if value is not None})


def _from_table(source: Source, reading: Reading, vertices: VertexNames) -> LabelFile:
    layout = Layout(encoding=reading.encoding, remarks=True)
    table = sniff.vertex_table(source, layout, vertices, split_list(reading.label_columns or ""))
    if not reading.multiline:
        check_quotes(table, lambda: vertices.names)
    naming, classing = label_columns(table, reading, vertices)
    table.refuse_uncalculated((naming, classing))
    shifting = "label_shift", int
    match = sniff.match_rows(table, naming, vertices, reading, reading.label_shift, shifting)
    classes, class_notes = table_classes(table, classing, reading)
    labels: dict[str, str] = {}
    strangers: dict[str, None] = {}  # a set that keeps the file's order
    for row, (vertex, label) in enumerate(zip(match.vertices, classes, strict=True)):
        if not label:
            continue
        if vertex not in vertices.names:
            strangers[vertex] = None
        elif labels.setdefault(vertex, label) != label:
            both = f"{quoted(labels[vertex])} and {quoted(label)}"
            raise table.error(f"{quoted(vertex)} has two labels, {both}; keep one", row=row)
    if strangers and not labels:
        raise strangers_error(table, naming, vertices)
    columns = f"{naming} and {classing}{', matched by id' if match.by_id else ''}"
    notes = [
        ReadingNote(f"{source.title}: {counted(len(labels), 'label')} from {columns}"),
        *table.notes,
    ]
    if strangers:
        count = vertex_count(len(strangers))
        notes.append(warning(f"labels for {count} not in the graph: {listed(strangers)}"))
    options = {"label_columns": table.option_for(naming, classing)}
    if vertices.ids:
        options["match_by"] = "id" if match.by_id else "name"
    return LabelFile(labels, notes + class_notes, options, classing.title)


def label_columns(table: Table, reading: Reading, vertices: VertexNames) -> Sequence[TableColumn]:
    """That of the vertices, and that of the classes."""
    if reading.label_columns:
        return table.chosen(reading.label_columns, "label_columns")
    if is_export(table):
        return table.chosen("vertex,label", "label_columns")

    def beside(naming: TableColumn) -> list[TableColumn]:
        others = table.besides(naming)
        return others[1:] if len(others) > 1 and others[0].is_row_names else others

    first = table.filled[0] if table.filled else table.columns[0]
    fit = sniff.vertex_columns(table, vertices) or [first]
    if len(fit[0].counts) <= 2 and min(len(table), len(vertices.names)) >= 10:
        raise table.error(
            f"its {len(table):,} rows name only {vertex_count(len(fit[0].counts))}; "
            "write a vertex and its class in each row"
        )
    readings = [(one, other) for one in fit[::-1] for other in class_columns(table, beside(one))]
    if not readings:
        raise table.error("no labels: a row needs a vertex and its class")
    naming, classing = readings[0]
    if len(classing.counts) == 1 and len(table) > 10:  # Neo4j's :LABEL is the kind of node
        varied = [each for each in beside(naming) if each.repeats and len(each.counts) > 1]
        readings = [(naming, column) for column in varied] + readings
    doubt = _doubt_of_classes(table, classing, vertices) if len(readings) == 1 else ""
    return only_reading(table, readings, "label_columns", doubt)


def _doubt_of_classes(table: Table, column: TableColumn, vertices: VertexNames) -> str:
    if column.is_unique and len(table) > 10:
        return f"in {column} every vertex has its own value, as with ids or titles"
    values = column.counts
    are_numbered = all(is_integer(name) and int(name) <= len(table) for name in values)
    if not (column.repeats or are_numbered) and all(name in vertices for name in values):
        return f"{column} holds vertices, where each row needs a vertex and its class"
    return ""


def table_classes(
    table: Table, column: TableColumn, reading: Reading, known: Collection[str] = ()
) -> tuple[list[str], list[ReadingNote]]:
    """A column of classes, with the missing ones empty. olg's own exports are taken as written."""
    cells = cells_of(table, column)
    if is_export(table):
        reading = replace(reading, na="name", exact_names=True, unknown=reading.unknown or "")
        if column.key == "prediction":  # with no score, it reads `undecided`
            scores = table.find("score", "").names
            cells = [label if score else "" for label, score in zip(cells, scores, strict=True)]
    return tidy_classes(table.source, cells, reading, known)


def _label_list(source: Source, reading: Reading, vertices: VertexNames) -> list[str] | None:
    """The labels of a numpy array, a Pajek partition or a single column. None for a table."""
    if is_numpy(source):
        array = load_array(source, ("y", "labels", "label", "node_labels"))
        is_column = array.ndim and array.size and array.shape[1:] in ((), (1,))
        if not (is_column and hasattr(array, "ravel")):
            raise source.error(f"labels are one number a vertex, not of shape {array.shape}")
        return list(map(attribute_text, array.ravel().tolist()))
    text = source.text(reading.encoding)
    if partition := _PARTITION.match(text):
        labels = re.sub(r"%.*", "", text[partition.end() :]).split()
        if len(labels) != int(partition[1]):
            declared = vertex_count(int(partition[1]))
            raise source.error(f"it declares {declared}, but has {counted(len(labels), 'label')}")
        return labels
    if reading.label_columns:
        return None
    if _ends_in_gap(source, reading):  # then no blank line after it is another
        text = text.rstrip()
    labels = []
    for line in text.removesuffix("\n").split("\n"):
        if line.startswith(COMMENT_MARKS) and line.strip() not in MISSING_MARKS:
            continue
        if not (cell := _ONE_CELL.fullmatch(line)):
            return None
        label = clean_name(cell[1] or cell[2] or "")
        if not cell[1] and " " in label and label.split()[0] in vertices:
            return None  # a vertex and its class, with a space between
        labels.append(label)
    filled = list(filter(None, labels))
    repeat_as_classes = bool(filled) and len(set(filled)) <= 0.8 * len(filled)
    return labels if repeat_as_classes else None


def _ends_in_gap(source: Source, reading: Reading) -> bool:
    """Whether the last line is `""`, which pandas writes for a missing label."""
    return not is_numpy(source) and source.text(reading.encoding).rstrip().endswith('""')


def _from_list(
    source: Source, labels: list[str], reading: Reading, vertices: VertexNames
) -> LabelFile:
    """Each vertex's label, where the count of the labels leaves no doubt which is whose."""
    # A file's own numbers, or the n0, n1 and so on of igraph's GraphML, give its order.
    names = {plain_number(key.removeprefix("n")): name for key, name in vertices.ids.items()}
    if names and all(map(is_integer, [*names, *vertices.names])) and source.suffix != ".clu":
        by_id = [int(names[number]) for number in sorted(names, key=int)]
        if by_id != sorted(by_id) and not reading.match_by:
            question = "the graph's file has its ids in one order, and its names in another"
            raise which(source, question, "match_by", sniff.IDS_OR_NAMES)
    if not names or reading.match_by == "name":
        names = {name: name for name in vertices.names}
    if not all(map(is_integer, names)):
        raise source.error(
            "it has labels but no vertices, and the graph's vertices are not numbered; "
            "write a vertex and its class in each row"
        )
    order = sorted(names, key=int)
    first, last = int(order[0]), int(order[-1])
    spans = {len(order): order}  # the vertices' numbers, for each count of labels that would fit
    if first in (0, 1) and last < 2 * len(labels):  # an edge list leaves out isolated vertices
        spans[last - first + 1] = list(map(str, range(first, last + 1)))

    labels, notes = _without_header(source, reading, labels, spans)
    if len(labels) not in spans:
        raise source.error(
            f"it has {counted(len(labels), 'label')} and no vertices, but the graph has "
            f"{vertex_count(len(order))}, from {first} to {last}; give one line for each, "
            "or write a vertex and its class in each row"
        )
    classes, class_notes = tidy_classes(source, labels, reading)
    by_number = zip(spans[len(labels)], classes, strict=True)
    found = {names[number]: label for number, label in by_number if label and number in names}
    summary = f"{counted(len(found), 'label')}, in the order of the vertices' numbers"
    return LabelFile(found, [ReadingNote(f"{source.title}: {summary}"), *notes, *class_notes])


def _without_header(
    source: Source, reading: Reading, lines: list[str], counts: Collection[int]
) -> tuple[list[str], list[ReadingNote]]:
    """The labels, which should be as many as one of `counts`. Spare blank lines are dropped."""

    def trimmed(labels: list[str]) -> list[str]:
        last = max((place for place, label in enumerate(labels, 1) if label), default=0)
        return labels[: max(last, *counts)]

    top, whole, below = lines[0], trimmed(lines), trimmed(lines[1:])
    line_count = len(lines) if _ends_in_gap(source, reading) else len(whole)
    has_spare_line = line_count - 1 in counts
    if is_word(top) and top not in below:
        if has_spare_line or heading_key(top) in CLASS_NAMES or all_numbers(below):
            return below, []
        if len(below) in counts and len(whole) in counts:
            advice = "call a header label, or remove the blank lines at the end"
            raise source.error(f"{quoted(top)} may be a header or a label; {advice}", line=1)
    if top == "0" and has_spare_line and len(below) == max(counts) and not is_numpy(source):
        return below, [
            ReadingNote("its first line, 0, is read as pandas's header", level=Level.NOTICE)
        ]
    return whole, []
