"""What `olg bounds` reports, and the same as JSON. Each figure is waited for when first read."""

import math
from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.progress import meanwhile
from tui_olg.graph.classes import UNKNOWN
from tui_olg.kernel.kernel_options import PLAIN
from tui_olg.kernel.space import Space
from tui_olg.learning.guarantee import Guarantee, TrialCounts
from tui_olg.learning.guarantee_search import GuaranteeSearch
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.measured_error import measured_error
from tui_olg.learning.prediction_rule import TIE
from tui_olg.learning.theorems import Baselines, Cuts, ResistanceCut
from tui_olg.session.readouts import measures
from tui_olg.session.readouts.figures import ClassCut, Figure, Promise, kernel_ceiling, marked
from tui_olg.session.readouts.verdict import FEWEST_LABELS, Verdict
from tui_olg.session.session import Session

HARDEST = 10
GUARANTEED = [name for name, learner in LEARNERS.items() if learner.has_guarantee]
LEAST_PART = 0.01  # of a mistake; less is what the search leaves of 0


class Rung(NamedTuple):
    """A step of the ladder, and the factor that it adds to the one below."""

    found: Figure
    factor: str


class Split(NamedTuple):
    sizes: tuple[int, int]
    cut: float


class GraphReport:
    """It takes the labels from the session at once, so another thread can read `key_figures`."""

    def __init__(self, session: Session) -> None:
        self.session, self.graph = session, session.graph
        self._structure, self._setup = session.dataset.structure, session.setup
        self._learner = session.settings.learner if session.learner.has_guarantee else "n-proj"
        self.labels, self.classes = session.labels(), session.classes
        self.baselines = Baselines.of(self.labels, len(self.classes))
        self.cuts = measures.cut_readout(session)

    @classmethod
    def started(cls, session: Session, exact: bool) -> Self:
        """With all the slow figures under way, side by side."""
        dataset, report = session.dataset, cls(session)
        dataset.structure.exact = dataset.unedited.structure.exact = exact
        dataset.structure.start_readouts(session.setup.options, report.baselines.labelled > 0)
        for learner in GUARANTEED:  # whoever asks for one later waits for the same search
            meanwhile("finding the guarantee", partial(report.guarantee, learner))
        return report

    def key_figures(self, digits: int = 4) -> dict[str, str | None]:
        """Those that an edit moves, as text. `bound` is the cut-size bound.

        The guarantee is the session's learner's, if it has one, and otherwise N-Proj's.
        """
        sizes = [cut.cut_size for cut in self.cuts.cuts]
        sides = min(2, len(sizes))  # with a cut for each class, every edge is in two
        cut = Figure(sum(sizes) / sides) if sizes else None
        figures = {"cut": cut, "λ₂": self.lambda2, "bound": self.bound()}
        texts = {name: marked(found, digits) if found else None for name, found in figures.items()}
        promise, title = self.guarantee(self._learner), LEARNERS[self._learner].title
        return texts | {f"{title}'s guarantee": str(promise) if promise else None}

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

    def bound(self, cut: ClassCut | None = None) -> Figure | None:
        return None if self.cuts.why_no_bound else self.cuts.bound(self.structure, cut)

    @cached_property
    def resistance(self) -> ResistanceCut | None:
        return measures.resistance_readout(self.session, self.labels)

    def _guarantee(self, name: str) -> Guarantee | None:
        """A learner's, for one pass. None with no labels, or if its kernel refuses the graph."""
        learner, setup = LEARNERS[name], self._setup
        runs = learner.own_kernel or setup.options.ridge or self.graph.component_count == 1
        if not (runs and self.baselines.labelled):
            return None
        if not learner.own_kernel:
            _ = self.resistance  # it pays for a factor or for draws, and either gives the diagonal
        trials = TrialCounts.one_pass(self.labels)
        return GuaranteeSearch.of(self._structure, setup, learner, trials).result()

    def guarantee(self, learner: str) -> Promise | None:
        found = self._guarantee(learner)
        return Promise.of(Figure(found.mistakes, found.exact), found.sizes) if found else None

    @cached_property
    def measured_error(self) -> float | None:
        if self.baselines.labelled < FEWEST_LABELS:
            return None
        space = Space.of_neighbourhood(self.graph, self._structure.lengths.values)
        return measured_error(space, self.labels, self.classes)

    def costliest_vertices(self) -> list[tuple[str, float]]:
        """Those with the largest parts of N-Proj's guarantee: the first labels to check."""
        found = self._guarantee("n-proj")
        if found is None or not found.comparator.rate:  # every part is then 1
            return []
        return self._named(np.where(found.by_vertex >= LEAST_PART, found.by_vertex, 0))

    def verdict(self) -> Verdict:
        error, costliest = self.measured_error, [name for name, _ in self.costliest_vertices()]
        promises = {LEARNERS[name].title: self.guarantee(name) for name in GUARANTEED}
        guarantees = {title: promise for title, promise in promises.items() if promise}
        return Verdict(self.baselines, error, guarantees, costliest)

    @property
    def is_vacuous(self) -> bool:
        bound = self.bound()
        return bound is not None and bound.value >= len(self.graph)

    def hardest_vertices(self) -> list[tuple[str, float]]:
        return self._named(self.resistance.by_vertex) if self.resistance else []

    def _named(self, parts: Floats) -> list[tuple[str, float]]:
        return [(self.graph.names[at], float(parts[at])) for at in _largest(parts)]

    def hardest_edges(self) -> list[tuple[str, str, float]]:
        parts = self.resistance.by_edge if self.resistance else np.empty(0)
        names, (lower, upper, _) = self.graph.names, self.graph.edges
        return [(names[lower[at]], names[upper[at]], float(parts[at])) for at in _largest(parts)]

    @cached_property
    def ladder(self) -> list[Rung]:
        """Up to the cut-size bound, a factor at a time.

        The steps are 4·cut and then ‖g*‖², times the harmonic mean of Kᵢᵢ; then ‖g*‖² times
        max Kᵢᵢ, and times min(1/λ₂, diameter).
        """
        if not (self.resistance and self.resistance.total and self.session.setup.options.plain):
            return []
        diagonal = self._structure.diagonal(PLAIN)
        typical = Figure(float(1 / np.mean(1 / diagonal.values)), diagonal.exact)
        cuts = Cuts.of_labelled(self.graph, self.labels, self.classes)
        balanced, norm_sq = 4 * cuts.sizes.sum(), np.nansum(cuts.sizes * cuts.balances)
        complete = not (self.labels == UNKNOWN).any()

        def times(norm: float, term: Figure) -> Figure:
            return Figure(float(norm * term.value), term.exact and complete)

        return [
            Rung(times(balanced, typical), "the cut alone"),
            Rung(times(norm_sq, typical), "the balance"),
            Rung(times(norm_sq, self.largest_diagonal), "the largest Kᵢᵢ"),
            Rung(times(norm_sq, self.structure), self.structure_source),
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
    largest: list[int] = cut[np.argsort(-parts[cut].round(6), kind="stable")[:HARDEST]].tolist()
    return largest


def graph_json(report: GraphReport) -> dict[str, Any]:
    cuts, resistance, split = report.cuts.cuts, report.resistance, report.split
    figures = {
        "lambda2": report.lambda2,
        "diameter": report.diameter,
        "max_kernel_diagonal": report.largest_diagonal,
    }
    shares = {
        "resistance_cut": Figure(resistance.total, resistance.exact) if resistance else None,
        "resistance_share": Figure(resistance.share, resistance.exact) if resistance else None,
    }
    promises = {learner: report.guarantee(learner) for learner in GUARANTEED}
    guarantees = {learner: found.mistakes if found else None for learner, found in promises.items()}
    flagged = {**figures, "cut_bound": report.bound(), **shares, "guarantee": guarantees["n-proj"]}
    flagged["guarantees"] = next(
        (each for each in guarantees.values() if each and not each.exact), None
    )
    return {
        "vertices": len(report.graph),
        "edges": report.graph.edge_count,
        "components": report.session.dataset.whole.component_count,
        **{name: _finite(found) for name, found in figures.items()},
        **_cut(report, cuts[0] if len(cuts) == 1 else None),
        "per_class": {cut.name: _cut(report, cut) for cut in cuts} if len(cuts) > 1 else None,
        "labelled": report.baselines.labelled,
        **{name: _finite(found) for name, found in shares.items()},
        "guarantee": _finite(guarantees["n-proj"]),
        "guarantees": {learner: _finite(found) for learner, found in guarantees.items()},
        "measured_error": report.measured_error,
        "chance_share": report.baselines.chance,
        "majority_error": report.baselines.majority_error,
        "max_kernel_vertex": report.furthest_vertex,
        "classes": class_rows(report),
        "costliest_vertices": _records(report.costliest_vertices(), "vertex", "guarantee"),
        "hardest_vertices": _records(report.hardest_vertices(), "vertex", "resistance_cut"),
        "hardest_edges": _records(report.hardest_edges(), "source", "target", "resistance_cut"),
        "ladder": [
            {"factor": rung.factor, "value": rung.found.value, "exact": rung.found.exact}
            for rung in report.ladder
        ],
        "split": {"sizes": list(split.sizes), "cut_size": split.cut} if split else None,
        "estimated": [name for name, found in flagged.items() if found and not found.exact],
        **report.session.dataset.reading_json(),
    }


def _cut(report: GraphReport, cut: ClassCut | None) -> dict[str, float | None]:
    return {
        "cut_size": cut.cut_size if cut else None,
        "labelling_norm_sq": cut.labelling_norm_sq if cut else None,
        "balance": cut.balance if cut else None,
        "cut_bound": _finite(report.bound(cut)) if cut else None,
    }


def _records(rows: Iterable[tuple[Any, ...]], *keys: str) -> list[dict[str, Any]]:
    return [dict(zip(keys, row, strict=True)) for row in rows]


def class_rows(report: GraphReport) -> list[dict[str, Any]]:
    if not report.baselines.labelled:
        return []
    cut = report.resistance
    return [
        {
            "class": name,
            "size": int(report.baselines.sizes[at]),
            "resistance_cut": cut and float(cut.by_class[at]),
            "resistance_share": cut and _finite(Figure(float(cut.class_shares[at]))),
        }
        for at, name in enumerate(report.classes.names)
    ]


def _finite(found: Figure | None) -> float | None:
    return found.value if found and math.isfinite(found.value) else None
