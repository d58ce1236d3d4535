"""Trials as a session keeps them: labels by name, so that they outlive a change of classes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Ints

UNPLANNED = -1


class Step(NamedTuple):
    """`planned` is the step's place in the sequence, unless someone picked it."""

    vertex: int
    label: str
    active: bool = False
    spot_check: bool = False
    planned: int = UNPLANNED


class Question(NamedTuple):
    """A vertex that waits for its label."""

    vertex: int
    active: bool = False
    spot_check: bool = False


def random_order(vertices: Iterable[int], seed: int) -> Ints:
    return np.random.default_rng(seed).permutation(np.array(sorted(vertices), dtype=np.intp))
