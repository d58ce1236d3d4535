"""Which column of an edge list is its weight, and whether those numbers may be something else."""

import math
from collections.abc import Sequence

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.messages import Flag, Level, ReadingNote
from tui_olg.base.text import quoted
from tui_olg.files.graphs.sniff.ends import (
    MOST_COLUMNS,
    Ends,
    count_repeats,
    is_forest,
    may_be_times,
)
from tui_olg.files.questions import which
from tui_olg.files.reading_options import Reading
from tui_olg.files.tables.cells import is_number, may_mark_thousands
from tui_olg.files.tables.column import CLASS_NAMES, TableColumn, words_of
from tui_olg.files.tables.table import Table
from tui_olg.graph.edge_rows import WEIGHT_NAMES
from tui_olg.graph.weights import usable_weights

BY_CHANCE = 1e-6  # weights that are in order more seldom than this may be times


def find_weight(table: Table, ends: Ends) -> TableColumn | None:
    """The column named as the weight or, with no header, the numbers right after the ends."""
    after = [column for column in table.filled if column.position > ends[1].position]
    if table.layout.attributes:
        return table.columns[-1] if table.columns[-1] in after else None
    if not table.has_names:
        has_numbers = bool(after) and any(map(is_number, after[0].counts))
        return after[0] if has_numbers else None  # one bad weight must not hide the rest
    named = [each for each in table.columns if each.key in WEIGHT_NAMES and each not in ends]
    if len(named) > 1:
        weights = {table.option_for(*ends, column): f"it is {column}" for column in named}
        raise which(table.source, "which column is the weight?", "columns", weights)
    return named[0] if named else None


def check_weight(table: Table, ends: Ends, weight: TableColumn | None) -> None:
    """Ask about numbers that may be times or codes, and about unused ones that may be weights."""
    column = weight or _unused_numbers(table, ends)
    if column is None:
        return
    values = table.numbers(column.spread)
    if not usable_weights(values).all():
        return
    if weight:
        _check_points(table, weight)
    if table.has_names:
        doubt = "" if weight else _doubt_of_unused(column, values)
    else:
        doubt = _doubt_of_unnamed(column, values, ends)
    if doubt:
        uses = {
            table.option_for(*ends): "every row is an edge of weight 1",
            table.option_for(*ends, column): f"{column} is the weight",
        }
        raise which(table.source, f"{column} may hold {doubt}", "columns", uses)


def _unused(table: Table, used: Sequence[TableColumn]) -> list[TableColumn]:
    return [column for column in table.besides(*used) if not column.is_row_names]


def _unused_numbers(table: Table, ends: Ends) -> TableColumn | None:
    """The first with weight in its heading, as `r.weight` has, or else the only other column."""
    unused = _unused(table, ends)
    for column in unused:
        if "weight" in words_of(column.title):
            return column
    return unused[0] if len(unused) == 1 else None


def _check_points(table: Table, weight: TableColumn) -> None:
    """Where the comma is the decimal mark, 1.234 may be over a thousand."""
    dotted = [cell for cell in weight.counts if "." in cell] if table.decimal_comma else []
    if dotted and all(map(may_mark_thousands, dotted)):
        question = f"the point in the weight {quoted(dotted[0])} may mark thousands"
        as_written = {False: "it is a decimal point"}
        raise which(table.source, question, "unweighted", as_written, "remove the points")


def _is_often_zero(values: Floats) -> bool:
    return bool((values == 0).sum() >= max(2, len(values) / 10))


def _doubt_of_unused(column: TableColumn, values: Floats) -> str:
    is_flag = _is_often_zero(values) and (values.max() == 1 or np.median(values) == 0)
    if is_flag and column.role in (None, "strength"):
        return "0 for no edge"
    return "the edges' weights" if "weight" in words_of(column.title) else ""


def _doubt_of_unnamed(column: TableColumn, values: Floats, ends: Ends) -> str:
    if may_be_times(column):
        return "times"
    # A spanning tree is often listed by rising weight, and any graph by falling weight.
    if _never_falls(values) and not is_forest(ends):
        return "times, as it never falls"
    if _never_falls(values[::-1]) and count_repeats(ends)[0] > 0:
        return "times, as it never rises"
    if column.is_whole and _is_often_zero(values):
        return "codes, as it is often 0"
    return ""


def _never_falls(values: Floats) -> bool:
    """And not by chance, as few or nearly constant numbers may."""
    if (np.diff(values) < 0).any():
        return False
    _, ties = np.unique(values, return_counts=True)
    log_sorted_orders = sum(math.lgamma(count + 1) for count in ties.tolist())
    log_orders = math.lgamma(len(values) + 1)
    return log_sorted_orders - log_orders < math.log(BY_CHANCE)


def unused_column_notes(
    table: Table, used: list[TableColumn], reading: Reading
) -> list[ReadingNote]:
    others, notes = _unused(table, used), []
    if times := next(filter(may_be_times, others[:MOST_COLUMNS]), None):
        unused = f"the times in {times} are not used, so every edge is there from the first trial"
        notes.append(ReadingNote(unused, level=Level.NOTICE))
    lacks_weight = len(used) == 2 and table.has_names
    was_chosen = reading.unweighted or reading.columns
    if lacks_weight and not was_chosen and (weight := _likeliest_weight(table, others)):
        example = Flag("columns", table.option_for(*used, weight))
        notes.append(ReadingNote("no column is named as a weight; to use one: ", example))
    return notes


def _likeliest_weight(table: Table, columns: list[TableColumn]) -> TableColumn | None:
    """The last with a heading such as `count`, or else the last that its heading allows."""
    for role in ("strength", None):
        for column in reversed(columns):
            if column.role != role or column.is_time or column.key in CLASS_NAMES:
                continue
            if usable_weights(table.numbers(column.spread)).all():
                return column
    return None
