"""A sparse factor M = L D Lᵀ, read as dense blocks of columns, so that BLAS does the work.

For a block J of columns with rows R below it,

    A = L[J,J]⁻ᵀ D[J]⁻¹ L[J,J]⁻¹        T = −L[R,J] L[J,J]⁻¹

A is J's own inverse, and T says how a current in J is shared among R.
"""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report

ALWAYS_MERGED = 16  # columns whose lengths differ by no more can share a block
# A visit to a block takes as long as SuperLU spends on this many entries, for one column.
ENTRIES_A_VISIT = 40_000


class _Supernode(NamedTuple):
    own: slice
    below: Ints
    inverse: Floats  # A
    shares: Floats  # T


class Supernodes:
    """Solves for many columns at once. A few sparse currents reach only a few of the blocks."""

    def __init__(self, factor: SuperLU) -> None:
        self._place, self._entries = factor.perm_c.copy(), factor.nnz
        pivots, lower = factor.U.diagonal(), sparse.csc_array(factor.L)
        starts = _block_starts(lower)
        fronts, children = _fronts(lower, starts, np.empty(0, dtype=np.intp), [0] * len(starts))
        self._parents = {child: parent for parent, own in children.items() for child in own}
        self._block_of = np.repeat(np.arange(len(fronts)), np.diff(starts))[self._place]
        self._blocks = []
        for (start, end), front in zip(pairwise(starts), fronts, strict=True):
            report("factorising")
            parts = _eliminated(_panel(lower, start, end, front), pivots[start:end])
            self._blocks.append(_Supernode(slice(start, end), front[end - start :], *parts))

    def solve(self, currents: Floats, wanted: Ints) -> Floats | None:
        """M⁻¹ · currents, right in the `wanted` rows. None if SuperLU would be quicker."""
        downward = self._reached_from(np.flatnonzero(currents.any(axis=1)))
        upward = self._reached_from(wanted)[::-1]
        if ENTRIES_A_VISIT * (len(downward) + len(upward)) > self._entries * currents.shape[1]:
            return None
        values = np.empty(currents.shape)
        values[self._place] = currents
        for own, below, _, shares in downward:
            values[below] += shares @ values[own]
        for own, below, inverse, shares in upward:
            values[own] = inverse @ values[own] + shares.T @ values[below]
        return values[self._place]

    def _reached_from(self, rows: Ints) -> list[_Supernode]:
        """Their blocks and all their ancestors, in the order of elimination."""
        reached = {-1}
        for block in np.unique(self._block_of[rows]).tolist():
            while block not in reached:
                reached.add(block)
                block = self._parents[block]
        return [self._blocks[block] for block in sorted(reached)[1:]]


def inverse_entries(factor: SuperLU, rows: Ints, columns: Ints) -> Floats:
    """The Takahashi recurrences give Z = M⁻¹ on the factor's pattern, from the last block back:

    Z[R,J] = Z[R,R] T        Z[J,J] = A + Tᵀ Z[R,J]
    """
    place = factor.perm_c.copy()
    earlier = np.minimum(place[rows], place[columns])
    later = np.maximum(place[rows], place[columns])
    asked = np.argsort(earlier)
    pivots = factor.U.diagonal()
    lower = sparse.csc_array(factor.L)
    starts = _block_starts(lower)
    first_asked = np.searchsorted(earlier[asked], starts).tolist()
    fronts, children = _fronts(lower, starts, later[asked], first_asked)

    values = np.empty(len(rows))
    pending: list[tuple[int, Ints, Floats]] = [
        (root, np.empty(0, dtype=int), np.empty((0, 0))) for root in children[-1]
    ]
    finished = 0
    while pending:
        block, parent_front, parent_inverse = pending.pop()
        start, end, front = starts[block], starts[block + 1], fronts[block]
        below = parent_front.searchsorted(front[end - start :])
        panel = _panel(lower, start, end, front)
        inverse_below = parent_inverse.take(below, axis=0).take(below, axis=1)
        inverse = _extend(inverse_below, panel, pivots[start:end])
        here = asked[first_asked[block] : first_asked[block + 1]]
        values[here] = inverse[front.searchsorted(later[here]), earlier[here] - start]
        pending.extend((child, front, inverse) for child in children[block])
        finished += end - start
        report("kernel diagonal", finished / len(pivots))
    return values


def _block_starts(lower: sparse.csc_array) -> list[int]:
    """Cut the columns into chains with nearly one pattern. Any cut is right; this one is quick."""
    size = lower.shape[0]
    counts = np.diff(lower.indptr)
    feeds_next = lower.diagonal(-1) != 0
    alike = np.abs(counts[:-1] - counts[1:]) <= ALWAYS_MERGED
    return [0, *(np.flatnonzero(~(feeds_next & alike)) + 1).tolist(), size]


def _fronts(
    lower: sparse.csc_array, starts: list[int], asked_rows: Ints, first_asked: list[int]
) -> tuple[list[Ints], dict[int, list[int]]]:
    """Each block's columns and rows below, and the tree of blocks, whose roots are under −1.

    scipy drops entries that underflow, so the pattern is closed again here.
    """
    block_of = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    fronts: list[Ints] = []
    children: dict[int, list[int]] = defaultdict(list)
    for block, (start, end) in enumerate(pairwise(starts)):
        report("kernel diagonal", 0)
        own = lower.indices[lower.indptr[start] : lower.indptr[end]]
        asked = asked_rows[first_asked[block] : first_asked[block + 1]]
        rows = np.concatenate([own, asked, *(fronts[child] for child in children[block])])
        rows.sort()
        rows = rows[rows.searchsorted(start) :]
        front = rows[np.concatenate([[True], rows[1:] != rows[:-1]])]
        fronts.append(front)
        parent = int(block_of[front[end - start]]) if len(front) > end - start else -1
        children[parent].append(block)
    return fronts, children


def _panel(lower: sparse.csc_array, start: int, end: int, front: Ints) -> Floats:
    pointers = lower.indptr[start : end + 1]
    stored = slice(pointers[0], pointers[-1])
    columns = np.arange(end - start).repeat(pointers[1:] - pointers[:-1])
    panel = np.zeros((len(front), end - start))
    panel[front.searchsorted(lower.indices[stored]), columns] = lower.data[stored]
    return panel


def _eliminated(panel: Floats, pivots: Floats) -> tuple[Floats, Floats]:
    """A and T."""
    # scipy's dtrtri does less work, but its BLAS threads and numpy's then fight for the cores.
    triangle = np.linalg.inv(panel[: len(pivots)])
    return (triangle.T / pivots) @ triangle, -panel[len(pivots) :] @ triangle


def _extend(below: Floats, panel: Floats, pivots: Floats) -> Floats:
    """Z on a whole front, from Z on its rows below the block."""
    width = len(pivots)
    own, shares = _eliminated(panel, pivots)
    inverse = np.empty((len(panel), len(panel)))
    inverse[width:, width:] = below
    inverse[width:, :width] = cross = below @ shares
    inverse[:width, width:] = cross.T
    inverse[:width, :width] = own + shares.T @ cross
    return inverse
