"""The resistance cut: how much of the graph a labelling cuts, on a scale from 0 to 1.

Φ = Σ wₑ·Rₑ over the edges whose ends differ in class, Rₑ being an edge's effective resistance.
wₑ·Rₑ is the chance that the edge lies in a random spanning tree, so Φ's share of that sum over all
edges is the share of such a tree that is cut (Cesa-Bianchi, Gentile, Vitale and Zappella, 2010).
With partial labels, both sums run over the edges that are labelled at both ends.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.graph.classes import UNKNOWN

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph


@dataclass(frozen=True)
class ResistanceCut:
    """A vertex's part is half that of its cut edges. A class's share is that of its own edges."""

    total: float
    share: float
    exact: bool
    labelled_edges: int
    by_edge: Floats
    by_vertex: Floats
    by_class: Floats
    class_shares: Floats

    @classmethod
    def of(
        cls, graph: Graph, labels: Ints, classes: int, resistances: Floats, exact: bool
    ) -> ResistanceCut | None:
        """None where no edge is labelled at both ends."""
        lower, upper, weights = graph.edges
        labelled = (labels[lower] != UNKNOWN) & (labels[upper] != UNKNOWN)
        if not labelled.any():
            return None
        in_tree = np.where(labelled, weights * resistances, 0)
        cut = np.where(labels[lower] != labels[upper], in_tree, 0)

        def halves(of_edges: Floats) -> Floats:
            ends = np.concatenate([lower, upper])
            return np.bincount(ends, np.tile(of_edges, 2), len(graph)) / 2

        def by_class(of_vertices: Floats) -> Floats:
            return np.asarray(np.bincount(labels + 1, of_vertices, classes + 1)[1:], dtype=float)

        by_vertex = halves(cut)
        parts, wholes = by_class(by_vertex), by_class(halves(in_tree))
        shares = parts / np.where(wholes > 0, wholes, np.nan)
        total = float(cut.sum())
        share = total / float(in_tree.sum())
        return cls(total, share, exact, int(labelled.sum()), cut, by_vertex, parts, shares)


@dataclass(frozen=True)
class Baselines:
    """What the classes' sizes alone would give."""

    sizes: Ints

    @classmethod
    def of(cls, labels: Ints, classes: int) -> Baselines:
        return cls(np.bincount(labels[labels != UNKNOWN], minlength=classes))

    @property
    def labelled(self) -> int:
        return int(self.sizes.sum())

    @property
    def chance(self) -> float | None:
        """The share under shuffled labels: 1 − Σ n_c(n_c − 1) / (n(n − 1))."""
        pairs = self.labelled * (self.labelled - 1)
        return 1 - float(self.sizes @ (self.sizes - 1)) / pairs if pairs else None

    @property
    def majority_error(self) -> float | None:
        return 1 - int(self.sizes.max()) / self.labelled if self.labelled else None
