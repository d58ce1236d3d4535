"""Which solver a graph gets, what each is accurate to, and what becomes of a factor."""

import os
import threading
from functools import partial
from unittest.mock import patch

import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel, new_loop
from made_up import expander, random_graph
from numpy.testing import assert_allclose
from solvers import solver_of, solving_by

from tui_olg import Graph, InputError
from tui_olg.base.threads import THREADS
from tui_olg.graph.edits import Link
from tui_olg.kernel import direct, iterative, relinked, solved_rows, solver_choice, sweeps
from tui_olg.kernel import kernel as kernel_module
from tui_olg.kernel.kernel import Kernels
from tui_olg.kernel.kernel_options import PLAIN, KernelOptions
from tui_olg.kernel.solver_choice import Demand
from tui_olg.learning import structure
from tui_olg.learning.trial import Move
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration, TrialPlan
from tui_olg.session.settings import Settings


def knit(size):
    return Graph.from_networkx(expander(size))


def test_a_factor_is_made_once_the_work_pays_for_it():
    kernels = Kernels(knit(1500))
    found = kernels(PLAIN)
    few = found.covariance_for(Demand(solves=2))
    assert few.inverse.core.iterations
    assert found.covariance_for(Demand(solves=3)) is few
    many = found.covariance_for(Demand(trials=5000))
    assert solver_of(many.inverse) == "dense"
    assert found.covariance_for(Demand(solves=2)) is many
    assert_allclose(few.column(9), many.column(9), atol=1e-12)


def explored(**settings):
    """On a graph whose factor is worth neither a few trials nor a look at the scores."""
    graph = knit(1500)
    labels = {name: str(place % 2) for place, name in enumerate(graph.names)}
    session = Exploration(TrialPlan.of(Dataset(graph, labels=labels), Settings(**settings)))
    session.catch_up().scores()
    return session


@pytest.mark.parametrize("settings", [{"learner": "mni"}, {"order": "adversary"}], ids=str)
def test_a_long_run_gets_its_factor_before_it_solves_for_a_trial(settings, solved, monkeypatch):
    monkeypatch.setattr(kernel_module, "STEPPING", Demand(solves=2))
    monkeypatch.setattr(structure, "READOUTS", Demand(solves=2))
    session = explored(**settings)
    assert not session.setup.kernel.covariance.inverse.direct
    session.upcoming()
    solved.clear()
    session.go_to(300 if "order" in settings else 1500)
    session.catch_up()
    assert session.setup.kernel.covariance.inverse.direct
    assert not solved


def test_an_estimated_diagonal_gives_way_to_the_exact_one():
    found = Kernels(knit(1500))(PLAIN)
    estimate = found.covariance_for(Demand(solves=2)).diagonal()
    assert not estimate.exact and found.exact_diagonal
    assert 0 < np.abs(found.diagonal / estimate.values - 1).max() < 0.3


@pytest.mark.parametrize("ridge", [1e-16, 1e-30])
def test_a_solver_that_fails_its_check_is_not_used(ridge, monkeypatch):
    """Kᵢᵢ is then about 1/(n·ridge), which the approximate factor misses altogether."""
    monkeypatch.setattr(iterative, "TRIAL_ITERATIONS", 0)
    graph, options = (
        Graph.from_sparse(nx.to_scipy_sparse_array(nx.grid_graph([12] * 3))),
        KernelOptions(ridge=ridge),
    )
    few = Demand(solves=1)
    variance = Kernels(graph)(options).covariance_for(few).variance(0)
    assert variance == pytest.approx(1 / (12**3 * ridge))
    monkeypatch.setattr(solver_choice, "fits", lambda size: False)
    with pytest.raises(InputError, match="ridge is too small"):
        Kernels(graph)(options).covariance_for(few)


def test_digits_come_before_speed():
    graph = nx.disjoint_union(*(expander(500, seed=seed) for seed in (0, 1)))
    nx.set_edge_attributes(graph, 1e6 / 3, "weight")
    graph.add_edge(0, 500, weight=1e-6)
    inverse = Kernels(Graph.from_networkx(graph)).inverse(PLAIN, Demand(solves=1))
    assert solver_of(inverse) == "dense"


@pytest.mark.parametrize("trial_iterations", [56, 0], ids=["diagonal", "approximate factor"])
@pytest.mark.parametrize("options", [*OPTIONS, KernelOptions(ridge=1e-4)], ids=str)
@solving_by("iterative")
def test_a_block_from_half_the_iterations_has_every_digit(options, trial_iterations, monkeypatch):
    monkeypatch.setattr(iterative, "TRIAL_ITERATIONS", trial_iterations)
    graph, rows = random_graph(0, 300), np.arange(0, 300, 13)
    covariance = Kernels(graph)(options).covariance
    assert bool(covariance.inverse.core.iterations) == bool(trial_iterations)
    expected = kernel(graph, options)[np.ix_(rows, rows)]
    assert_allclose(covariance.block(rows, len(rows)), expected, rtol=1e-10, atol=1e-11)
    assert covariance.variance(13) == pytest.approx(expected[1, 1], rel=1e-10)


@pytest.mark.parametrize("decades", [0, 3])
@pytest.mark.parametrize("swept_rounds", [3, 1], ids=["refined", "finished in double precision"])
@solving_by("iterative")
def test_sweeps_over_many_bands_keep_every_digit(swept_rounds, decades, monkeypatch):
    monkeypatch.setattr(sweeps, "BAND_ENTRIES", 100)
    monkeypatch.setattr(iterative, "MOST_SWEPT_ROUNDS", swept_rounds)
    monkeypatch.setattr(iterative, "TRIAL_ITERATIONS", 500)
    graph, rows = random_graph(0, 300, decades=decades), np.arange(0, 300, 13)
    covariance, expected = Kernels(graph)(PLAIN).covariance, kernel(graph, PLAIN)
    assert len(covariance.inverse.core._bands) > 4
    close = partial(assert_allclose, rtol=0, atol=1e-10 * expected.max())
    close(covariance.columns(rows), expected[:, rows])
    close(covariance.square(rows), expected[np.ix_(rows, rows)])


@pytest.fixture
def solved(monkeypatch):
    """How many columns conjugate gradients have solved for, one number for each call."""
    widths, refined = [], iterative.IterativeSolver._refined

    def counting(self, target, *more):
        widths.append(target.shape[1])
        return refined(self, target, *more)

    monkeypatch.setattr(iterative.IterativeSolver, "_refined", counting)
    return widths


@solving_by("iterative")
def test_a_vertex_is_solved_for_once_while_there_is_room(solved, monkeypatch):
    monkeypatch.setattr(solved_rows, "MOST_ROWS", 30)
    graph = knit(300)
    covariance, expected = Kernels(graph)(PLAIN).covariance, kernel(graph, PLAIN)
    for rows, width, solves in [
        (range(20), 20, 20),
        ([7, 3, 7, 11], 4, 0),
        (range(28), 8, 8),
        (range(20, 40), 20, 20),
        (range(40), 5, 5),
        (range(28), 28, 0),
    ]:
        solved.clear()
        block = covariance.block(np.array(rows), width)
        assert_allclose(block, expected[np.ix_(rows, rows[-width:])], atol=1e-10)
        assert sum(solved) == solves


@solving_by("iterative")
def test_a_sum_of_solved_columns_takes_one_round_of_sweeps_and_any_other_two():
    graph, amounts = knit(300), np.array([[1.0, 0], [-2, 0], [0.5, 3]])
    covariance, expected = Kernels(graph)(PLAIN).covariance, kernel(graph, PLAIN)
    covariance.square(np.arange(20))
    for vertices, rounds in ([3, 9, 14], 1), ([3, 9, 99], 2):
        spying = patch.object(
            sweeps.Sweeps, "solve", autospec=True, side_effect=sweeps.Sweeps.solve
        )
        with spying as solve:
            found = covariance.combine(np.array(vertices), amounts)
        assert solve.call_count == rounds * amounts.shape[1]
        assert_allclose(found, expected[:, vertices] @ amounts, atol=1e-10)


def edited(kernels, *links):
    found = Kernels(kernels.graph.relinked(Link(str(a), str(b), w) for a, b, w in links))
    found.unedited = kernels
    return found


@pytest.mark.parametrize("solver", ["dense", "iterative"], indirect=True)
@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_an_edit_updates_the_kernel_in_place_of_a_new_solver(options, solver, monkeypatch):
    monkeypatch.setattr(relinked, "WORTH_UPDATING", 0)
    before, rows = Kernels(knit(100)), np.arange(0, 100, 7)
    core = before.inverse(options).core
    hub, (neighbours, _) = before.graph.hubs().argmax(), before.graph.neighbours(7)
    after = edited(before, (7, neighbours[0], 0), (7, neighbours[1], 2.5), (hub, 50, 1), (14, 3, 1))
    covariance, expected = after(options).covariance, kernel(after.graph, options)
    assert covariance.inverse.core is core
    assert_allclose(covariance.columns(rows), expected[:, rows], atol=1e-10)
    assert_allclose(covariance.square(rows), expected[np.ix_(rows, rows)], atol=1e-10)
    if solver == "dense":
        assert_allclose(covariance.diagonal().values, expected.diagonal(), rtol=1e-10)
        afresh = Kernels(after.graph).inverse(options)
        assert_allclose(covariance.inverse.selected()[1].values, afresh.selected()[1].values)


@pytest.mark.parametrize("weight", [1e-12, 1e12])
def test_an_edit_that_would_lose_digits_gets_a_new_solver(weight, monkeypatch):
    monkeypatch.setattr(relinked, "WORTH_UPDATING", 0)
    before = Kernels(Graph.from_networkx(nx.barbell_graph(5, 0)))
    core = before.inverse(PLAIN).core
    assert edited(before, (4, 5, 2)).inverse(PLAIN).core is core
    assert edited(before, (4, 5, weight)).inverse(PLAIN).core is not core


@pytest.mark.parametrize("learner", ["1-proj", "mni", "c-proj"])
def test_a_pass_scores_alike_with_a_factor_and_without(learner):
    graph, random = knit(600), np.random.default_rng(0)
    moves = [Move(int(vertex), int(random.integers(2))) for vertex in random.permutation(600)]
    scores = []
    for solver in ("dense", "iterative"):
        loop = new_loop(graph, learner, KernelOptions(bias=0.1))
        with solving_by(solver):
            loop.play(moves)
        scores.append([outcome.score for outcome in loop.outcomes])
    assert_allclose(*scores, atol=1e-10)


@pytest.mark.parametrize("solver", ["dense", "sparse", "iterative"], indirect=True)
def test_threads_change_no_digit(solver, monkeypatch):
    monkeypatch.setattr(direct, "STRIP", 16)
    blocks = []
    for threads in "13":
        monkeypatch.setenv(THREADS, threads)
        blocks.append(Kernels(knit(300))(PLAIN).covariance.block(np.arange(70), 70))
    assert (blocks[0] == blocks[1]).all()


def test_a_factor_is_made_and_dropped_on_one_thread_that_outlives_it():
    events = []

    class Factor:
        def __init__(self):
            events.append(threading.current_thread())

        def __del__(self):
            events.append(threading.current_thread())

    kept = direct.LazyFactor(Factor)
    assert kept.factor is kept.factor
    (home,) = events
    assert home is not threading.current_thread() and home.is_alive()
    del kept
    assert events == [home, home] and not home.is_alive()


@solving_by("sparse")
def test_a_factor_goes_with_its_kernels_and_waits_for_no_collector():
    before = set(threading.enumerate())
    kernels = Kernels(knit(100))
    kernels(PLAIN).diagonal_at(0)
    (home,) = set(threading.enumerate()) - before
    del kernels
    assert not home.is_alive()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@solving_by("sparse")
def test_a_factor_serves_both_sides_of_a_fork():
    graph = knit(100)
    covariance, expected = Kernels(graph)(PLAIN).covariance, kernel(graph, PLAIN)[3]
    if not (child := os.fork()):
        try:
            os._exit(0 if np.allclose(covariance.column(3), expected) else 1)
        finally:
            os._exit(2)
    assert_allclose(covariance.column(3), expected, atol=1e-12)
    assert os.waitpid(child, 0)[1] == 0
