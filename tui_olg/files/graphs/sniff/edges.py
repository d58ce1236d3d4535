"""Which columns of an edge list are its ends and its weight."""

import re
from collections.abc import Sequence
from itertools import combinations
from operator import eq

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tui_olg.base.messages import Flag, Level, Message, ReadingNote
from tui_olg.base.text import quoted
from tui_olg.files.graphs.sniff import shapes
from tui_olg.files.questions import Alternative, AmbiguousFile, which
from tui_olg.files.reading_options import Reading
from tui_olg.files.tables.cells import SAMPLE, is_number, may_mark_thousands, parse_numbers, present
from tui_olg.files.tables.column import MOST_COUNTED, Kind, TableColumn, words_of
from tui_olg.files.tables.sniff.end_names import named_ends, numbered_ends
from tui_olg.files.tables.sniff.layout import separator_question
from tui_olg.files.tables.spelling import number_names
from tui_olg.files.tables.table import Table
from tui_olg.graph.edge_rows import WEIGHT_NAMES
from tui_olg.graph.weights import usable_weights

Ends = tuple[TableColumn, TableColumn]
MOST_COLUMNS, MOST_PAIRS = 8, 3
LEAST_OVERLAP = 0.15  # the share of their names that two columns of ends have in common
BEYOND_CHANCE = 2.5  # the loops and repeats that unrelated columns would have, and these lack
MEASURES = (Kind.NUMBER, Kind.TIME)
# Years, dates such as 20240131, and Unix times from about 1989.
TIME_RANGES = ((1800, 2100), (19000101, 21001231), (6e8, 4e9))
# Words for one end of a link between things of one kind.
PEERS = "friend follower followee following followed other neighbor neighbour cited citing ref"
PEERS += " manager boss parent child left right first second caller callee partner ego alter row"


def edge_columns(table: Table, reading: Reading) -> list[TableColumn]:
    """The source, the target and any weight."""
    if reading.columns:
        return table.chosen(reading.columns, "columns")[: 2 if reading.unweighted else 3]
    if len(table.filled) < 2 or (len(table.filled) == 2 and "weight" in table.keys[:2]):
        cause = "no edges: a row needs two names, separated by a comma, tab, semicolon or space, "
        raise table.error(cause, "or as ", Flag("delimiter"), " says", row=0)
    key, columns = _naming_columns(table)
    if not reading.format:
        _check_cells(table, columns)
        _check_shape(table, columns)
    ends, *rivals = _possible_ends(table, columns, reading)
    if key and not _headed_pairs(table) and _overlap((key, ends[0])) > _overlap(ends):
        rivals.append((key, ends[0]))  # as in id,parent_id,size
    if rivals:
        is_likeliest = table.layout.header and ends[0].kind is Kind.TEXT
        pairs = [ends, *rivals] if is_likeliest else [*rivals[: MOST_PAIRS - 1], ends]
        raise _question(table, "which two columns hold the ends?", pairs)
    weight = [] if reading.unweighted else _weight(table, ends)
    if reading.unweighted is None and not (reading.distances or table.layout.attributes):
        _check_weight(table, ends, weight)
    return [*ends, *weight]


def _naming_columns(table: Table) -> tuple[TableColumn | None, list[TableColumn]]:
    """A first column that may number the edges, and those that the header allows to be ends."""
    columns = table.filled
    while len(columns) > 2 and columns[0].is_row_names:
        del columns[0]
    unmeasured = [each for each in columns if each.role in (None, "id") and each.key != "w"]
    first, *others = columns = unmeasured if len(unmeasured) > 1 else columns
    is_key = len(others) > 1 and first.key in ("id", "index") and first.is_unique
    return (first, others) if is_key else (None, columns)


def _check_cells(table: Table, columns: list[TableColumn]) -> None:
    """Stop if the separator seems to have cut names apart, or left several in one cell."""
    first, second, *later = columns
    if not table.layout.header and all(re.match(r"[(\[][^)\]]*$", cell) for cell in first.spread):
        cause = f"{quoted(first.names[0])} is cut off inside its brackets"
        raise table.error(cause, "; remove them, or put names that have them in quotes", row=0)
    if not later and all(re.fullmatch(r"\S+ \S+ \d+", cell) for cell in first.spread):
        raise separator_question(table.source, "is the comma a decimal mark?")
    may_be_lists = not later and second.kind is Kind.TEXT and first.is_unique
    if may_be_lists and shapes.lists_in_cells([*zip(first.names, second.names, strict=True)]):
        raise AmbiguousFile(table.source.name, shapes.LISTS, [shapes.AS_LISTS, shapes.AS_EDGES])
    if later and not table.layout.header:
        shapes.refuse_names_with_spaces(table.source, table.layout, _first_rows(columns))


def _check_shape(table: Table, columns: list[TableColumn]) -> None:
    """Ask about a wide table, unless its header names the ends. x1 and x2 may be features."""
    is_named = any(len(pair[0].key) > 2 for pair in _headed_pairs(table))
    if len(columns) < 3 or is_named or table.keys[:2] == ["u", "v"]:
        return
    ends, pairs = (columns[0], columns[1]), _pairs(columns)
    offered = [pair for at, pair in enumerate(pairs) if at < 2 or pair == ends]
    if _lists_neighbours(table, columns):
        raise _question(table, shapes.LISTS, [ends], [shapes.AS_LISTS])
    are_measures = not pairs and (len(columns) > 3 or ends[0].kind is Kind.NUMBER)
    if len(table.filled) > 4 or len(pairs) > 3 or are_measures or _is_small_matrix(columns):
        formats = [shapes.AS_MATRIX, shapes.AS_INDEX, shapes.AS_TWO_KINDS, shapes.AS_LISTS]
        question = "no header names the ends; is this an edge list, or a matrix?"
        raise _question(table, question, offered, formats if len(table) < MOST_COUNTED else [])


def _first_rows(columns: list[TableColumn]) -> list[list[str]]:
    return list(map(present, zip(*(column.cells[:SAMPLE] for column in columns), strict=True)))


def _headed_pairs(table: Table) -> list[Ends]:
    """The pairs that the header names as ends, from the left. V1, V2 and V3 say nothing."""
    headings = [column.heading or "" for column in table.columns]
    stems = [key.rstrip("0123456789") for key in table.keys if key]
    places = named_ends(headings)
    if len(stems) < 3 or len(set(stems)) > 1:
        places += numbered_ends(headings, any_noun=True)
    pairs = [(table.columns[one], table.columns[other]) for one, other in sorted(places, key=min)]
    return [pair for pair in pairs if pair[0].kind not in MEASURES] or pairs[:1]


def _pairs(columns: list[TableColumn]) -> list[Ends]:
    """Of the columns that could name vertices, those that share most names first."""
    naming = [column for column in columns[:MOST_COLUMNS] if column.kind not in MEASURES]
    if len(columns) > 3:  # as in KONECT's `u v 1 time`
        unused = [column for column in columns[2:MOST_COLUMNS] if len(column.counts) < 2]
        unused += [column for column in columns[3:] if column.kind is Kind.COUNTER]
        unused += filter(_may_be_times, columns[3:MOST_COLUMNS])
        naming = [column for column in naming if column not in unused]
    return sorted(combinations(naming, 2), key=lambda pair: -len(_shared(pair)))


def _possible_ends(table: Table, columns: list[TableColumn], reading: Reading) -> list[Ends]:
    """The pair that the header names, or else the first two; then any that fit as well."""
    if named := _headed_pairs(table):
        ends, start = named[0], min(column.position for column in named[0])
        earlier = (pair for pair in _pairs(columns) if pair[0].position < start)
        texts = (pair for pair in earlier if pair[0].kind is Kind.TEXT)
        rivals = [pair for pair in texts if _overlap(pair) > 10 * _overlap(ends)]
        is_plain = re.match("node|vertex|id|source|src|from|origin|protein|gene", ends[0].key)
        return [ends, *rivals, *(() if is_plain else named[1:])]
    ends = columns[0], columns[1]
    if reading.bipartite or len(columns) == 2 or table.layout.attributes:
        return [ends]
    return [ends, *(pair for pair in _pairs(columns) if pair != ends and _may_be_ends(pair, ends))]


def _question(
    table: Table, question: str, pairs: list[Ends], formats: Sequence[Alternative] = ()
) -> AmbiguousFile:
    choices = []
    for one, other in pairs[:MOST_PAIRS]:
        option = table.option_for(one, other, *_weight(table, (one, other)))
        choices.append(Alternative(f"the ends are {one} and {other}", {"columns": option}))
    is_grid = question == shapes.LISTS or len(table.columns) > min(len(table), MOST_COLUMNS)
    choices = [*formats, *choices] if is_grid else [*choices, *formats]
    advice = Message("name the ends with ", Flag("columns", placeholder="SOURCE,TARGET"))
    if formats:
        advice = Message(advice, f" or, {shapes.MAKE_KNN}")
    return AmbiguousFile(table.source.name, question, choices, advice)


def _shared(ends: Ends) -> set[str]:
    return ends[0].counts.keys() & ends[1].counts.keys()


def _overlap(ends: Ends) -> float:
    return len(_shared(ends)) / max(1, len(ends[0].counts.keys() | ends[1].counts.keys()))


def _loops(ends: Ends) -> tuple[int, float]:
    """How many rows have one name at both ends, and how many would if the two were unrelated."""
    one, other = ends
    by_chance = sum(one.counts[name] * other.counts[name] for name in _shared(ends))
    return sum(map(eq, one.spread, other.spread)), by_chance / len(one.spread)


def _repeats(ends: Ends) -> tuple[int, float]:
    """How many rows repeat an earlier pair, and how many would if the two were unrelated."""
    rows = len(ends[0].spread)
    alike = [sum(count * (count - 1) for count in end.counts.values()) for end in ends]
    distinct = set(zip(ends[0].spread, ends[1].spread, strict=True))
    return rows - len(distinct), alike[0] * alike[1] / (2 * rows**2)


def _may_be_ends(pair: Ends, first_two: Ends) -> bool:
    """The ends of edges share names, yet seldom loop or repeat. Other columns do so by chance."""
    own = _overlap(first_two)
    if pair[0].kind is pair[1].kind is Kind.TEXT:
        return not own or bool(_shared(pair) and pair[0] in first_two)  # or they are attributes
    if not own and any(end.kind in MEASURES for end in first_two):
        return True
    is_arrow = first_two[1].kind is Kind.TEXT and len(first_two[1].counts) == 1  # as in `1 -> 2`
    if is_arrow and pair[0].is_whole and pair[1].is_whole:
        return True
    if (overlap := _overlap(pair)) <= own:
        return False
    loops, chance_loops = _loops(pair)
    if loops > chance_loops / 4:
        return False
    is_clock = not own and _rises(first_two[0]) and len(_shared(pair)) > 2
    is_star = len(first_two[1].counts) == 1
    if (is_clock and not is_star) or first_two[0].is_whole != first_two[1].is_whole:
        return True
    repeats, chance_repeats = _repeats(pair)
    avoided = chance_loops + (0 if repeats else chance_repeats)
    is_simpler = loops + repeats < _loops(first_two)[0] + _repeats(first_two)[0]
    return overlap > LEAST_OVERLAP and (is_simpler or avoided >= BEYOND_CHANCE)


def _lists_neighbours(table: Table, columns: list[TableColumn]) -> bool:
    """Whether there is a row for each vertex, and the third column is like the second."""
    first, second, third, *_ = columns
    if len(third.counts) < max(3, 0.6 * len(second.counts), len(first.spread) / 3):
        return False
    if len(table) < 4 or any(len(set(row[1:])) < len(row) - 1 for row in _first_rows(columns)):
        return False
    may_be_weights = len(columns) == 3 and third.is_whole
    if may_be_weights and (len(table) < 10 or _is_forest((first, second))):
        return False
    if first.is_unique:
        return first.counts.keys() >= second.counts.keys() | third.counts.keys()
    rows = [*zip(*(column.names for column in columns), strict=True)]
    is_simple = all(len(set(row)) == len(row) for row in rows)
    return len(rows) >= 20 and is_simple and shapes.first_row_number(rows) is not None


def _is_small_matrix(columns: list[TableColumn]) -> bool:
    """Whether its last three columns are of 0 and 1, or a square with a zero diagonal."""
    rows = _first_rows(columns[-3:])
    has_zero_diagonal = [row[at : at + 1] for at, row in enumerate(rows[-4:])] == [["0"]] * 3
    return has_zero_diagonal or (len(rows) > 2 and set().union(*rows) <= {"0", "1"})


def _is_forest(ends: Ends) -> bool:
    names, codes = number_names(*(column.cells for column in ends))
    edges = sparse.coo_array((np.ones(len(codes[0])), tuple(codes)), shape=(len(names),) * 2)
    return bool(len(codes[0]) + connected_components(edges, directed=False)[0] == len(names))


def _rises(column: TableColumn) -> bool:
    """Whether whole numbers never fall, and rise in most rows, as a clock's do."""
    steps = np.diff(parse_numbers(present(column.cells)))
    return bool(column.is_whole and len(steps) and steps.min() >= 0 and (steps > 0).mean() >= 0.5)


def _weight(table: Table, ends: Ends) -> list[TableColumn]:
    """The column named as the weight or, with no header, the numbers right after the ends."""
    after = [column for column in table.filled if column.position > ends[1].position]
    if table.layout.attributes:
        return [column for column in after if column is table.columns[-1]]
    if not table.has_names:  # one bad weight must not hide the rest
        return [column for column in after[:1] if any(map(is_number, column.counts))]
    named = [each for each in table.columns if each.key in WEIGHT_NAMES and each not in ends]
    if len(named) > 1:
        weights = {table.option_for(*ends, column): f"it is {column}" for column in named}
        raise which(table.source, "which column is the weight?", "columns", weights)
    return named


def _check_weight(table: Table, ends: Ends, weight: list[TableColumn]) -> None:
    """Ask about numbers that may be times or codes, and about unused ones that may mean no edge."""
    unused = [column for column in table.besides(*ends) if not column.is_row_names]
    like_weights = [column for column in unused if "weight" in words_of(column.title)]
    others = weight or like_weights[:1] or unused
    if len(others) != 1:
        return
    column = others[0]
    values = table.numbers(column.spread)
    if not usable_weights(values).all():
        return
    dotted = [cell for cell in column.counts if "." in cell] if table.decimal_comma else []
    if weight and dotted and all(map(may_mark_thousands, dotted)):
        question = f"the point in the weight {quoted(dotted[0])} may mark thousands"
        as_written = {False: "it is a decimal point"}
        raise which(table.source, question, "unweighted", as_written, "remove the points")
    has_zeros = (values == 0).sum() >= max(2, len(values) / 10)
    doubt = ""
    if table.has_names:
        is_flag = has_zeros and (values.max() == 1 or np.median(values) == 0)
        if is_flag and not weight and column.role in (None, "strength"):
            doubt = "0 for no edge"
        elif like_weights and not weight:  # as in `r.weight`
            doubt = "the edges' weights"
    elif _may_be_times(column) or (len(table) >= 20 and _rises(column) and not _is_forest(ends)):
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
    if column.key.strip("v0123456789") or not column.is_whole:
        return column.is_time
    values = parse_numbers(column.spread)
    return any(low <= values.min() <= values.max() <= high for low, high in TIME_RANGES)


def check_kinds(table: Table, ends: Ends) -> None:
    """Ask about a header like userId,movieId, above numbers that appear in both columns."""
    if not all(len(end.key) > 2 and end.is_whole for end in ends) or _headed_pairs(table):
        return
    one, other = ({*words_of(re.sub(r"id$", "", end.title))} - {"id"} for end in ends)
    if one & other or not (one | other).isdisjoint(PEERS.split()):
        return
    loops, by_chance = _loops(ends)
    if _shared(ends) and (loops or by_chance < 3):
        question = f"{ends[0]} and {ends[1]} share numbers, but may number different things"
        kinds = {True: "they are two kinds of vertex", False: "a number is one vertex in both"}
        raise which(table.source, question, "bipartite", kinds)


def unused_column_notes(
    table: Table, used: list[TableColumn], reading: Reading
) -> list[ReadingNote]:
    others = [column for column in table.besides(*used) if not column.is_row_names]
    consequence = "so every edge is there from the first trial"
    notes = [
        ReadingNote(f"the times in {column} are not used, {consequence}", level=Level.NOTICE)
        for column in list(filter(_may_be_times, others[:MOST_COLUMNS]))[:1]
    ]
    if len(used) == 2 and table.has_names and not (reading.unweighted or reading.columns):
        fit = [each for each in others if each.role in (None, "strength") and not each.is_time]
        for column in sorted(fit, key=lambda column: (column.role is None, -column.position)):
            if usable_weights(table.numbers(column.spread)).all():
                example = Flag("columns", table.option_for(*used, column))
                return [
                    *notes,
                    ReadingNote("no column is named as a weight; to use one: ", example),
                ]
    return notes
