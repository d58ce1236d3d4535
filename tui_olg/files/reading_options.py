"""The options that settle how files are read."""

import csv
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from tui_olg.base.options import Expected, Group, Options, option

SPACES = " "
NAMED_DELIMITERS = {"comma": ",", "tab": "\t", "semicolon": ";", "space": SPACES}
BY_ROW, NO_COLUMN = "row", "none"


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


def _line_count(value: object) -> int:
    if not str(value).isdecimal():
        raise Expected("a number of lines")
    return int(str(value))


def _encoding(value: object) -> str:
    try:
        "".encode(str(value))
    except (LookupError, ValueError):
        raise Expected("the name of an encoding, such as cp1252") from None
    return str(value)


@dataclass(frozen=True)
class Reading(Options):
    """`columns`, `header`, `footer` and `delimiter` concern the edge list. None means: guess."""

    columns: str | None = _columns(
        "The edge list's columns.", Group.GRAPH, "SOURCE,TARGET[,WEIGHT]", 2, 3
    )
    header: bool | None = option(None, "Whether the first row names the columns.", Group.GRAPH)
    footer: int | None = option(
        None, "The last N lines are no edges.", Group.GRAPH, "N", check=_line_count
    )
    delimiter: str | None = option(
        None,
        "comma, tab, semicolon, space, or one character.",
        Group.GRAPH,
        "NAME",
        check=_delimiter,
    )
    unweighted: bool | None = option(None, "Give every edge weight 1.", Group.GRAPH)
    distances: bool = option(False, "The numbers are distances d, so weights are 1/d.", Group.GRAPH)
    encoding: str | None = option(
        None, "The files' encoding, if not UTF-8.", Group.GRAPH, "NAME", check=_encoding
    )
    na: str | None = option(
        None,
        "What NA and the like mean; above fills an empty end from the row above.",
        Group.GRAPH,
        choices=("name", "missing", "above"),
    )
    exact_names: bool = option(False, "Keep names and classes exactly as typed.", Group.GRAPH)
    merge_names: bool | None = option(None, "Ann and ann are one, as are 07 and 7.", Group.GRAPH)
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
    network: int | None = option(None, "The graph to read, of several in a file.", Group.GRAPH, "N")
    bipartite: bool | None = option(None, "The two ends are two kinds of vertex.", Group.GRAPH)
    repeats_as: str | None = option(
        None, "A repeated edge's weight.", Group.GRAPH, choices=("max", "sum")
    )
    hash_names: bool | None = option(None, "Rows that start like #tag are edges.", Group.GRAPH)
    multiline: bool = option(
        False, "A quoted cell may hold lines that look like rows.", Group.GRAPH
    )
    unknown: str | None = option(None, "What marks no label, such as -1.", Group.LABELS, "VALUE")
    label_sheet: str | None = option(None, "The labels' sheet in a workbook.", Group.LABELS, "NAME")
    label_shift: int | None = option(
        None, "Add N to the labels' vertex numbers.", Group.LABELS, "N"
    )
    trial_columns: str | None = _columns(
        "The columns of a list of trials.", Group.LABELS, "VERTEX[,CLASS]", 1, 2
    )
    time_column: str | None = _columns(
        "A log's column of times, or none.", Group.LABELS, "[DATE,]TIME", 1, 2
    )
    day_first: bool | None = option(None, "In a log, 03/04/2025 is 3 April.", Group.LABELS)
    trial_order: str | None = option(
        None, "The order to play a log in.", Group.LABELS, choices=("time", "file")
    )
    odd_classes: str | None = option(
        None,
        "What to do with a log's classes that may be mistyped.",
        Group.LABELS,
        choices=("correct", "skip", "keep"),
    )
    skip_bad_rows: bool = option(False, "Leave out bad rows of a list of trials.", Group.TRIALS)
    match_by: str | None = option(
        None, "What tables call a GraphML file's vertices.", Group.LABELS, choices=("name", "id")
    )
    features_by: str | None = option(
        None, "The features' vertex column, as COLUMN or COLUMN+N; or row.", Group.LABELS, "COLUMN"
    )
    vertices_by: str | None = option(
        None, "The vertex column of --vertices, as COLUMN or COLUMN+N.", Group.SCREEN, "COLUMN"
    )
    label_column: str | None = option(
        None, "The classes: a name, a position from 1, or none.", Group.TABLE, "COLUMN"
    )
    id_column: str | None = option(
        None, "The column to name the vertices by, or row.", Group.TABLE, "COLUMN"
    )

    @property
    def separator(self) -> str | None:
        if self.delimiter is None:
            return None
        return NAMED_DELIMITERS.get(self.delimiter.lower(), self.delimiter)


GRAPH_OPTIONS = [name for name, each in Reading.declared().items() if each.group is Group.GRAPH]


def join_list(items: Iterable[object]) -> str:
    """The option that `split_list` takes apart into these items."""
    texts = []
    for text in map(str, items):
        if "," in text or '"' in text:
            text = '"' + text.replace('"', '""') + '"'
        texts.append(text)
    return ",".join(texts)


def split_list(text: str) -> list[str]:
    """The items of a comma-separated option. One with a comma of its own goes in quotes."""
    items = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), [])
    return [item.strip() for item in items]
