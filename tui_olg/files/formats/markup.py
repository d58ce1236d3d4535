"""GraphML, GEXF, GML and JSON.

networkx reads only the GML. Its XML readers lose nested graphs and some defaults, and refuse most
GEXF namespaces and mixed directions. Its JSON reader takes D3's links by position for new vertices.
"""

import io
import json
import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Level, Note
from tui_olg.files.column import named_ends
from tui_olg.files.formats.networks import AttributedGraph, Attributes, parsed
from tui_olg.files.source import Source
from tui_olg.graph.names import clean_name

BYTES_PER_TAG = 500
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_GML_GRAPH = re.compile(r'"[^"]*"|#.*+|\b(graph\s*\[)')
_MULTIGRAPH = re.compile(r'("[^"]*")|\bmultigraph\s+[01]\b')
_BARE_EXPONENT = re.compile(r'("[^"]*")|(?<=\s)([+-]?[0-9]+)(?=[eE][+-]?[0-9]+[\s\]])')
_UNDERSCORE = re.compile(r'("[^"]*")|(?<![^\s\[])_')
KEY_PREFIX = "olg0"


def xml_stream(source: Source, encoding: str | None) -> Any:
    """XML declares its own encoding, unless the user names one."""
    return io.StringIO(source.text(encoding)) if encoding else io.BytesIO(source.data)


def _xml_graphs(
    source: Source,
    encoding: str | None,
    kind: str,
    convert: Callable[[Element, Element], AttributedGraph],
) -> list[AttributedGraph]:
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
        return [convert(root, graph) for graph in root.findall("graph")]

    return parsed(source, kind, parse)


def _required(element: Element, name: str) -> str:
    if name not in element.attrib:
        raise ValueError(f"an element <{element.tag}> has no {name}")
    return element.attrib[name]


def _typed(text: str, kind: str | None) -> object:
    """A value as its declared type, or as text if it is not of that type."""
    with suppress(ValueError, KeyError):
        if kind in ("int", "integer", "long"):
            return int(text)
        if kind in ("float", "double"):
            return float(text)
        if kind == "boolean":
            return _BOOLEANS[text.strip().lower()]
    return text


def graphml_graphs(source: Source, encoding: str | None) -> list[AttributedGraph]:
    return _xml_graphs(source, encoding, "GraphML", _graphml)


def _graphml(root: Element, graph: Element) -> AttributedGraph:
    """A graph within a node, such as a group of yEd's, is part of the one graph."""
    keys = {_required(key, "id"): key for key in root.findall("key")}
    of_node, of_edge = _defaults(keys, "node"), _defaults(keys, "edge")
    network = AttributedGraph("GraphML")
    for node in graph.iter("node"):
        network.nodes.setdefault(_required(node, "id"), dict(of_node)).update(_data(node, keys))
        if node.find("graph") is not None:
            network.groups.add(node.attrib["id"])
    for edge in graph.iter("edge"):
        ends = _required(edge, "source"), _required(edge, "target")
        network.edges.append((*ends, of_edge | _data(edge, keys)))
    return network


def _defaults(keys: dict[str, Element], domain: str) -> Attributes:
    return {
        key.get("attr.name", name): _typed(default, key.get("attr.type"))
        for name, key in keys.items()
        if key.get("for", "all") in (domain, "all") and (default := key.findtext("default"))
    }


def _data(element: Element, keys: dict[str, Element]) -> Attributes:
    attributes: Attributes = {}
    for data in element.findall("data"):
        name = _required(data, "key")
        key = keys[name].attrib if name in keys else {}
        if not len(data):
            attributes[key.get("attr.name", name)] = _typed(data.text or "", key.get("attr.type"))
        elif (drawn := data.findtext(".//NodeLabel")) is not None:  # by yEd
            attributes["label"] = drawn
    return attributes


def gexf_graphs(source: Source, encoding: str | None) -> list[AttributedGraph]:
    return _xml_graphs(source, encoding, "GEXF", _gexf)


def _gexf(_: Element, graph: Element) -> AttributedGraph:
    """Directions and times are passed over: every edge that ever exists counts."""
    network = AttributedGraph("GEXF")
    if graph.get("mode") == "dynamic":
        merged = "the graph changes with time, and all times are merged"
        network.notes.append(Note(merged, level=Level.NOTICE))
    of_node, of_edge = _GexfColumns(graph, "node"), _GexfColumns(graph, "edge")
    for node in graph.iter("node"):
        label = {"label": node.attrib["label"]} if "label" in node.attrib else {}
        network.nodes[_required(node, "id")] = of_node.defaults | dict(of_node.values(node)) | label
        if node.find("nodes/node") is not None:
            network.groups.add(node.attrib["id"])
        network.groups.add(node.get("pid"))
    for edge in graph.iter("edge"):
        ends = _required(edge, "source"), _required(edge, "target")
        values = list(of_edge.values(edge))
        attributes = of_edge.defaults | dict(values)
        weights = [value for name, value in values if name.lower() == "weight"]
        if "weight" in edge.attrib:
            weights = [edge.attrib["weight"]]
        # A weight that changes with time makes the edge a repeat.
        versions = [attributes | {"weight": weight} for weight in weights] or [attributes]
        network.edges += [(*ends, version) for version in versions]
    return network


class _GexfColumns:
    """The attributes that are declared for nodes, or for edges."""

    def __init__(self, graph: Element, domain: str) -> None:
        declared = graph.findall(f"attributes[@class='{domain}']/attribute")
        self._columns = {_required(column, "id"): column.attrib for column in declared}
        self.defaults: Attributes = {
            column.get("title", column.attrib["id"]): _typed(default, column.get("type"))
            for column in declared
            if (default := column.findtext("default"))
        }

    def values(self, element: Element) -> Iterator[tuple[str, object]]:
        for value in element.findall("attvalues/attvalue"):
            name = value.get("for") or _required(value, "id")  # as version 1.0 has it
            column = self._columns.get(name, {})
            yield column.get("title", name), _typed(value.get("value", ""), column.get("type"))


def gml_graphs(source: Source, encoding: str | None) -> list[AttributedGraph]:
    def parse() -> list[AttributedGraph]:
        from networkx import parse_gml

        # networkx refuses a key such as _pos, and a repeated edge unless the file calls itself a
        # multigraph. It reads igraph's 1e-05 as 1, since GML wants a decimal point.
        text = _MULTIGRAPH.sub(lambda match: match[1] or "", source.text(encoding))
        text = _BARE_EXPONENT.sub(lambda match: match[1] or f"{match[2]}.0", text)
        text = _UNDERSCORE.sub(lambda match: match[1] or f"{KEY_PREFIX}_", text)
        if start := next((match.end() for match in _GML_GRAPH.finditer(text) if match[1]), 0):
            text = f"{text[:start]} multigraph 1 {text[start:]}"
        network = AttributedGraph.of_networkx("GML", parse_gml(text, label="id"))
        for node, data in network.nodes.items():
            network.nodes[node] = {key.removeprefix(KEY_PREFIX): data[key] for key in data}
        return [network]

    return parsed(source, "GML", parse)


def json_graphs(source: Source, encoding: str | None) -> list[AttributedGraph]:
    """Nodes and links, as networkx, D3, Cytoscape and sigma write them."""
    text = source.text(encoding).strip().strip("`").removeprefix("json")  # without a code fence
    return parsed(source, "a graph in JSON", lambda: [_node_link(source, json.loads(text))])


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
    keys = list(links[0]) if links else ["source", "target"]
    columns = next(iter(named_ends(keys)), (0, 0))
    ends = [tuple(_name(link.get(keys[at])) for at in columns) for link in links]
    if columns == (0, 0) or any(None in pair for pair in ends):
        raise source.error("a link in this JSON lacks its source or its target")

    ids = _ids(nodes, {end for pair in ends for end in pair})
    if len(set(ids)) < len(ids):
        raise source.error("two nodes in this JSON have the same id")
    edges = [(one, other, link) for (one, other), link in zip(ends, links, strict=True)]
    network = AttributedGraph("node-link JSON", dict(zip(ids, nodes, strict=True)), [*edges])
    network.lists_edges_twice = "adjacency" in document and not document.get("directed")
    return network


def _parts(document: Any) -> tuple[Any, Any]:
    """The nodes and the links, wherever each program puts them."""
    if isinstance(document, list):
        items = [_flat(item) for item in document if isinstance(item, dict)]
        links = [item for item in items if named_ends([*item])]
        nodes = [item for item in items if "id" in item and not named_ends([*item])]
        return nodes, links if links and len(nodes) + len(links) == len(document) else None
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
    inner = (item.get(key) for key in ("data", "attributes", "metadata"))
    return {
        key: value for part in inner if isinstance(part, dict) for key, value in part.items()
    } | item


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
