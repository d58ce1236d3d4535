"""What the worker saves of a session, whenever it is told to go."""

import errno
import json
import os
import threading
import time
from pathlib import Path

import pytest

from tui_olg import InputError
from tui_olg.base.progress import report
from tui_olg.files.exports import writing
from tui_olg.kernel.inverse import Inverse
from tui_olg.session import long_runs
from tui_olg.session.opening import open_labelling
from tui_olg.session.readouts import measures
from tui_olg.session.request import Request
from tui_olg.worker import commands as do
from tui_olg.worker.commands import Open, Watch
from tui_olg.worker.engine import Engine
from tui_olg.worker.updates import Readout, Result, Snapshot, StatusLine

RECORD, PREDICTIONS = Path("r.jsonl"), Path("out.csv")
QUIT = "quit"


class Screen:
    """Stands in for the worker's channel. Each batch of commands waits for the last's snapshot."""

    def __init__(self, request, *batches, first=()):
        self.commands = self
        self.sending = threading.RLock()
        self.stop_requested = self.closing = self.saves_at_exit = False
        self.updates = []
        self._batches = [[Open(request), *first], *map(list, batches)]
        self._waiting = []
        self.ending = Engine(self).serve()

    def send(self, update):
        self.updates.append(update)

    def ask(self, question):
        raise AssertionError(f"nothing here is ambiguous: {question}")

    def put(self, refresh):
        """A thread's result has come, which these tests do not wait for."""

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
            return do.Refresh()
        return command

    def received(self, kind):
        return [update for update in self.updates if isinstance(update, kind)]

    @property
    def failures(self):
        return [result for result in self.received(Result) if result.failure]

    @property
    def statuses(self):
        return [update.text for update in self.updates if isinstance(update, StatusLine)]


def recorded():
    header, *events = map(json.loads, RECORD.read_text().splitlines())
    return header["graph"]["bundled"], len(events)


def labelling(**flags):
    return Request("karate", record=RECORD, labelling=True, classes=("a", "b"), **flags)


def test_opening_another_graph_saves_the_first_and_nothing_more():
    screen = Screen(
        Request("karate", record=RECORD, predictions=PREDICTIONS),
        [do.QueueTrials(2), Open(Request("nowhere")), do.QueueTrials(1)],
        [Open(Request("k-out-6"))],
        [do.QueueTrials(5)],
    )
    assert recorded() == ("karate", 3)
    assert len(PREDICTIONS.read_text().splitlines()) == 35
    said = ["karate: 3 trials recorded to r.jsonl", "karate: predictions written to out.csv"]
    assert screen.statuses[-1] == "; ".join(said)
    assert (screen.ending.lines, screen.ending.status) == (said, 0)
    assert not screen.saves_at_exit


def test_a_graph_whose_run_cannot_be_saved_stays_open():
    screen = Screen(
        Request("karate", record=RECORD),
        [do.QueueTrials(2), RECORD.mkdir, Open(Request("k-out-6")), RECORD.rmdir],
    )
    assert screen.statuses[-1].startswith("karate stays open: r.jsonl")
    assert recorded() == ("karate", 2)


def test_a_note_goes_to_a_spare_file_if_the_recording_cannot_be_written():
    screen = Screen(
        Request("karate", record=RECORD), [do.QueueTrials(2), do.Annotate("mine"), RECORD.mkdir]
    )
    assert (screen.ending.status, screen.ending.lines[-1]) == (
        2,
        "2 trials recorded to karate.jsonl",
    )
    assert "mine" in Path("karate.jsonl").read_text()


@pytest.mark.parametrize("keys", [[], [do.SaveWork(own_file=False)], [do.SaveWork(own_file=True)]])
def test_a_note_goes_home_if_this_disk_is_full(keys, folder, monkeypatch):
    def sync_file(_):
        if any(path.suffix == ".part" for path in folder.iterdir()):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (folder / "home").mkdir()
    monkeypatch.setenv("HOME", str(folder / "home"))
    monkeypatch.setattr(writing, "sync_file", sync_file)
    screen = Screen(Request("karate"), [do.Annotate("mine"), *keys])
    assert screen.ending.lines == [f"0 trials recorded to {folder / 'home/karate.jsonl'}"]
    assert "mine" in Path("home/karate.jsonl").read_text()
    was_refused = any("karate.jsonl: not saved" in text for text in screen.statuses)
    assert was_refused == (keys == [do.SaveWork(own_file=True)])


def test_work_is_dropped_only_for_the_graph_that_did_open(folder):
    Screen(Request("karate"), [do.Annotate("gone"), do.DropWork(), Open(Request("abcd"))])
    assert not list(folder.iterdir())
    Screen(Request("karate"), [do.Annotate("kept"), do.DropWork(), Open(Request("nowhere"))])
    assert "kept" in Path("karate.jsonl").read_text()


def test_a_file_that_the_run_wrote_is_written_again_unless_it_has_been_edited():
    request = Request("karate", record=RECORD, predictions=PREDICTIONS)
    keys = [do.SaveRecording(RECORD.resolve(), False), do.SavePredictions(PREDICTIONS, False)]
    assert Screen(request, [*keys, do.QueueTrials(4)]).ending.status == 0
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
    scene = next(update for update in screen.updates if hasattr(update, "notes"))
    assert "warning: out.csv exists, and will not be replaced without --force" in scene.notes
    assert (screen.ending.lines, screen.ending.status) == ([], 0)
    assert PREDICTIONS.read_text() == "mine"


@pytest.mark.parametrize("ending", [[QUIT], [do.Refresh(), do.Stop(), QUIT]])
def test_quitting_during_a_switch_of_learner_keeps_the_trials_shown(ending):
    screen = Screen(Request("k-out-26", record=RECORD), [do.GoTo(400)], [do.NextLearner(), *ending])
    last = [update for update in screen.updates if isinstance(update, Snapshot)][-1]
    assert (last.trial, last.settings.learner) == (400, "1-proj")
    assert recorded() == ("k-out-26", 400)


@pytest.mark.parametrize("keys", [[do.QueueTrials(1)], [do.NextLearner(), do.QueueTrials(3)]])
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
        screen = Screen(request, [Watch(inspector=True), do.QueueTrials(2)])
        assert (screen.received(Snapshot)[-1].trial, screen.statuses) == (2, [])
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


def test_the_screen_is_told_of_a_long_run_and_of_the_keys_that_would_shorten_it(monkeypatch):
    clock = iter(range(0, 10**9, 100))
    monkeypatch.setattr(long_runs, "monotonic", lambda: next(clock))
    screen = Screen(Request("karate", flags={"learner": "mni", "active": 20}), [do.GoTo(34)])
    [status] = screen.received(StatusLine)
    assert status.while_busy
    assert status.text.endswith("Quicker: passive trials (a), or esc, to stop at this trial")
