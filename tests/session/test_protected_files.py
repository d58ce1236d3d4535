"""No output replaces an input, and answers reach the disk."""

import os
import sys
from pathlib import Path

import pytest

import tui_olg
from tui_olg.base import disk
from tui_olg.files.recordings.journal import Journal

INPUTS = {
    "p.edges": "a,b\nb,c\nc,d\n",
    "p.labels": "a,x\nb,x\nc,y\nd,y\n",
    "some.csv": "a,x\nd,y\n",
    "f.csv": "vertex,height\na,1.5\nb,2.5\nc,5.5\nd,7.5\n",
    "list.txt": "a\nd\n",
    "sheet.csv": "vertex,label\nb,x\n",
    "mine.py": "from tui_olg import Learner\nclass Mine(Learner):\n    pass\n",
}


@pytest.fixture(autouse=True)
def inputs(write, folder):
    for name, text in INPUTS.items():
        write(name, text)
    yield
    assert {name: (folder / name).read_text() for name in INPUTS} == INPUTS


@pytest.mark.parametrize("force", ["", "--force"])
@pytest.mark.parametrize(
    "command",
    [
        "run p.edges --predictions p.edges",
        "run p.edges --log ./p.edges",
        "run p.edges --labels some.csv --record some.csv",
        "run p.edges --trials list.txt --record list.txt",
        "run p.edges --learner gp --features f.csv --predictions f.csv",
        "run p.edges --learner mine.py:Mine --log mine.py",
        "run p.edges --learner mine:Mine --log mine.py",
        "run p.edges --against mine:Mine:rate=2 --log mine.py",
        "compare p.edges --learners mni,mine.py:Mine --csv mine.py",
        "bounds p.edges karate --csv p.edges",
        "compare p.edges --csv p.edges",
        "predict p.edges --labels some.csv --suspects some.csv",
        "label p.edges --classes x,y --record r --answers sheet.csv --predictions sheet.csv",
        "make knn f.csv --out f.csv",
    ],
)
def test_a_named_input_is_never_an_output(olg, command, force):
    assert olg(f"{command} {force}").refuses("one of the inputs")


def test_nor_is_a_file_that_olg_found_by_itself(olg):
    assert olg("run p.edges --force --predictions p.labels").refuses("one of the inputs")
    assert olg("predict p.edges --force --predictions p.labels").refuses("one of the inputs")
    olg("run p.edges --record r.jsonl")
    assert olg("replay r.jsonl --force --log p.edges").refuses("one of the inputs")


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_nor_is_another_name_for_one(olg, link):
    link("p.edges", "twin")
    assert olg("run p.edges --force --predictions twin").refuses("one of the inputs")


def test_the_library_spares_the_graph_too():
    run = tui_olg.Run(tui_olg.read_graph("p.edges"), "xy")
    with pytest.raises(tui_olg.InputError, match="one of the inputs"):
        run.export("p.edges", force=True)


def test_a_recording_behind_a_link_is_the_file_that_the_system_opens(olg, folder):
    (folder / "deep/inner").mkdir(parents=True)
    (folder / "link").symlink_to("deep/inner")
    result = olg("label p.edges --classes x,y --record link/../s.jsonl --answers sheet.csv")
    assert result.status == 0 and not (folder / "s.jsonl").exists()
    journal = Journal(Path("deep/s.jsonl"))
    journal.close()
    assert [event.type for event in journal.recording.events] == ["batch"]


def test_on_macos_a_sync_flushes_the_drive(monkeypatch):
    fcntl, calls = pytest.importorskip("fcntl"), []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda *arguments: calls.append(arguments))
    monkeypatch.setattr(sys, "platform", "darwin")
    disk.sync_file(7)
    assert calls == [(7, 51)]


def test_a_learner_s_file_is_spared_when_it_is_named_from_home(olg, folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    command = "run p.edges --learner ~/mine.py:Mine --log mine.py --force"
    assert olg(command).refuses("one of the inputs")


def test_a_tilde_before_a_name_that_is_no_user_s_is_part_of_the_name(olg):
    assert olg("run p.edges --learner ~no-user/mine.py:Mine").refuses("no such file")
