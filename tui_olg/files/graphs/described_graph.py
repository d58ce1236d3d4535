"""Reading a graph as its description says, with no guess, and a summary of what was read."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from tui_olg.base.messages import ReadingNote, warning
from tui_olg.base.text import counted, figure, vertex_count
from tui_olg.files.bytes.source import Source
from tui_olg.files.bytes.workbook import read_sheet
from tui_olg.files.description import Description
from tui_olg.files.graphs.formats.pairs import Pairs
from tui_olg.files.graphs.formats.readers import ARRAY_FORMATS, read_pairs
from tui_olg.files.questions import SAMPLED_ROWS, Rows
from tui_olg.files.reading_options import NAMED_DELIMITERS, Reading, join_list
from tui_olg.graph.graph import DIRECTIONS_IGNORED, Graph, Origin, build_graph

VertexAttributes = Mapping[str, Mapping[str, Any]]  # each vertex's, by its name
DIRECTED = warning(f"the file's {DIRECTIONS_IGNORED}")


@dataclass(frozen=True)
class GraphFile:
    """`options` would read it again with nothing to guess.

    `labels` are those that one of the `attributes` gives, and `class_attributes` could give some.
    If the edges are timed events that could be played as a log, `log_classes` is their column.
    """

    graph: Graph
    notes: list[ReadingNote]
    options: dict[str, Any] = field(default_factory=dict)
    preview: Rows = ()
    attributes: VertexAttributes = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    class_attributes: Sequence[str] = ()
    log_classes: str | None = None


def read_described_graph(source: Source, description: Description, reading: Reading) -> GraphFile:
    """`reading` is only kept with the graph, for a recording."""
    sheet = read_sheet(source, description.sheet) if description.sheet else source
    return graph_file(source, description, usable_pairs(sheet, description), reading)


def graph_file(
    source: Source, description: Description, pairs: Pairs, reading: Reading
) -> GraphFile:
    weights = np.ones(len(pairs.sources)) if pairs.weights is None else pairs.weights
    summed = description.sum_repeats
    graph = build_graph(pairs.names, pairs.sources, pairs.targets, weights, sum_repeats=summed)
    has_own_ids = any(key != name for key, name in pairs.ids.items())
    origin = Origin(
        reading={**reading.non_default(), "description": asdict(description)},
        ids=pairs.ids if has_own_ids else {},
    )
    notes = [
        ReadingNote(f"{source.title}: {pairs.summary}"),
        ReadingNote(_arithmetic(pairs, graph, summed)),
        *pairs.notes,
    ]
    if pairs.is_directed:
        notes.append(DIRECTED)
    return GraphFile(
        replace(graph, origin=origin),
        notes,
        _options(description, reading),
        _first_edges(pairs),
        attributes=dict(zip(pairs.names, pairs.attributes, strict=False)),
    )


def usable_pairs(source: Source, description: Description) -> Pairs:
    pairs = read_pairs(source, description)
    is_edge = pairs.sources != pairs.targets
    if pairs.weights is not None and description.distances:
        if (is_edge & (pairs.weights == 0)).any():
            raise source.error("two vertices are at distance 0, which is an infinite weight")
        weights = 1 / np.where(is_edge, pairs.weights, 1)
        pairs = replace(pairs, weights=weights, summary=f"{pairs.summary}, as distances")
    if pairs.weights is not None:
        is_edge &= pairs.weights > 0
    if not is_edge.any():
        raise source.error("no edges between different vertices, with a weight above zero")
    return pairs


def _options(description: Description, reading: Reading) -> dict[str, Any]:
    layout = description.layout
    given = (
        "encoding",
        "na",
        "network",
        "unweighted",
        "distances",
        "repeats_as",
        "merge_names",
        "footer",
        "multiline",
    )
    options = {name: value for name, value in reading.non_default().items() if name in given}
    options["format"] = description.format
    if description.format in ARRAY_FORMATS:
        options["bipartite"] = description.bipartite
        if not (description.is_array or layout.records):
            names = {mark: name for name, mark in NAMED_DELIMITERS.items()}
            options["delimiter"] = names.get(layout.delimiter, layout.delimiter)
            options |= {"header": layout.header, "hash_names": layout.hash_names}
    if description.columns:
        positions = join_list(position + 1 for position in description.columns)
        options["columns"] = description.column_titles or positions
    if description.sheet:
        options["sheet"] = description.sheet
    if description.exact_names:
        options["exact_names"] = True
    return options


def _first_edges(pairs: Pairs) -> Rows:
    rows = [("source", "target", "weight")]
    for edge in np.flatnonzero(pairs.sources != pairs.targets)[:SAMPLED_ROWS].tolist():
        source, target = pairs.names[pairs.sources[edge]], pairs.names[pairs.targets[edge]]
        weight = 1.0 if pairs.weights is None else float(pairs.weights[edge])
        rows.append((source, target, figure(weight)))
    return rows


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
