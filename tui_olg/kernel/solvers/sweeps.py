"""Conjugate gradients preconditioned by symmetric Gauss-Seidel sweeps, for a well-knit graph.

The ground joins in as one more vertex, since holding a single vertex at zero would leave one tiny
eigenvalue. The vertices are dealt into a few groups, and the Laplacian is scaled to I − E − Eᵀ − B,
where E has the edges to earlier groups and B those within a group. A sweep applies (I − E)⁻¹, one
sparse product a group. By Eisenstat's trick (1981), an iteration reads each entry only once:

    Â = (I − E)⁻¹ (I − E − Eᵀ − B) (I − Eᵀ)⁻¹
    Âp = t + (I − E)⁻¹ (p − t − Bt),   with t = (I − Eᵀ)⁻¹ p
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats
from tui_olg.kernel.network import Network
from tui_olg.kernel.solvers.iterative import IterativeSolver

GROUPS = 8
TRIAL_ITERATIONS = 40  # about where the approximate factor becomes the quicker


class SweepSolver(IterativeSolver):
    """`iterations` is how many a trial took to gain six digits, or 0 if it was given up."""

    columns_at_once = 8  # a cache line of doubles

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        size = len(network) + 1
        ground = sparse.csr_array(network.ground[:, None])
        last_row = sparse.csr_array(np.append(network.ground, 0)[None])
        rows = [sparse.hstack([network.weights, ground]), last_row]
        self._order = np.concatenate([np.arange(first, size, GROUPS) for first in range(GROUPS)])
        self._position = np.argsort(self._order)
        weights = sparse.csr_array(sparse.vstack(rows))[self._order]
        self._scale = 1 / np.sqrt(weights.sum(axis=1))[:, None]
        columns = self._position[weights.indices].astype(weights.indices.dtype)
        data = weights.data * self._scale[columns, 0]
        data *= np.repeat(self._scale, np.diff(weights.indptr))
        scaled = sparse.csr_array((data, columns, weights.indptr), shape=weights.shape)

        starts = np.cumsum([0, *(len(range(first, size, GROUPS)) for first in range(GROUPS))])
        self._groups = [slice(start, end) for start, end in pairwise(starts.tolist())]
        self._earlier = [scaled[group, : group.start] for group in self._groups]
        self._within = [scaled[group, group] for group in self._groups]
        self._later = [scaled[group, group.stop :] for group in self._groups]
        self._ground_resistance = 1 / network.ground.sum()
        self.iterations = self._try()

    def _try(self) -> int:
        noise = np.random.default_rng(0).standard_normal((len(self._network), 1))
        target, _ = self._target(noise / self._scale[self._position[:-1]])
        solution = self._attempt(target, self._half_tolerance, TRIAL_ITERATIONS)
        if solution is None:
            return 0
        if solution.iterations:
            # A small eigenvalue magnifies the residual, and shows in the solution's size.
            self._half_tolerance *= np.linalg.norm(target) / np.linalg.norm(solution.found)
        return max(1, solution.iterations)

    def precondition(self, currents: Floats) -> Floats:
        return self._leave(self._enter(currents))

    def _enter(self, currents: Floats) -> Floats:
        values = np.vstack([currents, -np.einsum("ik->k", currents)]).take(self._order, axis=0)
        values *= self._scale
        for group, earlier in zip(self._groups, self._earlier, strict=True):
            values[group] += earlier @ values[: group.start]
        return values

    def _leave(self, found: Floats) -> Floats:
        potentials = (self._scale * self._sweep_back(found)).take(self._position, axis=0)
        return np.asarray(potentials[:-1] - potentials[-1])

    def _sweep_back(self, values: Floats) -> Floats:
        """(I − Eᵀ)⁻¹ · values."""
        swept = np.empty_like(values)
        for group, later in zip(reversed(self._groups), reversed(self._later), strict=True):
            np.add(values[group], later @ swept[group.stop :], out=swept[group])
        return swept

    def _product(self, direction: Floats) -> Floats:
        back = self._sweep_back(direction)
        forth = direction - back
        for group, earlier, within in zip(self._groups, self._earlier, self._within, strict=True):
            forth[group] += earlier @ forth[: group.start]
            forth[group] -= within @ back[group]
        forth += back
        return forth
