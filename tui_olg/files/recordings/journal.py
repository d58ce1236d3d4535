"""A recording that is appended to, by one process, with every line on disk before it counts."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import IO, ClassVar
from weakref import WeakValueDictionary

import portalocker

from tui_olg.base.disk import sync_file, sync_folder
from tui_olg.base.errors import InputError, explaining_failure
from tui_olg.base.messages import ReadingNote, warning
from tui_olg.files.recordings.recording import OPENING, VERSION, Event, Header, parse_recording

LOCK_PATIENCE = 1.0  # a process that was just killed may hold its lock a moment longer


class Journal:
    """`recording` is what the file held, or None if it is new. Opening changes nothing in it."""

    _open: ClassVar[WeakValueDictionary[Path, "Journal"]] = WeakValueDictionary()

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: list[ReadingNote] = []
        self._why_closed = "the recording has been closed"
        with explaining_failure(path):
            self._place = path.resolve()  # portalocker would drop the link from link/../file
            if path.exists() and not path.is_file():
                raise InputError(f"{path}: answers cannot be saved there; name an ordinary file")
            if earlier := self._open.get(self._place):  # as when a notebook's cell is run again
                earlier._why_closed = "a newer run has taken the recording over"
                earlier.close()
            self._created = not self._place.exists()
            self._file = self._open_locked()
        try:
            self._file.seek(0)
            data = self._file.read()
            self.recording = None if _is_unfinished(data) else parse_recording(str(path), data)
        except BaseException:
            self._file.close()
            raise
        self._open[self._place] = self
        self._on_disk = bytearray(data)
        self._modified = os.fstat(self._file.fileno()).st_mtime_ns
        self._size = self.recording.whole_bytes if self.recording else 0
        self._line_open = self._size > 0 and not data[: self._size].endswith(b"\n")
        self._version = self.recording.version if self.recording else VERSION

    def _open_locked(self) -> IO[bytes]:
        try:
            self._lock = portalocker.Lock(self._place, "a+b", LOCK_PATIENCE, 0.05, buffering=0)
            return self._lock.acquire()
        except portalocker.AlreadyLocked:
            raise InputError(
                f"{self.path}: the recording is in use by another olg; quit that one first"
            ) from None
        except portalocker.LockException:
            self.notes.append(
                warning(f"{self.path} cannot be locked on this file system; open it only once")
            )
            return self._place.open("a+b", buffering=0)

    def append(self, entry: Header | Event) -> None:
        """Return only once the line is on disk. On failure the file is as it was."""
        if self._file.closed:
            raise InputError(f"{self.path}: not saved: {self._why_closed}")
        text = "\n" if self._line_open else ""
        if self._version < VERSION:  # the header is never rewritten
            text += Event("version", version=VERSION).line()
        data = (text + entry.line()).encode()
        with explaining_failure(self.path):
            if not self._is_as_left():
                raise InputError(
                    f"{self.path}: not saved: the file has been deleted, replaced or edited; "
                    "quit, and resume from it"
                )
            self._write(data)
        if not self._size:
            sync_folder(self._place.parent)
        self._size += len(data)
        self._line_open = False
        self._version = VERSION

    def _is_as_left(self) -> bool:
        """Whether the path still names the file that is open, and nobody else has written it."""
        held = os.fstat(self._file.fileno())
        same = self._place.exists() and os.path.samestat(held, self._place.stat())
        if not same or held.st_size != len(self._on_disk):
            return False
        if held.st_mtime_ns == self._modified:
            return True
        self._file.seek(0)  # a backup or a file server may only have touched it
        return self._file.read() == self._on_disk

    def _write(self, data: bytes) -> None:
        try:
            self._file.truncate(self._size)  # drops a torn line
            written = 0
            while written < len(data):
                written += self._file.write(data[written:])
            sync_file(self._file.fileno())
        except BaseException:
            with suppress(OSError):
                self._file.truncate(self._size)
            raise
        finally:
            self._file.seek(self._size)
            self._on_disk[self._size :] = self._file.read()
            self._modified = os.fstat(self._file.fileno()).st_mtime_ns

    def close(self) -> None:
        if not self._file.closed and self._created and not self._size:
            with suppress(OSError):
                if self._is_as_left():
                    self._place.unlink()
        self._lock.release()
        self._file.close()


def _is_unfinished(data: bytes) -> bool:
    """Whether this is nothing, or a header that was cut short. Neither holds an answer."""
    opens_right = OPENING.startswith(data[: len(OPENING)])
    return opens_right and b"\n" not in data and not _is_json(data)


def _is_json(data: bytes) -> bool:
    try:
        json.loads(data)
    except (ValueError, RecursionError):
        return False
    return True
