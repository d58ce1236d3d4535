"""The core inverted outright, by halves.

With A the inverse of the first half, T = A·W₁₂, and S the inverse of the Schur complement,

    M⁻¹ = [[A + T S Tᵀ,  T S],
           [S Tᵀ,        S  ]].

Every matrix here is non-negative, so nothing cancels and each entry has full relative accuracy,
which LAPACK's Cholesky cannot give. The products go in strips, so the work can be stopped.
"""

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.kernel.network import Network

LEAF = 32
STRIP = 256


class DenseSolver:
    name = "dense"
    error = 0.0

    def __init__(self, network: Network) -> None:
        self._inverse: Floats = network.weights.toarray()
        self._work_done = 0.0
        self._invert(self._inverse, network.ground.copy())

    @staticmethod
    def bytes_needed(size: int) -> float:
        return 8 * 1.5 * size**2

    def solve(self, currents: Floats, rough: bool = False) -> Floats:
        fed = np.flatnonzero(currents.any(axis=1))
        rows = fed if len(fed) < len(currents) // 4 else slice(None)
        potentials: Floats = currents[rows].T @ self._inverse[rows]
        return potentials.T

    def solve_sparse(self, currents: sparse.csr_array) -> Floats:
        crowded = currents.nnz > currents.shape[0] * currents.shape[1] // 16
        potentials: Floats = (currents.toarray() if crowded else currents) @ self._inverse
        return potentials.T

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
        for top in range(0, len(left), STRIP):
            strip = slice(top, top + STRIP)
            product[strip] = left[strip] @ right
            self._count(product[strip].size * len(right))

    def _add_symmetric(self, left: Floats, right: Floats, total: Floats) -> None:
        for top in range(0, len(left), STRIP):
            end = top + STRIP
            total[top:end, :end] += left[top:end] @ right[:, :end]
            total[:top, top:end] = total[top:end, :top].T
            self._count(total[top:end, :end].size * len(right))

    def _count(self, multiplications: int) -> None:
        self._work_done += multiplications
        report("factorising", min(1.0, self._work_done / (len(self._inverse) ** 3 / 2)))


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
