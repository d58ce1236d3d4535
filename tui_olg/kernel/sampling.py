"""Estimating K's diagonal where there is no factor to read it from.

With B the incidence matrix and q random signs, z = Z·Bᵀq has covariance Z. One step of the
equation M z = Bᵀq is then taken exactly, which leaves only the neighbours' share to chance:

    Zᵢᵢ = 1/dᵢ + Var((Az)ᵢ / dᵢ),   and for L⁺ the first term is (1 − 2/n)/dᵢ.
"""

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.progress import as_part_of
from tui_olg.graph.graph import Graph
from tui_olg.kernel.covariance import Covariance
from tui_olg.kernel.options import KernelOptions

DRAWS, DRAWS_AT_ONCE = 64, 8
LARGEST_SOLVED = 4


def estimate_diagonal(graph: Graph, options: KernelOptions, covariance: Covariance) -> Floats:
    size, ground = len(graph), options.ridge * covariance.scale**2
    pivots = graph.degrees + ground
    random = np.random.default_rng(0)
    variance = np.zeros(size)
    for done in range(0, DRAWS, DRAWS_AT_ONCE):
        with as_part_of("estimating the kernel diagonal", done / DRAWS):
            draws = [_random_currents(graph, ground, random) for _ in range(DRAWS_AT_ONCE)]
            samples = covariance.inverse.apply(np.column_stack(draws), rough=True)
        if not options.ridge:
            samples -= samples.mean(axis=0)
        variance += ((graph.adjacency @ samples) ** 2).sum(axis=1) / pivots**2 / DRAWS
    own = (1 if options.ridge else 1 - 2 / size) / pivots
    diagonal: Floats = covariance.scale**2 * (own + variance) + options.bias + options.noise
    # The largest estimates are the luckiest draws, and the maximum enters a bound.
    largest = np.argsort(diagonal)[-LARGEST_SOLVED:]
    diagonal[largest] = covariance.columns(largest)[largest].diagonal()
    return diagonal


def _random_currents(graph: Graph, ground: Floats, random: np.random.Generator) -> Floats:
    """Bᵀq, with the resistors to ground counted among the edges."""
    lower, upper, weights = graph.edges
    size = len(graph)
    flows = np.sqrt(weights) * random.choice([-1.0, 1.0], len(weights))
    leaks = np.sqrt(ground) * random.choice([-1.0, 1.0], size)
    return np.asarray(np.bincount(lower, flows, size) - np.bincount(upper, flows, size) + leaks)
