import networkx as nx
import numpy as np
import pytest

import tui_olg
from tui_olg.graph.regions import LARGEST_UNSPLIT, RegionTree


def tree_of(network, seed=0):
    return RegionTree(tui_olg.Graph.from_networkx(network), seed)


def groups_of(network):
    groups = {}
    for vertex, name in tui_olg.regions(tui_olg.Graph.from_networkx(network)).items():
        groups.setdefault(name, set()).add(vertex)
    return groups


def test_each_clique_of_a_ring_is_a_region_named_by_its_best_linked_member():
    ring = nx.ring_of_cliques(4, 6)
    ring.add_edges_from([(9, "leaf"), (9, "other leaf")])
    groups = groups_of(ring)
    assert groups["1 (9)"] == {*range(6, 12), "leaf", "other leaf"}
    assert sorted(map(len, groups.values())) == [6, 6, 6, 8]


@pytest.mark.parametrize("unit", [1e-80, 1, 1e80])
def test_neither_the_order_of_the_edges_nor_the_unit_of_their_weights_matters(unit):
    edges = list(nx.powerlaw_cluster_graph(300, 3, 0.3, seed=1).edges)
    shuffled = [(*edges[at][::-1], unit) for at in np.random.default_rng(0).permutation(len(edges))]
    one, other = map(tui_olg.Graph.from_edges, (edges, shuffled))
    assert tui_olg.regions(one, seed=3) == tui_olg.regions(other, seed=3)
    assert tui_olg.regions(one, seed=3) != tui_olg.regions(one, seed=4)


def test_other_components_come_after_the_largest_and_leave_its_regions_alone():
    main = nx.powerlaw_cluster_graph(400, 2, 0.5, seed=2)
    whole = nx.disjoint_union_all([main, nx.path_graph(20), *[nx.path_graph(2)] * 3])
    whole.add_node(999)
    alone, beside = groups_of(main), groups_of(whole)
    count = len(alone)
    assert beside == alone | {
        f"{count + 1} (401)": set(range(400, 420)),
        f"{count + 2} (4 tiny regions)": {*range(420, 426), 999},
    }


def test_the_tail_opens_into_its_tiny_regions():
    tree = tree_of(nx.disjoint_union_all([nx.complete_graph(50), *[nx.path_graph(2)] * 30]))
    assert len(tree.within()) == 2
    assert np.bincount(tree.within((1,)).places).tolist() == [2] * 30


def test_a_star_is_a_region_that_does_not_split():
    tree = tree_of(nx.star_graph(200))
    assert len(tree.within()) == len(tree.within((0,))) == 1


def test_going_in_ends_at_a_region_that_can_be_drawn():
    network = nx.grid_2d_graph(50, 50)
    tree, path = tree_of(nx.convert_node_labels_to_integers(network)), ()
    while len(regions := tree.within(path)) > 1:
        path += (0,)
        assert tree.within(path).members.tolist() == regions.members_of(0).tolist()
    assert len(path) > 1 and 1 < len(regions.members) <= LARGEST_UNSPLIT
