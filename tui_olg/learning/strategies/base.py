"""What the trial loop asks of an active strategy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from tui_olg.base.arrays import Floats
from tui_olg.learning.learners.base import Setup


class Strategy(ABC):
    """Values every vertex as the next question. The highest value is asked."""

    summary: ClassVar[str]
    cheap: ClassVar[bool] = True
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
