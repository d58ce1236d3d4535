import networkx as nx
import numpy as np
import pytest
from literal import kernel, new_loop
from made_up import lots, planted, random_graph
from numpy.testing import assert_allclose

from tui_olg import Graph
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.learning.prediction_rule import predictions
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.learning.trial import Move

GP_KERNEL = KernelOptions(ridge=0.03, normalized=True, noise=2)


def literal_gp(graph, labels, classes, k=None):
    k = kernel(graph, GP_KERNEL) if k is None else k
    s = list(labels)
    y = 2 * np.eye(classes)[list(labels.values())] - 1
    shares = ((y > 0).sum(axis=0) + 1) / (len(s) + classes)
    mean = np.average(y, axis=0, weights=np.sqrt(graph.degrees[s]))
    centred = y - (1 - shares @ shares) * (mean - mean.mean())
    g = k[:, s] @ np.linalg.solve(k[np.ix_(s, s)], centred)
    g[s] = y
    return g[:, 1:] if classes == 2 else g


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("in_blocks", [False, True])
def test_against_the_literal_definition(in_blocks, classes):
    graph, pairs = random_graph(2, 90, decades=2), lots(0, 160).reshape(80, 2) * [90, classes]
    moves = [Move(*map(int, pair)) for pair in pairs]
    loop = new_loop(graph, "gp", classes=classes)
    for stretch in [moves] if in_blocks else [[move] for move in moves]:
        loop.play(stretch)
    labels = {}
    for move, following in zip(moves, loop.outcomes[1:], strict=False):
        labels[move.vertex] = move.label
        expected = literal_gp(graph, labels, classes)[following.move.vertex]
        assert following.score == pytest.approx(expected.max(), abs=1e-10)
    loop.seek(len(moves) - 1)
    assert_allclose(loop.scores(), literal_gp(graph, labels, classes), atol=1e-10)


def test_far_from_every_label_blocks_and_single_trials_predict_the_same():
    """Scores fade along a path, through the width of a tie."""
    graph = Graph.from_networkx(nx.path_graph(4000))
    vertices = np.cumsum(np.tile(np.arange(76, 92), 2)).tolist()
    moves = [Move(vertex, 0) for vertex in vertices]
    together, singly = new_loop(graph, "gp"), new_loop(graph, "gp")
    together.play(moves)
    for move in moves:
        singly.play([move])
    predicted = [[done.prediction for done in loop.outcomes] for loop in (together, singly)]
    assert predicted[0] == predicted[1]
    assert set(predicted[0][1:]) == {0, 1}


def test_a_label_stays_in_its_component():
    pieces = nx.disjoint_union_all([nx.path_graph(3), nx.empty_graph(2), nx.star_graph(3)])
    loop = new_loop(Graph.from_networkx(pieces), "gp")
    loop.play([Move(0, 0), Move(3, 1)])
    assert np.sign(loop.scores()[:, 0]).tolist() == [-1, -1, -1, 1, 0, 0, 0, 0, 0]


def test_on_a_well_mixed_graph_the_commonest_answer_does_not_win_everywhere():
    graph = Graph.from_networkx(planted(10, 30, 0.6, 0.05, seed=1))
    vertices = [*range(8), *range(30, 300, 30)]
    loop = new_loop(graph, "gp", classes=10)
    loop.play([Move(vertex, vertex // 30) for vertex in vertices])
    plain = new_loop(graph, "mni", GP_KERNEL, classes=10)
    plain.play([done.move for done in loop.outcomes])
    assert (predictions(loop.scores()) == 0).mean() < 0.6
    assert (predictions(plain.scores()) == 0).mean() > 0.9


def test_the_questions_find_every_class_and_pass_over_a_hub_that_joins_them():
    network = planted(12, 15, 0.7, 0.01)
    network.add_edges_from((180, vertex) for vertex in range(180))
    loop = new_loop(Graph.from_networkx(network), "gp", classes=12)
    strategy = STRATEGIES["weighted-sigma-opt"](loop.setup, 0)
    for _ in range(13):
        [vertex] = strategy.batch(loop.scores(), loop.labelled, loop.revealed < 0, 1)
        assert vertex != 180
        loop.play([Move(vertex, vertex // 15)])
    assert len({vertex // 15 for vertex in loop.labelled}) == 12
