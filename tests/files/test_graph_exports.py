import networkx as nx
import pytest

import tui_olg
from tui_olg.files.exports.graphs import graph_bytes

NAMES = ["007", "7", "=1+1", 'a<b>&"c"', "é 字"]


@pytest.mark.parametrize(
    ("suffix", "read", "label"),
    [(".graphml", nx.read_graphml, "known_label"), (".gexf", nx.read_gexf, "known_label")],
)
def test_olg_and_networkx_read_it_back(write, suffix, read, label):
    network = nx.path_graph(NAMES[:-1])
    network.add_node(NAMES[-1])
    network.edges["007", "7"]["weight"] = 0.1 + 0.2
    graph = tui_olg.Graph.from_networkx(network)
    columns = {
        "prediction": NAMES[::-1],
        "score": ["", 0.5, 1.0, -1e-20, 0.0],
        "label": ["01", *[""] * 4],
    }
    path = write(f"out{suffix}", graph_bytes(graph, columns, suffix))

    again = tui_olg.read_graph(path)
    assert again.fingerprint == graph.fingerprint
    predictions = dict(zip(graph.names, NAMES[::-1], strict=True))
    assert tui_olg.read_labels(again, attribute="prediction") == predictions
    theirs = read(path)
    assert nx.get_node_attributes(theirs, "prediction") == predictions
    assert list(nx.get_node_attributes(theirs, "score").values()) == columns["score"][1:]
    assert nx.get_node_attributes(theirs, label) == {"007": "01"}


def test_what_xml_cannot_hold_is_refused():
    graph = tui_olg.Graph.from_networkx(nx.path_graph(2))
    with pytest.raises(tui_olg.InputError, match="control character"):
        graph_bytes(graph, {"label": ["a\x01b", ""]}, ".graphml")
