"""What held-out labels can say about the accuracy on the other vertices."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph

CONFIDENCE_95 = 1.959963984540054
UNFAIR = 5.0  # standard errors; so many, because linked labels are not independent
FEWEST_ALIKE = 3  # labels, for them to represent the vertices that are like them


class Accuracy(NamedTuple):
    """The share of checks that were predicted right, with Wilson's 95% interval."""

    share: float
    low: float
    high: float
    checks: int

    @classmethod
    def of(cls, right: float, checks: int) -> Accuracy | None:
        if not checks:
            return None
        low, high = wilson_interval(np.asarray(right), np.asarray(checks))
        return cls(right / checks, float(low), float(high), checks)


def wilson_interval(hits: Floats | Ints, checks: Floats | Ints) -> tuple[Floats, Floats]:
    """The ends of the 95% interval for each share hits / checks."""
    z_sq = CONFIDENCE_95**2
    middle = (hits + z_sq / 2) / (checks + z_sq)
    half = np.sqrt(z_sq * (hits * (checks - hits) / checks + z_sq / 4)) / (checks + z_sq)
    return np.maximum(0.0, middle - half), np.minimum(1.0, middle + half)


def matching_weights(graph: Graph, vertices: Ints, others: Ints) -> Floats | None:
    """How many of the `others` each labelled vertex represents, or None if they are a fair sample.

    Hubs and crawls are given away by the number of neighbours, and of labelled ones. Vertices are
    alike if both numbers agree to within a doubling (coarsened exact matching). Others that have
    too few labels like them are represented by none.
    """
    if not len(others) or not len(vertices):
        return None
    links, is_labelled = graph.adjacency.sign(), np.bincount(vertices, minlength=len(graph))
    traits = np.log2(1 + np.column_stack([links.sum(axis=1), links @ is_labelled]))
    gap = abs(traits[vertices].mean(axis=0) - traits[others].mean(axis=0))
    error = traits.std(axis=0) * np.sqrt(1 / len(vertices) + 1 / len(others))
    if (gap <= UNFAIR * (error + 1 / len(vertices))).all():
        return None
    kinds = traits.astype(int) @ [64, 1]  # one number for each pair
    own = kinds[vertices]
    labelled = np.bincount(own)
    unlabelled = np.bincount(kinds[others], minlength=len(labelled))
    return np.where(labelled[own] >= FEWEST_ALIKE, unlabelled[own] / labelled[own], 0)


def average_precision(chances: Floats, members: Mask) -> float | None:
    """The mean over the members of the share of members among those ranked as high or higher."""
    if not members.any():
        return None
    own = np.sort(-chances[members])
    found = np.searchsorted(own, own, side="right")
    ranks = np.searchsorted(np.sort(-chances), own, side="right")
    return float((found / ranks).mean())
