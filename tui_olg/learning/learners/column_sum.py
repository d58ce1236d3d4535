"""What the projecting learners share: g as a sum of the kernel's columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.learning.learners.learner import Learner
from tui_olg.learning.trial import Trials

if TYPE_CHECKING:
    from tui_olg.kernel.kernel import Covariance
    from tui_olg.kernel.neighbourhood import Unscaled

ENTRIES_AT_ONCE = 4_000_000  # of the copies of g that one solve finds


class Terms(NamedTuple):
    """Some trials added K[:, vertices] · amounts to g. `rows` says which trial added each term."""

    rows: Ints
    vertices: Ints
    amounts: Floats


class ColumnSum(Learner):
    """g = Kα. A subclass plays a block on the few scores that it needs, and then calls `_learnt`.

    The rest of g catches up, in one solve, when someone asks for it.
    """

    uses_kernel = True

    def start(self) -> None:
        self._kernel = self.setup.kernel
        self._g: Floats = np.zeros((self.setup.size, self.setup.problems))
        self._norms_sq: Floats = np.zeros(self.setup.problems)
        self._unapplied: list[Trials] = []  # those that are not yet in g

    @property
    def _covariance(self) -> Covariance | Unscaled:
        return self._kernel.covariance_for_trials

    def _terms(self, trials: Trials) -> Terms:
        return Terms(np.arange(len(trials)), trials.vertex, trials.amounts)

    def _learnt(self, trials: Trials) -> None:
        self._unapplied.append(trials)
        self._norms_sq = trials.norms_sq[-1]

    def restore(self, history: Trials, learnt: int) -> None:
        if learnt > len(history):
            self.start()
            learnt = 0
        if history:
            self._learnt(history[learnt:])

    def scores(self) -> Floats:
        return self._scaled(self._sums())

    def _scaled(self, sums: Floats) -> Floats:
        """The scores, given Kα."""
        return sums

    def _sums(self) -> Floats:
        if self._unapplied:
            terms = [self._terms(trials) for trials in self._unapplied]
            vertices = np.concatenate([each.vertices for each in terms])
            amounts = np.concatenate([each.amounts for each in terms])
            if amounts.any():
                self._g = self._g + self._covariance.combine(vertices, amounts)
            self._unapplied = []
        return self._g

    def play_watched(self, trials: Trials, stops: Sequence[int]) -> Iterator[Floats]:
        """The block is played whole. g at the stops then comes from one solve, not one each."""
        if not any(stops):
            yield from super().play_watched(trials, stops)
            return
        sums = self._sums()
        self.play(trials)
        ends, start = np.array([*stops, len(trials)]), 0
        at_once = max(1, ENTRIES_AT_ONCE // sums.size)
        for first in range(0, len(ends), at_once):
            batch = ends[first : first + at_once]
            changes = self._changes(trials[start : batch[-1]], batch - start)
            for place, end in enumerate(batch):
                if end < len(trials):
                    yield self._scaled(sums + changes[:, place])
            sums, start = sums + changes[:, -1], batch[-1]
        self._g, self._unapplied = sums, []

    def _changes(self, trials: Trials, counts: Ints) -> Floats:
        """What the first so many of these trials added to Kα: by vertex, count and problem."""
        shape = self.setup.size, len(counts), self.setup.problems
        if not trials:
            return np.zeros(shape)
        rows, vertices, amounts = self._terms(trials)
        included = rows[:, None] < counts
        side_by_side = (included[:, :, None] * amounts[:, None, :]).reshape(len(rows), -1)
        return self._covariance.combine(vertices, side_by_side).reshape(shape)

    def pulls(self, vertex: int, history: Trials, problem: int) -> Floats:
        _, vertices, amounts = self._terms(history)
        duals = np.bincount(vertices, amounts[:, problem], self.setup.size)
        return duals * self._covariance.column(vertex)
