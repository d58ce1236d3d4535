"""The trials that have been played, in order and by vertex. Trials are counted from 1."""

from collections import Counter
from functools import cached_property
from itertools import pairwise

import numpy as np

from tui_olg.base.arrays import Ints, Mask
from tui_olg.files.tables.log_columns import Cells, LogColumns
from tui_olg.learning.incidents import Stretch, stretches
from tui_olg.learning.trial import Outcome
from tui_olg.worker.updates import Played

Cell = tuple[int, int]  # a label and a prediction


class Timeline:
    """It has those ahead of the present trial too, and each one's row of the log."""

    def __init__(self) -> None:
        self.outcomes: list[Outcome] = []
        self.cells: list[Cells] = []
        self.columns = LogColumns()
        self.table: Ints = np.zeros((0, 3), dtype=int)  # vertex, label and prediction
        self._holding: dict[tuple[str, str], Ints] = {}

    def update(self, played: Played) -> None:
        self.columns = played.columns or self.columns
        if played.new or played.kept < len(self.outcomes):
            self.outcomes[played.kept :], self.cells[played.kept :] = played.new, played.cells
            rows = [(done.move.vertex, done.move.label, done.prediction) for done in played.new]
            new = np.array(rows, dtype=int).reshape(-1, 3)
            self.table, self._holding = np.vstack([self.table[: played.kept], new]), {}
            vars(self).pop("stretches", None)

    @property
    def wrong(self) -> Mask:
        return np.asarray(self.table[:, 1] != self.table[:, 2])

    @cached_property
    def stretches(self) -> list[Stretch]:
        return stretches(self.wrong)

    def rise_at(self, trial: int) -> Stretch | None:
        """The stretch that this trial is in, if the rate rose to it."""
        rises = (later for one, later in pairwise(self.stretches) if later.rate > one.rate)
        return next((each for each in rises if each.first <= trial <= each.last), None)

    def rate(self, stretch: Stretch, among: Ints) -> float:
        """The share of mistakes in those of these trials that lie in the stretch."""
        inside = among[(among >= stretch.first) & (among <= stretch.last)]
        return float(self.wrong[inside - 1].sum() / max(1, len(inside)))

    def time(self, trial: int) -> str:
        return self.columns.time_of(self.cells[trial - 1])

    def row(self, trial: int) -> dict[str, str]:
        return self.columns.shown(self.cells[trial - 1])

    def values(self, column: str) -> list[str]:
        return [self.columns.value(cells, column) for cells in self.cells]

    def holding(self, column: str, value: str) -> Ints:
        """The trials with this value."""
        if (column, value) not in self._holding:
            has_it = [own == value for own in self.values(column)]
            self._holding[column, value] = np.flatnonzero(has_it) + 1
        return self._holding[column, value]

    def history(self, vertex: int) -> list[int]:
        return (np.flatnonzero(self.table[:, 0] == vertex) + 1).tolist()


class Log:
    """The trials up to the present. `trial_of` has each vertex's latest, or 0 if it has none."""

    def __init__(self, timeline: Timeline, trials: int, size: int) -> None:
        self.vertices, self.labels, self.predictions = timeline.table[:trials].T
        self.mistaken = self.vertices[self.labels != self.predictions]
        self.trials_at = np.bincount(self.vertices, minlength=size)
        self.mistakes_at = np.bincount(self.mistaken, minlength=size)
        self.trial_of = np.zeros(size, dtype=np.int32)
        self.trial_of[self.vertices] = np.arange(1, trials + 1)

    @cached_property
    def confusion(self) -> Counter[Cell]:
        return Counter(zip(self.labels.tolist(), self.predictions.tolist(), strict=True))

    def confusions(self) -> list[Cell]:
        """The cells that hold mistakes: by the two classes' mistakes together, the most first."""

        def rank(cell: Cell) -> tuple[int, list[int], int, Cell]:
            own = self.confusion[cell]
            return -own - self.confusion[cell[1], cell[0]], sorted(cell), -own, cell

        return sorted((cell for cell in self.confusion if cell[0] != cell[1]), key=rank)
