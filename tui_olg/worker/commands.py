"""The one table of what the screen can ask of its worker.

A command is a value: its fields are its arguments, and its `traits` are all that the screen, the
pipe and the engine need to know of it. What it does is its `case` in `handlers.py`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Flag, auto
from pathlib import Path
from typing import Any, ClassVar

from tui_olg.base.arrays import Mask
from tui_olg.graph.edits import Edit
from tui_olg.graph.regions import RegionPath
from tui_olg.learning.groups import GroupBy
from tui_olg.session.request import Request


class Trait(Flag):
    NONE = 0
    STOPPABLE = auto()  # it may take long, and Esc stops it
    PAUSES_PLAY = auto()  # the user has taken over from `p`
    MAKES_WORK = auto()  # it may leave a lesson with something to save
    WRITES_FILE = auto()  # nothing interrupts it, not even the screen's leaving
    JUMP = STOPPABLE | PAUSES_PLAY


@dataclass(frozen=True)
class Command:
    traits: ClassVar[Trait] = Trait.NONE


# For the engine itself.


@dataclass(frozen=True)
class Open(Command):
    traits = Trait.PAUSES_PLAY
    request: Request


@dataclass(frozen=True)
class AnswerFileQuestion(Command):
    alternative: int | None  # its place in the question; None backs out


@dataclass(frozen=True)
class Watch(Command):
    """The extras that the screen is showing. Unless it is `pinned`, a trial moves `vertex`."""

    vertex: int = 0
    pinned: bool = False
    inspector: bool = False
    column: bool = False
    race: bool = False
    diagonal: bool = False
    playing: bool = False
    groupings: tuple[GroupBy, ...] = ()  # those that it has yet to be sent
    drawn_region: RegionPath = ()


@dataclass(frozen=True)
class SaveWork(Command):
    """Save a lesson that is about to close, in its `own_file` or else in a new one."""

    traits = Trait.WRITES_FILE
    own_file: bool


@dataclass(frozen=True)
class Stop(Command):
    """Interrupts what is stoppable, as soon as it arrives."""


@dataclass(frozen=True)
class Refresh(Command):
    """The worker sends this to itself, to have a new snapshot taken."""


# For a lesson or a labelling. `shown` is the vertex that the screen was asking about when the key
# was pressed.


@dataclass(frozen=True)
class Configure(Command):
    changes: Mapping[str, Any]


@dataclass(frozen=True)
class Search(Command):
    text: str


@dataclass(frozen=True)
class Pick(Command):
    traits = Trait.PAUSES_PLAY | Trait.MAKES_WORK
    vertex: int


@dataclass(frozen=True)
class Answer(Command):
    traits = Trait.MAKES_WORK
    label: int
    shown: int | None = None


@dataclass(frozen=True)
class AnswerByKey(Command):
    traits = Trait.MAKES_WORK
    key: str
    shown: int | None = None


@dataclass(frozen=True)
class Skip(Command):
    traits = Trait.MAKES_WORK
    shown: int | None = None


@dataclass(frozen=True)
class Withdraw(Command):
    """Take back the question that a pick or half a trial has put."""


@dataclass(frozen=True)
class Undo(Command):
    traits = Trait.MAKES_WORK


@dataclass(frozen=True)
class SavePredictions(Command):
    traits = Trait.WRITES_FILE
    path: Path
    force: bool = False


@dataclass(frozen=True)
class SavePicture(Command):
    traits = Trait.WRITES_FILE
    path: Path
    force: bool = False
    shading: str = ""
    cursor: int = 0
    labels_hidden: bool = False


# For a lesson: moving among its trials. A move only queues them, and the learner meets them in
# `OpenLesson.learn_queued_trials`, once no command is waiting.


@dataclass(frozen=True)
class QueueNextTrial(Command):
    traits = Trait.JUMP


@dataclass(frozen=True)
class QueueTrials(Command):
    """A tick of `p`. It stops short at a trial with a note."""

    traits = Trait.STOPPABLE
    count: int


@dataclass(frozen=True)
class Back(Command):
    traits = Trait.PAUSES_PLAY


@dataclass(frozen=True)
class HoldLabel(Command):
    traits = Trait.PAUSES_PLAY


@dataclass(frozen=True)
class GoTo(Command):
    traits = Trait.JUMP
    trial: int


@dataclass(frozen=True)
class GoToTime(Command):
    traits = Trait.JUMP
    time: str


@dataclass(frozen=True)
class SeekMistake(Command):
    """Perhaps only one in a `cell` of the confusion, or in the groups that are open.

    Those may narrow it to some `vertices`, to a `label`, and to `values` in a log's columns.
    """

    traits = Trait.JUMP
    direction: int
    cell: tuple[int, int] | None = None
    vertices: Mask | None = None
    label: int | None = None
    values: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class SeekDisagreement(Command):
    traits = Trait.JUMP
    direction: int


# For a lesson: changing it.


@dataclass(frozen=True)
class NextLearner(Command):
    pass


@dataclass(frozen=True)
class SetRival(Command):
    traits = Trait.STOPPABLE
    learner: str | None


@dataclass(frozen=True)
class StartAdversary(Command):
    pass


@dataclass(frozen=True)
class ToggleActive(Command):
    pass


@dataclass(frozen=True)
class CutTrialsAhead(Command):
    traits = Trait.MAKES_WORK


@dataclass(frozen=True)
class Annotate(Command):
    traits = Trait.MAKES_WORK
    text: str
    shading: str | None = None
    enlarged: str | None = None


@dataclass(frozen=True)
class EditGraph(Command):
    traits = Trait.MAKES_WORK
    edit: Edit
    take_back: bool = False


@dataclass(frozen=True)
class SaveRecording(Command):
    traits = Trait.WRITES_FILE
    path: Path
    force: bool = False


@dataclass(frozen=True)
class DropWork(Command):
    """Do not save the lesson on closing it. Otherwise unsaved work goes to a new file."""


# For a labelling.


@dataclass(frozen=True)
class SeekSuspect(Command):
    direction: int


@dataclass(frozen=True)
class SpotCheck(Command):
    pass


@dataclass(frozen=True)
class AddClass(Command):
    name: str
