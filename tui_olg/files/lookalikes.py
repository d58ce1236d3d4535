"""Warnings about names that are kept apart, but may be meant as one."""

import re
import unicodedata
from collections.abc import Collection

from tui_olg.base.messages import Note, warning
from tui_olg.base.text import quoted
from tui_olg.graph.names import case_warnings

# pandas writes 2 as 2.0 in a column with a gap, and R writes 100000 as 1e+05.
_WHOLE_AS_FLOAT = re.compile(r"^(?:[0-9]{1,15}\.0+|[0-9](?:\.[0-9]+)?[eE]\+[0-9]{1,2})$", re.M)


def lookalike_warnings(names: Collection[str], kind: str) -> list[Note]:
    return case_warnings(names, kind) + _number_warnings(names, kind) + _width_warnings(names, kind)


def _width_warnings(names: Collection[str], kind: str) -> list[Note]:
    """East Asian keyboards can type Latin letters and digits at full width."""
    if unicodedata.is_normalized("NFKC", "".join(names)):
        return []
    distinct = set(names)
    for name in names:
        if (plain := unicodedata.normalize("NFKC", name)) != name and plain in distinct:
            pair = f"{quoted(plain)} and {quoted(name)}"
            return [
                warning(f"the {kind} {pair} differ only in their letters' form, and stay apart")
            ]
    return []


def _number_warnings(names: Collection[str], kind: str) -> list[Note]:
    together = "\n".join(names)
    if ".0" not in together and "+" not in together:
        return []
    distinct = set(names)
    for name in _WHOLE_AS_FLOAT.findall(together):
        whole = str(int(float(name)))
        if float(name).is_integer() and whole in distinct:
            return [
                warning(
                    f"the {kind} {quoted(whole)} and {quoted(name)} are one number "
                    "written in two ways, and stay apart"
                )
            ]
    return []
