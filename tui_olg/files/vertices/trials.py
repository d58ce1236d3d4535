"""Trial lists."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Level, Message, ReadingNote, warning
from tui_olg.base.text import listed, quoted, suggestion
from tui_olg.files.bytes.source import LineError, Source
from tui_olg.files.description import Layout
from tui_olg.files.questions import Rows
from tui_olg.files.reading_options import Reading, split_list
from tui_olg.files.tables.cells import MISSING_MARKS, parse_numbers, plain_number
from tui_olg.files.tables.column import CLASS_NAMES, VERTEX_NAMES, Kind, TableColumn
from tui_olg.files.tables.log_columns import Cells, LogColumns
from tui_olg.files.tables.sniff.class_names import class_columns, only_reading
from tui_olg.files.tables.sniff.layout import find_sheet
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.labels import table_classes
from tui_olg.files.vertices.sniff import VertexNames, match_rows, vertex_table
from tui_olg.graph.names import sorted_names

TrialRow = tuple[str, str, Cells]  # a vertex, its class, and the cells of the other columns


@dataclass(frozen=True)
class TrialList:
    """`options` say how it was read."""

    rows: list[TrialRow]
    table: Table
    vertex_column: TableColumn
    class_column: TableColumn | None
    other_columns: list[TableColumn]
    notes: list[ReadingNote]
    skipped: list[LineError]
    reading: Reading

    @property
    def preview(self) -> Rows:
        return [("vertex", "class"), *(row[:2] for row in self.rows)]

    @property
    def options(self) -> dict[str, Any]:
        columns = filter(None, (self.vertex_column, self.class_column))
        return {"trial_columns": self.table.option_for(*columns)}

    @property
    def columns(self) -> LogColumns:
        """One with no heading, or with another's, goes by its position."""
        names = tuple(map(self.table.name_of, self.other_columns))
        times = (self.table.name_of(column) for column in self.other_columns if column.is_time)
        return LogColumns(names, next(times, None))


@dataclass
class TrialReader:
    """A row without a class takes it from `labels`, or else from the vertex's `earlier` trial.

    With `skipping`, a row that names no vertex or has no class is left out.
    """

    reading: Reading
    known: Collection[str]
    labels: Mapping[str, str]
    positive: str | None = None
    skipping: bool = False
    earlier: dict[str, str] = field(default_factory=dict)

    @property
    def _vertices(self) -> VertexNames:
        return VertexNames.of(self.known, {}, self.reading)

    def read(self, source: Source, reading: Reading) -> TrialList:
        return replace(self, reading=reading, earlier={})._read(source)

    def _read(self, source: Source) -> TrialList:
        layout = Layout(encoding=self.reading.encoding, remarks=True)
        chosen = split_list(self.reading.trial_columns or "")
        table = vertex_table(trials_sheet(source), layout, self._vertices, chosen, lone_names=True)
        if not len(table):
            raise table.error("no trials: the file holds only a header")
        naming, *rest = _columns(table, self.reading, self._vertices, set(self.labels.values()))
        classing = rest[0] if rest else None
        unused = (column for column in table.headed_or_filled if column not in (naming, classing))
        others = [column for column in unused if not column.is_row_names]
        read = self.trials_in(table, naming, classing, others)
        if not read.rows:
            raise InputError(read.skipped[0].message)
        if classing is None and others[1:] and not self.reading.trial_columns:
            read.notes.append(
                ReadingNote("the trials have no column of classes", level=Level.NOTICE)
            )
        return read

    def trials_in(
        self,
        table: Table,
        naming: TableColumn,
        classing: TableColumn | None,
        others: list[TableColumn],
    ) -> TrialList:
        table.refuse_uncalculated(filter(None, (naming, classing)))
        names = match_rows(table, naming, self._vertices, self.reading, 0, None).vertices
        own, notes = self._classes(table, names, classing) if classing else ([""] * len(table), [])
        cells = zip(*(map(str.strip, column.cells) for column in others), strict=True)
        rows, skipped = [], []
        for line, vertex, own_label in zip(table.lines, names, own, strict=True):
            row = next(cells, ())
            label = own_label or self.labels.get(vertex) or self.earlier.get(vertex)
            if label and vertex in self.known:
                self.earlier[vertex] = label
                rows.append((vertex, label, row))
            else:
                skipped.append(LineError(table.source.name, line, self._fault(vertex)))
                if not self.skipping:
                    raise skipped[0]
        classes = set(self.labels.values())
        if classes and (new := {label for _, label, _ in rows} - classes):
            added, there = listed(sorted_names(new)), listed(sorted_names(classes))
            notes.append(warning(f"the trials add {added} to the classes {there}"))
        timing = next((column for column in others if column.is_time), None)
        if timing and (back := _first_step_back(timing)):
            cause = f"{timing} goes back on line {table.lines[back]}"
            notes.append(warning(f"{cause}; the trials are played in the file's order"))
        notes = table.notes + notes
        return TrialList(rows, table, naming, classing, others, notes, skipped, self.reading)

    def _fault(self, vertex: str) -> Message:
        if vertex in self.known:
            return Message(f"{quoted(vertex)} has no label; give one here or with ", Flag("labels"))
        if not vertex:
            return Message("the row has no vertex")
        nearest = "" if self.skipping else suggestion(vertex, list(self.known))
        return Message(f"the graph has no vertex {quoted(vertex)}{nearest}")

    def _classes(
        self, table: Table, names: list[str], column: TableColumn
    ) -> tuple[list[str], list[ReadingNote]]:
        meaning = _meaning_of_signs(names, column.names, self.labels, self.positive)
        if not meaning:
            return table_classes(table, column, self.reading, set(self.labels.values()))
        sign, name = next(iter(meaning.items()))  # rows that come later must be read the same way
        self.positive = min(set(self.labels.values()) - {name}) if sign.startswith("-") else name
        pairs = " and ".join(f"{sign} is {quoted(name)}" for sign, name in meaning.items())
        note = ReadingNote(f"in the trials, {pairs}", level=Level.NOTICE)
        return [meaning.get(sign, "") for sign in column.names], [note]


def trials_sheet(source: Source) -> Source:
    return find_sheet(source, None, "trial|log", None)


def _columns(
    table: Table, reading: Reading, vertices: VertexNames, classes: set[str]
) -> Sequence[TableColumn]:
    """That of the vertices, and that of the classes if there is one."""
    if reading.trial_columns:
        return table.chosen(reading.trial_columns, "trial_columns")
    if len(table) == 1 and not table.layout.header and len(table.filled) > 2:
        raise table.error("give one trial a row, as vertex,label")
    first, *rivals = _vertex_columns(table, vertices, classes)
    readings = []
    for naming in [*rivals, first]:
        others = table.besides(naming, first)
        others = [column for column in others if not (column.is_time or column.is_row_names)]
        readings += [(naming, *found) for found in _class_columns(table, others, classes)]
    is_mask = first.counts.keys() <= {"0", "1"} and min(len(table), len(vertices.names)) >= 10
    doubt = "the trials are all of 0 and 1, as in a mask" if is_mask else ""
    return only_reading(table, readings, "trial_columns", doubt)


def _vertex_columns(table: Table, vertices: VertexNames, classes: set[str]) -> list[TableColumn]:
    """The likeliest column of vertices and, if that may count the steps, any that fit as well."""
    columns = [column for column in table.filled if column.key not in CLASS_NAMES] or table.columns
    shares = {column: vertices.count_in(column) / max(1, len(column.counts)) for column in columns}
    named = [column for column in columns if column.key in VERTEX_NAMES and shares[column]]
    if plainly := [column for column in named if column.key.startswith(("vertex", "node"))]:
        return plainly[:1]
    fit = [column for column in columns if shares[column] > 0.5]
    first = (named or [column for column in fit if not column.is_row_names] or fit or columns)[0]
    if not (first.kind is Kind.COUNTER or first.is_time):
        return [first]
    fewest = 0 if first.is_time else max(2, min(len(table) / 2, 9))  # or they may be classes
    whole = (column for column in fit if column is not first and shares[column] >= 1)
    varied = (column for column in whole if len(column.counts) > fewest)
    return [first, *(column for column in varied if not column.counts.keys() <= classes)]


def _class_columns(
    table: Table, others: list[TableColumn], classes: set[str]
) -> list[tuple[TableColumn, ...]]:
    """Each choice is one column, or none, which leaves the classes to the labels."""
    named = [column for column in table.columns if column.key in CLASS_NAMES]
    if not others:
        return [tuple(named[:1])]
    if classes and set(named).isdisjoint(others):
        texts = (column for column in others if column.kind is Kind.TEXT)
        holding = [column for column in texts if classes & column.counts.keys()]
        if len(holding) == 1:
            return [(holding[0],)]
        values = {value.casefold() for column in others for value in column.counts}
        alike = {*map(str.casefold, classes), "0", "1", "+1", "-1", "true", "false", "yes", "no"}
        if any(column.is_time for column in table.filled) and values.isdisjoint(alike):
            return [()]  # a log, whose columns only describe the trials
        if table.layout.header:
            return [(), *((column,) for column in others)]
    return [(column,) for column in class_columns(table, others)]


def _meaning_of_signs(
    vertices: list[str], own: list[str], labels: Mapping[str, str], positive: str | None
) -> dict[str, str]:
    """The class that each way of writing ±1 stands for, where there are two others.

    +1 is `positive`, or else whichever class agrees better with `labels`, or else the second.
    """
    written, classes = sorted(set(own) - MISSING_MARKS - {""}), sorted_names(labels.values())
    signs = {sign: {"1": 1, "-1": -1}.get(plain_number(sign.lstrip("+")), 0) for sign in written}
    are_classes = set(map(plain_number, written)) <= set(classes)
    if len(classes) != 2 or are_classes or not all(signs.values()):
        return {}
    values = {classes[0]: -1, classes[1]: 1}
    rows = zip((labels.get(vertex, "") for vertex in vertices), own, strict=True)
    agreement = sum(signs.get(sign, 0) * values.get(label, 0) for label, sign in rows)
    minus, plus = classes[::-1] if values.get(positive or "", agreement) < 0 else classes
    return {sign: plus if value > 0 else minus for sign, value in signs.items()}


def _first_step_back(times: TableColumn) -> int:
    """The row, or 0 if there is none."""
    cells = times.names
    is_iso = all(cell[:4].isdigit() and cell[4:5] == "-" for cell in cells)
    steps = enumerate(pairwise(cells if is_iso else parse_numbers(cells).tolist()), 1)
    return next((row for row, (before, after) in steps if after < before), 0)
