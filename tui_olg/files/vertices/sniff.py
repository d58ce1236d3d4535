"""A table with a vertex in each row: its header, and which vertex each row is about."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tui_olg.base.messages import ReadingNote
from tui_olg.base.text import quoted
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Layout
from tui_olg.files.questions import which
from tui_olg.files.reading_options import BY_ROW, Reading
from tui_olg.files.tables.cells import all_numbers, is_integer, is_number, is_word, present
from tui_olg.files.tables.column import (
    CLASS_NAMES,
    VERTEX_NAMES,
    Kind,
    TableColumn,
    heading_key,
)
from tui_olg.files.tables.sniff.layout import (
    find_records,
    find_syntax,
    find_top,
    headed_table,
    is_header,
)
from tui_olg.files.tables.spelling import ONE_OR_TWO, folded, plain_numbers
from tui_olg.files.tables.table import Cut, Table, cut_table
from tui_olg.files.tables.times import is_time
from tui_olg.files.vertices.vertex_names import VertexNames, cells_of

MOST_COLUMNS = 30
IDS_OR_NAMES = {"id": "it goes by id", "name": "it goes by name"}
_JSON_ARRAY = re.compile(r'\s*\[\s*\{\s*"')


def vertex_table(
    source: Source,
    layout: Layout,
    vertices: VertexNames,
    chosen: Sequence[str] = (),
    lone_names: bool = False,
) -> Table:
    """`layout` has the encoding, and says whether comments and remarks are allowed.

    `chosen` are the columns that the user named. With `lone_names`, a vertex may fill a row.
    """
    if records := find_records(source, layout.encoding, vertices.exact, vertices.names):
        return headed_table(cut_table(source, records))
    if _JSON_ARRAY.match(source.text(layout.encoding)):
        raise source.error("this is one JSON array; write one object a line, as JSON Lines")
    wanted = {heading_key(name) for name in chosen if not name.isdigit()}

    def is_usual(cells: list[str]) -> bool:
        keys = set(map(heading_key, cells)) - {""}
        if wanted:
            return wanted <= keys
        if keys.isdisjoint(VERTEX_NAMES):
            return False
        is_whole_row = lone_names or len(keys) > 1
        return bool(keys & CLASS_NAMES) or (is_whole_row and cells[0] not in vertices)

    layout = find_syntax(source, layout, None, vertices.names if lone_names else ())
    layout = find_top(source, layout, is_usual, vertices.names, lone_names)
    cut = cut_table(source, layout, vertices.names, lone_names)
    if wanted or layout.header or is_usual(cut.top_names):
        return headed_table(cut)
    places = [int(name) - 1 for name in chosen[:1] if 0 < int(name) <= len(cut.below)]
    places += [at for at, cells in enumerate(cut.below[:3]) if vertices.count(present(cells))]
    if _has_header(cut, places[0] if places else 0, vertices, lone_names):
        return headed_table(cut)
    return cut.table(header=False)


def _has_header(cut: Cut, position: int, vertices: VertexNames, is_trials: bool) -> bool:
    """Whether the first row is a header, rather than one for a vertex that the graph lacks."""
    top, below = cut.top_names, cut.below
    is_unlike = is_header(top, below, [position])
    has_class = CLASS_NAMES.intersection(map(heading_key, top))
    starts_with_vertices = position == 0 and not is_trials
    if not top[0] and (is_unlike or starts_with_vertices):
        return True  # the corner above the rows' names
    if not cut.lines or top[position] in vertices:
        return is_unlike and not any(map(is_word, top))  # as pandas numbers them
    if is_trials:  # a mistyped first trial must not pass for a header
        is_words = len(top) > 1 and not re.search(r"\d", "".join(top))
        is_over_figures = any(map(_heads_figures, top, below))
        return bool(has_class - {"y"}) or (is_words and is_over_figures)
    if is_unlike or is_number(top[position]) or vertices.count(filter(is_word, top)):
        return is_unlike
    others = (at for at, name in enumerate(top) if at != position and is_word(name))
    is_new = any(top[at] not in map(str.strip, below[at]) for at in others)
    if is_new and not has_class:
        cause = f"since the graph has no vertex {quoted(top[position])}"
        cut.notes.append(ReadingNote(f"line {cut.top.line} is read as a header, {cause}"))
    return is_new


def _heads_figures(name: str, cells: Sequence[str]) -> bool:
    """Whether it is a word above numbers or times."""
    sample = present(cells)
    return is_word(name) and bool(sample) and (all_numbers(sample) or all(map(is_time, sample)))


def vertex_columns(table: Table, vertices: VertexNames) -> list[TableColumn]:
    """The columns that could name the rows' vertices equally well, or none if no column does."""
    filled = table.filled
    named = [column for column in filled if column.key in VERTEX_NAMES]
    varied = [each for each in filled[:MOST_COLUMNS] if 2 * len(each.counts) > each.counts.total()]
    counts = {column: vertices.count_in(column) for column in (*named, *varied)}

    def most_it_could_name(column: TableColumn) -> int:
        return min(len(set(column.names) - {""}), len(vertices.names))

    def matching(columns: list[TableColumn], share: float) -> list[TableColumn]:
        return [each for each in columns if counts[each] >= share * most_it_could_name(each)]

    # A column that does not say that it has the vertices has to show it, unless it is the first.
    likely = (column for column in (*named, *filled[:1]) if column.kind is not Kind.NUMBER)
    partly = list(filter(counts.get, likely))
    fit = matching(named, 0.5) or matching(varied, 0.9) or partly[:1]
    if not fit:
        return []
    may_be_rows_key = len(fit) == 1 and fit[0].key == "id" and fit[0].kind is Kind.COUNTER
    if may_be_rows_key:
        fit += matching([each for each in varied if each not in fit], 0.9)
    fit = [column for column in fit if not column.is_row_names] or fit
    most = max(counts[column] for column in fit)
    best, *as_good = [column for column in fit if counts[column] == most]
    may_number_rows = len(filled) > 2 and filled[0].kind is Kind.COUNTER
    if best is filled[0] and not (named or may_number_rows):
        return [best]
    return [best, *(column for column in as_good if column.names != best.names)]


class Match(NamedTuple):
    """The vertex of each row, and how it was found."""

    vertices: list[str]
    by_id: bool = False
    shift: int = 0


def match_rows(
    table: Table,
    column: TableColumn,
    vertices: VertexNames,
    reading: Reading,
    shift: int | None = 0,
    shifting: tuple[str, Callable[[int], object]] | None = None,
) -> Match:
    """`shifting` has the option that adds a number to the table's vertices, and gives its value."""
    source, known, written = table.source, vertices.names, cells_of(table, column)
    found, by_id = vertices.find(written, shift=shift or 0), False
    if vertices.ids and reading.match_by != "name":
        other = vertices.find(written, True, shift or 0)
        gain = vertices.count_known(other) - vertices.count_known(found)
        differs = any(one != two for one, two in zip(found, other, strict=True) if one in known)
        if not reading.match_by and gain == 0 and differs:
            question = f"{column} fits both the ids and the names in the graph's file"
            raise which(source, question, "match_by", IDS_OR_NAMES)
        by_id = reading.match_by == "id" or gain > 0
        if by_id:
            found = other
    if not any(name in known for name in found):
        sided = [f"{column.title}:{name}" for name in found]  # one side of a bipartite graph
        found = sided if any(name in known for name in sided) else found
    strangers = sorted(name for name in set(found) if name and name not in known)
    if strangers and shifting and shift is None:
        option, value = shifting
        if step := _other_numbering(written, list(vertices.ids if by_id else known)):
            own, graphs = (0, 1) if step > 0 else (1, 0)
            cause = f"its vertices seem to count from {own}, and the graph's from {graphs}"
            steps = {value(step): f"{step:+} puts them right", value(0): "they are right already"}
            raise which(source, cause, option, steps)
    if strangers and reading.merge_names is None and not reading.exact_names:
        alike = {folded(name): name for name in known}
        for name in strangers:
            if twin := alike.get(folded(name)):
                question = f"are {quoted(name)} and {quoted(twin)} the same?"
                raise which(source, question, "merge_names", ONE_OR_TWO)
    return Match(found, by_id, shift or 0)


def _other_numbering(written: Sequence[str], known: Sequence[str]) -> int:
    """1 where the table counts from 0 and the graph from 1, and −1 the other way round."""
    sides = [set(plain_numbers(names)) - {""} for names in (written, known)]
    if not all(map(is_integer, sides[0] | sides[1])):
        return 0
    table, graph = (set(map(int, names)) for names in sides)
    for first, shift in ((0, 1), (1, -1)):
        moved = {number + shift for number in table}
        is_whole = min(table) == first and graph <= moved and not graph <= table
        is_part = table - graph == {0} and moved <= graph and max(graph) == len(graph)
        if is_whole or (is_part and first == 0):
            return shift
    return 0


def keyed_rows(
    source: Source, vertices: VertexNames, reading: Reading, option: str
) -> tuple[Table, TableColumn | None, Match]:
    """A table of features or of things to show, with its vertex column if it has one.

    The value of `option` names that column, and any shift, as in `id+1`.
    """
    name, *shift = re.split(r"(?=[+-][0-9]{1,9}$)", getattr(reading, option) or "")
    chosen = [name] if name and name != BY_ROW else []
    table = vertex_table(source, Layout(encoding=reading.encoding), vertices, chosen)
    if not len(table):
        raise table.error("the file holds only a header")
    fit = [table.find(each, option) for each in chosen] if name else vertex_columns(table, vertices)
    if not fit:  # the rows go by number
        return table, None, Match([])
    titles = {table.option_for(column): f"it is {column}" for column in fit}
    is_poor = not fit[0].heading and vertices.count_in(fit[0]) < 0.9 * len(table) - 1
    if is_poor and not name and len(table) == len(vertices.names):
        titles[BY_ROW] = "none does, and the rows are in the vertices' order"
    if len(titles) > 1:
        raise which(source, "which column names the vertices?", option, titles)
    naming = fit[0]

    def shifted_by(step: int) -> str:
        return f"{table.option_for(naming)}{step:+}"

    step = int(shift[0]) if shift else None
    return table, naming, match_rows(table, naming, vertices, reading, step, (option, shifted_by))
