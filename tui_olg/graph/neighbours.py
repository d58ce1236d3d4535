"""The k-nearest-neighbour graph of a table of features."""

from collections.abc import Iterator

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.errors import InputError
from tui_olg.base.progress import report
from tui_olg.graph.generators import components, simple

BATCH_ENTRIES = 4_000_000


def nearest_neighbours(features: Floats, k: int, connect: bool = False) -> Ints:
    """An edge wherever either row is among the other's k nearest; the earlier row wins a tie.

    `connect` then adds each smaller component's shortest link out, until one component is left.
    """
    size = len(features)
    if k >= size:
        raise InputError(f"--k has to be below the number of rows, which is {size:,}")
    rows = np.arange(size)
    found = _nearest_outside(features, rows, rows, k)
    edges = np.array([(row, other) for row, others, _ in found for other in others])
    while connect and (groups := components(edges, size)).any():
        shortest: dict[int, tuple[float, int, int]] = {}
        apart = rows[groups != np.bincount(groups).argmax()]
        for row, others, distance in _nearest_outside(features, apart, groups, 1):
            link = distance, row, int(others[0])
            shortest[groups[row]] = min(link, shortest.get(groups[row], link))
        edges = np.vstack([edges, [link[1:] for link in shortest.values()]])
    return simple(edges)


def _nearest_outside(
    features: Floats, rows: Ints, groups: Ints, k: int
) -> Iterator[tuple[int, Ints, float]]:
    """For each row: its k nearest in other groups, and the squared distance to the first."""
    centred = features - features.mean(axis=0)
    lengths_sq = (centred**2).sum(axis=1)
    slack = 1e-12 * lengths_sq.max()
    width = max(1, BATCH_ENTRIES // len(features))
    for start in range(0, len(rows), width):
        report("finding neighbours", start / len(rows))
        batch = rows[start : start + width]
        # A matrix product is quick but rounds, so it only draws up the shortlist.
        rough = lengths_sq - 2 * centred[batch] @ centred.T
        rough[groups[batch, None] == groups] = np.inf
        cutoffs = np.partition(rough, k - 1, axis=1)[:, k - 1] + slack
        for row, near in zip(batch.tolist(), rough <= cutoffs[:, None], strict=True):
            shortlist = np.flatnonzero(near)
            exact = ((features[shortlist] - features[row]) ** 2).sum(axis=1)
            yield row, shortlist[np.argsort(exact, kind="stable")[:k]], float(exact.min())
