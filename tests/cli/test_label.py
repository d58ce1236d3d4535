"""`olg label` with no screen: batches, features, and a graph that changes."""

import csv
import io
import json
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import tui_olg
from tui_olg import InputError, Run

RECORD = Path("a.jsonl")
LABEL = "label g.edges --classes a,b --record a.jsonl"


@pytest.fixture(autouse=True)
def graph(write):
    """Two cliques, 0 to 5 and 6 to 11, and an edge apart from them."""
    edges = [*nx.barbell_graph(6, 0).edges, ("=x", "y")]
    write("g.edges", "".join(f"{one},{other}\n" for one, other in edges))


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def answers(olg):
    trials = olg("replay a.jsonl --json").json["trials"]
    return {trial["vertex"]: trial["label"] for trial in trials}


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", ("gp", "weighted-sigma-opt", "all", 0)),
        ("--learner mni", ("mni", "weighted-sigma-opt", "largest", 0.01)),
        ("--bias 1", ("mni", "weighted-sigma-opt", "largest", 1)),
        ("--strategy progress", ("gp", "progress", "largest", 0.01)),
    ],
)
def test_the_defaults_of_a_new_labelling_are_kept_on_resuming(olg, flags, expected):
    first = olg(f"{LABEL} --questions 3 {flags}")
    assert first.status == 0 and olg(f"{LABEL} --questions 3").out == first.out
    (header,) = map(json.loads, RECORD.read_text().splitlines())
    keys = "learner", "strategy", "component", "bias"
    assert tuple(map(header["settings"].get, keys)) == expected


def test_a_sheet_goes_out_and_comes_back(olg, write):
    write("rows.csv", "id,label,class\n" + "".join(f"{v},Page {v},=1+{v}\n" for v in range(12)))
    sheet = olg(f"{LABEL} --vertices rows.csv --questions 99").out
    assert sheet.startswith("vertex,label,label (shown),class\n") and len(table(sheet)) == 14
    assert "\n3,,Page 3,'=1+3\n" in sheet and "\n'=x,,,\n" in sheet
    for old, new in (("\n3,,", "\n3,a,"), ("\n8,,", "\n8, b ,"), ("=x,,", "=x,b,")):
        sheet = sheet.replace(old, new)
    result = olg(f"{LABEL} --answers {write('s.csv', sheet)} --questions 99")
    assert "3 answers saved, 11 left open" in result.err and len(table(result.out)) == 11
    assert answers(olg) == {"3": "a", "8": "b", "=x": "b"}

    again = olg(f"{LABEL} --answers", write("t.csv", "3,a\n=x,a\n0,a\n"), "--predictions", "-")
    assert "1 answer saved, 1 corrected, 1 already there" in again.err
    assert "".join(row["prediction"] for row in table(again.out)) == "aabbaaaabbbbaa"
    assert olg("replay a.jsonl --check").out == "4 predictions checked, all as recorded\n"
    with Run(tui_olg.read_graph("g.edges"), record=RECORD) as run:
        run.undo()
    assert answers(olg) == {"3": "a", "8": "b", "=x": "b"}


@pytest.mark.parametrize(
    ("row", "cause"), [("99,a", "no vertex '99'"), ("1,c", "no class 'c'"), ("0,b", "two answers")]
)
def test_one_bad_answer_adds_none(olg, write, row, cause):
    olg(f"{LABEL} --questions 1")
    before = RECORD.read_bytes()
    sheet = write("s.csv", f"vertex,label\n0,a\n{row}\n")
    assert olg(f"{LABEL} --answers {sheet}").refuses("line 3", cause)
    assert RECORD.read_bytes() == before


def test_a_class_is_known_in_any_letter_case_unless_two_fit(olg, write):
    olg(f"{LABEL} --answers", write("s.csv", "vertex,label\n3,A\n"))
    assert answers(olg) == {"3": "a"}
    sheet = write("t.csv", "vertex,label\n4,XY\n")
    assert olg("label g.edges --classes xy,Xy --record b.jsonl --answers", sheet).refuses("'XY'")


def test_a_script_is_refused_rather_than_left_with_old_predictions(olg, write):
    assert olg(f"{LABEL} --questions 0 --predictions p.csv").status == 0
    batch = f"{LABEL} --predictions p.csv --answers {write('s.csv', '3,a')}"
    assert olg(batch).refuses("p.csv", "--force")
    assert olg(f"{batch} --force").status == 0 and "3,a," in Path("p.csv").read_text()
    assert olg(LABEL).refuses("--questions 0")


def test_a_batch_that_was_cut_short_adds_none(olg, write):
    olg(f"{LABEL} --answers", write("s.csv", "0,a\n1,a\n7,b\n"))
    RECORD.write_bytes(RECORD.read_bytes()[:-30])
    assert len(table(olg(f"{LABEL} --questions 99").out)) == 14


def test_new_known_labels_are_added_on_resuming(olg, write):
    olg(f"{LABEL} --questions 1 --labels", write("k.csv", "0,a\n7,b\n"))
    result = olg(f"{LABEL} --questions 1 --labels", write("k.csv", "0,b\n7,b\n1,a\n"))
    assert "added 1 new label" in result.err and "differs from the recording on '0'" in result.err
    assert answers(olg) == {"1": "a"}


def test_answers_outlive_a_change_of_graph(olg, write):
    olg(f"{LABEL} --answers", write("s.csv", "0,a\n7,b\ny,b\n"))
    original = Path("g.edges").read_text()
    write("g.edges", original.replace("=x,y", "0,new"))
    assert olg(f"{LABEL} --questions 1").refuses("different graph", "--changed")
    said = olg(f"{LABEL} --changed --answers", write("s.csv", "new,a\n")).err
    assert "1 vertex came ('new'); 2 vertices went ('=x', 'y')" in said
    assert "kept 1 answer for vertices that have gone: 'y'" in said
    assert answers(olg) == {"0": "a", "7": "b", "new": "a"}
    assert olg("replay a.jsonl --check").out == "1 prediction checked, all as recorded\n"
    write("g.edges", original)
    assert olg(f"{LABEL} --changed --questions 1").status == 0
    assert answers(olg) == {"0": "a", "7": "b", "y": "b"}


def test_a_version_1_labelling_keeps_its_settings_and_says_when_it_becomes_version_2(olg, write):
    old = Path(__file__).parents[1] / "recordings/version-1"
    write("friends.csv", (old / "friends.csv").read_bytes())
    before = (old / "labelling.jsonl").read_text()
    write("a.jsonl", before)
    settings = olg("replay a.jsonl --json").json["settings"]
    (question,) = table(olg("label friends.csv --record a.jsonl --questions 1").out)
    sheet = write("s.csv", f'vertex,label\n"[{question["vertex"]}]",red\n')
    assert olg("label friends.csv --record a.jsonl --answers", sheet).status == 0
    added = [json.loads(line) for line in RECORD.read_text().removeprefix(before).splitlines()]
    assert [event["type"] for event in added] == ["version", "batch"]
    assert olg("replay a.jsonl --json").json["settings"] == settings
    assert olg("replay a.jsonl --check").out.startswith("5 predictions checked, all")


def test_a_recording_holds_to_its_features(olg, write):
    def rows(odd):
        return "vertex,p,q\n" + "".join(f"{v},{int(v > 17)},{odd - (v > 17)}\n" for v in range(34))

    played = olg(
        "run karate --learner gp --json --record r.jsonl --features", write("f.csv", rows(1))
    )
    assert played.json["trials"] != olg("run karate --learner gp --json").json["trials"]
    assert olg("replay r.jsonl --json").json["trials"] == list(
        map(pytest.approx, played.json["trials"])
    )
    assert "1-Proj ignores --features" in olg("run karate --features f.csv").err
    labelling = "label karate --classes a,b --record a.jsonl --questions 1"
    olg(f"{labelling} --features f.csv")
    write("f.csv", rows(3))
    assert olg("replay r.jsonl --check").refuses("f.csv has changed")
    assert olg(labelling).refuses("--features", "--changed")
    assert "features have changed" in olg(f"{labelling} --changed").err


def test_the_library_s_batches_scores_and_probabilities(folder):
    graph = tui_olg.Graph.from_networkx(nx.barbell_graph(6, 0))
    features = {vertex: [vertex < 6, vertex >= 6] for vertex in reversed(range(12))}
    run = Run(graph, [True, False], "gp", strategy="weighted-sigma-opt", features=features)
    batch = run.questions(4)
    assert batch[0] == run.suggest() and {vertex < 6 for vertex in batch} == {True, False}
    assert all(run.learn(vertex, vertex < 6).active for vertex in batch)
    assert (run.classes, run.vertices) == ((False, True), tuple(range(12)))
    with pytest.warns(UserWarning, match="calibrat"):
        chances = run.probabilities()
    for by_class in (run.scores(), chances):
        assert by_class.argmax(axis=1).tolist() == [1] * 6 + [0] * 6
    run.export("p.csv", probabilities=True)
    rows = table((folder / "p.csv").read_text())
    assert [float(row["probability"]) for row in rows] == pytest.approx(chances.max(axis=1))
    assert (rows[0]["prediction"], rows[0]["runner_up"]) == ("True", "False")
    run.export("p.graphml")
    assert (
        tui_olg.read_labels(tui_olg.read_graph("p.graphml"), attribute="prediction")["0"] == "True"
    )
    with pytest.raises(InputError, match="a row for each of the 12"):
        Run(graph, "ab", "gp", features=np.ones((3, 2)))


def test_find_asks_for_the_likeliest_members(olg, write):
    write("ring.edges", "".join(f"{a} {b}\n" for a, b in nx.ring_of_cliques(8, 6).edges))
    write("known.csv", "2,common\n14,rare\n26,common\n")
    label = "label ring.edges --labels known.csv --record a.jsonl --questions 5"

    def asked(flags=""):
        return {int(row["vertex"]) for row in table(olg(f"{label} {flags}").out)}

    usual = asked()
    assert asked("--find rare") == asked() == {12, 13, 15, 16, 17} != usual
    assert asked("--find=") == usual
    assert olg(f"{label} --find rore").refuses("--find", "'rore'")


def test_with_no_member_known_find_asks_the_usual_questions(olg):
    usual = olg("label g.edges --classes a,b --record b.jsonl --questions 3").out
    assert olg(f"{LABEL} --find b --questions 3").out == usual


def test_the_export_learns_from_the_answers_that_neighbours_differ(olg, write):
    write("sides.edges", "".join(f"{a} {b}\n" for a, b in nx.circulant_graph(80, [1, 3, 9]).edges))
    write(
        "sheet.csv", "vertex,label\n" + "".join(f"{at},{'ab'[at % 2]}\n" for at in range(0, 80, 3))
    )
    command = "label sides.edges --classes a,b --record a.jsonl --answers sheet.csv --predictions -"
    assert [row["prediction"] for row in table(olg(command).out)] == ["a", "b"] * 40
