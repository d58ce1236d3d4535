"""Painting vertices on the picture, by g or by some other value, with the legend for it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import figure
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.tui.drawing.canvas import Canvas
from tui_olg.tui.drawing.ink import (
    BOLD,
    DIM,
    PLAIN,
    Line,
    class_glyph,
    cut,
    flow,
    line,
)
from tui_olg.tui.panes.viewpoint import Projection
from tui_olg.tui.state import State
from tui_olg.worker.updates import Readout

STRENGTHS = (DIM, PLAIN, BOLD)
UNDECIDED = "•"
RAMP, NOTHING, NO_VALUE = "░▒▓█", "○", "●"
SHORTEST_CLASS_NAME = 8


class Shading(NamedTuple):
    """`values` are NaN where they do not apply, which `unknown` words; None while pending."""

    values: Callable[[State], Floats | None]
    unknown: str = ""
    zero_apart: bool = False  # most vertices have none of it


def _error_rates(state: State) -> Floats:
    trials = state.log.trials_at
    return np.where(trials > 0, state.log.mistakes_at / np.maximum(trials, 1), np.nan)


BY_CLASS = "g"
SHADINGS = {
    BY_CLASS: Shading(lambda _: None),
    "Kᵢᵢ": Shading(lambda state: state.diagonal and state.diagonal.values),
    "active score": Shading(lambda state: state.now.active_values, "labelled"),
    # The last column stays up until the next arrives, so that the picture does not blink.
    "kernel column": Shading(lambda state: state.now.inspection and state.now.inspection.column),
    "error rate": Shading(_error_rates, "no trial", zero_apart=True),
    "part of the cut": Shading(
        lambda s: s.facts.share and s.facts.share.by_vertex, zero_apart=True
    ),
}


def paint_classes(canvas: Canvas, state: State, view: Projection) -> None:
    """Each cell shows its commonest class, filled if mostly revealed. A weak crowd is dim."""
    now, vertices, count = state.now, view.vertices, len(state.now.classes)
    revealed = now.revealed[vertices]
    shown = (
        np.where(revealed, now.labels[vertices], state.now.predicted[vertices]) + 1
    )  # 0: undecided
    size = canvas.width * canvas.height
    members = np.bincount(view.cells, minlength=size)
    cells = np.flatnonzero(members)
    votes = np.bincount(view.cells * (count + 1) + shown, minlength=size * (count + 1))
    winners = votes.reshape(size, -1)[cells].argmax(axis=1)
    filled = 2 * np.bincount(view.cells, revealed, size)[cells] > members[cells]

    strength = np.full(len(cells), 0 if view.crowded else len(STRENGTHS) - 1)
    if view.crowded and len(cells):
        totals = np.bincount(view.cells, np.minimum(now.margins[vertices], 1), size)
        strength = _strengths(totals[cells] / members[cells]) * (winners > 0)
    # By class, after the undecided.
    shapes = [UNDECIDED * 2, *(class_glyph(at, False) + class_glyph(at) for at in range(count))]
    glyphs = np.array([list(map(ord, pair)) for pair in shapes])
    colours = [PLAIN, *state.colours]
    styles = np.array([[canvas.style_number(one + by) for by in STRENGTHS] for one in colours])
    canvas.stamp(cells, glyphs[winners, filled.astype(int)], styles[winners, strength])


def _strengths(margins: Floats) -> Ints:
    """Early in a run every score is small, so weak means weak for this graph at this time."""
    usual = max(float(np.quantile(margins, 0.8)), 1e-9)
    return np.digitize(margins, (usual / 3, 0.9 * usual))


def class_legend(state: State, others: list[Line], width: int, most_rows: int) -> list[Line] | None:
    """Names are shortened, and then the smallest classes left out, until it fits."""
    count = len(state.now.classes)
    names = list(map(state.class_text, range(count)))
    short = [cut(name, SHORTEST_CLASS_NAME + 2) for name in names]
    for classes in (names, [cut(name, width // 3 - 2) for name in names], short):
        if len(legend := flow([*classes, *others], width)) <= most_rows:
            return legend
    sizes = np.bincount(state.labels + 1, minlength=count + 1)[1:]
    largest = [short[label] for label in np.argsort(-sizes, kind="stable").tolist()]
    for shown in range(min(count - 1, most_rows * width // 5), 2, -1):
        more = line((f"+{count - shown} more", DIM))
        if len(legend := flow([*largest[:shown], more, *others], width)) <= most_rows:
            return legend
    return None


def paint_values(canvas: Canvas, view: Projection, values: Floats, zero_apart: bool) -> None:
    """Each cell shows its mean, in four bands of equal numbers."""
    known = ~np.isnan(values[view.vertices])
    size = canvas.width * canvas.height
    members = np.bincount(view.cells[known], minlength=size)
    totals = np.bincount(view.cells[known], values[view.vertices][known], size)
    canvas.stamp(view.cells, ord(NO_VALUE), canvas.style_number(DIM))
    canvas.stamp(np.flatnonzero(members), ord(NOTHING), canvas.style_number(DIM))
    if len(cells := np.flatnonzero(totals if zero_apart else members)):
        means = totals[cells] / members[cells]
        levels = np.round(means / (np.abs(means).max() or 1), 9)  # so that twins share a band
        limits = np.quantile(levels, (0.25, 0.5, 0.75))
        bands = np.where(levels == 1, len(limits), np.searchsorted(limits, levels))
        canvas.stamp(cells, np.array(list(map(ord, RAMP)))[bands], canvas.style_number(PLAIN))


def value_legend(name: str, values: Floats) -> list[Line]:
    shading, known = SHADINGS[name], values[~np.isnan(values)]
    low, high = (figure(float(end(known)), 2) if len(known) else "" for end in (np.min, np.max))
    nothing = NOTHING * shading.zero_apart
    legend = [line(f"{name} {low} ", (nothing, DIM), RAMP, f" {high}")]
    if len(known) < len(values):
        legend.append(line((f"{NO_VALUE} {shading.unknown}", DIM)))
    return legend


def missing_legend(state: State, name: str) -> Line:
    """A costly strategy's scores are computed for active trials only, so they are not pending."""
    strategy = STRATEGIES[state.now.settings.strategy]
    costly = not strategy.cheap or (strategy.uses_diagonal and not state.expects_diagonal)
    if name == "active score" and costly and not state.now.active:
        return line(("active score: press a to compute", DIM))
    if name == "part of the cut" and (state.facts.share or not state.mode.knows_truth):
        return line((f"{name}: too few labels", DIM))
    missing = state.missing(Readout.DIAGONAL, Readout.INSPECTION, Readout.SHARE)
    return line((f"{name} {missing}", DIM))
