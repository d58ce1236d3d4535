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

from tui_olg.base.arrays import Floats
from tui_olg.base.progress import as_part_of, report
from tui_olg.graph.graph import Graph
from tui_olg.kernel.inverse import Inverse

DRAWS_AT_ONCE = 16
ENTRIES_AT_ONCE = 8_000_000
EDGES_AT_ONCE = 2_048


def draws(inverse: Inverse, count: int, task: str) -> Iterator[Floats]:
    """Samples of z, a few columns at a time."""
    random = np.random.default_rng(0)
    step = DRAWS_AT_ONCE // (2 if DRAWS_AT_ONCE * len(inverse.graph) > ENTRIES_AT_ONCE else 1)
    for done in range(0, count, step):
        with as_part_of(task, done / count):
            currents = np.column_stack([_random_currents(inverse, random) for _ in range(step)])
            samples = inverse.apply(currents, rough=True)
        yield samples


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
