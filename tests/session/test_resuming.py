"""What a labelling's recording gives when it is opened again."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import tui_olg
from tui_olg.files.recordings.recording import VERSION
from tui_olg.learning.learners.gp import GaussianProcess
from tui_olg.session.opening import open_labelling
from tui_olg.session.request import Request

RECORDINGS = Path(__file__).parents[1] / "recordings"
KARATE = tui_olg.read_graph("karate")
CLUBS = tui_olg.read_labels(KARATE)


def exported(name, column):
    with Path(name).open() as file:
        return {row["vertex"]: row[column] for row in csv.DictReader(file)}


def test_predict_takes_corrections_to_the_known_labels(olg, write):
    write("known.csv", "0,a\n1,b\n2,a\n32,b\n33,b\n")
    write("sheet.csv", "vertex,label\n1,a\n")
    assert not olg("label karate --labels known.csv --record r.jsonl --answers sheet.csv").status
    assert not olg("predict karate --labels r.jsonl --predictions p.csv").status
    labels = {vertex: label for vertex, label in exported("p.csv", "label").items() if label}
    assert labels == {"0": "a", "1": "a", "2": "a", "32": "b", "33": "b"}


def test_an_answer_that_leaves_the_component_is_reported_and_exported(olg, write):
    write("g.csv", "a,b\nb,c\nc,d\nd,e\n")
    write("sheet.csv", "vertex,label\na,x\nc,y\ne,y\n")
    olg("label g.csv --classes x,y --learner mni --record r.jsonl --answers sheet.csv")
    write("g.csv", "a,b\nb,c\nd,e\n")
    for changed in ("--changed", ""):
        result = olg(
            f"label g.csv --record r.jsonl --questions 0 --predictions p.csv --force {changed}"
        )
        assert "1 answer outside the component in use: 'e'" in result.err
        assert exported("p.csv", "label") == {"a": "x", "b": "", "c": "y", "d": "", "e": "y"}


def test_an_older_labelling_goes_on_in_this_version(olg, folder):
    shutil.copytree(RECORDINGS / "version-1", folder, dirs_exist_ok=True)
    before = (folder / "labelling.jsonl").read_text()
    graph = tui_olg.read_graph("friends.csv", exact_names=True)
    with tui_olg.Run(graph, record="labelling.jsonl") as run:
        run.add_class("violet")
    added = (folder / "labelling.jsonl").read_text().removeprefix(before).splitlines()
    assert json.loads(added[0]) == {"type": "version", "version": VERSION}
    assert olg("replay labelling.jsonl --check").status == 0


@pytest.mark.parametrize("learner", ["blend", "mni"])
def test_the_check_says_whether_the_learner_has_changed(olg, write, learner):
    text = (RECORDINGS / f"version-1/{learner}.jsonl").read_text()
    header, first, rest = text.split("\n", 2)
    other = json.dumps(json.loads(first) | {"prediction": "neither"})
    result = olg("replay --check", write("r.jsonl", "\n".join([header, other, rest])))
    assert result.status == 1
    assert ("has changed since this was recorded" in result.out) == (learner == "blend")


def test_resuming_gp_solves_for_no_earlier_guess(monkeypatch):
    with tui_olg.Run(KARATE, set(CLUBS.values()), "gp", record="r.jsonl") as run:
        for vertex in list(CLUBS)[::2]:
            run.learn(vertex, CLUBS[vertex])
        run.correct("2", "Officer")
        trials, scores = run.trials, run.scores()
    with tui_olg.Run(KARATE, record="r.jsonl") as run:
        with monkeypatch.context() as patch:
            patch.setattr(GaussianProcess, "score", None)
            assert abs(run.scores() - scores).max() < 1e-9
        assert list(map(vars, run.trials)) == [pytest.approx(vars(trial)) for trial in trials]


def test_find_may_name_a_class_that_the_new_labels_bring(olg, write):
    command = "label karate --record r.jsonl --questions 1 --labels"
    assert not olg(command, write("known.csv", "0,a\n33,b\n")).status
    resumed = olg(command, write("known.csv", "0,a\n33,b\n16,c\n"), "--find", "c")
    assert resumed.status == 0 and resumed.out.split()[1] in ("5,", "6,")


@pytest.mark.parametrize(
    ("first", "later", "is_fair"),
    [
        ("--strategy random", "", True),
        ("--strategy random", "--strategy margin", True),
        ("--strategy random --find a", "", False),
        ("--strategy margin", "--strategy random", False),
    ],
)
def test_answers_are_a_fair_sample_only_if_they_were_drawn_at_the_time(
    olg, write, first, later, is_fair
):
    write("sheet.csv", "vertex,label\n0,a\n1,a\n2,a\n31,b\n32,b\n33,b\n")
    olg(f"label karate --classes a,b --record r.jsonl --answers sheet.csv {first}")
    olg(f"label karate --record r.jsonl --questions 0 {later}")
    accuracy = olg("predict karate --labels r.jsonl --json").json["accuracy"]
    assert (accuracy["share"] is not None) == is_fair
    session = open_labelling(Request("karate", record=Path("r.jsonl"), labelling=True))
    session.journal.close()
    assert len(session.picked()) == (0 if is_fair else 6)


def test_predict_does_not_need_the_recorded_strategy_to_suit_the_graph(olg, write, monkeypatch):
    write("sheet.csv", "vertex,label\n0,a\n33,b\n")
    olg("label karate --classes a,b --record r.jsonl --answers sheet.csv --strategy expected-risk")
    monkeypatch.setattr("tui_olg.learning.strategies.MOST_WORK_A_QUESTION", 1)
    assert olg("label karate --record r.jsonl --questions 1").refuses("expected-risk")
    assert olg("predict karate --labels r.jsonl --json").json["labelled"] == 2
