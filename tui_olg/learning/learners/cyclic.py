"""C-Proj, which projects g onto the labels in cycles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.learning.learners.learner import Learner, NormBound
from tui_olg.learning.prediction_rule import TIE
from tui_olg.learning.trial import Trials

if TYPE_CHECKING:
    from tui_olg.kernel.kernel import Covariance

CACHED_ENTRIES, BATCH_ENTRIES = 30_000_000, 2_000_000
PROJECTIONS_A_REPORT = 16


def _coefficients(history: Trials) -> tuple[Ints, Floats]:
    """The vertices and the α of these trials, end to end."""
    vertices, amounts = zip(*history.memo, strict=True)
    return np.concatenate(vertices), np.concatenate(amounts)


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


class CyclicProj(Learner):
    """1-Proj, then passes over the labels, projecting onto each with y·g[v] ≤ 0, until none is.

    Progress is summed over the single projections, which is what the proof counts.
    """

    title = "C-Proj"
    summary = "1-Proj, then cycles through the earlier labels until it gets them all right"
    norm_bound = NormBound(by_cut_size=True)
    uses_kernel = True

    def start(self) -> None:
        self._g: Floats = np.zeros((self.setup.size, self.setup.problems))
        self._norm_sq: Floats = np.zeros(self.setup.problems)
        self._columns = ColumnCache(self.setup.graph_kernel.covariance_for_trials)
        self._places: dict[int, int] = {}  # of the labelled vertices, in the order first seen
        self._seen = np.empty(self.setup.size, dtype=np.intp)
        self._labels = np.empty((self.setup.problems, self.setup.size))

    def scores(self) -> Floats:
        return self._g

    def restore(self, history: Trials, learnt: int) -> None:
        self._places, self._g = {}, np.zeros_like(self._g)
        self._norm_sq = history.norms_sq[-1] if history else np.zeros(self.setup.problems)
        for vertex, label in zip(history.vertex.tolist(), history.label.tolist(), strict=True):
            self._enter(vertex, self.setup.targets[label])
        if history:
            self._g = self.setup.kernel.covariance_for_trials.combine(*_coefficients(history))

    def pulls(self, vertex: int, history: Trials, problem: int) -> Floats:
        vertices, amounts = _coefficients(history)
        duals = np.bincount(vertices, amounts[:, problem], self.setup.size)
        return duals * self._columns[vertex]

    def _enter(self, vertex: int, targets: Floats) -> int:
        place = self._places.setdefault(vertex, len(self._places))
        self._seen[place], self._labels[:, place] = vertex, targets
        return place

    def play(self, trials: Trials) -> None:
        if len(trials) > 1:
            self._columns.solve_together(trials.vertex.tolist())
        for row in range(len(trials)):
            self._trial(trials, row)

    def _trial(self, trials: Trials, at: int) -> None:
        vertex, targets = trials.vertex.item(at), self.setup.targets[trials.label[at]]
        trials.scores[at], trials.variance[at] = self._g[vertex], self._columns[vertex][vertex]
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
        trials.progress[at], trials.norms_sq[at] = progress, norm_sq
        trials.extra_projections[at], trials.notice[at] = extra, notice
        trials.memo[at] = seen[used], amounts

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
