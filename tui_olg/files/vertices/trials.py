"""Lists of trials: plain ones, and logs, which have times and other columns."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Level, Message, ReadingNote, warning
from tui_olg.base.text import listed, quoted, suggestion
from tui_olg.files.bytes.source import LineError, Source
from tui_olg.files.bytes.tail import Line
from tui_olg.files.description import Layout
from tui_olg.files.questions import SAMPLED_ROWS, AmbiguousFile, Rows, which
from tui_olg.files.reading_options import Reading, join_list, split_list
from tui_olg.files.tables.cells import MISSING_MARKS, plain_number
from tui_olg.files.tables.coded import Coded
from tui_olg.files.tables.column import TableColumn
from tui_olg.files.tables.formulas import unguard
from tui_olg.files.tables.log import Log
from tui_olg.files.tables.log_columns import LogColumns
from tui_olg.files.tables.row_cutter import RowCutter, read_sample
from tui_olg.files.tables.sniff.layout import find_sheet
from tui_olg.files.tables.sniff.odd_classes import odd_classes
from tui_olg.files.tables.sniff.timing import (
    Timing,
    find_timing,
    order_of_play,
    unread_times,
    warning_of_disorder,
    with_day_order,
)
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.labels import table_classes
from tui_olg.files.vertices.sniff import match_rows, vertex_table
from tui_olg.files.vertices.trial_columns import trial_columns
from tui_olg.files.vertices.vertex_names import VertexNames, is_guarded
from tui_olg.graph.names import sorted_names

SIGNS = {"1": 1, "-1": -1}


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
class TrialColumns:
    """Positions in a table, from 0. The `others` are those that the `log` names."""

    vertex: int
    label: int | None
    others: tuple[int, ...]
    log: LogColumns

    @classmethod
    def of(
        cls,
        table: Table,
        chosen: list[TableColumn],
        others: list[TableColumn],
        timing: Timing | None,
    ) -> "TrialColumns":
        """`chosen` are that of the vertices, and any of the classes."""
        log = LogColumns(tuple(map(table.name_of, others)))
        if timing:
            date = table.name_of(timing.date) if timing.date else None
            time = table.name_of(timing.time)
            log = LogColumns(log.names, time, date, timing.day_first, timing.in_days)
        label = chosen[1].position if chosen[1:] else None
        return cls(chosen[0].position, label, tuple(each.position for each in others), log)

    @property
    def needed(self) -> list[int]:
        return [self.vertex] if self.label is None else [self.vertex, self.label]


@dataclass(frozen=True)
class TrialList:
    """The rows that were read from a table, in the order of play, and those `skipped`."""

    rows: TrialRows
    table: Table
    columns: TrialColumns
    notes: list[ReadingNote]
    skipped: list[LineError]
    reading: Reading

    @property
    def preview(self) -> Rows:
        first = self.rows.only(np.arange(min(len(self.rows), SAMPLED_ROWS)))
        columns = {"vertex": list(first.vertices), "class": list(first.classes)}
        if self.columns.log.time:
            columns["time"] = [first.log.time_of(row) for row in range(len(first))]
        return [tuple(columns), *zip(*columns.values(), strict=True)]

    @property
    def options(self) -> dict[str, Any]:
        """Those that read it again with nothing to guess."""
        log, needed = self.columns.log, (self.table.columns[at] for at in self.columns.needed)
        options = {
            "trial_columns": self.table.option_for(*needed),
            "time_column": join_list(filter(None, (log.date, log.time))) or None,
            "day_first": log.day_first,
            "trial_order": self.reading.trial_order,
            "odd_classes": self.reading.odd_classes,
        }
        return {name: value for name, value in options.items() if value is not None}


@dataclass
class TrialReader:
    """A row without a class takes it from `labels`, or else from the vertex's earlier trial.

    While `following` a log, it is given a part at a time, and keeps the rows in their order.
    """

    reading: Reading
    known: Collection[str]
    labels: Mapping[str, str]
    positive: str | None = None
    following: bool = False
    _earlier: dict[str, str] = field(default_factory=dict, init=False)
    _classes_seen: Counter[str] = field(default_factory=Counter, init=False)  # also in bad rows
    _classes_played: set[str] = field(default_factory=set, init=False)

    @cached_property
    def _vertices(self) -> VertexNames:
        return VertexNames.of(self.known, {}, self.reading)

    @cached_property
    def _labelled_classes(self) -> set[str]:
        return set(self.labels.values())

    def read(self, source: Source, reading: Reading) -> TrialList:
        """With `skip_bad_rows`, that includes the rows that cannot be cut into cells."""
        try:
            return self.read_whole(source, replace(reading, skip_bad_rows=False))
        except LineError as error:
            if not reading.skip_bad_rows:
                skip = Flag("skip_bad_rows", True)
                raise InputError(error.message, "\n", skip, " leaves such rows out") from None
        reader = replace(self, reading=reading)
        table, uncut = reader._rows_that_can_be_cut(trials_sheet(source))
        read = reader._trials_of(table)
        return replace(read, skipped=sorted(uncut + read.skipped, key=lambda bad: bad.line))

    def read_whole(self, source: Source, reading: Reading) -> TrialList:
        """A row that cannot be cut into cells is an error."""
        reader = replace(self, reading=reading)
        return reader._trials_of(reader._table(trials_sheet(source), reading.encoding))

    def _table(self, source: Source, encoding: str | None = None) -> Table:
        layout = Layout(encoding=encoding, remarks=True)
        chosen = split_list(self.reading.trial_columns or "")
        table = vertex_table(source, layout, self._vertices, chosen, lone_names=True)
        if not len(table):
            raise table.error("no trials: the file holds only a header")
        return table

    def _rows_that_can_be_cut(self, sheet: Source) -> tuple[Table, list[LineError]]:
        encoding = None if sheet.sheet else self.reading.encoding
        text = sheet.data.decode(encoding or "utf-8", "replace")
        texts = (line.removeprefix("\ufeff") for line in re.split(r"\r\n?|\n", text))
        lines = [Line(*numbered) for numbered in enumerate(texts, 1)]
        first, sample = read_sample(sheet.name, lines, self._table)
        needed = [column for column in first.columns if column.heading]
        cutter = RowCutter(first, sample, needed, self.known)
        table = replace(cutter.cut(lines, is_last=True), source=sheet)
        if not len(table):
            raise cutter.skipped[0]
        return table, cutter.skipped

    def _trials_of(self, table: Table) -> TrialList:
        """Settle the columns and the order, and read the rows."""
        reading = self.reading
        chosen = list(trial_columns(table, reading, self._vertices, self._labelled_classes))
        unused = (column for column in table.headed_or_filled if column not in chosen)
        others = [column for column in unused if not column.is_row_names]
        timing = find_timing(table, others, reading)
        order = instants = None
        if timing and not self.following:
            timing = with_day_order(table, timing)
            order = order_of_play(table, timing, reading)
            instants = timing.instants if order is None else timing.instants[order]
        columns = TrialColumns.of(table, chosen, others, timing)
        in_order = table if order is None else table.only(order.tolist())
        read = self.trials_in(in_order, columns, instants)
        if not read.rows:
            raise read.skipped[0]
        notes = [_summary(table, chosen, timing, is_sorted=order is not None)] if others else []
        if timing:
            notes += unread_times(table, timing, {bad.line for bad in read.skipped})
        if timing and self.following and not reading.trial_order:
            notes += warning_of_disorder(table, timing)
        if columns.label is None and others[1:] and not reading.trial_columns:
            notes.append(ReadingNote("the trials have no column of classes", level=Level.NOTICE))
        return replace(read, notes=[*notes, *table.notes, *read.notes])

    def trials_in(
        self, table: Table, columns: TrialColumns, instants: Floats | None = None
    ) -> TrialList:
        """Give the rows' `instants` if they have been read."""
        table.refuse_uncalculated(table.columns[place] for place in columns.needed)
        vertices = self._vertices_in(table, table.columns[columns.vertex])
        is_vertex = vertices.where(name in self.known for name in vertices.values)
        if not (self.reading.skip_bad_rows or is_vertex.all()):  # before any question is asked
            stranger = int(is_vertex.argmin())
            raise table.error(self._fault(vertices[stranger]), row=stranger)
        own, notes = self._classes_in(table, vertices, columns.label)
        own, odd = self._without_odd_classes(table, own, is_vertex)
        is_odd = own.where(name in odd for name in own.values)
        labels = self._filled_in(vertices, own.renamed("" if n in odd else n for n in own.values))
        is_good = is_vertex & ~is_odd & labels.where(map(bool, labels.values))

        skipped = []
        for row in np.flatnonzero(~is_good).tolist():
            is_for_class = is_vertex[row] and is_odd[row]
            cause = odd[own[row]] if is_for_class else self._fault(vertices[row])
            skipped.append(LineError(table.source.name, table.lines[row], cause))
            is_wanted = is_for_class and self.reading.odd_classes == "skip"
            if not (self.reading.skip_bad_rows or is_wanted):
                raise skipped[-1]

        cells = [list(map(str.strip, table.columns[place].cells)) for place in columns.others]
        if is_guarded(table):
            cells = [list(map(unguard, column)) for column in cells]
        rows = TrialRows(vertices, labels, Log.of_columns(columns.log, cells, len(table), instants))
        if skipped:
            rows = rows.only(is_good)
        self._classes_played.update(rows.classes.values)
        return TrialList(rows, table, columns, notes + self._added_classes(), skipped, self.reading)

    def _vertices_in(self, table: Table, column: TableColumn) -> Coded:
        written = Coded.of(column.cells)
        distinct = replace(column, cells=written.values)
        return written.renamed(match_rows(table, distinct, self._vertices, self.reading).vertices)

    def _classes_in(
        self, table: Table, vertices: Coded, position: int | None
    ) -> tuple[Coded, list[ReadingNote]]:
        """Each row's own class, which may be empty."""
        if position is None:
            return Coded.of([""] * len(table)), []
        column, classes = table.columns[position], self._labelled_classes
        written = Coded.of(column.names)
        meaning = self._meaning_of_signs(vertices, written)
        if not meaning:
            names, notes = table_classes(
                table, column, self.reading, classes | self._classes_played
            )
            return Coded.of(names), notes
        pairs = " and ".join(f"{sign} is {quoted(name)}" for sign, name in meaning.items())
        note = ReadingNote(f"in the trials, {pairs}", level=Level.NOTICE)
        return written.renamed(meaning.get(sign, "") for sign in written.values), [note]

    def _meaning_of_signs(self, vertices: Coded, own: Coded) -> dict[str, str]:
        """The class that each way of writing ±1 stands for, where the labels have two others.

        +1 is `positive`, or else whichever class agrees better with `labels`, or else the second.
        """
        written = sorted(set(own.values) - MISSING_MARKS - {""})
        signs = {each: SIGNS.get(plain_number(each.lstrip("+")), 0) for each in written}
        are_classes = set(map(plain_number, written)) <= self._labelled_classes
        if len(self._labelled_classes) != 2 or are_classes or not all(signs.values()):
            return {}
        first, second = sorted_names(self._labelled_classes)
        if self.positive not in (first, second):  # it is kept, for the rows that come later
            sign_of = {first: -1, second: 1}
            labels = (self.labels.get(vertex, "") for vertex in vertices)
            pairs = zip(own, labels, strict=True)
            agreement = sum(signs.get(sign, 0) * sign_of.get(label, 0) for sign, label in pairs)
            self.positive = first if agreement < 0 else second
        negative = first if self.positive == second else second
        return {each: self.positive if sign > 0 else negative for each, sign in signs.items()}

    def _without_odd_classes(
        self, table: Table, own: Coded, is_vertex: Mask
    ) -> tuple[Coded, dict[str, Message]]:
        """The classes, corrected if that was asked for, and what is odd about any that remain."""
        answer = self.reading.odd_classes
        if answer == "keep":
            return own, {}
        counts = own.only(is_vertex).counts()
        del counts[""]
        self._classes_seen.update(counts)
        new = counts.keys() - self._classes_played
        odd = odd_classes(sorted(new), self._classes_seen, self._labelled_classes)
        if odd and answer is None:
            raise _odd_class_question(table, own, odd)
        if answer == "correct":
            own = own.renamed(odd.get(name) or name for name in own.values)
        keep = Message("; ", Flag("odd_classes", "keep"), " makes it a class")
        return own, {
            name: Message(_oddness(name, meant), keep)
            for name, meant in odd.items()
            if name in own.values
        }

    def _filled_in(self, vertices: Coded, own: Coded) -> Coded:
        """Each row's class, which is empty if nothing gives it one."""
        if own.values == [""] and all(name in self.labels for name in vertices.values):
            return vertices.renamed(self.labels[name] for name in vertices.values)
        if "" not in own.values:
            if self.following:
                self._earlier.update(zip(vertices, own, strict=True))
            return own
        filled = []
        for vertex, own_label in zip(vertices, own, strict=True):
            label = own_label or self.labels.get(vertex) or self._earlier.get(vertex, "")
            self._earlier[vertex] = label
            filled.append(label)
        return Coded.of(filled)

    def _fault(self, vertex: str) -> Message:
        if vertex in self.known:
            return Message(f"{quoted(vertex)} has no label; give one here or with ", Flag("labels"))
        if not vertex:
            return Message("the row has no vertex")
        nearest = "" if self.reading.skip_bad_rows else suggestion(vertex, list(self.known))
        return Message(f"the graph has no vertex {quoted(vertex)}{nearest}")

    def _added_classes(self) -> list[ReadingNote]:
        new = self._classes_played - self._labelled_classes
        if not (new and self._labelled_classes):
            return []
        added, there = listed(sorted_names(new)), listed(sorted_names(self._labelled_classes))
        return [warning(f"the trials add {added} to the classes {there}")]


def trials_sheet(source: Source) -> Source:
    return find_sheet(source, None, "trial|log", None)


def _summary(
    table: Table, chosen: list[TableColumn], timing: Timing | None, is_sorted: bool
) -> ReadingNote:
    parts = [f"vertices from {chosen[0]}", *(f"classes from {column}" for column in chosen[1:])]
    if timing:
        day_order = {True: ", day first", False: ", month first", None: ""}[timing.day_first]
        parts.append(f"times from {timing}{day_order}")
    ending = "; played in order of time" if is_sorted else ""
    return ReadingNote(f"{table.source.title}: {', '.join(parts)}{ending}")


def _oddness(name: str, meant: str | None) -> str:
    if meant:
        return f"{quoted(name)} is nearly the class {quoted(meant)}"
    return f"{quoted(name)} is not one of the labels' classes"


def _odd_class_question(table: Table, own: Coded, odd: dict[str, str | None]) -> AmbiguousFile:
    name = min(odd, key=own.first_row)
    others = [other for other in odd if other != name]
    more = f" (also odd: {listed(others)})" if others else ""
    meanings = {
        "skip": "such rows are to be left out",
        "keep": "they are classes" if more else "it is a class of its own",
    }
    if all(odd.values()):
        meanings = {
            "correct": f"it means {quoted(odd[name])}{', and so on' if more else ''}",
            **meanings,
        }
    where = f"on line {table.lines[own.first_row(name)]}"
    question = f"{where}, {_oddness(name, odd[name])}{more}; is it a class?"
    return which(table.source, question, "odd_classes", meanings, "correct the file")
