"""The graph, drawn."""

from dataclasses import replace
from functools import partial

import numpy as np
from rich.segment import Segment

from tui_olg.base.arrays import Floats
from tui_olg.base.text import PENDING
from tui_olg.graph.classes import UNKNOWN
from tui_olg.tui.drawing.canvas import Canvas
from tui_olg.tui.drawing.ink import (
    BOLD,
    CURSOR,
    DIM,
    FAINT,
    PLAIN,
    Line,
    class_glyph,
    flow,
    line,
    restyled,
)
from tui_olg.tui.panes import shading as shadings
from tui_olg.tui.panes.pane import Pane, needed
from tui_olg.tui.panes.viewpoint import Projection, evened, is_crowded, neighbourhood, project
from tui_olg.tui.state import State
from tui_olg.worker.updates import Readout

PAN_STEP = 0.25  # of the view
INSET = 0.999  # so that rounding loses no vertex at the edge
DEEPEST_ZOOM = 4096
RECENT_MISTAKES = 8
FEW_LISTED = 100
CELLS_A_NAME = 24
LARGEST_NEIGHBOURHOOD, LARGEST_EVENED = 60, 80


class Picture(Pane):
    heading = "Graph"
    follows_cursor = True
    shading = shadings.BY_CLASS

    def reset_view(self) -> None:
        self.zoom = 1
        self.centre = (0.5, 0.5)
        self.local = False
        self._seen_cursor = -1
        self._view: tuple[object, Projection] | None = None

    def zoom_by(self, state: State, factor: float) -> None:
        self.zoom = int(min(DEEPEST_ZOOM, max(1, self.zoom * factor)))
        self.local = False
        if state.facts.layout is not None:
            self._look_at(*state.facts.layout[state.cursor])

    def shift(self, state: State, across: int, down: int) -> bool:
        if self.zoom == 1 or self.local:
            return False
        (x, y), step = self.centre, PAN_STEP / self.zoom
        self._look_at(x + across * step, y + down * step)
        return True

    def _look_at(self, x: float, y: float) -> None:
        half = 0.5 / self.zoom
        self.centre = min(1 - half, max(half, x)), min(1 - half, max(half, y))

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        if not self.local:
            needed(state.facts.layout, state.failures.get(Readout.LAYOUT, f"laying out{PENDING}"))
        values = shadings.SHADINGS[self.shading].values(state)
        legend = self._legend(state, values, width, height)
        height -= len(legend)
        if height < 2 or width < 4:
            return legend
        view = self._projection(state, width, height)
        paint = partial(self._paint, state, view, values, width, height)
        inspection = self.shading == "kernel column" and state.now.inspection
        lines = list(state.kept("picture", paint, view, self.shading, inspection))
        if (at := view.cell_of(state.cursor)) is not None:
            row, column = divmod(at, width)
            end = min(width, column + 1 + len(view.names.get(state.cursor, "")))
            before, glyph, *after = Segment.divide(lines[row], [column, end, width])
            lines[row] = line(before, restyled(glyph, CURSOR + BOLD), *after)
        if self.local:
            self.footnote = "neighbourhood"
        elif self.zoom > 1:
            self.footnote = f"zoom ×{self.zoom}"
        elif view.crowded:
            self.footnote = "+ zoom, m close-up"
        return lines + legend

    def _legend(self, state: State, values: Floats | None, width: int, height: int) -> list[Line]:
        if values is not None:
            return flow(shadings.value_legend(self.shading, values), width)
        if self.shading != shadings.BY_CLASS:
            return [shadings.missing_legend(state, self.shading)]
        hollow = "".join(class_glyph(label, revealed=False) for label in (0, 1))
        marks = [line(hollow, (" guess", DIM))]
        if state.mode.knows_truth:
            marks.append(line(("✗", state.wrong), (" mistake", DIM)))
        most_rows = max(1, height // 6)
        legend = shadings.class_legend(state, marks, width, most_rows) or flow(marks, width)
        cells = width * height * self.zoom**2
        has_edges = self.local or not is_crowded(len(state.scene.names), cells)
        with_cut = flow([legend[-1], line(("⠒⠒", FAINT), (" cut", DIM))], width)
        return legend[:-1] + with_cut[:1] if has_edges and state.scene.labelled else legend

    def _projection(self, state: State, width: int, height: int) -> Projection:
        layout = state.facts.layout
        if layout is not None and state.cursor != self._seen_cursor:
            self._seen_cursor = state.cursor
            if np.abs(layout[state.cursor] - self.centre).max() * self.zoom > 0.5:
                self._look_at(*layout[state.cursor])
        key = state.scene, width, height, state.cursor if self.local else (self.zoom, self.centre)
        if self._view and self._view[0] == key:
            return self._view[1]
        if self.local or layout is None:
            most = max(2, min(LARGEST_NEIGHBOURHOOD, width * height // CELLS_A_NAME))
            points = neighbourhood(state.scene, state.cursor, most)
        else:
            if self.zoom == 1 and len(layout) <= LARGEST_EVENED:
                layout = evened(layout)
            points = (layout - self.centre) * (self.zoom * INSET) + 0.5
        self._view = key, project(state.scene, points, width, height)
        return self._view[1]

    def _paint(
        self, state: State, view: Projection, values: Floats | None, width: int, height: int
    ) -> list[Line]:
        canvas = Canvas(width, height)
        if len(view.edges):
            self._draw_edges(state, view, canvas)
        if (listed := state.listed) is not None:
            canvas.stamp(view.cells, ord("·"), canvas.style_number(DIM))
            kept = listed[view.vertices]
            view = replace(view, vertices=view.vertices[kept], cells=view.cells[kept])
        zero_apart = shadings.SHADINGS[self.shading].zero_apart
        if values is None:
            shadings.paint_classes(canvas, state, view)
        else:
            shadings.paint_values(canvas, view, values, zero_apart)
        # A labeller's answers are not mistakes, and a crowd is better told by its error rate.
        if state.mode.knows_truth and not (zero_apart and view.crowded):
            self._mark_mistakes(state, view, canvas)
        if state.now.prompt and (at := view.cell_of(state.now.prompt.vertex)) is not None:
            canvas.write(at % width, at // width, "◎", BOLD)
        for vertex, name in view.names.items():
            if (at := view.cell_of(vertex)) is not None:
                canvas.write(at % width + 1, at // width, name, PLAIN)
        return canvas.lines()

    def _draw_edges(self, state: State, view: Projection, canvas: Canvas) -> None:
        """Faint and dotted, but solid between classes. Those of the last trial are not faint."""
        one, other = state.labels[view.edges].T
        cut = (one != other) & (one != UNKNOWN) & (other != UNKNOWN)
        lit = (view.edges == (state.now.focus if state.now.trial else -1)).any(axis=1)
        for style, group in ((FAINT, ~lit), (PLAIN, lit)):
            for dotted, chosen in ((True, group & ~cut), (False, group & cut)):
                starts, ends = view.edge_starts[chosen], view.edge_ends[chosen]
                canvas.strokes(starts, ends, style, dotted, alone=True)

    def _mark_mistakes(self, state: State, view: Projection, canvas: Canvas) -> None:
        """In a crowd only the latest, which would otherwise hide the regions."""
        if view.crowded and len(view.vertices) > FEW_LISTED:
            places = map(view.cell_of, state.log.mistaken[-RECENT_MISTAKES:].tolist())
            cells = np.array([at for at in places if at is not None], dtype=int)
        else:
            cells = view.cells[state.log.mistakes_at[view.vertices] > 0]
        canvas.stamp(cells, ord("✗"), canvas.style_number(state.wrong))
