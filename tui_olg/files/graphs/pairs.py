"""What every graph format is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Note, warning
from tui_olg.base.text import vertex_count
from tui_olg.files.options import Reading

MOST_UNMENTIONED = 1_000_000
BYTES_PER_VERTEX = 400
SIDES = ("left", "right")


@dataclass(frozen=True)
class Pairs:
    """A file's edges as listed, before loops and repeats go.

    `ids` are other names of vertices. `resolved` holds the options that would spare every guess.
    """

    names: Sequence[str]
    sources: Ints
    targets: Ints
    weights: Floats | None
    layout: str
    notes: list[Note] = field(default_factory=list)
    incomplete_rows: int = 0
    labels: dict[str, str] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)
    resolved: dict[str, Any] = field(default_factory=dict)
    has_guessed_ends: bool = False
    class_attributes: Sequence[str] = ()


def weighting(weights: Floats | None) -> str:
    return "unweighted" if weights is None else "weighted"


def numbered(pairs: Pairs, count: int, first: int, reading: Reading) -> Pairs:
    """Name the `count` vertices that a header declares, by number from `first`.

    A few bytes can declare millions, so a crowd that the file never mentions is left out.
    """
    ends = np.concatenate([pairs.sources, pairs.targets])
    if reading.edition > 1 and count - len(ends) > max(MOST_UNMENTIONED, len(ends)):
        used, codes = np.unique(ends, return_inverse=True)
        sources, targets = codes.reshape(2, -1)
        left_out = warning(
            f"the file declares {vertex_count(count)}, but its edges use {len(used):,}; "
            "the others are left out"
        )
        names = [str(first + vertex) for vertex in used.tolist()]
        notes = [*pairs.notes, left_out]
        return replace(pairs, names=names, sources=sources, targets=targets, notes=notes)
    require_memory(BYTES_PER_VERTEX * count, f"naming {vertex_count(count)}", "check that count")
    return replace(pairs, names=list(map(str, range(first, first + count))))


def two_sided(
    pairs: Pairs, left: Sequence[str], right: Sequence[str], sides: Sequence[str] = SIDES
) -> Pairs:
    """Sources are positions in `left` and targets in `right`. If names clash, all get a side."""
    names, layout = [*left, *right], f"{pairs.layout}, bipartite"
    if not set(left).isdisjoint(right):
        names = [f"{sides[0]}:{name}" for name in left] + [f"{sides[1]}:{name}" for name in right]
        layout += f", with names like {names[0]} and {names[len(left)]}"
    resolved = {**pairs.resolved, "bipartite": True}
    targets = pairs.targets + len(left)
    return replace(pairs, names=names, targets=targets, layout=layout, resolved=resolved)


def split_sides(pairs: Pairs, sides: Sequence[str] = SIDES) -> Pairs:
    """Take a source and a target of the same name for two vertices."""
    left, sources = np.unique(pairs.sources, return_inverse=True)
    right, targets = np.unique(pairs.targets, return_inverse=True)
    one, other = ([pairs.names[code] for code in side.tolist()] for side in (left, right))
    return two_sided(replace(pairs, sources=sources, targets=targets), one, other, sides)


def is_mirrored(pairs: Pairs) -> bool:
    """Whether every edge is listed both ways, with one weight."""
    weights = np.ones(len(pairs.sources)) if pairs.weights is None else pairs.weights
    forth = np.lexsort((weights, pairs.targets, pairs.sources))
    back = np.lexsort((weights, pairs.sources, pairs.targets))
    return bool(
        (pairs.sources[forth] == pairs.targets[back]).all()
        and (pairs.targets[forth] == pairs.sources[back]).all()
        and (weights[forth] == weights[back]).all()
    )


def once_each(pairs: Pairs) -> Pairs:
    """A symmetric matrix or adjacency list holds each edge twice, and that is no repeat."""
    if not is_mirrored(pairs):
        return pairs
    kept = pairs.sources <= pairs.targets
    weights = None if pairs.weights is None else pairs.weights[kept]
    return replace(pairs, sources=pairs.sources[kept], targets=pairs.targets[kept], weights=weights)
