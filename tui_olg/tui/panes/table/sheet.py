"""The table's rows as text."""

from dataclasses import replace

from rich.segment import Segment

from tui_olg.tui.drawing.ink import BOLD, CURSOR, DIM, Line, cell, line, restyled, width_of
from tui_olg.tui.panes.table.columns import bar_scale, columns_for, score_bar
from tui_olg.tui.panes.table.widths import Widths
from tui_olg.tui.state import State

SHORTEST_GUESS = 8


class Sheet:
    """For one snapshot and one width, so that a cursor move writes no row twice."""

    def __init__(
        self, state: State, widths: Widths, width: int, sorted_by: str, arrow: str
    ) -> None:
        self._state = state
        present = [
            replace(each, title=each.title + arrow) if each.name == sorted_by else each
            for each in columns_for(state, sorted_by)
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
