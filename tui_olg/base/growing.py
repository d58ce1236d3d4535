"""An array that is a value, and yet can be added to without copying it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

SPARE_SHARE, LEAST_SPARE = 0.25, 64  # of room, and in rows


@dataclass(eq=False)
class _Room:
    """The first `used` rows belong to some array, and are never written again."""

    rows: NDArray[Any]
    used: int


class Growing:
    """Adding rows makes a new one, and leaves this one as it was. Read it through `array`.

    The two share their memory, so a row costs the same however many came before it. Only adding
    to one that is not the longest of its family, as after `first`, makes a copy.
    """

    def __init__(self, array: NDArray[Any]) -> None:
        """It takes the array over."""
        self._room = _Room(array, len(array))
        self.array = _read_only(array)

    @classmethod
    def _within(cls, room: _Room, length: int) -> Growing:
        found = cls(room.rows[:length])
        found._room = room
        return found

    def __len__(self) -> int:
        return len(self.array)

    def __reduce__(self) -> tuple[type[Growing], tuple[NDArray[Any]]]:
        return Growing, (self.array,)  # without the spare room

    def first(self, count: int) -> Growing:
        return self._within(self._room, min(count, len(self)))

    def appended(self, more: ArrayLike) -> Growing:
        """The new rows are converted to the array's type."""
        rows, room, start = np.asarray(more), self._room, len(self)
        if not len(rows):
            return self
        end = start + len(rows)
        if room.used != start or end > len(room.rows):
            size = end + max(LEAST_SPARE, int(SPARE_SHARE * end))
            room = _Room(np.empty((size, *self.array.shape[1:]), self.array.dtype), start)
            room.rows[:start] = self.array
        room.rows[start:end] = rows
        room.used = end
        return self._within(room, end)

    def shared_start(self, other: Growing) -> int:
        """How many rows the two begin with alike. Within a family, nothing need be compared."""
        shorter = min(len(self), len(other))
        if self._room is other._room or not shorter:
            return shorter
        unlike = self.array[:shorter] != other.array[:shorter]
        differs = unlike.reshape(shorter, -1).any(axis=1)
        return int(differs.argmax()) if differs.any() else shorter


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view
