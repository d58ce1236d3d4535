"""What an active strategy is, and the three that look at each vertex alone."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from tui_olg.base.arrays import Floats, Mask
from tui_olg.base.progress import as_part_of
from tui_olg.kernel.gaussian_field import Field
from tui_olg.learning.learners.learner import Setup
from tui_olg.learning.prediction_rule import (
    first_best,
    margins,
    predictions,
    snapped,
    uncertainties,
)


class Strategy(ABC):
    """Values every vertex as the next question. The highest value is asked."""

    summary: ClassVar[str]
    cheap: ClassVar[bool] = True
    uses_kernel: ClassVar[bool] = True
    uses_diagonal: ClassVar[bool] = False

    def __init__(self, setup: Setup, seed: int) -> None:
        self.setup = setup
        self.seed = seed

    @classmethod  # noqa: B027 (most strategies suit any graph)
    def check_scale(cls, size: int, edges: int, problems: int) -> None:
        """Refuse a graph that is too large, before any work."""

    @abstractmethod
    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        """Given the learner's g and the labelled vertices, in the order first seen."""

    def batch(
        self, scores: Floats, labelled: Sequence[int], askable: Mask, count: int
    ) -> list[int]:
        """Up to `count` varied questions, to be answered together. The first is the usual one."""
        askable, picks = askable.copy(), list[int]()
        count = min(count, int(askable.sum()))
        while len(picks) < count:
            with as_part_of("choosing questions", len(picks) / count):
                if picks:
                    values = self.values_while_waiting(scores, labelled, picks)
                else:
                    values = self.values(scores, labelled)
            pick = first_best(values, askable)
            assert pick is not None
            picks.append(pick)
            askable[pick] = False
        return picks

    def values_while_waiting(
        self, scores: Floats, labelled: Sequence[int], waiting: Sequence[int]
    ) -> Floats:
        """The values while some questions have no answers yet.

        Whatever the answers, they will settle the vertices around them. So each score moves
        towards its own prediction, as far as labels on the waiting vertices would move `gp`'s.
        """
        asked = [*labelled, *waiting]
        field = Field(self.setup.walk, asked)
        own_predictions = self.setup.classes.targets(predictions(scores))
        return self.values(scores + field.pull_of(waiting)[:, None] * own_predictions, asked)


class MostProgress(Strategy):
    """(1 − min(|gᵢ|, 1))² / Kᵢᵢ: the progress that either answer guarantees."""

    summary = "the most guaranteed progress: uncertain and central"
    uses_diagonal = True

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        return uncertainties(scores) ** 2 / self.setup.kernel.diagonal


class Margin(Strategy):
    """1 − |gᵢ|."""

    summary = "the score nearest to a tie"
    uses_kernel = False

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        return snapped(1 - margins(scores))


class Random(Strategy):
    """A lot drawn once for each vertex, so that stepping back and resuming ask the same."""

    summary = "any vertex, as a baseline"
    uses_kernel = False

    @cached_property
    def _lots(self) -> Floats:
        return np.random.default_rng([self.seed, 1]).random(self.setup.size)

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        return self._lots


class Finder(Strategy):
    """The score of one class, for `--find`. Until a member is known, the usual strategy looks."""

    def __init__(self, usual: Strategy, label: int) -> None:
        super().__init__(usual.setup, usual.seed)
        self._usual, self._label = usual, label

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        return self.values_while_waiting(scores, labelled, [])

    def values_while_waiting(
        self, scores: Floats, labelled: Sequence[int], waiting: Sequence[int]
    ) -> Floats:
        if (predictions(scores[list(labelled)]) == self._label).any():
            by_class = np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores
            return snapped(by_class[:, self._label])
        if waiting:
            return self._usual.values_while_waiting(scores, labelled, waiting)
        return self._usual.values(scores, labelled)
