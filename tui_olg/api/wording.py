"""Messages are written for the command line. In Python they name arguments, not flags."""

import re
import warnings
from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar

from tui_olg.base.errors import InputError, LearnerError
from tui_olg.base.messages import WARNING_PREFIX, Level, Note

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SWITCHES = {
    "force",
    "header",
    "unweighted",
    "normalized",
    "bipartite",
    "changed",
    "exact",
    "hash-names",
}
RENAMED = {
    "label-columns": "columns",
    "label-attribute": "attribute",
    "label-shift": "shift",
    "label-sheet": "sheet",
}
NUMBERS = {"bias", "noise", "ridge", "active", "steps", "seed", "component", "label-shift"}
_PROSE = r"(?:a|and|cannot|for|has|if|is|names|needs|on|or|puts|takes|that|to|with)\b"
_VALUE = rf"(?!{_PROSE})(?:'[^']*'|[\w+-][\w.,+/\[\]-]*(?<![.,]))"
# Quoted text is the user's own, and is passed over.
_FLAG = re.compile(rf"(?<!\w)'[^']*'|(?<!\S)--(no-)?([a-z][a-z-]*)(?: ({_VALUE}))?")


def in_python(message: str) -> str:
    def argument(match: re.Match[str]) -> str:
        negated, flag, value = match.groups()
        if flag is None:
            return match[0]
        name = RENAMED.get(flag, flag).replace("-", "_")
        if flag in SWITCHES:
            return f"{name}={not negated}" + (f" {value}" if value else "")
        if value is None:
            return f"`{name}`"
        if re.fullmatch(r"[A-Z][A-Z,\[\]]*", value) and flag != "unknown":  # as in FILE
            return f"{name}=…"
        is_number = flag in NUMBERS and value.lstrip("+-")[:1].isdigit()
        return f"{name}={value}" if is_number else f"{name}={value.strip(chr(39))!r}"

    return _FLAG.sub(argument, message)


def public(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark a function that users call, so that its errors are in their terms."""

    @wraps(function)
    def reworded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(*arguments, **keywords)
        except LearnerError as error:
            raise error.__cause__ or error from None
        except InputError as error:
            error.args = (in_python(str(error)),)
            raise

    return reworded


def warn_of(notes: Iterable[Note], depth: int = 3) -> None:
    """`depth` counts the frames up to the user's, leaving out that of `public`."""
    for note in notes:
        if note.level is Level.WARNING:
            warnings.warn(in_python(note.removeprefix(WARNING_PREFIX)), stacklevel=depth + 1)
