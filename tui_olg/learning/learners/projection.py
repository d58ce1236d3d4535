"""Learners that project g onto the labels: onto the latest one, or onto all at once."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, cast

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.learning.learners.learner import KernelLearner, NormBound, Update
from tui_olg.learning.prediction_rule import signs

if TYPE_CHECKING:
    from tui_olg.kernel.kernel import Covariance
    from tui_olg.kernel.neighbourhood import NeighbourhoodKernel, Unscaled

LAST_VERTEX = "this is the last vertex, whose score the zero sum fixes; g stays"


@dataclass(frozen=True, slots=True, kw_only=True)
class ColumnUpdate(Update):
    added: dict[int, Floats]  # α, by the vertex whose column it multiplies


def coefficients(history: Sequence[Update], problems: int) -> tuple[Ints, Floats]:
    """The vertices and the α that a history added up to."""
    added = [update.added for update in cast("Sequence[ColumnUpdate]", history)]
    vertices = np.array([vertex for part in added for vertex in part], dtype=np.intp)
    amounts = np.array([amount for part in added for amount in part.values()])
    return vertices, amounts.reshape(-1, problems)


class _Coefficients:
    """`coefficients` of the longest history so far, since stepping back asks for its beginnings."""

    def __init__(self, problems: int) -> None:
        self._updates: list[Update] = []
        self._ends = [0]
        self._vertices, self._amounts = coefficients([], problems)

    def of(self, history: Sequence[Update]) -> tuple[Ints, Floats]:
        shared = min(len(history), len(self._updates))
        if shared and history[shared - 1] is not self._updates[shared - 1]:
            shared = 0
        if new := cast("Sequence[ColumnUpdate]", history[shared:]):
            kept = self._ends[shared]
            vertices, amounts = coefficients(new, self._amounts.shape[1])
            self._vertices = np.concatenate([self._vertices[:kept], vertices])
            self._amounts = np.concatenate([self._amounts[:kept], amounts])
            self._updates[shared:] = new
            self._ends[shared:] = accumulate((len(update.added) for update in new), initial=kept)
        end = self._ends[len(history)]
        return self._vertices[:end], self._amounts[:end]


class ColumnSum(KernelLearner):
    """g = Kα. Each trial adds α·K[:,v]; a subclass says how much.

    Within an expected block only the block's own scores are kept current. The rest of g catches
    up, in one solve, when someone asks for it.
    """

    def start(self) -> None:
        setup = self.setup
        self._kernel = setup.kernel
        self._g: Floats = np.zeros((setup.size, setup.problems))
        self._norm_sq: Floats = np.zeros(setup.problems)
        self._coefficients = _Coefficients(setup.problems)
        self._restored: Sequence[Update] = ()  # a history that g has yet to be rebuilt from
        self._unapplied: list[Update] = []
        # The expected vertices' places in the block, and g and K on them.
        self._expected: dict[int, int] = {}
        self._nearby: Floats = np.empty((0, setup.problems))
        self._block: Floats = np.empty((0, 0))

    @property
    def _covariance(self) -> Covariance | Unscaled:
        return self._kernel.covariance_for_trials

    @abstractmethod
    def amounts(self, scores: Floats, targets: Floats, variance: float) -> Floats:
        """α in each problem, given g[v], y and K[v,v]."""

    def expect(self, vertices: Sequence[int]) -> None:
        distinct = np.array(list(dict.fromkeys(vertices)))
        self._nearby = self._sums()[distinct]
        self._block = self._covariance.square(distinct)
        self._expected = {vertex: place for place, vertex in enumerate(distinct.tolist())}

    def scores(self) -> Floats:
        return self._sums()

    def _sums(self) -> Floats:
        if self._restored:
            self._g = self._covariance.combine(*self._coefficients.of(self._restored))
            self._restored = ()
        if self._unapplied:
            vertices, amounts = coefficients(self._unapplied, self.setup.problems)
            self._g = self._g + self._covariance.combine(vertices, amounts)
            self._unapplied = []
        return self._g

    def score(self, vertex: int) -> Floats:
        place = self._expected.get(vertex)
        return np.array(self._sums()[vertex] if place is None else self._nearby[place])

    def learn(self, vertex: int, targets: Floats) -> Update:
        if vertex not in self._expected:
            self.expect([vertex])
        place = self._expected[vertex]
        scores = self._nearby[place]
        variance = self._block[place, place]
        amounts = self.amounts(scores, targets, variance)
        progress = amounts**2 * variance
        self._norm_sq = self._norm_sq + 2 * amounts * scores + progress
        self._nearby += self._block[place, :, None] * amounts
        update = ColumnUpdate(vertex, targets, progress, self._norm_sq, added={vertex: amounts})
        self._unapplied.append(update)
        return update

    def restore(self, history: Sequence[Update]) -> None:
        self._g = np.zeros((self.setup.size, self.setup.problems))
        self._restored, self._unapplied = list(history), []
        self._expected = {}
        norm_sq = history[-1].norm_sq if history else None
        self._norm_sq = np.zeros(self.setup.problems) if norm_sq is None else norm_sq

    def pulls(self, vertex: int, history: Sequence[Update], problem: int) -> Floats:
        vertices, amounts = self._coefficients.of(history)
        duals = np.bincount(vertices, amounts[:, problem], self.setup.size)
        return duals * self._covariance.column(vertex)


class OneProj(ColumnSum):
    """g += (y − g[v]) / K[v,v] · K[:,v] whenever the margin y·g[v] is below 1."""

    title = "1-Proj"
    summary = "projects onto the latest label, whenever its margin is below 1"
    norm_bound = NormBound(by_cut_size=True)

    def amounts(self, scores: Floats, targets: Floats, variance: float) -> Floats:
        return np.where(targets * scores < 1, (targets - scores) / variance, 0.0)


class NProj(ColumnSum):
    """1-Proj on the kernel K̃ of `kernel.neighbourhood`, with centred targets t:

        g += (t − g[v]) / 3 · K̃[:,v]        wherever g[v] falls short of t

    The sums are those of sᵢ·g[i], on the unscaled kernel, whose diagonal is 3sᵢ². A trial then
    needs only its own vertex's s, which is exact even where the others are estimates.
    """

    title = "N-Proj"
    summary = "1-Proj on the neighbours' mean; its guarantee says something on real graphs"
    norm_bound = NormBound()
    has_guarantee = True
    _kernel: NeighbourhoodKernel

    @staticmethod
    def goals(targets: Floats) -> Floats:
        """±1 for two classes. Of k, 2(k − 1)/k for the true class and −2/k for the others."""
        problems = targets.shape[-1]
        return targets if problems == 1 else targets + (1 - 2 / problems)

    def amounts(self, scores: Floats, targets: Floats, variance: float) -> Floats:
        shortfalls = _length(variance) * self.goals(targets) - scores
        return np.where(targets * shortfalls > 0, shortfalls / variance, 0.0)

    def scores(self) -> Floats:
        return self._sums() / self._kernel.lengths[:, None]

    def score(self, vertex: int) -> Floats:
        if (place := self._expected.get(vertex)) is None:
            return super().score(vertex) / float(self._kernel.lengths[vertex])
        return np.asarray(self._nearby[place] / _length(self._block[place, place]))

    def pulls(self, vertex: int, history: Sequence[Update], problem: int) -> Floats:
        pulls = super().pulls(vertex, history, problem)
        return pulls / _length(self._covariance.column(vertex)[vertex])


def _length(variance: float) -> float:
    return math.sqrt(variance / 3)


class Perceptron(ColumnSum):
    """1-Proj's projection, on mistakes only."""

    title = "Perceptron"
    summary = "projects as 1-Proj does, but on mistakes only"
    norm_bound = NormBound()

    def amounts(self, scores: Floats, targets: Floats, variance: float) -> Floats:
        return np.where(signs(scores) != targets, (targets - scores) / variance, 0.0)


class MinimumNorm(KernelLearner):
    """The smallest g with g[v] = y on every labelled vertex S: g = K[:,S] K[S,S]⁻¹ y."""

    title = "MNI"
    summary = "the smoothest g that passes through every label so far"
    norm_bound = NormBound(by_interpolant=True)

    def start(self) -> None:
        from tui_olg.kernel.interpolant import Interpolant  # listing the learners needs no scipy

        setup = self.setup
        self._g = Interpolant(setup.graph_kernel, setup.problems)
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
