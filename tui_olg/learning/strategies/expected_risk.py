"""The expected-risk rule of Zhu, Lafferty and Ghahramani (2003)."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.memory import require_memory
from tui_olg.base.progress import report
from tui_olg.learning.learners.base import Setup
from tui_olg.learning.prediction_rule import TIE, two_best
from tui_olg.learning.strategies.base import Strategy
from tui_olg.learning.strategies.posterior import WAY_ROUND, Posterior, refuse_beyond

MOST_WORK_A_QUESTION = 1e8
BATCH_ENTRIES = 100_000


class ExpectedRisk(Strategy):
    """How many vertices are expected to be right after the answer, which is n minus the risk.

    A class's probability is p = (g + 1)/2, clipped. Answer y at vertex k would move g by
    (y − g[k])·C[:,k]/C[k,k], and vertex i is then right with probability max p[i]. The paper's
    g is the harmonic function, so this is its rule only for MNI with a large bias.
    """

    summary = "leaves the fewest expected errors; small graphs only"
    cheap = False

    def __init__(self, setup: Setup, seed: int) -> None:
        super().__init__(setup, seed)
        self._posterior = Posterior(setup.kernel)

    @classmethod
    def check_scale(cls, size: int, edges: int, problems: int) -> None:
        reason = "expected-risk tries every answer at every vertex for each question"
        refuse_beyond(MOST_WORK_A_QUESTION, size**2 * problems, reason, size)
        require_memory(8.0 * size**2, "expected-risk's dense kernel", WAY_ROUND)

    @cached_property
    def _prior(self) -> Floats:
        prior = np.empty((self.setup.size, self.setup.size))
        for part, columns in self._posterior.prior_columns():
            prior[part] = columns.T
        return prior

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        self._posterior.follow(labelled)
        rows = self._posterior.rows
        size = len(scores)
        reciprocal_variances = self._posterior.per_variance(np.ones(size), self._prior.diagonal())
        g = np.array([-scores[:, 0], scores[:, 0]] if scores.shape[1] == 1 else scores.T)
        chances = np.clip((g + 1) / 2, TIE, 1)
        chances /= chances.sum(axis=0)
        values = np.empty(size)
        width = max(1, BATCH_ENTRIES // g.size)
        for start in range(0, size, width):
            report("trying every answer", start / size)
            asked = slice(start, start + width)
            response = self._prior[asked] - rows[:, asked].T @ rows
            response *= reciprocal_variances[asked, None]
            values[asked] = (chances[:, asked] * _right_after(g, asked, response)).sum(axis=0)
        return values


def _right_after(g: Floats, asked: slice, response: Floats) -> Floats:
    """The expected number of right vertices, for each answer (row) at each asked vertex."""
    denied = g[:, None, :] - (1 + g[:, asked, None]) * response  # every class told −1
    best, second = two_best(denied)
    leading = np.maximum(denied + 2 * response, np.where(denied == best, second, best))
    return np.asarray((np.clip(leading, -1, 1).sum(axis=2) + g.shape[1]) / 2)
