"""Reading a graph in any format, with an account of what was read."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tui_olg.base.notes import Note
from tui_olg.base.text import counted, vertex_count
from tui_olg.files.graphs.edge_list.reader import read_edge_list
from tui_olg.files.graphs.graphml_gml_gexf import read_gexf, read_gml, read_graphml
from tui_olg.files.graphs.matrix_market import read_matrix_market
from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.graphs.pajek import read_pajek
from tui_olg.files.graphs.sif import read_sif
from tui_olg.files.lookalikes import lookalike_warnings
from tui_olg.files.reading import Reading
from tui_olg.files.source import Source
from tui_olg.graph.graph import Graph, build_graph

Reader = Callable[[Source, Reading], Pairs]

# What a file starts with says more than its name does, and standard input has no name.
BY_START: dict[bytes, Reader] = {
    rb"\A\s*(<.*)?<graphml\b": read_graphml,
    rb"\A\s*(<.*)?<gexf\b": read_gexf,
    rb"\A\s*%+MatrixMarket": read_matrix_market,
    rb"\A\s*([%#][^\n]*+\s*+)*+\*(vertices|network)\b": read_pajek,
    rb"(\A|\n)[ \t]*graph\s*\[\s": read_gml,
}
BY_SUFFIX: dict[str, Reader] = {
    ".graphml": read_graphml,
    ".gexf": read_gexf,
    ".gml": read_gml,
    ".mtx": read_matrix_market,
    ".net": read_pajek,
    ".paj": read_pajek,
    ".sif": read_sif,
}
# These could pass for edge lists, and give a wrong graph.
UNREAD_BY_START = {
    rb"\s*<\?xml": "XML of another kind",
    rb'\s*(\{\s*"|\[\s*[\[{])': "JSON",
    rb"\s*(/\*.*?\*/\s*)?(strict\s+)?(di)?graph\b[^\n]*\{\s*\n": "DOT",
    rb"#[^\n]*\n# GMT ": "an adjacency list",  # as networkx heads one
}
UNREAD_BY_SUFFIX = {".adjlist": "an adjacency list", ".lgl": "LGL", ".dot": "DOT", ".gw": "LEDA"}


@dataclass(frozen=True)
class GraphFile:
    graph: Graph
    notes: list[Note]
    labels: dict[str, str]
    ids: dict[str, str]


def read_graph_file(source: Source, reading: Reading) -> GraphFile:
    reader = _reader(source)
    if reading.label_attribute and reader not in (read_graphml, read_gexf, read_gml):
        raise source.error("--label-attribute is for GraphML, GML and GEXF; use --labels FILE")
    if reading.columns and reader is not read_edge_list:
        raise source.error("--columns is for edge lists, and this file is not one")
    pairs = reader(source, reading)
    weights = np.ones(len(pairs.sources)) if pairs.weights is None else pairs.weights
    if not ((pairs.sources != pairs.targets) & (weights > 0)).any():
        raise source.error("no edges between different vertices, with a weight above zero")
    graph = build_graph(pairs.names, pairs.sources, pairs.targets, weights)
    notes = [
        Note(f"{Path(source.name).name}: {pairs.layout}"),
        Note(_arithmetic(pairs, graph)),
        *pairs.notes,
        *lookalike_warnings(pairs.names, "names"),
    ]
    absent = {""} if reading.na == "name" else {"", "NA"}
    labels = {name: label for name, label in pairs.labels.items() if label not in absent}
    return GraphFile(graph, notes, labels, pairs.ids)


def _arithmetic(pairs: Pairs, graph: Graph) -> str:
    """How the file's rows add up to the graph's edges."""
    is_loop = pairs.sources == pairs.targets
    loops = int(is_loop.sum())
    weightless = 0 if pairs.weights is None else int(((pairs.weights == 0) & ~is_loop).sum())
    dropped = {
        "incomplete": pairs.incomplete_rows,
        "self-loop" if loops == 1 else "self-loops": loops,
        "of zero weight": weightless,
        "merged": len(pairs.sources) - loops - weightless - graph.edge_count,
    }
    terms = [
        counted(len(pairs.sources) + pairs.incomplete_rows, "row"),
        *(f"{count:,} {kind}" for kind, count in dropped.items() if count),
        f"{counted(graph.edge_count, 'edge')} on {vertex_count(len(graph))}",
    ]
    return ", ".join(terms)


def _reader(source: Source) -> Reader:
    start = source.data[:2000].removeprefix(codecs.BOM_UTF8)
    for pattern, reader in BY_START.items():
        if re.search(pattern, start, re.IGNORECASE | re.DOTALL):
            return reader
    if source.suffix == ".net" and b"*" not in source.data:
        return read_edge_list  # with no headings, it is not Pajek's
    if source.suffix in BY_SUFFIX:
        return BY_SUFFIX[source.suffix]
    kinds = (kind for mark, kind in UNREAD_BY_START.items() if re.match(mark, start, re.DOTALL))
    if kind := next(kinds, UNREAD_BY_SUFFIX.get(source.suffix)):
        raise source.error(
            f"this looks like {kind}; olg reads edge lists, GraphML, GML, GEXF, Pajek, "
            "Matrix Market and SIF"
        )
    return read_edge_list
