"""The graph, drawn, with the selected vertex's edges lit. Arrows and clicks move about in it."""

import math
from functools import partial

import numpy as np
from rich.style import Style

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.errors import InputError
from tui_olg.base.text import PENDING, counted
from tui_olg.graph.classes import is_cut
from tui_olg.tui.drawing.canvas import Canvas
from tui_olg.tui.drawing.ink import (
    BOLD,
    CURSOR,
    DIM,
    FAINT,
    PLAIN,
    Line,
    class_glyph,
    cut,
    first_fitting,
    flow,
    line,
)
from tui_olg.tui.groupings import ties
from tui_olg.tui.panes import close_up
from tui_olg.tui.panes.pane import NothingToDraw, Pane
from tui_olg.tui.panes.shadings import BY_CLASS, SHADINGS, paint_values, why_unshaded
from tui_olg.tui.panes.viewpoint import Projection, evened, is_crowded, project
from tui_olg.tui.state import State
from tui_olg.worker.updates import Drawing, Readout

RECENT_MISTAKES = 8
FEW_LISTED = 100
CELLS_A_NAME = 24
LARGEST_CLOSE_UP, LARGEST_EVENED = 60, 80
MOST_TIES = 8
MOST_LIT_IN_A_CROWD = 12  # cells
STRENGTHS = (DIM, PLAIN, BOLD)
LINKED = Style(underline=True)
UNDECIDED = "•"
SHORT_CLASS_NAME = 10  # with its shape
SHADING_LEGEND = 88  # cells, for the longest


class Picture(Pane):
    heading = "Graph"
    shows_cursor = True
    shading = BY_CLASS

    def reset_view(self) -> None:
        self.local = False  # whether the user has asked for a close-up
        self.is_close_up = False
        self._view: Projection | None = None
        self._centre = 0  # of the close-up
        self._walked_to: int | None = None  # while the cursor is there, the close-up holds still

    def toggle_close_up(self, state: State) -> None:
        """If the user has walked away from its centre, draw it anew around the cursor."""
        if not self.is_close_up or self._centre == state.cursor:
            self.local = not self.local
        self._walked_to = None

    def _drawing(self, state: State) -> Drawing | None:
        """That of the open region or the whole graph, or None where a close-up takes its place."""
        if self.local:
            return None
        readout = Readout.REGION_LAYOUT if state.region else Readout.LAYOUT
        drawing = state.facts.region_layout if state.region else state.facts.layout
        if drawing is None or drawing.region != state.region:
            raise NothingToDraw(state.failures.get(readout, f"laying out{PENDING}"))
        return drawing if drawing.is_legible else None

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        self._view = None
        drawing = self._drawing(state)
        was_close_up, self.is_close_up = self.is_close_up, drawing is None
        values = SHADINGS[self.shading].values(state)
        has_edges = drawing is None or not is_crowded(len(drawing.members), width * height)
        members = drawing.members if drawing else state.neighbours(state.cursor)
        legend = self._legend(state, values, members, has_edges, width, height)
        has_caption = drawing is None or bool(drawing.region)
        height -= len(legend) + has_caption
        if height < 2 or width < 4:
            return legend

        if drawing is None:
            view = self._close_up(state, was_close_up, width, height)
            caption = [self._close_up_line(state, view)]
        else:
            view = _whole(state, drawing, width, height)
            caption = [_ties_line(state, width)] if drawing.region else []
        self._view = view
        inspection = state.now.inspection if self.shading == "kernel column" else None
        paint = partial(self._paint, state, view, values)
        canvas, bands = state.kept("picture", paint, state.version, view, self.shading, inspection)
        if bands:
            legend = (flow(bands, width) + legend)[: len(legend)]
        if drawing is None and not self.local:
            self.footnote = "too large to draw whole"
        return _with_cursor(canvas, state, view).lines() + caption + legend

    def _close_up(self, state: State, was_close_up: bool, width: int, height: int) -> Projection:
        if state.cursor != self._walked_to or not was_close_up:
            self._centre, self._walked_to = state.cursor, None
        most = max(2, min(LARGEST_CLOSE_UP, width * height // CELLS_A_NAME))
        if self._walked_to is None:
            found = state.inspected
            pulls = found.reasons.pulls if found and found.reasons else []
            pulling = tuple(pull.vertex for pull in pulls)
            choose = partial(close_up.nearest, state, self._centre, most, pulling)
            basis = state.version, self._centre, most, pulling
            self._members = state.kept("close-up", choose, basis)

        def work() -> Projection:
            points = close_up.laid_out(state.scene, self._members)
            return project(state.scene, self._members, points, width, height)

        return state.kept("view", work, state.scene, self._members.tobytes(), width, height)

    def _close_up_line(self, state: State, view: Projection) -> Line:
        neighbours = state.neighbours(self._centre)
        drawn = np.count_nonzero(view.shows(neighbours))
        around = line(("around ", DIM), cut(line(state.scene.names[self._centre]), view.width // 3))
        count = counted(len(neighbours), "neighbour")
        if drawn < len(neighbours):
            endings = f"{drawn} of {count}, in proportion", f"{drawn} of {count}"
        elif further := len(view.vertices) - drawn - 1:
            endings = f"its {count}, and {further} further off", f"{count}, {further} beyond"
        else:
            endings = f"its {count}", count
        return first_fitting((line(around, (f": {each}", DIM)) for each in endings), view.width)

    def _legend(
        self,
        state: State,
        values: Floats | None,
        members: Ints,
        has_edges: bool,
        width: int,
        height: int,
    ) -> list[Line]:
        if values is not None:  # blank rows, as the bands are known only once they are painted
            return [[] for _ in range(min(height // 3, math.ceil(SHADING_LEGEND / width)))]
        if self.shading != BY_CLASS:
            return [why_unshaded(state, self.shading)]
        hollow = "".join(class_glyph(label, revealed=False) for label in (0, 1))
        marks = [line(hollow, (" guess", DIM))]
        if state.mode.knows_truth:
            marks.append(line(("✗", state.wrong), (" mistake", DIM)))
        legend = _class_legend(state, members, marks, width, max(1, height // 6))
        if state.scene.labelled and has_edges:
            # The edges are explained only if the last row has room.
            legend[-1] = flow([legend[-1], line(("⠒⠒", FAINT), (" cut", DIM))], width)[0]
        return legend

    def _paint(
        self, state: State, view: Projection, values: Floats | None
    ) -> tuple[Canvas, list[Line]]:
        """All that does not depend on the cursor, and the legend of any shading."""
        canvas, bands = Canvas(view.width, view.height), []
        _draw_edges(canvas, state, view, view.edges, FAINT)
        canvas.stamp(view.cells, ord("·"), canvas.style_number(DIM))
        view = self._listed(state, view)
        if values is None:
            _paint_classes(canvas, state, view)
        else:
            bands = paint_values(canvas, view, self.shading, values)
        # In a crowd, crosses would hide the error rate.
        if not (SHADINGS[self.shading].zero_apart and view.crowded):
            crosses = view.cells_of(_crossed(state, view))
            canvas.stamp(crosses, ord("✗"), canvas.style_number(state.wrong))
        if next_trial := state.now.next_trial:
            upcoming = view.cells_of(np.array([next_trial.vertex]))
            canvas.stamp(upcoming, ord("◎"), canvas.style_number(BOLD))
        for vertex, name in view.names.items():
            if (place := view.cell_of(vertex)) is not None:
                canvas.write(place % view.width + 1, place // view.width, name, PLAIN)
        return canvas, bands

    def _listed(self, state: State, view: Projection) -> Projection:
        """A close-up has every vertex, since a cause may lie outside the filter or the region."""
        if state.listed is None or self.is_close_up:
            return view
        return view.only(state.listed[view.vertices])

    def shift(self, state: State, across: int, down: int) -> bool:
        """To the nearest vertex that way."""
        if (view := self._view) is None:
            raise InputError("there is no picture yet, or no room for one")
        owners = _owners(state, self._listed(state, view))
        filled = np.flatnonzero(owners >= 0)
        if (start := view.cell_of(state.cursor)) is None:
            middle = view.height // 2 * view.width + view.width // 2
            reached = view.nearest_cell(filled, middle)
        else:
            reached = view.nearest_cell(filled, start, across, down)
        if reached is None:
            hint = "; m draws the close-up around this one" if self.is_close_up else ""
            raise InputError(f"no vertex lies that way{hint}")
        self._walk_to(state, int(owners[reached]))
        return True

    def point(self, state: State, row: int, column: int) -> None:
        """Select the vertex whose name is there, or else the nearest."""
        view = self._view
        if view is None or not (0 <= row < view.height and 0 <= column < view.width):
            return
        owners = _owners(state, self._listed(state, view))
        clicked = row * view.width + column
        filled = np.flatnonzero(owners >= 0)
        reached = view.nearest_cell(filled, clicked)
        for place in filled[filled <= clicked][-1:].tolist():
            if clicked - place <= len(view.names.get(int(owners[place]), "")):
                reached = place
        if reached is not None:
            self._walk_to(state, int(owners[reached]))

    def _walk_to(self, state: State, vertex: int) -> None:
        state.trail.append(state.cursor)
        state.cursor = self._walked_to = vertex


def _whole(state: State, drawing: Drawing, width: int, height: int) -> Projection:
    def work() -> Projection:
        is_few = len(drawing.members) <= LARGEST_EVENED
        points = evened(drawing.points) if is_few else drawing.points
        return project(state.scene, drawing.members, points, width, height)

    return state.kept("view", work, state.scene, drawing, width, height)


def _crossed(state: State, view: Projection) -> Ints:
    """The mistaken vertices. In a crowd only the latest, as all would hide the regions."""
    if not state.mode.knows_truth:  # a labeller's answers are not mistakes
        return view.vertices[:0]
    if view.crowded and len(view.vertices) > FEW_LISTED:
        return state.log.mistaken[-RECENT_MISTAKES:]
    return np.asarray(view.vertices[state.log.mistakes_at[view.vertices] > 0])


def _owners(state: State, view: Projection) -> Ints:
    """The vertex that each cell stands for, or −1. In a crowd, a marked one comes first."""
    owners = np.full(view.width * view.height, -1)
    owners[view.cells] = view.vertices
    upcoming = [state.now.next_trial.vertex] if state.now.next_trial else []
    for vertex in (*_crossed(state, view).tolist(), *upcoming):
        if (place := view.cell_of(vertex)) is not None:
            owners[place] = vertex
    return owners


def _draw_edges(canvas: Canvas, state: State, view: Projection, edges: Ints, style: Style) -> None:
    """Dotted, but solid between classes."""
    is_solid = is_cut(*state.labels[edges].T)
    for dotted, chosen in ((True, edges[~is_solid]), (False, edges[is_solid])):
        starts, ends = (view.dots(view.cells_of(end)) for end in chosen.T)
        canvas.strokes(starts, ends, style, dotted, alone=True)


def _with_cursor(canvas: Canvas, state: State, view: Projection) -> Canvas:
    """The selected vertex is marked, its edges are lit, and its neighbours underlined."""
    if (place := view.cell_of(state.cursor)) is None:
        return canvas
    canvas = canvas.copy()
    neighbours = state.neighbours(state.cursor)
    neighbours = neighbours[view.shows(neighbours)]
    if view.crowded:  # a hub's edges would be a fog again
        _, one_a_cell = np.unique(view.cells_of(neighbours), return_index=True)
        neighbours = neighbours[one_a_cell[:: 1 + len(one_a_cell) // MOST_LIT_IN_A_CROWD]]
    edges = np.column_stack([np.full_like(neighbours, state.cursor), neighbours])
    _draw_edges(canvas, state, view, np.sort(edges, axis=1), BOLD)
    canvas.restyle(view.cells_of(neighbours), LINKED)
    row, column = divmod(place, view.width)
    text = chr(canvas.glyphs[row, column]) + view.names.get(state.cursor, "")
    canvas.write(column, row, text, CURSOR + BOLD)
    return canvas


def _ties_line(state: State, width: int) -> Line:
    """As many as fit, the strongest first."""
    found = state.kept("ties", partial(ties, state), state.scene, state.region)
    if not found:
        return line(("no edge leaves it", DIM))
    (first, edges), *others = found[:MOST_TIES]
    ties_shown = [line(("tied to region ", DIM), first, (f" by {counted(edges, 'edge')}", DIM))]
    ties_shown += [line((", ", DIM), number, (f" by {edges:,}", DIM)) for number, edges in others]

    def wording(count: int) -> Line:
        rest = f", and to {len(found) - count:,} more" if count < len(found) else ""
        return line(*ties_shown[:count], (rest, DIM))

    return first_fitting(map(wording, range(len(ties_shown), 0, -1)), width)


def _paint_classes(canvas: Canvas, state: State, view: Projection) -> None:
    """Each cell shows its commonest class, filled if mostly revealed. A weak crowd is dim."""
    now, vertices, count = state.now, view.vertices, len(state.now.classes)
    revealed = now.revealed[vertices]
    # Classes count from 1 here, and 0 is undecided.
    shown = np.where(revealed, now.labels[vertices], now.predicted[vertices]) + 1
    size = canvas.width * canvas.height
    members = np.bincount(view.cells, minlength=size)
    cells = np.flatnonzero(members)
    votes = np.bincount(view.cells * (count + 1) + shown, minlength=size * (count + 1))
    winners = votes.reshape(size, -1)[cells].argmax(axis=1)
    filled = 2 * np.bincount(view.cells, revealed, size)[cells] > members[cells]

    strength = np.full(len(cells), 0 if view.crowded else len(STRENGTHS) - 1)
    if view.crowded and len(cells):
        totals = np.bincount(view.cells, np.minimum(now.margins[vertices], 1), size)
        strength = np.where(winners > 0, _strengths(totals[cells] / members[cells]), 0)
    shapes = [(class_glyph(label, False), class_glyph(label)) for label in range(count)]
    glyphs = np.array([list(map(ord, pair)) for pair in [(UNDECIDED, UNDECIDED), *shapes]])
    colours = [PLAIN, *state.colours]
    styles = np.array([[canvas.style_number(one + by) for by in STRENGTHS] for one in colours])
    canvas.stamp(cells, glyphs[winners, filled.astype(int)], styles[winners, strength])


def _strengths(margins: Floats) -> Ints:
    """Early in a run every score is small, so weak means weak for this graph at this time."""
    usual = max(float(np.quantile(margins, 0.8)), 1e-9)
    return np.digitize(margins, (usual / 3, 0.9 * usual))


def _class_legend(
    state: State, members: Ints, marks: list[Line], width: int, most_rows: int
) -> list[Line]:
    """If it does not fit, names are shortened, and then the rarest among `members` left out."""
    count = len(state.now.classes)
    for longest in (width, width // 3 - 2, SHORT_CLASS_NAME):
        names = [cut(state.class_text(label), longest) for label in range(count)]
        if len(legend := flow([*names, *marks], width)) <= most_rows:
            return legend
    sizes = np.bincount(state.labels[members] + 1, minlength=count + 1)[1:]
    largest = [names[label] for label in np.argsort(-sizes, kind="stable").tolist()]
    for shown in range(min(count - 1, most_rows * width // 5), 2, -1):
        more = line((f"+{count - shown} more", DIM))
        if len(legend := flow([*largest[:shown], more, *marks], width)) <= most_rows:
            return legend
    return flow(marks, width)
