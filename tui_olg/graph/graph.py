"""The undirected, weighted graph that everything else works on."""

from __future__ import annotations

import hashlib
import json
import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.errors import InputError
from tui_olg.base.text import counted, quoted, suggestion, vertex_count
from tui_olg.graph.edge_rows import numbered_edges
from tui_olg.graph.edits import Link
from tui_olg.graph.names import name_order, names_of
from tui_olg.graph.weights import HEAVIEST, LIGHTEST, usable_weights

# Wider than this, products of weights leave the range of a double.

DIRECTIONS_IGNORED = "edges are directed; olg ignores that, so a → b and b → a are one edge"


@dataclass(frozen=True)
class Origin:
    """Where a graph was read from, and how, so that a recording can read it again.

    `ids` are the file's own ids, where the vertices are named otherwise. `options` would read
    the file again with nothing to guess.
    """

    path: str | None = None
    bundled: str | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)
    ids: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An immutable undirected graph with positive weights, its vertices ordered by name."""

    names: tuple[str, ...]
    adjacency: sparse.csr_array
    keys: tuple[Hashable, ...] | None = None
    origin: Origin = field(default_factory=Origin)

    @classmethod
    def from_networkx(cls, graph: Any, *, weight: str | None = "weight") -> Graph:
        """Copy a networkx graph. `weight` names the edge attribute; None ignores weights."""
        if graph.is_directed():
            warnings.warn(f"the graph's {DIRECTIONS_IGNORED}", stacklevel=2)
        keys = list(graph)
        position = {key: index for index, key in enumerate(keys)}
        edges = list(graph.edges(data=True))
        try:
            weights = np.array([float(data.get(weight, 1)) for _, _, data in edges])
        except (TypeError, ValueError) as error:
            raise InputError(f"a weight is not a number ({error}); pass weight=None") from None
        sources = np.array([position[source] for source, _, _ in edges], dtype=np.int64)
        targets = np.array([position[target] for _, target, _ in edges], dtype=np.int64)
        return build_graph(names_of(keys), sources, targets, weights, keys)

    @classmethod
    def from_edges(cls, rows: Any) -> Graph:
        """Copy rows of (source, target) or (source, target, weight): a list, array or DataFrame."""
        keys, sources, targets, weights = numbered_edges(rows)
        return build_graph(names_of(keys), sources, targets, weights, keys)

    @classmethod
    def from_sparse(cls, matrix: Any, *, vertices: Sequence[Hashable] | None = None) -> Graph:
        """Copy an adjacency matrix. Its rows are `vertices`, by default 0, 1, 2 and so on."""
        entries = sparse.coo_array(matrix, copy=True)
        if entries.ndim != 2 or entries.shape[0] != entries.shape[1]:
            raise InputError(f"an adjacency matrix is square, and this has shape {entries.shape}")
        if np.iscomplexobj(entries.data):
            raise InputError("an adjacency matrix is real, and this one is complex")
        keys = list(range(entries.shape[0]) if vertices is None else vertices)
        if len(keys) != entries.shape[0]:
            raise InputError(f"{vertex_count(len(keys))} named for {entries.shape[0]:,} rows")
        entries.sum_duplicates()
        weights = entries.data.astype(float)
        return build_graph(names_of(keys), entries.row, entries.col, weights, keys)

    @property
    def vertices(self) -> tuple[Hashable, ...]:
        """The vertices in order, as the caller named them."""
        return self.names if self.keys is None else self.keys

    @property
    def edge_count(self) -> int:
        return self.adjacency.nnz // 2

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Graph: {describe_size(len(self), self.edge_count)}>"

    @cached_property
    def positions(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self)), strict=True))

    @cached_property
    def key_positions(self) -> dict[Hashable, int]:
        return {key: position for position, key in enumerate(self.keys or ())}

    def position(self, name: str) -> int:
        if name not in self.positions:
            raise InputError(f"there is no vertex {quoted(name)}{suggestion(name, self.names)}")
        return self.positions[name]

    @cached_property
    def degrees(self) -> Floats:
        return np.asarray(self.adjacency.sum(axis=1), dtype=float)

    @cached_property
    def mean_weight(self) -> float:
        return float(self.adjacency.data.mean()) if self.edge_count else 1.0

    @cached_property
    def root_degrees(self) -> Floats:
        """√degree, in units of the mean weight. An isolated vertex has 1."""
        return np.sqrt(np.where(self.degrees > 0, self.degrees / self.mean_weight, 1))

    @cached_property
    def walk(self) -> sparse.csr_array:
        """S = D^-½ A D^-½. An isolated vertex is its own neighbour, as in the normalized kernel."""
        isolated = self.degrees == 0
        scale = sparse.diags_array(1 / np.sqrt(np.where(isolated, 1, self.degrees)))
        loops = sparse.diags_array(isolated.astype(float))
        return sparse.csr_array(scale @ self.adjacency @ scale + loops)

    @cached_property
    def edges(self) -> tuple[Ints, Ints, Floats]:
        """Each edge once, in order: lower ends, upper ends, weights."""
        entries = self.adjacency.tocoo()
        upper = entries.row < entries.col
        return entries.row[upper], entries.col[upper], entries.data[upper]

    def neighbours(self, vertex: int) -> tuple[Ints, Floats]:
        row = slice(*self.adjacency.indptr[vertex : vertex + 2])
        return self.adjacency.indices[row], self.adjacency.data[row]

    def energy(self, functions: Floats, rounding: float = 0) -> Floats:
        """gᵀLg for each column g, summed over edges so that nothing cancels.

        A drop within `rounding` of the edge's values counts as none. On a very heavy edge, it could
        otherwise outweigh all the rest.
        """
        lower, upper, weights = self.edges
        energies = []
        for g in functions.T:
            drops = g[lower] - g[upper]
            if rounding:
                drops[np.abs(drops) < rounding * np.abs(g[lower])] = 0
            energies.append((weights * drops**2).sum())
        return np.array(energies)

    @cached_property
    def components(self) -> Ints:
        """Each vertex's component, ranked from 0 by size and then by first vertex."""
        _, found = csgraph.connected_components(self.adjacency, connection="strong")
        _, first, sizes = np.unique(found, return_index=True, return_counts=True)
        return np.argsort(np.lexsort((first, -sizes)))[found]

    @cached_property
    def component_count(self) -> int:
        return int(self.components.max()) + 1

    def hubs(self) -> Mask:
        """The first vertex of the largest degree in each component."""
        by_degree = np.argsort(-self.degrees, kind="stable")
        _, firsts = np.unique(self.components[by_degree], return_index=True)
        hubs = np.zeros(len(self), dtype=bool)
        hubs[by_degree[firsts]] = True
        return hubs

    def subgraph(self, kept: Ints) -> Graph:
        if len(kept) == len(self):
            return self
        # Dropping the only names that are not integers changes the order.
        kept = kept[name_order([self.names[vertex] for vertex in kept.tolist()])]
        adjacency = self.adjacency[kept][:, kept]
        adjacency.sort_indices()
        names = tuple(self.names[vertex] for vertex in kept.tolist())
        keys = self.keys and tuple(self.keys[vertex] for vertex in kept.tolist())
        return Graph(names, adjacency, keys)

    def nameless_part(self, members: Ints) -> Graph:
        """For work that needs no names, so that the vertices can keep their present order."""
        return Graph(("",) * len(members), self.adjacency[members][:, members])

    def relinked(self, links: Iterable[Link]) -> Graph:
        """The same vertices, with these edges added, reweighted or cut."""
        lower, upper, weights = self.edges
        for link in links:
            one, other = sorted(map(self.position, (link.one, link.other)))
            if one == other:
                raise InputError(f"{quoted(link.one)} cannot be linked to itself")
            kept = (lower != one) | (upper != other)
            if kept.all() and not link.weight:
                raise InputError(f"no edge joins {quoted(link.one)} and {quoted(link.other)}")
            lower, upper = np.append(lower[kept], one), np.append(upper[kept], other)
            weights = np.append(weights[kept], link.weight)
        return replace(self, adjacency=build_graph(self.names, lower, upper, weights).adjacency)

    @cached_property
    def fingerprint(self) -> str:
        """SHA-256 of the vertices, edges and weights. Recordings hold it: it must never change."""
        digest = hashlib.sha256(json.dumps(self.names).encode("ascii"))
        for part, layout in zip(self.edges, ("<i8", "<i8", "<f8"), strict=True):
            digest.update(part.astype(layout).tobytes())
        return digest.hexdigest()


def describe_size(vertices: int, edges: int) -> str:
    return f"{vertex_count(vertices)}, {counted(edges, 'edge')}"


def build_graph(
    names: Sequence[str],
    sources: Ints,
    targets: Ints,
    weights: Floats,
    keys: Sequence[Hashable] | None = None,
    sum_repeats: bool = False,
) -> Graph:
    """The simple graph on these pairs: no loops or zero weights, and a repeat's largest weight."""
    if len(unusable := np.flatnonzero(~usable_weights(weights))):
        edge = unusable[0]
        raise InputError(
            f"the edge from {quoted(names[sources[edge]])} to {quoted(names[targets[edge]])} has "
            f"weight {weights[edge]:g}; weights lie between {LIGHTEST:g} and {HEAVIEST:g}"
        )
    kept = (sources != targets) & (weights > 0)
    if not kept.any():
        raise InputError("the graph has no edges")

    size = len(names)
    order = name_order(names)
    rank = np.empty(size, dtype=np.int64)
    rank[order] = np.arange(size)
    one_end, other_end = rank[sources[kept]], rank[targets[kept]]
    pairs = np.minimum(one_end, other_end) * size + np.maximum(one_end, other_end)
    # A sum goes from the lightest up, so that no order of rows changes its last digit.
    by_pair = np.lexsort((weights[kept], pairs)) if sum_repeats else np.argsort(pairs)
    pairs = pairs[by_pair]
    is_first = np.diff(pairs, prepend=-1) > 0
    firsts = np.flatnonzero(is_first)
    if sum_repeats:
        merged = np.bincount(np.cumsum(is_first) - 1, weights[kept][by_pair])
    else:
        merged = np.maximum.reduceat(weights[kept][by_pair], firsts)
    rows, columns = (part.astype(np.int32) for part in np.divmod(pairs[firsts], size))
    upper = sparse.csr_array((merged, (rows, columns)), shape=(size, size))
    ordered_keys = None if keys is None else tuple(map(keys.__getitem__, order))
    return Graph(tuple(map(names.__getitem__, order)), (upper + upper.T).tocsr(), ordered_keys)
