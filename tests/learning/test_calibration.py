"""The steps from scores to probabilities, and from held-out labels to an interval."""

import numpy as np
import pytest
from literal import new_loop
from made_up import lots, planted, shuffled

from tui_olg import Graph
from tui_olg.learning.accuracy import Accuracy
from tui_olg.learning.calibration import softened
from tui_olg.learning.learners.blend import blended
from tui_olg.learning.probabilities import Probabilities
from tui_olg.learning.sample import Sample, _class_shares


def test_the_same_record_on_a_strategy_s_picks_makes_the_rest_surer():
    scores, vertices = 2 * lots(0, 200)[:, None] - 1, np.arange(100)
    labels = ((scores[:100, 0] > 0) ^ (lots(1, 100) < 0.2)).astype(int)
    at_random, picked = (
        softened(scores, vertices, labels, np.full(100, was_picked))[100:].max(axis=1)
        for was_picked in (False, True)
    )
    assert picked.mean() > at_random.mean() + 0.01


def test_unequal_weights_are_worth_fewer_checks():
    """Kish's (Σw)²/Σw² is 36 here, and a held-out label is half a check."""
    sample = Sample(np.repeat([9.0, 1.0], [10, 90]))
    accuracy = sample.accuracy(np.arange(100) < 10)
    assert accuracy.checks == 36
    assert accuracy[:3] == pytest.approx(Accuracy.of(9, 18)[:3])


def test_few_labels_move_the_classes_shares_only_part_of_the_way():
    sure, taught = np.repeat(np.eye(2), [90, 10], axis=0), np.array([0.5, 0.5])
    assert _class_shares(sure, taught, labels=6000) == pytest.approx([0.9, 0.1], abs=1e-3)
    assert _class_shares(sure, taught, labels=12) == pytest.approx([0.7, 0.3])
    assert _class_shares(sure, taught, labels=4) == pytest.approx(taught)


def test_a_label_of_a_rare_class_is_seldom_taken_for_a_slip():
    """A slip names a class with 1% of the labels 2% of the time, and not half the time."""
    labels, blind = (np.arange(100) == 0) * 1, np.tile([0.99, 0.01], (100, 1))
    guesses, sample = np.zeros(100, dtype=int), Sample(np.ones(100))
    found = Probabilities(np.arange(100), labels, guesses, blind, labels, 8, 0, sample)
    is_right, is_a_slip = 0.01 * (0.95 + 0.001), 0.99 * 0.001
    assert found.chances[0, 1] == pytest.approx(is_right / (is_right + is_a_slip))


def test_an_unfair_sample_moves_blend_less_from_trusting_the_links():
    """Here linked vertices differ, which only the labels' record can teach."""
    setup = new_loop(Graph.from_networkx(planted(2, 100, 0.005, 0.06)), "blend").setup
    known, truth = np.array(shuffled(0, 200)[:30]), np.arange(200) // 100
    fair, unfair = (
        blended(setup, known, truth[known], is_fair).chances[np.arange(200), truth].mean()
        for is_fair in (True, False)
    )
    assert fair > unfair + 0.05
