"""The vertex table. It draws only its visible rows, straight from the arrays."""

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.text import counted
from tui_olg.learning.prediction_rule import TIE
from tui_olg.tui.drawing.ink import BOLD, DIM, Line, line, wrap
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.panes.vertex_columns import COLUMNS, RowWriter, columns_for
from tui_olg.tui.state import State


class VertexList(Pane):
    heading = "Vertices"
    follows_cursor = True
    sorted_by = COLUMNS[0]
    reversed = False

    def reset_view(self) -> None:
        self._first_row = 0
        self._lines_above = 1
        self._widest: dict[str, int] = {}

    @property
    def _descending(self) -> bool:
        return self.reversed != self.sorted_by.largest_first

    def _sorted(self, state: State) -> tuple[Ints, Ints]:
        """The vertex in each row, and each vertex's row. Ties keep their order; blanks go last."""
        rows = np.arange(len(state.scene.names))
        values, sign = self.sorted_by.values(state), -1 if self._descending else 1
        if values is None:
            return rows[::sign], rows[::sign]
        keys = np.asarray(values, dtype=float)
        grain = (
            TIE * np.nanmax(np.abs(keys), initial=0) * 1e-3 or 1
        )  # rounding must not order twins
        order = np.argsort(sign * np.rint(keys / grain), kind="stable")
        places = np.empty_like(order)
        places[order] = rows
        return order, places

    def _rows(self, state: State) -> tuple[Ints, int]:
        """The vertices listed, and the cursor's row or, if it is not listed, the next one's."""
        basis = self.sorted_by, self.reversed
        vertices, places = state.kept("order", lambda: self._sorted(state), basis)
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
        basis = width, self.sorted_by, self.reversed, self.enlarged
        writer = state.kept("rows", lambda: self._writer(state, width), basis)
        notes = {
            "pinned": not state.following,
            "esc: all": state.filters,
            f"z: {counted(writer.folded, 'more column')}": writer.folded and self.current,
        }
        self.footnote = " · ".join(note for note, applies in notes.items() if applies)
        visible = vertices[self._first_row : self._first_row + room].tolist()
        return [*above, writer.titles, *map(writer.row, visible)]

    def _writer(self, state: State, width: int) -> RowWriter:
        name = self.sorted_by.name
        arrow = "↓" if self._descending else "↑" * (name != "name")
        columns = [
            each._replace(title=each.title + arrow) if each.name == name else each
            for each in columns_for(state, name, every=self.enlarged)
        ]
        return RowWriter(state, columns, name, width, self._widest)

    def _keep_in_view(self, place: int, room: int, size: int) -> None:
        """A step off the edge scrolls by a row, and a jump lands in the middle."""
        if not self._first_row - 1 <= place <= self._first_row + room:
            self._first_row = place - room // 2
        self._first_row = max(0, place - room + 1, min(self._first_row, place, size - room))


def _filter_lines(state: State, count: int, width: int) -> list[Line]:
    names = ", ".join(each.name for each in state.filters)
    text = line((f"{count:,}", BOLD), (f" of {len(state.scene.names):,}: ", DIM), names)
    return wrap(text, width, 2) if names else []
