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
from tui_olg.files.vertices.vertex_names import VertexNames as VertexNames
from tui_olg.files.vertices.vertex_names import cells_of

MOST_COLUMNS = 30
IDS_OR_NAMES = {"id": "it goes by id", "name": "it goes by name"}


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
    is_unlike, has_class = is_header(top, below, [position]), {*map(heading_key, top)} & CLASS_NAMES
    if not top[0] and (is_unlike or not (is_trials or position)):
        return True  # the corner above the rows' names
    if not cut.lines or top[position] in vertices:
        return is_unlike and not any(map(is_word, top))  # as pandas numbers them
    if is_trials:  # a mistyped first trial must not pass for a header
        is_words = len(top) > 1 and not re.search(r"\d", "".join(top))
        return bool(has_class - {"y"}) or (is_words and all_numbers(below[position]))
    if is_unlike or is_number(top[position]) or vertices.count(filter(is_word, top)):
        return is_unlike
    others = (at for at, name in enumerate(top) if at != position and is_word(name))
    is_new = any(top[at] not in map(str.strip, below[at]) for at in others)
    if is_new and not has_class:
        cause = f"since the graph has no vertex {quoted(top[position])}"
        cut.notes.append(ReadingNote(f"line {cut.top.line} is read as a header, {cause}"))
    return is_new


def vertex_columns(table: Table, vertices: VertexNames) -> list[TableColumn]:
    """The columns that could name the rows' vertices equally well, or none if no column does."""
    filled = table.filled
    named = [column for column in filled if column.key in VERTEX_NAMES]
    varied = [each for each in filled[:MOST_COLUMNS] if 2 * len(each.counts) > each.counts.total()]
    counts = {column: vertices.count_in(column) for column in (*named, *varied)}

    def matching(columns: list[TableColumn], share: float) -> list[TableColumn]:
        most = {each: min(len(set(each.names) - {""}), len(vertices.names)) for each in columns}
        return [column for column in columns if counts[column] >= share * most[column]]

    # A column that does not say that it has the vertices has to show it, unless it is the first.
    likely = (column for column in (*named, *filled[:1]) if column.kind is not Kind.NUMBER)
    partly = list(filter(counts.get, likely))
    fit = matching(named, 0.5) or matching(varied, 0.9) or partly[:1]
    if [(column.key, column.kind) for column in fit] == [("id", Kind.COUNTER)]:
        fit += matching([each for each in varied if each not in fit], 0.9)  # it may be a row's key
    fit = [column for column in fit if not column.is_row_names] or fit
    most = max(map(counts.__getitem__, fit), default=0)
    best = [column for column in fit if counts[column] == most]
    may_number_rows = len(filled) > 2 and filled[0].kind is Kind.COUNTER
    if best[:1] == filled[:1] and not (named or may_number_rows):
        return best[:1]
    return [column for column in best if column is best[0] or column.names != best[0].names]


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
        gain = sum(name in known for name in other) - sum(name in known for name in found)
        differs = any(one != two for one, two in zip(found, other, strict=True) if one in known)
        if not reading.match_by and not gain and differs:
            question = f"{column} fits both the ids and the names in the graph's file"
            raise which(source, question, "match_by", IDS_OR_NAMES)
        if by_id := bool(reading.match_by) or gain > 0:
            found = other
    if not any(name in known for name in found):
        sided = [f"{column.title}:{name}" for name in found]  # one side of a bipartite graph
        found = sided if any(name in known for name in sided) else found
    strangers = sorted(name for name in set(found) if name and name not in known)
    if strangers and shifting and shift is None:
        option, value = shifting
        if step := _other_numbering(written, list(vertices.ids if by_id else known)):
            cause = f"its vertices seem to count from {int(step < 0)}, and the graph's from "
            steps = {value(step): f"{step:+} puts them right", value(0): "they are right already"}
            raise which(source, f"{cause}{int(step > 0)}", option, steps)
    if strangers and reading.merge_names is None and not reading.exact_names:
        alike = {folded(name): name for name in known}
        for name in (name for name in strangers if folded(name) in alike):
            question = f"are {quoted(name)} and {quoted(alike[folded(name)])} the same?"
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
    if not fit:
        return table, None, Match([])
    titles = {table.option_for(column): f"it is {column}" for column in fit}
    is_poor = not fit[0].heading and vertices.count_in(fit[0]) < 0.9 * len(table) - 1
    if is_poor and not name and len(table) == len(vertices.names):
        titles[BY_ROW] = "none does, and the rows are in the vertices' order"
    if len(titles) > 1:
        raise which(source, "which column names the vertices?", option, titles)
    step, shifting = int(shift[0]) if shift else None, f"{table.option_for(fit[0])}{{:+}}".format
    return table, fit[0], match_rows(table, fit[0], vertices, reading, step, (option, shifting))
