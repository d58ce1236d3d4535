"""A recording opens on the graph that it was made on, wherever that is and however it was read."""

import json
import shutil
import sys
from importlib import import_module
from inspect import isfunction
from pathlib import Path

import pytest

from tui_olg.base.errors import InputError
from tui_olg.files.tables.column import TableColumn
from tui_olg.session import dataset

OLD = Path(__file__).parent
MISREAD = sorted(set(OLD.glob("misread-by-*/*.jsonl")) - {OLD / "misread-by-0.2/leak.jsonl"})
# Made by each release's own code, of every format and reading that it had.
RELEASED = OLD.parent / "recordings"
READINGS = sorted(RELEASED.glob("readings/version-*/*.jsonl"))
OTHERS = sorted([*RELEASED.glob("version-*/*.jsonl"), *OLD.glob("misread-by-*/*.jsonl")])


def header(path):
    return json.loads(path.read_text().splitlines()[0])


def version_and_name(path):
    return f"{path.parent.name}-{path.stem}"


@pytest.fixture
def guesses(monkeypatch):
    """Make every guess fail, wherever it has been imported, and list those that were tried."""
    tried = []

    def failing(name):
        def guess(*arguments, **keywords):
            tried.append(name)
            raise InputError("the guessing has changed")

        return guess

    import_module("tui_olg.session.opening")
    for module in [each for name, each in sys.modules.items() if name.startswith("tui_olg.")]:
        for name, value in list(vars(module).items()):
            if isfunction(value) and ".sniff" in value.__module__:
                monkeypatch.setattr(module, name, failing(name))
    for name in ("kind", "role", "is_time", "is_unique", "repeats"):
        monkeypatch.setattr(TableColumn, name, property(failing(name)))
    return tried


@pytest.mark.parametrize("recording", READINGS, ids=version_and_name)
def test_a_released_recording_reads_its_files_with_no_guess(olg, guesses, recording):
    checked = olg("replay --check", recording)
    assert checked.status == 0 and "all as recorded" in checked.out, checked.err
    # The summary of the file shows that version 3's own copy of the graph was not used.
    graph = Path(header(recording)["graph"]["path"])
    assert f"{graph.name}: " in checked.err and "copy is used" not in checked.err
    if features := header(recording).get("features"):
        assert f"{Path(features['path']).name}: " in checked.err
    if recording.stem == "vertex-rows":
        assert "rows are not shown: the guessing has changed" in checked.err
    else:
        assert guesses == []


@pytest.mark.parametrize("recording", OTHERS, ids=version_and_name)
def test_every_other_released_recording_opens_with_no_guess(olg, guesses, recording):
    assert olg("replay --json --learner vote", recording).json["trials"]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_released_labelling_resumes_with_no_guess(olg, guesses, version):
    shutil.copy(RELEASED / f"readings/version-{version}/labelling.jsonl", "r.jsonl")
    graph = RELEASED / "readings/files/titled.csv"
    resumed = olg("label --record r.jsonl --questions 0 --predictions -", graph)
    assert resumed.status == 0 and len(resumed.out.splitlines()) == 1 + 6
    assert guesses == []


def test_a_new_file_does_need_the_guesses(olg, guesses):
    assert olg("bounds", RELEASED / "readings/files/plain.txt").refuses("the guessing has changed")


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
    Path("rows.csv").unlink()
    checked = olg("replay r.jsonl --check")
    assert checked.status == 0 and "rows are not shown" in checked.err


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_replay_may_take_its_labels_from_an_attribute(olg, version):
    recording = RELEASED / f"readings/version-{version}/nodes-graphml.jsonl"
    assert "gives 6 labels" in olg("replay --json --label-attribute side", recording).err
