"""From scores to probabilities, by a temperature that is fitted to held-out labels."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.learning.softmax import by_class, rescaled, softmax

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph


def calibrated(
    graph: Graph, scores: Floats, vertices: list[int], held_out: Floats, labels: Ints
) -> Floats:
    """The classes' chances at each vertex. At a labelled one, they leave its label out."""
    from scipy.optimize import minimize_scalar

    scores = scores.copy()
    scores[vertices] = held_out
    opinions = by_class(scores.T)
    x = rescaled(opinions, float(np.ptp(opinions, axis=0).mean()))
    seen = x[:, vertices]

    def loss(log_sharpness: float) -> float:
        chances = softmax(np.exp(log_sharpness) * seen)[labels, np.arange(len(labels))]
        return float(2 * log_sharpness**2 - np.log(chances).sum())

    return softmax(np.exp(minimize_scalar(loss, bounds=(-5, 3)).x) * x).T
