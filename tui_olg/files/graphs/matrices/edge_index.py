"""An edge index, as in PyTorch Geometric: a row of sources, one of targets, perhaps of weights."""

from collections.abc import Sequence

from tui_olg.base.errors import InputError
from tui_olg.files.graphs.matrices.grid import is_squat, read_grid
from tui_olg.files.graphs.pairs import Pairs, is_mirrored, split_sides, weighting
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import counts_from, is_number, whole_numbers
from tui_olg.files.tables.numbering import number_names
from tui_olg.files.tables.numbers import parse_weights

# By the number of rows: with fewer columns, they may be two or three edges with attributes.
LEAST_WIDTH = {2: 5, 3: 7}


def guess_edge_index(source: Source, reading: Reading) -> Pairs | None:
    try:
        rows = _rows(source, reading) if is_squat(source) else []
    except InputError:
        return None
    if not rows or len(rows[0]) < 4 or None in map(whole_numbers, rows[:2]):
        return None
    loops = sum(one == other for one, other in zip(*rows[:2], strict=True))
    if len(rows[0]) >= LEAST_WIDTH[len(rows)] and loops <= len(rows[0]) / 2:
        return pairs_of_ends(source, rows, "an edge index", reading)
    pairs = pairs_of_ends(source, rows[:2], "an edge index", reading)
    return pairs if len(rows) == 2 and not loops and is_mirrored(pairs) else None


def read_edge_index(source: Source, reading: Reading) -> Pairs:
    return pairs_of_ends(source, _rows(source, reading), "an edge index", reading)


def _rows(source: Source, reading: Reading) -> list[list[str]]:
    rows = read_grid(source, reading)
    top, *below = rows
    named = len(rows) > 2 and not any(map(is_number, top)) and is_number(below[0][-1])
    if len(rows) > 2 and not top[0]:  # a data frame's column names and row names
        rows = [row[1:] for row in below]
    elif reading.header or named or (len(rows) > 2 and counts_from(0, top)):
        rows = below
    if all(len(row) > 1 and not is_number(row[0]) and is_number(row[1]) for row in rows):
        rows = [row[1:] for row in rows]
    if len(rows) not in LEAST_WIDTH or len({len(row) for row in rows}) > 1:
        raise source.error("an edge index is two rows of one length, or three with the weights")
    return rows


def pairs_of_ends(
    source: Source, parts: Sequence[Sequence[str]], kind: str, reading: Reading
) -> Pairs:
    """`parts` are the sources, the targets and perhaps the weights."""
    names, (sources, targets) = number_names(*(whole_numbers(ends) or ends for ends in parts[:2]))
    if not {"", "nan", "None"}.isdisjoint(names):
        raise source.error("an edge lacks one of its ends")
    weights = None
    if len(parts) > 2 and not reading.unweighted:
        weights = parse_weights(parts[2], lambda cause, at: source.error(f"edge {at + 1}: {cause}"))
    pairs = Pairs(names, sources, targets, weights, f"{kind}, {weighting(weights)}")
    return split_sides(pairs) if reading.bipartite else pairs
