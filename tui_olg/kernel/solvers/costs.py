"""What a solver will be asked for, and how long it would take, before it is set up.

Times are those of one nominal core, fitted to the families of graphs in docs/performance.md and
good to a factor of about two. They are never measured at run time, so every machine chooses alike.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from tui_olg.kernel.network import Network

SECONDS_A_BYTE = 5e-9  # memory has a price too, on a machine that others share


class Demand(NamedTuple):
    """The work that is coming."""

    solves: float = 0  # one at a time
    trials: float = 0  # in blocks
    patience: float = 0  # the seconds that an exact diagonal is worth, beyond an estimate's


class Cost(NamedTuple):
    """Seconds for each kind of work, and the most memory."""

    set_up: float
    solve: float = 0
    trial: float = 0
    diagonal: float = 0
    memory: float = 0

    def of(self, demand: Demand) -> float:
        work = demand.solves * self.solve + demand.trials * self.trial
        diagonal = self.diagonal if demand.patience else 0
        return self.set_up + work + diagonal + SECONDS_A_BYTE * self.memory


IMPOSSIBLE = Cost(math.inf)


class Fronts(NamedTuple):
    """The vertices that are open at each step of a banded factorisation: the most, and the sum."""

    widest: float
    total: float


def fronts(core: Network) -> Fronts:
    """In reverse Cuthill-McKee order, which takes milliseconds where SuperLU's can take hours."""
    order = csgraph.reverse_cuthill_mckee(core.weights, symmetric_mode=True)
    position = np.argsort(order)
    linked = np.flatnonzero(np.diff(core.weights.indptr))
    earliest = np.minimum.reduceat(position[core.weights.indices], core.weights.indptr[linked])
    opened = np.bincount(np.minimum(earliest, position[linked]), minlength=len(core))
    closed = np.bincount(position[linked], minlength=len(core))
    widths = np.cumsum(opened - closed)
    return Fronts(float(widths.max()), float(widths.sum()))


def dense(size: float) -> Cost:
    set_up = size**3 / 4.5e10 + 1.5e-8 * size**2
    return Cost(set_up, solve=2e-10 * size**2, trial=2e-8 * size, memory=11 * size**2)


def supernodal(size: int, fronts: Fronts) -> Cost:
    """The widest front ends up as a dense block, and the rest fills in as a plane mesh does."""
    entries = min(2 * fronts.total + size, 3 * fronts.widest**2 + 200 * size)
    set_up = 2.7e-10 * fronts.widest**3 + 5e-8 * entries
    return Cost(set_up, 1e-9 * entries, 6e-10 * entries, 1.3 * set_up, memory=36 * entries)


def by_sweeps(core: Network, iterations: int) -> Cost:
    """`iterations` gain six digits, which is enough for a trial in a block."""
    touched = (iterations + 1) * (core.weights.nnz + 12 * len(core))
    memory = 40.0 * core.weights.nnz + 600.0 * len(core)
    return Cost(5e-9 * touched, solve=2.4e-9 * touched, trial=7e-10 * touched, memory=memory)


def by_approximate_factor(core: Network) -> Cost:
    touched = core.weights.nnz + 12 * len(core)
    memory = 80.0 * core.weights.nnz + 600.0 * len(core)
    return Cost(3e-7 * touched, solve=8e-8 * touched, trial=4e-8 * touched, memory=memory)
