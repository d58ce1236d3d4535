"""The row of the panes' names, and going to a pane by its first letter."""

from collections.abc import Iterator
from functools import partial

from tui_olg.base.errors import InputError
from tui_olg.tui.dialogs import Dialog, Run
from tui_olg.tui.drawing.ink import (
    BOLD,
    CURSOR,
    DIM,
    KEY,
    PLAIN,
    Line,
    first_fitting,
    line,
    width_of,
)
from tui_olg.tui.workspace import Workspace

# Each pane's name in the bar. No two that are on screen together begin alike.
TABS = {
    "rate": "errors",
    "question": "question",
    "graph": "graph",
    "groups": "regions",
    "vertices": "vertices",
    "labelling": "progress",
    "bounds": "bounds",
    "mistakes": "plots",
    "race": "learners",
    "confusion": "confusion",
    "inspector": "why",
    "trials": "trials",
    "note": "note",
}


class PaneMenu(Dialog):
    """It waits for a pane's letter. It has no box, since the tab bar shows the choices."""

    title = ""
    hint = "press the first letter of a pane's name, in the row above the panes"

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def press(self, key: str, character: str | None) -> Run:
        return partial(self._go_to, character or key)

    def _go_to(self, letter: str) -> None:
        workspace = self._workspace
        for name in workspace.order:
            if TABS[name][0] == letter.lower():
                workspace.select(name)
                return
        raise InputError(f"no pane's name begins with {letter}; they are listed above the panes")

    def draw(self, width: int, most_rows: int) -> list[Line]:
        return []


class TabBar:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._columns: dict[str, range] = {}  # where each name was last drawn

    def draw(self, width: int, is_choosing: bool) -> Line:
        return first_fitting(self._wordings(is_choosing), width)

    def pane_at(self, column: int) -> str | None:
        return next((name for name, span in self._columns.items() if column in span), None)

    def _wordings(self, is_choosing: bool) -> Iterator[Line]:
        """The roomiest first. In the last, only the current pane has more than its letter."""
        lead, key = line(("g", KEY), (" go to:", DIM)), line(("g", KEY), (":", DIM))
        yield self._row(lead, "  ", is_choosing)
        yield self._row(lead, " ", is_choosing)
        yield self._row(key, " ", is_choosing)
        yield self._row(key, " ", is_choosing, only_letters=True)

    def _row(self, lead: Line, gap: str, is_choosing: bool, only_letters: bool = False) -> Line:
        workspace, row = self._workspace, lead
        self._columns = {}
        for name in workspace.order:
            tab = TABS[name]
            if only_letters and name != workspace.current:
                tab = tab[0]
            if is_choosing:
                text = line((tab[0], CURSOR + BOLD), tab[1:])
            elif name == workspace.current:
                text = line((tab, CURSOR + BOLD))
            else:
                text = line((tab, PLAIN if name in workspace.showing else DIM))
            start = width_of(row) + (len(gap) if self._columns else 1)
            row = line(row, gap if self._columns else " ", text)
            self._columns[name] = range(start, width_of(row))
        return row
