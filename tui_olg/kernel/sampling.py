"""K's diagonal and the edges' resistances, where there is no factor to read them from.

With B the incidence matrix and q random signs, z = Z·Bᵀq has covariance Z. One step of the
equation M z = Bᵀq is then taken exactly, which leaves only the neighbours' share to chance:

    Zᵢᵢ = 1/dᵢ + Var((Az)ᵢ / dᵢ),   and for L⁺ the first term is (1 − 2/n)/dᵢ.

An edge of weight w takes that step at both its ends together. With aᵢ = dᵢ − w the rest of the
degree, sᵢ = (Az)ᵢ − w·zⱼ the rest of the pull, and Δ = aᵢaⱼ + w(aᵢ + aⱼ):

    Rᵢⱼ = (aᵢ + aⱼ)/Δ + Var((aⱼsᵢ − aᵢsⱼ)/Δ)
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve_triangular

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import as_part_of, report
from tui_olg.graph.graph import Graph
from tui_olg.kernel.covariance import Covariance
from tui_olg.kernel.inverse import Inverse
from tui_olg.kernel.options import KernelOptions

DRAWS, DRAWS_AT_ONCE = 64, 16
ENTRIES_AT_ONCE = 8_000_000
EDGES_AT_ONCE = 2_048
LARGEST_SOLVED, JUST_BELOW = 8, 1 - 1e-6
FIRST_FLOWS, MOST_FLOWS, FLOW_ENTRIES = 8, 1_000, 1_000_000
MOST_SOLVES = 24
SLACK = 1e-8  # for rounding, and so that every vertex that ties with the largest is solved


def draws(inverse: Inverse, count: int, task: str) -> Iterator[Floats]:
    """Samples of z, a few columns at a time."""
    random = np.random.default_rng(0)
    step = DRAWS_AT_ONCE // (2 if DRAWS_AT_ONCE * len(inverse.graph) > ENTRIES_AT_ONCE else 1)
    for done in range(0, count, step):
        with as_part_of(task, done / count):
            currents = np.column_stack([_random_currents(inverse, random) for _ in range(step)])
            samples = inverse.apply(currents, rough=True)
        yield samples


def estimate_diagonal(options: KernelOptions, covariance: Covariance) -> Floats:
    inverse = covariance.inverse
    batches = draws(inverse, DRAWS, "estimating the kernel diagonal")
    total = sum(samples.shape[1] * sampled_diagonal(inverse, samples) for samples in batches)
    diagonal: Floats = covariance.scale**2 * total / DRAWS + options.bias + options.noise
    # The largest estimates are the luckiest draws, so the maximum is taken from solves.
    largest = np.argsort(diagonal)[-LARGEST_SOLVED:]
    solved = covariance.block(largest, len(largest)).diagonal()
    np.minimum(diagonal, JUST_BELOW * solved.max(), out=diagonal)
    diagonal[largest] = solved
    return diagonal


def sampled_diagonal(inverse: Inverse, samples: Floats) -> Floats:
    """Z's diagonal if there is a ridge, and otherwise that of L⁺ on a connected graph."""
    graph, centred = inverse.graph, inverse.clamped.any()
    pivots = graph.degrees + inverse.ground
    pulls = graph.adjacency @ (samples - samples.mean(axis=0) if centred else samples)
    variance = np.einsum("ik,ik->i", pulls, pulls) / samples.shape[1] / pivots**2
    return np.asarray((1 - 2 / len(graph) if centred else 1) / pivots + variance)


def sampled_resistances(graph: Graph, samples: Floats) -> Floats:
    """Scaled so that Σ w·R is n less the number of components, as Foster's theorem says it is."""
    lower, upper, weights = graph.edges
    lower_rest, upper_rest = (np.maximum(0, graph.degrees[end] - weights) for end in (lower, upper))
    rests = lower_rest + upper_rest
    alone = rests == 0
    determinants = np.where(alone, 1, lower_rest * upper_rest + weights * rests)
    own = np.where(alone, 1 / weights, rests / determinants)
    of_lower, of_upper = upper_rest / determinants, lower_rest / determinants

    pulls = graph.adjacency @ samples
    variance = np.empty(len(weights))
    for start in range(0, len(weights), EDGES_AT_ONCE):
        report("estimating resistances", start / len(weights))
        part = slice(start, start + EDGES_AT_ONCE)
        i, j, w = lower[part], upper[part], weights[part, None]
        drops = of_lower[part, None] * (pulls.take(i, axis=0) - w * samples.take(j, axis=0))
        drops -= of_upper[part, None] * (pulls.take(j, axis=0) - w * samples.take(i, axis=0))
        variance[part] = np.einsum("ek,ek->e", drops, drops)
    if drawn := weights @ variance:
        variance *= max(0, len(graph) - graph.component_count - float(weights @ own)) / drawn
    return np.asarray(np.minimum(own + variance, 1 / weights))


def _random_currents(inverse: Inverse, random: np.random.Generator) -> Floats:
    """Bᵀq, with the resistors to ground counted among the edges."""
    lower, upper, weights = inverse.graph.edges
    size = len(inverse.graph)
    flows = np.sqrt(weights) * random.choice([-1.0, 1.0], len(weights))
    leaks = np.sqrt(inverse.ground) * random.choice([-1.0, 1.0], size)
    return np.asarray(np.bincount(lower, flows, size) - np.bincount(upper, flows, size) + leaks)


def highest_vertices(covariance: Covariance) -> dict[int, float] | None:
    """Exact Kᵢᵢ for a few vertices that provably include the largest, or None. Not for a ridge.

    Zᵢᵢ is the resistance from i to ground, so the energy of any unit flow from i to ground bounds
    it from above (Thomson's principle). The flow used here runs downhill in the potential φ = Z·1,
    and leaves each vertex in the shares f that the current of φ does. With eᵢ = Σⱼ fᵢⱼ²/wᵢⱼ,

        energyᵢ = Σₖ tᵢₖ² eₖ  ≤  Σₖ tᵢₖ eₖ,    T = (I − F)⁻¹ being the share that passes through k.

    The right side costs one triangular solve for all vertices, and the left side one for each.
    That settles graphs whose remotest vertices stand out, such as the tails of a social network.
    """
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
