"""`olg bounds --json`."""

import math
from typing import Any

from tui_olg.session.readouts.figures import Cut, Figure
from tui_olg.session.readouts.graph_report import GraphReport


def graph_json(report: GraphReport) -> dict[str, Any]:
    cuts, resistance = report.cuts.cuts, report.resistance
    figures = {
        "lambda2": report.lambda2,
        "diameter": report.diameter,
        "max_kernel_diagonal": report.largest_diagonal,
    }
    shares = {
        "resistance_cut": Figure(resistance.total, resistance.exact) if resistance else None,
        "resistance_share": Figure(resistance.share, resistance.exact) if resistance else None,
    }
    marked = {**figures, "cut_bound": report.bound(), **shares}
    return {
        "vertices": len(report.graph),
        "edges": report.graph.edge_count,
        "components": report.session.dataset.whole.component_count,
        **{name: _finite(found) for name, found in figures.items()},
        **_cut(report, cuts[0] if len(cuts) == 1 else None),
        "per_class": {cut.name: _cut(report, cut) for cut in cuts} if len(cuts) > 1 else None,
        "labelled": report.baselines.labelled,
        **{name: _finite(found) for name, found in shares.items()},
        "chance_share": report.baselines.chance,
        "majority_error": report.baselines.majority_error,
        **_details(report),
        "estimated": [name for name, found in marked.items() if found and not found.exact],
    }


def _cut(report: GraphReport, cut: Cut | None) -> dict[str, float | None]:
    return {
        "cut_size": cut.cut_size if cut else None,
        "labelling_norm_sq": cut.labelling_norm_sq if cut else None,
        "balance": cut.balance if cut else None,
        "cut_bound": _finite(report.bound(cut)) if cut else None,
    }


def _details(report: GraphReport) -> dict[str, Any]:
    split = report.split
    return {
        "max_kernel_vertex": report.furthest_vertex,
        "classes": class_rows(report),
        "hardest_vertices": [
            {"vertex": name, "resistance_cut": part} for name, part in report.hardest_vertices()
        ],
        "hardest_edges": [
            {"source": source, "target": target, "resistance_cut": part}
            for source, target, part in report.hardest_edges()
        ],
        "ladder": [
            {"factor": rung.factor, "value": rung.found.value, "exact": rung.found.exact}
            for rung in report.ladder
        ],
        "split": {"sizes": list(split.sizes), "cut_size": split.cut} if split else None,
    }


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
        for at, name in enumerate(report.session.classes.names)
    ]


def _finite(found: Figure | None) -> float | None:
    return found.value if found and math.isfinite(found.value) else None
