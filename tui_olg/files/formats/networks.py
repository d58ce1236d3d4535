"""Vertices and edges with attributes, as GraphML, GEXF, GML and JSON hold them."""

import math
import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Note
from tui_olg.base.progress import interruptibly
from tui_olg.base.text import quoted
from tui_olg.files.cells import parse_weights
from tui_olg.files.description import Description
from tui_olg.files.formats.pairs import Pairs, once_each
from tui_olg.files.source import Source
from tui_olg.graph.names import clean_name

Attributes = dict[str, Any]
Result = TypeVar("Result")


@dataclass
class AttributedGraph:
    """`groups` are the nodes that hold others. One is a vertex only if an edge ends at it."""

    kind: str
    nodes: dict[Hashable, Attributes] = field(default_factory=dict)
    edges: list[tuple[Hashable, Hashable, Attributes]] = field(default_factory=list)
    groups: set[Hashable] = field(default_factory=set)
    notes: list[Note] = field(default_factory=list)
    lists_edges_twice: bool = False

    @classmethod
    def of_networkx(cls, kind: str, graph: Any) -> "AttributedGraph":
        of_node, of_edge = (graph.graph.get(key, {}) for key in ("node_default", "edge_default"))
        nodes = {node: {**of_node, **data} for node, data in graph.nodes.items()}
        edges = [(one, other, {**of_edge, **data}) for one, other, data in graph.edges(data=True)]
        return cls(kind, nodes, edges)

    def vertices(self) -> dict[Hashable, Attributes]:
        ends = dict.fromkeys(end for edge in self.edges for end in edge[:2])
        frames = self.groups - ends.keys()
        nodes = {node: data for node, data in self.nodes.items() if node not in frames}
        return nodes | {end: {} for end in ends if end not in nodes}


def parsed(source: Source, kind: str, parse: Callable[[], Result]) -> Result:
    """What a library makes of the file, which it parses only once."""

    def guarded() -> Result:
        try:
            with warnings.catch_warnings(action="ignore"):
                return parse()
        except Exception as error:  # a parser raises whatever the bad input runs into
            raise source.unreadable(kind, error) from None

    return source.once(("parsed", kind), lambda: interruptibly("reading", guarded))


def network_pairs(source: Source, description: Description, network: AttributedGraph) -> Pairs:
    nodes, edges, naming = network.vertices(), network.edges, description.name_attribute
    ids = [clean_name(str(node)) for node in nodes]
    names = [attribute_text(data.get(naming)) for data in nodes.values()] if naming else ids
    if len(set(names)) < len(names) or not all(names):
        raise source.error("a vertex's id is empty, or differs from another only by spaces")
    position = {node: at for at, node in enumerate(nodes)}
    sources = np.array([position[edge[0]] for edge in edges], dtype=np.int64)
    targets = np.array([position[edge[1]] for edge in edges], dtype=np.int64)

    def bad_edge(cause: str, at: int) -> InputError:
        ends = f"{quoted(names[sources[at]])} to {quoted(names[targets[at]])}"
        return source.error(f"on the edge from {ends}, ", cause)

    weights, weighting = None, "unweighted"
    if key := description.weight_attribute:
        weights = parse_weights([data.get(key, 1) for _, _, data in edges], bad_edge)
        weighting = f"weighted by {quoted(key)}"
    summary = f"{network.kind}, vertices named by {quoted(naming) if naming else 'id'}, {weighting}"
    by_id, attributes = dict(zip(ids, names, strict=True)), list(nodes.values())
    pairs = Pairs(names, sources, targets, weights, summary, network.notes, 0, by_id, attributes)
    return once_each(pairs) if network.lists_edges_twice else pairs


def attribute_text(value: object) -> str:
    """igraph stores every number as a double, so class 1 comes back as 1.0, and none as NaN."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return clean_name(str(value))
