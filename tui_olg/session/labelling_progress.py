"""How a labelling is going, with no truth to go by."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

CONFIDENCE_95 = 1.959963984540054


class Accuracy(NamedTuple):
    """The share of spot checks that were predicted right, with Wilson's 95% interval."""

    share: float
    low: float
    high: float
    checks: int

    @classmethod
    def of(cls, right: int, checks: int) -> Accuracy | None:
        if not checks:
            return None
        z_sq = CONFIDENCE_95**2
        middle = (right + z_sq / 2) / (checks + z_sq)
        half = math.sqrt(z_sq * (right * (checks - right) / checks + z_sq / 4)) / (checks + z_sq)
        return cls(right / checks, max(0.0, middle - half), min(1.0, middle + half), checks)


@dataclass(frozen=True)
class LabellingProgress:
    known: int
    skipped: int
    recent_changes: list[int]
    accuracy: Accuracy | None
    spot_checks: frozenset[int]
