"""A caller's rows of edges, as a list, an array or a DataFrame."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import count
from typing import Any

import numpy as np
from scipy import sparse

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.errors import InputError
from tui_olg.base.text import listed, quoted

WEIGHT_NAMES = {"weight", "weights", "edgeweight", "wt", "w"}
EDGE_SHAPE = "an edge is (source, target) or (source, target, weight)"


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
        raise InputError(f"{EDGE_SHAPE}; for an adjacency matrix, use Graph.from_sparse")
    if hasattr(rows, "columns"):  # column by column, so that each keeps its own type
        return [np.asarray(rows[name]).tolist() for name in _edge_columns(list(rows.columns))]
    if hasattr(rows, "__array__") and (array := np.asarray(rows)).ndim == 2:
        if array.shape[1] not in (2, 3):
            advice = "; pass its transpose" if len(array) in (2, 3) else ""
            raise InputError(f"{EDGE_SHAPE}, and this array has shape {array.shape}{advice}")
        return list(array.T.tolist())
    edges = list(map(_triple, rows))
    return [[edge[part] for edge in edges] for part in range(3)]


def _edge_columns(names: list[Any]) -> list[Any]:
    """The two ends, then any weight. A third column must be named as one: it could be a year."""
    by_key = {_key(name): name for name in names}
    named_ends = "source" in by_key and "target" in by_key
    if named_ends and len(names) > 3:
        return [by_key[key] for key in ("source", "target", "weight") if key in by_key]
    if len(set(names)) != len(names) or len(names) not in (2, 3):
        raise InputError(f"{EDGE_SHAPE}; choose those columns from {listed(names, 8)}")
    if len(names) == 2 or names == [0, 1, 2]:  # pandas numbers the columns that have no names
        return names
    if named_ends:
        ends = [by_key["source"], by_key["target"]]
    else:
        ends = sorted(names, key=lambda name: _key(name) == "weight")[:2]
    (third,) = (name for name in names if name not in ends)
    if _key(third) not in WEIGHT_NAMES:
        advice = "if it is one, call it weight, and otherwise pass only the two ends"
        raise InputError(f"the column {quoted(third)} may not be a weight; {advice}")
    return [*ends, third]


def _key(name: Any) -> str:
    return str(name).casefold().replace("_", "")


def _triple(row: Any) -> tuple[Any, Any, Any]:
    is_row = isinstance(row, Iterable) and not isinstance(row, str | bytes | Mapping)
    parts = list(row) if is_row else []
    if len(parts) not in (2, 3):
        raise InputError(f"{EDGE_SHAPE}, not {quoted(row)}")
    source, target, weight = [*parts, 1][:3]
    return source, target, weight.get("weight", 1) if isinstance(weight, Mapping) else weight


def _vertex(key: Any) -> Hashable:
    """An array with a column of weights holds its integer ids as floats."""
    vertex: Hashable = key.item() if isinstance(key, np.generic) else key
    if vertex is None or (vertex == vertex) is not True:  # NaN, and pandas's NA
        raise InputError("an edge lacks one of its ends; drop such rows")
    return int(vertex) if isinstance(vertex, float) and vertex.is_integer() else vertex
