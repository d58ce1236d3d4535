"""Asking what a file means, where several readings fit it. The screen's process imports this.

Answers may be kept in FILE.olg: a line of JSON for each, with the SHA-256 of the data it is for.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from tui_olg.base.context import set_to
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Level, Message, Part, ReadingNote
from tui_olg.files.bytes.source import STANDARD_INPUT, Source
from tui_olg.files.reading_options import Reading

Rows = Sequence[tuple[str, ...]]
Answer = Mapping[str, Any]  # the options that select a reading, by their names in `Reading`
SAMPLED_ROWS = 200  # of each reading, from which the few that tell it apart are picked
TELLING_ROWS = 4
YES = 0  # the place of that alternative, in the offer to keep an answer


class Previewed(Protocol):
    @property
    def preview(self) -> Rows:
        """A row of headings, and then the first rows as they were read."""


Result = TypeVar("Result", bound=Previewed)


@dataclass(frozen=True)
class Alternative:
    """One reading of a file. `description` is a clause, such as "column 3 is the weight"."""

    description: str
    options: Answer
    rows: Rows = ()

    @property
    def flags(self) -> list[Flag]:
        return [Flag(name, value) for name, value in self.options.items()]


@dataclass(frozen=True)
class FileQuestion:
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


# Returns the position of the alternative that was chosen, or None if the user backed out.
Asker = Callable[[FileQuestion], int | None]
_asker: ContextVar[Asker | None] = ContextVar("asker", default=None)


def asked_through(asker: Asker | None) -> AbstractContextManager[None]:
    return set_to(_asker, asker)


def settled(
    read: Callable[[Source, Reading], Result],
    source: Source,
    reading: Reading,
    notes: list[ReadingNote],
    may_keep: bool = True,
) -> Result:
    """`read(source, reading)`, with each question answered. `notes` is told by which options.

    A kept option only ever answers a question, so it cannot override a flag or a plain reading.
    """
    ask, path = _asker.get(), Path(f"{source.name}.olg")
    is_file = source.name != STANDARD_INPUT and Path(source.name).is_file()
    kept = _kept(path) if may_keep and is_file else None
    digest = _digest(source) if kept else ""
    current = [answer for made_for, answer in kept or () if made_for == digest]
    remark = f"it has changed since {path.name} was kept; " if kept and not current else ""
    reused: list[Answer] = []
    chosen: list[Answer] = []
    while True:
        try:
            result = read(source, reading)
            break
        except AmbiguousFile as asked:
            unused = [answer for answer in current if answer not in reused]
            if answer := _kept_answer(asked, unused, reading):
                reused.append(answer)
                reading = reading.updated({**answer, **reading.non_default()})
            else:
                working = _working(asked, partial(read, source), reading)
                question = AmbiguousFile(asked.file, remark + asked.question, working, asked.advice)
                chosen.append(_users_answer(question, source.title, ask))
                reading = reading.updated(chosen[-1])
    source.forget()
    if reused:
        notes.append(_read_with(source, reused, f", as kept in {path.name}"))
    if chosen:
        ending = ""
        if ask and kept is not None and ask(_offer(source, chosen, path)) == YES:
            ending = _keep(path, _digest(source), chosen)
        notes.append(_read_with(source, chosen, ending))
    return result


def _kept_answer(asked: AmbiguousFile, kept: Sequence[Answer], reading: Reading) -> Answer | None:
    """The latest that is one of the alternatives, unless flags have set all its options."""
    offered = [alternative.options for alternative in asked.alternatives]
    fitting = [answer for answer in kept if answer in offered]
    if fitting and fitting[-1].keys() - reading.non_default().keys():
        return fitting[-1]
    return None


def _users_answer(question: AmbiguousFile, title: str, ask: Asker | None) -> Answer:
    """If there is none to be had, the question is raised."""
    if not question.alternatives:
        raise InputError(question.message) from None
    choice = FileQuestion(title, question.question, question.alternatives, question.advice)
    place = ask(choice) if ask else None
    if place is None:
        raise question from None
    return question.alternatives[place].options


def _working(
    asked: AmbiguousFile, read: Callable[[Reading], Previewed], reading: Reading
) -> list[Alternative]:
    """The alternatives that can be read, each with a few rows that the others do not give.

    If all of them fail in one way, that is the error.
    """
    errors: dict[str, InputError] = {}

    def preview(alternative: Alternative, base: Reading) -> Rows:
        chosen = base.updated(alternative.options)
        try:
            return read(chosen).preview[:SAMPLED_ROWS]
        except AmbiguousFile as next_question:
            if chosen == base:  # the answer changed nothing
                return ()
            later = (preview(other, chosen) for other in next_question.alternatives)
            return next(filter(None, later), ())
        except InputError as error:
            errors[str(error)] = error
            return ()

    tried = (replace(each, rows=preview(each, reading)) for each in asked.alternatives)
    working = [each for each in tried if each.rows]
    if not working and len(asked.alternatives) > 1 and len(errors) == 1:
        (error,) = errors.values()
        raise error from None

    def is_shared(row: tuple[str, ...]) -> bool:
        return all(row in other.rows for other in working)

    def with_telling_rows(alternative: Alternative) -> Alternative:
        headings, *rows = alternative.rows
        rows.sort(key=is_shared)
        return replace(alternative, rows=(headings, *rows[:TELLING_ROWS]))

    return list(map(with_telling_rows, working))


def _flags(choices: list[Answer]) -> Message:
    flags = (Flag(name, value) for options in choices for name, value in options.items())
    return Message(*(part for flag in flags for part in (" ", flag)))


def _read_with(source: Source, choices: list[Answer], ending: str) -> ReadingNote:
    return ReadingNote(f"{source.title}: read with", _flags(choices), ending, level=Level.NOTICE)


def _offer(source: Source, chosen: list[Answer], path: Path) -> FileQuestion:
    yes = Alternative(f"yes, in {path.name}, for as long as the file stays the same", {})
    question = f"to say the same next time, add{_flags(chosen)}. Keep that beside the file?"
    return FileQuestion(source.title, question, (yes, Alternative("no", {})), keys="yn")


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


def _keep(path: Path, digest: str, chosen: list[Answer]) -> str:
    """Add to the file, and say how that went."""
    lines = "".join(json.dumps({"options": each, "sha256": digest}) + "\n" for each in chosen)
    try:
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\n{lines}" if file.tell() else lines)  # it may lack its last line end
    except OSError as error:
        return f"; not kept in {path.name}: {error.strerror}"
    return f", now kept in {path.name}"
