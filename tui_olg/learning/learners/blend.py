"""`blend`: experts weighed by their record, trial by trial or on all the labels at once.

Classes run along the first axis of scores and chances, where numpy is quick.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.kernel.gaussian_field import NOISE, RIDGE
from tui_olg.learning.learners.experts import Expert, Experts
from tui_olg.learning.learners.learner import Setup, TrialByTrial
from tui_olg.learning.prediction_rule import TIE, predictions
from tui_olg.learning.trial import Trials

FIRST_CONFIDENCE = 10.0  # the curvature H before any trial
# The experts are fitted again once the trials have grown by 1/8, or by 1/3 from 50 classes on.
GROWTH, COSTLY_GROWTH, COSTLY_CLASSES = 8, 3, 50
FOLDS = 8
WEIGHT_PENALTY, INTERCEPT_PENALTY, PAIR_PENALTY = 3, 1, 30  # on w, b and M in `_fitted`
UNFAIR_CAUTION = 4  # times the penalties, where the labels are no fair sample
LEAST_BALANCE = 0.17  # squared, the share of the penalties left where one class is nearly all
MANY_CLASSES = 16  # M reads only the commonest
MOST_FITTED_LABELS, MOST_FITTED_SCORES = 50_000, 2_500_000  # beyond these, a sample is fitted
FEATURES_ALONE = 2.0  # the log-odds, before any label is seen, against the links being useless


class Weighing(NamedTuple):
    """w and H after a trial."""

    weights: Floats
    curvature: Floats


class Blend(TrialByTrial):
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

    @cached_property
    def _experts(self) -> Experts:
        return Experts(self.setup)

    def start(self) -> None:
        members, classes = self._experts.members.values(), len(self.setup.classes)
        self._weights = np.array([expert.first_weight for expert in members])
        self._curvature = FIRST_CONFIDENCE * np.eye(len(members))
        soft = [expert for expert in members if expert.softness]  # they come first
        self._softness = np.array([expert.softness for expert in soft])
        self._gains = np.array([expert.gain for expert in soft])
        self._labels: dict[int, int] = {}
        self._trials, self._due = 0, 1
        self._fitted_after: Weighing | None = None  # so that a step back can reuse the fit
        self._fit = np.zeros((classes, self.setup.size, len(members)))
        self._floors = np.zeros(len(soft))
        self._recent = np.zeros((self.setup.size, classes))  # the labels since the fit add S·this

    def scores(self) -> Floats:
        added = self.graph.walk @ self._recent
        scores = self._g(self._opinions(self._fit, added.T.copy()[..., None])).T
        scores[list(self._labels)] = self.setup.classes.targets(list(self._labels.values()))
        return scores

    def score(self, vertex: int) -> Floats:
        if vertex in self._labels:
            return self.setup.classes.targets(self._labels[vertex])
        return self._g(self._opinions(self._fit[:, vertex], self._added(vertex)[:, None]))

    def learn(self, vertex: int, targets: Floats) -> Weighing:
        if vertex not in self._labels:  # the experts would only repeat the label that they have
            x = self._opinions(self._fit[:, vertex], self._added(vertex)[:, None])
            chances = softmax(x @ self._weights)
            surprises = x - chances @ x
            self._curvature = self._curvature + (surprises.T * chances) @ surprises
            step = np.linalg.solve(self._curvature, surprises[predictions(targets)])
            self._weights = self._weights + step
        weighing = Weighing(self._weights, self._curvature)
        self._tell_experts(vertex, int(predictions(targets)), weighing)
        return weighing

    def restore(self, history: Trials, learnt: int) -> None:
        if not history:
            self.start()
            return
        last_fit = 1
        while self._next_fit(last_fit) <= len(history):
            last_fit = self._next_fit(last_fit)
        if not last_fit <= learnt < len(history):
            self._trials, self._due = last_fit - 1, last_fit
            before = history[: self._trials]
            self._labels = dict(zip(before.vertex.tolist(), before.label.tolist(), strict=True))
        for row in range(self._trials, len(history)):
            self._tell_experts(history.vertex.item(row), history.label.item(row), history.memo[row])
        self._weights, self._curvature = history.memo[-1]

    def held_out_scores(self) -> Floats | None:
        """The experts' scores from the other folds, under the present weights."""
        if len(self._labels) < 2:
            return None
        scores = self._expert_scores(dealt(np.array(list(self._labels.values()))))
        return self._g(self._opinions(scores[:, list(self._labels)], 0)).T

    def _tell_experts(self, vertex: int, label: int, weighing: Weighing) -> None:
        self._labels[vertex] = label
        self._trials += 1
        if self._trials == self._due:
            if weighing is not self._fitted_after:
                self._fit, self._fitted_after = self._expert_scores(), weighing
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
        growth = GROWTH if self.setup.problems < COSTLY_CLASSES else COSTLY_GROWTH
        return trials + 1 + trials // growth

    def _expert_scores(self, folds: Ints | None = None) -> Floats:
        """By class, vertex and expert."""
        labels = np.eye(len(self.setup.classes))[list(self._labels.values())]
        return np.moveaxis(self._experts.scores(np.array(list(self._labels)), labels, folds), 0, -1)

    def _links(self, vertex: int) -> tuple[Ints, Floats]:
        walk = self.graph.walk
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


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))


def usual_spread(scores: Floats) -> float:
    spreads = np.ptp(scores, axis=0)
    return float(np.median(spreads[spreads > TIE])) if spreads.max() > TIE else 0.0


def rescaled(scores: Floats, floor: Floats | float) -> Floats:
    """Spanning about ±1. A spread below `floor` stays small, so that doubt still shows."""
    spread = np.ptp(scores, axis=0)
    scale = np.where(spread > TIE, 2 / (np.maximum(spread, TIE) + floor), 0)
    return np.asarray((scores - scores.mean(axis=0)) * scale)


def dealt(labels: Ints) -> Ints:
    """Each label's fold. They are dealt class by class, so that the folds are alike."""
    return np.argsort(np.argsort(labels, kind="stable")) % FOLDS


class Blended(NamedTuple):
    """At a labelled vertex, neither the scores nor their weights have seen its fold."""

    chances: Floats  # a row for each vertex
    alone: dict[str, Ints]  # what the links, features or degrees alone predict for each label


def blended(setup: Setup, vertices: Ints, labels: Ints, fair: bool) -> Blended:
    """It needs two labels or more. Unless they are a `fair` sample, their record counts less."""
    experts, folds = Experts(setup, single=True), dealt(labels)
    members = list(experts.members.values())
    x = experts.scores(vertices, np.eye(len(setup.classes))[labels], folds)
    for scores, expert in zip(x, members, strict=True):
        if expert.softness:
            scores[:] = rescaled(scores, expert.softness * usual_spread(scores))
    # Where one class is nearly all, the logits have to be large, so the penalties are lowered.
    shares = (np.bincount(labels) + 1) / (len(labels) + labels.max() + 1)
    balance = np.clip(2 - 2 * shares @ shares, LEAST_BALANCE, 1)
    fitted = partial(_fitted, balance**2 * (1 if fair else UNFAIR_CAUTION))
    seen = x.take(vertices, axis=2)

    def held_out(source: str = "") -> Floats:
        used = [at for at, expert in enumerate(members) if source in ("", expert.source)]
        own, logits = seen[used], np.empty(seen.shape[1:])
        for fold in np.unique(folds):
            report("weighing the experts", fold / FOLDS)
            held = folds == fold
            model = fitted([members[at] for at in used], own[..., ~held], labels[~held])
            logits[:, held] = model(own[..., held])
        return logits

    logits = fitted(members, seen, labels)(x)
    logits[:, vertices] = held_out()
    sources = dict.fromkeys(expert.source for expert in members if expert.source)
    alone = {source: held_out(source).argmax(axis=0) for source in sources}
    return Blended(softmax(logits.astype(float)).T, alone)


def _fitted(
    caution: float, members: Sequence[Expert], x: Floats, labels: Ints
) -> Callable[[Floats], Floats]:
    """Logistic regression, whose logits are Σ wₑ·xₑ + b + Σ Mₑ·xₑ over the experts e.

    Only paired experts have a class-by-class matrix M, which can learn that "neighbours of A are
    B". b and M are drawn towards 0, and w towards the first weights, which trust the links. With
    features it is fitted again from weights that trust only those, and the likelier fit is kept.
    """
    from scipy.optimize import Bounds, minimize

    count, classes, size = x.shape
    sample = slice(None, None, 1 + size // min(MOST_FITTED_LABELS, MOST_FITTED_SCORES // classes))
    x, labels = np.ascontiguousarray(x[..., sample]), labels[sample]
    truth = (np.arange(classes)[:, None] == labels).astype(x.dtype)
    paired = np.flatnonzero([expert.paired for expert in members])
    commonest = np.argsort(-truth.sum(axis=1), kind="stable")[:MANY_CLASSES]

    def shared_inputs(x: Floats) -> Floats:
        """What b and M multiply: a row of ones, and the paired experts' scores."""
        pairs = x[np.ix_(paired, commonest)].reshape(-1, x.shape[2])
        return np.vstack([np.ones_like(x[0, :1]), pairs])

    def logits(weights: Floats, x: Floats, inputs: Floats) -> Floats:
        w, matrix = np.split(weights.astype(x.dtype), [count])
        return np.asarray(np.tensordot(w, x, 1) + matrix.reshape(classes, -1) @ inputs)

    inputs = shared_inputs(x)
    # Among many classes most are small, and held-out labels make those look worse than they are.
    row = [
        INTERCEPT_PENALTY * max(1, classes / MANY_CLASSES) ** 2,
        *[PAIR_PENALTY] * (len(inputs) - 1),
    ]
    penalties = caution * np.array([WEIGHT_PENALTY] * count + row * classes)
    sizes = np.tile((inputs**2).sum(axis=1) / classes, classes)
    spreads = np.concatenate([x.var(axis=1).sum(axis=1), sizes])
    units = 1 / np.sqrt(spreads / 4 + 2 * penalties)  # steps of about equal effect converge sooner

    # Holding a label out lowers its class's scores, and a negative weight would exploit that.
    never_negative = np.pad([not expert.source for expert in members], (0, len(units) - count))

    def loss(steps: Floats, first: Floats) -> tuple[float, Floats]:
        shift = steps * units
        chances = softmax(logits(first + shift, x, inputs))
        surprise = -np.log(chances[labels, np.arange(len(labels))] + 1e-30).sum(dtype=float)
        excess = chances - truth
        slopes = np.concatenate([np.tensordot(x, excess, 2), (excess @ inputs.T).ravel()])
        return surprise + penalties @ shift**2, (slopes + 2 * penalties * shift) * units

    def fit_from(weights: list[float], handicap: float = 0) -> tuple[float, Floats]:
        first = np.pad(weights, (0, len(units) - count))
        bounds = Bounds(np.where(never_negative, -first / units, -np.inf))
        found = minimize(loss, 0 * units, (first,), "L-BFGS-B", jac=True, bounds=bounds, tol=1e-5)
        return found.fun + handicap, first + found.x * units

    fits = [fit_from([expert.first_weight for expert in members])]
    if {"links", "features"} <= {expert.source for expert in members}:
        weights = [
            2 * expert.first_weight if expert.source == "features" else 0 for expert in members
        ]
        fits.append(fit_from(weights, FEATURES_ALONE))
    best = min(fits, key=lambda fit: fit[0])[1]
    return lambda x: logits(best, x, shared_inputs(x))
