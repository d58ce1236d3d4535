"""Trial lists."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from tui_olg.base.messages import Flag, Level, Note, warning
from tui_olg.base.text import listed, quoted, suggestion
from tui_olg.files.cells import MISSING_MARKS, parse_numbers, plain_number
from tui_olg.files.column import CLASS_NAMES, VERTEX_NAMES, Kind, TableColumn
from tui_olg.files.description import Layout
from tui_olg.files.labels import table_classes
from tui_olg.files.options import Reading, split_list
from tui_olg.files.questions import SHOWN_ROWS, Alternative, AmbiguousFile, asking
from tui_olg.files.sniff.classes import class_column, could_be_classes
from tui_olg.files.sniff.tables import find_sheet
from tui_olg.files.sniff.vertices import VertexNames, match_rows, vertex_table
from tui_olg.files.source import Source
from tui_olg.files.table import Table
from tui_olg.graph.names import sorted_names


@dataclass(frozen=True)
class TrialList:
    """`trials` has a vertex and a class for each row of `table`. `options` say how it was read."""

    trials: list[tuple[str, str]]
    table: Table
    vertex_column: TableColumn
    class_column: TableColumn | None
    time_column: TableColumn | None
    notes: list[Note]

    @property
    def options(self) -> dict[str, Any]:
        columns = filter(None, (self.vertex_column, self.class_column))
        return {"trial_columns": self.table.option_for(*columns)}


def read_trial_list(
    source: Source,
    reading: Reading,
    known: Collection[str],
    labels: Mapping[str, str],
    positive: str | None = None,
) -> TrialList:
    """A row without a class takes it from `labels`, or else from the vertex's last trial."""

    def read(reading: Reading) -> TrialList:
        vertices = VertexNames.of(known, {}, reading)
        sheet = find_sheet(source, None, "trial|log", None)
        layout = Layout(encoding=reading.encoding, remarks=True)
        chosen = split_list(reading.trial_columns or "")
        table = vertex_table(sheet, layout, vertices, chosen, lone_names=True)
        if not len(table):
            raise table.error("no trials: the file holds only a header")
        return _trials(table, reading, vertices, labels, positive)

    return asking(read, reading, lambda found: (("vertex", "class"), *found.trials[:SHOWN_ROWS]))


def _trials(
    table: Table,
    reading: Reading,
    vertices: VertexNames,
    labels: Mapping[str, str],
    positive: str | None,
) -> TrialList:
    classes, notes = set(labels.values()), table.notes
    naming, classing = _columns(table, reading, vertices, classes)
    table.refuse_uncalculated(filter(None, (naming, classing)))
    names = match_rows(table, naming, vertices, reading, 0, None).vertices
    own = [""] * len(table)
    if classing and (meaning := _meaning_of_signs(names, classing.names, labels, positive)):
        own = [meaning.get(sign, "") for sign in classing.names]
        pairs = " and ".join(f"{sign} is {quoted(name)}" for sign, name in meaning.items())
        notes.append(Note(f"in the trials, {pairs}", level=Level.NOTICE))
    elif classing:
        own, class_notes = table_classes(table, classing, reading, classes)
        notes += class_notes

    trials = []
    earlier: dict[str, str] = {}
    for row, (vertex, own_label) in enumerate(zip(names, own, strict=True)):
        if vertex not in vertices.names:
            nearest = suggestion(vertex, list(vertices.names))
            raise table.error(f"the graph has no vertex {quoted(vertex)}{nearest}", row=row)
        label = own_label or labels.get(vertex) or earlier.get(vertex)
        if not label:
            advice = "give one here or with ", Flag("labels")
            raise table.error(f"{quoted(vertex)} has no label; ", *advice, row=row)
        earlier[vertex] = label
        trials.append((vertex, label))
    if classes and (new := set(own) - classes - {""}):
        added, there = listed(sorted_names(new)), listed(sorted_names(classes))
        notes.append(warning(f"the trials add {added} to the classes {there}"))
    others = (column for column in table.filled if column not in (naming, classing))
    timing = next((column for column in others if column.is_time), None)
    if timing and (row := _first_step_back(timing)):
        cause = f"{timing} goes back on line {table.lines[row]}"
        notes.append(warning(f"{cause}; the trials are played in the file's order"))
    return TrialList(trials, table, naming, classing, timing, notes)


def _columns(
    table: Table, reading: Reading, vertices: VertexNames, classes: set[str]
) -> tuple[TableColumn, TableColumn | None]:
    """That of the vertices, and that of the classes if there is one."""
    if reading.trial_columns:
        naming, *rest = table.chosen(reading.trial_columns, "trial_columns")
        return naming, rest[0] if rest else None
    if len(table) == 1 and not table.layout.header and len(table.filled) > 2:
        raise table.error("give one trial a row, as vertex,label")

    def beside(naming: TableColumn) -> list[TableColumn]:
        others = (column for column in table.filled if column is not naming)
        return [column for column in others if not (column.is_time or column.is_row_names)]

    def choice(*columns: TableColumn) -> Alternative:
        also = f"the classes in {columns[1]}" if columns[1:] else "no column has classes"
        description = f"the vertices are in {columns[0]}, and {also}"
        return Alternative(description, {"trial_columns": table.option_for(*columns)})

    naming, *rivals = _vertex_columns(table, vertices, classes)
    if rivals:
        choices = [
            choice(
                one, *could_be_classes(table, [at for at in beside(one) if at is not naming])[:1]
            )
            for one in rivals[:3]
        ]
        choices.append(choice(naming, *beside(naming)[:1]))
        question = f"{naming} may count the steps, with the vertices in {rivals[0]}"
        raise AmbiguousFile(table.source.name, question, choices)
    if naming.counts.keys() <= {"0", "1"} and min(len(table), len(vertices.names)) >= 10:
        question = "the trials are all of 0 and 1, as in a mask"
        choices = [choice(naming, *beside(naming)[:1])]
        raise AmbiguousFile(table.source.name, question, choices, "list the vertices instead")
    others = beside(naming)
    with_classes = [
        column
        for column in others
        if not classes.isdisjoint(column.counts) and column.kind is Kind.TEXT
    ]
    is_named = any(column.key in CLASS_NAMES for column in others)
    if len(with_classes) == 1 and not is_named:
        return naming, with_classes[0]
    if classes and table.layout.header and others and not is_named:
        choices = [choice(naming), *(choice(naming, column) for column in others[:4])]
        raise AmbiguousFile(table.source.name, "does a column hold the trials' classes?", choices)
    return naming, class_column(table, naming, others, "trial_columns")


def _vertex_columns(table: Table, vertices: VertexNames, classes: set[str]) -> list[TableColumn]:
    """The likeliest column of vertices, and then any that fit as well."""
    columns = [column for column in table.filled if column.key not in CLASS_NAMES] or table.columns
    shares = {column: vertices.count_in(column) / max(1, len(column.counts)) for column in columns}
    named = [column for column in columns if column.key in VERTEX_NAMES and shares[column]]
    fit = [column for column in columns if shares[column] > 0.5]
    fit = named or [column for column in fit if not column.is_row_names] or fit or columns
    first = max(fit, key=lambda column: column.key.startswith(("vertex", "node")))
    if first.key.startswith(("vertex", "node")) and first in named:
        return [first]
    if not (first.kind is Kind.COUNTER or first.is_time):
        return [first]
    rivals = [
        column
        for column in columns
        if column is not first and shares[column] >= 1 and not column.counts.keys() <= classes
        if first.is_time or len(column.counts) > max(2, min(len(table) / 2, 9))
    ]
    return [first, *rivals]


def _meaning_of_signs(
    vertices: list[str], own: list[str], labels: Mapping[str, str], positive: str | None
) -> dict[str, str]:
    """The class that each way of writing ±1 stands for, where there are two others.

    +1 is `positive`, or else whichever class agrees better with `labels`, or else the second.
    """
    written, classes = sorted(set(own) - MISSING_MARKS - {""}), sorted_names(labels.values())
    signs = {sign: {"1": 1, "-1": -1}.get(plain_number(sign.lstrip("+")), 0) for sign in written}
    if (
        len(classes) != 2
        or not all(signs.values())
        or set(map(plain_number, written)) <= set(classes)
    ):
        return {}
    values = {classes[0]: -1, classes[1]: 1}
    rows = zip(vertices, own, strict=True)
    agreement = sum(
        signs.get(sign, 0) * values.get(labels.get(vertex, ""), 0) for vertex, sign in rows
    )
    minus, plus = classes[::-1] if values.get(positive or "", agreement) < 0 else classes
    return {sign: plus if value > 0 else minus for sign, value in signs.items()}


def _first_step_back(times: TableColumn) -> int:
    """The row, or 0 if there is none."""
    cells = times.names
    is_iso = all(cell[:4].isdigit() and cell[4:5] == "-" for cell in cells)
    steps = enumerate(pairwise(cells if is_iso else parse_numbers(cells).tolist()), 1)
    return next((row for row, (before, after) in steps if after < before), 0)
