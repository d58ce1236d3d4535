"""The smallest function through some values: all at once, or one value at a time."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dtrtrs

from tui_olg.base.arrays import Floats, Ints
from tui_olg.kernel.inverse import Inverse
from tui_olg.kernel.kernel import Covariance, GraphKernel
from tui_olg.kernel.solver_choice import Demand

ONE_ANSWER = Demand(solves=10)
FEWEST_RECENT, MOST_RECENT = 512, 4096  # the sizes of the Cholesky factor
# A pivot this far below its variance has lost digits; a new anchor gets them back.
CANCELLED = 1e-5
ROUNDING = 1e-13  # of a solved function's values
WIDE_BLOCK = 64  # trials, from which they are priced as a block
STEPS_AHEAD = 300  # the single trials that an anchor is expected to serve
# A trial's seconds for each entry of the factor, in a block and alone.
IN_A_BLOCK, ALONE = 5e-11, 8e-10


class Conditioned:
    """The kernel given the values on a set S, from one sparse factorisation however large S is.

    Read K as a Gaussian field's covariance. The smallest interpolant K[:,S] K[S,S]⁻¹ y is then the
    field's mean given y, which is the harmonic extension H·y: S is clamped or, with noise, tied to
    its values by 1/noise. The sum-zero constraint and the bias add one term of rank one:

        g = H y + r (tᵀy)          C = C₀ + κ r rᵀ

    `covariance` is C, valid off S. With plain L⁺, S has to leave a vertex out.
    """

    def __init__(self, kernel: GraphKernel, vertices: Ints, demand: Demand = ONE_ANSWER) -> None:
        graph, options = kernel.graph, kernel.options
        self._graph, self._options, self._vertices = graph, options, vertices
        scale, self._ground = options.scale_and_ground(graph.degrees)
        self._scale = scale[:, None]
        given = np.zeros(len(graph), dtype=bool)
        given[vertices] = True
        if options.noise:
            ties = np.where(given, scale**2 / options.noise, 0)
            ground, clamped = self._ground + ties, np.zeros_like(given)
        else:
            ground, clamped = self._ground, given
        self._inverse = Inverse(graph, ground, clamped, demand)

        ones = np.ones((len(graph), 1))
        if not options.ridge:
            # The field's average is observed to be 0, with variance `bias`.
            self._direction = self._inverse.apply(ones / len(ones))
            strength = -1 / (options.bias + self._direction.mean())
            self._readout = strength * self._extend_transposed(ones / len(ones))
        else:
            # A constant with variance `bias` is added to the field.
            extended = self._extend(ones[vertices])
            self._direction = ones - extended
            duals = self._duals(extended)[vertices]
            strength = options.bias / (1 + options.bias * duals.sum())
            self._readout = strength * duals
        mixing = np.array([[strength]])
        self.covariance = Covariance(self._inverse, options, self._direction, mixing)

    def interpolate(self, values: Floats) -> tuple[Floats, Floats]:
        """The smallest functions with these values on S, one a column, and their ‖g‖²."""
        options = self._options
        amounts = self._readout.T @ values
        smooth = self._extend(values) + self._direction * amounts
        constant = amounts[0] if options.ridge else smooth.mean(axis=0)
        field = (smooth - constant) / self._scale
        norms_sq = self._graph.energy(field, ROUNDING) + self._ground @ field**2
        if options.bias:
            norms_sq += constant**2 / options.bias
        if options.noise:
            norms_sq += ((values - smooth[self._vertices]) ** 2).sum(axis=0) / options.noise
        smooth[self._vertices] = values
        return smooth, norms_sq

    def weights(self, functional: Floats) -> Floats:
        """The w for which functional·g = w·y, for a functional that is zero on S."""
        column = functional[:, None]
        weights = self._extend_transposed(column) + self._readout * (self._direction.T @ column)
        return np.asarray(weights[:, 0])

    def _extend(self, values: Floats) -> Floats:
        """H · values."""
        placed = np.zeros((len(self._scale), values.shape[1]))
        placed[self._vertices] = values
        if noise := self._options.noise:
            return self._scale * self._inverse.apply(self._scale * placed / noise)
        currents = self._graph.adjacency @ (placed / self._scale)
        return placed + self._scale * self._inverse.apply(currents)

    def _extend_transposed(self, functionals: Floats) -> Floats:
        """Hᵀ · functionals."""
        potentials = self._inverse.apply(self._scale * functionals)
        if noise := self._options.noise:
            return (self._scale * potentials / noise)[self._vertices]
        gathered: Floats = functionals + self._graph.adjacency @ potentials / self._scale
        return gathered[self._vertices]

    def _duals(self, function: Floats) -> Floats:
        """The α for which function = SZS·α, with Z the kernel's own inverse."""
        graph, field = self._graph, function / self._scale
        pivots = (graph.degrees + self._ground)[:, None]
        duals: Floats = (pivots * field - graph.adjacency @ field) / self._scale
        return duals


class Interpolant:
    """The smallest g in each problem through a growing set of values, at a flat cost for each.

    Older values are absorbed into an anchor: a mean g₀ and a covariance C (see `Conditioned`). The
    recent vertices P are held in a Cholesky factor C[P,P] = UᵀU of bounded size, so that

        g = g₀ + C[:,P] U⁻¹ z,   z = U⁻ᵀ (y − g₀)[P],   ‖g‖² = ‖g₀‖² + ‖z‖².

    When the factor is full, everything moves into a new anchor.
    """

    def __init__(self, kernel: GraphKernel, problems: int) -> None:
        self._kernel = kernel
        self._problems = problems
        self.fitted: dict[int, Floats] = {}
        self._anchor()

    def _anchor(self) -> None:
        self._conditioned: Conditioned | None = None
        for name in ("_covariance", "_factor"):  # or two of each would be in memory at once
            vars(self).pop(name, None)
        self._anchored = _indices(self.fitted)
        if self.fitted:
            self._conditioned = Conditioned(self._kernel, self._anchored, self._demand)
            self._covariance = self._conditioned.covariance
            values = np.array(list(self.fitted.values()))
            self._mean, self._mean_norm_sq = self._conditioned.interpolate(values)
        else:
            self._covariance = self._kernel.covariance_for_trials
            self._mean = np.zeros((len(self._kernel.graph), self._problems))
            self._mean_norm_sq = np.zeros(self._problems)
        room = self._room()
        self._factor = np.zeros((room, room), order="F")
        self._innovations = np.zeros((room, self._problems))
        self._values = np.zeros((room, self._problems))
        self._recent: list[int] = []
        self._keep_recent(0)

    @property
    def _demand(self) -> Demand:
        """The work that an anchor will serve."""
        ahead = min(self._kernel.kernels.trials_ahead, MOST_RECENT)
        return Demand(trials=ahead) if ahead >= WIDE_BLOCK else Demand(solves=STEPS_AHEAD)

    def _room(self) -> int:
        """The factor's size r, at which a trial's seconds, anchor/r + rate·r²/3, are least.

        A fixed 1,024 makes a pass on facebook 60% slower, and 2,048 one on Cora 30%.
        """
        rate = IN_A_BLOCK if self._kernel.kernels.trials_ahead >= WIDE_BLOCK else ALONE
        best = (1.5 * self._covariance.inverse.cost.set_up / rate) ** (1 / 3)
        return int(min(np.clip(best, FEWEST_RECENT, MOST_RECENT), len(self._kernel.graph)))

    def _keep_recent(self, count: int) -> None:
        del self._recent[count:]
        self.norm_sq: Floats = self._mean_norm_sq + (self._innovations[:count] ** 2).sum(axis=0)
        self._everywhere, self._recent_in_everywhere = self._mean, 0
        self._expected: dict[int, int] = {}

    def expect(self, vertices: Sequence[int]) -> None:
        """Solve for these vertices together, so that fitting them needs no further solve."""
        fresh = [vertex for vertex in dict.fromkeys(vertices) if vertex not in self.fitted]
        if all(vertex in self._expected for vertex in fresh):
            return
        is_full = len(self._recent) + len(fresh) > len(self._factor)
        if is_full or (len(fresh) >= WIDE_BLOCK and self._new_anchor_pays(fresh)):
            self._anchor()
        count = len(self._recent)
        block = self._covariance.block(_indices(self._recent + fresh), len(fresh))
        low_rank = self._covariance.low_rank_diagonal(fresh)
        self._least_pivots = CANCELLED * (block[count:].diagonal() + np.abs(low_rank))
        # U⁻ᵀ C[P,fresh] in two parts: the rows of P as it is now, and those that `fit` adds.
        self._whitened = self._solve(block[:count], transposed=True)
        self._whitened_since = np.empty((len(fresh), len(fresh)))
        self._block = block[count:] - self._whitened.T @ self._whitened
        self._nearby = self._mean[fresh] + self._whitened.T @ self._innovations[:count]
        self._expected = {vertex: place for place, vertex in enumerate(fresh)}

    def _new_anchor_pays(self, fresh: list[int]) -> bool:
        """It may get a factor. If not, its block is square, which halves the solver's work."""
        inverse = self._covariance.inverse
        is_quick = inverse.has_quick_block(_indices(self._recent + fresh), len(fresh))
        return not inverse.suits(self._demand) or bool(self._recent and not is_quick)

    def at(self, vertex: int) -> Floats:
        if vertex in self.fitted:
            return self.fitted[vertex]
        if vertex not in self._expected:
            self.expect([vertex])
        return np.array(self._nearby[self._expected[vertex]])

    def everywhere(self) -> Floats:
        done, count = self._recent_in_everywhere, len(self._recent)
        if done < count:
            recent, innovations = _indices(self._recent), self._innovations[done:count]
            if count - done == 1:  # one solve serves every problem
                direction = self._solve(np.eye(count, 1, k=-done))
                change = self._covariance.combine(recent, direction).dot(innovations)
            else:
                padded = np.vstack([np.zeros((done, self._problems)), innovations])
                change = self._covariance.combine(recent, self._solve(padded))
            if self._kernel.options.noise:  # without noise, C is zero there already
                change[self._anchored] = 0
            change += self._everywhere
            change[recent] = self._values[:count]
            self._everywhere, self._recent_in_everywhere = change, count
        return self._everywhere

    def fit(self, vertex: int, values: Floats) -> Floats:
        """Pass through one more point, and return ‖g_new − g_old‖² for each problem.

        This is one more column of the Cholesky factor. With u = U⁻ᵀ C[P,v] and d² = C[v,v] − uᵀu,

            U ← [[U, u], [0, d]]      z gains ζ = (y − g[v]) / d      ‖g_new − g_old‖² = ζ²

        and each expected vertex e moves by ζ·(C[e,v] − uₑᵀu) / d.
        """
        if vertex in self.fitted:
            return self._refit(vertex, values)
        residual = values - self.at(vertex)
        place, count = self._expected[vertex], len(self._recent)
        earlier = len(self._whitened)
        since = self._whitened_since[: count - earlier]
        covariances = self._block[place] - since[:, place] @ since
        pivot = covariances[place]
        self.fitted[vertex] = values
        if pivot <= self._least_pivots[place]:
            before, waiting = self.norm_sq, list(self._expected)
            self._anchor()
            self.expect(waiting)
            return np.maximum(0, self.norm_sq - before)
        root = math.sqrt(pivot)
        self._factor[:earlier, count] = self._whitened[:, place]
        self._factor[earlier:count, count] = since[:, place]
        self._factor[count, count] = root
        self._whitened_since[count - earlier] = whitened = covariances / root
        self._innovations[count] = innovation = residual / root
        self._nearby += whitened[:, None] * innovation
        self._values[count] = values
        self._recent.append(vertex)
        progress: Floats = innovation * innovation
        self.norm_sq = self.norm_sq + progress
        return progress

    def _refit(self, vertex: int, values: Floats) -> Floats:
        change = values - self.fitted[vertex]
        if not change.any():
            return np.zeros(self._problems)
        self.fitted[vertex] = values
        self._anchor()
        assert self._conditioned is not None
        moved = np.where((self._anchored == vertex)[:, None], change, 0)
        return self._conditioned.interpolate(moved)[1]

    def reset(self, fitted: dict[int, Floats]) -> None:
        """Pass through exactly these points, keeping whatever work still applies."""
        shared = 0
        for (one, old), (other, new) in zip(self.fitted.items(), fitted.items(), strict=False):
            if one != other or (old is not new and (old != new).any()):
                break
            shared += 1
        points = list(fitted.items())
        # A new anchor stops a little short, so that the next steps back need no other.
        margin = min(self._kernel.block_size, 128 if self._covariance.inverse.direct else 8)
        if shared >= len(self._anchored) and len(points) - shared <= margin:
            self.fitted = dict(points[:shared])
            self._keep_recent(shared - len(self._anchored))
        else:
            self.fitted = dict(points[: max(0, len(points) - margin)])
            self._anchor()
        missing = points[len(self.fitted) :]
        self.expect([vertex for vertex, _ in missing])
        for vertex, values in missing:
            self.fit(vertex, values)

    def weights(self, vertex: int) -> Floats:
        """The w, one for each vertex of the graph, for which g[vertex] = Σ wₛ·yₛ."""
        weights = np.zeros(len(self._kernel.graph))
        if vertex in self.fitted:
            weights[vertex] = 1
            return weights
        recent = _indices(self._recent)
        covariances = self._covariance.column(vertex)[recent, None]
        weights[recent] = self._solve(self._solve(covariances, transposed=True))[:, 0]
        if self._conditioned:
            unexplained = -weights
            unexplained[vertex] = 1
            weights[self._anchored] = self._conditioned.weights(unexplained)
        return weights

    def _solve(self, vectors: Floats, transposed: bool = False) -> Floats:
        """U⁻¹·vectors or U⁻ᵀ·vectors. LAPACK reads the factor's leading columns in place."""
        if not len(vectors):
            return vectors
        solved: Floats = dtrtrs(self._factor[:, : len(vectors)], vectors, trans=int(transposed))[0]
        return solved


def _indices(vertices: Sequence[int] | dict[int, Floats]) -> Ints:
    return np.fromiter(vertices, dtype=np.intp, count=len(vertices))
