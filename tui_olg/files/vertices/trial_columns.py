"""Which columns of a list of trials hold its vertices and its classes."""

from collections.abc import Sequence

from tui_olg.files.reading_options import Reading
from tui_olg.files.tables.column import CLASS_NAMES, VERTEX_NAMES, Kind, TableColumn
from tui_olg.files.tables.sniff.class_names import class_columns, only_reading
from tui_olg.files.tables.sniff.end_names import named_ends
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.vertex_names import VertexNames
from tui_olg.graph.names import clean_names

YES_OR_NO = {"0", "1", "+1", "-1", "true", "false", "yes", "no"}
MOST_CLASSES_BY_CHANCE = 9  # a column with more different vertices than this is not of classes


def trial_columns(
    table: Table, reading: Reading, vertices: VertexNames, classes: set[str]
) -> Sequence[TableColumn]:
    """That of the vertices, and that of the classes if there is one."""
    if reading.trial_columns:
        return table.chosen(reading.trial_columns, "trial_columns")
    if len(table) == 1 and not table.layout.header and len(table.filled) > 2:
        raise table.error("give one trial a row, as vertex,label")
    ends = _ends_of_events(table, vertices, classes)
    candidates = _vertex_columns(table, vertices, classes, ends)
    likeliest = candidates[-1]
    readings = []
    for naming in candidates:
        others = table.besides(naming, likeliest, *ends)
        others = [column for column in others if not (column.is_time or column.is_row_names)]
        choices = _class_columns(table, others, vertices, classes, ends)
        readings += [(naming, *choice) for choice in choices]
    is_long = min(len(table), len(vertices.names)) >= 10
    is_mask = is_long and likeliest.counts.keys() <= {"0", "1"}
    doubt = "the trials are all of 0 and 1, as in a mask" if is_mask else ""
    return only_reading(table, readings, "trial_columns", doubt)


def _share_of_vertices(column: TableColumn, vertices: VertexNames) -> float:
    """Of its different values."""
    return vertices.count(clean_names(list(column.counts))) / max(1, len(column.counts))


def _ends_of_events(table: Table, vertices: VertexNames, classes: set[str]) -> list[TableColumn]:
    """The two columns such as source and target, where each row is an event between vertices."""
    for places in named_ends([column.heading or "" for column in table.columns]):
        source, target = (table.columns[place] for place in places)
        are_vertices = all(_share_of_vertices(end, vertices) > 0.5 for end in (source, target))
        values = target.counts.keys()
        may_be_classes = len(table) > 10 and (len(values) <= 2 or values <= classes)
        if are_vertices and not (may_be_classes and target.key in CLASS_NAMES):
            return [source, target]
    return []


def _vertex_columns(
    table: Table, vertices: VertexNames, classes: set[str], ends: list[TableColumn]
) -> list[TableColumn]:
    """The likeliest column and, if that may only count the steps, any that fit as well."""
    columns = [column for column in table.filled if column.key not in CLASS_NAMES] or table.columns
    shares = {column: _share_of_vertices(column, vertices) for column in columns}
    named = [column for column in columns if column.key in VERTEX_NAMES and shares[column]]
    if plainly := [column for column in named if column.key.startswith(("vertex", "node"))]:
        return plainly[:1]
    if ends:
        return ends
    fit = [column for column in columns if shares[column] > 0.5]
    first = (named or [column for column in fit if not column.is_row_names] or fit or columns)[0]
    if not (first.kind is Kind.COUNTER or first.is_time):
        return [first]
    fewest = 0 if first.is_time else max(2, min(len(table) / 2, MOST_CLASSES_BY_CHANCE))
    whole = (column for column in fit if column is not first and shares[column] >= 1)
    varied = (column for column in whole if len(column.counts) > fewest)
    return [*(column for column in varied if not column.counts.keys() <= classes), first]


def _class_columns(
    table: Table,
    others: list[TableColumn],
    vertices: VertexNames,
    classes: set[str],
    ends: list[TableColumn],
) -> list[tuple[TableColumn, ...]]:
    """Each choice is one column, or none, which leaves the classes to the labels."""
    named = [each for each in table.columns if each.key in CLASS_NAMES and each not in ends]
    if not others:
        return [tuple(named[:1])]
    if classes and set(named).isdisjoint(others):
        texts = (column for column in others if column.kind is Kind.TEXT)
        holding = [column for column in texts if classes & column.counts.keys()]
        if len(holding) == 1:
            return [(holding[0],)]
        values = {value.casefold() for column in others for value in column.counts}
        like_classes = {*map(str.casefold, classes), *YES_OR_NO}
        if any(column.is_time for column in table.filled) and values.isdisjoint(like_classes):
            return [()]  # a log, whose columns only describe the trials
        if table.layout.header:
            return [(), *((column,) for column in others)]
    found = class_columns(table, others)
    if len(found) == 1 < len(others) and _may_be_an_end(found[0], vertices, classes):
        found = [*class_columns(table, [each for each in others if each not in found]), *found]
    return [(column,) for column in found]


def _may_be_an_end(column: TableColumn, vertices: VertexNames, classes: set[str]) -> bool:
    """A `target` is the class in machine learning, and an event's other vertex in a network."""
    is_varied = len(column.counts) > 2 and not column.counts.keys() <= classes
    return column.key == "target" and is_varied and _share_of_vertices(column, vertices) > 0.5
