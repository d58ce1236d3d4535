"""N-Proj against its dense definition, and its guarantee against the adversary."""

import networkx as nx
import numpy as np
import pytest
from literal import neighbourhood_kernel, new_loop
from made_up import communities, expander, lots, random_graph, shuffled
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from solvers import solving_by

import tui_olg
from tui_olg import Graph, Run
from tui_olg.graph.classes import Classes
from tui_olg.kernel import kernel as kernel_module
from tui_olg.kernel.kernel import Kernels
from tui_olg.kernel.neighbourhood import NeighbourhoodKernel
from tui_olg.learning import guarantee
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


def least_guarantee(graph, labels, classes):
    """By the dual of the hard-margin problem, which shares nothing with olg's way."""
    known = labels >= 0
    k, total = neighbourhood_kernel(graph)[np.ix_(known, known)], 0
    for t in targets_of(labels[known], classes).T:
        q = k * np.outer(np.sign(t), np.sign(t))
        total -= minimize(
            lambda a, q=q, t=t: (a @ q @ a - 2 * a @ abs(t), 2 * (q @ a - abs(t))),
            np.zeros(len(t)),
            jac=True,
            bounds=[(0, None)] * len(t),
            tol=1e-14,
        ).fun
    return 3 * total / (1 if classes == 2 else 2)


def guarantee_for(graph, labels, classes):
    return Structure(graph).guarantee(labels, Classes.among(map(str, range(classes))))


def test_the_worked_values_on_karate(olg, write):
    k = NeighbourhoodKernel(Kernels(KARATE)).column(0)
    assert_allclose(k[[33, 1, 0]], [-0.638652, 0.652961, 3], atol=1e-6)
    write("order", "".join(f"{7 * trial % 34}\n" for trial in range(34)))
    report = olg("run karate --trials order --json --learner n-proj").json
    assert {trial["vertex"] for trial in report["trials"] if trial["mistake"]} == {"0", "8"}
    assert (report["norm_sq"], report["bound"]) == pytest.approx((4.795063, 10.692617), abs=1e-6)


def test_the_worked_values_on_a_path():
    run = Run(Graph.from_networkx(nx.path_graph(6)), [0, 1, 2], "n-proj")
    trials = [run.learn(vertex, vertex // 2) for vertex in (0, 5, 2, 1, 3, 4)]
    assert [trial.prediction for trial in trials] == [2, 2, 0, 0, 2, 2]
    assert (trials[-1].norm_sq, run.bound) == pytest.approx((4.801589, 7.719715), abs=1e-6)


@pytest.mark.parametrize("solver", [None, "sparse", "iterative"])
@pytest.mark.parametrize("in_blocks", [False, True])
@pytest.mark.parametrize("classes", [2, 5])
def test_against_the_dense_definition(classes, in_blocks, solver, monkeypatch):
    """Without a factor the diagonal is an estimate, and no trial may rest on it."""
    monkeypatch.setattr(kernel_module, "LARGEST_BLOCK", 7)
    graph, labels = random_graph(3, 40), (lots(0, 40) * classes).astype(int).tolist()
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


@pytest.mark.parametrize("seed", range(8))
def test_the_guarantee_is_the_least_and_a_rough_solve_only_loosens_it(seed, monkeypatch):
    graph, classes = random_graph(seed, 30, decades=seed / 3), 2 + seed % 4
    labels = (lots(seed, 30) ** 2 * classes).astype(int)
    labels[: 10 * (seed % 2)] = -1
    least, found = least_guarantee(graph, labels, classes), guarantee_for(graph, labels, classes)
    assert found.exact and found.mistakes == pytest.approx(least, rel=1e-7)
    assert found.by_vertex.sum() == pytest.approx(least) and not found.by_vertex[labels < 0].any()
    monkeypatch.setattr(guarantee, "SMALL", 0)
    assert least * (1 - 1e-9) <= guarantee_for(graph, labels, classes).mistakes < 1.02 * least
    monkeypatch.setattr(guarantee, "MOST_STEPS", 1)
    assert guarantee_for(graph, labels, classes).mistakes > least


@pytest.mark.parametrize("seed", range(30))
def test_the_guarantee_holds_under_an_adversary_that_may_repeat(seed):
    classes = (2, 3, 9)[seed % 3]
    graph = random_graph(seed, 36, decades=seed % 4)
    along = np.argsort(np.argsort(tui_olg.Kernel(graph).fiedler)) / 36
    labels = (np.where(lots(seed, 36) < seed / 60, lots(seed + 50, 36), along) * classes).astype(
        int
    )
    found, loop = guarantee_for(graph, labels, classes), new_loop(graph, "n-proj", classes=classes)
    while (vertex := loop.worst_vertex(labels, np.ones(36, dtype=bool))) is not None:
        loop.play([Move(vertex, int(labels[vertex]))])
        assert loop.tally.mistakes(loop.position) == loop.position <= found.mistakes
    assert loop.position > found.mistakes / 5
    assert (loop.tally.totals(loop.position).progress <= found.norms_sq).all()


@pytest.mark.parametrize("graph", ["karate", "k-out-6", "abcd"])
def test_active_trials_come_off_the_guarantee(olg, graph):
    command = f"run {graph} --learner n-proj --order adversary --json"
    passive, active = olg(command).json, olg(f"{command} --active 3").json
    assert active["bound"] == pytest.approx(passive["bound"] - 3 * active["active_progress"])
    assert active["passive_mistakes"] <= active["bound"] < passive["bound"]


def test_the_unit_of_weight_changes_no_guarantee():
    graph, labels = random_graph(0), np.arange(24) % 3
    scaled = [Graph.from_sparse(graph.adjacency * unit) for unit in (1e-30, 1, 1e30)]
    found = [guarantee_for(each, labels, 3).mistakes for each in scaled]
    assert found == pytest.approx([found[1]] * 3)


def test_it_needs_a_connected_graph_and_takes_no_kernel_options(olg, write):
    write("g.edges", "a b\nb c\nx y\n"), write("g.labels", "a,1\nb,1\nc,0\nx,0\ny,1\n")
    assert olg("run g.edges --learner n-proj --component all --ridge 1").refuses("connected")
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
        report = olg(f"run abcd --trials trials --json --steps {steps}").json
        assert report["majority_mistakes"] == mistakes
