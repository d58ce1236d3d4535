"""Where everything goes on the screen. Panes that do not fit share a place, and take turns."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from textual.geometry import Region

from tui_olg.files.recordings.recording import View
from tui_olg.graph.regions import LARGEST_DRAWN
from tui_olg.learning.groups import GroupBy
from tui_olg.tui.drawing.ink import line, wrap
from tui_olg.tui.panes.confusion_table import Confusion
from tui_olg.tui.panes.group_table import GroupTable
from tui_olg.tui.panes.inspector import Inspector
from tui_olg.tui.panes.pane import NotePane, Pane
from tui_olg.tui.panes.picture import Picture
from tui_olg.tui.panes.plots import PLOTS, ErrorRate, Plots, RacePlot
from tui_olg.tui.panes.question import LabellingPane, QuestionPane
from tui_olg.tui.panes.readouts import Bounds
from tui_olg.tui.panes.shadings import BY_CLASS, SHADINGS
from tui_olg.tui.panes.trial_log import TrialLog
from tui_olg.tui.panes.vertex_list import VertexList
from tui_olg.tui.state import Mode, State
from tui_olg.worker.commands import Watch

# The least width and height for each arrangement. Below the last there is one column.
LARGE, MEDIUM, SMALL = (170, 42), (100, 28), (76, 12)
BORDER = 2
LOWEST_NOTE = 5
BOUNDS_ROWS = 8  # the six rungs of its ladder, and the border
BOUNDS_APART_FROM = 34  # rows. With fewer, it takes turns with the plots
VIEWS = ("mistakes", "race", "confusion")


class Place(NamedTuple):
    """Panes that take turns. It is `rows` high, plus a `share` of the rows that are left.

    One that holds the note is as high as the note needs.
    """

    panes: tuple[str, ...]
    share: int = 0
    rows: int = 0


Arrangement = list[tuple[int, list[Place]]]  # columns, each with its share of the width


def _holds(area: Region, least: tuple[int, int]) -> bool:
    return area.width >= least[0] and area.height >= least[1]


def _exploring(area: Region, leading: tuple[str, ...], noted: bool) -> Arrangement:
    """The picture and the tables are on the left, where a note cannot move them."""
    left = [Place(leading[:-1], 5), Place(leading[-1:], 3)]
    inspector = Place(("inspector",), 5)
    log = Place(("note", "trials")) if noted else Place(("trials",), rows=5)
    if _holds(area, LARGE):
        # The race plays every learner, so it waits to be asked for.
        tables = Place(("confusion", "race"), 1)
        views = [Place(("bounds",), rows=BOUNDS_ROWS), Place(("mistakes",), 2), tables]
        return [(46, left), (29, [inspector, log if noted else Place(log.panes, 3)]), (25, views)]
    if _holds(area, MEDIUM):
        views = [Place((*VIEWS, "bounds"), 5)]
        if area.height >= BOUNDS_APART_FROM:
            views = [Place(VIEWS, 4), Place(("bounds",), rows=BOUNDS_ROWS)]
        return [(58, left), (42, [inspector, log, *views])]
    if _holds(area, SMALL):
        return [(60, [Place((*leading, "bounds", *VIEWS), 1)]), (40, [inspector, log])]
    return [(1, [Place((*leading, "bounds", "trials", "inspector", *VIEWS), 1)])]


def _labelling(area: Region, leading: tuple[str, ...], noted: bool) -> Arrangement:
    question = Place(("question",), 5)
    progress = Place(("labelling",), 4)
    if _holds(area, MEDIUM):
        return [
            (57, [question, Place(("vertices", "groups"), 5), Place(("trials",), rows=7)]),
            (43, [progress, Place(("graph", "inspector"), 4)]),
        ]
    if _holds(area, SMALL):
        return [
            (56, [question, Place(("vertices", "groups", "trials"), 4)]),
            (44, [progress, Place(("graph", "inspector"), 3)]),
        ]
    return [(1, [question, Place(("labelling", *leading, "trials", "inspector"), 4)])]


ARRANGEMENTS = {"exploring": _exploring, "labelling": _labelling}


def _arrange(area: Region, arrangement: Arrangement, note: str) -> dict[tuple[str, ...], Region]:
    """The region of each place, by its panes."""
    columns = _divide(area.width, [0] * len(arrangement), [share for share, _ in arrangement])
    placed = {}
    for (x, width), (_, places) in zip(columns, arrangement, strict=True):
        note_rows = max(LOWEST_NOTE, BORDER + len(wrap(line(note), width - BORDER)))
        note_rows = min(note_rows, 2 * area.height // 3 if len(places) < 3 else area.height // 3)
        fixed = [note_rows if "note" in place.panes else place.rows for place in places]
        rows = _divide(area.height, fixed, [place.share for place in places])
        for (y, height), place in zip(rows, places, strict=True):
            placed[place.panes] = Region(area.x + x, area.y + y, width, height)
    return placed


def _divide(length: int, fixed: Sequence[int], shares: Sequence[int]) -> list[tuple[int, int]]:
    """The start and length of each part, which has its fixed length and its share of the rest."""
    spare = length - sum(fixed)
    so_far = zip(accumulate(fixed), accumulate(shares), strict=True)
    ends = [taken + spare * share // sum(shares) for taken, share in so_far]
    return [(start, end - start) for start, end in pairwise([0, *ends])]


def _home(state: State) -> str:
    if not state.mode.knows_truth:
        return "vertices"
    if state.is_log:
        return "rate"
    return "graph" if len(state.scene.names) <= LARGEST_DRAWN else "groups"


class Workspace:
    """`home` is the pane that a graph opens on, and that esc returns to."""

    def __init__(self, mode: Mode) -> None:
        self._arrangement = ARRANGEMENTS[mode.name]
        self.home = self.current = self._before_enlarging = "vertices"
        self.enlarged = False
        self.showing: dict[str, Region] = {}
        self._brought_up: list[str] = []
        self._places = _arrange(Region(), self._arrangement(Region(), self._leading, False), "")
        self.table, self.picture = VertexList(), Picture()
        self.groups, self.plots = GroupTable(), Plots()
        self.trials, self.confusion = TrialLog(), Confusion()
        # In the order of the tab bar. A note's view names a pane by its key here.
        self.panes: dict[str, Pane] = {
            "rate": ErrorRate(),
            "question": QuestionPane(),
            "graph": self.picture,
            "groups": self.groups,
            "vertices": self.table,
            "labelling": LabellingPane(),
            "bounds": Bounds(),
            "mistakes": self.plots,
            "race": RacePlot(),
            "confusion": self.confusion,
            "inspector": Inspector(),
            "trials": self.trials,
            "note": NotePane(),
        }

    def start(self, state: State) -> None:
        """A graph has been opened."""
        self.home = _home(state)
        self.enlarged = False
        self.select(self.home)
        for pane in self.panes.values():
            pane.reset_view()

    def restore(self, view: View | None) -> None:
        """Show what was on screen when a note was written."""
        if view and view.shading in SHADINGS:
            self.picture.shading = view.shading
            if view.shading != BY_CLASS:
                self.bring_up("graph")
        if view and view.enlarged is not None and (view.enlarged or self.enlarged):
            self._enlarge(view.enlarged)

    def _enlarge(self, name: str) -> None:
        """A recording may name what is now a part of a pane."""
        if name in PLOTS:
            self.plots.top, name = list(PLOTS).index(name), "mistakes"
        elif name == "ladder":
            name = "bounds"
        self.enlarged, self._before_enlarging = name in self.panes, self.home
        self.select(name if self.enlarged else self.home)

    @property
    def _leading(self) -> tuple[str, ...]:
        overviews = [name for name in (self.home, "graph", "groups") if name != "vertices"]
        return (*dict.fromkeys(overviews), "vertices")

    @property
    def order(self) -> list[str]:
        placed = {name for names in self._places for name in names}
        return [name for name in self.panes if name in placed]

    def bring_up(self, name: str) -> None:
        """Show a pane in its place, without making it current unless it has to be."""
        self._brought_up = [name, *(other for other in self._brought_up if other != name)]
        covers_current = any(name in names and self.current in names for names in self._places)
        if self.enlarged or covers_current:
            self.current = name

    def show_inspector(self) -> None:
        """Bring it up, unless that would hide the pane that the user is working in."""
        current = self.current
        self.bring_up("inspector")
        if self.current != current and (self.enlarged or current != self.home):
            self.select(current)

    def select(self, name: str) -> None:
        self.bring_up(name)
        self.current = name

    def toggle_enlarged(self, name: str) -> None:
        """Fill the screen with a pane or, if it does already, go back to the one before."""
        if self.enlarged and self.current == name:
            self.enlarged = False
            self.select(self._before_enlarging)
            return
        if not self.enlarged:
            self._before_enlarging = self.current
        self.enlarged = True
        self.select(name)

    def neighbour(self, direction: int) -> str:
        order = self.order
        place = order.index(self.current) if self.current in order else 0
        return order[(place + direction) % len(order)]

    def lay_out(self, area: Region, state: State | None) -> None:
        note = state.note if state else ""
        # Under a full-width pane the note's place stays between notes, so the pane holds still.
        below = [Place(("note",))] if state and state.now.notes else []
        arrangement = self._arrangement(area, self._leading, bool(note))
        if len(arrangement) == 1:
            arrangement[0][1].extend(below)
        self._places = _arrange(area, arrangement, note)
        if self.current not in self.order:
            self.select(self.home)
        places = self._places
        if self.enlarged:
            whole = [Place((self.current,), 1), *(below if self.current != "note" else ())]
            places = _arrange(area, [(1, whole)], note)
        self.showing = {self._uppermost(names): region for names, region in places.items()}
        for name, pane in self.panes.items():
            if pane.current != (name == self.current):
                pane.toggle_class("current")
            pane.current = name == self.current
            pane.enlarged = self.enlarged and pane.current
            pane.place(self.showing.get(name))

    def _uppermost(self, names: tuple[str, ...]) -> str:
        """The pane that shows, of those that share a place."""
        wanted = self.current, "note", *self._brought_up, *names
        return next(name for name in wanted if name in names)

    def watch(self, state: State, playing: bool, awaited: GroupBy | None) -> Watch:
        shown = self.groups.by(state) if "groups" in self.showing else None
        wanted = dict.fromkeys(by for by in (awaited, shown) if by and by.needs_worker)
        return Watch(
            state.cursor,
            state.pinned,
            inspector=bool(self.inspecting),
            column="graph" in self.showing and self.picture.shading == "kernel column",
            race="race" in self.showing,
            diagonal="Kᵢᵢ" in (self.picture.shading, self.table.sorted_by.name),
            playing=playing,
            groupings=tuple(by for by in wanted if by not in state.facts.groupings),
            drawn_region=state.region if "graph" in self.showing else (),
        )

    @property
    def inspecting(self) -> list[str]:
        """The panes on show that need the worker's account of the selected vertex."""
        needing = ("inspector", "graph") if self.picture.is_close_up else ("inspector",)
        return [name for name in needing if name in self.showing]

    def redraw(self, state: State | None, but: Sequence[str] = ()) -> None:
        for name, region in self.showing.items():
            if name not in but:
                width, height = (max(1, length - BORDER) for length in region.size)
                self.panes[name].redraw(state, width, height)
