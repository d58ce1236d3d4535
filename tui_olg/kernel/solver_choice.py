"""Picking a solver by what the work will cost, before factorising: a wrong pick takes hours.

Times are those of one nominal core, fitted to expanders, meshes, power-law and neighbour
graphs, and good to a factor of about two. They are never measured, so every machine chooses alike.
"""

import math
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.memory import fits, require_memory
from tui_olg.base.messages import Flag, Message
from tui_olg.base.text import vertex_count
from tui_olg.kernel.direct import DenseSolver, SupernodalSolver
from tui_olg.kernel.elimination import Elimination, Network
from tui_olg.kernel.iterative import ILL_CONDITIONED, IterativeSolver

SECONDS_A_BYTE = 5e-9  # memory has a price too, on a machine that others share
# Each has `solve` for columns, `between` for a few sparse rows, and its measured `error`.
# The first two also have `entries` of the inverse, on the core's own pattern.
Solver = DenseSolver | SupernodalSolver | IterativeSolver
ALWAYS_DENSE = 600  # vertices of a core
WORTH_A_QUICKER_SOLVER = 0.5  # seconds; short of that, the dense solver's digits come first
WORTH_THE_DIGITS = 60.0  # seconds of the dense solver, where another has lost digits
EXACT_ENOUGH, USABLE = 1e-8, 0.01  # a solver's `error`
# Rounds that fill in leave a core of at least this share of √(vertices × mean front).
LEAST_CORE = 0.6
LESS_MEMORY = Message("use a smaller ", Flag("component"), ", fewer edges, or a larger machine")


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


def front_widths(core: Network) -> Floats:
    """How many vertices are open at each step of a banded factorisation.

    It is in reverse Cuthill-McKee order, which takes milliseconds where SuperLU's can take hours.
    """
    order = csgraph.reverse_cuthill_mckee(core.weights, symmetric_mode=True)
    position = np.argsort(order)
    linked = np.flatnonzero(np.diff(core.weights.indptr))
    earliest = np.minimum.reduceat(position[core.weights.indices], core.weights.indptr[linked])
    opened = np.bincount(np.minimum(earliest, position[linked]), minlength=len(core))
    closed = np.bincount(position[linked], minlength=len(core))
    return np.cumsum(opened - closed, dtype=float)


def dense_cost(size: float) -> Cost:
    set_up = size**3 / 4.5e10 + 1.5e-8 * size**2
    return Cost(set_up, solve=2e-10 * size**2, trial=2e-8 * size, memory=11 * size**2)


def supernodal_cost(size: int, fronts: Floats) -> Cost:
    """The widest front ends up as a dense block, and the rest fills in as a plane mesh does."""
    entries = min(2 * fronts.sum() + size, 3 * fronts.max() ** 2 + 200 * size)
    set_up = 2.7e-10 * fronts.max() ** 3 + 5e-8 * entries
    return Cost(set_up, 1e-9 * entries, 6e-10 * entries, 1.3 * set_up, memory=36 * entries)


def iterative_cost(core: Network, iterations: int) -> Cost:
    """`iterations` gain six digits, enough for a trial in a block; 0 is the approximate factor."""
    touched = (iterations + 1) * (core.weights.nnz + 12 * len(core))
    memory = (40.0 if iterations else 80.0) * core.weights.nnz + 600.0 * len(core)
    if iterations:
        return Cost(3.5e-9 * touched, solve=1.7e-9 * touched, trial=2e-10 * touched, memory=memory)
    return Cost(3e-7 * touched, solve=8e-8 * touched, trial=4e-8 * touched, memory=memory)


class SolverChoice(NamedTuple):
    """`factor_cost` is that of the cheapest factor, if it was passed over."""

    steps: Elimination
    solver: Solver
    cost: Cost
    factor_cost: Cost = IMPOSSIBLE


def prefers_factor(factor: Cost, iterative: Cost, demand: Demand) -> bool:
    return factor.of(demand) < demand.patience + iterative.of(demand)


def choose(network: Network, demand: Demand) -> SolverChoice:
    """Shrink the network as far as suits the cheapest solver, and set that solver up."""
    light = Elimination.of(network).shrunk(filling=False)
    core = light.core
    if len(core) <= ALWAYS_DENSE:
        return _dense(light.shrunk(filling=True))

    iterative = cache(partial(IterativeSolver, core))  # trying it takes time, so only if need be

    def worthwhile(factor: Cost) -> bool:
        if factor.of(demand) < demand.patience:
            return True
        return prefers_factor(factor, iterative_cost(core, iterative().iterations), demand)

    factor_cost = _least_factor_cost(core, demand)
    if worthwhile(factor_cost):
        filled = light.shrunk(filling=True)
        factor_cost = _cheapest_factor(filled.core, demand)
        if worthwhile(factor_cost):
            if choice := _factorised(filled, factor_cost):
                return choice
            factor_cost = IMPOSSIBLE  # one that has failed is not tried again

    cost = iterative_cost(core, iterative().iterations)
    require_memory(cost.memory, f"solving a core of {vertex_count(len(core))}", LESS_MEMORY)
    if choice := _with_digits(SolverChoice(light, iterative().prepare(), cost, factor_cost)):
        return choice
    raise InputError(ILL_CONDITIONED)


def _least_factor_cost(core: Network, demand: Demand) -> Cost:
    """A low guess, before the core fills in. Filling in for nothing can add a third to the wait."""
    fronts = front_widths(core)
    dense = dense_cost(LEAST_CORE * fronts.sum() ** 0.5)
    return min(dense, supernodal_cost(len(core) // 4, fronts), key=lambda cost: cost.of(demand))


def _cheapest_factor(core: Network, demand: Demand) -> Cost:
    """Of those that fit in memory."""
    candidates = [dense_cost(len(core))]
    if candidates[0].of(demand) > WORTH_A_QUICKER_SOLVER:
        candidates.append(supernodal_cost(len(core), front_widths(core)))
    fitting = [cost for cost in candidates if fits(cost.memory)]
    return min(fitting, key=lambda cost: cost.of(demand), default=IMPOSSIBLE)


def _factorised(steps: Elimination, cost: Cost) -> SolverChoice | None:
    """By the solver that has this cost."""
    if cost == dense_cost(len(steps.core)):
        return _dense(steps)
    try:
        return _with_digits(SolverChoice(steps, SupernodalSolver(steps.core), cost))
    except RuntimeError:  # a pivot that cancelled to zero
        return _dense_if_affordable(steps)


def _with_digits(choice: SolverChoice) -> SolverChoice | None:
    """A solver that has lost digits gives way to the dense one, or else serves if it is usable."""
    if choice.solver.error <= EXACT_ENOUGH:
        return choice
    return _dense_if_affordable(choice.steps) or (choice if choice.solver.error < USABLE else None)


def _dense_if_affordable(steps: Elimination) -> SolverChoice | None:
    filled = steps.shrunk(filling=True)
    cost = dense_cost(len(filled.core))
    return _dense(filled) if cost.set_up <= WORTH_THE_DIGITS and fits(cost.memory) else None


def _dense(steps: Elimination) -> SolverChoice:
    return SolverChoice(steps, DenseSolver(steps.core), dense_cost(len(steps.core)))
