import csv
import io

import networkx as nx
import numpy as np
import pytest

import tui_olg
from tui_olg.learning.learners import LEARNERS

# Three cliques in a ring, and a pair that no label reaches. 5 is labelled wrongly.
NETWORK = nx.ring_of_cliques(3, 12)
NETWORK.add_edge(36, 37)
LABELS = {vertex: "abc"[vertex // 12] for vertex in range(36) if vertex % 6} | {5: "c"}


@pytest.fixture
def files(write):
    write("g.edges", "".join(f"{one} {other}\n" for one, other in NETWORK.edges))
    write("known.csv", "".join(f"{vertex},{label}\n" for vertex, label in LABELS.items()))
    return "g.edges --labels known.csv"


def test_the_report(olg, files):
    report = olg(f"predict {files} --json").json
    assert (report["vertices"], report["labelled"], report["undecided"]) == (38, 30, 2)
    accuracy = report["accuracy"]
    assert (accuracy["share"], accuracy["baseline"]) == (29 / 30, 11 / 30)
    assert (accuracy["low"], accuracy["high"]) == pytest.approx((0.7465, 0.9965), abs=1e-4)
    assert report["per_class"]["a"] == {
        "labelled": 9,
        "recall": 1,
        "precision": 0.9,
        "average_precision": pytest.approx(0.9, abs=0.2),
        "in_proportion": True,
        "predicted": 2,
        "checked": True,
    }
    assert report["per_class"]["c"]["recall"] == 10 / 11
    [suspect] = report["suspects"]
    assert (suspect["vertex"], suspect["label"], suspect["suggested"]) == ("5", "c", "a")
    predicted = [row["prediction"] for row in report["predictions"]]
    assert predicted[::6] == [*"aabbcc", None]
    assert "96.7%" in olg(f"predict {files}").out


@pytest.mark.parametrize("learner", LEARNERS)
def test_any_learner_will_do(olg, files, learner):
    report = olg(f"predict {files} --json --learner {learner}").json
    assert report["accuracy"]["share"] > 2 * report["accuracy"]["baseline"]
    assert "5" in [suspect["vertex"] for suspect in report["suspects"]]


def test_the_files_that_it_writes(olg, files, folder):
    done = olg(f"predict {files} --predictions - --suspects odd.csv")
    rows = list(csv.DictReader(io.StringIO(done.out)))
    assert (rows[0]["prediction"], rows[36]["prediction"]) == ("a", "undecided")
    assert 0.5 < float(rows[0]["probability"]) < 1
    assert "accuracy" in done.err
    assert (
        (folder / "odd.csv").read_text().startswith("vertex,label,suggested,probability\n5,c,a,0.")
    )

    assert olg(f"predict {files} --predictions new.graphml --suspects odd.csv").refuses("--force")
    assert not (folder / "new.graphml").exists()
    assert olg(f"predict {files} --predictions new.graphml").status == 0
    assert nx.read_graphml("new.graphml").nodes["12"]["prediction"] == "b"
    assert olg(f"predict {files} --predictions - --suspects -").refuses("the same file")


@pytest.mark.filterwarnings("ignore:2 components")
def test_a_recording_gives_its_final_answers(olg, files):
    graph = tui_olg.read_graph("g.edges")
    with tui_olg.Run(graph, "abc", labels={"1": "a", "36": "b"}, record="answers.jsonl") as run:
        for vertex, label in (("13", "b"), ("25", "c"), ("26", "a")):
            run.learn(vertex, label)
        run.undo()
    report = olg("predict g.edges --labels answers.jsonl --json").json
    given = {row["vertex"]: row["label"] for row in report["predictions"] if row["label"]}
    assert given == {"1": "a", "13": "b", "25": "c", "36": "b"}
    assert report["predictions"][37]["prediction"] == "b"


def test_too_few_labels_are_refused(olg, files, write):
    assert olg("predict g.edges").refuses("no labels", "--labels")
    write("one.csv", "1,a\n2,a\n")
    assert olg("predict g.edges --labels one.csv").refuses("two classes")
    assert olg(f"predict {files} --component 2").refuses("in the component")


def test_the_library_answers_in_the_caller_s_terms(olg, files):
    graph = tui_olg.Graph.from_networkx(NETWORK)
    numbers = {vertex: "abc".index(label) for vertex, label in LABELS.items()}
    report = tui_olg.predict(graph, numbers)
    assert report["accuracy"] == olg(f"predict {files} --json").json["accuracy"]
    assert list(report["suspects"][0].values())[:3] == [5, 2, 0]

    features = np.eye(3)[[*np.arange(36) // 12, 1, 1]]
    assert tui_olg.predict(graph, numbers, features=features)["predictions"][37]["prediction"] == 1


def test_each_class_has_a_probability(olg, files):
    row = next(csv.DictReader(io.StringIO(olg(f"predict {files} --predictions -").out)))
    assert list(row)[-4:] == ["runner_up", "p:a", "p:b", "p:c"]
    chances = olg(f"predict {files} --json").json["predictions"][0]["probabilities"]
    assert chances == {name: float(row[f"p:{name}"]) for name in "abc"}
    assert (sum(chances.values()), chances["a"]) == pytest.approx((1, float(row["probability"])))


def test_it_says_so_when_nothing_is_learnt(olg, files, write):
    write("noise.csv", "".join(f"{vertex},{'aab'[vertex % 3]}\n" for vertex in range(36)))
    lines = olg("predict g.edges --labels noise.csv").out.splitlines()
    assert lines[1] == "Not clearly better than always guessing the commonest class."
    assert "Not clearly" not in olg(f"predict {files}").out


def test_the_curve_says_what_the_last_doubling_gained(olg, files, write):
    report = olg(f"predict {files} --curve --json").json
    assert [point["labels"] for point in report["curve"]] == [3, 7, 15, 30]
    gain = f"{100 * abs(report['last_gain']['share']):.1f} points"
    assert gain in olg(f"predict {files} --curve").out
    assert "curve" not in olg(f"predict {files} --json").json
    write("three.csv", "1,a\n2,a\n13,b\n")
    assert "too few labels to try half" in olg("predict g.edges --labels three.csv --curve").out


@pytest.mark.filterwarnings("ignore:2 components")
def test_a_strategy_s_questions_give_no_accuracy(olg, files, write):
    label = "label g.edges --classes a,b,c --record asked.jsonl"
    asked = csv.DictReader(io.StringIO(olg(f"{label} --questions 15").out))
    vertices = [int(row["vertex"]) for row in asked]
    write("sheet.csv", "vertex,label\n" + "".join(f"{at},{'abcc'[at // 12]}\n" for at in vertices))
    assert olg(f"{label} --answers sheet.csv").status == 0
    report = olg("predict g.edges --labels asked.jsonl --curve --json").json
    assert (report["accuracy"]["share"], report["per_class"]["a"]["precision"]) == (None, None)
    assert report["curve"] == []
    assert "a strategy chose the labels" in olg("predict g.edges --labels asked.jsonl").out
