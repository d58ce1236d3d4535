"""Text for the user that may name options, which a command and a Python call spell differently."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

WARNING_PREFIX = "warning: "


@dataclass(frozen=True)
class Flag:
    """An option as a message names it.

    >>> print(Flag("header", False), Flag("ridge", 0.1), Flag("labels", placeholder="FILE"))
    --no-header --ridge 0.1 --labels FILE
    """

    name: str
    value: object = None
    placeholder: str = ""

    @property
    def words(self) -> list[str]:
        """What to type on the command line."""
        name = self.name.replace("_", "-")
        if self.value is False:
            return ["--weighted" if name == "unweighted" else f"--no-{name}"]
        if self.value is None or self.value is True:
            return [f"--{name}"]
        return [f"--{name}", str(self.value)]

    def __str__(self) -> str:
        return f"{shlex.join(self.words)} {self.placeholder}".rstrip()

    def in_python(self, renamed: Mapping[str, str]) -> str:
        name = renamed.get(self.name, self.name)
        if self.value is not None:
            return f"{name}={self.value!r}"
        return f"{name}=…" if self.placeholder else f"`{name}`"


Part = str | Flag


class Message(str):
    """Reads as the command line's text, and keeps its parts. A part may itself be a message.

    Pass a message on as a part: putting it in an f-string leaves only its text.
    """

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        nested = (part.parts if isinstance(part, Message) else (part,) for part in parts)
        message.parts = tuple(part for group in nested for part in group)
        return message

    def in_python(self, renamed: Mapping[str, str]) -> str:
        """The text with arguments for flags. `renamed` maps an option to its argument."""
        return "".join(
            part.in_python(renamed) if isinstance(part, Flag) else part for part in self.parts
        )


class Level(Enum):
    DETAIL = auto()
    NOTICE = auto()  # the screen shows it on opening
    WARNING = auto()  # and the library raises it as a warning


class ReadingNote(Message):
    """A line of the summary of what was read."""

    level: Level

    def __new__(cls, *parts: Part, level: Level = Level.DETAIL) -> Self:
        note = super().__new__(cls, *parts)
        note.level = level
        return note


def warning(*parts: Part) -> ReadingNote:
    return ReadingNote(WARNING_PREFIX, *parts, level=Level.WARNING)
