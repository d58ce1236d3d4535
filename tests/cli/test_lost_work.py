"""A hang-up, a closed pipe, a full disk and --force cost no work."""

import json
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from explorer import opened
from pseudo_terminal import OLG

ROWS = "vertex,label\n0,Mr. Hi\n33,Officer\n"
FOLLOW = ["run", "karate", "--trials", "-", "--follow", "--record", "r.jsonl", "--log", "log.csv"]


def recorded(path="r.jsonl"):
    return [json.loads(line)["vertex"] for line in Path(path).read_text().splitlines()[1:]]


def following(*more, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen([*OLG, *FOLLOW, *more], bufsize=0, **pipes, **options)
    process.stdin.write(ROWS.encode())
    assert (
        b"0 is Mr. Hi" in process.stdout.readline()
        and b"33 is Officer" in process.stdout.readline()
    )
    return process


def test_following_saves_on_a_hang_up_though_it_comes_twice():
    with following() as process:
        process.send_signal(signal.SIGHUP)
        process.stdout.close()
        process.stderr.close()
        process.send_signal(signal.SIGHUP)
        assert process.wait() == 128 + signal.SIGHUP
    assert recorded() == ["0", "33"] and len(Path("log.csv").read_text().splitlines()) == 3


def test_following_saves_on_a_broken_pipe_and_goes_on_under_nohup():
    with following(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as process:
        process.send_signal(signal.SIGHUP)
        process.stdin.write(b"5,Mr. Hi\n")
        assert b"5 is Mr. Hi" in process.stdout.readline()
        process.stdout.close()
        process.stdin.write(b"6,Mr. Hi\n")
        assert process.wait() == 128 + signal.SIGPIPE
    assert recorded() == ["0", "33", "5", "6"]
    assert len(Path("log.csv").read_text().splitlines()) == 5


def test_followed_rows_go_elsewhere_if_the_recording_cannot_be_written():
    with following() as process:
        Path("r.jsonl").mkdir()
        _, said = process.communicate()
    assert process.returncode == 2 and b"2 trials recorded to karate.jsonl" in said
    assert recorded("karate.jsonl") == ["0", "33"]


def test_followed_rows_outlive_the_learner(write):
    write(
        "frail.py",
        "import numpy as np\nimport tui_olg\n\nclass Frail(tui_olg.Learner):\n"
        "    def start(self): pass\n"
        "    def scores(self): return np.zeros((len(self.graph), len(self.classes)))\n"
        "    def learn(self, vertex, label): assert vertex != 5\n",
    )
    with following("--learner", "frail.py:Frail") as process:
        process.communicate(b"5,Mr. Hi\n")
    assert process.returncode == 2 and recorded() == ["0", "33", "5"]


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="it limits another process")
@pytest.mark.parametrize("room_is_made", [True, False])
def test_the_explorer_stays_open_on_a_full_disk(room_is_made):
    with opened("karate") as terminal:
        terminal.press(" Nmine\r").wait(r"Note[\s\S]*mine")
        family = terminal.family()
        for process in family:
            process.rlimit(psutil.RLIMIT_FSIZE, (0, psutil.RLIM_INFINITY))
        terminal.press("qy").wait("karate.jsonl: not saved")
        terminal.press(" ").wait("trial 2/")
        if room_is_made:
            family[1].rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
            assert terminal.press("qy").ended() == 0
            assert "mine" in Path("karate.jsonl").read_text()
            assert b"2 trials recorded to karate.jsonl" in terminal.output
        else:
            assert terminal.press("b").press("b\x03").ended() == 2
            assert b"the note on trial 1 was: mine" in terminal.output


@pytest.mark.parametrize("named_by_the_recording", [True, False])
@pytest.mark.parametrize(
    "command",
    [
        "label karate --record r.jsonl --questions 0 --predictions",
        "label karate --record r.jsonl --questions 2 --out",
        "replay r.jsonl --log",
        "predict karate --learner gp --labels r.jsonl --predictions",
    ],
)
def test_force_spares_the_labels_that_a_recording_began_with(
    olg, write, command, named_by_the_recording
):
    known = "id,kind\n0,x\n1,x\n33,y\n"
    start = f"label karate --record r.jsonl --questions 0 --labels {write('known.csv', known)}"
    olg(f"{start} --predictions export.csv")
    if not named_by_the_recording:  # as release 0.3 wrote it
        header = json.loads(Path("r.jsonl").read_text())
        del header["sources"]
        write("r.jsonl", json.dumps(header) + "\n")
    assert olg(f"{command} known.csv --force").refuses("known.csv", "one of the inputs")
    assert Path("known.csv").read_text() == known
    assert (
        olg("label karate --record r.jsonl --questions 0 --force --predictions export.csv").status
        == 0
    )


def test_force_spares_labels_that_came_later_and_a_run_s_log(olg, write):
    label = "label karate --classes x,y --record r.jsonl --questions 0"
    olg(label)
    olg(f"{label} --labels {write('later.csv', ROWS)}")
    assert olg(f"{label} --predictions later.csv --force").refuses("one of the inputs")
    olg(f"run karate --trials {write('log.csv', ROWS)} --record run.jsonl")
    assert olg("replay run.jsonl --log log.csv --force").refuses("one of the inputs")


def test_saving_says_what_a_recording_gives_away(olg, write, monkeypatch):
    write("g.csv", "a,b\nb,c\n")
    write("g.labels", "a,x\nb,x\nc,y\n")
    run = "run g.csv --steps 1 --record r.jsonl --force"
    assert "1 trial recorded to r.jsonl, with the graph and all 3 labels\n" in olg(run).err
    monkeypatch.setattr("tui_olg.session.dataset.MOST_EMBEDDED", 4)
    assert "1 trial recorded to r.jsonl, with all 3 labels\n" in olg(run).err
    assert "to r.jsonl\n" in olg(run.replace("g.csv", "karate")).err  # which is public
