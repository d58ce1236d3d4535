"""Learners that project g onto the labels: onto the latest, in cycles, or onto all at once."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, cast

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.learning.learners.learner import Learner, NormBound, Update
from tui_olg.learning.prediction_rule import TIE, signs

if TYPE_CHECKING:
    from tui_olg.kernel.kernel import Covariance
    from tui_olg.kernel.neighbourhood import NeighbourhoodKernel, Unscaled

LAST_VERTEX = "this is the last vertex, whose score the zero sum fixes; g stays"
CACHED_ENTRIES, BATCH_ENTRIES = 30_000_000, 2_000_000
PROJECTIONS_A_REPORT = 16


@dataclass(frozen=True, slots=True, kw_only=True)
class ColumnUpdate(Update):
    """It added K[:, vertices] · amounts to g."""

    vertices: list[int]
    amounts: Floats


def coefficients(history: Sequence[Update]) -> tuple[Ints, Floats]:
    """The vertices and the α of one or more updates, end to end."""
    updates = cast("Sequence[ColumnUpdate]", history)
    vertices = np.array([vertex for update in updates for vertex in update.vertices], dtype=np.intp)
    return vertices, np.concatenate([update.amounts for update in updates])


class _Coefficients:
    """`coefficients` of the longest history so far, since stepping back asks for its beginnings."""

    def __init__(self, problems: int) -> None:
        self._updates: list[Update] = []
        self._ends = [0]
        self._vertices, self._amounts = np.empty(0, dtype=np.intp), np.empty((0, problems))

    def of(self, history: Sequence[Update]) -> tuple[Ints, Floats]:
        shared = min(len(history), len(self._updates))
        if shared and history[shared - 1] is not self._updates[shared - 1]:
            shared = 0
        if new := cast("Sequence[ColumnUpdate]", history[shared:]):
            kept = self._ends[shared]
            vertices, amounts = coefficients(new)
            self._vertices = np.concatenate([self._vertices[:kept], vertices])
            self._amounts = np.concatenate([self._amounts[:kept], amounts])
            self._updates[shared:] = new
            self._ends[shared:] = accumulate((len(each.vertices) for each in new), initial=kept)
        end = self._ends[len(history)]
        return self._vertices[:end], self._amounts[:end]


class ColumnSum(Learner):
    """g = Kα. Each trial adds α·K[:,v]; a subclass says how much.

    Within an expected block only the block's own scores are kept current. The rest of g catches
    up, in one solve, when someone asks for it.
    """

    uses_kernel = True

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
            self._g = self._g + self._covariance.combine(*coefficients(self._unapplied))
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
        update = ColumnUpdate(
            vertex, targets, progress, self._norm_sq, vertices=[vertex], amounts=amounts[None]
        )
        self._unapplied.append(update)
        return update

    def restore(self, history: Sequence[Update]) -> None:
        self._g = np.zeros_like(self._g)
        self._restored, self._unapplied = history, []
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


class MinimumNorm(Learner):
    """The smallest g with g[v] = y on every labelled vertex S: g = K[:,S] K[S,S]⁻¹ y."""

    title = "MNI"
    summary = "the smoothest g that passes through every label so far"
    norm_bound = NormBound(by_interpolant=True)
    uses_kernel = True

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


class ColumnCache:
    """Whole kernel columns. When it is full, the one unused for longest is dropped."""

    def __init__(self, covariance: Covariance) -> None:
        self._covariance = covariance
        self._size = covariance.size
        self._columns: dict[int, Floats] = {}

    def __getitem__(self, vertex: int) -> Floats:
        column = self._columns.pop(vertex, None)
        return self._keep(vertex, self._covariance.column(vertex) if column is None else column)

    def combine(self, vertices: Sequence[int], amounts: Floats) -> Floats:
        """K[:, vertices] · amounts."""
        step = max(1, BATCH_ENTRIES // self._size)
        total = np.zeros((self._size, amounts.shape[1]))
        for start in range(0, len(vertices), step):
            columns = np.array([self[vertex] for vertex in vertices[start : start + step]])
            total += columns.T.dot(amounts[start : start + step])
        return total

    def solve_together(self, vertices: Sequence[int]) -> None:
        missing = np.array([vertex for vertex in vertices if vertex not in self._columns])
        pieces = 1 + len(missing) * self._size // BATCH_ENTRIES
        if 0 < len(missing) <= CACHED_ENTRIES // self._size:
            for batch in np.array_split(missing, min(pieces, len(missing))):
                for vertex, column in zip(batch, self._covariance.columns(batch).T, strict=True):
                    self._keep(int(vertex), column.copy())

    def _keep(self, vertex: int, column: Floats) -> Floats:
        self._columns[vertex] = column
        if len(self._columns) * self._size > CACHED_ENTRIES:
            del self._columns[next(iter(self._columns))]
        return column


class _Margins:
    """One problem's margins m = y·g on the labelled vertices, through one trial's projections.

    Projecting onto v adds α·K[:,v] to g, with α = yᵥ(1 − mᵥ)/K[v,v], so mᵤ gains α·yᵤ·K[u,v].
    """

    def __init__(self, g: Floats, labels: Floats, row: Callable[[int], Floats]) -> None:
        self.labels = labels
        self.values = labels * g
        self.amounts = np.zeros(len(g))  # α, summed
        self.progress = self.norm_sq_gained = 0.0
        self._row = row

    def next_wrong(self, after: int) -> int:
        """The next place with m ≤ 0, wrapping into a new pass, or −1 if there is none."""
        wrong = (self.values <= TIE).tobytes()  # searching bytes is several times quicker
        place = wrong.find(1, after + 1)
        return place if place >= 0 else wrong.find(1)

    def project(self, place: int) -> None:
        row = self._row(place)
        margin, variance = self.values.item(place), row.item(place)
        step = (1 - margin) / variance
        amount = step * self.labels.item(place)
        self.values += amount * (self.labels * row)
        self.amounts[place] += amount
        self.progress += step * step * variance
        self.norm_sq_gained += step * (2 * margin + step * variance)


class CyclicProj(OneProj):
    """1-Proj, then passes over the labels, projecting onto each with y·g[v] ≤ 0, until none is.

    Progress is summed over the single projections, which is what the proof counts.
    """

    title = "C-Proj"
    summary = "1-Proj, then cycles through the earlier labels until it gets them all right"

    def start(self) -> None:
        super().start()
        self._columns = ColumnCache(self.setup.graph_kernel.covariance_for_trials)
        self._places: dict[int, int] = {}  # of the labelled vertices, in the order first seen
        self._seen = np.empty(self.setup.size, dtype=np.intp)
        self._labels = np.empty((self.setup.problems, self.setup.size))

    def restore(self, history: Sequence[Update]) -> None:
        super().restore(history)
        self._places = {}
        for update in history:
            self._enter(update.vertex, update.targets)

    def _enter(self, vertex: int, targets: Floats) -> int:
        place = self._places.setdefault(vertex, len(self._places))
        self._seen[place], self._labels[:, place] = vertex, targets
        return place

    def expect(self, vertices: Sequence[int]) -> None:
        # Every trial reads g on all the labels, so whole columns are needed, not a block.
        self._columns.solve_together(vertices)

    def learn(self, vertex: int, targets: Floats) -> Update:
        latest = self._enter(vertex, targets)
        g, seen = self.scores(), self._seen[: len(self._places)]

        @lru_cache(BATCH_ENTRIES // len(seen))  # a cycle keeps coming back to the same few
        def row(place: int) -> Floats:
            return self._columns[seen.item(place)].take(seen)

        amounts = np.zeros((len(seen), len(targets)))
        progress, norm_sq = np.zeros(len(targets)), self._norm_sq.copy()
        extra, notice = 0, ""
        for problem, labels in enumerate(self._labels[:, : len(seen)]):
            margins = _Margins(g[seen, problem], labels, row)
            if margins.values[latest] < 1:
                margins.project(latest)
            projections, problem_notice = self._cycle(margins)
            extra += projections
            notice = notice or problem_notice
            progress[problem] = margins.progress
            norm_sq[problem] += margins.norm_sq_gained
            amounts[:, problem] = margins.amounts
        used = amounts.any(axis=1)
        vertices, amounts = seen[used].tolist(), amounts[used]
        self._g, self._norm_sq = g + self._columns.combine(vertices, amounts), norm_sq
        return ColumnUpdate(
            vertex,
            targets,
            progress,
            norm_sq,
            extra_projections=extra,
            notice=notice,
            vertices=vertices,
            amounts=amounts,
        )

    def _cycle(self, margins: _Margins) -> tuple[int, str]:
        labels, limit = margins.labels, self.setup.tuning.cycle_limit
        if len(labels) == self.setup.size and self.setup.options.plain and np.ptp(labels) == 0:
            return 0, "every vertex is in one class, which no sum-zero g fits; the cycle is skipped"
        projections, place = 0, -1
        while (place := margins.next_wrong(after=place)) >= 0:
            if projections == limit:
                return projections, f"C-Proj's cycle was stopped after {projections:,} projections"
            margins.project(place)
            projections += 1
            if not projections % PROJECTIONS_A_REPORT:
                report("cycling")
        return projections, ""
