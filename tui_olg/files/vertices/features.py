"""A table of features, perhaps with a column of classes and one of ids."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Note
from tui_olg.base.text import counted, listed, quoted
from tui_olg.files.numpy_files import is_numpy, load_array
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import (
    MISSING_MARKS,
    counts_from,
    heading_key,
    is_word,
    mostly_numbers,
)
from tui_olg.files.tables.comments import keep_hash_names
from tui_olg.files.tables.numbers import parse_numbers
from tui_olg.files.tables.reader import read_table
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.classes import class_warnings, without_unknown
from tui_olg.files.vertices.columns import USUAL_CLASS_NAMES
from tui_olg.files.vertices.images import are_images
from tui_olg.files.vertices.non_features import drop_totals, id_columns, missing_class_notes
from tui_olg.files.workbooks import sheet_as_text

_LIBSVM = re.compile(r"(#.*\n)*[-+\d.,]+( qid:\d+)?( +\d+:[-+\d.e]+){2,} *(#|$)", re.MULTILINE)
LARGEST_FEATURE = 1e150  # its square is still a float


@dataclass(frozen=True)
class Features:
    """`titles` name the columns of `values`, and `names` and `labels` go with its rows.

    `shown` holds the columns for NAME.vertices, as (title, cells).
    """

    values: Floats
    titles: list[str]
    names: list[str]
    labels: list[str]
    shown: list[tuple[str, list[str]]]
    notes: list[Note]


def read_features(
    source: Source, reading: Reading, label_column: str | None = None, id_column: str | None = None
) -> Features:
    """Without `id_column`, a row is named by its number from 1."""
    if is_numpy(source):
        if label_column or id_column:
            raise source.error("an array holds features alone; give labels later, with --labels")
        return _from_array(source)
    table = _table(source, reading, [name for name in (label_column, id_column) if name])
    label = _label_column(table, label_column)
    named = None if id_column is None else table.find(id_column, "--id-column")
    if named is not None and named == label:
        raise table.error("the column of ids cannot also be the column of classes")
    others = [at for at in table.filled() if at not in (label, named)]
    numeric = [at for at in others if mostly_numbers(table.columns[at])]
    numbers = drop_totals(table, numeric)
    ids = id_columns(table, numeric, by_values=named is None)
    numeric = [at for at in numeric if at not in ids]
    if not numeric:
        raise table.error("no column of numbers to measure distances with")
    values = np.column_stack([_numbers(table, at) for at in numeric])

    labels = [""] * len(table) if label is None else without_unknown(table.names(label), reading)
    classes = "no classes" if label is None else f"classes from {table.describe(label)}"
    notes = [
        Note(f"{counted(len(table), 'row')} of {counted(len(numeric), 'feature')}; {classes}"),
        *table.notes,
        *(missing_class_notes(table, others, numeric) if label is None else ()),
        *class_warnings(list(filter(None, labels)), reading),
    ]
    if unused := [table.title(at) for at in others if at not in numeric]:
        notes.append(Note(f"kept to show, but not as features: {listed(unused)}"))
    keys, is_feature = table.keys, set(numeric)
    shown = [
        (table.title(at) if keys[at] else f"x{at + 1}", _plain(table, at, at in is_feature))
        for at in others
    ]
    names = list(map(str, numbers)) if named is None else _ids(table, named)
    return Features(values, list(map(table.describe, numeric)), names, labels, shown, notes)


def _from_array(source: Source) -> Features:
    array = load_array(source, ("x", "X", "features", "embeddings", "attr", "attr_matrix"))
    if not array.ndim or 0 in array.shape or array.dtype.kind == "U":
        raise source.error(
            f"features are rows of numbers, not {array.dtype} of shape {array.shape}"
        )
    needed = 32.0 * np.prod(array.shape, dtype=float)
    require_memory(needed, f"reading {source.name}", "use fewer rows or columns")
    dense = array if isinstance(array, np.ndarray) else array.toarray()
    values = dense.reshape(len(dense), -1).astype(float)
    if len(bad := np.argwhere(~(np.abs(values) < LARGEST_FEATURE))):
        row, column = bad[0]
        raise source.error(f"row {row + 1}, column {column + 1} is {values[row, column]}")
    rows, width = values.shape
    shown = []
    if are_images(values[:200]):  # an embedding would only swell NAME.vertices
        shown = [(f"x{at}", [f"{x:g}" for x in pixels]) for at, pixels in enumerate(values.T, 1)]
    note = Note(f"{counted(rows, 'row')} of {counted(width, 'feature')}, numbered from 1")
    titles = [f"column {at + 1}" for at in range(width)]
    return Features(values, titles, [str(at + 1) for at in range(rows)], [""] * rows, shown, [note])


def _table(source: Source, reading: Reading, chosen: list[str]) -> Table:
    wanted = {heading_key(name) for name in chosen if not name.isdigit()} or USUAL_CLASS_NAMES

    def is_header(cells: list[str]) -> bool:
        return reading.header is not False and not wanted.isdisjoint(map(heading_key, cells))

    source, sheet_notes = sheet_as_text(source, reading.sheet, "feature", "--sheet")
    text = keep_hash_names(source, source.lines_text(reading.encoding), None, is_header, sure=False)
    if _LIBSVM.match(text):
        raise source.error(
            "this is libsvm's format; read it with scikit-learn's load_svmlight_file, "
            "and write the matrix with scipy.sparse.save_npz"
        )
    table = read_table(source, text, is_header)
    table.notes += sheet_notes
    table.settle(_has_header(table) if reading.header is None else reading.header)
    if not len(table):
        raise table.error("the file holds only a header")
    return table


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


def _label_column(table: Table, chosen: str | None) -> int | None:
    if chosen is not None:
        return table.find(chosen, "--label-column")
    usual = [at for at, key in enumerate(table.keys) if key in USUAL_CLASS_NAMES]
    if len(usual) > 1:
        there = listed(map(table.title, usual))
        raise table.error(f"the class could be in {there}; choose with --label-column")
    return usual[0] if usual else None


def _ids(table: Table, position: int) -> list[str]:
    ids = table.names(position)
    counts = Counter(ids)
    for row, name in enumerate(ids):
        if not name or name in MISSING_MARKS:
            raise table.error("--id-column: this row has no id", row)
        if counts[name] > 1:
            raise table.error(f"--id-column: {counts[name]:,} rows have the id {quoted(name)}", row)
    return ids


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
