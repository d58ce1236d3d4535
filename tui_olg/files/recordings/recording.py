"""A recording's lines, a header and then events, and reading them back.

docs/recordings.md is the specification.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any, Final, Literal, TypeVar

import msgspec

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.files.tables.log_columns import Cells, LogColumns
from tui_olg.graph.edits import NO_EDITS, Edits

VERSION = 3
OPENING = b'{"type": "recording"'
RUN: Final = "run"
LABELLING: Final = "labelling"
Kind = Literal["run", "labelling"]
Chosen = Literal["", "vertex", "label"]  # what the user decided in a trial, if anything
Parsed = TypeVar("Parsed")

TRIAL_EXTRAS = ("spot_check", "chosen", "cells", "unedited")
EVENT_FIELDS = {
    "trial": ("vertex", "label", "prediction", "score", "active", *TRIAL_EXTRAS),
    "ask": ("vertex", "spot_check"),
    "skip": ("vertex",),
    "correction": ("vertex", "label"),
    "class": ("label",),
    "undo": (),
    "settings": ("settings",),
    "note": ("text", "view"),
    "batch": ("events", "sources"),
    "graph": ("graph", "reading", "vertex_rows", "features"),
    "version": ("version",),
}
NEEDED_FIELDS = {
    "trial": ("vertex", "label"),
    "skip": ("vertex",),
    "correction": ("vertex", "label"),
    "class": ("label",),
    "graph": ("graph",),
}
LEFT_OUT_IF_EMPTY = (*TRIAL_EXTRAS, "view", "sources")


@dataclass(frozen=True)
class GraphStamp:
    """A labelling keeps the vertices' `names`, to tell what came and went if its graph changes.

    A run on a small graph keeps those and its `links`: two places among the names, and a weight.
    """

    fingerprint: str
    vertices: int
    edges: int
    bundled: str | None = None
    path: str | None = None
    names: list[str] | None = None
    links: list[tuple[int, int, float]] | None = None


@dataclass(frozen=True)
class FeatureStamp:
    fingerprint: str
    path: str | None = None


@dataclass(frozen=True)
class View:
    """What was on screen with a note. `enlarged` names a pane, if one filled the screen."""

    settings: Mapping[str, Any] = field(default_factory=dict)
    against: str | None = None
    edits: Edits = NO_EDITS
    shading: str | None = None
    enlarged: str | None = None


@dataclass(frozen=True)
class Header:
    kind: Kind
    graph: GraphStamp
    reading: Mapping[str, Any]
    settings: Mapping[str, Any]
    classes: list[str]
    labels: dict[str, str]
    vertex_rows: str | None = None
    features: FeatureStamp | None = None
    revisions: dict[str, int] = field(default_factory=dict)  # of the learners, where not 0
    edits: Edits = NO_EDITS
    columns: LogColumns | None = None
    sources: list[str] | None = None  # the files that it came from; release 0.3 named none
    version: int = VERSION

    def line(self) -> str:
        return _line({"type": "recording", "version": self.version, **vars(self)})


class Event(msgspec.Struct, frozen=True, gc=False):
    """No dataclass, as msgspec makes a million of its own kind several times as fast."""

    type: str
    vertex: str = ""
    label: str = ""
    prediction: str | None = None
    score: float | None = None
    active: bool = False
    spot_check: bool = False
    settings: Mapping[str, Any] = msgspec.field(default_factory=dict)
    chosen: Chosen = ""
    text: str = ""
    view: View | None = None
    events: tuple[Event, ...] = ()
    sources: tuple[str, ...] = ()  # the file that a batch of known labels came from
    graph: GraphStamp | None = None
    reading: Mapping[str, Any] = msgspec.field(default_factory=dict)
    vertex_rows: str | None = None
    features: FeatureStamp | None = None
    version: int = 0
    cells: Cells = ()
    unedited: str = ""  # the label that a log gave the trial, where an edit replaces it

    def __post_init__(self) -> None:
        if self.type not in EVENT_FIELDS:
            raise ValueError(f"no event is of the type {quoted(self.type)}")
        for name in NEEDED_FIELDS.get(self.type, ()):
            if not getattr(self, name):
                raise ValueError(f"{quoted(name)} is missing")
        if self.events and any(part.type not in ("trial", "correction") for part in self.events):
            raise ValueError("a batch holds only trials and corrections")

    @property
    def parts(self) -> tuple[Event, ...]:
        """A batch's events, or else this one alone."""
        return self.events or (self,)

    def updated(self, **changes: Any) -> Event:
        return msgspec.structs.replace(self, **changes)

    def as_json(self) -> dict[str, Any]:
        return _written((name, getattr(self, name)) for name in ("type", *EVENT_FIELDS[self.type]))

    def line(self) -> str:
        return _line(self.as_json())


def _written(fields: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {name: part for name, part in fields if part or name not in LEFT_OUT_IF_EMPTY}


def _line(parts: Mapping[str, Any]) -> str:
    def nested(part: object) -> dict[str, Any]:
        return part.as_json() if isinstance(part, Event) else vars(part)

    return json.dumps(parts, allow_nan=False, default=nested) + "\n"


def trial_lines(**columns: Sequence[Any]) -> str:
    """What `Event.line` gives for each of some trials, but quicker. A column is a field's."""
    names = ["type", *(name for name in EVENT_FIELDS["trial"] if name in columns)]
    rows = zip(repeat("trial"), *(columns[name] for name in names[1:]))
    array = json.dumps([_written(zip(names, row, strict=True)) for row in rows], allow_nan=False)
    # No text can look like the end of a trial and the start of the next: its quotes are escaped.
    return array[1:-1].replace('}, {"type": ', '}\n{"type": ') + "\n"


@dataclass(frozen=True)
class Recording:
    """`header` describes the graph as it last was. What follows `whole_bytes` was torn."""

    name: str
    header: Header
    events: list[Event]
    whole_bytes: int
    torn: bool

    @property
    def version(self) -> int:
        return max([self.header.version, *(event.version for event in self.events)])

    @property
    def graph_changed(self) -> bool:
        return any(event.type == "graph" for event in self.events)


def parse_recording(name: str, data: bytes) -> Recording:
    header: Header | None = None
    events, whole_bytes = [], 0
    for number, line in enumerate(data.splitlines(keepends=True), 1):
        if line.isspace():
            whole_bytes += len(line)
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            is_last = whole_bytes + len(line) == len(data)
            # A line with its brace and its line end was written whole, and spoilt by an edit.
            was_whole = line.endswith(b"\n") and b"}" in line
            if header and is_last and not was_whole:
                break
            cause = "the line is damaged" if header else "this is not an olg recording"
            raise InputError(f"{name}, line {number}: {cause} (not one JSON object)") from None
        whole_bytes += len(line)
        if header is None or (isinstance(record, dict) and record.get("type") == "version"):
            _check_version(name, record)  # at once, as a newer version's lines may be anything
        if header is None:
            header = _parsed(name, number, record, Header)
        else:
            events.append(_parsed(name, number, record, Event))
    if header is None:
        raise InputError(f"{name}: this is not an olg recording; it is blank")
    for event in events:
        if event.graph:
            header = replace(header, **{key: getattr(event, key) for key in EVENT_FIELDS["graph"]})
    return Recording(name, header, events, whole_bytes, torn=whole_bytes < len(data))


def _check_version(name: str, record: Any) -> None:
    version = record.get("version") if isinstance(record, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{name}: this is not an olg recording; its first line has no version")
    if version > VERSION:
        raise InputError(
            f"{name}: the recording is in format version {version}, which is newer than the "
            f"{VERSION} that this olg reads; upgrade olg"
        )


def _parsed(name: str, number: int, record: Any, kind: type[Parsed]) -> Parsed:
    """Unknown keys are ignored."""
    try:
        return msgspec.convert(record, kind)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "'").replace("`", "'")
        raise InputError(f"{name}, line {number}: the recording is damaged: {cause}") from None
