"""The totals of a run after any number of its trials, derived from their table when asked for."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.graph.classes import UNKNOWN, Classes
from tui_olg.learning.prediction_rule import signs
from tui_olg.learning.trial import Trials

MOST_MARKS = 1024  # so that every point of a curve on screen falls on one
ENTRIES_AT_ONCE = 100_000


class Totals(NamedTuple):
    """Each field has a last axis of problems. M is a problem's mistakes, A the active trials."""

    mistakes: Floats
    counted: Floats  # |M∖A|, less those that could not be fitted
    unfitted: Floats
    reciprocal_diagonal: Floats  # Σ 1/K[v,v] over the counted
    progress: Floats
    active_progress: Floats
    norm_sq: Floats


class RunningSum:
    """The sum of the first rows of a long array, which `rows` derives a slice at a time.

    Only the sums at some evenly spaced marks are kept, so a million rows take no more memory than
    a thousand. The spacing doubles as the array grows.
    """

    def __init__(self, rows: Callable[[slice], Floats], shape: tuple[int, ...]) -> None:
        self._rows = rows
        self._sums = np.zeros((MOST_MARKS + 1, *shape))
        self._spacing, self._last_mark = 1, 0
        self._latest = 0, self._sums[0]  # the next step is likely to go on from here

    def forget_after(self, count: int) -> None:
        self._last_mark = min(self._last_mark, count // self._spacing)
        if self._latest[0] > count:
            self._latest = 0, self._sums[0]

    def at(self, counts: int | Ints) -> Floats:
        if not isinstance(counts, np.ndarray):
            self._mark_up_to(counts)
            return self._from_mark(counts).copy()
        self._mark_up_to(int(counts.max(initial=0)))
        marks, beyond = np.divmod(counts, self._spacing)
        sums = self._sums[marks]
        for place in np.flatnonzero(beyond):
            sums[place] = self._from_mark(int(counts[place]))
        return sums

    def _from_mark(self, count: int) -> Floats:
        mark = count // self._spacing
        start, total = mark * self._spacing, self._sums[mark]
        if start <= self._latest[0] <= count:
            start, total = self._latest
        if start < count:
            total = self._running(total, slice(start, count))[-1]
            self._latest = count, total
        return np.asarray(total)

    def _mark_up_to(self, count: int) -> None:
        while count > MOST_MARKS * self._spacing:
            self._spacing, self._last_mark = 2 * self._spacing, self._last_mark // 2
            self._sums[: self._last_mark + 1] = self._sums[: 2 * self._last_mark + 1 : 2]
        spacing = self._spacing
        while (first := self._last_mark) < count // spacing:
            at_once = 1 + ENTRIES_AT_ONCE // (spacing * self._sums[0].size)
            last = min(count // spacing, first + at_once)
            running = self._running(self._sums[first], slice(first * spacing, last * spacing))
            self._sums[first + 1 : last + 1] = running[spacing - 1 :: spacing]
            self._last_mark = last

    def _running(self, total: Floats, part: slice) -> Floats:
        """Added in order, so that rounding does not depend on where the marks are."""
        rows = self._rows(part)
        rows[0] += total
        return rows.cumsum(axis=0)


class Tally:
    """Each method takes a number of trials, or an array of some hundreds of them."""

    def __init__(self, classes: Classes, trials: Trials) -> None:
        self._classes, self._trials = classes, trials
        self._counts = RunningSum(self._counted, (4,))
        self._sums = RunningSum(self._gains, (len(Totals._fields) - 1, len(classes.problems)))
        self._members = RunningSum(self._memberships, (2, len(classes)))

    def follow(self, trials: Trials, unchanged: int) -> None:
        """The table is now this one, whose first rows are as they were."""
        self._trials = trials
        self._counts.forget_after(unchanged)
        self._sums.forget_after(unchanged)
        self._members.forget_after(unchanged)

    def totals(self, trials: int | Ints) -> Totals:
        counts = np.asarray(trials)
        norms_sq = np.zeros((*counts.shape, len(self._classes.problems)))
        norms_sq[counts > 0] = self._trials.norms_sq[counts[counts > 0] - 1]
        return Totals._make([*self._sums.at(trials).swapaxes(0, -2), norms_sq])

    def mistakes(self, trials: int | Ints) -> Ints:
        return self._counts.at(trials)[..., 0].astype(int)

    def passive_mistakes(self, trials: int | Ints) -> Ints:
        return self._counts.at(trials)[..., 1].astype(int)

    def active_trials(self, trials: int | Ints) -> Ints:
        return self._counts.at(trials)[..., 2].astype(int)

    def changed_labels(self, trials: int) -> int:
        return int(self._counts.at(trials)[3])

    def majority_mistakes(self, start: int, end: int) -> int:
        """Those of always naming the commonest class of the trials between these two counts."""
        members, _ = self._members.at(end) - self._members.at(start)
        return end - start - int(members.max())

    def repeat_mistakes(self, start: int, end: int) -> int | None:
        """Those of naming a vertex's last label, and that commonest class for a new vertex.

        None if no vertex returns.
        """
        members, newcomers = self._members.at(end) - self._members.at(start)
        if newcomers.sum() == end - start:
            return None
        changes = self.changed_labels(end) - self.changed_labels(start)
        return changes + int(newcomers.sum() - newcomers[members.argmax()])

    def _memberships(self, part: slice) -> Floats:
        """For each trial a 1 at its class, and the same again if its vertex is new."""
        trials = self._trials[part]
        rows = np.zeros((len(trials), 2, len(self._classes)))
        rows[np.arange(len(trials)), 0, trials.label] = 1
        rows[np.arange(len(trials)), 1, trials.label] = trials.earlier == UNKNOWN
        return rows

    def _counted(self, part: slice) -> Floats:
        trials = self._trials[part]
        mistake, active = trials.mistake, trials.active
        return np.array([mistake, mistake & ~active, active, trials.changed], dtype=float).T

    def _gains(self, part: slice) -> Floats:
        """What each trial adds to the `Totals`, in their order. `norm_sq` is no sum."""
        trials = self._trials[part]
        targets = self._classes.targets(trials.label)
        active, fitted = trials.active[:, None], trials.fitted[:, None]
        mistakes = signs(trials.scores) != targets
        passive = mistakes & ~active
        counted = passive & fitted
        gains = [
            mistakes,
            counted,
            passive & ~fitted,
            counted / trials.variance[:, None],
            trials.progress,
            trials.progress * active,
        ]
        return np.array(gains, dtype=float).swapaxes(0, 1)
