"""Finding a typed path, and waiting until what was written is really on the disk."""

import os
import sys
from contextlib import suppress
from pathlib import Path


def expanded(typed: str) -> Path:
    """As in a shell, a ~ that names no home stays as it is. `Path.expanduser` would raise."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def sync_file(descriptor: int) -> None:
    if sys.platform == "darwin":  # where fsync stops at the drive's cache
        import fcntl

        with suppress(OSError):  # some file systems have only fsync
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """A new file's name is on disk only once its folder is. Some systems cannot do this."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync_file(descriptor)
        finally:
            os.close(descriptor)
