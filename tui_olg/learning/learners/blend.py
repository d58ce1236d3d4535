"""Several kernels at once, weighed by how well each has been predicting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.learning.learners import refitted
from tui_olg.learning.learners.base import Learner, Update
from tui_olg.learning.softmax import by_class, rescaled, softmax

FIRST_CONFIDENCE = 10.0
SPREAD_MEMORY = 50


EXPERTS: dict[type[Learner], float] = {  # each with its first weight
    refitted.Smooth: 1.0,
    refitted.Close: 0.5,
    refitted.Contrast: 0.8,
    refitted.TwoHop: 0.0,
    refitted.SmoothFeatures: 1.0,
    refitted.OwnFeatures: 0.0,
}


class Weighing(NamedTuple):
    weights: Floats
    curvature: Floats
    usual_spreads: Floats
    trials: int


@dataclass(frozen=True, slots=True, kw_only=True)
class BlendUpdate(Update):
    weighing: Weighing
    experts: list[Update]


class Blend(Learner):
    """Logistic regression on the experts' scores, fitted by one Newton step a trial.

    The experts' scores grow and shrink over a run, each in its own way, so they are rescaled at
    every vertex to span about ±1. The weights w are shared by all classes. With x_c the experts'
    rescaled scores for class c, and y the label,

        p = softmax(w·x_c)    x̄ = Σ p_c x_c    H += Σ p_c (x_c − x̄)(x_c − x̄)ᵀ    w += H⁻¹(x_y − x̄)

    which is a Newton step on −log p_y, with the curvature H of all trials so far. g = 2p − 1.
    """

    title = "Blend"
    summary = "weighs several kernels by their record so far; needs no tuning"
    uses_features = True
    revision = 1

    def start(self) -> None:
        chosen = [kind for kind in EXPERTS if self.setup.features or not kind.uses_features]
        self._experts = [kind(self.setup) for kind in chosen]
        weights = np.array([EXPERTS[kind] for kind in chosen])
        curvature = FIRST_CONFIDENCE * np.eye(len(chosen))
        self._weighing = self._first = Weighing(weights, curvature, np.zeros(len(chosen)), 0)
        self._asked: tuple[int, Floats, Floats] | None = None

    @property
    def block_size(self) -> int:
        return self._experts[0].block_size

    def expect(self, vertices: Sequence[int]) -> None:
        for expert in self._experts:
            expert.expect(vertices)

    def scores(self) -> Floats:
        weights, _, usual_spreads, _ = self._weighing
        logits = sum(
            weight * rescaled(by_class(expert.scores().T), usual)
            for weight, expert, usual in zip(weights, self._experts, usual_spreads, strict=True)
        )
        return self._from_logits(np.asarray(logits)).T

    def score(self, vertex: int) -> Floats:
        _, x = self._opinions(vertex)
        return self._from_logits(x @ self._weighing.weights)

    def learn(self, vertex: int, targets: Floats) -> Update:
        weights, curvature, usual_spreads, trials = self._weighing
        opinions, x = self._opinions(vertex)
        chances = softmax(x @ weights)
        surprises = x - chances @ x
        curvature = curvature + (surprises.T * chances) @ surprises
        weights = weights + np.linalg.solve(curvature, surprises[by_class(targets).argmax()])
        drift = (np.ptp(opinions, axis=0) - usual_spreads) / min(trials + 1, SPREAD_MEMORY)
        self._weighing = Weighing(weights, curvature, usual_spreads + drift, trials + 1)
        self._asked = None
        updates = [expert.learn(vertex, targets) for expert in self._experts]
        return BlendUpdate(vertex, targets, weighing=self._weighing, experts=updates)

    def restore(self, history: Sequence[Update]) -> None:
        updates = cast("Sequence[BlendUpdate]", history)
        self._weighing = updates[-1].weighing if updates else self._first
        self._asked = None
        for place, expert in enumerate(self._experts):
            expert.restore([update.experts[place] for update in updates])

    def _opinions(self, vertex: int) -> tuple[Floats, Floats]:
        """The scores and x, a row a class and a column an expert. A trial asks for them twice."""
        if self._asked is None or self._asked[0] != vertex:
            opinions = by_class(np.array([expert.score(vertex) for expert in self._experts]).T)
            self._asked = vertex, opinions, rescaled(opinions, self._weighing.usual_spreads)
        return self._asked[1:]

    def _from_logits(self, logits: Floats) -> Floats:
        return (2 * softmax(logits) - 1)[-self.setup.problems :]
