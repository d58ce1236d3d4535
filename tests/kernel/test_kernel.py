from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel, laplacian
from made_up import expander, random_graph, scale_free
from numpy.testing import assert_allclose
from solvers import SOLVERS, solver_of, solving_by

from tui_olg import Graph, InputError
from tui_olg.base import memory
from tui_olg.kernel import solver_choice
from tui_olg.kernel.extremes import algebraic_connectivity
from tui_olg.kernel.interpolant import Conditioned
from tui_olg.kernel.kernel import Kernels
from tui_olg.kernel.kernel_options import PLAIN, KernelOptions

N = 300


def from_resistances(resistances):
    """L⁺ = −½ P R P."""
    centred = resistances - resistances.mean(axis=0)
    return -(centred - centred.mean(axis=1, keepdims=True)) / 2


def closed_forms():
    gaps = np.abs(np.subtract.outer(np.arange(N), np.arange(N)))
    leaf = np.arange(N) > 0
    yield "path", nx.path_graph(N), gaps, 2 - 2 * np.cos(np.pi / N)
    yield "cycle", nx.cycle_graph(N), gaps * (N - gaps) / N, 2 - 2 * np.cos(2 * np.pi / N)
    yield "star", nx.star_graph(N - 1), (gaps > 0) * np.add.outer(1.0 * leaf, leaf), 1
    yield "clique", nx.complete_graph(N), (gaps > 0) * 2 / N, N


def everything(found):
    return found.covariance.columns(np.arange(len(found.graph)))


def test_the_worked_path():
    kernels = Kernels(Graph.from_networkx(nx.path_graph("abcd")))
    eighths = [[7, 1, -3, -5], [1, 3, -1, -3], [-3, -1, 3, 1], [-5, -3, 1, 7]]
    assert_allclose(8 * everything(kernels(PLAIN)), eighths, atol=1e-14)
    assert algebraic_connectivity(kernels).value == pytest.approx(2 - 2**0.5, rel=1e-14)


@pytest.mark.parametrize("solver", [None, *SOLVERS], indirect=True)
@pytest.mark.parametrize("form", list(closed_forms()), ids=lambda form: form[0])
def test_closed_forms(form, solver):
    _, graph, resistances, lambda2 = form
    kernels, expected = Kernels(Graph.from_networkx(graph)), from_resistances(resistances)
    found, some = kernels(PLAIN), np.array([0, 1, N // 2, N - 1])
    assert_allclose(found.covariance.columns(some), expected[:, some], atol=1e-10 * expected.max())
    if found.exact_diagonal:
        assert_allclose(found.diagonal, expected.diagonal(), rtol=1e-9)
    assert algebraic_connectivity(kernels)[:2] == (pytest.approx(lambda2, rel=1e-8), True)


@pytest.mark.parametrize("solver", SOLVERS, indirect=True)
@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize(
    "graph",
    [random_graph(1, 90), Graph.from_networkx(expander(90, 2))],
    ids=["weighted", "regular"],
)
def test_every_solver_gives_every_kernel(graph, options, solver):
    found, expected = Kernels(graph)(options), kernel(graph, options)
    assert solver_of(found.covariance.inverse) == solver
    assert_allclose(everything(found), expected, atol=1e-9)
    rows = np.array([5, 80, 17, 3, 44, 61])
    assert_allclose(found.covariance.block(rows, 4), expected[np.ix_(rows, rows[-4:])], atol=1e-9)
    assert found.diagonal_at(7) == pytest.approx(expected[7, 7])
    errors = found.diagonal / expected.diagonal() - 1
    assert found.exact_diagonal == (solver != "iterative")
    assert np.sqrt(np.mean(errors**2)) < (1e-12 if found.exact_diagonal else 0.15)


@pytest.mark.parametrize("solver", SOLVERS, indirect=True)
@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_conditioning_matches_the_dense_formulas(options, solver):
    graph = random_graph(2, 60)
    k, given, others = kernel(graph, options), np.arange(0, 60, 4), np.arange(1, 60, 2)
    values = np.random.default_rng(0).choice([-1.0, 1.0], (len(given), 3))
    conditioned = Conditioned(Kernels(graph)(options), given)
    weights = np.linalg.solve(k[np.ix_(given, given)], k[given])
    g, norms_sq = conditioned.interpolate(values)
    assert_allclose(g, weights.T @ values, atol=1e-8)
    assert_allclose(
        norms_sq, (values.T @ np.linalg.solve(k[np.ix_(given, given)], values)).diagonal()
    )
    covariance = (k - k[:, given] @ weights)[np.ix_(others, others)]
    assert_allclose(conditioned.covariance.columns(others)[others], covariance, atol=1e-8)
    assert_allclose(conditioned.weights(np.eye(60)[1]), weights[:, 1], atol=1e-8)


def exact_diagonal(graph):
    """L⁺'s diagonal in rational arithmetic."""
    size = len(graph)
    weights = np.vectorize(Fraction, otypes=[object])(graph.adjacency.toarray())
    table = np.hstack(
        [np.diag(weights.sum(axis=1)) - weights + Fraction(1, size), np.eye(size, dtype=int)]
    )
    for row in range(size):
        table[row] /= table[row, row]
        others = np.arange(size) != row
        table[others] -= np.outer(table[others, row], table[row])
    return [float(table[row, size + row] - Fraction(1, size)) for row in range(size)]


@pytest.mark.parametrize("solver", [None, "dense"], indirect=True)
@pytest.mark.parametrize("seed", range(3))
def test_weights_from_a_millionth_to_a_million_keep_their_digits(seed, solver):
    graph = random_graph(seed, 14, decades=6)
    assert_allclose(Kernels(graph)(PLAIN).diagonal, exact_diagonal(graph), rtol=1e-12)


def test_a_long_path_of_wild_weights_has_its_resistance():
    weights = 10 ** np.random.default_rng(0).uniform(-6, 6, 19_999)
    graph = nx.Graph((at, at + 1, {"weight": weight}) for at, weight in enumerate(weights))
    covariance = Kernels(Graph.from_networkx(graph))(PLAIN).covariance
    potentials = covariance.column(0) - covariance.column(19_999)
    assert potentials[0] - potentials[-1] == pytest.approx((1 / weights).sum(), rel=1e-12)


@pytest.mark.parametrize("solver", ["sparse", "iterative"], indirect=True)
def test_the_other_solvers_stay_close_on_wild_weights_or_say_so(solver):
    graph = random_graph(3, 200, decades=6)
    with solving_by("dense"):
        exact = Kernels(graph)(PLAIN).diagonal
    found = Kernels(graph)(PLAIN)
    for vertex in (0, 50, 199):
        tolerance = 1e-2 if found.rounded else 1e-7
        assert found.diagonal_at(vertex) == pytest.approx(exact[vertex], rel=tolerance)


def test_a_mesh_goes_to_the_sparse_solver_and_matches_its_spectrum():
    side = 130
    kernels = Kernels(Graph.from_sparse(nx.to_scipy_sparse_array(nx.grid_2d_graph(side, side))))
    modes = np.arange(side)
    values = 2 - 2 * np.cos(np.pi * modes / side)
    squares = np.cos(np.pi * np.outer(modes + 0.5, modes) / side) ** 2
    squares /= squares.sum(axis=0)
    sums = np.add.outer(values, values)
    sums[0, 0] = np.inf
    assert solver_of(kernels(PLAIN).covariance.inverse) == "sparse"
    assert_allclose(kernels(PLAIN).diagonal, (squares @ (1 / sums) @ squares.T).ravel(), rtol=1e-9)
    assert algebraic_connectivity(kernels).value == pytest.approx(values[1], rel=1e-9)


def test_a_ridge_so_large_that_the_factor_underflows():
    graph, options = Graph.from_networkx(nx.grid_2d_graph(20, 20)), KernelOptions(ridge=1e40)
    with solving_by("sparse"):
        assert_allclose(Kernels(graph)(options).diagonal, 1e-40, rtol=1e-12)


def test_a_core_too_large_to_factorise_is_solved_iteratively(monkeypatch):
    monkeypatch.setattr(solver_choice, "ALWAYS_DENSE", 10)
    monkeypatch.setattr(solver_choice, "fits", lambda size: False)
    graph = Graph.from_networkx(scale_free(500, 3))
    kernels = Kernels(graph)
    assert not kernels(PLAIN).exact_diagonal
    lambda2 = np.linalg.eigvalsh(laplacian(graph))[1]
    assert algebraic_connectivity(kernels)[:2] == (pytest.approx(lambda2, rel=1e-9), True)


def test_work_that_would_not_fit_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(memory, "ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "available_bytes", lambda: 100)
    with pytest.raises(InputError, match=r"needs about .* GB of memory.*smaller --component"):
        Kernels(random_graph(0))(PLAIN).diagonal_at(0)


def test_a_ridge_serves_a_graph_in_pieces():
    graph = nx.disjoint_union(nx.path_graph(3), nx.path_graph(1))
    kernels = Kernels(Graph.from_networkx(graph))
    with pytest.raises(InputError, match="--ridge"):
        kernels(PLAIN)
    assert kernels(KernelOptions(ridge=0.5, normalized=True)).diagonal[3] == 2
    assert algebraic_connectivity(kernels).value == 0


@pytest.mark.parametrize("solver", SOLVERS, indirect=True)
def test_a_solver_that_has_lost_digits_knows_it(solver):
    graph = nx.disjoint_union(expander(300), nx.cycle_graph(300))
    nx.set_edge_attributes(graph, 1e6 / 3, "weight")
    graph.add_edge(0, 300, weight=1e-6)
    found = Kernels(Graph.from_networkx(graph))(PLAIN)
    assert found.rounded == (solver != "dense") != found.exact_diagonal
