"""The base class of a user's own learner, which is public as `tui_olg.Learner`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy import sparse

    from tui_olg.graph.graph import Graph
    from tui_olg.learning.public_kernel import PublicKernel


class UserLearner(ABC):
    """Write `start`, `learn` and `scores`. Vertices and labels are positions in `graph.vertices`
    and in `classes`. To step back, olg starts a new one and teaches it the earlier labels."""

    graph: Graph
    classes: tuple[str, ...]
    kernel: PublicKernel
    seed: int
    features: Floats | sparse.csr_array | None

    @abstractmethod
    def start(self) -> None:
        """Become the learner that has seen no label."""

    @abstractmethod
    def learn(self, vertex: int, label: int) -> None:
        """Take in one label."""

    @abstractmethod
    def scores(self) -> Floats:
        """A row for each vertex and a column for each class. The highest is the prediction."""

    def score(self, vertex: int) -> Floats:
        """One row of `scores`, which is all that a trial needs. Write it if that is quicker."""
        return np.asarray(self.scores())[vertex]  # type: ignore[no-any-return]

    def bound(self, labels: Ints) -> float | None:
        """The most mistakes that any order can force, given each vertex's label or −1."""
        return None
