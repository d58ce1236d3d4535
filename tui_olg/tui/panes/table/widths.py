"""Fitting the vertex table's columns to its pane."""

from dataclasses import replace

from rich.cells import cell_len

from tui_olg.tui.drawing.ink import line, width_of
from tui_olg.tui.panes.table.columns import RIVAL, RIVALS_G, Column, Values
from tui_olg.tui.state import State

BAR, NARROWEST_BAR, WIDEST_BAR = "bar", 5, 11
NAMES_SAMPLED = 2000
LONGEST_CLASS, LONGEST_NAME = 24, 40
CLASSES = ("label", "prediction", RIVAL)
# These are let in first, in this order, and have their full widths before any other is.
# A probability takes g's place among them.
ESSENTIAL = ("name", "label", "prediction", "probability", "g", RIVAL, RIVALS_G, "revealed")


class Widths:
    """For one state and its classes. They only grow, so that columns do not jump during a run."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._classes = state.now.classes
        self._measured: dict[str, Values] = {}
        names = state.scene.names
        longest = max(map(cell_len, names[:: 1 + len(names) // NAMES_SAMPLED]))
        self._class_width = min(LONGEST_CLASS, 2 + max(map(cell_len, self._classes.names)))
        self._natural = dict.fromkeys(CLASSES, max(len("undecided"), self._class_width))
        self._natural["label"] = self._class_width
        self._natural |= {"name": min(LONGEST_NAME, longest), BAR: WIDEST_BAR}

    def are_for(self, state: State) -> bool:
        return state is self._state and state.now.classes == self._classes

    def fit(self, columns: list[Column], width: int, sorted_by: str) -> tuple[list[Column], int]:
        """The columns that fit, at their widths, and the width of g's bar."""
        self._measure(columns)
        least = {each.name: max(each.width, width_of(line(each.title))) for each in columns}
        natural = {name: max(size, self._natural.get(name, 0)) for name, size in least.items()}
        natural[BAR] = WIDEST_BAR
        squeezed = {"name": max(7, width // 6), **dict.fromkeys(CLASSES, 0)}
        widths: dict[str, int] = {}

        def room() -> int:
            return width - sum(widths.values()) - len(widths)

        def let_in(names: list[str]) -> bool:
            for name in names:
                size = max(least.get(name, 0), min(natural[name], squeezed.get(name, width)))
                if widths and size >= room():
                    return False
                widths[name] = size
            return True

        def share_out(limits: dict[str, int]) -> None:
            """The bar grows on both sides."""
            for _ in range(room()):
                for name, limit in limits.items():
                    growth = 2 if name == BAR else 1
                    if growth <= room() and widths.get(name, limit) < limit:
                        widths[name] += growth

        essential = [name for name in ESSENTIAL if name != "g" or "probability" not in natural]
        first = [name for name in dict.fromkeys(["name", sorted_by, *essential]) if name in natural]
        all_in = let_in(first)
        share_out({name: natural[name] for name in ("name", *CLASSES) if name in natural})
        if all_in:
            squeezed[BAR] = NARROWEST_BAR if room() > NARROWEST_BAR else 3
            let_in([name for name in dict.fromkeys(["g", BAR, *least]) if name not in widths])
        share_out({BAR: WIDEST_BAR})
        if least["revealed"] > 1:  # there are mistakes, and room is left for their predictions
            share_out({"revealed": 2 + self._class_width})
        shown = [replace(each, width=widths[each.name]) for each in columns if each.name in widths]
        return shown, widths.get(BAR, 0)

    def _measure(self, columns: list[Column]) -> None:
        state = self._state
        for column in columns:
            values = column.values(state) if column.right else None
            if values is not None and values is not self._measured.get(column.name):
                self._measured[column.name] = values
                extremes = int(values.argmin()), int(values.argmax()), state.cursor
                widest = max(width_of(column.text(state, vertex)) for vertex in extremes)
                self._natural[column.name] = max(self._natural.get(column.name, 0), widest)
