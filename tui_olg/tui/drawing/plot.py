"""Line plots in braille, with round ticks."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rich.style import Style

from tui_olg.base.arrays import Floats, Ints
from tui_olg.tui.drawing.canvas import Canvas
from tui_olg.tui.drawing.ink import BOLD, DIM, Line, flow, line

NARROWEST_PLOT, AXIS_ROWS = 16, 2
MOST_STEPS_UP, MOST_STEPS_ACROSS, COLUMNS_A_STEP = 6, 10, 7
STEPS_IF_LOW = 4  # with a tick on every row; fewer could leave half of a low plot empty
ROUNDING = 1e-9


@dataclass(frozen=True)
class Series:
    """`mark` ends the curve and stands in the legend, so that colour is not needed."""

    name: str
    x: Floats | Ints
    y: Floats | Ints
    style: Style
    mark: str
    dotted: bool = False

    @property
    def points(self) -> Floats:
        """Rows of x and y, where y is known."""
        return np.column_stack([self.x, self.y]).astype(float)[np.isfinite(self.y)]


class AxisMarks(NamedTuple):
    """Along the bottom axis."""

    name: str
    x: Ints


@dataclass(frozen=True)
class Axis:
    """From its first tick to its last. A logarithmic axis that starts at 0 is linear up to 1."""

    ticks: list[float]
    logarithmic: bool = False

    @classmethod
    def covering(
        cls, top: float, most_steps: int, logarithmic: bool, whole: bool, bottom: float = 0
    ) -> Axis:
        most_steps = max(1, most_steps)
        if logarithmic:
            decades = max(1, math.ceil(math.log10(max(top, 1))))
            stride = math.ceil(decades / most_steps)
            powers = range(0 if bottom else stride, decades + stride, stride)
            ticks = [10.0**power for power in powers]
            return cls(ticks if bottom else [0.0, *ticks], logarithmic=True)
        top = top if top > 0 else 1
        power = 10.0 ** math.floor(math.log10(top / most_steps))
        round_steps = (size * power for size in (1, 2, 5, 10))
        step = next(step for step in round_steps if step * most_steps >= top * (1 - ROUNDING))
        if whole:
            step = max(step, 1)
        return cls([step * count for count in range(math.ceil(top / step - ROUNDING) + 1)])

    def shares(self, values: np.typing.ArrayLike) -> Floats:
        both = np.append(np.asarray(values, dtype=float), self.ticks[-1])
        if self.logarithmic:
            both = np.log(both) if self.ticks[0] else np.log1p(both)
        return np.asarray(both[:-1] / both[-1])


def tick_text(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if size <= value < 1000 * size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def plot(
    series: Sequence[Series],
    width: int,
    height: int,
    *,
    log_x: bool = False,
    log_y: bool = False,
    whole_y: bool = False,
    least_x: float = 1,
    marks: AxisMarks | None = None,
) -> list[Line]:
    """The curves, the axes and a legend."""
    entries = [line((one.mark, one.style + BOLD), " ", one.name) for one in series]
    if marks and len(marks.x):
        entries.append(line(("▲", BOLD), " ", marks.name))
    legend = flow(entries, width)
    rows = height - len(legend) - AXIS_ROWS
    if rows < 2 or width < NARROWEST_PLOT:
        return legend
    curves = [(one, one.points) for one in series]
    right, top = np.vstack([[least_x, 0], *(points for _, points in curves)]).max(axis=0)
    steps_up = max((rows - 1) // 2, min(rows - 1, STEPS_IF_LOW))
    up = Axis.covering(top, min(MOST_STEPS_UP, steps_up), log_y, whole_y)
    margin = max(len(tick_text(tick)) for tick in up.ticks)
    columns = width - margin - 1
    steps_across = min(MOST_STEPS_ACROSS, columns // COLUMNS_A_STEP)
    across = Axis.covering(right, steps_across, log_x, whole=True, bottom=1 if log_x else 0)

    canvas = Canvas(columns, rows)
    _draw_curves(canvas, curves, across, up)
    body = _with_left_axis(canvas, up, margin)
    return [*body, *_bottom_axis(across, margin, columns, marks), *legend]


def _dots_down(axis: Axis, rows: int, values: np.typing.ArrayLike) -> Floats:
    """Ticks fall on the middles of rows, and evenly if that leaves little of the height unused."""
    span = rows - 1
    even_span = span - span % (len(axis.ticks) - 1)
    if 3 * even_span >= 2 * span:
        span = even_span
    return 4 * (rows - 1 - span * axis.shares(values)) + 2


def _draw_curves(
    canvas: Canvas, curves: Sequence[tuple[Series, Floats]], across: Axis, up: Axis
) -> None:
    columns, rows = canvas.width, canvas.height
    ends = []
    for one, points in sorted(curves, key=lambda curve: not curve[0].dotted):  # limits lie beneath
        if len(points):
            x = across.shares(points[:, 0]) * (2 * columns - 1)
            y = _dots_down(up, rows, points[:, 1])
            dots = np.column_stack([x, y])
            canvas.strokes(dots, np.vstack([dots[1:], dots[-1:]]), one.style, one.dotted)
            ends.append((one, round(x[-1]) // 2, round(y[-1]) // 4))
    for one, column, row in ends:
        free = np.flatnonzero(canvas.glyphs[row] == 0)
        if len(free):
            distances = np.abs(free - column - 0.1)  # of two as near, the one to the right
            canvas.write(int(free[distances.argmin()]), row, one.mark, one.style + BOLD)


def _with_left_axis(canvas: Canvas, axis: Axis, margin: int) -> list[Line]:
    tick_rows = np.rint(_dots_down(axis, canvas.height, axis.ticks)).astype(int) // 4
    ticks = dict(zip(tick_rows.tolist(), axis.ticks, strict=True))
    lines = []
    for row, drawn in enumerate(canvas.lines()):
        rule = f"{tick_text(ticks[row])}┤" if row in ticks else "│"
        lines.append(line((rule.rjust(margin + 1), DIM), drawn))
    return lines


def _bottom_axis(axis: Axis, margin: int, columns: int, marks: AxisMarks | None) -> list[Line]:
    def columns_of(values: np.typing.ArrayLike) -> list[int]:
        return list(np.rint(axis.shares(values) * (2 * columns - 1)).astype(int) // 2)

    canvas = Canvas(columns, 2)
    canvas.write(0, 0, "─" * columns, DIM)
    for column, text in zip(columns_of(axis.ticks), map(tick_text, axis.ticks), strict=True):
        canvas.write(column, 0, "┬", DIM)
        canvas.write(max(0, min(column - len(text) // 2, columns - len(text))), 1, text, DIM)
    for column in set(columns_of(marks.x if marks else [])):
        canvas.write(column, 0, "▲", BOLD)
    rule, labels = canvas.lines()
    return [line(" " * margin, ("└", DIM), rule), line(" " * (margin + 1), labels)]
