"""The lines of a file as it grows, read as `tail -F` reads them, or those of a pipe."""

import codecs
import io
import os
import select
import stat
from contextlib import suppress
from pathlib import Path

from tui_olg.base.errors import InputError
from tui_olg.files.source import PACKED_SUFFIXES

CHUNK = 2**18
REMEMBERED = 256  # bytes, to tell a file that was rewritten from one that has grown


class Tail:
    """Give it a path, or an open descriptor. Only a pipe or a descriptor ever has `ended`."""

    def __init__(self, file: Path | int, encoding: str | None) -> None:
        try:
            self._descriptor = file if isinstance(file, int) else _open(file)
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}") from None
        is_file = stat.S_ISREG(os.fstat(self._descriptor).st_mode)
        self._path = file if isinstance(file, Path) and is_file else None
        decoder = codecs.getincrementaldecoder(encoding or "utf-8")("replace")
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._last_bytes, self._unfinished = b"", ""
        self.lines_read = 0  # of the present file
        self.ended = False

    def read(self) -> list[str]:
        """The whole lines that have come since the last call. It never waits."""
        if self._path and self._was_rewritten():
            os.lseek(self._descriptor, 0, os.SEEK_SET)
            self._start_again()
        while not self.ended and select.select([self._descriptor], [], [], 0)[0]:
            if data := os.read(self._descriptor, CHUNK):
                self._last_bytes = (self._last_bytes + data)[-REMEMBERED:]
                text = self._unfinished + self._decoder.decode(data)
                *lines, self._unfinished = text.split("\n")
                if lines:
                    self.lines_read += len(lines)
                    return lines
            elif self._path is None:
                self.ended = True
                self.lines_read += 1
                return [self._unfinished]
            elif not self._moved_to_new_file(self._path):
                break
        return []

    def _was_rewritten(self) -> bool:
        start = os.lseek(self._descriptor, 0, os.SEEK_CUR) - len(self._last_bytes)
        return os.pread(self._descriptor, len(self._last_bytes), start) != self._last_bytes

    def _moved_to_new_file(self, path: Path) -> bool:
        """After a rotation. Until the new file has something in it, the old one may still grow."""
        with suppress(OSError):
            now = path.stat()
            if now.st_size and not os.path.samestat(now, os.fstat(self._descriptor)):
                old, self._descriptor = self._descriptor, _open(path)
                os.close(old)
                self._start_again()
                return True
        return False

    def _start_again(self) -> None:
        self._decoder.reset()
        self._last_bytes, self._unfinished, self.lines_read = b"", "", 0


def _open(path: Path) -> int:
    if path.is_dir() or path.suffix.lower() in (*PACKED_SUFFIXES, ".xlsx"):
        raise InputError(f"{path}: only a plain text file or a pipe can be followed")
    return os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # or a named pipe would wait for its writer
