"""Experts that are fitted afresh now and then, and only touched up in between."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.kernel.gaussian_field import NOISE, RIDGE, Field, normalized_adjacency, root_degrees
from tui_olg.learning.embedding import Embedding, embedding
from tui_olg.learning.learners.base import Learner, Update

if TYPE_CHECKING:
    from scipy import sparse

# A fit serves until the trials have grown by one part in this many. Each class is a solve.
GROWTH, GROWTH_WITH_MANY_CLASSES, MANY_CLASSES = 8, 3, 50
TOLERANCE = 1e-4


class Refitted(Learner):
    """A fit on all the labels, plus the first terms of what each label since would add.

    With K = ((1 + ridge)·I − S)⁻¹ = Σ Sʲ/(1 + ridge)ʲ⁺¹, a new label at v adds about α·K[:,v],
    where α = (y − g[v])/(1 + noise). Only the terms in S and S² are kept, which touch no more
    than v's neighbours. A pass then takes some 70 solves in all, and no factorisation. The fits
    come at fixed counts of trials, so the scores depend on the trials alone.
    """

    ridge, noise = 0.1, 4.0

    def start(self) -> None:
        self._targets: dict[int, Floats] = {}
        self._trials, self._due = 0, 1
        self._fitted_after: Update | None = None
        self._fit: Floats = np.zeros((self._walk.shape[0], self.setup.problems))
        self._recent = np.zeros_like(self._fit)  # g is the fit + S·this

    @cached_property
    def _walk(self) -> sparse.csr_array:
        return normalized_adjacency(self.graph)

    @abstractmethod
    def _fitted(self, vertices: Ints, targets: Floats) -> Floats:
        """The scores that these labels give."""

    def _amounts(self, vertex: int, targets: Floats) -> Floats:
        """α."""
        return (targets - self._smooth_score(vertex)) / (1 + self.noise)

    def scores(self) -> Floats:
        scores = (self._fit + self._walk @ self._recent)[: self.setup.size]
        if self._targets:
            scores[list(self._targets)] = list(self._targets.values())
        return np.asarray(scores)

    def score(self, vertex: int) -> Floats:
        return self._targets[vertex] if vertex in self._targets else self._smooth_score(vertex)

    def learn(self, vertex: int, targets: Floats) -> Update:
        update = Update(vertex, targets)
        self._targets[vertex] = targets
        self._trials += 1
        if self._trials == self._due:
            self._refit(update)
        else:
            neighbours, links = self._row(vertex)
            amounts = self._amounts(vertex, targets) / (1 + self.ridge) ** 2
            self._recent[vertex] += amounts
            self._recent[neighbours] += links[:, None] * (amounts / (1 + self.ridge))
        return update

    def restore(self, history: Sequence[Update]) -> None:
        if not history:
            self.start()
            return
        self._trials = 1
        while self._next_fit() <= len(history):
            self._trials = self._next_fit()
        self._targets = {update.vertex: update.targets for update in history[: self._trials]}
        self._refit(history[self._trials - 1])
        for update in history[self._trials :]:
            self.learn(update.vertex, update.targets)

    def _next_fit(self) -> int:
        growth = GROWTH if self.setup.problems < MANY_CLASSES else GROWTH_WITH_MANY_CLASSES
        return self._trials + 1 + self._trials // growth

    def _refit(self, after: Update) -> None:
        if after is not self._fitted_after:
            vertices, targets = np.array(list(self._targets)), list(self._targets.values())
            self._fit, self._fitted_after = self._fitted(vertices, np.array(targets)), after
        self._recent = np.zeros_like(self._fit)
        self._due = self._next_fit()

    def _smooth_score(self, vertex: int) -> Floats:
        neighbours, links = self._row(vertex)
        return np.asarray(self._fit[vertex] + links.dot(self._recent.take(neighbours, axis=0)))

    def _row(self, vertex: int) -> tuple[Ints, Floats]:
        walk = self._walk
        row = slice(walk.indptr[vertex], walk.indptr[vertex + 1])
        return walk.indices[row], walk.data[row]

    def _mean(
        self, vertices: Ints, targets: Floats, noise: Floats | float, features: Floats | None = None
    ) -> Floats:
        """K[:,S] (K[S,S] + noise)⁻¹ y."""
        # The classes that have not been seen all share one column.
        distinct, places = np.unique(targets, axis=1, return_inverse=True)
        currents = np.zeros((len(self._fit), distinct.shape[1]))
        currents[vertices] = distinct / np.reshape(noise, (-1, 1))
        field = Field(self._walk, vertices, features, self.ridge, noise)
        return field.times(currents, TOLERANCE).take(places.ravel(), axis=1)

    @property
    def _embedding(self) -> Embedding:
        assert self.setup.features is not None
        return embedding(self.graph, self.setup.features)


class Smooth(Refitted):
    """MNI with the normalized kernel, ridge 0.1 and noise 4."""

    def _fitted(self, vertices: Ints, targets: Floats) -> Floats:
        return self._mean(vertices, targets, self.noise)


class Close(Smooth):
    """The same with ridge 0.03 and noise 0.3, which reaches farther and trusts each label more."""

    ridge, noise = 0.03, 0.3


class TwoHop(Smooth):
    """MNI with the mean of (1.1·I − S)⁻¹ and (1.1·I + S)⁻¹, which counts walks of even length.

    That is the normalized kernel within one side of the graph's bipartite double cover.
    """

    noise = 2.0

    @cached_property
    def _walk(self) -> sparse.csr_array:
        from scipy import sparse

        return sparse.csr_array(sparse.kron(1 - np.eye(2), normalized_adjacency(self.graph)))


class Contrast(Refitted):
    """MNI with (L + 0.03·D)⁻¹ and noise 1, on the labels less their mean: where a class stands out.

    That kernel is the normalized one over √d on both sides, so the scores here are √d times its.
    """

    ridge, noise = RIDGE, 1.0

    @cached_property
    def _roots(self) -> Floats:
        return root_degrees(self.graph)

    def _fitted(self, vertices: Ints, targets: Floats) -> Floats:
        roots = self._roots[vertices]
        noises = self.noise * roots**2
        self._centre = np.average(targets, 0, roots**2 / (1 + noises)) / (1 + 1 / len(vertices))
        return self._mean(vertices, roots[:, None] * (targets - self._centre), noises)

    def _amounts(self, vertex: int, targets: Floats) -> Floats:
        root = self._roots[vertex]
        misfit = root * (targets - self._centre) - self._smooth_score(vertex)
        return np.asarray(misfit / (1 + self.noise * root**2))


class SmoothFeatures(Refitted):
    """MNI with `gp`'s kernel, to which the smooth features add FFᵀ."""

    ridge, noise = RIDGE, NOISE
    uses_features = True

    def _fitted(self, vertices: Ints, targets: Floats) -> Floats:
        return self._mean(vertices, targets, self.noise, self._embedding.smooth)


class OwnFeatures(Refitted):
    """Ridge regression on the vertex's own features, which ignores the graph."""

    noise = NOISE
    uses_features = True

    def _fitted(self, vertices: Ints, targets: Floats) -> Floats:
        features = self._embedding.own
        seen = features[vertices]
        gram = seen.T @ seen + self.noise * np.eye(seen.shape[1])
        return np.asarray(features @ np.linalg.solve(gram, seen.T @ targets))

    def _amounts(self, vertex: int, targets: Floats) -> Floats:
        return np.zeros_like(targets)
