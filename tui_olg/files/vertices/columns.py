"""In a table with a vertex in each row, telling the header, the vertices and the classes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from tui_olg.base.messages import Note
from tui_olg.base.text import quoted
from tui_olg.files.exports.writing import PREDICTION_COLUMNS, unguard
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import (
    all_different,
    all_numbers,
    counts_from,
    counts_rows,
    heading_key,
    is_number,
    is_word,
    whole_numbers,
)
from tui_olg.files.tables.comments import drop_trailing_comments, keep_known_names
from tui_olg.files.tables.headings import kind_of
from tui_olg.files.tables.reader import read_table
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.classes import without_unknown
from tui_olg.files.workbooks import sheet_as_text

VERTEX_NAMES = {"vertex", "node", "id", "name", "nodeid", "vertexid", "nodename", "vertexname"}
CLASS_NAMES = {"label", "class", "category", "group", "cluster", "community", "target", "y"}
USUAL_CLASS_NAMES = CLASS_NAMES - {"y"}  # which is as often a coordinate, or a class itself
MOST_COLUMNS = 30
_AS_FLOAT = re.compile(r"(?<![^\s,;])\d{1,15}\.(0+|\d+e\+[01]\d)(?![^\s,;])")
EXPORTED = list(PREDICTION_COLUMNS)


@dataclass(frozen=True)
class VertexTable:
    """A settled table, and the column in it that names the vertices."""

    table: Table
    position: int
    known: Collection[str]

    @property
    def is_export(self) -> bool:
        """Whether olg wrote it, and so guarded its cells against spreadsheets."""
        return self.table.keys in (EXPORTED, [*EXPORTED, "probability", "runnerup"])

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
            return without_unknown(classes, reading)
        if self.table.keys[position] == "prediction":  # with no score, it reads `undecided`
            scores = self.cells(PREDICTION_COLUMNS.index("score"))
            return [label if score else "" for label, score in zip(classes, scores, strict=True)]
        return without_unknown(classes, replace(reading, na="name"))

    def matches(self, position: int) -> int:
        """How many of the graph's vertices a column names."""
        return sum(name in self.known for name in set(self.table.names(position)))


def read_vertex_table(
    source: Source,
    encoding: str | None,
    known: Collection[str],
    chosen: Sequence[str] = (),
    lone_names: bool = False,
    has_comments: bool = False,
) -> VertexTable:
    """`chosen` holds the user's own columns, the vertices' first. `lone_names` is for trials.

    `has_comments` allows them at the ends of rows, which would cut free text short.
    """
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

    option = "--trial-columns" if lone_names else "--label-columns"
    source, sheet_notes = sheet_as_text(source, None, "node|vert|label|trial")
    text = keep_known_names(source.lines_text(encoding), known)
    text = _with_whole_numbers(text, known)
    if has_comments:
        text = drop_trailing_comments(source, text, None)
    table = read_table(source, text, has_usual_names, vertices=known, lone_names=lone_names)
    table.notes += sheet_notes
    if wanted or table.top.has_usual_names or table.top.is_surely_header:
        table.settle(header=True)
    else:
        position = table.find(chosen[0], option) if chosen else _unnamed(table, known)
        table.settle(_has_unusual_header(table, position, known, lone_names))

    if chosen:
        return VertexTable(table, table.find(chosen[0], option), known)
    find_vertices = _unnamed if table.header is None else _named
    return VertexTable(table, find_vertices(table, known), known)


def _with_whole_numbers(text: str, known: Collection[str]) -> str:
    """numpy and pandas write the vertex 7 as 7.0 once its column is one of floats."""
    first = re.search(rf"(?m)^{_AS_FLOAT.pattern}", text[:5000])
    if not first or first[0] in known or str(int(float(first[0]))) not in known:
        return text
    return _AS_FLOAT.sub(lambda number: (whole_numbers([number[0]]) or [number[0]])[0], text)


def _has_unusual_header(table: Table, position: int, known: Collection[str], trials: bool) -> bool:
    """Whether the first row is a header, rather than one for a vertex that the graph lacks."""
    top = table.top_names
    if not top[0] and all(top[1:]) and len(top) > 1 and counts_rows(table.columns[0]):
        return True  # the corner above row numbers
    if top[position] in known or not len(table):
        return False
    if trials:  # a mistyped first trial must not pass for a header
        are_words = len(top) > 1 and all(re.fullmatch(r"[^\d]*", name) for name in top)
        over_numbers = are_words and all_numbers(table.columns[position])
        is_new = all(name not in column for name, column in zip(top, table.columns, strict=True))
        return (over_numbers and is_new) or not USUAL_CLASS_NAMES.isdisjoint(map(heading_key, top))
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
    candidates = [at for at in filled[:3] if keys[at] not in CLASS_NAMES] or filled[:1] or [0]
    if (len(filled) > 2 or counts_from(0, (table.header or [])[1:])) and not keys[candidates[0]]:
        candidates.append(candidates.pop(0))
    likeliest = max(usual or candidates, key=matches)
    found, names = matches(likeliest), set(table.names(likeliest)) - {""}
    if found >= (0.5 if usual else 1) * min(len(names), len(known)):
        return likeliest

    # Its matches may be chance, so look further for a column of ids that names all the vertices.
    def could_be_ids(at: int) -> bool:
        is_id = kind_of(table.title(at)) == "id" and not counts_rows(table.columns[at])
        return bool(keys[at]) and (is_id or not found) and all_different(table.columns[at])

    best = max(islice(filter(could_be_ids, filled), MOST_COLUMNS), key=matches, default=likeliest)
    return best if matches(best) > max(found, 0.9 * min(len(table), len(known))) else likeliest
