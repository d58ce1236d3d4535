"""The weights that an edge may have."""

import numpy as np

from tui_olg.base.arrays import Floats, Mask

LIGHTEST, HEAVIEST = 1e-100, 1e100


def usable_weights(weights: Floats) -> Mask:
    return np.asarray((weights == 0) | ((weights >= LIGHTEST) & (weights <= HEAVIEST)))
