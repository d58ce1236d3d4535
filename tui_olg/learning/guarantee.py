"""The most mistakes that 1-Proj or N-Proj can make on a list of trials, in any order.

The paper compares the learner with a g* that fits every label. This compares it with any function
u, and charges each trial for what u misses there. The kernel is C + p·I. In each problem, a trial
on v has a sign y, a target t and a shortfall s = max(0, y·(t − g[v])). With

    a = C[v,v] + p        r = a − p if v comes only once, and otherwise a

    q = (2a − r)/a²        e = y·(t − u[v])·a/(2a − r)

the trial lowers ‖g − u‖² by exactly Δ(s) = Σ q·s·(s − 2e), over the problems. That distance starts
at ‖u‖² and is never negative, so for any λ ≥ 0

    mistakes  ≤  λ·‖u‖² + Σ F        F = max over s ≥ 0 of ([s allows a mistake] − λ·Δ(s))

F is a trial's part, and F − [mistake] + λ·Δ(s) is its slack: what it leaves of that part for good.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.prediction_rule import TIE


class TrialCounts(NamedTuple):
    """A list of trials without its order: how often each vertex comes with each label."""

    vertices: Ints
    labels: Ints
    counts: Ints

    @classmethod
    def of(cls, vertices: Ints, labels: Ints) -> Self:
        classes = int(labels.max(initial=0)) + 1
        return cls._of_pairs(np.bincount(vertices.astype(np.intp) * classes + labels), classes)

    @classmethod
    def one_pass(cls, labels: Ints) -> Self:
        """Every labelled vertex once."""
        labelled = np.flatnonzero(labels != UNKNOWN)
        return cls.of(labelled, labels[labelled])

    @classmethod
    def _of_pairs(cls, counts: Ints, classes: int) -> Self:
        pairs = np.flatnonzero(counts)
        return cls(pairs // classes, pairs % classes, counts[pairs])

    def union(self, other: TrialCounts) -> TrialCounts:
        """Each trial as often as it comes in either."""
        classes = int(max(self.labels.max(initial=0), other.labels.max(initial=0))) + 1
        own, others = (each.vertices * classes + each.labels for each in (self, other))
        counts = np.zeros(max(own.max(initial=0), others.max(initial=0)) + 1, dtype=np.intp)
        counts[own] = self.counts
        counts[others] = np.maximum(counts[others], other.counts)
        return self._of_pairs(counts, classes)

    @property
    def total(self) -> int:
        return int(self.counts.sum())


class Terms(NamedTuple):
    """What does not depend on u, for some trials: e = gain·(target − u[v])."""

    labels: Ints
    q: Floats
    gain: Floats
    target: Floats

    def e(self, u: Floats) -> Floats:
        return self.gain * (self.target - u)

    def fall(self, s: Floats, e: Floats) -> Floats:
        """Δ(s)."""
        return np.asarray(self.q * np.einsum("tp,tp->t", s, s - 2 * e))

    def worst_shortfalls(self, e: Floats) -> tuple[Floats, Floats]:
        """The s with the least Δ: of all, and of those that allow a mistake.

        A mistake needs s ≥ 1 or, with more than two classes, shortfalls of the true class and of
        one rival that add up to 2.
        """
        free = np.maximum(e, 0)
        if e.shape[1] == 1:
            return free, np.maximum(e, 1 - TIE)
        trials, needed = np.arange(len(e)), 2 - TIE
        true = trials, self.labels
        mistaken = e.copy()
        mistaken[true] = -np.inf
        rival = trials, mistaken.argmax(axis=1)
        of_true = np.maximum(free[true], np.clip((needed + e[true] - e[rival]) / 2, 0, needed))
        mistaken[:] = free
        mistaken[true], mistaken[rival] = of_true, np.maximum(free[rival], needed - of_true)
        return free, mistaken

    def parts(self, e: Floats, rate: float) -> Floats:
        """F, where `rate` is λ."""
        free, mistaken = self.worst_shortfalls(e)
        return np.maximum(-rate * self.fall(free, e), 1 - rate * self.fall(mistaken, e))


@dataclass(frozen=True, eq=False)
class Projection:
    """How a learner steps: a and r by vertex, and y and t by label and problem.

    It is an estimate unless `exact`, as the kernel's diagonal is.
    """

    a: Floats
    r: Floats
    signs: Floats
    targets: Floats
    exact: bool

    def terms(self, vertices: Ints, labels: Ints) -> Terms:
        a = self.a[vertices]
        share = 2 - self.r[vertices] / a  # (2a − r)/a
        return Terms(labels, share / a, self.signs[labels] / share[:, None], self.targets[labels])


@dataclass(frozen=True, eq=False)
class Comparator:
    """u at every vertex, ‖u‖², and λ, which is the `rate` of mistakes to distance."""

    projection: Projection
    u: Floats
    norm_sq: float
    rate: float

    def slacks(self, vertices: Ints, labels: Ints, shortfalls: Floats, mistakes: Mask) -> Floats:
        terms = self.projection.terms(vertices, labels)
        e = terms.e(self.u[vertices])
        return terms.parts(e, self.rate) - mistakes + self.rate * terms.fall(shortfalls, e)

    def guarantee(self, trials: TrialCounts) -> Guarantee:
        sizes = np.zeros(len(self.projection.signs), dtype=np.intp)
        return Guarantee(self, np.zeros(len(self.u)), sizes).extended(trials)


@dataclass(frozen=True, eq=False)
class Guarantee:
    """It holds for its trials, or any of them. `by_vertex` sums their parts, and `sizes` counts
    them by class.
    """

    comparator: Comparator
    by_vertex: Floats
    sizes: Ints

    @cached_property
    def mistakes(self) -> float:
        return self.comparator.rate * self.comparator.norm_sq + float(self.by_vertex.sum())

    @property
    def exact(self) -> bool:
        return self.comparator.projection.exact

    def extended(self, trials: TrialCounts) -> Guarantee:
        """For these too, by the same comparator. A vertex with r < a may not come again."""
        comparator = self.comparator
        terms = comparator.projection.terms(trials.vertices, trials.labels)
        parts = terms.parts(terms.e(comparator.u[trials.vertices]), comparator.rate)
        by_vertex = np.bincount(trials.vertices, trials.counts * parts, len(self.by_vertex))
        sizes = np.bincount(trials.labels, trials.counts, len(self.sizes)).astype(np.intp)
        return Guarantee(comparator, self.by_vertex + by_vertex, self.sizes + sizes)
