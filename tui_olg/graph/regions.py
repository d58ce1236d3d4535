"""Regions: a graph's communities, found from its links alone, and split only when asked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.progress import report

if TYPE_CHECKING:
    from scipy import sparse

    from tui_olg.graph.graph import Graph

RegionPath = tuple[int, ...]  # a region's place at each level, from 0. The whole graph is ()

LARGEST_DRAWN = 100  # vertices. On screen, a larger graph opens on its regions
LARGEST_UNSPLIT = 36  # vertices: about as many as a small terminal can draw with their names
SPLIT_COMPONENT_SHARE = 0.1  # of the largest component. A smaller one is a single region
TINY_SHARE, TINY_SIZE = 0.002, 3  # a region is tiny below either
FEWEST_GATHERED = 3


@dataclass(frozen=True, eq=False)
class Regions:
    """The regions into which the one at `path` splits, the largest first.

    `places` has the region of each of the `members`, and `hubs` each region's best-linked vertex.
    Tiny regions are gathered into a last one. `tail` then tells its members' own regions apart.
    """

    path: RegionPath
    members: Ints
    places: Ints
    hubs: Ints
    tail: Ints | None = None

    def __len__(self) -> int:
        return len(self.hubs)

    def members_of(self, place: int) -> Ints:
        return np.asarray(self.members[self.places == place])

    def is_tail(self, place: int) -> bool:
        return self.tail is not None and place == len(self) - 1

    def names(self, titles: Callable[[list[int]], Sequence[str]]) -> list[str]:
        """Each region's number, and what `titles` calls its hub."""
        descriptions = list(titles(self.hubs.tolist()))
        if self.tail is not None:
            descriptions[-1] = f"{self.tail.max() + 1:,} tiny regions"
        return [
            f"{number_of((*self.path, place))} ({description})"
            for place, description in enumerate(descriptions)
        ]


def number_of(path: RegionPath) -> str:
    """
    >>> number_of((17, 2))
    '18.3'
    """
    return ".".join(str(place + 1) for place in path)


class RegionTree:
    """All the regions of one graph, at every level. The same seed gives the same regions."""

    def __init__(self, graph: Graph, seed: int) -> None:
        self._graph, self._seed = graph, seed
        self._found: dict[RegionPath, Regions] = {}

    def within(self, path: RegionPath = ()) -> Regions:
        """A region that is small, or will not split, has only itself within it."""
        if path not in self._found:
            report("finding regions")
            self._found[path] = self._split_region(path) if path else self._split_graph()
        return self._found[path]

    def _split_graph(self) -> Regions:
        """Each component is split alone, so its regions do not depend on which are in use."""
        graph, components = self._graph, self._graph.components
        sizes = np.bincount(components)
        is_split = sizes >= max(SPLIT_COMPONENT_SHARE * sizes[0], LARGEST_UNSPLIT + 1)
        is_split[0] = True
        within_component = np.zeros(len(graph), dtype=np.int64)
        for component in np.flatnonzero(is_split).tolist():
            members = np.flatnonzero(components == component)
            within_component[members] = _communities(self._links_among(members), self._seed)
        _, places = np.unique(components * len(graph) + within_component, return_inverse=True)
        return _gathered((), np.arange(len(graph)), graph.adjacency, places, sizes[0])

    def _split_region(self, path: RegionPath) -> Regions:
        outer, place = self.within(path[:-1]), path[-1]
        members = outer.members_of(place)
        links = self._links_among(members)
        places: Ints
        if len(members) <= LARGEST_UNSPLIT:
            places = np.zeros(len(members), dtype=np.intp)
        elif outer.tail is not None and outer.is_tail(place):
            places = outer.tail
        else:
            return _gathered(path, members, links, _communities(links, self._seed), len(members))
        return Regions(path, members, places, members[_best_linked(links, places)])

    def _links_among(self, members: Ints) -> sparse.csr_array:
        adjacency = self._graph.adjacency
        return adjacency if len(members) == len(self._graph) else adjacency[members][:, members]


def _communities(links: sparse.csr_array, seed: int) -> Ints:
    """Each vertex's community by modularity, the largest first.

    The method is Leiden's (Traag, Waltman and van Eck, 2019), whose communities are connected.
    """
    from graspologic_native import leiden_csr

    size = links.shape[0]
    if not links.nnz:
        return np.arange(size)
    starts, neighbours = links.indptr.astype(np.int64), links.indices.astype(np.int32)
    weights = links.data / links.data.mean()  # so that their unit decides nothing
    _, found = leiden_csr(starts, neighbours, weights, size, seed=seed % 2**64)
    communities = np.fromiter(map(found.__getitem__, range(size)), dtype=np.intp, count=size)
    return _ranked_by_size(communities)


def _ranked_by_size(groups: Ints) -> Ints:
    """The same groups, numbered from the largest, and then by their first member."""
    _, firsts, numbers, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    ranks = np.argsort(np.lexsort((firsts, -sizes)))
    return np.asarray(ranks[numbers])


def _gathered(
    path: RegionPath, members: Ints, links: sparse.csr_array, places: Ints, scale: int
) -> Regions:
    """With the regions that are tiny beside `scale` vertices made into one, if there are many."""
    is_tiny = np.bincount(places) < max(TINY_SIZE, TINY_SHARE * scale)
    tail = None
    if FEWEST_GATHERED <= is_tiny.sum() < len(is_tiny):
        tail = _ranked_by_size(places[is_tiny[places]])
        new_places = np.cumsum(~is_tiny) - 1
        new_places[is_tiny] = new_places.max() + 1
        places = new_places[places]
    return Regions(path, members, places, members[_best_linked(links, places)], tail)


def _best_linked(links: sparse.csr_array, places: Ints) -> Ints:
    """In each region, the first vertex with the most weight of edges inside it."""
    owners = np.repeat(np.arange(len(places)), np.diff(links.indptr))
    is_inside = places[owners] == places[links.indices]
    inner_degrees = np.bincount(owners, links.data * is_inside, minlength=len(places))
    by_degree = np.argsort(-inner_degrees, kind="stable")
    _, firsts = np.unique(places[by_degree], return_index=True)
    return np.asarray(by_degree[firsts])
