"""Three ways to spread values from some vertices over the links, as `blend` does again and again.

S = D^-½ A D^-½, and P is diagonal, with 1/noise at the given vertices. The solves are rough.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse
from scipy.sparse import csgraph

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.base.threads import share_out
from tui_olg.graph.graph import Graph
from tui_olg.kernel.conjugate_gradients import conjugate_gradients
from tui_olg.kernel.elimination import independent_set
from tui_olg.kernel.gaussian_field import CACHE_LINE, NOISE, RIDGE

TWO_HOP_RIDGE, NEIGHBOURHOOD_RIDGE = 0.05, 0.003
SMALL = 3_000  # vertices, up to which time is no matter
ROUGH, ROUGHER, TIGHTEST = 1e-3, 1e-2, 1e-10  # tolerances; the second is for graphs not small
FADING = 0.25  # the most by which the logarithm of a mean falls in a step along a path
FEW_COLUMNS = 4  # on a graph that is not small, scipy multiplies these quicker one by one
WORTH_THREADS = 50_000  # vertices × the columns solved together

Operator = Callable[[Floats], Floats]


class Spreader:
    """Its methods take a column of `values` for each class, and give a row for each.

    The rows are of the vertices `at`. Values have the `precision` that it was made for.

    Inside, the vertices are numbered anew: the inner ones, and then the outer, of which no two are
    linked. Each kind comes in order of degree, which makes a product up to three times as quick.
    """

    def __init__(self, graph: Graph, precision: DTypeLike) -> None:
        self._precision, self._size = np.dtype(precision), len(graph)
        is_outer = independent_set(graph.walk, np.random.RandomState(0).random(len(graph)))
        order = np.lexsort((-np.diff(graph.walk.indptr), is_outer))
        self._places = np.argsort(order)
        walk = graph.walk[order][:, order]
        walk.sort_indices()
        self._walk = walk.astype(self._precision)
        self._inner = inner = int((~is_outer).sum())
        self._to_inner, self._to_outer = self._walk[:inner], self._walk[inner:, :inner]
        squares = self._walk.power(2)
        self._returns, self._returns_by_outer = (
            squares.sum(axis=1)[:, None],
            squares[:inner, inner:],
        )

        bias = 0.1 * (len(graph) * graph.root_degrees[order] / max(1, 2 * graph.edge_count)) ** 2
        lengths = np.sqrt(3 * walk.power(2).sum(axis=1) + bias)
        self._unit_mean = (sparse.diags_array(1 / lengths) @ walk).astype(self._precision)
        self._rough = ROUGH if len(graph) <= SMALL else ROUGHER
        self.depth = _depth(graph)
        self._tight = max(TIGHTEST, ROUGH * np.exp(-FADING * self.depth))

    def tolerance(self, given: int) -> float:
        """With few labels, distant means are tiny, and only a tight tolerance gets them right."""
        return float(np.clip((2 * given / self._size) ** 4, self._tight, self._rough))

    def means(self, vertices: Ints, values: Floats, at: Ints | slice) -> Floats:
        """((1 + ridge)·I − S + P)⁻¹·P·values, which are `gp`'s without features.

        The outer vertices are eliminated, which shortens the vectors and halves the iterations.
        """
        given, inner = self._places[vertices], self._inner
        pivots, tolerance = self._pivots(given, RIDGE), self.tolerance(len(given))
        outer_shares = 1 / pivots[inner:]
        fed_back = self._returns_by_outer @ outer_shares

        def solve(values: Floats) -> Floats:
            whole = self._placed(given, values)
            own = outer_shares * whole[inner:]
            sides, whole[:inner], whole[inner:] = whole[:inner].copy(), 0, own
            sides += self._to_inner @ whole

            def product(block: Floats) -> Floats:
                whole[:inner] = block
                np.multiply(outer_shares, self._to_outer @ block, out=whole[inner:])
                return np.asarray(pivots[:inner] * block - self._to_inner @ whole)

            found = _solved(product, sides, pivots[:inner] - fed_back, tolerance)
            return np.vstack([found, own + outer_shares * (self._to_outer @ found)])

        return self._by_parts(solve, values / NOISE, at)

    def even_means(self, vertices: Ints, values: Floats, at: Ints | slice) -> Floats:
        """The same under the mean of (r·I − S)⁻¹ and (r·I + S)⁻¹, which counts only even walks.

        That is the inverse of r·I − S²/r, for r = 1 + ridge.
        """
        given, grown = self._places[vertices], 1 + TWO_HOP_RIDGE
        pivots = self._pivots(given, TWO_HOP_RIDGE)
        diagonal = pivots - self._returns / grown

        def product(block: Floats) -> Floats:
            return np.asarray(pivots * block - self._walk @ (self._walk @ block) / grown)

        def solve(values: Floats) -> Floats:
            return _solved(product, self._placed(given, values), diagonal, self._rough)

        return self._by_parts(solve, values / NOISE, at)

    def neighbourhood(self, vertices: Ints, values: Floats, at: Ints | slice) -> Floats:
        """Bu, for the u that minimises uᵀ(1.003·I − S)u + ‖(Bu)[vertices] − values‖²/noise.

        B is S with its rows scaled alike, so a vertex stands for the mean of its neighbours. This
        is MNI on N-Proj's kernel, in a form that needs no factor.
        """
        by_place = np.argsort(self._places[vertices])
        seen = self._unit_mean[self._places[vertices[by_place]]] * NOISE**-0.5
        spread, grown = seen.T, 1 + NEIGHBOURHOOD_RIDGE
        diagonal = grown + seen.power(2).sum(axis=0)[:, None]

        def product(block: Floats) -> Floats:
            found: Floats = spread @ (seen @ block)
            found -= self._walk @ block
            found += grown * block
            return found

        def solve(values: Floats) -> Floats:
            u = _solved(product, spread @ values, diagonal, self._rough)
            return np.asarray(self._unit_mean @ u)

        return self._by_parts(solve, values[by_place] / NOISE**0.5, at)

    def _pivots(self, given: Ints, ridge: float) -> Floats:
        pivots = np.full((self._size, 1), 1 + ridge, self._precision)
        pivots[given] += 1 / NOISE
        return pivots

    def _placed(self, given: Ints, values: Floats) -> Floats:
        placed = np.zeros((self._size, values.shape[1]), self._precision)
        placed[given] = values
        return placed

    def _by_parts(self, solve: Operator, values: Floats, at: Ints | slice) -> Floats:
        """A few columns at a time, each of length 1, so that one tolerance suits them all."""
        places, lengths = self._places[at], np.sqrt(np.einsum("ik,ik->k", values, values))
        found = np.zeros((len(lengths), len(places)), self._precision)
        needed = np.flatnonzero(lengths)
        one_by_one = len(needed) <= FEW_COLUMNS and self._size > SMALL
        width = 1 if one_by_one else CACHE_LINE // self._precision.itemsize
        parts = [needed[start : start + width] for start in range(0, len(needed), width)]

        def solve_part(part: Ints) -> None:
            units = values.take(part, axis=1) / lengths[part]
            found[part] = (solve(units).take(places, axis=0) * lengths[part]).T

        worth_threads = self._size * width >= WORTH_THREADS
        share_out(solve_part, parts, lambda: ("solving", None), worth_threads)
        return found


def _solved(product: Operator, sides: Floats, diagonal: Floats, tolerance: float) -> Floats:
    report("solving")
    shares = 1 / diagonal
    return conjugate_gradients(product, sides, tolerance, precondition=shares.__mul__).found


def _depth(graph: Graph) -> float:
    """The most steps from a vertex to the hub of its component."""
    hubs = np.flatnonzero(graph.hubs())
    return float(
        csgraph.dijkstra(graph.adjacency, True, hubs, unweighted=True, min_only=True).max()
    )
