"""Each way of finding a block of K, against the dense inverse."""

import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel
from numpy.testing import assert_allclose

from tui_olg import Graph
from tui_olg.kernel import direct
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
    assert covariance.inverse._dense._late_rows is not None
