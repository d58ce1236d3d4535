"""A file's bytes, unpacked and within limits, and their text."""

from __future__ import annotations

import codecs
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from tui_olg.base.errors import InputError
from tui_olg.base.memory import require_memory
from tui_olg.files import packing
from tui_olg.files.unread_formats import binary_kind, not_data

LARGEST_FILE = 2**30
LONGEST_LINE = 2**20
MEMORY_PER_BYTE = 20
STANDARD_INPUT = "standard input"


@dataclass(frozen=True)
class Source:
    """`members` are the parts of a workbook or a .npz. `inner_name` is a zipped file's own name.

    `sheet` names the worksheet that `data` was written out from, as CSV in UTF-8.
    """

    name: str
    data: bytes
    members: tuple[str, ...] = ()
    inner_name: str = ""
    sheet: str | None = None

    @classmethod
    def open(cls, path: Path) -> Source:
        try:
            with path.open("rb") as file:
                return cls.unpack(str(path), file)
        except IsADirectoryError:
            raise InputError(f"{path}: this is a folder; name a file in it") from None
        except OSError as error:
            raise InputError(f"{path}: {error.strerror or error}") from None

    @classmethod
    def unpack(cls, name: str, stream: BinaryIO) -> Source:
        packed = packing.read_within(LARGEST_FILE, name, stream.read)
        data, inner_name, members = packing.unpack(LARGEST_FILE, name, packed)
        if data and data is packed and name.lower().endswith(".gz"):
            kind = not_data(data) or "plain; if it has been unpacked, drop .gz from its name"
            raise InputError(f"{name}: not a gzip file. It is {kind}")
        if foreign := not_data(data):
            raise InputError(f"{name}: this is {foreign}")
        if not data or data.isspace():
            raise InputError(f"{name}: the file is empty")
        return cls(name, data, members, inner_name)

    @property
    def suffix(self) -> str:
        return Path(packing.plain_name(self.inner_name or self.name).lower()).suffix

    def text(self, encoding: str | None) -> str:
        """The text, with every line ending in a line feed."""
        encoding = None if self.sheet else encoding
        try:
            text = self.data.decode(encoding or "utf-8").removeprefix("\ufeff")
        except UnicodeError as error:
            line = self.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise self._not_text(f"not {encoding or 'UTF-8'} text", line) from None
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        text = text.replace("\n\ufeff", "\n")  # files joined end to end keep their BOMs
        if (nul := text.find("\0")) >= 0:
            raise self._not_text("a NUL byte", text.count("\n", 0, nul) + 1)
        return text

    def _not_text(self, cause: str, line: int) -> InputError:
        """Offer --encoding only for a file that may be text."""
        if kind := binary_kind(self.data, self.members):
            return self.error(f"this is {kind}")
        if b"\0" not in self.data:
            return self.error(f"{cause}; name its encoding, such as --encoding cp1252", line)
        if self.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            wide = "utf-32" if self.data.startswith(codecs.BOM_UTF32_LE) else "utf-16"
            return self.error(f"{cause}; add --encoding {wide}", line)
        for encoding in ("utf-16-le", "utf-16-be"):
            start = self.data[:400].decode(encoding, errors="replace")
            if "\n" in start and "".join(start.split()).isprintable() and "\ufffd" not in start:
                return self.error(f"{cause}; add --encoding {encoding}", line)
        return self.error(f"{cause}: the file is binary, or damaged; save its table as CSV", line)

    def lines_text(self, encoding: str | None, long_lines: bool = False) -> str:
        """`text` for the formats that go line by line, where a huge line is a sign of trouble."""
        text = self.text(encoding)
        start = 0
        while len(text) - start > LONGEST_LINE and not long_lines:
            end = text.rfind("\n", start, start + LONGEST_LINE + 1)
            if end < 0:
                cause = f"the line is longer than the limit of {LONGEST_LINE:,} characters"
                raise self.error(cause, text.count("\n", 0, start) + 1)
            start = end + 1
        require_memory(MEMORY_PER_BYTE * len(text), f"reading {self.name}", "use a part of it")
        return text

    def error(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {cause}")

    def unreadable(self, kind: str, error: Exception) -> InputError:
        """What to say when a library's parser gives up."""
        if isinstance(error, InputError):
            return error
        cause = str(error).partition("\n")[0][:160]
        return self.error(f"not readable as {kind}, perhaps truncated: {cause}")
