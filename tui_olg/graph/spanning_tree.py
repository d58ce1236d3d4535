"""A random spanning tree, and its vertices laid on a line."""

from __future__ import annotations

from bisect import bisect
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.progress import report

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph

STEPS_A_VERTEX, FEWEST_STEPS, STEPS_AT_ONCE = 30, 1_000_000, 4096


def random_spanning_tree(graph: Graph, random: np.random.Generator) -> Ints:
    """Each vertex's parent, by Wilson's (1996) loop-erased walks. A root is its own parent.

    A tree's chance is in proportion to the product of its weights. On a long path, or with wild
    weights, a walk can take for ever, so the steps have a budget, and a race places the rest.
    """
    adjacency, size = graph.adjacency, len(graph)
    # Each row's shares add up to 1, so a lot from 0 to 1 picks a neighbour by its weight.
    shares = adjacency.data / np.repeat(graph.degrees, np.diff(adjacency.indptr))
    edges = np.cumsum(np.append(0.0, shares)).tolist()
    starts, neighbours = adjacency.indptr.tolist(), adjacency.indices.tolist()
    parents = list(range(size))
    placed = graph.hubs().tolist()
    budget = FEWEST_STEPS + STEPS_A_VERTEX * size
    lots: list[float] = []
    for first in range(size):
        vertex = first
        while not placed[vertex]:
            if not lots:
                report("drawing a spanning tree", first / size)
                if (budget := budget - STEPS_AT_ONCE) < 0:
                    return _completed(graph, np.array(parents), np.flatnonzero(placed), random)
                lots = random.random(STEPS_AT_ONCE).tolist()
            start = starts[vertex]
            edge = bisect(edges, edges[start] + lots.pop(), start + 1, starts[vertex + 1]) - 1
            parents[vertex] = vertex = neighbours[edge]  # only the last exit counts: loops vanish
        vertex = first
        while not placed[vertex]:
            placed[vertex] = True
            vertex = parents[vertex]
    return np.array(parents)


def _completed(graph: Graph, parents: Ints, placed: Ints, random: np.random.Generator) -> Ints:
    """Join each other vertex by its quickest way from the tree, under random delays."""
    from scipy.sparse import csgraph

    delays = graph.adjacency.copy()
    delays.data = random.exponential(size=delays.nnz) / delays.data
    _, earlier, _ = csgraph.dijkstra(
        delays, indices=placed, min_only=True, return_predecessors=True
    )
    return np.where(earlier < 0, parents, earlier)


def depth_first(parents: Ints) -> Ints:
    """The vertices in the order that a depth-first search of the trees first meets them."""
    children: list[list[int]] = [[] for _ in parents]
    waiting: list[int] = []
    for vertex, parent in enumerate(parents.tolist()):
        (waiting if parent == vertex else children[parent]).append(vertex)
    order = []
    while waiting:
        order.append(waiting.pop())
        waiting += children[order[-1]]
    return np.array(order)
