"""The graph, drawn, with its vertices painted by class or by some other value."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from rich.segment import Segment

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import PENDING, counted, figure
from tui_olg.graph.classes import is_cut
from tui_olg.learning.strategies import STRATEGIES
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
    flow,
    line,
    restyled,
    width_of,
)
from tui_olg.tui.groupings import ties
from tui_olg.tui.panes.pane import NothingToDraw, Pane
from tui_olg.tui.panes.viewpoint import Projection, evened, is_crowded, neighbourhood, project
from tui_olg.tui.state import State
from tui_olg.worker.updates import Drawing, Readout

RECENT_MISTAKES = 8
FEW_LISTED = 100
CELLS_A_NAME = 24
LARGEST_NEIGHBOURHOOD, LARGEST_EVENED = 60, 80
STRENGTHS = (DIM, PLAIN, BOLD)
UNDECIDED = "•"
RAMP, NOTHING, NO_VALUE = "░▒▓█", "○", "●"
SHORT_CLASS_NAME = 10  # with its shape


class Shading(NamedTuple):
    """`values` are None while pending. Where one is NaN, the legend says `unknown`."""

    values: Callable[[State], Floats | None]
    unknown: str = ""
    zero_apart: bool = False  # most vertices have none of it


def _error_rates(state: State) -> Floats:
    trials = state.log.trials_at
    return np.where(trials > 0, state.log.mistakes_at / np.maximum(trials, 1), np.nan)


def _kernel_column(state: State) -> Floats | None:
    """The last one stays up until the next arrives, so that the picture does not blink."""
    return state.now.inspection.column if state.now.inspection else None


def _parts_of_the_cut(state: State) -> Floats | None:
    return state.facts.share.by_vertex if state.facts.share else None


def _parts_of_the_guarantee(state: State) -> Floats | None:
    """Rounded, as the search leaves a trace where a part should be 0."""
    return None if (parts := state.parts()) is None else parts.round(2)


BY_CLASS = "g"
SHADINGS = {
    BY_CLASS: Shading(lambda _: None),
    "Kᵢᵢ": Shading(State.diagonal_values),
    "active score": Shading(lambda state: state.now.active_values, "labelled"),
    "kernel column": Shading(_kernel_column),
    "error rate": Shading(_error_rates, "no trial", zero_apart=True),
    "part of the cut": Shading(_parts_of_the_cut, zero_apart=True),
    "part of the guarantee": Shading(_parts_of_the_guarantee, zero_apart=True),
}


class Picture(Pane):
    heading = "Graph"
    shows_cursor = True
    shading = BY_CLASS

    def reset_view(self) -> None:
        self.local = False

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
        drawing = self._drawing(state)
        values = SHADINGS[self.shading].values(state)
        has_edges = drawing is None or not is_crowded(len(drawing.members), width * height)
        legend = self._legend(state, values, has_edges, width, height)
        if drawing and drawing.region:
            legend = [_ties_line(state, width), *legend]
        height -= len(legend)
        if height < 2 or width < 4:
            return legend
        view = _projection(state, drawing, width, height)
        paint = partial(self._paint, state, view, values, width, height)
        inspection = state.now.inspection if self.shading == "kernel column" else None
        lines = list(state.kept("picture", paint, state.version, view, self.shading, inspection))
        if (place := view.cell_of(state.cursor)) is not None:
            row, column = divmod(place, width)
            end = min(width, column + 1 + len(view.names.get(state.cursor, "")))
            before, glyph, *after = Segment.divide(lines[row], [column, end, width])
            lines[row] = line(before, restyled(glyph, CURSOR + BOLD), *after)
        if self.local:
            self.footnote = "close-up"
        elif drawing is None:
            self.footnote = "too large to draw: a close-up"
        elif view.crowded:
            self.footnote = "+ region, m close-up"
        return lines + legend

    def _legend(
        self, state: State, values: Floats | None, has_edges: bool, width: int, height: int
    ) -> list[Line]:
        if values is not None:
            return flow(_value_legend(self.shading, values), width)
        if self.shading != BY_CLASS:
            return [_missing_legend(state, self.shading)]
        hollow = "".join(class_glyph(label, revealed=False) for label in (0, 1))
        marks = [line(hollow, (" guess", DIM))]
        if state.mode.knows_truth:
            marks.append(line(("✗", state.wrong), (" mistake", DIM)))
        legend = _class_legend(state, marks, width, max(1, height // 6))
        if state.scene.labelled and has_edges:
            # The edges are explained only if the last row has room.
            legend[-1] = flow([legend[-1], line(("⠒⠒", FAINT), (" cut", DIM))], width)[0]
        return legend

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
        zero_apart = SHADINGS[self.shading].zero_apart
        if values is None:
            _paint_classes(canvas, state, view)
        else:
            _paint_values(canvas, view, values, zero_apart)
        # A labeller's answers are not mistakes. In a crowd, crosses would hide the error rate.
        if state.mode.knows_truth and not (zero_apart and view.crowded):
            self._mark_mistakes(state, view, canvas)
        if (
            state.now.next_trial
            and (place := view.cell_of(state.now.next_trial.vertex)) is not None
        ):
            canvas.write(place % width, place // width, "◎", BOLD)
        for vertex, name in view.names.items():
            if (place := view.cell_of(vertex)) is not None:
                canvas.write(place % width + 1, place // width, name, PLAIN)
        return canvas.lines()

    def _draw_edges(self, state: State, view: Projection, canvas: Canvas) -> None:
        """Faint and dotted, but solid between classes. Those of the last trial are not faint."""
        cut = is_cut(*state.labels[view.edges].T)
        lit = (view.edges == (state.now.focus if state.now.trial else -1)).any(axis=1)
        for style, group in ((FAINT, ~lit), (PLAIN, lit)):
            for dotted, chosen in ((True, group & ~cut), (False, group & cut)):
                starts, ends = view.edge_starts[chosen], view.edge_ends[chosen]
                canvas.strokes(starts, ends, style, dotted, alone=True)

    def _mark_mistakes(self, state: State, view: Projection, canvas: Canvas) -> None:
        """In a crowd, mark only the latest, since all of them would hide the regions."""
        if view.crowded and len(view.vertices) > FEW_LISTED:
            places = map(view.cell_of, state.log.mistaken[-RECENT_MISTAKES:].tolist())
            cells = np.array([place for place in places if place is not None], dtype=int)
        else:
            cells = view.cells[state.log.mistakes_at[view.vertices] > 0]
        canvas.stamp(cells, ord("✗"), canvas.style_number(state.wrong))


def _projection(state: State, drawing: Drawing | None, width: int, height: int) -> Projection:
    def work() -> Projection:
        if drawing is None:
            most = max(2, min(LARGEST_NEIGHBOURHOOD, width * height // CELLS_A_NAME))
            members, points = neighbourhood(state.scene, state.cursor, most)
        else:
            members, points = drawing.members, drawing.points
            if len(members) <= LARGEST_EVENED:
                points = evened(points)
        return project(state.scene, members, points, width, height)

    return state.kept("view", work, state.scene, width, height, drawing or state.cursor)


def _ties_line(state: State, width: int) -> Line:
    """As many as fit, the strongest first."""
    found = state.kept("ties", partial(ties, state), state.scene, state.region)
    if not found:
        return line(("no edge leaves it", DIM))
    (first, edges), *others = found
    text = line(("tied to ", DIM), first, (f" by {counted(edges, 'edge')}", DIM))
    for number, edges in others:
        longer = line(text, (", ", DIM), number, (f" by {edges:,}", DIM))
        if width_of(line(longer, ", …")) > width:
            return line(text, (", …", DIM))
        text = longer
    return text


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


def _class_legend(state: State, marks: list[Line], width: int, most_rows: int) -> list[Line]:
    """If it does not fit, names are shortened, and then the smallest classes left out."""
    count = len(state.now.classes)
    for longest in (width, width // 3 - 2, SHORT_CLASS_NAME):
        names = [cut(state.class_text(label), longest) for label in range(count)]
        if len(legend := flow([*names, *marks], width)) <= most_rows:
            return legend
    sizes = np.bincount(state.labels + 1, minlength=count + 1)[1:]
    largest = [names[label] for label in np.argsort(-sizes, kind="stable").tolist()]
    for shown in range(min(count - 1, most_rows * width // 5), 2, -1):
        more = line((f"+{count - shown} more", DIM))
        if len(legend := flow([*largest[:shown], more, *marks], width)) <= most_rows:
            return legend
    return flow(marks, width)


def _paint_values(canvas: Canvas, view: Projection, values: Floats, zero_apart: bool) -> None:
    """Each cell shows its mean, in four bands of equal numbers."""
    known = ~np.isnan(values[view.vertices])
    size = canvas.width * canvas.height
    members = np.bincount(view.cells[known], minlength=size)
    totals = np.bincount(view.cells[known], values[view.vertices][known], size)
    canvas.stamp(view.cells, ord(NO_VALUE), canvas.style_number(DIM))
    canvas.stamp(np.flatnonzero(members), ord(NOTHING), canvas.style_number(DIM))
    if len(cells := np.flatnonzero(totals if zero_apart else members)):
        means = totals[cells] / members[cells]
        # Rounded, so that equal values share a band.
        levels = np.round(means / (np.abs(means).max() or 1), 9)
        limits = np.quantile(levels, (0.25, 0.5, 0.75))
        bands = np.where(levels == 1, len(limits), np.searchsorted(limits, levels))
        canvas.stamp(cells, np.array(list(map(ord, RAMP)))[bands], canvas.style_number(PLAIN))


def _value_legend(name: str, values: Floats) -> list[Line]:
    shading, known = SHADINGS[name], values[~np.isnan(values)]
    low, high = (figure(float(end(known)), 2) if len(known) else "" for end in (np.min, np.max))
    nothing = NOTHING if shading.zero_apart else ""
    legend = [line(f"{name} {low} ", (nothing, DIM), RAMP, f" {high}")]
    if len(known) < len(values):
        legend.append(line((f"{NO_VALUE} {shading.unknown}", DIM)))
    return legend


def _missing_legend(state: State, name: str) -> Line:
    """A costly strategy's scores are computed for active trials only, so they are not pending."""
    strategy = STRATEGIES[state.now.settings.strategy]
    costly = not strategy.cheap or (strategy.uses_diagonal and not state.expects_diagonal)
    if name == "active score" and costly and not state.now.active:
        return line(("active score: press a to compute", DIM))
    if name == "part of the cut" and (state.facts.share or not state.mode.knows_truth):
        return line((f"{name}: too few labels", DIM))
    if name == "part of the guarantee" and not state.expects_parts:
        return line((f"{name}: there is none here", DIM))
    missing = state.missing(Readout.DIAGONAL, Readout.INSPECTION, Readout.SHARE, Readout.GUARANTEE)
    return line((f"{name} {missing}", DIM))
