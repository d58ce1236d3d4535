"""The options that settle how files are read."""

import csv
from dataclasses import dataclass

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted

SPACES = " "
NAMED_DELIMITERS = {"comma": ",", "tab": "\t", "semicolon": ";", "space": SPACES}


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

    def __post_init__(self) -> None:
        if self.columns is not None and len(split_list(self.columns)) not in (2, 3):
            raise InputError(f"--columns takes SOURCE,TARGET[,WEIGHT], not {quoted(self.columns)}")
        if self.label_columns is not None and len(split_list(self.label_columns)) != 2:
            raise InputError(
                f"--label-columns takes VERTEX,CLASS, not {quoted(self.label_columns)}"
            )
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError("--delimiter takes comma, tab, semicolon, space or one character")
        if self.na not in (None, "name", "missing"):
            raise InputError(f"--na takes name or missing, not {quoted(self.na)}")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(f"--encoding: no encoding is called {quoted(self.encoding)}") from None

    @property
    def separator(self) -> str | None:
        return self.delimiter and NAMED_DELIMITERS.get(self.delimiter.lower(), self.delimiter)


def split_list(text: str) -> list[str]:
    """The items of a comma-separated option. One with a comma of its own goes in quotes."""
    items = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [item.strip() for item in items]
