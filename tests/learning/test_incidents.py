import random

import numpy as np
import pytest

from tui_olg.learning.incidents import by_value, stretches

RUNS = 200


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


def test_groups_come_with_the_highest_rate_first():
    wrong = np.array([0, 1, 1, 1, 0, 0], dtype=bool)
    assert by_value("aabacc", wrong) == [("b", 1, 1), ("a", 3, 2), ("c", 2, 0)]
