"""The core solved by conjugate gradients, for graphs whose factor would fill in.

A well-knit graph is preconditioned by its diagonal, which costs least. Any other gets the
approximate Cholesky factor of Gao, Kyng and Spielman (2023).
"""

import math
import threading
from typing import Any, Self

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Message
from tui_olg.base.progress import interruptibly, report
from tui_olg.base.threads import share_out
from tui_olg.kernel.conjugate_gradients import MOST_ITERATIONS, Solution, conjugate_gradients
from tui_olg.kernel.elimination import Network

TOLERANCE, ROUGH_TOLERANCE = 1e-12, 3e-3  # the second is for random draws
ILL_CONDITIONED = Message(
    "no solver keeps its digits on this graph, as the weights spread too far or the ridge is too "
    "small; try ",
    Flag("ridge", 0.01),
    " or ",
    Flag("unweighted", True),
)
DAMPING = 0.9  # see `precondition`
COLUMNS_AT_ONCE = 8  # a cache line of doubles
TRIAL_ITERATIONS = 56  # about where the approximate factor becomes the quicker


class IterativeSolver:
    """M⁻¹ = Tᵀ Â⁻¹ T, where Â = I − D^-½ W D^-½ is the Laplacian scaled to a unit diagonal.

    The ground joins in as one more vertex, since holding a single vertex at zero would leave one
    tiny eigenvalue. `iterations` is how many a test solve took to gain six digits with no factor,
    or 0 if it was given up. Call `prepare` before solving.
    """

    error = 0.0

    def __init__(self, network: Network) -> None:
        self._network = network
        ground = sparse.csr_array(network.ground[:, None])
        last_row = sparse.csr_array(np.append(network.ground, 0)[None])
        rows = [sparse.hstack([network.weights, ground]), last_row]
        self._links = links = sparse.csr_array(sparse.vstack(rows))
        self._scale = 1 / np.sqrt(links.sum(axis=1))[:, None]
        links.data *= np.repeat(self._scale, np.diff(links.indptr)) * self._scale[links.indices, 0]
        self._ground_resistance = 1 / network.ground.sum()
        self._half_tolerance = TOLERANCE**0.5
        self._factor: Any = None
        self._one_at_a_time = threading.Lock()
        self.iterations = self._try()

    def _try(self) -> int:
        noise = np.random.default_rng(0).standard_normal((len(self._network), 1))
        target, _ = self._target(noise / self._scale[:-1])
        try:
            solution = self._converge(target, self._half_tolerance, TRIAL_ITERATIONS)
        except InputError:
            return 0
        if solution.iterations:
            # A small eigenvalue magnifies the residual, and shows in the solution's size.
            self._half_tolerance *= np.linalg.norm(target) / np.linalg.norm(solution.found)
        return max(1, solution.iterations)

    def prepare(self) -> Self:
        """Make the approximate factor if it is needed, and measure the `error`."""
        if not self.iterations:
            import approx_chol

            matrix = self._network.matrix()
            self._factor = interruptibly("factorising", lambda: approx_chol.factorize(matrix))
        try:
            self.error = self._network.error_of(
                lambda ground: self._leave(self._converge(self._enter(ground), TOLERANCE).found)
            )
        except InputError:
            self.error = math.inf
        return self

    def solve(self, currents: Floats, rough: bool = False) -> Floats:
        potentials = np.empty(currents.shape)

        def solve_part(part: slice) -> None:
            target, rise = self._target(currents[:, part])
            solution = self._converge(target, ROUGH_TOLERANCE if rough else TOLERANCE)
            potentials[:, part] = self._leave(solution.found) + rise

        share_out(solve_part, self._parts(currents.shape[1]), lambda: ("solving", None))
        return potentials

    def between(self, currents: sparse.csr_array, width: int) -> Floats:
        """B M⁻¹ B[-width:]ᵀ, for the rows B.

        A square block needs half the iterations, which takes 40% off a run. With solutions X,
        their errors E and their residuals R, the true block is BX + XᵀR + EᵀME, and the last term
        is an error squared. The first two are the symmetric part of (B + Rᵀ)X.
        """
        if width < currents.shape[0]:
            return np.asarray(currents @ self.solve(currents[-width:].toarray().T))

        def solve_part(part: slice) -> tuple[Floats, Floats]:
            target, _ = self._target(currents[part].T.toarray(order="C"))
            solution = self._converge(target, self._half_tolerance)
            return (target + solution.residual).T, solution.found.T

        corrected, found = zip(
            *share_out(solve_part, self._parts(width), lambda: ("solving", None)), strict=True
        )
        totals = currents.sum(axis=1)
        block = np.vstack(corrected) @ np.vstack(found).T
        return np.asarray(
            (block + block.T) / 2 + self._ground_resistance * np.outer(totals, totals)
        )

    def precondition(self, currents: Floats) -> Floats:
        """A cheap, linear and symmetric stand-in for `solve`: the factor, or two terms of a series.

        The second term is damped, or on a bipartite graph it could cancel the first.
        """
        scaled = self._enter(currents)
        if self._factor is None:
            return self._leave(scaled + DAMPING * (self._links @ scaled))
        return self._leave(self._correction(scaled))

    def _parts(self, columns: int) -> list[slice]:
        step = COLUMNS_AT_ONCE if self._factor is None else 1
        return [slice(start, start + step) for start in range(0, columns, step)]

    def _target(self, currents: Floats) -> tuple[Floats, Floats]:
        """The right-hand side for Â, and how far the part taken out of it raises every vertex.

        M·1 = ground, so currents in proportion to `ground` raise all alike, and need no solve.
        """
        rise = self._ground_resistance * np.einsum("ik->k", currents)
        return self._enter(currents - np.outer(self._network.ground, rise)), rise

    def _enter(self, currents: Floats) -> Floats:
        """T · currents."""
        return self._scale * np.vstack([currents, -np.einsum("ik->k", currents)])

    def _leave(self, found: Floats) -> Floats:
        """Tᵀ · found."""
        potentials = self._scale * found
        return np.asarray(potentials[:-1] - potentials[-1])

    def _correction(self, residual: Floats) -> Floats:
        """P · residual, for the preconditioner P."""
        if self._factor is None:
            return residual
        currents = (residual / self._scale)[:-1]
        potentials = np.zeros(residual.shape)
        with self._one_at_a_time:
            for column in range(currents.shape[1]):
                potentials[:-1, column] = self._factor.solve(currents[:, column].copy())
        return potentials / self._scale

    def _product(self, vectors: Floats) -> Floats:
        """Â · vectors."""
        report("solving")
        product: Floats = self._links @ vectors
        return np.subtract(vectors, product, out=product)

    def _converge(self, target: Floats, tolerance: float, limit: int = MOST_ITERATIONS) -> Solution:
        """Â⁻¹ · target, with every column within the tolerance."""
        sizes = np.sqrt(np.einsum("ik,ik->k", target, target))
        sizes[sizes == 0] = 1
        solution = conjugate_gradients(
            self._product, target / sizes, tolerance / len(sizes) ** 0.5, limit, self._correction
        )
        if not solution.converged:
            raise InputError(ILL_CONDITIONED)
        return solution._replace(found=solution.found * sizes, residual=solution.residual * sizes)
