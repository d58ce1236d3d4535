"""Every trial that has been played, those ahead of the present one too, with its row of the log."""

from functools import cached_property

import numpy as np

from tui_olg.base.arrays import Ints, Mask
from tui_olg.files.log_columns import Cells, LogColumns
from tui_olg.learning.incidents import Stretch, stretches
from tui_olg.learning.trial import Outcome
from tui_olg.worker.updates import Played


class Timeline:
    """Trials are counted from 1."""

    def __init__(self) -> None:
        self.outcomes: list[Outcome] = []
        self.cells: list[Cells] = []
        self.wrong: Mask = np.zeros(0, dtype=bool)
        self.columns = LogColumns()
        self._holding: dict[tuple[str, str], Ints] = {}

    def update(self, played: Played) -> None:
        self.columns = played.columns or self.columns
        if played.new or played.kept < len(self.outcomes):
            self.outcomes[played.kept :], self.cells[played.kept :] = played.new, played.cells
            news = np.array([outcome.mistake for outcome in played.new], dtype=bool)
            self.wrong, self._holding = np.append(self.wrong[: played.kept], news), {}
            vars(self).pop("stretches", None)

    @cached_property
    def stretches(self) -> list[Stretch]:
        return stretches(self.wrong)

    def time(self, trial: int) -> str:
        return self.columns.time_of(self.cells[trial - 1])

    def values(self, column: str) -> list[str]:
        return [self.columns.value(cells, column) for cells in self.cells]

    def holding(self, column: str, value: str) -> Ints:
        """The trials with this value."""
        if (column, value) not in self._holding:
            has_it = [own == value for own in self.values(column)]
            self._holding[column, value] = np.flatnonzero(has_it) + 1
        return self._holding[column, value]

    def history(self, vertex: int) -> list[int]:
        return [trial for trial, done in enumerate(self.outcomes, 1) if done.move.vertex == vertex]
