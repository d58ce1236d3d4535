"""What a unit current at a vertex does to a dense core, which is most of the work of a block."""

import threading
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats
from tui_olg.base.memory import fits
from tui_olg.base.progress import holding, report
from tui_olg.kernel.direct import DenseSolver

LATE_SHARE = 0.6  # the late vertices, as a share of the core's, and so the extra memory
ROWS_AT_ONCE = 256


class CorePotentials:
    """Z[v, core] is a sum of the core's rows, one for each core vertex that v's current reaches.

    On a social graph those are some forty, nearly all reached through the vertices that were
    eliminated last. Once blocks have cost as much as it would, those late vertices get rows of
    their own. A current is then followed only that far, and reaches about five rows.
    """

    def __init__(
        self, solver: DenseSolver, shares: sparse.csr_array, rounds: Sequence[slice], core: slice
    ) -> None:
        self._solver, self._shares, self._rounds, self._core = solver, shares, rounds, core
        count = min(core.start, int(LATE_SHARE * (core.stop - core.start)))
        self._late = slice(core.start - count, core.start)
        self._rows_until_worthwhile = int(shares.nnz - shares.indptr[self._late.start])
        self._late_rows: Floats | None = None
        self._lock = threading.Lock()

    def of(self, units: sparse.csr_array, spread: sparse.csr_array) -> Floats:
        """A row for each of these unit currents. `spread` has all that each one passes through."""
        if (late_rows := self._late_rows_if_worthwhile()) is None:
            currents = spread[:, self._core]
            self._rows_until_worthwhile -= currents.nnz
            return self._solver.potentials(currents)
        early = spread.copy()
        early.data[early.indices >= self._late.start] = 0
        early.eliminate_zeros()
        return self._summed(units + early @ self._shares, late_rows)

    def _summed(self, arrivals: sparse.csr_array, late_rows: Floats) -> Floats:
        potentials = self._solver.potentials(arrivals[:, self._core])
        potentials += arrivals[:, self._late] @ late_rows
        return potentials

    def _late_rows_if_worthwhile(self) -> Floats | None:
        if self._late_rows is not None or self._rows_until_worthwhile >= 0:
            return self._late_rows
        late, width = self._late, self._core.stop - self._core.start
        with holding(self._lock, "solving"):
            if self._late_rows is None and fits(8.0 * (late.stop - late.start) * width):
                rows = np.zeros((late.stop - late.start, width))
                for part in reversed(self._rounds):  # a round's currents go only to later ones
                    for start in range(max(part.start, late.start), part.stop, ROWS_AT_ONCE):
                        report("solving")
                        end = min(part.stop, start + ROWS_AT_ONCE)
                        found = self._summed(self._shares[start:end], rows)
                        rows[start - late.start : end - late.start] = found
                self._late_rows = rows
            return self._late_rows
