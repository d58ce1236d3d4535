"""Opening recordings of versions 1 and 2, which hold no description of their files.

They do hold fingerprints. So the readings that those releases could have taken are tried, until
one gives the graph or the features that were recorded.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import permutations, product
from typing import Any

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.messages import warning
from tui_olg.files.column import CLASS_NAMES, VERTEX_NAMES
from tui_olg.files.description import Description, FeatureDescription, Layout
from tui_olg.files.feature_table import FeatureFile, holds_numbers, read_described_features
from tui_olg.files.formats.markup import xml_stream
from tui_olg.files.formats.networks import AttributedGraph, network_pairs, parsed
from tui_olg.files.formats.pairs import Pairs
from tui_olg.files.formats.readers import NETWORKS
from tui_olg.files.graph_file import GraphFile, graph_file, read_graph_file, usable_pairs
from tui_olg.files.numpy_files import is_numpy
from tui_olg.files.options import Reading
from tui_olg.files.recording import GraphStamp
from tui_olg.files.rows import has_attributes
from tui_olg.files.sniff import shapes
from tui_olg.files.sniff.graphs import NAME_ATTRIBUTES, declared_format, sketch_graph
from tui_olg.files.sniff.tables import MOST_TITLE_ROWS, find_syntax
from tui_olg.files.source import Source
from tui_olg.files.table import read_table
from tui_olg.files.workbook import is_workbook, sheet_names, stored_sheet
from tui_olg.graph.features import Features
from tui_olg.graph.graph import Graph

OLD_MARKS = ("#N/A", "<NA>", "N/A", "NA", "NULL", "NaN", "nan")
MOST_COLUMNS = 12


def is_old(recorded: Mapping[str, Any]) -> bool:
    """Whether a header's `reading` is one of theirs."""
    return "description" not in recorded and "unweighted" in recorded


def old_options(recorded: Mapping[str, Any]) -> dict[str, Any]:
    """They wrote every option, given or not."""
    given = {name: value for name, value in recorded.items() if value is not None}
    return given | {"unweighted": recorded["unweighted"] or None}


def old_graph(
    source: Source, recorded: Mapping[str, Any], given: Reading, stamp: GraphStamp
) -> GraphFile | None:
    with suppress(InputError):
        today = read_graph_file(source, given)
        if today.graph.fingerprint == stamp.fingerprint:
            return today
    source, then = replace(source), given.updated(recorded.get("resolved", {}))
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
    for description in _old_descriptions(source, reading):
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


def _old_descriptions(source: Source, reading: Reading) -> Iterator[Description]:
    """Version 2 noted the format, the separator, the header and the columns. Version 1 did not."""
    base = Description(
        reading.format or "",
        Layout(encoding=reading.encoding),
        source.sheet,
        weighted=not reading.unweighted,
        sum_repeats=reading.repeats_as == "sum",
        bipartite=bool(reading.bipartite),
        missing=() if reading.na == "name" else OLD_MARKS,
        exact_names=True,
    )
    with suppress(InputError):
        base = replace(base, format=base.format or declared_format(source) or "")
    sketch = None
    with suppress(InputError):
        settled = replace(reading, exact_names=True, network=1, na=reading.na or "name")
        sketch = replace(sketch_graph(source, settled)[0], missing=base.missing)
        yield sketch
    if sketch and sketch.format in NETWORKS:
        yield from (replace(sketch, name_attribute=key) for key in (None, *NAME_ATTRIBUTES))
    elif sketch and sketch.is_array:
        yield replace(sketch, exact_names=False)
    elif base.format in shapes.DESCRIBERS:
        with suppress(InputError):
            found = shapes.DESCRIBERS[base.format](source, base, reading)
            for flags in product((False, True), repeat=3):
                names = ("row_names", "match_names", "exact_names")
                yield replace(found, **dict(zip(names, flags, strict=True)))  # type: ignore[arg-type]
    if is_numpy(source) or base.format not in ("", "edge-list"):
        yield replace(
            base, columns=(0, 1, 2) if is_numpy(source) else (), is_array=is_numpy(source)
        )
        return
    for layout in _old_layouts(source, reading, has_attributes(source.text(reading.encoding))):
        with suppress(InputError):
            for columns in _old_columns(source, layout, reading):
                yield replace(base, format="edge-list", layout=layout, columns=columns)


def _old_layouts(source: Source, reading: Reading, attributes: bool = False) -> Iterator[Layout]:
    plain = Layout(
        encoding=reading.encoding, hash_names=bool(reading.hash_names), attributes=attributes
    )
    delimiters = [reading.separator] if reading.separator else ["\t", ",", ";", " "]
    with suppress(InputError):
        delimiters.insert(0, find_syntax(source, plain, reading.separator).delimiter)
    # Whether there is a header, whether it is in a comment, and whether it lacks its corner.
    tops = [(True, False, False), (False, False, False), (True, True, False), (True, False, True)]
    tops = [top for top in tops if reading.header in (None, top[0])]
    with_remarks = (False, True) if b"#" in source.data else (False,)
    for delimiter, titles in product(dict.fromkeys(delimiters), range(MOST_TITLE_ROWS)):
        for (header, in_comment, lacks_corner), remarks in product(tops, with_remarks):
            yield replace(
                plain,
                delimiter=delimiter,
                titles=titles,
                header=header,
                header_in_comment=in_comment,
                header_lacks_corner=lacks_corner,
                remarks=remarks,
            )


def _old_columns(source: Source, layout: Layout, reading: Reading) -> Iterator[tuple[int, ...]]:
    table = read_table(replace(source), layout)
    if reading.columns:
        chosen = table.chosen(reading.columns, "columns")[: 2 if reading.unweighted else 3]
        yield tuple(column.position for column in chosen)
        return
    columns = table.filled[:MOST_COLUMNS]
    for one, other in permutations(columns, 2):
        if one.position < other.position:
            weights = (at for at in table.filled if at not in (one, other) and holds_numbers(at))
            yield one.position, other.position
            yield from ((one.position, other.position, weight.position) for weight in weights)


def _through_networkx(source: Source, description: Description) -> Pairs:
    """Version 1 read XML so, and lost nested graphs and some defaults."""

    def parse() -> AttributedGraph:
        import networkx as nx

        stream = xml_stream(source, description.layout.encoding)
        if description.format == "gexf":
            return AttributedGraph.of_networkx("GEXF", nx.read_gexf(stream))
        return AttributedGraph.of_networkx(
            "GraphML", nx.read_graphml(stream, force_multigraph=True)
        )

    return network_pairs(source, description, parsed(source, "networkx's XML", parse))


def _both_ways(pairs: Pairs) -> Pairs:
    """Version 2 counted each edge of networkx's adjacency JSON twice."""
    sources, targets = (
        np.append(pairs.sources, pairs.targets),
        np.append(pairs.targets, pairs.sources),
    )
    weights = None if pairs.weights is None else np.tile(pairs.weights, 2)
    return replace(pairs, sources=sources, targets=targets, weights=weights)


def _with_unmentioned(pairs: Pairs, count: int) -> Pairs:
    """Version 1 kept every vertex that a header declared, however many had no edge."""
    numbers, names = np.array(pairs.names, dtype=np.int64) - 1, [*map(str, range(1, count + 1))]
    sources, targets = numbers[pairs.sources], numbers[pairs.targets]
    return replace(pairs, names=names, sources=sources, targets=targets, notes=())


def old_features(
    source: Source, recorded: Mapping[str, Any], graph: Graph, fingerprint: str
) -> FeatureFile | None:
    for description in _old_feature_descriptions(
        source, Reading(encoding=recorded.get("encoding")), graph
    ):
        with suppress(InputError):
            file = read_described_features(source, description, graph)
            if Features(file.matrix).fingerprint == fingerprint:
                return file
    return None


def _old_feature_descriptions(
    source: Source, reading: Reading, graph: Graph
) -> Iterator[FeatureDescription]:
    """Version 2 took every column of numbers, unless it was named as a class or an id."""
    if is_numpy(source):
        yield FeatureDescription()
        return
    sheets = (
        [stored_sheet(source, name) for name in sheet_names(source)]
        if is_workbook(source)
        else [source]
    )
    for sheet in sheets:
        for layout in _old_layouts(sheet, reading):
            try:
                table = read_table(sheet, layout, graph.positions)
            except InputError:
                continue
            barred = VERTEX_NAMES | CLASS_NAMES - ({"y"} if "x" in table.keys else set())
            has_row_numbers = layout.header and table.keys[0] in ("", "index", "unnamed0")
            left_out = tuple(
                column.position
                for column in table.filled
                if column.key in barred
                or not holds_numbers(column)
                or (has_row_numbers and not column.position)
            )
            named = [column for column in table.filled if column.key in VERTEX_NAMES]
            for column, exact in product([*named, *table.filled[:MOST_COLUMNS]], (True, False)):
                yield FeatureDescription(
                    layout, sheet.sheet, column.position, exact_names=exact, left_out=left_out
                )
