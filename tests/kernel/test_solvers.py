"""Which solver a graph gets, what each is accurate to, and what becomes of a factor."""

import os
import threading

import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel, new_loop
from made_up import expander, random_graph
from numpy.testing import assert_allclose
from solvers import solver_of, solving_by

from tui_olg import Graph, InputError
from tui_olg.base.threads import THREADS
from tui_olg.kernel import direct, iterative, solver_choice
from tui_olg.kernel.kernel import Kernels
from tui_olg.kernel.kernel_options import PLAIN, KernelOptions
from tui_olg.kernel.solver_choice import Demand
from tui_olg.learning.trial import Move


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


def test_an_estimated_diagonal_gives_way_to_the_exact_one():
    found = Kernels(knit(1500))(PLAIN)
    estimate = found.covariance_for(Demand(solves=2)).diagonal()
    assert not estimate.exact and found.exact_diagonal
    assert 0 < np.abs(found.diagonal / estimate.values - 1).max() < 0.3


@pytest.mark.parametrize("ridge", [1e-16, 1e-30])
def test_a_solver_that_fails_its_check_is_not_used(ridge, monkeypatch):
    """Kᵢᵢ is then about 1/(n·ridge), which conjugate gradients miss altogether."""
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
