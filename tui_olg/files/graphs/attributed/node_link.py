"""JSON: nodes and links, as networkx, D3, Cytoscape and sigma write them, or plain lists of edges.

networkx's reader is not used: it takes D3's links by position for new vertices.
"""

import json
from collections.abc import Hashable
from typing import Any

import numpy as np

from tui_olg.files.graphs.attributed.network import Attributes, Network, network_pairs
from tui_olg.files.graphs.matrices.arrays import array_pairs
from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.headings import named_ends
from tui_olg.graph.names import clean_name


def read_json(source: Source, reading: Reading) -> Pairs:
    text = source.lines_text(reading.encoding, long_lines=True)
    try:
        document = json.loads(text)
        is_table = isinstance(document, list) and all(isinstance(row, list) for row in document)
        table = np.array(document) if is_table else None
    except (ValueError, RecursionError) as error:
        raise source.unreadable("a graph in JSON", error) from None
    if table is not None and table.dtype != object:
        return array_pairs(source, table, reading)
    return network_pairs(source, reading, "node-link JSON", lambda: _network(source, document))


def _network(source: Source, document: Any) -> Network:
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
    columns = named_ends(keys) or (0, 0)
    ends = [tuple(_name(link.get(keys[at])) for at in columns) for link in links]
    if columns == (0, 0) or any(None in pair for pair in ends):
        raise source.error("a link in this JSON lacks its source or its target")

    ids = _ids(nodes, {end for pair in ends for end in pair})
    if len(set(ids)) < len(ids):
        raise source.error("two nodes in this JSON have the same id")
    edges = [(one, other, link) for (one, other), link in zip(ends, links, strict=True)]
    return Network(dict(zip(ids, nodes, strict=True)), [*edges])


def _parts(document: Any) -> tuple[Any, Any]:
    """The nodes and the links, wherever each program puts them."""
    if isinstance(document, list):
        links = [item for item in document if isinstance(item, dict) and named_ends([*_flat(item)])]
        return [], links if len(links) == len(document) else None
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
    return _parts(inner) if isinstance(inner, dict) else ([], None)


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
