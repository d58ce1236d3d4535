"""How likely each class is at each vertex, and which labels the others contradict."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import counted
from tui_olg.learning.calibration import calibrated
from tui_olg.learning.held_out import held_out_scores
from tui_olg.learning.loop import TrialLoop
from tui_olg.learning.ties import predictions

SLIPS = 0.05  # the share of labels that is taken to be wrong, before looking at them
SUSPICIOUS = 0.1
FEWEST_LABELS, FEWEST_ACTIVE_LABELS = 30, 100
COLLAPSED_SHARE, VARIED_ANSWERS = 0.95, 0.6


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
    held_out: Ints  # for each labelled vertex in turn, what the other labels predict
    suspects: list[Suspect]  # the likeliest first
    caveat: str  # why the labels cannot calibrate these, if they cannot
    collapsed: bool  # nearly all predictions are of one class, though the labels are not

    @classmethod
    def of(cls, loop: TrialLoop) -> Probabilities:
        """At the loop's position."""
        setup, vertices = loop.setup, loop.labelled
        labels, scores = loop.revealed[vertices], loop.scores()
        held_out = held_out_scores(loop.kind, setup, vertices, labels)
        chances = calibrated(setup.graph, scores, vertices, held_out, labels)
        chances[vertices] = _given_labels(chances[vertices], labels)

        predicted = predictions(scores)
        everyone = np.arange(setup.size)
        others = chances.copy()
        others[everyone, predicted] = -1
        return cls(
            chances,
            chances[everyone, predicted],
            others.argmax(axis=1),
            predictions(held_out),
            _suspects(vertices, labels, predictions(held_out), chances),
            _caveat(loop),
            _collapsed(np.delete(predicted, vertices), labels),
        )


def _given_labels(held_out: Floats, labels: Ints) -> Floats:
    """Bayes' rule, for a label that is any one of the other classes with the chance SLIPS."""
    classes = held_out.shape[1]
    is_label = labels[:, None] == np.arange(classes)
    joint = held_out * np.where(is_label, 1 - SLIPS, SLIPS / (classes - 1))
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def _suspects(vertices: list[int], labels: Ints, held_out: Ints, chances: Floats) -> list[Suspect]:
    found = (
        Suspect(vertex, label, suggested, float(chances[vertex, suggested]))
        for vertex, label, suggested in zip(
            vertices, labels.tolist(), held_out.tolist(), strict=True
        )
        if suggested != label and chances[vertex, suggested] >= SUSPICIOUS
    )
    return sorted(found, key=lambda suspect: (-round(suspect.probability, 6), suspect.vertex))


def _caveat(loop: TrialLoop) -> str:
    count = len(loop.labelled)
    picked = sum(done.move.active for done in loop.outcomes[loop.given : loop.position])
    if count < FEWEST_LABELS:
        return f"probabilities are rough: {counted(count, 'label')} cannot calibrate them"
    if count < FEWEST_ACTIVE_LABELS and picked > count / 2:
        return f"probabilities are rough: {picked} chosen questions are no fair sample"
    return ""


def _collapsed(predicted: Ints, labels: Ints) -> bool:
    if not len(predicted) or not len(labels):
        return False
    counts = np.bincount(predicted)
    if counts.max() == len(predicted):
        return True
    nearly_all = counts.max() >= COLLAPSED_SHARE * len(predicted)
    return bool(nearly_all and (labels == counts.argmax()).mean() < VARIED_ANSWERS)
