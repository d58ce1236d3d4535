"""GraphML. A graph within a node, such as a group of yEd's, is part of the one graph."""

from xml.etree.ElementTree import Element

from tui_olg.files.graphs.attributed.network import Attributes, Network, network_pairs
from tui_olg.files.graphs.attributed.xml_parts import first_graph, required, typed, xml_stream
from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.options import Reading
from tui_olg.files.source import Source


def read_graphml(source: Source, reading: Reading) -> Pairs:
    return network_pairs(source, reading, "GraphML", lambda: _network(source, reading))


def _network(source: Source, reading: Reading) -> Network:
    if reading.edition == 1:
        import networkx as nx

        stream = xml_stream(source, reading)
        return Network.of_networkx(nx.read_graphml(stream, force_multigraph=True))

    root, graph, notes = first_graph(source, reading)
    if graph.find(".//hyperedge") is not None:
        raise source.error("it has hyperedges, and olg reads only edges with two ends")
    keys = {required(key, "id"): key for key in root.findall("key")}
    of_node, of_edge = _defaults(keys, "node"), _defaults(keys, "edge")
    network = Network(notes=notes)
    for node in graph.iter("node"):
        network.nodes.setdefault(required(node, "id"), dict(of_node)).update(_data(node, keys))
        if node.find("graph") is not None:
            network.groups.add(node.attrib["id"])
    for edge in graph.iter("edge"):
        ends = required(edge, "source"), required(edge, "target")
        network.edges.append((*ends, of_edge | _data(edge, keys)))
    return network


def _defaults(keys: dict[str, Element], domain: str) -> Attributes:
    return {
        key.get("attr.name", name): typed(default, key.get("attr.type"))
        for name, key in keys.items()
        if key.get("for", "all") in (domain, "all") and (default := key.findtext("default"))
    }


def _data(element: Element, keys: dict[str, Element]) -> Attributes:
    attributes: Attributes = {}
    for data in element.findall("data"):
        name = required(data, "key")
        key = keys[name].attrib if name in keys else {}
        if not len(data):
            attributes[key.get("attr.name", name)] = typed(data.text or "", key.get("attr.type"))
        elif (drawn := data.findtext(".//NodeLabel")) is not None:  # by yEd
            attributes["label"] = drawn
    return attributes
