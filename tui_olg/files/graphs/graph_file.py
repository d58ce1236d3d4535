"""Reading a graph in any format, with an account of what was read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from tui_olg.base.messages import Note
from tui_olg.base.text import counted, vertex_count
from tui_olg.files.advice import with_tried_advice
from tui_olg.files.graphs.edge_list.doubts import sliver_warnings
from tui_olg.files.graphs.formats import read_pairs
from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.lookalikes import lookalike_warnings
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.vertices.classes import class_warnings, without_unknown
from tui_olg.files.workbooks import sheet_as_text
from tui_olg.graph.graph import Graph, Origin, build_graph


@dataclass(frozen=True)
class GraphFile:
    """`labels` are those that an attribute gives, and `class_attributes` could give some."""

    graph: Graph
    notes: list[Note]
    labels: dict[str, str]
    class_attributes: Sequence[str] = ()


def read_graph_file(source: Source, reading: Reading, origin: Origin | None = None) -> GraphFile:
    """The graph's origin is `origin`, with the options as given and as they were resolved."""
    source, sheet_notes = sheet_as_text(source, reading.sheet, "edge|link|matrix", "--sheet")
    pairs = with_tried_advice(partial(_pairs_with_edges, source), reading)
    weights = np.ones(len(pairs.sources)) if pairs.weights is None else pairs.weights
    summed = reading.repeats_as == "sum"
    graph = build_graph(pairs.names, pairs.sources, pairs.targets, weights, sum_repeats=summed)

    resolved: dict[str, object] = {"edition": reading.edition}
    if reading.edition > 1:
        resolved |= pairs.resolved | ({"sheet": source.sheet} if source.sheet else {})
    options = {**reading.options, "resolved": resolved}
    ids = pairs.ids if any(key != name for key, name in pairs.ids.items()) else {}
    graph = replace(graph, origin=replace(origin or Origin(), reading=options, ids=ids))

    classes = without_unknown(list(pairs.labels.values()), reading)
    labels = {name: label for name, label in zip(pairs.labels, classes, strict=True) if label}
    notes = [
        Note(f"{Path(source.name).name}: {pairs.layout}"),
        Note(_arithmetic(pairs, graph, summed)),
        *sheet_notes,
        *pairs.notes,
        *(sliver_warnings(graph) if pairs.has_guessed_ends else ()),
        *lookalike_warnings(pairs.names, "names"),
        *class_warnings(list(labels.values()), reading),
    ]
    return GraphFile(graph, notes, labels, pairs.class_attributes)


def _pairs_with_edges(source: Source, reading: Reading) -> Pairs:
    pairs = read_pairs(source, reading)
    is_heavy = True if pairs.weights is None else pairs.weights > 0
    if not ((pairs.sources != pairs.targets) & is_heavy).any():
        raise source.error("no edges between different vertices, with a weight above zero")
    return pairs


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
