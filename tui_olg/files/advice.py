"""Advice on how to read a file, which is tried before it is given."""

import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from tui_olg.base.errors import InputError
from tui_olg.files.options import Reading

Result = TypeVar("Result")


class Way(NamedTuple):
    """Other options to read a file with, and when they are the right ones."""

    options: Mapping[str, Any]
    when: str = ""

    def __str__(self) -> str:
        words = []
        for name, value in self.options.items():
            flag = f"--{name.replace('_', '-')}"
            words += [flag] if value is True else [flag, str(value)]
        return f"{shlex.join(words)} {self.when}".strip()


AS_BIPARTITE = Way({"bipartite": True}, "if its rows and its columns are two kinds of vertex")


class Misreading(InputError):
    """A reading that is plainly wrong. `otherwise` is the advice if none of the `ways` works."""

    def __init__(self, cause: InputError, ways: Iterable[Way] = (), otherwise: str = "") -> None:
        super().__init__(str(cause))
        self.ways, self.otherwise = list(ways), otherwise


def with_tried_advice(read: Callable[[Reading], Result], reading: Reading) -> Result:
    """`read(reading)`, or an error that offers only the options with which it succeeds."""
    try:
        return read(reading)
    except Misreading as stop:
        working = [str(way) for way in stop.ways if _works(read, replace(reading, **way.options))]
        advice = f"add {' or '.join(working)}" if working else stop.otherwise
        raise InputError(f"{stop}; {advice}" if advice else str(stop)) from None


def _works(read: Callable[[Reading], object], reading: Reading) -> bool:
    try:
        read(reading)
    except InputError:
        return False
    return True
