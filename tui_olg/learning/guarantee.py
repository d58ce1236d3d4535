"""N-Proj's guarantee, and the error that its kernel makes on held-out labels.

Any vector u a class gives a g* in N-Proj's space that meets every label's target tᵢ, with

    ‖g*‖² = uᵀLu + mean(u)²/b + ½·Σ hᵢ²,     hᵢ being how far (Wu)ᵢ/sᵢ falls short of tᵢ.

A mistake makes progress of at least 1/3, or 2/3 with more than two classes, and all progress is at
most ‖g*‖². So a rough u only loosens the guarantee, and conjugate gradients need no factor.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.progress import report
from tui_olg.graph.classes import UNKNOWN, Classes
from tui_olg.graph.graph import Graph
from tui_olg.kernel.conjugate_gradients import conjugate_gradients
from tui_olg.kernel.inverse import Values
from tui_olg.kernel.neighbourhood import DIAGONAL, NOISE, bias_of
from tui_olg.learning.learners.projection import NProj
from tui_olg.learning.prediction_rule import predictions
from tui_olg.learning.trial import random_order

SMALL = 10_000  # edges × problems, up to which the least guarantee is found to every digit shown
FINE, FINE_ROUNDS = 1e-6, 20  # the solver's tolerance, and the rounds of Newton's method
ROUGH, ROUGH_ROUNDS = 3e-2, 3  # on a larger graph, these come within 1% of the least
MOST_STEPS, COLUMNS_AT_ONCE = 200, 16
FEWEST_LABELS = 20  # for a measured error


@dataclass(frozen=True)
class Guarantee:
    """The most mistakes that N-Proj can make on these labels, in any order and with any repeats.

    `norms_sq` is ‖g*‖² in each problem, and `by_vertex` each vertex's part of the mistakes.
    """

    mistakes: float
    exact: bool
    norms_sq: Floats
    by_vertex: Floats


def mistakes_per_progress(problems: int) -> float:
    """With more than two classes, the true class's shortfall and its rival's excess add up to 2."""
    return DIAGONAL if problems == 1 else DIAGONAL / 2


def guarantee(graph: Graph, lengths: Values, labels: Ints, classes: Classes) -> Guarantee:
    """By Newton's method: each round fits the labels that the last one left short."""
    fit, problems = _Fit(graph, lengths.values), len(classes.problems)
    small = graph.edge_count * problems <= SMALL
    tolerance, rounds = (FINE, FINE_ROUNDS) if small else (ROUGH, ROUGH_ROUNDS)
    norms_sq, by_vertex = np.full(problems, np.inf), np.zeros(len(graph))
    for part, goals in _goals(labels, classes, "finding the guarantee"):
        u, short = np.zeros_like(goals), goals != 0
        for _ in range(rounds):
            u = fit.improved(u, goals, short, tolerance)
            shortfalls = np.maximum(0, np.sign(goals) * (goals - fit.scores(u)))
            found = fit.norms_sq(u) + (shortfalls**2).sum(axis=0) / NOISE
            settled = (abs(found - norms_sq[part]) <= FINE**2 * found).all()
            norms_sq[part], short = np.minimum(norms_sq[part], found), shortfalls > 0
            if settled:
                break
        by_vertex += (shortfalls * np.abs(goals)).sum(axis=1)  # at the least, ‖g*‖² = ½·Σ hᵢ|tᵢ|
    mistakes = mistakes_per_progress(problems) * float(norms_sq.sum())
    return Guarantee(
        mistakes, lengths.exact, norms_sq, by_vertex * mistakes / (by_vertex.sum() or 1)
    )


def measured_error(graph: Graph, lengths: Floats, labels: Ints, classes: Classes) -> float | None:
    """The share wrong when each random half of the labels predicts the other. None with too few."""
    labelled = random_order(np.flatnonzero(labels != UNKNOWN), seed=0)
    if len(labelled) < FEWEST_LABELS:
        return None
    fit, wrong = _Fit(graph, lengths), 0
    for held_out in np.array_split(labelled, 2):
        given = labels.copy()
        given[held_out] = UNKNOWN
        scores = np.empty((len(held_out), len(classes.problems)))
        for part, goals in _goals(given, classes, "measuring the error"):
            u = fit.improved(np.zeros_like(goals), goals, goals != 0, ROUGH)
            scores[:, part] = fit.scores(u)[held_out]
        wrong += int((predictions(scores) != labels[held_out]).sum())
    return wrong / len(labelled)


def _goals(labels: Ints, classes: Classes, task: str) -> Iterator[tuple[slice, Floats]]:
    """The targets, a few problems at a time, with 0 at unlabelled vertices."""
    by_label = NProj.goals(classes.targets(np.arange(len(classes))))
    for start in range(0, by_label.shape[1], COLUMNS_AT_ONCE):
        report(task, start / by_label.shape[1])
        part = slice(start, start + COLUMNS_AT_ONCE)
        yield part, np.where(labels[:, None] == UNKNOWN, 0, by_label[labels, part])


class _Fit:
    """Ridge regression of the targets on B = S⁻¹W, with a column of u for each problem."""

    def __init__(self, graph: Graph, lengths: Floats) -> None:
        self._graph, self._bias = graph, bias_of(graph)
        self._scale = 1 / (graph.degrees * lengths)[:, None]  # B is this times A
        self._squared_weights = graph.adjacency.power(2)

    def scores(self, u: Floats) -> Floats:
        return np.asarray(self._scale * (self._graph.adjacency @ u))

    def norms_sq(self, u: Floats) -> Floats:
        return np.asarray(self._graph.energy(u) + u.mean(axis=0) ** 2 / self._bias)

    def improved(self, u: Floats, goals: Floats, fitted: Mask, tolerance: float) -> Floats:
        """Solves (L + 11ᵀ/(n²b) + ½·BᵀMB)·u = ½·BᵀM·t, where M picks the `fitted` entries."""
        adjacency, degrees = self._graph.adjacency, self._graph.degrees[:, None]
        pulls = np.where(fitted, self._scale**2 / NOISE, 0)
        constant = 1 / (len(u) ** 2 * self._bias)
        roots = 1 / np.sqrt(degrees + self._squared_weights @ pulls + constant)

        def times(x: Floats) -> Floats:
            total = constant * np.einsum("ik->k", x)
            return np.asarray(adjacency @ (pulls * (adjacency @ x) - x) + degrees * x + total)

        def scaled_times(x: Floats) -> Floats:  # scaled to a diagonal of about 1
            return np.asarray(roots * times(roots * x))

        residual = adjacency @ np.where(fitted, self._scale * goals / NOISE, 0) - times(u)
        step = conjugate_gradients(scaled_times, roots * residual, tolerance, MOST_STEPS).found
        return np.asarray(u + roots * step)
