"""What `predict` makes of labels that the links, the features or nothing at all explain."""

import networkx as nx
import numpy as np
import pytest
from made_up import communities, lots, planted, scale_free, shuffled

import tui_olg
from tui_olg import Graph, InputError
from tui_olg.learning.accuracy import average_precision
from tui_olg.learning.sample import matching_weights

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


def test_far_from_every_label_the_nearest_one_decides():
    """`gp` fades out within a hundred steps along a path."""
    graph = Graph.from_networkx(nx.path_graph(3000))
    assert predicted(graph, np.arange(3000) // 1500, [100, 600, 1200, 1800, 2600])[1] > 0.99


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


@pytest.mark.filterwarnings("ignore:the labels look chosen")
@pytest.mark.parametrize("count", [6, 18, 44])
def test_a_fold_s_own_classes_do_not_give_it_away(count):
    graph = Graph.from_networkx(nx.complete_graph(60))
    assert predicted(graph, np.arange(60) % 2, range(count))[0]["accuracy"]["share"] < 0.6


RARE = np.arange(1000) >= 940
WITH_RARE = Graph.from_networkx(communities([940, 60], [[0.005, 0.002], [0.002, 0.05]]))


def by_class(seed, common, rare):
    order = np.array(shuffled(seed, 1000))
    return [*order[~RARE[order]][:common].tolist(), *order[RARE[order]][:rare].tolist()]


@pytest.mark.parametrize("learner", ["blend", "gp"])
@pytest.mark.parametrize("counts", [(20, 20), (21, 20)])
@pytest.mark.filterwarnings("ignore:the labels are no fair sample")
def test_equal_numbers_of_each_class_give_no_precision_and_true_shares(learner, counts):
    with pytest.warns(UserWarning, match="chosen by class"):
        report, right = predicted(WITH_RARE, RARE, by_class(1, *counts), learner=learner)
    rare, accuracy = report["per_class"][1], report["accuracy"]
    assert (rare["precision"], rare["average_precision"], accuracy["baseline"]) == (None,) * 3
    assert accuracy["low"] < right < accuracy["high"] and rare["recall"] > 0.5
    rows = [row for row in report["predictions"] if row["prediction"] is not None]
    chances = [row["probabilities"][1] for row in rows if row["label"] is None]
    assert np.mean(chances) < 0.2


def test_the_predictions_give_away_a_class_that_was_sought_out():
    with pytest.warns(UserWarning, match="chosen by class"):
        report, _ = predicted(WITH_RARE, RARE, by_class(1, 40, 25))
    assert report["per_class"][1]["precision"] is None


@pytest.mark.parametrize("learner", ["blend", "gp"])
def test_a_class_with_somewhat_too_many_labels_has_no_precision(learner):
    """Too few to correct the predictions by, though they would flatter it: it is about 0.4."""
    report, _ = predicted(WITH_RARE, RARE, by_class(2, 24, 14), learner=learner)
    rare = report["per_class"][1]
    assert not report["warnings"] and not rare["in_proportion"] and rare["recall"] > 0.5
    assert rare["precision"] is rare["average_precision"] is report["accuracy"]["baseline"] is None
    assert "no precision for '0', '1'" in repr(report)


def test_random_labels_are_seldom_out_of_proportion():
    graph = Graph.from_networkx(planted(3, 200, 0.03, 0.004))
    reports = [predicted(graph, THIRDS, shuffled(seed, 600)[:60])[0] for seed in range(10)]
    classes = [own for report in reports for own in report["per_class"].values()]
    assert np.mean([own["precision"] is None for own in classes]) < 0.15


def test_equal_numbers_that_the_predictions_bear_out_are_a_fair_sample():
    graph = Graph.from_networkx(planted(3, 200, 0.05, 0.002))
    report, _ = predicted(graph, THIRDS, range(0, 600, 10))
    assert not report["warnings"] and report["per_class"][0]["precision"] > 0.9


@pytest.mark.filterwarnings("ignore:the labels look chosen")
def test_one_label_of_each_class_gives_no_accuracy():
    report, right = predicted(
        Graph.from_networkx(planted(3, 200, 0.05, 0.002)), THIRDS, [0, 200, 400]
    )
    assert report["accuracy"]["share"] is None and right > 0.6


@pytest.mark.filterwarnings("ignore:the labels look chosen")
@pytest.mark.parametrize("learner", ["blend", "gp"])
def test_few_labels_that_nothing_explains_are_not_flattered_and_give_no_confidence(learner):
    """Whatever is predicted, a fifth is right."""
    said, sure = [], []
    for seed in range(24):
        truth, known = np.array(shuffled(seed, 600)) % 5, shuffled(seed + 50, 600)[:40]
        report, _ = predicted(NOISE, truth, known, learner=learner)
        said.append(report["accuracy"]["share"])
        rows = [row for row in report["predictions"] if row["label"] is None]
        sure.append(np.mean([row["probability"] for row in rows if row["probability"]]))
    assert np.mean(said) < 0.25 and np.mean(sure) < 0.28


@pytest.mark.parametrize("learner", ["blend", "mni"])
def test_the_curve_is_what_fewer_labels_give(learner):
    graph, known = Graph.from_networkx(planted(3, 500, 0.012, 0.002)), shuffled(1, 1500)[:320]
    truth = np.arange(1500) // 500
    report, _ = predicted(graph, truth, known, learner=learner, curve=True)
    assert [point["labels"] for point in report["curve"]] == [40, 80, 160, 320]
    for point in report["curve"]:
        fresh = (shuffled(seed, 1500)[: point["labels"]] for seed in (2, 3))
        right = np.mean([predicted(graph, truth, each, learner=learner)[1] for each in fresh])
        assert point["low"] < right < point["high"]
    eighth, _, half, whole = (point["share"] for point in report["curve"])
    assert eighth + 0.05 < whole == report["accuracy"]["share"]
    gain = report["last_gain"]
    assert gain["low"] < gain["share"] == pytest.approx(whole - half)


def test_guesses_that_no_label_informs_count_in_the_accuracy():
    """Few vertices have a labelled neighbour, and there the vote is nearly always right."""
    graph = Graph.from_networkx(planted(3, 200, 0.03, 0.0005))
    report, right = predicted(graph, THIRDS, shuffled(1, 600)[:50], learner="vote")
    assert report["accuracy"]["low"] < right < report["accuracy"]["high"] < 0.85
