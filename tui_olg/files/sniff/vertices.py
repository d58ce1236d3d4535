"""A table with a vertex in each row: its header, and which vertex each row is about."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Note
from tui_olg.base.text import listed, quoted
from tui_olg.files.cells import all_numbers, is_integer, is_number, is_word, plain_number
from tui_olg.files.column import CLASS_NAMES, VERTEX_NAMES, Kind, TableColumn, heading_key
from tui_olg.files.description import Layout
from tui_olg.files.exports.writing import PREDICTION_COLUMNS, unguard
from tui_olg.files.options import BY_ROW, Reading
from tui_olg.files.questions import Alternative, AmbiguousFile
from tui_olg.files.sniff.graphs import twins_question
from tui_olg.files.sniff.tables import find_syntax, find_top, is_header
from tui_olg.files.source import Source
from tui_olg.files.spelling import folded, plain_numbers
from tui_olg.files.table import Cut, Table, cut_table

MOST_COLUMNS = 30


@dataclass(frozen=True)
class VertexNames:
    """What a table may call a graph's vertices: their `names`, or the `ids` in the graph's file."""

    names: Collection[str]
    ids: Mapping[str, str] = field(default_factory=dict)
    exact: bool = False
    merged: bool = False

    @classmethod
    def of(cls, names: Collection[str], ids: Mapping[str, str], reading: Reading) -> "VertexNames":
        return cls(names, ids, reading.exact_names, bool(reading.merge_names))

    def __contains__(self, name: object) -> bool:
        return (
            name in self.names
            or name in self.ids
            or (
                isinstance(name, str)
                and any(self.find([name], by_id)[0] in self.names for by_id in (False, True))
            )
        )

    def key(self, name: str) -> str:
        if self.exact:
            return name
        return folded(plain_number(name)) if self.merged else plain_number(name)

    @cached_property
    def _by_key(self) -> tuple[dict[str, str], dict[str, str]]:
        by_name = {self.key(name): name for name in self.names}
        return by_name, {self.key(key): name for key, name in self.ids.items()}

    def find(self, written: Sequence[str], by_id: bool = False, shift: int = 0) -> list[str]:
        """The vertex that each cell means. One that means none is left as it is."""
        if shift:
            numbers = plain_numbers(written)
            written = [str(int(name) + shift) if is_integer(name) else name for name in numbers]
        if by_id:
            return [
                self.ids.get(name) or self._by_key[1].get(self.key(name), name) for name in written
            ]
        return [
            name if name in self.names else self._by_key[0].get(self.key(name), name)
            for name in written
        ]

    def count_in(self, column: TableColumn) -> int:
        """How many of a column's values are vertices."""
        values = list(set(column.names))
        found = (self.find(values, by_id) for by_id in {False, bool(self.ids)})
        return max(sum(name in self.names for name in names) for names in found)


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
    wanted = {heading_key(name) for name in chosen if not name.isdigit()}

    def is_usual(cells: list[str]) -> bool:
        keys = set(map(heading_key, cells)) - {""}
        if wanted or keys.isdisjoint(VERTEX_NAMES):
            return bool(wanted) and wanted <= keys
        return bool(keys & CLASS_NAMES) or (cells[0] not in vertices and len(keys) > 1 - lone_names)

    names = vertices.names
    layout = find_syntax(source, layout, None, names if lone_names else ())
    layout = find_top(source, layout, is_usual, names, lone_names)
    cut = cut_table(source, layout, names, lone_names)
    if wanted or layout.header or is_usual(cut.top_names):
        return cut.table(header=True)
    position = int(chosen[0]) - 1 if chosen else _likeliest_position(cut, vertices)
    return cut.table(_has_header(cut, min(position, len(cut.below) - 1), vertices, lone_names))


def _likeliest_position(cut: Cut, vertices: VertexNames) -> int:
    counts = (sum(cell.strip() in vertices for cell in set(cells[:200])) for cells in cut.below[:3])
    return max(enumerate(counts), key=lambda item: (bool(item[1]), -item[0]))[0]


def _has_header(cut: Cut, position: int, vertices: VertexNames, is_trials: bool) -> bool:
    """Whether the first row is a header, rather than one for a vertex that the graph lacks."""
    top, below = cut.top_names, cut.below
    if not top[0] and is_header(top, below):
        return True
    if not cut.lines or top[position] in vertices:
        return len(top) > 3 and is_header(top, below, [position])  # as pandas numbers them
    if is_trials:  # a mistyped first trial must not pass for a header
        has_class = not (CLASS_NAMES - {"y"}).isdisjoint(map(heading_key, top))
        is_words = len(top) > 1 and not re.search(r"\d", "".join(top))
        return has_class or (is_words and all_numbers(below[position]))
    if not top[0] or is_header(top, below, [position]):
        return True
    if is_number(top[position]) or any(is_word(name) and name in vertices for name in top):
        return False
    others = (at for at, name in enumerate(top) if at != position and is_word(name))
    if not any(top[at] not in map(str.strip, below[at]) for at in others):
        return False
    if CLASS_NAMES.isdisjoint(map(heading_key, top)):
        cause = f"since the graph has no vertex {quoted(top[position])}"
        cut.notes.append(Note(f"line {cut.top.line} is read as a header, {cause}"))
    return True


def vertex_columns(table: Table, vertices: VertexNames) -> list[TableColumn]:
    """The columns that could name the rows' vertices equally well, or none if no column does."""
    first = table.filled[:MOST_COLUMNS]
    named = [column for column in table.filled if column.key in VERTEX_NAMES]
    fit = [
        column
        for column in dict.fromkeys([*named, *first, *table.filled[-1:]])
        if column in named
        or (
            column.key not in CLASS_NAMES - {"label"}
            and 2 * len(column.counts) > column.counts.total()
        )
    ]
    counts = {column: vertices.count_in(column) for column in fit}

    def share(column: TableColumn) -> float:
        return counts[column] / max(1, min(len(set(column.names) - {""}), len(vertices.names)))

    # A column that does not say that it has the vertices has to show it.
    if not (
        fit := [column for column in named if share(column) >= 0.5]
        or [
            column
            for column in fit
            if share(column) >= 0.9
            or (counts[column] and column in first[:1] and column.kind is not Kind.NUMBER)
        ]
    ):
        return [column for column in named if counts[column]][:1]
    fit = [column for column in fit if not column.is_row_names] or fit
    best = [column for column in fit if counts[column] == max(map(counts.__getitem__, fit))]
    if best[0] is first[0] and (best[0].kind is not Kind.COUNTER or len(first) == 2) and not named:
        return best[:1]
    return list({(*vertices.find(column.names),): column for column in best[::-1]}.values())[::-1]


def is_export(table: Table) -> bool:
    """Whether olg wrote it, and so guarded its cells against spreadsheets."""
    return table.keys in ([*PREDICTION_COLUMNS], [*PREDICTION_COLUMNS, "probability", "runnerup"])


def cells_of(table: Table, column: TableColumn) -> list[str]:
    return list(map(unguard, column.names)) if is_export(table) else column.names


@dataclass(frozen=True)
class Match:
    """The vertex of each row, and how they were found."""

    vertices: list[str]
    by_id: bool


def match_rows(
    table: Table,
    column: TableColumn,
    vertices: VertexNames,
    reading: Reading,
    shift: int | None,
    shifting: Callable[[int], dict[str, object]] | None,
) -> Match:
    """`shifting` gives the options that would add a number to the table's vertices."""
    source, known = table.source, vertices.names
    written = cells_of(table, column)
    ways = {"name": vertices.find(written, shift=shift or 0)}
    if vertices.ids:
        ways["id"] = vertices.find(written, True, shift or 0)
    counts = {way: sum(name in known for name in found) for way, found in ways.items()}
    if vertices.ids:
        keys = {*map(vertices.key, vertices.ids)}
        counts["id"] = (
            sum(vertices.key(name) in keys for name in written) if not shift else counts["id"]
        )
    way = reading.match_by if reading.match_by in ways else max(counts, key=counts.__getitem__)
    if not reading.match_by and counts["name"] == counts.get("id") and ways["name"] != ways["id"]:
        raise ids_or_names(source, f"{column}")
    found = ways[str(way)]
    if not counts[str(way)]:
        sided = [f"{column.title}:{name}" for name in found]  # one side of a bipartite graph
        found = sided if any(name in known for name in sided) else found
    if strangers := {name for name in found if name and name not in known}:
        if shift is None and shifting:
            _check_numbering(source, written, vertices.ids if way == "id" else known, shifting)
        if reading.merge_names is None and not reading.exact_names:
            alike = {folded(name): name for name in known}
            if twin := next((name for name in sorted(strangers) if folded(name) in alike), None):
                raise twins_question(source, twin, alike[folded(twin)])
    return Match(found, way == "id")


def ids_or_names(source: Source, what: str) -> AmbiguousFile:
    choices = [
        Alternative("it has the ids", {"match_by": "id"}),
        Alternative("it has the names", {"match_by": "name"}),
    ]
    question = f"{what} fits both the ids in the graph's file and its vertices' names"
    return AmbiguousFile(source.name, question, choices)


def _check_numbering(
    source: Source,
    written: Sequence[str],
    known: Collection[str],
    shifting: Callable[[int], dict[str, object]],
) -> None:
    """Ask where the table counts from 0 and the graph from 1, or the other way round."""
    named, known = set(plain_numbers(written)) - {""}, plain_numbers(list(known))
    if not all(map(is_integer, [*named, *known])):
        return
    table, graph = set(map(int, named)), set(map(int, known))
    for first, shift in ((0, 1), (1, -1)):
        moved = {number + shift for number in table}
        is_whole = min(table) == first and graph <= moved and not graph <= table
        is_part = table - graph == {0} and moved <= graph and max(graph) == len(graph)
        if is_whole or (is_part and first == 0):
            choices = [
                Alternative(f"its {first} is the graph's {first + shift}", shifting(shift)),
                Alternative("the numbers are right as they are", shifting(0)),
            ]
            cause = f"its vertices seem to count from {first}, and the graph's from {first + shift}"
            raise AmbiguousFile(source.name, cause, choices)


def keyed_rows(
    source: Source, vertices: VertexNames, reading: Reading, option: str
) -> tuple[Table, TableColumn | None, int, Match]:
    """A table of features or of things to show, its vertex column if any, the shift and the match.

    The value of `option` names the column, and any shift, as in `id+1`.
    """
    given = re.fullmatch(r"(.*?)([+-][0-9]{1,9})?", getattr(reading, option) or "", re.DOTALL)
    assert given
    name, shift = given[1], int(given[2]) if given[2] else None
    chosen = [name] if name and name != BY_ROW else []
    table = vertex_table(source, Layout(encoding=reading.encoding), vertices, chosen)
    if not len(table):
        raise table.error("the file holds only a header")
    fit = [table.find(name, option)] if chosen else [] if name else vertex_columns(table, vertices)
    if not fit:
        return table, None, 0, Match([], False)
    column = fit[0]
    choices = [Alternative(f"it is {each}", {option: table.option_for(each)}) for each in fit]
    if len(fit) > 1:
        raise AmbiguousFile(source.name, "which column names the vertices?", choices)

    def shifting(step: int) -> dict[str, object]:
        return {option: f"{table.option_for(column)}{step:+}"}

    match = match_rows(table, column, vertices, reading, shift, shifting)
    return table, column, shift or 0, match


def strangers_error(table: Table, column: TableColumn, vertices: VertexNames) -> InputError:
    return table.error(
        f"none of its vertices is in the graph: it has {listed(column.counts, 3)}, and the graph "
        f"{listed(vertices.names, 3)}; check that it is this graph's"
    )
