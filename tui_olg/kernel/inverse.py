"""Z = M⁻¹ for a grounded graph: set up once, then asked for products, blocks and its diagonal."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints, Mask, concatenated_ranges
from tui_olg.base.memory import require_memory
from tui_olg.base.progress import report
from tui_olg.base.text import counted
from tui_olg.kernel.elimination import SMALL_CORE, eliminate
from tui_olg.kernel.network import Network
from tui_olg.kernel.solvers.choice import EXACT_ENOUGH, may_be_factorised, solver_for
from tui_olg.kernel.solvers.iterative import IterativeSolver

PAIRS_AT_ONCE = 2_000_000
BYTES_PER_EDGE = 200


class Inverse:
    """The inverse of L + diag(ground) with the `clamped` vertices held at zero.

    Rows and columns of clamped vertices are zero. `solver` forces one solver, for the tests.
    """

    def __init__(
        self, adjacency: sparse.csr_array, ground: Floats, clamped: Mask, solver: str | None = None
    ) -> None:
        require_memory(
            BYTES_PER_EDGE * adjacency.nnz / 2,
            f"the kernel of {counted(adjacency.nnz // 2, 'edge')}",
            "use a smaller --component, fewer edges, or a larger machine",
        )
        free = np.flatnonzero(~clamped)
        grounded = ground + adjacency @ clamped.astype(float)
        network = Network(adjacency[free][:, free], grounded[free])
        steps = eliminate(network, may_be_factorised, len(free) // 2 if solver else SMALL_CORE)
        self.core = solver_for(steps.core, solver)
        self.core_size = len(steps.core)
        self._steps = steps
        self._vertices = free[steps.order]
        # Clamped vertices all share one last position, which stays zero.
        self._position = np.full(len(clamped), len(free))
        self._position[self._vertices] = np.arange(len(free))
        shares = steps.shares
        self._shares = sparse.csr_array(
            (shares.data, shares.indices, np.append(shares.indptr, shares.indptr[-1:])),
            shape=(len(free) + 1, len(free) + 1),
        )
        received = self._shares.T.tocsr()
        rounds = [slice(start, end) for start, end in pairwise(steps.starts)]
        self._core = slice(steps.starts[-1], len(free))
        self._downward = [(part, received[part]) for part in [*rounds[1:], self._core]]
        self._upward = [(part, self._shares[part]) for part in reversed(rounds)]

    @property
    def direct(self) -> bool:
        """Whether there is a factor, and so an exact diagonal."""
        return not isinstance(self.core, IterativeSolver)

    @property
    def rounded(self) -> bool:
        """Whether the solver loses digits that would be shown."""
        return self.core.error > EXACT_ENOUGH

    def apply(self, currents: Floats, rough: bool = False) -> Floats:
        """Z · currents."""
        return self._through(currents, lambda reduced: self.core.solve(reduced, rough))

    def precondition(self, currents: Floats) -> Floats:
        core = self.core
        solve = core.precondition if isinstance(core, IterativeSolver) else core.solve
        return self._through(currents, solve)

    def _through(self, currents: Floats, solve_core: Callable[[Floats], Floats]) -> Floats:
        values = np.zeros((len(self._vertices) + 1, currents.shape[1]))
        values[:-1] = currents.take(self._vertices, axis=0)
        for part, received in self._downward:
            values[part] += received @ values
        values[: self._core.start] /= self._steps.pivots[:, None]
        values[self._core] = solve_core(values[self._core])
        for part, shares in self._upward:
            values[part] += shares @ values
        return values.take(self._position, axis=0)

    def block(self, rows: Ints, width: int) -> Floats:
        """Z[rows, rows[-width:]], from the downward pass alone, which stays sparse.

        Row i of W = I + F + F² + … is where a unit current at i spreads, F being the shares. Then

            Z = W[:,removed] diag(1/pivots) W[:,removed]ᵀ + W[:,core] core⁻¹ W[:,core]ᵀ
        """
        count = len(rows)
        spread = wave = sparse.csr_array(
            (np.ones(count), self._position[rows], np.arange(count + 1)),
            shape=(count, self._shares.shape[0]),
        )
        while (wave := wave @ self._shares).nnz:
            spread = spread + wave
        outer, inner = spread[:, : self._core.start], spread[:, self._core]
        scaled = outer[count - width :].copy()
        scaled.data /= self._steps.pivots[scaled.indices]
        through_core = inner @ np.ascontiguousarray(self.core.solve_sparse(inner[count - width :]))
        block: Floats = (outer @ scaled.T).toarray() + through_core
        return block

    def diagonal(self) -> Floats:
        """Every Zᵢᵢ, exactly: the Takahashi recurrences, from the core back through the rounds.

        For a removed vertex e with shares f:  Zₑⱼ = Σᵢ fᵢ Zᵢⱼ  and  Zₑₑ = 1/pivot + Σⱼ fⱼ Zₑⱼ.
        """
        shares, size = self._shares, self._shares.shape[0]
        diagonal, above = self._core_entries()
        owners = np.repeat(np.arange(size), np.diff(shares.indptr))
        for part, _ in self._upward:
            report("kernel diagonal", 1 - part.start / size)
            span = slice(shares.indptr[part.start], shares.indptr[part.stop])
            fractions, receivers = shares.data[span], shares.indices[span]
            row_ends = shares.indptr[owners[span] + 1] - span.start
            entries = fractions * diagonal[receivers]
            for one, other in _pairs_in_rows(row_ends):
                between = above[receivers[one], receivers[other]]
                entries += np.bincount(one, fractions[other] * between, len(entries))
                entries += np.bincount(other, fractions[one] * between, len(entries))
            above.data[span] = entries
            diagonal += np.bincount(owners[span], fractions * entries, size)
        return np.asarray(diagonal[self._position])

    def _core_entries(self) -> tuple[Floats, sparse.csr_array]:
        """Z's diagonal, and Z above it on the pattern of the shares and of the core.

        Only the core's part is filled in; the diagonal starts at 1/pivot elsewhere.
        """
        assert not isinstance(self.core, IterativeSolver)
        shares, offset = self._shares, self._core.start
        mesh = sparse.triu(self._steps.core.weights, format="csr")
        mesh.sort_indices()
        own = np.arange(self.core_size, dtype=mesh.indices.dtype)
        rows = np.repeat(own, np.diff(mesh.indptr))
        found = self.core.entries(np.append(own, rows), np.append(own, mesh.indices))
        diagonal = np.concatenate([1 / self._steps.pivots, found[: len(own)], [0.0]])
        data = np.append(np.zeros(shares.nnz), found[len(own) :])
        columns = np.append(shares.indices, mesh.indices + offset)
        starts = np.concatenate([shares.indptr[:offset], mesh.indptr + shares.nnz, [len(data)]])
        return diagonal, sparse.csr_array((data, columns, starts), shape=shares.shape)


def _pairs_in_rows(row_ends: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Every two positions in one row, in batches, given where each position's row ends."""
    positions = np.arange(len(row_ends))
    partners = row_ends - positions - 1
    for batch in np.array_split(positions, 1 + int(partners.sum()) // PAIRS_AT_ONCE):
        if partners[batch].any():
            yield np.repeat(batch, partners[batch]), concatenated_ranges(batch + 1, partners[batch])
