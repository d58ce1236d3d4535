"""Signs that two columns are not the ends of the edges, or not ends of one kind."""

import math
import re
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tui_olg.base.messages import Note, warning
from tui_olg.files.advice import Misreading
from tui_olg.files.graphs.edge_list.columns import EdgeColumns, columns_way
from tui_olg.files.graphs.edge_list.header import numbered_ends
from tui_olg.files.graphs.edge_list.links import Link, links_between
from tui_olg.files.options import Reading
from tui_olg.files.tables.cells import (
    SAMPLE,
    all_different,
    all_numbers,
    are_times,
    counts_from,
    counts_rows,
    holds_fractions,
    is_number,
    present,
    whole_numbers,
)
from tui_olg.files.tables.headings import kind_of, named_ends, words_of
from tui_olg.files.tables.numbering import number_names
from tui_olg.files.tables.table import Table

# Words for one end of a link between things of one kind, and for things that people link to.
ROLES = "friend follower followee following followed other neighbor neighbour cited citing ref"
ROLES += " manager boss parent child left right first second caller callee partner ego alter"
THINGS = "item movie film product book song track album artist anime game tag event group business"
THINGS += " venue place course paper article page repo project disease drug recipe question video"


def check_ends(table: Table, columns: EdgeColumns, reading: Reading) -> None:
    filled, ends = table.filled(), (columns.source, columns.target)
    if len(filled) < 3 or reading.bipartite or _header_is_clear(table):
        return
    links = links_between(table, filled)
    own = next((link for link in links if set(link.ends) == set(ends)), None)
    overlap = own.overlap if own else 0.0
    rivals = (link for link in links if link.is_like_edges and link.overlap > 1.2 * overlap)
    rival = next(rivals, None)
    if rival and not rival.is_text and _is_a_tree(table, ends, rival):
        return
    if rival and _is_plainly_better(table, ends, overlap, rival):
        raise _misplaced(table, *rival.ends)
    if table.header is None:
        _check_relations(table, *filled[:3])

    first, second, third = (table.columns[at] for at in filled[:3])
    if rival and overlap <= rival.overlap / 10 and (rival.is_text or rival.overlap >= 0.3):
        way = columns_way(table, *rival.ends)
        table.notes.append(warning(f"the two ends share few names, unlike those of {way}"))
    elif ends[0] == filled[0] and (kind := _counted(first, second, third)):
        way = columns_way(table, *filled[1:3])
        table.notes.append(warning(f"{table.describe(ends[0])} may be {kind}; if so, add {way}"))
    elif own and (loopless := _without_chance_loops(own, links)):
        way = columns_way(table, *loopless.ends)
        table.notes.append(warning(f"the ends meet in self-loops by chance, unlike those of {way}"))


def _header_is_clear(table: Table) -> bool:
    """V1, V2 and V3 say nothing, unlike node1 and node2."""
    if table.header is None:
        return False
    serial = len({key.rstrip("0123456789") for key in table.keys if key}) == 1
    return bool(named_ends(table.header) or (numbered_ends(table.header) and not serial))


def _is_a_tree(table: Table, ends: tuple[int, int], rival: Link) -> bool:
    """A tree's ends share few names. Row numbers beside sorted sources make one too."""
    sources, targets = (table.columns[at] for at in ends)
    if counts_rows(sources) and not any(counts_rows(table.columns[at]) for at in rival.ends):
        return False
    names, codes = number_names(sources, targets)
    if len(names) != len(table) + 1:
        return False
    edges = sparse.coo_array((np.ones(len(table)), tuple(codes)), shape=(len(names),) * 2)
    return bool(connected_components(edges, directed=False)[0] == 1)


def _without_chance_loops(own: Link, links: list[Link]) -> Link | None:
    """A layer's or a relation's number meets a vertex's now and then, and true ends never do."""
    if own.loops < 2 or own.loops > 6 * own.chance_loops or own.is_text:
        return None
    rivals = (link for link in links if not link.loops and link.chance_loops >= 1)
    return next((link for link in rivals if link.overlap >= 0.3 and link.shared >= 5), None)


def _is_plainly_better(table: Table, ends: tuple[int, int], overlap: float, rival: Link) -> bool:
    """Whether the rival pair is too like edges for chance, or beats a column that names nothing."""
    dropped = [table.columns[at] for at in ends if at not in rival.ends]
    if are_times(table.columns[rival.ends[0]]):
        return False
    if overlap < 0.1 and any(are_times(cells) or holds_fractions(cells) for cells in dropped):
        return True
    if len(dropped) == 2:  # the rival may be attributes of the two ends
        return overlap < 0.01 and any(map(counts_rows, dropped)) and rival.shared >= 8
    if rival.is_text:
        return not overlap
    if rival.chance_loops >= 7:
        return True
    if overlap == 0:
        is_serial = all_different(dropped[0]) or _is_clock(dropped[0])
        return is_serial and rival.shared >= (4 if rival.overlap >= 0.5 else 8)
    if rival.shared < 8 or rival.overlap < 0.3:
        return False
    # A tree too has a new vertex in each row, and its weights may fall among its ids.
    if all_different(dropped[0]):
        return rival.is_ordered or rival.shared >= 50
    return _is_clock(dropped[0]) and overlap <= rival.overlap / 2


def _is_clock(cells: list[str]) -> bool:
    """Whether the numbers never fall, and rise more often than sorted sources do."""
    numbers = whole_numbers(present(cells)) or []
    steps = [int(later) - int(earlier) for earlier, later in pairwise(numbers)]
    if not steps or min(steps) < 0:
        return False
    return 2 * sum(map(bool, steps)) >= len(steps) or _tick(cells) >= 5


def _tick(cells: list[str]) -> int:
    """The largest step that leads from any of the numbers to any other."""
    numbers = list(map(int, whole_numbers(present(cells)) or []))
    return math.gcd(*(number - numbers[0] for number in numbers))


def _counted(first: list[str], second: list[str], third: list[str]) -> str | None:
    """What a first column counts, if it seems to count rows or time."""
    ticks = (
        _is_clock(first) and _tick(first) >= 5 * _tick(second) > 0 and len(set(first[:SAMPLE])) > 5
    )
    if ticks or (are_times(first) and not are_times(second)):
        return "times"
    for start in (0, 1):
        is_path = counts_from(start + 1, second[:-1])
        shared = set(present(second)) & set(present(third))
        if len(first) > 3 and counts_from(start, first) and not is_path and len(shared) > 1:
            return "row numbers"
    return None


def _check_relations(table: Table, one: int, two: int, three: int) -> None:
    """Look for `a knows b`, `1 -> 2` and `e 1 2`, which show in even a few rows."""
    first, second, third = (set(present(table.columns[at])) for at in (one, two, three))
    rows = min(len(table), SAMPLE)
    if not all_numbers(list(third)):
        if first & third:
            raise _misplaced(table, one, three)
        if second & third:
            raise _misplaced(table, two, three)
    elif all_numbers(list(first)) and _is_relation(second, rows):
        raise _misplaced(table, one, three)
    elif all_numbers(list(second)) and _is_relation(first, rows) and second & third:
        raise _misplaced(table, two, three)


def _is_relation(values: set[str], rows: int) -> bool:
    """Whether a column repeats a few words, as one that tells the kind of an edge does."""
    return rows > 1 and 0 < len(values) <= max(1, rows // 10) and not any(map(is_number, values))


def _misplaced(table: Table, source: int, target: int) -> Misreading:
    cause = table.error(f"the vertices seem to be in columns {source + 1} and {target + 1}")
    ways = [columns_way(table, source, target)]
    return Misreading(cause, ways, "name the ends with --columns SOURCE,TARGET")


def bipartite_warnings(table: Table, columns: EdgeColumns) -> list[Note]:
    """A header like userId,movieId, above numbers that stand in both columns."""
    if table.header is None or _header_is_clear(table):
        return []
    headings = [table.header[at] for at in (columns.source, columns.target)]
    one, other = ({*words_of(re.sub(r"id$", "", name))} - {"id"} for name in headings)
    things = [not words.isdisjoint(THINGS.split()) for words in (one, other)]
    both_ids = all(kind_of(name) == "id" for name in headings) and min(map(len, headings)) > 4
    if one & other or not (one | other).isdisjoint(ROLES.split()) or not (any(things) or both_ids):
        return []
    sources, targets = (table.columns[at] for at in (columns.source, columns.target))
    if not all_numbers(sources) or set(sources).isdisjoint(targets):
        return []
    kinds = " and ".join(table.describe(at) for at in (columns.source, columns.target))
    return [
        warning(f"{kinds} seem to number different things, yet share ids; if so, add --bipartite")
    ]
