"""K among a growing list of vertices, a row at a time."""

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.kernel.column_cache import ColumnCache

MOST_STORED = 2_500


class Gram:
    """A short list's matrix is stored. Past that, each row is picked out of a whole column."""

    def __init__(self, columns: ColumnCache, size: int) -> None:
        self._columns = columns
        self._listed = np.empty(size, dtype=np.intp)
        self._stored = np.empty((min(size, MOST_STORED),) * 2)
        self._count_stored = 0
        self.places: dict[int, int] = {}
        self.vertices: Ints = self._listed[:0]

    def add(self, vertex: int) -> int:
        """The vertex's place, which is the last unless it is listed already."""
        place = self.places.setdefault(vertex, len(self.places))
        self._listed[place] = vertex
        self.vertices = self._listed[: len(self.places)]
        # No solve is made just for the store: a long list that is given at once goes without.
        if self._count_stored == place < len(self._stored) and vertex in self._columns:
            row = self._columns[vertex][self.vertices[: place + 1]]
            self._stored[place, : place + 1] = self._stored[: place + 1, place] = row
            self._count_stored += 1
        return place

    def row(self, place: int) -> Floats:
        if self._count_stored == len(self.vertices):
            return self._stored[place, : self._count_stored]
        return self._columns[self.vertices.item(place)].take(self.vertices)
