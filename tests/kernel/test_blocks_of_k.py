"""Each way of finding a block of K, against the dense inverse."""

import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel
from numpy.testing import assert_allclose
from scipy import sparse

from tui_olg import Graph
from tui_olg.kernel import direct, supernodes
from tui_olg.kernel.elimination import Network
from tui_olg.kernel.kernel import Kernels


@pytest.mark.parametrize("options", [OPTIONS[0], OPTIONS[-1]], ids=str)
def test_blocks_agree_before_and_after_the_late_vertices_have_rows(options, monkeypatch):
    monkeypatch.setattr(direct, "FEWEST_SPARSE", 40)
    monkeypatch.setattr(direct, "SPARSE", 0.9)
    random, network = np.random.default_rng(0), nx.barabasi_albert_graph(600, 3, seed=0)
    nx.set_edge_attributes(
        network, {edge: random.uniform(0.1, 9) for edge in network.edges}, "weight"
    )
    graph = Graph.from_networkx(network)
    covariance, k = Kernels(graph)(options).covariance, kernel(graph, options)
    for count, width in [(9, 9), (60, 20), (300, 300), (300, 40), (50, 50), (600, 70), (70, 35)]:
        rows = random.permutation(600)[:count]
        last, amounts = rows[-width:], random.normal(size=(width, 2))
        assert_allclose(covariance.block(rows, width), k[np.ix_(rows, last)], atol=1e-11)
        assert_allclose(covariance.combine(last, amounts), k[:, last] @ amounts, atol=1e-10)
        assert_allclose(
            covariance.combine(last // 2, amounts), k[:, last // 2] @ amounts, atol=1e-10
        )
        assert_allclose(covariance.columns(last), k[:, last], atol=1e-11)
    for vertex in range(0, 600, 7):
        assert_allclose(covariance.column(vertex), k[vertex], atol=1e-11)
    assert covariance.inverse._currents.whole() is not None
    assert covariance.inverse._dense._late_rows is not None


def test_a_sparse_factor_gives_the_same_blocks_by_supernodes(monkeypatch):
    monkeypatch.setattr(direct, "WORTH_SUPERNODES", 0)
    monkeypatch.setattr(supernodes, "ENTRIES_A_VISIT", 0)
    random = np.random.default_rng(0)
    two_grids = nx.disjoint_union(nx.grid_2d_graph(20, 20), nx.grid_2d_graph(10, 10))
    network = Network(Graph.from_networkx(two_grids).adjacency, random.uniform(0, 0.01, 500))
    solver, inverse = direct.SupernodalSolver(network), np.linalg.inv(network.matrix().toarray())
    currents = sparse.eye_array(500, format="csr")[random.permutation(500)[:15]]
    assert_allclose(solver.between(currents, 9), currents @ inverse @ currents[-9:].T, atol=1e-10)
    assert_allclose(solver.solve(currents.T.toarray()), inverse @ currents.T, atol=1e-10)
    assert solver._supernodes is not None
