"""How vertices and classes are spelled and ordered."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence

from tui_olg.base.errors import InputError
from tui_olg.base.messages import ReadingNote, warning
from tui_olg.base.text import quoted

_INTEGER = re.compile(r"[+-]?[0-9]{1,4000}")  # int() refuses more digits


def clean_name(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def clean_names(texts: Sequence[str]) -> list[str]:
    """`clean_name` of each. ASCII, the common case, needs no normalising."""
    return list(map(str.strip if "".join(texts).isascii() else clean_name, texts))


def name_order(names: Sequence[str]) -> list[int]:
    """Positions in sorted order: by value when every name is an integer, then by code point."""
    positions = range(len(names))
    if not all(map(_INTEGER.fullmatch, names)):
        return sorted(positions, key=names.__getitem__)
    values = list(map(int, names))
    if len(set(values)) == len(values):
        return sorted(positions, key=values.__getitem__)
    return sorted(positions, key=lambda position: (values[position], names[position]))


def sorted_names(names: Iterable[str]) -> tuple[str, ...]:
    distinct = list(set(names))
    return tuple(distinct[position] for position in name_order(distinct))


def names_of(keys: Iterable[Hashable]) -> list[str]:
    """The text of a caller's own objects, which has to tell them apart."""
    seen: dict[str, Hashable] = {}
    for key in keys:
        name = clean_name(str(key))
        if not name:
            raise InputError(f"{key!r} is an empty name")
        if name in seen:
            raise InputError(f"{seen[name]!r} and {key!r} are both written {quoted(name)}")
        seen[name] = key
    return list(seen)


def case_warnings(classes: Iterable[str]) -> list[ReadingNote]:
    """A warning, if any two of these differ only in letter case."""
    first: dict[str, str] = {}
    twins = [name for name in classes if first.setdefault(name.casefold(), name) != name]
    if not twins:
        return []
    pair = f"{quoted(first[twins[0].casefold()])} and {quoted(twins[0])}"
    more = f" ({len(twins) - 1:,} more like it)" if len(twins) > 1 else ""
    return [warning(f"the classes {pair} differ only in letter case, and stay apart{more}")]
