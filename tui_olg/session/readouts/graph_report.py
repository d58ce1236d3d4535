"""What `olg bounds` reports. Each figure is waited for when it is first read."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.bounds import Cuts
from tui_olg.learning.prediction_rule import TIE
from tui_olg.learning.resistance_cut import Baselines, ResistanceCut, is_too_sparse
from tui_olg.session.base import Session
from tui_olg.session.readouts import measures
from tui_olg.session.readouts.figures import Cut, Figure, kernel_ceiling

HARDEST = 10


class Rung(NamedTuple):
    """A step of the ladder, and the factor that it adds to the one below."""

    name: str
    found: Figure
    factor: str


class Split(NamedTuple):
    sizes: tuple[int, int]
    cut: float


class GraphReport:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.graph = session.graph
        self.labels = session.labels()
        self.baselines = Baselines.of(self.labels, len(session.classes))
        self._structure = session.dataset.structure
        self._structure.start_readouts(session.setup.options, self.baselines.labelled > 0)
        self.cuts = measures.cut_readout(session)

    @property
    def lambda2(self) -> Figure:
        return measures.lambda2_figure(self._structure)

    @property
    def diameter(self) -> Figure:
        return measures.diameter_figure(self._structure)

    @property
    def largest_diagonal(self) -> Figure:
        peak = self._structure.peak(self.session.setup.options)
        return Figure(peak.value, peak.exact)

    @property
    def furthest_vertex(self) -> str:
        """The one that has max Kᵢᵢ."""
        return self.graph.names[self._structure.peak(self.session.setup.options).vertex]

    @property
    def structure(self) -> Figure:
        return kernel_ceiling(self.lambda2, self.diameter)

    @property
    def structure_source(self) -> str:
        return "the diameter" if self.structure.value == self.diameter.value else "1/λ₂"

    def bound(self, cut: Cut | None = None) -> Figure | None:
        return None if self.cuts.why_no_bound else self.cuts.bound(self.structure, cut)

    @cached_property
    def resistance(self) -> ResistanceCut | None:
        return measures.resistance_readout(self.session, self.labels)

    @property
    def forecasts(self) -> bool:
        """Whether enough edges are labelled for the resistance cut to say anything."""
        return self.resistance is not None and not is_too_sparse(self.resistance, self.baselines)

    @property
    def is_vacuous(self) -> bool:
        bound = self.bound()
        return bound is not None and bound.value >= len(self.graph)

    def hardest_vertices(self) -> list[tuple[str, float]]:
        parts = self.resistance.by_vertex if self.resistance else np.empty(0)
        return [(self.graph.names[at], float(parts[at])) for at in _largest(parts)]

    def hardest_edges(self) -> list[tuple[str, str, float]]:
        parts = self.resistance.by_edge if self.resistance else np.empty(0)
        names, (lower, upper, _) = self.graph.names, self.graph.edges
        return [(names[lower[at]], names[upper[at]], float(parts[at])) for at in _largest(parts)]

    @cached_property
    def ladder(self) -> list[Rung]:
        """Up to the cut-size bound, a factor at a time. A typical Kᵢᵢ stands in for a run's B."""
        if not (self.resistance and self.resistance.total and self.session.setup.options.plain):
            return []
        if (diagonal := self._structure.plain_diagonal) is None:
            return []
        typical = Figure(float(1 / np.mean(1 / diagonal.values)), diagonal.exact)
        cuts = Cuts.of_labelled(self.graph, self.labels, self.session.classes)
        balanced, norm_sq = 4 * cuts.sizes.sum(), np.nansum(cuts.sizes * cuts.balances)
        complete = not (self.labels == UNKNOWN).any()

        def times(norm: float, term: Figure) -> Figure:
            return Figure(float(norm * term.value), term.exact and complete)

        return [
            Rung("4·cut × typical Kᵢᵢ", times(balanced, typical), "the cut alone"),
            Rung("‖g*‖² × typical Kᵢᵢ", times(norm_sq, typical), "the balance"),
            Rung("‖g*‖² × max Kᵢᵢ", times(norm_sq, self.largest_diagonal), "one far vertex"),
            Rung("‖g*‖² × structure", times(norm_sq, self.structure), self.structure_source),
        ]

    @property
    def split(self) -> Split | None:
        """With no labels to go by, the two sides that the signs of λ₂'s vector suggest."""
        if self.baselines.labelled or math.isinf(self.structure.value):
            return None
        vector = self._structure.lambda2.vector
        side = vector > TIE * np.abs(vector).max()
        lower, upper, weights = self.graph.edges
        smaller, larger = sorted([int(side.sum()), int((~side).sum())])
        return Split((smaller, larger), float(weights[side[lower] != side[upper]].sum()))


def _largest(parts: Floats) -> list[int]:
    """Ties, such as bridges, go by position, whatever the rounding."""
    cut = np.flatnonzero(parts)
    largest: list[int] = cut[np.argsort(-parts[cut].round(9), kind="stable")[:HARDEST]].tolist()
    return largest
