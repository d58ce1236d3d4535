"""The trials that have been played, in order and by vertex. Trials are counted from 1."""

from __future__ import annotations

from collections import Counter

import numpy as np

from tui_olg.base.arrays import Ints, Mask
from tui_olg.base.growing import Growing
from tui_olg.files.tables.log import Log
from tui_olg.files.tables.log_columns import LogColumns
from tui_olg.learning.groups import Grouping
from tui_olg.learning.incidents import Incidents, Stretch
from tui_olg.learning.rate_watch import RateWatch
from tui_olg.learning.trial import Outcomes, Trials
from tui_olg.worker.updates import Played

Cell = tuple[int, int]  # a label and a prediction


class ReceivedOutcomes:
    """A learner's outcomes, put together from the pieces that the worker sends."""

    def __init__(self) -> None:
        self.table = Outcomes.copy_of(Trials.blank(0, 1))
        self._columns = [Growing(column) for column in vars(self.table).values()]

    def update(self, kept: int, new: Outcomes) -> None:
        if kept:
            pairs = zip(self._columns, vars(new).values(), strict=True)
            self._columns = [column.first(kept).appended(more) for column, more in pairs]
        else:  # a whole run, which is not worth copying
            self._columns = list(map(Growing, vars(new).values()))
        self.table = Outcomes(*(column.array for column in self._columns))


class Timeline:
    """It has those ahead of the present trial too, and each one's row of the log."""

    def __init__(self) -> None:
        self._received = ReceivedOutcomes()
        self._log = Log()
        self._rows = Growing(np.zeros(0, dtype=np.int32))
        self._watch = RateWatch()
        self._groupings: dict[str, Grouping] = {}

    def update(self, played: Played) -> None:
        if played.more_of_log is not None:
            self._log.extend(played.more_of_log)
        if len(played.new) or played.kept < len(self.outcomes):
            self._received.update(played.kept, played.new)
            self._rows = self._rows.first(played.kept).appended(played.rows)
            self._groupings = {}

    @property
    def outcomes(self) -> Outcomes:
        return self._received.table

    @property
    def columns(self) -> LogColumns:
        return self._log.columns

    @property
    def wrong(self) -> Mask:
        return self.outcomes.mistake

    @property
    def incidents(self) -> Incidents:
        return self._watch.incidents(self.outcomes)

    @property
    def stretches(self) -> tuple[Stretch, ...]:
        return self.incidents.stretches

    def rise_near(self, trial: int) -> Stretch | None:
        """Of the stretches that the rate rose to, the one with this trial, or else the worst."""
        rises = self.incidents.rises
        around = [each for each in rises if each.first <= trial <= each.last]
        return max(around or rises, key=lambda rise: rise.rate, default=None)

    def rate(self, stretch: Stretch, among: Ints) -> float:
        """The share of mistakes in those of these trials, which are in order, in the stretch."""
        start, end = np.searchsorted(among, [stretch.first, stretch.last + 1])
        wrong = self.outcomes[stretch.first - 1 : stretch.last].mistake
        return float(
            np.count_nonzero(wrong[among[start:end] - stretch.first]) / max(1, end - start)
        )

    def time(self, trial: int) -> str:
        return self._log.time_of(int(self._rows.array[trial - 1]))

    def row(self, trial: int) -> dict[str, str]:
        return self._log.shown(int(self._rows.array[trial - 1]))

    def grouping(self, column: str) -> Grouping:
        if column not in self._groupings:
            cells = self._log.values(column, self._rows.array)
            self._groupings[column] = Grouping(cells.values, cells.codes, of_trials=True)
        return self._groupings[column]

    def history(self, vertex: int) -> list[int]:
        return (np.flatnonzero(self.outcomes.vertex == vertex) + 1).tolist()


class PastTrials:
    """Those up to the present. `trial_of` has each vertex's latest, or 0 if it has none."""

    def __init__(self, outcomes: Outcomes, size: int, earlier: PastTrials | None = None) -> None:
        """If these trials begin with those of `earlier`, only the others need be counted."""
        self.vertices, self.labels = outcomes.vertex, outcomes.label
        self.predictions = outcomes.prediction
        counted = len(earlier.vertices) if earlier else 0
        new = outcomes[counted:]
        mistaken = new.vertex[new.mistake]
        self.trials_at = np.bincount(new.vertex, minlength=size)
        self.mistakes_at = np.bincount(mistaken, minlength=size)
        self.trial_of = np.zeros(size, dtype=np.int32)
        self._mistaken = Growing(mistaken)
        if earlier:
            self.trials_at += earlier.trials_at
            self.mistakes_at += earlier.mistakes_at
            self.trial_of[:] = earlier.trial_of
            self._mistaken = earlier._mistaken.appended(mistaken)
        self.trial_of[new.vertex] = np.arange(counted + 1, len(outcomes) + 1)

    @property
    def mistaken(self) -> Ints:
        """The vertex of each mistake."""
        return self._mistaken.array


class ConfusionCounts(Counter[Cell]):
    @classmethod
    def of(cls, labels: Ints, predictions: Ints) -> ConfusionCounts:
        width = 1 + int(predictions.max(initial=0))
        counts = np.bincount(labels * width + predictions)
        filled = np.flatnonzero(counts).tolist()
        return cls({divmod(cell, width): int(counts[cell]) for cell in filled})

    def worst_first(self) -> list[Cell]:
        """The cells that hold mistakes: by the two classes' mistakes together, the most first."""

        def rank(cell: Cell) -> tuple[int, list[int], int, Cell]:
            own = self[cell]
            return -own - self[cell[1], cell[0]], sorted(cell), -own, cell

        return sorted((cell for cell in self if cell[0] != cell[1]), key=rank)
