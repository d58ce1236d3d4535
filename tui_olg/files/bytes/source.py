"""A file's bytes, unpacked and within limits, and their text."""

from __future__ import annotations

import io
import re
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import IO, Any, BinaryIO, TypeVar

from tui_olg.base.errors import InputError
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Flag, Message, Part
from tui_olg.base.progress import interruptibly, report
from tui_olg.base.text import listed
from tui_olg.files.bytes.unread_formats import binary_kind, not_data

Result = TypeVar("Result")

STANDARD_INPUT = "standard input"
LARGEST_FILE, CHUNK = 2**30, 2**22
MEMORY_PER_BYTE = 20
XML_PACKING = 100  # real graphs and sheets pack about twentyfold
PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
# By the module that opens each. It is imported on demand, as some builds of Python lack one.
_STREAMS = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P)", "lzma": rb"\xfd7zXZ"}
# Zip files that are formats of their own: numpy's, workbooks, and PyTorch's.
_DOCUMENT_PART = re.compile(r"\[Content_Types\]\.xml|mimetype|[^/]*\.npy|.*/data\.pkl")
_CLUTTER = re.compile(r"(?i)__MACOSX/.*|(.*/)?(\.[^/]*|readme[^/]*|licen[cs]e[^/]*|)")


class LineError(InputError):
    def __init__(self, file: str, line: int, cause: Message) -> None:
        super().__init__(f"{file}, line {line}: ", cause)
        self.file, self.line, self.cause = file, line, cause

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.file, self.line, self.cause)


@dataclass(frozen=True)
class Source:
    """`members` are the parts of a workbook or a .npz. `inner_name` is a zipped file's own name.

    `sheet` names the worksheet that `data` was written out from, as CSV in UTF-8. `uncalculated`
    gives, for each of its columns, the first line with a formula that has no value.
    """

    name: str
    data: bytes
    members: tuple[str, ...] = ()
    inner_name: str = ""
    sheet: str | None = None
    uncalculated: Mapping[int, int] = field(default_factory=dict)
    _parsed: dict[Hashable, Any] = field(default_factory=dict, init=False, compare=False)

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
        packed = _read(name, stream.read)
        source = cls(name, _unstream(name, packed))
        if source.data.startswith(b"PK\x03\x04"):
            source = _unzip(source)
        data = source.data
        was_plain = data is packed
        if data and was_plain and name.lower().endswith(".gz"):
            kind = not_data(data) or "plain; if it has been unpacked, drop .gz from its name"
            raise source.error(f"not a gzip file. It is {kind}")
        if foreign := not_data(data):
            raise source.error(f"this is {foreign}")
        if not data or data.isspace():
            raise source.error("the file is empty")
        return source

    @property
    def suffix(self) -> str:
        return Path(plain_name(self.inner_name or self.name).lower()).suffix

    @property
    def title(self) -> str:
        return Path(self.name).name

    def once(self, key: Hashable, parse: Callable[[], Result]) -> Result:
        """Keep a parse, so that looking at a file and then reading it costs no more than one."""
        if key not in self._parsed:
            self._parsed[key] = parse()
        return self._parsed[key]  # type: ignore[no-any-return]

    def forget(self) -> None:
        """Drop the parses, which are many times the size of the file."""
        for parse in self._parsed.values():
            if isinstance(parse, Source):
                parse.forget()
        self._parsed.clear()

    def text(self, encoding: str | None) -> str:
        """The text, with every line ending in a line feed."""
        if self.sheet:  # which olg wrote out itself
            encoding = None
        return self.once(("text", encoding), lambda: self._decode(encoding))

    def _decode(self, encoding: str | None) -> str:
        require_memory(MEMORY_PER_BYTE * len(self.data), f"reading {self.name}", "use a part of it")
        try:
            text = self.data.decode(encoding or "utf-8").removeprefix("\ufeff")
        except UnicodeError as error:
            line = self.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise self._not_text(encoding, line) from None
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        text = text.replace("\n\ufeff", "\n")  # files joined end to end keep their BOMs
        if (nul := text.find("\0")) >= 0:
            raise self._not_text(encoding, text.count("\n", 0, nul) + 1)
        return text

    def _not_text(self, encoding: str | None, line: int) -> InputError:
        if kind := binary_kind(self.data, self.members):
            return self.error(f"this is {kind}")
        return self.error(
            f"this is binary, or not {encoding or 'UTF-8'} text; name its encoding with ",
            Flag("encoding", placeholder="NAME"),
            ", such as cp1252 or utf-16",
            line=line,
        )

    def refuse_uncalculated(self, columns: Iterable[int]) -> None:
        if lines := [self.uncalculated[at] for at in columns if at in self.uncalculated]:
            advice = "open the workbook in a spreadsheet program, and save it"
            raise self.error(f"a formula was never calculated; {advice}", line=min(lines))

    def error(self, *cause: Part, line: int | None = None) -> InputError:
        if line:
            return LineError(self.name, line, Message(*cause))
        return InputError(f"{self.name}: ", *cause)

    def parsed(self, kind: str, parse: Callable[[], Result], key: Hashable = None) -> Result:
        """What a library makes of the file as `kind`, which it parses only once for each `key`."""

        def guarded() -> Result:
            try:
                with warnings.catch_warnings(action="ignore"):
                    return parse()
            except InputError:
                raise
            except Exception as error:  # a parser raises whatever the bad input runs into
                raise self.unreadable(kind, error) from None

        return self.once((kind, key), lambda: interruptibly("reading", guarded))

    def unreadable(self, kind: str, error: Exception) -> InputError:
        """What to say when a library's parser gives up."""
        cause = str(error).partition("\n")[0][:160]
        return self.error(f"not readable as {kind}, perhaps truncated: {cause}")


def plain_name(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(PACKED_SUFFIXES) else name


def _read(name: str, read: Callable[[int], bytes], packed_size: int = LARGEST_FILE) -> bytes:
    chunks, size = [], 0
    while chunk := read(CHUNK):
        report("reading")
        chunks.append(chunk)
        size += len(chunk)
        _check_size(name, size)
        is_xml = b"<" in chunks[0][:4]
        if is_xml:
            _check_xml_size(name, size, packed_size)
    return b"".join(chunks)


def _read_packed(name: str, stream: IO[bytes], kind: str, packed_size: int) -> bytes:
    def read(size: int) -> bytes:
        with _explaining_damage(name, kind):
            return stream.read(size)

    return _read(name, read, packed_size)


def _unstream(name: str, data: bytes) -> bytes:
    for module, mark in _STREAMS.items():
        if re.match(mark, data):
            kind = "xz" if module == "lzma" else module
            with _explaining_damage(name, kind):
                stream = import_module(module).open(io.BytesIO(data))
            return _read_packed(name, stream, kind, len(data))
    return data


def _unzip(source: Source) -> Source:
    import zipfile

    name = source.name
    with _explaining_damage(name, "zip"):
        archive = zipfile.ZipFile(io.BytesIO(source.data))
    # zipfile yields no more of a member than its stated size.
    _check_size(name, sum(member.file_size for member in archive.infolist()))
    files = [member for member in archive.namelist() if not _CLUTTER.fullmatch(member)]
    if any(map(_DOCUMENT_PART.fullmatch, files)):
        parts = (member for member in archive.infolist() if not member.filename.endswith(".npy"))
        _check_xml_size(name, sum(part.file_size for part in parts), len(source.data))
        return Source(name, source.data, tuple(files))
    if len(files) != 1:
        held = listed(files) or "no data"
        raise source.error(f"the zip holds {held}; unpack it, and name one file")
    with _explaining_damage(name, "zip"):
        stream = archive.open(files[0])
    data = _read_packed(name, stream, "zip", len(source.data))
    return Source(name, _unstream(name, data), inner_name=PurePosixPath(files[0]).name)


def _check_size(name: str, size: int) -> None:
    if size > LARGEST_FILE:
        raise InputError(f"{name}: larger than the limit of {LARGEST_FILE >> 20:,} MiB unpacked")


def _check_xml_size(name: str, size: int, packed_size: int) -> None:
    if size > max(CHUNK, XML_PACKING * packed_size):
        raise InputError(
            f"{name}: its XML unpacks to more than the limit of {XML_PACKING} times its size; "
            "if you trust it, unpack it, or save its sheet as CSV"
        )


@contextmanager
def _explaining_damage(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except Exception:  # each decompressor has errors of its own
        raise InputError(
            f"{name}: the {kind} data is truncated, damaged or locked; download it again, "
            "or unpack it with another program"
        ) from None
