"""Shrinking a network by rounds of low-degree vertices, down to a core.

Each round removes an independent set, so its Schur complement is one sparse product.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.progress import report
from tui_olg.graph.searches import hops_from
from tui_olg.kernel.network import Network

SMALL_CORE = 200
LEAST_SHARE_REMOVED = 0.015
FREE_DEGREE = 4  # removing such a vertex adds hardly any edges
MOST_NEW_EDGES = 2_000_000
LUBY_PASSES = 3
PARITY_FROM = 10_000


@dataclass(frozen=True)
class Elimination:
    """M = (I − F)ᵀ · diag(pivots, core) · (I − F), with the vertices taken in `order`.

    Row i of F, `shares`, says how vertex i's current divides among the vertices after it.
    Round r removes the positions from `starts[r]` up to `starts[r + 1]`.
    """

    order: Ints
    starts: list[int]
    pivots: Floats
    shares: sparse.csr_array
    core: Network


def eliminate(
    network: Network, worth_filling: Callable[[Network], bool], smallest_core: int = SMALL_CORE
) -> Elimination:
    """Rounds go on while they pay. `worth_filling` is asked once, before they add many edges."""
    size = len(network)
    most_edges = 3 * network.weights.nnz + MOST_NEW_EDGES
    filling = False
    random = np.random.default_rng(0)
    left = np.arange(size)
    removed, pivots, shares, receivers = [], [], [], []
    while len(left) > smallest_core:
        report("eliminating", 1 - len(left) / size)
        if not filling and np.median(np.diff(network.weights.indptr)) > FREE_DEGREE + 1:
            filling = worth_filling(network)
            if not filling:
                break
        lots = random.random(len(left))
        if len(left) == size >= PARITY_FROM:
            lots = (lots + _parity(network.weights)) / 2
        chosen = _independent_set(network.weights, lots)
        too_few = chosen.sum() < max(1, LEAST_SHARE_REMOVED * len(left))
        if too_few or network.weights.nnz > most_edges:
            break
        network, round_pivots, round_shares = _remove(network, chosen)
        removed.append(left[chosen])
        left = left[~chosen]
        pivots.append(round_pivots)
        shares.append(round_shares)
        receivers.append(left[round_shares.indices])

    order = np.concatenate([*removed, left])
    position = np.empty(size, dtype=np.int32)
    position[order] = np.arange(size)
    blocks = [
        sparse.csr_array((block.data, position[to], block.indptr), shape=(block.shape[0], size))
        for block, to in zip(shares, receivers, strict=True)
    ]
    stacked = sparse.csr_array(sparse.vstack([*blocks, sparse.csr_array((len(left), size))]))
    stacked.sort_indices()
    starts = np.cumsum([0, *map(len, removed)]).tolist()
    return Elimination(order, starts, np.concatenate([np.empty(0), *pivots]), stacked, network)


def _parity(weights: sparse.csr_array) -> Floats:
    """Alternate layers of a search. On a mesh they beat a random choice, and leave less fill."""
    return np.nan_to_num(hops_from(weights, 0), posinf=0) % 2


def _independent_set(weights: sparse.csr_array, lots: Floats) -> Mask:
    """Vertices of low degree, no two adjacent, by Luby's algorithm. Lower lots win ties."""
    degrees = np.diff(weights.indptr)
    # A vertex costs degree² to remove, and is worth more the dearer a dense core would be.
    affordable = 96 if 4_000 < len(degrees) < 16_000 else 32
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
