"""Z = M⁻¹ for a grounded graph: set up once, then asked for products, blocks and its diagonal."""

import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.memory import require_memory
from tui_olg.base.progress import holding
from tui_olg.base.text import counted
from tui_olg.graph.graph import Graph
from tui_olg.kernel.elimination import Elimination, Network
from tui_olg.kernel.solvers.choice import EXACT_ENOUGH, LESS_MEMORY, Demand, choose, prefers_factor
from tui_olg.kernel.solvers.iterative import IterativeSolver
from tui_olg.kernel.takahashi import selected_inverse

BYTES_PER_EDGE = 200


class Resistances(NamedTuple):
    """The effective resistance of each edge, in the order of `Graph.edges`."""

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
        shrunk, self.core, self.cost, self._factor_cost = choose(network, demand)
        self.core_size = len(shrunk.core)
        self._steps = steps = Elimination.of(shrunk)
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
        self._core = slice(len(steps.pivots), len(free))
        self._downward = [(part, received[part]) for part in [*steps.rounds[1:], self._core]]
        self._upward = [(part, self._shares[part]) for part in reversed(steps.rounds)]
        self._selecting = threading.Lock()
        self._selected: tuple[Floats, Resistances] | None = None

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
        return not prefers_factor(self._factor_cost, self.cost, demand)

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
        block: Floats = (outer @ scaled.T).toarray() + self.core.between(inner, width)
        return block

    def diagonal(self) -> Floats:
        """Every Zᵢᵢ, exactly. It needs a factor."""
        return self._select()[0]

    def resistances(self) -> Resistances:
        """From the same pass as the diagonal."""
        return self._select()[1]

    def _select(self) -> tuple[Floats, Resistances]:
        assert not isinstance(self.core, IterativeSolver)
        with holding(self._selecting, "kernel diagonal"):
            if self._selected is None:
                selected = selected_inverse(self._steps, self.core)
                diagonal = np.append(selected.diagonal, 0.0)
                one, other = (self._position[ends] for ends in self.graph.edges[:2])
                earlier, later = np.minimum(one, other), np.maximum(one, other)
                values = diagonal[earlier]  # right as it is where the later end is clamped
                if (free := later < len(self._vertices)).any():
                    values[free] = selected.above[earlier[free], later[free]]
                exact = not (self.rounded or selected.cancelled)
                self._selected = diagonal[self._position], Resistances(values, exact)
            return self._selected
