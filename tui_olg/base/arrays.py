"""Names for the array types, and a few helpers for arrays and lists."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def concatenated_ranges(starts: Ints, lengths: Ints) -> Ints:
    """range(start, start + length) for each pair, end to end."""
    offsets = np.cumsum(lengths) - lengths
    ranges: Ints = np.repeat(starts - offsets, lengths) + np.arange(lengths.sum())
    return ranges


def unit_vectors(size: int, vertices: Sequence[int] | Ints) -> Floats:
    units = np.zeros((size, len(vertices)))
    units[vertices, np.arange(len(vertices))] = 1
    return units


def first_difference(one: NDArray[Any], other: NDArray[Any]) -> int:
    """`shared_start`, for flat arrays."""
    shorter = min(len(one), len(other))
    differs = one[:shorter] != other[:shorter]
    return int(differs.argmax()) if differs.any() else shorter


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    """How many items the two begin with alike."""
    shorter = min(len(one), len(other))
    if one[:shorter] == other[:shorter]:  # the usual case, and far quicker than a search
        return shorter
    return next((at for at in range(shorter) if one[at] != other[at]), shorter)
