"""Strategies that look at each vertex alone."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.learning.prediction_rule import margins, snapped, uncertainties
from tui_olg.learning.strategies.base import Strategy


class Progress(Strategy):
    """(1 − min(|gᵢ|, 1))² / Kᵢᵢ: the progress that either answer guarantees."""

    summary = "the most guaranteed progress: uncertain and central"
    uses_diagonal = True

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        return uncertainties(scores) ** 2 / self.setup.kernel.diagonal


class Margin(Strategy):
    """1 − |gᵢ|."""

    summary = "the score nearest to a tie"
    uses_kernel = False

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        return snapped(1 - margins(scores))


class Random(Strategy):
    """A lot drawn once for each vertex, so that stepping back and resuming ask the same."""

    summary = "any vertex, as a baseline"
    uses_kernel = False

    @cached_property
    def _lots(self) -> Floats:
        return np.random.default_rng([self.seed, 1]).random(self.setup.size)

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        return self._lots
