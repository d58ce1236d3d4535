"""How likely each class is at each vertex, and which labels the others contradict."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import counted
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.calibration import calibrated, given_labels, reordered, with_slips
from tui_olg.learning.held_out import held_out_scores
from tui_olg.learning.loop import TrialLoop
from tui_olg.learning.prediction_rule import TIE, predictions

SUSPICIOUS = 0.1
FEWEST_LABELS, FEWEST_ACTIVE_LABELS = 30, 200
FEWEST_PREDICTIONS, COLLAPSE = 20, 0.1


class Suspect(NamedTuple):
    """`probability` is that of the suggested class, in spite of the label."""

    vertex: int
    label: int
    suggested: int
    probability: float


@dataclass(frozen=True)
class Probabilities:
    """Vertices and classes are positions. At a labelled vertex, the label counts as evidence."""

    chances: Floats  # a row for each vertex, and a column for each class
    probability: Floats  # of the predicted class
    runner_up: Ints
    held_out: Ints  # for each labelled vertex in turn, what the others predict, if they reach it
    suspects: list[Suspect]  # the likeliest first
    caveat: str  # why the labels cannot calibrate these, if they cannot
    collapsed: bool  # nearly all predictions are of one class

    @classmethod
    def of(cls, loop: TrialLoop, picked: Collection[int] | None = None) -> Probabilities:
        """At the loop's position. `picked` are the vertices that a strategy chose as the hardest.

        By default those are the active trials'.
        """
        setup, vertices = loop.setup, np.array(loop.labelled, dtype=np.intp)
        if picked is None:
            trials = loop.outcomes[loop.given : loop.position]
            picked = [done.move.vertex for done in trials if done.move.active]
        was_picked = np.isin(vertices, list(picked))
        labels, scores = loop.revealed[vertices], loop.scores().copy()
        unlabelled = loop.revealed == UNKNOWN
        with_own_label = predictions(scores[vertices])
        scores[vertices] = held_out_scores(loop.kind, setup, loop.labelled, labels)
        predicted = predictions(scores)
        reached = np.abs(scores[vertices]).max(axis=1) > TIE
        held_out = np.where(reached, predicted[vertices], UNKNOWN)

        blind = calibrated(scores, vertices, labels, was_picked)
        chances = reordered(setup.graph, with_slips(blind), predicted, unlabelled)
        chances[vertices] = given_labels(blind[vertices], labels)
        predicted[vertices] = with_own_label
        places = np.arange(setup.size), predicted
        others = chances.round(9)  # so that the first class wins a tie
        others[places] = -1
        return cls(
            chances,
            chances[places],
            others.argmax(axis=1),
            held_out,
            _suspects(loop.labelled, labels, held_out, chances),
            _caveat(len(vertices), int(was_picked.sum())),
            _collapsed(predicted[unlabelled], labels),
        )


def _suspects(vertices: list[int], labels: Ints, held_out: Ints, chances: Floats) -> list[Suspect]:
    found = (
        Suspect(vertex, label, suggested, float(chances[vertex, suggested]))
        for vertex, label, suggested in zip(
            vertices, labels.tolist(), held_out.tolist(), strict=True
        )
        if suggested not in (label, UNKNOWN) and chances[vertex, suggested] >= SUSPICIOUS
    )
    return sorted(found, key=lambda suspect: (-round(suspect.probability, 6), suspect.vertex))


def _caveat(count: int, picked: int) -> str:
    if count < FEWEST_LABELS:
        return f"probabilities are rough: {counted(count, 'label')} cannot calibrate them"
    if count < FEWEST_ACTIVE_LABELS and count - picked < FEWEST_LABELS:
        return f"probabilities are rough: {picked} chosen questions are no fair sample"
    return ""


def _collapsed(predicted: Ints, labels: Ints) -> bool:
    """Whether the other classes are predicted far more rarely than they have been answered."""
    if len(predicted) < FEWEST_PREDICTIONS or not len(labels):
        return False
    commonest = np.bincount(predicted).argmax()
    elsewhere = (predicted != commonest).mean()
    return bool(elsewhere <= COLLAPSE * (labels != commonest).mean())
