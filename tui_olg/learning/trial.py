"""Trials: their table, which has an array for each column, and how Nature orders them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, NamedTuple, Self, overload

import numpy as np
from numpy.typing import NDArray

from tui_olg.base.arrays import Floats, Ints, Mask, first_difference
from tui_olg.base.randomness import lasting_random
from tui_olg.graph.classes import UNKNOWN

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph

NO_TRIAL = -1
ORDERS = {
    "random": "every labelled vertex once, shuffled",
    "crawl": "breadth first from a random vertex",
    "adversary": "a vertex that the learner gets wrong, picked to force many more",
}


class Move(NamedTuple):
    """Nature's part of a trial."""

    vertex: int
    label: int
    active: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    """A finished trial: one row of `Outcomes`."""

    move: Move
    prediction: int
    score: float
    norm_sq: float | None
    extra_projections: int = 0
    notice: str = ""
    serial: int = field(default=0, compare=False)

    @property
    def mistake(self) -> bool:
        return self.prediction != self.move.label


@dataclass(eq=False)
class Moves:
    """Nature's part of some trials."""

    vertex: Ints
    label: Ints
    active: Mask

    @staticmethod
    def of(moves: Iterable[Move]) -> Moves:
        vertex, label, active = np.array(list(moves), dtype=np.intp).reshape(-1, 3).T
        return Moves(vertex, label, active.astype(bool))

    def __len__(self) -> int:
        return len(self.vertex)

    def rows(self, which: slice | Ints | Mask) -> Self:
        """A slice gives views, which change if those trials are played again."""
        if isinstance(which, slice) and which.indices(len(self)) == (0, len(self), 1):
            return self  # as for every single trial, where slicing is much of the time
        return type(self)(*[column[which] for column in vars(self).values()])

    def shared_start(self, other: Moves) -> int:
        """How many moves the two begin with alike."""
        return min(
            first_difference(self.vertex, other.vertex),
            first_difference(self.label, other.label),
            first_difference(self.active, other.active),
        )


@dataclass(eq=False)
class Outcomes(Moves):
    """Finished trials. An index gives an `Outcome`, and a slice or a mask a smaller table."""

    prediction: Ints
    score: Floats  # g[v] before the update; with many classes, that of the predicted one
    norm_sq: Floats  # ‖g‖² after it, or NaN if the learner has no norm
    extra_projections: Ints
    notice: NDArray[np.object_]  # a sentence, or ""
    serial: Ints  # new each time that a trial is played, so it stands for the whole run so far

    @staticmethod
    def copy_of(table: Outcomes) -> Outcomes:
        return Outcomes.joined([table])

    @staticmethod
    def joined(tables: Sequence[Outcomes]) -> Outcomes:
        """A copy of their rows, end to end, without the further columns of `Trials`."""
        names = [column.name for column in fields(Outcomes)]
        return Outcomes(*[np.concatenate([vars(t)[name] for t in tables]) for name in names])

    @property
    def mistake(self) -> Mask:
        return np.asarray(self.prediction != self.label)

    @overload
    def __getitem__(self, which: int) -> Outcome: ...

    @overload
    def __getitem__(self, which: slice | Ints | Mask) -> Self: ...

    def __getitem__(self, which: int | slice | Ints | Mask) -> Outcome | Self:
        if isinstance(which, slice | np.ndarray):
            return self.rows(which)
        norm_sq = self.norm_sq.item(which)
        return Outcome(
            Move(self.vertex.item(which), self.label.item(which), self.active.item(which)),
            self.prediction.item(which),
            self.score.item(which),
            None if math.isnan(norm_sq) else norm_sq,
            self.extra_projections.item(which),
            self.notice.item(which),
            self.serial.item(which),
        )

    def __iter__(self) -> Iterator[Outcome]:
        return map(self.__getitem__, range(len(self)))


@dataclass(eq=False)
class Trials(Outcomes):
    """With the learner's workings, from which the tally is derived and the learner restored.

    A learner writes `scores`. One with a norm also writes `progress`, `norms_sq` and `variance`.
    """

    earlier: Ints  # the label that the vertex had, or UNKNOWN
    asked: Mask  # whether anyone reads the learner's scores
    fitted: Mask
    variance: Floats  # K[v,v]; it is needed only where some problem made a mistake
    memo: NDArray[Any]  # whatever else the learner needs to restore itself
    # These have a column for each problem.
    scores: Floats  # g[v] before the update
    amounts: Floats  # α, where the update was g += α·K[:,v]
    progress: Floats
    norms_sq: Floats

    @property
    def changed(self) -> Mask:
        """Whether the vertex had another label."""
        return np.asarray((self.earlier != UNKNOWN) & (self.earlier != self.label))

    @staticmethod
    def blank(count: int, problems: int) -> Trials:
        """Zeros take no memory until they are written, so spare rows and columns cost little."""
        return Trials(
            vertex=np.zeros(count, np.int32),
            label=np.zeros(count, np.int32),
            active=np.zeros(count, bool),
            prediction=np.zeros(count, np.int32),
            score=np.zeros(count),
            norm_sq=np.zeros(count),
            extra_projections=np.zeros(count, np.int32),
            notice=np.empty(count, object),
            serial=np.zeros(count, np.int64),
            earlier=np.zeros(count, np.int32),
            asked=np.zeros(count, bool),
            fitted=np.zeros(count, bool),
            variance=np.zeros(count),
            memo=np.empty(count, object),
            scores=np.zeros((count, problems)),
            amounts=np.zeros((count, problems)),
            progress=np.zeros((count, problems)),
            norms_sq=np.zeros((count, problems)),
        )

    def with_room_for(self, count: int) -> Trials:
        """A table of `count` rows that begins with these."""
        larger = Trials.blank(count, self.scores.shape[1])
        for name, column in vars(self).items():
            vars(larger)[name][: len(self)] = column
        return larger


def previous_visits(vertices: Ints) -> Ints:
    """For each trial, the place of the last one before it at the same vertex, or NO_TRIAL."""
    smallest_type = np.min_scalar_type(vertices.max(initial=0))  # 16 bits sort in linear time
    by_vertex = np.argsort(vertices.astype(smallest_type), kind="stable")
    before, after = by_vertex[:-1], by_vertex[1:]
    returns = vertices[before] == vertices[after]
    previous = np.full(len(vertices), NO_TRIAL)
    previous[after[returns]] = before[returns]
    return previous


def confusion(outcomes: Outcomes, classes: int) -> Ints:
    """How many trials had each label (the row) and each prediction (the column)."""
    cells = outcomes.label * classes + outcomes.prediction
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def commonest_mistakes(counts: Ints, most: int) -> list[tuple[int, int]]:
    """The labels and predictions of the fullest cells off the diagonal."""
    cells = np.argwhere((counts > 0) & ~np.eye(len(counts), dtype=bool))
    fullest = cells[np.argsort(-counts[tuple(cells.T)], kind="stable")[:most]]
    return [(label, prediction) for label, prediction in fullest.tolist()]


def random_order(vertices: Iterable[int], seed: int) -> Ints:
    return lasting_random(seed).permutation(np.array(sorted(vertices), dtype=np.intp))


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
