"""What every graph format is read into."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import ReadingNote, warning
from tui_olg.base.text import vertex_count
from tui_olg.files.description import Description
from tui_olg.files.tables.spelling import commonest_spellings, folded, number_names, plain_numbers

MOST_UNMENTIONED = 1_000_000
BYTES_PER_VERTEX = 400
SIDES = ("left", "right")


@dataclass(frozen=True)
class Pairs:
    """A file's edges as listed, before loops and repeats go. `summary` says how it was read.

    `ids` are the file's own, where the vertices are named otherwise. `attributes` go with `names`.
    """

    names: Sequence[str]
    sources: Ints
    targets: Ints
    weights: Floats | None
    summary: str
    notes: Sequence[ReadingNote] = ()
    incomplete_rows: int = 0
    ids: Mapping[str, str] = field(default_factory=dict)
    attributes: Sequence[Mapping[str, Any]] = ()
    is_directed: bool = False


def weighting(weights: Floats | None) -> str:
    return "unweighted" if weights is None else "weighted"


def number_vertices(
    description: Description, *columns: Sequence[str]
) -> tuple[list[str], list[Ints]]:
    """The vertices that these columns name, and each column as positions among them."""
    written, codes = number_names(*columns)
    names = written if description.exact_names else plain_numbers(written)
    if description.merge_names:
        counts: Counter[str] = Counter()
        for name, count in zip(names, np.bincount(np.concatenate(codes)).tolist(), strict=True):
            counts[name] += count
        spelling = commonest_spellings(counts, map(folded, counts))
        names = [spelling[name] for name in names]
    if names == written:
        return names, codes
    names, (renumbered,) = number_names(names)
    return names, [renumbered[column] for column in codes]


def numbered(pairs: Pairs, count: int, first: int) -> Pairs:
    """Name the `count` vertices that a header declares, by number from `first`.

    A few bytes can declare millions, so a crowd that the file never mentions is left out.
    """
    ends = np.concatenate([pairs.sources, pairs.targets])
    if count - len(ends) > max(MOST_UNMENTIONED, len(ends)):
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
    names, summary = [*left, *right], f"{pairs.summary}, bipartite"
    if not set(left).isdisjoint(right):
        names = [f"{sides[0]}:{name}" for name in left] + [f"{sides[1]}:{name}" for name in right]
        summary += f", with names like {names[0]} and {names[len(left)]}"
    return replace(pairs, names=names, targets=pairs.targets + len(left), summary=summary)


def split_sides(pairs: Pairs, sides: Sequence[str] = SIDES) -> Pairs:
    """Take a source and a target of the same name for two vertices."""
    left, sources = np.unique(pairs.sources, return_inverse=True)
    right, targets = np.unique(pairs.targets, return_inverse=True)
    one, other = ([pairs.names[code] for code in side.tolist()] for side in (left, right))
    return two_sided(replace(pairs, sources=sources, targets=targets), one, other, sides)


def is_symmetric(pairs: Pairs) -> bool:
    """Whether each edge is also listed the other way round, with the same weight."""
    sources, targets = pairs.sources, pairs.targets
    weights = np.ones(len(sources)) if pairs.weights is None else pairs.weights
    forth, back = np.lexsort((weights, targets, sources)), np.lexsort((weights, sources, targets))
    mirrors = (sources, targets), (targets, sources), (weights, weights)
    return all(np.array_equal(one[forth], other[back]) for one, other in mirrors)


def once_each(pairs: Pairs) -> Pairs:
    """A symmetric matrix or adjacency list holds each edge twice, and that is no repeat."""
    if not is_symmetric(pairs):
        return pairs
    kept = pairs.sources <= pairs.targets
    weights = None if pairs.weights is None else pairs.weights[kept]
    return replace(pairs, sources=pairs.sources[kept], targets=pairs.targets[kept], weights=weights)
