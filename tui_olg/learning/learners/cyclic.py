"""C-Proj."""

from collections.abc import Sequence

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.progress import report
from tui_olg.kernel.column_cache import ColumnCache
from tui_olg.learning.learners.base import Update
from tui_olg.learning.learners.projection import ColumnUpdate, OneProj
from tui_olg.learning.ties import TIE


class CyclicProj(OneProj):
    """1-Proj, then passes over the labels, projecting onto each with y·g[v] ≤ 0, until none is.

    Progress is summed over the single projections, which is what the proof counts.
    """

    title = "C-Proj"
    summary = "1-Proj, then cycles through the earlier labels until it gets them all right"

    def start(self) -> None:
        super().start()
        setup = self.setup
        self._columns = ColumnCache(self._covariance)
        self._places: dict[int, int] = {}  # each labelled vertex's, in the order first seen
        self._seen = np.empty(setup.size, dtype=np.intp)
        self._seen_targets = np.empty((setup.problems, setup.size))
        self._trial_progress: Floats = np.zeros(setup.problems)
        self._trial_amounts: dict[int, Floats] = {}

    def restore(self, history: Sequence[Update]) -> None:
        super().restore(history)
        self._places = {}
        for update in history:
            self._remember(update.vertex, update.targets)

    def expect(self, vertices: Sequence[int]) -> None:
        # Every trial reads g on all the labels, so whole columns are needed, not a block.
        self._columns.solve_together(vertices)

    def learn(self, vertex: int, targets: Floats) -> Update:
        self._remember(vertex, targets)
        g = np.array(self.scores().T, order="C")
        self._trial_progress = np.zeros(len(targets))
        self._trial_amounts = {vertex: np.zeros(len(targets))}
        self._norm_sq = self._norm_sq.copy()
        extra = 0
        notice = ""
        for problem, target in enumerate(targets):
            if target * g[problem, vertex] < 1:
                self._project(g[problem], problem, vertex, target)
            projections, problem_notice = self._cycle(g[problem], problem)
            extra += projections
            notice = notice or problem_notice
        self._g = g.T
        return ColumnUpdate(
            vertex,
            targets,
            self._trial_progress,
            self._norm_sq,
            extra_projections=extra,
            notice=notice,
            added=self._trial_amounts,
        )

    def _cycle(self, g: Floats, problem: int) -> tuple[int, str]:
        count = len(self._places)
        seen, targets = self._seen[:count], self._seen_targets[problem, :count]
        if count == len(g) and self.setup.options.plain and (targets == targets[0]).all():
            return 0, "every vertex is in one class, which no sum-zero g fits; the cycle is skipped"
        projections = resume = 0
        while len(wrong := np.flatnonzero(targets * g[seen] <= TIE)):
            if projections == self.setup.cycle_limit:
                return projections, f"C-Proj's cycle was stopped after {projections:,} projections"
            place = wrong[wrong.searchsorted(resume) % len(wrong)]  # wraps into the next pass
            self._project(g, problem, int(seen[place]), targets[place])
            projections += 1
            resume = place + 1
            report("cycling")
        return projections, ""

    def _project(self, g: Floats, problem: int, vertex: int, target: float) -> None:
        column = self._columns[vertex]
        amount = (target - g[vertex]) / column[vertex]
        progress = amount**2 * column[vertex]
        self._trial_progress[problem] += progress
        self._norm_sq[problem] += 2 * amount * g[vertex] + progress
        self._trial_amounts.setdefault(vertex, np.zeros(self.setup.problems))[problem] += amount
        g += amount * column

    def _remember(self, vertex: int, targets: Floats) -> None:
        place = self._places.setdefault(vertex, len(self._places))
        self._seen[place] = vertex
        self._seen_targets[:, place] = targets
