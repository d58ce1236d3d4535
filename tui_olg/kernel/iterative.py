"""The core solved by conjugate gradients, for graphs whose factor would fill in.

A well-knit graph is solved by `sweeps`, and their result refined. Any other gets the
approximate Cholesky factor of Gao, Kyng and Spielman (2023).
"""

import math
import threading
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Message
from tui_olg.base.progress import interruptibly, report
from tui_olg.base.threads import share_out
from tui_olg.kernel.conjugate_gradients import MOST_ITERATIONS, Solution, conjugate_gradients
from tui_olg.kernel.elimination import Network
from tui_olg.kernel.sweeps import Sweeps, in_bands

TOLERANCE, ROUGH_TOLERANCE = 1e-12, 3e-3  # the second is for random draws
# A block's error is its solutions' squared. Among many vertices, theirs also overlap less.
HALF_TOLERANCE, LARGE_HALF_TOLERANCE, LARGE = 1e-6, 1e-5, 20_000
STARTED_TOLERANCE = 1e-11  # what one more round makes of those
SINGLE_TOLERANCE, MOST_SWEPT_ROUNDS = 5e-7, 3  # what one round can gain in single precision
ILL_CONDITIONED = Message(
    "no solver keeps its digits on this graph, as the weights spread too far or the ridge is too "
    "small; try ",
    Flag("ridge", 0.01),
    " or ",
    Flag("unweighted", True),
)
DAMPING = 0.9  # see `precondition`
COLUMNS_AT_ONCE, FEW_COLUMNS = 8, 4  # scipy multiplies a few columns quicker one by one
TRIAL_ITERATIONS = 80  # about where the approximate factor becomes the quicker


class RoughColumns(NamedTuple):
    """Solutions X of MX = Cᵀ but for residuals R, each a row in units of its size, and BX.

    The true B M⁻¹ Cᵀ is BX + YᵀR + an error squared, where Y is as rough a solution of MY = Bᵀ.
    R is small, so single precision serves for that term.
    """

    forms: Floats
    found: NDArray[np.float32]
    residuals: NDArray[np.float32]
    sizes: Floats

    def corrected(self, others: NDArray[np.float32], sizes: Floats) -> Floats:
        """B M⁻¹ Cᵀ, given Y and its sizes."""
        return np.asarray(self.forms + np.outer(sizes, self.sizes) * (others @ self.residuals.T))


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
        links = sparse.csr_array(sparse.vstack(rows))
        self._order, self._bands = in_bands(links)
        self._places = np.argsort(self._order)
        self._links = links = links[self._order][:, self._order]
        links.sort_indices()
        self._scale = 1 / np.sqrt(links.sum(axis=1))[:, None]
        links.data *= np.repeat(self._scale, np.diff(links.indptr)) * self._scale[links.indices, 0]
        self._ground_resistance = 1 / network.ground.sum()
        self._magnification = 1.0
        self._sweeps: Sweeps | None = None
        self._factor: Any = None
        self._one_at_a_time = threading.Lock()
        self.iterations = self._try()

    def _try(self) -> int:
        noise = np.random.default_rng(0).standard_normal((len(self._network), 1))
        target, _ = self._target(noise / self._scale[self._places[:-1]])
        try:
            solution = self._converge(target, HALF_TOLERANCE, TRIAL_ITERATIONS)
        except InputError:
            return 0
        if solution.iterations:
            # A small eigenvalue magnifies the residual, and shows in the solution's size.
            self._magnification = float(np.linalg.norm(solution.found) / np.linalg.norm(target))
        return max(1, solution.iterations)

    def prepare(self) -> Self:
        """Make the preconditioner, and measure the `error`."""
        if self.iterations:
            self._sweeps = Sweeps(self._links, self._bands)
        else:
            import approx_chol

            matrix = self._network.matrix()
            self._factor = interruptibly("factorising", lambda: approx_chol.factorize(matrix))
        try:
            self.error = self._network.error_of(
                lambda ground: self._leave(self._refined(self._enter(ground), TOLERANCE).found)
            )
        except InputError:
            self.error = math.inf
        return self

    def solve(self, currents: Floats, rough: bool = False, start: Floats | None = None) -> Floats:
        """`start` is a sum of `RoughColumns` that nearly solves it, and saves half the work."""
        potentials = np.empty(currents.shape)

        def solve_part(part: slice) -> None:
            target, rise = self._target(currents[:, part])
            sizes = _lengths(target)
            target /= sizes
            if rough:
                solution = self._converge(target, ROUGH_TOLERANCE)
            elif start is None or self._sweeps is None:
                solution = self._refined(target, TOLERANCE)
            else:
                tolerance = STARTED_TOLERANCE / self._magnification
                solution = self._refined(
                    target, tolerance, np.divide(start[:, part], sizes, order="C")
                )
            potentials[:, part] = self._leave(solution.found) * sizes + rise

        share_out(solve_part, self._parts(currents.shape[1]), lambda: ("solving", None))
        return potentials

    def between(self, currents: sparse.csr_array, width: int) -> Floats:
        """B M⁻¹ B[-width:]ᵀ, for the rows B. A square block needs only half the digits."""
        if width < currents.shape[0]:
            return np.asarray(currents @ self.solve(currents[-width:].toarray().T))
        rough = self.rough_columns(currents, width)
        block = rough.corrected(rough.found, rough.sizes)
        return np.asarray((block + block.T) / 2)

    def rough_columns(self, currents: sparse.csr_array, width: int) -> RoughColumns:
        """For the rows B, and C = B[-width:]."""
        is_large = self._sweeps is not None and len(self._network) >= LARGE
        tolerance = (LARGE_HALF_TOLERANCE if is_large else HALF_TOLERANCE) / self._magnification
        # `_target` of row i is entered[i] − rises[i]·ground, which is never formed for them all.
        scale, places = self._scale[:, 0], self._places[currents.indices]
        entries = currents.data * scale[places], places, currents.indptr
        entered = sparse.csr_array(entries, shape=(currents.shape[0], len(scale)))
        ground = scale * np.append(self._network.ground, 0)[self._order]
        totals = currents.sum(axis=1)
        rises = self._ground_resistance * totals
        last, last_rises = entered[-width:], rises[-width:]
        sizes = np.hypot(np.sqrt(last.power(2).sum(axis=1)), last_rises * np.linalg.norm(ground))
        sizes[sizes == 0] = 1
        forms = np.empty((len(totals), width))
        found, residuals = np.empty((2, width, len(scale)), np.float32)

        def solve_part(part: slice) -> None:
            own = last[part].tocoo()
            target = ground[:, None].dot(-(last_rises / sizes)[None, part])
            target[own.col, own.row] += own.data / sizes[part][own.row]
            solution = self._refined(target, tolerance)
            found[part], residuals[part] = solution.found.T, solution.residual.T
            above_level = entered @ solution.found - np.outer(rises, ground @ solution.found)
            forms[:, part] = above_level * sizes[part] + np.outer(totals, last_rises[part])

        share_out(solve_part, self._parts(width), lambda: ("solving", None))
        return RoughColumns(forms, found, residuals, sizes)

    def precondition(self, currents: Floats) -> Floats:
        """A cheap, linear and symmetric stand-in for `solve`: the factor, or two terms of a series.

        The second term is damped, or on a bipartite graph it could cancel the first.
        """
        scaled = self._enter(currents)
        if self._factor is None:
            return self._leave(scaled + DAMPING * (self._links @ scaled))
        return self._leave(self._correction(scaled))

    def _parts(self, columns: int) -> list[slice]:
        step = COLUMNS_AT_ONCE if self._sweeps and columns > FEW_COLUMNS else 1
        return [slice(start, start + step) for start in range(0, columns, step)]

    def _target(self, currents: Floats) -> tuple[Floats, Floats]:
        """The right-hand side for Â, and how far the part taken out of it raises every vertex.

        M·1 = ground, so currents in proportion to `ground` raise all alike, and need no solve.
        """
        rise = self._ground_resistance * np.einsum("ik->k", currents)
        return self._enter(currents - np.outer(self._network.ground, rise)), rise

    def _enter(self, currents: Floats) -> Floats:
        """T · currents."""
        entered = np.vstack([currents, -np.einsum("ik->k", currents)]).take(self._order, axis=0)
        entered *= self._scale
        return entered

    def _leave(self, found: Floats) -> Floats:
        """Tᵀ · found."""
        potentials = (self._scale * found).take(self._places, axis=0)
        potentials[:-1] -= potentials[-1]
        return potentials[:-1]

    def _correction(self, residual: Floats) -> Floats:
        """P · residual, for the preconditioner P."""
        if self._factor is None:
            return residual
        currents = (residual / self._scale).take(self._places[:-1], axis=0)
        potentials = np.zeros(residual.shape)
        with self._one_at_a_time:
            for column in range(currents.shape[1]):
                potentials[:-1, column] = self._factor.solve(currents[:, column].copy())
        return potentials.take(self._order, axis=0) / self._scale

    def _product(self, vectors: Floats) -> Floats:
        """Â · vectors."""
        report("solving")
        product: Floats = self._links @ vectors
        return np.subtract(vectors, product, out=product)

    def _refined(self, target: Floats, tolerance: float, start: Floats | None = None) -> Solution:
        """Â⁻¹ · target. Each round solves for the last one's residual, found in double precision.

        The columns should be of about one length, as the tolerance is for them all together. Where
        single precision falls short, plain conjugate gradients finish the work.
        """
        if self._sweeps is None:
            return self._converge(target, tolerance)
        size = float(np.linalg.norm(target)) or 1.0
        found = np.zeros(target.shape) if start is None else start
        residual = target if start is None else target - self._product(start)
        left = float(np.linalg.norm(residual))
        for rounds in count():
            if left <= tolerance * size:
                return Solution(found, residual, rounds, converged=True)
            if rounds == MOST_SWEPT_ROUNDS:
                break
            to_gain = max(0.8 * tolerance * size / left, SINGLE_TOLERANCE)
            step = np.multiply(self._sweeps.solve(residual / left, to_gain), left, dtype=float)
            after = self._product(step)
            np.subtract(residual, after, out=after)
            if not (still_left := float(np.linalg.norm(after))) <= left / 2:
                break
            step += found
            found, residual, left = step, after, still_left
        rest = self._converge(residual, tolerance * size / left)
        return rest._replace(found=found + rest.found)

    def _converge(self, target: Floats, tolerance: float, limit: int = MOST_ITERATIONS) -> Solution:
        """Â⁻¹ · target, with every column within the tolerance."""
        sizes = _lengths(target)
        solution = conjugate_gradients(
            self._product, target / sizes, tolerance / len(sizes) ** 0.5, limit, self._correction
        )
        if not solution.converged:
            raise InputError(ILL_CONDITIONED)
        return solution._replace(found=solution.found * sizes, residual=solution.residual * sizes)


def _lengths(columns: Floats) -> Floats:
    """A column of zeros gets 1, so that it can be divided by its length."""
    lengths: Floats = np.sqrt(np.einsum("ik,ik->k", columns, columns))
    lengths[lengths == 0] = 1
    return lengths
