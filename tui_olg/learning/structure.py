"""The readouts that depend on the graph alone, each computed when first asked for."""

import math
from functools import cached_property

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.graph.eccentricity import Eccentricities, Interval
from tui_olg.graph.graph import Graph
from tui_olg.kernel.kernel import Kernels
from tui_olg.kernel.spectrum import Connectivity, algebraic_connectivity


class Structure:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.kernels = Kernels(graph)

    @cached_property
    def lambda2(self) -> Connectivity:
        return algebraic_connectivity(self.kernels)

    @cached_property
    def _search(self) -> Eccentricities:
        return Eccentricities(self.graph)

    @cached_property
    def diameter(self) -> Interval:
        if self.graph.component_count > 1:
            return Interval(math.inf, math.inf)
        return self._search.diameter()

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
                # Searching needs no names, so the vertices can keep their present order.
                part = Graph(("",) * len(members), graph.adjacency[members][:, members])
                share = len(members) / len(graph)
                lower[members], upper[members] = Eccentricities(part, share).all()
        return lower, upper
