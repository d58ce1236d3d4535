"""How likely each class is at each vertex, and which labels the others contradict.

Vertices and classes are positions, and chances have a row for each vertex.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.progress import as_part_of
from tui_olg.base.text import counted
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.calibration import (
    SLIPS,
    anchoring_power,
    fold_allowance,
    normalised,
    reordered,
    softened,
    with_slips,
)
from tui_olg.learning.learners.blend import FOLDS, blended
from tui_olg.learning.learners.learner import Learner, Setup
from tui_olg.learning.loop import TrialLoop
from tui_olg.learning.prediction_rule import predictions
from tui_olg.learning.sample import Sample, matching_weights, spread_among
from tui_olg.learning.trial import Moves

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph

SUSPICIOUS = 0.1  # the least chance of another class that makes a label a suspect
LEAST_RECALL, LUCKY = 1 / 3, 1.5  # a share of a class, and standard deviations above chance
FEWEST_LABELS = 30  # to calibrate by, other than those that a strategy picked
FEWEST_PREDICTIONS, COLLAPSE = 20, 0.1  # see `collapsed`
UNCHECKED_LABELS = 10  # where no fair sample checks `blend`, so many labels halve its log-odds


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
    sample: Sample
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
        reached = within_reach(loop.setup, vertices, loop.kind.uses_features)
        held_out = np.where(reached[vertices], predictions(scores[vertices]), UNKNOWN)
        calibrated = softened(scores, vertices, labels, was_picked)
        graph = loop.setup.graph
        blind = reordered(graph, with_slips(calibrated), predicted, unlabelled)
        blind[vertices] = calibrated[vertices]
        sample = Sample.of(graph, vertices, labels, blind, reached, was_picked, loop.given > 0)
        blind[unlabelled] = normalised(blind[unlabelled] * sample.class_ratios)
        picks = int(was_picked.sum())
        found = cls(vertices, labels, held_out, blind, predicted, folds, picks, sample)
        return found._anchored(reached) if sample.is_guide else found

    @classmethod
    def of_batch(
        cls, setup: Setup, vertices: Ints, labels: Ints, picked: Collection[int]
    ) -> Probabilities:
        """For `blend`, fitted to two or more labels at once."""
        graph, was_picked = setup.graph, np.isin(vertices, list(picked))
        unlabelled = np.bincount(vertices, minlength=setup.size) == 0
        chances, by_source = blended(setup, vertices, labels, is_fair(graph, vertices, len(picked)))
        allowance = fold_allowance(labels, len(setup.classes))
        chances[vertices] = normalised(chances[vertices] * allowance)
        alone = {source: (own * allowance).argmax(axis=1) for source, own in by_source.items()}
        reached = within_reach(setup, vertices, uses_features=True)
        sample = Sample.of(graph, vertices, labels, chances, reached, was_picked, given=True)

        in_graph = normalised(chances * sample.class_ratios)
        chances[unlabelled] = in_graph[unlabelled]  # a label's own chances keep the labels' shares
        predicted = np.where(reached, predictions(in_graph), UNKNOWN)
        held_out = predicted[vertices]
        predicted[vertices] = labels
        folds, picks = min(FOLDS, len(labels)), int(was_picked.sum())
        found = cls(vertices, labels, held_out, chances, predicted, folds, picks, sample, alone)
        if sample.is_guide:
            return found._anchored(reached)
        return found._raised_to(len(labels) / (len(labels) + UNCHECKED_LABELS))

    def _anchored(self, reached: Mask) -> Probabilities:
        """As sure, on average, as the held-out labels were right."""
        guesses = np.where(reached, self.predicted, UNKNOWN)
        guesses[self.vertices] = UNKNOWN
        if np.count_nonzero(guesses != UNKNOWN) < len(self.labels):  # too few for a steady mean
            guesses[self.vertices] = self.held_out
        rows = spread_among(np.flatnonzero(guesses != UNKNOWN))
        accuracy, checks = self.sample.share(self.held_out == self.labels), self.sample.size()
        assert accuracy is not None
        return self._raised_to(anchoring_power(self.blind[rows], guesses[rows], accuracy, checks))

    def _raised_to(self, power: float) -> Probabilities:
        return replace(self, blind=normalised(self.blind**power))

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
        if count - self.picked < FEWEST_LABELS and count < len(self.predicted):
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
        shares = np.bincount(self.labels, minlength=self.blind.shape[1]) / len(self.labels)
        expected = 1 - (shares * self.sample.class_ratios)[commonest]
        return bool((predicted != commonest).mean() <= COLLAPSE * expected)


def is_fair(graph: Graph, vertices: Ints, picked: int) -> bool:
    """Whether labels, of which a strategy picked this many, may be trusted to weigh the experts."""
    others = np.delete(np.arange(len(graph)), vertices)
    return 2 * picked <= len(vertices) and matching_weights(graph, vertices, others) is None


def within_reach(setup: Setup, vertices: Ints, uses_features: bool) -> Mask:
    """The vertices that a label reaches, other than their own. Features reach everywhere."""
    graph, everywhere = setup.graph, uses_features and setup.features
    parts = np.zeros_like(graph.components) if everywhere else graph.components
    sources = np.bincount(parts[vertices], minlength=len(graph))[parts]
    sources[vertices] -= 1
    return np.asarray(sources > 0)


def by_folds(loop: TrialLoop, vertices: Ints, labels: Ints) -> Floats:
    """Each label's scores, from a new learner that is taught the other folds."""
    folds = np.arange(len(labels)) % FOLDS  # dealt class by class, they would flatter it
    scores = np.zeros((len(labels), loop.setup.problems))
    for fold in np.unique(folds):
        with as_part_of("holding labels out", fold / FOLDS):
            held = folds == fold
            without = scores_from(loop.kind, loop.setup, vertices[~held], labels[~held])
            scores[held] = without[vertices[held]]
    return scores


def scores_from(learner: type[Learner], setup: Setup, vertices: Ints, labels: Ints) -> Floats:
    """Those of a new learner that is taught these labels."""
    loop = TrialLoop(learner, setup, given=len(labels))
    loop.play(Moves(vertices, labels, np.zeros(len(labels), dtype=bool)))
    return loop.scores()
