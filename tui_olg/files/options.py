"""The options that settle how files are read."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted

SPACES = " "
NAMED_DELIMITERS = {"comma": ",", "tab": "\t", "semicolon": ";", "space": SPACES}
# Raise it with any change that gives another graph from the same file and options. Recordings hold
# theirs, so the old way has to stay, behind a test of `Reading.edition`.
EDITION = 2


@dataclass(frozen=True)
class Reading:
    """`columns`, `header` and `delimiter` concern the edge list. None means: tell from the file."""

    columns: str | None = None
    header: bool | None = None
    delimiter: str | None = None
    unweighted: bool = False
    encoding: str | None = None
    na: str | None = None
    label_columns: str | None = None
    label_attribute: str | None = None
    name_column: str | None = None
    show: str | None = None
    format: str | None = None
    sheet: str | None = None
    bipartite: bool | None = None
    repeats_as: str | None = None
    hash_names: bool | None = None
    unknown: str | None = None
    label_sheet: str | None = None
    label_shift: int | None = None
    trial_columns: str | None = None
    edition: int = EDITION

    def __post_init__(self) -> None:
        if self.columns is not None and len(split_list(self.columns)) not in (2, 3):
            raise InputError(f"--columns takes SOURCE,TARGET[,WEIGHT], not {quoted(self.columns)}")
        if self.label_columns is not None and len(split_list(self.label_columns)) != 2:
            raise InputError(
                f"--label-columns takes VERTEX,CLASS, not {quoted(self.label_columns)}"
            )
        if self.trial_columns is not None and len(split_list(self.trial_columns)) not in (1, 2):
            given = quoted(self.trial_columns)
            raise InputError(f"--trial-columns takes VERTEX[,CLASS], not {given}")
        if self.repeats_as not in (None, "max", "sum"):
            raise InputError(f"--repeats-as takes max or sum, not {quoted(self.repeats_as)}")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError("--delimiter takes comma, tab, semicolon, space or one character")
        if self.na not in (None, "name", "missing"):
            raise InputError(f"--na takes name or missing, not {quoted(self.na)}")
        if not 1 <= self.edition <= EDITION:
            raise InputError("the file was read by the rules of a newer olg; upgrade olg")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(f"--encoding: no encoding is called {quoted(self.encoding)}") from None

    @property
    def options(self) -> dict[str, Any]:
        """What a user may have given."""
        return {name: value for name, value in vars(self).items() if name != "edition"}

    @property
    def separator(self) -> str | None:
        return self.delimiter and NAMED_DELIMITERS.get(self.delimiter.lower(), self.delimiter)


def join_list(items: Iterable[object]) -> str:
    """The option that `split_list` takes apart into these items."""
    texts = (str(item).replace('"', '""') for item in items)
    return ",".join(f'"{text}"' if "," in text or '"' in text else text for text in texts)


def split_list(text: str) -> list[str]:
    """The items of a comma-separated option. One with a comma of its own goes in quotes."""
    items = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [item.strip() for item in items]
