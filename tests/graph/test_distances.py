import networkx as nx
import numpy as np
import pytest
from made_up import expander, planted, random_graph, scale_free
from numpy.testing import assert_allclose
from scipy.sparse import csgraph

from tui_olg import Graph
from tui_olg.graph import distances
from tui_olg.graph.distances import Eccentricities
from tui_olg.graph.layout import layout

GRAPHS = {
    "edge": nx.path_graph(2),
    "path": nx.path_graph(400),
    "cycle": nx.cycle_graph(201),
    "star": nx.star_graph(200),
    "clique": nx.complete_graph(90),
    "grid": nx.grid_2d_graph(12, 30),
    "regular": expander(500, 2),
    "scale-free": scale_free(700, 2),
    "lollipop": nx.lollipop_graph(80, 60),
}
CASES = [*map(Graph.from_networkx, GRAPHS.values()), random_graph(0, 300), random_graph(1, 300, 6)]


def true_eccentricities(graph):
    lengths = graph.adjacency.copy()
    lengths.data = 1 / lengths.data
    return csgraph.dijkstra(lengths).max(axis=1)


@pytest.mark.parametrize("graph", CASES, ids=[*GRAPHS, "weighted", "wild weights"])
def test_against_all_pairs(graph, monkeypatch):
    monkeypatch.setattr(distances, "SHORTEST_LIST", 50)  # so that hubs and the rest both occur
    expected, search = true_eccentricities(graph), Eccentricities(graph)
    diameter = search.diameter()
    assert diameter.lower == diameter.upper == pytest.approx(expected.max(), rel=1e-11)
    lower, upper = search.all()
    assert (lower == upper).all()
    assert_allclose(lower, expected, rtol=1e-11)


def test_out_of_budget_the_answer_is_an_interval_around_the_truth():
    search = Eccentricities(Graph.from_networkx(nx.cycle_graph(1000)), share_of_budget=3e-5)
    diameter = search.diameter()
    assert diameter.lower == 500 < diameter.upper <= 1000
    lower, upper = search.all()
    assert (lower <= 500).all() and (upper >= 500).all() and (lower < upper).any()


def test_an_edge_is_one_over_its_weight_long():
    graph = nx.path_graph(6)
    nx.set_edge_attributes(graph, 0.01, "weight")
    assert Eccentricities(Graph.from_networkx(graph)).diameter().upper == pytest.approx(500)


@pytest.mark.parametrize("size", [17, 600])
def test_the_layout_parts_two_communities(size):
    graph = planted(2, size, 10 / size, 0.3 / size, seed=1)
    points = layout(Graph.from_networkx(graph))
    assert ((points >= 0) & (points <= 1)).all()
    on_the_left = points[:, 0] < np.median(points[:, 0])
    assert abs(on_the_left[:size].mean() - on_the_left[size:].mean()) > 0.85
