"""MNI, which projects g onto all the labels at once."""

from collections.abc import Iterator, Sequence

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.learning.learners.learner import Learner, NormBound
from tui_olg.learning.prediction_rule import signs
from tui_olg.learning.trial import Trials

LAST_VERTEX = "this is the last vertex, whose score the zero sum fixes; g stays"


class MinimumNorm(Learner):
    """The smallest g with g[v] = y on every labelled vertex S: g = K[:,S] K[S,S]⁻¹ y."""

    title = "MNI"
    summary = "the smoothest g that passes through every label so far"
    norm_bound = NormBound(by_interpolant=True)
    uses_kernel = True

    def start(self) -> None:
        from tui_olg.kernel.interpolant import Interpolant  # listing the learners needs no scipy

        setup = self.setup
        self._g = Interpolant(setup.graph_kernel, setup.problems)
        # With plain L⁺, K[S,S] is singular once S is everything.
        self._most_fitted = setup.size - 1 if setup.options.plain else setup.size

    def scores(self) -> Floats:
        return self._g.everywhere()

    def score(self, vertex: int) -> Floats:
        return self._g.at(vertex)

    def play(self, trials: Trials) -> None:
        g, vertices = self._g, trials.vertex.tolist()
        if len(vertices) > 1:
            g.expect(vertices)
        for row, (vertex, label) in enumerate(zip(vertices, trials.label.tolist(), strict=True)):
            trials.scores[row] = g.at(vertex)
            if len(g.fitted) == self._most_fitted and vertex not in g.fitted:
                trials.progress[row], trials.fitted[row], trials.notice[row] = 0, False, LAST_VERTEX
            else:
                trials.progress[row] = g.fit(vertex, self.setup.targets[label])
            trials.norms_sq[row] = g.norm_sq
        wrong = signs(trials.scores) != self.setup.classes.targets(trials.label)
        for counted in np.flatnonzero(wrong.any(axis=1) & trials.fitted & ~trials.active):
            trials.variance[counted] = self.setup.kernel.diagonal_at(vertices[counted])

    def play_watched(self, trials: Trials, stops: Sequence[int]) -> Iterator[Floats]:
        """The block is solved for whole, though it is played in pieces."""
        if len(trials) > 1:
            self._g.expect(trials.vertex.tolist())
        return super().play_watched(trials, stops)

    def restore(self, history: Trials, learnt: int) -> None:
        targets = self.setup.targets
        if learnt == len(history) - 1 and history.fitted[-1]:
            self._g.fit(history.vertex.item(-1), targets[history.label[-1]])
        else:
            vertices, labels = history.vertex[history.fitted], history.label[history.fitted]
            values = [targets[label] for label in labels.tolist()]
            self._g.reset(dict(zip(vertices.tolist(), values, strict=True)))

    def pulls(self, vertex: int, history: Trials, problem: int) -> Floats:
        targets = np.zeros(self.setup.size)
        targets[list(self._g.fitted)] = [values[problem] for values in self._g.fitted.values()]
        return self._g.weights(vertex) * targets
