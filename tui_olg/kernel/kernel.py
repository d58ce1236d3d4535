"""The kernel of a graph, under any options."""

import threading
from abc import ABC, abstractmethod

import numpy as np

from tui_olg.base.arrays import Floats, Ints, unit_vectors
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.progress import holding
from tui_olg.graph.graph import Graph
from tui_olg.kernel.inverse import COLUMNS_AT_ONCE, Inverse, Values, draws, sampled_diagonal
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.kernel.relinked import relinked
from tui_olg.kernel.solver_choice import Demand

STEPPING = Demand(solves=200, patience=1.5)
WHOLE_DIAGONAL = Demand(solves=40, patience=15.0)
MISTAKE_SHARE = 0.2  # of the trials, as a guess at the work to come
LARGEST_BLOCK, BLOCK_ENTRIES = 256, 10_000_000  # trials, and trials × the core's vertices
DRAWS, LARGEST_SOLVED, JUST_BELOW = 64, 8, 1 - 1e-6  # see `_estimated_diagonal`
KERNELS_KEPT = 6
FEWEST_AS_A_BLOCK = 16  # whole columns


class SymmetricMatrix(ABC):
    """A matrix C that is never formed, and is known by its products."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._latest_column: dict[int, Floats] = {}

    @abstractmethod
    def apply(self, vectors: Floats) -> Floats:
        """C · vectors."""

    def combine(self, vertices: Ints, amounts: Floats) -> Floats:
        """C[:, vertices] · amounts. A vertex may repeat."""
        if len(vertices) == 1:
            return np.asarray(self.column(int(vertices[0]))[:, None].dot(amounts))
        if len(vertices) < amounts.shape[1]:  # fewer solves that way
            return self.columns(vertices) @ amounts
        vectors = np.zeros((self.size, amounts.shape[1]))
        np.add.at(vectors, vertices, amounts)
        return self.apply(vectors)

    def columns(self, vertices: Ints) -> Floats:
        return self.apply(unit_vectors(self.size, vertices))

    def column(self, vertex: int) -> Floats:
        """C[:, vertex]. The latest is kept, because a trial asks for it more than once."""
        column = self._latest_column.get(vertex)
        if column is None:
            column = self.columns(np.array([vertex]))[:, 0]
            self._latest_column = {vertex: column}
        return column


class Covariance(SymmetricMatrix):
    """C = S Z S + U Σ Uᵀ + noise·I, with U the `directions` and Σ the `mixing`.

    Every kernel has this shape, before and after it is conditioned on labels.
    """

    def __init__(
        self, inverse: Inverse, options: KernelOptions, directions: Floats, mixing: Floats
    ) -> None:
        super().__init__(len(directions))
        self.inverse, self.options = inverse, options
        self.directions, self.mixing = directions, mixing
        self._scale, _ = options.scale_and_ground(inverse.graph.degrees)
        self._latest_variances: dict[int, float] = {}
        self._diagonal: Values | None = None

    def apply(self, vectors: Floats) -> Floats:
        scale = self._scale[:, None]
        product = self.inverse.apply(scale * vectors)
        product *= scale
        product += self.directions.dot(self.mixing @ (self.directions.T @ vectors))
        if self.options.noise:
            product += self.options.noise * vectors
        return product

    def columns(self, vertices: Ints) -> Floats:
        if len(vertices) < FEWEST_AS_A_BLOCK or not self.inverse.direct:
            return super().columns(vertices)
        return self._block(np.append(np.arange(self.size), vertices), len(vertices))[: self.size]

    def block(self, rows: Ints, width: int) -> Floats:
        """C[rows, rows[-width:]], at far less than the cost of those columns."""
        if width == 1:
            return self.column(int(rows[-1]))[rows, None]
        return self._block(rows, width)

    def square(self, vertices: Ints) -> Floats:
        return self.block(vertices, len(vertices))

    def variance(self, vertex: int) -> float:
        """C[v,v]. The latest block or column may have it, which saves a solve at each mistake."""
        if (column := self._latest_column.get(vertex)) is not None:
            return float(column[vertex])
        variance = self._latest_variances.get(vertex)
        return float(self._block(np.array([vertex]), 1)[0, 0]) if variance is None else variance

    def _block(self, rows: Ints, width: int) -> Floats:
        columns = rows[-width:]
        block = self.inverse.block(rows, width)
        if self.options.normalized:
            block *= self._scale[rows, None]
            block *= self._scale[columns]
        mixed, across = self.directions[columns] @ self.mixing, self.directions[rows].T
        for start in range(0, width, COLUMNS_AT_ONCE):  # a second tall block would be slow to make
            part = slice(start, start + COLUMNS_AT_ONCE)
            block.T[part] += mixed[part] @ across
        if self.options.noise:
            block += self.options.noise * (rows[:, None] == columns)
        self._latest_variances = dict(zip(columns.tolist(), block[-width:].diagonal(), strict=True))
        return block

    def low_rank_diagonal(self, vertices: list[int] | slice = slice(None)) -> Floats:
        directions = self.directions[vertices]
        return np.asarray(((directions @ self.mixing) * directions).sum(axis=1))

    def diagonal(self) -> Values:
        """Every Kᵢᵢ of a kernel that is not conditioned: an estimate if there is no factor."""
        if self._diagonal is None:
            if self.inverse.direct:
                values = self._scale**2 * self.inverse.selected()[0] + self.low_rank_diagonal()
                self._diagonal = Values(values + self.options.noise, not self.inverse.rounded)
            else:
                self._diagonal = Values(self._estimated_diagonal(), False)
        return self._diagonal

    def _estimated_diagonal(self) -> Floats:
        inverse, options = self.inverse, self.options
        batches = draws(inverse, DRAWS, "estimating the kernel diagonal")
        total = sum(samples.shape[1] * sampled_diagonal(inverse, samples) for samples in batches)
        diagonal: Floats = self._scale**2 * total / DRAWS + options.bias + options.noise
        # The largest estimates are the luckiest draws, so the maximum is taken from solves.
        largest = np.argsort(diagonal)[-LARGEST_SOLVED:]
        solved = self.square(largest).diagonal()
        np.minimum(diagonal, JUST_BELOW * solved.max(), out=diagonal)
        diagonal[largest] = solved
        return diagonal


class Kernels:
    """The kernels of one graph, sharing their factorisations. Threads may share them too.

    Without a ridge, Z is the inverse of L grounded at one vertex and L⁺ = PZP, P = I − 11ᵀ/n.
    With one, Z = (L + ridge·S²)⁻¹ and K = SZS, where S is D^½ if normalized and otherwise I.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.unedited: Kernels | None = None  # those of the same vertices, with a few other edges
        self.trials_ahead = 0  # those about to be played, so that the solvers can suit them
        self.solves_ahead = 0  # the adversary's trials, which come one at a time
        self._covariances: dict[KernelOptions, Covariance] = {}
        self._inverses: dict[tuple[float, bool], Inverse] = {}
        self._locks: dict[tuple[float, bool], threading.Lock] = {}

    def __call__(self, options: KernelOptions) -> "GraphKernel":
        """The kernel with these options. Nothing is computed until it is used."""
        if self.graph.component_count > 1 and not options.ridge:
            raise InputError(
                f"L⁺ needs a connected graph, and this has {self.graph.component_count:,} "
                "components; add a ridge, such as ",
                Flag("ridge", 0.01),
                ", or take one ",
                Flag("component"),
            )
        return GraphKernel(self, options)

    def inverse(self, options: KernelOptions, demand: Demand = STEPPING) -> Inverse:
        """One for each ridge. An iterative one gives way to a factor, once work pays for that."""
        key = options.ridge, options.normalized
        found = self._inverses.get(key)
        if found and found.suits(demand):
            return found
        with holding(self._locks.setdefault(key, threading.Lock()), "factorising"):
            found = self._inverses.get(key)
            if not (found and found.suits(demand)):
                found = self._inverses[key] = self._new_inverse(options, demand)
            return found

    def _new_inverse(self, options: KernelOptions, demand: Demand) -> Inverse:
        _, ground = options.scale_and_ground(self.graph.degrees)
        base = self.unedited and self.unedited._inverses.get((options.ridge, options.normalized))
        if base and base.suits(demand) and (updated := relinked(base, self.graph, ground)):
            return updated
        clamped = np.zeros(len(ground), dtype=bool) if options.ridge else self.graph.hubs()
        return Inverse(self.graph, ground, clamped, demand)

    def covariance(self, options: KernelOptions, demand: Demand) -> Covariance:
        """K, by a solver that suits this demand, unless other work has paid for a factor."""
        known = self._covariances.get(options)
        if known is None and len(self._covariances) >= KERNELS_KEPT:
            self._covariances, self._inverses = {}, {}
        inverse = self.inverse(options, demand)
        if known and known.inverse is inverse:
            return known
        ones = np.ones((len(self.graph), 1))
        directions, mixing = ones, np.array([[options.bias]])
        if not options.ridge:
            row_means = inverse.apply(ones / len(ones))
            directions = np.hstack([ones, row_means])
            mixing = np.array([[row_means.mean() + options.bias, -1], [-1, 0]])
        found = self._covariances[options] = Covariance(inverse, options, directions, mixing)
        return found


class GraphKernel:
    """K for one set of options, by the solver that suits each use. Get one from `Kernels`."""

    def __init__(self, kernels: Kernels, options: KernelOptions) -> None:
        self.kernels, self.options, self.graph = kernels, options, kernels.graph

    def covariance_for(self, demand: Demand) -> Covariance:
        return self.kernels.covariance(self.options, demand)

    @property
    def covariance(self) -> Covariance:
        return self.covariance_for(STEPPING)

    @property
    def covariance_for_trials(self) -> Covariance:
        solves = max(STEPPING.solves, self.kernels.solves_ahead)
        demand = STEPPING._replace(solves=solves, trials=self.kernels.trials_ahead)
        return self.covariance_for(demand)

    @property
    def rounded(self) -> bool:
        """Whether even the columns are short of digits."""
        return self.covariance.inverse.rounded

    @property
    def diagonal(self) -> Floats:
        """Every Kᵢᵢ: an estimate unless `exact_diagonal`."""
        return self.covariance_for(WHOLE_DIAGONAL).diagonal().values

    @property
    def exact_diagonal(self) -> bool:
        inverse = self.covariance_for(WHOLE_DIAGONAL).inverse
        return inverse.direct and not inverse.rounded

    def diagonal_at(self, vertex: int) -> float:
        """K[v,v], never an estimate. A run asks for it at each mistake."""
        mistakes = MISTAKE_SHARE * self.kernels.trials_ahead
        covariance = self.covariance_for(STEPPING._replace(trials=mistakes))
        if covariance.inverse.direct:
            return float(covariance.diagonal().values[vertex])
        return covariance.variance(vertex)

    @property
    def block_size(self) -> int:
        """How many trials of a known sequence are worth solving together."""
        core_size = max(1, self.covariance.inverse.core_size)
        return max(1, min(LARGEST_BLOCK, BLOCK_ENTRIES // core_size))
