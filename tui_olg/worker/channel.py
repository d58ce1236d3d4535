"""The worker's end of the pipe: commands in, messages out, and leaving when the screen does."""

from __future__ import annotations

import os
import pickle
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue

from tui_olg.base.progress import listening
from tui_olg.base.time_left import Forecast
from tui_olg.files.questions import Choice
from tui_olg.worker.commands import Choose, Command, Do, Save, makes_work
from tui_olg.worker.updates import Busy, Message

GRACE = 0.25  # for the last keys to take effect once the screen has gone
QUIET_START = 0.2
REPORT_INTERVAL = 0.1
LONGEST_SLICE = 0.3
SCREEN_GONE = -1


class Stopped(BaseException):
    """Raised inside a computation that is no longer wanted. Like Ctrl-C, it is not an error."""


class Channel:
    def __init__(self) -> None:
        self.commands: SimpleQueue[Command | None] = SimpleQueue()
        self.stop_requested = False
        self.closing = False
        self.saves_at_exit = self._has_work = False
        self.saves_waiting: SimpleQueue[None] = SimpleQueue()
        self._choices: SimpleQueue[int | None] = SimpleQueue()
        self._pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not reach the pipe
        self.sending = threading.RLock()
        threading.Thread(target=self._receive, daemon=True).start()

    def send(self, message: Message) -> None:
        with self.sending, suppress(OSError):
            pickle.dump(message, self._pipe, pickle.HIGHEST_PROTOCOL)
            self._pipe.flush()

    def ask(self, choice: Choice) -> int | None:
        self.send(choice)
        place = self._choices.get()
        if place == SCREEN_GONE:
            raise Stopped
        return place

    def _receive(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                command = pickle.load(sys.stdin.buffer)
                self.stop_requested |= command is Do.STOP
                self._has_work |= makes_work(command)
                if isinstance(command, Save):
                    self.saves_waiting.put(None)
                if isinstance(command, Choose):
                    self._choices.put(command.place)
                self.commands.put(command)
        self.commands.put(None)
        self._choices.put(SCREEN_GONE)
        time.sleep(GRACE)
        self.closing = True
        while self.saves_at_exit or self._has_work or not self.saves_waiting.empty():
            time.sleep(0.05)
        os._exit(0)


class Reporter:
    """Tells the screen of work that lasts long enough to notice, a few times a second."""

    def __init__(self, channel: Channel, thread: str) -> None:
        self._channel = channel
        self._thread = thread
        self._next = time.monotonic() + QUIET_START
        self._told = False
        self._forecast = Forecast()

    def beat(self, task: str, share_done: float | None) -> None:
        now = time.monotonic()
        self._forecast.hear(task, share_done, now)
        if now >= self._next:
            self._next = now + REPORT_INTERVAL
            self._told = True
            self._channel.send(Busy(self._thread, task, share_done, self._forecast.time_left(now)))

    def announce(self, task: str) -> None:
        self._next = 0
        self.beat(task, None)

    def __enter__(self) -> Reporter:
        return self

    def __exit__(self, *_: object) -> None:
        if self._told:
            self._channel.send(Busy(self._thread))


@contextmanager
def interruptible(
    channel: Channel, reporter: Reporter, task: str, patience: float = LONGEST_SLICE
) -> Iterator[None]:
    """For work in idle time: it is dropped if it keeps a command waiting."""
    started = time.monotonic()

    def listen(_: str, share_done: float | None) -> None:
        if time.monotonic() - started >= patience and not channel.commands.empty():
            raise Stopped
        reporter.beat(task, None)

    with listening(listen), suppress(Stopped):
        yield
