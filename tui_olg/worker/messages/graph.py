"""Of the graph itself, and its slow readouts."""

from dataclasses import dataclass
from enum import Enum

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.messages import Note
from tui_olg.kernel.options import KernelOptions
from tui_olg.session.readouts.figures import Figure


@dataclass(frozen=True)
class Scene:
    """A newly opened graph. Vertex v's neighbours lie from starts[v] up to starts[v + 1].

    Where `names` are titles from a table, `ids` are the names in the graph's own file.
    """

    name: str
    names: tuple[str, ...]
    starts: Ints
    neighbours: Ints
    degrees: Floats
    class_names: list[str]
    notes: list[Note]
    has_images: bool
    labelled: bool
    learners: dict[str, str]  # those to choose from, each with its summary
    ids: tuple[str, ...] = ()


class Readout(Enum):
    """What is computed beside the trials, and so may come late or fail."""

    LAYOUT = "the picture"
    DIAMETER = "the diameter"
    ECCENTRICITIES = "the eccentricities"
    LAMBDA2 = "λ₂"
    DIAGONAL = "Kᵢᵢ"
    RACE = "the race"
    SHARE = "the share"
    ASSESSMENT = "the probabilities"
    INSPECTION = "the inspector"


@dataclass(frozen=True)
class Failure:
    readout: Readout
    cause: str


@dataclass(frozen=True)
class Share:
    """The resistance cut's. It has no `value` where no edge is labelled at both ends."""

    value: float | None = None
    exact: bool = True
    chance: float = 0.0
    by_vertex: Floats | None = None


@dataclass(frozen=True)
class Facts:
    """Readouts of the graph itself. Each arrives when it is ready."""

    lambda2: Figure | None = None
    diameter: Figure | None = None
    eccentricities: tuple[Floats, Floats] | None = None
    layout: Floats | None = None
    share: Share | None = None


@dataclass(frozen=True)
class Diagonal:
    options: KernelOptions
    values: Floats
    largest: Figure


@dataclass(frozen=True)
class Matches:
    """The vertices whose names or rows hold the text."""

    text: str
    mask: Mask
