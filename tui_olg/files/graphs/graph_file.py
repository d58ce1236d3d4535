"""Reading a graph in any format, with a summary of what was read."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from tui_olg.base.messages import Flag, ReadingNote
from tui_olg.base.text import counted, figure, listed, quoted, vertex_count
from tui_olg.files.bytes.source import Source
from tui_olg.files.bytes.workbook import read_sheet
from tui_olg.files.description import Description
from tui_olg.files.graphs.formats.markup import attribute_text
from tui_olg.files.graphs.formats.pairs import Pairs
from tui_olg.files.graphs.formats.readers import read_pairs
from tui_olg.files.graphs.sniff.graph_description import ARRAY_FORMATS, describe_graph
from tui_olg.files.questions import SAMPLED_ROWS, Rows
from tui_olg.files.reading_options import NAMED_DELIMITERS, Reading, join_list
from tui_olg.files.tables.sniff.class_names import tidy_classes
from tui_olg.files.tables.sniff.layout import find_sheet
from tui_olg.graph.graph import Graph, Origin, build_graph

USUAL_SHEETS = "edge|link|matrix|relation"


@dataclass(frozen=True)
class GraphFile:
    """`options` would read it again with nothing to guess.

    `labels` are those that an attribute gives, and `class_attributes` could give some.
    """

    graph: Graph
    notes: list[ReadingNote]
    options: dict[str, Any] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    class_attributes: Sequence[str] = ()
    preview: Rows = ()


def read_graph_file(source: Source, reading: Reading) -> GraphFile:
    sheet = find_sheet(source, reading.sheet, USUAL_SHEETS, "sheet")
    description, notes = describe_graph(sheet, reading)
    pairs = usable_pairs(sheet, description)
    return graph_file(source, description, replace(pairs, notes=[*pairs.notes, *notes]), reading)


def read_described_graph(source: Source, description: Description, reading: Reading) -> GraphFile:
    """Nothing is guessed or asked."""
    sheet = read_sheet(source, description.sheet) if description.sheet else source
    return graph_file(source, description, usable_pairs(sheet, description), reading)


def usable_pairs(source: Source, description: Description) -> Pairs:
    pairs = read_pairs(source, description)
    is_edge = pairs.sources != pairs.targets
    if pairs.weights is not None and description.distances:
        if (is_edge & (pairs.weights == 0)).any():
            raise source.error("two vertices are at distance 0, which is an infinite weight")
        weights = 1 / np.where(is_edge, pairs.weights, 1)
        pairs = replace(pairs, weights=weights, summary=f"{pairs.summary}, as distances")
    if not (is_edge if pairs.weights is None else is_edge & (pairs.weights > 0)).any():
        raise source.error("no edges between different vertices, with a weight above zero")
    return pairs


def graph_file(
    source: Source, description: Description, pairs: Pairs, reading: Reading
) -> GraphFile:
    """The graph's origin keeps `reading` and `description`, for a recording."""
    weights = np.ones(len(pairs.sources)) if pairs.weights is None else pairs.weights
    summed = description.sum_repeats
    graph = build_graph(pairs.names, pairs.sources, pairs.targets, weights, sum_repeats=summed)
    ids = pairs.ids if any(key != name for key, name in pairs.ids.items()) else {}
    labels, class_notes = _attribute_labels(source, pairs, reading)
    notes = [
        ReadingNote(f"{source.title}: {pairs.summary}"),
        ReadingNote(_arithmetic(pairs, graph, summed)),
        *pairs.notes,
        *class_notes,
    ]
    stored = {**reading.non_default(), "description": asdict(description)}
    graph = replace(graph, origin=Origin(reading=stored, ids=ids))
    preview = [("vertex", "class"), *labels.items()] if labels else _first_edges(pairs)
    options = _options(description, reading)
    return GraphFile(graph, notes, options, labels, _like_classes(pairs), preview)


def _options(description: Description, reading: Reading) -> dict[str, Any]:
    layout = description.layout
    given = ("encoding", "na", "network", "unweighted", "distances", "repeats_as", "merge_names")
    options = {name: value for name, value in reading.non_default().items() if name in given}
    options["format"] = description.format
    if description.format in ARRAY_FORMATS:
        options["bipartite"] = description.bipartite
        if not description.is_array:
            names = {mark: name for name, mark in NAMED_DELIMITERS.items()}
            options["delimiter"] = names.get(layout.delimiter, layout.delimiter)
            options |= {"header": layout.header, "hash_names": layout.hash_names}
    if description.columns:
        positions = join_list(position + 1 for position in description.columns)
        options["columns"] = description.column_titles or positions
    found = {"sheet": description.sheet, "exact_names": description.exact_names}
    return options | {name: value for name, value in found.items() if value}


def _first_edges(pairs: Pairs) -> Rows:
    edges = np.flatnonzero(pairs.sources != pairs.targets)[:SAMPLED_ROWS].tolist()
    weights = [1.0] * len(edges) if pairs.weights is None else pairs.weights[edges].tolist()
    return ("source", "target", "weight"), *(
        (pairs.names[pairs.sources[edge]], pairs.names[pairs.targets[edge]], figure(weight))
        for edge, weight in zip(edges, weights, strict=True)
    )


def _arithmetic(pairs: Pairs, graph: Graph, summed: bool) -> str:
    """How the file's rows add up to the graph's edges."""
    is_loop = pairs.sources == pairs.targets
    loops = int(is_loop.sum())
    weightless = 0 if pairs.weights is None else int(((pairs.weights == 0) & ~is_loop).sum())
    repeats = len(pairs.sources) - loops - weightless - graph.edge_count
    dropped = {
        "incomplete": pairs.incomplete_rows,
        "self-loop" if loops == 1 else "self-loops": loops,
        "of zero weight": weightless,
        "summed" if summed else "merged": repeats,
    }
    terms = [
        counted(len(pairs.sources) + pairs.incomplete_rows, "row"),
        *(f"{count:,} {kind}" for kind, count in dropped.items() if count),
        f"{counted(graph.edge_count, 'edge')} on {vertex_count(len(graph))}",
    ]
    return ", ".join(terms)


def _attribute_labels(
    source: Source, pairs: Pairs, reading: Reading
) -> tuple[dict[str, str], list[ReadingNote]]:
    if (wanted := reading.label_attribute) is None:
        return {}, []
    keys = sorted({key for data in pairs.attributes for key in data})
    key = wanted if wanted in keys else {key.casefold(): key for key in keys}.get(wanted.casefold())
    if key is None:
        there = f"they have {listed(keys, 12)}" if keys else "they have none"
        raise source.error(Flag("label_attribute"), f": no vertex has {quoted(wanted)}; {there}")
    written = [attribute_text(data.get(key)) for data in pairs.attributes]
    classes, notes = tidy_classes(source, written, reading)
    return {name: label for name, label in zip(pairs.names, classes, strict=True) if label}, notes


def _like_classes(pairs: Pairs) -> list[str]:
    """The attributes whose values repeat as classes do."""
    nodes = pairs.attributes
    keys = sorted({key for data in nodes for key in data if not isinstance(data[key], dict)})
    values = {key: {attribute_text(data.get(key)) for data in nodes} - {""} for key in keys}
    return [key for key in keys if 2 <= len(values[key]) <= max(2, 2 * math.sqrt(len(nodes)))]
