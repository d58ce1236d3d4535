"""From scores to probabilities: held-out labels set their level, and neighbours their order."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.learning.prediction_rule import TIE
from tui_olg.learning.softmax import by_class, rescaled, softmax

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph

SLIPS = 0.05  # the share of labels that is taken to be wrong, before looking at them
# These were fitted once, on the tuning graphs that docs/experiments.md names.
USUAL_SHARPNESS, SHARPNESS_POWER, SHARPNESS_CONFIDENCE = 1.5, 0.15, 5.0
PICKED_FLATNESS = 0.8
SPREAD_MULTIPLE = 3.0
AGREEMENT_WEIGHT, DEGREE_WEIGHT = 1.2, 0.2


def calibrated(scores: Floats, vertices: Ints, labels: Ints, picked: Mask) -> Floats:
    """softmax(τ·x), a row a vertex. x is the rescaled scores, which are held out at `vertices`.

    τ is the likeliest given the labels, of which a share SLIPS may be wrong, under a log-normal
    prior that decides while they are few. A strategy picks the vertices that are hardest to
    tell from the rest, so at those that were `picked` τ is taken to be smaller.
    """
    from scipy.optimize import minimize_scalar

    opinions = by_class(scores.T)
    spreads = np.ptp(opinions, axis=0)
    usual_spread = np.median(spreads[spreads > TIE]) if spreads.max() > TIE else 0.0
    x = rescaled(opinions, SPREAD_MULTIPLE * usual_spread)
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


def given_labels(chances: Floats, labels: Ints) -> Floats:
    """The chances of each class once these labels are seen, by Bayes' rule."""
    joint = chances * with_slips(np.eye(chances.shape[1]))[labels]
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def reordered(graph: Graph, chances: Floats, predicted: Ints, among: Mask) -> Floats:
    """Make a prediction surer where the vertices around it agree, keeping the mean over `among`.

    A vertex beside one label looks sure by its own scores. Its log-odds are therefore replaced
    by those of its class two lazy steps away, plus a little for many neighbours. The other
    classes share the rest as before, and none overtakes the predicted one.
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
