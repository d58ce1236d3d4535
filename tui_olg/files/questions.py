"""Asking what a file means, where several readings fit it. The screen's process imports this."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Part
from tui_olg.files.options import Reading
from tui_olg.files.source import Source

Result = TypeVar("Result")
Row = tuple[str, ...]
Rows = tuple[Row, ...]
SAMPLED_ROWS = 200  # of each reading, from which the few that tell it apart are picked
TELLING_ROWS = 4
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


@contextmanager
def expecting(answers: Sequence[Mapping[str, Any]]) -> Iterator[None]:
    """A question that one of these options answers needs no rows, which take a reading each."""
    token = _expected.set(answers)
    try:
        yield
    finally:
        _expected.reset(token)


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
