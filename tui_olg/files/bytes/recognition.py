"""Telling one of olg's own recordings from any other file, by its first bytes."""

import json
import re
from contextlib import suppress
from pathlib import Path

_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*(\{\s*["\n][^\r\n]*)')  # up to the end of its line


def is_recording(data: bytes) -> bool:
    """Whether it starts with a JSON object that is no row of a table, but a header or damaged."""
    start = _OBJECT.match(data)
    if not start:
        return False
    try:
        first: dict[str, object] = json.loads(start[1].decode(errors="replace"))
    except (ValueError, RecursionError):
        return True
    return first.get("type") == "recording" or first.keys() >= {"graph", "settings"}


def is_recording_file(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return bool(re.search(rb'"type"\s*:\s*"recording"', file.read(200)))
    return False


def holds_answers(path: Path) -> bool:
    """By a search, so that a labelling counts even if it is reordered or damaged."""
    with path.open("rb") as file:
        start = file.read(1000)
        if not _OBJECT.match(start):
            return False
        whole = start + file.read()
    return bool(re.search(rb'"kind"\s*:\s*"labelling"', whole))
