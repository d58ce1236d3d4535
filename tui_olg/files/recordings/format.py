"""Recordings: a header line, then one event a line. docs/recordings.md is the specification."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final, Literal, TypeVar

import msgspec

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted

VERSION = 1
OPENING = b'{"type": "recording"'
RUN: Final = "run"
LABELLING: Final = "labelling"
Kind = Literal["run", "labelling"]

Line = tuple[int, Any]
Parsed = TypeVar("Parsed")

EVENT_FIELDS = {
    "trial": ("vertex", "label", "prediction", "score", "active", "spot_check"),
    "ask": ("vertex", "spot_check"),
    "skip": ("vertex",),
    "correction": ("vertex", "label"),
    "class": ("label",),
    "undo": (),
    "settings": ("settings",),
}


@dataclass(frozen=True)
class GraphStamp:
    fingerprint: str
    vertices: int
    edges: int
    bundled: str | None = None
    path: str | None = None


@dataclass(frozen=True)
class Header:
    kind: Kind
    graph: GraphStamp
    reading: Mapping[str, Any]
    settings: Mapping[str, Any]
    classes: list[str]
    labels: dict[str, str]
    vertex_rows: str | None = None

    def line(self) -> str:
        parts = {**vars(self), "graph": vars(self.graph)}
        return json.dumps({"type": "recording", "version": VERSION, **parts}) + "\n"


@dataclass(frozen=True, slots=True)
class Event:
    type: str
    vertex: str = ""
    label: str = ""
    prediction: str | None = None
    score: float | None = None
    active: bool = False
    spot_check: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.type not in EVENT_FIELDS:
            raise ValueError(f"no event is of the type {quoted(self.type)}")
        for name in {"vertex", "label"}.intersection(EVENT_FIELDS[self.type]):
            if not getattr(self, name) and self.type != "ask":
                raise ValueError(f"{quoted(name)} is missing")

    def line(self) -> str:
        parts = {name: getattr(self, name) for name in ("type", *EVENT_FIELDS[self.type])}
        if not self.spot_check:
            parts.pop("spot_check", None)
        return json.dumps(parts, allow_nan=False) + "\n"


@dataclass(frozen=True)
class Recording:
    """`whole_bytes` is where the last whole line ends; anything after it was torn."""

    header: Header
    events: list[Event]
    whole_bytes: int
    torn: bool


def recording_text(header: Header, events: Iterable[Event]) -> str:
    return header.line() + "".join(event.line() for event in events)


def is_recording(data: bytes) -> bool:
    """Whether it starts with a JSON object. No list of vertices does."""
    return data[:100].lstrip(b"\xef\xbb\xbf \t\r\n").replace(b" ", b"").startswith((b'{"', b"{\n"))


def holds_answers(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(200)
    return is_recording(start) and f'"kind":"{LABELLING}"'.encode() in start.replace(b" ", b"")


def parse_recording(name: str, data: bytes) -> Recording:
    records, whole_bytes = _read_lines(name, data)
    if not records:
        raise InputError(f"{name}: this is not an olg recording; it is blank")
    header = _parsed(name, records[0], Header)
    events = [_parsed(name, record, Event) for record in records[1:]]
    return Recording(header, events, whole_bytes, torn=whole_bytes < len(data))


def _read_lines(name: str, data: bytes) -> tuple[list[Line], int]:
    """Each line's number and JSON value, and where the last whole line ends."""
    lines = data.splitlines(keepends=True)
    records: list[Line] = []
    whole_bytes = 0
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                records.append((number, json.loads(line)))
        except (ValueError, RecursionError):
            # A line with its brace and its line end was written whole, and spoilt by an edit.
            was_whole = line.endswith(b"\n") and b"}" in line
            if number == len(lines) and records and not was_whole:
                break
            cause = "the line is damaged" if records else "this is not an olg recording"
            raise InputError(f"{name}, line {number}: {cause} (not one JSON object)") from None
        whole_bytes += len(line)
        if len(records) == 1:  # at once, as a newer version's later lines may be anything
            _check_version(name, records[0][1])
    return records, whole_bytes


def _check_version(name: str, record: Any) -> None:
    version = record.get("version") if isinstance(record, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{name}: this is not an olg recording; its first line has no version")
    if version > VERSION:
        raise InputError(
            f"{name}: the recording is in format version {version}, which is newer than the "
            f"{VERSION} that this olg reads; upgrade olg"
        )


def _parsed(name: str, line: Line, kind: type[Parsed]) -> Parsed:
    """Unknown keys are ignored."""
    number, record = line
    try:
        return msgspec.convert(record, kind)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "'").replace("`", "'")
        raise InputError(f"{name}, line {number}: the recording is damaged: {cause}") from None
