"""The screen's end of the pipe. No call here waits for the worker, except `close`."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue

from tui_olg.base.errors import InputError
from tui_olg.base.progress import State, wait_for
from tui_olg.base.text import counted
from tui_olg.files.exports.writing import in_any_of, spare_recordings, write_whole
from tui_olg.files.tables.log import Log
from tui_olg.worker.commands import Command
from tui_olg.worker.updates import (
    REFUSED,
    TRIALS_THREAD,
    Backup,
    Busy,
    Exit,
    FromWorker,
    OutputsDue,
)

QUIET_WAIT = 0.8
MOST_PRINTED_LINES = 60


class Worker:
    """The worker process. `outputs` are the files that it is to write at the end."""

    def __init__(self, outputs: Sequence[Path] = ()) -> None:
        self._printed = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115 (see close)
        # In a session of its own it gets no signals from the terminal. It ends with its input.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "tui_olg.worker.server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._printed,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            close_fds=False,  # for files given as <(command)
            start_new_session=True,
        )
        self.commands_sent = 0
        self._outputs = outputs
        self._opened = False
        self._backup: Backup | None = None
        self._backed_up_log = Log()
        self._ending: Exit | None = None
        self._outbox: SimpleQueue[Command | None] = SimpleQueue()
        self._gone: Future[None] = Future()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._deliver: Callable[[FromWorker], object] = lambda _: None
        threading.Thread(target=self._write, daemon=True).start()

    def send(self, command: Command) -> int:
        """Returns the command's number."""
        self.commands_sent += 1
        self._outbox.put(command)
        return self.commands_sent

    def listen(self, deliver: Callable[[FromWorker], object]) -> None:
        """`deliver` is called on another thread, last of all with an Exit."""
        self._deliver = deliver
        if self._reader.ident is None:
            self._reader.start()

    def close(
        self, tell: Callable[[str], object], showing: Callable[[], AbstractContextManager[None]]
    ) -> Exit:
        """Let the worker save what was asked for, and wait until it has gone.

        `tell` is given what it printed meanwhile, and a message if the wait is long. Such a wait
        reports its progress within `showing`.
        """
        state: State = "saving", None

        def hear(update: FromWorker) -> None:
            nonlocal state
            if isinstance(update, Busy) and update.thread == TRIALS_THREAD and update.task:
                state = update.task, update.share_done

        before = {path: _written_at(path) for path in self._outputs}
        self.listen(hear)
        self._outbox.put(None)
        try:
            if not wait([self._gone], QUIET_WAIT).done and self._outputs:
                tell(f"writing {' and '.join(map(str, self._outputs))}; ctrl+c gives up")
                with showing():
                    wait_for(self._gone, lambda: state)
            self._gone.result()
        except KeyboardInterrupt:
            self._ending = self._ending or Exit(["olg: interrupted"], 128 + signal.SIGINT)
            self._process.kill()
            self._gone.result()
        with self._printed as printed:
            printed.seek(0)
            for line in deque(printed, MOST_PRINTED_LINES):
                tell(line.rstrip("\n"))
        ending = self._ending or Exit([])
        if ending.saved or (ending.status == REFUSED and not self._opened):
            return ending
        fates = [
            self._rescue(path) if _written_at(path) == before.get(path) else f"{path} was written"
            for path in self._outputs
        ]
        if self._backup and self._backup.path not in self._outputs:
            fates.append(self._rescue(self._backup.path))
        return Exit(ending.lines + fates, ending.status)

    def _rescue(self, path: Path) -> str:
        """The worker died before writing this file: write its backup, if any, and say so."""
        backup = self._backup
        if backup is None or backup.path != path:
            return f"{path} was not written"

        def write(place: Path) -> str:
            write_whole(place, backup.transcript.pieces(), force=backup.force and place == path)
            trials = counted(backup.transcript.trials, "trial")
            return f"{place} holds the run as far as it was saved: {trials}"

        try:
            return in_any_of([path, *spare_recordings(path.stem)], write)
        except InputError as error:
            return f"not written: {error}"

    def _write(self) -> None:
        assert self._process.stdin is not None
        with suppress(OSError), self._process.stdin as pipe:
            while (command := self._outbox.get()) is not None:
                pickle.dump(command, pipe)
                pipe.flush()

    def _read(self) -> None:
        try:
            self._relay()
        finally:
            self._gone.set_result(None)

    def _relay(self) -> None:
        assert self._process.stdout is not None
        with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as pipe:
            while True:
                match update := pickle.load(pipe):
                    case Exit():
                        self._ending = update
                    case OutputsDue(outputs):
                        self._outputs, self._opened, self._backup = outputs, True, None
                    case Backup():
                        self._backup = self._with_its_whole_log(update)
                    case _:
                        self._deliver(update)
        status = self._process.wait()
        if self._ending is None:
            died = f"the worker process ended with status {status}; it may have run out of memory"
            self._ending = Exit([died], 1) if status else Exit([])
        self._deliver(self._ending)

    def _with_its_whole_log(self, backup: Backup) -> Backup:
        new_rows = backup.transcript.log
        if new_rows is None:
            return backup
        if backup.rows_kept:
            self._backed_up_log.extend(new_rows)
        else:
            self._backed_up_log = new_rows
        return backup._replace(transcript=replace(backup.transcript, log=self._backed_up_log))


def _written_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.is_file() else None
