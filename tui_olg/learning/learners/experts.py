"""The experts of `blend`. Each scores every vertex from the labels, on an assumption of its own.

Below, S = D^-½ A D^-½ and W = D⁻¹A. `labels` are one-hot rows, and Y is those, with 0 elsewhere.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np
from numpy.typing import DTypeLike

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.progress import as_part_of
from tui_olg.graph.features import (
    FEW_COLUMNS,
    Features,
    Table,
    reciprocals,
    standardized,
    unit_rows,
)
from tui_olg.kernel.gaussian_field import NOISE, Field, solve
from tui_olg.learning.prediction_rule import TIE

if TYPE_CHECKING:
    from scipy import sparse

    from tui_olg.graph.graph import Graph
    from tui_olg.learning.learners.learner import Setup

ROUGH = 1e-3  # the solver's tolerance
REGRESSION_SCALE, COUNT_SCALE = 5, 2  # these bring scores to about the size of log-odds
DEGREE_WAVES, FEATURE_WAVES, MOST_WAVE_ENTRIES = 128, 1024, 50_000_000  # see `_waves`
PENALTIES = np.logspace(-1.5, 2, 8)  # in units of a row's mean squared length
PENALTY_SAMPLE = 600  # the most labels on which a penalty is chosen
DEEP = 25  # hops from the hub; on a deeper graph, `gp` can fade out between the labels
FAINT = 1e-6
EVERYWHERE = slice(None)


class Expert(NamedTuple):
    source: str = ""  # links, features or degrees, if it uses only one of them
    first_weight: float = 0
    softness: float = 0  # if set, its scores are rescaled at each vertex
    paired: bool = False  # whether its score for one class may count for another
    gain: float = 0  # online, how much the labels since the last fit add to it


GRAPH_EXPERTS = {
    "gp": Expert("", 0.9, softness=0.4, gain=2),
    "gp, however faint": Expert("", 0.9, softness=1e-12, gain=2),
    "contrast": Expert("links", 0.6, softness=0.5, paired=True, gain=2),
    "two-hop": Expert("links", softness=0.5),
    "neighbourhood": Expert("links", 0.5, softness=0.5, gain=3),
    "neighbours": Expert("links", paired=True),
    "second neighbours": Expert("links", paired=True),
}
REGRESSION_EXPERTS = {
    "degrees": Expert("degrees"),
    "features": Expert("features", 0.25),
    "raw counts": Expert("features", 0.25),
    "neighbours' features": Expert("features"),
    "curved features": Expert("features"),
}


class Experts:
    """Those that a graph and its features allow. `single` precision is quicker, but breaks ties."""

    def __init__(self, setup: Setup, single: bool = False) -> None:
        from scipy import sparse

        from tui_olg.kernel.spreading import Spreader

        self._setup, self._single = setup, single
        self._precision = np.float32 if single else np.float64
        graph = setup.graph
        mean = sparse.diags_array(reciprocals(graph.degrees)) @ graph.adjacency
        self._mean = mean.astype(self._precision)
        self._spreader = Spreader(graph, self._precision)
        self._tables = regression_tables(graph, mean, setup.features, self._precision)
        self.members = GRAPH_EXPERTS | {name: REGRESSION_EXPERTS[name] for name in self._tables}

    def scores(self, vertices: Ints, labels: Floats, folds: Ints | None = None) -> Floats:
        """By expert, class and vertex. With `folds`, a label's scores come from the other folds."""
        penalties = [best_penalty(table, vertices, labels) for table in self._tables.values()]
        scores = np.empty((len(self.members), labels.shape[1], self._setup.size), self._precision)
        labels = labels.astype(self._precision)
        for place, own in enumerate(self._fit(vertices, labels, penalties, EVERYWHERE)):
            scores[place] = own
        if folds is not None:
            for fold in np.unique(folds):
                with as_part_of("holding labels out", fold / (folds.max() + 1)):
                    held, rest = np.sort(vertices[folds == fold]), folds != fold
                    fit = self._fit(vertices[rest], labels[rest], penalties, held)
                    for place, own in enumerate(fit):
                        scores[place][:, held] = own
        return scores

    def _fit(
        self, vertices: Ints, labels: Floats, penalties: list[float], at: Ints | slice
    ) -> Iterator[Floats]:
        """Each member's scores in turn, `at` some vertices, with a row for each class.

        `contrast` is `gp` without features, less all that the classes' shares would give, and
        `two-hop` is that by walks of even length. The neighbours and second neighbours are WY and
        W²Y.
        """
        graph, smooth, spreader = self._setup.graph, self._setup.smooth_features, self._spreader
        known = np.zeros((len(graph), labels.shape[1]), self._precision)
        known[vertices] = labels
        roots = graph.root_degrees[vertices].astype(labels.dtype)
        reach = roots @ labels / roots.sum()
        shares = (labels.sum(axis=0) + 1) / sum(labels.shape)

        def centred(means: Floats, beta: float = 1) -> Floats:
            return np.asarray(means - np.outer(beta * reach, means.sum(axis=0)))

        def balanced(spread: Callable[..., Floats], centre: Floats) -> Floats:
            """The classes' scores add up to 0, so the commonest one's need no solve."""
            values, commonest = labels - centre, shares.argmax()
            values[:, commonest] = 0
            found = spread(vertices, values, at)
            found[commonest] = -found.sum(axis=0)
            return found

        plain = with_features = spreader.means(vertices, labels, at)
        if smooth is not None and smooth.size:
            field, tolerance = Field(graph.walk, vertices, smooth), spreader.tolerance(len(labels))
            with_features = field.times(known / NOISE, tolerance, self._single)[at].T
        yield (gp := centred(with_features, 1 - shares @ shares))
        yield _carried_on(gp, graph, known, at) if spreader.depth > DEEP else gp
        yield centred(plain)
        yield balanced(spreader.even_means, reach)
        yield balanced(spreader.neighbourhood, labels.mean(axis=0))
        neighbours = COUNT_SCALE * (self._mean @ known)
        yield neighbours[at].T
        yield (_rows(self._mean, at) @ neighbours).T
        for table, penalty in zip(self._tables.values(), penalties, strict=True):
            yield REGRESSION_SCALE * ridge_regression(table, vertices, labels, penalty, at).T


def _carried_on(scores: Floats, graph: Graph, known: Floats, at: Ints | slice) -> Floats:
    """Where the scores have faded to nothing, a faint one for the class of the nearest label."""
    from scipy.sparse.csgraph import dijkstra

    if not (faded := np.ptp(scores, axis=0) <= TIE).any():
        return scores
    labelled = np.flatnonzero(known.any(axis=1))
    *_, nearest = dijkstra(
        graph.adjacency, indices=labelled, return_predecessors=True, unweighted=True, min_only=True
    )
    faint = FAINT * known[np.maximum(nearest[at], 0)].T
    return np.where(faded & (nearest[at] >= 0), faint, scores)


def _rows(table: Table, at: Ints | slice) -> Table:
    """Slicing a sparse table would copy it."""
    return table if at is EVERYWHERE else table[at]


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
        around = mean @ own
        tables |= {"features": own, "neighbours' features": around}
        if own.shape[1] <= FEW_COLUMNS:
            columns = np.hstack([own, around, mean @ around, shape])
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
    squared_lengths = float((rows * rows).sum())
    values, vectors = _principal_axes(rows)
    if values.sum() <= 1e-6 * squared_lengths:
        return np.inf
    loadings, squares = vectors.T @ targets, vectors**2

    def error(penalty: float) -> float:
        kept = values / (values + penalty)
        residuals = targets - vectors @ (kept[:, None] * loadings)
        leverages = 1 / len(targets) + squares @ kept
        return float(((residuals / (1 - leverages[:, None])) ** 2).sum())

    penalties = PENALTIES * values.sum() / len(targets)
    errors = np.array([error(penalty) for penalty in penalties])
    return float(penalties[errors <= errors.min() * (1 + 1e-9)][-1])


def _principal_axes(rows: Table) -> tuple[Floats, Floats]:
    """XXᵀ's eigenvalues and eigenvectors, for the centred rows X, perhaps without the zeros."""
    if isinstance(rows, np.ndarray) and rows.shape[1] < len(rows):
        centred = rows - rows.mean(axis=0)
        values, directions = np.linalg.eigh(centred.T @ centred)
        clear = values > 1e-12 * values[-1]
        return values[clear], centred @ (directions[:, clear] / np.sqrt(values[clear]))
    products = rows @ rows.T
    products = products if isinstance(products, np.ndarray) else products.toarray()
    gram = products - products.mean(axis=0) - products.mean(axis=1)[:, None] + products.mean()
    return np.linalg.eigh(gram)


def ridge_regression(
    table: Table, vertices: Ints, labels: Floats, penalty: float, at: Ints | slice = EVERYWHERE
) -> Floats:
    """At some vertices, less the labels' mean. A wide table is solved by conjugate gradients."""
    wanted = _rows(table, at)
    if penalty == np.inf:
        return np.zeros((wanted.shape[0], labels.shape[1]))
    rows = table[vertices]
    centre = rows.mean(axis=0)
    sides = rows.T @ (labels - labels.mean(axis=0)).astype(table.dtype)

    def product(block: Floats) -> Floats:
        return np.asarray(rows.T @ (rows @ block - centre @ block) + penalty * block)

    if isinstance(rows, np.ndarray) and len(centre) <= min(len(rows), FEATURE_WAVES):
        rows -= centre
        weights = np.linalg.solve(rows.T @ rows + penalty * np.eye(len(centre)), sides)
    else:
        weights = solve(product, sides, ROUGH, table.dtype)
    weights = weights.astype(table.dtype)
    return np.asarray(wanted @ weights - centre @ weights)
