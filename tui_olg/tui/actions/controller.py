"""What every action is given: the state, the panes, the dialog, and the worker."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from textual.timer import Timer

from tui_olg.base.errors import InputError
from tui_olg.learning.groups import GroupBy
from tui_olg.session.request import Request
from tui_olg.tui.dialogs import Chooser, Dialog, MenuItem, Run, matching
from tui_olg.tui.state import EXPLORING, LABELLING, State
from tui_olg.tui.workspace import Workspace
from tui_olg.worker.client import Worker
from tui_olg.worker.commands import Command, Open, SaveRecording, SaveWork, Trait, Watch
from tui_olg.worker.updates import TRIALS_THREAD, Busy, StatusLine

SPEEDS = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000)
FIRST_SPEED = 5
FRAME = 0.08
LONGEST_CATCH_UP = 0.5
LONG_WAIT = 0.8


@dataclass
class Player:
    """Plays trials at a steady speed, but only when `ready`: the user has seen the last frame."""

    every: Callable[[float, Callable[[], None]], Timer]
    ready: Callable[[], bool]
    step: Callable[[int], object]
    has_stepped: bool = False  # since it was started; until then, snapshots are of earlier keys
    _timer: Timer | None = None
    _pace: int = SPEEDS.index(FIRST_SPEED)
    _due: float = 0.0
    _last_tick: float = 0.0

    @property
    def playing(self) -> bool:
        return self._timer is not None

    @property
    def speed(self) -> float:
        return SPEEDS[self._pace]

    def change_speed(self, notches: int) -> None:
        self._pace = max(0, min(len(SPEEDS) - 1, self._pace + notches))

    def toggle(self) -> None:
        if self._timer:
            self.pause()
        else:
            self._due, self.has_stepped = 1.0, False
            self._last_tick = time.monotonic()
            self._timer = self.every(FRAME, self._tick)

    def pause(self) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = None

    def _tick(self) -> None:
        now = time.monotonic()
        most_due = max(1.0, LONGEST_CATCH_UP * self.speed) + FRAME * self.speed
        self._due = min(most_due, self._due + (now - self._last_tick) * self.speed)
        self._last_tick = now
        if self.playing and self._due >= 1 and self.ready():
            self.step(int(self._due))
            self._due %= 1
            self.has_stepped = True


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
        self.mode = LABELLING if request.labelling else EXPLORING
        self.workspace = Workspace(self.mode)
        self.opened: State | None = None
        self.dialog: Dialog | None = None
        self.status: StatusLine | None = None
        self.once_saved: Run | None = None  # quitting or opening, put off until the work is safe
        self.busy: dict[str, Busy] = {}
        self.watched: Watch | None = None
        self.awaited_since = time.monotonic()
        self.loading = not request.picking
        self.typed_ahead: list[tuple[str, str | None, float]] = []  # keys that wait for the graph
        self._when_grouped: tuple[GroupBy, Run] | None = None  # or for a grouping
        self._grouping_asked = 0.0
        self.catching_up = False  # with those keys
        self.awaited = 0  # the last command, by number, that a snapshot will answer
        self._last_work = self._last_save = 0  # the last command that made work, and that saved it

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
    def has_no_graph(self) -> bool:
        """Whether none is open or on its way, so that there is only the list of graphs."""
        return self.opened is None and not self.loading

    @property
    def has_unsaved_work(self) -> bool:
        """If this is wrongly False, the worker saves the work all the same."""
        now = self.opened.now if self.opened else None
        if now is None or now.lesson.file in (None, self.request.record):
            return False
        if max(self._last_work, self._last_save) > now.commands_done:  # the snapshot is behind
            return self._last_work > self._last_save
        return now.lesson.unsaved

    @property
    def question_shown(self) -> int | None:
        waiting = self.opened.waiting if self.opened and not self.catching_up else None
        return waiting.vertex if waiting else None

    def send(self, command: Command) -> None:
        """Nothing waits for the worker: its answer is a later snapshot."""
        if self.answered:
            self.awaited_since = time.monotonic()
        self.awaited = self.worker.send(command)
        self.loading |= isinstance(command, Open)
        if Trait.PAUSES_PLAY in command.traits:
            self.player.pause()
        if Trait.MAKES_WORK in command.traits:
            self._last_work = self.awaited
        elif isinstance(command, SaveRecording | SaveWork):
            self._last_save = self.awaited
        if self.opened:
            self.opened.cursor_moved = False

    def sending(self, command: Command) -> Run:
        """What sends it later, for a dialog or a menu."""
        return partial(self.send, command)

    @property
    def awaited_grouping(self) -> GroupBy | None:
        return self._when_grouped[0] if self._when_grouped else None

    @property
    def waits_long_for_grouping(self) -> bool:
        """Then esc gives it up. Before that, esc waits its turn like any key."""
        return bool(self._when_grouped) and time.monotonic() - self._grouping_asked >= LONG_WAIT

    def once_grouped(self, by: GroupBy, then: Run = lambda: None) -> None:
        """Go on when the grouping is here. Keys wait until then, since they may be meant for it."""
        if by.needs_worker and by not in self.state.facts.groupings:
            self._when_grouped, self._grouping_asked = (by, then), time.monotonic()
        else:
            then()

    def go_on_if_grouped(self) -> None:
        if waiting := self._when_grouped:
            self._when_grouped = None
            self.once_grouped(*waiting)

    def stop_waiting_for_grouping(self) -> None:
        if self._when_grouped:
            self._when_grouped, self.typed_ahead = None, []

    def tell_what_is_shown(self) -> None:
        """So that the worker computes no extras but those on screen."""
        if self.opened is None:
            return
        watch = self.workspace.watch(self.opened, self.player.playing, self.awaited_grouping)
        if watch != self.watched:
            self.watched = watch
            self.worker.send(watch)

    @property
    def activity(self) -> Busy | None:
        """What the worker is doing. If it is slow and reports nothing, it is just "working"."""
        if TRIALS_THREAD in self.busy:
            return self.busy[TRIALS_THREAD]
        is_overdue = not self.answered and time.monotonic() - self.awaited_since >= LONG_WAIT
        if is_overdue and not self.has_no_graph:
            return Busy(TRIALS_THREAD, "working" if self.opened else "starting")
        return next(iter(self.busy.values()), None)

    def choose(self, title: str, items: Iterable[MenuItem]) -> None:
        self.dialog = Chooser(title, partial(matching, list(items)))

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """An action that is refused says why in the status line."""
        try:
            yield
        except InputError as error:
            self.status = StatusLine(str(error), error=True)

    def say(self, text: str) -> None:
        self.status = StatusLine(text)
