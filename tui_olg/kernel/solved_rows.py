"""What conjugate gradients have found for the first few hundred vertices that were asked for.

Another learner on the same trials, a replay and an edited graph all ask for those again.
"""

import threading

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import holding
from tui_olg.kernel.iterative import IterativeSolver

MOST_ROWS, MOST_ENTRIES = 1024, 50_000_000  # the second is rows × the core's vertices


class SolvedRows:
    """`IterativeSolver.between`, for rows that each belong to a vertex.

    A row's rough solution is kept too, so its entries with a later row need only that row's.
    """

    def __init__(self, solver: IterativeSolver, core_size: int) -> None:
        self._solver = solver
        self._room = min(MOST_ROWS, MOST_ENTRIES // (core_size + 1))
        self._places: dict[int, int] = {}
        self._currents = sparse.csr_array((0, core_size))
        self._block, self._sizes = np.empty((0, 0)), np.empty(0)
        self._found = np.empty((self._room, core_size + 1), np.float32)  # no memory until written
        self._lock = threading.Lock()

    def can_serve(self, vertices: Ints, width: int) -> bool:
        """Whether the new ones fit, and cost no more than `width` solves to the last digit."""
        new = len(set(vertices.tolist()).difference(self._places))
        return new <= min(2 * width, self._room - len(self._places))

    def between(self, vertices: Ints, currents: sparse.csr_array, width: int) -> Floats:
        with holding(self._lock, "solving"):
            if self.can_serve(vertices, width):
                rows = {vertex: row for row, vertex in enumerate(vertices.tolist())}
                if new := [vertex for vertex in rows if vertex not in self._places]:
                    self._add(new, currents[[rows[vertex] for vertex in new]])
                places = [self._places[vertex] for vertex in vertices.tolist()]
                return self._block[np.ix_(places, places[-width:])]
        return self._solver.between(currents, width)

    def solve(self, currents: Floats, reduced: Floats) -> Floats:
        """The core's potentials, for `currents` by vertex of which `reduced` reach the core."""
        vertices = np.fromiter(self._places, dtype=np.intp)
        amounts = currents[vertices] * self._sizes[: len(vertices), None]
        used = np.flatnonzero(amounts.any(axis=1))
        if not len(used) or np.count_nonzero(amounts) != np.count_nonzero(currents):
            return self._solver.solve(reduced)
        unit, rows = np.abs(amounts).max(), slice(used[0], used[-1] + 1)
        start = self._found[rows].T @ (amounts[rows] / unit).astype(np.float32)
        return self._solver.solve(reduced, start=unit * start.astype(float))

    def _add(self, vertices: list[int], own_currents: sparse.csr_array) -> None:
        old, total = len(self._places), len(self._places) + len(vertices)
        currents = sparse.csr_array(sparse.vstack([self._currents, own_currents]))
        rough = self._solver.rough_columns(currents, len(vertices))
        self._found[old:total] = rough.found
        sizes = np.append(self._sizes, rough.sizes)
        columns = rough.corrected(self._found[:total], sizes)
        block = np.pad(self._block, (0, len(vertices)))
        block[:, old:], block[old:, :old] = columns, columns[:old].T
        self._currents, self._block, self._sizes = currents, (block + block.T) / 2, sizes
        self._places = self._places | dict(zip(vertices, range(old, total), strict=True))
