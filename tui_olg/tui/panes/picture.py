"""The graph, drawn."""

from dataclasses import replace
from itertools import islice

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment

from tui_olg.base.arrays import Floats
from tui_olg.base.text import PENDING, printable
from tui_olg.graph.classes import UNKNOWN
from tui_olg.tui.drawing.canvas import Canvas
from tui_olg.tui.drawing.ink import (
    BAD,
    BOLD,
    CURSOR,
    DIM,
    YELLOW,
    Line,
    class_colour,
    class_glyph,
    flow,
    line,
    restyled,
    wrap,
)
from tui_olg.tui.panes import shading
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.panes.viewpoint import Projection, is_crowded, neighbourhood, project
from tui_olg.tui.state import State, same_objects
from tui_olg.worker.updates import Readout, Scene

CUT = YELLOW
PAN_STEP = 0.25  # of the view
INSET = 0.999  # so that rounding loses no vertex at the edge
DEEPEST_ZOOM = 4096
RECENT_MISTAKES, RECENT_TRIALS = 8, 500
FEW_LISTED = 100
TALL = 14  # rows, from which a third may go to the legend
CELLS_A_NAME, LONGEST_NAME = 24, 12
LARGEST_NEIGHBOURHOOD = 60


class Picture(Pane):
    heading = "Graph"
    follows_cursor = True

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.shading = shading.BY_CLASS
        self.reset_view()
        self._view: tuple[Scene, object, Projection] | None = None
        self._painted: tuple[tuple[object, ...], list[Line]] | None = None

    def reset_view(self) -> None:
        self.zoom = 1
        self.centre = (0.5, 0.5)
        self.local = False
        self._seen_cursor = -1

    @property
    def can_pan(self) -> bool:
        return self.zoom > 1 and not self.local

    def zoom_by(self, state: State, factor: float) -> None:
        self.zoom = int(min(DEEPEST_ZOOM, max(1, self.zoom * factor)))
        self.local = False
        if state.facts.layout is not None:
            self._look_at(*state.facts.layout[state.cursor])

    def pan(self, across: int, down: int) -> None:
        x, y = self.centre
        step = PAN_STEP / self.zoom
        self._look_at(x + across * step, y + down * step)

    def shift(self, state: State, across: int, down: int) -> bool:
        if self.can_pan:
            self.pan(across, down)
        return self.can_pan

    def _look_at(self, x: float, y: float) -> None:
        half = 0.5 / self.zoom
        self.centre = min(1 - half, max(half, x)), min(1 - half, max(half, y))

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        if state.facts.layout is None and not self.local:
            return wrap(
                line((state.failures.get(Readout.LAYOUT, f"laying out{PENDING}"), DIM)), width
            )
        values = shading.SHADINGS[self.shading].values(state)
        legend = self._legend(state, values, width, height)
        height -= len(legend)
        if height < 2 or width < 4:
            return legend
        view = self._projection(state, width, height)
        basis = (view, state.now, values, state.labels_hidden, state.listed)
        if self._painted is None or not same_objects(basis, self._painted[0]):
            self._painted = basis, self._paint(state, view, values, Canvas(width, height))
        lines = list(self._painted[1])
        if (at := view.cell_of(state.cursor)) is not None:
            row, column = divmod(at, width)
            before, glyph, *after = Segment.divide(lines[row], [column, column + 1, width])
            lines[row] = line(before, restyled(glyph, CURSOR + BOLD), *after)
        if self.local:
            self.footnote = "neighbourhood"
        elif self.zoom > 1:
            self.footnote = f"zoom ×{self.zoom}"
        elif view.crowded:
            self.footnote = "+ zoom, m close-up"
        return lines + legend

    def _legend(self, state: State, values: Floats | None, width: int, height: int) -> list[Line]:
        cells = width * height * self.zoom**2
        edges_shown = self.local or not is_crowded(len(state.scene.names), cells)
        upcoming = line(("◎", BOLD), " next")
        cut = [line(("≠", CUT), " cut")] if edges_shown else []
        if values is not None:
            return flow([*shading.value_legend(self.shading, values), upcoming], width)
        if self.shading != shading.BY_CLASS:
            return [shading.missing_legend(state, self.shading)]

        def wrong(word: str) -> list[Line]:
            return [line(("✗", BAD), f" {word}")] if state.mode.knows_truth else []

        hollow = class_glyph(0, revealed=False)
        marks = [line((f"{hollow} predicted", DIM)), *wrong("mistake"), upcoming, *cut]
        most_rows = height // 3 if height >= TALL else height // 6
        # The table names each class beside its shape, so a small pane can do without.
        brief = [line(f"{hollow} guess"), *wrong("wrong"), upcoming, *cut]
        return shading.class_legend(state, marks, width, most_rows) or flow(brief, width)

    def _projection(self, state: State, width: int, height: int) -> Projection:
        layout = state.facts.layout
        if layout is not None and state.cursor != self._seen_cursor:
            self._seen_cursor = state.cursor
            if np.abs(layout[state.cursor] - self.centre).max() * self.zoom > 0.5:
                self._look_at(*layout[state.cursor])
        key = width, height, state.cursor if self.local else (self.zoom, self.centre)
        if self._view:
            scene, old_key, view = self._view
            if scene is state.scene and old_key == key:
                return view
        if self.local or layout is None:
            most = max(2, min(LARGEST_NEIGHBOURHOOD, width * height // CELLS_A_NAME))
            points = neighbourhood(state.scene, state.cursor, most)
        else:
            points = (layout - self.centre) * (self.zoom * INSET) + 0.5
        view = project(state.scene, points, width, height)
        self._view = state.scene, key, view
        return view

    def _paint(
        self, state: State, view: Projection, values: Floats | None, canvas: Canvas
    ) -> list[Line]:
        if len(view.edges):
            self._draw_edges(state, view, canvas, tinted=values is None)
        if (listed := state.listed) is not None:
            canvas.stamp(view.cells, ord("·"), canvas.style_number(DIM))
            kept = listed[view.vertices]
            view = replace(view, vertices=view.vertices[kept], cells=view.cells[kept])
        zero_apart = shading.SHADINGS[self.shading].zero_apart
        if values is None:
            shading.paint_classes(canvas, state, view)
        else:
            shading.paint_values(canvas, view, values, zero_apart)
        # A labeller's answers are not mistakes, and a crowd is better told by its error rate.
        if state.mode.knows_truth and not (zero_apart and view.crowded):
            self._mark_mistakes(state, view, canvas)
        if state.now.prompt and (at := view.cell_of(state.now.prompt.vertex)) is not None:
            canvas.write(at % canvas.width, at // canvas.width, "◎", BOLD)
        if not view.crowded and len(view.vertices) * CELLS_A_NAME <= canvas.width * canvas.height:
            self._name_vertices(state, view, canvas)
        return canvas.lines()

    def _draw_edges(self, state: State, view: Projection, canvas: Canvas, tinted: bool) -> None:
        """Cut edges are solid and marked. Others are dotted, in the colour their ends share."""
        one, other = state.labels[view.edges].T
        cut = (one != other) & (one != UNKNOWN) & (other != UNKNOWN)
        shared = np.full(len(cut), UNKNOWN)
        if tinted and state.now.belief:
            one, other = state.now.belief.predicted[view.edges].T
            shared = np.where(one == other, one, UNKNOWN)
        for label in np.unique(shared).tolist():
            chosen = ~cut & (shared == label)
            style = DIM if label == UNKNOWN else class_colour(label) + DIM
            canvas.strokes(view.edge_starts[chosen], view.edge_ends[chosen], style, dotted=True)
        canvas.strokes(view.edge_starts[cut], view.edge_ends[cut], CUT)
        for x, y in ((view.edge_starts[cut] + view.edge_ends[cut]) / (4, 8)).tolist():
            if 0 <= x < canvas.width and 0 <= y < canvas.height:
                canvas.write(int(x), int(y), "≠", CUT)

    def _mark_mistakes(self, state: State, view: Projection, canvas: Canvas) -> None:
        """In a crowd only the latest, which would otherwise hide the regions."""
        if view.crowded and len(view.vertices) > FEW_LISTED:
            newest_first = reversed(state.log.outcomes[-RECENT_TRIALS:])
            wrong = (done.move.vertex for done in newest_first if done.mistake)
            places = map(view.cell_of, islice(wrong, RECENT_MISTAKES))
            cells = np.array([at for at in places if at is not None], dtype=int)
        else:
            cells = view.cells[state.log.mistakes_at[view.vertices] > 0]
        canvas.stamp(cells, ord("✗"), canvas.style_number(BAD))

    def _name_vertices(self, state: State, view: Projection, canvas: Canvas) -> None:
        """Beside each vertex, where there is room."""
        for vertex, at in zip(view.vertices.tolist(), view.cells.tolist(), strict=True):
            name = printable(state.scene.names[vertex][:LONGEST_NAME])
            if any(cell_len(char) != 1 for char in name):
                continue
            row, column = divmod(at, canvas.width)
            for start in (column + 1, column - len(name)):
                around = canvas.glyphs[row, max(0, start - 1) : start + len(name) + 1]
                inside = 0 <= start <= canvas.width - len(name)
                if inside and np.count_nonzero(around) <= 1:
                    canvas.write(start, row, name, DIM)
                    break
