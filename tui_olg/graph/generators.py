"""Graphs with labels, made from a seed. Vertices are numbered from 0."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from tui_olg.base.arrays import Ints
from tui_olg.base.errors import InputError
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Flag

ATTEMPTS = 1000
BYTES_PER_EDGE = 400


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
