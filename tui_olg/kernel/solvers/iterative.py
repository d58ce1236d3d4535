"""The core solved by conjugate gradients, for graphs whose factor would fill in.

On a well-knit graph the diagonal is preconditioner enough, and far the cheapest. Any other graph
gets the approximate Cholesky factor of Gao, Kyng and Spielman (2023).
"""

import threading

import approx_chol
import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Mask
from tui_olg.base.errors import InputError
from tui_olg.base.progress import interruptibly, report
from tui_olg.kernel.network import Network

TOLERANCE, ROUGH_TOLERANCE = 1e-12, 3e-3
MOST_ITERATIONS = 1000
TRIAL_TOLERANCE, TRIAL_ITERATIONS = 1e-6, 40
COLUMNS_AT_ONCE = 8  # a cache line of doubles, so a product costs little more than with one


class IterativeSolver:
    name = "iterative"

    def __init__(self, network: Network) -> None:
        self._matrix = network.matrix()
        self._reciprocal_pivots = 1 / network.pivots()[:, None]
        self._factor: approx_chol.Factor | None = None
        self._one_at_a_time = threading.Lock()
        trial = np.random.default_rng(0).standard_normal((len(network), 1))
        if self._converge(trial, TRIAL_TOLERANCE, TRIAL_ITERATIONS) is None:
            self._factor = interruptibly("factorising", lambda: approx_chol.factorize(self._matrix))
        self.error = network.error_of(self.solve)

    @staticmethod
    def bytes_needed(network: Network) -> float:
        return 80.0 * network.weights.nnz + 600.0 * len(network)

    def precondition(self, currents: Floats) -> Floats:
        """A cheap, linear and symmetric stand-in for `solve`."""
        if self._factor is None:
            return np.asarray(currents * self._reciprocal_pivots)
        with self._one_at_a_time:
            return np.column_stack([self._factor.solve(column) for column in currents.T.copy()])

    def solve(self, currents: Floats, rough: bool = False) -> Floats:
        tolerance = ROUGH_TOLERANCE if rough else TOLERANCE
        potentials = np.empty(currents.shape)
        for start in range(0, currents.shape[1], COLUMNS_AT_ONCE):
            part = slice(start, start + COLUMNS_AT_ONCE)
            solved = self._converge(currents[:, part], tolerance, MOST_ITERATIONS)
            if solved is None:
                raise InputError(
                    "the iterative solver did not converge, because the weights spread too far; "
                    "try --ridge or --unweighted"
                )
            potentials[:, part] = solved
        return potentials

    def solve_sparse(self, currents: sparse.csr_array) -> Floats:
        return self.solve(currents.toarray().T)

    def _converge(self, currents: Floats, tolerance: float, most_iterations: int) -> Floats | None:
        """Conjugate gradients on every column side by side, which scipy's `cg` cannot do."""
        residual = np.array(currents, order="C")
        potentials = np.zeros_like(residual)
        direction = self.precondition(residual)
        error = _dots(residual, direction)
        small_enough = tolerance**2 * error
        for _ in range(most_iterations):
            unfinished = error > small_enough
            if not unfinished.any():
                return potentials
            report("solving")
            response = self._matrix @ direction
            step = _ratio(error, _dots(direction, response), unfinished)
            response *= step
            residual -= response
            potentials += np.multiply(direction, step, out=response)
            correction = self.precondition(residual)
            last_error, error = error, _dots(residual, correction)
            direction *= _ratio(error, last_error, unfinished)
            direction += correction
        return None


def _dots(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.einsum("ik,ik->k", one, other))


def _ratio(above: Floats, below: Floats, where: Mask) -> Floats:
    return np.asarray(np.divide(above, below, out=np.zeros_like(above), where=where))
