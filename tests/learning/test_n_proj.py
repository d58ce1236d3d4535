"""N-Proj against its dense definition."""

import networkx as nx
import numpy as np
import pytest
from literal import neighbourhood_kernel, new_loop
from made_up import communities, expander, lots, random_graph, scale_free, shuffled
from numpy.testing import assert_allclose
from solvers import solving_by

import tui_olg
from tui_olg import Graph, Run
from tui_olg.kernel import kernel as kernel_module
from tui_olg.kernel.kernel import Kernels
from tui_olg.kernel.neighbourhood import NeighbourhoodKernel
from tui_olg.learning.prediction_rule import predictions
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.learning.structure import Structure
from tui_olg.learning.trial import Move

KARATE = tui_olg.read_graph("karate")


def targets_of(labels, classes):
    signs = 2 * np.eye(classes)[labels] - 1
    return signs[..., 1:] if classes == 2 else signs - signs.mean(axis=-1, keepdims=True)


def dense_run(k, moves, classes):
    """g before each trial, and at the end."""
    history = [np.zeros((len(k), 1 if classes == 2 else classes))]
    for vertex, label, *_ in moves:
        g, target = history[-1], targets_of(label, classes)
        short = np.sign(target) * (target - g[vertex]) > 0
        history.append(g + np.outer(k[vertex], short * (target - g[vertex]) / 3))
    return history


def in_pieces(seed=3):
    """A graph of 32 vertices, a triangle, an edge, and three vertices with no edge."""
    network = nx.from_scipy_sparse_array(random_graph(seed, 32).adjacency)
    network.add_edges_from([(32, 33), (33, 34), (32, 34), (35, 36)])
    network.add_nodes_from([37, 38, 39])
    return Graph.from_networkx(network)


def test_the_worked_values_on_karate(olg, write):
    k = NeighbourhoodKernel(Kernels(KARATE)).column(0)
    assert_allclose(k[[33, 1, 0]], [-0.439340, 0.626582, 3], atol=1e-6)
    write("order", "".join(f"{7 * trial % 34}\n" for trial in range(34)))
    report = olg("run karate --trials order --json --learner n-proj").json
    assert {trial["vertex"] for trial in report["trials"] if trial["mistake"]} == {"0", "8"}
    assert report["norm_sq"] == pytest.approx(5.201841, abs=1e-6)


@pytest.mark.parametrize("graph", [random_graph(3, 40), in_pieces()], ids=["whole", "in pieces"])
@pytest.mark.parametrize("solver", [None, "sparse", "iterative"])
@pytest.mark.parametrize("in_blocks", [False, True])
@pytest.mark.parametrize("classes", [2, 5])
def test_against_the_dense_definition(classes, in_blocks, solver, graph, monkeypatch):
    """Without a factor the diagonal is an estimate, and no trial may rest on it."""
    monkeypatch.setattr(kernel_module, "LARGEST_BLOCK", 7)
    labels = (lots(0, 40) * classes).astype(int).tolist()
    moves = [Move(vertex, labels[vertex]) for vertex in shuffled(1, 40) + shuffled(2, 40)[:15]]
    k = neighbourhood_kernel(graph)
    history, loop = dense_run(k, moves, classes), new_loop(graph, "n-proj", classes=classes)
    with solving_by(solver):
        for stretch in [moves] if in_blocks else [[move] for move in moves]:
            loop.play(stretch)
    before = np.array([g[move.vertex] for g, move in zip(history, moves, strict=False)])
    assert [done.prediction for done in loop.outcomes] == predictions(before).tolist()
    assert_allclose([done.score for done in loop.outcomes], before.max(axis=1), atol=1e-8)
    norms_sq = [np.vdot(g, np.linalg.solve(k, g)) for g in history[1:]]
    assert_allclose([done.norm_sq for done in loop.outcomes], norms_sq, rtol=1e-8)
    loop.seek(23)
    assert_allclose(loop.scores(), history[23], rtol=0.3 * (solver == "iterative"), atol=1e-8)
    assert loop.pulls(5, 0).sum() == pytest.approx(history[23][5, 0])


def test_a_vertex_of_tiny_degree_keeps_its_digits():
    network = expander(6000, cycles=1)
    network.add_edge(0, 6000, weight=1e-14)
    kernel, rows = (
        NeighbourhoodKernel(Kernels(Graph.from_networkx(network))),
        np.array([6000, 0, 7]),
    )
    unscaled = kernel.covariance_for_trials
    assert_allclose(unscaled.square(rows), unscaled.columns(rows)[rows], rtol=1e-11)


@pytest.mark.parametrize("name", ["progress", "v-opt", "sigma-opt"])
def test_the_strategies_use_its_kernel(name):
    graph, moves = random_graph(2), [Move(3, 1), Move(9, 0)]
    loop, k, seen = new_loop(graph, "n-proj"), neighbourhood_kernel(graph), [3, 9]
    loop.play(moves)
    c = (k - k[:, seen] @ np.linalg.solve(k[np.ix_(seen, seen)], k[seen]))[10:]
    expected = {
        "progress": (1 - abs(dense_run(k, moves, 2)[-1][10:, 0])) ** 2 / 3,
        "v-opt": (c**2).sum(axis=1) / c.diagonal(10),
        "sigma-opt": c.sum(axis=1) ** 2 / c.diagonal(10),
    }
    values = STRATEGIES[name](loop.setup, 0).values(loop.scores(), loop.labelled)
    assert_allclose(values[10:], expected[name], atol=1e-9)
    run = Run(graph, [0, 1], "n-proj", strategy=name, labels={3: 1, 9: 0})
    assert values[run.suggest()] == pytest.approx(np.delete(values, seen).max())


@pytest.mark.parametrize("weak", [[(0, 34, 1e-6)], [(0, 34, 1e-6), (34, 35, 1)]])
def test_one_weak_edge_ruins_neither_it_nor_the_verdict(weak):
    labels = {int(vertex): label for vertex, label in tui_olg.read_labels(KARATE).items()}
    network = nx.Graph(nx.karate_club_graph().edges)
    network.add_weighted_edges_from(weak)
    graph = Graph.from_networkx(network)
    report = tui_olg.bounds(graph, labels)
    assert report["measured_error"] < 0.06 and report["guarantee"] < 11
    compared = tui_olg.compare(graph, labels, learners="n-proj", repeats=10)
    assert compared["results"][0]["mistakes"]["mean"] < 3


def test_vertices_with_no_edge_leave_the_rest_of_the_kernel_alone():
    graph = in_pieces()
    whole, linked = (Kernels(each) for each in (graph, graph.subgraph(np.arange(37))))
    assert_allclose(
        NeighbourhoodKernel(whole).column(4)[:37], NeighbourhoodKernel(linked).column(4)
    )


def test_the_lengths_are_estimated_where_there_is_no_factor():
    graph = Graph.from_networkx(scale_free(400, 3))
    exact = Structure(graph).lengths
    with solving_by("iterative"):
        rough = Structure(graph).lengths
    errors = rough.values / exact.values - 1
    assert exact.exact and not rough.exact
    assert abs(errors.mean()) < 0.02 and errors.std() < 0.08


def test_it_runs_on_any_graph_and_takes_no_kernel_options(olg, write):
    write("g.edges", "a b\nb c\nx y\n"), write("g.labels", "a,1\nb,1\nc,0\nx,0\ny,1\n")
    report = olg("run g.edges --learner n-proj --component all --json").json
    assert report["mistakes"] <= report["guarantee"] <= len(report["trials"]) == 5
    plain, ridge = (olg(f"run karate --learner n-proj --json {flag}") for flag in ("", "--ridge 1"))
    assert (plain.json["trials"], plain.json["bound"]) == (
        ridge.json["trials"],
        ridge.json["bound"],
    )
    assert "own kernel" in ridge.err and "own kernel" not in plain.err


def test_a_labelling_gives_it_no_bias(olg, write):
    write("few", "0,a\n33,b\n")
    asked = olg("label karate --labels few --learner n-proj --record r.jsonl --questions 2")
    assert asked.status == 0 and "warning" not in asked.err


def test_it_is_the_library_s_default_unless_a_kernel_or_a_recording_says_otherwise():
    def scores(*learner, **options):
        with Run(KARATE, "ab", *learner, **options) as run:
            run.learn("0", "a")
            return run.scores().tolist()

    assert scores() == scores("n-proj") != scores("1-proj") == scores(bias=0)
    assert_allclose(scores("1-proj", record="r.jsonl"), scores(record="r.jsonl"))


def test_a_learner_that_does_worse_than_a_constant_is_told_what_to_try(olg, write):
    nx.write_edgelist(communities([180, 20], [[0.06, 0.004], [0.004, 0.4]]), "g.edges")
    write("g.labels", "".join(f"{vertex},{vertex >= 180}\n" for vertex in range(200)))
    worse, better = (olg(f"run g.edges --json --learner {name}") for name in ("mni", "n-proj"))
    assert worse.json["mistakes"] > worse.json["majority_mistakes"] == 20 > better.json["mistakes"]
    assert (
        "MNI does worse than always guessing the commonest class; try --learner n-proj" in worse.err
    )
    assert "worse" not in better.err
    assert "10.0% wrong, by always guessing" in olg("run g.edges").out
    compared = olg("compare g.edges --learners mni,n-proj --repeats 2 --jobs 1")
    assert compared.err.count("does worse") == 1
    assert ["majority", "20.0", "10.0%"] in [line.split() for line in compared.out.splitlines()]


def test_the_majority_is_that_of_the_trials_played(olg, write):
    write("trials", "a,x\nb,y\nc,z\nd,z\nd,z\n")
    for steps, mistakes in enumerate([0, 0, 1, 2, 2, 2]):
        report = olg(f"run abcd --trials trials --odd-classes keep --json --steps {steps}").json
        assert report["majority_mistakes"] == mistakes
