"""Picking a solver by what the work will cost, before factorising: a wrong pick takes hours."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from tui_olg.base.errors import InputError
from tui_olg.base.memory import fits, require_memory
from tui_olg.base.text import vertex_count
from tui_olg.kernel.elimination import Shrunk, shrink, untouched
from tui_olg.kernel.network import Network
from tui_olg.kernel.solvers import costs
from tui_olg.kernel.solvers.costs import IMPOSSIBLE, Cost, Demand
from tui_olg.kernel.solvers.dense import DenseSolver
from tui_olg.kernel.solvers.iterative import ApproximateFactorSolver, IterativeSolver
from tui_olg.kernel.solvers.supernodal import SupernodalSolver
from tui_olg.kernel.solvers.sweeps import SweepSolver

# Each has `solve` for columns, `between` for a few sparse rows, and its measured `error`.
# The first two also have `entries` of the inverse, on the core's own pattern.
Solver = DenseSolver | SupernodalSolver | IterativeSolver

ALWAYS_DENSE = 600
WORTH_A_QUICKER_SOLVER = 0.5  # seconds; short of that, the dense solver's digits come first
WORTH_THE_DIGITS = 60.0  # seconds of the dense solver, where another has lost digits
EXACT_ENOUGH, USABLE = 1e-8, 0.01
# Rounds that fill in leave a core of at least this share of √(vertices × mean front).
LEAST_CORE = 0.6
WAY_ROUND = "use a smaller --component, fewer edges, or a larger machine"


class Choice(NamedTuple):
    """`factor_cost` is that of the cheapest factor, if it was passed over."""

    shrunk: Shrunk
    solver: Solver
    cost: Cost
    factor_cost: Cost = IMPOSSIBLE


def prefers_factor(factor: Cost, iterative: Cost, demand: Demand) -> bool:
    return factor.of(demand) < demand.patience + iterative.of(demand)


def choose(network: Network, demand: Demand, forced: str | None = None) -> Choice:
    """Shrink the network as far as suits the cheapest solver, and set that solver up."""
    if forced:
        return _forced(network, forced)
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
        iterative.cost.memory, f"solving a core of {vertex_count(len(light.core))}", WAY_ROUND
    )
    try:
        solver = iterative.solver()
    except InputError:
        if choice := _dense_for_digits(light):
            return choice
        raise
    for_digits = _dense_for_digits(light) if solver.error > EXACT_ENOUGH else None
    return for_digits or Choice(light, solver, iterative.cost, factor_cost)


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
            return costs.by_sweeps(self._core, self._sweeps.iterations)
        return costs.by_approximate_factor(self._core)

    def solver(self) -> IterativeSolver:
        solver = self._sweeps or ApproximateFactorSolver(self._core)
        solver.measure_error()
        return solver


def _least_factor_cost(core: Network, demand: Demand) -> Cost:
    """A hopeful guess from a core that has not filled in yet, since filling it takes time."""
    fronts = costs.fronts(core)
    dense = costs.dense(LEAST_CORE * fronts.total**0.5)
    return min(dense, costs.supernodal(len(core) // 4, fronts), key=lambda cost: cost.of(demand))


def _factorise(
    filled: Shrunk, demand: Demand, worthwhile: Callable[[Cost], bool]
) -> tuple[Cost, Choice | None]:
    """The cheapest factor that fits: its cost if it is passed over, or else the factor."""
    dense = costs.dense(len(filled.core))
    candidates = [dense]
    if dense.of(demand) > WORTH_A_QUICKER_SOLVER:
        candidates.append(costs.supernodal(len(filled.core), costs.fronts(filled.core)))
    candidates.sort(key=lambda cost: cost.of(demand))
    cheapest = next((cost for cost in candidates if fits(cost.memory)), IMPOSSIBLE)
    if not worthwhile(cheapest):
        return cheapest, None
    # One that fails is not tried again.
    return IMPOSSIBLE, _dense(filled) if cheapest is dense else _supernodal(filled, cheapest)


def _dense(shrunk: Shrunk) -> Choice:
    return Choice(shrunk, DenseSolver(shrunk.core), costs.dense(len(shrunk.core)))


def _dense_for_digits(shrunk: Shrunk) -> Choice | None:
    filled = shrink(shrunk, filling=True)
    cost = costs.dense(len(filled.core))
    return _dense(filled) if cost.set_up <= WORTH_THE_DIGITS and fits(cost.memory) else None


def _supernodal(filled: Shrunk, cost: Cost) -> Choice | None:
    with suppress(RuntimeError):  # a pivot that cancelled to zero
        solver = SupernodalSolver(filled.core)
        choice = Choice(filled, solver, cost)
        if solver.error <= EXACT_ENOUGH:
            return choice
        return _dense_for_digits(filled) or (choice if solver.error < USABLE else None)
    return _dense_for_digits(filled)


def _forced(network: Network, name: str) -> Choice:
    """One solver whatever it costs, on a core of half the network. For the tests."""
    half = shrink(untouched(network), filling=True, smallest_core=len(network) // 2)
    core = half.core
    if name == DenseSolver.name or not len(core):
        return _dense(half)
    if name == SupernodalSolver.name:
        return Choice(half, SupernodalSolver(core), costs.supernodal(len(core), costs.fronts(core)))
    iterative = _Iterative(core)
    return Choice(half, iterative.solver(), iterative.cost)
