"""A graph with its results attached, for Gephi and Cytoscape."""

import io
import re
from collections.abc import Mapping, Sequence

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.graph.graph import Graph

GRAPH_SUFFIXES = (".graphml", ".gexf")
# Gephi takes `label` for a vertex's caption, and olg for its name.
RENAMED = {"label": "known_label"}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def graph_bytes(graph: Graph, columns: Mapping[str, Sequence[object]], suffix: str) -> bytes:
    """GraphML or GEXF. A column has a cell for each vertex; None and "" are left out."""
    import networkx as nx

    network: nx.Graph[str] = nx.Graph()
    network.add_nodes_from(map(_checked, graph.names))
    for title, cells in columns.items():
        name = RENAMED.get(title, title)
        for vertex, cell in zip(graph.names, cells, strict=True):
            if cell is not None and cell != "":
                network.nodes[vertex][name] = _checked(cell) if isinstance(cell, str) else cell

    lower, upper, weights = (part.tolist() for part in graph.edges)
    weighted = any(weight != 1 for weight in weights)
    network.add_edges_from(
        (graph.names[one], graph.names[other], {"weight": weight} if weighted else {})
        for one, other, weight in zip(lower, upper, weights, strict=True)
    )
    content = io.BytesIO()
    if suffix.lower() == ".gexf":
        nx.write_gexf(network, content)
    else:
        nx.write_graphml_xml(network, content, named_key_ids=True)
    # XML reads a bare carriage return in text as a line feed.
    return content.getvalue().replace(b"\r", b"&#13;")


def _checked(text: str) -> str:
    if _NOT_IN_XML.search(text):
        raise InputError(
            f"{quoted(text)} has a control character, which XML cannot hold; write CSV"
        )
    return text
