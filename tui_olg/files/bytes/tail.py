"""The lines of a file as it grows, as `tail -F` gives them, or of a pipe as they come."""

import codecs
import io
import os
import threading
from array import array
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tui_olg.base.errors import InputError
from tui_olg.files.bytes.source import PACKED_SUFFIXES, STANDARD_INPUT

CHUNK = 2**18
REMEMBERED = 256  # bytes, to tell a file that was rewritten from one that has grown
FIRST_WAIT = 0.1  # seconds, for what a pipe holds already
MOST_AHEAD = 16 * CHUNK  # bytes taken from a pipe, and not yet asked for
SURELY_A_COPY, FIRST_LINES = 10, 20  # different lines alike, among those that two files start with
KEEPS_FILE_OPEN = os.name != "nt"  # on Windows, nobody could rotate it


class Line(NamedTuple):
    number: int  # from 1, in the present file
    text: str


class _GrowingFile:
    """`starts` counts the times that it was rotated or rewritten, and read from its start."""

    ended = False

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: BinaryIO = path.open("rb", buffering=0)
        self._identity = os.fstat(self._file.fileno())
        self._offset, self._last_bytes = 0, b""
        self.starts = 0

    def read(self) -> bytes:
        data = b"" if self._file.closed else self._read_on()
        if not data:
            with suppress(OSError):  # in the middle of a rotation, there is no file
                data = self._read_what_has_the_name()
        if not KEEPS_FILE_OPEN:
            self._file.close()
        return data

    def _read_what_has_the_name(self) -> bytes:
        now = self._path.stat()
        is_same = os.path.samestat(now, self._identity)
        # Until a new file has something in it, the old one may still grow.
        if not now.st_size or (is_same and not self._file.closed):
            return b""
        self._file.close()
        self._file, self._identity = self._path.open("rb", buffering=0), now
        if not is_same:
            self._start_again()
        return self._read_on()

    def _read_on(self) -> bytes:
        self._file.seek(self._offset - len(self._last_bytes))
        if self._file.read(len(self._last_bytes)) != self._last_bytes:
            self._start_again()
        data = self._file.read(CHUNK)
        self._offset += len(data)
        self._last_bytes = (self._last_bytes + data)[-REMEMBERED:]
        return data

    def _start_again(self) -> None:
        self._file.seek(0)
        self._offset, self._last_bytes = 0, b""
        self.starts += 1


class _Pipe:
    """A thread waits for it, since only that works on every system."""

    starts = 0

    def __init__(self, pipe: Path | int) -> None:
        self._changed = threading.Condition()  # it guards the next three
        self._arrived = bytearray()
        self._is_closed = False
        self._error: OSError | None = None
        self._wait = FIRST_WAIT
        self.ended = False
        threading.Thread(target=self._collect, args=(pipe,), daemon=True).start()

    def _collect(self, pipe: Path | int) -> None:
        error = None
        try:
            with io.FileIO(pipe, closefd=isinstance(pipe, Path)) as stream:
                while data := stream.read(CHUNK):
                    with self._changed:
                        self._arrived += data
                        self._changed.notify()
                        self._changed.wait_for(lambda: len(self._arrived) < MOST_AHEAD)
        except OSError as failure:
            error = failure
        with self._changed:
            self._is_closed, self._error = True, error
            self._changed.notify()

    def read(self) -> bytes:
        """All that has come, in however many writes."""
        wait, self._wait = self._wait, 0
        with self._changed:
            self._changed.wait_for(lambda: self._arrived or self._is_closed, wait)
            data = bytes(self._arrived)
            self._arrived.clear()
            self._changed.notify()
            if self._error and not data:
                raise self._error
            self.ended = self._is_closed and not data
        return data


class _Repeats:
    """Tells a copy of the file that was being read from a new file, by a hash of each line."""

    def __init__(self) -> None:
        self._hashes = array("q")  # of the lines that were read, at their places in the file
        self._held: list[Line] | None = None  # the first lines of a file that may be a copy
        self.found_any = False

    def start_again(self) -> None:
        self._held = []

    def new_among(self, lines: list[Line]) -> list[Line]:
        """Of a copy, these are the lines that were added or changed."""
        if self._held is not None:
            lines, self._held = self._held + lines, None
            if not self._is_a_copy(lines):
                if all(map(self._is_known, lines)):
                    self._held = lines
                    return []
                del self._hashes[:]
        new = [line for line in lines if not self._is_known(line)]
        self.found_any |= len(new) < len(lines)
        for line in new:
            self._hashes[line.number - 1 : line.number] = array("q", [hash(line.text)])
        return new

    def _is_a_copy(self, lines: list[Line]) -> bool:
        """Only the first lines tell, since a few of a long file may be alike by chance.

        If some differ, the others must be varied: a log with no times repeats itself anyway.
        """
        alike = [line.text for line in lines[:FIRST_LINES] if self._is_known(line)]
        return len(alike) == min(FIRST_LINES, len(self._hashes)) or len(set(alike)) >= SURELY_A_COPY

    def _is_known(self, line: Line) -> bool:
        return line.number <= len(self._hashes) and self._hashes[line.number - 1] == hash(line.text)


class Tail:
    """Give it a path, or an open descriptor. Only a pipe or a descriptor ever has `ended`."""

    def __init__(self, file: Path | int, encoding: str | None) -> None:
        self._name = file if isinstance(file, Path) else STANDARD_INPUT
        try:
            self._bytes = _opened(file)
        except OSError as error:
            raise InputError(f"{self._name}: {error.strerror}") from None
        decoder = codecs.getincrementaldecoder(encoding or "utf-8")("replace")
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._repeats = _Repeats()
        self._unfinished, self._lines_read = "", 0

    @property
    def ended(self) -> bool:
        return self._bytes.ended

    @property
    def has_met_a_copy(self) -> bool:
        return self._repeats.found_any

    @property
    def has_half_a_line(self) -> bool:
        return bool(self._unfinished.strip())

    def read(self) -> list[Line]:
        """Whole lines that have come since the last call, all of one file. It does not wait."""
        while not self.ended:
            data = self._next_bytes()
            text = self._unfinished + self._decoder.decode(data, final=self.ended)
            *texts, self._unfinished = text.split("\n")
            if self.ended:
                texts.append(self._unfinished)
            lines = [Line(*each) for each in enumerate(texts, self._lines_read + 1)]
            self._lines_read += len(lines)
            new = self._repeats.new_among(lines)
            if new or not data:
                return new
        return []

    def _next_bytes(self) -> bytes:
        starts = self._bytes.starts
        try:
            data = self._bytes.read()
        except OSError as error:
            raise InputError(f"{self._name}: {error.strerror}") from None
        if self._bytes.starts > starts:
            self._decoder.reset()
            self._repeats.start_again()
            self._unfinished, self._lines_read = "", 0
        return data


def _opened(file: Path | int) -> _GrowingFile | _Pipe:
    if isinstance(file, int):
        return _Pipe(file)
    if file.is_dir() or file.suffix.lower() in (*PACKED_SUFFIXES, ".xlsx"):
        raise InputError(f"{file}: only a plain text file or a pipe can be followed")
    return _Pipe(file) if file.exists() and not file.is_file() else _GrowingFile(file)
