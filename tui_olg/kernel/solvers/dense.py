"""The core inverted outright, by halves.

With A the inverse of the first half, T = A·W₁₂, and S the inverse of the Schur complement,

    M⁻¹ = [[A + T S Tᵀ,  T S],
           [S Tᵀ,        S  ]].

Every matrix here is non-negative, so nothing cancels and each entry has full relative accuracy,
which LAPACK's Cholesky cannot give. The products go in strips, which threads can share, and
between which the work can be stopped.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import State, report
from tui_olg.base.threads import share_out
from tui_olg.kernel.elimination import Network

LEAF = 32
STRIP = 256


class DenseSolver:
    error = 0.0

    def __init__(self, network: Network) -> None:
        self._inverse: Floats = network.weights.toarray()
        self._work_done = 0.0
        self._invert(self._inverse, network.ground.copy())

    def solve(self, currents: Floats, rough: bool = False) -> Floats:
        fed = np.flatnonzero(currents.any(axis=1))
        rows = fed if len(fed) < len(currents) // 4 else slice(None)
        potentials: Floats = currents[rows].T @ self._inverse[rows]
        return potentials.T

    def between(self, currents: sparse.csr_array, width: int) -> Floats:
        last = currents[-width:]
        crowded = last.nnz > last.shape[0] * last.shape[1] // 16
        potentials = (last.toarray() if crowded else last) @ self._inverse
        return np.asarray(currents @ np.ascontiguousarray(potentials.T))

    def entries(self, rows: Ints, columns: Ints) -> Floats:
        return self._inverse[rows, columns]

    def _invert(self, block: Floats, ground: Floats) -> None:
        """Replace the weights in `block` by M⁻¹. Its diagonal is ignored."""
        if len(block) <= LEAF:
            block[:] = _sweep(block, ground)
            return
        half = len(block) // 2
        first, links, second = block[:half, :half], block[:half, half:], block[half:, half:]
        self._invert(first, ground[:half] + links.sum(axis=1))
        shares = np.empty(links.shape)
        self._multiply(first, links, shares)
        self._add_symmetric(links.T, shares, second)
        self._invert(second, ground[half:] + ground[:half] @ shares)
        self._multiply(shares, second, links)
        self._add_symmetric(links, shares.T, first)
        block[half:, :half] = links.T

    def _multiply(self, left: Floats, right: Floats, product: Floats) -> None:
        def multiply(strip: slice) -> int:
            np.matmul(left[strip], right, out=product[strip])
            return product[strip].size * len(right)

        self._by_strips(multiply, len(left))

    def _add_symmetric(self, left: Floats, right: Floats, total: Floats) -> None:
        def add(strip: slice) -> int:
            top, end = strip.start, strip.stop
            total[strip, :end] += left[strip] @ right[:, :end]
            total[:top, strip] = total[strip, :top].T
            return total[strip, :end].size * len(right)

        self._by_strips(add, len(left))

    def _by_strips(self, work: Callable[[slice], int], rows: int) -> None:
        """`work` returns the multiplications that it made."""

        def counted(strip: slice) -> None:
            multiplications = work(strip)
            self._work_done += multiplications
            report(*state())

        def state() -> State:
            return "factorising", min(1.0, self._work_done / (len(self._inverse) ** 3 / 2))

        strips = [slice(top, top + STRIP) for top in reversed(range(0, rows, STRIP))]
        share_out(counted, strips, state)


def _sweep(weights: Floats, ground: Floats) -> Floats:
    """Gauss-Jordan elimination, each pivot being the sum of the weights still to its right."""
    table = np.column_stack([weights, ground])
    for vertex in range(len(table)):
        pivot = table[vertex, vertex + 1 :].sum()
        shares = table[vertex] / pivot
        table += shares[:-1, None] * table[vertex]
        shares[vertex] = 1 / pivot
        table[vertex] = shares
        table[:, vertex] = shares[:-1]
    return table[:, :-1]
