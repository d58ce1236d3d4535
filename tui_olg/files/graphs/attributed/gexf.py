"""GEXF of any version. Directions and times are passed over: every edge that ever exists counts."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from tui_olg.base.messages import Level, Note
from tui_olg.files.graphs.attributed.network import Attributes, Network, network_pairs
from tui_olg.files.graphs.attributed.xml_parts import first_graph, required, typed, xml_stream
from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.options import Reading
from tui_olg.files.source import Source


def read_gexf(source: Source, reading: Reading) -> Pairs:
    return network_pairs(source, reading, "GEXF", lambda: _network(source, reading))


def _network(source: Source, reading: Reading) -> Network:
    if reading.edition == 1:
        import networkx as nx

        return Network.of_networkx(nx.read_gexf(xml_stream(source, reading)))

    _, graph, notes = first_graph(source, reading)
    if graph.get("mode") == "dynamic":
        notes.append(
            Note("the graph changes with time, and all times are merged", level=Level.NOTICE)
        )
    network = Network(notes=notes)
    of_node, of_edge = _Columns(graph, "node"), _Columns(graph, "edge")
    for node in graph.iter("node"):
        label = {"label": node.attrib["label"]} if "label" in node.attrib else {}
        network.nodes[required(node, "id")] = of_node.defaults | dict(of_node.values(node)) | label
        if node.find("nodes/node") is not None:
            network.groups.add(node.attrib["id"])
        network.groups.add(node.get("pid"))
    for edge in graph.iter("edge"):
        ends = required(edge, "source"), required(edge, "target")
        values = list(of_edge.values(edge))
        attributes = of_edge.defaults | dict(values)
        weights = [value for name, value in values if name.lower() == "weight"]
        if "weight" in edge.attrib:
            weights = [edge.attrib["weight"]]
        # A weight that changes with time makes the edge a repeat.
        versions = [attributes | {"weight": weight} for weight in weights] or [attributes]
        network.edges += [(*ends, version) for version in versions]
    return network


class _Columns:
    """The attributes that are declared for nodes, or for edges."""

    def __init__(self, graph: Element, domain: str) -> None:
        declared = graph.findall(f"attributes[@class='{domain}']/attribute")
        self._columns = {required(column, "id"): column.attrib for column in declared}
        self.defaults: Attributes = {
            column.get("title", column.attrib["id"]): typed(default, column.get("type"))
            for column in declared
            if (default := column.findtext("default"))
        }

    def values(self, element: Element) -> Iterator[tuple[str, object]]:
        for value in element.findall("attvalues/attvalue"):
            name = value.get("for") or required(value, "id")  # as version 1.0 has it
            column = self._columns.get(name, {})
            yield column.get("title", name), typed(value.get("value", ""), column.get("type"))
