import json
import os
import re
from pathlib import Path

import pytest

import tui_olg
from tui_olg.files.graphs.bundled import bundled_graphs
from tui_olg.learning.learners import LEARNERS, PAPERS_LEARNERS
from tui_olg.session import dataset
from tui_olg.session.opening import open_lesson
from tui_olg.session.request import Request
from tui_olg.session.saving import save_recording

VERSION_1 = Path(__file__).parents[1] / "recordings" / "version-1"
SQUARE = "a,b,1\nb,c,2\nc,d,1\nd,a,0.5\nx,y,1\n"


@pytest.fixture
def square(write):
    write("square.labels", "a,p\nb,p\nc,q\nd,r\nx,p\n")
    return write("square.edges", SQUARE)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_recording_replays_to_the_same_run(olg, learner):
    flags = f"--learner {learner} --active 3 --seed 2 --steps 20 --noise 0.1 --positive Officer"
    original = olg(f"run karate --json --record r.jsonl {flags}").json
    assert olg("replay r.jsonl --check").out == "20 predictions checked, all as recorded\n"
    for again in (
        olg("replay r.jsonl --json").json,
        olg("run karate --trials r.jsonl --json").json,
    ):
        assert again.pop("trials") == [pytest.approx(trial) for trial in original["trials"]]
        assert again.pop("confusion") == original["confusion"]
        assert again.pop("settings") == original["settings"] | {"active": 0, "steps": None}
        for key in ("guarantee", "ceiling", *["bound"] * (learner == "n-proj")):
            # The recording has only the 20 trials, and the run could have gone on to 34.
            assert (again.pop(key) or 0) <= (original[key] or 0)
        assert all(value == pytest.approx(original[key]) for key, value in again.items())


def test_another_learner_plays_the_same_trials(olg):
    recorded = olg("run karate --active 6 --json --record r.jsonl").json["trials"]
    replayed = olg("replay r.jsonl --json --learner vote").json["trials"]
    for key in ("vertex", "label", "active"):
        assert [trial[key] for trial in replayed] == [trial[key] for trial in recorded]
    first = next(
        at
        for at, (old, new) in enumerate(zip(recorded, replayed, strict=True), 1)
        if old["prediction"] != new["prediction"]
    )
    checked = olg("replay r.jsonl --check --learner vote")
    assert checked.status == 1 and checked.out.startswith(f"trial {first}, vertex ")


def test_a_recording_moves_with_its_large_graph_and_needs_no_labels_file(
    olg, folder, square, monkeypatch
):
    monkeypatch.setattr(dataset, "MOST_EMBEDDED", 0)
    (folder / "runs").mkdir()
    olg(f"run {square} --record runs/r.jsonl")
    (folder / "square.labels").unlink()
    (folder / "moved").mkdir()
    for name in ("runs", square):
        (folder / name).rename(folder / "moved" / name)
    assert olg("replay moved/runs/r.jsonl --check").status == 0
    (folder / "moved" / square).rename("renamed.csv")
    assert olg("replay moved/runs/r.jsonl --check").refuses("../square.edges", "--graph")
    assert olg("replay moved/runs/r.jsonl --check --graph renamed.csv").status == 0


def test_a_bundled_graph_is_not_shadowed_in_a_replay(olg, write):
    write("abcd", "p,q\n")
    assert olg("bounds abcd --json").json["vertices"] == 2
    assert olg("replay", VERSION_1 / "abcd.jsonl", "--check").status == 0


def test_a_different_graph_is_refused_and_a_reordered_one_is_not(olg, write, square):
    olg(f"run {square} --record r.jsonl")
    assert olg("replay r.jsonl --check --graph karate").refuses(
        "6 vertices, 5 edges", "34 vertices, 78 edges"
    )
    heavier = write("heavier.csv", SQUARE.replace("0.5", "0.6"))
    assert olg("replay r.jsonl --check --graph", heavier).refuses("weights differ")
    reordered = write("reordered.csv", "\n".join(reversed(SQUARE.split())))
    assert olg("replay r.jsonl --check --graph", reordered).status == 0


def test_a_plain_list_replays_on_a_named_graph(olg, write, square):
    write("list", "a\nx\nc,p\n")
    assert olg("replay list --json").refuses("--graph")
    assert olg(f"replay list --check --graph {square}").refuses("no predictions to check")
    result = olg(f"replay list --json --graph {square}")
    assert [(trial["vertex"], trial["label"]) for trial in result.json["trials"]] == [
        ("a", "p"),
        ("c", "p"),
    ]
    assert (
        "skipped 1 trial outside" in result.err and "in 1 trial the trial's own label" in result.err
    )


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 4', ("version 4", "newer", "upgrade")),
        ('"vertex": "d"', '"vertex": "d', ("line 3", "damaged")),
        ('"vertex": "c"', '"vertex": c', ("line 4", "damaged")),
        ('"vertex": "d"', '"vertex": 4', ("line 3", "'vertex'")),
        ('"vertex": "d"', '"vertex": "e"', ("event 2", "no vertex 'e'")),
        ('"label": "no"', '"label": "maybe"', ("event 2", "no class 'maybe'")),
        ('"type": "trial"', '"type": "dance"', ("line 2", "'dance'")),
        ('"bias": 0.0', '"bias": "x"', ("line 1", "--bias")),
        ('"bias": 0.0', f'"bias": {"9" * 400}', ("line 1", "--bias")),
        ('"columns": null', '"columns": 3', ("line 1", "damaged")),
    ],
)
def test_a_damaged_or_newer_recording_is_refused(olg, write, old, new, words):
    text = (VERSION_1 / "abcd.jsonl").read_text()
    assert olg("replay --check", write("r.jsonl", text.replace(old, new))).refuses(*words)


def test_a_torn_last_line_is_left_out(olg, write):
    result = olg("replay --check", write("r.jsonl", (VERSION_1 / "abcd.jsonl").read_text()[:-20]))
    assert result.out.startswith("2 predictions") and "cut short" in result.err


def test_version_1_opens_whole(olg):
    """These files are never edited: every release has to open them."""
    run = olg("replay --json", VERSION_1 / "abcd.jsonl").json
    assert [(trial["vertex"], trial["mistake"]) for trial in run["trials"]] == [
        ("a", False),
        ("d", False),
        ("c", True),
    ]
    assert (run["learner"], run["bound"]) == ("c-proj", pytest.approx(6))

    labelling = VERSION_1 / "labelling.jsonl"
    kinds = {json.loads(line)["type"] for line in labelling.read_text().splitlines()}
    assert kinds == {"recording", "trial", "ask", "skip", "correction", "class", "undo", "settings"}
    assert olg("replay --check", labelling).out == "4 predictions checked, all as recorded\n"
    trials = olg("replay --json", labelling).json["trials"]
    assert [(trial["vertex"], trial["label"]) for trial in trials] == [
        ("Zoë", "red"),
        ("007", "green"),
        ("a,b", "blue"),
    ]


def test_the_bundled_graphs_never_change():
    """Recordings name them, so an edit would lock those recordings out."""
    fingerprints = {name: tui_olg.read_graph(name).fingerprint for name in bundled_graphs()}
    assert json.loads((VERSION_1 / "bundled.json").read_text()).items() <= fingerprints.items()


def test_nothing_is_overwritten_without_force(olg, write, folder):
    for flag in ("--record", "--predictions"):
        assert olg(f"run karate {flag}", write("mine", "mine")).refuses("--force")
        assert (folder / "mine").read_text() == "mine"
        assert olg(f"run karate --force {flag} mine").status == 0
        assert len((folder / "mine").read_text().splitlines()) == 35
        assert olg(f"run karate {flag} nowhere/file").refuses("no folder nowhere")
    assert olg("run karate --record x --predictions x").refuses("the same file")


def test_an_export_that_fails_leaves_the_old_file(olg, write, folder, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert olg("run karate --force --predictions", write("p.csv", "old")).refuses("No space left")
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"p.csv": "old"}


def test_a_second_learner_s_disagreements_are_listed(olg):
    ours = olg("run karate --json --record r.jsonl").json["trials"]
    theirs = olg("replay r.jsonl --json --learner vote").json
    pairs = enumerate(zip(ours, theirs["trials"], strict=True), 1)
    expected = [at for at, (one, other) in pairs if one["prediction"] != other["prediction"]]
    against = olg("replay r.jsonl --against vote --json").json["against"]
    assert [row["trial"] for row in against["disagreements"]] == expected != []
    assert against["mistakes"] == theirs["mistakes"]
    listing = olg("replay r.jsonl --against vote").out.partition("They disagree")[2].splitlines()
    assert [int(line.split()[0]) for line in listing[2:]] == expected


def test_notes_stay_with_their_trials(olg):
    session = open_lesson(Request("karate"))
    for trial, text in ((0, "First."), (2, "Zoë's\nturn"), (5, "")):
        session.go_to(trial)
        session.annotate(text)
    save_recording(session, Path("r.jsonl"), force=False)
    assert olg("replay r.jsonl --check").out.startswith("5 predictions")
    again = open_lesson(Request(trials="r.jsonl"))
    assert (again.notes(), again.notes_ahead()) == ({0: "First."}, [2])
    again.go_to_end()
    assert (again.notes(), again.notes_ahead()) == ({0: "First.", 2: "Zoë's\nturn"}, [])


@pytest.mark.parametrize(
    "path",
    sorted(VERSION_1.parent.glob("*/*.jsonl")),
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)
def test_every_released_recording_passes_its_check_or_says_that_its_learner_changed(olg, path):
    result = olg("replay --check", path)
    learner = json.loads(path.read_text().splitlines()[0])["settings"]["learner"]
    if result.status and learner not in PAPERS_LEARNERS:
        assert result.status == 1 and f"{learner} has changed since" in result.out
    else:
        assert result.status == 0 and re.match(r"[1-9]\d* predictions checked, all", result.out)


def test_version_3_opens_whole(olg):
    """These files were written once. Never edit them: every release has to open them."""
    folder = VERSION_1.parent / "version-3"
    answers = olg("replay --json", folder / "labelling.jsonl").json["trials"]
    assert {trial["vertex"]: trial["label"] for trial in answers} == {
        "Zoë": "red",
        "Ed": "blue",
        "Cy": "blue",
    }
    assert "1 feature" in olg("replay --check", folder / "blend-features.jsonl").err

    log = open_lesson(Request(trials=str(folder / "log.jsonl")))
    assert log.undo() == "Bo is blue"
    assert [(step.label, *log.log.cells(step.row)) for step in log.all_steps()[2:4]] == [
        ("red", "08:09", "web"),
        ("blue", "08:30", "app"),
    ]

    lesson = open_lesson(Request(trials=str(folder / "lesson.jsonl")))
    lesson.go_to(4)
    view = lesson.bring_back_view()
    assert list(lesson.notes()) == [0, 4] and lesson.total == 6
    assert (lesson.settings.learner, str(lesson.edits), view.shading) == ("mni", "link 4–15", "Kᵢᵢ")
