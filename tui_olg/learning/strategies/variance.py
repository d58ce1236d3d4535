"""Strategies that rest on C = K − K[:,S] K[S,S]⁻¹ K[S,:], the covariance given the labels S."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Flag, Message
from tui_olg.base.progress import report
from tui_olg.base.text import counted, vertex_count
from tui_olg.learning.learners.learner import Setup
from tui_olg.learning.prediction_rule import TIE, two_best, uncertainties
from tui_olg.learning.strategies.strategy import Strategy

if TYPE_CHECKING:
    from tui_olg.kernel.kernel import GraphKernel
    from tui_olg.kernel.neighbourhood import NeighbourhoodKernel

BATCH_ENTRIES = 2_000_000
RESOLUTION = 1e-12
CHEAPER = Message("use ", Flag("strategy", "progress"), " or margin, which suit any graph")
MOST_COLUMN_WORK = 2e10
MOST_WORK_A_QUESTION = 1e8
ANSWER_ENTRIES = 100_000


def refuse_beyond(limit: float, work: float, reason: str, size: int) -> None:
    if work > limit:
        raise InputError(f"{reason}, which is too much with {vertex_count(size)}; ", CHEAPER)


class Posterior:
    """C = K − RᵀR, where R has one row for each labelled vertex."""

    def __init__(self, kernel: GraphKernel | NeighbourhoodKernel) -> None:
        self.kernel = kernel
        self.size = len(kernel.graph)
        self._vertices: list[int] = []
        self._storage = np.empty((0, self.size))

    @property
    def rows(self) -> Floats:
        return self._storage[: len(self._vertices)]

    def follow(self, labelled: Sequence[int]) -> int:
        """Condition on exactly these vertices, and return how many rows of R stayed."""
        shared = min(len(labelled), len(self._vertices))
        kept = next((at for at in range(shared) if labelled[at] != self._vertices[at]), shared)
        del self._vertices[kept:]
        if len(labelled) > len(self._storage):
            room = min(self.size, 2 * len(labelled))
            work = f"tracking {counted(len(labelled), 'label')}"
            require_memory(16.0 * room * self.size, work, CHEAPER)
            self._storage = np.vstack([self.rows, np.empty((room - kept, self.size))])
        for vertex in labelled[kept:]:
            report("conditioning on the labels", len(self._vertices) / len(labelled))
            prior = self.kernel.covariance.column(vertex)
            column = prior - self.rows[:, vertex] @ self.rows
            informative = column[vertex] > RESOLUTION * prior[vertex]
            row = column / column[vertex] ** 0.5 if informative else 0
            self._storage[len(self._vertices)] = row
            self._vertices.append(vertex)
        return kept

    def per_variance(self, values: Floats, prior: Floats) -> Floats:
        """values / Cᵢᵢ, and 0 where no variance is left. `prior` is K's diagonal."""
        variances = prior - np.einsum("ri,ri->i", self.rows, self.rows)
        left = variances > RESOLUTION * prior
        return np.where(left, values, 0) / np.where(left, variances, 1)

    def prior_columns(self) -> Iterator[tuple[slice, Floats]]:
        """All of K, a few columns at a time."""
        width = max(1, BATCH_ENTRIES // self.size)
        for start in range(0, self.size, width):
            report("solving every kernel column", start / self.size)
            part = slice(start, start + width)
            yield part, self.kernel.covariance.columns(np.arange(self.size)[part])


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
        self._posterior = Posterior(replace(setup, options=options).kernel)

    @cached_property
    def _prior_sums(self) -> Floats:
        return self._posterior.kernel.covariance.apply(np.ones((self.setup.size, 1)))[:, 0]

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        self._posterior.follow(labelled)
        rows = self._posterior.rows
        sums = self._prior_sums - rows.sum(axis=1) @ rows
        return self._posterior.per_variance(sums**2, self._posterior.kernel.diagonal)


class ExpectedRisk(Strategy):
    """How many vertices are expected to be right after the answer, which is n minus the risk.

    A class's probability is p = (g + 1)/2, clipped. Answer y at vertex k would move g by
    (y − g[k])·C[:,k]/C[k,k], and vertex i is then right with probability max p[i]. This is the
    rule of Zhu, Lafferty and Ghahramani (2003) for MNI with a large bias, whose g is harmonic.
    """

    summary = "leaves the fewest expected errors; small graphs only"
    cheap = False

    def __init__(self, setup: Setup, seed: int) -> None:
        super().__init__(setup, seed)
        self._posterior = Posterior(setup.kernel)

    @classmethod
    def check_scale(cls, size: int, edges: int, problems: int) -> None:
        reason = "expected-risk tries every answer at every vertex for each question"
        refuse_beyond(MOST_WORK_A_QUESTION, size**2 * problems, reason, size)
        require_memory(8.0 * size**2, "expected-risk's dense kernel", CHEAPER)

    @cached_property
    def _prior(self) -> Floats:
        prior = np.empty((self.setup.size, self.setup.size))
        for part, columns in self._posterior.prior_columns():
            prior[part] = columns.T
        return prior

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        self._posterior.follow(labelled)
        rows = self._posterior.rows
        size = len(scores)
        reciprocal_variances = self._posterior.per_variance(np.ones(size), self._prior.diagonal())
        g = np.array([-scores[:, 0], scores[:, 0]] if scores.shape[1] == 1 else scores.T)
        chances = np.clip((g + 1) / 2, TIE, 1)
        chances /= chances.sum(axis=0)
        values = np.empty(size)
        width = max(1, ANSWER_ENTRIES // g.size)
        for start in range(0, size, width):
            report("trying every answer", start / size)
            asked = slice(start, start + width)
            response = self._prior[asked] - rows[:, asked].T @ rows
            response *= reciprocal_variances[asked, None]
            values[asked] = (chances[:, asked] * _right_after(g, asked, response)).sum(axis=0)
        return values


def _right_after(g: Floats, asked: slice, response: Floats) -> Floats:
    """The expected number of right vertices, for each answer (row) at each asked vertex."""
    denied = g[:, None, :] - (1 + g[:, asked, None]) * response  # every class told −1
    best, second = two_best(denied)
    leading = np.maximum(denied + 2 * response, np.where(denied == best, second, best))
    return np.asarray((np.clip(leading, -1, 1).sum(axis=2) + g.shape[1]) / 2)
