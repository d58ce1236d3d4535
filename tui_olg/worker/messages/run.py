"""Of the trials: the snapshot, and what follows it in idle time."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.graph.classes import Classes
from tui_olg.graph.vertex_row import VertexRow
from tui_olg.learning.trial import Outcome
from tui_olg.session.labelling_progress import Standing
from tui_olg.session.readouts.figures import CutReadout, RunReadout
from tui_olg.session.settings import Settings
from tui_olg.worker.messages.vertex import Inspection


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
    errors: tuple[Ints, Floats]  # on the unrevealed vertices, at trials of its own


@dataclass(frozen=True)
class Belief:
    """The learner's view of every vertex. `contenders` lead the strategy's ranking."""

    predicted: Ints
    scores: Floats
    margins: Floats
    active_values: Floats | None
    contenders: list[int]


@dataclass(frozen=True)
class Rival:
    """A second learner on the same trials, with its log as in a snapshot."""

    title: str
    predicted: Ints
    scores: Floats
    mistakes: int
    log_kept: int
    log_new: list[Outcome]


@dataclass(frozen=True)
class LearnerInfo:
    """The screen never looks a learner up by its name, since it may be the user's own."""

    title: str
    uses_kernel: bool


@dataclass(frozen=True)
class Snapshot:
    """The session after `commands_done` commands. The log keeps `log_kept` and adds `log_new`."""

    commands_done: int
    settings: Settings
    learner: LearnerInfo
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
    rival: Rival | None = None
    notes: Mapping[int, str] = field(default_factory=dict)  # by trial
    inspection: Inspection | None = None


@dataclass(frozen=True)
class Race:
    """For each learner, by title, its mistakes at the trials that it has reached."""

    mistakes: Mapping[str, tuple[Ints, Ints]]


class Doubt(NamedTuple):
    """A label that the others contradict, and the class that they suggest."""

    vertex: int
    suggested: int
    probability: float


@dataclass(frozen=True)
class Assessment:
    """A labelling's probabilities and suspects, which follow its snapshot. See `Probabilities`."""

    probability: Floats
    runner_up: Ints
    runners_up_probability: Floats
    suspects: list[Doubt]
    caveat: str
    collapsed: bool
