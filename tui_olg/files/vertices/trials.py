"""Trial lists."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from tui_olg.base.arrays import Ints, Mask
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Level, Message, ReadingNote, warning
from tui_olg.base.text import listed, quoted, suggestion
from tui_olg.files.bytes.source import LineError, Source
from tui_olg.files.description import Layout
from tui_olg.files.questions import SAMPLED_ROWS, Rows
from tui_olg.files.reading_options import Reading, split_list
from tui_olg.files.tables.cells import MISSING_MARKS, parse_numbers, plain_number
from tui_olg.files.tables.coded import Coded
from tui_olg.files.tables.column import CLASS_NAMES, VERTEX_NAMES, Kind, TableColumn
from tui_olg.files.tables.log import Log
from tui_olg.files.tables.log_columns import LogColumns
from tui_olg.files.tables.sniff.class_names import class_columns, only_reading
from tui_olg.files.tables.sniff.layout import find_sheet
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.labels import table_classes
from tui_olg.files.vertices.sniff import VertexNames, match_rows, vertex_table
from tui_olg.graph.names import clean_names, sorted_names


@dataclass(frozen=True)
class TrialRows:
    """Each row's vertex and class, and the cells of its other columns."""

    vertices: Coded
    classes: Coded
    log: Log

    @classmethod
    def none(cls) -> "TrialRows":
        return cls(Coded.of([]), Coded.of([]), Log())

    def __len__(self) -> int:
        return len(self.vertices)

    def only(self, rows: Ints | Mask) -> "TrialRows":
        return TrialRows(self.vertices.only(rows), self.classes.only(rows), self.log.only(rows))

    def extend(self, more: "TrialRows") -> None:
        self.vertices.extend(more.vertices)
        self.classes.extend(more.classes)
        self.log.extend(more.log)


@dataclass(frozen=True)
class TrialList:
    """`options` say how it was read."""

    rows: TrialRows
    table: Table
    vertex_column: TableColumn
    class_column: TableColumn | None
    other_columns: list[TableColumn]
    notes: list[ReadingNote]
    skipped: list[LineError]
    reading: Reading

    @property
    def preview(self) -> Rows:
        first = self.rows.only(np.arange(min(len(self.rows), SAMPLED_ROWS)))
        return [("vertex", "class"), *zip(first.vertices, first.classes, strict=True)]

    @property
    def options(self) -> dict[str, Any]:
        columns = filter(None, (self.vertex_column, self.class_column))
        return {"trial_columns": self.table.option_for(*columns)}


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
        written = Coded.of(naming.cells)
        distinct = replace(naming, cells=written.values)
        match = match_rows(table, distinct, self._vertices, self.reading, 0, None)
        vertices = written.renamed(match.vertices)
        own, notes = self._classes(table, vertices, classing) if classing else ([], [])
        labels = self._filled_in(vertices, own or [""] * len(table))
        is_good = vertices.where(name in self.known for name in vertices.values)
        is_good &= labels.where(map(bool, labels.values))
        skipped = []
        for row in np.flatnonzero(~is_good).tolist():
            skipped.append(
                LineError(table.source.name, table.lines[row], self._fault(vertices[row]))
            )
            if not self.skipping:
                raise skipped[0]
        names = tuple(map(table.name_of, others))
        time = next((table.name_of(column) for column in others if column.is_time), None)
        cells = [list(map(str.strip, column.cells)) for column in others]
        rows = TrialRows(
            vertices, labels, Log.of_columns(LogColumns(names, time), cells, len(table))
        )
        if skipped:
            rows = rows.only(is_good)
        classes = set(self.labels.values())
        if classes and (new := set(rows.classes.values) - classes):
            added, there = listed(sorted_names(new)), listed(sorted_names(classes))
            notes.append(warning(f"the trials add {added} to the classes {there}"))
        timing = next((column for column in others if column.is_time), None)
        if timing and (back := _first_step_back(timing)):
            cause = f"{timing} goes back on line {table.lines[back]}"
            notes.append(warning(f"{cause}; the trials are played in the file's order"))
        notes = table.notes + notes
        return TrialList(rows, table, naming, classing, others, notes, skipped, self.reading)

    def _filled_in(self, vertices: Coded, own: list[str]) -> Coded:
        """Each row's class, which is empty if nothing gives it one."""
        if not any(own) and self.labels.keys() >= set(vertices.values):
            return vertices.renamed(map(self.labels.__getitem__, vertices.values))
        if all(own):
            self.earlier.update(zip(vertices, own, strict=True))
            return Coded.of(own)
        filled = []
        for vertex, label in zip(vertices, own, strict=True):
            self.earlier[vertex] = label or self.labels.get(vertex) or self.earlier.get(vertex, "")
            filled.append(self.earlier[vertex])
        return Coded.of(filled)

    def _fault(self, vertex: str) -> Message:
        if vertex in self.known:
            return Message(f"{quoted(vertex)} has no label; give one here or with ", Flag("labels"))
        if not vertex:
            return Message("the row has no vertex")
        nearest = "" if self.skipping else suggestion(vertex, list(self.known))
        return Message(f"the graph has no vertex {quoted(vertex)}{nearest}")

    def _classes(
        self, table: Table, names: Coded, column: TableColumn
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
    found = {column: vertices.count(clean_names(list(column.counts))) for column in columns}
    shares = {column: found[column] / max(1, len(column.counts)) for column in columns}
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
    vertices: Coded, own: list[str], labels: Mapping[str, str], positive: str | None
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
