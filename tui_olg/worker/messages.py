"""What the worker tells the screen. Nothing here imports scipy."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.notes import Level, Note
from tui_olg.graph.classes import Classes
from tui_olg.graph.vertex_row import VertexRow
from tui_olg.kernel.options import KernelOptions
from tui_olg.learning.trial import Outcome
from tui_olg.study.readouts.figures import CutReadout, Figure, RunReadout
from tui_olg.study.sessions.standing import Standing
from tui_olg.study.settings import Settings


@dataclass(frozen=True)
class Scene:
    """A newly opened graph. Vertex v's neighbours lie from starts[v] up to starts[v + 1]."""

    name: str
    names: tuple[str, ...]
    starts: Ints
    neighbours: Ints
    degrees: Floats
    class_names: list[str]
    notes: list[Note]
    has_images: bool


@dataclass(frozen=True)
class Facts:
    """Readouts of the graph itself. Each arrives when it is ready."""

    lambda2: Figure | None = None
    diameter: Figure | None = None
    eccentricities: tuple[Floats, Floats] | None = None
    layout: Floats | None = None


@dataclass(frozen=True)
class Diagonal:
    options: KernelOptions
    values: Floats
    largest: Figure


@dataclass(frozen=True)
class Prompt:
    """The next trial. If `waiting`, its label is held back or has to come from the user."""

    vertex: int
    prediction: int
    score: float
    active: bool
    waiting: bool
    spot_check: bool = False
    row: VertexRow = field(default_factory=VertexRow)


@dataclass(frozen=True)
class Curves:
    """The run so far, sampled at `trials`. NaN marks what is not known yet, or does not apply."""

    trials: Ints
    passive_mistakes: Ints
    active_trials: Ints
    bound: Floats
    progress: Floats
    comparator: Floats


@dataclass(frozen=True)
class Race:
    """For each learner, its mistakes at the trials that it has reached."""

    mistakes: Mapping[str, tuple[Ints, Ints]]


@dataclass(frozen=True)
class Inspection:
    """`pulls` holds the labels with the largest shares of the score, and `other_pull` the rest."""

    vertex: int
    row: VertexRow
    pulls: list[tuple[int, float]] | None = None
    other_pull: float = 0.0
    column: Floats | None = None


@dataclass(frozen=True)
class Belief:
    """The learner's view of every vertex. `contenders` lead the strategy's ranking."""

    predicted: Ints
    scores: Floats
    margins: Floats
    active_values: Floats | None
    contenders: list[int]


@dataclass(frozen=True)
class Snapshot:
    """The session after `commands_done` commands. The log keeps `log_kept` and adds `log_new`."""

    commands_done: int
    settings: Settings
    classes: Classes
    keys: dict[str, int]
    trial: int
    total: int
    mistakes: int
    active: bool
    labels: Ints
    revealed: Mask
    log_kept: int
    log_new: list[Outcome]
    cuts: CutReadout
    focus: int | None = None
    new_focus: int | None = None  # the focus if it has moved: a following cursor goes there
    prompt: Prompt | None = None
    belief: Belief | None = None
    run: RunReadout | None = None
    curves: Curves | None = None
    standing: Standing | None = None
    inspection: Inspection | None = None


@dataclass(frozen=True)
class Busy:
    """What a thread is at, or with no task, that it has finished."""

    thread: str
    task: str = ""
    share_done: float | None = None


@dataclass(frozen=True)
class Notice:
    text: str
    error: bool = False
    level: Level = Level.NOTICE


@dataclass(frozen=True)
class Farewell:
    """The worker's last word: lines for standard error, and an exit status."""

    lines: list[str]
    status: int = 0


Message = Scene | Facts | Diagonal | Snapshot | Race | Inspection | Busy | Notice | Farewell
