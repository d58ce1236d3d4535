"""Where everything goes on the screen. Panes that do not fit share a place, and take turns."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from textual.geometry import Region, Size
from textual.widget import Widget

from tui_olg.tui.dialogs import Dialog
from tui_olg.tui.drawing.ink import Line
from tui_olg.tui.panes.confusion_table import Confusion
from tui_olg.tui.panes.inspector import Inspector
from tui_olg.tui.panes.pane import Lines, Pane
from tui_olg.tui.panes.picture import Picture
from tui_olg.tui.panes.plots import ErrorPlot, MistakePlot, ProgressPlot, RacePlot
from tui_olg.tui.panes.question import LabellingPane, QuestionPane
from tui_olg.tui.panes.readouts import Bounds, Ladder
from tui_olg.tui.panes.trial_log import TrialLog
from tui_olg.tui.panes.vertex_list import VertexList
from tui_olg.tui.state import State
from tui_olg.worker.commands import Watch
from tui_olg.worker.mode import Mode

FRAME, CRAMPED = 2, 16
PANES: dict[str, type[Pane]] = {
    "inspector": Inspector,
    "bounds": Bounds,
    "ladder": Ladder,
    "mistakes": MistakePlot,
    "progress": ProgressPlot,
    "race": RacePlot,
    "error": ErrorPlot,
    "question": QuestionPane,
    "labelling": LabellingPane,
}
BOTTOM_ROWS = 2  # a longer notice lies over the panes rather than moving them
LOWEST_PANE = 3
DIALOG_TOP = 2
DIALOG_SIDES, DIALOG_ENDS = 4, 2  # its border and padding


class Place(NamedTuple):
    """Panes that take turns. `rows` is fixed if positive, and otherwise a share of what is left."""

    panes: tuple[str, ...]
    rows: int


PLOTS = ("mistakes", "progress", "race")
Plan = list[tuple[int, list[Place]]]  # columns, each with its share of the width


# The least width and height for each plan. Below the last there is one column.
LARGE, MEDIUM, SMALL = (170, 44), (100, 30), (76, 14)


def _holds(area: Region, least: tuple[int, int]) -> bool:
    return area.width >= least[0] and area.height >= least[1]


def _exploring(area: Region) -> Plan:
    table = Place(("vertices",), -5)
    if _holds(area, LARGE):
        pictures = [Place(("graph",), -5), Place(("mistakes",), -2), Place(("race",), -2)]
        bounds = [Place(("bounds",), 15), Place(("ladder",), 11)]
        return [
            (40, [table, Place(("trials",), -2)]),
            (35, pictures),
            (
                26,
                [*bounds, Place(("inspector",), -3), Place(("progress", "error", "confusion"), -2)],
            ),
        ]
    if _holds(area, MEDIUM):
        return [
            (59, [table, Place(("inspector",), -4), Place(("trials",), 7)]),
            (
                41,
                [
                    Place(("graph",), -5),
                    Place((*PLOTS, "ladder", "error", "confusion"), -3),
                    Place(("bounds",), 8),
                ],
            ),
        ]
    views = ("graph", "inspector", *PLOTS, "ladder", "error", "confusion")
    if _holds(area, SMALL):
        return [
            (56, [table, Place(("trials",), 6)]),
            (44, [Place(views, -1), Place(("bounds",), 8)]),
        ]
    return [(1, [Place(("vertices", "trials", "bounds", *views), -1)])]


def _labelling(area: Region) -> Plan:
    question = Place(("question",), -5)
    labelling = Place(("labelling",), -4)
    if _holds(area, MEDIUM):
        return [
            (57, [question, Place(("vertices",), -5), Place(("trials",), 7)]),
            (43, [labelling, Place(("graph", "inspector"), -4)]),
        ]
    if _holds(area, SMALL):
        return [
            (56, [question, Place(("vertices", "trials"), -4)]),
            (44, [labelling, Place(("graph", "inspector"), -3)]),
        ]
    return [(1, [question, Place(("labelling", "vertices", "trials", "graph", "inspector"), -4)])]


def arrange(area: Region, mode: Mode) -> list[tuple[tuple[str, ...], Region]]:
    plan = {"exploring": _exploring, "labelling": _labelling}[mode.name](area)
    columns = _divide(area.width, [-share for share, _ in plan])
    placed = []
    for (x, width), (_, places) in zip(columns, plan, strict=True):
        rows = _divide(area.height, [place.rows for place in places])
        for (y, height), place in zip(rows, places, strict=True):
            placed.append((place.panes, Region(area.x + x, area.y + y, width, height)))
    return placed


def _divide(length: int, claims: Sequence[int]) -> list[tuple[int, int]]:
    """The start and length of each part."""
    spare = length - sum(claim for claim in claims if claim > 0)
    shares = -sum(claim for claim in claims if claim < 0)
    parts = []
    start = 0
    for claim in claims:
        size = claim
        if claim < 0:
            size = spare * -claim // shares
            spare -= size
            shares += claim
        parts.append((start, size))
        start += size
    return parts


class Redraw(Enum):
    """Which panes to draw again."""

    ALL = auto()
    CURSOR = auto()
    CURSOR_BUT_INSPECTOR = auto()
    NONE = auto()


def place(widget: Widget, region: Region | None) -> None:
    """Put a widget there, or with None, nowhere. Textual ignores a style that does not change."""
    widget.display = region is not None
    if region is not None:
        widget.styles.offset = region.offset
        widget.styles.width, widget.styles.height = region.size


class Workspace:
    def __init__(self, mode: Mode) -> None:
        self._mode = mode
        self._area = Region()
        self._places = arrange(self._area, mode)
        self.table = VertexList("vertices")
        self.picture = Picture("graph")
        self.trials = TrialLog("trials")
        self.confusion = Confusion("confusion")
        own = {pane.id: pane for pane in (self.table, self.picture, self.trials, self.confusion)}
        self.panes = {name: own[name] if name in own else PANES[name](name) for name in self._order}
        self.current = "vertices"
        self.enlarged = False
        self._brought_up: list[str] = []
        self.showing: dict[str, tuple[Region, str]] = {}

    @property
    def _order(self) -> list[str]:
        return [name for names, _ in self._places for name in names]

    def bring_up(self, name: str) -> None:
        """Show a pane in its place, without making it current unless it has to be."""
        self._brought_up = [name, *(other for other in self._brought_up if other != name)]
        covers_current = any(name in names and self.current in names for names, _ in self._places)
        if self.enlarged or covers_current:
            self.current = name

    def show_inspector(self) -> None:
        """Unless that would take away the pane that the user is working in."""
        current = self.current
        self.bring_up("inspector")
        if self.current != current and (self.enlarged or current != "vertices"):
            self.select(current)

    def select(self, name: str) -> None:
        self.bring_up(name)
        self.current = name

    def select_next(self, direction: int) -> None:
        order = self._order
        self.select(order[(order.index(self.current) + direction) % len(order)])

    def lay_out(self, area: Region) -> bool:
        """Returns whether anything moved."""
        if area != self._area:
            self._area = area
            self._places = arrange(area, self._mode)
        showing = {self.current: (area, "z back")} if self.enlarged else self._uppermost()
        moved = showing != self.showing
        self.showing = showing
        for name, pane in self.panes.items():
            if pane.has_class("current") != (name == self.current):
                pane.toggle_class("current")
            if moved:
                place(pane, showing[name][0] if name in showing else None)
        return moved

    def _uppermost(self) -> dict[str, tuple[Region, str]]:
        """The pane on top in each place, with its region and a hint at the one behind it."""
        showing = {}
        for names, region in self._places:
            name = next(name for name in (self.current, *self._brought_up, *names) if name in names)
            behind = names[(names.index(name) + 1) % len(names)]
            showing[name] = region, f"tab: {behind}" if behind != name else ""
        if {"inspector", "bounds"} <= showing.keys() and self.current != "bounds":
            (above, hint), (below, _) = showing["inspector"], showing["bounds"]
            if above.bottom == below.y and above.x == below.x and above.height < CRAMPED:
                showing["inspector"] = above.union(below), hint  # it has more to say
                del showing["bounds"]
        return showing

    def watch(self, state: State, playing: bool) -> Watch:
        return Watch(
            state.cursor,
            state.following,
            inspector="inspector" in self.showing,
            column="graph" in self.showing and self.picture.shading == "kernel column",
            race="race" in self.showing,
            diagonal="Kᵢᵢ" in (self.picture.shading, self.table.sorted_by.name),
            playing=playing,
        )

    def redraw(self, state: State | None, which: Redraw) -> None:
        for name, (region, behind) in self.showing.items():
            if self._is_among(name, which):
                width, height = (max(1, length - FRAME) for length in region.size)
                self.panes[name].redraw(state, width, height, behind)

    def _is_among(self, name: str, which: Redraw) -> bool:
        if which in (Redraw.ALL, Redraw.NONE):
            return which is Redraw.ALL
        follows = self.panes[name].follows_cursor or name == self.current
        return follows and (name != "inspector" or which is Redraw.CURSOR)


class Frame:
    def __init__(self) -> None:
        self._top = Lines("top")
        self._bottom = Lines("bottom")
        self._box = Lines("dialog")
        self.widgets = self._top, self._bottom, self._box

    def show_lines(self, top: list[Line], bottom: list[Line], noted: int, size: Size) -> Region:
        """Returns the area that is left for the panes. They make room for `noted` more rows."""
        width, height = size
        place(self._top, Region(0, 0, width, len(top)))
        self._top.show(top, width)
        place(self._bottom, Region(0, height - len(bottom), width, len(bottom)))
        self._bottom.show(bottom, width)
        return Region(0, len(top), width, max(LOWEST_PANE, height - len(top) - BOTTOM_ROWS - noted))

    def show_dialog(self, dialog: Dialog | None, size: Size) -> None:
        if dialog is None:
            place(self._box, None)
            return
        outer = min(size.width, dialog.widest + DIALOG_SIDES)
        inner = outer - DIALOG_SIDES
        most_rows = max(1, size.height - DIALOG_TOP - DIALOG_ENDS - BOTTOM_ROWS)
        lines = dialog.draw(inner, most_rows)
        left = (size.width - outer) // 2
        place(self._box, Region(left, DIALOG_TOP, outer, len(lines) + DIALOG_ENDS))
        self._box.caption(dialog.title, dialog.hint)
        self._box.show(lines, inner)
