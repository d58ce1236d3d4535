"""The Gaussian field behind `gp`, given noisy labels, by conjugate gradients alone.

With S = D^-½ A D^-½ and Q = (1 + ridge)·I − S, the field's prior covariance is K = Q⁻¹ + FFᵀ, F
being the vertices' features, if any. Let P be diagonal, with 1/noise at the labelled vertices, and
Z = F (I + FᵀPF)^-½. By Woodbury's identity, the covariance given the labels is

    C = H M⁻¹ Hᵀ + ZZᵀ      H = I − ZZᵀP      M = Q + P − PZZᵀP

and the mean is C P y. M's eigenvalues lie between the ridge and 2 + ridge + 1/noise on
every graph, so a solve takes a hundred sparse products at most, and fewer as labels come.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.graph.features import reciprocals
from tui_olg.kernel.conjugate_gradients import conjugate_gradients

if TYPE_CHECKING:  # the command line lists the learners before scipy is loaded
    from scipy import sparse

    from tui_olg.graph.graph import Graph

RIDGE, NOISE = 0.03, 2.0
SMOOTH_COMPONENTS, SMOOTHING_RIDGE = 32, 0.25  # the columns of F, and how they are spread
FULL_AGREEMENT = 0.2  # features on which neighbours agree less than this count for less
EXACT, ROUGH = 1e-12, 1e-6  # residuals, relative to the right-hand side
CACHE_LINE = 64  # bytes; as many columns as fill one are solved together


class Field:
    """C for one set of labelled vertices. With none, it is K. `walk` is S."""

    def __init__(
        self,
        walk: sparse.csr_array,
        labelled: Sequence[int] | Ints = (),
        features: Floats | None = None,
        ridge: float = RIDGE,
    ) -> None:
        size = walk.shape[0]
        self._labelled = np.asarray(labelled, dtype=np.intp)
        pivots = np.full(size, 1 + ridge)
        pivots[self._labelled] += 1 / NOISE
        # The solver sees M scaled to a unit diagonal, as I − links − VVᵀ.
        self._scale = 1 / np.sqrt(pivots)[:, None]
        self._links = links = walk.copy()
        links.data *= np.repeat(self._scale, np.diff(links.indptr)) * self._scale[links.indices, 0]
        self._z = np.empty((size, 0))
        if features is not None:
            seen = features[self._labelled] / NOISE**0.5
            root = np.linalg.cholesky(np.eye(features.shape[1]) + seen.T @ seen)
            self._z = features @ np.linalg.inv(root).T
        self._v = self._scale[self._labelled] * self._z[self._labelled] / NOISE

    def times(self, vectors: Floats, tolerance: float = EXACT, single: bool = False) -> Floats:
        """C · vectors. `single` precision is quicker, but can break a tie."""
        currents, loadings = self._split(vectors)
        solved = self._solve(currents, tolerance, single)
        product = self._scale * solved
        if len(loadings):
            product += self._z @ (loadings - self._v.T @ solved[self._labelled])
        return np.asarray(product)

    def pull_of(self, vertices: Sequence[int], tolerance: float = EXACT) -> Floats:
        """The mean, if these labelled vertices hold 1 and the other labelled ones 0."""
        currents = np.zeros_like(self._scale)
        currents[self._labelled, 0] = np.where(np.isin(self._labelled, vertices), 1 / NOISE, 0)
        return self.times(currents, tolerance)[:, 0]

    def between(self, vectors: Floats, width: int) -> Floats:
        """vectors[:, :width]ᵀ · C · vectors, to twelve digits from solves that have six.

        If X solves MX = B but for a residual R, then BᵀM⁻¹B = BᵀX + XᵀR + RᵀM⁻¹R, and the
        last term is of second order. That nearly halves the time of a run.
        """
        currents, loadings = self._split(vectors)
        rough = self._solve(currents, ROUGH, single=True)
        residuals = currents - self._product(rough, self._links, self._v)
        forms = currents[:, :width].T @ rough + rough[:, :width].T @ residuals
        return np.asarray(forms + loadings[:, :width].T @ loadings)

    def _split(self, vectors: Floats) -> tuple[Floats, Floats]:
        """Hᵀ·vectors, scaled for the solver, and Zᵀ·vectors."""
        loadings = self._z.T @ vectors
        currents = self._scale * vectors
        currents[self._labelled] -= self._v @ loadings
        return currents, loadings

    def _product(self, vectors: Floats, links: sparse.csr_array, v: Floats) -> Floats:
        product: Floats = links @ vectors
        np.subtract(vectors, product, out=product)
        if v.size:
            product[self._labelled] -= v @ (v.T @ vectors[self._labelled])
        return product

    def _solve(self, currents: Floats, tolerance: float, single: bool) -> Floats:
        precision = np.float32 if single else np.float64
        links, v = self._links.astype(precision, copy=False), self._v.astype(precision)
        return solve(lambda block: self._product(block, links, v), currents, tolerance, precision)


def solve(
    product: Callable[[Floats], Floats], sides: Floats, tolerance: float, precision: DTypeLike
) -> Floats:
    """M⁻¹·sides, a few columns at a time, where `product` multiplies a block by M."""

    def reported_product(block: Floats) -> Floats:
        report("solving")
        return product(block)

    solutions = np.zeros(sides.shape)
    lengths = np.sqrt(np.einsum("ik,ik->k", sides, sides))
    needed = np.flatnonzero(lengths)
    width = CACHE_LINE // np.dtype(precision).itemsize
    for start in range(0, len(needed), width):
        part = needed[start : start + width]
        units = (sides.take(part, axis=1) / lengths[part]).astype(precision)
        solved = conjugate_gradients(reported_product, units, tolerance).found
        solutions[:, part] = solved * lengths[part]
    return solutions


def smoothed(graph: Graph, own: Floats) -> Floats:
    """F: the directions in which neighbours agree, weighed by how much, and spread over the graph.

    A column f's agreement is fᵀSf / fᵀf. The best of r random columns reaches about
    2√r·‖S‖/n, and only what lies beyond that counts, so useless features come to nothing.
    """
    walk = graph.walk.copy()
    walk.data[walk.indptr[:-1][graph.degrees == 0]] = 0  # agreeing with oneself does not count
    products, rotation = np.linalg.eigh(own.T @ (walk @ own))
    directions = own @ rotation
    by_chance = (2 * np.sqrt(own.shape[1]) + 2) * np.linalg.norm(walk.data) / len(graph)
    agreement = products / (directions**2).sum(axis=0) - by_chance
    kept = np.flatnonzero(agreement > 0)[-SMOOTH_COMPONENTS:]
    smoother = Field(graph.walk, ridge=SMOOTHING_RIDGE)
    spread = smoother.times(directions[:, kept] * agreement[kept])
    lengths = np.linalg.norm(spread, axis=1, keepdims=True)
    lengths = np.hypot(lengths, 0.25 * lengths.mean())  # a row near zero stays short
    strength = min(1, agreement.max(initial=0) / FULL_AGREEMENT)
    return np.asarray(strength * spread * reciprocals(lengths))
