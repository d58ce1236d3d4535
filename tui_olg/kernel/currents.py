"""Where a unit current goes as the rounds of elimination pass it on."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Ints

ASKED_BEFORE_KEEPING = 8  # times
MOST_TERMS = 5_000_000  # in W and the product that extends it


class Currents:
    """The rows of W = I + F + F² + …, F being the shares, by position in the elimination.

    A few rows are followed round by round. If they keep being asked for, all of W is kept, unless
    it is large.
    """

    def __init__(self, shares: sparse.csr_array, rounds: Sequence[slice]) -> None:
        self._shares, self._rounds = shares, rounds
        self._times_asked = 0
        self.kept: sparse.csr_array | None = None

    def units(self, positions: Ints) -> sparse.csr_array:
        count = len(positions)
        shape = count, self._shares.shape[0]
        return sparse.csr_array((np.ones(count), positions, np.arange(count + 1)), shape=shape)

    def spread(self, positions: Ints) -> sparse.csr_array:
        if (whole := self.whole()) is not None:
            return whole[positions]
        spread = wave = self.units(positions)
        while (wave := wave @ self._shares).nnz:
            spread = spread + wave
        return spread

    def whole(self) -> sparse.csr_array | None:
        """W, if it is kept."""
        self._times_asked += 1
        if self._times_asked == ASKED_BEFORE_KEEPING:
            self.kept = self._found_from_the_core_back()
        return self.kept

    def _found_from_the_core_back(self) -> sparse.csr_array | None:
        removed = self._rounds[-1].stop if self._rounds else 0
        later = self.units(np.arange(removed, self._shares.shape[0]))
        for part in reversed(self._rounds):
            shares = self._shares[part, part.stop :]
            if later.nnz + np.diff(later.indptr)[shares.indices].sum() > MOST_TERMS:
                return None
            own = self.units(np.arange(part.start, part.stop)) + shares @ later
            later = sparse.csr_array(sparse.vstack([own, later], format="csr"))
        return later
