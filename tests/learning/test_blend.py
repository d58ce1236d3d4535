import networkx as nx
import numpy as np
import pytest
from literal import laplacian, new_loop, random_graph
from numpy.testing import assert_allclose

from tui_olg import Graph
from tui_olg.learning.learners import refitted
from tui_olg.learning.learners.blend import EXPERTS
from tui_olg.learning.trial import Move


@pytest.mark.parametrize("name", ["smooth", "close", "two-hop", "contrast"])
def test_after_a_fit_an_expert_is_mni_with_its_kernel(name):
    graph, seen = random_graph(6), [2, 3, 8, 13, 17, 21]
    y, identity = np.array([1.0, 1, -1, 1, -1, 1]), np.eye(24)
    walk, degrees = identity - laplacian(graph, normalized=True), graph.degrees / graph.mean_weight
    near, far = np.linalg.inv(1.1 * identity - walk), np.linalg.inv(1.03 * identity - walk)
    k, noise, scale = {
        "smooth": (near, 4, 1),
        "close": (far, 0.3, 1),
        "two-hop": ((near + np.linalg.inv(1.1 * identity + walk)) / 2, 2, 1),
        "contrast": (far / np.sqrt(np.outer(degrees, degrees)), 1, np.sqrt(degrees)),
    }[name]
    expert = getattr(refitted, name.title().replace("-", ""))(new_loop(graph, "blend").setup)
    for vertex, target in zip(seen, y, strict=True):
        expert.learn(vertex, np.array([target]))
    if name == "contrast":
        y -= np.average(y, weights=(degrees / (1 + degrees))[seen]) * 6 / 7
    g = scale * (k[:, seen] @ np.linalg.solve(k[np.ix_(seen, seen)] + noise * np.eye(6), y))
    assert_allclose(np.delete(expert.scores()[:, 0], seen), np.delete(g, seen), atol=2e-3)


def test_the_two_hop_expert_learns_where_neighbours_differ(monkeypatch):
    chances = np.full((4, 4), 0.01) + 0.08 * np.eye(4)[[1, 0, 3, 2]]
    graph = Graph.from_networkx(nx.stochastic_block_model([100] * 4, chances, seed=0))
    moves = [Move(at, at // 100) for at in np.random.default_rng(0).permutation(400).tolist()]
    mistakes = []
    for _ in range(2):
        loop = new_loop(graph, "blend", classes=4)
        loop.play(moves)
        mistakes.append(loop.tally.mistakes(400))
        monkeypatch.delitem(EXPERTS, refitted.TwoHop, raising=False)
    assert mistakes[0] < 0.6 * mistakes[1]
