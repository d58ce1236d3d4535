"""The lines of an account of what was read, and how much each matters."""

from enum import Enum, auto
from typing import Self

WARNING_PREFIX = "warning: "


class Level(Enum):
    DETAIL = auto()
    NOTICE = auto()  # the screen shows it on opening
    WARNING = auto()  # and the library raises it as a warning


class Note(str):
    level: Level

    def __new__(cls, text: str, level: Level = Level.DETAIL) -> Self:
        note = super().__new__(cls, text)
        note.level = level
        return note


def warning(text: str) -> Note:
    return Note(WARNING_PREFIX + text, Level.WARNING)
