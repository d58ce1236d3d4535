"""The two solvers that factorise the core, and so can give entries of its inverse."""

import os
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.memory import fits
from tui_olg.base.progress import State, aside, holding, report, wait_for
from tui_olg.base.threads import share_out
from tui_olg.kernel.elimination import Network
from tui_olg.kernel.supernodes import Supernodes, inverse_entries

Matrix: TypeAlias = Floats | sparse.csr_array | sparse.csc_array

LEAF, STRIP = 32, 256  # rows: of a block that is no longer halved, and of a thread's share
# Rows and the share of weights, for a block's links to be multiplied as a sparse matrix. Its first
# part, which stays sparse, then takes more than half.
FEWEST_SPARSE, SPARSE, SPARSE_SPLIT = 1000, 0.12, 0.6
FEWEST_TOGETHER, WORTH_SUPERNODES = 8, 400  # columns: in one solve, and in all such solves so far
COLUMNS_AT_ONCE = 32
PATIENCE = 1.0  # seconds; a garbage collection may call `release` inside a lock the thread needs


class DenseSolver:
    """The core inverted outright, by halves.

    With A the inverse of the first half, T = A·W₁₂, and S the inverse of the Schur complement,

        M⁻¹ = [[A + T S Tᵀ,  T S],
               [S Tᵀ,        S  ]].

    Every matrix here is non-negative, so nothing cancels and each entry has full relative accuracy,
    which LAPACK's Cholesky cannot give. The products go in strips, which threads can share, and
    between which the work can be stopped.
    """

    error = 0.0

    def __init__(self, network: Network) -> None:
        self._inverse: Floats = network.weights.toarray()
        self._work_done = 0.0
        self._invert(self._inverse, network.ground.copy())

    def solve(self, currents: Floats, rough: bool = False) -> Floats:
        # One vertex's current reaches few rows. Reading only those is up to ten times as quick.
        fed = np.flatnonzero(currents.any(axis=1))
        rows = fed if len(fed) < len(currents) // 4 else slice(None)
        potentials: Floats = currents[rows].T @ self._inverse[rows]
        return potentials.T

    def potentials(self, currents: sparse.csr_array) -> Floats:
        """A row for each row of currents."""
        return np.asarray(currents @ self._inverse)

    def entries(self, rows: Ints, columns: Ints) -> Floats:
        return self._inverse[rows, columns]

    def _invert(self, block: Floats, ground: Floats) -> None:
        """Replace the weights in `block` by M⁻¹. Its diagonal is ignored."""
        if len(block) <= LEAF:
            block[:] = _sweep(block, ground)
            return
        is_sparse = len(block) > FEWEST_SPARSE and np.count_nonzero(block) < SPARSE * block.size
        half = int(len(block) * (SPARSE_SPLIT if is_sparse else 0.5))
        first, links, second = block[:half, :half], block[:half, half:], block[half:, half:]
        weights = sparse.csc_array(links) if is_sparse else links
        self._invert(first, ground[:half] + links.sum(axis=1))
        shares = np.empty(links.shape)
        self._multiply(first, weights, shares)
        self._add_symmetric(weights.T, shares, second)
        self._invert(second, ground[half:] + ground[:half] @ shares)
        self._multiply(shares, second, links)
        self._add_symmetric(links, shares.T, first)
        block[half:, :half] = links.T

    def _multiply(self, left: Floats, right: Matrix, product: Floats) -> None:
        def multiply(strip: slice) -> int:
            product[strip] = left[strip] @ right
            return int(product[strip].size * right.shape[0])

        self._by_strips(multiply, len(left))

    def _add_symmetric(self, left: Matrix, right: Floats, total: Floats) -> None:
        def add(strip: slice) -> int:
            top, end = strip.start, strip.stop
            total[strip, :end] += left[strip] @ right[:, :end]
            total[:top, strip] = total[strip, :top].T
            return total[strip, :end].size * len(right)

        self._by_strips(add, len(total))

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


class SupernodalSolver:
    """The core factorised by SuperLU, for meshes and roads."""

    def __init__(self, network: Network) -> None:
        # SuperLU's default ordering and pivoting ignore symmetry, at many times the cost.
        self._lazy = LazyFactor(
            lambda: splu(
                network.matrix().tocsc(),
                permc_spec="MMD_AT_PLUS_A",
                diag_pivot_thresh=0,
                options={"SymmetricMode": True},
            )
        )
        self._solved_together = 0
        self._supernodes: Supernodes | None = None
        self.error = network.error_of(self.solve)

    def solve(self, currents: Floats, rough: bool = False) -> Floats:
        return self._solved(currents, wanted=np.arange(len(currents)))

    def between(self, currents: sparse.csr_array, width: int) -> Floats:
        potentials = self._solved(currents[-width:].T.toarray("C"), wanted=currents.indices)
        return np.asarray(currents @ potentials)

    def _solved(self, currents: Floats, wanted: Ints) -> Floats:
        width = currents.shape[1]
        supernodes = self._supernodes_if_worthwhile(width)
        if supernodes and (potentials := supernodes.solve(currents, wanted)) is not None:
            return potentials

        def solve_part(start: int) -> Floats:
            return self._lazy.factor.solve(currents[:, start : start + COLUMNS_AT_ONCE])

        starts = range(0, width, COLUMNS_AT_ONCE)
        return np.hstack(share_out(solve_part, starts, lambda: ("solving", None)))

    def _supernodes_if_worthwhile(self, width: int) -> Supernodes | None:
        if width < FEWEST_TOGETHER:
            return None
        self._solved_together += width
        if not self._supernodes and self._solved_together >= WORTH_SUPERNODES:
            factor = self._lazy.factor
            self._supernodes = Supernodes(factor) if fits(24.0 * factor.nnz) else None
        return self._supernodes

    def entries(self, rows: Ints, columns: Ints) -> Floats:
        return inverse_entries(self._lazy.factor, rows, columns)


class _FactorThread(threading.Thread):
    """Makes a SuperLU factor, and lives as long as the factor is wanted.

    scipy frees a factor's memory only on the thread that made it, and may free it when that thread
    ends (scipy issue 15921). Python's exit and a fork both end threads by force, so factors are
    dropped before either.
    """

    def __init__(self, make: Callable[[], SuperLU]) -> None:
        super().__init__(name="olg factor", daemon=True)
        self._make = make
        self._unwanted = threading.Event()
        self.made: Future[None] = Future()
        self.factor: SuperLU | None = None

    def run(self) -> None:
        try:
            with aside():
                self.factor = self._make()
        except BaseException as error:
            self.made.set_exception(error)
            return
        self.made.set_result(None)
        self._unwanted.wait()
        self.factor = None

    def release(self) -> None:
        self._unwanted.set()
        if self.made.done() and self is not threading.current_thread():
            self.join(PATIENCE)


class LazyFactor:
    """Makes the factor when it is first needed, and again after a fork."""

    def __init__(self, make: Callable[[], SuperLU]) -> None:
        self._make = make
        self._thread: _FactorThread | None = None
        self._making = threading.Lock()

    @property
    def factor(self) -> SuperLU:
        """For use at once: neither it nor a view of it may outlast this object."""
        with holding(self._making, "factorising"):
            while not self._thread or (factor := self._thread.factor) is None:
                self._thread = _FactorThread(self._make)
                weakref.finalize(self, self._thread.release)
                self._thread.start()
                wait_for(self._thread.made, lambda: ("factorising", None))
            return factor


def _release_all() -> None:
    for thread in threading.enumerate():
        if isinstance(thread, _FactorThread):
            thread.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_release_all)
