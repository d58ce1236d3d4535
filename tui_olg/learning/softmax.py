"""From scores to the classes' chances. Classes run along the first axis, where numpy is quick."""

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.learning.prediction_rule import TIE

SOFTNESS = 0.1


def by_class(scores: Floats) -> Floats:
    """A row for each class, from a row for each problem."""
    return np.concatenate([-scores, scores]) if len(scores) == 1 else np.ascontiguousarray(scores)


def rescaled(scores: Floats, usual_spread: Floats | float) -> Floats:
    """Spanning about ±1. A spread far below the usual stays small, so that doubt still shows."""
    spread = np.ptp(scores, axis=0)
    softened = np.maximum(spread, TIE) + SOFTNESS * usual_spread
    scale = np.where(spread > TIE, 2 / softened, 0.0)
    return np.asarray((scores - scores.mean(axis=0)) * scale)


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))
