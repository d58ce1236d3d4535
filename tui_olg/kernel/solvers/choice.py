"""Picking the core's solver before any factorising, since a wrong pick can run for hours."""

from contextlib import suppress

import numpy as np
from scipy.sparse import csgraph

from tui_olg.base.memory import fits, require_memory
from tui_olg.base.text import vertex_count
from tui_olg.kernel.network import Network
from tui_olg.kernel.solvers.dense import DenseSolver
from tui_olg.kernel.solvers.iterative import IterativeSolver
from tui_olg.kernel.solvers.supernodal import SupernodalSolver

# Each has `solve` for columns, `solve_sparse` for a few sparse rows, and its measured `error`.
# The first two also have `entries` of the inverse, on the core's own pattern.
Solver = DenseSolver | SupernodalSolver | IterativeSolver

ALWAYS_DENSE, LARGEST_DENSE = 2_000, 12_000
LARGEST_ENVELOPE_WORK = 1.5e12
# A unit of envelope work takes SuperLU as long as this many of the dense solver's n³.
SPARSE_SLOWNESS = 30
EXACT_ENOUGH = 1e-8


def solver_for(core: Network, forced: str | None = None) -> Solver:
    """The cheapest exact solver that is affordable, or else the iterative one."""
    if forced and len(core):
        solvers = (DenseSolver, SupernodalSolver, IterativeSolver)
        return next(solver for solver in solvers if solver.name == forced)(core)
    size = len(core)
    if size <= ALWAYS_DENSE:
        return DenseSolver(core)

    dense_fits = size <= LARGEST_DENSE and fits(DenseSolver.bytes_needed(size))
    work, entries = _envelope(core)
    affordable = size**3 / SPARSE_SLOWNESS if dense_fits else LARGEST_ENVELOPE_WORK
    if work <= affordable and fits(48 * min(entries, 150 * size + entries / 20)):
        with suppress(RuntimeError):  # a pivot that cancelled to zero
            solver = SupernodalSolver(core)
            if solver.error <= EXACT_ENOUGH or (solver.error < 0.01 and not dense_fits):
                return solver
    if dense_fits:
        return DenseSolver(core)
    require_memory(
        IterativeSolver.bytes_needed(core),
        f"solving a core of {vertex_count(size)}",
        "use a smaller --component, fewer edges, or a larger machine",
    )
    return IterativeSolver(core)


def may_be_factorised(network: Network) -> bool:
    """Whether more elimination could lead to an exact solver. If not, it only slows the other."""
    return len(network) <= 3 * LARGEST_DENSE or _envelope(network)[0] <= 2 * LARGEST_ENVELOPE_WORK


def _envelope(core: Network) -> tuple[float, float]:
    """The work and size of a banded factor in reverse Cuthill-McKee order: SuperLU needs less."""
    order = csgraph.reverse_cuthill_mckee(core.weights, symmetric_mode=True)
    position = np.argsort(order)
    linked = np.flatnonzero(np.diff(core.weights.indptr))
    earliest = np.minimum.reduceat(position[core.weights.indices], core.weights.indptr[linked])
    widths = np.maximum(0.0, position[linked] - earliest)
    return float(widths @ widths), float(widths.sum())
