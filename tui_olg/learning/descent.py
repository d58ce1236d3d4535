"""L-BFGS (Nocedal, 1980), to a budget of evaluations.

Importing scipy's takes as long as the whole search does on a graph of 20,000 vertices.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats

REMEMBERED, WATCHED = 6, 4  # steps
ENOUGH_FALL = 1e-4  # of what the slope promises (Armijo's rule)
SHORTER = 0.3  # a step that falls short is tried again at this length


class _Step(NamedTuple):
    moved: Floats
    turned: Floats  # the change in the gradient
    curvature: float


@np.errstate(over="ignore", invalid="ignore")  # a step that overflows is merely too long
def descend(
    function: Callable[[Floats], tuple[float, Floats]], point: Floats, budget: int, tolerance: float
) -> Floats:
    """`function` gives a value and its gradient, and should have a curvature of about 1.

    It stops early once the last few steps together have gained under `tolerance` of the value.
    """
    value, gradient = function(point)
    steps: deque[_Step] = deque(maxlen=REMEMBERED)
    earlier_values = deque([np.inf], maxlen=WATCHED)
    move = -gradient
    for _ in range(budget):
        new_value, new_gradient = function(point + move)
        if not new_value <= value + ENOUGH_FALL * (gradient @ move):  # or it is NaN
            move *= SHORTER
            continue
        turned = new_gradient - gradient
        if (curvature := float(move @ turned)) > 0:
            steps.append(_Step(move, turned, curvature))
        earlier_values.append(value)
        point, value, gradient = point + move, new_value, new_gradient
        if earlier_values[0] - value <= tolerance * value:
            break
        move = _newton_step(gradient, steps)
    return point


def _newton_step(gradient: Floats, steps: deque[_Step]) -> Floats:
    """−H⁻¹·gradient, for the H that the steps suggest: the two-loop recursion."""
    move, shares = -gradient, []
    for step in reversed(steps):
        shares.append(step.moved @ move / step.curvature)
        move -= shares[-1] * step.turned
    if steps:
        move *= steps[-1].curvature / (steps[-1].turned @ steps[-1].turned)
    for step, share in zip(steps, reversed(shares), strict=True):
        move += (share - step.turned @ move / step.curvature) * step.moved
    return move
