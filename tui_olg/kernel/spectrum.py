"""λ₂, the algebraic connectivity."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh, lobpcg

from tui_olg.base.arrays import Floats
from tui_olg.base.progress import report
from tui_olg.kernel.inverse import Inverse
from tui_olg.kernel.kernel import STEPPING, Kernels
from tui_olg.kernel.options import KernelOptions
from tui_olg.kernel.solvers.choice import Demand

SMALL = 64
CLEAR = 1e-3
LANCZOS_TOLERANCE, LANCZOS_RESTARTS = 1e-10, 40
RESIDUAL = 1e-6
FEWEST_ITERATIONS, MOST_ITERATIONS, ITERATION_WORK = 200, 2_000, 50_000_000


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
    inverse = kernels.inverses(KernelOptions(), demand)
    if not inverse.direct and size > SMALL:
        return _by_lobpcg(inverse, start)
    covariance = kernels(KernelOptions()).covariance_for(demand)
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
