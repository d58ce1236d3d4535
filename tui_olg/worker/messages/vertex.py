"""Of one vertex, for the inspector."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tui_olg.base.arrays import Floats, Ints
from tui_olg.graph.vertex_row import VertexRow


class Pull(NamedTuple):
    """A labelled vertex's share of another's score."""

    vertex: int
    label: int
    share: float


@dataclass(frozen=True)
class Reasons:
    """The labels seen around a vertex, those with the largest shares of its score, and the rest.

    Pulls towards the prediction come first. `by_class` adds up the pulls of each class's labels,
    and `prediction` is the class that won.
    """

    neighbour_labels: Ints
    pulls: list[Pull] = field(default_factory=list)
    other_pull: float = 0.0
    by_class: list[float] = field(default_factory=list)
    prediction: int = 0


@dataclass(frozen=True)
class Why:
    """A trial's reasons before its update, its label's score, and the other predictions that the
    update `changed`: of those, how many became right, and how many had been."""

    reasons: Reasons
    score_before: float
    score_after: float
    changed: int
    mended: int
    spoilt: int


@dataclass(frozen=True)
class Inspection:
    """A vertex that has had a trial has `why`, unless that would be slow; any other, `reasons`."""

    vertex: int
    row: VertexRow
    column: Floats | None = None
    reasons: Reasons | None = None
    why: Why | None = None
