"""A trial before and after it is played. Vertices and classes are positions."""

from dataclasses import dataclass
from typing import NamedTuple


class Move(NamedTuple):
    """Nature's part of a trial."""

    vertex: int
    label: int
    active: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    """A finished trial. `score` is from before the update, and `norm_sq` from after it."""

    move: Move
    prediction: int
    score: float
    norm_sq: float | None
    extra_projections: int = 0
    notice: str = ""

    @property
    def mistake(self) -> bool:
        return self.prediction != self.move.label
