"""An edge list's header, its ends and its weight."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from operator import eq

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tui_olg.base.messages import Flag, Level, Note
from tui_olg.base.text import quoted
from tui_olg.files.cells import (
    SAMPLE,
    is_integer,
    is_number,
    is_word,
    may_mark_thousands,
    parse_numbers,
    present,
)
from tui_olg.files.column import WEIGHT_NAMES, Kind, TableColumn, heading_key, named_ends, words_of
from tui_olg.files.description import Layout
from tui_olg.files.options import Reading, split_list
from tui_olg.files.questions import Alternative, AmbiguousFile
from tui_olg.files.rows import REMARK, commonest, first_lines, has_attributes, hash_lines, split
from tui_olg.files.sniff.tables import find_syntax, find_top, is_header
from tui_olg.files.source import Source
from tui_olg.files.spelling import number_names
from tui_olg.files.table import Cut, Table, cut_table
from tui_olg.graph.graph import usable_weights
from tui_olg.graph.names import clean_name

Ends = tuple[TableColumn, TableColumn]
MOST_COLUMNS, MOST_OFFERED = 8, 4
YEARS, UNIX_SECONDS = (1800, 2100), (6e8, 4e9)
_NUMBERED = re.compile(r"(\D+?)([1a])")
_VERTEX_NOUNS = {"node", "vertex", "id", "v", "x", "var", "nodeid", "protein", "gene"}
# Words for one end of a link between things of one kind.
_PEERS = "friend follower followee following followed other neighbor neighbour cited citing ref"
_PEERS += " manager boss parent child left right first second caller callee partner ego alter row"


def _numbered_ends(headings: Sequence[str], any_noun: bool) -> list[tuple[int, int]]:
    """The pairs of columns such as node1 and node2, or id_a and id_b."""
    keys = list(map(heading_key, headings))
    firsts = (match for key in keys if (match := _NUMBERED.fullmatch(key)))
    return [
        (keys.index(first[0]), keys.index(second))
        for first in firsts
        if (second := first[1] + {"1": "2", "a": "b"}[first[2]]) in keys
        and (any_noun or first[1] in _VERTEX_NOUNS)
    ]


def _is_usual(cells: Sequence[str], reading: Reading) -> bool:
    if reading.header is False:
        return False
    keys = set(map(heading_key, cells))
    if wanted := [name for name in split_list(reading.columns or "") if not name.isdigit()]:
        return keys.issuperset(map(heading_key, wanted))
    if numbered := _numbered_ends(cells, any_noun=False):
        return not any(map(is_number, cells[numbered[0][1] :]))  # `v1 v2 0.5` is an edge
    names_weight = len(cells) > 2 and not keys.isdisjoint(WEIGHT_NAMES - {"w"})
    return names_weight or bool(named_ends(cells))


def edge_syntax(source: Source, reading: Reading) -> Layout:
    attributes = has_attributes(source.text(reading.encoding))
    layout = Layout(encoding=reading.encoding, remarks=True, attributes=attributes)
    layout = find_syntax(source, layout, reading.separator)
    if not has_hash_names(source, layout, reading):
        return layout
    return find_syntax(source, replace(layout, hash_names=True, remarks=True), layout.delimiter)


def edge_table(source: Source, layout: Layout, reading: Reading) -> Table:
    layout = find_top(source, layout, lambda cells: _is_usual(cells, reading))
    cut = cut_table(source, layout)
    header = reading.header
    table = cut.table(layout.header or _has_header(cut, reading) if header is None else header)
    if not len(table):
        raise source.error("no edges: the file holds only a header")
    return table


def has_hash_names(source: Source, layout: Layout, reading: Reading) -> bool:
    """Whether lines like `#rain,#snow` are rows. They are if names in other places start so."""
    text = source.text(layout.encoding)
    if reading.hash_names is False or not (marked := hash_lines(text)):
        return False

    def rows(lines: list[str]) -> list[list[str]]:
        cut = ([*map(str.strip, split(REMARK.sub("", line), layout.delimiter))] for line in lines)
        return [cells for cells in cut if len(cells) > 1 and not _is_usual(cells, reading)]

    plain, hashed = (
        rows(first_lines(text)),
        rows([line for line in marked[:SAMPLE] if '"' not in line]),
    )
    width = commonest(map(len, plain + hashed))
    hashed = [row for row in hashed if len(row) == width and not row[0].endswith(":")]
    if not hashed:
        return False
    if (
        reading.hash_names
        or not plain
        or any(re.match(r"[#%]\w", row[1]) for row in plain + hashed)
    ):
        return True
    names = {name for row in plain for name in row[:2]}
    like_edges = [row for row in hashed if row[1] in names or layout.delimiter not in " \t"]
    if not like_edges or all(map(is_number, names)):
        return False
    choices = [
        Alternative("such lines are rows", {"hash_names": True}),
        Alternative("they are comments", {"hash_names": False}),
    ]
    question = f"does {quoted(like_edges[0][0])} start a comment, or is it a name?"
    raise AmbiguousFile(source.name, question, choices)


def _has_header(cut: Cut, reading: Reading) -> bool:
    """A first row is data if its names come again as vertices, and a header if unlike them."""
    top, chosen = cut.top_names, split_list(reading.columns or "")
    if not all(name.isdigit() for name in chosen):
        return True
    ends = [int(name) - 1 for name in chosen[:2] if 0 < int(name) <= len(top)]
    usual_ends = named_ends(top) or _numbered_ends(top, any_noun=False)
    ends = ends or [*(usual_ends[0] if usual_ends else [at for at in range(len(top)) if top[at]])]
    names, columns = {top[at] for at in ends[:2]}, [cut.below[at] for at in ends[:2]]
    is_unlike = is_header(top, cut.below, ends[:2])
    if is_unlike and not any(map(is_word, top)):
        return True
    # Normalising a million cells is slow, and ASCII names have no other form to look for.
    clean = str.strip if "".join(names).isascii() else clean_name
    if all(map(is_number, names)):
        doubt = _is_count_line(top, cut) and "count the vertices and the edges"
    elif any(not names.isdisjoint(map(clean, column)) for column in columns):
        doubt = bool(named_ends(top)) and "be a header, though its names come again"
    elif _is_usual(top, reading):
        return not _continues_series(top[ends[0]], columns[0])
    elif is_unlike:
        return True
    else:
        is_full = len(cut.top.cells) >= cut.usual_width
        doubt = (
            is_full
            and _stands_apart(names, columns)
            and "be a header, as its names never come again"
        )
    if not doubt:
        return False
    choices = [
        Alternative("it is no edge", {"header": True}),
        Alternative("it is an edge", {"header": False}),
    ]
    line = f"line {cut.top.line}, {quoted(' '.join(cut.top.filled))},"
    raise AmbiguousFile(cut.source.name, f"{line} may {doubt}", choices)


def _continues_series(name: str, column: list[str]) -> bool:
    """Whether `v1` stands above v3 and v4, and so is a vertex like them."""
    series = re.compile(re.escape(name.rstrip("1aA")) + r"(\d+|[a-zA-Z])")
    return bool(column) and all(series.fullmatch(cell.strip()) for cell in column)


def _stands_apart(names: set[str], columns: list[list[str]]) -> bool:
    """Whether these are words spelt unlike the names below, or the only edge on its own."""

    def shape(name: str) -> str:
        return re.sub(r"\d+", "9", re.sub("[a-z]{2,}", "ab", re.sub("[A-Z]+", "A", name)))

    if len(columns) < 2 or len(columns[0]) < 2 or not all(map(is_word, names)):
        return False
    shapes = {re.sub(r"[a-z]", "a", shape(name)) for cells in columns for name in present(cells)}
    if all(re.sub(r"[a-z]", "a", shape(name)) not in shapes for name in names):
        return True
    _, codes = number_names(*columns)
    degrees = np.bincount(np.concatenate(codes))
    is_forest = len(codes[0]) < len(degrees)
    has_lone_edges = (degrees[codes[0]] + degrees[codes[1]] == 2).any()
    return not (is_forest or has_lone_edges or re.search(r"\d", "".join(names)))


def _is_count_line(top: list[str], cut: Cut) -> bool:
    """Whether a first row like `34 78` gives the numbers of vertices and edges below it."""
    top, edges = list(filter(None, top)), len(cut.lines)
    counts = {str(edges), str(edges / 2).removesuffix(".0")}  # each may be listed both ways
    if len(top) != 2 or edges < 5 or counts.isdisjoint(top) or not all(map(is_integer, top)):
        return False
    names = {cell.strip() for column in cut.below[:2] for cell in column}
    largest = max((int(name) for name in names if is_integer(name)), default=len(names))
    vertices = int(top[0] if top[1] in counts else top[1])
    fits = len(names) <= vertices <= max(largest + 1, 1.5 * len(names))
    return fits and (max(top, key=int) not in names or top[0] == top[1])


@dataclass(frozen=True)
class _Link:
    """The ends of edges draw on the same names, yet seldom hold the same one in a row.

    Columns that share numbers by chance, as ids and weights do, agree in `chance_loops` rows.
    """

    ends: Ends
    shared: int
    overlap: float  # the shared names, as a share of all
    loops: int
    chance_loops: float
    is_text: bool

    @classmethod
    def of(cls, one: TableColumn, other: TableColumn) -> "_Link":
        shared = one.counts.keys() & other.counts.keys()
        meetings = sum(one.counts[name] * other.counts[name] for name in shared)
        return cls(
            (one, other),
            len(shared),
            len(shared) / max(1, len(one.counts) + len(other.counts) - len(shared)),
            sum(map(eq, one.spread, (cell or None for cell in other.spread))),
            meetings / len(one.spread),
            any(map(is_word, shared)),
        )

    def beats(self, own: "_Link") -> bool:
        if self.is_text:
            few_loops = self.loops <= max(self.chance_loops / 4, len(self.ends[0].spread) / 50)
            return few_loops and self.overlap > 10 * own.overlap
        if not set(self.ends) & set(own.ends) and own.overlap >= 0.1:
            return False  # these may be attributes of the two ends
        few_loops = self.loops <= min(self.chance_loops / 4, len(self.ends[0].spread) / 50)
        is_plain = self.shared >= 8 or (self.shared >= 3 and not own.shared)
        return few_loops and is_plain and self.overlap >= max(0.3, 1.2 * own.overlap)


def edge_columns(table: Table, reading: Reading) -> list[TableColumn]:
    """The source, the target and any weight."""
    if reading.columns:
        return table.chosen(reading.columns, "columns")[: 2 if reading.unweighted else 3]
    ends, *rivals = _possible_ends(table, reading)
    if rivals:
        offered = rivals[: MOST_OFFERED - 1]
        offered.insert(
            0 if table.layout.header and ends[0].kind is Kind.TEXT else len(offered), ends
        )
        choices = [_as_columns(table, pair, _weight_for(table, pair)) for pair in offered]
        advice = "name them with ", Flag("columns", placeholder="SOURCE,TARGET")
        question = "which two columns hold the ends of the edges?"
        raise AmbiguousFile(table.source.name, question, choices, Note(*advice))
    if reading.unweighted:
        return [*ends]
    weight = _weight_for(table, ends)
    if reading.unweighted is None and not reading.distances:
        _check_weight(table, ends, weight)
    return [*ends, weight] if weight else [*ends]


def _as_columns(table: Table, ends: Ends, weight: TableColumn | None, how: str = "") -> Alternative:
    description = how or f"they are {ends[0]} and {ends[1]}"
    return Alternative(description, {"columns": table.option_for(*ends, *filter(None, [weight]))})


def _possible_ends(table: Table, reading: Reading) -> list[Ends]:
    """The pair that the header names, or else the first two; then any that fit as well."""
    if len(table.filled) < 2:
        raise table.error(
            "no edges: a row needs two names, separated by a comma, tab, semicolon or space "
            "(or say what separates them with ",
            Flag("delimiter"),
            ")",
            row=0,
        )
    columns = [column for column in table.filled if column.key not in WEIGHT_NAMES]
    if table.layout.header and len(columns) > 2:
        first = columns[0]
        columns = columns[first.is_row_names or first.key in ("id", "index") :]
        unmeasured = [column for column in columns if column.role in (None, "id")]
        columns = unmeasured if len(unmeasured) > 1 else columns
    fit = [
        column for column in columns[:MOST_COLUMNS] if column.kind not in (Kind.NUMBER, Kind.TIME)
    ]

    if named := headed_ends(table):
        ends, *others = named
        headings = [column.heading or "" for column in ends]
        is_plain = _numbered_ends(headings, any_noun=False) or re.match(
            "(node)?(source|src|from|origin)", ends[0].key
        )
        start = min(column.position for column in ends)
        earlier = (pair for pair in combinations(fit, 2) if pair[0].position < start)
        links = (
            link for pair in earlier if pair[0].kind is Kind.TEXT and (link := _Link.of(*pair))
        )
        rivals = [link.ends for link in links if link.is_text and link.beats(_Link.of(*ends))]
        return [ends, *rivals, *(() if is_plain else others)]
    if len(columns) < 2:
        raise table.error(
            "an edge list needs two columns of ends; name them with ", Flag("columns")
        )
    ends = columns[0], columns[1]
    if len(columns) == 2 or reading.bipartite:
        return [ends]
    others = [pair for pair in combinations(fit, 2) if pair != ends]
    if not others:
        return [ends]
    own = _Link.of(*ends)
    links_by_overlap = sorted((_Link.of(*pair) for pair in others), key=lambda link: -link.overlap)
    if _has_filler(ends):
        rivals = [link.ends for link in links_by_overlap if not _has_filler(link.ends)]
    elif table.layout.header and not own.shared and columns[2].kind is Kind.TEXT:
        pairs = (link.ends for link in links_by_overlap)
        rivals = [pair for pair in pairs if pair[0].kind is pair[1].kind is Kind.TEXT]
    else:
        better = [link for link in links_by_overlap if link.beats(own)]
        rivals = [link.ends for link in better if link.is_text or not _is_forest_beside(own, link)]
    return [ends, *rivals]


def headed_ends(table: Table) -> list[Ends]:
    """The pairs that the header names as ends, from the left. V1, V2 and V3 say nothing."""
    headings = [column.heading or "" for column in table.columns]
    is_serial = len({key.rstrip("0123456789") for key in table.keys if key}) == 1
    numbered = (
        []
        if is_serial and sum(map(bool, table.keys)) > 2
        else _numbered_ends(headings, any_noun=True)
    )
    places = sorted(named_ends(headings) + numbered, key=min)
    pairs = [(table.columns[one], table.columns[other]) for one, other in places]
    return [pair for pair in pairs if pair[0].kind not in (Kind.NUMBER, Kind.TIME)] or pairs[:1]


def _is_filler(column: TableColumn) -> bool:
    """Whether it repeats a few words, as in `1 -> 2` and `e 1 2`."""
    rows = len(column.spread)
    return column.kind is Kind.TEXT and rows > 1 and len(column.counts) <= max(1, rows // 10)


def _has_filler(ends: Ends) -> bool:
    return any(_names_nothing(one, other) for one, other in (ends, ends[::-1]))


def _names_nothing(column: TableColumn, partner: TableColumn) -> bool:
    is_measure = column.kind in (Kind.NUMBER, Kind.TIME) and column.kind is not partner.kind
    return is_measure or (_is_filler(column) and partner.is_whole)


def _is_forest_beside(own: _Link, rival: _Link) -> bool:
    """A forest's ends share few names. So do a clock and the vertices beside it."""
    first = own.ends[0]
    is_simple = len(set(zip(*(column.spread for column in rival.ends), strict=True))) == len(
        first.spread
    )
    by_chance = rival.loops or (own.shared and (not is_simple or rival.chance_loops < 1.5))
    return (bool(by_chance) or not _rises(first)) and is_forest(own.ends)


def is_forest(ends: Sequence[TableColumn]) -> bool:
    names, codes = number_names(*(column.cells for column in ends))
    edges = sparse.coo_array((np.ones(len(codes[0])), tuple(codes)), shape=(len(names),) * 2)
    return bool(len(codes[0]) + connected_components(edges, directed=False)[0] == len(names))


def _rises(column: TableColumn) -> bool:
    """Whether whole numbers never fall, and rise in most rows, as a clock's do."""
    numbers = parse_numbers(present(column.cells)).tolist() if column.is_whole else []
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    return bool(steps) and min(steps) >= 0 and 2 * sum(map(bool, steps)) >= len(steps)


def _weight_for(table: Table, ends: Ends) -> TableColumn | None:
    """The column named as the weight or, with no header, the numbers right after the ends."""
    others = [column for column in table.filled if column not in ends]
    if table.layout.attributes:
        return others[-1] if others and others[-1] is table.columns[-1] else None
    if table.layout.header:
        named = [column for column in table.columns if column.key in WEIGHT_NAMES]
        if len(named) > 1:
            choices = [_as_columns(table, ends, column, f"it is {column}") for column in named]
            raise AmbiguousFile(table.source.name, "which column is the weight?", choices)
        return next((column for column in named if column not in ends), None)
    after = [column for column in others if column.position > ends[1].position]
    # One bad weight must not hide the rest.
    return after[0] if after and any(map(is_number, after[0].counts)) else None


def _check_weight(table: Table, ends: Ends, weight: TableColumn | None) -> None:
    """Ask about numbers that may be times or codes, and about unused ones that may mean no edge."""
    others = [column for column in table.filled if column not in ends and not column.is_row_names]
    dotted = (
        [cell for cell in weight.counts if "." in cell] if weight and table.decimal_comma else []
    )
    if (
        weight
        and dotted
        and all(map(may_mark_thousands, dotted))
        and "," not in "".join(weight.counts)
    ):
        as_decimal = Alternative("it is a decimal point", {"unweighted": False})
        question = f"the point in the weight {quoted(dotted[0])} may mark thousands"
        raise AmbiguousFile(table.source.name, question, [as_decimal], "remove the points")
    if table.layout.attributes or not others or (table.layout.header and weight):
        return
    column = weight or others[0]
    if not weight and (len(others) > 1 or column.role not in (None, "strength")):
        return
    values = parse_numbers(list(column.counts), table.decimal_comma)
    if not usable_weights(values).all():
        return
    zeros = sum(
        count for count, value in zip(column.counts.values(), values, strict=True) if not value
    )
    has_zeros = zeros > 1 and zeros >= len(column.spread) / 10
    low, high = values.min(), values.max()
    if not weight:
        doubt = has_zeros and (high == 1 or 2 * zeros > len(column.spread)) and "0 for no edge"
    elif column.is_whole and has_zeros:
        doubt = "codes, as it is often 0"
    else:
        is_year = column.is_whole and YEARS[0] <= low <= high <= YEARS[1]
        is_unix = column.kind is Kind.TIME or UNIX_SECONDS[0] < low <= high < UNIX_SECONDS[1]
        is_date = column.is_whole and all(
            re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", day) for day in column.counts
        )
        is_clock = len(table) >= 20 and _rises(column) and not is_forest(ends)
        doubt = (is_year or is_unix or is_date or is_clock) and "times"
    if doubt:
        choices = [
            _as_columns(table, ends, None, "every row is an edge of weight 1"),
            _as_columns(table, ends, column, f"{column} is the weight"),
        ]
        raise AmbiguousFile(table.source.name, f"{column} may hold {doubt}", choices)


def check_kinds(table: Table, ends: Sequence[TableColumn]) -> None:
    """Ask about a header like userId,movieId, above numbers that stand in both columns."""
    one, other = ({*words_of(re.sub(r"id$", "", end.heading or ""))} - {"id"} for end in ends)
    if min(len(end.key) for end in ends) < 3 or not all(end.is_whole for end in ends):
        return
    if (
        one & other
        or not (one | other).isdisjoint(_PEERS.split())
        or (*ends,) in headed_ends(table)
    ):
        return
    link = _Link.of(*ends)
    if link.shared and (link.loops or link.chance_loops < 3):
        choices = [
            Alternative("they are two kinds of vertex", {"bipartite": True}),
            Alternative("a number means the same vertex in both", {"bipartite": False}),
        ]
        question = f"{ends[0]} and {ends[1]} share numbers, but may number different things"
        raise AmbiguousFile(table.source.name, question, choices)


def unused_column_notes(table: Table, used: list[TableColumn], reading: Reading) -> list[Note]:
    others = [column for column in table.filled if column not in used and not column.is_row_names]
    notes = []
    if times := [str(column) for column in others if column.is_time]:
        unused = (
            f"the times in {times[0]} are not used, so every edge is there from the first trial"
        )
        notes.append(Note(unused, level=Level.NOTICE))
    if len(used) > 2 or reading.unweighted or reading.columns or not table.layout.header:
        return notes
    fit = [
        column
        for column in others
        if column.role in (None, "strength") and column.kind in (Kind.WHOLE, Kind.NUMBER)
    ]
    for column in sorted(fit, key=lambda column: (column.role is None, -column.position)):
        weights = parse_numbers(column.spread, table.decimal_comma)
        if usable_weights(weights).all() and weights.any():
            example = Flag("columns", table.option_for(*used, column))
            return [*notes, Note("no column is named as a weight; to use one: ", example)]
    return notes
