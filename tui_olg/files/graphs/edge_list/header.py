"""Telling whether an edge list has a header, and what the names in it mean."""

import re
from collections.abc import Sequence

from tui_olg.base.messages import Note
from tui_olg.base.text import listed
from tui_olg.files.options import Reading, split_list
from tui_olg.files.tables.cells import (
    all_different,
    all_numbers,
    counts_from,
    heading_key,
    is_number,
    is_word,
    present,
)
from tui_olg.files.tables.headings import Ends, named_ends
from tui_olg.files.tables.table import Table
from tui_olg.graph.names import clean_name

WEIGHT_NAMES = {"weight", "weights", "edgeweight", "wt", "w"}
_NUMBERED = re.compile(r"(\D+?)([1a])")
_NUMBERED_NOUNS = {"node", "vertex", "id", "v", "x", "var", "nodeid", "protein", "gene"}


def numbered_ends(header: Sequence[str], any_noun: bool = False) -> Ends | None:
    """Columns such as node1 and node2, or id_a and id_b."""
    keys = list(map(heading_key, header))
    for at, key in enumerate(keys):
        if (match := _NUMBERED.fullmatch(key)) and (any_noun or match[1] in _NUMBERED_NOUNS):
            partner = match[1] + {"1": "2", "a": "b"}[match[2]]
            if partner in keys:
                return at, keys.index(partner)
    return None


def has_usual_names(cells: Sequence[str], reading: Reading) -> bool:
    if reading.header is False:
        return False
    keys = set(map(heading_key, cells))
    if wanted := [name for name in split_list(reading.columns or "") if not name.isdigit()]:
        return keys.issuperset(map(heading_key, wanted))
    if numbered := numbered_ends(cells):
        return not any(map(is_number, cells[numbered[1] :]))  # `v1 v2 0.5` is an edge
    names_weight = len(cells) > 2 and not keys.isdisjoint(WEIGHT_NAMES - {"w"})
    return names_weight or named_ends(cells) is not None


def has_header(table: Table, reading: Reading) -> bool:
    """A first row is data if its names come again as vertices, and a header if unlike them."""
    if reading.header is not None:
        return reading.header
    chosen = split_list(reading.columns or "")
    if table.top.is_surely_header or not all(name.isdigit() for name in chosen):
        return True
    if _is_data_frame_header(table):
        return True

    top = table.top_names
    filled = [at for at, name in enumerate(top) if name]
    positions = [table.find(name, "--columns") for name in chosen[:2]]
    ends = positions or named_ends(top) or numbered_ends(top) or filled[:2]
    names = {top[at] for at in ends}
    if any(_recurs(names, table.columns[at]) for at in ends):
        if named_ends(top):
            raise table.source.error(
                f"{listed(sorted(names))} look like a header, but come again as vertices; "
                "say which with --header or --no-header",
                table.top.line,
            )
        return False
    if table.top.has_usual_names:
        return not _same_series(top[ends[0]], table.columns[ends[0]])
    over_numbers = {at for at in filled if is_word(top[at]) and all_numbers(table.columns[at])}
    if over_numbers and (over_numbers.issuperset(ends) or not any(map(is_number, top))):
        return True
    if len(table) > 1 and not any(map(is_number, names)):
        table.notes.append(
            Note(
                f"line {table.top.line} is read as an edge, though {listed(sorted(names))} "
                "never come again; if it is a header, add --header"
            )
        )
    return False


def _recurs(names: set[str], column: list[str]) -> bool:
    # Normalising a million cells is slow, and ASCII names have no other form to look for.
    clean = str.strip if "".join(names).isascii() else clean_name
    return not names.isdisjoint(map(clean, column))


def _is_data_frame_header(table: Table) -> bool:
    """pandas and R leave the row numbers' column unnamed, and pandas numbers unnamed columns."""
    top = table.top_names
    if len(top) < 2 or not len(table):
        return False
    if counts_from(0, top):
        return not any(map(is_number, present(table.columns[0]) + present(table.columns[1])))
    if len(top) == 2 or top[0] or not all(top[1:]) or not all_different(table.columns[0]):
        return False
    return counts_from(0, top[1:]) or not any(map(is_number, top))


def _same_series(name: str, column: list[str]) -> bool:
    """Whether `v1` stands above v3 and v4, and so is a vertex like them."""
    series = re.compile(re.escape(name.rstrip("1aA")) + r"(\d+|[a-zA-Z])")
    return bool(column) and all(series.fullmatch(cell.strip()) for cell in column)
