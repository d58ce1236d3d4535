"""Whole kernel columns, for a learner that comes back to the same ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats

if TYPE_CHECKING:
    from tui_olg.kernel.covariance import Covariance

CACHED_ENTRIES, BATCH_ENTRIES = 30_000_000, 2_000_000


class ColumnCache:
    """When it is full, the column that has gone unused for longest is dropped."""

    def __init__(self, covariance: Covariance) -> None:
        self._covariance = covariance
        self._size = len(covariance.scale)
        self._columns: dict[int, Floats] = {}

    def __contains__(self, vertex: int) -> bool:
        return vertex in self._columns

    def __getitem__(self, vertex: int) -> Floats:
        column = self._columns.pop(vertex, None)
        return self._keep(vertex, self._covariance.column(vertex) if column is None else column)

    def combine(self, vertices: Sequence[int], amounts: Floats) -> Floats:
        """K[:, vertices] · amounts."""
        step = max(1, BATCH_ENTRIES // self._size)
        total = np.zeros((self._size, amounts.shape[1]))
        for start in range(0, len(vertices), step):
            columns = np.array([self[vertex] for vertex in vertices[start : start + step]])
            total += columns.T.dot(amounts[start : start + step])
        return total

    def solve_together(self, vertices: Sequence[int]) -> None:
        missing = np.array([vertex for vertex in vertices if vertex not in self._columns])
        pieces = 1 + len(missing) * self._size // BATCH_ENTRIES
        if 0 < len(missing) <= CACHED_ENTRIES // self._size:
            for batch in np.array_split(missing, min(pieces, len(missing))):
                for vertex, column in zip(batch, self._covariance.columns(batch).T, strict=True):
                    self._keep(int(vertex), column.copy())

    def _keep(self, vertex: int, column: Floats) -> Floats:
        self._columns[vertex] = column
        if len(self._columns) * self._size > CACHED_ENTRIES:
            del self._columns[next(iter(self._columns))]
        return column
