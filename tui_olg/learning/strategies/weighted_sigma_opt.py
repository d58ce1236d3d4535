"""The strategy for labelling: it suits any graph and any learner, at one solve a question."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.kernel.gaussian_field import NOISE, RIDGE, Field
from tui_olg.learning.prediction_rule import margins
from tui_olg.learning.strategies.strategy import Strategy

TOLERANCE = 1e-7
SMALLEST_USUAL_MARGIN = 1e-4
FADING = 0.3
STEPS_PER_E = 1e5


class UncertainSigmaOptimal(Strategy):
    """uᵢ·(Cu)ᵢ² / (Kᵢᵢ + noise): the variance removed from the sum of the doubtful scores.

    C is `gp`'s covariance on the graph, whatever the learner. The doubt is uᵢ = exp(−mᵢ/m̃) at
    an unlabelled vertex with the margin mᵢ, m̃ being the median margin. Hubs count for less.
    """

    summary = "tells the most about the doubtful vertices; suits any graph"
    cheap = False
    uses_kernel = False

    @cached_property
    def _discounts(self) -> Floats:
        """1 / (Kᵢᵢ + noise), less for a vertex with more neighbours than two classes could hold.

        Such a hub belongs to no one community, and its label would mislead them all. Kᵢᵢ is taken
        as 1, plus the short returns to i, plus i's part in its component's constant function.
        """
        graph = self.setup.graph
        walk = self.setup.walk
        degrees = np.where(graph.degrees > 0, graph.degrees, 1)
        volumes = np.bincount(graph.components, degrees)[graph.components]
        variances = 1 + 3 * (walk * walk).sum(axis=1) + degrees / volumes / RIDGE
        two_classes = 2 * len(graph) / len(self.setup.classes)
        breadth = np.diff(graph.adjacency.indptr) / two_classes
        return np.asarray(1 / (variances + NOISE) / (1 + breadth**2))

    def values(self, scores: Floats, labelled: Sequence[int]) -> Floats:
        field = Field(self.setup.walk, labelled)
        return self._values(field, self._doubts(scores, labelled))

    def values_while_waiting(
        self, scores: Floats, labelled: Sequence[int], waiting: Sequence[int]
    ) -> Floats:
        """C counts the waiting vertices as labelled, and the doubt fades where they will pull."""
        asked = [*labelled, *waiting]
        field = Field(self.setup.walk, asked)
        pull = field.pull_of(waiting, TOLERANCE)
        fading = np.exp(-FADING * pull / field.pull_of(asked, TOLERANCE).mean())
        return self._values(field, fading * self._doubts(scores, asked, pull))

    def _values(self, field: Field, doubts: Floats) -> Floats:
        reach = field.times(doubts[:, None], TOLERANCE)[:, 0]
        return _rounded(doubts * reach**2 * self._discounts)

    def _doubts(self, scores: Floats, labelled: Sequence[int], pull: Floats | int = 0) -> Floats:
        """`pull` is about what the answers that are awaited will add to the margins."""
        components, margin = self.setup.graph.components, margins(scores)
        reached = np.isin(components, components[list(labelled)])
        reached[list(labelled)] = False
        usual = np.median((margin + pull)[reached]) if reached.any() else 1.0
        doubts = np.exp(-margin / max(usual, SMALLEST_USUAL_MARGIN))
        doubts[list(labelled)] = 0
        return np.asarray(doubts)


def _rounded(values: Floats) -> Floats:
    """To five digits, so that a tie stays one however the scores were arrived at."""
    logarithms = np.log(np.maximum(values, 1e-300))
    return np.asarray(np.exp(np.round(logarithms * STEPS_PER_E) / STEPS_PER_E))
