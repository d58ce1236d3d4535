"""However trials are grouped, and whichever shortcut a long run takes, the figures are the same."""

import numpy as np
import pytest
from literal import OPTIONS, new_loop
from made_up import random_graph
from numpy.testing import assert_allclose, assert_array_equal

from tui_olg.kernel import gram
from tui_olg.learning import tally
from tui_olg.learning.learners import LEARNERS, column_sum
from tui_olg.learning.loop import CHANGED_LABEL
from tui_olg.learning.trial import Move, Outcomes

SIZE = 40


def a_log(count, classes, seed=0):
    """With repeats, a few changed labels and some active trials."""
    random = np.random.default_rng(seed)
    vertices = random.integers(SIZE, size=count)
    labels = (vertices + (random.random(count) < 0.05)) % classes
    return list(map(Move, vertices.tolist(), labels.tolist(), random.random(count) < 0.2))


def measuring(learner, classes, options=OPTIONS[3]):
    loop = new_loop(random_graph(5, SIZE), learner, options, classes)
    loop.truth = np.arange(SIZE) % classes
    return loop


def assert_alike(one, other):
    for name in ("vertex", "prediction", "earlier", "extra_projections", "notice"):
        assert_array_equal(getattr(one.outcomes, name), getattr(other.outcomes, name), name)
    for name in ("score", "norm_sq", "scores"):
        assert_allclose(getattr(one.outcomes, name), getattr(other.outcomes, name), atol=1e-6)
    every = np.arange(one.position + 1)
    assert_allclose(one.tally.totals(every), other.tally.totals(every), atol=1e-6)
    assert_allclose(one.scores(), other.scores(), atol=1e-6)
    assert one.errors == other.errors
    assert one.labelled == other.labelled


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("count", [50, 4 * SIZE])  # the second is played on the whole of K
@pytest.mark.parametrize("learner", [name for name in LEARNERS if LEARNERS[name].uses_kernel])
def test_a_block_gives_the_figures_of_single_trials(learner, count, classes, monkeypatch):
    monkeypatch.setattr(column_sum, "ENTRIES_AT_ONCE", 7 * SIZE * classes)
    moves = a_log(count, classes)
    together, singly = measuring(learner, classes), measuring(learner, classes)
    together.play(moves)
    for move in moves:
        singly.play([move])
    assert len(together.errors) >= 50
    assert_alike(together, singly)


def test_c_proj_is_the_same_with_room_for_few_columns(monkeypatch):
    roomy, moves, others = measuring("c-proj", 3), a_log(70, 3), a_log(30, 3, seed=1)
    roomy.play(moves[:45] + others)
    assert roomy.outcomes.extra_projections.sum() > 100
    monkeypatch.setattr(gram, "KEPT_ENTRIES", 5 * SIZE)
    monkeypatch.setattr(gram, "FIRST_ROOM", 2)
    cramped = measuring("c-proj", 3)
    for move in moves:
        cramped.play([move])
    cramped.seek(45)
    cramped.play(others)
    assert_alike(roomy, cramped)


def test_the_tally_is_right_between_its_marks_and_after_a_change(monkeypatch):
    monkeypatch.setattr(tally, "MOST_MARKS", 4)
    monkeypatch.setattr(tally, "ENTRIES_AT_ONCE", 50)
    loop, random = measuring("1-proj", 3), np.random.default_rng(0)
    for seed, start in enumerate([0, 3, 70, 41, 99, 0]):
        loop.seek(start)
        loop.play(a_log(10 + 60 * bool(seed), 3, seed))
        trials = loop.outcomes
        for count in random.integers(len(trials) + 1, size=20).tolist():
            assert loop.tally.mistakes(count) == trials.mistake[:count].sum()
            assert loop.tally.active_trials(count) == trials.active[:count].sum()
            assert_allclose(loop.tally.totals(count).progress, trials.progress[:count].sum(axis=0))
        running = np.cumsum(trials.mistake & ~trials.active)
        assert_array_equal(loop.tally.passive_mistakes(np.arange(len(trials)) + 1), running)


def test_repeating_the_last_label_guesses_the_commonest_class_of_the_trials_for_a_new_vertex():
    """That is class 0, though most vertices are of class 1."""
    loop = new_loop(random_graph(0), "1-proj")
    loop.play([Move(0, 0)] * 5 + [Move(1, 1), Move(2, 1), Move(3, 1), Move(3, 0)])
    assert loop.tally.repeat_mistakes(0, 9) == 3 + 1


def test_seeking_over_repeats_restores_each_label():
    loop, moves = measuring("vote", 3), a_log(200, 3)
    loop.play(moves)
    for position in (199, 60, 0, 130, 7, 200):
        loop.seek(position)
        labels = {move.vertex: move.label for move in moves[:position]}
        assert loop.labelled == list(labels)
        assert loop.revealed.tolist() == [labels.get(vertex, -1) for vertex in range(SIZE)]


def test_a_serial_changes_with_the_trials_up_to_it():
    loop = measuring("1-proj", 2)
    loop.play([Move(0, 0), Move(1, 1), Move(2, 0)])
    kept = Outcomes.copy_of(loop.outcomes)
    loop.seek(0)
    loop.play([Move(0, 0), Move(0, 1), Move(2, 0)])
    assert (loop.outcomes.serial == kept.serial).tolist() == [True, False, False]
    assert [done.notice for done in loop.outcomes] == ["", CHANGED_LABEL, ""]
    assert kept[1].move == Move(1, 1)


def test_shortfalls_are_those_that_1_proj_makes_up():
    loop = measuring("1-proj", 3)
    loop.play(a_log(60, 3))
    trials = loop.outcomes[10:50]
    assert_allclose(loop.shortfalls(10, 50), np.abs(trials.amounts) * trials.variance[:, None])
