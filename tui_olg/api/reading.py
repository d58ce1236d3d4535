"""`read_graph`, `read_labels` and `Kernel`."""

import os
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from tui_olg.api.conversions import RENAMED, flags_of, public, require_graph, warn_of
from tui_olg.base.errors import InputError
from tui_olg.files.bytes.source import Source
from tui_olg.files.graphs.bundled import companion, locate
from tui_olg.files.questions import settled
from tui_olg.files.reading_options import GRAPH_OPTIONS, Reading, join_list
from tui_olg.files.vertices.labels import read_labels as read_label_table
from tui_olg.graph.graph import Graph
from tui_olg.kernel.kernel import Kernels
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.learners.own import PublicKernel
from tui_olg.session.loading import load_graph
from tui_olg.session.request import Request

NAMING = ("exact_names", "merge_names")
LABEL_OPTIONS = (*RENAMED.values(), *NAMING, "encoding", "na", "unknown", "match_by", "multiline")
LISTS = ("columns", "sheet", "unknown")


@public
def read_graph(path: str | os.PathLike[str], **options: Any) -> Graph:
    """Read a graph file, or a bundled graph by name. The options are the command line's."""
    reading = Reading.of(_as_flags(options, GRAPH_OPTIONS))
    read = load_graph(Request(os.fspath(path)), reading)
    warn_of(read.notes)
    return read.graph


@public
def read_labels(
    graph: Graph, path: str | os.PathLike[str] | None = None, **options: Any
) -> dict[Any, str]:
    """The classes of a graph's vertices: from a table, from an `attribute` in the graph's own
    file, or else from the NAME.labels beside that file. The options are the command line's."""
    own_file, own = graph.origin.bundled or graph.origin.path, graph.origin.reading
    full_names = {short: full for full, short in RENAMED.items()}
    flags = _as_flags(options, LABEL_OPTIONS)
    given = {full_names.get(name, name): value for name, value in flags.items()}
    if options.get("attribute") and own_file and path is None:
        given.pop("encoding", None)  # that is the table's
        labels, notes = load_graph(Request(own_file), Reading.of({**own, **given})).labels, []
    elif table := path or (own_file and companion(locate(own_file)[0], ".labels")):
        reading = Reading.of({name: own[name] for name in NAMING if name in own} | given)
        read = partial(read_label_table, known=graph.positions, ids=graph.origin.ids)
        file = settled(read, Source.open(Path(table)), reading, [])
        labels, notes = file.labels, file.notes
    else:
        raise InputError("no labels come with this graph; give the path of a table")
    warn_of(notes)
    pairs = zip(graph.vertices, graph.names, strict=True)
    return {key: labels[name] for key, name in pairs if name in labels}


def _as_flags(options: Mapping[str, Any], allowed: Collection[str]) -> dict[str, Any]:
    """As the command line would give them, where a list is text with commas."""
    flags = flags_of(options, allowed)
    for name in flags.keys() & LISTS:
        is_list = isinstance(flags[name], Iterable) and not isinstance(flags[name], str)
        flags[name] = join_list(flags[name]) if is_list else str(flags[name])
    return flags


class Kernel(PublicKernel):
    """A graph's kernel, which is never formed whole. A vertex is a position in `graph.vertices`."""

    @public
    def __init__(self, graph: Graph, **options: float | bool) -> None:
        require_graph(graph)
        flags = flags_of(options, KernelOptions.declared())
        super().__init__(Kernels(graph), KernelOptions.of(flags))
