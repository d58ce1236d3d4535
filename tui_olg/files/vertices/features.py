"""A table of features with a column of classes."""

from dataclasses import dataclass

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.notes import Note
from tui_olg.base.text import counted, listed, quoted
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import counts_from, heading_key, is_word, mostly_numbers
from tui_olg.files.tables.numbers import parse_numbers
from tui_olg.files.tables.reader import read_table
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.columns import CLASS_NAMES, VERTEX_NAMES

LARGEST_FEATURE = 1e150  # its square is still a float


@dataclass(frozen=True)
class Features:
    """`shown` holds every column but the class, as (title, cells), for NAME.vertices."""

    values: Floats
    labels: list[str]
    shown: list[tuple[str, list[str]]]
    notes: list[Note]


def read_features(
    source: Source, label_column: str | None, header: bool | None, encoding: str | None
) -> Features:
    wanted = CLASS_NAMES - {"y"}  # which is as often a coordinate, or a class itself
    if label_column and not label_column.isdigit():
        wanted = {heading_key(label_column)}

    def is_header(cells: list[str]) -> bool:
        return header is not False and not wanted.isdisjoint(map(heading_key, cells))

    table = read_table(source, source.lines_text(encoding), is_header)
    table.settle(_has_header(table) if header is None else header)
    if not len(table):
        raise table.error("the file holds only a header")

    keys = table.keys
    label = _label_column(table, label_column, keys)
    others = [at for at in table.filled() if at != label]
    row_names = VERTEX_NAMES | {"", "index", "unnamed0"} if table.header else set()
    numeric = [
        at for at in others if keys[at] not in row_names and mostly_numbers(table.columns[at])
    ]
    if not numeric:
        raise table.error("no column of numbers to measure distances with")
    values = np.column_stack([_numbers(table, at) for at in numeric])
    notes = [
        Note(
            f"{counted(len(table), 'row')} of {counted(len(numeric), 'feature')}; "
            f"classes from {table.describe(label)}"
        ),
        *table.notes,
    ]
    if unused := [table.title(at) for at in others if at not in numeric]:
        notes.append(Note(f"kept to show, but not as features: {listed(unused)}"))
    shown = [
        (table.title(at) if keys[at] else f"x{at + 1}", _plain(table, at, at in numeric))
        for at in others
    ]
    labels = ["" if name == "NA" else name for name in table.names(label)]
    return Features(values, labels, shown, notes)


def _has_header(table: Table) -> bool:
    top = table.top_names
    pairs = list(zip(top, table.columns, strict=True))
    if table.top.is_surely_header:
        return True
    if any(is_word(name) and mostly_numbers(column) for name, column in pairs):
        return True
    numbered = top if top[0] else top[1:]  # pandas numbers the columns that have no names
    if len(numbered) > 3 and counts_from(0, numbered):
        return True
    words_recur = any(is_word(name) and name in map(str.strip, column) for name, column in pairs)
    return table.top.has_usual_names and not words_recur


def _label_column(table: Table, chosen: str | None, keys: list[str]) -> int:
    if chosen is not None:
        return table.find(chosen, "--label-column")
    usual = [at for at, key in enumerate(keys) if key in CLASS_NAMES - {"y"}]
    if len(usual) != 1:
        raise table.error(
            f"say which of its {len(keys):,} columns holds the class, by name or by position: "
            "--label-column 1"
        )
    return usual[0]


def _numbers(table: Table, position: int) -> Floats:
    values = parse_numbers(table.columns[position], table.decimal_comma)
    if len(bad := np.flatnonzero(~(np.abs(values) < LARGEST_FEATURE))):
        cell = table.columns[position][bad[0]].strip()
        cause = f"{quoted(cell)} is not a usable number" if cell else "the number is missing"
        raise table.error(f"in {table.describe(position)}, {cause}", int(bad[0]))
    return values


def _plain(table: Table, position: int, numeric: bool) -> list[str]:
    cells = table.names(position)
    return [cell.replace(",", ".") for cell in cells] if numeric else cells
