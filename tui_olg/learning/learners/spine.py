"""The spine of Herbster, Lever and Pontil (2008), written as a user's own learner would be."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.graph.spanning_tree import depth_first, random_spanning_tree
from tui_olg.learning.learners.public import Learner

# Stepping back starts a new learner, which should not have to draw its tree again.
_latest_lines: WeakKeyDictionary[object, tuple[int, Ints]] = WeakKeyDictionary()


class Spine(Learner):
    """The nearest label along a random spanning tree laid out as a line; needs no kernel.

    The labels on either side share the score by their nearness, so that doubt shows.
    """

    def start(self) -> None:
        if self.graph not in _latest_lines or _latest_lines[self.graph][0] != self.seed:
            tree = random_spanning_tree(self.graph, np.random.default_rng([self.seed, 3]))
            _latest_lines[self.graph] = self.seed, depth_first(tree)
        _, self._line = _latest_lines[self.graph]
        self._places = np.argsort(self._line)
        self._labels = np.zeros(len(self.graph), dtype=int)  # these two go by place on the line
        self._seen = bytearray(len(self.graph))

    def learn(self, vertex: int, label: int) -> None:
        self._labels[self._places[vertex]] = label
        self._seen[self._places[vertex]] = True

    def score(self, vertex: int) -> Floats:
        place = int(self._places[vertex])
        left, right = self._seen.rfind(True, 0, place + 1), self._seen.find(True, place)
        if left == right == -1:
            return np.zeros(len(self.classes))
        left, right = (left if left >= 0 else right), (right if right >= 0 else left)
        share = (place - left) / (right - left) if left < right else 0
        scores = np.full(len(self.classes), -1.0)
        scores[self._labels[left]] += 2 * (1 - share)
        scores[self._labels[right]] += 2 * share
        return scores

    def scores(self) -> Floats:
        seen = np.flatnonzero(np.frombuffer(self._seen, dtype=bool))
        if not len(seen):
            return np.zeros((len(self.graph), len(self.classes)))
        signs = (np.where(self._labels[seen] == label, 1, -1) for label in range(len(self.classes)))
        return np.column_stack([np.interp(self._places, seen, side) for side in signs])

    def bound(self, labels: Ints) -> float | None:
        """log₂k + (n − 1)·(H(p) + p·log₂(k − 1)), with p the share of the line's links cut.

        The nearest label is the Bayes prediction of a Markov chain that changes class with chance
        p ≤ (k − 1)/k, and each mistake at least halves the chain's mass. An unlabelled vertex is
        taken to be like its neighbour on the line.
        """
        along = labels[self._line]
        links, classes = len(along) - 1, len(self.classes)
        p = np.count_nonzero(np.diff(along[along >= 0])) / links
        if p > (classes - 1) / classes:
            return None
        entropy = -sum(share * math.log2(share) for share in (p, 1 - p) if share)
        return math.log2(classes) + links * (entropy + p * math.log2(classes - 1))
