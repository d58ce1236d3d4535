import random

import numpy as np
import pytest
from literal import new_loop

import tui_olg
from tui_olg.learning.alerts import Alerts, Withdrawal
from tui_olg.learning.incidents import Change, Incidents, Stretch, find_incidents
from tui_olg.learning.trial import Move, Outcomes

RUNS = 200


def stretches(wrong):
    """Of a run in which no vertex returns, so that the mistakes are all that there is to go by."""
    labels, unused = np.arange(len(wrong)) % 2, np.zeros(len(wrong))
    outcomes = Outcomes(np.arange(len(wrong)), labels, unused, labels ^ wrong, *[unused] * 5)
    return list(find_incidents(outcomes).stretches)


@pytest.fixture(scope="module")
def karate():
    graph = tui_olg.read_graph("karate")
    labels = tui_olg.read_labels(graph)
    return graph, np.array([labels[name] == "Officer" for name in graph.names], dtype=int)


def played(karate, slips, seed, learner="1-proj"):
    graph, truth = karate
    draw = random.Random(seed)
    vertices = [draw.randrange(len(graph)) for _ in slips]
    loop = new_loop(graph, learner)
    loop.play([Move(v, truth[v] ^ slip) for v, slip in zip(vertices, slips, strict=True)])
    return loop.outcomes


def test_slips_that_throw_a_real_learner_are_seldom_taken_for_a_change(karate):
    draw = random.Random(0).random
    runs = [played(karate, drawn(np.full(2000, 0.03), draw), seed) for seed in range(60)]
    by_mistakes_alone = sum(bool(stretches(run.mistake)) for run in runs)
    assert by_mistakes_alone >= 3 > sum(bool(find_incidents(run).changes) for run in runs)


def test_a_real_learner_shows_a_bad_spell(karate):
    draw, rates = random.Random(0).random, np.repeat([0.02, 0.3, 0.02], [1000, 200, 800])
    for seed in range(10):
        found = find_incidents(played(karate, drawn(rates, draw), seed))
        assert found.changes[0].trial == pytest.approx(1000, abs=80) and found.alarming
        assert not found.changes[-1].is_rise and not found.bursts


def test_a_burst_that_one_trial_set_off_is_no_change_and_names_it(karate):
    slips = np.arange(3000) == 2000
    found = [find_incidents(played(karate, slips, seed, "perceptron")) for seed in range(12)]
    assert {burst.cause for each in found for burst in each.bursts} == {2001}
    assert not any(each.changes for each in found)


def rise_at(trial, last, is_alarming=True):
    both = Stretch(1, trial - 1, 0), Stretch(trial, last, last - trial + 1)
    return Incidents(both, alarming=frozenset([trial] if is_alarming else []))


def test_an_alert_is_told_once_and_one_that_is_withdrawn_makes_way_for_the_next():
    alerts, first, second = Alerts(), Change(100, 0, 1), Change(300, 0, 1)
    assert alerts.news(rise_at(100, 110, is_alarming=False), 110) == []
    assert alerts.news(rise_at(100, 120), 120) == [first]
    assert alerts.news(rise_at(95, 150, is_alarming=False), 150) == []
    assert alerts.news(rise_at(300, 320), 320) == [Withdrawal(first), second]
    assert alerts.news(Incidents(), 400) == [Withdrawal(second)]


def drawn(rates, draw):
    return np.array([draw() for _ in rates]) < rates


@pytest.mark.parametrize("trials", [50, 400, 3500])
@pytest.mark.parametrize(("first", "last"), [(0.02, 0.02), (0.3, 0.3), (0.5, 0.03), (0.9, 0.4)])
def test_a_steady_or_falling_rate_raises_an_alarm_less_than_one_time_in_twenty(trials, first, last):
    draw = random.Random(trials).random
    rates = last + (first - last) / (1 + np.arange(trials) / 30)
    assert sum(bool(stretches(drawn(rates, draw))) for _ in range(RUNS)) < RUNS / 20


def test_a_drift_and_a_burst_are_found_and_the_learning_is_left_out():
    draw = random.Random(0).random
    rates = np.repeat([0.4, 0.02, 0.16, 0.45, 0.16], [60, 1439, 1000, 150, 844])
    found = [stretches(drawn(rates, draw)) for _ in range(40)]
    whole = [each for each in found if len(each) == 4]
    assert len(whole) >= 36
    starts = np.median([[stretch.first for stretch in each] for each in whole], axis=0)
    assert starts == pytest.approx([61, 1500, 2500, 2650], abs=8)


def test_a_short_burst_in_a_million_trials_is_placed_exactly():
    wrong = np.arange(10**6) % 50 == 0
    wrong[700_010:700_030] = True
    _, burst, after = stretches(wrong)
    assert (burst, after.last) == ((700_011, 700_030, 20), 10**6)


@pytest.mark.parametrize("wrong", [[], [True], [False] * 99, [True] * 99])
def test_a_run_with_no_variety_has_no_stretches(wrong):
    assert stretches(np.array(wrong, dtype=bool)) == []
