"""A recording opens on the graph that it was made on, wherever that is and however it was read."""

import json
import shutil
from pathlib import Path

import pytest

from tui_olg.files.graphs import graph_file
from tui_olg.session import dataset

OLD = Path(__file__).parent
MISREAD = sorted(set(OLD.glob("misread-by-*/*.jsonl")) - {OLD / "misread-by-0.2/leak.jsonl"})


def header(path):
    return json.loads(path.read_text().splitlines()[0])


@pytest.mark.parametrize("recording", MISREAD, ids=lambda path: path.stem)
def test_a_recording_of_a_misread_file_still_opens_and_so_does_a_copy(olg, monkeypatch, recording):
    monkeypatch.setattr(dataset, "MOST_EMBEDDED", 0)
    checked = olg("replay --check", recording)
    assert checked.status == 0 and "read as it was when recorded" in checked.err
    graph = recording.parent / header(recording)["graph"]["path"]
    assert olg("run --record copy.jsonl --trials", recording, graph).status == 0
    assert olg("replay copy.jsonl --check").status == 0


def test_an_old_recording_keeps_its_spellings_and_its_features(olg):
    trials = olg("replay --json", OLD / "misread-by-0.2/spellings.jsonl").json["trials"]
    played = {trial["vertex"]: trial["label"] for trial in trials}
    assert played == {"2": "A", "2.0": "a", "Ann": "1.0", "ann": "1"}
    assert "2 features" in olg("replay --json", OLD / "misread-by-0.2/leak.jsonl").err


def test_a_new_recording_keeps_the_features_that_it_left_out(olg):
    leak = OLD / "misread-by-0.2/leak.csv"
    files = "--labels", leak, "--label-columns", "id,fraud", "--features", leak
    assert "1 feature" in olg("run karate --learner gp --record r.jsonl", *files).err
    checked = olg("replay --check r.jsonl")
    assert checked.status == 0 and "1 feature" in checked.err


@pytest.fixture
def recorded(olg, write, folder, monkeypatch):
    monkeypatch.setattr(dataset, "MOST_EMBEDDED", 0)
    (folder / "data").mkdir()
    write("data/g.csv", "a,b\nb,c\nc,d\n")
    write("l.csv", "a,x\nd,y\n")
    assert olg("run data/g.csv --labels l.csv --record r.jsonl").status == 0
    return folder / "r.jsonl"


def test_a_new_recording_opens_with_no_guess(olg, recorded, monkeypatch):
    monkeypatch.delattr(graph_file, "describe_graph")
    monkeypatch.delattr(graph_file, "find_sheet")
    assert olg("replay r.jsonl --check").status == 0


def test_the_same_graph_may_be_given_in_another_format(olg, write, recorded):
    matrix = write("g.txt", ",a,b,c,d\na,0,1,0,0\nb,1,0,1,0\nc,0,1,0,1\nd,0,0,1,0\n")
    assert olg("replay r.jsonl --check --graph", matrix).status == 0


@pytest.mark.parametrize("name", ["g.csv", "renamed.csv"])
def test_a_graph_is_found_beside_its_recording(olg, folder, recorded, name):
    (folder / "sent").mkdir()
    shutil.move(recorded, folder / "sent")
    assert olg("replay sent/r.jsonl --check").refuses("--graph")
    (folder / "sent/another.csv").write_text("a,b\n")
    shutil.move(folder / "data/g.csv", folder / "sent" / name)
    assert olg("replay sent/r.jsonl --check").status == 0


def test_vertex_rows_are_found_there_too_with_the_recorded_columns(olg, write, recorded):
    moved = header(recorded) | {"vertex_rows": "../gone/rows.csv"}
    moved["reading"]["name_column"] = "title"
    write("r.jsonl", json.dumps(moved) + "\n")
    write("rows.csv", "id,title\na,First\n")
    assert "rows.csv: a row for 1 vertex" in olg("replay r.jsonl --check").err
