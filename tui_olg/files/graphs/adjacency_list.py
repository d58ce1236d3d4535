"""Adjacency lists: a vertex, then its neighbours. A kNN search's table of indices is one too."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tui_olg.base.messages import Level, Note
from tui_olg.files.graphs.pairs import Pairs, once_each, split_sides
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import MISSING_MARKS, counts_from, whole_numbers
from tui_olg.files.tables.comments import drop_trailing_comments
from tui_olg.files.tables.headings import words_of
from tui_olg.files.tables.numbering import number_names
from tui_olg.files.tables.reader import open_rows

HEADINGS = {"node", "vertex", "source", "id", "neighbor", "neighbour", "neighbors", "neighbours"}
_COLON_AFTER_VERTEX = re.compile(r"^([^#%:\n\"]+?) *:(?: +|$)", re.MULTILINE)


def read_adjacency_list(source: Source, reading: Reading) -> Pairs:
    text = source.lines_text(reading.encoding, long_lines=True)
    if re.search(r"^\S+ \{.*\}$", text[:5000], re.MULTILINE):
        raise source.error(
            "this is networkx's multiline adjacency list; convert it with "
            "read_multiline_adjlist and write_graphml"
        )
    rows = list_rows(source, drop_trailing_comments(source, text, reading.separator), reading)
    if rows and max(map(len, rows)) == 2 and lists_in_cells(*_two_columns(rows)):
        rows = [[row[0], *_items("".join(row[1:]))] for row in rows]
    if "\n# GMT " in text[:2000] and not _each_has_one_row(rows):
        raise source.error(
            "networkx wrote names with spaces here, and spaces also separate them; "
            "write it again with write_graphml"
        )
    header = _has_header(rows) if reading.header is None else reading.header
    pairs = pairs_of_lists(source, rows[header:], reading)
    return replace(pairs, resolved={**pairs.resolved, "header": header})


def list_rows(source: Source, text: str, reading: Reading) -> list[list[str]]:
    """Each row's cells, without the empty ones after the first. `a: b c` is `a b c`."""
    lines = len(re.findall(r"^[^#%\n]", text, re.MULTILINE))
    if len(_COLON_AFTER_VERTEX.findall(text)) == lines:
        gap = open_rows(source, _COLON_AFTER_VERTEX.sub("", text), reading.separator).delimiter
        text = _COLON_AFTER_VERTEX.sub(lambda vertex: f'"{vertex[1]}"{gap}', text)
    rows = (row.cells for row in open_rows(source, text, reading.separator).rows())
    return [[first.strip(), *filter(None, map(str.strip, rest))] for first, *rest in rows]


def lists_in_cells(heads: Sequence[str], cells: Sequence[str]) -> bool:
    """Whether each cell lists vertices, as `1,2,3` or `[1, 2, 3]` do, rather than naming one."""
    lists = [items for items in map(_items, cells) if len(items) > 1]
    if not lists or 4 * len(lists) < len(cells):
        return False
    known = set(map(str.strip, heads))
    items = [item for items in lists for item in items]
    return known.isdisjoint(cell for cell in cells if len(_items(cell)) > 1) and (
        2 * sum(item in known for item in items) > len(items)
    )


def _items(cell: str) -> list[str]:
    inner = cell.strip().strip("[]{}")
    parts = re.split("[,;|]", inner) if re.search("[,;|]", inner) else inner.split()
    return list(filter(None, (part.strip(" '") for part in parts)))


def _two_columns(rows: list[list[str]]) -> tuple[list[str], list[str]]:
    return [row[0] for row in rows], [row[1] for row in rows if row[1:]]


def _each_has_one_row(rows: list[list[str]]) -> bool:
    heads = {row[0] for row in rows}
    return len(heads) == len(rows) and all(heads.issuperset(row) for row in rows)


def _has_header(rows: list[list[str]]) -> bool:
    if len(rows) < 2:
        return False
    top, below = rows[0], {cell for row in rows[1:] for cell in row}
    if not top[0]:
        return True  # the corner above row names
    if counts_from(0, top) and len(top) > 2 and rows[1][0] == "0":
        return True  # pandas numbers the columns that have no names
    over_numbers = whole_numbers(top[-1:]) is None and whole_numbers(list(below)) is not None
    is_usual = any(not HEADINGS.isdisjoint(words_of(cell)) and cell.isalpha() for cell in top)
    return below.isdisjoint(top) and (over_numbers or is_usual)


def pairs_of_lists(source: Source, rows: list[list[str]], reading: Reading) -> Pairs:
    if not rows or not all(row[0] for row in rows):
        raise source.error("in an adjacency list, each row starts with a vertex")
    notes = []
    if whole_numbers(rows[0]) not in (None, rows[0]):
        rows = [whole_numbers(row) or row for row in rows]
    if (first := first_row_number(rows)) is not None and not reading.bipartite:
        rows = [[str(number), *row] for number, row in enumerate(rows, first)]
        unnamed = f"no column lists every vertex, so the rows are the vertices from {first}"
        notes.append(Note(unnamed, level=Level.NOTICE))
    heads = [row[0] for row in rows]
    padding = {"-1", *(MISSING_MARKS if reading.na != "name" else ())}.difference(heads)
    neighbours = [[cell for cell in row[1:] if cell not in padding] for row in rows]
    names, (vertices, targets) = number_names(heads, [end for ends in neighbours for end in ends])
    sources = vertices.repeat(list(map(len, neighbours)))
    pairs = Pairs(names, sources, targets, None, "an adjacency list, unweighted", notes)
    return split_sides(pairs) if reading.bipartite else once_each(pairs)


def first_row_number(rows: list[list[str]]) -> int | None:
    """0 or 1, where row i holds only the k neighbours of vertex i, as kNN searches give them."""
    if len({len(row) for row in rows}) > 1 or len({row[0] for row in rows}) == len(rows):
        return None
    cells = {cell for row in rows for cell in row} - {"-1"}
    for first in (0, 1):
        numbers = list(map(str, range(first, first + len(rows))))
        # Exact duplicates aside, a search that leaves a row out of its own list does so always.
        own = sum(number in row for number, row in zip(numbers, rows, strict=True))
        if len(rows[0]) > 2 and cells <= set(numbers) and (not own or 2 * own > len(rows)):
            return first
    return None
