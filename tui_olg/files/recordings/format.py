"""A recording's lines: a header, then events. docs/recordings.md is the specification."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Final, Literal

from tui_olg.base.text import quoted

VERSION = 2
OPENING = b'{"type": "recording"'
RUN: Final = "run"
LABELLING: Final = "labelling"
Kind = Literal["run", "labelling"]

VERSION_1_EVENTS = {
    "trial": ("vertex", "label", "prediction", "score", "active", "spot_check"),
    "ask": ("vertex", "spot_check"),
    "skip": ("vertex",),
    "correction": ("vertex", "label"),
    "class": ("label",),
    "undo": (),
    "settings": ("settings",),
}
EVENT_FIELDS = VERSION_1_EVENTS | {
    "note": ("text",),
    "batch": ("events",),
    "graph": ("graph", "reading", "vertex_rows", "features"),
    "version": ("version",),
}


@dataclass(frozen=True)
class GraphStamp:
    """A labelling keeps the vertices' `names`, to tell what came and went if its graph changes."""

    fingerprint: str
    vertices: int
    edges: int
    bundled: str | None = None
    path: str | None = None
    names: list[str] | None = None


@dataclass(frozen=True)
class FeatureStamp:
    fingerprint: str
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
    features: FeatureStamp | None = None
    version: int = VERSION

    @property
    def least_version(self) -> int:
        return self.version

    def line(self) -> str:
        return _line({"type": "recording", "version": self.version, **vars(self)})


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
    text: str = ""
    events: tuple[Event, ...] = ()
    graph: GraphStamp | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    vertex_rows: str | None = None
    features: FeatureStamp | None = None
    version: int = 0

    def __post_init__(self) -> None:
        if self.type not in EVENT_FIELDS:
            raise ValueError(f"no event is of the type {quoted(self.type)}")
        for name in ("vertex", "label", "graph"):
            if name in EVENT_FIELDS[self.type] and self.type != "ask" and not getattr(self, name):
                raise ValueError(f"{quoted(name)} is missing")
        if any(part.type not in ("trial", "correction") for part in self.events):
            raise ValueError("a batch holds only trials and corrections")

    @property
    def least_version(self) -> int:
        return 1 if self.type in VERSION_1_EVENTS else 2

    @property
    def parts(self) -> tuple[Event, ...]:
        """A batch's events, or else this one alone."""
        return self.events or (self,)

    def as_json(self) -> dict[str, Any]:
        parts = {name: getattr(self, name) for name in ("type", *EVENT_FIELDS[self.type])}
        if not self.spot_check:
            parts.pop("spot_check", None)
        return parts

    def line(self) -> str:
        return _line(self.as_json())


def _line(parts: Mapping[str, Any]) -> str:
    def nested(part: Event | GraphStamp | FeatureStamp) -> dict[str, Any]:
        return part.as_json() if isinstance(part, Event) else vars(part)

    return json.dumps(parts, allow_nan=False, default=nested) + "\n"


def recording_text(header: Header, events: Iterable[Event]) -> str:
    return header.line() + "".join(event.line() for event in events)
