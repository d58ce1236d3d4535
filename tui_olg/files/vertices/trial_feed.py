"""A list of trials that is read as it grows, as `tail -F` reads a file, or from a pipe."""

import codecs
import io
import os
import re
import select
import stat
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tui_olg.base.errors import InputError
from tui_olg.base.messages import ReadingNote
from tui_olg.files.bytes.recognition import is_recording
from tui_olg.files.bytes.source import PACKED_SUFFIXES, LineError, Source
from tui_olg.files.description import Layout
from tui_olg.files.questions import AmbiguousFile, settled
from tui_olg.files.tables.rows import is_data
from tui_olg.files.tables.table import Table, cut_table
from tui_olg.files.vertices.trials import TrialList, TrialReader, TrialRows

SAMPLE = 1000  # lines, which settle the layout
MOST_BAD_AT_FIRST = 50  # rows, after which the file is no list of trials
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


class TrialFeed:
    """The `first` usable rows settle layout and columns. Rows that do not fit are skipped."""

    def __init__(self, name: str, reader: TrialReader) -> None:
        self.name = name
        self.first: TrialList | None = None
        self.skipped: list[str] = []  # each row's line and cause
        self.notes: dict[str, ReadingNote] = {}  # one of each kind
        self.why_none = InputError(f"{name}: there are no trials")
        # A name that is nearly a vertex's is a bad row here, and no reason to ask.
        reading = reader.reading
        reading = replace(reading, encoding=None, merge_names=bool(reading.merge_names))
        self._reader = replace(reader, reading=reading, skipping=True)
        self._waiting: list[str] = []
        self._heading_lines: set[str] = set()

    def add(self, lines: list[str], first_line: int) -> TrialRows:
        """A header is passed over when it comes again, as it does after a rotation."""
        lines = [line.removeprefix("\ufeff") for line in lines]
        if self.first is None:
            self._waiting += lines
            self.first = self._settle(self._waiting[:SAMPLE])
            if self.first is None:
                rows = (line for line in self._waiting if is_data(line) and re.search(r"\w", line))
                bad = len(list(rows)) - 1  # one may be a header
                if bad > MOST_BAD_AT_FIRST:
                    raise self.why_none
                self.skipped = [str(self.why_none).removeprefix(self.name).lstrip(",: ")] * bad
                return TrialRows.none()
            lines, first_line, self.skipped = self._waiting, 1, []
        lines = ["" if line in self._heading_lines else line for line in lines]
        return self._read(self.first, lines, first_line)

    def _source(self, lines: list[str]) -> Source:
        """Bytes that could not be decoded become a NUL, which is refused as not being text."""
        return Source(self.name, "\n".join(lines).replace("\ufffd", "\0").encode())

    def _settle(self, lines: list[str]) -> TrialList | None:
        if is_recording(self._source(lines).data):
            raise InputError(f"{self.name}: this is a recording, not a list of rows")
        for attempt in range(MOST_BAD_AT_FIRST):
            try:
                read = self._read_first(self._source(lines))
            except AmbiguousFile:
                raise
            except InputError as error:
                self.why_none = self.why_none if attempt else error
                if not isinstance(error, LineError):
                    return None
                lines[error.line - 1] = ""
            else:
                self._heading_lines = set(filter(is_data, lines[: read.table.lines[0] - 1]))
                return read
        return None

    def _read_first(self, source: Source) -> TrialList:
        reader, notes = self._reader, list[ReadingNote]()
        read = settled(reader.read, source, reader.reading, notes, may_keep=False)  # it grows
        self._reader = replace(reader, reading=read.reading)  # with the answers, for later rows
        self._keep(notes + read.notes)
        return read

    def _read(self, first: TrialList, lines: list[str], first_line: int) -> TrialRows:
        """Lines that cannot be read together are read by halves."""
        if not any(lines):
            return TrialRows.none()
        try:
            read = self._trials_like(first, self._table(first.table, lines, first_line))
        except InputError as error:
            if half := len(lines) // 2:
                rows = self._read(first, lines[:half], first_line)
                rows.extend(self._read(first, lines[half:], first_line + half))
                return rows
            self.skipped.append(f"line {first_line}: {getattr(error, 'cause', error)}")
            return TrialRows.none()
        self.skipped += (f"line {error.line}: {error.cause}" for error in read.skipped)
        self._keep(read.notes)
        return read.rows

    def _keep(self, notes: list[ReadingNote]) -> None:
        for note in notes:
            self.notes.setdefault(re.sub(r"line \d+", "", note), note)

    def _table(self, like: Table, lines: list[str], first_line: int) -> Table:
        """Under a made-up header, which holds the rows to the right width."""
        headings = [column.heading for column in like.columns]
        if headings == [None]:  # a lone vertex may have a class later
            headings.append(None)
        layout = Layout(like.layout.delimiter, remarks=like.layout.remarks)
        source = self._source([layout.delimiter.join("x" * len(headings)), *lines])
        table = cut_table(source, layout, self._reader.known, lone_names=True).table(header=True)
        pairs = zip(table.columns, headings, strict=False)
        columns = [replace(column, heading=heading) for column, heading in pairs]
        return replace(table, columns=columns, lines=[row + first_line - 2 for row in table.lines])

    def _trials_like(self, first: TrialList, table: Table) -> TrialList:
        naming, classing, *others = (
            column and table.columns[column.position]
            for column in (first.vertex_column, first.class_column, *first.other_columns)
        )
        if len(table.columns) > len(first.table.columns):
            classing = table.columns[-1]
        assert naming is not None
        return self._reader.trials_in(table, naming, classing, list(filter(None, others)))
