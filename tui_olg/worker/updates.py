"""What the worker tells the screen. Nothing here imports scipy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple, final

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask, concatenated_ranges
from tui_olg.base.messages import Level, ReadingNote
from tui_olg.files.questions import FileQuestion
from tui_olg.files.recordings.recording import View
from tui_olg.files.tables.log import Log
from tui_olg.graph.classes import Classes
from tui_olg.graph.edits import NO_EDITS, Edits
from tui_olg.graph.features import VertexRow
from tui_olg.graph.regions import RegionPath
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.groups import GroupBy, Grouping
from tui_olg.learning.trial import Outcomes
from tui_olg.session.readouts.figures import CutReadout, Figure, LabellingProgress, RunReadout
from tui_olg.session.readouts.verdict import Verdict
from tui_olg.session.settings import Settings
from tui_olg.session.transcript import Transcript

TRIALS_THREAD = "trials"
REFUSED = 2  # the exit status for bad input


@dataclass(frozen=True, eq=False)
class Scene:
    """A newly opened graph. Vertex v's neighbours lie from starts[v] up to starts[v + 1].

    Where `names` are titles from a table, `ids` are the names in the graph's own file.
    """

    name: str
    names: tuple[str, ...]
    starts: Ints
    neighbours: Ints
    weights: Floats | None  # beside `neighbours`, unless all are 1
    degrees: Floats
    class_names: list[str]
    notes: list[ReadingNote]
    labelled: bool
    listed: bool  # a file fixes the trials
    learners: dict[str, str]  # those to choose from, each with its summary
    ids: tuple[str, ...] = ()
    vertex_columns: tuple[str, ...] = ()  # those of --vertices
    edited: bool = False  # it replaces the open graph's scene, after an edit

    def edges_from(self, vertices: Ints) -> Ints:
        """A row for each: one of these vertices, and a neighbour."""
        degrees = self.starts[vertices + 1] - self.starts[vertices]
        others = self.neighbours[concatenated_ranges(self.starts[vertices], degrees)]
        return np.column_stack([np.repeat(vertices, degrees), others])


class Readout(Enum):
    """What is computed beside the trials, and so may come late or fail."""

    LAYOUT = "the picture"
    REGION_LAYOUT = "the region's picture"
    GROUPINGS = "the grouping"
    MATCHES = "the search"
    DIAMETER = "the diameter"
    ECCENTRICITIES = "the eccentricities"
    LAMBDA2 = "λ₂"
    DIAGONAL = "Kᵢᵢ"
    RACE = "the race"
    SHARE = "the share"
    GUARANTEE = "the guarantee"
    VERDICT = "the verdict"
    ASSESSMENT = "the probabilities"
    WHAT_IF = "before and after"
    INSPECTION = "the inspector"


class Result(NamedTuple):
    """A readout's value, which goes in the field of `Facts` of that name, or is an inspection."""

    readout: Readout
    value: Any = None
    failure: str = ""


@dataclass(frozen=True, eq=False)
class Drawing:
    """A point in the unit square for each of a region's `members`, or of the whole graph's."""

    region: RegionPath
    members: Ints
    points: Floats
    is_legible: bool


class Share(NamedTuple):
    """The resistance cut. There is no `part` without a labelled edge."""

    part: Figure | None
    chance: float
    by_vertex: Floats | None


class KernelDiagonal(NamedTuple):
    options: KernelOptions
    values: Floats
    largest: Figure


class Assessment(NamedTuple):
    """A labelling's probabilities, which follow its snapshot. See `Probabilities`."""

    probability: Floats
    runner_up: Ints
    runners_up_probability: Floats
    suspects: dict[int, tuple[int, float]]  # by vertex, the class suggested and its probability
    caveat: str
    collapsed: bool


@dataclass(frozen=True, eq=False)
class Facts:
    """The latest of each readout."""

    layout: Drawing | None = None
    region_layout: Drawing | None = None
    groupings: Mapping[GroupBy, Grouping] = field(default_factory=dict)  # all that have come
    matches: dict[str, Mask] | None = None  # the vertices whose names or rows hold a text
    diameter: Figure | None = None
    eccentricities: tuple[Floats, Floats] | None = None
    lambda2: Figure | None = None
    diagonal: KernelDiagonal | None = None
    race: dict[str, tuple[Ints, Ints]] | None = None  # by learner's title, trials and mistakes
    share: Share | None = None
    verdict: Verdict | None = None
    assessment: Assessment | None = None
    what_if: list[str] | None = None  # each figure that the edits moved, before and after


class Pull(NamedTuple):
    """A labelled vertex's share of another's lead."""

    vertex: int
    label: int
    share: float


class Cause(Enum):
    """What decided a prediction. The last three are the parts that a lead is the sum of."""

    NO_LABELS = auto()
    TIE = auto()
    UNTOLD = auto()  # the learner's score is not a sum of pulls
    OWN_LABEL = auto()  # from its earlier trials
    NEIGHBOURS = auto()
    FURTHER_OFF = auto()


class Agreement(Enum):
    """How the labelled neighbours, counted by edge weight, stand to a prediction."""

    NONE_LABELLED = auto()
    FOR = auto()
    SPLIT = auto()  # it ties with another class
    AGAINST = auto()


class Neighbourhood(NamedTuple):
    labels: Ints  # of each neighbour, if revealed
    agreement: Agreement
    commonest: int
    commonest_share: float


@dataclass(frozen=True)
class Reasons:
    """Why a vertex was predicted as it was.

    Its `lead` is its score or, with many classes, the prediction's less the runner-up's. The
    `parts` add up to that, and so do the pulls. The `cause` is the part that did most for it.
    """

    prediction: int
    runner_up: int
    lead: float
    cause: Cause
    own_label: int  # if it had been revealed already
    neighbourhood: Neighbourhood
    parts: Mapping[Cause, float] = field(default_factory=dict)
    repelled: bool = False  # in the cause, other classes' labels did more than the prediction's
    pulls: list[Pull] = field(default_factory=list)  # the strongest, towards the prediction first
    other_pull: float = 0.0
    by_class: list[float] = field(default_factory=list)


class Effect(NamedTuple):
    """What a trial's label did.

    The scores are of the class `moved`: the label's if that moved, else the one that moved most,
    and None if none did. Of the other predictions that `changed`, some were `mended` or `spoilt`.
    """

    lead_after: float
    moved: int | None
    score_before: float
    score_after: float
    changed: int
    mended: int
    spoilt: int


@final
@dataclass(eq=False)
class Inspection:
    """If the vertex has had a trial, `reasons` and `effect` are that trial's, or None if slow."""

    vertex: int
    row: VertexRow
    column: Floats | None = None
    reasons: Reasons | None = None
    effect: Effect | None = None


class NextTrial(NamedTuple):
    """The next trial. If `waiting`, its label is held back or has to come from the user."""

    vertex: int
    prediction: int
    score: float
    active: bool
    waiting: bool
    spot_check: bool
    row: VertexRow
    has_label: bool  # it does not have to come from the user


class Curves(NamedTuple):
    """The run so far, sampled at `trials`. NaN marks what is not known yet, or does not apply."""

    trials: Ints
    passive_mistakes: Ints
    active_trials: Ints
    mistakes: Ints
    ceiling: Floats
    bound: Floats
    progress: Floats
    comparator: Floats
    errors: tuple[Ints, Floats]  # on the unrevealed vertices, at trials of its own


class Rival(NamedTuple):
    """A second learner on the same trials. Of the outcomes sent before, `kept` still hold."""

    name: str
    title: str
    predicted: Ints
    scores: Floats
    mistakes: int
    kept: int
    new: Outcomes


class Played(NamedTuple):
    """The trials that the learner has played, even beyond the present one: `kept` and `new`.

    The new ones have these `rows` in a log. If there is one, `more_of_log` has its next rows,
    beyond those sent before. One that is being followed also has a `status` line.
    """

    kept: int
    new: Outcomes
    rows: Ints
    more_of_log: Log | None = None
    status: str = ""


class LessonInfo(NamedTuple):
    """`file` is where to save it, and `view` is sent once, when a note brings it back."""

    file: Path | None = None
    unsaved: bool = False
    edits: Edits = NO_EDITS
    mistakes_before: int | None = None  # on the same trials, without the edits
    view: View | None = None
    noted: tuple[int, ...] = ()  # the trials that have a note, in order, even those ahead


@dataclass(eq=False)
class Snapshot:
    """The session after `commands_done` commands. One that is not `whole` has no scores yet."""

    settings: Settings
    learner: str  # its title: the screen looks up no learner, since it may be the user's own
    uses_kernel: bool  # the one that the kernel options set
    classes: Classes
    keys: dict[str, int]
    trial: int
    total: int
    mistakes: int
    active: bool
    labels: Ints
    revealed: Mask
    predicted: Ints
    scores: Floats
    margins: Floats
    played: Played
    cuts: CutReadout
    notes: Mapping[int, str]  # by trial
    commands_done: int = 0
    whole: bool = False
    active_values: Floats | None = None
    contenders: list[int] = field(default_factory=list)  # the strategy's first few choices
    focus: int | None = None  # the vertex of the last trial, or the one that waits for a label
    new_focus: int | None = None  # the focus if it has moved: the cursor goes there, unless pinned
    next_trial: NextTrial | None = None
    run: RunReadout | None = None
    curves: Curves | None = None
    labelling: LabellingProgress | None = None
    rival: Rival | None = None
    inspection: Inspection | None = None
    lesson: LessonInfo = field(default_factory=LessonInfo)


class Busy(NamedTuple):
    """What a thread is doing, or with no task, that it has finished."""

    thread: str
    task: str = ""
    share_done: float | None = None
    time_left: str = ""


class StatusLine(NamedTuple):
    text: str
    error: bool = False
    level: Level = Level.NOTICE
    while_busy: bool = False  # it is about the trials being played, and goes when they end


class OutputsDue(NamedTuple):
    """The files that are to be written at the end. Any earlier backup is out of date."""

    outputs: list[Path]


class Backup(NamedTuple):
    """The recording so far, for the screen to write should the worker die.

    A log's rows are sent only once: the transcript's log lacks the first `rows_kept`.
    """

    path: Path
    transcript: Transcript
    rows_kept: int
    force: bool


class Exit(NamedTuple):
    """The worker's last update. If `saved`, its lines say what became of the output files."""

    lines: list[str]
    status: int = 0
    saved: bool = False


FromWorker = (
    Scene | Snapshot | Result | Busy | StatusLine | FileQuestion | OutputsDue | Backup | Exit
)
