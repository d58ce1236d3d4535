"""A caller's rows of edges: a list, an array or a data frame, with no data frame library."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import count
from typing import Any

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.errors import InputError
from tui_olg.base.text import listed, quoted

SHAPE = "an edge is (source, target) or (source, target, weight)"


def numbered_edges(rows: Any) -> tuple[list[Hashable], Ints, Ints, Floats]:
    """The distinct vertices, then each edge's ends as positions among them, and its weight."""
    sources, targets, *rest = _columns(rows)
    positions: dict[Hashable, int] = defaultdict(count().__next__)
    try:
        ends = [np.array([positions[key] for key in end], np.int64) for end in (sources, targets)]
    except TypeError as error:
        raise InputError(f"a vertex has to be hashable ({error})") from None
    try:
        weights = np.array(rest[0], dtype=float) if rest else np.ones(len(sources))
    except (TypeError, ValueError) as error:
        raise InputError(f"a weight is not a number ({error}); pass only the two ends") from None
    return list(map(_vertex, positions)), ends[0], ends[1], weights


def _columns(rows: Any) -> list[list[Any]]:
    if sparse.issparse(rows):
        raise InputError(f"{SHAPE}; for an adjacency matrix, use Graph.from_sparse")
    if hasattr(rows, "columns"):  # column by column, so that each keeps its own type
        return [np.asarray(rows[name]).tolist() for name in _edge_columns(list(rows.columns))]
    if hasattr(rows, "__array__") and (array := np.asarray(rows)).ndim == 2:
        if array.shape[1] not in (2, 3):
            advice = "; pass its transpose" if len(array) in (2, 3) else ""
            raise InputError(f"{SHAPE}, and this array has shape {array.shape}{advice}")
        return list(array.T.tolist())
    edges = list(map(_triple, rows))
    return [[edge[part] for edge in edges] for part in range(3)]


def _edge_columns(names: list[Any]) -> list[Any]:
    """Those called source, target and weight, wherever they stand; or else all, in order."""
    usual = {str(name).casefold(): name for name in names}
    named = [usual[key] for key in ("source", "target", "weight") if key in usual]
    others = [name for name in names if name not in named]
    if "source" in usual and "target" in usual:
        return named + others if len(names) == 3 else named
    if len(set(names)) != len(names) or len(names) not in (2, 3):
        raise InputError(f"{SHAPE}; choose those columns from {listed(names, 8)}")
    return sorted(names, key=lambda name: str(name).casefold() == "weight")


def _triple(row: Any) -> tuple[Any, Any, Any]:
    is_row = isinstance(row, Iterable) and not isinstance(row, str | bytes | Mapping)
    parts = list(row) if is_row else []
    if len(parts) not in (2, 3):
        raise InputError(f"{SHAPE}, not {quoted(row)}")
    source, target, weight = [*parts, 1][:3]
    return source, target, weight.get("weight", 1) if isinstance(weight, Mapping) else weight


def _vertex(key: Any) -> Hashable:
    """An array with a column of weights holds its integer ids as floats."""
    vertex: Hashable = key.item() if isinstance(key, np.generic) else key
    if vertex is None or (vertex == vertex) is not True:  # NaN, and pandas's NA
        raise InputError("an edge lacks one of its ends; drop such rows")
    return int(vertex) if isinstance(vertex, float) and vertex.is_integer() else vertex
