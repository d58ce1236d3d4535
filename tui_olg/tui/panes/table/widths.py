"""Fitting the vertex table's columns to its pane."""

from dataclasses import replace

from rich.cells import cell_len

from tui_olg.tui.drawing.ink import width_of
from tui_olg.tui.panes.table.columns import COLUMNS, Column, Values
from tui_olg.tui.state import State

BAR, WIDEST_BAR = "bar", 11
NAMES_SAMPLED = 2000
# The order in which columns are let in as the pane widens. The bar follows g.
IMPORTANCE = [column.name for column in COLUMNS]
IMPORTANCE.insert(IMPORTANCE.index("g") + 1, BAR)


class Widths:
    """For one state and its classes. They only grow, so that columns do not jump during a run."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._classes = state.now.classes
        self._measured: dict[str, Values] = {}
        names = state.scene.names
        class_width = 2 + max(map(cell_len, self._classes.names))
        self._natural = {column.name: column.width for column in COLUMNS} | {
            "name": max(6, *map(cell_len, names[:: 1 + len(names) // NAMES_SAMPLED])),
            "label": max(5, class_width),
            "prediction": max(9, class_width),
            BAR: WIDEST_BAR,
        }

    def are_for(self, state: State) -> bool:
        return state is self._state and state.now.classes == self._classes

    def fit(self, width: int, sorted_by: str, title_width: int) -> tuple[list[Column], int]:
        """The columns that fit, at their widths, and the width of g's bar."""
        self._measure()
        natural = self._natural | {sorted_by: max(self._natural[sorted_by], title_width)}
        narrowest = {"name": max(7, width // 6), "label": 9, "prediction": 9, BAR: 5}
        widths: dict[str, int] = {}
        room = width
        for name in dict.fromkeys(["name", sorted_by, *IMPORTANCE]):
            size = min(natural[name], narrowest.get(name, natural[name]))
            if size + 1 > room and widths:
                break
            widths[name] = size
            room -= size + 1
        # What is left goes round the columns that were squeezed. The bar grows on both sides.
        squeezed = [name for name in narrowest if name in widths]
        for _ in range(room):
            for name in squeezed:
                growth = 2 if name == BAR else 1
                if growth <= room and widths[name] < natural[name]:
                    widths[name] += growth
                    room -= growth
        shown = [column for column in COLUMNS if column.name in widths]
        return [replace(column, width=widths[column.name]) for column in shown], widths.get(BAR, 0)

    def _measure(self) -> None:
        state = self._state
        for column in COLUMNS:
            numeric = column.right and column.width > 1
            values = column.values(state) if numeric else None
            if values is not None and values is not self._measured.get(column.name):
                self._measured[column.name] = values
                extremes = int(values.argmin()), int(values.argmax()), state.cursor
                widest = max(width_of(column.text(state, vertex)) for vertex in extremes)
                self._natural[column.name] = max(self._natural[column.name], widest)
