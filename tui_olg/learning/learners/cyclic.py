"""C-Proj, and the kernel columns that it keeps coming back to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.learning.learners.learner import Update
from tui_olg.learning.learners.projection import ColumnUpdate, OneProj
from tui_olg.learning.prediction_rule import TIE

if TYPE_CHECKING:
    from tui_olg.kernel.kernel import Covariance

CACHED_ENTRIES, BATCH_ENTRIES = 30_000_000, 2_000_000
MOST_STORED = 2_500
PROJECTIONS_A_REPORT = 16


class ColumnCache:
    """Whole kernel columns. When it is full, the one unused for longest is dropped."""

    def __init__(self, covariance: Covariance) -> None:
        self._covariance = covariance
        self._size = covariance.size
        self._columns: dict[int, Floats] = {}

    def __contains__(self, vertex: int) -> bool:
        return vertex in self._columns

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


class Gram:
    """K among a growing list of vertices: stored while short, then picked out of columns."""

    def __init__(self, columns: ColumnCache, size: int) -> None:
        self._columns = columns
        self._listed = np.empty(size, dtype=np.intp)
        self._stored = np.empty((min(size, MOST_STORED),) * 2)
        self._count_stored = 0
        self.places: dict[int, int] = {}
        self.vertices: Ints = self._listed[:0]

    def add(self, vertex: int) -> int:
        """The vertex's place, which is the last unless it is listed already."""
        place = self.places.setdefault(vertex, len(self.places))
        self._listed[place] = vertex
        self.vertices = self._listed[: len(self.places)]
        # No solve is made just for the store: a long list that is given at once goes without.
        if self._count_stored == place < len(self._stored) and vertex in self._columns:
            row = self._columns[vertex][self.vertices[: place + 1]]
            self._stored[place, : place + 1] = self._stored[: place + 1, place] = row
            self._count_stored += 1
        return place

    def row(self, place: int) -> Floats:
        if self._count_stored == len(self.vertices):
            return self._stored[place, : self._count_stored]
        return self._columns[self.vertices.item(place)].take(self.vertices)


class _Margins:
    """One problem's margins m = y·g on the labelled vertices, through one trial's projections.

    Projecting onto v adds α·K[:,v] to g, with α = yᵥ(1 − mᵥ)/K[v,v], so mᵤ gains α·yᵤ·K[u,v].
    """

    def __init__(self, g: Floats, labels: Floats, gram: Gram) -> None:
        self.labels = labels
        self.values = labels * g[gram.vertices]
        self.amounts: dict[int, float] = {}  # α, summed by place
        self.progress = self.norm_sq_gained = 0.0
        self._gram = gram

    def next_wrong(self, after: int) -> int:
        """The next place with m ≤ 0, wrapping into a new pass, or −1 if there is none."""
        wrong = (self.values <= TIE).tobytes()  # searching bytes is several times quicker
        place = wrong.find(1, after + 1)
        return place if place >= 0 else wrong.find(1)

    def project(self, place: int) -> None:
        row = self._gram.row(place)
        margin, variance = self.values.item(place), row.item(place)
        step = (1 - margin) / variance
        amount = step * self.labels.item(place)
        self.values += amount * (self.labels * row)
        self.amounts[place] = self.amounts.get(place, 0.0) + amount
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
        self._gram = Gram(self._columns, self.setup.size)  # in the order first seen
        self._labels = np.empty((self.setup.problems, self.setup.size))

    def restore(self, history: Sequence[Update]) -> None:
        super().restore(history)
        self._gram = Gram(self._columns, self.setup.size)
        for update in history:
            self._labels[:, self._gram.add(update.vertex)] = update.targets

    def expect(self, vertices: Sequence[int]) -> None:
        # Every trial reads g on all the labels, so whole columns are needed, not a block.
        self._columns.solve_together(vertices)

    def learn(self, vertex: int, targets: Floats) -> Update:
        self._columns.solve_together([vertex])
        latest = self._gram.add(vertex)
        self._labels[:, latest] = targets
        g, seen = self.scores(), self._gram.vertices
        amounts = np.zeros((len(seen), len(targets)))
        progress, norm_sq = np.zeros(len(targets)), self._norm_sq.copy()
        extra, notice = 0, ""
        for problem, labels in enumerate(self._labels[:, : len(seen)]):
            margins = _Margins(g[:, problem], labels, self._gram)
            if margins.values[latest] < 1:
                margins.project(latest)
            projections, problem_notice = self._cycle(margins)
            extra += projections
            notice = notice or problem_notice
            progress[problem] = margins.progress
            norm_sq[problem] += margins.norm_sq_gained
            amounts[list(margins.amounts), problem] = list(margins.amounts.values())
        used = amounts.any(axis=1)
        vertices, amounts = seen[used].tolist(), amounts[used]
        self._g, self._norm_sq = g + self._columns.combine(vertices, amounts), norm_sq
        added = dict(zip(vertices, amounts, strict=True))
        return ColumnUpdate(
            vertex, targets, progress, norm_sq, extra_projections=extra, notice=notice, added=added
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
