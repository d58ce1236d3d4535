"""Opening recordings of versions 1 and 2, which hold no description of their files.

They do hold fingerprints. So the readings that those releases could have taken are tried, until
one gives the graph or the features that were recorded.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.messages import warning
from tui_olg.files.bytes.numpy_files import is_numpy
from tui_olg.files.bytes.source import Source
from tui_olg.files.bytes.workbook import is_workbook, sheet_names, stored_sheet
from tui_olg.files.description import Description, FeatureDescription, Layout
from tui_olg.files.graphs.formats.markup import NETWORKS, AttributedGraph, network_pairs, xml_stream
from tui_olg.files.graphs.formats.pairs import Pairs
from tui_olg.files.graphs.graph_file import GraphFile, graph_file, read_graph_file, usable_pairs
from tui_olg.files.graphs.sniff.graph_description import (
    NAME_ATTRIBUTES,
    plain_description,
    sketch_graph,
)
from tui_olg.files.reading_options import SPACES, Reading
from tui_olg.files.recordings.recording import GraphStamp
from tui_olg.files.tables.column import CLASS_NAMES, VERTEX_NAMES, heading_key
from tui_olg.files.tables.rows import has_attributes
from tui_olg.files.tables.sniff.layout import HeaderTest, find_syntax, find_top, is_edge_header
from tui_olg.files.tables.table import Table, read_table
from tui_olg.files.vertices.features import FeatureFile, holds_numbers, read_described_features
from tui_olg.graph.features import Features
from tui_olg.graph.graph import Graph

OLD_MARKS = ("#N/A", "<NA>", "N/A", "NA", "NULL", "NaN", "nan")
MOST_COLUMNS = 12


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
    with suppress(InputError):
        today = read_graph_file(source, given)
        if today.graph.fingerprint == stamp.fingerprint:
            return today
    then = given.updated(recorded.get("resolved", {}))
    with suppress(InputError):
        sheet = stored_sheet(source, then.sheet) if then.sheet else source
        for description, pairs, is_whole in _old_pairs(sheet, then, stamp):
            if len(pairs.names) != stamp.vertices:
                continue
            file = graph_file(source, description, pairs, given)
            if file.graph.fingerprint == stamp.fingerprint:
                file.notes.append(warning("the file is read as it was when recorded"))
                if is_whole and b"_x00" not in sheet.data:
                    return file
                origin = replace(file.graph.origin, reading=recorded)  # a copy migrates again
                return replace(file, graph=replace(file.graph, origin=origin))
    return None


def _old_pairs(
    source: Source, reading: Reading, stamp: GraphStamp
) -> Iterator[tuple[Description, Pairs, bool]]:
    """Each with whether its description alone gives it."""
    for description in _old_descriptions(source, reading, stamp.vertices):
        with suppress(InputError):
            pairs = usable_pairs(source, description)
            yield description, pairs, True
            if description.format == "json" and description.sum_repeats:
                yield description, _both_ways(pairs), False
            if description.format in ("pajek", "matrix-market") and pairs.notes:
                yield description, _with_unmentioned(pairs, stamp.vertices), False
        if description.format in ("graphml", "gexf"):
            with suppress(InputError):
                yield description, _through_networkx(source, description), False


def _old_descriptions(source: Source, reading: Reading, vertices: int) -> Iterator[Description]:
    """Version 2 noted the format, the separator, the header and the columns. Version 1 did not."""
    marks = () if reading.na == "name" else OLD_MARKS
    reading = replace(reading, exact_names=True, network=1, na=reading.na or "name")
    with suppress(InputError):
        sketch = replace(sketch_graph(source, reading)[0], missing=marks)
        yield sketch
        if sketch.format in NETWORKS:
            yield from (replace(sketch, name_attribute=key) for key in (None, *NAME_ATTRIBUTES))
        if sketch.format in ("matrix", "adjacency-list"):
            yield replace(sketch, exact_names=False, match_names=not sketch.match_names)
    base = replace(plain_description(source, reading), missing=marks)
    if base.format == "dimacs":  # even if it was a hypergraph
        yield base
    if base.format not in ("", "edge-list") or is_numpy(source):
        return
    for layout in _old_layouts(source, reading, partial(is_edge_header, reading=reading)):
        with suppress(InputError):
            for columns in _old_columns(read_table(source, layout), reading, vertices):
                found = replace(base, format="edge-list", layout=layout, columns=columns)
                yield found
                if reading.header:  # they skipped any row whose ends were the headings
                    yield replace(found, header_again=columns[:2])


def _old_layouts(source: Source, reading: Reading, is_usual: HeaderTest) -> Iterator[Layout]:
    text, hash_names = source.text(reading.encoding), bool(reading.hash_names)
    plain = Layout(",", reading.encoding, hash_names=hash_names, attributes=has_attributes(text))
    delimiter = find_syntax(source, plain, reading.separator).delimiter
    if delimiter == "|" and not reading.separator:
        delimiter = SPACES
    for remarks in (False, True) if "#" in text else (False,):
        layout = find_top(source, replace(plain, delimiter=delimiter, remarks=remarks), is_usual)
        headers = (True, False) if reading.header is None else (reading.header,)
        for titles, header in product(dict.fromkeys((layout.titles, 0)), headers):
            yield replace(layout, titles=titles, header=header, ruled=False)


def _old_columns(table: Table, reading: Reading, vertices: int) -> Iterator[tuple[int, ...]]:
    if reading.columns:
        chosen = table.chosen(reading.columns, "columns")[: 2 if reading.unweighted else 3]
        yield tuple(column.position for column in chosen)
        return
    for one, other in combinations(table.filled[:MOST_COLUMNS], 2):
        if vertices <= len({*one.names, *other.names}) <= 2 * vertices + len(OLD_MARKS):
            weights = filter(holds_numbers, table.besides(one, other))
            yield one.position, other.position
            yield from ((one.position, other.position, weight.position) for weight in weights)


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


def _with_unmentioned(pairs: Pairs, count: int) -> Pairs:
    """Version 1 kept every vertex that a header declared, however many had no edge."""
    numbers, names = np.array(pairs.names, dtype=np.int64) - 1, [*map(str, range(1, count + 1))]
    sources, targets = numbers[pairs.sources], numbers[pairs.targets]
    return replace(pairs, names=names, sources=sources, targets=targets, notes=())


def undescribed_features(
    source: Source, recorded: Mapping[str, Any], graph: Graph, fingerprint: str
) -> FeatureFile | None:
    reading = Reading(encoding=recorded.get("encoding"))
    for description in _old_feature_descriptions(source, reading, graph):
        with suppress(InputError):
            file = read_described_features(source, description, graph)
            if Features(file.matrix).fingerprint == fingerprint:
                return file
    return None


def _old_feature_descriptions(
    source: Source, reading: Reading, graph: Graph
) -> Iterator[FeatureDescription]:
    def is_usual(cells: list[str]) -> bool:
        return not VERTEX_NAMES.isdisjoint(map(heading_key, cells))

    if is_numpy(source):
        yield FeatureDescription()
        return
    names = sheet_names(source) if is_workbook(source) else []
    for sheet in [stored_sheet(source, name) for name in names] or [source]:
        for layout in _old_layouts(sheet, reading, is_usual):
            with suppress(InputError):
                yield from _old_feature_columns(read_table(sheet, layout, graph.positions))


def _old_feature_columns(table: Table) -> Iterator[FeatureDescription]:
    """Version 2 took every column of numbers, unless it was named as a class or an id."""
    barred = VERTEX_NAMES | CLASS_NAMES - ({"y"} if "x" in table.keys else set())
    unused = [each for each in table.filled if each.key in barred or not holds_numbers(each)]
    left_out = tuple(column.position for column in unused)
    if table.layout.header and table.keys[0] in ("", "index", "unnamed0"):
        left_out += (0,)
    found = FeatureDescription(table.layout, table.source.sheet, left_out=left_out)
    for naming, exact in product([*table.filled[:MOST_COLUMNS], *unused], (True, False)):
        yield replace(found, vertex_column=naming.position, exact_names=exact)
