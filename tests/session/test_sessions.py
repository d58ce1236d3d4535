"""Sessions under any order of operations."""

import random
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tui_olg import InputError
from tui_olg.base import memory
from tui_olg.learning import strategies
from tui_olg.learning.learners import LEARNERS
from tui_olg.session.opening import check_recording, open_labelling, open_lesson
from tui_olg.session.request import Request
from tui_olg.session.saving import save_recording
from tui_olg.session.session import Session

RECORD = Path("r.jsonl")


def labelling(**flags):
    return Request("karate", record=RECORD, labelling=True, classes=("a", "b"), **flags)


def assert_refused_unsaved(session, attempt, cause):
    before = RECORD.read_bytes(), list(session.class_names), session.settings
    with pytest.raises(InputError, match=cause):
        attempt()
    assert (RECORD.read_bytes(), session.class_names, session.settings) == before


def test_a_class_too_many_is_refused_before_it_is_saved(monkeypatch):
    monkeypatch.setattr(strategies, "MOST_WORK_A_QUESTION", 2 * 34**2)
    session = open_labelling(labelling(flags={"strategy": "expected-risk"}))
    assert_refused_unsaved(session, lambda: session.add_class("c"), "too much")
    session.configure({"strategy": "progress"})
    monkeypatch.setattr(memory, "fits", lambda size: size < 10_000)
    assert_refused_unsaved(session, lambda: session.add_class("c"), "memory")


def test_the_positive_class_cannot_be_undone():
    session = open_labelling(labelling())
    session.add_class("c")
    session.configure({"positive": "c"})
    assert_refused_unsaved(session, session.undo, "the positive class")


def test_undoing_a_correction_brings_back_a_class_that_had_gone():
    session = open_labelling(labelling(flags={"positive": "a"}))
    session.add_class("c")
    question = session.question()
    session.answer(question, "rest")
    session.correct(question.vertex, "a")
    session.configure({"positive": None})
    session.undo()
    session.journal.close()
    for each in (session, open_labelling(labelling())):
        assert each.classes.names[each.labels()[question.vertex]] == "rest"


def test_of_two_classes_the_rest_keeps_its_meaning_when_the_positive_changes():
    session = open_labelling(labelling(flags={"positive": "a"}))
    question = session.question()
    session.answer(question, "rest")
    session.configure({"positive": "b"})
    assert session.classes.names[session.labels()[question.vertex]] == "b"


def test_a_vertex_answered_earlier_is_not_asked_again_after_going_back(write):
    session = open_lesson(Request(write("g.edges", "a,b\nb,c\nc,d\n")))
    session.pick(0)
    session.answer(1)
    session.go_to(0)
    session.hold()
    session.go_to(1)
    assert (session.trial_count, session.held, session.upcoming()) == (1, None, None)


def some_setting(draw, class_names):
    name, values = draw.choice(
        [
            ("learner", list(LEARNERS)),
            ("strategy", ["progress", "random", "v-opt"]),
            ("bias", [0, 0.5]),
            ("noise", [0, 0.5]),
            ("positive", [None, *class_names]),
        ]
    )
    return {name: draw.choice(values)}


def assert_as_if_played_straight(session):
    fresh = Session(session.dataset, session.settings, session.class_names, session.truth)
    fresh.state = replace(fresh.state, steps=session.steps, position=session.position)
    fresh.classes, fresh.setup = session.classes, session.setup
    assert [(done.move, done.prediction, done.notice) for done in session.outcomes()] == [
        (done.move, done.prediction, done.notice) for done in fresh.outcomes()
    ]
    assert session.mistakes() == fresh.mistakes()
    assert session.catch_up().consistent == fresh.catch_up().consistent
    assert session.catch_up().labelled == fresh.catch_up().labelled
    np.testing.assert_allclose(session.catch_up().scores(), fresh.catch_up().scores(), atol=1e-7)
    np.testing.assert_allclose(session.active_values(), fresh.active_values(), atol=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_any_exploration_is_as_if_played_straight(write, seed):
    draw = random.Random(seed)
    labels = write("some.csv", "".join(f"{v},{'pqr'[v % 3]}\n" for v in range(25)))
    session = open_lesson(Request("karate", labels=labels))
    operations = [
        lambda: session.go_to(session.trial_count + draw.randint(-3, 6)),
        lambda: session.go_to(session.trial_count + 1),
        lambda: session.pick(draw.randrange(34)),
        lambda: session.answer(draw.randrange(len(session.classes))),
        lambda: session.configure(some_setting(draw, session.class_names)),
        session.hold,
        session.skip,
        session.toggle_active,
    ]
    for _ in range(80):
        with suppress(InputError):
            draw.choice(operations)()
        assert session.trial_count <= session.total
        assert session.held is None or session.held.vertex == session.upcoming().vertex
        if draw.random() < 0.5:  # otherwise the learner falls behind, as between snapshots
            assert_as_if_played_straight(session)
    save_recording(session, RECORD, force=False)
    checked = check_recording(Request(trials=str(RECORD)))
    assert (checked.trials, checked.difference) == (len(session.all_steps()), "")


@pytest.mark.parametrize("seed", range(6))
def test_any_labelling_is_as_if_played_straight_and_resumes(seed):
    draw = random.Random(seed)
    session = open_labelling(labelling())
    operations = [
        lambda: session.answer(session.question(), draw.choice(session.classes.names)),
        lambda: session.correct(draw.choice(session.catch_up().labelled or [0]), "a"),
        lambda: session.ask(draw.choice([None, draw.randrange(34)])),
        lambda: session.skip(session.question().vertex),
        lambda: session.add_class(draw.choice("cde")),
        lambda: session.configure(some_setting(draw, session.class_names)),
        session.spot_check,
        session.undo,
    ]
    for operation in draw.choices(operations, weights=[3, 2, 1, 1, 1, 3, 1, 4], k=80):
        with suppress(InputError):
            operation()
        if draw.random() < 0.5:
            assert_as_if_played_straight(session.play_again())
    session.journal.close()
    resumed = open_labelling(labelling())
    for name in ("steps", "settings", "classes", "asked"):
        assert getattr(resumed, name) == getattr(session, name)
    assert resumed.question() == session.question()
    assert resumed.recent_changes() == session.recent_changes()
    assert check_recording(Request(trials=str(RECORD))).difference == ""
