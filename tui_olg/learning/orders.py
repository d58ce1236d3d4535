"""How Nature picks the vertices of passive trials."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Ints

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph

ORDERS = {
    "random": "every labelled vertex once, shuffled",
    "crawl": "breadth first from a random vertex",
    "adversary": "the vertex that the learner gets wrong and learns least from",
}


def random_order(vertices: Iterable[int], seed: int) -> Ints:
    return np.random.default_rng(seed).permutation(np.array(sorted(vertices), dtype=np.intp))


def crawl_order(graph: Graph, vertices: Iterable[int], seed: int) -> Ints:
    """These vertices as a breadth-first search meets them, one component after another.

    The graph is shuffled first, so that the vertices' names decide nothing.
    """
    from scipy import sparse
    from scipy.sparse import csgraph

    size = len(graph)
    shuffled = random_order(range(size), seed)
    components = graph.components[shuffled]
    _, starts = np.unique(components, return_index=True)
    # One extra vertex leads to each component's start, so that a single search covers them all.
    leads = sparse.csr_array((np.ones(len(starts)), (0 * starts, starts)), shape=(1, size))
    rows = sparse.vstack([graph.adjacency[shuffled][:, shuffled], leads], format="csr")
    links = sparse.csr_array((rows.data, rows.indices, rows.indptr), shape=(size + 1, size + 1))
    links.sort_indices()
    met = csgraph.breadth_first_order(links, size, return_predecessors=False)[1:]
    order = shuffled[met[np.argsort(starts[components[met]], kind="stable")]]
    return order[np.isin(order, list(vertices))]
