"""N-Proj's kernel, in which a vertex is the mean of its neighbours, scaled to length 1.

    ε = 3/n        M = (L + εD)⁻¹        G = M − 11ᵀ/(ε·vol)        W = D⁻¹A

    R = W·G·Wᵀ + b·11ᵀ        sᵢ² = Rᵢᵢ        K̃ᵢⱼ = Rᵢⱼ/(sᵢsⱼ) + 2·[i = j]

G is nearly L⁺. But under L⁺ one weak edge makes one huge mode, in which all vertices look alike,
and the small ridge caps it. W·M·Wᵀ = (1 + ε)²·M − (1 + ε)·D⁻¹ − D⁻¹AD⁻¹, so a block of R is one
of M plus sparse terms. A vertex with no edges has an empty row of W, and is not counted in n.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints, unit_vectors
from tui_olg.graph.graph import Graph
from tui_olg.kernel.inverse import Inverse, Values, draws
from tui_olg.kernel.kernel import Covariance, GraphKernel, Kernels, SymmetricMatrix
from tui_olg.kernel.kernel_options import KernelOptions

RIDGE, BIAS, NOISE = 3.0, 0.1, 2.0  # the constants of ε, b and K̃
DIAGONAL = 1 + NOISE
CANCELLED = 1e-6  # an sᵢ² this far below Mᵢᵢ has lost six digits to the subtraction
DRAWS = 16


class Neighbourhood(NamedTuple):
    """The terms of R that need no solve. `shares` is D⁻¹, with 0 where there is no edge."""

    graph: Graph
    ridge: float
    bias: float
    shares: Floats

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """b = 0.1·n² / (vol · 2m), which scales with the weights as G does."""
        linked = graph.degrees > 0
        size, volume = int(linked.sum()), float(graph.degrees.sum())
        bias = BIAS * size**2 / (volume * 2 * graph.edge_count)
        return cls(graph, RIDGE / size, bias, linked / np.where(linked, graph.degrees, 1))

    @property
    def options(self) -> KernelOptions:
        """Those of D^½·M·D^½."""
        return KernelOptions(ridge=self.ridge, normalized=True)

    def walk(self) -> sparse.csr_array:
        return sparse.csr_array(sparse.diags_array(self.shares) @ self.graph.adjacency)

    def means(self, vectors: Floats) -> Floats:
        """W · vectors."""
        return np.asarray(self.shares[:, None] * (self.graph.adjacency @ vectors))

    def centred(self, vectors: Floats) -> Floats:
        """Less their means by degree. That takes M·x to G·x."""
        degrees = self.graph.degrees
        return np.asarray(vectors - degrees @ vectors / degrees.sum())

    def lengths(self, covariance: Covariance) -> Values:
        """Every sᵢ, given the kernel of `options`: an estimate if that has no factor."""
        if not covariance.inverse.direct:
            return Values(np.sqrt(self._sampled_spreads(covariance.inverse) + self.bias), False)
        normalized, exact = covariance.diagonal()
        grown, linked = 1 + self.ridge, self.shares > 0
        level = linked / (self.ridge * self.graph.degrees.sum())
        own = grown**2 * normalized * self.shares
        squares = np.maximum(own - grown * self.shares - level, 0) + self.bias
        return Values(np.sqrt(squares), exact and not (squares < CANCELLED * own).any())

    def _sampled_spreads(self, inverse: Inverse) -> Floats:
        """The diagonal of W·G·Wᵀ, from draws z of covariance G. One step is taken exactly:

        (1 + ε)·W·G·Wᵀ = W·D⁻¹·Wᵀ − 11ᵀ/vol + Cov(W²z, Wz)
        """
        graph = self.graph
        sampled = np.zeros(len(graph))
        for samples in draws(inverse, DRAWS, "estimating N-Proj's kernel"):
            once = self.means(self.centred(samples))
            sampled += np.einsum("ik,ik->i", self.means(once), once) / DRAWS
        first_step = self.walk().power(2) @ self.shares - 1 / graph.degrees.sum()
        return np.asarray(np.maximum(first_step + sampled, 0) / (1 + self.ridge))


class Unscaled(SymmetricMatrix):
    """sᵢsⱼK̃ᵢⱼ = R + 2·diag(R). A column needs only its own s, so none rests on an estimate."""

    def __init__(self, terms: Neighbourhood, ridged: GraphKernel) -> None:
        super().__init__(len(terms.graph))
        self._terms, self._ridged, self._graph = terms, ridged, terms.graph
        self._roots = np.sqrt(terms.shares)  # M is the ridged kernel, times these on both sides
        self._squares = np.full(self.size, np.nan)  # the sᵢ² that have been solved for
        self._keeps_digits = terms.bias > CANCELLED * terms.shares.max()

    def _solved(self, currents: Floats) -> Floats:
        """M · currents."""
        roots = self._roots[:, None]
        return roots * self._ridged.covariance_for_trials.apply(roots * currents)

    def smooth(self, vectors: Floats) -> Floats:
        """R · vectors."""
        terms, shared = self._terms, self._terms.shares[:, None] * vectors
        if self._keeps_digits:  # M·Wᵀ = (1 + ε)·M − D⁻¹, and a block has solved for M's columns
            potentials = (1 + terms.ridge) * self._solved(vectors) - shared
        else:
            potentials = self._solved(self._graph.adjacency @ shared)
        return np.asarray(terms.means(terms.centred(potentials)) + terms.bias * vectors.sum(axis=0))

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
        terms, shares = self._terms, self._terms.shares[vertices]
        grown, linked = 1 + terms.ridge, shares > 0
        scale = grown * self._roots[vertices]
        block = self._ridged.covariance_for_trials.square(vertices) * np.outer(scale, scale)
        own = block.diagonal().copy()
        links = self._graph.adjacency[vertices][:, vertices].tocoo()
        block[links.coords] -= links.data * shares[links.row] * shares[links.col]
        block += terms.bias - np.outer(linked, linked / (terms.ridge * self._graph.degrees.sum()))
        self._squares[vertices] = squares = block.diagonal() - grown * shares
        np.fill_diagonal(block, DIAGONAL * squares)
        for place in np.flatnonzero(squares < CANCELLED * own):
            block[place] = block[:, place] = self.columns(vertices[[place]])[vertices, 0]
        return block


class NeighbourhoodKernel(SymmetricMatrix):
    """K̃, with the members of a `GraphKernel` that learners and strategies use."""

    exact_diagonal = True

    def __init__(self, kernels: Kernels) -> None:
        self.graph = kernels.graph
        super().__init__(len(self.graph))
        self._terms = Neighbourhood.of(self.graph)
        self._ridged = kernels(self._terms.options)
        self.covariance_for_trials = Unscaled(self._terms, self._ridged)
        self.diagonal: Floats = np.full(self.size, DIAGONAL)
        self._lengths: tuple[Covariance, Floats] | None = None

    @property
    def lengths(self) -> Floats:
        """Every sᵢ: estimates, where the trials pay for no factor."""
        covariance = self._ridged.covariance_for_trials
        if self._lengths is None or self._lengths[0] is not covariance:
            self._lengths = covariance, self._terms.lengths(covariance).values
        return self._lengths[1]

    def apply(self, vectors: Floats) -> Floats:
        lengths = self.lengths[:, None]
        return self.covariance_for_trials.smooth(vectors / lengths) / lengths + NOISE * vectors

    @property
    def covariance(self) -> Self:
        return self

    @property
    def block_size(self) -> int:
        return self._ridged.block_size

    @property
    def rounded(self) -> bool:
        return self._ridged.covariance_for_trials.inverse.rounded

    def diagonal_at(self, vertex: int) -> float:
        return DIAGONAL
