from functools import partial

import networkx as nx
import numpy as np
import pytest
from literal import laplacian, new_loop
from made_up import communities, random_graph, shuffled
from numpy.testing import assert_allclose

from tui_olg import Graph
from tui_olg.kernel import spreading
from tui_olg.learning.learners import blend
from tui_olg.learning.learners.experts import PENALTIES, Experts, best_penalty, ridge_regression
from tui_olg.learning.trial import Move

SEEN, LABELS = np.array([2, 3, 8, 13, 17, 21]), np.eye(2)[[1, 1, 0, 1, 0, 1]]


def expert_scores(graph, vertices=SEEN, labels=LABELS, folds=None):
    experts = Experts(new_loop(graph, "blend").setup)
    return dict(zip(experts.members, experts.scores(vertices, labels, folds), strict=True))


@pytest.mark.parametrize("name", ["contrast", "two-hop", "neighbourhood"])
def test_an_expert_is_mni_with_its_kernel(name):
    graph, identity = random_graph(6), np.eye(24)
    walk, degrees = identity - laplacian(graph, normalized=True), graph.degrees
    centre = np.average(LABELS, axis=0, weights=np.sqrt(degrees[SEEN]))
    if name == "contrast":
        k = np.linalg.inv(1.03 * identity - walk)
    elif name == "two-hop":
        k = (np.linalg.inv(1.05 * identity - walk) + np.linalg.inv(1.05 * identity + walk)) / 2
    else:
        mean, centre = graph.adjacency.toarray() / degrees[:, None], LABELS.mean(axis=0)
        bias = 0.1 * 24**2 / (degrees.sum() * 2 * graph.edge_count)
        mean /= np.sqrt(3 * mean**2 @ (1 / degrees) + bias)[:, None]
        k = mean @ np.linalg.inv(laplacian(graph) + 0.003 * np.diag(degrees)) @ mean.T
    g = k[:, SEEN] @ np.linalg.solve(k[np.ix_(SEEN, SEEN)] + 2 * np.eye(6), LABELS - centre)
    assert_allclose(expert_scores(graph)[name].T, g, atol=5e-3)


def test_columns_one_by_one_give_what_they_give_together(monkeypatch):
    labels = np.eye(3)[[1, 2, 0, 1, 0, 1]]
    monkeypatch.setattr(spreading, "ROUGH", 1e-9)
    together = expert_scores(random_graph(6), labels=labels)
    monkeypatch.setattr(spreading, "ROUGHER", 1e-9)
    monkeypatch.setattr(spreading, "SMALL", 0)
    for name, scores in expert_scores(random_graph(6), labels=labels).items():
        assert_allclose(scores, together[name], atol=1e-7)


def test_two_labels_reach_far_along_a_path():
    scores = expert_scores(Graph.from_networkx(nx.path_graph(101)), np.array([0, 100]), np.eye(2))
    assert scores["gp"].argmax(axis=0)[[45, 55]].tolist() == [0, 1]


def test_the_first_expert_is_gp():
    loop = new_loop(random_graph(6), "gp")
    loop.play([Move(*pair) for pair in zip(SEEN.tolist(), LABELS.argmax(axis=1), strict=True)])
    against, in_favour = expert_scores(random_graph(6))["gp"]
    assert_allclose(np.delete(in_favour - against - loop.scores()[:, 0], SEEN), 0, atol=5e-3)


def test_a_label_s_scores_come_from_the_other_folds():
    graph, folds = random_graph(6), np.arange(6) % 3
    held_out = expert_scores(graph, folds=folds)
    without = expert_scores(graph, SEEN[folds != 1], LABELS[folds != 1])
    for name in ("gp", "contrast", "two-hop", "neighbourhood", "neighbours", "second neighbours"):
        assert_allclose(held_out[name][:, SEEN[folds == 1]], without[name][:, SEEN[folds == 1]])


@pytest.mark.parametrize("width", [3, 50])
def test_the_penalty_is_the_best_when_each_row_is_left_out(width):
    table = np.sin(np.arange(30 * width) ** 2).reshape(30, width)
    rows, labels = np.arange(30), np.eye(2)[(table[:, 0] + table[:, 1] > 0.3) * 1]

    def error(penalty):
        guesses = []
        for at in rows:
            rest = labels[rows != at]
            fit = ridge_regression(table, rows[rows != at], rest, penalty)
            guesses.append(fit[at] + rest.mean(axis=0))
        return ((labels - guesses) ** 2).sum()

    expected = min(PENALTIES * table.var(axis=0).sum(), key=error)
    assert best_penalty(table, rows, labels) == pytest.approx(expected)


def test_online_it_learns_where_neighbours_differ():
    chances = np.full((4, 4), 0.01) + 0.08 * np.eye(4)[[1, 0, 3, 2]]
    graph = Graph.from_networkx(communities([100] * 4, chances))
    loop = new_loop(graph, "blend", classes=4)
    loop.play([Move(at, at // 100) for at in shuffled(0, 400)])
    assert loop.tally.mistakes(400) < 100


def test_blocks_single_trials_and_going_back_all_score_alike():
    graph, random = random_graph(0, 150), np.random.default_rng(0)
    vertices = random.integers(150, size=220).tolist()
    moves = [Move(vertex, (vertex + at // 200) % 3) for at, vertex in enumerate(vertices)]
    together, singly = (new_loop(graph, "blend", classes=3) for _ in range(2))
    together.play(moves)
    for place, move in enumerate(moves):
        if place in (140, 205):
            together.seek(place)
            assert_allclose(together.scores(), singly.scores(), atol=1e-9)
            assert together.guess(move.vertex) == pytest.approx(singly.guess(move.vertex))
        singly.play([move])
    assert_allclose(together.outcomes.scores, singly.outcomes.scores, atol=1e-9)


def test_the_batch_fit_is_the_same_in_pieces_and_nearly_so_by_halves(monkeypatch):
    graph = Graph.from_networkx(communities([100] * 4, 0.02 + 0.05 * np.eye(4)))
    setup, vertices = new_loop(graph, "blend", classes=4).setup, np.arange(0, 400, 2)
    fit = partial(blend.blended, setup, vertices, vertices // 100, fair=True, by_source=False)
    whole = fit().chances
    monkeypatch.setattr(blend, "SCORES_AT_ONCE", 150)
    assert_allclose(fit().chances, whole, atol=0.01)
    monkeypatch.setattr(blend, "MANY_SCORES", 0)
    moved = np.abs(fit().chances - whole)
    assert moved[1::2].max() < 0.01 < moved[vertices].max() and moved[vertices].mean() < 0.05


@pytest.mark.parametrize(("classes", "next_fit"), [(16, 28), (49, 28), (50, 33)])
def test_it_fits_less_often_from_fifty_classes_on(classes, next_fit):
    loop = new_loop(random_graph(0), "blend", classes=classes)
    assert loop.kind(loop.setup)._next_fit(24) == next_fit
