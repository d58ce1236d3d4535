"""Painting vertices on the picture, by g or by some other value, with the legend for it."""

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import PENDING, figure
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.tui.drawing.canvas import Canvas
from tui_olg.tui.drawing.ink import BOLD, COLOURS, CYAN, DIM, FILLED, PLAIN, Line, class_glyph, line
from tui_olg.tui.panes.graph.viewpoint import Projection
from tui_olg.tui.state import State

SHADINGS = ("g", "Kᵢᵢ", "active score", "kernel column")
STRENGTHS = (DIM, PLAIN, BOLD)
CLASS_STYLES = [
    [DIM for _ in STRENGTHS],
    *([colour + strength for strength in STRENGTHS] for colour in COLOURS),
]
RAMP = "·░▒▓█"


def values_of(state: State, shading: str) -> Floats | None:
    if shading == "Kᵢᵢ":
        return state.diagonal.values if state.diagonal else None
    if shading == "active score":
        return state.active_values
    # The last column stays up until the next arrives, so that the picture does not blink.
    return state.inspection.column if state.inspection else None


def paint_classes(canvas: Canvas, state: State, view: Projection) -> None:
    """Each cell shows its commonest class: filled if mostly revealed, and dim if g is weak."""
    now, vertices, count = state.now, view.vertices, len(state.now.classes)
    revealed = now.revealed[vertices]
    predicted = now.belief.predicted[vertices] if now.belief else UNKNOWN
    shown = np.where(revealed, now.labels[vertices], predicted) + 1  # 0 is undecided
    size = canvas.width * canvas.height
    members = np.bincount(view.cells, minlength=size)
    cells = np.flatnonzero(members)
    votes = np.bincount(view.cells * (count + 1) + shown, minlength=size * (count + 1))
    winners = votes.reshape(size, -1)[cells].argmax(axis=1)
    filled = 2 * np.bincount(view.cells, revealed, size)[cells] > members[cells]

    strength = np.zeros(len(cells), dtype=int)
    if now.belief and len(cells):
        totals = np.bincount(view.cells, np.minimum(now.belief.margins[vertices], 1), size)
        strength = _strengths(totals[cells] / members[cells])
    glyphs = _glyph_table(count)[winners, filled.astype(int)]
    colours = np.where(winners, (winners - 1) % len(COLOURS) + 1, 0)
    canvas.stamp(cells, glyphs, _style_table(canvas)[colours, strength])


def _strengths(margins: Floats) -> Ints:
    """Early in a run every score is small, so weak means weak for this graph at this time."""
    usual = max(float(np.quantile(margins, 0.8)), 1e-9)
    return np.digitize(margins, (usual / 3, 0.9 * usual))


def _glyph_table(count: int) -> Ints:
    """Code points, hollow and filled: for the undecided, then for each class."""
    table = [[ord("·"), ord("·")]]
    for label in range(count):
        table.append([ord(class_glyph(label, count, filled)) for filled in (False, True)])
    return np.array(table)


def _style_table(canvas: Canvas) -> Ints:
    """Style numbers by strength: for the undecided, then for each colour."""
    return np.array([[canvas.style_number(style) for style in row] for row in CLASS_STYLES])


def class_legend(state: State) -> list[Line]:
    count = len(state.now.classes)
    if count > len(FILLED):
        return [line(("a letter a class; capital if revealed", DIM))]
    hollow = class_glyph(0, count, revealed=False)
    return [*map(state.class_text, range(count)), line((f"{hollow} predicted", DIM))]


def paint_values(canvas: Canvas, view: Projection, values: Floats) -> None:
    """Each cell shows its mean, in five bands of equal numbers."""
    known = ~np.isnan(values[view.vertices])
    size = canvas.width * canvas.height
    members = np.bincount(view.cells[known], minlength=size)
    cells = np.flatnonzero(members)
    canvas.stamp(view.cells, ord("●"), canvas.style_number(DIM))
    if len(cells):
        totals = np.bincount(view.cells[known], values[view.vertices][known], size)
        means = totals[cells] / members[cells]
        levels = np.round(means / (np.abs(means).max() or 1), 9)  # so that twins share a band
        bands = np.searchsorted(np.quantile(levels, (0.2, 0.4, 0.6, 0.8)), levels)
        canvas.stamp(cells, np.array(list(map(ord, RAMP)))[bands], canvas.style_number(CYAN))


def value_legend(name: str, values: Floats) -> list[Line]:
    known = values[~np.isnan(values)]
    low, high = (figure(float(end(known)), 2) if len(known) else "" for end in (np.min, np.max))
    legend = [line(f"{name} {low} ", (RAMP, CYAN), f" {high}")]
    if len(known) < len(values):
        legend.append(line(("● labelled", DIM)))
    return legend


def missing_legend(state: State, shading: str) -> Line:
    """A costly strategy's scores are computed for active trials only, so they are not pending."""
    costly = not STRATEGIES[state.now.settings.strategy].cheap
    if shading == "active score" and costly and not state.now.active:
        return line(("active score: press a to compute", DIM))
    return line((f"{shading}{PENDING}", DIM))
