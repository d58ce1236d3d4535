"""Random draws that a recording can rest on."""

import numpy as np


def lasting_random(*seed: int) -> np.random.RandomState:
    """The same draws under every numpy, which promises that of these two but not of `Generator`."""
    return np.random.RandomState(np.random.PCG64(seed))
