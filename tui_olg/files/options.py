"""The options that settle how files are read."""

import csv
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from tui_olg.base.errors import InputError
from tui_olg.base.options import Expected, Group, Options, option

SPACES = " "
NAMED_DELIMITERS = {"comma": ",", "tab": "\t", "semicolon": ";", "space": SPACES}
# Raise it with any change that gives another graph from the same file and options. Recordings hold
# theirs, so the old way has to stay, behind a test of `Reading.edition`.
EDITION = 2


def _list_of(*counts: int, shape: str) -> Callable[[object], str]:
    def check(value: object) -> str:
        if not isinstance(value, str) or len(split_list(value)) not in counts:
            raise Expected(shape)
        return value

    return check


def _columns(help: str, group: Group, shape: str, *counts: int) -> Any:
    return option(None, help, group, shape, check=_list_of(*counts, shape=shape))


def _delimiter(value: object) -> str:
    separator = NAMED_DELIMITERS.get(str(value).lower(), str(value))
    if len(separator) != 1 or separator in '"\r\n':
        raise Expected("comma, tab, semicolon, space or one character")
    return str(value)


def _encoding(value: object) -> str:
    try:
        "".encode(str(value))
    except (LookupError, ValueError):
        raise Expected("the name of an encoding, such as cp1252") from None
    return str(value)


@dataclass(frozen=True)
class Reading(Options):
    """`columns`, `header` and `delimiter` concern the edge list. None means: tell from the file."""

    columns: str | None = _columns(
        "The edge list's columns.", Group.GRAPH, "SOURCE,TARGET[,WEIGHT]", 2, 3
    )
    header: bool | None = option(None, "Whether the first row names the columns.", Group.GRAPH)
    delimiter: str | None = option(
        None,
        "comma, tab, semicolon, space, or one character.",
        Group.GRAPH,
        "NAME",
        check=_delimiter,
    )
    unweighted: bool = option(False, "Give every edge weight 1.", Group.GRAPH)
    encoding: str | None = option(
        None, "The files' encoding, if not UTF-8.", Group.GRAPH, "NAME", check=_encoding
    )
    na: str | None = option(
        None, "What NA, NULL and the like mean.", Group.GRAPH, choices=("name", "missing")
    )
    label_columns: str | None = _columns(
        "The labels' columns: names, or positions from 1.", Group.LABELS, "VERTEX,CLASS", 2
    )
    label_attribute: str | None = option(
        None, "Classes from an attribute in the graph's file.", Group.LABELS, "NAME"
    )
    name_column: str | None = option(
        None, "The column of --vertices to name them by.", Group.SCREEN, "COLUMN"
    )
    show: str | None = option(None, "The columns of --vertices to show.", Group.SCREEN, "A,B")
    format: str | None = option(
        None, "edge-list, adjacency-list, matrix, metis and more.", Group.GRAPH, "NAME"
    )
    sheet: str | None = option(None, "The sheet to read of a workbook.", Group.GRAPH, "NAME")
    bipartite: bool | None = option(None, "The two ends are two kinds of vertex.", Group.GRAPH)
    repeats_as: str | None = option(
        None, "A repeated edge's weight.", Group.GRAPH, choices=("max", "sum")
    )
    hash_names: bool | None = option(None, "Rows that start like #tag are edges.", Group.GRAPH)
    unknown: str | None = option(None, "What marks no label, such as -1.", Group.LABELS, "VALUE")
    label_sheet: str | None = option(None, "The labels' sheet in a workbook.", Group.LABELS, "NAME")
    label_shift: int | None = option(
        None, "Add N to the labels' vertex numbers.", Group.LABELS, "N"
    )
    trial_columns: str | None = _columns(
        "The columns of a list of trials.", Group.LABELS, "VERTEX[,CLASS]", 1, 2
    )
    edition: int = EDITION

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 <= self.edition <= EDITION:
            raise InputError("the file was read by the rules of a newer olg; upgrade olg")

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
