"""A kernel's functions in coordinates, so that values and norms are sparse products, with no solve.

Each kernel here is S·(P·Z·Pᵀ + b·11ᵀ)·S + p·I, where Z inverts L + diag(ground), perhaps only on
centred vectors. So any coordinates (x, β, z) give a function of the kernel:

    u = S·(P·x + √b·β) + √p·z        ‖u‖² ≤ xᵀ(L + diag(ground))x + β² + zᵀz
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints
from tui_olg.graph.graph import Graph
from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.kernel.neighbourhood import NOISE, Neighbourhood


@dataclass(frozen=True)
class Space:
    """Coordinates have a column for each problem, and the rows x, β and z.

    u = basis·coordinates − lift·(centre·coordinates), where the last term takes out x's mean,
    and ‖u‖² ≤ coordinatesᵀ·form·coordinates.
    """

    graph: Graph
    ground: Floats
    noise: float
    form: sparse.csr_array
    basis: sparse.csr_array
    lift: Floats
    centre: Floats

    @classmethod
    def of_options(cls, graph: Graph, options: KernelOptions) -> Self:
        size = len(graph)
        scale, ground = options.scale_and_ground(graph.degrees)
        centre = np.full(size, 0 if options.ridge else 1 / size)
        constant = np.full(size, options.bias**0.5)
        return cls._of(graph, ground, options.noise, sparse.diags_array(scale), constant, centre)

    @classmethod
    def of_neighbourhood(cls, graph: Graph, lengths: Floats) -> Self:
        terms, degrees = Neighbourhood.of(graph), graph.degrees
        _, ground = terms.options.scale_and_ground(degrees)
        means = sparse.diags_array(1 / lengths) @ terms.walk()
        return cls._of(
            graph, ground, NOISE, means, terms.bias**0.5 / lengths, degrees / degrees.sum()
        )

    @classmethod
    def _of(
        cls,
        graph: Graph,
        ground: Floats,
        noise: float,
        of_x: sparse.csr_array | sparse.dia_array,
        of_beta: Floats,
        centre: Floats,
    ) -> Self:
        basis = sparse.csr_array(sparse.hstack([of_x, sparse.csr_array(of_beta[:, None])]))
        form = _extended(
            sparse.csr_array(sparse.diags_array(graph.degrees + ground) - graph.adjacency), 1
        )
        lift = of_x @ np.ones(len(graph))
        return cls(graph, ground, noise, form, basis, lift, np.append(centre, 0))

    def with_private(self, vertices: Ints) -> Self:
        """With a coordinate z for each of these. At the others, z stays 0."""
        if not (self.noise and len(vertices)):
            return self
        entries = np.full(len(vertices), self.noise**0.5), (vertices, np.arange(len(vertices)))
        private = sparse.csr_array(entries, shape=(len(self.graph), len(vertices)))
        basis = sparse.csr_array(sparse.hstack([self.basis, private]))
        form, centre = _extended(self.form, len(vertices)), np.pad(self.centre, (0, len(vertices)))
        return replace(self, form=form, basis=basis, centre=centre)

    def at(self, vertices: Ints) -> Self:
        """With values at these vertices only."""
        return replace(self, basis=self.basis[vertices], lift=self.lift[vertices])

    def near(self, vertices: Ints, values: Floats, weights: Ints) -> Floats:
        """Coordinates whose S·x is the weighted mean of each vertex's values, and 0 elsewhere."""
        count = len(self.centre)
        means = sparse.csr_array(
            (
                weights / np.bincount(vertices, weights)[vertices],
                (vertices, np.arange(len(values))),
            ),
            shape=(count, len(values)),
        )
        coordinates = np.asarray(means @ values)
        coordinates[: len(self.lift)] /= np.where(self.lift > 0, self.lift, np.inf)[:, None]
        return coordinates

    def values(self, coordinates: Floats) -> Floats:
        values: Floats = self.basis @ coordinates
        values -= self.lift[:, None] * (self.centre @ coordinates)
        return values

    def gradient(self, by_value: Floats) -> Floats:
        """A function's gradient in the coordinates, from its gradient in the values."""
        gradient: Floats = self.basis.T @ by_value
        gradient -= self.centre[:, None] * (self.lift @ by_value)
        return gradient

    def norm_sq(self, coordinates: Floats) -> float:
        """By the form, over all the problems, but summed over the edges so that nothing cancels."""
        x, others = np.split(coordinates, [len(self.graph)])
        return float(self.graph.energy(x).sum() + (self.ground @ x**2).sum() + (others**2).sum())

    def stiffness(self, pulls: Floats) -> Floats:
        """About the diagonal of form + basisᵀ·diag(pulls)·basis. It scales a search."""
        return np.asarray(self.form.diagonal() + self.basis.power(2).T @ pulls)


def _extended(form: sparse.csr_array, count: int) -> sparse.csr_array:
    """With this many more coordinates, each of which costs its square."""
    size, own = form.shape[0] + count, np.arange(count, dtype=form.indices.dtype)
    indices = np.append(form.indices, form.shape[0] + own)
    starts = np.append(form.indptr, form.nnz + own + 1)
    return sparse.csr_array((np.append(form.data, np.ones(count)), indices, starts), (size, size))
