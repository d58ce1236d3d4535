"""A Laplacian system as a network of resistors, shrunk to a core by removing low-degree vertices.

Each round removes an independent set, so its Schur complement is one sparse product.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.progress import report
from tui_olg.graph.distances import hops_from

SMALL_CORE = 200
LEAST_SHARE_REMOVED = 0.015
FREE_DEGREE = 4  # removing such a vertex adds hardly any edges
MOST_NEW_EDGES = 2_000_000
LUBY_PASSES = 3
PARITY_FROM = 10_000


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


class Round(NamedTuple):
    """How each removed vertex's current divides: `shares` to `receivers`, and `leaks` to ground."""

    removed: Ints
    pivots: Floats
    leaks: Floats
    shares: sparse.csr_array
    receivers: Ints


class Shrunk(NamedTuple):
    """The rounds so far, and the core that they leave, whose vertices are `left`."""

    rounds: tuple[Round, ...]
    core: Network
    left: Ints


@dataclass(frozen=True)
class Elimination:
    """M = (I − F)ᵀ · diag(pivots, core) · (I − F), with the vertices taken in `order`.

    Row i of F, `shares`, says how vertex i's current divides among the vertices after it, and
    `leaks` has the share that goes to ground. Each of `rounds` is the positions that it removes.
    """

    order: Ints
    rounds: list[slice]
    pivots: Floats
    leaks: Floats
    shares: sparse.csr_array
    core: Network

    @classmethod
    def of(cls, shrunk: Shrunk) -> Self:
        rounds, core, left = shrunk
        order = np.concatenate([*(step.removed for step in rounds), left])
        size = len(order)
        position = np.empty(size, dtype=np.int32)
        position[order] = np.arange(size)
        blocks = [
            sparse.csr_array(
                (step.shares.data, position[step.receivers], step.shares.indptr),
                shape=(len(step.removed), size),
            )
            for step in rounds
        ]
        shares = sparse.csr_array(sparse.vstack([*blocks, sparse.csr_array((len(left), size))]))
        shares.sort_indices()
        starts = np.cumsum([0, *(len(step.removed) for step in rounds)]).tolist()
        pivots = np.concatenate([np.empty(0), *(step.pivots for step in rounds)])
        leaks = np.concatenate([np.empty(0), *(step.leaks for step in rounds)])
        return cls(order, [slice(*ends) for ends in pairwise(starts)], pivots, leaks, shares, core)


def untouched(network: Network) -> Shrunk:
    return Shrunk((), network, np.arange(len(network), dtype=np.int32))


def shrink(start: Shrunk, filling: bool, smallest_core: int = SMALL_CORE) -> Shrunk:
    """More rounds, while they pay. Unless `filling`, they stop before they add many edges."""
    rounds, network, left = start
    size = len(left) + sum(len(step.removed) for step in rounds)
    most_edges = 3 * network.weights.nnz + MOST_NEW_EDGES
    random = np.random.default_rng(0)
    while len(left) > smallest_core and network.weights.nnz <= most_edges:
        report("eliminating", 1 - len(left) / size)
        if not filling and np.median(np.diff(network.weights.indptr)) > FREE_DEGREE + 1:
            break
        lots = random.random(len(left))
        if len(left) == size >= PARITY_FROM:
            lots = (lots + _parity(network.weights)) / 2
        chosen = _independent_set(network.weights, lots)
        if chosen.sum() < max(1, LEAST_SHARE_REMOVED * len(left)):
            break
        ground, removed, left = network.ground[chosen], left[chosen], left[~chosen]
        network, pivots, shares = _remove(network, chosen)
        rounds = (*rounds, Round(removed, pivots, ground / pivots, shares, left[shares.indices]))
    return Shrunk(rounds, network, left)


def _parity(weights: sparse.csr_array) -> Floats:
    """Alternate layers of a search. On a mesh they beat a random choice, and leave less fill."""
    return np.nan_to_num(hops_from(weights, 0), posinf=0) % 2


def _independent_set(weights: sparse.csr_array, lots: Floats) -> Mask:
    """Vertices of low degree, no two adjacent, by Luby's algorithm. Lower lots win ties."""
    degrees = np.diff(weights.indptr)
    # A vertex costs degree² to remove, and is worth more the dearer a dense core would be.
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


def _remove(network: Network, chosen: Mask) -> tuple[Network, Floats, sparse.csr_array]:
    """The star-mesh transform: a removed vertex joins each pair of its neighbours."""
    gone, kept = np.flatnonzero(chosen), np.flatnonzero(~chosen)
    links = network.weights[gone][:, kept]
    pivots = links @ np.ones(len(kept)) + network.ground[gone]
    shares = links.copy()
    shares.data /= np.repeat(pivots, np.diff(links.indptr))
    mesh = links.T.tocsr() @ shares
    mesh.data[mesh.indices == np.repeat(np.arange(len(kept)), np.diff(mesh.indptr))] = 0
    weights = network.weights[kept][:, kept] + mesh  # the sum drops the zeroed diagonal
    ground = network.ground[kept] + network.ground[gone] @ shares
    return Network(weights, ground), pivots, shares
