"""Telling a square of pixels from an embedding of the same length."""

import math

import numpy as np

from tui_olg.base.arrays import Floats

SMALLEST_SIDE = 5
ALIKE = 0.25  # the least correlation between neighbouring pixels; the 8×8 digits have 0.4


def are_images(rows: Floats) -> bool:
    """Whether rows of n² numbers are smooth both across and down, or else plain grey levels."""
    side = math.isqrt(rows.shape[1])
    rows = rows[(np.abs(rows) < 1e100).all(axis=1)]
    if side < SMALLEST_SIDE or side**2 != rows.shape[1] or not len(rows):
        return False
    if np.isin(rows, np.arange(256)).all() and rows.max() > 9 and (rows > 0).mean() > 0.25:
        return True
    images = rows.reshape(-1, side, side)
    unrelated = 2 * rows.var(axis=1).mean()  # the mean squared difference of any two pixels
    steps = [np.mean(np.diff(images, axis=axis) ** 2) for axis in (1, 2)]
    return bool(max(steps) < (1 - ALIKE) * unrelated)
