import csv
import json
import math
import subprocess
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel, laplacian
from made_up import random_graph
from numpy.testing import assert_allclose
from pseudo_terminal import OLG

import tui_olg
from tui_olg import Graph, InputError, Kernel, Run
from tui_olg.learning.learners import baselines
from tui_olg.learning.learners.baselines import depth_first, random_spanning_tree

PULL = """\
import numpy as np
import tui_olg

open("was-run", "w").close()

class Pull(tui_olg.Learner):
    rate = 1

    def start(self):
        self.g = np.zeros((len(self.graph), len(self.classes)))

    def learn(self, vertex, label):
        self.g[:, label] += self.rate * self.kernel.column(vertex)

    def scores(self):
        return self.g
"""


def test_it_plays_as_written(olg, write):
    write("pull.py", PULL)
    trials = olg("run karate --json --learner pull.py:Pull").json["trials"]
    k, g = kernel(tui_olg.read_graph("karate"), OPTIONS[0]), np.zeros(34)
    for trial in trials:
        assert trial["score"] == pytest.approx(g[int(trial["vertex"])] / 2)
        g += k[:, int(trial["vertex"])] * (1 if trial["label"] == "Officer" else -1)
    doubled = olg("run karate --json --learner pull.py:Pull:rate=2").json["trials"]
    assert doubled[5]["score"] == pytest.approx(2 * trials[5]["score"])


@pytest.mark.parametrize(
    "declared",
    [
        "def __init__(self):\n        self.rate = 1",
        "def __init__(self, rate=1):\n        self.__dict__['rate'] = rate",
    ],
)
def test_a_parameter_is_set_wherever_it_is_declared(olg, write, declared):
    write("pull.py", PULL.replace("rate = 1", declared))
    command = "compare karate --learners pull.py:Pull:rate=1/-1 --repeats 1 --jobs 1"
    forwards, backwards = olg(f"{command} --json --csv out.csv").json["runs"]
    assert (forwards["rate"], backwards["rate"]) == (1, -1)
    assert forwards["mistakes"] < 8 and backwards["mistakes"] > 26
    assert {row["rate"] for row in csv.DictReader(Path("out.csv").read_text().splitlines())} == {
        "1",
        "-1",
    }


@pytest.mark.parametrize(
    ("old", "new", "options", "words"),
    [
        ("def start(self):", "def start(self):\n        self.rate = 1", ":Pull:rate=2", "replaces"),
        ("rate = 1", "rate = noise = 1", ":Pull:noise=2", "another name"),
        ("", "", ":Pull:seed=2", "another name"),
        ("", "", ":Pull:rat=2", "'rate'"),
        ("", "", "", "pull.py:CLASS"),
    ],
)
def test_a_parameter_that_would_do_nothing_is_refused(olg, write, old, new, options, words):
    write("pull.py", PULL.replace(old, new))
    assert olg(f"run karate --learner pull.py{options}").refuses(words)


def test_what_it_prints_stays_out_of_the_result(write):
    write("pull.py", PULL.replace("def start(self):", "def start(self):\n        print('hello')"))
    for command in ("run karate --learner", "compare karate --jobs 2 --learners"):
        words = [*OLG, *command.split(), "pull.py:Pull", "--json"]
        done = subprocess.run(words, capture_output=True, text=True, check=True)
        assert json.loads(done.stdout)["vertices"] == 34 and "hello" in done.stderr


def test_a_recording_never_runs_code(olg, write):
    write("pull.py", PULL)
    olg("run karate --learner pull.py:Pull --record r.jsonl")
    Path("was-run").unlink()
    for command in (
        "replay r.jsonl --check",
        "replay r.jsonl --json",
        "run karate --trials r.jsonl",
    ):
        assert olg(command).refuses("pull.py:Pull", "never runs code", "--learner")
    assert olg("replay r.jsonl --json --learner mni").json["learner"] == "mni"
    assert not Path("was-run").exists()
    assert olg("replay r.jsonl --check --learner pull.py:Pull").out.startswith("34 predictions")
    other = olg("replay r.jsonl --check --learner pull.py:Pull:rate=2")
    assert "recorded with pull.py:Pull, not pull.py:Pull:rate=2" in other.err


class Last:
    """Needs no base class."""

    def start(self):
        self.g = np.zeros((len(self.graph), len(self.classes)))

    def learn(self, vertex, label):
        self.g[:] = np.arange(len(self.classes)) == label

    def scores(self):
        return self.g


def test_a_class_can_be_undone_resumed_and_compared():
    graph = tui_olg.read_graph("karate")
    with Run(graph, "abc", Last, record="a.jsonl") as run:
        run.learn("0", "a"), run.learn("1", "b")
        run.undo()
        assert run.predict("5") == "a"
    with pytest.raises(InputError, match="never runs code"):
        Run(graph, record="a.jsonl").predict("5")
    assert Run(graph, learner=Last, record="a.jsonl").predict("5") == "a"
    labels = tui_olg.read_labels(graph)
    report = tui_olg.compare(graph, labels, learners=Last, trials=["33", "0", "1", "32"], repeats=1)
    assert (report["results"][0]["learner"], report["runs"][0]["mistakes"]) == ("Last", 2)


def test_it_sees_the_features_unless_it_has_its_own():
    class Nearest(Last):
        def scores(self):
            return np.eye(34, 2) if self.features is None else self.features

    class Own(Nearest):
        features = np.eye(2)[[0] * 34]

    graph, features = tui_olg.read_graph("karate"), np.eye(2)[np.arange(34) // 30]
    for learner, given, expected in (
        (Nearest, features, "ab"),
        (Nearest, None, "bb"),
        (Own, features, "aa"),
    ):
        run = Run(graph, "ab", learner, features=given)
        run.learn("0", "a")
        assert run.predict("5") + run.predict("33") == expected


def test_every_worker_loads_it(olg, write):
    write("pull.py", PULL)
    command = "compare karate --learners pull:Pull,pull.py:Pull:rate=1/-1 --repeats 2 --json"
    results = json.loads(subprocess.check_output([*OLG, *command.split(), "--jobs", "2"]))[
        "results"
    ]
    names = [result["learner"] for result in results]
    assert names == ["pull:Pull", "pull.py:Pull:rate=1", "pull.py:Pull:rate=-1"]
    first, second, backwards = (result["mistakes"]["mean"] for result in results)
    assert first == second < 8 and backwards > 26


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("return self.g", "return self.g.T", ("Pull.scores() gave shape (2, 34)", "(34, 2)")),
        ("return self.g", "self.g", ("gave a NoneType",)),
        ("return self.g", "return self.g * np.nan", ("gave NaN",)),
        ("def learn", "def lean", ("no learn method",)),
        ("class Pull", "class Pool", ("no class 'Pull'", "'Pool'")),
        ("column(vertex)", "column('a')", ("a position",)),
        ("rate = 1", "rate = 1\n    def bound(self, labels): return 'few'", ("bound gave 'few'",)),
    ],
)
def test_a_wrong_learner_gets_a_plain_message(olg, write, old, new, words):
    write("pull.py", PULL.replace(old, new))
    assert olg("run karate --learner pull.py:Pull").refuses(*words)


@pytest.mark.parametrize(
    ("old", "new", "line"), [("self.rate", "1 / 0", 13), ("rate = 1", "rate = (", 7)]
)
def test_an_error_shows_its_own_traceback_alone(olg, write, old, new, line):
    write("pull.py", PULL.replace(old, new))
    result = olg("run karate --learner pull.py:Pull")
    assert result.status == 2 and f'pull.py", line {line}' in result.err
    assert result.err.count("File ") == 1


def test_in_python_its_own_error_is_raised():
    class Broken(Last):
        def start(self):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        Run(tui_olg.read_graph("karate"), "ab", Broken).predict("0")


@pytest.mark.parametrize(
    ("bound", "status", "words"), [(20, 0, "own"), (40, 0, "vacuous"), (0, 1, "")]
)
def test_its_own_bound_is_shown_and_checked(olg, write, bound, status, words):
    write("pull.py", f"{PULL}\n    def bound(self, labels):\n        return {bound}\n")
    result = olg("run karate --learner pull.py:Pull")
    assert result.status == status and words in result.out
    assert ("more mistakes than the bound" in result.err) == bool(status)
    compared = olg("compare karate --learners pull.py:Pull,mni --jobs 1")
    assert compared.status == status and compared.err.count("than the bound") == status


@pytest.mark.parametrize(("short_by", "status"), [(1e-9, 0), (0.5, 1)])
def test_run_and_compare_test_a_bound_alike(olg, write, short_by, status):
    write("pull.py", PULL)
    bound = olg("run karate --learner pull.py:Pull --json").json["mistakes"] - short_by
    write("bound.py", f"{PULL}\n    def bound(self, labels):\n        return {bound}\n")
    assert olg("run karate --learner bound.py:Pull").status == status
    assert olg("compare karate --learners bound.py:Pull --repeats 1 --jobs 1").status == status


def test_the_public_kernel():
    graph = random_graph(2)
    k, plain, found = kernel(graph, OPTIONS[1]), kernel(graph, OPTIONS[0]), Kernel(graph, bias=0.7)
    found.column(3)[:] = 0
    assert_allclose(found.column(3), k[3])
    assert_allclose(found.diagonal, k.diagonal())
    assert found.resistance(2, 9) == pytest.approx(plain[2, 2] + plain[9, 9] - 2 * plain[2, 9])
    assert found.lambda2 == pytest.approx(np.linalg.eigvalsh(laplacian(graph))[1])
    assert_allclose(laplacian(graph) @ found.fiedler, found.lambda2 * found.fiedler, atol=1e-6)
    apart = Kernel(Graph.from_networkx(nx.Graph(["ab", "bc", "xy"])))
    assert (apart.resistance(0, 2), apart.resistance(0, 3)) == (pytest.approx(2), math.inf)


def test_a_tree_s_chance_is_the_product_of_its_weights():
    triangle = Graph.from_sparse([[0, 1, 2], [0, 0, 4], [0, 0, 0]])
    random = np.random.default_rng(0)
    trees = Counter(tuple(random_spanning_tree(triangle, random).tolist()) for _ in range(7000))
    assert trees == pytest.approx({(2, 0, 2): 1000, (1, 2, 2): 2000, (2, 2, 2): 4000}, abs=200)


@pytest.mark.parametrize("steps", [0, 10**6])
def test_a_tree_spans_each_component_even_if_its_steps_run_out(monkeypatch, steps):
    monkeypatch.setattr(baselines, "FEWEST_STEPS", steps)
    whole = nx.disjoint_union_all([nx.path_graph(300), nx.complete_graph(5), nx.empty_graph(1)])
    parents = random_spanning_tree(Graph.from_networkx(whole), np.random.RandomState(0))
    edges = [(vertex, parent) for vertex, parent in enumerate(parents.tolist()) if vertex != parent]
    assert len(edges) == 303 and nx.is_forest(nx.Graph(edges))
    assert all(whole.has_edge(*edge) for edge in edges)
    assert sorted(depth_first(parents).tolist()) == list(range(306))


@pytest.mark.parametrize("seed", range(24))
def test_the_spine_s_bound_holds_under_the_adversary(seed):
    graph, classes = random_graph(seed, 40), 2 + seed % 3
    ranks = np.argsort(np.argsort(Kernel(graph).fiedler))
    labels = dict(enumerate((ranks * classes // 40).tolist()[: 30 if seed % 4 == 3 else 40]))
    report = tui_olg.compare(
        graph, labels, learners="spine", order="adversary", seed=seed, repeats=1
    )
    (run,) = report["runs"]
    assert 0 < run["mistakes"] <= run["bound"]


def test_the_spine_s_bound_is_nearly_tight_on_a_path(olg):
    report = olg("run path --learner spine --order adversary --json").json
    assert report["mistakes"] <= report["bound"] <= 1 + 19 * 0.4855  # at most two links are cut
