"""Positions for drawing a whole graph."""

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats
from tui_olg.base.progress import report
from tui_olg.graph.distances import hops_from
from tui_olg.graph.graph import Graph
from tui_olg.graph.stress import stress_layout, upright

LARGEST_BY_STRESS = 400  # vertices
MOST_PIVOTS, PIVOT_WORK = 50, 100_000_000  # searches, and the edges that they may scan
SMOOTHING_PASSES = 6
MOST_WITHIN_AN_EDGE = 300  # vertices. Cora has about 45, and Pubmed 400
MEAN_DISTANCE = 0.52  # between two points of the unit square


def layout(graph: Graph) -> Floats:
    """A point in the unit square for each vertex. Small components line the bottom edge."""
    main = np.flatnonzero(graph.components == 0)
    adjacency = graph.adjacency if len(main) == len(graph) else graph.adjacency[main][:, main]
    points = np.zeros((len(graph), 2))
    points[main] = _fitted(_connected_layout(adjacency))
    if len(others := np.flatnonzero(graph.components)):
        others = others[np.argsort(graph.components[others], kind="stable")]
        along = np.arange(len(others)) + 2 * graph.components[others]
        points[others, 0] = (along - along[0]) / max(1, np.ptp(along))
        points[others, 1] = 1.08 + 0.05 * (np.arange(len(others)) % 2)
    return _fitted(points)


def is_legible(graph: Graph, points: Floats) -> bool:
    """Whether being near in the picture says anything of being linked.

    It does not if a crowd of other vertices lies as close to a vertex as its neighbours do.
    """
    lower, upper, _ = graph.edges
    if not len(lower):
        return True
    mean_length = np.linalg.norm(points[lower] - points[upper], axis=1).mean()
    return bool(len(graph) * (mean_length / MEAN_DISTANCE) ** 2 <= MOST_WITHIN_AN_EDGE)


def _connected_layout(adjacency: sparse.csr_array) -> Floats:
    size = adjacency.shape[0]
    if size <= LARGEST_BY_STRESS:
        return stress_layout(np.array([hops_from(adjacency, source) for source in range(size)]))
    points = _pivot_scaling(adjacency)
    # Hop counts are coarse in a small world. Averaging over neighbours gathers each community.
    for _ in range(SMOOTHING_PASSES):
        points = (points + adjacency @ points / adjacency.sum(axis=1)[:, None]) / 2
    return _evened(upright(points))


def _pivot_scaling(adjacency: sparse.csr_array) -> Floats:
    """Pivot MDS (Brandes and Pich, 2006), with pivots drawn at random so that tails do not lead."""
    count = int(np.clip(PIVOT_WORK // adjacency.nnz, 12, MOST_PIVOTS))
    squares = np.empty((count, adjacency.shape[0]))
    pivots = np.random.default_rng(0).choice(adjacency.shape[0], count, replace=False)
    for row, pivot in enumerate(pivots.tolist()):
        report("laying out", row / count)
        squares[row] = hops_from(adjacency, pivot) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    _, directions = np.linalg.eigh(squares @ squares.T)
    return np.asarray(squares.T @ directions[:, -2:])


def _evened(points: Floats) -> Floats:
    """Pull outliers in, by moving each coordinate most of the way to its rank."""
    ranks = np.column_stack([np.searchsorted(np.sort(axis), axis) for axis in points.T])
    return 0.3 * _fitted(points) + 0.7 * _fitted(ranks.astype(float))


def _fitted(points: Floats) -> Floats:
    """Stretched to the unit square, unless that would only magnify a line's wobble."""
    spans = np.ptp(points, axis=0)
    middle = points.min(axis=0) + spans / 2
    return np.asarray(0.5 + (points - middle) / np.maximum(spans, spans.max() / 4 + 1e-12))
