"""Writing files: whole or not at all, and never over something by accident."""

import csv
import io
import os
import re
import secrets
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from tui_olg.base.batches import batches
from tui_olg.base.disk import expanded, sync_file
from tui_olg.base.errors import InputError, explaining_failure
from tui_olg.base.messages import Flag
from tui_olg.base.text import printable
from tui_olg.files.bytes.recognition import holds_answers
from tui_olg.files.tables.formulas import guard

STANDARD_OUTPUT = Path("-")
# Unquoted, these would read back as a comment or as other separators.
_NEEDS_QUOTES = re.compile(r"^[#%`]|[;\t\r]")


def csv_text(rows: Iterable[Sequence[object]], *, for_spreadsheets: bool = True) -> str:
    text, rows = io.StringIO(), list(rows)
    plain = csv.writer(text, lineterminator="\n")
    quoting = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    texts = {cell for row in rows for cell in row if isinstance(cell, str)}
    guarded = {cell: guard(cell) for cell in texts if for_spreadsheets and guard(cell) != cell}
    risky = {cell for cell in texts if _NEEDS_QUOTES.search(cell)}
    for row in rows:
        cells = row
        if guarded:
            cells = [guarded.get(cell, cell) if isinstance(cell, str) else cell for cell in row]
        writer = quoting if risky and not risky.isdisjoint(row) else plain
        writer.writerow(cells)
    return text.getvalue()


def check_writable(path: Path, force: bool) -> None:
    """Refuse now what would be refused after the work."""
    if path == STANDARD_OUTPUT:
        return
    with explaining_failure(path):
        if path.is_dir():
            raise InputError(f"{path}: this is a folder; name a file")
        if path.is_file() and holds_answers(path):
            raise InputError(f"{path}: it holds labelling answers, which olg never overwrites")
        if path.is_file() and not force:
            raise InputError(
                f"{path}: the file exists; choose another name, or add ", Flag("force", True)
            )
        folder = path.resolve().parent
        if not folder.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}")
        if not os.access(path if path.exists() else folder, os.W_OK):
            raise InputError(f"{path}: no permission to write there")


def check_not_input(path: Path, inputs: Iterable[Path]) -> None:
    """Not even --force may write over a file that is being read, under any of its names."""
    for source in inputs:
        with suppress(OSError):  # one that is missing is nothing to lose
            if path != STANDARD_OUTPUT and path.is_file() and path.samefile(source):
                raise InputError(f"{path}: this is one of the inputs; write to another file")


def write_whole(path: Path, content: str | bytes | Iterator[str], force: bool) -> None:
    """A long text can be given in pieces, so that it is never all in memory."""
    check_writable(path, force)
    given = [content] if isinstance(content, str | bytes) else content
    pieces = (piece.encode() if isinstance(piece, str) else piece for piece in given)
    if path == STANDARD_OUTPUT:
        for piece in pieces:
            _print(piece)
        return
    with explaining_failure(path):
        if path.exists() and not path.is_file():  # a pipe or a device
            with path.open("wb") as file:
                file.writelines(pieces)
            return
        target = path.resolve()
        partial = target.with_name(f".olg-{secrets.token_hex(6)}.part")
        try:
            with partial.open("xb") as file:
                file.writelines(pieces)
                file.flush()
                sync_file(file.fileno())
            if target.exists():
                partial.chmod(target.stat().st_mode)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def spare_recordings(name: str) -> list[Path]:
    """Unused names for a recording: here, at home, and in the temporary folder."""
    folders = [Path(), expanded("~")]
    with suppress(OSError):  # none has room
        folders.append(Path(tempfile.gettempdir()))
    writable = [folder for folder in folders if os.access(folder, os.W_OK)]
    return [_unused_path(folder, name) for folder in writable or [Path()]]


def _unused_path(folder: Path, name: str) -> Path:
    stems = chain([name], (f"{name}-{number}" for number in count(2)))
    paths = (folder / f"{stem}.jsonl" for stem in stems)
    return next(path for path in paths if not os.path.lexists(path))


def in_any_of(paths: Sequence[Path], save: Callable[[Path], str]) -> str:
    """Save in the first of these that takes it. If none does, raise the first one's error."""
    failures = []
    for path in paths:
        try:
            return save(path)
        except InputError as error:
            failures.append(error)
    raise failures[0]


def write_csv(path: Path, rows: Iterable[Sequence[object]], force: bool) -> None:
    write_whole(path, map(csv_text, batches(rows)), force)


def written_to(what: str, path: Path) -> str:
    return f"{what} written to {'standard output' if path == STANDARD_OUTPUT else path}"


def _print(data: bytes) -> None:
    """Files are UTF-8 in any locale. A terminal must not be sent a name's control codes."""
    if sys.stdout.isatty():
        data = "\n".join(map(printable, data.decode().split("\n"))).encode()
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.flush()


class WrittenFiles:
    """The files that this run wrote and nobody has changed since. It may write those again."""

    def __init__(self) -> None:
        self._stamps: set[tuple[int, ...] | None] = set()

    def add(self, path: Path) -> None:
        self._stamps.add(_stamp(path))

    def __contains__(self, path: Path) -> bool:
        stamp = _stamp(path)
        return stamp is not None and stamp in self._stamps


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
