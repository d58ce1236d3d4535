"""max Kᵢᵢ, exactly, from a few solves: every other vertex is shown to lie below them.

Zᵢᵢ is the resistance from i to ground, so the energy of any unit flow from i to ground bounds it
from above (Thomson's principle). The flow used here runs downhill in the potential φ = Z·1, and
leaves each vertex in the shares f that the current of φ does. With eᵢ = Σⱼ fᵢⱼ²/wᵢⱼ,

    energyᵢ = Σₖ tᵢₖ² eₖ  ≤  Σₖ tᵢₖ eₖ,        T = (I − F)⁻¹ being how much of it passes through k.

The right side costs one triangular solve for all vertices, and the left side one for each vertex.
That settles graphs whose remotest vertices stand out, such as the tails of a social network.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve_triangular

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.graph.graph import Graph
from tui_olg.kernel.covariance import Covariance

FIRST_FLOWS, MOST_FLOWS, FLOW_ENTRIES = 8, 1_000, 1_000_000
MOST_SOLVES = 24
SLACK = 1e-8  # for rounding, and so that every vertex that ties with the largest is solved


def highest_vertices(covariance: Covariance) -> dict[int, float] | None:
    """Kᵢᵢ for some vertices that include the largest, or None. For a kernel with no ridge."""
    if covariance.inverse.rounded:
        return None
    flow = _Downhill(covariance.inverse.graph, covariance.directions[:, 1])
    if not flow.reaches_ground:
        return None
    rest = covariance.low_rank_diagonal() + covariance.noise
    ceilings = flow.loose_energies() + rest
    likeliest = np.argsort(-ceilings, kind="stable")[:FIRST_FLOWS]
    first = int(likeliest[(flow.energies(likeliest) + rest[likeliest]).argmax()])
    solved = {first: covariance.variance(first)}

    rivals = np.flatnonzero(ceilings >= solved[first] * (1 - SLACK))
    if len(rivals) > MOST_FLOWS:
        return None
    rivals = rivals[rivals != first]
    tight = flow.energies(rivals) + rest[rivals]
    for place in np.argsort(-tight, kind="stable"):
        if tight[place] < max(solved.values()) * (1 - SLACK):
            break
        if len(solved) == MOST_SOLVES:
            return None
        solved[int(rivals[place])] = covariance.variance(int(rivals[place]))
    return solved


class _Downhill:
    def __init__(self, graph: Graph, potentials: Floats) -> None:
        size = len(graph)
        self._rank = np.empty(size, dtype=np.int32)
        self._rank[np.argsort(potentials)] = np.arange(size)
        lower, upper, weights = graph.edges
        drops = potentials[lower] - potentials[upper]
        ends = self._rank[lower], self._rank[upper]
        sources, sinks = np.maximum(*ends), np.minimum(*ends)
        currents = weights * np.abs(drops)
        outflows = np.bincount(sources, currents, size)
        # Rounding can leave a vertex with no neighbour below it. Rank 0 is the grounded vertex.
        self.reaches_ground = bool(outflows[1:].all())
        shares = currents / np.where(outflows, outflows, 1)[sources]
        self._steps = np.bincount(sources, shares**2 / weights, size)
        passed_on = sparse.csr_array((shares, (sources, sinks)), shape=(size, size))
        self._triangle = sparse.csr_array(sparse.eye_array(size) - passed_on)

    def loose_energies(self) -> Floats:
        by_rank: Floats = spsolve_triangular(self._triangle, self._steps, unit_diagonal=True)
        return by_rank[self._rank]

    def energies(self, vertices: Ints) -> Floats:
        energies = np.empty(len(vertices))
        step = max(1, FLOW_ENTRIES // len(self._rank))
        for start in range(0, len(vertices), step):
            report("max Kᵢᵢ", start / len(vertices))
            ranks = self._rank[vertices[start : start + step]]
            units = np.zeros((len(self._rank), len(ranks)), order="F")
            units[ranks, np.arange(len(ranks))] = 1
            through = spsolve_triangular(self._triangle.T, units, lower=False, unit_diagonal=True)
            energies[start : start + step] = self._steps @ through**2
        return energies
