"""Trials: how Nature orders them, their records and their totals. All are by position."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph

ORDERS = {
    "random": "every labelled vertex once, shuffled",
    "crawl": "breadth first from a random vertex",
    "adversary": "the vertex that the learner gets wrong and learns least from",
}


class Move(NamedTuple):
    """Nature's part of a trial. `guess` is its prediction and score, if those are known already."""

    vertex: int
    label: int
    active: bool = False
    guess: tuple[int, float] | None = None


@dataclass(frozen=True, slots=True)
class Outcome:
    """A finished trial. `score` is from before the update, and `norm_sq` from after it."""

    move: Move
    prediction: int
    score: float
    norm_sq: float | None
    extra_projections: int = 0
    notice: str = ""

    @property
    def mistake(self) -> bool:
        return self.prediction != self.move.label


class Totals(NamedTuple):
    """Each field has a last axis of problems. M is a problem's mistakes, A the active trials."""

    mistakes: Floats
    counted: Floats  # |M∖A|, less those that could not be fitted
    unfitted: Floats
    reciprocal_diagonal: Floats  # Σ 1/K[v,v] over the counted
    progress: Floats
    active_progress: Floats
    positives: Floats  # the trials whose target was +1
    norm_sq: Floats


class Tally:
    """The totals after every trial, so that any point of a run has its bound at once."""

    def __init__(self, problems: int) -> None:
        self._sums = np.zeros((64, len(Totals._fields), problems))
        self._counts = np.zeros((64, 4), dtype=np.int64)

    def enter(self, trial: int, gains: Totals, mistake: bool, active: bool, changed: bool) -> None:
        """Add trial number `trial` (from 1). Its `norm_sq` replaces the last; the rest add up."""
        if trial == len(self._sums):
            self._sums = np.concatenate([self._sums, np.empty_like(self._sums)])
            self._counts = np.concatenate([self._counts, np.empty_like(self._counts)])
        self._sums[trial] = gains
        self._sums[trial, :-1] += self._sums[trial - 1, :-1]
        gained = np.array([mistake, mistake and not active, active, changed], dtype=int)
        self._counts[trial] = self._counts[trial - 1] + gained

    def totals(self, trials: int | Ints) -> Totals:
        return Totals(*np.moveaxis(self._sums[trials], -2, 0).copy())

    def mistakes(self, trials: int | Ints) -> Ints:
        return np.array(self._counts[trials, 0])

    def majority_mistakes(self, start: int, end: int) -> int:
        """Those of always naming the commonest class of the trials between these two counts."""
        members = self.totals(end).positives - self.totals(start).positives
        return end - start - int(max(members.max(), end - start - members.sum()))

    def passive_mistakes(self, trials: int | Ints) -> Ints:
        return np.array(self._counts[trials, 1])

    def active_trials(self, trials: int | Ints) -> Ints:
        return np.array(self._counts[trials, 2])

    def changed_labels(self, trials: int) -> int:
        return int(self._counts[trials, 3])


def confusion(outcomes: Sequence[Outcome], classes: int) -> Ints:
    """How many trials had each label (the row) and each prediction (the column)."""
    cells = np.array([done.move.label * classes + done.prediction for done in outcomes], dtype=int)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def commonest_mistakes(counts: Ints, most: int) -> list[tuple[int, int]]:
    """The labels and predictions of the fullest cells off the diagonal."""
    cells = np.argwhere((counts > 0) & ~np.eye(len(counts), dtype=bool))
    fullest = cells[np.argsort(-counts[tuple(cells.T)], kind="stable")[:most]]
    return [(label, prediction) for label, prediction in fullest.tolist()]


def random_order(vertices: Iterable[int], seed: int) -> Ints:
    return np.random.default_rng(seed).permutation(np.array(sorted(vertices), dtype=np.intp))


def crawl_order(graph: Graph, vertices: Iterable[int], seed: int) -> Ints:
    """These vertices as a breadth-first search meets them, one component after another.

    The graph is shuffled first, so that the vertices' names decide nothing.
    """
    from scipy import sparse
    from scipy.sparse import csgraph

    size = len(graph)
    shuffled = random_order(range(size), seed)
    components = graph.components[shuffled]
    _, starts = np.unique(components, return_index=True)
    # One extra vertex leads to each component's start, so that a single search covers them all.
    leads = sparse.csr_array((np.ones(len(starts)), (0 * starts, starts)), shape=(1, size))
    rows = sparse.vstack([graph.adjacency[shuffled][:, shuffled], leads], format="csr")
    links = sparse.csr_array((rows.data, rows.indices, rows.indptr), shape=(size + 1, size + 1))
    links.sort_indices()
    met = csgraph.breadth_first_order(links, size, return_predecessors=False)[1:]
    order = shuffled[met[np.argsort(starts[components[met]], kind="stable")]]
    return order[np.isin(order, list(vertices))]
