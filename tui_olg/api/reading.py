"""`read_graph` and `read_labels`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from tui_olg.api.wording import public, warn_of
from tui_olg.base.errors import InputError
from tui_olg.files.bundled import companion, locate
from tui_olg.files.reading import Reading
from tui_olg.files.source import Source
from tui_olg.files.vertices.labels import read_labels as read_label_table
from tui_olg.graph.graph import Graph
from tui_olg.study.opening.loading import load_dataset, load_graph
from tui_olg.study.request import Request


@public
def read_graph(
    path: str | os.PathLike[str],
    *,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    unweighted: bool = False,
    encoding: str | None = None,
    na: Literal["name", "missing"] | None = None,
) -> Graph:
    """Read a graph file, or a bundled graph by name. The options are the command line's."""
    reading = Reading(_option(columns), header, delimiter, unweighted, encoding, na)
    read = load_graph(Request(os.fspath(path)), reading)
    warn_of(read.notes)
    return read.graph


@public
def read_labels(
    graph: Graph,
    path: str | os.PathLike[str] | None = None,
    *,
    columns: Sequence[str | int] | None = None,
    attribute: str | None = None,
    encoding: str | None = None,
    na: Literal["name", "missing"] | None = None,
) -> dict[Any, str]:
    """The classes of a graph's vertices: from a table, from an attribute in the graph's own file,
    or else from the NAME.labels beside that file."""
    own_file = graph.origin.bundled or graph.origin.path
    if attribute and own_file and path is None:
        reading = Reading(**{**graph.origin.reading, "label_attribute": attribute})
        labels = load_dataset(Request(own_file), reading, "all").labels
    elif table := path or (own_file and companion(locate(own_file)[0], ".labels")):
        reading = Reading(encoding=encoding, na=na, label_columns=_option(columns))
        labels, notes = read_label_table(Source.open(Path(table)), reading, graph.positions, {})
        warn_of(notes)
    else:
        raise InputError("no labels come with this graph; give the path of a table")
    pairs = zip(graph.vertices, graph.names, strict=True)
    return {key: labels[name] for key, name in pairs if name in labels}


def _option(columns: Sequence[str | int] | None) -> str | None:
    if columns is None or isinstance(columns, str):
        return columns
    return ",".join('"{}"'.format(str(column).replace('"', '""')) for column in columns)
