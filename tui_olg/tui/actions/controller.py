"""What every action is given: the state, the panes, the dialog, and the way to the worker."""

import time
from typing import Protocol

from tui_olg.base.errors import InputError
from tui_olg.session.request import Request
from tui_olg.tui.actions.player import Player
from tui_olg.tui.dialogs.boxes import Dialog
from tui_olg.tui.layout.workspace import Workspace
from tui_olg.tui.state import State
from tui_olg.worker.client import Worker
from tui_olg.worker.commands import Command, Do, GoTo, Open, Pick, Seek, Step, Watch
from tui_olg.worker.messages.status import TRIALS_THREAD, Busy, Notice

LONG_WAIT = 0.8
BY_HAND = (Step, GoTo, Seek, Pick, Open)  # these take over from playing


class Host(Protocol):
    """What only the app can do."""

    def leave(self) -> None: ...
    def repaint(self) -> None: ...
    def action_suspend_process(self) -> None: ...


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
        self.watched: Watch | None = None
        self.awaited_since = time.monotonic()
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

    @property
    def view(self) -> object:
        """What, besides the cursor, a key may change without the worker's help."""
        return self.workspace.current, self.opened and self.opened.filters

    def send(self, command: Command, playing: bool = False) -> None:
        if not playing and (isinstance(command, BY_HAND) or command in (Do.BACK, Do.HOLD)):
            self.player.pause()
        if self.answered:
            self.awaited_since = time.monotonic()
        self.awaited = self.worker.send(command)
        if self.opened:
            self.opened.cursor_claimed = False

    def tell_what_is_shown(self) -> None:
        """So that the worker computes no extras but those on screen."""
        watch = self.opened and self.workspace.watch(self.opened, self.player.playing)
        if watch and watch != self.watched:
            self.watched = watch
            self.worker.send(watch)

    @property
    def activity(self) -> Busy | None:
        """What the worker is at. One that is long in answering and says nothing is at something."""
        waiting = not self.answered and bool(self.awaited or not self.request.picking)
        silent = Busy(TRIALS_THREAD, "working" if self.opened else "starting")
        overdue = waiting and time.monotonic() - self.awaited_since >= LONG_WAIT
        return self.busy.get(TRIALS_THREAD) or (
            silent if overdue else next(iter(self.busy.values()), None)
        )

    def say(self, text: str) -> None:
        self.notice = Notice(text)
