"""Recordings: a header line, then one event a line. docs/recordings.md is the specification."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted

VERSION = 1
OPENING = b'{"type": "recording"'
RUN, LABELLING = "run", "labelling"

Line = tuple[int, Any]
Parsed = TypeVar("Parsed")

# For each type of event: the fields that it needs, then those that it may have.
EVENT_FIELDS = {
    "trial": (("vertex", "label"), ("prediction", "score", "active", "spot_check")),
    "ask": (("vertex",), ("spot_check",)),
    "skip": (("vertex",), ()),
    "correction": (("vertex", "label"), ()),
    "class": (("label",), ()),
    "undo": ((), ()),
    "settings": (("settings",), ()),
}
FIELD_TYPES: dict[str, type | tuple[type, ...]] = {
    "vertex": str,
    "label": str,
    "prediction": str,
    "score": (int, float),
    "active": bool,
    "spot_check": bool,
    "settings": dict,
    "kind": str,
    "graph": dict,
    "reading": dict,
    "classes": list,
    "labels": dict,
    "vertex_rows": str,
    "fingerprint": str,
    "vertices": int,
    "edges": int,
    "bundled": str,
    "path": str,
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
    kind: str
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

    def line(self) -> str:
        needed, optional = EVENT_FIELDS[self.type]
        parts = {name: getattr(self, name) for name in ("type", *needed, *optional)}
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
    header = _parsed(name, records[0], _header)
    events = [_parsed(name, record, _event) for record in records[1:]]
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


def _parsed(name: str, line: Line, parse: Callable[[Any], Parsed]) -> Parsed:
    number, record = line
    try:
        return parse(record)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}, line {number}: the recording is damaged: {error}") from None


def _check_version(name: str, record: Any) -> None:
    version = record.get("version") if isinstance(record, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{name}: this is not an olg recording; its first line has no version")
    if version > VERSION:
        raise InputError(
            f"{name}: the recording is in format version {version}, which is newer than the "
            f"{VERSION} that this olg reads; upgrade olg"
        )


def _checked(record: Any, needed: Iterable[str], optional: Iterable[str]) -> dict[str, Any]:
    """The named fields, each of its type. Other fields are ignored."""
    if not isinstance(record, dict):
        raise TypeError("expected a JSON object")
    present = [*needed, *(name for name in optional if record.get(name) is not None)]
    for name in present:
        if not isinstance(record.get(name), FIELD_TYPES[name]):
            raise TypeError(f"{quoted(name)} is missing or of the wrong type")
    return {name: record[name] for name in present}


def _header(record: Any) -> Header:
    needed = "kind", "graph", "reading", "settings", "classes", "labels"
    parts = _checked(record, needed, ("vertex_rows",))
    stamp = _checked(parts.pop("graph"), ("fingerprint", "vertices", "edges"), ("bundled", "path"))
    if not all(isinstance(name, str) for name in [*parts["classes"], *parts["labels"].values()]):
        raise TypeError("a class is not a string")
    if parts["kind"] not in (RUN, LABELLING):
        raise ValueError(f"no recording is of the kind {quoted(parts['kind'])}")
    return Header(graph=GraphStamp(**stamp), **parts)


def _event(record: Any) -> Event:
    kind = record.get("type") if isinstance(record, dict) else None
    if not isinstance(kind, str) or kind not in EVENT_FIELDS:
        raise ValueError(f"no event is of the type {quoted(kind)}")
    return Event(kind, **_checked(record, *EVENT_FIELDS[kind]))
