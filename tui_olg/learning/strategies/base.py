"""What the trial loop asks of an active strategy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from tui_olg.base.arrays import Floats, Mask
from tui_olg.base.progress import as_part_of
from tui_olg.learning.field import NOISE, Field, normalized_adjacency, unit_vectors
from tui_olg.learning.learners.base import Setup
from tui_olg.learning.ties import first_best, predictions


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
        """Up to `count` varied questions, to be answered together. The first is the usual one.

        Each pick is taken to be answered as predicted, which settles the vertices around it: g
        moves as `gp`'s would, by (ŷ − g[v])·C[:,v] / noise, C being the covariance after it.
        """
        askable, picks = askable.copy(), list[int]()
        count = min(count, int(askable.sum()))
        while len(picks) < count:
            with as_part_of("choosing questions", len(picks) / count):
                if picks:
                    scores = self._as_if_answered(scores, [*labelled, *picks])
                pick = first_best(self.values(scores, [*labelled, *picks]), askable)
            assert pick is not None
            picks.append(pick)
            askable[pick] = False
        return picks

    def _as_if_answered(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        setup, vertex = self.setup, labelled[-1]
        answer = setup.classes.targets(predictions(scores[vertex]))
        field = Field(normalized_adjacency(setup.graph), labelled)
        column = field.times(unit_vectors(setup.size, [vertex]))
        return np.asarray(scores + column * (answer - scores[vertex]) / NOISE)
