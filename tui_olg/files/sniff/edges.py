"""Which columns of an edge list are its ends and its weight."""

import re
from collections.abc import Sequence
from itertools import combinations
from operator import eq

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tui_olg.base.messages import Flag, Level, Message, Note
from tui_olg.base.text import quoted
from tui_olg.files.cells import is_number, is_word, may_mark_thousands, parse_numbers, present
from tui_olg.files.column import WEIGHT_NAMES, Kind, TableColumn, named_ends, words_of
from tui_olg.files.options import Reading
from tui_olg.files.questions import which
from tui_olg.files.sniff.tables import numbered_ends
from tui_olg.files.spelling import number_names
from tui_olg.files.table import Table
from tui_olg.graph.graph import usable_weights

Ends = tuple[TableColumn, TableColumn]
MOST_COLUMNS, MOST_RIVALS = 8, 3
MEASURES = (Kind.NUMBER, Kind.TIME)
# Years, dates such as 20240131, and Unix times from about 1989.
TIME_RANGES = ((1800, 2100), (19000101, 21001231), (6e8, 4e9))
# Words for one end of a link between things of one kind.
PEERS = "friend follower followee following followed other neighbor neighbour cited citing ref"
PEERS += " manager boss parent child left right first second caller callee partner ego alter row"


class _Link:
    """The ends of edges draw on the same names, yet seldom hold the same one in a row.

    Columns that share numbers by chance, as ids and weights do, agree in `chance_loops` rows.
    """

    def __init__(self, ends: Sequence[TableColumn]) -> None:
        self.ends = one, other = ends[0], ends[1]
        self.shared = one.counts.keys() & other.counts.keys()
        self.overlap = len(self.shared) / max(1, len(one.counts.keys() | other.counts.keys()))
        self.is_text = any(map(is_word, self.shared))
        self.rows = len(one.spread)
        self.loops = sum(map(eq, one.spread, (cell or None for cell in other.spread)))
        self.chance_loops = sum(one.counts[at] * other.counts[at] for at in self.shared) / self.rows

    def beats(self, own: "_Link") -> bool:
        allowed_loops = self.chance_loops / 4, self.rows / 50
        if self.is_text:
            return self.loops <= max(allowed_loops) and self.overlap > 10 * own.overlap
        if self.loops > min(allowed_loops) or len(self.shared) < (8 if own.shared else 3):
            return False
        if own.overlap >= 0.1 and set(self.ends).isdisjoint(own.ends):
            return False  # these may be attributes of the two ends
        if self.overlap < max(0.3, 1.2 * own.overlap):
            return False
        # A forest's ends share few names too, but so do a clock and the vertices beside it.
        is_beyond_chance = not self.loops and (not own.shared or self.chance_loops >= 3)
        return (is_beyond_chance and _rises(own.ends[0])) or not is_forest(own.ends)


def is_forest(ends: Sequence[TableColumn]) -> bool:
    names, codes = number_names(*(column.cells for column in ends))
    edges = sparse.coo_array((np.ones(len(codes[0])), tuple(codes)), shape=(len(names),) * 2)
    return bool(len(codes[0]) + connected_components(edges, directed=False)[0] == len(names))


def _rises(column: TableColumn) -> bool:
    """Whether whole numbers never fall, and rise in most rows, as a clock's do."""
    steps = np.diff(parse_numbers(present(column.cells)))
    return bool(column.is_whole and len(steps) and steps.min() >= 0 and (steps > 0).mean() >= 0.5)


def edge_columns(table: Table, reading: Reading) -> list[TableColumn]:
    """The source, the target and any weight."""
    if reading.columns:
        return table.chosen(reading.columns, "columns")[: 2 if reading.unweighted else 3]
    if len(table.filled) < 2:
        cause = "no edges: a row needs two names, separated by a comma, tab, semicolon or space, "
        raise table.error(cause, "or as ", Flag("delimiter"), " says", row=0)
    ends, *rivals = _possible_ends(table, reading)
    if rivals:
        is_likeliest = table.layout.header and ends[0].kind is Kind.TEXT
        rivals = [ends, *rivals[:MOST_RIVALS]] if is_likeliest else [*rivals[:MOST_RIVALS], ends]
        pairs = {
            table.option_for(*pair, *_weight(table, pair)): f"they are {pair[0]} and {pair[1]}"
            for pair in rivals
        }
        advice = Message("name them with ", Flag("columns", placeholder="SOURCE,TARGET"))
        raise which(table.source, "which two columns hold the ends?", "columns", pairs, advice)
    weight = [] if reading.unweighted else _weight(table, ends)
    if reading.unweighted is None and not (reading.distances or table.layout.attributes):
        _check_weight(table, ends, weight)
    return [*ends, *weight]


def headed_ends(table: Table) -> list[Ends]:
    """The pairs that the header names as ends, from the left. V1, V2 and V3 say nothing."""
    headings = [column.heading or "" for column in table.columns]
    stems = [key.rstrip("0123456789") for key in table.keys if key]
    places = named_ends(headings)
    if len(stems) < 3 or len(set(stems)) > 1:
        places += numbered_ends(headings, any_noun=True)
    pairs = [(table.columns[one], table.columns[other]) for one, other in sorted(places, key=min)]
    return [pair for pair in pairs if pair[0].kind not in MEASURES] or pairs[:1]


def _possible_ends(table: Table, reading: Reading) -> list[Ends]:
    """The pair that the header names, or else the first two; then any that fit as well."""
    columns = table.filled
    if table.layout.header and len(columns) > 2:
        columns = columns[columns[0].is_row_names or columns[0].key in ("id", "index") :]
        unmeasured = [at for at in columns if at.role in (None, "id") and at.key != "w"]
        columns = unmeasured if len(unmeasured) > 1 else columns
    pairs = list(combinations((at for at in columns[:MOST_COLUMNS] if at.kind not in MEASURES), 2))
    texts = [pair for pair in pairs if pair[0].kind is pair[1].kind is Kind.TEXT]
    if named := headed_ends(table):
        ends, start = named[0], min(column.position for column in named[0])
        earlier = (pair for pair in texts if pair[0].position < start)
        rivals = [pair for pair in earlier if _Link(pair).beats(_Link(ends))]
        is_plain = re.match("node|vertex|id|source|src|from|origin|protein|gene", ends[0].key)
        return [ends, *rivals, *(() if is_plain else named[1:])]
    ends = columns[0], columns[1]
    if reading.bipartite or pairs in ([], [ends]):
        return [ends]
    own, others = _Link(ends), (_Link(pair) for pair in pairs if pair != ends)
    links = sorted(others, key=lambda link: -link.overlap)
    if _names_nothing(ends):
        return [ends, *(link.ends for link in links if not _names_nothing(link.ends))]
    has_no_sign = table.layout.header and not own.shared
    rivals = [at.ends for at in links if at.beats(own) or (has_no_sign and at.ends in texts)]
    return [ends, *rivals]


def _names_nothing(ends: Ends) -> bool:
    """Whether one of the two holds times or fractions, or a filler as in `1 -> 2` and `e 1 2`."""
    for one, other in (ends, ends[::-1]):
        is_filler = one.kind is Kind.TEXT and len(one.counts) <= max(1, len(one.spread) // 10)
        if (is_filler and other.is_whole and len(one.spread) > 1) or (
            one.kind in MEASURES and one.kind is not other.kind
        ):
            return True
    return False


def _weight(table: Table, ends: Ends) -> list[TableColumn]:
    """The column named as the weight or, with no header, the numbers right after the ends."""
    after = [column for column in table.filled if column.position > ends[1].position]
    if table.layout.attributes:
        return [column for column in after if column is table.columns[-1]]
    if not table.layout.header:  # one bad weight must not hide the rest
        return [column for column in after[:1] if any(map(is_number, column.counts))]
    named = [at for at in table.columns if at.key in WEIGHT_NAMES and at not in ends]
    if len(named) > 1:
        weights = {table.option_for(*ends, column): f"it is {column}" for column in named}
        raise which(table.source, "which column is the weight?", "columns", weights)
    return named


def _check_weight(table: Table, ends: Ends, weight: list[TableColumn]) -> None:
    """Ask about numbers that may be times or codes, and about unused ones that may mean no edge."""
    others = weight or [at for at in table.filled if at not in ends and not at.is_row_names]
    if len(others) != 1:
        return
    column = others[0]
    values = parse_numbers(column.spread, table.decimal_comma)
    if not usable_weights(values).all():
        return
    dotted = [cell for cell in column.counts if "." in cell] if table.decimal_comma else []
    if weight and dotted and all(map(may_mark_thousands, dotted)):
        question = f"the point in the weight {quoted(dotted[0])} may mark thousands"
        as_written = {False: "it is a decimal point"}
        raise which(table.source, question, "unweighted", as_written, "remove the points")
    has_zeros = (values == 0).sum() >= max(2, len(values) / 10)
    doubt = ""
    if table.layout.header:
        is_flag = has_zeros and (values.max() == 1 or np.median(values) == 0)
        if is_flag and not weight and column.role in (None, "strength"):
            doubt = "0 for no edge"
    elif _may_be_times(column) or (len(table) >= 20 and _rises(column) and not is_forest(ends)):
        doubt = "times"
    elif column.is_whole and has_zeros:
        doubt = "codes, as it is often 0"
    if doubt:
        uses = {
            table.option_for(*ends): "every row is an edge of weight 1",
            table.option_for(*ends, column): f"{column} is the weight",
        }
        raise which(table.source, f"{column} may hold {doubt}", "columns", uses)


def _may_be_times(column: TableColumn) -> bool:
    if column.heading or not column.is_whole:
        return column.is_time
    values = parse_numbers(column.spread)
    return any(low <= values.min() <= values.max() <= high for low, high in TIME_RANGES)


def check_kinds(table: Table, ends: Sequence[TableColumn]) -> None:
    """Ask about a header like userId,movieId, above numbers that stand in both columns."""
    if not all(len(end.key) > 2 and end.is_whole for end in ends) or headed_ends(table):
        return
    one, other = ({*words_of(re.sub(r"id$", "", end.title))} - {"id"} for end in ends)
    if one & other or not (one | other).isdisjoint(PEERS.split()):
        return
    link = _Link(ends)
    if link.shared and (link.loops or link.chance_loops < 3):
        question = f"{ends[0]} and {ends[1]} share numbers, but may number different things"
        kinds = {True: "they are two kinds of vertex", False: "a number is one vertex in both"}
        raise which(table.source, question, "bipartite", kinds)


def unused_column_notes(table: Table, used: list[TableColumn], reading: Reading) -> list[Note]:
    others = [column for column in table.filled if column not in used and not column.is_row_names]
    consequence = "so every edge is there from the first trial"
    notes = [
        Note(f"the times in {column} are not used, {consequence}", level=Level.NOTICE)
        for column in list(filter(_may_be_times, others[:MOST_COLUMNS]))[:1]
    ]
    if len(used) == 2 and table.layout.header and not (reading.unweighted or reading.columns):
        fit = [at for at in others if at.role in (None, "strength") and not at.is_time]
        for column in sorted(fit, key=lambda column: (column.role is None, -column.position)):
            if usable_weights(parse_numbers(column.spread, table.decimal_comma)).all():
                example = Flag("columns", table.option_for(*used, column))
                return [*notes, Note("no column is named as a weight; to use one: ", example)]
    return notes
