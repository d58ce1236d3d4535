"""`blend`: experts weighed by their record, trial by trial or on all the labels at once.

Classes run along the first axis of scores and chances, where numpy is quick.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.base.threads import share_out
from tui_olg.graph.classes import UNKNOWN
from tui_olg.kernel.gaussian_field import NOISE, RIDGE
from tui_olg.learning.learners.experts import Expert, Experts
from tui_olg.learning.learners.learner import Learner, Setup
from tui_olg.learning.prediction_rule import TIE
from tui_olg.learning.trial import Trials

FIRST_CONFIDENCE = 10.0  # the curvature H before any trial
# The experts are fitted again once the trials have grown by 1/8, or by 1/3 from 50 classes on.
GROWTH, COSTLY_GROWTH, COSTLY_CLASSES = 8, 3, 50
STEP_GROWTH = 64  # and the weights take a step once they have grown by 1/64
FIT_IN_TRIALS = 0.04  # for each vertex: about as many trials take as long as a fit
BLOCK_SIZE = 256
FOLDS = 8
SINGLE_ROUNDING = 1e-6  # of scores near 1, in single precision
WEIGHT_PENALTY, INTERCEPT_PENALTY, PAIR_PENALTY = 3, 1, 30  # on w, b and M in `_fitted`
UNFAIR_CAUTION = 4  # times the penalties, where the labels are no fair sample
LEAST_BALANCE = 0.17  # squared, the share of the penalties left where one class is nearly all
MANY_CLASSES = 16  # M reads only the commonest
MOST_FITTED_LABELS, MOST_FITTED_SCORES = 50_000, 2_500_000  # beyond these, a sample is fitted
MANY_SCORES = 500_000  # labels × classes, from which the weights are held out by halves
SCORES_AT_ONCE = 32_768  # of an expert, so that all the experts' stay in the processor's cache
FAINTEST = -50.0  # a logit; chances far below this leave single precision, which is slow
FEATURES_ALONE = 2.0  # the log-odds, before any label is seen, against the links being useless


class Weighing(NamedTuple):
    """w and H, and the sum of x_y − x̄ over the trials since the last step."""

    weights: Floats
    curvature: Floats
    slope: Floats

    def after(self, x: Floats, chances: Floats, labels: Ints) -> "Weighing":
        """With these trials counted. `x` is by expert, class and trial."""
        surprises = x - (x * chances).sum(axis=1, keepdims=True)
        curvature = (surprises * chances).reshape(len(x), -1) @ surprises.reshape(len(x), -1).T
        slope = surprises[:, labels, np.arange(len(labels))].sum(axis=1)
        return Weighing(self.weights, self.curvature + curvature, self.slope + slope)

    def stepped(self) -> "Weighing":
        step = np.linalg.solve(self.curvature, self.slope)
        return Weighing(self.weights + step, self.curvature, np.zeros_like(step))


class Blend(Learner):
    """Logistic regression on the experts' scores, fitted by Newton steps.

    The weights w are shared by all classes. With x_c the experts' scores for class c, and y the
    label,

        p = softmax(w·x_c)    x̄ = Σ p_c x_c    H += Σ p_c (x_c − x̄)(x_c − x̄)ᵀ    w += H⁻¹(x_y − x̄)

    which is a Newton step on −log p_y, with the curvature H of all trials so far. g = 2p − 1. The
    steps shrink as H grows, so later trials save theirs up, and take them together.

    The experts are fitted afresh at fixed counts of trials, some 70 times in a pass. In between,
    a label at v adds α·K[:,v] to those that spread labels, where α is the surprise over 1 + noise.
    Of `gp`'s K = Σ Sʲ/(1 + ridge)ʲ⁺¹ only the terms in S and S² are kept, which are quick.
    """

    title = "Blend"
    summary = "weighs links, degrees and features by their record so far; needs no tuning"
    uses_features = True
    revision = 2

    @classmethod
    def effort(cls, trials: int, vertices: int) -> float:
        """Most of the fits come early, so on a large graph the first trials are far the slowest."""
        fits = math.log(1 + trials / GROWTH, 1 + 1 / GROWTH)
        return trials + fits * FIT_IN_TRIALS * vertices

    @cached_property
    def _experts(self) -> Experts:
        return Experts(self.setup)

    @property
    def block_size(self) -> int:
        return BLOCK_SIZE

    def start(self) -> None:
        members, classes = self._experts.members.values(), len(self.setup.classes)
        weights = np.array([expert.first_weight for expert in members])
        self._weighing = Weighing(weights, FIRST_CONFIDENCE * np.eye(len(weights)), 0 * weights)
        self._soft = [expert for expert in members if expert.softness]  # they come first
        self._labels: dict[int, int] = {}
        self._trials, self._fit_due, self._step_due = 0, 1, 1
        self._fitted_after: Weighing | None = None  # so that a step back can reuse the fit
        self._fit = np.zeros((len(members), classes, self.setup.size))
        self._floors = [0.0] * len(self._soft)
        self._recent = np.zeros((self.setup.size, classes))  # the labels since the fit add S·this

    def scores(self) -> Floats:
        added = (self.graph.walk @ self._recent).T.copy()
        scores = self._g(self._chances(self._opinions(self._fit.copy(), added)))
        scores[list(self._labels)] = self.setup.classes.targets(list(self._labels.values()))
        return scores

    def score(self, vertex: int) -> Floats:
        if vertex in self._labels:
            return self.setup.classes.targets(self._labels[vertex])
        added = (self.graph.walk[[vertex]] @ self._recent).T
        return np.array(self._g(self._chances(self._opinions(self._fit[..., [vertex]], added)))[0])

    def held_out_scores(self) -> Floats | None:
        """The experts' scores from the other folds, under the present weights."""
        if len(self._labels) < 2:
            return None
        scores = self._expert_scores(dealt(np.array(list(self._labels.values()))))
        return self._g(self._chances(self._opinions(scores[..., list(self._labels)], 0)))

    def play(self, trials: Trials) -> None:
        while trials:
            count = min(len(trials), self._fit_due - self._trials)
            trials.scores[:count] = np.where(
                trials.asked[:count, None], self._learn(trials[:count]), trials.scores[:count]
            )
            if self._trials == self._fit_due:
                self._weighing = trials.memo[count - 1] = self._weighing.stepped()
                self._fit_afresh()
            trials = trials[count:]

    def restore(self, history: Trials, learnt: int) -> None:
        """It takes up the weights of the last fit, and learns the trials since then again."""
        if not history:
            self.start()
            return
        last_fit = 1
        while self._next_fit(last_fit) <= len(history):
            last_fit = self._next_fit(last_fit)
        if not last_fit <= learnt < len(history):
            before = history[:last_fit]
            self._labels = dict(zip(before.vertex.tolist(), before.label.tolist(), strict=True))
            self._trials, self._weighing = last_fit, before.memo[-1]
            self._fit_afresh()
        for start in range(self._trials, len(history), BLOCK_SIZE):
            self._learn(history[start : start + BLOCK_SIZE])

    def _learn(self, trials: Trials) -> Floats:
        """Trials with no fit between them. Returns each one's g[v] before its label."""
        vertices, labels = trials.vertex, trials.label
        fit = self._fit.take(vertices, axis=2)
        x = self._opinions(fit, self._spread(vertices, labels, fit[0].T).T)  # the first is gp
        chances = np.empty(x.shape[1:])
        is_new = trials.earlier == UNKNOWN  # otherwise the experts only repeat the label they have
        start = 0
        while start < len(trials):
            end = min(len(trials), start + self._step_due - self._trials)
            chances[:, start:end] = self._chances(x[..., start:end])
            new = start + np.flatnonzero(is_new[start:end])
            self._weighing = self._weighing.after(x[..., new], chances[:, new], labels[new])
            self._trials, start = self._trials + end - start, end
            if self._trials == self._step_due:
                self._weighing = self._weighing.stepped()
                self._step_due = _grown(self._trials, STEP_GROWTH)
        self._labels.update(zip(vertices.tolist(), labels.tolist(), strict=True))
        scores = self._g(chances)
        scores[~is_new] = self.setup.classes.targets(trials.earlier[~is_new])
        return scores

    def _spread(self, vertices: Ints, labels: Ints, means: Floats) -> Floats:
        """Add these labels to `_recent`. Returns what the earlier ones added at each's vertex.

        A surprise depends on those before it, so together they solve a triangular system.
        """
        from scipy.linalg import solve_triangular  # listing the learners needs no scipy

        rate = 1 / (1 + NOISE) / (1 + RIDGE) ** 2
        links = self.graph.walk[vertices]
        added: Floats = links @ self._recent
        amounts = rate * (np.eye(len(self.setup.classes))[labels] - means - added)
        if len(vertices) > 1:
            reach = (links[:, vertices] + links @ links.T / (1 + RIDGE)).toarray()
            before = amounts
            amounts = solve_triangular(rate * reach, before, lower=True, unit_diagonal=True)
            added += (before - amounts) / rate
        passed_on = np.repeat(amounts, np.diff(links.indptr), axis=0) * links.data[:, None]
        np.add.at(self._recent, vertices, amounts)
        np.add.at(self._recent, links.indices, passed_on / (1 + RIDGE))
        return added

    def _fit_afresh(self) -> None:
        if self._weighing is not self._fitted_after:
            self._fit, self._fitted_after = self._expert_scores(), self._weighing
            pairs = zip(self._soft, self._fit, strict=False)
            self._floors = [expert.softness * usual_spread(scores) for expert, scores in pairs]
        self._recent = np.zeros_like(self._recent)
        self._fit_due = self._next_fit(self._trials)
        self._step_due = _grown(self._trials, STEP_GROWTH)

    def _next_fit(self, trials: int) -> int:
        return _grown(trials, GROWTH if self.setup.problems < COSTLY_CLASSES else COSTLY_GROWTH)

    def _expert_scores(self, folds: Ints | None = None) -> Floats:
        labels = np.eye(len(self.setup.classes))[list(self._labels.values())]
        return self._experts.scores(np.array(list(self._labels)), labels, folds)

    def _opinions(self, fit: Floats, added: Floats | int) -> Floats:
        """x, by expert, class and vertex, written over `fit`."""
        for scores, expert, floor in zip(fit, self._soft, self._floors, strict=False):
            scores[:] = rescaled(scores + expert.gain * added, floor)
        return fit

    def _chances(self, x: Floats) -> Floats:
        return softmax(np.einsum("e,ecv->cv", self._weighing.weights, x))

    def _g(self, chances: Floats) -> Floats:
        """With a row for each vertex."""
        return (2 * chances[-self.setup.problems :] - 1).T


def _grown(trials: int, growth: int) -> int:
    return trials + 1 + trials // growth


def softmax(logits: Floats) -> Floats:
    odds: Floats = logits - logits.max(axis=0)
    np.exp(np.maximum(odds, FAINTEST, out=odds), out=odds)
    odds /= odds.sum(axis=0)
    return odds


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
    alone: dict[str, Floats]  # each label's chances by the links, features or degrees alone


def blended(
    setup: Setup, vertices: Ints, labels: Ints, fair: bool, by_source: bool = True
) -> Blended:
    """It needs two labels or more. Unless they are a `fair` sample, their record counts less.

    `alone` takes further fits, which are made only if `by_source`.
    """
    experts, folds = Experts(setup, single=True), dealt(labels)
    members = list(experts.members.values())
    x = experts.scores(vertices, np.eye(len(setup.classes))[labels], folds)
    for scores, expert in zip(x, members, strict=True):
        if np.ptp(scores, axis=0).max() < SINGLE_ROUNDING:
            scores[:] = 0  # or rescaling would turn its rounding errors into opinions
        elif expert.softness:
            scores[:] = rescaled(scores, expert.softness * usual_spread(scores))
    # Where one class is nearly all, the logits have to be large, so the penalties are lowered.
    shares = (np.bincount(labels) + 1) / (len(labels) + labels.max() + 1)
    balance = np.clip(2 - 2 * shares @ shares, LEAST_BALANCE, 1)
    fitted = partial(_fitted, balance**2 * (1 if fair else UNFAIR_CAUTION))
    seen = x.take(vertices, axis=2)
    is_large = seen[0].size >= MANY_SCORES
    groups = folds % 2 if is_large else folds

    def held_out(source: str = "") -> Floats:
        used = [at for at, expert in enumerate(members) if source in ("", expert.source)]
        own, logits = seen[used], np.empty(seen.shape[1:], seen.dtype)

        def hold_out(group: int) -> None:
            held, rest = np.flatnonzero(groups == group), np.flatnonzero(groups != group)
            model = fitted([members[at] for at in used], own.take(rest, axis=2), labels[rest])
            logits[:, held] = model(own.take(held, axis=2))

        state = "weighing the experts", None
        share_out(hold_out, np.unique(groups).tolist(), lambda: state, worth_threads=is_large)
        return logits

    logits = fitted(members, seen, labels)(x)
    logits[:, vertices] = held_out()
    sources = dict.fromkeys(expert.source for expert in members if expert.source and by_source)
    alone = {source: softmax(held_out(source)).T for source in sources}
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
    paired = np.flatnonzero([expert.paired for expert in members])
    commonest = np.argsort(-np.bincount(labels, minlength=classes), kind="stable")[:MANY_CLASSES]

    def shared_inputs(x: Floats) -> Floats:
        """What b and M multiply: a row of ones, and the paired experts' scores."""
        pairs = x[np.ix_(paired, commonest)].reshape(-1, x.shape[2])
        return np.vstack([np.ones_like(x[0, :1]), pairs])

    def logits(weights: Floats, x: Floats, inputs: Floats) -> Floats:
        w, matrix = weights[:count], weights[count:]
        weighed = (w @ x.reshape(count, -1)).reshape(classes, -1)
        return np.asarray(weighed + matrix.reshape(classes, -1) @ inputs)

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

    step = max(1, SCORES_AT_ONCE // classes)
    parts = [slice(start, start + step) for start in range(0, len(labels), step)]
    pieces = [(x[..., part].copy(), inputs[:, part].copy(), labels[part]) for part in parts]

    def loss(steps: Floats, first: Floats) -> tuple[float, Floats]:
        report("weighing the experts")
        shift = steps * units
        total, slopes = penalties @ shift**2, 2 * penalties * shift
        weights = (first + shift).astype(x.dtype)
        for own_x, own_inputs, own_labels in pieces:
            truth = own_labels, np.arange(len(own_labels))
            excess = softmax(logits(weights, own_x, own_inputs))
            total -= np.log(excess[truth]).sum(dtype=float)
            excess[truth] -= 1
            slopes[:count] += own_x.reshape(count, -1) @ excess.ravel()
            slopes[count:] += (excess @ own_inputs.T).ravel()
        return total, slopes * units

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
    best = min(fits, key=lambda fit: fit[0])[1].astype(x.dtype)
    return lambda x: logits(best, x, shared_inputs(x))
