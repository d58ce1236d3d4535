"""GraphML, GML and GEXF, through networkx."""

import io
import math
import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.progress import interruptibly
from tui_olg.base.text import listed, quoted
from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.reading import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.numbers import parse_weights
from tui_olg.graph.names import clean_name

_SERIAL_ID = re.compile(r"n?[0-9]+(\.0)?")
_GML_GRAPH = re.compile(r'\A(?:"[^"]*"|#.*+|[^"#])*?\bgraph\s*\[')
_GML_MULTIGRAPH = re.compile(r'("[^"]*")|\bmultigraph\s+[01]\b')
_GML_BARE_EXPONENT = re.compile(r'("[^"]*")|(?<=\s)([+-]?[0-9]+)(?=[eE][+-]?[0-9]+[\s\]])')


def read_graphml(source: Source, reading: Reading) -> Pairs:
    import networkx as nx

    stream = _xml(source, reading)
    return _pairs(
        source, reading, "GraphML", lambda: nx.read_graphml(stream, force_multigraph=True)
    )


def read_gexf(source: Source, reading: Reading) -> Pairs:
    import networkx as nx

    stream = _xml(source, reading)
    return _pairs(source, reading, "GEXF", lambda: nx.read_gexf(stream))


def read_gml(source: Source, reading: Reading) -> Pairs:
    import networkx as nx

    # networkx refuses a repeated edge unless the file calls itself a multigraph,
    # and reads igraph's 1e-05 as 1, since GML wants a decimal point.
    text = _GML_MULTIGRAPH.sub(lambda match: match[1] or "", source.text(reading.encoding))
    text = _GML_GRAPH.sub(r"\g<0> multigraph 1 ", text, count=1)
    text = _GML_BARE_EXPONENT.sub(lambda match: match[1] or f"{match[2]}.0", text)
    return _pairs(source, reading, "GML", lambda: nx.parse_gml(text, label="id"))


def _xml(source: Source, reading: Reading) -> Any:
    """XML declares its own encoding, unless the user names one."""
    if reading.encoding:
        return io.StringIO(source.text(reading.encoding))
    return io.BytesIO(source.data)


def _pairs(source: Source, reading: Reading, kind: str, parse: Callable[[], Any]) -> Pairs:
    def guarded() -> Any:
        try:
            with warnings.catch_warnings(action="ignore"):
                return parse()
        except Exception as error:  # its parsers raise whatever the bad input runs into
            cause = str(error).partition("\n")[0][:160]
            raise source.error(f"not readable as {kind}, perhaps truncated: {cause}") from None

    graph = interruptibly("reading", guarded)
    nodes = {
        node: {**graph.graph.get("node_default", {}), **data} for node, data in graph.nodes.items()
    }
    ids = [clean_name(str(node)) for node in nodes]
    names, naming = _names(ids, list(nodes.values()), reading.label_attribute)
    if len(set(names)) < len(names) or not all(names):
        raise source.error("a vertex's id is empty, or differs from another only by spaces")
    position = {node: at for at, node in enumerate(nodes)}
    edges = list(graph.edges(data=True))
    sources = np.array([position[edge[0]] for edge in edges], dtype=np.int64)
    targets = np.array([position[edge[1]] for edge in edges], dtype=np.int64)

    def bad_edge(cause: str, at: int) -> InputError:
        ends = f"{quoted(names[sources[at]])} to {quoted(names[targets[at]])}"
        return source.error(f"on the edge from {ends}, {cause}")

    weights, weighting = None, "unweighted"
    defaults = graph.graph.get("edge_default", {})
    attributes = [{**defaults, **data} for _, _, data in edges]
    key = _weight_key({key for data in attributes for key in data})
    if key and not reading.unweighted:
        weights = parse_weights([data.get(key, 1) for data in attributes], bad_edge)
        weighting = f"weighted by {quoted(key)}"
    labels = _labels(source, dict(zip(names, nodes.values(), strict=True)), reading.label_attribute)
    layout = f"{kind}, vertices named by {naming}, {weighting}"
    by_id = dict(zip(ids, names, strict=True))
    return Pairs(names, sources, targets, weights, layout, labels=labels, ids=by_id)


def _names(
    ids: list[str], nodes: list[dict[str, Any]], label_attribute: str | None
) -> tuple[list[str], str]:
    """Serial ids give way to a name or label that every vertex has to itself."""
    if all(map(_SERIAL_ID.fullmatch, ids)):
        for key in ("label", "name", "Label", "Name"):
            names = [_text(data.get(key)) for data in nodes]
            if key != label_attribute and all(names) and len(set(names)) == len(names):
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
