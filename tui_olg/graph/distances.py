"""Shortest paths, eccentricities and the diameter. An edge's length is 1/weight.

A search from s bounds every vertex v:  max(d, ρₛ − d) ≤ ρᵥ ≤ ρₛ + d,  with d = d(s, v)
(Takes and Kosters, 2013). Central sources lower the upper bounds, and peripheral ones raise the
lower. Cycles defeat this, so the work has a budget, and what is left open stays an interval.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from tui_olg.base.arrays import Floats, Ints, concatenated_ranges
from tui_olg.base.progress import report
from tui_olg.graph.graph import Graph

WORD = 64  # bits, and so searches at once
SHORTEST_LIST = 1_000  # of k-th neighbours
Words: TypeAlias = NDArray[np.uint64]
# Work is counted in edges scanned, not in seconds, so that every machine gives the same answer.
BUDGET = 3e9
BREADTH_FIRST_COST, DIJKSTRA_COST, CALL_COST = 4, 16, 40_000
SINGLE_SEARCHES = 6  # these come first, and settle many graphs
DEEPEST_IN_PARALLEL = 150  # hops; each is a pass over all edges
ROUNDING = 1e-12


def hops_from(adjacency: sparse.csr_array, source: int) -> Floats:
    """Hop counts from one vertex, or infinity. It takes half as long as scipy's `dijkstra`."""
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


@dataclass(frozen=True)
class Interval:
    lower: float
    upper: float


class Eccentricities:
    """Certified bounds on the eccentricities of a connected graph, tightened on request."""

    def __init__(self, graph: Graph, share_of_budget: float = 1.0) -> None:
        self._adjacency = graph.adjacency
        weights = graph.adjacency.data
        self._by_hops = bool(weights.min() == weights.max())
        self._unit = 1 / float(weights[0]) if self._by_hops else 1.0
        if not self._by_hops:
            self._adjacency = graph.adjacency.copy()
            self._adjacency.data = 1 / weights
        self._budget = BUDGET * share_of_budget
        self._hubs_first = np.argsort(-np.diff(graph.adjacency.indptr), kind="stable")
        self._lower = np.zeros(len(graph))
        self._upper = np.full(len(graph), np.inf)
        self._from_centre = np.full(len(graph), np.inf)
        self._searches = 0
        self._spent = 0.0

    @cached_property
    def _words(self) -> WordSearch:
        return WordSearch(self._adjacency, self._hubs_first)

    def diameter(self) -> Interval:
        """The diameter: equal ends where it is exact."""
        start, limit = self._spent, self._spent + self._budget
        far = self._hubs_first
        while True:
            longest = self._lower.max()
            far = far[self._upper[far] > longest * (1 + ROUNDING)]
            # A longer path would join two of `far`, and going by the centre bounds its length.
            by_centre = self._from_centre[far] + self._from_centre[far].max(initial=0)
            reach = np.minimum(self._upper[far], by_centre)
            far = far[reach > longest * (1 + ROUNDING)]
            if not len(far) or (self._searches and self._spent >= limit):
                upper = reach.max() if len(far) else longest
                return Interval(float(longest * self._unit), float(upper * self._unit))
            report("diameter", (self._spent - start) / self._budget or None)
            self._tighten(far)

    def all(self) -> tuple[Floats, Floats]:
        """Every eccentricity's lower and upper end."""
        limit = self._spent + self._budget
        while len(unsettled := self._unsettled()) and (self._spent < limit or not self._searches):
            report("eccentricities", 1 - len(unsettled) / len(self._lower))
            self._tighten(unsettled)
        upper = self._lower.copy()
        upper[unsettled] = self._upper[unsettled]
        return self._lower * self._unit, upper * self._unit

    def _unsettled(self) -> Ints:
        return self._hubs_first[(self._upper > self._lower * (1 + ROUNDING))[self._hubs_first]]

    def _tighten(self, wanted: Ints) -> None:
        unsettled = self._unsettled()
        shallow = self._by_hops and self._lower.max() <= DEEPEST_IN_PARALLEL
        if shallow and self._searches >= SINGLE_SEARCHES:
            outer = wanted[np.argsort(-self._upper[wanted], kind="stable")[: WORD // 4]]
            if len(wanted) <= WORD:
                outer = wanted
            inner = unsettled[np.argsort(self._lower[unsettled], kind="stable")[:WORD]]
            sources = np.concatenate([outer, inner[~np.isin(inner, outer)]])[:WORD]
            self._search_together(sources, unsettled)
        elif self._searches % 2:
            self._search(int(wanted[self._upper[wanted].argmax()]))
        else:
            self._search(int(unsettled[self._lower[unsettled].argmin()]))
        self._searches += 1

    def _search(self, source: int) -> None:
        if self._by_hops:
            distances = hops_from(self._adjacency, source)
        else:
            distances = csgraph.dijkstra(self._adjacency, indices=[source])[0]
        cost = BREADTH_FIRST_COST if self._by_hops else DIJKSTRA_COST
        self._spent += cost * (self._adjacency.nnz + 4 * len(distances)) + CALL_COST
        furthest = distances.max()
        # With weights, ρₛ − d is rounded, so it is lowered enough to stay a bound.
        beyond = furthest - distances - (0 if self._by_hops else ROUNDING * furthest)
        self._lower = np.maximum(self._lower, np.maximum(distances, beyond))
        self._upper = np.minimum(self._upper, furthest + distances)
        self._lower[source] = self._upper[source] = furthest
        if furthest < self._from_centre.max():
            self._from_centre = distances

    def _search_together(self, sources: Ints, unsettled: Ints) -> None:
        levels = self._words.frontiers(sources)
        self._spent += len(levels) * (self._adjacency.nnz + 4 * len(self._lower) + CALL_COST)
        alive = [np.bitwise_or.reduce(level) for level in levels] + [np.uint64(0)]
        places = self._words.place[unsettled]
        reached = np.empty((len(levels), len(places)), dtype=np.uint64)
        for level, row in zip(levels, reached, strict=True):
            level.take(places, out=row, mode="clip")  # the default mode would copy it twice
        lower, upper = self._lower[unsettled], self._upper[unsettled]
        hops = np.arange(len(levels), dtype=np.uint8 if len(levels) < 256 else np.uint16)[:, None]
        for furthest in range(len(levels)):
            if ending_here := alive[furthest] & ~alive[furthest + 1]:
                hit = (reached[: furthest + 1] & ending_here) != 0
                most = (hit * hops[: furthest + 1]).max(axis=0)
                most_left = (hit * hops[furthest::-1]).max(axis=0)
                lower = np.maximum(lower, np.maximum(most, most_left))
                upper = np.minimum(upper, 2.0 * furthest - most_left)
        self._lower[unsettled], self._upper[unsettled] = lower, upper
