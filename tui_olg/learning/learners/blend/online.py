"""Several experts at once, weighed by how well each has been predicting."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.kernel.gaussian_field import NOISE, RIDGE
from tui_olg.learning.learners.blend.batch import dealt, rescaled, softmax, usual_spread
from tui_olg.learning.learners.blend.experts import Experts
from tui_olg.learning.learners.learner import Learner, Update
from tui_olg.learning.prediction_rule import predictions

FIRST_CONFIDENCE = 10.0
# A fit serves until the trials have grown by one part in this many. Each class is a solve.
GROWTH, GROWTH_WITH_MANY_CLASSES, MANY_CLASSES = 8, 3, 50


@dataclass(frozen=True, slots=True, kw_only=True)
class BlendUpdate(Update):
    weights: Floats
    curvature: Floats


class Blend(Learner):
    """Logistic regression on the experts' scores, fitted by one Newton step a trial.

    The weights w are shared by all classes. With x_c the experts' scores for class c, and y the
    label,

        p = softmax(w·x_c)    x̄ = Σ p_c x_c    H += Σ p_c (x_c − x̄)(x_c − x̄)ᵀ    w += H⁻¹(x_y − x̄)

    which is a Newton step on −log p_y, with the curvature H of all trials so far. g = 2p − 1.

    The experts are fitted afresh at fixed counts of trials, some 70 times in a pass. In between,
    a label at v adds α·K[:,v] to those that spread labels, where α is the surprise over 1 + noise.
    Of `gp`'s K = Σ Sʲ/(1 + ridge)ʲ⁺¹ only the terms in S and S² are kept, which are quick.
    """

    title = "Blend"
    summary = "weighs links, degrees and features by their record so far; needs no tuning"
    uses_features = True
    revision = 1
    _fitted_after: Update | None = None

    @cached_property
    def _experts(self) -> Experts:
        return Experts(self.setup)

    def start(self) -> None:
        members, classes = self._experts.members.values(), len(self.setup.classes)
        self._weights = np.array([expert.first_weight for expert in members])
        self._curvature = FIRST_CONFIDENCE * np.eye(len(members))
        soft = [expert for expert in members if expert.softness]  # they come first
        self._softness, self._gains = np.array([(at.softness, at.gain) for at in soft]).T
        self._labels: dict[int, int] = {}
        self._trials, self._due, self._fitted_after = 0, 1, None
        self._fit = np.zeros((classes, self.setup.size, len(members)))
        self._floors = np.zeros(len(soft))
        self._recent = np.zeros((self.setup.size, classes))  # the labels since the fit add S·this

    def scores(self) -> Floats:
        added = self.setup.walk @ self._recent
        scores = self._g(self._opinions(self._fit, added.T.copy()[..., None])).T
        scores[list(self._labels)] = self.setup.classes.targets(list(self._labels.values()))
        return scores

    def score(self, vertex: int) -> Floats:
        if vertex in self._labels:
            return self.setup.classes.targets(self._labels[vertex])
        return self._g(self._opinions(self._fit[:, vertex], self._added(vertex)[:, None]))

    def learn(self, vertex: int, targets: Floats) -> Update:
        if vertex not in self._labels:  # the experts would only repeat the label that they have
            x = self._opinions(self._fit[:, vertex], self._added(vertex)[:, None])
            chances = softmax(x @ self._weights)
            surprises = x - chances @ x
            self._curvature = self._curvature + (surprises.T * chances) @ surprises
            step = np.linalg.solve(self._curvature, surprises[predictions(targets)])
            self._weights = self._weights + step
        update = BlendUpdate(vertex, targets, weights=self._weights, curvature=self._curvature)
        self._tell_experts(update)
        return update

    def restore(self, history: Sequence[Update]) -> None:
        if not history:
            self.start()
            return
        self._due = 1
        while self._next_fit(self._due) <= len(history):
            self._due = self._next_fit(self._due)
        self._trials = self._due - 1
        self._labels = {at.vertex: int(predictions(at.targets)) for at in history[: self._trials]}
        for update in history[self._trials :]:
            self._tell_experts(update)
        last = cast("BlendUpdate", history[-1])
        self._weights, self._curvature = last.weights, last.curvature

    def held_out_scores(self) -> Floats | None:
        """The experts' scores from the other folds, under the present weights."""
        if len(self._labels) < 2:
            return None
        scores = self._expert_scores(dealt(np.array(list(self._labels.values()))))
        return self._g(self._opinions(scores[:, list(self._labels)], 0)).T

    def _tell_experts(self, update: Update) -> None:
        vertex = update.vertex
        self._labels[vertex] = label = int(predictions(update.targets))
        self._trials += 1
        if self._trials == self._due:
            if update is not self._fitted_after:
                self._fit, self._fitted_after = self._expert_scores(), update
                spreads = [usual_spread(own.T) for own in self._fit.T[: len(self._gains)]]
                self._floors = self._softness * spreads
            self._recent, self._due = np.zeros_like(self._recent), self._next_fit(self._trials)
        else:
            surprise = -self._fit[:, vertex, 0] - self._added(vertex)  # the first expert is gp
            surprise[label] += 1
            amounts = surprise / (1 + NOISE) / (1 + RIDGE) ** 2
            neighbours, links = self._links(vertex)
            self._recent[vertex] += amounts
            self._recent[neighbours] += links[:, None] * (amounts / (1 + RIDGE))

    def _next_fit(self, trials: int) -> int:
        growth = GROWTH if self.setup.problems < MANY_CLASSES else GROWTH_WITH_MANY_CLASSES
        return trials + 1 + trials // growth

    def _expert_scores(self, folds: Ints | None = None) -> Floats:
        """By class, vertex and expert."""
        labels = np.eye(len(self.setup.classes))[list(self._labels.values())]
        return np.moveaxis(self._experts.scores(np.array(list(self._labels)), labels, folds), 0, -1)

    def _links(self, vertex: int) -> tuple[Ints, Floats]:
        walk = self.setup.walk
        row = slice(walk.indptr[vertex], walk.indptr[vertex + 1])
        return walk.indices[row], walk.data[row]

    def _added(self, vertex: int) -> Floats:
        neighbours, links = self._links(vertex)
        return np.asarray(links.dot(self._recent.take(neighbours, axis=0)))

    def _opinions(self, fit: Floats, added: Floats | int) -> Floats:
        """x, with classes along the first axis and experts along the last."""
        x, soft = fit.copy("K"), slice(len(self._gains))
        x[..., soft] += added * self._gains
        x[..., soft] = rescaled(x[..., soft], self._floors)
        return x

    def _g(self, opinions: Floats) -> Floats:
        return (2 * softmax(opinions @ self._weights) - 1)[-self.setup.problems :]
