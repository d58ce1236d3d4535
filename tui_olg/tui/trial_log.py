"""The trials so far, and the same by vertex."""

from collections import Counter

import numpy as np

from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.trial import Outcome

Cell = tuple[int, int]  # a label and a prediction


class Log:
    """The arrays are by vertex. `trial_of` counts from 1, and is 0 where there has been none."""

    def __init__(self, size: int) -> None:
        self.outcomes: list[Outcome] = []
        self.confusion: Counter[Cell] = Counter()
        self.trial_of, self.trials_at, self.mistakes_at = np.zeros((3, size), dtype=np.int32)
        self.label_at, self.prediction_at = np.full((2, size), UNKNOWN, dtype=np.int32)
        self._earlier_trials: list[int] = []

    def __len__(self) -> int:
        return len(self.outcomes)

    def latest(self, vertex: int) -> Outcome | None:
        trial = int(self.trial_of[vertex])
        return self.outcomes[trial - 1] if trial else None

    def update(self, kept: int, new: list[Outcome]) -> None:
        while len(self.outcomes) > kept:
            self._count(self.outcomes.pop(), -1, self._earlier_trials.pop())
        for outcome in new:
            self._earlier_trials.append(int(self.trial_of[outcome.move.vertex]))
            self.outcomes.append(outcome)
            self._count(outcome, 1, len(self.outcomes))

    def _count(self, outcome: Outcome, change: int, latest_trial: int) -> None:
        vertex = outcome.move.vertex
        self.confusion[outcome.move.label, outcome.prediction] += change
        self.trials_at[vertex] += change
        if outcome.mistake:
            self.mistakes_at[vertex] += change
        self.trial_of[vertex] = latest_trial
        latest = self.outcomes[latest_trial - 1] if latest_trial else None
        self.label_at[vertex] = latest.move.label if latest else UNKNOWN
        self.prediction_at[vertex] = latest.prediction if latest else UNKNOWN

    def confusions(self) -> list[Cell]:
        """The cells that hold mistakes: by the two classes' mistakes together, the most first."""

        def rank(cell: Cell) -> tuple[int, list[int], int, Cell]:
            own = self.confusion[cell]
            return -own - self.confusion[cell[1], cell[0]], sorted(cell), -own, cell

        return sorted((cell for cell in +self.confusion if cell[0] != cell[1]), key=rank)
