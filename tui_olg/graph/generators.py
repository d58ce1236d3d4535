"""Graphs made from a seed, with labels, or from the nearest neighbours in a table of features.

Vertices are numbered from 0.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.errors import InputError
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Flag
from tui_olg.base.progress import interruptibly, report
from tui_olg.base.threads import share_out

ATTEMPTS = 1000  # at drawing a connected graph
BYTES_PER_EDGE = 400
BATCH_ENTRIES = 4_000_000
# A KD-tree is 20 times as quick on 30,000 rows of 3 columns. With many, it visits most rows.
MOST_TREE_COLUMNS = 10
SWAMPING = 10  # times the median column's standard deviation


class Made(NamedTuple):
    """`edges` has a row for each edge."""

    edges: Ints
    labels: Ints


def _check_size(edges: float) -> None:
    require_memory(BYTES_PER_EDGE * edges, "making a graph of this size", "make a smaller one")


def grid(rows: int, columns: int) -> Made:
    """The left half against the right."""
    _check_size(2 * rows * columns)
    cells = np.arange(rows * columns).reshape(rows, columns)
    across = np.column_stack([cells[:, :-1].ravel(), cells[:, 1:].ravel()])
    down = np.column_stack([cells[:-1].ravel(), cells[1:].ravel()])
    return Made(
        simple(np.vstack([across, down])), (cells % columns >= columns / 2).ravel().astype(int)
    )


def path(size: int) -> Made:
    return grid(1, size)


def barbell(size: int, bridge: int) -> Made:
    """Two cliques of `size`, joined by a path through `bridge` more vertices."""
    _check_size(size**2 + bridge)
    clique = np.array(list(combinations(range(size), 2)))
    link = path(bridge + 2).edges + size - 1
    total = 2 * size + bridge
    edges = simple(np.vstack([clique, link, clique + size + bridge]))
    return Made(edges, (np.arange(total) >= total / 2).astype(int))


def k_out(size: int, k: int, levels: int, random: np.random.Generator) -> Ints:
    """Each of `size` parts joins k others at random. A part is a vertex, or one level's graph."""
    if k >= size:
        raise InputError(Flag("k"), " has to be below ", Flag("size"), f", which is {size}")
    _check_size(k * float(size) ** levels)
    for _ in range(ATTEMPTS):
        choices = np.array([random.choice(size - 1, k, replace=False) for _ in range(size)])
        choosers = np.arange(size).repeat(k)
        links = simple(np.column_stack([choosers, (choosers + 1 + choices.ravel()) % size]))
        if not components(links, size).any():
            break
    else:
        raise InputError(f"no connected graph came of {ATTEMPTS:,} draws; raise ", Flag("k"))
    if levels == 1:
        return links
    members = size ** (levels - 1)
    parts = [k_out(size, k, levels - 1, random) + part * members for part in range(size)]
    return simple(np.vstack([*parts, links * members + random.integers(members, size=links.shape)]))


def noisy_diffusion(edges: Ints, classes: int, flipped: float, random: np.random.Generator) -> Ints:
    """One seed a class spreads along random edges; then a share of the labels is changed."""
    size = int(edges.max()) + 1
    if classes > size:
        raise InputError(Flag("classes"), f" cannot exceed the {size:,} vertices")
    # Taking a random edge out of the labelled set each time is a race with exponential delays.
    delays = sparse.csr_array((random.exponential(size=len(edges)), tuple(edges.T)), (size, size))
    seeds = random.choice(size, classes, replace=False)
    labels = csgraph.dijkstra(delays, directed=False, indices=seeds).argmin(axis=0)
    noisy = random.choice(size, round(flipped * size), replace=False)
    labels[noisy] = (labels[noisy] + random.integers(1, classes, len(noisy))) % classes
    return np.asarray(labels)


def simple(edges: Ints) -> Ints:
    """Each pair once, lower end first, in order."""
    ends = np.sort(edges, axis=1).astype(np.int64)
    size = int(ends.max()) + 1
    return np.column_stack(np.divmod(np.unique(ends[:, 0] * size + ends[:, 1]), size))


def components(edges: Ints, size: int) -> Ints:
    pattern = sparse.csr_array((np.ones(len(edges)), tuple(edges.T)), (size, size))
    return csgraph.connected_components(pattern, directed=False)[1]


def directions(features: Floats) -> Floats:
    """Unit rows, whose Euclidean neighbours are those by cosine: ‖u − v‖² = 2 − 2 cos(u, v).

    A row of zeros gets a direction of its own, at cosine 0 from all others.
    """
    lengths = np.linalg.norm(features, axis=1, keepdims=True)
    return np.hstack([features / np.where(lengths > 0, lengths, 1), lengths == 0])


def swamping_column(features: Floats) -> tuple[int, float] | None:
    """A column whose scale dwarfs the usual one, and its share of the squared distances."""
    variances = features.var(axis=0)
    widest = int(variances.argmax())
    others = np.delete(variances, widest)
    if not others.any():
        return None
    share = float(variances[widest] / variances.sum())
    dwarfs = variances[widest] > SWAMPING**2 * np.median(others[others > 0])
    return (widest, share) if dwarfs and share > 0.5 else None


def nearest_neighbours(features: Floats, k: int, connect: bool = False) -> Ints:
    """An edge wherever either row is among the other's k nearest; the earlier row wins a tie.

    `connect` then adds each smaller component's shortest link out, until one component is left.
    """
    size = len(features)
    if k >= size:
        raise InputError(Flag("k"), f" has to be below the number of rows, which is {size:,}")
    rows = np.arange(size)
    if features.shape[1] <= MOST_TREE_COLUMNS:
        nearest = _nearest_by_tree(features, k)
    else:
        nearest = np.array([others for _, others, _ in _nearest_outside(features, rows, rows, k)])
    edges = np.column_stack([rows.repeat(k), nearest.ravel()])
    while connect and (groups := components(edges, size)).any():
        shortest: dict[int, tuple[float, int, int]] = {}
        apart = rows[groups != np.bincount(groups).argmax()]
        for row, others, distance in _nearest_outside(features, apart, groups, 1):
            link = distance, row, int(others[0])
            shortest[groups[row]] = min(link, shortest.get(groups[row], link))
        edges = np.vstack([edges, [link[1:] for link in shortest.values()]])
    return simple(edges)


def _nearest_by_tree(features: Floats, k: int) -> Ints:
    """Each row's k nearest. The tree's order is arbitrary among ties, so those are sorted here."""
    from scipy.spatial import KDTree

    tree, rows = KDTree(features), np.arange(len(features))
    answer = interruptibly("finding neighbours", lambda: tree.query(features, k + 2))
    distances, found = map(np.asarray, answer)
    radii = distances[:, k] * (1 + 1e-9)
    for row in rows[distances[:, k + 1] <= radii].tolist():
        report("finding neighbours", row / len(rows))
        shortlist = np.array(tree.query_ball_point(features[row], radii[row], return_sorted=True))
        found[row, : k + 1] = [row, *_closest(features, row, shortlist[shortlist != row], k)[0]]
    found = found[:, : k + 1]
    return np.asarray(found[found != rows[:, None]].reshape(-1, k))


def _closest(features: Floats, row: int, shortlist: Ints, k: int) -> tuple[Ints, float]:
    exact = ((features[shortlist] - features[row]) ** 2).sum(axis=1)
    return shortlist[np.argsort(exact, kind="stable")[:k]], float(exact.min())


def _nearest_outside(
    features: Floats, rows: Ints, groups: Ints, k: int
) -> list[tuple[int, Ints, float]]:
    """For each row: its k nearest in other groups, and the squared distance to the first."""
    centred = features - features.mean(axis=0)
    lengths_sq = (centred**2).sum(axis=1)
    slack = 1e-12 * lengths_sq.max()
    width = max(1, BATCH_ENTRIES // len(features))
    finished = 0

    def search(start: int) -> list[tuple[int, Ints, float]]:
        nonlocal finished
        report("finding neighbours", start / len(rows))
        batch = rows[start : start + width]
        # A matrix product is quick but rounds, so it only draws up the shortlist.
        rough = lengths_sq - 2 * centred[batch] @ centred.T
        rough[groups[batch, None] == groups] = np.inf
        cutoffs = np.partition(rough, k - 1, axis=1)[:, k - 1] + slack
        found: list[tuple[int, Ints, float]] = []
        for row, near in zip(batch.tolist(), rough <= cutoffs[:, None], strict=True):
            found.append((row, *_closest(features, row, np.flatnonzero(near), k)))
        finished += len(batch)
        return found

    starts = range(0, len(rows), width)
    batches = share_out(search, starts, lambda: ("finding neighbours", finished / len(rows)))
    return [result for batch in batches for result in batch]
