"""Measures of predictions against labels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask

CONFIDENCE_95 = 1.959963984540054


class Accuracy(NamedTuple):
    """The share of checks that were predicted right, with Wilson's 95% interval."""

    share: float
    low: float
    high: float
    checks: int

    @classmethod
    def of(cls, right: float, checks: int) -> Accuracy | None:
        if not checks:
            return None
        low, high = wilson_interval(np.asarray(right), np.asarray(checks))
        return cls(right / checks, float(low), float(high), checks)


def wilson_interval(hits: Floats | Ints, checks: Floats | Ints) -> tuple[Floats, Floats]:
    """The ends of the 95% interval for each share hits / checks."""
    z_sq = CONFIDENCE_95**2
    middle = (hits + z_sq / 2) / (checks + z_sq)
    half = np.sqrt(z_sq * (hits * (checks - hits) / checks + z_sq / 4)) / (checks + z_sq)
    return np.maximum(0.0, middle - half), np.minimum(1.0, middle + half)


def average_precision(chances: Floats, members: Mask) -> float | None:
    """The mean over the members of the share of members among those ranked as high or higher."""
    if not members.any():
        return None
    own = np.sort(-chances[members])
    found = np.searchsorted(own, own, side="right")
    ranks = np.searchsorted(np.sort(-chances), own, side="right")
    return float((found / ranks).mean())
