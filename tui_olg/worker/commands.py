"""What the screen can ask of its worker. `shown` is the vertex that the user saw being asked."""

from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from tui_olg.graph.edits import Edit
from tui_olg.session.request import Request


class Do(Enum):
    """The commands that take no argument."""

    BACK = auto()
    HOLD = auto()
    WITHDRAW = auto()
    TOGGLE_ACTIVE = auto()
    NEXT_LEARNER = auto()
    SPOT_CHECK = auto()
    UNDO = auto()
    CUT = auto()
    KEEP = auto()  # on closing the lesson, save it to its own file, and not to a spare one
    DISCARD = auto()  # or to neither
    STOP = auto()  # interrupts a jump as soon as it arrives
    REFRESH = auto()  # from the worker's own threads


class Open(NamedTuple):
    request: Request


class Choose(NamedTuple):
    """The reply to a question on a file that is being opened. None backs out."""

    place: int | None


class Play(NamedTuple):
    """Several trials end early at one that has a note."""

    trials: int = 1


class GoTo(NamedTuple):
    trial: int


class GoToTime(NamedTuple):
    time: str


class Seek(NamedTuple):
    """To a mistake, perhaps only of one label and prediction, or to where two learners differ.
    In a labelling, to a suspect."""

    direction: int
    disagreement: bool = False
    cell: tuple[int, int] | None = None
    value: tuple[str, str] | None = None  # a log's column, and what the trial must have in it


class Against(NamedTuple):
    learner: str | None


class Annotate(NamedTuple):
    text: str
    shading: str | None = None
    enlarged: str | None = None


class EditGraph(NamedTuple):
    edit: Edit
    take_back: bool = False


class Search(NamedTuple):
    text: str


class Pick(NamedTuple):
    vertex: int


class Skip(NamedTuple):
    shown: int | None


class Answer(NamedTuple):
    choice: int | str  # a class by its position, or by its key
    shown: int | None


class AddClass(NamedTuple):
    name: str


class Configure(NamedTuple):
    changes: Mapping[str, Any]


class Look(NamedTuple):
    """How the graph is drawn."""

    shading: str
    selected: int
    labels_hidden: bool


class Save(NamedTuple):
    """The recording, a picture, or else the predictions. It is written even after a quit."""

    path: Path
    recording: bool
    force: bool = False
    picture: Look | None = None


class Watch(NamedTuple):
    """The extras that the screen is showing. While `following`, a trial moves `vertex`."""

    vertex: int = 0
    following: bool = True
    inspector: bool = False
    column: bool = False
    race: bool = False
    diagonal: bool = False
    playing: bool = False


JUMPS = (Play, GoTo, GoToTime, Seek, Against)  # which Do.STOP may end
Command = (
    Do
    | Open
    | Choose
    | Play
    | GoTo
    | GoToTime
    | Seek
    | Against
    | Annotate
    | EditGraph
    | Search
    | Pick
    | Skip
    | Answer
    | AddClass
    | Configure
    | Save
    | Watch
)


def makes_work(command: Command) -> bool:
    """Whether it may leave a lesson with something to save."""
    return command in (Do.CUT, Do.UNDO) or isinstance(command, Annotate | EditGraph | Pick | Answer)
