"""The active strategies, which pick the next question, by the name that `--strategy` takes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from tui_olg.base.arrays import Floats, Mask, shared_start
from tui_olg.base.errors import InputError
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Flag, Message
from tui_olg.base.progress import as_part_of, report
from tui_olg.base.randomness import lasting_random
from tui_olg.base.text import counted, vertex_count
from tui_olg.kernel.gaussian_field import NOISE, RIDGE, Field
from tui_olg.learning.learners.learner import Setup
from tui_olg.learning.prediction_rule import (
    TIE,
    by_class,
    first_best,
    margins,
    predictions,
    snapped,
    two_best,
    uncertainties,
)

if TYPE_CHECKING:
    from tui_olg.kernel.kernel import GraphKernel
    from tui_olg.kernel.neighbourhood import NeighbourhoodKernel

MOST_COLUMN_WORK = 2e10  # vertices × (vertices + edges), for a V-optimal strategy
MOST_WORK_A_QUESTION = 1e8  # vertices² × problems, for expected-risk
CHEAPER = Message("use ", Flag("strategy", "progress"), " or margin, which suit any graph")


class Strategy(ABC):
    """Values every vertex as the next question. The highest value is asked."""

    summary: ClassVar[str]
    cheap: ClassVar[bool] = True
    uses_kernel: ClassVar[bool] = True
    uses_diagonal: ClassVar[bool] = False

    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup = setup
        self.seed = seed

    @classmethod  # noqa: B027 (most strategies suit any graph)
    def check_scale(cls, size: int, edges: int, problems: int) -> None:
        """Refuse a graph that is too large, before any work."""

    @abstractmethod
    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        """Given the learner's g and the labelled vertices, in the order first seen."""

    def batch(
        self, scores: Floats, labelled: Sequence[int], askable: Mask, count: int
    ) -> list[int]:
        """Up to `count` varied questions, to be answered together. The first is the usual one."""
        askable, picks = askable.copy(), list[int]()
        count = min(count, int(askable.sum()))
        while len(picks) < count:
            with as_part_of("choosing questions", len(picks) / count):
                values = self.values_while_waiting(scores, labelled, picks)
            pick = first_best(values, askable)
            assert pick is not None
            picks.append(pick)
            askable[pick] = False
        return picks

    def values_while_waiting(
        self, scores: Floats, labelled: Sequence[int], waiting: Sequence[int]
    ) -> Floats:
        """The values while some questions have no answers yet.

        Whatever the answers, they will settle the vertices around them. So each score moves
        towards its own prediction, as far as labels on the waiting vertices would move `gp`'s.
        """
        if not waiting:
            return self.values(scores, labelled)
        asked = [*labelled, *waiting]
        field = Field(self.setup.graph.walk, asked)
        own_predictions = self.setup.classes.targets(predictions(scores))
        return self.values(scores + field.pull_of(waiting)[:, None] * own_predictions, asked)


class MostProgress(Strategy):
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
    """The same lots every time, so that stepping back and resuming ask the same."""

    summary = "any vertex, as a baseline"
    uses_kernel = False

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        return lasting_random(self.seed, 1).random(self.setup.size)


class Finder(Strategy):
    """The score of one class, for `--find`. Until a member is known, the usual strategy looks."""

    def __init__(self, usual: Strategy, label: int) -> None:
        super().__init__(usual.setup, usual.seed)
        self._usual, self._label = usual, label

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        return self.values_while_waiting(scores, labelled, [])

    def values_while_waiting(
        self, scores: Floats, labelled: Sequence[int], waiting: Sequence[int]
    ) -> Floats:
        if (predictions(scores[list(labelled)]) == self._label).any():
            return snapped(by_class(scores)[self._label])
        return self._usual.values_while_waiting(scores, labelled, waiting)


def refuse_beyond(limit: float, work: float, reason: str, size: int) -> None:
    if work > limit:
        raise InputError(f"{reason}, which is too much with {vertex_count(size)}; ", CHEAPER)


class Posterior:
    """C = K − K[:,S] K[S,S]⁻¹ K[S,:], the covariance given the labels S.

    It is kept as K − RᵀR, where R has one row for each labelled vertex.
    """

    RESOLUTION = 1e-12  # a variance below this share of Kᵢᵢ is only rounding
    BATCH_ENTRIES = 2_000_000  # of K, solved at once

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
        kept = shared_start(labelled, self._vertices)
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
            informative = column[vertex] > self.RESOLUTION * prior[vertex]
            row = column / column[vertex] ** 0.5 if informative else 0
            self._storage[len(self._vertices)] = row
            self._vertices.append(vertex)
        return kept

    def per_variance(self, values: Floats, prior: Floats) -> Floats:
        """values / Cᵢᵢ, and 0 where no variance is left. `prior` is K's diagonal."""
        variances = prior - np.einsum("ri,ri->i", self.rows, self.rows)
        left = variances > self.RESOLUTION * prior
        return np.where(left, values, 0) / np.where(left, variances, 1)

    def prior_columns(self) -> Iterator[tuple[slice, Floats]]:
        """All of K, a few columns at a time."""
        width = max(1, self.BATCH_ENTRIES // self.size)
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
    BATCH_ENTRIES = 100_000  # of the scores, tried at once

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
        g = by_class(scores)
        chances = np.clip((g + 1) / 2, TIE, 1)
        chances /= chances.sum(axis=0)
        values = np.empty(size)
        width = max(1, self.BATCH_ENTRIES // g.size)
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


class UncertainSigmaOptimal(Strategy):
    """uᵢ·(Cu)ᵢ² / (Kᵢᵢ + noise): the variance removed from the sum of the doubtful scores.

    C is `gp`'s covariance on the graph, whatever the learner. The doubt is uᵢ = exp(−mᵢ/m̃) at
    an unlabelled vertex with the margin mᵢ, m̃ being the median margin. Hubs count for less.
    """

    summary = "tells the most about the doubtful vertices; suits any graph"
    cheap = False
    uses_kernel = False
    TOLERANCE = 1e-7  # of the solves, which is ample for the five digits that are kept
    SMALLEST_USUAL_MARGIN = 1e-4  # a floor under m̃
    FADING = 0.3  # how quickly doubt fades around a question that awaits its answer

    @cached_property
    def _discounts(self) -> Floats:
        """1 / (Kᵢᵢ + noise), less for a vertex with more neighbours than two classes could hold.

        Such a hub belongs to no one community, and its label would mislead them all. Kᵢᵢ is taken
        as 1, plus the short returns to i, plus i's part in its component's constant function.
        """
        graph = self.setup.graph
        degrees = np.where(graph.degrees > 0, graph.degrees, 1)
        volumes = np.bincount(graph.components, degrees)[graph.components]
        variances = 1 + 3 * (graph.walk * graph.walk).sum(axis=1) + degrees / volumes / RIDGE
        two_classes = 2 * len(graph) / len(self.setup.classes)
        breadth = np.diff(graph.adjacency.indptr) / two_classes
        return np.asarray(1 / (variances + NOISE) / (1 + breadth**2))

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        return self.values_while_waiting(scores, labelled, [])

    def values_while_waiting(
        self, scores: Floats, labelled: Sequence[int], waiting: Sequence[int]
    ) -> Floats:
        """C counts the waiting vertices as labelled, and the doubt fades where they will pull."""
        asked = [*labelled, *waiting]
        field = Field(self.setup.graph.walk, asked)
        pull = field.pull_of(waiting, self.TOLERANCE)
        doubts = self._doubts(scores, asked, pull)
        if waiting:
            doubts *= np.exp(-self.FADING * pull / field.pull_of(asked, self.TOLERANCE).mean())
        reach = field.times(doubts[:, None], self.TOLERANCE)[:, 0]
        return _rounded(doubts * reach**2 * self._discounts)

    def _doubts(self, scores: Floats, labelled: Sequence[int], pull: Floats) -> Floats:
        """`pull` is about what the answers that are awaited will add to the margins."""
        components, margin = self.setup.graph.components, margins(scores)
        reached = np.isin(components, components[list(labelled)])
        reached[list(labelled)] = False
        usual = np.median((margin + pull)[reached]) if reached.any() else 1.0
        doubts = np.exp(-margin / max(usual, self.SMALLEST_USUAL_MARGIN))
        doubts[list(labelled)] = 0
        return np.asarray(doubts)


def _rounded(values: Floats) -> Floats:
    """To five digits, so that a tie stays one however the scores were arrived at."""
    logarithms = np.log(np.maximum(values, 1e-300))
    return np.asarray(np.exp(np.round(logarithms, 5)))


STRATEGIES: dict[str, type[Strategy]] = {
    "progress": MostProgress,
    "random": Random,
    "margin": Margin,
    "v-opt": VOptimal,
    "sigma-opt": SigmaOptimal,
    "weighted-v-opt": UncertainVOptimal,
    "expected-risk": ExpectedRisk,
    "weighted-sigma-opt": UncertainSigmaOptimal,
}
