"""The baseline that needs no kernel."""

from collections.abc import Sequence

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.learning.learners.base import Learner, Update


class Vote(Learner):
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

    def learn(self, vertex: int, targets: Floats) -> Update:
        self._targets[vertex] = targets
        return Update(vertex, targets)

    def pulls(self, vertex: int, history: Sequence[Update], problem: int) -> Floats:
        voters, shares = ([vertex], 1.0) if self._targets[vertex, 0] else self._shares(vertex)
        pulls = np.zeros(self.setup.size)
        pulls[voters] = shares * self._targets[voters, problem]
        return pulls

    def _shares(self, vertex: int) -> tuple[Ints, Floats]:
        neighbours, weights = self.graph.neighbours(vertex)
        voting = weights * np.abs(self._targets[neighbours, 0])
        return neighbours, voting / (voting.sum() or 1)
