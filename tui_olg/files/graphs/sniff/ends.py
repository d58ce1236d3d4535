"""Which two columns of an edge list may be its ends, by their headings and by their names."""

import re
from itertools import combinations
from operator import eq

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tui_olg.files.questions import which
from tui_olg.files.tables.cells import parse_numbers, present
from tui_olg.files.tables.column import Kind, TableColumn, words_of
from tui_olg.files.tables.sniff.end_names import (
    LETTERED_ENDS,
    Places,
    named_ends,
    numbered_ends,
    qualified_ends,
)
from tui_olg.files.tables.spelling import number_names
from tui_olg.files.tables.table import Table

Ends = tuple[TableColumn, TableColumn]
MOST_COLUMNS = 8  # of a wide table, that are tried as ends
LEAST_OVERLAP = 0.15  # the share of their names that two columns of ends have in common
BEYOND_CHANCE = 2.5  # the loops and repeats that unrelated columns would have, and these lack
MEASURES = (Kind.NUMBER, Kind.TIME)
# Years, dates such as 20240131, and Unix times from about 1989.
TIME_RANGES = ((1800, 2100), (19000101, 21001231), (6e8, 4e9))
# Words for one end of a link between things of one kind.
PEERS = "friend follower followee following followed other neighbor neighbour cited citing ref"
PEERS += " manager boss parent child left right first second caller callee partner ego alter row"
# A heading that starts so is surer to name an end than `start`, `head` or `score1` is.
_SURE_START = re.compile("node|vertex|id|source|src|from|origin|protein|gene")


def possible_ends(table: Table, columns: list[TableColumn], is_bipartite: bool) -> list[Ends]:
    """The pair that the header names, or else the first two; then any that fit as well."""
    if headed := headed_pairs(table):
        return _with_rivals(table, headed, columns)
    ends = columns[0], columns[1]
    if is_bipartite or len(columns) == 2 or table.layout.attributes or are_lettered(columns):
        return [ends]
    rivals = [pair for pair in naming_pairs(columns) if pair != ends and _may_be_ends(pair, ends)]
    return [ends, *rivals]


def are_lettered(columns: list[TableColumn]) -> bool:
    """Whether the first two are headed as u and v are."""
    return [column.key for column in columns[:2]] in LETTERED_ENDS


def headed_pairs(table: Table) -> list[Ends]:
    """The pairs that the header names as ends, the likeliest first."""

    def from_the_left(places: Places) -> list[Ends]:
        return [(table.columns[one], table.columns[two]) for one, two in sorted(places, key=min)]

    headings, numbered = _headings(table), _numbered_places(table)
    plain = from_the_left(named_ends(headings) + numbered)
    qualified = [pair for pair in from_the_left(qualified_ends(headings)) if _may_name(pair)]
    pairs = [pair for pair in plain if pair[0].kind not in MEASURES] + qualified
    # An interval gives way to any other pair in the usual words.
    worded = [pair for pair in pairs if _positions(pair) not in numbered]
    if not all(map(_is_interval, worded)):
        pairs = [pair for pair in pairs if not _is_interval(pair)]
    return pairs or [pair for pair in plain if _is_usual(table, pair)][:1]


def _numbered_places(table: Table) -> Places:
    """Of pairs such as user1 and user2. V1, V2 and V3 say nothing, nor do numbers that olg gave."""
    stems = [key.rstrip("0123456789") for key in table.keys]
    named = list(filter(None, stems))
    if len(named) >= 3 and len(set(named)) == 1:
        return []
    places = numbered_ends(_headings(table), any_noun=True)
    if table.layout.last_heading_spans:
        return [(one, other) for one, other in places if stems[one] != stems[-1]]
    return places


def _is_usual(table: Table, pair: Ends) -> bool:
    """Whether the headings mean ends in any table, as from_unit and score1 do not."""
    headings = _headings(table)
    return _positions(pair) in named_ends(headings) + numbered_ends(headings)


def _headings(table: Table) -> list[str]:
    return [column.heading or "" for column in table.columns]


def _positions(pair: Ends) -> tuple[int, int]:
    return pair[0].position, pair[1].position


def _may_name(pair: Ends) -> bool:
    """`start_time` and `src_lat` name no vertex."""
    return all(end.kind not in MEASURES and end.role in (None, "id") for end in pair)


def _is_interval(pair: Ends) -> bool:
    """Whether these are headed as a span of time may be, and no row runs backwards."""
    start, end = pair
    if start.key not in ("start", "from") or start.kind is Kind.TEXT:
        return False
    if start.kind is Kind.TIME:
        return True
    return not (parse_numbers(start.spread) > parse_numbers(end.spread)).any()


def _with_rivals(table: Table, headed: list[Ends], columns: list[TableColumn]) -> list[Ends]:
    """The first pair that the header names, and any others that may be the ends in spite of it."""
    ends, *also_headed = headed
    is_usual, is_interval = _is_usual(table, ends), _is_interval(ends)
    first_place = min(_positions(ends))
    rivals = []
    for pair in naming_pairs(columns):
        is_earlier_text = pair[0].position < first_place and pair[0].kind is Kind.TEXT
        if is_earlier_text and overlap(pair) > 10 * overlap(ends):
            rivals.append(pair)  # as in tf,target,source
    if is_interval or not is_usual:
        others = [column for column in columns if column not in ends]
        for pair in naming_pairs(others):
            if _is_interval(pair) or min(len(column.counts) for column in pair) < 3:
                continue
            is_likely = pair[1].position < first_place or _is_like_edges(pair)
            if is_interval and (is_likely or may_be_times(ends[0])):
                rivals.append(pair)
            elif is_likely and _is_finer(pair, ends):
                rivals.append(pair)  # as in customer,shop,from_currency,to_currency
    if not (is_usual and _SURE_START.match(ends[0].key)):
        rivals += [pair for pair in also_headed if _is_usual(table, pair) or not is_usual]
    return list(dict.fromkeys([ends, *rivals]))


def _is_like_edges(pair: Ends) -> bool:
    return overlap(pair) > LEAST_OVERLAP and _avoids_loops(pair)


def _avoids_loops(pair: Ends) -> bool:
    loops, by_chance = count_loops(pair)
    return loops <= by_chance / 4


def _is_finer(pair: Ends, ends: Ends) -> bool:
    """Whether both columns have more names than the ends do, and yet neither is the rows' key."""
    most = max(len(end.counts) for end in ends)
    return all(len(column.counts) > most and not column.is_unique for column in pair)


def naming_pairs(columns: list[TableColumn]) -> list[Ends]:
    """Of the columns that could name vertices, those that share most names first."""
    naming = [column for column in columns[:MOST_COLUMNS] if column.kind not in MEASURES]
    if len(columns) > 3:  # as in KONECT's `u v 1 time`
        unused = [column for column in columns[2:MOST_COLUMNS] if len(column.counts) < 2]
        unused += [column for column in columns[3:] if column.kind is Kind.COUNTER]
        unused += filter(may_be_times, columns[3:MOST_COLUMNS])
        naming = [column for column in naming if column not in unused]
    return sorted(combinations(naming, 2), key=lambda pair: -len(shared_names(pair)))


def _may_be_ends(pair: Ends, first_two: Ends) -> bool:
    """The ends of edges share names, yet seldom loop or repeat. Other columns do so by chance."""
    first, second = first_two
    are_apart = not shared_names(first_two)
    if pair[0].kind is Kind.TEXT and pair[1].kind is Kind.TEXT:
        # Otherwise they are what is said of the two ends.
        return are_apart or (pair[0] in first_two and bool(shared_names(pair)))
    if are_apart and (first.kind in MEASURES or second.kind in MEASURES):
        return True
    is_constant = len(second.counts) == 1
    is_arrow = is_constant and second.kind is Kind.TEXT  # as in `1 -> 2`
    if is_arrow and pair[0].is_whole and pair[1].is_whole:
        return True
    if overlap(pair) <= overlap(first_two) or not _avoids_loops(pair):
        return False
    is_clock = are_apart and _ticks(first) and len(shared_names(pair)) > 2
    if is_clock and not is_constant:  # which would make it a star, with its leaves in order
        return True
    if first.is_whole != second.is_whole:
        return True
    return overlap(pair) > LEAST_OVERLAP and _is_simpler(pair, first_two)


def _is_simpler(pair: Ends, first_two: Ends) -> bool:
    """Whether it has fewer loops and repeats than the first two, or than chance would give it."""
    loops, chance_loops = count_loops(pair)
    repeats, chance_repeats = count_repeats(pair)
    own_loops, _ = count_loops(first_two)
    own_repeats, _ = count_repeats(first_two)
    avoided = chance_loops if repeats else chance_loops + chance_repeats
    return loops + repeats < own_loops + own_repeats or avoided >= BEYOND_CHANCE


def _ticks(column: TableColumn) -> bool:
    """Whether whole numbers never fall, and rise in most rows, as a clock's do."""
    steps = np.diff(parse_numbers(present(column.cells)))
    if not column.is_whole or len(steps) == 0:
        return False
    return bool(steps.min() >= 0 and (steps > 0).mean() >= 0.5)


def may_be_times(column: TableColumn) -> bool:
    """Whole numbers with no telling heading may be, if they are all in one of the usual ranges."""
    if column.is_time:
        return True
    has_own_heading = not re.fullmatch(r"v?\d*|from|start", column.key)
    if has_own_heading or not column.is_whole:
        return False
    values = parse_numbers(column.spread)
    return any(low <= values.min() and values.max() <= high for low, high in TIME_RANGES)


def check_kinds(table: Table, ends: Ends) -> None:
    """Ask about a header like userId,movieId, above numbers that appear in both columns."""
    if not all(len(end.key) > 2 and end.is_whole for end in ends) or headed_pairs(table):
        return
    one, other = map(_nouns, ends)
    if one & other or not (one | other).isdisjoint(PEERS.split()):
        return
    loops, by_chance = count_loops(ends)
    avoids_loops = loops == 0 and by_chance >= 3  # as only one kind of vertex would
    if shared_names(ends) and not avoids_loops:
        question = f"{ends[0]} and {ends[1]} share numbers, but may number different things"
        kinds = {True: "they are two kinds of vertex", False: "a number is one vertex in both"}
        raise which(table.source, question, "bipartite", kinds)


def _nouns(column: TableColumn) -> set[str]:
    """`userid` and `user_id` both have only user."""
    return set(words_of(column.title.removesuffix("id"))) - {"id"}


def shared_names(ends: Ends) -> set[str]:
    return ends[0].counts.keys() & ends[1].counts.keys()


def overlap(ends: Ends) -> float:
    """The share of their names that both columns have."""
    names = ends[0].counts.keys() | ends[1].counts.keys()
    return len(shared_names(ends)) / max(1, len(names))


def count_loops(ends: Ends) -> tuple[int, float]:
    """How many rows have one name at both ends, and how many would if the two were unrelated."""
    one, other = ends
    by_chance = sum(one.counts[name] * other.counts[name] for name in shared_names(ends))
    return sum(map(eq, one.spread, other.spread)), by_chance / len(one.spread)


def count_repeats(ends: Ends) -> tuple[int, float]:
    """How many rows repeat an earlier pair, and how many would if the two were unrelated."""
    rows = len(ends[0].spread)
    alike = [sum(count * (count - 1) for count in end.counts.values()) for end in ends]
    distinct = set(zip(ends[0].spread, ends[1].spread, strict=True))
    return rows - len(distinct), alike[0] * alike[1] / (2 * rows**2)


def is_forest(ends: Ends) -> bool:
    names, codes = number_names(*(column.cells for column in ends))
    edges = sparse.coo_array((np.ones(len(codes[0])), tuple(codes)), shape=(len(names),) * 2)
    trees, _ = connected_components(edges, directed=False)
    return bool(len(codes[0]) == len(names) - trees)
