"""Sessions under any order of operations, and what the worker saves of them."""

import json
import random
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

import numpy as np
import pytest

from tui_olg import InputError
from tui_olg.base import memory
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.strategies import risk
from tui_olg.study.opening.explorations import open_exploration
from tui_olg.study.opening.labellings import open_labelling
from tui_olg.study.opening.replay_check import check_recording
from tui_olg.study.request import Request
from tui_olg.study.sessions.saving import save_recording
from tui_olg.study.sessions.session import Session
from tui_olg.worker.engine import Engine
from tui_olg.worker.messages import Command, Notice, Snapshot

RECORD, PREDICTIONS = Path("r.jsonl"), Path("out.csv")
QUIT = "quit"


class Screen:
    """Stands in for the worker's channel. Each batch of commands waits for the last's snapshot."""

    def __init__(self, request, *batches):
        self.commands = self
        self.saves_waiting = SimpleQueue()
        self.sending = threading.RLock()
        self.stop_requested = self.closing = self.saves_at_exit = False
        self.messages = []
        self._batches = [[("open", request)], *map(list, batches)]
        self._waiting = []
        self.farewell = Engine(self).serve()

    def send(self, message):
        self.messages.append(message)

    def empty(self):
        if self._waiting == [QUIT] and not self.closing:
            self.closing = True  # the engine starts on its snapshot, and is stopped
            return True
        return not self._waiting

    def get(self):
        if not self._waiting and self._batches:
            self._waiting = self._batches.pop(0)
        command = self._waiting.pop(0) if self._waiting else QUIT
        if command == QUIT:
            return None
        if callable(command):
            command()
            return Command("refresh")
        if command[0].startswith("save"):
            self.saves_waiting.put(None)
        return Command(command[0], command[1:])

    @property
    def notices(self):
        return [message.text for message in self.messages if isinstance(message, Notice)]


def recorded():
    header, *events = map(json.loads, RECORD.read_text().splitlines())
    return header["graph"]["bundled"], len(events)


def labelling(**flags):
    return Request("karate", record=RECORD, labelling=True, classes=("a", "b"), **flags)


def test_opening_another_graph_saves_the_first_and_nothing_more():
    screen = Screen(
        Request("karate", record=RECORD, predictions=PREDICTIONS),
        [("step", 2), ("open", Request("nowhere")), ("step", 1)],
        [("open", Request("k-out-6"))],
        [("step", 5)],
    )
    assert recorded() == ("karate", 3)
    assert len(PREDICTIONS.read_text().splitlines()) == 35
    said = ["karate: recorded to r.jsonl", "karate: predictions written to out.csv"]
    assert screen.notices[-1] == "; ".join(said)
    assert (screen.farewell.lines, screen.farewell.status) == (said, 0)
    assert not screen.saves_at_exit


def test_a_graph_whose_run_cannot_be_saved_stays_open():
    screen = Screen(
        Request("karate", record=RECORD),
        [("step", 2), RECORD.mkdir, ("open", Request("k-out-6")), RECORD.rmdir],
    )
    assert screen.notices[-1].startswith("karate stays open: r.jsonl")
    assert recorded() == ("karate", 2)


def test_a_file_that_the_run_wrote_is_written_again_unless_it_has_been_edited():
    request = Request("karate", record=RECORD, predictions=PREDICTIONS)
    keys = [("save_recording", RECORD.resolve(), False), ("save_predictions", PREDICTIONS, False)]
    assert Screen(request, [*keys, ("step", 4)]).farewell.status == 0
    assert recorded() == ("karate", 4)

    RECORD.unlink()
    PREDICTIONS.unlink()
    assert Screen(request, [*keys, lambda: PREDICTIONS.write_text("mine")]).farewell.status == 2
    assert PREDICTIONS.read_text() == "mine"


def test_a_labelling_resumes_beside_its_predictions_and_leaves_them():
    PREDICTIONS.write_text("mine")
    with pytest.raises(InputError, match="the file exists"):
        open_labelling(labelling(predictions=PREDICTIONS))
    assert not RECORD.exists()

    open_labelling(labelling()).journal.close()
    screen = Screen(labelling(predictions=PREDICTIONS))
    scene = next(message for message in screen.messages if hasattr(message, "notes"))
    assert "warning: out.csv exists, and will not be replaced without --force" in scene.notes
    assert (screen.farewell.lines, screen.farewell.status) == ([], 0)
    assert PREDICTIONS.read_text() == "mine"


@pytest.mark.parametrize("ending", [[QUIT], [("refresh",), ("stop",), QUIT]])
def test_quitting_during_a_switch_of_learner_keeps_the_trials_shown(ending):
    screen = Screen(
        Request("k-out-26", record=RECORD), [("go_to", 400)], [("next_learner",), *ending]
    )
    last = [message for message in screen.messages if isinstance(message, Snapshot)][-1]
    assert (last.trial, last.settings.learner) == (400, "1-proj")
    assert recorded() == ("k-out-26", 400)


def assert_refused_unsaved(session, attempt, cause):
    before = RECORD.read_bytes(), list(session.class_names), session.settings
    with pytest.raises(InputError, match=cause):
        attempt()
    assert (RECORD.read_bytes(), session.class_names, session.settings) == before


def test_a_class_too_many_is_refused_before_it_is_saved(monkeypatch):
    monkeypatch.setattr(risk, "MOST_WORK_A_QUESTION", 2 * 34**2)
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
    session = open_exploration(Request(write("g.edges", "a,b\nb,c\nc,d\n")))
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
    fresh = Session(session.dataset, session.settings, session.class_names, session.oracle)
    fresh.steps = session.steps[: session.position]
    fresh.position = session.position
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
    session = open_exploration(Request("karate", labels=labels))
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
    assert (checked.trials, checked.difference) == (session.trial_count, "")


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
            assert_as_if_played_straight(session)
    session.journal.close()
    resumed = open_labelling(labelling())
    for name in ("steps", "settings", "classes", "asked"):
        assert getattr(resumed, name) == getattr(session, name)
    assert resumed.question() == session.question()
    assert resumed.recent_changes() == session.recent_changes()
    assert check_recording(Request(trials=str(RECORD))).difference == ""
