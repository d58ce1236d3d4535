"""Settling a file's questions: by the options kept beside it, or else by asking the user.

FILE.olg has a line of JSON for each choice, with the SHA-256 of the data that it was made for.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from tui_olg.base.messages import Flag, Level, Message, Note
from tui_olg.files.options import Reading
from tui_olg.files.questions import Alternative, AmbiguousFile, Choice, expecting
from tui_olg.files.source import STANDARD_INPUT, Source

Result = TypeVar("Result")
# Returns the position of the alternative that was chosen, or None if the user backed out.
Asker = Callable[[Choice], int | None]
_asker: ContextVar[Asker | None] = ContextVar("asker", default=None)


@contextmanager
def asked_through(asker: Asker | None) -> Iterator[None]:
    token = _asker.set(asker)
    try:
        yield
    finally:
        _asker.reset(token)


def settled(
    source: Source,
    reading: Reading,
    read: Callable[[Reading], Result],
    notes: list[Note],
    may_keep: bool = True,
) -> Result:
    """`read(reading)`, with each question answered. `notes` is told which options did that.

    A kept option only ever answers a question, so it cannot override a flag or a plain reading.
    """
    may_keep &= source.name != STANDARD_INPUT and Path(source.name).is_file()
    ask, path = _asker.get(), Path(f"{source.name}.olg")
    kept = _kept(path) if may_keep else None
    digest = _digest(source) if kept else ""
    current = [options for made_for, options in kept or () if made_for == digest]
    reused: list[Mapping[str, Any]] = []
    chosen: list[Mapping[str, Any]] = []
    while True:
        given = reading.non_default().keys()
        usable = [
            options for options in current if options not in reused and options.keys() - given
        ]
        try:
            with expecting(usable):
                result = read(reading)
            break
        except AmbiguousFile as asked:
            offered = [each.options for each in asked.alternatives]
            if known := [options for options in usable if options in offered]:
                reused.append(known[-1])
                reading = replace(reading.updated(known[-1]), **reading.non_default())
                continue
            if kept and not current:
                question = f"it has changed since {path.name} was kept; {asked.question}"
                asked = AmbiguousFile(asked.file, question, asked.alternatives, asked.advice)
            choice = Choice(source.title, asked.question, asked.alternatives, asked.advice)
            if not (ask and offered) or (place := ask(choice)) is None:
                raise asked from None
            chosen.append(offered[place])
            reading = reading.updated(offered[place])
    if reused:
        notes.append(_read_with(source, reused, f", as kept in {path.name}"))
    if chosen:
        ending = ""
        if ask and kept is not None and ask(_offer(source, chosen, path)) == 0:
            ending = _keep(path, _digest(source), chosen)
        notes.append(_read_with(source, chosen, ending))
    return result


def _flags(choices: list[Mapping[str, Any]]) -> Message:
    flags = (Flag(name, value) for options in choices for name, value in options.items())
    return Message(*(part for flag in flags for part in (" ", flag)))


def _read_with(source: Source, choices: list[Mapping[str, Any]], ending: str) -> Note:
    return Note(f"{source.title}: read with", _flags(choices), ending, level=Level.NOTICE)


def _offer(source: Source, chosen: list[Mapping[str, Any]], path: Path) -> Choice:
    yes = Alternative(f"yes, in {path.name}, for as long as the file stays the same", {})
    question = f"to say the same next time, add{_flags(chosen)}. Keep that beside the file?"
    return Choice(source.title, question, (yes, Alternative("no", {})), keys="yn")


def _digest(source: Source) -> str:
    return hashlib.sha256(source.data).hexdigest()


def _kept(path: Path) -> list[tuple[str, dict[str, Any]]] | None:
    """Each choice's digest and options. None if something else has that name, to be left alone."""
    try:
        if not path.is_file():
            return None if os.path.lexists(path) else []
        lines = map(json.loads, filter(str.strip, path.read_text("utf-8-sig").splitlines()))
        return [(line["sha256"], dict(line["options"])) for line in lines]
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _keep(path: Path, digest: str, chosen: list[Mapping[str, Any]]) -> str:
    """Add to the file, and say how that went."""
    lines = "".join(json.dumps({"options": each, "sha256": digest}) + "\n" for each in chosen)
    try:
        with path.open("a", encoding="utf-8") as file:
            file.write("\n" * bool(file.tell()) + lines)  # an editor may have left no line end
    except OSError as error:
        return f"; not kept in {path.name}: {error.strerror}"
    return f", now kept in {path.name}"
