"""One vertex: why it scores as it does."""

import numpy as np

from tui_olg.base.text import PENDING, counted, signed
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.vertex_row import VertexRow
from tui_olg.study.readouts.figures import Figure, kernel_ceiling, marked
from tui_olg.tui.drawing.image import beside, draw_image
from tui_olg.tui.drawing.ink import BOLD, DIM, Line, cell, cut, flow, line, width_of, wrap
from tui_olg.tui.panes.base import Pane
from tui_olg.tui.panes.reasons import reason_lines
from tui_olg.tui.state import State

MOST_NEIGHBOURS = 200
NARROWEST_TEXT, TEXT_WIDTH = 14, 32


def field_lines(row: VertexRow, width: int) -> list[Line]:
    fields = [line((f"{title} ", DIM), value) for title, value in row.fields if value]
    return [part for field in fields for part in wrap(field, width, 2)]


def picture_of(row: VertexRow, width: int, height: int) -> tuple[list[Line], int]:
    """The row's image if it has one, and the width left beside it."""
    if row.image is None:
        return [], width
    picture = draw_image(row.image, max(8, width - NARROWEST_TEXT - 1), height)
    return picture, max(4, width - width_of(picture[0]) - 1)


def neighbour_lines(state: State, vertex: int, width: int) -> list[Line]:
    """A count by class, then the names, those revealed first."""
    now = state.now
    neighbours = state.neighbours(vertex)
    seen = now.revealed[neighbours]
    counts = np.bincount(now.labels[neighbours[seen]], minlength=len(now.classes))
    tally = [
        line(state.class_text(label), f" ×{counts[label]:,}")
        for label in np.argsort(-counts, kind="stable").tolist()
        if counts[label]
    ]
    total = counted(len(neighbours), "neighbour")
    summary = [line((f"{total}:" if tally else total, DIM)), *tally]

    names = []
    for other in neighbours[np.argsort(~seen, kind="stable")[:MOST_NEIGHBOURS]].tolist():
        glyph = state.glyph(state.label_of(other), bool(now.revealed[other]))
        names.append(glyph + cut(line(state.scene.names[other]), width - 3))
    if unlisted := len(neighbours) - len(names):
        names.append(line((f"and {unlisted:,} more", DIM)))
    indented = [line("  ", row) for row in flow(names, width - 2, gap=1)]
    return flow(summary, width, gap=1, indent=2) + indented


class Inspector(Pane):
    heading = "Vertex"
    follows_cursor = True

    def draw(self, state: State, width: int, height: int) -> list[Line]:
        vertex = state.cursor
        row = state.inspected.row if state.inspected else VertexRow()
        picture, room = picture_of(row, width, height)
        two_columns = room >= 2 * TEXT_WIDTH
        left = room // 2 - 1 if two_columns else room
        summary = self._summary(state, vertex, left) + field_lines(row, left)
        if picture and room < TEXT_WIDTH:
            below = reason_lines(state, width) + neighbour_lines(state, vertex, width)
            return beside(picture, summary) + below
        neighbours = neighbour_lines(state, vertex, left)
        if two_columns:
            first_column = [cell(part, left + 1) for part in summary + neighbours]
            text = beside(first_column, reason_lines(state, room - left - 2))
        else:
            text = summary + reason_lines(state, room) + neighbours
        return beside(picture, text) if picture else text

    def _summary(self, state: State, vertex: int, width: int) -> list[Line]:
        now = state.now
        label = state.label_of(vertex)
        revealed = bool(now.revealed[vertex])
        seen = "revealed " if revealed else "unrevealed "
        if label == UNKNOWN:
            seen = "no label"
        score = signed(float(now.belief.scores[vertex]), 3) if now.belief else PENDING
        first = [
            line((state.scene.names[vertex], BOLD)),
            line((seen, DIM), state.class_text(label, revealed, "")),
        ]
        second = [line(("predicts ", DIM), state.prediction_text(vertex)), line(("g ", DIM), score)]
        ceiling = flow(self._ceiling(state, vertex), width, gap=1, indent=2)
        return flow(first, width) + flow(second, width) + ceiling

    def _ceiling(self, state: State, vertex: int) -> list[Line]:
        lambda2, ends = state.facts.lambda2, state.facts.eccentricities
        own = PENDING
        if diagonal := state.diagonal:
            own = marked(Figure(float(diagonal.values[vertex]), diagonal.largest.exact), 3)
        items = [line(("Kᵢᵢ ", DIM), own)]
        if not (lambda2 and ends):
            return items
        lower, upper = (float(end[vertex]) for end in ends)
        reach = Figure(upper) if lower == upper else Figure(upper, False, lower)
        if not (state.now.settings.kernel.plain and lambda2.value):
            return [*items, line((" eccentricity ", DIM), marked(reach, 3))]
        reciprocal = marked(Figure(1 / lambda2.value, lambda2.exact), 3)
        return [
            *items,
            line(("≤ ", DIM), marked(kernel_ceiling(lambda2, reach), 3)),
            line((f"= min(1/λ₂ {reciprocal},", DIM)),
            line((f"ecc {marked(reach, 3)})", DIM)),
        ]
