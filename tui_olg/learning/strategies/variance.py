"""Strategies that shrink the covariance C of the unlabelled vertices."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.learning.learners.base import Setup
from tui_olg.learning.prediction_rule import uncertainties
from tui_olg.learning.strategies.base import Strategy
from tui_olg.learning.strategies.posterior import Posterior, refuse_beyond

MOST_COLUMN_WORK = 2e10


class VOptimal(Strategy):
    """‖Cᵢ‖² / Cᵢᵢ: the total variance that the answer removes (Ji and Han, 2012).

    Their C is the inverse of L on the unlabelled vertices, so this is their rule only with a
    large bias.
    """

    summary = "removes the most variance from all vertices"
    cheap = False

    def __init__(self, setup: Setup, seed: int) -> None:
        super().__init__(setup, seed)
        self._posterior = Posterior(setup.kernel)
        self._drops: list[Floats] = []

    @classmethod
    def check_scale(cls, size: int, edges: int, problems: int) -> None:
        reason = "a V-optimal strategy solves every column of K before it starts"
        refuse_beyond(MOST_COLUMN_WORK, size * (size + edges), reason, size)

    @cached_property
    def _prior(self) -> Floats:
        """‖Kᵢ‖² and Kᵢᵢ."""
        prior = np.empty((2, self.setup.size))
        for part, columns in self._posterior.prior_columns():
            prior[:, part] = np.einsum("ji,ji->i", columns, columns), columns[part].diagonal()
        return prior

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        lengths_sq, diagonal = self._prior
        kept = self._posterior.follow(labelled)
        del self._drops[kept:]
        covariance = self.setup.kernel.covariance
        rows = self._posterior.rows
        for count in range(len(self._drops), len(rows)):
            # C loses r rᵀ, so ‖Cᵢ‖² loses 2 rᵢ (C r)ᵢ − rᵢ² ‖r‖².
            row, earlier = rows[count], rows[:count]
            product = covariance.apply(row[:, None])[:, 0] - earlier @ row @ earlier
            drop = 2 * row * product - row**2 * (row @ row)
            self._drops.append(drop + (self._drops[-1] if self._drops else 0))
        remaining = lengths_sq - (self._drops[-1] if self._drops else 0)
        return self._posterior.per_variance(remaining, diagonal)


class UncertainVOptimal(VOptimal):
    """‖Cᵢ‖² / Cᵢᵢ · (1 − min(|gᵢ|, 1))."""

    summary = "V-optimal, weighted by uncertainty"

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        return super().values(scores, labelled) * uncertainties(scores)


class SigmaOptimal(Strategy):
    """(1ᵀCᵢ)² / Cᵢᵢ: the variance removed from the sum of g (Ma, Garnett and Schneider, 2013)."""

    summary = "tells the most about the classes' shares"
    cheap = False
    uses_diagonal = True

    def __init__(self, setup: Setup, seed: int) -> None:
        super().__init__(setup, seed)
        options = setup.options
        if not (options.bias or options.ridge):
            # L⁺ fixes the sum at zero, which would make every value 0. A bias frees it.
            options = replace(options, bias=1 / setup.graph.mean_weight)
        self._posterior = Posterior(setup.kernels(options))

    @cached_property
    def _prior_sums(self) -> Floats:
        return self._posterior.kernel.covariance.apply(np.ones((self.setup.size, 1)))[:, 0]

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        self._posterior.follow(labelled)
        rows = self._posterior.rows
        sums = self._prior_sums - rows.sum(axis=1) @ rows
        return self._posterior.per_variance(sums**2, self._posterior.kernel.diagonal)
