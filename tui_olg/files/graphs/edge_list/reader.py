"""Edge lists."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Note, warning
from tui_olg.base.text import counted, quoted
from tui_olg.files.graphs.edge_list.attributes import flatten_attributes
from tui_olg.files.graphs.edge_list.columns import EdgeColumns, choose_columns
from tui_olg.files.graphs.edge_list.doubts import check_shape, explain_failure
from tui_olg.files.graphs.edge_list.ends import bipartite_warnings, check_ends
from tui_olg.files.graphs.edge_list.header import has_header, has_usual_names
from tui_olg.files.graphs.pairs import SIDES, Pairs, split_sides
from tui_olg.files.options import Reading, join_list
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import MISSING_MARKS, may_mark_thousands, present
from tui_olg.files.tables.comments import drop_trailing_comments, keep_hash_names
from tui_olg.files.tables.headings import named_ends
from tui_olg.files.tables.numbering import number_names
from tui_olg.files.tables.numbers import parse_weights
from tui_olg.files.tables.reader import read_table
from tui_olg.files.tables.table import Table

EARLIEST_TIME, LATEST_TIME = 6e8, 4e9  # in Unix seconds: about 1989 and 2096
_KONECT_BIPARTITE = re.compile(r"\s*%\s*bip\b")


def read_edge_list(source: Source, reading: Reading) -> Pairs:
    text, from_attributes = flatten_attributes(source, source.lines_text(reading.encoding))
    if reading.edition == 1:
        return _pairs(_table(source, text, reading), reading, from_attributes)
    if reading.bipartite is None and _KONECT_BIPARTITE.match(text):
        reading, text = replace(reading, bipartite=True), text.replace("%bip", "% bip", 1)
    kept = text
    if reading.hash_names is not False:
        is_header = partial(has_usual_names, reading=reading)
        kept = keep_hash_names(source, text, reading.separator, is_header, bool(reading.hash_names))
    reading = replace(reading, hash_names=len(kept) > len(text))
    text = drop_trailing_comments(source, kept, reading.separator)
    try:
        return _pairs(_table(source, text, reading), reading, from_attributes)
    except InputError as failure:
        raise explain_failure(source, text, reading, failure) from None


def _table(source: Source, text: str, reading: Reading) -> Table:
    is_header = partial(has_usual_names, reading=reading)
    table = read_table(source, text, is_header, delimiter=reading.separator)
    table.settle(has_header(table, reading))
    if not len(table):
        raise source.error("no edges: the file holds only a header")
    return table


def _pairs(table: Table, reading: Reading, from_attributes: bool) -> Pairs:
    is_guess = reading.edition > 1 and not reading.columns
    if is_guess:
        check_shape(table, reading)
    columns = choose_columns(table, reading)
    if is_guess:
        check_ends(table, columns, reading)
    if from_attributes and not reading.columns:
        columns = columns._replace(weight=table.filled()[-1])
    ends = columns.source, columns.target

    names, (sources, targets) = number_names(*(table.columns[at] for at in ends))
    complete = _complete_rows(table, columns, names, sources, targets, reading)
    if not complete.all():
        used, codes = np.unique([sources[complete], targets[complete]], return_inverse=True)
        names, (sources, targets) = [names[code] for code in used], codes.reshape(2, -1)

    weights, weighting, used_columns = None, "unweighted", [*ends]
    if columns.weight is not None and not reading.unweighted:
        weights = _weights(table, columns.weight, np.flatnonzero(complete))
        origin = "the attribute 'weight'" if from_attributes else table.describe(columns.weight)
        weighting = f"weighted by {origin}"
        used_columns.append(columns.weight)
    if reading.hash_names:
        table.notes.append(Note("rows that start with # or % are edges here, not comments"))
    if reading.bipartite is None:
        table.notes += bipartite_warnings(table, columns)
    pairs = Pairs(
        names,
        sources,
        targets,
        weights,
        f"{' to '.join(map(table.describe, ends))} ({table.layout}), {weighting}",
        table.notes,
        int((~complete).sum()),
        resolved=_resolved(table, used_columns, reading),
        has_guessed_ends=not named_ends(table.header or ()),
    )
    if not reading.bipartite:
        return pairs
    sides = [table.header[at] for at in ends] if table.header else []
    return split_sides(pairs, sides if len(set(sides) - {""}) == 2 else SIDES)


def _resolved(table: Table, positions: list[int], reading: Reading) -> dict[str, object]:
    # A name wins over a position, and pandas's columns are named 0, 1 and 2.
    by_name = not {str(at + 1) for at in positions}.isdisjoint(table.header or ())
    return {
        "delimiter": table.delimiter,
        "header": table.header is not None,
        "columns": join_list(table.title(at) if by_name else at + 1 for at in positions),
        "hash_names": bool(reading.hash_names),
        "bipartite": bool(reading.bipartite),
    }


def _complete_rows(
    table: Table,
    columns: EdgeColumns,
    names: list[str],
    sources: Ints,
    targets: Ints,
    reading: Reading,
) -> Mask:
    """Which rows have both their ends."""

    def rows_with(name: str) -> Mask:
        code = names.index(name) if name in names else -1
        return np.asarray((sources == code) | (targets == code))

    missing = rows_with("")
    marks = MISSING_MARKS.intersection(names) if reading.na != "name" else ()
    for mark in sorted(marks):
        marked = rows_with(mark)
        if reading.na is None:
            raise table.error(
                f"{mark} could be a missing value or a vertex's name; add --na missing to skip "
                "such rows, or --na name",
                int(marked.argmax()),
            )
        missing |= marked
    if missing.any():
        table.notes.append(
            warning(
                f"skipped {counted(int(missing.sum()), 'row')} with a missing end "
                f"(line {table.line(int(missing.argmax()))})"
            )
        )
    if table.header and reading.header:  # as where files have been joined
        missing |= rows_with(table.header[columns.source]) & rows_with(table.header[columns.target])
    return ~missing


def _weights(table: Table, position: int, rows: Ints) -> Floats:
    cells = table.columns[position]
    if len(rows) < len(cells):
        cells = [cells[row] for row in rows.tolist()]
    weights = parse_weights(
        cells, lambda cause, at: table.error(cause, int(rows[at])), table.decimal_comma
    )
    like_times = len(rows) and EARLIEST_TIME < weights.min() <= weights.max() < LATEST_TIME
    if like_times and table.header is None:
        table.notes.append(warning("the weights look like timestamps; if so, add --unweighted"))
    with_points = [cell for cell in present(cells) if "." in cell]
    if table.decimal_comma and with_points and all(map(may_mark_thousands, with_points)):
        table.notes.append(
            warning(
                f"the point in the weight {quoted(with_points[0])} is read as a decimal "
                "mark; if it marks thousands, remove it"
            )
        )
    return weights
