"""From the user's features to a few columns F, whose FFᵀ is a kernel that needs no tuning."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.graph.features import reciprocals
from tui_olg.kernel.gaussian_field import Field, normalized_adjacency

if TYPE_CHECKING:
    from tui_olg.graph.graph import Graph

SMOOTH_COMPONENTS, SMOOTHING_RIDGE = 32, 0.25
FULL_AGREEMENT = 0.2
SIGNIFICANT = 4.0  # standard deviations


def smoothed(graph: Graph, own: Floats) -> Floats:
    """The directions in which neighbours agree, weighed by how much, and spread over the graph.

    A column f's agreement is fᵀSf / fᵀf. The best of r random columns reaches about
    2√r·‖S‖/n, and only what lies beyond that counts, so useless features come to nothing.
    """
    walk = normalized_adjacency(graph)
    walk.data[walk.indptr[:-1][graph.degrees == 0]] = 0  # agreeing with oneself does not count
    products, rotation = np.linalg.eigh(own.T @ (walk @ own))
    directions = own @ rotation
    by_chance = (2 * np.sqrt(own.shape[1]) + 2) * np.linalg.norm(walk.data) / len(graph)
    agreement = products / (directions**2).sum(axis=0) - by_chance
    kept = np.flatnonzero(agreement > 0)[-SMOOTH_COMPONENTS:]
    smoother = Field(normalized_adjacency(graph), ridge=SMOOTHING_RIDGE)
    spread = smoother.times(directions[:, kept] * agreement[kept])
    lengths = np.linalg.norm(spread, axis=1, keepdims=True)
    lengths = np.hypot(lengths, 0.25 * lengths.mean())  # a row near zero stays short
    strength = min(1, agreement.max(initial=0) / FULL_AGREEMENT)
    return np.asarray(strength * spread * reciprocals(lengths))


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
