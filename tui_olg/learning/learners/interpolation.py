"""Minimum-norm interpolation."""

from collections.abc import Sequence

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.learning.learners.base import KernelLearner, NormBound, Update

LAST_VERTEX = "this is the last vertex, whose score the zero sum fixes; g stays"


class MinimumNorm(KernelLearner):
    """The smallest g with g[v] = y on every labelled vertex S: g = K[:,S] K[S,S]⁻¹ y."""

    title = "MNI"
    summary = "the smoothest g that passes through every label so far"
    norm_bound = NormBound(by_interpolant=True)

    def start(self) -> None:
        from tui_olg.kernel.interpolant import Interpolant  # listing the learners needs no scipy

        setup = self.setup
        self._g = Interpolant(setup.kernel, setup.problems)
        # With plain L⁺, K[S,S] is singular once S is everything.
        self._most_fitted = setup.size - 1 if setup.options.plain else setup.size

    def expect(self, vertices: Sequence[int]) -> None:
        self._g.expect(vertices)

    def scores(self) -> Floats:
        return self._g.everywhere()

    def score(self, vertex: int) -> Floats:
        return self._g.at(vertex)

    def learn(self, vertex: int, targets: Floats) -> Update:
        if len(self._g.fitted) == self._most_fitted and vertex not in self._g.fitted:
            unmoved = np.zeros_like(targets)
            norm_sq = self._g.norm_sq
            return Update(vertex, targets, unmoved, norm_sq, fitted=False, notice=LAST_VERTEX)
        progress = self._g.fit(vertex, targets)
        return Update(vertex, targets, progress, self._g.norm_sq)

    def restore(self, history: Sequence[Update]) -> None:
        self._g.reset({update.vertex: update.targets for update in history if update.fitted})

    def pulls(self, vertex: int, history: Sequence[Update], problem: int) -> Floats:
        targets = np.zeros(self.setup.size)
        targets[list(self._g.fitted)] = [values[problem] for values in self._g.fitted.values()]
        return self._g.weights(vertex) * targets
