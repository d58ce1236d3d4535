"""The kernel given the values on a set S, from one sparse factorisation however large S is.

Read K as a Gaussian field's covariance. The smallest interpolant K[:,S] K[S,S]⁻¹ y is then the
field's mean given y, which is the harmonic extension H·y: S is clamped or, with noise, tied to
its values by 1/noise. The sum-zero constraint and the bias add one term of rank one:

    g = H y + r (tᵀy)          C = C₀ + κ r rᵀ
"""

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.kernel.covariance import Covariance
from tui_olg.kernel.inverse import Inverse
from tui_olg.kernel.kernel import Kernel
from tui_olg.kernel.solvers.costs import Demand

ONE_ANSWER = Demand(solves=10)


class Conditioned:
    """`covariance` is C, valid off S. With plain L⁺, S has to leave a vertex out."""

    def __init__(self, kernel: Kernel, vertices: Ints, demand: Demand = ONE_ANSWER) -> None:
        graph, options = kernel.graph, kernel.options
        self._kernel = kernel
        self._vertices = vertices
        self._scale = kernel.scale[:, None]
        given = np.zeros(len(graph), dtype=bool)
        given[vertices] = True
        if options.noise:
            ties = given * kernel.scale**2 / options.noise
            ground, clamped = kernel.ground + ties, np.zeros_like(given)
        else:
            ground, clamped = kernel.ground, given
        self._inverse = Inverse(graph, ground, clamped, demand, kernel.solver)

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
        self.covariance = Covariance(
            self._inverse, kernel.scale, self._direction, np.array([[strength]]), options.noise
        )

    def interpolate(self, values: Floats) -> tuple[Floats, Floats]:
        """The smallest functions with these values on S, one a column, and their ‖g‖²."""
        kernel, options = self._kernel, self._kernel.options
        amounts = self._readout.T @ values
        smooth = self._extend(values) + self._direction * amounts
        constant = amounts[0] if options.ridge else smooth.mean(axis=0)
        field = (smooth - constant) / self._scale
        norms_sq = kernel.graph.energy(field) + kernel.ground @ field**2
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
        if noise := self._kernel.options.noise:
            return self._scale * self._inverse.apply(self._scale * placed / noise)
        currents = self._kernel.graph.adjacency @ (placed / self._scale)
        return placed + self._scale * self._inverse.apply(currents)

    def _extend_transposed(self, functionals: Floats) -> Floats:
        """Hᵀ · functionals."""
        potentials = self._inverse.apply(self._scale * functionals)
        if noise := self._kernel.options.noise:
            return (self._scale * potentials / noise)[self._vertices]
        gathered: Floats = functionals + self._kernel.graph.adjacency @ potentials / self._scale
        return gathered[self._vertices]

    def _duals(self, function: Floats) -> Floats:
        """The α for which function = SZS·α, with Z the kernel's own inverse."""
        graph, field = self._kernel.graph, function / self._scale
        pivots = (graph.degrees + self._kernel.ground)[:, None]
        duals: Floats = (pivots * field - graph.adjacency @ field) / self._scale
        return duals
