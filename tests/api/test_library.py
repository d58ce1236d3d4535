import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import tui_olg
from tui_olg import Graph, InputError, Run
from tui_olg.learning.learners import LEARNERS

KARATE = Graph.from_networkx(nx.karate_club_graph(), weight=None)
CLUBS = dict(nx.karate_club_graph().nodes(data="club"))
CLASSES = ["Mr. Hi", "Officer"]


def ask(run, count):
    for _ in range(count):
        vertex = run.suggest()
        run.learn(vertex, CLUBS[vertex])


def test_the_public_names():
    assert tui_olg.__all__ == [
        "Graph",
        "InputError",
        "Kernel",
        "Learner",
        "Run",
        "Trial",
        "bounds",
        "compare",
        "predict",
        "read_graph",
        "read_labels",
        "regions",
    ]
    assert all(getattr(tui_olg, name).__doc__ for name in tui_olg.__all__)


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (
            "import tui_olg as o; o.Run(o.read_graph('karate'), 'ab').suggest()",
            "textual rich click",
        ),
        ("import tui_olg.cli.main, tui_olg.tui.app", "scipy networkx"),
    ],
)
def test_what_is_not_imported(code, unwanted):
    listing = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert set(unwanted.split()).isdisjoint(listing.split())


def test_run_has_the_defaults_of_olg_run_but_for_the_learner(olg):
    report = olg("run karate --active 4 --json --learner n-proj").json
    run = Run(KARATE, CLASSES)
    ask(run, 4)
    for expected in report["trials"][4:]:
        assert run.predict(int(expected["vertex"])) == expected["prediction"]
        run.learn(int(expected["vertex"]), expected["label"])
    trials = [vars(trial) | {"vertex": str(trial.vertex)} for trial in run.trials]
    assert trials == [pytest.approx(trial) for trial in report["trials"]]
    assert (run.mistakes, run.bound) == (report["mistakes"], pytest.approx(report["bound"]))
    assert run.suggest() is None
    assert tui_olg.bounds(KARATE, CLUBS) == olg("bounds karate --json").json


def test_the_caller_s_own_objects_come_back():
    run = Run(Graph.from_networkx(nx.grid_2d_graph(3, 3)), [True, False], "mni")
    assert run.suggest() == (1, 1)
    assert run.learn((0, 0), False).prediction is True
    assert run.learn((2, 2), 1).label is True
    assert run.predictions()[0, 1] is False


def test_matrices():
    matrix = sparse.csr_array([[0, 2, 0], [3, 9, 1], [0, 0, 0]])
    graph = Graph.from_sparse(matrix, vertices="cba")
    assert (graph.vertices, len(graph), graph.edge_count) == (("a", "b", "c"), 3, 2)
    assert tui_olg.bounds(graph)["diameter"] == pytest.approx(1 + 1 / 3)
    assert Graph.from_sparse(matrix.toarray()).vertices == (0, 1, 2)


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Graph.from_sparse(np.ones((2, 3))), "square"),
        (lambda: Graph.from_sparse([[0, -1], [-1, 0]]), "weight -1"),
        (lambda: Graph.from_sparse([[0, np.nan], [1, 0]]), "weight nan"),
        (lambda: Graph.from_networkx(nx.Graph([(1, "1")])), "both written '1'"),
        (lambda: Graph.from_networkx(nx.empty_graph(3)), "no edges"),
        (lambda: Run(KARATE, ["a"]), "two classes"),
        (lambda: Run(KARATE, "ab", "svm"), "takes 1-proj"),
        (lambda: Run(KARATE, "ab").learn(34, "a"), "no vertex '34'"),
        (lambda: Run(KARATE, "ab").learn(3, "c"), "no class 'c'"),
        (lambda: Run(KARATE, "ab").correct(3, "a"), "no answer to correct"),
        (lambda: Run(KARATE, "ab").undo(), "nothing to undo"),
    ],
)
def test_refusals(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()


def test_components():
    graph = Graph.from_networkx(nx.Graph(["ab", "bc", "xy"]))
    with pytest.warns(UserWarning, match="2 components, using the largest"):
        run = Run(graph, "pq")
    with pytest.raises(InputError, match="outside the component"):
        run.learn("x", "p")
    run = Run(graph, "pq", component="all", ridge=0.1)
    run.learn("a", "p")
    assert run.predictions() == {"a": "p", "b": "p", "c": "p", "x": None, "y": None}


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_correction_is_as_if_answered_so_and_undo_takes_anything_back(learner):
    run, straight = Run(KARATE, CLASSES, learner), Run(KARATE, CLASSES, learner)
    for vertex in (0, 33, 5, 20):
        run.learn(vertex, "Officer" if vertex == 5 else CLUBS[vertex])
        straight.learn(vertex, CLUBS[vertex])
    before = run.trials, run.suggest(), run.predictions()
    run.correct(5, "Mr. Hi")
    assert [vars(trial) for trial in run.trials] == [
        pytest.approx(vars(trial)) for trial in straight.trials
    ]
    run.skip(run.suggest())
    assert run.suggest() != straight.suggest()
    run.add_class("Neither")
    run.learn(9, "Neither")
    assert run.predict(9) == "Neither"
    for _ in range(4):
        run.undo()
    assert [vars(trial) for trial in run.trials] == [
        pytest.approx(vars(trial)) for trial in before[0]
    ]
    assert (run.suggest(), run.predictions()) == before[1:]


def test_known_labels_are_learnt_but_are_not_trials():
    run = Run(KARATE, learner="mni", labels={0: "Mr. Hi", 33: "Officer", 5: None})
    assert (run.trials, run.mistakes) == ([], 0)
    assert sum(run.predict(vertex) == club for vertex, club in CLUBS.items()) >= 32
    run.correct(0, "Officer")
    assert run.predict(0) == "Officer"


def test_accuracy_comes_from_spot_checks_alone():
    run = Run(KARATE, CLASSES, "mni")
    ask(run, 4)
    assert run.accuracy is None
    for check in range(10):
        vertex = run.spot_check()
        assert run.spot_check() == vertex
        guess = run.predict(vertex)
        run.learn(vertex, guess if check < 8 else CLASSES[guess == "Mr. Hi"])
    assert run.accuracy == pytest.approx((0.8, 0.4902, 0.9433, 10), abs=1e-4)


def test_a_recording_resumes_from_any_byte_at_which_it_was_cut(olg, folder):
    with Run(KARATE, CLASSES, "mni", bias=0.01, record="a.jsonl") as run:
        questions = [run.suggest()]
        for _ in range(2):
            ask(run, 1)
            questions.append(run.suggest())
    data = (folder / "a.jsonl").read_bytes()
    for length in [*range(0, len(data) - 240, 37), *range(len(data) - 240, len(data) + 1)]:
        (folder / "cut.jsonl").write_bytes(data[:length])
        whole = max(0, data[: length + 1].count(b"\n") - 1)
        with Run(KARATE, CLASSES, "mni", bias=0.01, record="cut.jsonl") as run:
            assert (len(run.trials), run.suggest()) == (whole, questions[whole])
            ask(run, 1)
        with Run(KARATE, record="cut.jsonl") as run:
            assert len(run.trials) == whole + 1
    assert olg("replay a.jsonl --check --graph karate").status == 0


def test_a_deleted_recording_is_noticed(folder):
    with Run(KARATE, CLASSES, record="a.jsonl") as run:
        (folder / "a.jsonl").unlink()
        with pytest.raises(InputError, match="not saved"):
            run.learn(0, "Mr. Hi")
        assert run.trials == []


def test_reading(write):
    write("g.labels", "007,x\nb,y\n")
    graph = tui_olg.read_graph(
        write("g.csv", "w|a, b|c\n2|007|b\n4|b|7\n"),
        delimiter="|",
        columns=["a, b", "c", 1],
        merge_names=False,
    )
    assert graph.vertices == ("007", "7", "b")
    assert tui_olg.read_labels(graph) == {"007": "x", "b": "y"}
    assert tui_olg.bounds(graph)["diameter"] == 0.75
    nx.write_gml(nx.karate_club_graph(), "k.gml")
    assert tui_olg.read_labels(tui_olg.read_graph("k.gml"), attribute="club")["33"] == "Officer"


def test_a_recording_of_all_components_resumes():
    graph = Graph.from_networkx(nx.Graph(["ab", "bc", "xy"]))
    with Run(graph, "pq", component="all", ridge=0.1, record="a.jsonl") as run:
        run.learn("x", "p")
    for again in ({}, {"component": "all"}):
        assert Run(graph, record="a.jsonl", **again).predict("y") == "p"


def test_a_suggestion_that_was_skipped_is_not_active():
    run = Run(KARATE, CLASSES)
    run.skip(vertex := run.suggest())
    assert not run.learn(vertex, CLUBS[vertex]).active


def test_a_learner_with_no_kernel_needs_no_connected_graph():
    graph, labels = (
        Graph.from_networkx(nx.Graph(["ab", "xy"])),
        dict(zip("abxy", "ppqq", strict=True)),
    )
    run = Run(graph, "pq", "vote", component="all")
    run.learn("x", "p")
    assert (run.predict("y"), run.bound) == ("p", None)
    (result,) = tui_olg.compare(graph, labels, learners="vote", component="all")["results"]
    assert result["mistakes"]["mean"] == 1


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Run(KARATE, "a"), "as in classes=…"),
        (
            lambda: Run(KARATE, "ab", normalized=True),
            "normalized=True needs a ridge; try ridge=0.1",
        ),
        (lambda: Run(KARATE, "ab", bias=-1), "`bias` takes 0 or"),
        (lambda: Run(KARATE, "ab").export("."), "a folder"),
        (lambda: Run(KARATE, "ab").learn(0, "a --bias"), "'a --bias'"),
        (lambda: tui_olg.compare(KARATE, CLUBS, strategies="random,margin"), "add active=…"),
    ],
)
def test_errors_name_arguments_rather_than_flags(attempt, message):
    with pytest.raises(InputError) as raised:
        attempt()
    assert message in str(raised.value)


def test_a_damaged_recording_s_error_names_no_flag(folder):
    graph, path = tui_olg.read_graph("karate"), folder / "r.jsonl"
    tui_olg.Run(graph, "ab", record=path).close()
    header = json.loads(path.read_text())
    path.write_text(json.dumps(header | {"reading": {"header": "perhaps"}}) + "\n")
    with pytest.raises(tui_olg.InputError, match="damaged: `header` takes"):
        tui_olg.Run(graph, record=path)
