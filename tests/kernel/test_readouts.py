"""λ₂'s vector, max Kᵢᵢ and the edges' resistances, with a factor and without."""

import weakref
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel, laplacian
from made_up import expander, random_graph, scale_free
from numpy.testing import assert_allclose
from solvers import solving_by

from tui_olg import Graph, InputError
from tui_olg.kernel import inverse, solver_choice
from tui_olg.kernel.kernel_options import PLAIN, KernelOptions
from tui_olg.learning import structure
from tui_olg.learning.structure import Structure


def true_resistances(graph):
    k = np.linalg.pinv(laplacian(graph), hermitian=True)
    lower, upper, _ = graph.edges
    return k[lower, lower] + k[upper, upper] - 2 * k[lower, upper]


def rational_resistances(graph):
    size = len(graph) - 1
    weights = np.vectorize(Fraction, otypes=[object])(graph.adjacency.toarray())
    grounded = (np.diag(weights.sum(axis=1)) - weights)[:size, :size]
    table = np.hstack([grounded, np.eye(size, dtype=int)])
    for row in range(size):
        table[row] /= table[row, row]
        others = np.arange(size) != row
        table[others] -= np.outer(table[others, row], table[row])
    z = np.zeros((size + 1, size + 1), dtype=object)
    z[:size, :size] = table[:, size:]
    lower, upper, _ = graph.edges
    return (z[lower, lower] + z[upper, upper] - 2 * z[lower, upper]).astype(float)


def in_pieces():
    parts = [nx.karate_club_graph(), nx.path_graph(2), nx.empty_graph(1), nx.wheel_graph(40)]
    return Graph.from_networkx(nx.disjoint_union_all(parts))


def with_tails():
    graph = scale_free(400, 4)
    for root, length in ((7, 3), (200, 4), (399, 2)):
        nx.add_path(graph, [root, *range(len(graph), len(graph) + length)])
    graph.add_edge(405, len(graph))  # a twin of the longest tail's end
    return Graph.from_networkx(graph)


@pytest.mark.parametrize("solver", [None, "dense", "sparse"], indirect=True)
@pytest.mark.parametrize("graph", [random_graph(0, 400), in_pieces()], ids=["weighted", "pieces"])
def test_resistances_are_exact_with_a_factor(graph, solver):
    values, exact = Structure(graph).resistances
    assert exact
    assert_allclose(values, true_resistances(graph), rtol=1e-9)


@pytest.mark.parametrize("solver", [None, "dense"], indirect=True)
@pytest.mark.parametrize("seed", range(3))
def test_resistances_keep_their_digits_under_wild_weights(seed, solver):
    graph = random_graph(seed, 14, decades=9)
    values, exact = Structure(graph).resistances
    assert exact
    assert_allclose(values, rational_resistances(graph), rtol=1e-9)


def test_resistances_that_have_cancelled_say_so(monkeypatch):
    graph = nx.barbell_graph(5, 0)
    nx.set_edge_attributes(graph, 1e6, "weight")
    graph.edges[4, 5]["weight"] = 1e-6
    values, exact = Structure(Graph.from_networkx(graph)).resistances
    assert exact and sorted(values) == pytest.approx([0.4e-6] * 20 + [1e6], rel=1e-12, abs=0)
    monkeypatch.setattr(inverse, "LARGEST_BY_ROWS", 0)
    values, exact = Structure(Graph.from_networkx(graph)).resistances
    assert not exact and (values > 0).all()


@pytest.mark.parametrize("graph", [random_graph(0, 400), in_pieces()], ids=["weighted", "pieces"])
@solving_by("iterative")
def test_estimated_resistances_are_close_and_add_up(graph):
    values, exact = Structure(graph).resistances
    assert not exact
    assert np.sqrt(np.mean((values / true_resistances(graph) - 1) ** 2)) < 0.15
    assert graph.edges[2] @ values == pytest.approx(len(graph) - graph.component_count, rel=0.01)


@pytest.mark.parametrize(
    ("solver", "tolerance"), [("dense", 1e-10), ("iterative", 0.03)], indirect=["solver"]
)
def test_the_typical_diagonal(solver, tolerance):
    graph = with_tails()
    expected = 1 / np.mean(1 / kernel(graph, PLAIN).diagonal())
    diagonal, exact = Structure(graph).diagonal(PLAIN)
    assert (1 / np.mean(1 / diagonal), exact) == (
        pytest.approx(expected, rel=tolerance),
        solver == "dense",
    )


@pytest.mark.parametrize("solver", ["dense", "iterative"], indirect=True)
@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_the_peak_needs_no_factor_where_tails_stand_out(options, solver):
    graph = with_tails()
    diagonal = kernel(graph, options).diagonal()
    peak = Structure(graph).peak(options)
    assert peak.exact == (solver == "dense" or not options.ridge)
    assert peak.value == pytest.approx(diagonal[peak.vertex], rel=1e-10)
    if peak.exact:
        assert peak.vertex == np.isclose(diagonal, diagonal.max(), rtol=1e-9, atol=0).argmax()


@solving_by("iterative")
def test_a_peak_is_called_exact_only_if_it_is_the_largest():
    graphs = [random_graph(seed, 150, decades=seed / 4) for seed in range(10)]
    graphs.append(Graph.from_networkx(expander(300)))
    peaks = [Structure(graph).peak(PLAIN) for graph in graphs]
    assert peaks[-2].exact and not peaks[-1].exact
    for graph, peak in zip(graphs, peaks, strict=True):
        largest = kernel(graph, PLAIN).diagonal().max()
        assert peak.value == pytest.approx(largest, rel=1e-9 if peak.exact else 0.1)


@pytest.mark.parametrize("solver", ["dense", "sparse", "iterative"], indirect=True)
@pytest.mark.parametrize("size", [30, 200])
def test_the_fiedler_vector_has_one_sign(size, solver):
    graph = Graph.from_networkx(nx.path_graph(size))
    wave = np.cos(np.pi * (np.arange(size) + 0.5) / size)
    assert_allclose(Structure(graph).lambda2.vector, wave * (2 / size) ** 0.5, atol=1e-6)


def test_in_pieces_the_fiedler_vector_parts_the_largest_from_the_rest():
    graph = in_pieces()
    value, exact, vector = Structure(graph).lambda2
    assert (value, exact) == (0, True)
    assert_allclose(
        [vector.sum(), vector @ vector, vector @ laplacian(graph) @ vector], [0, 1, 0], atol=1e-12
    )


def test_readouts_side_by_side_are_those_taken_one_by_one():
    graph, options = with_tails(), KernelOptions(bias=1)
    together, apart = Structure(graph), Structure(graph)
    together.start_readouts(options)
    assert together.lambda2[:2] == pytest.approx(apart.lambda2[:2])
    assert (together.diameter, together.peak(options)) == (apart.diameter, apart.peak(options))
    assert_allclose(together.resistances.values, apart.resistances.values)


def test_where_memory_is_short_one_factor_goes_before_the_next_is_made(monkeypatch):
    graph = with_tails()
    expected = Structure(graph).lengths.values
    made, others_alive, make = [], [], inverse.Inverse.__init__

    def watched(self, *arguments):
        others_alive.append(sum(other() is not None for other in made))
        made.append(weakref.ref(self))
        make(self, *arguments)

    monkeypatch.setattr(inverse.Inverse, "__init__", watched)
    monkeypatch.setattr(structure, "fits", lambda size: False)
    short = Structure(graph)
    short.start_readouts(PLAIN)
    assert_allclose(short.resistances.values, true_resistances(graph))
    assert_allclose(short.lengths.values, expected)
    assert others_alive == [0, 0]


def test_exact_pays_for_a_factor_or_says_that_none_fits(monkeypatch):
    graph = Graph.from_networkx(expander(300))
    monkeypatch.setattr(solver_choice, "ALWAYS_DENSE", 10)
    monkeypatch.setattr(solver_choice, "SECONDS_A_BYTE", 1.0)
    monkeypatch.setattr(solver_choice, "iterative_cost", lambda *_: solver_choice.Cost(0))
    assert not Structure(graph).peak(PLAIN).exact
    exact = Structure(graph, exact=True)
    assert exact.peak(PLAIN)[1:] == (pytest.approx(kernel(graph, PLAIN).diagonal().max()), True)
    assert exact.resistances.exact
    monkeypatch.setattr(solver_choice, "fits", lambda size: False)
    with pytest.raises(InputError, match="none fits"):
        Structure(graph, exact=True).peak(PLAIN)
