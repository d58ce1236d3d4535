"""What a user's own learner builds on: `tui_olg.Learner`, and the kernel as it sees it."""

from __future__ import annotations

import math
import warnings
from abc import ABC, abstractmethod
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints, unit_vectors
from tui_olg.base.errors import InputError
from tui_olg.kernel.options import KernelOptions

if TYPE_CHECKING:
    from scipy import sparse

    from tui_olg.graph.graph import Graph
    from tui_olg.kernel.extremes import Connectivity
    from tui_olg.kernel.kernel import Kernels


class PublicKernel:
    """Nothing is computed until it is asked for. A vertex is a position in `graph.vertices`."""

    def __init__(self, kernels: Kernels, options: KernelOptions) -> None:
        self._kernels = kernels
        self._options = options
        self.graph: Graph = kernels.graph

    def __repr__(self) -> str:
        return f"<Kernel: {self._options}, of {self.graph!r}>"

    def column(self, vertex: int) -> Floats:
        """K[:, vertex], at the cost of one solve."""
        return self._kernels(self._options).covariance.column(self._checked(vertex)).copy()

    @cached_property
    def diagonal(self) -> Floats:
        """Every Kᵢᵢ."""
        kernel = self._kernels(self._options)
        if not kernel.exact_diagonal:
            warnings.warn("on this graph the kernel's diagonal is an estimate", stacklevel=3)
        return kernel.diagonal.copy()

    def resistance(self, one: int, other: int) -> float:
        """The effective resistance, Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ under plain L⁺, whatever the options."""
        ends = [self._checked(one), self._checked(other)]
        if self.graph.components[one] != self.graph.components[other]:
            return math.inf
        currents = np.diff(unit_vectors(len(self.graph), ends))
        potentials = self._kernels.inverse(KernelOptions()).apply(currents)
        return float(currents[:, 0] @ potentials[:, 0])

    @property
    def lambda2(self) -> float:
        """The Laplacian's second smallest eigenvalue."""
        return self._connectivity.value

    @property
    def fiedler(self) -> Floats:
        """λ₂'s eigenvector, of length 1."""
        return np.array(self._connectivity.vector)

    @cached_property
    def _connectivity(self) -> Connectivity:
        from tui_olg.kernel.extremes import algebraic_connectivity

        return algebraic_connectivity(self._kernels)

    def _checked(self, vertex: object) -> int:
        if not isinstance(vertex, Integral) or not 0 <= int(vertex) < len(self.graph):
            raise InputError(
                f"the kernel takes a position in graph.vertices, from 0 to {len(self.graph) - 1}, "
                f"not {vertex!r}"
            )
        return int(vertex)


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
