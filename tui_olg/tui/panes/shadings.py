"""Painting the picture's vertices by a value other than their class, and the legend for that."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import figure
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.tui.drawing.canvas import Canvas
from tui_olg.tui.drawing.ink import DIM, PLAIN, Line, line
from tui_olg.tui.panes.viewpoint import Projection
from tui_olg.tui.state import State
from tui_olg.worker.updates import Readout

RAMP, NOTHING, NO_VALUE = "░▒▓█", "·", "?"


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


def paint_values(canvas: Canvas, view: Projection, name: str, values: Floats) -> list[Line]:
    """Each cell shows its mean, in four bands of equal numbers. Returns the legend's entries."""
    shading, known = SHADINGS[name], ~np.isnan(values[view.vertices])
    size = canvas.width * canvas.height
    members = np.bincount(view.cells[known], minlength=size)
    totals = np.bincount(view.cells[known], values[view.vertices][known], size)
    legend = [line(f"mean {name}" if view.crowded else name)]

    canvas.stamp(view.cells, ord(NO_VALUE), canvas.style_number(DIM))
    canvas.stamp(np.flatnonzero(members), ord(NOTHING), canvas.style_number(DIM))
    cells = np.flatnonzero(totals if shading.zero_apart else members)
    if len(cells) < np.count_nonzero(members):
        legend.append(line((NOTHING, DIM), " 0"))
    if len(cells):
        means = totals[cells] / members[cells]
        bands = _bands(means)
        canvas.stamp(cells, np.array(list(map(ord, RAMP)))[bands], canvas.style_number(PLAIN))
        legend += [_entry(band, means[bands == band]) for band in np.unique(bands).tolist()]
    if not known.all():
        legend.append(line((f"{NO_VALUE} {shading.unknown}", DIM)))
    return legend


def _bands(means: Floats) -> Ints:
    # Rounded, so that equal values share a band.
    levels = np.round(means / (np.abs(means).max() or 1), 9)
    limits = np.quantile(levels, (0.25, 0.5, 0.75))
    return np.where(levels == 1, len(limits), np.searchsorted(limits, levels))


def _entry(band: int, values: Floats) -> Line:
    """The bands are by rank, so each has to give its own range."""
    low, high = (figure(float(end), 2).replace("-", "−") for end in (values.min(), values.max()))
    between = " to " if low.startswith("−") else "–"
    return line(RAMP[band], " ", low if low == high else f"{low}{between}{high}")


def why_unshaded(state: State, name: str) -> Line:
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
