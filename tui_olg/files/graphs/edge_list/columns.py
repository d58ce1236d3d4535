"""Telling which columns of an edge list are its ends and its weight."""

from itertools import combinations
from typing import NamedTuple

from tui_olg.base.messages import Note, warning
from tui_olg.base.text import listed
from tui_olg.files.advice import Misreading, Way
from tui_olg.files.graphs.edge_list.header import WEIGHT_NAMES, numbered_ends
from tui_olg.files.graphs.edge_list.links import links_between
from tui_olg.files.options import Reading, join_list, split_list
from tui_olg.files.tables.cells import (
    all_numbers,
    are_times,
    counts_rows,
    is_number,
)
from tui_olg.files.tables.headings import Ends, kind_of, named_ends
from tui_olg.files.tables.numbers import parse_numbers
from tui_olg.files.tables.table import Table
from tui_olg.graph.graph import usable_weights

ROW_NUMBER_NAMES = ("", "unnamed0", "index", "id")
MANY_ZEROS = 0.6
LETTERED_ENDS = (["u", "v"], ["i", "j"], ["row", "col"])


class EdgeColumns(NamedTuple):
    source: int
    target: int
    weight: int | None = None


def choose_columns(table: Table, reading: Reading) -> EdgeColumns:
    if reading.columns:
        chosen = [table.find(name, "--columns") for name in split_list(reading.columns)]
        if len(set(chosen)) < len(chosen):
            raise table.error("--columns names one column twice")
        return EdgeColumns(*chosen)
    if table.header is None:
        return _by_position(table, reading)
    return _by_name(table, table.header, reading)


def _by_name(table: Table, header: list[str], reading: Reading) -> EdgeColumns:
    ends = named_ends(header) or numbered_ends(header)
    if ends is None:
        ends = numbered_ends(header, any_noun=True) or _unnamed_ends(table, header, reading)
    if reading.unweighted:
        return EdgeColumns(*ends)

    keys = table.keys
    others = [at for at, key in enumerate(keys) if key and at not in ends]
    weights = [at for at in others if keys[at] in WEIGHT_NAMES]
    if len(weights) > 1:
        raise table.error(
            "two columns are named as weights; choose with --columns SOURCE,TARGET,WEIGHT"
        )
    if weights:
        return EdgeColumns(*ends, weights[0])
    if (likeliest := _likeliest_weight(table, header, others)) is not None:
        example = columns_way(table, *ends, likeliest)
        if (parse_numbers(table.columns[likeliest], table.decimal_comma) == 0).mean() > MANY_ZEROS:
            cause = f"many rows have 0 in {table.describe(likeliest)}, as in a matrix's long form"
            table.notes.append(warning(f"{cause}; if those are no edges, add {example}"))
        else:
            table.notes.append(Note(f"no column is named as a weight; to use one: {example}"))
    return EdgeColumns(*ends)


def _likeliest_weight(table: Table, header: list[str], others: list[int]) -> int | None:
    """A column that would do as the weight: no id, time or distance, and with no bad number."""
    fit = [at for at in others if kind_of(header[at]) in (None, "strength")]
    for at in sorted(fit, key=lambda at: (kind_of(header[at]) is None, -at)):
        cells = table.columns[at]
        if all_numbers(cells) and not are_times(cells) and not counts_rows(cells):
            weights = parse_numbers(cells, table.decimal_comma)
            if usable_weights(weights).all() and weights.any():
                return at
    return None


def columns_way(table: Table, *positions: int) -> Way:
    return Way({"columns": join_list(map(table.title, positions))})


def _unnamed_ends(table: Table, header: list[str], reading: Reading) -> Ends:
    """The only two columns that could be the ends, or the only two that share names."""
    keys = table.keys
    others = [at for at in table.filled() if keys[at] not in WEIGHT_NAMES]
    if len(others) > 2 and keys[others[0]] in ROW_NUMBER_NAMES:
        others = others[1:]
    unmeasured = [at for at in others if kind_of(header[at]) in (None, "id")]
    if reading.edition > 1 and len(unmeasured) > 1:
        others = unmeasured
    if len(others) < 2:
        raise table.error(
            "an edge list needs a source and a target column; name them with --columns"
        )
    if len(others) == 2 or [keys[at] for at in others[:2]] in LETTERED_ENDS or reading.bipartite:
        return others[0], others[1]
    names = {at: set(table.names(at)) - {""} for at in others[:8]}
    sharing = [(one, other) for one, other in combinations(names, 2) if names[one] & names[other]]
    if len(sharing) != 1:
        there = listed((table.title(at) for at in others), 12)
        links = [link for link in links_between(table, others) if link.is_like_edges]
        ways = [columns_way(table, *link.ends) for link in links[:1]]
        cause = table.error(f"cannot tell the edge's ends among {there}")
        raise Misreading(cause, ways, "name them with --columns SOURCE,TARGET")
    return sharing[0]


def _by_position(table: Table, reading: Reading) -> EdgeColumns:
    filled = table.filled()
    if len(filled) < 2:
        raise table.error(
            "no edges: a row needs two names, separated by a comma, tab, semicolon or space "
            "(or say what separates them with --delimiter)",
            0,
        )
    if len(filled) == 2:
        return EdgeColumns(*filled)

    source, target, third = filled[:3]
    cells = table.columns[third]
    if all_numbers(cells) or any(map(is_number, set(cells))):  # one bad weight must not hide them
        return EdgeColumns(source, target, third)
    if not reading.unweighted:
        table.notes.append(Note(f"{table.describe(third)} is text, so it is not a weight"))
    return EdgeColumns(source, target)
