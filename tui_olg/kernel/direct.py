"""The two solvers that factorise the core, and so can give entries of its inverse."""

import os
import threading
import weakref
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import State, aside, holding, report, wait_for
from tui_olg.base.threads import share_out
from tui_olg.kernel.elimination import Network

Matrix: TypeAlias = Floats | sparse.csr_array | sparse.csc_array

LEAF, STRIP = 32, 256  # rows: of a block that is no longer halved, and of a thread's share
# Rows and the share of weights, for a block's links to be multiplied as a sparse matrix. Its first
# part, which stays sparse, then takes more than half.
FEWEST_SPARSE, SPARSE, SPARSE_SPLIT = 1000, 0.12, 0.6
ALWAYS_MERGED = 16  # columns whose lengths differ by no more can share a block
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
    """The core factorised by SuperLU, for meshes and roads.

    For M = L D Lᵀ, a block J of columns with rows R below it, and T = −L[R,J] L[J,J]⁻¹, the
    Takahashi recurrences give Z = M⁻¹ on the factor's pattern, from the last block to the first:

        Z[R,J] = Z[R,R] T        Z[J,J] = L[J,J]⁻ᵀ D[J]⁻¹ L[J,J]⁻¹ + Tᵀ Z[R,J]
    """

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
        self.error = network.error_of(self.solve)

    def solve(self, currents: Floats, rough: bool = False) -> Floats:
        return self._lazy.factor.solve(currents)

    def between(self, currents: sparse.csr_array, width: int) -> Floats:
        last = currents[-width:]

        def solve_part(start: int) -> Floats:
            potentials = self.solve(last[start : start + COLUMNS_AT_ONCE].toarray().T)
            return np.asarray(currents @ potentials)

        return np.hstack(
            share_out(solve_part, range(0, width, COLUMNS_AT_ONCE), lambda: ("solving", None))
        )

    def entries(self, rows: Ints, columns: Ints) -> Floats:
        place = self._lazy.factor.perm_c.copy()
        earlier = np.minimum(place[rows], place[columns])
        later = np.maximum(place[rows], place[columns])
        asked = np.argsort(earlier)
        pivots = self._lazy.factor.U.diagonal()
        lower = sparse.csc_array(self._lazy.factor.L)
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


def _extend(below: Floats, panel: Floats, pivots: Floats) -> Floats:
    """Z on a whole front, from Z on its rows below the block."""
    width = len(pivots)
    # scipy's dtrtri does less work, but its BLAS threads and numpy's then fight for the cores.
    triangle = np.linalg.inv(panel[:width])
    shares = -panel[width:] @ triangle
    inverse = np.empty((len(panel), len(panel)))
    inverse[width:, width:] = below
    inverse[width:, :width] = cross = below @ shares
    inverse[:width, width:] = cross.T
    inverse[:width, :width] = (triangle.T / pivots) @ triangle + shares.T @ cross
    return inverse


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
