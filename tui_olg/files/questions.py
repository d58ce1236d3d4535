"""Asking what a file means, where several readings fit it. The screen's process imports this.

Answers may be kept in FILE.olg: a line of JSON for each, with the SHA-256 of the data it is for.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Level, Message, Note, Part
from tui_olg.files.reading_options import Reading
from tui_olg.files.source import STANDARD_INPUT, Source

Result = TypeVar("Result")
Row = tuple[str, ...]
Rows = tuple[Row, ...]
SAMPLED_ROWS = 200  # of each reading, from which the few that tell it apart are picked
TELLING_ROWS = 4
# A question that one of these kept options answers needs no rows, which take a reading each.
_expected: ContextVar[Sequence[Mapping[str, Any]]] = ContextVar("expected", default=())


@dataclass(frozen=True)
class Alternative:
    """One reading of a file. `description` is a clause, such as "column 3 is the weight".

    `options` select it, by their names in `Reading`. `rows` are the first few as it takes them,
    under a row of headings.
    """

    description: str
    options: Mapping[str, Any]
    rows: Rows = ()

    @property
    def flags(self) -> list[Flag]:
        return [Flag(name, value) for name, value in self.options.items()]


@dataclass(frozen=True)
class Choice:
    """A question as it is put to the user. `keys` choose the alternatives, in order."""

    title: str
    question: str
    alternatives: tuple[Alternative, ...]
    advice: str = ""
    keys: str = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


class AmbiguousFile(InputError):
    """Several readings fit a file. Read it again with the options of one, which may ask more.

    `advice` is what to do if none of them is right. Then there may be only one to choose.
    """

    def __init__(
        self, file: str, question: str, alternatives: Iterable[Alternative], advice: str = ""
    ) -> None:
        self.file, self.question, self.advice = file, question, advice
        self.alternatives = tuple(alternatives)
        parts: list[Part] = []
        for alternative in self.alternatives:
            parts.append("; or" if parts else "\nTo go on, add")
            parts += [part for flag in alternative.flags for part in (" ", flag)]
            parts.append(f" if {alternative.description}")
        if advice:
            parts += [". Otherwise, " if parts else "\nTo go on, ", advice]
        super().__init__(f"{file}: {question}", *parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.file, self.question, self.alternatives, self.advice)


def which(
    source: Source, question: str, option: str, values: Mapping[Any, str], advice: str = ""
) -> AmbiguousFile:
    """A question that one option settles. `values` has a description for each of its values."""
    alternatives = (Alternative(clause, {option: value}) for value, clause in values.items())
    return AmbiguousFile(source.name, question, alternatives, advice)


def asking(
    read: Callable[[Reading], Result], reading: Reading, show: Callable[[Result], Sequence[Row]]
) -> Result:
    """`read(reading)`. If that asks, only the alternatives that work are offered, with rows."""

    def attempt(alternative: Alternative, base: Reading) -> Rows | None:
        chosen = replace(base, **alternative.options)
        try:
            return tuple(show(read(chosen))[:SAMPLED_ROWS])
        except AmbiguousFile as next_question:
            later = (attempt(other, chosen) for other in next_question.alternatives)
            return next(filter(None, later), None) if chosen != base else None
        except InputError:
            return None

    try:
        return read(reading)
    except AmbiguousFile as asked:
        if any(other.options in _expected.get() for other in asked.alternatives):
            raise
        tried = ((other, attempt(other, reading)) for other in asked.alternatives)
        working = _told_apart([replace(other, rows=rows) for other, rows in tried if rows])
        question = AmbiguousFile(asked.file, asked.question, working, asked.advice)
        raise (question if working else InputError(question.message)) from None


def _told_apart(alternatives: list[Alternative]) -> list[Alternative]:
    """Each with a few rows: first those that another reading does not give."""

    def is_shared(row: Row) -> bool:
        return all(row in other.rows for other in alternatives)

    return [
        replace(each, rows=(each.rows[0], *sorted(each.rows[1:], key=is_shared)[:TELLING_ROWS]))
        for each in alternatives
    ]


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
        token = _expected.set(usable)
        try:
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
        finally:
            _expected.reset(token)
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
