"""Putting one solver to work on graphs so small that olg would always invert them outright."""

from contextlib import nullcontext
from unittest.mock import patch

from tui_olg.kernel.direct import DenseSolver, SupernodalSolver
from tui_olg.kernel.elimination import Elimination
from tui_olg.kernel.iterative import IterativeSolver
from tui_olg.kernel.solver_choice import Cost, SolverChoice


def _iterative(core):
    return IterativeSolver(core).prepare()


SOLVERS = {"dense": DenseSolver, "sparse": SupernodalSolver, "iterative": _iterative}


def solving_by(name):
    """Inverses made meanwhile eliminate half the network, and give this solver the rest."""

    def choose(network, demand):
        half = Elimination.of(network).shrunk(filling=True, smallest_core=len(network) // 2)
        return SolverChoice(half, SOLVERS[name if len(half.core) else "dense"](half.core), Cost(0))

    return patch("tui_olg.kernel.inverse.choose", choose) if name else nullcontext()


def solver_of(inverse):
    return {DenseSolver: "dense", SupernodalSolver: "sparse"}.get(type(inverse.core), "iterative")
