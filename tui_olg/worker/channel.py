"""The worker's end of the pipe: commands in, updates out, and leaving when the screen does."""

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue

from tui_olg.base.progress import Forecast, listening
from tui_olg.files.questions import FileQuestion
from tui_olg.worker.commands import AnswerFileQuestion, Command, Stop, Trait
from tui_olg.worker.updates import Busy, FromWorker

GRACE = 0.25  # seconds, for the last keys to take effect once the screen has gone
QUIET_START = 0.2
REPORT_INTERVAL = 0.1
SCREEN_GONE = -1


class Stopped(BaseException):
    """Raised inside a computation that is no longer wanted. Like Ctrl-C, it is not an error."""


class Channel:
    def __init__(self) -> None:
        self.commands: SimpleQueue[Command | None] = SimpleQueue()
        self.stop_requested = False
        self.closing = False
        self.saves_at_exit = self._has_work = False
        self._file_answers: SimpleQueue[int | None] = SimpleQueue()
        self._pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not reach the pipe
        self.sending = threading.RLock()
        threading.Thread(target=self._receive, daemon=True).start()

    def send(self, update: FromWorker) -> None:
        with self.sending, suppress(OSError):
            pickle.dump(update, self._pipe, pickle.HIGHEST_PROTOCOL)
            self._pipe.flush()

    def ask(self, question: FileQuestion) -> int | None:
        self.send(question)
        alternative = self._file_answers.get()
        if alternative == SCREEN_GONE:
            raise Stopped
        return alternative

    def _receive(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                command = pickle.load(sys.stdin.buffer)
                self.stop_requested |= isinstance(command, Stop)
                self._has_work |= bool(command.traits & (Trait.MAKES_WORK | Trait.WRITES_FILE))
                if isinstance(command, AnswerFileQuestion):
                    self._file_answers.put(command.alternative)
                self.commands.put(command)
        self.commands.put(None)
        self._file_answers.put(SCREEN_GONE)
        time.sleep(GRACE)
        self.closing = True
        while self.saves_at_exit or self._has_work:
            time.sleep(0.05)
        os._exit(0)


@contextmanager
def reporting(
    channel: Channel, thread: str, is_unwanted: Callable[[], bool], name: str = ""
) -> Iterator[None]:
    """Tell the screen of work that lasts long enough to notice, and stop it if it is unwanted.

    Given a `name`, the screen shows that in alternative of each part's own name and progress.
    """
    forecast, due, told = Forecast(), time.monotonic() + QUIET_START, False

    def listen(task: str, share_done: float | None) -> None:
        nonlocal due, told
        if is_unwanted():
            raise Stopped
        if name:
            task, share_done = name, None
        now = time.monotonic()
        forecast.hear(task, share_done, now)
        if now >= due:
            due, told = now + REPORT_INTERVAL, True
            channel.send(Busy(thread, task, share_done, forecast.time_left(now)))

    try:
        with listening(listen):
            yield
    finally:
        if told:
            channel.send(Busy(thread))
