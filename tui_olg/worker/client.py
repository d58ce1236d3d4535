"""The screen's end of the pipe. No call here waits for the worker, except `close`."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from tui_olg.worker.commands import Command
from tui_olg.worker.messages import Farewell, Message


class Worker:
    def __init__(self) -> None:
        # Its own session spares it the terminal's signals: it ends when its input closes.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tui_olg.worker.server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            close_fds=False,  # for files given as <(command)
            start_new_session=True,
        )
        self.commands_sent = 0
        self._farewell: Farewell | None = None
        self._outbox: SimpleQueue[Command | None] = SimpleQueue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._deliver: Callable[[Message], object] = lambda _: None
        threading.Thread(target=self._write, daemon=True).start()

    def send(self, command: Command) -> int:
        """Returns the command's number."""
        self.commands_sent += 1
        self._outbox.put(command)
        return self.commands_sent

    def listen(self, deliver: Callable[[Message], object]) -> None:
        """`deliver` is called on another thread, last of all with a Farewell."""
        self._deliver = deliver
        if self._reader.ident is None:
            self._reader.start()

    def close(self) -> Farewell:
        """Let the worker save what was asked for, and wait until it has gone."""
        self.listen(lambda _: None)
        self._outbox.put(None)
        self._reader.join()
        assert self._farewell is not None
        return self._farewell

    def _write(self) -> None:
        assert self._process.stdin is not None
        with suppress(OSError), self._process.stdin as pipe:
            while command := self._outbox.get():
                pickle.dump(command, pipe)
                pipe.flush()

    def _read(self) -> None:
        assert self._process.stdout is not None
        with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as pipe:
            while True:
                message = pickle.load(pipe)
                if isinstance(message, Farewell):
                    self._farewell = message
                else:
                    self._deliver(message)
        status = self._process.wait()
        if self._farewell is None:
            died = f"the worker process ended with status {status}; it may have run out of memory"
            self._farewell = Farewell([died], 1) if status else Farewell([])
        self._deliver(self._farewell)
