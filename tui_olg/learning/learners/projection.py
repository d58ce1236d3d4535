"""Learners that project g onto the latest label: 1-Proj, N-Proj and the perceptron."""

from __future__ import annotations

import math
from abc import abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.progress import report
from tui_olg.learning.learners.column_sum import ColumnSum
from tui_olg.learning.learners.learner import NormBound
from tui_olg.learning.prediction_rule import TIE
from tui_olg.learning.trial import Trials

if TYPE_CHECKING:
    from tui_olg.kernel.neighbourhood import NeighbourhoodKernel

# All of K is formed for a run of this many passes over a graph of up to this many vertices.
LONG_RUN, LARGEST_WHOLE = 3, 4000
WHOLE_BLOCK_ENTRIES = 16_384  # trials × problems, in a block of such a run


class Projection(ColumnSum):
    """Each trial adds α·K[:,v] to g in each problem; a subclass says how much."""

    @staticmethod
    @abstractmethod
    def amount(g: float, y: float, variance: float) -> float:
        """α in one problem, given g[v], its goal and K[v,v]."""

    def play(self, trials: Trials) -> None:
        if self._forms_whole_kernel:
            visits, nearby, block = trials.vertex.tolist(), self._sums(), self._whole_kernel
        else:
            places: dict[int, int] = {}  # in the block, which has each vertex once
            visits = [places.setdefault(vertex, len(places)) for vertex in trials.vertex.tolist()]
            vertices = np.array(list(places))
            nearby, block = self._sums()[vertices], self._covariance.square(vertices)
        goals = self.goals(self.setup.classes.targets(trials.label))
        trials.scores[:], trials.amounts[:] = self._project(nearby, block, visits, goals)

        trials.variance[:] = block.diagonal()[visits]
        trials.progress[:] = trials.amounts**2 * trials.variance[:, None]
        growth = 2 * trials.amounts * trials.scores + trials.progress
        trials.norms_sq[:] = self._norms_sq + growth.cumsum(axis=0)
        self._learnt(trials)

    def _project(self, nearby: Floats, block: Floats, visits: list[int], goals: Floats) -> Floats:
        """Each trial's g[v], and its α. One number at a time, floats are quicker than numpy."""
        from scipy.linalg.blas import daxpy  # listing the learners needs no scipy

        amount_of, variances = self.amount, block.diagonal().tolist()
        g_by_problem = list(np.array(nearby.T, order="C"))
        scores, amounts = [], []
        for place, own_goals in zip(visits, goals.tolist(), strict=True):
            column, variance = block[place], variances[place]
            for problem, g in enumerate(g_by_problem):
                score = g.item(place)
                amount = amount_of(score, own_goals[problem], variance)
                if amount:
                    daxpy(column, g, len(g), amount)  # g += α·K[:,v]
                scores.append(score)
                amounts.append(amount)
        return np.array([scores, amounts]).reshape(2, *goals.shape)

    @property
    def _forms_whole_kernel(self) -> bool:
        size = self.setup.size
        return size <= LARGEST_WHOLE and self.setup.kernels.trials_ahead >= LONG_RUN * size

    @cached_property
    def _whole_kernel(self) -> Floats:
        size, step = self.setup.size, self._kernel.block_size
        whole = np.empty((size, size))
        for start in range(0, size, step):
            report("solving every kernel column", start / size)
            part = np.arange(start, min(size, start + step))
            whole[part] = self._covariance.columns(part).T
        return whole

    @property
    def block_size(self) -> int:
        if self._forms_whole_kernel:
            return max(1, WHOLE_BLOCK_ENTRIES // self.setup.problems)
        return super().block_size


class OneProj(Projection):
    """g += (y − g[v]) / K[v,v] · K[:,v] whenever the margin y·g[v] is below 1."""

    title = "1-Proj"
    summary = "projects onto the latest label, whenever its margin is below 1"
    norm_bound = NormBound(by_cut_size=True)
    has_guarantee = True

    @staticmethod
    def amount(g: float, y: float, variance: float) -> float:
        return (y - g) / variance if y * g < 1 else 0.0


class NProj(Projection):
    """1-Proj on the kernel K̃ of `kernel.neighbourhood`, with centred targets t:

        g += (t − g[v]) / 3 · K̃[:,v]        wherever g[v] falls short of t

    The sums are those of sᵢ·g[i], on the unscaled kernel, whose diagonal is 3sᵢ². A trial then
    needs only its own vertex's s, which is exact even where the others are estimates.
    """

    title = "N-Proj"
    summary = "1-Proj on the neighbours' mean; its guarantee says something on real graphs"
    norm_bound = NormBound()
    own_kernel = has_guarantee = True
    revision = 1
    _kernel: NeighbourhoodKernel

    @staticmethod
    def goals(targets: Floats) -> Floats:
        """±1 for two classes. Of k, 2(k − 1)/k for the true class and −2/k for the others."""
        problems = targets.shape[-1]
        return targets if problems == 1 else targets + (1 - 2 / problems)

    @staticmethod
    def amount(g: float, y: float, variance: float) -> float:
        shortfall = math.sqrt(variance / 3) * y - g
        return shortfall / variance if y * shortfall > 0 else 0.0

    def play(self, trials: Trials) -> None:
        super().play(trials)
        trials.scores[:] /= np.sqrt(trials.variance / 3)[:, None]
        trials.variance[:] = 3

    def _scaled(self, sums: Floats) -> Floats:
        return sums / self._kernel.lengths[:, None]

    def score(self, vertex: int) -> Floats:
        return np.asarray(self._sums()[vertex] / self._kernel.lengths[vertex])

    def pulls(self, vertex: int, history: Trials, problem: int) -> Floats:
        pulls = super().pulls(vertex, history, problem)
        return pulls / math.sqrt(self._covariance.column(vertex)[vertex] / 3)


class Perceptron(Projection):
    """1-Proj's projection, on mistakes only."""

    title = "Perceptron"
    summary = "projects as 1-Proj does, but on mistakes only"
    norm_bound = NormBound()

    @staticmethod
    def amount(g: float, y: float, variance: float) -> float:
        predicted = 1 if g >= -TIE else -1
        return (y - g) / variance if predicted != y else 0.0
