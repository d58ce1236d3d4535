"""Several kernels at once, weighed by how well each has been predicting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.kernel.options import KernelOptions
from tui_olg.learning.learners.base import KernelLearner, Learner, Update
from tui_olg.learning.learners.interpolation import MinimumNorm
from tui_olg.learning.learners.projection import ColumnSum
from tui_olg.learning.ties import TIE

FIRST_EXPERTS = ("mni-bias", "mni-noise", "mni-normalized", "label-sum")
EXPERTS = FIRST_EXPERTS
FIRST_WEIGHTS = (0.3, 0.5, 1.0, 0.5)
FIRST_CONFIDENCE = 10.0
SOFTNESS = 0.1
SPREAD_MEMORY = 50


class LabelSum(ColumnSum):
    """g = Σ y·K[:,v]."""

    def amounts(self, scores: Floats, targets: Floats, variance: float) -> Floats:
        return targets


class Weighing(NamedTuple):
    weights: Floats
    curvature: Floats
    usual_spreads: Floats
    trials: int


@dataclass(frozen=True, slots=True, kw_only=True)
class BlendUpdate(Update):
    weighing: Weighing
    experts: list[Update]


def _first_weighing() -> Weighing:
    count = len(FIRST_WEIGHTS)
    return Weighing(np.array(FIRST_WEIGHTS), FIRST_CONFIDENCE * np.eye(count), np.zeros(count), 0)


class Blend(KernelLearner):
    """Logistic regression on four experts' scores, fitted by one Newton step a trial.

    The experts' scores grow and shrink over a run, each in its own way, so they are rescaled at
    every vertex to span about ±1. The weights w are shared by all classes. With x_c the experts'
    rescaled scores for class c, and y the label,

        p = softmax(w·x_c)    x̄ = Σ p_c x_c    H += Σ p_c (x_c − x̄)(x_c − x̄)ᵀ    w += H⁻¹(x_y − x̄)

    which is a Newton step on −log p_y, with the curvature H of all trials so far. g = 2p − 1.
    """

    title = "Blend"
    summary = "weighs four kernels by their record so far; needs no tuning"

    def start(self) -> None:
        setup, graph = self.setup, self.graph
        unit = 1 / graph.mean_weight
        ridge = setup.options.ridge if graph.component_count > 1 else 0.0
        experts: list[tuple[type[Learner], KernelOptions]] = [
            (MinimumNorm, KernelOptions(bias=unit, ridge=ridge)),
            (MinimumNorm, KernelOptions(noise=unit, ridge=ridge)),
            (MinimumNorm, KernelOptions(noise=4, ridge=0.1, normalized=True)),
            (LabelSum, KernelOptions(ridge=0.1, normalized=True)),
        ]
        self._experts = [kind(replace(setup, options=options)) for kind, options in experts]
        self._weighing = _first_weighing()

    def expect(self, vertices: Sequence[int]) -> None:
        for expert in self._experts:
            expert.expect(vertices)

    def scores(self) -> Floats:
        return self._blend([expert.scores().T for expert in self._experts]).T

    def score(self, vertex: int) -> Floats:
        return self._blend([expert.score(vertex) for expert in self._experts])

    def learn(self, vertex: int, targets: Floats) -> Update:
        weights, curvature, usual_spreads, trials = self._weighing
        opinions = [_by_class(expert.score(vertex)) for expert in self._experts]
        features = np.array(list(map(_rescaled, opinions, usual_spreads)))
        chances = _softmax(weights @ features)
        surprises = features - (features @ chances)[:, None]
        curvature = curvature + (surprises * chances) @ surprises.T
        weights = weights + np.linalg.solve(curvature, surprises[:, _by_class(targets).argmax()])
        drift = (np.ptp(opinions, axis=1) - usual_spreads) / min(trials + 1, SPREAD_MEMORY)
        self._weighing = Weighing(weights, curvature, usual_spreads + drift, trials + 1)
        updates = [expert.learn(vertex, targets) for expert in self._experts]
        return BlendUpdate(vertex, targets, weighing=self._weighing, experts=updates)

    def restore(self, history: Sequence[Update]) -> None:
        updates = cast("Sequence[BlendUpdate]", history)
        self._weighing = updates[-1].weighing if updates else _first_weighing()
        for place, expert in enumerate(self._experts):
            expert.restore([update.experts[place] for update in updates])

    def _blend(self, opinions: list[Floats]) -> Floats:
        """Problems run along the first axis here."""
        weights, _, usual_spreads, _ = self._weighing
        logits = sum(
            weight * _rescaled(_by_class(opinion), usual)
            for weight, opinion, usual in zip(weights, opinions, usual_spreads, strict=True)
        )
        return (2 * _softmax(np.asarray(logits)) - 1)[-self.setup.problems :]


def _by_class(scores: Floats) -> Floats:
    return np.concatenate([-scores, scores]) if len(scores) == 1 else np.ascontiguousarray(scores)


def _rescaled(scores: Floats, usual_spread: float) -> Floats:
    """A spread far below the usual stays small, so that doubt still shows."""
    spread = np.ptp(scores, axis=0)
    softened = np.maximum(spread, TIE) + SOFTNESS * usual_spread
    scale = np.where(spread > TIE, 2 / softened, 0.0)
    return np.asarray((scores - scores.mean(axis=0)) * scale)


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))
