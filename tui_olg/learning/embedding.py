"""From the user's features to a few columns F, whose FFᵀ is a kernel that needs no tuning."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import as_part_of, report
from tui_olg.graph.features import Features
from tui_olg.kernel.gaussian_field import Field, normalized_adjacency

if TYPE_CHECKING:
    from scipy import sparse

    from tui_olg.graph.graph import Graph

COMPONENTS, SMOOTH_COMPONENTS = 128, 32
POWER_STEPS = 6
SMOOTHING_RIDGE = 0.25
FULL_AGREEMENT = 0.2
SIGNIFICANT = 4.0  # standard deviations
NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Embedding:
    """Both have a row for each vertex, of about length 1 or less."""

    own: Floats  # the principal components of the vertex's own features
    smooth: Floats  # those on which neighbours agree, spread over the graph


_embeddings: WeakKeyDictionary[Features, Embedding] = WeakKeyDictionary()


def embedding(graph: Graph, features: Features) -> Embedding:
    if features not in _embeddings:
        with as_part_of("embedding the features", 0):
            own = _principal_components(_weighed(features.matrix))
            _embeddings[features] = Embedding(own, _smoothed(graph, own))
    return _embeddings[features]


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


def _weighed(matrix: Floats | sparse.csr_array) -> Floats | sparse.csr_array:
    """Counts are weighed by inverse frequency, in rows of length 1. All else is standardised.

    Counts are told by what they hold, not by how they are stored: no negatives, and mostly zeros.
    """
    from scipy import sparse

    size, width = matrix.shape
    used_by = np.bincount(matrix.nonzero()[1], minlength=width)
    if matrix.min() >= 0 and used_by.sum() < size * width / 2 and width > SMOOTH_COMPONENTS:
        counts = sparse.csr_array(matrix) / (matrix.max() or 1)
        counts = counts @ sparse.diags_array(np.log(size / np.maximum(used_by, 1)))
        lengths = np.sqrt((counts * counts).sum(axis=1))
        return sparse.csr_array(sparse.diags_array(_reciprocals(lengths)) @ counts)
    values = np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=float)
    values = values * _reciprocals(np.abs(values).max(axis=0))  # so that no square overflows
    deviations = values.std(axis=0)
    deviations[deviations < NEGLIGIBLE**1.5] = 0
    return np.asarray((values - values.mean(axis=0)) * _reciprocals(deviations))


def _principal_components(matrix: Floats | sparse.csr_array) -> Floats:
    """By subspace iteration (Halko, Martinsson and Tropp, 2011), which keeps a matrix sparse."""
    means = np.asarray(matrix.mean(axis=0))
    if len(means) <= COMPONENTS:
        axes = np.eye(len(means))
    else:
        # Recordings depend on this draw, and numpy promises never to change RandomState's.
        axes = np.random.RandomState(0).standard_normal((len(means), COMPONENTS))
        for _ in range(POWER_STEPS):
            report("finding principal components")
            axes = np.linalg.qr(matrix.T @ (matrix @ axes - means @ axes)).Q
    components = matrix @ axes - means @ axes
    variances, rotation = np.linalg.eigh(components.T @ components / len(components))
    kept = np.flatnonzero(variances > NEGLIGIBLE * variances[-1])[::-1]
    return np.asarray(components @ rotation[:, kept] / np.sqrt(variances[kept].sum() or 1))


def _smoothed(graph: Graph, own: Floats) -> Floats:
    """The directions in which neighbours agree, weighed by how much, and spread over the graph.

    A column f's agreement is fᵀSf / fᵀf. The best of r random columns reaches about
    2√r·‖S‖/n, and only what lies beyond that counts, so useless features come to nothing.
    """
    walk = normalized_adjacency(graph).copy()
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
    return np.asarray(strength * spread * _reciprocals(lengths))


def _reciprocals(values: Floats) -> Floats:
    return np.asarray(np.divide(1, values, out=np.zeros(values.shape), where=values > 1e-300))
