"""Ridge regression of the labels on what is known of each vertex: its features and degrees."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import DTypeLike

from tui_olg.base.arrays import Floats, Ints
from tui_olg.graph.features import FEW_COLUMNS, Features, Table, standardized, unit_rows
from tui_olg.kernel.gaussian_field import solve

if TYPE_CHECKING:
    from scipy import sparse

    from tui_olg.graph.graph import Graph

DEGREE_WAVES, FEATURE_WAVES, MOST_WAVE_ENTRIES = 128, 1024, 50_000_000
PENALTIES = np.logspace(-1.5, 2, 8)  # in units of a row's mean squared length
PENALTY_SAMPLE, TOLERANCE = 600, 1e-3


def regression_tables(
    graph: Graph, mean: sparse.csr_array, features: Features | None, precision: DTypeLike
) -> dict[str, Table]:
    """By expert, each with a row for each vertex. `mean` takes the mean over the neighbours."""
    from scipy import sparse

    degree = np.log1p(graph.degrees / graph.mean_weight)
    shape = np.column_stack([degree, mean @ degree, mean @ degree**2, mean @ (mean @ degree)])
    tables: dict[str, Table] = {"degrees": _waves(shape, DEGREE_WAVES, 1)}
    own = features.scaled if features else None
    if isinstance(own, np.ndarray):
        tables |= {"features": own, "neighbours' features": mean @ own}
        if own.shape[1] <= FEW_COLUMNS:
            columns = np.hstack([own, mean @ own, mean @ (mean @ own), shape])
            tables["curved features"] = _waves(columns, FEATURE_WAVES, 0.7)
    elif features and own is not None:
        tables |= {"features": own, "neighbours' features": unit_rows(mean @ own)}
        tables["raw counts"] = sparse.csr_array(features.matrix / (features.matrix.max() or 1))
    return {name: cast("Table", table.astype(precision)) for name, table in tables.items()}


def _waves(columns: Floats, count: int, frequency: float) -> Floats:
    """Random Fourier features (Rahimi and Recht, 2007): a Gaussian kernel on these columns."""
    size, width = columns.shape
    count = min(count, max(FEW_COLUMNS, MOST_WAVE_ENTRIES // size))
    random = np.random.RandomState(0)  # numpy promises never to change its draws
    directions = random.standard_normal((width, count)) * frequency / np.sqrt(width)
    phases = random.uniform(0, 2 * np.pi, count)
    return np.asarray(np.cos(standardized(columns) @ directions + phases))


def best_penalty(table: Table, vertices: Ints, labels: Floats) -> float:
    """The one with the least leave-one-out error on a sample. Infinite if the rows are all alike.

    If H is the hat matrix, row i's residual when it is left out is (y − Hy)ᵢ / (1 − Hᵢᵢ).
    """
    sample = slice(None, None, 1 + len(vertices) // PENALTY_SAMPLE)
    rows, targets = table[vertices[sample]].astype(float), labels[sample] - labels[sample].mean(0)
    products = rows @ rows.T
    products = products if isinstance(products, np.ndarray) else products.toarray()
    gram = products - products.mean(axis=0) - products.mean(axis=1)[:, None] + products.mean()
    if gram.trace() <= 1e-6 * products.trace():
        return np.inf
    values, vectors = np.linalg.eigh(gram)

    def error(penalty: float) -> float:
        kept = values / (values + penalty)
        residuals = targets - vectors @ (kept[:, None] * (vectors.T @ targets))
        leverages = 1 / len(gram) + vectors**2 @ kept
        return float(((residuals / (1 - leverages[:, None])) ** 2).sum())

    penalties = PENALTIES * gram.trace() / len(gram)
    errors = np.array([error(penalty) for penalty in penalties])
    return float(penalties[errors <= errors.min() * (1 + 1e-9)][-1])


def ridge_regression(table: Table, vertices: Ints, labels: Floats, penalty: float) -> Floats:
    """At every vertex, less the labels' mean. A wide table is solved by conjugate gradients."""
    if penalty == np.inf:
        return np.zeros((table.shape[0], labels.shape[1]))
    rows = table[vertices]
    centre = rows.mean(axis=0)
    sides = rows.T @ (labels - labels.mean(axis=0)).astype(table.dtype)

    def product(block: Floats) -> Floats:
        return np.asarray(rows.T @ (rows @ block - centre @ block) + penalty * block)

    if isinstance(rows, np.ndarray) and len(centre) <= min(len(rows), FEATURE_WAVES):
        rows -= centre
        weights = np.linalg.solve(rows.T @ rows + penalty * np.eye(len(centre)), sides)
    else:
        weights = solve(product, sides, TOLERANCE, table.dtype)
    return np.asarray(table @ weights.astype(table.dtype) - centre @ weights)
