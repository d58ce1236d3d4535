"""The smallest function through a growing set of values, at a flat cost for each new one.

Older values are absorbed into an anchor: a mean g₀ and a covariance C (see `conditioned`). The
recent vertices P are held in a Cholesky factor C[P,P] = UᵀU of bounded size, so that

    g = g₀ + C[:,P] U⁻¹ z,   z = U⁻ᵀ (y − g₀)[P],   ‖g‖² = ‖g₀‖² + ‖z‖².

When the factor is full, everything moves into a new anchor.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dtrtrs

from tui_olg.base.arrays import Floats, Ints
from tui_olg.kernel.conditioned import Conditioned
from tui_olg.kernel.kernel import Kernel

FEWEST_RECENT, MOST_RECENT = 512, 4096
# A pivot this far below its variance has lost digits; a new anchor gets them back.
CANCELLED = 1e-5


class Interpolant:
    """One interpolant for each of several problems, all fitted on the same vertices."""

    def __init__(self, kernel: Kernel, problems: int) -> None:
        self._kernel = kernel
        self._problems = problems
        # An anchor costs about core³, so a large core earns a longer wait between them.
        room = np.clip(kernel.covariance.inverse.core_size // 2, FEWEST_RECENT, MOST_RECENT)
        self._room = int(min(room, len(kernel.graph)))
        self._factor = np.zeros((self._room, self._room), order="F")
        self._innovations = np.zeros((self._room, problems))
        self._values = np.zeros((self._room, problems))
        self.fitted: dict[int, Floats] = {}
        self._anchor()

    def _anchor(self) -> None:
        if self.fitted:
            self._conditioned: Conditioned | None = Conditioned(self._kernel, _indices(self.fitted))
            self._covariance = self._conditioned.covariance
            values = np.array(list(self.fitted.values()))
            self._mean, self._mean_norm_sq = self._conditioned.interpolate(values)
        else:
            self._conditioned = None
            self._covariance = self._kernel.covariance
            self._mean = np.zeros((len(self._kernel.graph), self._problems))
            self._mean_norm_sq = np.zeros(self._problems)
        self._anchored = _indices(self.fitted)
        self._recent: list[int] = []
        self._keep_recent(0)

    def _keep_recent(self, count: int) -> None:
        del self._recent[count:]
        self.norm_sq: Floats = self._mean_norm_sq + (self._innovations[:count] ** 2).sum(axis=0)
        self._everywhere, self._recent_in_everywhere = self._mean, 0
        self._expected: dict[int, int] = {}

    def expect(self, vertices: Sequence[int]) -> None:
        """Solve for these vertices together, so that fitting them needs no further solve."""
        fresh = [vertex for vertex in dict.fromkeys(vertices) if vertex not in self.fitted]
        if not fresh:
            return
        if len(self._recent) + len(fresh) > self._room:
            self._anchor()
        count = len(self._recent)
        block = self._covariance.block(_indices(self._recent + fresh), len(fresh))
        self._block = block[count:]
        self._whitened = np.empty((count + len(fresh), len(fresh)))
        self._whitened[:count] = self._solve(block[:count], transposed=True)
        self._nearby = self._mean[fresh] + self._whitened[:count].T @ self._innovations[:count]
        self._expected = {vertex: place for place, vertex in enumerate(fresh)}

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
            if self._covariance.noise:  # without noise, C is zero there already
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
        overlap = self._whitened[:count, place]
        covariances = self._block[:, place] - overlap @ self._whitened[:count]
        pivot = covariances[place]
        self.fitted[vertex] = values
        if pivot <= CANCELLED * self._largest_term(vertex, place):
            before, waiting = self.norm_sq, list(self._expected)
            self._anchor()
            self.expect(waiting)
            return np.maximum(0, self.norm_sq - before)
        root = np.sqrt(pivot)
        self._factor[:count, count] = overlap
        self._factor[count, count] = root
        self._whitened[count] = covariances / root
        self._innovations[count] = innovation = residual / root
        self._nearby += self._whitened[count, :, None] * innovation
        self._values[count] = values
        self._recent.append(vertex)
        self.norm_sq = self.norm_sq + innovation**2
        return np.asarray(innovation**2)

    def _largest_term(self, vertex: int, place: int) -> float:
        """About the largest number that went into this vertex's pivot."""
        direction = self._covariance.directions[vertex]
        return float(
            self._block[place, place] + abs(direction @ self._covariance.mixing @ direction)
        )

    def _refit(self, vertex: int, values: Floats) -> Floats:
        change = values - self.fitted[vertex]
        if not change.any():
            return np.zeros(self._problems)
        self.fitted[vertex] = values
        self._anchor()
        assert self._conditioned is not None
        moved = (self._anchored == vertex)[:, None] * change
        return self._conditioned.interpolate(moved)[1]

    def reset(self, fitted: dict[int, Floats]) -> None:
        """Pass through exactly these points, keeping whatever work still applies."""
        shared = 0
        for (one, old), (other, new) in zip(self.fitted.items(), fitted.items(), strict=False):
            if one != other or (old is not new and (old != new).any()):
                break
            shared += 1
        points, stride = list(fitted.items()), self._kernel.block_size
        # A new anchor stops a little short, so that the next steps back need no other.
        margin = min(stride, 128)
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
