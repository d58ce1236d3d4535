"""Unpacking gzip, bz2, xz and zip, all under one limit on size."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import PurePosixPath
from typing import NamedTuple

from tui_olg.base.errors import InputError
from tui_olg.base.progress import report
from tui_olg.base.text import listed

CHUNK = 2**24
PACKED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
ZIP_MARK = b"PK\x03\x04"
# By the module that opens each. It is imported on demand, as some builds of Python lack one.
STREAMS = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P)", "lzma": rb"\xfd7zXZ"}
# Zip files that are formats of their own: numpy's, workbooks, and PyTorch's.
_DOCUMENT_PART = re.compile(r"\[Content_Types\]\.xml|mimetype|[^/]*\.npy|.*/data\.pkl")
_CLUTTER = re.compile(r"(?i)__MACOSX/.*|(.*/)?(\.[^/]*|readme[^/]*|licen[cs]e[^/]*|)")


class Unpacked(NamedTuple):
    """`name` is the file's within a zip. `members` lists a zip that is a format of its own."""

    data: bytes
    name: str = ""
    members: tuple[str, ...] = ()


def read_within(limit: int, name: str, read: Callable[[int], bytes]) -> bytes:
    chunks, size = [], 0
    while chunk := read(CHUNK):
        report("reading")
        chunks.append(chunk)
        size += len(chunk)
        _check_size(limit, name, size)
    return b"".join(chunks)


def unpack(limit: int, name: str, data: bytes) -> Unpacked:
    """A stream is taken off first, then a zip, then a stream within the zip."""
    data = _unstream(limit, name, data)
    if not data.startswith(ZIP_MARK):
        return Unpacked(data)
    inner = _unzip(limit, name, data)
    return inner._replace(data=_unstream(limit, name, inner.data))


def plain_name(name: str) -> str:
    """A file's name without the suffix of its packing."""
    return name.rpartition(".")[0] if name.lower().endswith(PACKED_SUFFIXES) else name


def _unstream(limit: int, name: str, data: bytes) -> bytes:
    for module, mark in STREAMS.items():
        if re.match(mark, data):
            guarded = _explaining_damage(name, module.replace("lzma", "xz"))
            stream = guarded(import_module)(module).open(io.BytesIO(data))
            return read_within(limit, name, guarded(stream.read))
    return data


def _unzip(limit: int, name: str, data: bytes) -> Unpacked:
    import zipfile

    guarded = _explaining_damage(name, "zip")
    archive = guarded(zipfile.ZipFile)(io.BytesIO(data))
    # zipfile yields no more of a member than its stated size.
    _check_size(limit, name, sum(member.file_size for member in archive.infolist()))
    files = [member for member in archive.namelist() if not _CLUTTER.fullmatch(member)]
    if any(map(_DOCUMENT_PART.fullmatch, files)):
        return Unpacked(data, members=tuple(files))
    if len(files) != 1:
        held = listed(files) or "no data"
        raise InputError(f"{name}: the zip holds {held}; unpack it, and name one file")
    stream = guarded(archive.open)(files[0])
    return Unpacked(read_within(limit, name, guarded(stream.read)), PurePosixPath(files[0]).name)


def _check_size(limit: int, name: str, size: int) -> None:
    if size > limit:
        raise InputError(f"{name}: larger than the limit of {limit >> 20:,} MiB unpacked")


@contextmanager
def _explaining_damage(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except Exception:  # each decompressor has errors of its own
        raise InputError(
            f"{name}: the {kind} data is truncated, damaged or locked; download it again, "
            "or unpack it with another program"
        ) from None
