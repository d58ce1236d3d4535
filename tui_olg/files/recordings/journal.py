"""A recording that is appended to, by one process, with every line on disk before it counts."""

import os
from contextlib import suppress
from pathlib import Path

import portalocker

from tui_olg.base.errors import InputError, explaining_failure
from tui_olg.files.recordings.format import OPENING, parse_recording

LOCK_PATIENCE = 1.0  # a process that was just killed may hold its lock a moment longer


class Journal:
    """`recording` is what the file held, or None if it is new. Opening changes nothing in it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with explaining_failure(path):
            if path.exists() and not path.is_file():
                raise InputError(f"{path}: answers cannot be saved there; name an ordinary file")
            self._created = not path.exists()
            self._lock = portalocker.Lock(path, "a+b", LOCK_PATIENCE, 0.05, buffering=0)
            try:
                self._file = self._lock.acquire()
            except portalocker.AlreadyLocked:
                raise InputError(
                    f"{path}: the recording is in use by another olg; quit that one first"
                ) from None
            except portalocker.LockException as error:
                raise InputError(f"{path}: the recording cannot be locked: {error}") from None
        try:
            self._file.seek(0)
            data = self._file.read()
            self.recording = None if _is_unfinished(data) else parse_recording(str(path), data)
        except BaseException:
            self._lock.release()
            raise
        self._size = self.recording.whole_bytes if self.recording else 0
        self._line_open = self._size > 0 and not data[: self._size].endswith(b"\n")

    def append(self, line: str) -> None:
        """Return only once the line is on disk. On failure the file is as it was."""
        if self._file.closed:
            raise InputError(f"{self.path}: not saved: the recording has been closed")
        data = (f"\n{line}" if self._line_open else line).encode()
        with explaining_failure(self.path):
            if not os.fstat(self._file.fileno()).st_nlink:
                raise InputError(f"{self.path}: not saved: the file has been deleted or replaced")
            try:
                self._file.truncate(self._size)  # drops a torn line
                written = 0
                while written < len(data):
                    written += self._file.write(data[written:])
                os.fsync(self._file.fileno())
            except OSError:
                with suppress(OSError):
                    self._file.truncate(self._size)
                raise
        if not self._size:
            self._sync_folder()
        self._size += len(data)
        self._line_open = False

    def _sync_folder(self) -> None:
        """A new file's name is on disk only once its folder is. Some systems cannot do this."""
        with suppress(OSError):
            folder = os.open(self.path.resolve().parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def close(self) -> None:
        if self._created and not self._size and not self.recording:
            with suppress(OSError):
                self.path.unlink()
        self._lock.release()


def _is_unfinished(data: bytes) -> bool:
    """Whether this is nothing, or a header that was cut short. Neither holds an answer."""
    opens_right = OPENING.startswith(data[: len(OPENING)])
    return opens_right and b"\n" not in data and not data.endswith(b"null}")
