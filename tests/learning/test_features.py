from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from literal import ListLoop, kernel, new_loop
from made_up import lots, planted, random_graph, shuffled
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import ndtri

from tui_olg import Graph
from tui_olg.graph.features import Features
from tui_olg.kernel.gaussian_field import Field
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.learners.gp import tells_classes
from tui_olg.learning.prediction_rule import predictions
from tui_olg.learning.trial import Move

TRUTH = np.arange(600) // 200
ORDER = shuffled(0, 600)
MOVES = [Move(vertex, vertex // 200) for vertex in ORDER]


def blurred(inside, outside):
    return Graph.from_networkx(planted(3, 200, inside, outside))


def words(lift, seed=0):
    """Each class uses its own third of the words more often."""
    rates = 0.02 + lift * (np.arange(300) % 3 == TRUTH[:, None])
    return (lots(seed + 1, rates.size).reshape(rates.shape) < rates).astype(float)


def with_features(graph, learner, matrix):
    loop = new_loop(graph, learner, classes=3)
    return ListLoop(
        loop.kind, replace(loop.setup, features=None if matrix is None else Features(matrix))
    )


def accuracy(graph, learner, matrix, count=70):
    loop = with_features(graph, learner, matrix)
    loop.play(MOVES[:count])
    return (predictions(loop.scores()) == TRUTH)[ORDER[count:]].mean()


def test_the_field_is_the_posterior_of_the_kernel_plus_the_features():
    graph, seen = random_graph(0), [3, 5, 11, 20]
    features = ndtri(lots(0, 120)).reshape(24, 5)
    k = kernel(graph, KernelOptions(ridge=0.03, normalized=True)) + features @ features.T
    c = k - k[:, seen] @ np.linalg.solve(k[np.ix_(seen, seen)] + 2 * np.eye(4), k[seen])
    field = Field(graph.walk, seen, features)
    assert_allclose(field.times(np.eye(24)), c, atol=1e-10)
    assert_allclose(field.between(np.eye(24), 7), c[:7], atol=1e-10)


@pytest.mark.parametrize("learner", ["gp", "blend"])
class TestWithFeatures:
    def test_words_help_a_blurred_graph(self, learner):
        graph = blurred(0.02, 0.004)
        assert accuracy(graph, learner, words(0.06)) > accuracy(graph, learner, None) + 0.15

    def test_measurements_serve_where_the_graph_says_nothing(self, learner):
        noise = ndtri(lots(1, 1800)).reshape(600, 3)
        measurements = (noise + 4 * np.eye(3)[TRUTH]) * [1e-9, 1, 1e200]
        assert accuracy(blurred(0.01, 0.01), learner, measurements, 200) > 0.9

    @pytest.mark.parametrize(
        "useless",
        [
            words(0),
            lots(1, 1200).reshape(600, 2),
            np.ones((600, 1)),
            np.zeros((600, 200)),
        ],
    )
    def test_useless_features_cost_little(self, learner, useless):
        graph = blurred(0.03, 0.003)
        assert accuracy(graph, learner, useless) > accuracy(graph, learner, None) - 0.01

    def test_blocks_single_trials_and_going_back_agree(self, learner):
        graph = blurred(0.02, 0.004)
        together, singly = (with_features(graph, learner, words(0.1)) for _ in range(2))
        together.play(MOVES[:70])
        for move in MOVES[:40]:
            singly.play([move])
        scores = [[done.score for done in loop.outcomes[:40]] for loop in (together, singly)]
        assert_allclose(*scores, atol=1e-9)
        together.seek(40)
        assert_allclose(together.scores(), singly.scores(), atol=1e-9)


@pytest.mark.parametrize("matrix", [words(0.06), np.floor(6 * lots(1, 2400)).reshape(600, 4)])
def test_how_a_matrix_is_stored_does_not_matter(matrix):
    one, other = (Features(form(matrix)).components for form in (np.array, sparse.csr_array))
    assert_allclose(one @ one.T, other @ other.T, atol=1e-9)


def test_only_features_that_go_with_the_labels_pass_the_test():
    assert tells_classes(words(0.1)[ORDER[:64]], TRUTH[ORDER[:64]])
    assert not any(
        tells_classes(words(0, seed)[ORDER[:64]], TRUTH[ORDER[:64]]) for seed in range(20)
    )


@pytest.mark.parametrize(("learner", "score"), [("gp", 0.3345699), ("blend", 0.0468633)])
def test_scores_change_only_with_the_learner_s_revision(learner, score):
    graph = Graph.from_networkx(nx.circulant_graph(600, [1, 7, 150]))
    counts = (np.arange(600)[:, None] * np.arange(1, 301) ** 2 % 1009 < 50) + np.eye(300)[TRUTH]
    loop = with_features(graph, learner, counts)
    loop.play([Move(vertex, vertex // 200) for vertex in (np.arange(70) * 277 % 600).tolist()])
    assert loop.outcomes[-1].score == pytest.approx(score, abs=1e-6)
