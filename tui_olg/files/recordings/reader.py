"""Reading a recording of any version."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from tui_olg.base.errors import InputError
from tui_olg.files.recordings.format import EVENT_FIELDS, VERSION, Event, Header

Line = tuple[int, Any]
Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Recording:
    """`header` describes the graph as it last was. What follows `whole_bytes` was torn."""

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


def is_recording(data: bytes) -> bool:
    """Whether it starts with a JSON object. No list of vertices does."""
    return bool(re.match(rb'(\xef\xbb\xbf)?\s*\{\s*["\n]', data[:1000]))


def holds_answers(path: Path) -> bool:
    """By a search, so that a labelling counts even if it is reordered or damaged."""
    with path.open("rb") as file:
        start = file.read(1000)
        whole = start + file.read() if is_recording(start) else b""
    return bool(re.search(rb'"kind"\s*:\s*"labelling"', whole))


def parse_recording(name: str, data: bytes) -> Recording:
    records, whole_bytes = _read_lines(name, data)
    if not records:
        raise InputError(f"{name}: this is not an olg recording; it is blank")
    header = _parsed(name, records[0], Header)
    events = [_parsed(name, record, Event) for record in records[1:]]
    for event in events:
        if event.graph:
            moved = {key: getattr(event, key) for key in EVENT_FIELDS["graph"]}
            header = replace(header, version=event.least_version, **moved)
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
        latest = records[-1][1] if records else None
        if len(records) == 1 or (isinstance(latest, dict) and latest.get("type") == "version"):
            _check_version(name, latest)  # at once, as a newer version's lines may be anything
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
