"""Putting one solver to work on graphs so small that olg would always invert them outright."""

from contextlib import nullcontext
from unittest.mock import patch

from tui_olg.kernel.elimination import shrink, untouched
from tui_olg.kernel.solvers.choice import Cost, SolverChoice
from tui_olg.kernel.solvers.dense import DenseSolver
from tui_olg.kernel.solvers.iterative import ApproximateFactorSolver, SweepSolver
from tui_olg.kernel.solvers.supernodal import SupernodalSolver


def _iterative(core):
    sweeps = SweepSolver(core)
    solver = sweeps if sweeps.iterations else ApproximateFactorSolver(core)
    solver.measure_error()
    return solver


SOLVERS = {"dense": DenseSolver, "sparse": SupernodalSolver, "iterative": _iterative}


def solving_by(name):
    """Inverses made meanwhile eliminate half the network, and give this solver the rest."""

    def choose(network, demand):
        half = shrink(untouched(network), filling=True, smallest_core=len(network) // 2)
        return SolverChoice(half, SOLVERS[name if len(half.core) else "dense"](half.core), Cost(0))

    return patch("tui_olg.kernel.inverse.choose", choose) if name else nullcontext()


def solver_of(inverse):
    return {DenseSolver: "dense", SupernodalSolver: "sparse"}.get(type(inverse.core), "iterative")
