"""The inverses of one graph, kept for every kernel that rests on them."""

import threading

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.progress import holding
from tui_olg.graph.graph import Graph
from tui_olg.kernel.inverse import Inverse
from tui_olg.kernel.options import KernelOptions
from tui_olg.kernel.solvers.costs import Demand


class Inverses:
    """Bias and noise change no inverse, so there is one for each ridge. Threads may share them."""

    def __init__(self, graph: Graph, solver: str | None) -> None:
        self.graph = graph
        self.solver = solver
        self.trials_ahead = 0
        self._found: dict[tuple[float, bool], Inverse] = {}
        self._locks: dict[tuple[float, bool], threading.Lock] = {}

    def __call__(self, options: KernelOptions, demand: Demand) -> Inverse:
        """An iterative inverse gives way to a factor, once there is work that pays for one."""
        key = options.ridge, options.normalized
        found = self._found.get(key)
        if found and found.suits(demand):
            return found
        with holding(self._locks.setdefault(key, threading.Lock()), "factorising"):
            found = self._found.get(key)
            if not (found and found.suits(demand)):
                _, ground = scale_and_ground(self.graph, options)
                clamped = np.zeros(len(ground), dtype=bool) if options.ridge else self.graph.hubs()
                found = self._found[key] = Inverse(self.graph, ground, clamped, demand, self.solver)
            return found

    def forget(self) -> None:
        self._found = {}


def scale_and_ground(graph: Graph, options: KernelOptions) -> tuple[Floats, Floats]:
    # An isolated vertex has a zero row in the normalized Laplacian, so any scale serves.
    squares = np.where(options.normalized & (graph.degrees > 0), graph.degrees, 1.0)
    return np.sqrt(squares), options.ridge * squares
