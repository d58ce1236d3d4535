"""The formats that name vertices only in their edges: edge lists, edge indices, adjacency lists."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Level, ReadingNote, warning
from tui_olg.base.text import counted
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Description, Layout
from tui_olg.files.graphs.formats.pairs import (
    Pairs,
    number_vertices,
    once_each,
    split_sides,
    weighting,
)
from tui_olg.files.tables.cells import parse_weights
from tui_olg.files.tables.column import TableColumn
from tui_olg.files.tables.rows import filled_width, prepared_text, read_rows, rows_in
from tui_olg.files.tables.table import Table, read_table

COLON_AFTER_VERTEX = re.compile(r"^([^#%:\n\"]+?) *:(?: +|$)", re.MULTILINE)


def read_edge_list(source: Source, description: Description) -> Pairs:
    table = read_table(source, description.layout)
    if max(description.columns + description.header_again) >= len(table.columns):
        raise table.error("it has fewer columns than it had")
    one, other, *weight = (table.columns[at] for at in description.columns)
    ends = [one.cells, other.cells]
    if description.fill_down:
        ends = [list(accumulate(cells, _own_or_above)) for cells in ends]
    names, (sources, targets) = number_vertices(description, *ends)

    gaps = [names.index(name) for name in {"", *description.missing}.intersection(names)]
    dropped, notes = np.isin(sources, gaps) | np.isin(targets, gaps), table.notes
    if dropped.any():
        rows, line = counted(int(dropped.sum()), "row"), table.lines[int(dropped.argmax())]
        notes.append(warning(f"skipped {rows} with a missing end (line {line})"))
    if description.header_again and one.heading in names:
        dropped |= _is_header_again(table, description.header_again)
    kept = np.flatnonzero(~dropped)
    if dropped.any():
        used, codes = np.unique([sources[kept], targets[kept]], return_inverse=True)
        names = [names[at] for at in used]
        sources, targets = codes.reshape(2, -1)

    weights, weighted_by = None, "unweighted"
    if weight:
        weights = _weights_in(table, weight[0], kept)
        origin = "the attribute 'weight'" if table.layout.attributes else weight[0]
        weighted_by = f"weighted by {origin}"
    if table.layout.hash_names:
        notes.append(ReadingNote("rows that start with # or % are edges here, not comments"))
    summary = f"{one} to {other} ({table}), {weighted_by}"
    pairs = Pairs(names, sources, targets, weights, summary, notes, int(dropped.sum()))
    if not description.bipartite:
        return pairs
    if one.heading and other.heading and one.heading != other.heading:
        return split_sides(pairs, (one.heading, other.heading))
    return split_sides(pairs)


def _is_header_again(table: Table, positions: Sequence[int]) -> Mask:
    columns = (table.columns[at] for at in positions)
    is_heading = [[name == column.heading for name in column.names] for column in columns]
    return np.asarray(np.all(is_heading, axis=0))


def _weights_in(table: Table, column: TableColumn, rows: Ints) -> Floats:
    def error(cause: str, at: int) -> InputError:
        return table.error(cause, row=int(rows[at]))

    cells = column.cells if len(rows) == len(table) else [column.cells[row] for row in rows]
    return parse_weights(cells, error, table.decimal_comma)


def _own_or_above(above: str, own: str) -> str:
    return own.strip() or above


def read_edge_index(source: Source, description: Description) -> Pairs:
    """As in PyTorch Geometric: a row of sources, one of targets, and perhaps one of weights."""
    rows = read_grid(source, description.layout)
    if description.layout.header:
        rows = rows[1:]
    if description.row_names:
        rows = [row[1:] for row in rows]
    if len(rows) not in (2, 3) or len({len(row) for row in rows}) > 1:
        raise source.error("an edge index is two rows of one length, or three with the weights")
    return pairs_of_ends(source, description, rows, "an edge index")


def read_grid(source: Source, layout: Layout) -> list[list[str]]:
    """The rows of a file that is about as wide as it is long, or wider, with no empty margin."""
    grid = read_rows(source, layout)
    if not grid:
        raise source.error("the file is empty, apart from comments")
    left = min(next(at for at, cell in enumerate(row) if cell) for row in grid)
    right = max(map(filled_width, grid))
    return [row[left:right] for row in grid]


def pairs_of_ends(
    source: Source, description: Description, parts: Sequence[Sequence[str]], kind: str
) -> Pairs:
    """`parts` are the sources, the targets and perhaps the weights."""
    names, (sources, targets) = number_vertices(replace(description, exact_names=False), *parts[:2])
    if not {"", "nan", "None"}.isdisjoint(names):
        raise source.error("an edge lacks one of its ends")
    weights = None
    if len(parts) > 2 and description.weighted:
        weights = parse_weights(parts[2], lambda cause, at: source.error(f"edge {at + 1}: ", cause))
    pairs = Pairs(names, sources, targets, weights, f"{kind}, {weighting(weights)}")
    return split_sides(pairs) if description.bipartite else pairs


def read_adjacency_list(source: Source, description: Description) -> Pairs:
    """A vertex, then its neighbours. A search's table of nearest neighbours is one too."""
    rows = adjacency_rows(source, description.layout)
    if description.layout.header:
        rows = rows[1:]
    if description.lists_in_cells:
        rows = [[row[0], *items_in("".join(row[1:]))] for row in rows]
    return pairs_of_lists(source, description, rows)


def adjacency_rows(source: Source, layout: Layout) -> list[list[str]]:
    """Each row's cells, without the empty ones after the first. `a: b c` is `a b c`."""

    def cut() -> list[list[str]]:
        text = prepared_text(source, layout)
        row_count = len(re.findall(r"(?m)^[^#%\n]", text))
        if len(COLON_AFTER_VERTEX.findall(text)) == row_count:
            text = COLON_AFTER_VERTEX.sub(lambda vertex: f'"{vertex[1]}"{layout.delimiter}', text)
        rows = (row.cells for row in rows_in(source, text, layout))
        return [[first.strip(), *filter(None, map(str.strip, rest))] for first, *rest in rows]

    return source.once(("lists", replace(layout, header=False)), cut)


def items_in(cell: str) -> list[str]:
    """Of `1,2,3`, `[1, 2, 3]` or `a b c`."""
    inner = cell.strip().strip("[]{}")
    parts = re.split("[,;|]", inner) if re.search("[,;|]", inner) else inner.split()
    return list(filter(None, (part.strip(" '") for part in parts)))


def pairs_of_lists(source: Source, description: Description, rows: list[list[str]]) -> Pairs:
    if not rows or not all(row[0] for row in rows):
        raise source.error("in an adjacency list, each row starts with a vertex")
    notes = []
    if (first := description.first_row) is not None:
        rows = [[str(number), *row] for number, row in enumerate(rows, first)]
        unnamed = f"no column lists every vertex, so the rows are the vertices from {first}"
        notes.append(ReadingNote(unnamed, level=Level.NOTICE))
    heads = [row[0] for row in rows]
    names, (vertices, targets) = number_vertices(
        description, heads, [cell for row in rows for cell in row[1:]]
    )
    sources = vertices.repeat([len(row) - 1 for row in rows])
    # Searches pad a short row with -1.
    is_vertex = np.array([name not in ("-1", *description.missing) for name in names])
    is_vertex[vertices] = True
    code, kept = np.cumsum(is_vertex) - 1, is_vertex[targets]
    names = [name for name, wanted in zip(names, is_vertex, strict=True) if wanted]
    summary = "an adjacency list, unweighted"
    pairs = Pairs(names, code[sources[kept]], code[targets[kept]], None, summary, notes)
    return split_sides(pairs) if description.bipartite else once_each(pairs)


def read_sif(source: Source, description: Description) -> Pairs:
    """Cytoscape's simple interaction format: a source, a relation, then any number of targets."""
    numbered = enumerate(source.text(description.layout.encoding).split("\n"), 1)
    lines = {at: line.rstrip() for at, line in numbered if line.strip() and line[0] != "#"}
    has_tabs = any("\t" in line.lstrip() for line in lines.values())  # then names may hold spaces
    sources: list[str] = []
    targets: list[str] = []
    relations: set[str] = set()
    alone: dict[int, str] = {}
    for number, line in lines.items():
        name, *rest = line.split("\t" if has_tabs else None)
        if not name.strip() or len(rest) == 1:
            cause = "a SIF line is a source, a relation and at least one target"
            raise source.error(cause, line=number)
        if not rest:
            alone[number] = name
            continue
        relations.add(rest[0].strip())
        ends = [target for target in rest[1:] if target.strip()]
        sources += [name] * len(ends)
        targets += ends
    for number, name in alone.items():
        if not relations.isdisjoint(name.split()[1:-1]):
            raise source.error("this line is separated by spaces, and others by tabs", line=number)
    names, codes = number_vertices(description, sources, targets, list(alone.values()))
    return Pairs(names, codes[0], codes[1], None, "SIF, unweighted")
