"""K among a growing list of vertices, with as many of its columns kept as fit."""

from collections.abc import Sequence

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask, first_difference
from tui_olg.kernel.kernel import GraphKernel

KEPT_ENTRIES, SOLVED_ENTRIES = 30_000_000, 2_000_000
FIRST_ROOM = 256  # vertices
NONE = -1


class Gram:
    """A vertex is known by its place in the list. Each kept column has a slot, a row of one table.

    The block of K that gives the new vertices' columns also lengthens those that are kept. When the
    slots run out, the column unused for longest is dropped, and wanting it again costs a solve.
    """

    def __init__(self, kernel: GraphKernel) -> None:
        self._kernel, self._size = kernel, len(kernel.graph)
        self._vertices: Ints = np.empty(0, dtype=np.intp)
        self._table: Floats = np.empty((0, 0))
        self._slot_of = np.full(self._size, NONE)  # by place
        self._place_in: Ints = np.empty(0, dtype=np.intp)  # by slot
        self._last_used: Ints = np.empty(0, dtype=np.intp)  # by slot, and 0 if it is free
        self._clock = 0

    @property
    def block_size(self) -> int:
        """How many vertices may be added, or wanted, at once."""
        return min(self._kernel.block_size, max(1, KEPT_ENTRIES // self._size))

    def cover(self, vertices: Ints, wanted: Sequence[int]) -> None:
        """Make the list begin with these vertices, and have the columns of these places ready."""
        shared = first_difference(self._vertices, vertices)
        if new := len(vertices) - shared:
            extends = new <= self.block_size  # after a long jump, it is quicker to start afresh
            self._drop(self._place_in >= (shared if extends else 0))
            self._make_room(len(vertices), shared)
            self._vertices = vertices.copy()
            if extends:
                self._extend(shared)
        if missing := [place for place in wanted if self._slot_of[place] == NONE]:
            self._fetch(np.unique(missing))

    def column(self, place: int) -> Floats:
        """Its entries beyond the list mean nothing, and the next call may overwrite it."""
        if (slot := self._slot_of.item(place)) == NONE:
            self._fetch(np.array([place]))
            slot = self._slot_of.item(place)
        self._last_used[slot] = self._clock = self._clock + 1
        column: Floats = self._table[slot]
        return column

    def _extend(self, first_new: int) -> None:
        count = len(self._vertices)
        block = self._kernel.covariance_for_trials.block(self._vertices, count - first_new)
        kept = np.flatnonzero(self._place_in != NONE)
        self._table[kept, first_new:count] = block[self._place_in[kept]]
        self._keep(np.arange(first_new, count), block)

    def _fetch(self, places: Ints) -> None:
        at_once = max(1, SOLVED_ENTRIES // self._size)
        for start in range(0, len(places), at_once):
            batch = places[start : start + at_once]
            columns = self._kernel.covariance_for_trials.columns(self._vertices[batch])
            self._keep(batch, columns[self._vertices])

    def _keep(self, places: Ints, columns: Floats) -> None:
        slots = np.argpartition(self._last_used, len(places) - 1)[: len(places)]
        self._drop(slots)
        self._table[slots, : len(columns)] = columns.T
        self._last_used[slots] = self._clock = self._clock + 1
        self._slot_of[places], self._place_in[slots] = slots, places

    def _drop(self, slots: Ints | Mask) -> None:
        places = self._place_in[slots]
        self._slot_of[places[places != NONE]] = NONE
        self._place_in[slots], self._last_used[slots] = NONE, 0

    def _make_room(self, count: int, filled: int) -> None:
        """Longer columns leave room for fewer, so only the latest used move to the new table."""
        if count <= self._table.shape[1]:
            return
        ahead = self._kernel.kernels.trials_ahead
        length = min(self._size, max(FIRST_ROOM, 2 * count, count + ahead))
        slots = min(length, max(1, KEPT_ENTRIES // length))
        latest_first = np.argsort(self._last_used)[::-1]
        moving = latest_first[self._place_in[latest_first] != NONE][:slots]
        table, places = np.empty((slots, length)), self._place_in[moving]
        for slot, old_slot in enumerate(moving):
            table[slot, :filled] = self._table[old_slot, :filled]
        spare = 0, slots - len(moving)
        self._table, self._last_used = table, np.pad(self._last_used[moving], spare)
        self._place_in = np.pad(places, spare, constant_values=NONE)
        self._slot_of[:] = NONE
        self._slot_of[places] = np.arange(len(places))
