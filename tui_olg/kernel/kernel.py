"""The kernel of a graph, under any options."""

import threading
from functools import cached_property

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.progress import holding
from tui_olg.graph.graph import Graph
from tui_olg.kernel.covariance import Covariance, Diagonal
from tui_olg.kernel.inverse import Inverse
from tui_olg.kernel.neighbourhood import NeighbourhoodKernel
from tui_olg.kernel.options import KernelOptions
from tui_olg.kernel.sampling import estimate_diagonal
from tui_olg.kernel.solvers.choice import Demand

STEPPING = Demand(solves=200, patience=1.5)
WHOLE_DIAGONAL = Demand(solves=40, patience=15.0)
MISTAKE_SHARE = 0.2
LARGEST_BLOCK, BLOCK_ENTRIES = 256, 10_000_000


class Inverses:
    """Bias and noise change no inverse, so there is one for each ridge. Threads may share them."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.trials_ahead = 0
        self._found: dict[tuple[float, bool], Inverse] = {}
        self._locks: dict[tuple[float, bool], threading.Lock] = {}

    def __call__(self, options: KernelOptions, demand: Demand) -> Inverse:
        """An iterative inverse gives way to a factor, once there is work that pays for one."""
        key = options.ridge, options.normalized
        found = self._found.get(key)
        if found and found.suits(demand):
            return found
        with holding(self._locks.setdefault(key, threading.Lock()), "factorising"):
            found = self._found.get(key)
            if not (found and found.suits(demand)):
                _, ground = scale_and_ground(self.graph, options)
                clamped = np.zeros(len(ground), dtype=bool) if options.ridge else self.graph.hubs()
                found = self._found[key] = Inverse(self.graph, ground, clamped, demand)
            return found

    def forget(self) -> None:
        self._found = {}


def scale_and_ground(graph: Graph, options: KernelOptions) -> tuple[Floats, Floats]:
    # An isolated vertex has a zero row in the normalized Laplacian, so any scale serves.
    squares = np.where(options.normalized & (graph.degrees > 0), graph.degrees, 1.0)
    return np.sqrt(squares), options.ridge * squares


class GraphKernel:
    """K for one graph and one set of options. Get one from `Kernels`.

    Without a ridge, Z is the inverse of L grounded at one vertex and L⁺ = PZP, P = I − 11ᵀ/n.
    With one, Z = (L + ridge·S²)⁻¹ and K = SZS, where S is D^½ if normalized and otherwise I.
    """

    def __init__(self, inverses: Inverses, options: KernelOptions) -> None:
        self.graph = inverses.graph
        self.options = options
        self.scale, self.ground = scale_and_ground(self.graph, options)
        self._inverses = inverses
        self._covariance: Covariance | None = None
        self._diagonal: Diagonal | None = None

    @property
    def trials_ahead(self) -> int:
        return self._inverses.trials_ahead

    @property
    def covariance(self) -> Covariance:
        """K, by a solver that suits stepping, unless other work has paid for a factor."""
        return self.covariance_for(STEPPING)

    def covariance_for(self, demand: Demand) -> Covariance:
        known = self._covariance
        if known and known.inverse.direct:
            return known
        inverse = self._inverses(self.options, demand)
        if known and known.inverse is inverse:
            return known
        ones = np.ones((len(self.graph), 1))
        directions, mixing = ones, np.array([[self.options.bias]])
        if not self.options.ridge:
            row_means = inverse.apply(ones / len(ones))
            directions = np.hstack([ones, row_means])
            mixing = np.array([[row_means.mean() + self.options.bias, -1], [-1, 0]])
        self._covariance = Covariance(inverse, self.scale, directions, mixing, self.options.noise)
        return self._covariance

    @property
    def covariance_for_trials(self) -> Covariance:
        """K, by a solver that suits a column for each of the trials ahead."""
        return self.covariance_for(STEPPING._replace(trials=self.trials_ahead))

    @property
    def diagonal_for_trials(self) -> Diagonal:
        return self.diagonal_for(STEPPING._replace(trials=self.trials_ahead))

    @property
    def rounded(self) -> bool:
        """Whether even the columns are short of digits."""
        return self.covariance.inverse.rounded

    @property
    def diagonal(self) -> Floats:
        """Every Kᵢᵢ: an estimate unless `exact_diagonal`."""
        return self.diagonal_for(WHOLE_DIAGONAL).values

    @property
    def exact_diagonal(self) -> bool:
        inverse = self.covariance_for(WHOLE_DIAGONAL).inverse
        return inverse.direct and not inverse.rounded

    def diagonal_for(self, demand: Demand) -> Diagonal:
        covariance = self.covariance_for(demand)
        inverse, known = covariance.inverse, self._diagonal
        if known and (known.exact or not inverse.direct or inverse.rounded):
            return known
        if inverse.direct:
            values = self.scale**2 * inverse.diagonal() + covariance.low_rank_diagonal()
            self._diagonal = Diagonal(values + covariance.noise, not inverse.rounded)
        else:
            self._diagonal = Diagonal(estimate_diagonal(self.options, covariance), False)
        return self._diagonal

    def diagonal_at(self, vertex: int) -> float:
        """K[v,v], never an estimate. A run asks for it at each mistake."""
        demand = STEPPING._replace(trials=MISTAKE_SHARE * self.trials_ahead)
        covariance = self.covariance_for(demand)
        if covariance.inverse.direct:
            return float(self.diagonal_for(demand).values[vertex])
        return covariance.variance(vertex)

    @property
    def block_size(self) -> int:
        """How many trials of a known sequence are worth solving together."""
        return max(
            1, min(LARGEST_BLOCK, BLOCK_ENTRIES // max(1, self.covariance.inverse.core_size))
        )


class Kernels:
    """The kernels of one graph, sharing their factorisations."""

    KEPT = 6

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.inverses = Inverses(graph)
        self._kernels: dict[KernelOptions, GraphKernel] = {}

    def __call__(self, options: KernelOptions) -> GraphKernel:
        """The kernel with these options. Nothing is computed until it is used."""
        if self.graph.component_count > 1 and not options.ridge:
            raise InputError(
                f"L⁺ needs a connected graph, and this has {self.graph.component_count:,} "
                "components; add a ridge, such as ",
                Flag("ridge", 0.01),
                ", or take one ",
                Flag("component"),
            )
        kernel = self._kernels.get(options)
        if kernel is None:
            if len(self._kernels) >= self.KEPT:
                self._kernels = {}
                self.inverses.forget()
            kernel = self._kernels.setdefault(options, GraphKernel(self.inverses, options))
        return kernel

    @cached_property
    def neighbourhood(self) -> NeighbourhoodKernel:
        if self.graph.component_count > 1:
            count = f"{self.graph.component_count:,} components"
            raise InputError(
                f"N-Proj needs a connected graph, and this has {count}; take one with ",
                Flag("component", "largest"),
                ", or use ",
                Flag("learner", "blend"),
            )
        return NeighbourhoodKernel(self(KernelOptions()))

    def expect(self, trials: int) -> None:
        """Say how many trials are about to be played, so that the solvers can suit them."""
        self.inverses.trials_ahead = trials
