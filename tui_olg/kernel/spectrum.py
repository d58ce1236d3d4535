"""λ₂, the algebraic connectivity."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh, lobpcg

from tui_olg.base.arrays import Floats
from tui_olg.base.progress import report
from tui_olg.kernel.kernel import Kernel, Kernels
from tui_olg.kernel.options import KernelOptions

SMALL = 64
LANCZOS_TOLERANCE, LANCZOS_RESTARTS = 1e-10, 40
RESIDUAL, MOST_ITERATIONS = 1e-6, 300


class Connectivity(NamedTuple):
    value: float
    exact: bool


def algebraic_connectivity(kernels: Kernels) -> Connectivity:
    """λ₂, as one over the largest eigenvalue of L⁺."""
    size = len(kernels.graph)
    if kernels.graph.component_count > 1:
        return Connectivity(0.0, True)
    kernel = kernels(KernelOptions())
    covariance = kernel.covariance
    if size <= SMALL:
        largest = np.linalg.eigvalsh(covariance.columns(np.arange(size)))[-1]
        return Connectivity(float(1 / largest), True)

    start = np.random.default_rng(0).standard_normal(size)
    if not covariance.inverse.direct:
        return _by_lobpcg(kernel, start)
    unit = kernel.graph.mean_weight  # ARPACK's tolerance is absolute for tiny eigenvalues

    def apply(vector: Floats) -> Floats:
        report("λ₂")
        return unit * covariance.apply(vector.reshape(size, -1))

    try:
        values, _ = eigsh(
            LinearOperator((size, size), apply, dtype=float),
            k=1,
            which="LA",
            v0=start,
            ncv=14,
            tol=LANCZOS_TOLERANCE,
            maxiter=LANCZOS_RESTARTS,
        )
    except ArpackNoConvergence:
        return _by_lobpcg(kernel, start)
    return Connectivity(float(unit / values[0]), not kernel.rounded)


def _by_lobpcg(kernel: Kernel, start: Floats) -> Connectivity:
    """The least Rayleigh quotient off the constants: from above, and exact once converged."""
    graph, size = kernel.graph, len(start)
    laplacian = sparse.csr_array(sparse.diags_array(graph.degrees) - graph.adjacency)

    def precondition(vectors: Floats) -> Floats:
        report("λ₂")
        solved = kernel.covariance.inverse.precondition(vectors - vectors.mean(axis=0))
        return np.asarray(solved - solved.mean(axis=0))

    vector = precondition(precondition(start[:, None]))
    # lobpcg's tolerance is absolute, so a short run first finds the scale of λ₂.
    for iterations in (10, MOST_ITERATIONS):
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
    return Connectivity(value, bool(residual <= RESIDUAL * value))
