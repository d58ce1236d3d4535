from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from literal import laplacian, new_loop, random_graph
from numpy.testing import assert_allclose

from tui_olg import Graph, InputError
from tui_olg.learning.learners.blend import EXPERTS, FIRST_EXPERTS, KNOWN_EXPERTS
from tui_olg.learning.loop import TrialLoop
from tui_olg.learning.trial import Move


def blend(graph, experts, classes):
    loop = new_loop(graph, "blend", classes=classes)
    return TrialLoop(loop.kind, replace(loop.setup, experts=experts))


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
    expert = KNOWN_EXPERTS[name].started(new_loop(graph, "blend").setup)
    for vertex, target in zip(seen, y, strict=True):
        expert.learn(vertex, np.array([target]))
    if name == "contrast":
        y -= np.average(y, weights=(degrees / (1 + degrees))[seen]) * 6 / 7
    g = scale * (k[:, seen] @ np.linalg.solve(k[np.ix_(seen, seen)] + noise * np.eye(6), y))
    assert_allclose(np.delete(expert.scores()[:, 0], seen), np.delete(g, seen), atol=2e-3)


def test_the_two_hop_expert_learns_where_neighbours_differ():
    chances = np.full((4, 4), 0.01) + 0.08 * np.eye(4)[[1, 0, 3, 2]]
    graph = Graph.from_networkx(nx.stochastic_block_model([100] * 4, chances, seed=0))
    moves = [Move(at, at // 100) for at in np.random.default_rng(0).permutation(400).tolist()]
    mistakes = []
    for experts in (EXPERTS, tuple(name for name in EXPERTS if name != "two-hop")):
        loop = blend(graph, experts, 4)
        loop.play(moves)
        mistakes.append(loop.tally.mistakes(400))
    assert mistakes[0] < 0.6 * mistakes[1]


@pytest.mark.parametrize(
    ("experts", "score"), [(FIRST_EXPERTS, 0.273239009), (EXPERTS, -0.045692923)]
)
def test_experts_that_recordings_name_never_change(experts, score):
    """The first value is the first release's own."""
    loop = blend(Graph.from_networkx(nx.karate_club_graph()), experts, 3)
    loop.play([Move(7 * trial % 34, 7 * trial % 34 // 12) for trial in range(30)])
    assert loop.outcomes[-1].score == pytest.approx(score, abs=1e-7)


def test_an_unknown_expert_is_named():
    with pytest.raises(InputError, match="no expert 'oracle'"):
        blend(random_graph(0), ("oracle",), 2).scores()
