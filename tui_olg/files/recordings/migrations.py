"""Opening recordings of versions 1 and 2, which hold no description of their files.

They do hold fingerprints. So each of the `old_readings`, which those releases could have taken, is
tried until one gives the graph or the features that were recorded.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Level, ReadingNote
from tui_olg.files.bytes.numpy_files import is_numpy
from tui_olg.files.bytes.source import Source
from tui_olg.files.bytes.workbook import stored_sheet
from tui_olg.files.description import Description, FeatureDescription
from tui_olg.files.graphs.described_graph import GraphFile, graph_file, usable_pairs
from tui_olg.files.graphs.formats.markup import AttributedGraph, network_pairs, xml_stream
from tui_olg.files.graphs.formats.pairs import Pairs
from tui_olg.files.reading_options import Reading
from tui_olg.files.recordings import old_readings
from tui_olg.files.recordings.recording import GraphStamp
from tui_olg.files.vertices.described_features import (
    FeatureFile,
    features_in_table,
    read_described_features,
)
from tui_olg.graph.features import Features
from tui_olg.graph.graph import Graph


def _is_old(recorded: Mapping[str, Any]) -> bool:
    """Whether a header's `reading` is one of theirs."""
    return "description" not in recorded and "unweighted" in recorded


def options_in(recorded: Mapping[str, Any]) -> Mapping[str, Any]:
    """The reading options that were given. They wrote every option, given or not."""
    if not _is_old(recorded):
        return recorded
    given = {name: value for name, value in recorded.items() if value is not None}
    return given | {"unweighted": recorded["unweighted"] or None}


def for_changed_file(recorded: Mapping[str, Any], reading: Reading) -> Reading:
    """They kept names as typed, and the vertices of a graph that has grown must keep theirs."""
    as_typed = _is_old(recorded) or (recorded.get("description") or {}).get("exact_names")
    return replace(reading, exact_names=True) if as_typed else reading


def undescribed_graph(
    source: Source, recorded: Mapping[str, Any], given: Reading, stamp: GraphStamp
) -> GraphFile | None:
    """The graph with the stamp's fingerprint, if one of their readings of the file gives it."""
    if not _is_old(recorded):  # a graph from Python, which was never read from a file
        return None
    then = given.updated(recorded.get("resolved", {}))
    sheet = stored_sheet(source, then.sheet) if then.sheet else source
    for description in old_readings.graph_descriptions(sheet, then, stamp.vertices):
        for pairs, is_as_described in _old_pairs(sheet, description, stamp):
            if len(pairs.names) != stamp.vertices:
                continue
            file = graph_file(source, description, pairs, given)
            if file.graph.fingerprint != stamp.fingerprint:
                continue
            file.notes.append(ReadingNote("the file is read as it was when recorded"))
            has_escapes = b"_x00" in sheet.data  # which they left in a sheet's names
            if is_as_described and not has_escapes:
                return file
            origin = replace(file.graph.origin, reading=recorded)  # a copy migrates again
            return replace(file, graph=replace(file.graph, origin=origin))
    return None


def _old_pairs(
    source: Source, description: Description, stamp: GraphStamp
) -> Iterator[tuple[Pairs, bool]]:
    """What their readers made of it, each with whether the description gives the same today."""
    with suppress(InputError):
        pairs = usable_pairs(source, description)
        yield pairs, True
        if description.format == "json" and description.sum_repeats:
            yield _both_ways(pairs), False
        if description.format in ("pajek", "matrix-market") and _left_some_out(pairs):
            yield _with_unmentioned(pairs, stamp.vertices), False
    if description.format in ("graphml", "gexf"):
        with suppress(InputError):
            yield _through_networkx(source, description), False


def _through_networkx(source: Source, description: Description) -> Pairs:
    """Version 1 read XML so, and lost nested graphs and some defaults."""

    def parse() -> AttributedGraph:
        import networkx as nx

        stream = xml_stream(source, description.layout.encoding)
        is_gexf = description.format == "gexf"
        graph = nx.read_gexf(stream) if is_gexf else nx.read_graphml(stream, force_multigraph=True)
        return AttributedGraph.of_networkx("GEXF" if is_gexf else "GraphML", graph)

    return network_pairs(source, description, source.parsed("networkx's XML", parse))


def _both_ways(pairs: Pairs) -> Pairs:
    """Version 2 counted each edge of networkx's adjacency JSON twice."""
    sources, targets = np.hstack([[pairs.sources, pairs.targets], [pairs.targets, pairs.sources]])
    weights = None if pairs.weights is None else np.tile(pairs.weights, 2)
    return replace(pairs, sources=sources, targets=targets, weights=weights)


def _left_some_out(pairs: Pairs) -> bool:
    """Whether a header declared vertices that today's reader warns of, and leaves out."""
    return any(note.level is Level.WARNING for note in pairs.notes)


def _with_unmentioned(pairs: Pairs, count: int) -> Pairs:
    """Version 1 kept every vertex that a header declared, however many had no edge."""
    numbers, names = np.array(pairs.names, dtype=np.int64) - 1, [*map(str, range(1, count + 1))]
    sources, targets = numbers[pairs.sources], numbers[pairs.targets]
    return replace(pairs, names=names, sources=sources, targets=targets, notes=())


def undescribed_features(
    source: Source, recorded: Mapping[str, Any], graph: Graph, fingerprint: str
) -> FeatureFile | None:
    if is_numpy(source):
        return read_described_features(source, FeatureDescription(), graph)
    for table in old_readings.feature_tables(source, recorded.get("encoding"), graph.positions):
        for description in old_readings.feature_descriptions(table):
            with suppress(InputError):
                file = features_in_table(table, description, graph)
                if Features(file.matrix).fingerprint == fingerprint:
                    return file
    return None
