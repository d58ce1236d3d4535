"""What `olg bounds` reports, and the same as JSON."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from tui_olg.base.progress import meanwhile
from tui_olg.study.readouts import measures
from tui_olg.study.readouts.figures import Cut, CutReadout, Figure, kernel_ceiling
from tui_olg.study.sessions.session import Session


@dataclass(frozen=True)
class GraphReport:
    vertices: int
    edges: int
    components: int
    lambda2: Figure
    diameter: Figure
    largest_diagonal: Figure
    cuts: CutReadout

    @classmethod
    def of(cls, session: Session) -> GraphReport:
        structure = session.dataset.structure
        # The readouts share the factorisation. After it, they can be computed side by side.
        structure.kernels.inverse(session.setup.options)
        diameter = meanwhile("diameter", lambda: measures.diameter_figure(structure))
        lambda2 = meanwhile("λ₂", lambda: measures.lambda2_figure(structure))
        return cls(
            len(session.graph),
            session.graph.edge_count,
            session.dataset.whole.component_count,
            largest_diagonal=measures.largest_diagonal(session.setup.kernel),
            lambda2=lambda2(),
            diameter=diameter(),
            cuts=measures.cut_readout(session),
        )

    @property
    def structure(self) -> Figure:
        return kernel_ceiling(self.lambda2, self.diameter)

    def bound(self, cut: Cut | None = None) -> Figure | None:
        return None if self.cuts.why_no_bound else self.cuts.bound(self.structure, cut)

    def as_json(self) -> dict[str, Any]:
        cuts = self.cuts.cuts
        only_cut = cuts[0] if len(cuts) == 1 else None
        per_class = {cut.name: self._cut_json(cut) for cut in cuts} if len(cuts) > 1 else None
        figures = {
            "lambda2": self.lambda2,
            "diameter": self.diameter,
            "max_kernel_diagonal": self.largest_diagonal,
        }
        marked = {**figures, "cut_bound": self.bound()}
        return {
            "vertices": self.vertices,
            "edges": self.edges,
            "components": self.components,
            **{name: _finite(found) for name, found in figures.items()},
            **self._cut_json(only_cut),
            "per_class": per_class,
            "estimated": [name for name, found in marked.items() if found and not found.exact],
        }

    def _cut_json(self, cut: Cut | None) -> dict[str, float | None]:
        return {
            "cut_size": cut.cut_size if cut else None,
            "labelling_norm_sq": cut.labelling_norm_sq if cut else None,
            "balance": cut.balance if cut else None,
            "cut_bound": _finite(self.bound(cut)) if cut else None,
        }


def _finite(found: Figure | None) -> float | None:
    return None if found is None or math.isinf(found.value) else found.value
