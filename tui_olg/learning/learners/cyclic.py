"""C-Proj, which projects g onto the labels in cycles."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.learning.learners.column_sum import ColumnSum, Terms
from tui_olg.learning.learners.learner import NormBound
from tui_olg.learning.learners.projection import OneProj
from tui_olg.learning.prediction_rule import TIE
from tui_olg.learning.trial import Trials

if TYPE_CHECKING:
    from tui_olg.kernel.gram import Gram

PROJECTIONS_A_REPORT = 64
ONE_CLASS = "every vertex is in one class, which no sum-zero g fits; the cycle is skipped"


class CyclicProj(ColumnSum):
    """1-Proj, then passes over the labels, projecting onto each with y·g[v] ≤ 0, until none is.

    Progress is summed over the single projections, which is what the proof counts. A trial's `memo`
    holds the vertices that its cycles projected onto, and their α.
    """

    title = "C-Proj"
    summary = "1-Proj, then cycles through the earlier labels until it gets them all right"
    norm_bound = NormBound(by_cut_size=True)

    @cached_property
    def _gram(self) -> Gram:
        from tui_olg.kernel.gram import Gram  # listing the learners needs no scipy

        return Gram(self.setup.graph_kernel)

    @property
    def block_size(self) -> int:
        return self._gram.block_size

    def start(self) -> None:
        super().start()
        # The labelled vertices have places, in the order first seen.
        self._places: dict[int, int] = {}
        self._seen = np.empty(self.setup.size, dtype=np.intp)
        self._labels = np.full((self.setup.problems, self.setup.size), np.nan)
        self._unplaced: list[Trials] = []  # stepping back needs no places

    def restore(self, history: Trials, learnt: int) -> None:
        super().restore(history, learnt)
        self._unplaced.append(history if learnt > len(history) else history[learnt:])

    def _placed(self, trials: Trials) -> list[int]:
        places = self._places
        visits = [places.setdefault(vertex, len(places)) for vertex in trials.vertex.tolist()]
        self._seen[visits] = trials.vertex
        return visits

    def play(self, trials: Trials) -> None:
        for earlier in self._unplaced:
            self._labels[:, self._placed(earlier)] = self.setup.classes.targets(earlier.label).T
        self._unplaced = []
        visits = self._placed(trials)
        seen = self._seen[: len(self._places)]
        g = np.array(self._sums()[seen].T, order="C")
        self._gram.cover(seen, visits)
        problems = [
            _Problem(own, labels[: len(seen)], self._gram)
            for own, labels in zip(g, self._labels, strict=True)
        ]
        for row, place in enumerate(visits):
            trials.scores[row] = g[:, place]
            trials.variance[row] = self._gram.column(place)[place]
            self._labels[:, place] = self.setup.targets[trials.label[row]]
            trials.amounts[row] = [problem.project(place) for problem in problems]
            extra, trials.notice[row], trials.memo[row] = self._cycles(problems)
            trials.extra_projections[row] = extra
            trials.progress[row] = [problem.take_progress() for problem in problems]
            trials.norms_sq[row] = [problem.norm_sq_gained for problem in problems]
        trials.norms_sq[:] += self._norms_sq
        self._learnt(trials)

    def _cycles(self, problems: list[_Problem]) -> tuple[int, str, tuple[Ints, Floats] | None]:
        """How many projections they made, a notice, and the memo."""
        total, notice = 0, ""
        cycled: dict[int, Floats] = {}  # α in each problem, by place
        for at, problem in enumerate(problems):
            amounts: dict[int, float] = {}
            projections, own_notice = self._cycle(problem, amounts)
            total, notice = total + projections, notice or own_notice
            for place, amount in amounts.items():
                if place not in cycled:
                    cycled[place] = np.zeros(len(problems))
                cycled[place][at] = amount
        memo = (self._seen[list(cycled)], np.array(list(cycled.values()))) if cycled else None
        return total, notice, memo

    def _cycle(self, problem: _Problem, amounts: dict[int, float]) -> tuple[int, str]:
        labels, setup = problem.labels, self.setup
        if len(labels) == setup.size and setup.options.plain and (labels == labels[0]).all():
            return 0, ONE_CLASS
        projections, place = 0, -1
        while (place := problem.next_wrong(after=place)) >= 0:
            if projections == setup.tuning.cycle_limit:
                return projections, f"C-Proj's cycle was stopped after {projections:,} projections"
            amounts[place] = amounts.get(place, 0) + problem.project(place)
            projections += 1
            if not projections % PROJECTIONS_A_REPORT:
                report("cycling")
        return projections, ""

    def _terms(self, trials: Trials) -> Terms:
        own = super()._terms(trials)
        rows = np.flatnonzero(trials.extra_projections)
        if not len(rows):
            return own
        vertices, amounts = zip(*trials.memo[rows], strict=True)
        return Terms(
            np.append(own.rows, np.repeat(rows, list(map(len, vertices)))),
            np.concatenate([own.vertices, *vertices]),
            np.concatenate([own.amounts, *amounts]),
        )


class _Problem:
    """One problem's g and labels, by place. A label that is still to come in the block is NaN."""

    def __init__(self, g: Floats, labels: Floats, gram: Gram) -> None:
        from scipy.linalg.blas import daxpy

        self.g, self.labels, self._gram, self._daxpy = g, labels, gram, daxpy
        self._progress = self.norm_sq_gained = 0.0

    def next_wrong(self, after: int) -> int:
        """The next place with y·g ≤ 0, wrapping into a new pass, or −1 if there is none."""
        wrong = (self.labels * self.g <= TIE).tobytes()  # searching bytes is several times quicker
        place = wrong.find(1, after + 1)
        return place if place >= 0 else wrong.find(1)

    def project(self, place: int) -> float:
        """1-Proj's update. Returns its α."""
        column, score = self._gram.column(place), self.g.item(place)
        variance = column.item(place)
        if amount := OneProj.amount(score, self.labels.item(place), variance):
            self._daxpy(column, self.g, len(self.g), amount)  # g += α·K[:,v]
            self._progress += amount * amount * variance
            self.norm_sq_gained += amount * (2 * score + amount * variance)
        return amount

    def take_progress(self) -> float:
        """Since it was last taken."""
        progress, self._progress = self._progress, 0.0
        return progress
