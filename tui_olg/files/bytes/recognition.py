"""Telling one of olg's own recordings from any other file, by its first bytes."""

import re
from contextlib import suppress
from pathlib import Path


def is_recording(data: bytes) -> bool:
    """Whether it starts with a JSON object. No list of vertices does."""
    return bool(re.match(rb'(\xef\xbb\xbf)?\s*\{\s*["\n]', data[:1000]))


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
        whole = start + file.read() if is_recording(start) else b""
    return bool(re.search(rb'"kind"\s*:\s*"labelling"', whole))
