"""In a table with a vertex in each row, telling the header, the vertices and the classes."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tui_olg.base.notes import Note
from tui_olg.base.text import counted, quoted
from tui_olg.files.exports.writing import PREDICTION_COLUMNS, unguard
from tui_olg.files.reading import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import all_different, all_numbers, heading_key, is_number, is_word
from tui_olg.files.tables.reader import read_table
from tui_olg.files.tables.table import Table

VERTEX_NAMES = {"vertex", "node", "id", "name", "nodeid", "vertexid", "nodename", "vertexname"}
CLASS_NAMES = {"label", "class", "category", "group", "cluster", "community", "target", "y"}


@dataclass(frozen=True)
class VertexTable:
    """A settled table, and the column in it that names the vertices."""

    table: Table
    position: int

    @property
    def is_export(self) -> bool:
        """Whether olg wrote it, and so guarded its cells against spreadsheets."""
        return self.table.keys == list(PREDICTION_COLUMNS)

    def cells(self, position: int) -> list[str]:
        names = self.table.names(position)
        return list(map(unguard, names)) if self.is_export else names

    @property
    def vertices(self) -> list[str]:
        return self.cells(self.position)

    def classes(self, position: int, reading: Reading) -> list[str]:
        """A column of classes, with the missing ones empty."""
        classes = self.cells(position)
        if not self.is_export:
            return [label if label != "NA" or reading.na == "name" else "" for label in classes]
        if PREDICTION_COLUMNS[position] == "prediction":  # with no score, it reads `undecided`
            scores = self.cells(PREDICTION_COLUMNS.index("score"))
            return [label if score else "" for label, score in zip(classes, scores, strict=True)]
        return classes


def read_vertex_table(
    source: Source,
    encoding: str | None,
    known: Collection[str],
    chosen: Sequence[str] = (),
    lone_names: bool = False,
) -> VertexTable:
    """`chosen` holds the user's own columns, the vertices' first. `lone_names` is for trials."""
    wanted = {heading_key(name) for name in chosen if not name.isdigit()}

    def has_usual_names(cells: list[str]) -> bool:
        keys = set(map(heading_key, cells)) - {""}
        if wanted:
            return wanted <= keys
        if keys.isdisjoint(VERTEX_NAMES):
            return False
        if keys & CLASS_NAMES:
            return True
        return cells[0] not in known and (lone_names or len(keys) > 1)

    text = source.lines_text(encoding)
    table = read_table(source, text, has_usual_names, vertices=known, lone_names=lone_names)
    if wanted or table.top.has_usual_names or table.top.is_surely_header:
        table.settle(header=True)
    else:
        position = table.find(chosen[0], "--label-columns") if chosen else _unnamed(table, known)
        table.settle(_has_unusual_header(table, position, known, lone_names))

    if chosen:
        return VertexTable(table, table.find(chosen[0], "--label-columns"))
    find_vertices = _unnamed if table.header is None else _named
    return VertexTable(table, find_vertices(table, known))


def _has_unusual_header(table: Table, position: int, known: Collection[str], trials: bool) -> bool:
    """Whether the first row is a header, rather than one for a vertex that the graph lacks."""
    top = table.top_names
    if top[position] in known or not len(table):
        return False
    if trials:  # a mistyped first trial must not pass for a header
        return not (CLASS_NAMES - {"y"}).isdisjoint(map(heading_key, top))
    if not top[0]:
        return True  # the corner above row names
    if is_number(top[position]) or any(is_word(name) and name in known for name in top):
        return False
    pairs = list(zip(top, table.columns, strict=True))
    if any(is_word(name) and all_numbers(column) for name, column in pairs):
        return True
    del pairs[position]
    if not any(is_word(name) and name not in map(str.strip, column) for name, column in pairs):
        return False
    if CLASS_NAMES.isdisjoint(map(heading_key, top)):
        table.notes.append(
            Note(
                f"line {table.top.line} is read as a header, since the graph has no vertex "
                f"{quoted(top[position])}"
            )
        )
    return True


def _unnamed(table: Table, known: Collection[str]) -> int:
    """The first column, unless it has no vertex and another has nothing else."""
    first, *others = table.filled() or [0]
    if any(name in known for name in table.names(first)):
        return first
    for at in others[:2]:
        names = table.names(at)
        if all_different(names) and all(name in known for name in names) and len(names) > 1:
            return at
    return first


def _named(table: Table, known: Collection[str]) -> int:
    """Under a header, the column that names the most vertices."""
    keys, filled = table.keys, table.filled()

    def matches(at: int) -> int:
        return sum(name in known for name in set(table.names(at)))

    # Row numbers often pass for vertices, so they come after any column that says it has them.
    named = (at for at, key in enumerate(keys) if key in VERTEX_NAMES)
    usual = [at for at in named if any(name in known for name in table.names(at))]
    if usual:
        return usual[0] if len(usual) == 1 else max(usual, key=matches)
    candidates = [at for at in filled[:3] if keys[at] not in CLASS_NAMES] or filled[:1] or [0]
    if len(filled) > 2 and not keys[candidates[0]]:
        candidates.append(candidates.pop(0))
    return max(candidates, key=matches)


def class_column(found: VertexTable, advice: str | None = None) -> int | None:
    """The column of classes. If several could be, stop with `advice`, or offer --label-columns."""
    table, keys = found.table, found.table.keys
    if found.is_export:
        return keys.index("label")
    has_row_numbers = table.header is not None and not keys[0]
    others = [at for at in table.filled() if at != found.position and (at or not has_row_numbers)]
    if len(others) <= 1:
        return others[0] if others else None

    distinct = {at: len(set(table.names(at))) for at in others}
    # Gephi's Label column is a title: nearly every vertex has its own.
    most_classes = max(2, 0.8 * len(table))
    usual = [at for at in others if keys[at] in CLASS_NAMES and distinct[at] <= most_classes]
    if len(usual) == 1:
        return usual[0]
    choices = ", ".join(
        f"{table.describe(at)} ({counted(distinct[at], 'value')})" for at in others[:12]
    )
    likeliest = min(usual or others, key=lambda at: (distinct[at] < 2, distinct[at]))
    example = shlex.quote(f"{table.title(found.position)},{table.title(likeliest)}")
    advice = advice or f"Choose one, as in --label-columns {example}"
    raise table.error(f"several columns could hold the class: {choices}\n{advice}")
