"""Weighing the experts by their held-out record: `blend`, fitted to all the labels at once.

Classes run along the first axis of scores and chances, where numpy is quick.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import report
from tui_olg.learning.learners.blend.experts import Expert, Experts
from tui_olg.learning.prediction_rule import TIE

if TYPE_CHECKING:
    from tui_olg.learning.learners.learner import Setup

FOLDS = 8
WEIGHT_PENALTY, INTERCEPT_PENALTY, PAIR_PENALTY = 3, 1, 30
UNFAIR_CAUTION = 4  # times the penalties, where the labels are no fair sample
LEAST_BALANCE = 0.17
MANY_CLASSES, MOST_FITTED_LABELS, MOST_FITTED_SCORES = 16, 50_000, 2_500_000
FEATURES_ALONE = 2.0  # the log-odds, before any label is seen, against the links being useless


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
    # Where one class is nearly all, the labels say less and the logits have further to go.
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
    truth = np.arange(classes)[:, None] == labels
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

    # Holding a fold out lowers its own classes' shares. A negative weight would read them off.
    never_negative = np.pad([not expert.source for expert in members], (0, len(units) - count))

    def loss(steps: Floats, first: Floats) -> tuple[float, Floats]:
        shift = steps * units
        chances = softmax(logits(first + shift, x, inputs))
        surprise = -np.log((chances * truth).sum(axis=0) + 1e-30).sum(dtype=float)
        excess = chances - truth
        slopes = np.concatenate([np.tensordot(x, excess, 2), (excess @ inputs.T).ravel()])
        return surprise + penalties @ shift**2, (slopes + 2 * penalties * shift) * units

    def fit_from(weights: list[float], handicap: float = 0) -> tuple[float, Floats]:
        first = np.pad(weights, (0, len(units) - count))
        bounds = Bounds(np.where(never_negative, -first / units, -np.inf))
        found = minimize(loss, 0 * units, (first,), "L-BFGS-B", True, bounds=bounds, tol=1e-5)
        return found.fun + handicap, first + found.x * units

    fits = [fit_from([expert.first_weight for expert in members])]
    if {"links", "features"} <= {expert.source for expert in members}:
        weights = [2 * expert.first_weight * (expert.source == "features") for expert in members]
        fits.append(fit_from(weights, FEATURES_ALONE))
    best = min(fits, key=lambda fit: fit[0])[1]
    return lambda x: logits(best, x, shared_inputs(x))
