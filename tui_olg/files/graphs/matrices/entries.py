"""From the entries of a matrix, in whatever format, to edges."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tui_olg.base.messages import warning
from tui_olg.files.advice import AS_BIPARTITE, Misreading
from tui_olg.files.graphs.pairs import (
    Pairs,
    numbered,
    once_each,
    split_sides,
    two_sided,
    weighting,
)
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.numbers import parse_weights


def matrix_pairs(
    source: Source,
    entries: Any,
    kind: str,
    reading: Reading,
    *,
    first: int = 0,
    names: tuple[Sequence[str], Sequence[str]] | None = None,
) -> Pairs:
    """`entries` is a `coo_array`. Without `names`, rows and columns are numbered from `first`."""
    height, width = entries.shape
    if height != width and not reading.bipartite:
        cause = source.error(f"a {height:,} × {width:,} matrix is no adjacency matrix")
        raise Misreading(cause, [AS_BIPARTITE])
    rows, columns = entries.row.astype("int64"), entries.col.astype("int64")
    weights = None
    if not reading.unweighted:
        weights = parse_weights(
            entries.data.tolist(),
            lambda cause, at: source.error(
                f"at row {rows[at] + 1}, column {columns[at] + 1}, {cause}"
            ),
        )
    pairs = Pairs((), rows, columns, weights, f"{kind}, {weighting(weights)}")

    if reading.bipartite:
        if names:
            return two_sided(pairs, *names)
        pairs = numbered(pairs, max(height, width), first, reading)
        if len(pairs.names) < max(height, width):
            return split_sides(pairs)
        return two_sided(pairs, pairs.names[:height], pairs.names[:width])
    if _like_distances(pairs, height):
        doubt = "every pair has an entry, and the diagonal is zero, as with distances"
        pairs.notes.append(warning(f"{doubt}; a weight is a strength, larger for closer vertices"))
    if reading.repeats_as == "sum":
        pairs = once_each(pairs)
    return replace(pairs, names=names[0]) if names else numbered(pairs, height, first, reading)


def _like_distances(pairs: Pairs, size: int) -> bool:
    weights = pairs.weights
    if weights is None or size < 5 or len(weights) != size * (size - 1):
        return False
    return bool((pairs.sources != pairs.targets).all() and 0 < weights.min() < weights.max())
