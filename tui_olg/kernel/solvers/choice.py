"""Picking a solver by what the work will cost, before factorising: a wrong pick takes hours.

Times are those of one nominal core, fitted to the families of graphs in docs/performance.md and
good to a factor of about two. They are never measured at run time, so every machine chooses alike.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from tui_olg.base.errors import InputError
from tui_olg.base.memory import fits, require_memory
from tui_olg.base.messages import Flag, Message
from tui_olg.base.text import vertex_count
from tui_olg.kernel.elimination import Network, Shrunk, shrink, untouched
from tui_olg.kernel.solvers.dense import DenseSolver
from tui_olg.kernel.solvers.iterative import (
    ILL_CONDITIONED,
    ApproximateFactorSolver,
    IterativeSolver,
    SweepSolver,
)
from tui_olg.kernel.solvers.supernodal import SupernodalSolver

SECONDS_A_BYTE = 5e-9  # memory has a price too, on a machine that others share
# Each has `solve` for columns, `between` for a few sparse rows, and its measured `error`.
# The first two also have `entries` of the inverse, on the core's own pattern.
Solver = DenseSolver | SupernodalSolver | IterativeSolver
ALWAYS_DENSE = 600
WORTH_A_QUICKER_SOLVER = 0.5  # seconds; short of that, the dense solver's digits come first
WORTH_THE_DIGITS = 60.0  # seconds of the dense solver, where another has lost digits
EXACT_ENOUGH, USABLE = 1e-8, 0.01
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


class Fronts(NamedTuple):
    """The vertices that are open at each step of a banded factorisation: the most, and the sum."""

    widest: float
    total: float


def fronts_of(core: Network) -> Fronts:
    """In reverse Cuthill-McKee order, which takes milliseconds where SuperLU's can take hours."""
    order = csgraph.reverse_cuthill_mckee(core.weights, symmetric_mode=True)
    position = np.argsort(order)
    linked = np.flatnonzero(np.diff(core.weights.indptr))
    earliest = np.minimum.reduceat(position[core.weights.indices], core.weights.indptr[linked])
    opened = np.bincount(np.minimum(earliest, position[linked]), minlength=len(core))
    closed = np.bincount(position[linked], minlength=len(core))
    widths = np.cumsum(opened - closed)
    return Fronts(float(widths.max()), float(widths.sum()))


def dense_cost(size: float) -> Cost:
    set_up = size**3 / 4.5e10 + 1.5e-8 * size**2
    return Cost(set_up, solve=2e-10 * size**2, trial=2e-8 * size, memory=11 * size**2)


def supernodal_cost(size: int, fronts: Fronts) -> Cost:
    """The widest front ends up as a dense block, and the rest fills in as a plane mesh does."""
    entries = min(2 * fronts.total + size, 3 * fronts.widest**2 + 200 * size)
    set_up = 2.7e-10 * fronts.widest**3 + 5e-8 * entries
    return Cost(set_up, 1e-9 * entries, 6e-10 * entries, 1.3 * set_up, memory=36 * entries)


def sweeps_cost(core: Network, iterations: int) -> Cost:
    """`iterations` gain six digits, which is enough for a trial in a block."""
    touched = (iterations + 1) * (core.weights.nnz + 12 * len(core))
    memory = 40.0 * core.weights.nnz + 600.0 * len(core)
    return Cost(5e-9 * touched, solve=2.4e-9 * touched, trial=7e-10 * touched, memory=memory)


def approximate_factor_cost(core: Network) -> Cost:
    touched = core.weights.nnz + 12 * len(core)
    memory = 80.0 * core.weights.nnz + 600.0 * len(core)
    return Cost(3e-7 * touched, solve=8e-8 * touched, trial=4e-8 * touched, memory=memory)


class SolverChoice(NamedTuple):
    """`factor_cost` is that of the cheapest factor, if it was passed over."""

    shrunk: Shrunk
    solver: Solver
    cost: Cost
    factor_cost: Cost = IMPOSSIBLE


def prefers_factor(factor: Cost, iterative: Cost, demand: Demand) -> bool:
    return factor.of(demand) < demand.patience + iterative.of(demand)


def choose(network: Network, demand: Demand) -> SolverChoice:
    """Shrink the network as far as suits the cheapest solver, and set that solver up."""
    light = shrink(untouched(network), filling=False)
    if len(light.core) <= ALWAYS_DENSE:
        return _dense(shrink(light, filling=True))

    iterative = _Iterative(light.core)

    def worthwhile(factor: Cost) -> bool:
        return factor.of(demand) < demand.patience or prefers_factor(factor, iterative.cost, demand)

    factor_cost = _least_factor_cost(light.core, demand)
    if worthwhile(factor_cost):
        filled = shrink(light, filling=True)
        factor_cost, choice = _factorise(filled, demand, worthwhile)
        if choice:
            return choice
    require_memory(
        iterative.cost.memory, f"solving a core of {vertex_count(len(light.core))}", LESS_MEMORY
    )
    solver = iterative.solver()
    if not solver.error <= EXACT_ENOUGH and (choice := _dense_for_digits(light)):
        return choice
    if not solver.error < USABLE:
        raise InputError(ILL_CONDITIONED)
    return SolverChoice(light, solver, iterative.cost, factor_cost)


class _Iterative:
    """Sweeps if a trial of them converges quickly, and otherwise the approximate factor."""

    def __init__(self, core: Network) -> None:
        self._core = core

    @cached_property
    def _sweeps(self) -> SweepSolver | None:
        sweeps = SweepSolver(self._core)
        return sweeps if sweeps.iterations else None

    @property
    def cost(self) -> Cost:
        if self._sweeps:
            return sweeps_cost(self._core, self._sweeps.iterations)
        return approximate_factor_cost(self._core)

    def solver(self) -> IterativeSolver:
        solver = self._sweeps or ApproximateFactorSolver(self._core)
        solver.measure_error()
        return solver


def _least_factor_cost(core: Network, demand: Demand) -> Cost:
    """A hopeful guess from a core that has not filled in yet, since filling it takes time."""
    fronts = fronts_of(core)
    dense = dense_cost(LEAST_CORE * fronts.total**0.5)
    return min(dense, supernodal_cost(len(core) // 4, fronts), key=lambda cost: cost.of(demand))


def _factorise(
    filled: Shrunk, demand: Demand, worthwhile: Callable[[Cost], bool]
) -> tuple[Cost, SolverChoice | None]:
    """The cheapest factor that fits: its cost if it is passed over, or else the factor."""
    dense = dense_cost(len(filled.core))
    candidates = [dense]
    if dense.of(demand) > WORTH_A_QUICKER_SOLVER:
        candidates.append(supernodal_cost(len(filled.core), fronts_of(filled.core)))
    candidates.sort(key=lambda cost: cost.of(demand))
    cheapest = next((cost for cost in candidates if fits(cost.memory)), IMPOSSIBLE)
    if not worthwhile(cheapest):
        return cheapest, None
    # One that fails is not tried again.
    return IMPOSSIBLE, _dense(filled) if cheapest is dense else _supernodal(filled, cheapest)


def _dense(shrunk: Shrunk) -> SolverChoice:
    return SolverChoice(shrunk, DenseSolver(shrunk.core), dense_cost(len(shrunk.core)))


def _dense_for_digits(shrunk: Shrunk) -> SolverChoice | None:
    filled = shrink(shrunk, filling=True)
    cost = dense_cost(len(filled.core))
    return _dense(filled) if cost.set_up <= WORTH_THE_DIGITS and fits(cost.memory) else None


def _supernodal(filled: Shrunk, cost: Cost) -> SolverChoice | None:
    with suppress(RuntimeError):  # a pivot that cancelled to zero
        solver = SupernodalSolver(filled.core)
        choice = SolverChoice(filled, solver, cost)
        if solver.error <= EXACT_ENOUGH:
            return choice
        return _dense_for_digits(filled) or (choice if solver.error < USABLE else None)
    return _dense_for_digits(filled)
