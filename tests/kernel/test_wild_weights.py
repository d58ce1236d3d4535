"""Any weights within the limits give right figures, and no warning from numpy."""

import json
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import tui_olg

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::UserWarning")


def inverse(matrix):
    size = len(matrix)
    table = np.hstack([matrix, Fraction(1) * np.eye(size, dtype=int).astype(object)])
    for row in range(size):
        table[row] /= table[row, row]
        others = np.arange(size) != row
        table[others] -= np.outer(table[others, row], table[row])
    return table[:, size:]


def exactly(graph):
    """L and L⁺, in fractions."""
    weights = np.vectorize(Fraction, otypes=[object])(graph.adjacency.toarray())
    laplacian, mean = np.diag(weights.sum(axis=1)) - weights, Fraction(1, len(graph))
    return laplacian, inverse(laplacian + mean) - mean


def wild(seed, decades):
    random = np.random.default_rng(seed)
    size = int(random.integers(4, 9))
    network = nx.path_graph(random.permutation(size).tolist())
    network.add_edges_from(random.choice(size, 2, replace=False).tolist() for _ in range(seed % 4))
    weights = 10 ** random.uniform(*decades, len(network.edges))
    return tui_olg.Graph.from_edges(
        [(*edge, w) for edge, w in zip(network.edges, weights, strict=True)]
    )


STAR = tui_olg.Graph.from_edges([(0, 1, 1.00062e-13), (0, 2, 2.18034e-05), (0, 3, 3.94747e12)])
GRAPHS = [STAR, wild(0, (-100, -99)), wild(0, (99, 100))]
GRAPHS += [wild(seed, (-spread, spread)) for spread in (13, 100) for seed in range(1, 7)]


@pytest.mark.parametrize("graph", GRAPHS, ids=range(len(GRAPHS)))
def test_the_bounds_are_those_of_exact_arithmetic(graph):
    laplacian, k = exactly(graph)
    report = tui_olg.bounds(graph, {vertex: vertex % 3 for vertex in graph.vertices})
    json.dumps(report, allow_nan=False)
    lower, upper, _ = graph.edges
    resistances = k[lower, lower] + k[upper, upper] - 2 * k[lower, upper]
    cut = -(laplacian[lower, upper] * resistances)[lower % 3 != upper % 3].sum()
    expected = 1 / np.linalg.eigvalsh(k.astype(float))[-1], k.diagonal().max(), cut
    found = [report[key] for key in ("lambda2", "max_kernel_diagonal", "resistance_cut")]
    assert found == pytest.approx(list(map(float, expected)), rel=1e-9, abs=0)
    assert 0 < report["guarantee"] <= len(graph)


@pytest.mark.parametrize("graph", GRAPHS, ids=range(len(GRAPHS)))
def test_mni_is_that_of_exact_arithmetic(graph):
    (laplacian, k), run = exactly(graph), tui_olg.Run(graph, [-1, 1], learner="mni")
    labels, g = np.array([1, -1] * 4, dtype=object), np.zeros(len(graph))
    for vertex in range(len(graph) - 1):
        trial, seen = run.learn(vertex, labels[vertex]), slice(vertex + 1)
        assert trial.score == pytest.approx(float(g[vertex]), abs=1e-7)
        g = k[:, seen] @ (inverse(k[seen, seen]) @ labels[seen])
        assert trial.norm_sq == pytest.approx(float(g @ laplacian @ g), rel=1e-6, abs=0)


def test_a_larger_graph_gives_finite_figures():
    network, random = nx.barabasi_albert_graph(400, 3, seed=0), np.random.default_rng(0)
    graph = tui_olg.Graph.from_edges(
        [(*at, 10 ** random.uniform(-100, 100)) for at in network.edges]
    )
    labels = {vertex: vertex // 200 for vertex in range(400)}
    json.dumps(tui_olg.bounds(graph, labels), allow_nan=False)
    json.dumps(tui_olg.predict(graph, dict(list(labels.items())[::5])), allow_nan=False)
