"""How a labelling is going, with no truth to go by."""

from __future__ import annotations

from dataclasses import dataclass

from tui_olg.learning.accuracy import Accuracy


@dataclass(frozen=True)
class LabellingProgress:
    known: int
    skipped: int
    recent_changes: list[int]
    accuracy: Accuracy | None
    spot_checks: frozenset[int]
