"""How likely each class is at each vertex, and which labels the others contradict.

Vertices and classes are positions, and chances have a row for each vertex.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.progress import as_part_of
from tui_olg.base.text import counted
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.accuracy import matching_weights
from tui_olg.learning.learners.blend import (
    FOLDS,
    blended,
    dealt,
    rescaled,
    softmax,
    usual_spread,
)
from tui_olg.learning.learners.learner import Setup
from tui_olg.learning.loop import TrialLoop
from tui_olg.learning.prediction_rule import TIE, by_class, predictions
from tui_olg.learning.trial import Moves

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph

SLIPS = 0.05  # the share of labels that is taken to be wrong, before looking at them
SUSPICIOUS = 0.1  # the least chance of another class that makes a label a suspect
LEAST_RECALL, LUCKY = 1 / 3, 1.5  # a share of a class, and standard deviations above chance
FEWEST_LABELS, FEWEST_ACTIVE_LABELS = 30, 200  # to calibrate by: at random, and picked
FEWEST_PREDICTIONS, COLLAPSE = 20, 0.1  # see `collapsed`
# These were fitted once, on the tuning graphs that docs/experiments.md names.
USUAL_SHARPNESS, SHARPNESS_POWER, SHARPNESS_CONFIDENCE = 1.5, 0.15, 5.0  # the prior on τ
PICKED_FLATNESS, SOFTNESS = 0.8, 0.3  # of τ at a picked vertex; of the usual spread, as a floor
AGREEMENT_WEIGHT, DEGREE_WEIGHT = 1.2, 0.2  # see `_reordered`


class Suspect(NamedTuple):
    """`probability` is that of the suggested class, in spite of the label."""

    vertex: int
    label: int
    suggested: int
    probability: float


@dataclass(frozen=True)
class Probabilities:
    vertices: Ints  # those with labels, which the next two follow
    labels: Ints
    held_out: Ints  # what the other labels predict, or UNKNOWN if none reaches it
    blind: Floats  # every vertex's chances, without its own label
    predicted: Ints
    folds: int
    picked: int  # how many of the vertices a strategy chose as the hardest
    alone: dict[str, Ints] = field(default_factory=dict)  # `held_out` by one source of evidence

    @classmethod
    def of(cls, loop: TrialLoop, picked: Collection[int] = ()) -> Probabilities:
        """For the loop's learner, at its position."""
        vertices, unlabelled = np.array(loop.labelled, dtype=np.intp), loop.revealed == UNKNOWN
        labels, scores = loop.revealed[vertices], loop.scores().copy()
        predicted, was_picked = predictions(scores), np.isin(vertices, list(picked))
        own = loop.held_out_scores()
        scores[vertices] = by_folds(loop, vertices, labels) if own is None else own
        folds = min(FOLDS, len(labels)) if own is None else len(labels)
        reached = np.abs(scores[vertices]).max(axis=1) > TIE
        held_out = np.where(reached, predictions(scores[vertices]), UNKNOWN)
        calibrated = _calibrated(scores, vertices, labels, was_picked)
        blind = _reordered(loop.setup.graph, _with_slips(calibrated), predicted, unlabelled)
        blind[vertices] = calibrated[vertices]
        return cls(vertices, labels, held_out, blind, predicted, folds, int(was_picked.sum()))

    @classmethod
    def of_batch(cls, setup: Setup, vertices: Ints, labels: Ints, picked: int) -> Probabilities:
        """For `blend`, fitted to two or more labels at once."""
        graph, others = setup.graph, np.delete(np.arange(setup.size), vertices)
        fair = 2 * picked <= len(labels) and matching_weights(graph, vertices, others) is None
        chances, alone = blended(setup, vertices, labels, fair)
        parts = np.zeros_like(graph.components) if setup.features else graph.components
        sources = np.bincount(parts[vertices], minlength=setup.size)[parts]
        predicted = np.where(sources > 0, predictions(chances), UNKNOWN)
        held_out = np.where(sources[vertices] > 1, predicted[vertices], UNKNOWN)
        predicted[vertices] = labels
        folds = min(FOLDS, len(labels))
        return cls(vertices, labels, held_out, chances, predicted, folds, picked, alone)

    @cached_property
    def chances(self) -> Floats:
        """At a labelled vertex, Bayes' rule weighs the label against the blind chances.

        A slip is taken to name each class alike, but none more than twice as often as the labels
        do. Otherwise most labels of a rare class would count as slips.
        """
        classes = self.blind.shape[1]
        shares = np.bincount(self.labels, minlength=classes) / max(1, len(self.labels))
        slips = SLIPS * np.minimum(2 * shares, 1 / classes)
        likelihoods = (1 - SLIPS) * np.eye(classes) + slips[:, None]
        chances = self.blind.copy()
        joint = chances[self.vertices] * likelihoods[self.labels]
        chances[self.vertices] = joint / joint.sum(axis=1, keepdims=True)
        return chances

    @cached_property
    def probability(self) -> Floats:
        """Of the predicted class."""
        return self.chances[np.arange(len(self.chances)), self.predicted]

    @cached_property
    def runner_up(self) -> Ints:
        others = self.chances.round(9)  # so that the first class wins a tie
        others[np.arange(len(others)), self.predicted] = -1
        return np.asarray(others.argmax(axis=1))

    @cached_property
    def confusion(self) -> Ints:
        """How many labels of each class (a row) the others take for each class (a column)."""
        classes, judged = self.blind.shape[1], self.held_out != UNKNOWN
        pairs = self.labels[judged] * classes + self.held_out[judged]
        return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)

    @cached_property
    def recalled(self) -> Mask:
        """The classes whose labels the others find often, and more often than by chance."""
        found, sizes = self.confusion.diagonal(), self.confusion.sum(axis=1)
        by_chance = self.confusion.sum(axis=0) / max(1, sizes.sum())
        luck = sizes * by_chance + LUCKY * np.sqrt(sizes * by_chance * (1 - by_chance))
        return np.asarray(found > np.maximum(LEAST_RECALL * sizes, luck))

    @cached_property
    def suspects(self) -> list[Suspect]:
        """The likeliest first."""
        chances = self.chances[self.vertices, self.held_out]
        differs = (self.held_out != self.labels) & (self.held_out != UNKNOWN)
        credible = differs & self.recalled[self.labels] & (chances >= SUSPICIOUS)
        columns = self.vertices, self.labels, self.held_out, chances
        found = map(Suspect, *(column[credible].tolist() for column in columns))
        return sorted(found, key=lambda suspect: (-round(suspect.probability, 6), suspect.vertex))

    @property
    def caveat(self) -> str:
        """Why the labels cannot calibrate the chances, if they cannot."""
        count = len(self.labels)
        if count < FEWEST_LABELS:
            return f"probabilities are rough: {counted(count, 'label')} cannot calibrate them"
        if count < FEWEST_ACTIVE_LABELS and count - self.picked < FEWEST_LABELS:
            return f"probabilities are rough: {self.picked} chosen questions are no fair sample"
        return ""

    @property
    def collapsed(self) -> bool:
        """Whether the other classes are predicted far more rarely than they have been answered."""
        predicted = np.delete(self.predicted, self.vertices)
        predicted = predicted[predicted != UNKNOWN]
        if len(predicted) < FEWEST_PREDICTIONS or not len(self.labels):
            return False
        commonest = np.bincount(predicted).argmax()
        return bool((predicted != commonest).mean() <= COLLAPSE * (self.labels != commonest).mean())


def by_folds(loop: TrialLoop, vertices: Ints, labels: Ints) -> Floats:
    """Each label's scores, from a new learner that is taught the other folds."""
    taught, folds = Moves(vertices, labels, np.zeros(len(labels), dtype=bool)), dealt(labels)
    scores = np.zeros((len(labels), loop.setup.problems))
    for fold in np.unique(folds):
        with as_part_of("holding labels out", fold / FOLDS):
            held = folds == fold
            without = TrialLoop(loop.kind, loop.setup, given=len(labels))
            without.play(taught.rows(~held))
            scores[held] = without.scores()[vertices[held]]
    return scores


def _calibrated(scores: Floats, vertices: Ints, labels: Ints, picked: Mask) -> Floats:
    """softmax(τ·x), a row a vertex. x is the rescaled scores, which are held out at `vertices`.

    τ is the likeliest given the labels, of which a share SLIPS may be wrong, under a log-normal
    prior that decides while they are few. A strategy picks the vertices that are hardest to
    tell from the rest, so at those that were `picked` τ is taken to be smaller.
    """
    from scipy.optimize import minimize_scalar

    opinions = by_class(scores)
    x = rescaled(opinions, SOFTNESS * usual_spread(opinions))
    seen = x[:, vertices] * np.where(picked, PICKED_FLATNESS, 1)
    expected = np.log(USUAL_SHARPNESS * (len(x) / 2) ** SHARPNESS_POWER)

    def surprise(log_sharpness: float) -> float:
        chances = _with_slips(softmax(np.exp(log_sharpness) * seen).T)
        of_labels = -np.log(chances[np.arange(len(labels)), labels]).sum()
        return float(of_labels + SHARPNESS_CONFIDENCE * (log_sharpness - expected) ** 2)

    return softmax(np.exp(minimize_scalar(surprise, bounds=(-5, 3)).x) * x).T


def _with_slips(chances: Floats) -> Floats:
    """The chances of each label, where a share SLIPS of the labels is drawn at random."""
    return np.asarray((1 - SLIPS) * chances + SLIPS / chances.shape[1])


def _reordered(graph: Graph, chances: Floats, predicted: Ints, among: Mask) -> Floats:
    """Make a prediction surer where the vertices around it agree, keeping the mean over `among`.

    A vertex beside one label looks sure by its own scores. Its log-odds are therefore replaced
    by those of its class two lazy steps away, plus a little for many neighbours. The other
    classes share the rest as before, and none overtakes the predicted one. On the citation
    graphs, that leaves a third to a half fewer errors among the surer half of the predictions.
    """
    from scipy.optimize import brentq
    from scipy.special import expit, logit

    vertices = np.flatnonzero(among & (np.ptp(chances, axis=1) > TIE))
    if not len(vertices):
        return chances
    places = vertices, predicted[vertices]
    around = _lazy_step(graph, _lazy_step(graph, chances))
    neighbours = np.maximum(1, np.diff(graph.adjacency.indptr)[vertices])
    log_odds = AGREEMENT_WEIGHT * logit(around[places]) + DEGREE_WEIGHT * np.log(neighbours)
    mean = chances[places].mean()
    shift = brentq(lambda shift: expit(log_odds + shift).mean() - mean, -50, 50)

    moved = chances.copy()
    moved[places] = 0
    others = moved[vertices] / moved[vertices].sum(axis=1, keepdims=True)
    nearest = others.max(axis=1) * (1 + 1e-6)
    sureness = np.maximum(expit(log_odds + shift), nearest / (1 + nearest))
    moved[vertices] = others * (1 - sureness[:, None])
    moved[places] = sureness
    return moved


def _lazy_step(graph: Graph, values: Floats) -> Floats:
    """Halfway to the neighbours' mean."""
    degrees = graph.degrees[:, None]
    means = np.divide(graph.adjacency @ values, degrees, out=values.copy(), where=degrees > 0)
    return np.asarray((values + means) / 2)
