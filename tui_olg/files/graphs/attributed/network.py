"""Vertices and edges with attributes, and how names, weights and classes come from those."""

import math
import re
import warnings
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Note
from tui_olg.base.progress import interruptibly
from tui_olg.base.text import listed, quoted
from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.numbers import parse_weights
from tui_olg.graph.names import clean_name

Attributes = dict[str, Any]
_SERIAL_ID = re.compile(r"n?[0-9]+(\.0)?")
_NESTED_ID = re.compile(r"n[0-9]+(::n[0-9]+)+")  # in a group of yEd's


@dataclass
class Network:
    """`groups` are the nodes that hold others. One is a vertex only if an edge ends at it."""

    nodes: dict[Hashable, Attributes] = field(default_factory=dict)
    edges: list[tuple[Hashable, Hashable, Attributes]] = field(default_factory=list)
    groups: set[Hashable] = field(default_factory=set)
    notes: list[Note] = field(default_factory=list)

    @classmethod
    def of_networkx(cls, graph: Any) -> "Network":
        of_node, of_edge = (graph.graph.get(key, {}) for key in ("node_default", "edge_default"))
        return cls(
            {node: {**of_node, **data} for node, data in graph.nodes.items()},
            [(one, other, {**of_edge, **data}) for one, other, data in graph.edges(data=True)],
        )


def network_pairs(
    source: Source, reading: Reading, kind: str, parse: Callable[[], Network]
) -> Pairs:
    def guarded() -> Network:
        try:
            with warnings.catch_warnings(action="ignore"):
                return parse()
        except Exception as error:  # a parser raises whatever the bad input runs into
            raise source.unreadable(kind, error) from None

    network = interruptibly("reading", guarded)
    edges = network.edges
    ends = dict.fromkeys(end for edge in edges for end in edge[:2])
    frames = network.groups - ends.keys()
    nodes = {node: data for node, data in network.nodes.items() if node not in frames}
    nodes |= {end: {} for end in ends if end not in nodes}
    ids = [clean_name(str(node)) for node in nodes]
    names, naming = _names(ids, list(nodes.values()), reading)
    if len(set(names)) < len(names) or not all(names):
        raise source.error("a vertex's id is empty, or differs from another only by spaces")
    position = {node: at for at, node in enumerate(nodes)}
    sources = np.array([position[edge[0]] for edge in edges], dtype=np.int64)
    targets = np.array([position[edge[1]] for edge in edges], dtype=np.int64)

    def bad_edge(cause: str, at: int) -> InputError:
        ends = f"{quoted(names[sources[at]])} to {quoted(names[targets[at]])}"
        return source.error(f"on the edge from {ends}, {cause}")

    weights, weighting = None, "unweighted"
    attributes = [data for _, _, data in edges]
    key = _weight_key({key for data in attributes for key in data})
    if key and not reading.unweighted:
        weights = parse_weights([data.get(key, 1) for data in attributes], bad_edge)
        weighting = f"weighted by {quoted(key)}"
    labels = _labels(source, dict(zip(names, nodes.values(), strict=True)), reading.label_attribute)
    layout = f"{kind}, vertices named by {naming}, {weighting}"
    by_id = dict(zip(ids, names, strict=True))
    pairs = Pairs(names, sources, targets, weights, layout, network.notes, labels=labels, ids=by_id)
    return replace(pairs, class_attributes=_like_classes(list(nodes.values())))


def _like_classes(nodes: list[Attributes]) -> list[str]:
    """The attributes whose values repeat as classes do."""
    keys = sorted({key for data in nodes for key in data if not isinstance(data[key], dict)})
    values = {key: {_text(data.get(key)) for data in nodes} - {""} for key in keys}
    return [key for key in keys if 2 <= len(values[key]) <= max(2, 2 * math.sqrt(len(nodes)))]


def _names(ids: list[str], nodes: list[Attributes], reading: Reading) -> tuple[list[str], str]:
    """Serial ids give way to a name or label that every vertex has to itself."""
    has_groups = reading.edition > 1
    if all(_SERIAL_ID.fullmatch(key) or (has_groups and _NESTED_ID.fullmatch(key)) for key in ids):
        for key in ("label", "name", "Label", "Name"):
            names = [_text(data.get(key)) for data in nodes]
            if key != reading.label_attribute and all(names) and len(set(names)) == len(names):
                return names, quoted(key)
    return ids, "id"


def _weight_key(keys: set[str]) -> str | None:
    """`value` is the name in Newman's GML files, and in what igraph makes of them."""
    by_folded = {key.casefold(): key for key in sorted(keys)}
    return by_folded.get("weight") or by_folded.get("value")


def _labels(
    source: Source, nodes: Mapping[str, dict[str, Any]], wanted: str | None
) -> dict[str, str]:
    if wanted is None:
        return {}
    keys = sorted({key for data in nodes.values() for key in data})
    key = wanted if wanted in keys else {key.casefold(): key for key in keys}.get(wanted.casefold())
    if key is None:
        there = f"they have {listed(keys, 12)}" if keys else "they have none"
        raise source.error(f"--label-attribute: no vertex has {quoted(wanted)}; {there}")
    return {name: _text(data.get(key)) for name, data in nodes.items()}


def _text(value: object) -> str:
    """igraph stores every number as a double, so class 1 comes back as 1.0, and none as NaN."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return clean_name(str(value))
