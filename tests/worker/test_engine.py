"""What the worker saves of a session, whenever it is told to go."""

import json
import threading
import time
from pathlib import Path

import pytest

from tui_olg import InputError
from tui_olg.base.progress import report
from tui_olg.kernel.inverse import Inverse
from tui_olg.session.opening import open_labelling
from tui_olg.session.readouts import measures
from tui_olg.session.request import Request
from tui_olg.worker.calls import REFRESH, STOP, Open, Remote, Watch
from tui_olg.worker.engine import Engine
from tui_olg.worker.updates import Readout, Result, Snapshot, StatusLine

RECORD, PREDICTIONS = Path("r.jsonl"), Path("out.csv")
QUIT = "quit"
do = Remote(lambda call: call)


class Screen:
    """Stands in for the worker's channel. Each batch of commands waits for the last's snapshot."""

    def __init__(self, request, *batches, first=()):
        self.commands = self
        self.sending = threading.RLock()
        self.stop_requested = self.closing = self.saves_at_exit = False
        self.messages = []
        self._batches = [[Open(request), *first], *map(list, batches)]
        self._waiting = []
        self.ending = Engine(self).serve()

    def send(self, message):
        self.messages.append(message)

    def ask(self, choice):
        raise AssertionError(f"nothing here is ambiguous: {choice}")

    def empty(self):
        if self._waiting == [QUIT] and not self.closing:
            self.closing = True  # the engine starts on its snapshot, and is stopped
            return True
        return not self._waiting

    def get(self, timeout=None):
        if not self._waiting and self._batches:
            self._waiting = self._batches.pop(0)
        command = self._waiting.pop(0) if self._waiting else QUIT
        if command == QUIT:
            return None
        if callable(command):
            command()
            return REFRESH
        return command

    def received(self, kind):
        return [message for message in self.messages if isinstance(message, kind)]

    @property
    def failures(self):
        return [result for result in self.received(Result) if result.failure]

    @property
    def notices(self):
        return [message.text for message in self.messages if isinstance(message, StatusLine)]


def recorded():
    header, *events = map(json.loads, RECORD.read_text().splitlines())
    return header["graph"]["bundled"], len(events)


def labelling(**flags):
    return Request("karate", record=RECORD, labelling=True, classes=("a", "b"), **flags)


def test_opening_another_graph_saves_the_first_and_nothing_more():
    screen = Screen(
        Request("karate", record=RECORD, predictions=PREDICTIONS),
        [do.play(2), Open(Request("nowhere")), do.play(1)],
        [Open(Request("k-out-6"))],
        [do.play(5)],
    )
    assert recorded() == ("karate", 3)
    assert len(PREDICTIONS.read_text().splitlines()) == 35
    said = ["karate: 3 trials recorded to r.jsonl", "karate: predictions written to out.csv"]
    assert screen.notices[-1] == "; ".join(said)
    assert (screen.ending.lines, screen.ending.status) == (said, 0)
    assert not screen.saves_at_exit


def test_a_graph_whose_run_cannot_be_saved_stays_open():
    screen = Screen(
        Request("karate", record=RECORD),
        [do.play(2), RECORD.mkdir, Open(Request("k-out-6")), RECORD.rmdir],
    )
    assert screen.notices[-1].startswith("karate stays open: r.jsonl")
    assert recorded() == ("karate", 2)


def test_a_note_goes_to_a_spare_file_if_the_recording_cannot_be_written():
    screen = Screen(
        Request("karate", record=RECORD), [do.play(2), do.annotate("mine"), RECORD.mkdir]
    )
    assert (screen.ending.status, screen.ending.lines[-1]) == (
        2,
        "2 trials recorded to karate.jsonl",
    )
    assert "mine" in Path("karate.jsonl").read_text()


def test_work_is_dropped_only_for_the_graph_that_did_open(folder):
    Screen(Request("karate"), [do.annotate("gone"), do.keep_work(False), Open(Request("abcd"))])
    assert not list(folder.iterdir())
    Screen(Request("karate"), [do.annotate("kept"), do.keep_work(False), Open(Request("nowhere"))])
    assert "kept" in Path("karate.jsonl").read_text()


def test_a_file_that_the_run_wrote_is_written_again_unless_it_has_been_edited():
    request = Request("karate", record=RECORD, predictions=PREDICTIONS)
    keys = [do.save_recording(RECORD.resolve(), False), do.save_predictions(PREDICTIONS, False)]
    assert Screen(request, [*keys, do.play(4)]).ending.status == 0
    assert recorded() == ("karate", 4)

    RECORD.unlink()
    PREDICTIONS.unlink()
    assert Screen(request, [*keys, lambda: PREDICTIONS.write_text("mine")]).ending.status == 2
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
    assert (screen.ending.lines, screen.ending.status) == ([], 0)
    assert PREDICTIONS.read_text() == "mine"


@pytest.mark.parametrize("ending", [[QUIT], [REFRESH, STOP, QUIT]])
def test_quitting_during_a_switch_of_learner_keeps_the_trials_shown(ending):
    screen = Screen(
        Request("k-out-26", record=RECORD), [do.go_to(400)], [do.next_learner(), *ending]
    )
    last = [message for message in screen.messages if isinstance(message, Snapshot)][-1]
    assert (last.trial, last.settings.learner) == (400, "1-proj")
    assert recorded() == ("k-out-26", 400)


@pytest.mark.parametrize("keys", [[do.play(1)], [do.next_learner(), do.play(3)]])
def test_quitting_does_not_wait_for_a_factor(monkeypatch, keys):
    def factorise(*_, **__):
        report("factorising")
        raise AssertionError("it was not stopped")

    monkeypatch.setattr(Inverse, "__init__", factorise)
    request = Request("karate", record=RECORD, predictions=PREDICTIONS)
    screen = Screen(request, first=[*keys, QUIT])
    assert screen.ending.status == 0
    assert recorded() == ("karate", 0) and PREDICTIONS.exists()


def test_a_learner_without_a_kernel_steps_without_a_factor(monkeypatch, write):
    factorised_on, factorise = [], Inverse.__init__

    def watched(*arguments, **options):
        factorised_on.append(threading.get_ident())
        factorise(*arguments, **options)

    monkeypatch.setattr(Inverse, "__init__", watched)
    write("g.labels", "a,1\nc,2\nx,1\n")
    for graph in ("karate", write("g.edges", "a,b\nb,c\nx,y\n")):
        request = Request(graph, flags={"learner": "vote", "component": "all"})
        screen = Screen(request, [Watch(inspector=True), do.play(2)])
        assert (screen.received(Snapshot)[-1].trial, screen.notices) == (2, [])
    assert threading.get_ident() not in factorised_on
    Screen(Request("karate"))
    assert threading.get_ident() in factorised_on


def test_a_readout_that_fails_says_so_and_leaves_its_traceback(monkeypatch, capsys):
    monkeypatch.setattr(measures, "diameter_figure", lambda _: 1 / 0)
    screen = Screen(Request("karate"))
    deadline = time.monotonic() + 30
    while not screen.failures and time.monotonic() < deadline:
        time.sleep(0.01)
    cause = "ZeroDivisionError: division by zero"
    assert screen.failures == [Result(Readout.DIAMETER, failure=cause)]
    assert "Traceback" in capsys.readouterr().err
