"""The vertex table. It draws only its visible rows, straight from the arrays."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from rich.segment import Segment
from textual.message import Message

from tui_olg.base.arrays import Ints
from tui_olg.base.text import counted
from tui_olg.learning.prediction_rule import TIE
from tui_olg.tui.drawing.ink import BOLD, CURSOR, DIM, Line, cell, line, restyled, width_of, wrap
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.panes.vertex_columns import (
    COLUMNS,
    Column,
    Values,
    Widths,
    bar_scale,
    columns_for,
    score_bar,
)
from tui_olg.tui.state import State, same_objects

SHORTEST_GUESS = 8
SORTED_AT_ONCE = 50_000


class RowWriter:
    """For one snapshot and one width, so that a cursor move writes no row twice."""

    def __init__(
        self, state: State, widths: Widths, width: int, sorted_by: str, arrow: str, every: bool
    ) -> None:
        self._state = state
        present = [
            replace(each, title=each.title + arrow) if each.name == sorted_by else each
            for each in columns_for(state, sorted_by, every)
        ]
        self._columns, self._bar_width = widths.fit(present, width, sorted_by)
        self._bar_scale = bar_scale(state) if self._bar_width else 1
        self._written: dict[int, Line] = {}
        self.folded = len(present) - len(self._columns)
        self.titles: Line = []
        for column in self._columns:
            title = column.title, BOLD if column.name == sorted_by else DIM
            self.titles += line(" ", cell(title, column.width, column.right))
            if column.name == "g" and self._bar_width:
                self.titles += cell("", self._bar_width + 1)

    def row(self, vertex: int) -> Line:
        name = cell(self._state.scene.names[vertex], self._columns[0].width)
        if vertex not in self._written:
            self._written[vertex] = self._after_the_name(vertex)
        if vertex == self._state.cursor:
            return restyled(line("▸", name), CURSOR + BOLD) + self._written[vertex]
        return line(" ", name, self._written[vertex])

    def _after_the_name(self, vertex: int) -> Line:
        row: Line = []
        for column in self._columns[1:]:
            text = column.text(self._state, vertex)
            if column.name == "revealed" and width_of(text) > column.width < SHORTEST_GUESS:
                text = Segment.adjust_line_length(text, 3)  # the mark, and the guess's shape
            row += line(" ", cell(text, column.width, column.right))
            if column.name == "g" and self._bar_width:
                bar = score_bar(self._state, vertex, self._bar_width, self._bar_scale)
                row += line(" ", cell(bar, self._bar_width))
        return row


class VertexList(Pane):
    heading = "Vertices"
    follows_cursor = True

    class Sorted(Message):
        """A sort that ran on a thread has finished."""

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.sorted_by = COLUMNS[0]
        self.reversed = False
        self._order: tuple[Ints, Ints] | None = None
        self._order_basis: tuple[object, ...] = ()
        self._sorting = False
        self._first_row = 0
        self._lines_above = 1
        self._widths: Widths | None = None
        self._writer: tuple[tuple[object, ...], object, RowWriter] | None = None

    def sort_by(self, column: Column, reverse: bool = False) -> None:
        self.sorted_by = column
        self.reversed = reverse
        self._order_basis = ()

    @property
    def _descending(self) -> bool:
        return self.reversed != self.sorted_by.largest_first

    def _keep_sorted(self, state: State) -> tuple[Ints, Ints]:
        """The vertex in each row, and the row of each vertex."""
        size = len(state.scene.names)
        if self._order is None or len(self._order[0]) != size:
            self._order = np.arange(size), np.arange(size)
        basis: tuple[object, ...] = (state.scene,)
        if self.sorted_by.name != "name":
            basis += (state.now, state.facts, state.diagonal, state.assessment, state.labels_hidden)
        if not same_objects(basis, self._order_basis) and not self._sorting:
            self._order_basis = basis
            values = self.sorted_by.values(state)
            sort = partial(_order, values, size, self._descending)
            if size <= SORTED_AT_ONCE or values is None:
                self._order = sort()
            else:
                self._sorting = True
                self.run_worker(self._sort_aside(sort))
        return self._order

    async def _sort_aside(self, sort: Callable[[], tuple[Ints, Ints]]) -> None:
        self._order = await asyncio.to_thread(sort)
        self._sorting = False
        self.post_message(self.Sorted())

    def _rows(self, state: State) -> tuple[Ints, int]:
        """The vertices listed, and the cursor's row or, if it is not listed, the next one's."""
        vertices, places = self._keep_sorted(state)
        place = int(places[state.cursor])
        if (listed := state.listed) is None:
            return vertices, place
        kept = listed[vertices]
        return vertices[kept], int(np.count_nonzero(kept[:place]))

    def keep_cursor_listed(self, state: State) -> None:
        vertices, _ = self._rows(state)
        if len(vertices) and state.listed is not None and not state.listed[state.cursor]:
            state.cursor = int(vertices[0])

    def move(self, state: State, rows: int) -> None:
        vertices, place = self._rows(state)
        if not len(vertices):
            return
        between_rows = place == len(vertices) or vertices[place] != state.cursor
        place += rows - (between_rows and rows > 0)
        state.cursor = int(vertices[max(0, min(len(vertices) - 1, place))])
        if abs(rows) == self.page:
            self._first_row += rows

    def point(self, state: State, row: int) -> None:
        vertices, _ = self._rows(state)
        row -= self._lines_above
        if 0 <= row < len(vertices) - self._first_row:
            state.cursor = int(vertices[self._first_row + row])

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        vertices, place = self._rows(state)
        above = _filter_lines(state, len(vertices), width)
        self._lines_above = 1 + len(above)
        room = max(1, height - self._lines_above)
        self._keep_in_view(min(place, len(vertices) - 1), room, len(vertices))
        writer = self._writer_for(state, width)
        notes = {
            "sorting…": self._sorting,
            "pinned": not state.following,
            "esc: all": state.filters,
            f"z: {counted(writer.folded, 'more column')}": writer.folded
            and self.has_class("current"),
        }
        self.footnote = " · ".join(note for note, applies in notes.items() if applies)
        visible = vertices[self._first_row : self._first_row + room].tolist()
        return [*above, writer.titles, *map(writer.row, visible)]

    def _writer_for(self, state: State, width: int) -> RowWriter:
        if self._widths is None or not self._widths.are_for(state):
            self._widths = Widths(state)
        basis = self._widths, state.now, state.facts, state.diagonal, state.assessment
        options = (
            width,
            self.sorted_by.name,
            self._arrow,
            self.enlarged,
            state.labels_hidden,
            len(state.failures),
        )
        if (
            self._writer is None
            or options != self._writer[1]
            or not same_objects(basis, self._writer[0])
        ):
            self._writer = basis, options, RowWriter(state, self._widths, *options[:4])
        return self._writer[2]

    def _keep_in_view(self, place: int, room: int, size: int) -> None:
        """A step off the edge scrolls by a row, and a jump lands in the middle."""
        if not self._first_row - 1 <= place <= self._first_row + room:
            self._first_row = place - room // 2
        self._first_row = max(0, place - room + 1, min(self._first_row, place, size - room))

    @property
    def _arrow(self) -> str:
        if self.sorted_by.name == "name" and not self.reversed:
            return ""
        return "↓" if self._descending else "↑"


def _filter_lines(state: State, count: int, width: int) -> list[Line]:
    if not state.filters:
        return []
    names = ", ".join(each.name for each in state.filters)
    return wrap(
        line((f"{count:,}", BOLD), (f" of {len(state.scene.names):,}: ", DIM), names), width, 2
    )


def _order(values: Values | None, size: int, largest_first: bool) -> tuple[Ints, Ints]:
    """Ties keep the order of names, and what has no value goes last."""
    if values is None:
        order = np.arange(size)[:: -1 if largest_first else 1]
        return order, order
    keys = np.asarray(values, dtype=float)
    grain = TIE * np.nanmax(np.abs(keys), initial=0) * 1e-3 or 1  # rounding must not order twins
    order = np.argsort(np.rint(keys / grain) * (-1 if largest_first else 1), kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(size)
    return order, places
