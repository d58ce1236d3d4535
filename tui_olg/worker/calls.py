"""What the screen can ask of its worker."""

from collections.abc import Callable
from typing import NamedTuple

from tui_olg.session.request import Request

# Methods of the handlers. Esc can stop a jump, and WORK may leave a lesson with unsaved work.
JUMPS = {"step", "play", "go_to", "go_to_time", "seek", "seek_disagreement", "against"}
WORK = {"annotate", "edit", "pick", "answer", "cut", "undo"}
SAVES = {"save_recording", "save_predictions", "save_picture"}


class Call(NamedTuple):
    """A call of a method in `handlers.py`."""

    name: str
    arguments: tuple[object, ...] = ()


STOP = Call("stop")  # interrupts a jump as soon as it arrives
REFRESH = Call("refresh")  # the worker sends this to itself, to have a new snapshot taken


class Remote:
    """Stands in for a handler: `remote.go_to(5)` sends that call, and does not wait."""

    def __init__(self, send: Callable[[Call], object]) -> None:
        self._send = send

    def __getattr__(self, name: str) -> Callable[..., object]:
        return lambda *arguments: self._send(Call(name, arguments))


class Open(NamedTuple):
    request: Request


class Choose(NamedTuple):
    """The reply to a question on a file that is being opened. None backs out."""

    place: int | None


class Watch(NamedTuple):
    """The extras that the screen is showing. Unless it is `pinned`, a trial moves `vertex`."""

    vertex: int = 0
    pinned: bool = False
    inspector: bool = False
    column: bool = False
    race: bool = False
    diagonal: bool = False
    playing: bool = False


Command = Call | Open | Choose | Watch
