import networkx as nx
import numpy as np
import pytest
from literal import new_loop
from made_up import lots, planted, random_graph, shuffled
from numpy.testing import assert_allclose

from tui_olg import Graph
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.prediction_rule import predictions
from tui_olg.learning.probabilities import Probabilities, by_folds
from tui_olg.learning.trial import Move

BLURRED = Graph.from_networkx(planted(3, 400, 0.012, 0.002))
TRUTH = np.arange(1200) // 400


def taught(graph, labels, learner="gp", classes=3):
    loop = new_loop(graph, learner, classes=classes)
    loop.play([Move(int(vertex), int(label)) for vertex, label in labels.items()])
    return loop


def sample(count):
    return {vertex: TRUTH[vertex] for vertex in shuffled(1, 1200)[:count]}


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("learner", ["gp", "1-proj"])
def test_held_out_scores_are_those_of_a_learner_without_the_label(learner, classes):
    graph = random_graph(1, 40)
    loop = new_loop(graph, learner, classes=classes)
    # Growing, shrinking and branching, as a labelling does.
    for vertices in ([*range(12)], [*range(14)], [*range(5)], [0, 1, 2, *range(20, 32)]):
        labels = {vertex: vertex * vertex // 3 % classes for vertex in vertices}
        loop.seek(0)
        loop.play([Move(*pair) for pair in labels.items()])
        given = loop.revealed[vertices]
        if learner == "gp":
            scores, folds = loop.held_out_scores(), np.arange(len(given))
        else:
            scores, folds = by_folds(loop, np.array(vertices), given), np.arange(len(given)) % 8
        for place, vertex in enumerate(vertices):
            rest = {at: labels[at] for at in np.compress(folds != folds[place], vertices)}
            expected = taught(graph, rest, learner, classes).scores()[vertex]
            assert_allclose(scores[place], expected, atol=1e-4)


def test_probabilities_match_the_accuracy_and_rise_with_it():
    loop = taught(BLURRED, sample(300))
    found, others = Probabilities.of(loop), loop.revealed < 0
    sureness, right = found.probability[others], (predictions(loop.scores()) == TRUTH)[others]
    assert sureness.mean() == pytest.approx(right.mean(), abs=0.05)
    thirds = [right[part].mean() for part in np.array_split(sureness.argsort(), 3)]
    assert thirds[0] + 0.1 < thirds[1] < thirds[2]
    assert not found.caveat


def test_labels_that_ignore_the_graph_give_no_confidence():
    loop = taught(BLURRED, dict(zip(sample(300), 3 * lots(2, 300), strict=True)))
    assert Probabilities.of(loop).probability[loop.revealed < 0].mean() < 0.45


@pytest.mark.parametrize("count", [0, 1, 7, 24])
@pytest.mark.parametrize("learner", LEARNERS)
def test_the_prediction_is_the_likeliest_class_and_the_runner_up_the_next(learner, count):
    loop = taught(random_graph(2), {vertex: vertex % 3 for vertex in range(count)}, learner)
    found = Probabilities.of(loop)
    assert_allclose(found.chances.sum(axis=1), 1)
    assert (found.runner_up != predictions(loop.scores())).all()
    ranked = np.sort(found.chances, axis=1)[count:]
    assert_allclose(found.probability[count:], ranked[:, -1])
    assert_allclose(found.chances[range(24), found.runner_up][count:], ranked[:, -2])


def test_spoilt_labels_lead_the_suspects():
    labels = sample(900)
    spoilt = list(labels)[:20]
    labels |= {vertex: (labels[vertex] + 1) % 3 for vertex in spoilt}
    suspects = Probabilities.of(taught(BLURRED, labels)).suspects
    caught = [suspect for suspect in suspects[:40] if suspect.vertex in spoilt]
    assert len(caught) >= 12
    assert np.mean([suspect.suggested == TRUTH[suspect.vertex] for suspect in caught]) > 0.8
    assert (np.diff([suspect.probability for suspect in suspects]) < 1e-6).all()


def test_few_or_chosen_labels_come_with_a_caveat():
    assert "10 labels cannot" in Probabilities.of(taught(BLURRED, sample(10))).caveat
    assert "no fair sample" in Probabilities.of(taught(BLURRED, sample(60)), sample(60)).caveat
    assert "no fair sample" in Probabilities.of(taught(BLURRED, sample(300)), sample(300)).caveat
    assert not Probabilities.of(taught(BLURRED, sample(60))).caveat


def test_a_collapse_is_noticed():
    graph = Graph.from_networkx(nx.complete_graph(100))
    assert Probabilities.of(taught(graph, {0: 0, 1: 0, 2: 1, 3: 2})).collapsed
    assert not Probabilities.of(taught(BLURRED, sample(60))).collapsed
    assert not Probabilities.of(taught(BLURRED, sample(1199))).collapsed
