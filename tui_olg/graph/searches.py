"""Shortest-path searches. An edge's length is 1/weight."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csgraph

from tui_olg.base.arrays import Floats, Ints, concatenated_ranges

if TYPE_CHECKING:
    from scipy import sparse

WORD = 64
SHORTEST_LIST = 1_000
Words: TypeAlias = NDArray[np.uint64]


def hops_from(adjacency: sparse.csr_array, source: int) -> Floats:
    """Hop counts from one vertex; infinite where it cannot reach."""
    order, parents = csgraph.breadth_first_order(adjacency, source)
    visit = np.empty(adjacency.shape[0], dtype=np.intp)
    visit[order] = np.arange(len(order))
    parents[source] = source
    # scipy gives the tree but not its depths: find them by pointer doubling.
    ancestor = visit[parents[order]]
    depth = np.ones(len(order), dtype=np.int32)
    depth[0] = 0
    while ancestor[-1]:
        depth += depth[ancestor]
        ancestor = ancestor[ancestor]
    hops = np.full(adjacency.shape[0], np.inf)
    hops[order] = depth
    return hops


class WordSearch:
    """Up to 64 breadth-first searches at once, on a graph with no isolated vertex.

    Vertices are renumbered by `place`, in order of falling degree. The k-th neighbours of all that
    have one then make one long list, which numpy reads twice as fast as many short ones.
    """

    def __init__(self, adjacency: sparse.csr_array, hubs_first: Ints) -> None:
        self.place = np.argsort(hubs_first)
        starts = adjacency.indptr[hubs_first]
        degrees = adjacency.indptr[hubs_first + 1] - starts
        self._kth_neighbours: list[Ints] = []
        k = 0
        while (count := np.count_nonzero(degrees > k)) > SHORTEST_LIST or not k:
            self._kth_neighbours.append(self.place[adjacency.indices[starts[:count] + k]])
            k += 1
        lengths = degrees[:count] - k  # what is left, of the hubs
        self._other_starts = np.cumsum(lengths) - lengths
        self._others = self.place[
            adjacency.indices[concatenated_ranges(starts[:count] + k, lengths)]
        ]

    def frontiers(self, sources: Ints) -> list[Words]:
        """Bit s at v's place in frontier d is set where vertex v is d hops from sources[s]."""
        frontier = np.zeros(len(self.place), dtype=np.uint64)
        frontier[self.place[sources]] = np.uint64(1) << np.arange(len(sources), dtype=np.uint64)
        unseen = ~frontier
        levels = []
        while frontier.any():
            levels.append(frontier)
            frontier = self._beside(frontier) & unseen
            unseen ^= frontier
        return levels

    def _beside(self, frontier: Words) -> Words:
        reached = frontier.take(self._kth_neighbours[0])
        for neighbours in self._kth_neighbours[1:]:
            reached[: len(neighbours)] |= frontier.take(neighbours)
        if hubs := len(self._other_starts):
            reached[:hubs] |= np.bitwise_or.reduceat(
                frontier.take(self._others), self._other_starts
            )
        return reached
