"""The terminal at the far end of a link: its pace, its background, and its going away."""

import asyncio
import os
import select
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

WHERE_IS_THE_CURSOR, WHAT_IS_THE_BACKGROUND = "\x1b[6n", "\x1b]11;?\x07"
LOST_REPLY, LAST_RESORT = 10.0, 2.0
SCREEN = 2  # Textual draws on standard error


class Pace:
    """Knows whether the terminal has drawn all that was sent, by asking it a question afterwards.

    SSH buffers megabytes, so a write that returns says nothing. A terminal that never answers is
    judged by its own buffer alone.
    """

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._answers = False
        self._asked_at: float | None = None

    def ask(self) -> None:
        reply_was_lost = self._answers and not self.behind
        if self._asked_at is None or reply_was_lost:
            self._asked_at = time.monotonic()
            self._write(WHERE_IS_THE_CURSOR)

    def answered(self) -> None:
        self._answers = True
        self._asked_at = None

    @property
    def behind(self) -> bool:
        asked = self._asked_at
        return self._answers and asked is not None and time.monotonic() - asked < LOST_REPLY

    @property
    def keeping_up(self) -> bool:
        if self.behind:
            return False
        if sys.platform == "win32":
            return True
        _, writable, _ = select.select([], [SCREEN], [], 0)
        return bool(writable)


def ask_for_the_background(write: Callable[[str], None]) -> None:
    """Not on Windows, where the reply would arrive as keys."""
    if sys.platform != "win32":
        write(WHAT_IS_THE_BACKGROUND)


def on_being_ended(leave: Callable[[int], None]) -> None:
    """On a signal or a hang-up, call `leave` with its number; exit anyway if that sticks."""
    if sys.platform == "win32":
        return
    loop = asyncio.get_running_loop()

    def end(number: int) -> None:
        last_resort = threading.Timer(LAST_RESORT, os._exit, [128 + number])
        last_resort.daemon = True
        last_resort.start()
        with suppress(RuntimeError):  # the app has closed already
            loop.call_soon_threadsafe(leave, number)

    def await_hang_up() -> None:
        """Under nohup or setsid no SIGHUP comes, and Textual would spin on the dead terminal."""
        poll = select.poll()
        poll.register(SCREEN, 0)
        if any(event & select.POLLHUP for _, event in poll.poll()):
            end(signal.SIGHUP)

    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        # Not the loop's own handlers: a loop that is blocked on a full link would never run them.
        signal.signal(number, lambda received, _: end(received))
    threading.Thread(target=await_hang_up, daemon=True).start()
