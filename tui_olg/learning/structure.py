"""The readouts that depend on the graph alone, each computed when first asked for."""

import math
import threading
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.memory import fits
from tui_olg.base.messages import Flag
from tui_olg.base.progress import meanwhile
from tui_olg.graph.distances import Eccentricities, Interval
from tui_olg.graph.graph import Graph
from tui_olg.kernel.extremes import Connectivity, algebraic_connectivity, highest_vertices
from tui_olg.kernel.inverse import Values, draws, sampled_diagonal, sampled_resistances
from tui_olg.kernel.kernel import WHOLE_DIAGONAL, Kernels
from tui_olg.kernel.kernel_options import PLAIN, KernelOptions
from tui_olg.kernel.neighbourhood import Neighbourhood
from tui_olg.kernel.solver_choice import Demand
from tui_olg.learning.prediction_rule import TIE

Readout = TypeVar("Readout")

READOUTS = Demand(solves=40, patience=2.0)
UNSETTLED_PEAK = Demand(solves=40, patience=5.0)  # where only a factor gives max Kᵢᵢ exactly
AT_ANY_COST = Demand(solves=40, patience=math.inf)
DRAWS, MOST_SHARED = 16, 4
TWO_FACTORS = 6_000  # bytes an edge: a large mesh's need, with room to spare


class Peak(NamedTuple):
    """max Kᵢᵢ, and the first vertex that has it."""

    vertex: int
    value: float
    exact: bool


class Structure:
    """A readout is estimated where the exact one would take far longer, unless `exact`."""

    def __init__(self, graph: Graph, exact: bool = False) -> None:
        self.graph = graph
        self.exact = exact
        self.kernels = Kernels(graph)
        self._found: dict[Hashable, Any] = {}
        self._started: dict[Hashable, Callable[[], Any]] = {}
        self._shared: dict[Hashable, Any] = {}
        self._sharing = threading.Lock()

    def start_readouts(self, options: KernelOptions, labelled: bool = True) -> None:
        """Start λ₂, the diameter, the peak and what labels need side by side.

        On two cores, that takes a third off the wait for a large graph that gets no factor.
        N-Proj's kernel has a factor of its own. If memory is short, that one comes and goes first.
        """
        self.kernels(options)  # refused here, rather than after the others have been printed
        if labelled and not fits(TWO_FACTORS * self.graph.edge_count):
            self._once("lengths", Structure(self.graph, self.exact)._lengths)
        jobs: list[tuple[Hashable, str, Callable[[], Any]]] = [
            ("lambda2", "λ₂", self._lambda2),
            ("diameter", "diameter", self._diameter),
        ]
        peaks = [options] if options.ridge else [PLAIN, options]
        jobs += [(kernel, "max Kᵢᵢ", partial(self._peak, kernel)) for kernel in peaks]
        if labelled:
            jobs.append(("resistances", "resistances", self._resistances))
            jobs.append(("lengths", "N-Proj's kernel", self._lengths))
        for key, task, work in jobs:
            if key not in self._found and key not in self._started:
                self._started[key] = meanwhile(task, work)

    def _once(self, key: Hashable, work: Callable[[], Readout]) -> Readout:
        if key not in self._found:
            self._found[key] = self._started.get(key, work)()
        return cast("Readout", self._found[key])

    def shared(self, key: Hashable, make: Callable[[], Readout]) -> Readout:
        """For what depends on the labels too. Only the latest few are kept."""
        with self._sharing:
            self._shared[key] = self._shared.pop(key, None) or make()
            if len(self._shared) > MOST_SHARED:
                del self._shared[next(iter(self._shared))]
            return cast("Readout", self._shared[key])

    @property
    def lambda2(self) -> Connectivity:
        return self._once("lambda2", self._lambda2)

    @property
    def diameter(self) -> Interval:
        return self._once("diameter", self._diameter)

    def peak(self, options: KernelOptions) -> Peak:
        return self._once(options, partial(self._peak, options))

    @property
    def resistances(self) -> Values:
        """Each edge's effective resistance, within its own component."""
        return self._once("resistances", self._resistances)

    def diagonal(self, options: KernelOptions) -> Values:
        """Every Kᵢᵢ: an estimate, unless there is a factor or one is cheap."""
        covariance = self.kernels(options).covariance_for(self._demand(options, READOUTS))
        if options.ridge or covariance.inverse.direct:
            return covariance.diagonal()
        rough = sampled_diagonal(covariance.inverse, self._once("draws", self._draws))
        return Values(rough + options.bias + options.noise, False)

    @property
    def lengths(self) -> Values:
        """Every sᵢ of N-Proj's kernel, which are estimates in the same way."""
        return self._once("lengths", self._lengths)

    def _lengths(self) -> Values:
        terms = Neighbourhood.of(self.graph)
        demand = self._demand(terms.options, READOUTS)
        return terms.lengths(self.kernels.covariance(terms.options, demand))

    def _lambda2(self) -> Connectivity:
        found = algebraic_connectivity(self.kernels, READOUTS)
        if self.exact and not found.exact:
            return algebraic_connectivity(self.kernels, self._demand(PLAIN, READOUTS))
        return found

    def _diameter(self) -> Interval:
        if self.graph.component_count > 1:
            return Interval(math.inf, math.inf)
        return self._search.diameter()

    def _peak(self, options: KernelOptions) -> Peak:
        kernel = self.kernels(options)
        if options.ridge:  # only the whole diagonal gives this one exactly
            return _highest(
                *kernel.covariance_for(self._demand(options, WHOLE_DIAGONAL)).diagonal()
            )
        if not options.plain:
            plain = self.peak(PLAIN)
            return plain._replace(value=plain.value + options.bias + options.noise)
        covariance = kernel.covariance_for(READOUTS)
        if not covariance.inverse.direct and (solved := highest_vertices(covariance)):
            values = np.zeros(len(self.graph))
            values[list(solved)] = list(solved.values())
            return _highest(values, exact=True)
        return _highest(*kernel.covariance_for(self._demand(PLAIN, UNSETTLED_PEAK)).diagonal())

    def _resistances(self) -> Values:
        if self.graph.component_count == 1 and not self.kernels.inverse(PLAIN, READOUTS).direct:
            self.peak(PLAIN)  # it may pay for a factor
        inverse = self.kernels.inverse(PLAIN, self._demand(PLAIN, READOUTS))
        if inverse.direct:
            return inverse.selected()[1]
        return Values(sampled_resistances(self.graph, self._once("draws", self._draws)), False)

    def _draws(self) -> Floats:
        """One set serves both the resistances and L⁺'s diagonal."""
        inverse = self.kernels.inverse(PLAIN, READOUTS)
        return np.hstack(list(draws(inverse, DRAWS, "estimating resistances")))

    def _demand(self, options: KernelOptions, usual: Demand) -> Demand:
        if not self.exact:
            return usual
        if not self.kernels.inverse(options, AT_ANY_COST).direct:
            raise InputError(
                "exact figures need a factor of this graph, and none fits in the free memory or "
                "keeps its digits; accept estimates, or use a smaller ",
                Flag("component"),
            )
        return AT_ANY_COST

    @cached_property
    def _search(self) -> Eccentricities:
        return Eccentricities(self.graph, math.inf if self.exact else 1.0)

    @cached_property
    def eccentricities(self) -> tuple[Floats, Floats]:
        """Lower and upper ends, each within the vertex's own component."""
        graph = self.graph
        if graph.component_count == 1:
            return self._search.all()
        lower, upper = np.zeros((2, len(graph)))
        by_component = np.argsort(graph.components, kind="stable")
        for members in np.split(by_component, np.cumsum(np.bincount(graph.components))[:-1]):
            if len(members) > 1:
                part = graph.nameless_part(members)
                share = len(members) / len(graph)
                lower[members], upper[members] = Eccentricities(part, share).all()
        return lower, upper


def _highest(diagonal: Floats, exact: bool) -> Peak:
    value = float(diagonal.max())
    return Peak(int((diagonal >= value * (1 - TIE)).argmax()), value, exact)
