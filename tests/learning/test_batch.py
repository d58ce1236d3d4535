"""What `predict` makes of labels that the links, the features or nothing at all explain."""

import networkx as nx
import numpy as np
import pytest
from made_up import communities, lots, planted, scale_free, shuffled

import tui_olg
from tui_olg import Graph, InputError
from tui_olg.learning.accuracy import average_precision, matching_weights

pytestmark = pytest.mark.filterwarnings("ignore:probabilities are rough", "ignore:nearly every")
THIRDS = np.arange(600) // 200
NOISE = Graph.from_networkx(planted(3, 200, 0.015, 0.015))


def predicted(graph, truth, known, **options):
    """The report, and the share right among the other vertices."""
    report = tui_olg.predict(graph, {at: int(truth[at]) for at in known}, **options)
    rows = [row for row in report["predictions"] if row["label"] is None]
    return report, np.mean([row["prediction"] == truth[row["vertex"]] for row in rows])


def test_it_learns_that_the_neighbours_of_one_class_are_of_another():
    graph = Graph.from_networkx(communities([200] * 3, 0.02 - 0.019 * np.eye(3)))
    report, right = predicted(graph, THIRDS, shuffled(1, 600)[:300])
    assert right > 0.9 > 0.5 > predicted(graph, THIRDS, shuffled(1, 600)[:300], learner="gp")[1]
    assert report["accuracy"]["low"] < right + 0.02
    assert report["accuracy"]["alone"]["links"] > 0.9 > 0.5 > report["accuracy"]["alone"]["degrees"]


def test_features_carry_it_where_the_links_say_nothing():
    features = lots(1, 1800).reshape(600, 3) + np.eye(3)[THIRDS]
    report, right = predicted(NOISE, THIRDS, shuffled(1, 600)[:60], features=features)
    assert right > 0.9
    assert (
        report["accuracy"]["alone"]["features"] > 0.9 > 0.5 > report["accuracy"]["alone"]["links"]
    )


def test_degrees_carry_it():
    network = scale_free(600, 2)
    is_busy = [network.degree(at) > 3 for at in range(600)]
    report, right = predicted(Graph.from_networkx(network), is_busy, shuffled(1, 600)[:200])
    assert min(right, report["accuracy"]["alone"]["degrees"]) > 0.95


def test_the_accuracy_of_random_labels_is_not_flattered():
    features, shares = lots(1, 600 * 40).reshape(600, 40), []
    for seed in range(2, 8):
        truth = (4 * lots(seed, 600)).astype(int)
        report, _ = predicted(NOISE, truth, shuffled(seed + 10, 600)[:100], features=features)
        shares.append(report["accuracy"]["share"] - report["accuracy"]["baseline"])
        assert not report["suspects"]
    assert np.mean(shares) < 0.01


def test_a_rare_class_is_found_and_not_accused():
    graph = Graph.from_networkx(communities([970, 30], [[0.008, 0.002], [0.002, 0.2]]))
    report, _ = predicted(graph, np.arange(1000) >= 970, shuffled(1, 1000)[:381])
    members = [row for row in report["predictions"][970:] if row["label"] is None]
    assert np.mean([row["prediction"] for row in members]) > 0.8
    assert report["per_class"][1]["average_precision"] > 0.8
    assert sum(suspect["label"] for suspect in report["suspects"]) <= 1


def test_a_rare_class_that_nothing_explains_is_given_its_share():
    report, _ = predicted(NOISE, lots(1, 600) < 0.05, range(0, 600, 2))
    chances = [row["probabilities"][1] for row in report["predictions"][1::2]]
    assert np.mean(chances) == pytest.approx(0.05, abs=0.025)
    assert max(chances) < 0.4
    assert not report["suspects"]
    assert not report["per_class"][1]["checked"]


def test_the_labels_of_hubs_give_no_accuracy_for_the_rest():
    graph = Graph.from_networkx(scale_free(600, 2))
    with pytest.warns(UserWarning, match="no fair sample"):
        report, _ = predicted(graph, THIRDS, np.flatnonzero(graph.degrees > 6).tolist())
    assert (report["accuracy"]["share"], report["accuracy"]["covers"]) == (None, 0)


def test_an_unfair_sample_is_weighted_to_resemble_the_rest():
    """Nearly all labels are in the dense half, which is easy. The sparse half is noise."""
    chances = np.kron([[1, 0], [0, 0]], 0.1 * np.eye(2)) + 0.004
    graph = Graph.from_networkx(communities([200] * 4, chances))
    known = np.flatnonzero(lots(1, 800) < np.repeat([0.8, 0.2], 400)).tolist()
    with pytest.warns(UserWarning, match="no fair sample"):
        report, right = predicted(graph, np.arange(800) // 200 % 2, known)
    assert report["accuracy"]["low"] < right < report["accuracy"]["high"] < 0.8


@pytest.mark.parametrize("count", [10, 100, 500])
def test_random_labels_are_a_fair_sample(count):
    graph = Graph.from_networkx(scale_free(600, 2))
    for seed in range(20):
        assert matching_weights(graph, *np.split(shuffled(seed, 600), [count])) is None


def test_average_precision_counts_ties_together():
    members = np.array([True, False, True, False])
    assert average_precision(np.array([0.9, 0.5, 0.5, 0.1]), members) == pytest.approx(5 / 6)


def test_labels_may_be_an_array_but_minus_one_is_asked_about():
    graph, y = Graph.from_networkx(nx.barbell_graph(4, 0)), np.array([0, 0, -1, 0, 1, -1, 1, 1])

    class Missing:  # as pandas' NA is
        def __eq__(self, other):
            return self

        def __bool__(self):
            raise TypeError

    for blank in (None, np.nan, Missing()):
        report = tui_olg.predict(graph, [blank if label < 0 else label for label in y])
        assert [row["prediction"] for row in report["predictions"]] == [0] * 4 + [1] * 4
    with pytest.raises(InputError, match="is -1 a class"):
        tui_olg.predict(graph, y)
    assert set(tui_olg.predict(graph, np.where(y > 0, 1, -1))["per_class"]) == {-1, 1}
    assert tui_olg.Run(graph, [-1, 0, 1], labels=y).classes == (-1, 0, 1)
    with pytest.raises(InputError, match="each of the 8 vertices"):
        tui_olg.predict(graph, y[:5])


@pytest.mark.parametrize("count", [6, 18, 44])
def test_a_fold_s_own_classes_do_not_give_it_away(count):
    graph = Graph.from_networkx(nx.complete_graph(60))
    assert predicted(graph, np.arange(60) % 2, range(count))[0]["accuracy"]["share"] < 0.6
