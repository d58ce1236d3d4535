import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel, laplacian, play
from made_up import communities, random_graph

import tui_olg
from tui_olg.graph import distances
from tui_olg.kernel import solver_choice
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.trial import ORDERS
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration, TrialPlan
from tui_olg.session.readouts.graph_report import GraphReport
from tui_olg.session.readouts.measures import final_readout
from tui_olg.session.settings import Settings

SLACK = 1 + 1e-9


def session_on(graph, labels, **settings):
    by_name = {graph.names[vertex]: str(label) for vertex, label in labels.items()}
    return Exploration(TrialPlan.of(Dataset(graph, labels=by_name), Settings(**settings)))


@pytest.mark.parametrize("options", [OPTIONS[0], OPTIONS[4]], ids=str)
@pytest.mark.parametrize("learner", ["1-proj", "mni", "c-proj"])
def test_the_bound_s_terms_are_the_paper_s(learner, options):
    """Z, Z_A and B from the dense definitions: an inequality would hold of smaller ones too."""
    graph = random_graph(3, 14, decades=0.7)
    labels = {vertex: vertex % 3 % 2 for vertex in range(14)}
    session = session_on(graph, labels, learner=learner, active=4, steps=12, **vars(options))
    session.go_to_end()
    trials, k = session.outcomes(), kernel(graph, options)
    moves = [(trial.move.vertex, 2 * trial.move.label - 1) for trial in trials]
    progress = [made for _, made in play(k, learner, moves, options.plain)]
    missed = [trial.move.vertex for trial in trials if trial.mistake and not trial.move.active]
    harmonic_mean = len(missed) / (1 / k.diagonal()[missed]).sum()

    found = final_readout(session).overall
    assert found.progress == pytest.approx(sum(progress))
    assert found.active_progress == pytest.approx(sum(progress[:4]))
    assert found.harmonic_mean == pytest.approx(harmonic_mean)
    left = found.comparator_norm_sq - sum(progress[:4])
    assert found.bound == pytest.approx(left * harmonic_mean)


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize(
    "learner", [name for name in LEARNERS if LEARNERS[name].norm_bound and name != "n-proj"]
)
def test_the_theorems_hold_after_every_trial(learner, seed):
    random = np.random.default_rng(seed)
    graph, options = random_graph(seed, 14, decades=0.7), OPTIONS[seed % 8 if seed < 16 else 0]
    labels = dict(enumerate(random.permutation(np.arange(14) ** 2 % 7 % (2 + seed % 3)).tolist()))
    if seed % 5 == 4:
        labels = dict(list(labels.items())[:10])
    order = list(ORDERS)[seed // 2 % 3]
    session = session_on(
        graph, labels, learner=learner, seed=seed, active=seed % 4, order=order, **vars(options)
    )
    report = GraphReport(session)
    for trial in range(len(labels) + 1):
        session.go_to(trial)
        readout = final_readout(session)
        for own in (readout.overall, *readout.per_class.values()):
            assert own.passive_mistakes <= own.bound * SLACK
            assert own.progress <= own.comparator_norm_sq * SLACK
        loose = readout.overall.comparator_norm_sq * report.largest_diagonal.value
        assert readout.overall.bound <= loose * SLACK + readout.unfitted
        assert report.bound() is None or loose <= report.bound().value * SLACK
    applies = options.plain and session.learner.norm_bound.by_cut_size and len(labels) == 14
    assert (report.bound() is not None) == applies


@pytest.mark.parametrize("seed", range(10))
def test_no_diagonal_entry_exceeds_its_ceiling(seed):
    structure = Dataset(random_graph(seed, 30, decades=seed / 2)).structure
    ceiling = np.minimum(1 / structure.lambda2.value, structure.eccentricities[1])
    assert (structure.kernels(OPTIONS[0]).diagonal <= ceiling * SLACK).all()


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_the_comparator_s_norm(options):
    graph, y = random_graph(4), np.where(np.arange(24) < 7, 1.0, -1.0)
    labels, k = dict(enumerate(y.astype(int).tolist())), kernel(graph, options)
    cut = y @ laplacian(graph) @ y / 4
    if options.ridge:
        expected = y @ laplacian(graph, options.normalized) @ y + options.ridge * 24
    elif options.plain:
        expected = cut * (24 / 7) ** 2
    else:
        expected = 4 * cut + 24 * y.mean() ** 2 / (24 * options.bias + options.noise)
    whole = session_on(graph, labels, **vars(options))
    assert final_readout(whole).overall.comparator_norm_sq == pytest.approx(expected)

    partial = session_on(graph, {vertex: labels[vertex] for vertex in range(12)}, **vars(options))
    partial.go_to_end()
    smallest = y[:12] @ np.linalg.solve(k[:12, :12], y[:12])
    assert final_readout(partial).overall.comparator_norm_sq == pytest.approx(smallest)


def test_karate(olg):
    report = olg("bounds karate --json").json
    assert report == report | {
        "vertices": 34,
        "edges": 78,
        "components": 1,
        "lambda2": pytest.approx(0.468525, abs=1e-6),
        "diameter": 5,
        "max_kernel_diagonal": pytest.approx(1.036559, abs=1e-6),
        "cut_size": 11,
        "labelling_norm_sq": 44,
        "balance": 4,
        "cut_bound": pytest.approx(93.9117, abs=1e-4),
        "per_class": None,
        "guarantee": pytest.approx(9.245, abs=0.01),
        "estimated": [],
    }
    assert "vacuous" in olg("bounds karate").out


@pytest.mark.parametrize(
    ("learner", "mistaken", "after_ten", "at_the_end"),
    [
        ("1-proj", {0, 8, 30}, 29.621440, 57.877327),
        ("C-Proj", {0, 8, 30}, 29.621440, 57.877327),
        ("MNI", {0, 8, 9, 30}, 22.180665, 44),
    ],
)
def test_karate_s_trials(olg, write, learner, mistaken, after_ten, at_the_end):
    write("order", "".join(f"{7 * trial % 34}\n" for trial in range(34)))
    report = olg(f"run karate --trials order --json --learner {learner}").json
    assert {int(trial["vertex"]) for trial in report["trials"] if trial["mistake"]} == mistaken
    assert report["trials"][9]["norm_sq"] == pytest.approx(after_ten, abs=1e-6)
    assert report["norm_sq"] == pytest.approx(at_the_end, abs=1e-6)
    diagonal = kernel(tui_olg.read_graph("karate"), OPTIONS[0]).diagonal()
    assert report["harmonic_mean"] == pytest.approx(1 / np.mean(1 / diagonal[list(mistaken)]))
    assert report["bound"] == pytest.approx(44 * report["harmonic_mean"])


def test_the_bound_bites_on_two_cliques_and_the_path_has_its_worked_value(olg):
    assert olg("bounds two-cliques --json").json["cut_bound"] == 12
    assert "vacuous" not in olg("bounds two-cliques").out
    assert olg("bounds abcd --json").json["cut_bound"] == pytest.approx(27.3137, abs=1e-4)


@pytest.mark.parametrize(
    ("flags", "reason"),
    [("--bias 1", "plain L⁺ only"), ("--learner mni", "1-Proj or C-Proj")],
)
def test_the_cut_size_bound_says_where_it_does_not_apply(olg, flags, reason):
    assert olg(f"bounds karate --json {flags}").json["cut_bound"] is None
    assert reason in olg(f"bounds karate {flags}").out


@pytest.mark.parametrize(
    "learner", [name for name in LEARNERS if name != "spine" and not LEARNERS[name].norm_bound]
)
def test_no_theorem_means_no_bound(olg, learner):
    report = olg(f"run karate --json --learner {learner}").json
    assert report["bound"] is report["norm_sq"] is report["harmonic_mean"] is None
    assert "has no theorem" in olg(f"run karate --learner {learner}").out


def test_a_vertex_with_two_labels_has_no_bound(olg, write):
    result = olg("run abcd --json --trials", write("trials", "a,yes\nd,no\na,no\n"))
    assert result.json["bound"] is result.json["comparator_norm_sq"] is None
    assert "trial 3: this vertex had another label" in result.err
    assert olg("run abcd --json --trials", write("trials", "a\nd\na\n")).json["bound"] > 0


@pytest.mark.parametrize("learner", ["1-proj", "c-proj"])
def test_an_empty_class_has_no_balance(olg, write, learner):
    write("same", "a,x\nb,x\nc,x\nd,x\n")
    report = olg("bounds abcd --labels same --json").json
    assert (report["cut_size"], report["balance"], report["cut_bound"]) == (0, None, None)
    assert "one class is empty" in olg(f"run abcd --labels same --learner {learner}").out


def test_mni_s_last_mistake_adds_one_and_stays_out_of_b(olg, write):
    report = olg("run abcd --learner mni --json --trials", write("trials", "a\nd\nc\nb\n")).json
    assert [trial["mistake"] for trial in report["trials"]] == [False, False, True, True]
    assert report["harmonic_mean"] == pytest.approx(3 / 8)
    assert report["bound"] == pytest.approx(12 * 3 / 8 + 1)


def test_bias_is_suggested_only_where_it_helps(olg, write):
    graph = communities([180, 20], [[0.06, 0.004], [0.004, 0.4]])
    nx.write_edgelist(graph, "g.edges")
    write("g.labels", "".join(f"{vertex},{vertex >= 180}\n" for vertex in graph))
    plain, biased = (
        olg("run g.edges --learner mni --json"),
        olg("run g.edges --learner mni --json --bias 1"),
    )
    assert "bias would help: try --bias 1" in plain.err
    assert biased.json["mistakes"] < plain.json["mistakes"] / 10
    assert "bias" not in biased.err + olg("run karate --learner mni").err + olg("run g.edges").err


def test_estimates_and_intervals_are_marked(olg, write, monkeypatch):
    monkeypatch.setattr(solver_choice, "ALWAYS_DENSE", 10)
    monkeypatch.setattr(solver_choice, "fits", lambda size: False)
    monkeypatch.setattr(distances, "BUDGET", 1.0)
    nx.write_edgelist(nx.cycle_graph(1000), "g.edges")
    write("g.labels", "".join(f"{vertex},{vertex >= 500}\n" for vertex in range(1000)))
    report = olg("bounds g.edges --json").json
    assert report["estimated"] == [
        "diameter",
        "max_kernel_diagonal",
        "cut_bound",
        "resistance_cut",
        "resistance_share",
        "guarantee",
        "guarantees",
    ]
    assert report["diameter"] > 500
    assert "500–" in olg("bounds g.edges").out
    assert olg("run g.edges --json --steps 0").json["estimated"] == [
        "harmonic_mean",
        "bound",
        "guarantee",
        "ceiling",
    ]
    assert olg("run g.edges --json --steps 20").json["estimated"] == ["guarantee", "ceiling"]


def test_a_bias_that_hurts_is_named(olg, write):
    nx.write_edgelist(communities([90, 90], [[0.5, 0.03], [0.03, 0.5]]), "g.edges")
    write("g.labels", "".join(f"{vertex},{vertex >= 90}\n" for vertex in range(180)))
    assert "the bias is hurting 1-Proj: try --bias 0" in olg("run g.edges --bias 1").err
    assert olg("run g.edges --json --bias 0").json["mistakes"] < 20
