"""Z's diagonal and every edge's effective resistance, exactly, from a factor.

These are the Takahashi recurrences, from the core back through the rounds. They are written for
resistances, since Rᵢⱼ = Zᵢᵢ + Zⱼⱼ − 2Zᵢⱼ cancels on a heavy edge far from ground. For a removed
vertex e with shares f, counting the ground as neighbour 0, so that Rᵢ₀ = Zᵢᵢ:

    mⱼ = Σᵢ fᵢ Rᵢⱼ        Rₑⱼ = 1/pivot + mⱼ − ½ Σᵢ fᵢ mᵢ

No term there exceeds Rₑⱼ by more than the degree of e.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints, concatenated_ranges
from tui_olg.base.progress import report
from tui_olg.kernel.elimination import Elimination, Network
from tui_olg.kernel.solvers.dense import DenseSolver
from tui_olg.kernel.solvers.supernodal import SupernodalSolver

PAIRS_AT_ONCE = 2_000_000
CANCELLED = 1e-6  # a resistance this far below its ends' Zᵢᵢ has kept nine digits at most
LARGEST_BY_ROWS = 3_000


class Selected(NamedTuple):
    """In the order of elimination. `above` is R above the diagonal, on edges and fill."""

    diagonal: Floats
    above: sparse.csr_array
    cancelled: bool  # whether `above` is short of digits


def selected_inverse(steps: Elimination, core: DenseSolver | SupernodalSolver) -> Selected:
    selected = _of_core(steps, core)
    shares, (diagonal, above, _) = steps.shares, selected
    for part in reversed(steps.rounds):
        report("kernel diagonal", 1 - part.start / len(diagonal))
        pointers = shares.indptr[part.start : part.stop + 1]
        span, count = slice(pointers[0], pointers[-1]), len(pointers) - 1
        owners = np.repeat(np.arange(count), np.diff(pointers))
        fractions, receivers, leaks = shares.data[span], shares.indices[span], steps.leaks[part]
        means = leaks[owners] * diagonal[receivers]
        for one, other in _pairs_in_rows(pointers[owners + 1] - span.start):
            between = above[receivers[one], receivers[other]]
            means += np.bincount(one, fractions[other] * between, len(means))
            means += np.bincount(other, fractions[one] * between, len(means))
        means_to_ground = np.bincount(owners, fractions * diagonal[receivers], count)
        spreads = np.bincount(owners, fractions * means, count) + leaks * means_to_ground
        own = 1 / steps.pivots[part] - spreads / 2
        above.data[span] = own[owners] + means
        diagonal[part] = own + means_to_ground
    return selected


def _of_core(steps: Elimination, core: DenseSolver | SupernodalSolver) -> Selected:
    """With only the core's part filled in."""
    shares, offset = steps.shares, len(steps.pivots)
    mesh = sparse.triu(steps.core.weights, format="csr")
    mesh.sort_indices()
    own = np.arange(len(steps.core), dtype=mesh.indices.dtype)
    rows, columns = np.repeat(own, np.diff(mesh.indptr)), mesh.indices
    found = core.entries(np.append(own, rows), np.append(own, columns))
    diagonal, shared = found[: len(own)], found[len(own) :]
    sums = diagonal[rows] + diagonal[columns]
    resistances = sums - 2 * shared
    cancelled = bool((resistances < CANCELLED * sums).any())
    if cancelled and len(own) <= LARGEST_BY_ROWS:
        resistances, cancelled = _by_rows(steps.core)[rows, columns], False
    elif cancelled:  # each lies between that of all an end's edges together, and the edge's own
        pivots = steps.core.pivots()
        least = 1 / np.minimum(pivots[rows], pivots[columns])
        resistances = np.clip(resistances, least, 1 / mesh.data)

    data = np.append(np.zeros(shares.nnz), resistances)
    starts = np.append(shares.indptr[:offset], mesh.indptr + shares.nnz)
    indices = np.append(shares.indices, columns + offset)
    above = sparse.csr_array((data, indices, starts), shape=shares.shape)
    return Selected(np.append(np.zeros(offset), diagonal), above, cancelled)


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
