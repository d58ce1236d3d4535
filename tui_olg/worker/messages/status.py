"""Of the worker itself: what it is at, what went wrong, and its end."""

from dataclasses import dataclass
from pathlib import Path

from tui_olg.base.messages import Level

TRIALS_THREAD = "trials"
REFUSED = 2  # the exit status for bad input


@dataclass(frozen=True)
class Busy:
    """What a thread is at, or with no task, that it has finished."""

    thread: str
    task: str = ""
    share_done: float | None = None
    time_left: str = ""


@dataclass(frozen=True)
class Notice:
    text: str
    error: bool = False
    level: Level = Level.NOTICE


@dataclass(frozen=True)
class Owed:
    """The files that are to be written at the end."""

    outputs: list[Path]


@dataclass(frozen=True)
class Draft:
    """The recording so far, for the screen to write should the worker die."""

    path: Path
    text: str
    trials: int
    force: bool


@dataclass(frozen=True)
class Farewell:
    """The worker's last word. If `saved`, its lines tell what became of the files owed."""

    lines: list[str]
    status: int = 0
    saved: bool = False
