"""Conjugate gradients, with a block of columns taken as one long vector.

The columns share a spectrum, so they converge together, and each sparse product serves them all.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats

MOST_ITERATIONS = 1000


class Solution(NamedTuple):
    found: Floats
    residual: Floats
    iterations: int
    converged: bool


def conjugate_gradients(
    product: Callable[[Floats], Floats],
    sides: Floats,
    tolerance: float,
    limit: int = MOST_ITERATIONS,
    precondition: Callable[[Floats], Floats] = np.asarray,
) -> Solution:
    """M⁻¹·sides, where `product` returns M times a block, in a new array.

    It stops once √(rᵀPr) has fallen by `tolerance`, for the residual r and the preconditioner P.
    That means the same under any weights; scipy's `cg` tests on rᵀr.
    """
    residual = sides.copy()
    found = np.zeros_like(residual)
    direction = precondition(residual).copy()
    error = np.vdot(residual, direction)
    small_enough = tolerance**2 * error
    for iterations in range(limit):
        if error <= small_enough:
            return Solution(found, residual, iterations, converged=True)
        response = product(direction)
        step = error / np.vdot(direction, response)
        response *= step
        residual -= response
        found += np.multiply(direction, step, out=response)
        correction = precondition(residual)
        last_error, error = error, np.vdot(residual, correction)
        direction *= error / last_error
        direction += correction
    return Solution(found, residual, limit, converged=False)
