"""`read_graph` and `read_labels`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

from tui_olg.api.conversions import public, warn_of
from tui_olg.base.errors import InputError
from tui_olg.files.bundled import companion, locate
from tui_olg.files.choices import settled
from tui_olg.files.labels import read_labels as read_label_table
from tui_olg.files.options import Reading, join_list
from tui_olg.files.source import Source
from tui_olg.graph.graph import Graph
from tui_olg.session.loading import load_graph
from tui_olg.session.request import Request


@public
def read_graph(
    path: str | os.PathLike[str],
    *,
    columns: Sequence[str | int] | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    unweighted: bool | None = None,
    encoding: str | None = None,
    na: Literal["name", "missing", "above"] | None = None,
    format: str | None = None,
    sheet: str | int | None = None,
    bipartite: bool | None = None,
    repeats_as: Literal["max", "sum"] | None = None,
    hash_names: bool | None = None,
    distances: bool = False,
    exact_names: bool = False,
    merge_names: bool | None = None,
    network: int | None = None,
) -> Graph:
    """Read a graph file, or a bundled graph by name. The options are the command line's."""
    reading = Reading(
        columns=_option(columns),
        header=header,
        delimiter=delimiter,
        unweighted=unweighted,
        encoding=encoding,
        na=na,
        format=format,
        sheet=_option(sheet),
        bipartite=bipartite,
        repeats_as=repeats_as,
        hash_names=hash_names,
        distances=distances,
        exact_names=exact_names,
        merge_names=merge_names,
        network=network,
    )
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
    unknown: object = None,
    sheet: str | int | None = None,
    shift: int | None = None,
    match_by: Literal["name", "id"] | None = None,
    exact_names: bool | None = None,
    merge_names: bool | None = None,
) -> dict[Any, str]:
    """The classes of a graph's vertices: from a table, from an attribute in the graph's own file,
    or else from the NAME.labels beside that file."""
    own_file = graph.origin.bundled or graph.origin.path
    names = {"exact_names": exact_names, "merge_names": merge_names}
    options = {"unknown": _option(unknown), "na": na, **names}
    given = {name: value for name, value in options.items() if value is not None}
    if attribute and own_file and path is None:
        reading = Reading.of({**graph.origin.reading, **given, "label_attribute": attribute})
        labels, notes = load_graph(Request(own_file), reading).labels, []
    elif table := path or (own_file and companion(locate(own_file)[0], ".labels")):
        reading = Reading(
            encoding=encoding,
            label_columns=_option(columns),
            label_sheet=_option(sheet),
            label_shift=shift,
            match_by=match_by,
        ).updated(
            {name: graph.origin.reading[name] for name in names if name in graph.origin.reading}
            | given
        )
        source, known = Source.open(Path(table)), (graph.positions, graph.origin.ids)
        read = settled(source, reading, lambda how: read_label_table(source, how, *known), [])
        labels, notes = read.labels, read.notes
    else:
        raise InputError("no labels come with this graph; give the path of a table")
    warn_of(notes)
    pairs = zip(graph.vertices, graph.names, strict=True)
    return {key: labels[name] for key, name in pairs if name in labels}


def _option(value: object) -> str | None:
    """As the command line would give it, where a list is separated by commas."""
    if value is None or isinstance(value, str):
        return value
    return join_list(value) if isinstance(value, Iterable) else str(value)
