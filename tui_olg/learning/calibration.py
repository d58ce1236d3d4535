"""From scores to chances that match how often held-out labels are predicted right.

Chances have a row for each vertex.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.learning.learners.blend import FOLDS, dealt, rescaled, softmax, usual_spread
from tui_olg.learning.prediction_rule import TIE, by_class

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph

SLIPS = 0.05  # the share of labels that is taken to be wrong, before looking at them
# These were fitted once, on the tuning graphs that docs/experiments.md names.
USUAL_SHARPNESS, SHARPNESS_POWER, SHARPNESS_CONFIDENCE = 1.5, 0.15, 5.0  # the prior on τ
PICKED_FLATNESS, SOFTNESS = 0.8, 0.3  # of τ at a picked vertex; of the usual spread, as a floor
AGREEMENT_WEIGHT, DEGREE_WEIGHT = 1.2, 0.2  # see `reordered`
FOLD_SENSITIVITY = 2  # see `fold_allowance`
OWN_CHECKS, FLATTEST, SHARPEST = 6, 0.05, 2  # see `anchoring_power`


def softened(scores: Floats, vertices: Ints, labels: Ints, picked: Mask) -> Floats:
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
        chances = with_slips(softmax(np.exp(log_sharpness) * seen).T)
        of_labels = -np.log(chances[np.arange(len(labels)), labels]).sum()
        return float(of_labels + SHARPNESS_CONFIDENCE * (log_sharpness - expected) ** 2)

    return softmax(np.exp(minimize_scalar(surprise, bounds=(-5, 3)).x) * x).T


def with_slips(chances: Floats) -> Floats:
    """The chances of each label, where a share SLIPS of the labels is drawn at random."""
    return np.asarray((1 - SLIPS) * chances + SLIPS / chances.shape[1])


def reordered(graph: Graph, chances: Floats, predicted: Ints, among: Mask) -> Floats:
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


def normalised(odds: Floats) -> Floats:
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def fold_allowance(labels: Ints, classes: int) -> Floats:
    """Factors on each label's held-out chances, which undo the luck of the sample's shares.

    Folds that are dealt class by class all have those shares, so a class that happens to be common
    among the labels seems easy to find. Folds drawn at random would leave the other classes more
    labels, and a label's own class fewer. The odds go with about the square of those numbers.
    """
    own, folds = np.eye(classes, dtype=np.float32)[labels], dealt(labels)
    counts = own.sum(axis=0)
    taught = (counts - np.eye(FOLDS)[folds].T @ own)[folds]
    at_random = (counts - own) * taught.sum(axis=1, keepdims=True) / (len(labels) - 1)
    return np.asarray(((at_random + 1) / (taught + 1)) ** FOLD_SENSITIVITY)


def anchoring_power(chances: Floats, guesses: Ints, accuracy: float, checks: int) -> float:
    """The power of the chances that brings the guesses' mean probability to the accuracy.

    That is noisy while the checks are few, so OWN_CHECKS more are taken to have gone as the chances
    expect, and one as a blind guess would.
    """
    from scipy.optimize import brentq

    def sureness(power: float) -> float:
        return float(normalised(chances**power)[np.arange(len(guesses)), guesses].mean())

    lowest, highest = sorted(map(sureness, (FLATTEST, SHARPEST)))
    if highest - lowest < TIE:
        return 1.0
    right = checks * accuracy + OWN_CHECKS * sureness(1) + 1 / chances.shape[1]
    wanted = np.clip(right / (checks + OWN_CHECKS + 1), lowest, highest)
    return float(brentq(lambda power: sureness(power) - wanted, FLATTEST, SHARPEST, xtol=1e-4))
