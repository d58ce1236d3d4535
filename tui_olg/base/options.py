"""Declaring an option once. Its flag, check, recorded value and palette entry all follow."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import cache
from numbers import Integral, Real
from typing import Any, Self, get_args, get_type_hints

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.text import quoted


class Group(StrEnum):
    """The headings of `--help`, in order. A command takes a whole group, or single options."""

    LEARNING = "Learning"
    WHAT_IF = "What if"
    KERNEL = "The kernel"
    TRIALS = "The trials"
    OUTPUT = "Writing files"
    SCREEN = "The screen"
    LABELS = "Reading the labels"
    GRAPH = "Reading the graph"
    TABLE = "Reading the table"


class Expected(Exception):
    """Raised by an option's `check`, with what the option takes: "a number from 0"."""


@dataclass(frozen=True)
class Option:
    """`check` returns the value in its plain form. Without one, its type and choices decide."""

    default: Any
    help: str
    group: Group
    placeholder: str = ""
    choices: Collection[str] = ()
    check: Callable[[Any], Any] | None = None
    repeatable: bool = False
    name: str = ""
    type: type = str

    def checked(self, value: Any) -> Any:
        if value is None and self.default is None:
            return None
        if self.repeatable:
            return tuple(map(replace(self, repeatable=False).checked, value))
        try:
            return (self.check or self._of_its_type)(value)
        except Expected as expected:
            raise InputError(Flag(self.name), f" takes {expected}, not {quoted(value)}") from None

    def _of_its_type(self, value: Any) -> Any:
        if self.choices:
            return one_of(self.choices, value)
        if self.type is bool and value not in (True, False):
            raise Expected("true or false")
        if self.type is int and not isinstance(value, Integral):
            raise Expected("a whole number")
        if self.type is float and not isinstance(value, Real):
            raise Expected("a number")
        return self.type(value)


def option(default: Any, help: str, group: Group, placeholder: str = "", **details: Any) -> Any:
    """A field of an `Options` dataclass. Its name and type come from the field."""
    declared = Option(default, help, group, placeholder, **details)
    return field(default=default, metadata={"option": declared})


@dataclass(frozen=True)
class Options:
    """Values come from flags, recordings and Python callers, so each is checked and made plain."""

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            object.__setattr__(self, name, declared.checked(getattr(self, name)))

    @classmethod
    @cache
    def declared(cls) -> dict[str, Option]:
        hints = get_type_hints(cls)
        options = {part.name: part.metadata["option"] for part in fields(cls) if part.metadata}
        return {
            name: replace(declared, name=name, type=_without_none(hints[name]))
            for name, declared in options.items()
        }

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those of these values that are options of this class."""
        return {name: values[name] for name in cls.declared() if name in values}

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        return cls(**cls.among(values))

    def updated(self, changes: Mapping[str, Any]) -> Self:
        return replace(self, **self.among(changes))

    def non_default(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        values = ((name, getattr(self, name), known) for name, known in self.declared().items())
        return {name: value for name, value, known in values if value != known.default}


def _without_none(hint: Any) -> Any:
    return (get_args(hint) or (hint,))[0]


def one_of(choices: Collection[str], value: object) -> str:
    name = str(value).strip().lower()
    if name not in choices:
        *first, last = choices
        raise Expected(f"{', '.join(first)} or {last}")
    return name


def from_zero(value: object) -> int:
    if not isinstance(value, Integral) or int(value) < 0:
        raise Expected("a whole number from 0")
    return int(value)
