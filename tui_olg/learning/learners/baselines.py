"""Two learners that need no kernel."""

from __future__ import annotations

import math
from bisect import bisect
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.base.randomness import lasting_random
from tui_olg.learning.learners.learner import TrialByTrial
from tui_olg.learning.trial import Trials

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph

STEPS_A_VERTEX, FEWEST_STEPS, STEPS_AT_ONCE = 30, 1_000_000, 4096  # of the random walks


class Vote(TrialByTrial):
    """g[v] is the mean of the labelled neighbours' ±1, by edge weight; a label keeps its own."""

    title = "Vote"
    summary = "the majority of the labelled neighbours, as a baseline"

    def start(self) -> None:
        self._targets: Floats = np.zeros((self.setup.size, self.setup.problems))

    def scores(self) -> Floats:
        voting = np.abs(self._targets[:, :1])
        turnout = self.graph.adjacency @ voting
        means = self.graph.adjacency @ self._targets / np.where(turnout > 0, turnout, 1)
        return np.where(voting > 0, self._targets, means)

    def score(self, vertex: int) -> Floats:
        if self._targets[vertex, 0]:
            return np.array(self._targets[vertex])
        neighbours, shares = self._shares(vertex)
        return np.asarray(shares @ self._targets[neighbours])

    def learn(self, vertex: int, targets: Floats) -> None:
        self._targets[vertex] = targets

    def pulls(self, vertex: int, history: Trials, problem: int) -> Floats:
        voters, shares = ([vertex], 1.0) if self._targets[vertex, 0] else self._shares(vertex)
        pulls = np.zeros(self.setup.size)
        pulls[voters] = shares * self._targets[voters, problem]
        return pulls

    def _shares(self, vertex: int) -> tuple[Ints, Floats]:
        neighbours, weights = self.graph.neighbours(vertex)
        voting = weights * np.abs(self._targets[neighbours, 0])
        return neighbours, voting / (voting.sum() or 1)


class Spine(TrialByTrial):
    """The nearest label along a random spanning tree, as in Herbster, Lever and Pontil (2008).

    The tree is laid out as a line. The labels on either side of a vertex share its score by their
    nearness, so that doubt shows.
    """

    title = "Spine"
    summary = "the nearest label along a random spanning tree laid out as a line; needs no kernel"
    revision = 1  # the trees that `_completed` finishes have changed, and no others

    @cached_property
    def _line(self) -> Ints:
        random = lasting_random(self.setup.seed, 3)
        return depth_first(random_spanning_tree(self.graph, random))

    def start(self) -> None:
        self._places = np.argsort(self._line)
        self._targets = np.zeros((self.setup.size, self.setup.problems))  # by place on the line
        self._seen = bytearray(self.setup.size)

    def learn(self, vertex: int, targets: Floats) -> None:
        self._targets[self._places[vertex]] = targets
        self._seen[self._places[vertex]] = True

    def score(self, vertex: int) -> Floats:
        place = int(self._places[vertex])
        left, right = self._seen.rfind(True, 0, place + 1), self._seen.find(True, place)
        if left == right == -1:
            return np.zeros(self.setup.problems)
        left, right = (left if left >= 0 else right), (right if right >= 0 else left)
        share = (place - left) / (right - left) if left < right else 0
        return np.asarray((1 - share) * self._targets[left] + share * self._targets[right])

    def scores(self) -> Floats:
        seen = np.flatnonzero(np.frombuffer(self._seen, dtype=bool))
        if not len(seen):
            return np.zeros_like(self._targets)
        return np.column_stack([np.interp(self._places, seen, y) for y in self._targets[seen].T])

    def own_bound(self, labels: Ints) -> float | None:
        """log₂k + (n − 1)·(H(p) + p·log₂(k − 1)), with p the share of the line's links cut.

        The nearest label is the Bayes prediction of a Markov chain that changes class with chance
        p ≤ (k − 1)/k, and each mistake at least halves the chain's mass. An unlabelled vertex is
        taken to be like its neighbour on the line.
        """
        along = labels[self._line]
        links, classes = len(along) - 1, len(self.setup.classes)
        p = np.count_nonzero(np.diff(along[along >= 0])) / links
        if p > (classes - 1) / classes:
            return None
        entropy = -sum(share * math.log2(share) for share in (p, 1 - p) if share)
        return math.log2(classes) + links * (entropy + p * math.log2(classes - 1))


def random_spanning_tree(graph: Graph, random: np.random.RandomState) -> Ints:
    """Each vertex's parent, by Wilson's (1996) loop-erased walks. A root is its own parent.

    A tree's chance is in proportion to the product of its weights. On a long path, or with wild
    weights, a walk can take for ever, so the steps have a budget, after which shortest paths serve.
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


def _completed(graph: Graph, parents: Ints, placed: Ints, random: np.random.RandomState) -> Ints:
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
