"""What every action is given: the state, the panes, the dialog, and the way to the worker."""

from typing import Protocol

from tui_olg.base.errors import InputError
from tui_olg.study.request import Request
from tui_olg.tui.actions.player import Player
from tui_olg.tui.dialogs.boxes import Dialog
from tui_olg.tui.layout.workspace import Workspace
from tui_olg.tui.state import State
from tui_olg.worker.client import Worker
from tui_olg.worker.commands import Command, Do, GoTo, Open, Pick, Step
from tui_olg.worker.messages import Busy, Notice

BY_HAND = (Step, GoTo, Pick, Open)  # these take over from playing


class Host(Protocol):
    """What only the app can do."""

    def leave(self) -> None: ...
    def repaint(self) -> None: ...


class Controller:
    def __init__(self, host: Host, worker: Worker, request: Request, player: Player) -> None:
        self.host = host
        self.worker = worker
        self.request = request
        self.player = player
        self.workspace = Workspace(request.labelling)
        self.opened: State | None = None
        self.dialog: Dialog | None = None
        self.notice: Notice | None = None
        self.busy: dict[str, Busy] = {}
        self.awaited = 0  # the last command, by number, that a snapshot will answer

    @property
    def state(self) -> State:
        if self.opened is None:
            raise InputError("the graph is not open yet")
        return self.opened

    @property
    def answered(self) -> bool:
        """Whether the latest snapshot reflects every command."""
        return self.opened is not None and self.opened.now.commands_done >= self.awaited

    @property
    def question_shown(self) -> int | None:
        waiting = self.opened.waiting if self.opened else None
        return waiting.vertex if waiting else None

    def send(self, command: Command, playing: bool = False) -> None:
        if not playing and (isinstance(command, BY_HAND) or command in (Do.BACK, Do.HOLD)):
            self.player.pause()
        self.awaited = self.worker.send(command)
        if self.opened:
            self.opened.cursor_claimed = False

    def say(self, text: str) -> None:
        self.notice = Notice(text)
