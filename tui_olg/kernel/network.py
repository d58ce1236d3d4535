"""The one kind of linear system that olg solves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats


@dataclass(frozen=True)
class Network:
    """Resistors between vertices, and from vertices to ground: M = diag(W1 + ground) − W.

    Only the weights are stored. A pivot is then a sum of them, and elimination never subtracts
    (Grassmann, Taksar and Heyman, 1985), so weights of any spread keep their digits.
    """

    weights: sparse.csr_array
    ground: Floats

    def __len__(self) -> int:
        return len(self.ground)

    def pivots(self) -> Floats:
        total: Floats = self.weights @ np.ones(len(self)) + self.ground
        return total

    def matrix(self) -> sparse.csr_array:
        return sparse.csr_array(sparse.diags_array(self.pivots()) - self.weights)

    def error_of(self, solve: Callable[[Floats], Floats]) -> float:
        """What a solver that does subtract has lost, measured on M·1 = ground."""
        return float(np.abs(solve(self.ground[:, None]) - 1).max())
