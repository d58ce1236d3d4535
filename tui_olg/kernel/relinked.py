"""The inverse of an edited graph, from that of the graph as it was."""

import threading

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints, unit_vectors
from tui_olg.graph.graph import Graph
from tui_olg.kernel.inverse import Inverse, Values

MOST_ENDS = 16  # of the changed edges; each costs a solve
MOST_MAGNIFIED = 100  # times that the update may enlarge the solver's error
WORTH_UPDATING = 0.1  # seconds; a factor that is quicker to make is made again


class Relinked(Inverse):
    """If M gains Δ among the `ends` T, then by Woodbury's identity Z gains UΣUᵀ, where

    U = Z[:,T]        Σ = −(I + Δ·Z[T,T])⁻¹·Δ
    """

    def __init__(
        self, base: Inverse, graph: Graph, ground: Floats, ends: Ints, change: Floats
    ) -> None:
        vars(self).update(vars(base))  # its solver, and all that this has solved for
        self.graph, self.ground = graph, ground
        self._selecting, self._selected = threading.Lock(), None
        self._base, self._ends = base, ends
        self._columns = base.apply(unit_vectors(len(graph), ends))
        among = self._columns[ends]
        response = np.eye(len(ends)) + change @ among
        growth = np.linalg.norm(np.abs(change) @ among, 2)
        self.keeps_digits = bool(
            growth < MOST_MAGNIFIED and np.linalg.norm(response, -2) > 1 / MOST_MAGNIFIED
        )
        self._mixing = -np.linalg.pinv(response) @ change

    def apply(self, currents: Floats, rough: bool = False) -> Floats:
        amounts = self._mixing @ (self._columns.T @ currents)
        return self._base.apply(currents, rough) + self._columns @ amounts

    def block(self, rows: Ints, width: int) -> Floats:
        columns = self._columns[rows]
        return self._base.block(rows, width) + columns @ self._mixing @ columns[-width:].T

    def _select(self) -> tuple[Floats, Values]:
        diagonal, (resistances, exact) = self._base.selected()
        lower, upper, _ = self.graph.edges
        shape = self.graph.adjacency.shape
        before = sparse.csr_array((resistances, self._base.graph.edges[:2]), shape)[lower, upper]
        drops = self._columns[lower] - self._columns[upper]
        for edge in np.flatnonzero(before == 0):  # a new edge: Rᵢⱼ = (Zᵢᵢ − Zⱼᵢ) − (Zᵢⱼ − Zⱼⱼ)
            one, other = self._ends.searchsorted([lower[edge], upper[edge]])
            before[edge] = drops[edge, one] - drops[edge, other]
        resistances = before + ((drops @ self._mixing) * drops).sum(axis=1)
        diagonal = diagonal + ((self._columns @ self._mixing) * self._columns).sum(axis=1)
        return diagonal, Values(resistances, exact)


def relinked(base: Inverse, graph: Graph, ground: Floats) -> Inverse | None:
    """For the same vertices. None where starting afresh is as quick, or keeps more digits."""
    if base.direct and base.cost.set_up < WORTH_UPDATING:
        return None
    if base.clamped.any() and not np.array_equal(graph.components, base.graph.components):
        return None
    added = graph.adjacency - base.graph.adjacency
    ends = np.unique(added.indices)
    if not 0 < len(ends) <= MOST_ENDS:
        return None
    links = added[ends][:, ends].toarray()
    change = np.diag(links.sum(axis=1) + (ground - base.ground)[ends]) - links
    found = Relinked(base, graph, ground, ends, change)
    return found if found.keeps_digits else None
