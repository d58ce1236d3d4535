"""The extremes of L⁺: its largest eigenvalue, which is 1/λ₂, and its largest Kᵢᵢ."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import (
    ArpackNoConvergence,
    LinearOperator,
    eigsh,
    lobpcg,
    spsolve_triangular,
)

from tui_olg.base.arrays import Floats, Ints, unit_vectors
from tui_olg.base.progress import report
from tui_olg.graph.graph import Graph
from tui_olg.kernel.inverse import Inverse
from tui_olg.kernel.kernel import STEPPING, Covariance, Kernels
from tui_olg.kernel.kernel_options import PLAIN
from tui_olg.kernel.solver_choice import Demand

SMALL = 64  # vertices, up to which L⁺ is formed whole
CLEAR = 1e-3  # of the largest entry, for an entry's sign to be more than rounding
LANCZOS_TOLERANCE, LANCZOS_RESTARTS = 1e-10, 40
RESIDUAL = 1e-6  # of λ₂, at which LOBPCG has converged; the value's error is about its square
FEWEST_ITERATIONS, MOST_ITERATIONS, ITERATION_WORK = 200, 2_000, 50_000_000  # its budget
FIRST_FLOWS, MOST_FLOWS, FLOW_ENTRIES = 8, 1_000, 1_000_000  # see `highest_vertices`
MOST_SOLVES = 24  # before that gives up
SLACK = 1e-8  # for rounding, and so that every vertex that ties with the largest is solved


class Connectivity(NamedTuple):
    """`vector` is the Fiedler vector: of length 1, and with its first clear entry positive."""

    value: float
    exact: bool
    vector: Floats


def algebraic_connectivity(kernels: Kernels, demand: Demand = STEPPING) -> Connectivity:
    """λ₂, as one over the largest eigenvalue of L⁺ if `demand` pays for a factor."""
    graph, size = kernels.graph, len(kernels.graph)
    if graph.component_count > 1:
        largest = graph.components == 0
        return _found(0.0, True, largest - largest.mean())
    start = np.random.default_rng(0).standard_normal(size)
    inverse = kernels.inverse(PLAIN, demand)
    if not inverse.direct and size > SMALL:
        return _by_lobpcg(inverse, start)
    covariance = kernels(PLAIN).covariance_for(demand)
    if size <= SMALL:
        values, vectors = np.linalg.eigh(covariance.columns(np.arange(size)))
        return _found(1 / values[-1], True, vectors[:, -1])
    unit = graph.mean_weight  # ARPACK's tolerance is absolute for tiny eigenvalues

    def apply(vector: Floats) -> Floats:
        report("λ₂")
        return unit * covariance.apply(vector.reshape(size, -1))

    try:
        values, vectors = eigsh(
            LinearOperator((size, size), apply, dtype=float),
            k=1,
            which="LA",
            v0=start,
            ncv=14,
            tol=LANCZOS_TOLERANCE,
            maxiter=LANCZOS_RESTARTS,
        )
    except ArpackNoConvergence:
        return _by_lobpcg(inverse, start)
    return _found(unit / values[0], not inverse.rounded, vectors[:, 0])


def _found(value: float, exact: bool, vector: Floats) -> Connectivity:
    clear = np.abs(vector) > CLEAR * np.abs(vector).max()
    unit = vector / np.copysign(np.linalg.norm(vector), vector[clear.argmax()])
    return Connectivity(float(value), exact, unit)


def _by_lobpcg(inverse: Inverse, start: Floats) -> Connectivity:
    """The least Rayleigh quotient off the constants: from above, and exact once converged."""
    graph, size = inverse.graph, len(start)
    laplacian = sparse.csr_array(sparse.diags_array(graph.degrees) - graph.adjacency)

    def precondition(vectors: Floats) -> Floats:
        report("λ₂")
        solved = inverse.precondition(vectors - vectors.mean(axis=0))
        return np.asarray(solved - solved.mean(axis=0))

    vector = precondition(precondition(start[:, None]))
    # lobpcg's tolerance is absolute, so a short run first finds the scale of λ₂.
    most = int(np.clip(ITERATION_WORK // size, FEWEST_ITERATIONS, MOST_ITERATIONS))
    for iterations in (10, most):
        vector /= np.linalg.norm(vector)
        scale = float(graph.energy(vector)[0])
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            _, found = lobpcg(
                laplacian / scale,
                vector,
                M=precondition,
                Y=np.ones((size, 1)),
                tol=RESIDUAL / 4,
                maxiter=iterations,
                largest=False,
            )
        vector = np.asarray(found, dtype=float)
    vector /= np.linalg.norm(vector)
    value = float(graph.energy(vector)[0])
    residual = np.linalg.norm(laplacian @ vector - value * vector)
    return _found(value, bool(residual <= RESIDUAL * value), vector[:, 0])


def highest_vertices(covariance: Covariance) -> dict[int, float] | None:
    """Exact Kᵢᵢ for a few vertices that provably include the largest, or None. Not for a ridge.

    Zᵢᵢ is the resistance from i to ground, so the energy of any unit flow from i to ground bounds
    it from above (Thomson's principle). The flow used here runs downhill in the potential φ = Z·1,
    and leaves each vertex in the shares f that the current of φ does. With eᵢ = Σⱼ fᵢⱼ²/wᵢⱼ,

        energyᵢ = Σₖ tᵢₖ² eₖ  ≤  Σₖ tᵢₖ eₖ,    T = (I − F)⁻¹ being the share that passes through k.

    The right side costs one triangular solve for all vertices, and the left side one for each.
    That settles graphs whose remotest vertices stand out, such as the tails of a social network.
    """
    if covariance.inverse.rounded:
        return None
    flow = _Downhill(covariance.inverse.graph, covariance.directions[:, 1])
    if not flow.reaches_ground:
        return None
    rest = covariance.low_rank_diagonal() + covariance.options.noise
    ceilings = flow.loose_energies() + rest
    likeliest = np.argsort(-ceilings, kind="stable")[:FIRST_FLOWS]
    first = int(likeliest[(flow.energies(likeliest) + rest[likeliest]).argmax()])
    solved = {first: covariance.variance(first)}

    rivals = np.flatnonzero(ceilings >= solved[first] * (1 - SLACK))
    if len(rivals) > MOST_FLOWS:
        return None
    rivals = rivals[rivals != first]
    tight = flow.energies(rivals) + rest[rivals]
    for place in np.argsort(-tight, kind="stable"):
        if tight[place] < max(solved.values()) * (1 - SLACK):
            break
        if len(solved) == MOST_SOLVES:
            return None
        solved[int(rivals[place])] = covariance.variance(int(rivals[place]))
    return solved


class _Downhill:
    def __init__(self, graph: Graph, potentials: Floats) -> None:
        size = len(graph)
        self._rank = np.empty(size, dtype=np.int32)
        self._rank[np.argsort(potentials)] = np.arange(size)
        lower, upper, weights = graph.edges
        drops = potentials[lower] - potentials[upper]
        ends = self._rank[lower], self._rank[upper]
        sources, sinks = np.maximum(*ends), np.minimum(*ends)
        currents = weights * np.abs(drops)
        outflows = np.bincount(sources, currents, size)
        # Rounding can leave a vertex with no neighbour below it. Rank 0 is the grounded vertex.
        self.reaches_ground = bool(outflows[1:].all())
        shares = currents / np.where(outflows, outflows, 1)[sources]
        self._steps = np.bincount(sources, shares**2 / weights, size)
        passed_on = sparse.csr_array((shares, (sources, sinks)), shape=(size, size))
        self._triangle = sparse.csr_array(sparse.eye_array(size) - passed_on)

    def loose_energies(self) -> Floats:
        by_rank: Floats = spsolve_triangular(self._triangle, self._steps, unit_diagonal=True)
        return by_rank[self._rank]

    def energies(self, vertices: Ints) -> Floats:
        energies = np.empty(len(vertices))
        step = max(1, FLOW_ENTRIES // len(self._rank))
        for start in range(0, len(vertices), step):
            report("max Kᵢᵢ", start / len(vertices))
            units = unit_vectors(len(self._rank), self._rank[vertices[start : start + step]])
            through = spsolve_triangular(self._triangle.T, units, lower=False, unit_diagonal=True)
            energies[start : start + step] = self._steps @ through**2
        return energies
