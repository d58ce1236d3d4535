"""The panes on the screen: which show, which is current, and where each is."""

from enum import Enum, auto

from textual.geometry import Region
from textual.widget import Widget

from tui_olg.tui.layout.plans import arrange
from tui_olg.tui.panes.base import Pane
from tui_olg.tui.panes.bounds import Bounds
from tui_olg.tui.panes.confusion import Confusion
from tui_olg.tui.panes.graph.picture import Picture
from tui_olg.tui.panes.inspector import Inspector
from tui_olg.tui.panes.ladder import Ladder
from tui_olg.tui.panes.plots import ErrorPlot, MistakePlot, ProgressPlot, RacePlot
from tui_olg.tui.panes.question import QuestionPane
from tui_olg.tui.panes.standing import StandingPane
from tui_olg.tui.panes.table.vertices import VertexTable
from tui_olg.tui.panes.trials import TrialLog
from tui_olg.tui.state import State
from tui_olg.worker.commands import Watch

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
    "standing": StandingPane,
}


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
    def __init__(self, labelling: bool) -> None:
        self._labelling = labelling
        self._area = Region()
        self._places = arrange(self._area, labelling)
        self.table = VertexTable("vertices")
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
            self._places = arrange(area, self._labelling)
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
