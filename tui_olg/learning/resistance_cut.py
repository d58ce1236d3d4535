"""The resistance cut: how hard a labelling is, on a scale that is never vacuous.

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

EASY_BELOW, LEARNABLE_BELOW = 0.15, 0.45
NEAR = 0.85  # a share this close to a baseline is no better
FEWEST_EDGES = 30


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


def is_too_sparse(cut: ResistanceCut, baselines: Baselines) -> bool:
    """Whether partial labels leave so few edges that their share forecasts nothing."""
    return cut.labelled_edges < FEWEST_EDGES and baselines.labelled < len(cut.by_vertex)


def verdict(cut: ResistanceCut, baselines: Baselines) -> str:
    """What the share means for this graph, in a sentence."""
    share, chance, majority = cut.share, baselines.chance or 0, baselines.majority_error
    if not majority:
        return "Every label is the same, so there is nothing to learn."
    if is_too_sparse(cut, baselines):
        return "Too few edges are labelled at both ends to tell how hard this is."
    if share * NEAR >= chance:
        return "Hard: linked vertices differ more often than by chance; only blend can use that."
    if share >= NEAR * chance:
        return "Hard: linked vertices differ about as often as they would by chance."
    if share >= NEAR * majority:
        return "Hard: the links help, but expect little gain over guessing the largest class."
    if share >= LEARNABLE_BELOW:
        return f"Hard: the links help, but expect {_at_most(share)}."
    word = "Easy" if share < EASY_BELOW else "Learnable"
    return f"{word}: expect {_at_most(share)}."


def _at_most(share: float) -> str:
    return f"roughly {max(share, 0.01):.0%} wrong in one pass, and often less"
