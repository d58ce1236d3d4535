"""Z = M⁻¹ for a grounded graph: set up once, then asked for products, blocks and its diagonal.

With a factor the diagonal and the edges' resistances are exact, and otherwise they are sampled.
"""

import threading
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints, Mask, concatenated_ranges
from tui_olg.base.memory import require_memory
from tui_olg.base.progress import as_part_of, holding, report
from tui_olg.base.text import counted
from tui_olg.base.threads import share_out
from tui_olg.graph.graph import Graph
from tui_olg.kernel.currents import Currents
from tui_olg.kernel.direct import DenseSolver
from tui_olg.kernel.elimination import Elimination, Network
from tui_olg.kernel.iterative import IterativeSolver
from tui_olg.kernel.potentials import CorePotentials
from tui_olg.kernel.solved_rows import SolvedRows
from tui_olg.kernel.solver_choice import EXACT_ENOUGH, LESS_MEMORY, Demand, choose, prefers_factor

BYTES_PER_EDGE = 200
PAIRS_AT_ONCE = 2_000_000
CANCELLED = 1e-6  # a resistance this far below its ends' Zᵢᵢ has kept nine digits at most
LARGEST_BY_ROWS = 3_000  # vertices of a core whose resistances are then found again
DRAWS_AT_ONCE = 16
ENTRIES_AT_ONCE = 8_000_000
EDGES_AT_ONCE = 2_048
ENTRIES_A_CALL = 10_000  # as many take as long as calling for a sparse product
TALL = 1 / 8  # the share of the vertices from which a block is cut out of whole columns
COLUMNS_AT_ONCE = 32  # of those, so that they stay in the cache


class Values(NamedTuple):
    """A number for each vertex or each edge: an estimate unless `exact`."""

    values: Floats
    exact: bool


class Inverse:
    """The inverse of L + diag(ground) with the `clamped` vertices held at zero.

    Rows and columns of clamped vertices are zero.
    """

    def __init__(self, graph: Graph, ground: Floats, clamped: Mask, demand: Demand) -> None:
        work = f"the kernel of {counted(graph.edge_count, 'edge')}"
        require_memory(BYTES_PER_EDGE * graph.edge_count, work, LESS_MEMORY)
        self.graph, self.ground, self.clamped = graph, ground, clamped
        free = np.flatnonzero(~clamped)
        grounded = ground + graph.adjacency @ clamped.astype(float)
        weights = graph.adjacency[free][:, free] if clamped.any() else graph.adjacency
        network = Network(weights, grounded[free])
        steps, self.core, self.cost, self._factor_cost = choose(network, demand)
        self._pivots, self._leaks, self._mesh = steps.pivots, steps.leaks, steps.core
        self._vertices = free[steps.order]
        # Clamped vertices all share one last position, which stays zero.
        self._position = np.full(len(clamped), len(free))
        self._position[self._vertices] = np.arange(len(free))
        self._shares = _shares_by_position(steps)
        ends = accumulate((shares.shape[0] for shares in steps.rounds), initial=0)
        rounds = [slice(start, end) for start, end in pairwise(ends)]
        self._currents = Currents(self._shares, rounds)
        received = self._shares.T.tocsr()
        self._core = slice(len(steps.pivots), len(free))
        self._downward = [(part, received[part]) for part in [*rounds[1:], self._core]]
        self._upward = [(part, self._shares[part]) for part in reversed(rounds)]
        self._selecting = threading.Lock()
        self._selected: tuple[Floats, Values] | None = None
        self.core_size = len(steps.core)
        self._solved: SolvedRows | None = None
        if isinstance(self.core, IterativeSolver):
            self._solved = SolvedRows(self.core, self.core_size)
        self._dense: CorePotentials | None = None
        if isinstance(self.core, DenseSolver):
            self._dense = CorePotentials(self.core, self._shares, rounds, self._core)
        self._latest_block: tuple[Ints, Floats] | None = None  # its columns, and Z[those, core]

    @property
    def direct(self) -> bool:
        """Whether there is a factor, and so an exact diagonal."""
        return not isinstance(self.core, IterativeSolver)

    @property
    def rounded(self) -> bool:
        """Whether the solver loses digits that would be shown."""
        return self.core.error > EXACT_ENOUGH

    def suits(self, demand: Demand) -> bool:
        """False if it has no factor, and one would pay for itself on this work."""
        return self.direct or not prefers_factor(self._factor_cost, self.cost, demand)

    def has_quick_block(self, rows: Ints, width: int) -> bool:
        """False if that block, not being square, would cost twice as much as the square one."""
        return self._solved is None or self._solved.can_serve(rows, width)

    def apply(self, currents: Floats, rough: bool = False) -> Floats:
        """Z · currents. Those that are all on the latest block's columns need no new solve."""
        if self._latest_block:
            vertices, potentials = self._latest_block
            if np.count_nonzero(amounts := currents[vertices]) == np.count_nonzero(currents):
                return self._through(currents, lambda _: (amounts.T @ potentials).T)
        if self._solved and not rough:
            return self._through(currents, partial(self._solved.solve, currents))
        return self._through(currents, lambda reduced: self.core.solve(reduced, rough))

    def precondition(self, currents: Floats) -> Floats:
        core = self.core
        solve = core.precondition if isinstance(core, IterativeSolver) else core.solve
        return self._through(currents, solve)

    def _through(self, currents: Floats, solve_core: Callable[[Floats], Floats]) -> Floats:
        values = self._carried_down(currents)
        values[: self._core.start] /= self._pivots[:, None]
        values[self._core] = solve_core(values[self._core])
        return self._carried_up(values).take(self._position, axis=0)

    def _carried_down(self, currents: Floats) -> Floats:
        """Wᵀ · currents, by position. A single trial's is one row of W."""
        values = np.zeros((len(self._vertices) + 1, currents.shape[1]))
        is_single = self.direct and currents.shape[1] == 1 and np.count_nonzero(currents) == 1
        is_small = len(self._vertices) <= ENTRIES_A_CALL  # or finding W would hold up a key
        if is_single and is_small and (whole := self._currents.whole()) is not None:
            vertex = np.abs(currents).argmax()
            row = slice(*whole.indptr[self._position[vertex] :][:2])
            values[whole.indices[row]] = whole.data[row, None] * currents[vertex]
            values[-1] = 0
            return values
        currents.take(self._vertices, axis=0, out=values[:-1], mode="clip")  # "raise" would copy
        for part, received in self._downward:
            values[part] += received @ values
        return values

    def _carried_up(self, values: Floats) -> Floats:
        """W · values. On a small graph, one product is quicker than one for each round."""
        whole = self._currents.kept
        if whole is not None and whole.nnz * values.shape[1] < ENTRIES_A_CALL * len(self._upward):
            return np.asarray(whole @ values)
        for part, shares in self._upward:
            values[part] += shares @ values
        return values

    def block(self, rows: Ints, width: int) -> Floats:
        """Z[rows, rows[-width:]], from the downward pass alone, which stays sparse.

        Row i of W = I + F + F² + … is where a unit current at i spreads, F being the shares. Then

            Z = W[:,removed] diag(1/pivots) W[:,removed]ᵀ + W[:,core] core⁻¹ W[:,core]ᵀ
        """
        if self.direct and len(rows) > max(2 * width, TALL * len(self.graph)):
            return self._tall_block(rows, width)
        units, spread = self._spread(rows)
        outer, inner = spread[:, : self._core.start], spread[:, self._core]
        block: Floats = (outer @ self._over_pivots(outer[-width:]).T).toarray()
        if self._solved:
            block += self._solved.between(rows, inner, width)
        elif isinstance(self.core, DenseSolver):
            potentials = self._core_potentials(units[-width:], spread[-width:])
            if len(np.unique(rows[-width:])) == width:
                self._latest_block = rows[-width:].copy(), potentials
            block += inner @ np.ascontiguousarray(potentials.T)
        else:
            block += self.core.between(inner, width)
        return block

    def _tall_block(self, rows: Ints, width: int) -> Floats:
        """Carrying the columns up through the rounds is then quicker than spreading every row."""
        units, spread = self._spread(rows[-width:])
        positions, columns = self._position[rows], np.empty((width, len(rows)))

        def find(start: int) -> None:
            part = slice(start, start + COLUMNS_AT_ONCE)
            outer = self._over_pivots(spread[part, : self._core.start]).tocoo()
            values = np.zeros((len(self._vertices) + 1, outer.shape[0]))
            values[outer.col, outer.row] = outer.data
            values[self._core] = self._core_potentials(units[part], spread[part]).T
            columns[part] = self._carried_up(values).take(positions, axis=0).T

        share_out(find, range(0, width, COLUMNS_AT_ONCE), lambda: ("solving", None))
        return columns.T

    def _spread(self, vertices: Ints) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Their rows of I and of W."""
        positions = self._position[vertices]
        return self._currents.units(positions), self._currents.spread(positions)

    def _over_pivots(self, outer: sparse.csr_array) -> sparse.csr_array:
        scaled = outer.copy()
        scaled.data /= self._pivots[scaled.indices]
        return scaled

    def _core_potentials(self, units: sparse.csr_array, spread: sparse.csr_array) -> Floats:
        if self._dense:
            return self._dense.of(units, spread)
        return self.core.solve(spread[:, self._core].toarray().T).T

    def selected(self) -> tuple[Floats, Values]:
        """Every Zᵢᵢ, and the effective resistance of each of `Graph.edges`. It needs a factor."""
        with holding(self._selecting, "kernel diagonal"):
            if self._selected is None:
                self._selected = self._select()
            return self._selected

    def _select(self) -> tuple[Floats, Values]:
        diagonal, above, cancelled = self._selected_in_core()
        self._select_in_rounds(diagonal, above)
        one, other = (self._position[ends] for ends in self.graph.edges[:2])
        earlier, later = np.minimum(one, other), np.maximum(one, other)
        values = diagonal[earlier]  # right as it is where the later end is clamped
        if (free := later < len(self._vertices)).any():
            values[free] = above[earlier[free], later[free]]
        return diagonal[self._position], Values(values, exact=not (self.rounded or cancelled))

    def _selected_in_core(self) -> tuple[Floats, sparse.csr_array, bool]:
        """Zᵢᵢ and R above the diagonal, with room for the rounds, and whether R has cancelled."""
        assert not isinstance(self.core, IterativeSolver)
        mesh = sparse.triu(self._mesh.weights, format="csr")
        mesh.sort_indices()
        own = np.arange(self.core_size, dtype=mesh.indices.dtype)
        rows, columns = np.repeat(own, np.diff(mesh.indptr)), mesh.indices
        found = self.core.entries(np.append(own, rows), np.append(own, columns))
        diagonal, shared = found[: len(own)], found[len(own) :]
        sums = diagonal[rows] + diagonal[columns]
        resistances = sums - 2 * shared
        cancelled = bool((resistances < CANCELLED * sums).any())
        if cancelled and len(own) <= LARGEST_BY_ROWS:
            resistances, cancelled = _by_rows(self._mesh)[rows, columns], False
        elif cancelled:  # R is at least 1/degree at either end, and at most 1/weight
            pivots = self._mesh.pivots()
            least = 1 / np.minimum(pivots[rows], pivots[columns])
            resistances = np.clip(resistances, least, 1 / mesh.data)

        shares, offset = self._shares, self._core.start
        data = np.append(np.zeros(shares.nnz), resistances)
        starts = np.append(shares.indptr[:offset], mesh.indptr + shares.nnz)
        indices = np.append(shares.indices, columns + offset)
        above = sparse.csr_array((data, indices, starts), shape=(self._core.stop,) * 2)
        return np.pad(diagonal, (offset, 1)), above, cancelled

    def _select_in_rounds(self, diagonal: Floats, above: sparse.csr_array) -> None:
        """Fill in both by the Takahashi recurrences, from the core back through the rounds.

        They are written for resistances, since Rᵢⱼ = Zᵢᵢ + Zⱼⱼ − 2Zᵢⱼ cancels on a heavy edge far
        from ground. For a removed vertex e with shares f, and the ground as neighbour 0, so that
        Rᵢ₀ = Zᵢᵢ:

            mⱼ = Σᵢ fᵢ Rᵢⱼ        Rₑⱼ = 1/pivot + mⱼ − ½ Σᵢ fᵢ mᵢ

        No term there exceeds Rₑⱼ by more than the degree of e.
        """
        for part, shares in self._upward:
            report("kernel diagonal", 1 - part.start / len(diagonal))
            count = shares.shape[0]
            owners = np.repeat(np.arange(count), np.diff(shares.indptr))
            fractions, receivers, leaks = shares.data, shares.indices, self._leaks[part]
            means = leaks[owners] * diagonal[receivers]
            for one, other in _pairs_in_rows(shares.indptr[owners + 1]):
                between = above[receivers[one], receivers[other]]
                means += np.bincount(one, fractions[other] * between, len(means))
                means += np.bincount(other, fractions[one] * between, len(means))
            means_to_ground = np.bincount(owners, fractions * diagonal[receivers], count)
            spreads = np.bincount(owners, fractions * means, count) + leaks * means_to_ground
            own = 1 / self._pivots[part] - spreads / 2
            above.data[above.indptr[part.start] : above.indptr[part.stop]] = own[owners] + means
            diagonal[part] = own + means_to_ground


def _shares_by_position(steps: Elimination) -> sparse.csr_array:
    """F in the order of elimination, with an empty last row and column."""
    size = len(steps.order)
    empty = sparse.csr_array((len(steps.core) + 1, size))
    by_vertex = sparse.csr_array(sparse.vstack([*steps.rounds, empty]))
    rows = by_vertex[:, steps.order]
    shares = sparse.csr_array((rows.data, rows.indices, rows.indptr), (size + 1, size + 1))
    shares.sort_indices()
    return shares


def _by_rows(core: Network) -> Floats:
    """All of a core's resistances by the same recurrences, a vertex at a time: slow, but safe."""
    size = len(core)
    shares = np.column_stack([core.weights.toarray(), core.ground])
    pivots = np.empty(size)
    for vertex in range(size):
        report("resistances", vertex / size / 2)
        before, after = slice(vertex), slice(vertex + 1, None)
        fill = (pivots[before] * shares[before, vertex]) @ shares[before, after]
        weights = shares[vertex, after] + fill
        pivots[vertex] = weights.sum()
        shares[vertex, after] = weights / pivots[vertex]
    resistances = np.zeros((size + 1, size + 1))
    for vertex in reversed(range(size)):
        report("resistances", 1 - vertex / size / 2)
        after = slice(vertex + 1, None)
        means = resistances[after, after] @ shares[vertex, after]
        row = 1 / pivots[vertex] + means - shares[vertex, after] @ means / 2
        resistances[vertex, after] = resistances[after, vertex] = row
    return resistances


def _pairs_in_rows(row_ends: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Every two positions in one row, in batches, given where each position's row ends."""
    positions = np.arange(len(row_ends))
    partners = row_ends - positions - 1
    for batch in np.array_split(positions, 1 + int(partners.sum()) // PAIRS_AT_ONCE):
        if partners[batch].any():
            yield np.repeat(batch, partners[batch]), concatenated_ranges(batch + 1, partners[batch])


def draws(inverse: Inverse, count: int, task: str) -> Iterator[Floats]:
    """Samples of z = Z·Bᵀq, whose covariance is Z: B is the incidence matrix, q random signs."""
    random = np.random.default_rng(0)
    step = DRAWS_AT_ONCE // (2 if DRAWS_AT_ONCE * len(inverse.graph) > ENTRIES_AT_ONCE else 1)
    for done in range(0, count, step):
        with as_part_of(task, done / count):
            currents = np.column_stack([_random_currents(inverse, random) for _ in range(step)])
            samples = inverse.apply(currents, rough=True)
        yield samples


def sampled_diagonal(inverse: Inverse, samples: Floats) -> Floats:
    """Z's diagonal if there is a ridge, and otherwise that of L⁺ on a connected graph.

    One step of M z = Bᵀq is taken exactly, which leaves only the neighbours' share to chance:

        Zᵢᵢ = 1/dᵢ + Var((Az)ᵢ / dᵢ),   and for L⁺ the first term is (1 − 2/n)/dᵢ.
    """
    graph, centred = inverse.graph, inverse.clamped.any()
    pivots = graph.degrees + inverse.ground
    pulls = graph.adjacency @ (samples - samples.mean(axis=0) if centred else samples)
    variance = np.einsum("ik,ik->i", pulls, pulls) / samples.shape[1] / pivots**2
    return np.asarray((1 - 2 / len(graph) if centred else 1) / pivots + variance)


def sampled_resistances(graph: Graph, samples: Floats) -> Floats:
    """An edge of weight w takes that exact step at both its ends together.

    With aᵢ = dᵢ − w the rest of the degree, sᵢ = (Az)ᵢ − w·zⱼ the rest of the pull, and
    Δ = aᵢaⱼ + w(aᵢ + aⱼ):

        Rᵢⱼ = (aᵢ + aⱼ)/Δ + Var((aⱼsᵢ − aᵢsⱼ)/Δ)

    It is scaled so that Σ w·R is n less the number of components, as Foster's theorem says. On
    social graphs that is 3% off, where Var(zᵢ − zⱼ) from the same draws is 34% off.
    """
    lower, upper, weights = graph.edges
    lower_rest, upper_rest = (np.maximum(0, graph.degrees[end] - weights) for end in (lower, upper))
    rests = lower_rest + upper_rest
    alone = rests == 0
    determinants = np.where(alone, 1, lower_rest * upper_rest + weights * rests)
    own = np.where(alone, 1 / weights, rests / determinants)
    of_lower, of_upper = upper_rest / determinants, lower_rest / determinants

    pulls = graph.adjacency @ samples
    variance = np.empty(len(weights))
    for start in range(0, len(weights), EDGES_AT_ONCE):
        report("estimating resistances", start / len(weights))
        part = slice(start, start + EDGES_AT_ONCE)
        i, j, w = lower[part], upper[part], weights[part, None]
        drops = of_lower[part, None] * (pulls.take(i, axis=0) - w * samples.take(j, axis=0))
        drops -= of_upper[part, None] * (pulls.take(j, axis=0) - w * samples.take(i, axis=0))
        variance[part] = np.einsum("ek,ek->e", drops, drops)
    if drawn := weights @ variance:
        variance *= max(0, len(graph) - graph.component_count - float(weights @ own)) / drawn
    return np.asarray(np.minimum(own + variance, 1 / weights))


def _random_currents(inverse: Inverse, random: np.random.Generator) -> Floats:
    """Bᵀq, with the resistors to ground counted among the edges."""
    lower, upper, weights = inverse.graph.edges
    size = len(inverse.graph)
    flows = np.sqrt(weights) * random.choice([-1.0, 1.0], len(weights))
    leaks = np.sqrt(inverse.ground) * random.choice([-1.0, 1.0], size)
    return np.asarray(np.bincount(lower, flows, size) - np.bincount(upper, flows, size) + leaks)
