"""The kernel of a graph, under any options."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.graph.graph import Graph
from tui_olg.kernel.covariance import Covariance
from tui_olg.kernel.inverse import Inverse
from tui_olg.kernel.options import KernelOptions
from tui_olg.kernel.sampling import estimate_diagonal

BLOCK_ENTRIES = 10_000_000
LARGEST_BLOCK = 256


class Kernel:
    """K for one graph and one set of options. Get one from `Kernels`.

    Without a ridge, Z is the inverse of L grounded at one vertex and L⁺ = PZP, P = I − 11ᵀ/n.
    With one, Z = (L + ridge·S²)⁻¹ and K = SZS, where S is D^½ if normalized and otherwise I.
    """

    def __init__(self, kernels: Kernels, options: KernelOptions) -> None:
        self.graph = kernels.graph
        self.options = options
        self.solver = kernels.solver
        self.scale, self.ground = _scale_and_ground(self.graph, options)
        self._kernels = kernels

    @cached_property
    def covariance(self) -> Covariance:
        inverse = self._kernels.inverse(self.options)
        ones = np.ones((len(self.graph), 1))
        directions, mixing = ones, np.array([[self.options.bias]])
        if not self.options.ridge:
            row_means = inverse.apply(ones / len(ones))
            directions = np.hstack([ones, row_means])
            mixing = np.array([[row_means.mean() + self.options.bias, -1], [-1, 0]])
        return Covariance(inverse, self.scale, directions, mixing, self.options.noise)

    @property
    def exact_diagonal(self) -> bool:
        return self.covariance.inverse.direct and not self.rounded

    @property
    def rounded(self) -> bool:
        """Whether even the columns are short of digits."""
        return self.covariance.inverse.rounded

    @cached_property
    def diagonal(self) -> Floats:
        """Every Kᵢᵢ: an estimate unless `exact_diagonal`."""
        covariance = self.covariance
        if not covariance.inverse.direct:
            return estimate_diagonal(self.graph, self.options, covariance)
        base = self.scale**2 * covariance.inverse.diagonal()
        return base + covariance.low_rank_diagonal() + covariance.noise

    def diagonal_at(self, vertex: int) -> float:
        """K[v,v], never an estimate."""
        direct = self.covariance.inverse.direct
        return float((self.diagonal if direct else self.covariance.column(vertex))[vertex])

    @property
    def block_size(self) -> int:
        """How many trials of a known sequence are worth solving together."""
        inverse = self.covariance.inverse
        if not inverse.direct:
            return 1
        return max(1, min(LARGEST_BLOCK, BLOCK_ENTRIES // max(1, inverse.core_size)))


class Kernels:
    """The kernels of one graph, sharing their factorisations."""

    KEPT = 6

    def __init__(self, graph: Graph, solver: str | None = None) -> None:
        self.graph = graph
        self.solver = solver
        self._kernels: dict[KernelOptions, Kernel] = {}
        self._inverses: dict[tuple[float, bool], Inverse] = {}

    def __call__(self, options: KernelOptions) -> Kernel:
        """The kernel with these options. Nothing is computed until it is used."""
        if self.graph.component_count > 1 and not options.ridge:
            raise InputError(
                f"L⁺ needs a connected graph, and this has {self.graph.component_count:,} "
                "components; add a ridge, such as --ridge 0.01, or take one --component"
            )
        kernel = self._kernels.get(options)
        if kernel is None:
            if len(self._kernels) >= self.KEPT:
                self._kernels, self._inverses = {}, {}
            kernel = self._kernels[options] = Kernel(self, options)
        return kernel

    def inverse(self, options: KernelOptions) -> Inverse:
        key = options.ridge, options.normalized
        inverse = self._inverses.get(key)
        if inverse is None:
            clamped = np.zeros(len(self.graph), dtype=bool)
            clamped[self.graph.degrees.argmax()] = not options.ridge
            _, ground = _scale_and_ground(self.graph, options)
            inverse = Inverse(self.graph.adjacency, ground, clamped, self.solver)
            self._inverses[key] = inverse
        return inverse


def _scale_and_ground(graph: Graph, options: KernelOptions) -> tuple[Floats, Floats]:
    # An isolated vertex has a zero row in the normalized Laplacian, so any scale serves.
    squares = np.where(options.normalized & (graph.degrees > 0), graph.degrees, 1.0)
    return np.sqrt(squares), options.ridge * squares
