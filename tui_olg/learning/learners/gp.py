"""The learner for labelling: one setting for every graph, and no factorisation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints, shared_start, unit_vectors
from tui_olg.base.progress import as_part_of
from tui_olg.graph.classes import UNKNOWN
from tui_olg.kernel.gaussian_field import NOISE, Field
from tui_olg.learning.learners.learner import TrialByTrial
from tui_olg.learning.prediction_rule import TIE, predictions
from tui_olg.learning.trial import Trials

BLOCK_ENTRIES, LARGEST_BLOCK = 3_000_000, 64  # trials × vertices, and trials
FIRST_FEATURE_TEST, SIGNIFICANT = 16, 4.0  # labels, and standard deviations
OWN_COMPONENTS, OWN_WEIGHT = 64, 0.7  # of the features that are not smoothed
MOST_LEFT_OUT, MOST_LEFT_OUT_WORK = 1000, 1.5e8  # labels, and labels × (vertices + edges)
LEFT_OUT_TOLERANCE, COLUMNS_AT_ONCE = 1e-5, 16


class _Solved(NamedTuple):
    """The means at every vertex, and the labels and features that they came from."""

    labels: Ints
    features: Floats | None
    means: Floats


@dataclass
class _Block:
    """The means and covariance at the coming vertices. It makes a run three times as quick."""

    places: dict[int, int]
    means: Floats
    covariance: Floats

    def learn(self, vertex: int, label: int) -> None:
        place = self.places.pop(vertex)
        surprise = -self.means[place]
        surprise[label] += 1
        response = self.covariance[place] / (self.covariance[place, place] + NOISE)
        self.means += np.outer(response, surprise)
        self.covariance -= np.outer(response, self.covariance[place])


class GaussianProcess(TrialByTrial):
    """g = K[:,S] (K[S,S] + noise·I)⁻¹ (y − β·ȳ) off the labelled S, with `gaussian_field`'s K.

    On a well-mixed graph, every label reaches every vertex, and the class with the most labels
    would win everywhere. Taking a share β of the labels' mean ȳ out prevents that. ȳ weighs a
    label by its reach, √degree. β = 1 − Σ π², π being the classes' shares of the labels with
    one more for each: near 1 for many classes, and small where one really is most of the graph.

    The means are those of the one-hot labels, of which g is a mixture. They are solved for only
    when a score is wanted, so any number of labels can be learnt at the cost of one solve.
    """

    title = "GP"
    summary = "for few labels, some of them wrong; needs no tuning and no factorisation"
    uses_features = True
    keeps_guesses = True
    # Each makes an answer several times as quick. They outlive `start`, so they serve an undo too.
    _prior_among_labels: tuple[Sequence[int], Floats] = (), np.empty((0, 0))
    _solved: _Solved | None = None

    def start(self) -> None:
        classes = len(self.setup.classes)
        self._labels: dict[int, int] = {}
        self._counts, self._masses = np.zeros(classes), np.zeros(classes)
        self._expected: dict[int, None] = {}
        self._block: _Block | None = None
        self._scores: Floats | None = None
        self._chosen: tuple[int, Floats | None] | None = None

    def learn(self, vertex: int, targets: Floats) -> None:
        label, earlier = int(predictions(targets)), self._labels.get(vertex)
        if earlier != label:
            if self._block and vertex in self._block.places:
                self._block.learn(vertex, label)
            else:
                self._block = None
            if earlier is not None:
                self._counts[earlier] -= 1
                self._masses[earlier] -= self.graph.root_degrees[vertex]
                self._chosen = None
            self._labels[vertex] = label
            self._counts[label] += 1
            self._masses[label] += self.graph.root_degrees[vertex]
            self._scores = None
            if self.setup.features and len(self._labels) == self._tested_labels:
                self._block = None

    @property
    def block_size(self) -> int:
        wanted = max(LARGEST_BLOCK, 2 * len(self._counts))  # each class costs as much as a trial
        return max(1, min(wanted, BLOCK_ENTRIES // self.setup.size))

    def expect(self, vertices: Sequence[int]) -> None:
        self._expected, self._block = dict.fromkeys(vertices), None

    def scores(self) -> Floats:
        if self._scores is None:
            self._scores = self._centred(self._means())
            self._scores[list(self._labels)] = self.setup.classes.targets([*self._labels.values()])
        return self._scores

    def score(self, vertex: int) -> Floats:
        if vertex in self._labels:
            return self.setup.classes.targets(self._labels[vertex])
        if vertex in self._expected:
            if not self._block:
                self._block = self._solve_block()
            score = self._centred(self._block.means[self._block.places[vertex]])
        else:
            score = super().score(vertex)
        behind = -score if len(score) == 1 else score.max() - score
        if (np.abs(behind - TIE) < TIE / 2).any():
            # Blocks and updates round differently, so at the edge of a tie solve from scratch.
            return self._centred(self._field().times(self._currents())[vertex])
        return score

    def pulls(self, vertex: int, history: Trials, problem: int) -> Floats:
        pulls = unit_vectors(self.setup.size, [vertex])
        if vertex in self._labels:
            return np.asarray(pulls[:, 0] * self.score(vertex)[problem])
        weights = self._field().times(pulls)[:, 0]
        return np.asarray(weights * self._centred(self._currents())[:, problem])

    def held_out_scores(self) -> Floats | None:
        """Each label is left out in turn, if they are few enough.

        With G = (K[S,S] + noise·I)⁻¹, the mean at i without its label is yᵢ − (Gy)ᵢ/Gᵢᵢ.
        """
        vertices = list(self._labels)
        work = len(vertices) * (len(self.graph) + self.graph.edge_count)
        if len(vertices) > MOST_LEFT_OUT or work > MOST_LEFT_OUT_WORK:
            return None
        kernel = self._kernel_among(vertices) + NOISE * np.eye(len(vertices))
        if (features := self._features()) is not None:
            kernel += features[vertices] @ features[vertices].T
        inverse = np.linalg.inv(kernel)
        one_hot = np.eye(len(self._counts))[list(self._labels.values())]
        means = one_hot - inverse @ one_hot / inverse.diagonal()[:, None]
        return self._centred(means, one_hot, one_hot * self.graph.root_degrees[vertices, None])

    def _kernel_among(self, vertices: list[int]) -> Floats:
        """K without features. Only the vertices that are new since last time are solved for."""
        earlier, known = self._prior_among_labels
        kept = shared_start(earlier, vertices)
        kernel = np.pad(known[:kept, :kept], (0, len(vertices) - kept))
        prior = Field(self.graph.walk)
        for start in range(kept, len(vertices), COLUMNS_AT_ONCE):
            with as_part_of("leaving each label out", start / len(vertices)):
                part = slice(start, start + COLUMNS_AT_ONCE)
                units = unit_vectors(len(self.graph), vertices[part])
                columns = prior.times(units, LEFT_OUT_TOLERANCE, single=True)[vertices]
                kernel[:, part], kernel[part] = columns, columns.T
        self._prior_among_labels = vertices, kernel
        return kernel

    def _centred(
        self, means: Floats, less_counts: Floats | int = 0, less_masses: Floats | int = 0
    ) -> Floats:
        """g from the one-hot means, whose last axis runs over the classes."""
        counts, masses = self._counts - less_counts + 1, self._masses - less_masses
        shares = counts / counts.sum(axis=-1, keepdims=True)
        beta = 1 - (shares**2).sum(axis=-1, keepdims=True)
        mean_label = masses / np.maximum(masses.sum(axis=-1, keepdims=True), 1e-300)
        excess = mean_label - mean_label.mean(axis=-1, keepdims=True)
        g = 2 * means - (1 + 2 * beta * excess) * means.sum(axis=-1, keepdims=True)
        return np.asarray(g[..., -self.setup.problems :])

    def _means(self) -> Floats:
        """From the last solve, if fewer labels have changed since than there are classes.

        The means move by C·δ, where δ is what those changes add to P(y − means).
        """
        labels = np.full(self.setup.size, UNKNOWN)
        labels[list(self._labels)] = list(self._labels.values())
        last, features = self._solved, self._features()
        changed = np.flatnonzero(labels != last.labels) if last else labels
        if last and last.features is features and len(changed) < len(self._counts):
            now = self._misfit(labels[changed], last.means[changed])
            before = self._misfit(last.labels[changed], last.means[changed])
            columns = self._field().times(unit_vectors(len(labels), changed))
            means = last.means + columns @ (now - before) / NOISE
        else:
            means = self._field().times(self._currents())
        self._solved = _Solved(labels, features, means)
        return means

    @staticmethod
    def _misfit(labels: Ints, means: Floats) -> Floats:
        one_hot = labels[:, None] == np.arange(means.shape[1])
        return np.where(labels[:, None] == UNKNOWN, 0, one_hot - means)

    def _solve_block(self) -> _Block:
        coming = [vertex for vertex in self._expected if vertex not in self._labels]
        vectors = np.hstack([unit_vectors(self.setup.size, coming), self._currents()])
        covariance, means = np.hsplit(self._field().between(vectors, len(coming)), [len(coming)])
        return _Block({vertex: place for place, vertex in enumerate(coming)}, means, covariance)

    def _currents(self) -> Floats:
        """P·y, for the one-hot labels y."""
        currents = np.zeros((self.setup.size, len(self._counts)))
        currents[list(self._labels), list(self._labels.values())] = 1 / NOISE
        return currents

    def _field(self) -> Field:
        return Field(self.graph.walk, list(self._labels), self._features())

    @property
    def _tested_labels(self) -> int:
        """The features are tested again each time that the labels have doubled."""
        count = len(self._labels)
        return 2 ** (count.bit_length() - 1) if count >= FIRST_FEATURE_TEST else 0

    def _features(self) -> Floats | None:
        """The smooth features, and the vertices' own once the labels have shown them of use."""
        if self.setup.features is None or self.setup.smooth_features is None:
            return None
        count = self._tested_labels
        if self._chosen is None or self._chosen[0] != count:
            chosen = self.setup.smooth_features
            own = self.setup.features.components[:, :OWN_COMPONENTS]
            tested = dict(islice(self._labels.items(), count))
            if tested and tells_classes(own[list(tested)], np.array(list(tested.values()))):
                chosen = np.hstack([chosen, OWN_WEIGHT * own])
            self._chosen = count, chosen
        return self._chosen[1]


def tells_classes(features: Floats, labels: Ints) -> bool:
    """Whether these rows go with their labels by more than shuffled labels would.

    For centred X and one-hot Y, ‖XᵀY‖² has over the shuffles of t labels the mean
    tr(XᵀX)·tr(YᵀY)/(t − 1), and about the deviation √2·‖XᵀX‖·‖YᵀY‖/(t − 1).
    """
    x = features - features.mean(axis=0)
    y = labels[:, None] == np.unique(labels)
    y = y - y.mean(axis=0)
    xx, yy = x.T @ x, y.T @ y
    excess = (len(labels) - 1) * ((x.T @ y) ** 2).sum() - xx.trace() * yy.trace()
    return bool(excess > SIGNIFICANT * np.sqrt(2) * np.linalg.norm(xx) * np.linalg.norm(yy))
