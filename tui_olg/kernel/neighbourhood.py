"""N-Proj's kernel, in which a vertex is the mean of its neighbours, scaled to length 1.

    W = D⁻¹A        R = W·L⁺·Wᵀ + b·11ᵀ        sᵢ² = Rᵢᵢ        K̃ᵢⱼ = Rᵢⱼ/(sᵢsⱼ) + 2·[i = j]

With P = I − 11ᵀ/n, W·L⁺·Wᵀ = L⁺ − D⁻¹P − PD⁻¹ + D⁻¹LD⁻¹. So a block of R is one of L⁺ plus sparse
terms, and sᵢ² = L⁺ᵢᵢ − (1 − 2/n)/dᵢ + b.
"""

from typing import Self

import numpy as np

from tui_olg.base.arrays import Floats, Ints, unit_vectors
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.graph.graph import Graph
from tui_olg.kernel.inverse import Values
from tui_olg.kernel.kernel import GraphKernel, Kernels, SymmetricMatrix
from tui_olg.kernel.kernel_options import PLAIN

BIAS, NOISE = 0.1, 2.0  # the constants of b and of K̃
DIAGONAL = 1 + NOISE
CANCELLED = 1e-6  # an sᵢ² this far below L⁺ᵢᵢ has lost six digits to the subtraction


def bias_of(graph: Graph) -> float:
    """b = 0.1·n² / (Σdᵢ · 2m), which scales with the weights as L⁺ does."""
    return BIAS * len(graph) ** 2 / (float(graph.degrees.sum()) * 2 * graph.edge_count)


def lengths_from(graph: Graph, plain: Values) -> Values:
    """Every sᵢ, from the diagonal of L⁺. Whatever the rounding, sᵢ² − b ≥ 1/(n²dᵢ)."""
    size, degrees = len(graph), graph.degrees
    spreads = np.maximum(plain.values - (1 - 2 / size) / degrees, 1 / (size**2 * degrees))
    squares = spreads + bias_of(graph)
    cancelled = (squares < CANCELLED * plain.values).any()
    return Values(np.sqrt(squares), plain.exact and not cancelled)


class Unscaled(SymmetricMatrix):
    """sᵢsⱼK̃ᵢⱼ = R + 2·diag(R). A column needs only its own s, so none rests on an estimate."""

    def __init__(self, plain: GraphKernel) -> None:
        super().__init__(len(plain.graph))
        self._plain, self._graph = plain, plain.graph
        self._bias = bias_of(plain.graph)
        self._squares = np.full(self.size, np.nan)  # the sᵢ² that have been solved for

    def smooth(self, vectors: Floats) -> Floats:
        """R · vectors."""
        adjacency, degrees = self._graph.adjacency, self._graph.degrees[:, None]
        potentials = self._plain.covariance_for_trials.apply(adjacency @ (vectors / degrees))
        return np.asarray(adjacency @ potentials / degrees + self._bias * vectors.sum(axis=0))

    def apply(self, vectors: Floats) -> Floats:
        used = np.flatnonzero(vectors.any(axis=1))
        for vertex in used[np.isnan(self._squares[used])]:
            self.columns(np.array([vertex]))
        product = self.smooth(vectors)
        product[used] += NOISE * self._squares[used, None] * vectors[used]
        return product

    def columns(self, vertices: Ints) -> Floats:
        columns = self.smooth(unit_vectors(self.size, vertices))
        own = vertices, np.arange(len(vertices))
        self._squares[vertices] = columns[own]
        columns[own] *= DIAGONAL
        return columns

    def square(self, vertices: Ints) -> Floats:
        if len(vertices) == 1:
            return self.column(int(vertices[0]))[vertices, None]
        plain = self._plain.covariance_for_trials.square(vertices)
        inverse_degrees = 1 / self._graph.degrees[vertices]
        block = plain + np.add.outer(inverse_degrees / self.size, inverse_degrees / self.size)
        links = self._graph.adjacency[vertices][:, vertices].tocoo()
        block[links.coords] -= links.data * inverse_degrees[links.row] * inverse_degrees[links.col]
        block += self._bias
        self._squares[vertices] = squares = block.diagonal() - inverse_degrees
        np.fill_diagonal(block, DIAGONAL * squares)
        for place in np.flatnonzero(squares < CANCELLED * plain.diagonal()):
            block[place] = block[:, place] = self.columns(vertices[[place]])[vertices, 0]
        return block


class NeighbourhoodKernel(SymmetricMatrix):
    """K̃, with the members of a `GraphKernel` that learners and strategies use."""

    exact_diagonal = True

    def __init__(self, kernels: Kernels) -> None:
        self.graph = graph = kernels.graph
        if graph.component_count > 1:
            raise InputError(
                f"N-Proj needs a connected graph, and this has {graph.component_count:,} "
                "components; take one with ",
                Flag("component", "largest"),
                ", or use ",
                Flag("learner", "blend"),
            )
        super().__init__(len(graph))
        self._plain = kernels(PLAIN)
        self.covariance_for_trials = Unscaled(self._plain)
        self.diagonal: Floats = np.full(self.size, DIAGONAL)

    @property
    def lengths(self) -> Floats:
        """Every sᵢ: estimates, where the trials pay for no factor."""
        return lengths_from(self.graph, self._plain.covariance_for_trials.diagonal()).values

    def apply(self, vectors: Floats) -> Floats:
        lengths = self.lengths[:, None]
        return self.covariance_for_trials.smooth(vectors / lengths) / lengths + NOISE * vectors

    @property
    def covariance(self) -> Self:
        return self

    @property
    def block_size(self) -> int:
        return self._plain.block_size

    @property
    def rounded(self) -> bool:
        return self._plain.covariance_for_trials.inverse.rounded

    def diagonal_at(self, vertex: int) -> float:
        return DIAGONAL
