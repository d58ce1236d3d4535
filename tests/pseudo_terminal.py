"""A program on a real pseudo-terminal, with an emulator showing what a user would see."""

import fcntl
import os
import re
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress

import psutil
import pyte

OLG = [sys.executable, "-m", "tui_olg"]
PATIENCE, CALM_LOOKS = 15, 8
UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
HOME, PAGE_DOWN, ESCAPE, PALETTE = "\x1b[H", "\x1b[6~", "\x1b[27u", "\x10"
UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[[<>]\d*u|\x1b\[\?\d+\$p")
# Becoming the terminal's session leader needs a call between fork and exec.
LAUNCHER = ["sh", "-c", 'exec <"$0"; exec "$@"']


class Terminal:
    def __init__(self, *arguments, size=(120, 40), env=None, command=OLG):
        self.master, self._slave = os.openpty()
        self.screen = pyte.Screen(*size)
        self.screen.write_process_input = self.press
        self._stream = pyte.ByteStream(self.screen)
        self.output = b""
        self._fed = 0
        self.resize(*size)
        self.modes_before = self.modes()
        environment = {**os.environ, "TERM": "xterm", "LC_ALL": "C.UTF-8"}
        for name in ("NO_COLOR", "COLUMNS", "LINES"):
            environment.pop(name, None)
        self.process = subprocess.Popen(
            [*LAUNCHER, os.ttyname(self._slave), *command, *map(str, arguments)],
            stdout=self._slave,
            stderr=self._slave,
            env=environment | (env or {}),
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        for descriptor in (self.master, self._slave):
            if descriptor is not None:
                os.close(descriptor)

    def modes(self):
        return termios.tcgetattr(self._slave)

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def press(self, keys):
        os.write(self.master, keys if isinstance(keys, bytes) else keys.encode())
        return self

    def click(self, column, row):
        return self.press(f"\x1b[<0;{column + 1};{row + 1}M\x1b[<0;{column + 1};{row + 1}m")

    def receive(self, timeout, most=2**16):
        """Take what has arrived, without showing it yet. Returns how many bytes that was."""
        if not select.select([self.master], [], [], timeout)[0]:
            return 0
        data = os.read(self.master, most)
        self.output += data
        return len(data)

    @property
    def text(self):
        fresh = self.output[self._fed :]
        whole = re.sub(rb"\x1b(\[[^@-~]*)?\Z", b"", fresh)
        self._fed += len(whole)
        self._stream.feed(UNKNOWN_TO_PYTE.sub(b"", whole))
        rows = (self.screen.buffer[row] for row in range(self.screen.lines))
        return "\n".join("".join(row[at].data for at in range(self.screen.columns)) for row in rows)

    def wait(self, pattern, patience=PATIENCE):
        """The match of a regular expression on the screen, once it is there."""
        deadline = time.monotonic() + patience
        while not (match := re.search(pattern, self.text)):
            received = self.receive(0.05)
            over = time.monotonic() > deadline or (not received and self.process.poll() is not None)
            assert not over, f"never saw {pattern!r} in:\n{self.text}"
        return match

    def settle(self, quiet=0.3):
        """The screen, once nothing has arrived for a while."""
        while self.receive(quiet):
            _ = self.text  # answers the program's questions
        return self.text

    def at_rest(self):
        """The screen, once nothing is pending on it and every process sleeps, however busy the
        machine. A process that merely waits for a core does not count as sleeping."""
        self.wait(r"\A(?![\s\S]*(?: …|laying out))")
        calm = 0
        while calm < CALM_LOOKS:
            threads = (thread.id for process in self.family() for thread in process.threads())
            calm = 0 if self.receive(0.03) or any(map(_runs, threads)) else calm + 1
            _ = self.text
        return self.text

    def family(self):
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def ended(self):
        """The exit status."""
        deadline = time.monotonic() + PATIENCE
        while self.receive(0.02) or self.process.poll() is None:
            assert time.monotonic() < deadline, f"still running:\n{self.text}"
            _ = self.text
        return self.process.returncode

    def kill(self):
        self.process.kill()
        self.process.wait()

    def hang_up(self):
        os.close(self.master)
        self.master = None


def _runs(thread):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(thread).status() == psutil.STATUS_RUNNING
    return False


def survivors(processes):
    """Those still running after a fair wait."""

    def running(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE
        return False

    deadline = time.monotonic() + PATIENCE / 2
    while (left := list(filter(running, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return left
