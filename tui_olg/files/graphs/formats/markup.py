"""GraphML, GEXF, GML and JSON, whose vertices and edges have attributes.

networkx reads only the GML. Its XML readers lose nested graphs and some defaults, and refuse most
GEXF namespaces and mixed directions. Its JSON reader takes D3's links by position for new vertices.
"""

import io
import json
import math
import re
from collections import ChainMap
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Level, ReadingNote
from tui_olg.base.text import quoted
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Description
from tui_olg.files.graphs.formats.pairs import Pairs, once_each
from tui_olg.files.tables.cells import parse_weights
from tui_olg.files.tables.column import heading_key
from tui_olg.graph.names import clean_name

Attributes = dict[str, Any]
BYTES_PER_TAG = 500
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_GML_GRAPH = re.compile(r'"[^"]*"|#.*+|\b(graph\s*\[)')
_MULTIGRAPH = re.compile(r'("[^"]*")|\bmultigraph\s+[01]\b')
_BARE_EXPONENT = re.compile(r'("[^"]*")|(?<=\s)([+-]?[0-9]+)(?=[eE][+-]?[0-9]+[\s\]])')
_UNDERSCORE = re.compile(r'("[^"]*")|(?<![^\s\[])_')
KEY_PREFIX = "olg0"
# The keys of a link's ends in JSON. No description names them, so recordings rest on this list.
_LINK_ENDS = [
    ("source|src|from|origin", "target|tgt|trg|dst|dest|destination|to"),
    ("start", "end"),
    ("sender", "receiver|recipient"),
    ("citing", "cited"),
    ("parent", "child"),
    ("head", "tail"),
]


@dataclass
class AttributedGraph:
    """`groups` are the nodes that hold others. One is a vertex only if an edge ends at it."""

    kind: str
    nodes: dict[Hashable, Attributes] = field(default_factory=dict)
    edges: list[tuple[Hashable, Hashable, Attributes]] = field(default_factory=list)
    groups: set[Hashable] = field(default_factory=set)
    notes: list[ReadingNote] = field(default_factory=list)
    lists_edges_twice: bool = False
    is_directed: bool = False

    @classmethod
    def of_networkx(cls, kind: str, graph: Any) -> "AttributedGraph":
        of_node, of_edge = (graph.graph.get(key, {}) for key in ("node_default", "edge_default"))
        nodes = {node: {**of_node, **data} for node, data in graph.nodes.items()}
        edges = [(one, other, {**of_edge, **data}) for one, other, data in graph.edges(data=True)]
        return cls(kind, nodes, edges, is_directed=graph.is_directed())

    def vertices(self) -> dict[Hashable, Attributes]:
        ends = dict.fromkeys(end for edge in self.edges for end in edge[:2])
        frames = self.groups - ends.keys()
        nodes = {node: data for node, data in self.nodes.items() if node not in frames}
        return nodes | {end: {} for end in ends if end not in nodes}


def read_network(source: Source, description: Description) -> Pairs:
    graphs = NETWORKS[description.format](source, description.layout.encoding)
    if not 1 <= description.network <= len(graphs):
        raise source.error(f"it has no graph number {description.network}")
    return network_pairs(source, description, graphs[description.network - 1])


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
    pairs = Pairs(
        names,
        sources,
        targets,
        weights,
        summary,
        network.notes,
        ids=dict(zip(ids, names, strict=True)),
        attributes=list(nodes.values()),
        is_directed=network.is_directed,
    )
    return once_each(pairs) if network.lists_edges_twice else pairs


def attribute_text(value: object) -> str:
    """igraph stores every number as a double, so class 1 comes back as 1.0, and none as NaN."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return clean_name(str(value))


def xml_stream(source: Source, encoding: str | None) -> Any:
    """XML declares its own encoding, unless the user names one."""
    return io.StringIO(source.text(encoding)) if encoding else io.BytesIO(source.data)


def _xml_graphs(source: Source, encoding: str | None, kind: str) -> list[AttributedGraph]:
    def parse() -> list[AttributedGraph]:
        needed = BYTES_PER_TAG * source.data.count(b"<")
        require_memory(needed, f"reading {source.name}", "write it as an edge list")
        root = ElementTree.parse(xml_stream(source, encoding)).getroot()
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        if root.find("graph") is None:
            raise source.error("there is no <graph> in it")
        if root.find("graph//hyperedge") is not None:
            raise source.error("it has hyperedges, and olg reads only edges with two ends")
        graphs = root.findall("graph")
        return [_gexf(graph) if kind == "GEXF" else _graphml(root, graph) for graph in graphs]

    return source.parsed(kind, parse)


def _required(element: Element, name: str) -> str:
    if name not in element.attrib:
        raise ValueError(f"an element <{element.tag}> has no {name}")
    return element.attrib[name]


def _attribute(keys: dict[str, Element], key: str, text: str) -> tuple[str, object]:
    """Its declared name, and its value as its declared type, or as text if it is not of that."""
    declared = keys[key].attrib if key in keys else {}
    name = declared.get("attr.name", declared.get("title", key))  # in GraphML, or else in GEXF
    kind = declared.get("attr.type", declared.get("type"))
    with suppress(ValueError, KeyError):
        if kind in ("int", "integer", "long"):
            return name, int(text)
        if kind in ("float", "double"):
            return name, float(text)
        if kind == "boolean":
            return name, _BOOLEANS[text.strip().lower()]
    return name, text


def _defaults(keys: dict[str, Element]) -> Attributes:
    texts = {key: element.findtext("default") for key, element in keys.items()}
    return dict(_attribute(keys, key, text) for key, text in texts.items() if text)


def _graphml(root: Element, graph: Element) -> AttributedGraph:
    """A graph within a node, such as a group of yEd's, is part of the one graph."""
    keys = {_required(key, "id"): key for key in root.findall("key")}

    def defaults(domain: str) -> Attributes:
        fit = {name: key for name, key in keys.items() if key.get("for", "all") in (domain, "all")}
        return _defaults(fit)

    def values(element: Element) -> Iterator[tuple[str, object]]:
        for data in element.findall("data"):
            if not len(data):
                yield _attribute(keys, _required(data, "key"), data.text or "")
            elif (drawn := data.findtext(".//NodeLabel")) is not None:  # by yEd
                yield "label", drawn

    network, of_node, of_edge = AttributedGraph("GraphML"), defaults("node"), defaults("edge")
    for node in graph.iter("node"):
        network.nodes.setdefault(_required(node, "id"), dict(of_node)).update(values(node))
        if node.find("graph") is not None:
            network.groups.add(node.attrib["id"])
    directed = "true" if graph.get("edgedefault") == "directed" else "false"
    for edge in graph.iter("edge"):
        ends = _required(edge, "source"), _required(edge, "target")
        network.edges.append((*ends, of_edge | dict(values(edge))))
        network.is_directed |= edge.get("directed", directed) == "true"
    return network


def _gexf(graph: Element) -> AttributedGraph:
    """Directions and times are passed over: every edge that ever exists counts."""

    def declared(domain: str) -> dict[str, Element]:
        keys = graph.findall(f"attributes[@class='{domain}']/attribute")
        return {_required(key, "id"): key for key in keys}

    def values(element: Element, keys: dict[str, Element]) -> Iterator[tuple[str, object]]:
        for value in element.findall("attvalues/attvalue"):
            name = value.get("for") or _required(value, "id")  # as version 1.0 has it
            yield _attribute(keys, name, value.get("value", ""))

    network, node_keys, edge_keys = AttributedGraph("GEXF"), declared("node"), declared("edge")
    of_node, of_edge = _defaults(node_keys), _defaults(edge_keys)
    if graph.get("mode") == "dynamic":
        merged = "the graph changes with time, and all times are merged"
        network.notes.append(ReadingNote(merged, level=Level.NOTICE))
    for node in graph.iter("node"):
        label = {"label": node.attrib["label"]} if "label" in node.attrib else {}
        network.nodes[_required(node, "id")] = of_node | dict(values(node, node_keys)) | label
        if node.find("nodes/node") is not None:
            network.groups.add(node.attrib["id"])
        network.groups.add(node.get("pid"))
    for edge in graph.iter("edge"):
        ends = _required(edge, "source"), _required(edge, "target")
        network.is_directed |= edge.get("type", graph.get("defaultedgetype")) == "directed"
        own = list(values(edge, edge_keys))
        attributes = of_edge | dict(own)
        weights = [value for name, value in own if name.lower() == "weight"]
        if "weight" in edge.attrib:
            weights = [edge.attrib["weight"]]
        # A weight that changes with time makes the edge a repeat.
        versions = [attributes | {"weight": weight} for weight in weights] or [attributes]
        network.edges += [(*ends, version) for version in versions]
    return network


def _gml_graphs(source: Source, encoding: str | None) -> list[AttributedGraph]:
    def parse() -> list[AttributedGraph]:
        from networkx import parse_gml

        # networkx refuses a key such as _pos, and a repeated edge unless the file calls itself a
        # multigraph. It reads igraph's 1e-05 as 1, since GML wants a decimal point.
        text = _MULTIGRAPH.sub(lambda match: match[1] or "", source.text(encoding))
        text = _BARE_EXPONENT.sub(lambda match: match[1] or f"{match[2]}.0", text)
        text = _UNDERSCORE.sub(lambda match: match[1] or f"{KEY_PREFIX}_", text)
        opening = next((match for match in _GML_GRAPH.finditer(text) if match[1]), None)
        if opening:
            text = f"{text[: opening.end()]} multigraph 1 {text[opening.end() :]}"
        network = AttributedGraph.of_networkx("GML", parse_gml(text, label="id"))
        for node, data in network.nodes.items():
            network.nodes[node] = {key.removeprefix(KEY_PREFIX): data[key] for key in data}
        return [network]

    return source.parsed("GML", parse)


def _json_graphs(source: Source, encoding: str | None) -> list[AttributedGraph]:
    """Nodes and links, as networkx, D3, Cytoscape and sigma write them."""
    text = source.text(encoding).strip().strip("`").removeprefix("json")  # without a code fence
    return source.parsed("a graph in JSON", lambda: [_node_link(source, json.loads(text))])


def _node_link(source: Source, document: Any) -> AttributedGraph:
    nodes, links = _parts(document)
    if not isinstance(links, list) or not all(isinstance(link, dict) for link in links):
        raise source.error(
            'this JSON has no "links" or "edges" with a source and a target each; '
            "write it with networkx's node_link_data"
        )
    if isinstance(nodes, dict):
        nodes = [{"id": name, **data} for name, data in nodes.items()]
    nodes = [_flat(node) if isinstance(node, dict) else {"id": node} for node in nodes]
    links = list(map(_flat, links))
    keys = _end_keys(links[0]) if links else None
    source_key, target_key = keys or ("source", "target")
    ends = [(_name(link.get(source_key)), _name(link.get(target_key))) for link in links]
    if any(None in pair for pair in ends):
        raise source.error("a link in this JSON lacks its source or its target")

    ids = _ids(nodes, {end for pair in ends for end in pair})
    if len(set(ids)) < len(ids):
        raise source.error("two nodes in this JSON have the same id")
    edges = [(one, other, link) for (one, other), link in zip(ends, links, strict=True)]
    network = AttributedGraph("node-link JSON", dict(zip(ids, nodes, strict=True)), [*edges])
    if isinstance(document, dict):
        network.is_directed = _is_directed(document)
        network.lists_edges_twice = "adjacency" in document and not document.get("directed")
    return network


def _is_directed(document: Attributes) -> bool:
    """As networkx says it, or the JSON Graph Format within its graph."""
    inner = document.get("graph")
    return document.get("directed") is True or (isinstance(inner, dict) and _is_directed(inner))


def _end_keys(link: Attributes) -> tuple[str, str] | None:
    """The keys of its source and its target, if it has both."""
    for source_words, target_words in _LINK_ENDS:
        sources, targets = _keys_by_ending(link, source_words), _keys_by_ending(link, target_words)
        for ending in sources:
            if ending in targets:  # source_id goes with target_id, not with target_name
                return sources[ending], targets[ending]
        if sources and targets:
            return next(iter(sources.values())), next(iter(targets.values()))
    return None


def _keys_by_ending(link: Attributes, words: str) -> dict[str, str]:
    """The keys that have one of these words, by what follows the word."""
    pattern = re.compile(f"(?:node)?(?:{words})((?:node|vertex)?(?:id|name)?)")
    found: dict[str, str] = {}
    for key in link:
        if match := pattern.fullmatch(heading_key(key)):
            found.setdefault(match[1], key)
    return found


def _parts(document: Any) -> tuple[Any, Any]:
    """The nodes and the links, wherever each program puts them."""
    if isinstance(document, list):
        items = [_flat(item) for item in document if isinstance(item, dict)]
        links = [item for item in items if _end_keys(item)]
        nodes = [item for item in items if "id" in item and not _end_keys(item)]
        is_all_known = len(nodes) + len(links) == len(document)
        return nodes, links if links and is_all_known else None
    if not isinstance(document, dict):
        return [], None
    if "adjacency" in document and "nodes" in document:
        rows = zip(document["nodes"], document["adjacency"], strict=True)
        links = [
            {"source": node["id"], "target": other["id"], **other}
            for node, neighbours in rows
            for other in neighbours
        ]
        return document["nodes"], links
    for key in ("links", "edges"):
        if key in document:
            return document.get("nodes", []), document[key]
    inner = document.get("elements", document.get("graph"))
    return _parts(inner) if isinstance(inner, dict | list) else ([], None)


def _flat(item: Attributes) -> Attributes:
    inner = (item.get(key) for key in ("metadata", "attributes", "data"))
    return dict(ChainMap(item, *(part for part in inner if isinstance(part, dict))))


def _ids(nodes: list[Attributes], ends: set[str | None]) -> list[Hashable]:
    """What the links call the nodes: an id, a name or, in older D3, a position."""
    choices: list[list[Hashable]] = [
        [_name(node[key]) for node in nodes]
        for key in ("id", "key", "name", "label")
        if all(key in node for node in nodes)
    ]
    choices.append([str(at) for at in range(len(nodes))])
    ids = max(choices, key=lambda ids: len(ends.intersection(ids)))
    if ids is choices[-1] and len(choices) > 1:
        for node, name in zip(nodes, choices[0], strict=True):
            node.setdefault("name", name)
    return ids


def _name(value: Any) -> str | None:
    if isinstance(value, dict):  # D3 replaces a link's ends by the nodes themselves
        value = value.get("id", value.get("name"))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if value is None:
        return None
    return clean_name(str(tuple(value) if isinstance(value, list) else value))


# Each gives the graphs in a file, from its source and its encoding.
NETWORKS: dict[str, Callable[[Source, str | None], list[AttributedGraph]]] = {
    "graphml": partial(_xml_graphs, kind="GraphML"),
    "gexf": partial(_xml_graphs, kind="GEXF"),
    "gml": _gml_graphs,
    "json": _json_graphs,
}
