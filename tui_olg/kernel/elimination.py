"""A Laplacian system as a network of resistors, shrunk to a core by removing low-degree vertices.

Each round removes an independent set, so its Schur complement is one sparse product.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.progress import report
from tui_olg.graph.distances import hops_from

SMALL_CORE = 200  # vertices, which are not worth another round
LEAST_SHARE_REMOVED = 0.015  # by a round that is worth making
FREE_DEGREE = 4  # removing such a vertex adds hardly any edges
MOST_NEW_EDGES = 2_000_000
LUBY_PASSES = 3
PARITY_FROM = 10_000  # vertices


@dataclass(frozen=True)
class Network:
    """Resistors between vertices, and from vertices to ground: M = diag(W1 + ground) − W.

    Only the weights are stored. A pivot is then a sum of them, and elimination never subtracts
    (Grassmann, Taksar and Heyman, 1985), so weights of any spread keep their digits.
    """

    weights: sparse.csr_array
    ground: Floats

    def __len__(self) -> int:
        return len(self.ground)

    def pivots(self) -> Floats:
        total: Floats = self.weights @ np.ones(len(self)) + self.ground
        return total

    def matrix(self) -> sparse.csr_array:
        return sparse.csr_array(sparse.diags_array(self.pivots()) - self.weights)

    def error_of(self, solve: Callable[[Floats], Floats]) -> float:
        """What a solver that does subtract has lost, measured on M·1 = ground."""
        return float(np.abs(solve(self.ground[:, None]) - 1).max())


@dataclass(frozen=True)
class Elimination:
    """M = (I − F)ᵀ · diag(pivots, core) · (I − F), with the vertices taken in `order`.

    Row i of F says how vertex i's current divides among the vertices after it, and `leaks` has the
    share that goes to ground. `rounds` has each round's rows of F, with a column for each vertex.
    """

    order: Ints
    pivots: Floats
    leaks: Floats
    rounds: list[sparse.csr_array]
    core: Network

    @classmethod
    def of(cls, network: Network) -> Self:
        """With no vertex removed yet."""
        order = np.arange(len(network), dtype=np.int32)
        return cls(order, np.empty(0), np.empty(0), [], network)

    def shrunk(self, filling: bool, smallest_core: int = SMALL_CORE) -> Self:
        """More rounds, while they pay. Unless `filling`, they stop before they add many edges."""
        steps = self
        most_edges = 3 * self.core.weights.nnz + MOST_NEW_EDGES
        random = np.random.default_rng(0)
        while len(steps.core) > smallest_core and steps.core.weights.nnz <= most_edges:
            weights, left = steps.core.weights, len(steps.core)
            report("eliminating", 1 - left / len(self.order))
            if not filling and np.median(np.diff(weights.indptr)) > FREE_DEGREE + 1:
                break
            lots = random.random(left)
            if not steps.rounds and left >= PARITY_FROM:
                lots = (lots + _parity(weights)) / 2
            chosen = independent_set(weights, lots)
            if chosen.sum() < max(1, LEAST_SHARE_REMOVED * left):
                break
            steps = steps._without(np.flatnonzero(chosen), np.flatnonzero(~chosen))
        return steps

    def _without(self, gone: Ints, kept: Ints) -> Self:
        """The star-mesh transform: a removed vertex joins each pair of its neighbours."""
        weights, ground = self.core.weights, self.core.ground
        links = weights[gone][:, kept]
        pivots = links @ np.ones(len(kept)) + ground[gone]
        shares = links.copy()
        shares.data /= np.repeat(pivots, np.diff(links.indptr))
        mesh = links.T.tocsr() @ shares
        # The sum below drops the diagonal that is zeroed here.
        mesh.data[mesh.indices == np.repeat(np.arange(len(kept)), np.diff(mesh.indptr))] = 0
        core = Network(weights[kept][:, kept] + mesh, ground[kept] + ground[gone] @ shares)

        removed, left = np.split(self.order, [len(self.pivots)])
        by_vertex = shares.data, left[kept][shares.indices], shares.indptr
        return type(self)(
            np.concatenate([removed, left[gone], left[kept]]),
            np.append(self.pivots, pivots),
            np.append(self.leaks, ground[gone] / pivots),
            [*self.rounds, sparse.csr_array(by_vertex, shape=(len(gone), len(self.order)))],
            core,
        )


def _parity(weights: sparse.csr_array) -> Floats:
    """Alternate layers of a search. On a mesh they beat a random choice, and leave less fill.

    That saves only a tenth of the time, but it is what gives a cube of 34³ an exact diagonal.
    """
    return np.nan_to_num(hops_from(weights, 0), posinf=0) % 2


def independent_set(weights: sparse.csr_array, lots: Floats) -> Mask:
    """Vertices of low degree, no two adjacent, by Luby's algorithm. Lower lots win ties."""
    degrees = np.diff(weights.indptr)
    # Removing a vertex costs degree². That pays best where the core will be dense, and large.
    affordable = 96 if 2_000 < len(degrees) < 16_000 else 32
    highest = min(affordable, max(FREE_DEGREE, np.median(degrees)))
    candidate = degrees <= highest
    rows = np.flatnonzero(candidate)
    edges = weights[rows]
    here, there = np.repeat(rows, degrees[rows]), edges.indices
    priority = degrees + lots
    outranked = candidate[there] & (priority[there] <= priority[here])
    here, there = here[outranked], there[outranked]
    chosen = np.zeros(len(degrees), dtype=bool)
    for _ in range(LUBY_PASSES):
        winner = candidate.copy()
        winner[here[candidate[there]]] = False
        chosen |= winner
        candidate &= ~winner
        candidate[here[winner[there]]] = False
    return chosen
