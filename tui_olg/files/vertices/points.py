"""The rows that `olg make knn` links: features, perhaps with a column of classes and one of ids."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Flag, Level, ReadingNote, warning
from tui_olg.base.text import counted, figure, listed, quoted
from tui_olg.files.bytes.numpy_files import is_numpy, load_array
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Layout
from tui_olg.files.questions import SAMPLED_ROWS, AmbiguousFile, Rows, which
from tui_olg.files.reading_options import BY_ROW, NO_COLUMN, Reading
from tui_olg.files.tables.cells import MISSING_MARKS, SAMPLE, is_word
from tui_olg.files.tables.column import CLASS_NAMES, Kind, TableColumn, heading_key
from tui_olg.files.tables.sniff.class_names import tidy_classes
from tui_olg.files.tables.sniff.layout import find_cut, find_sheet, headed_table, is_header
from tui_olg.files.tables.spelling import plain_numbers
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.described_features import (
    LARGEST_FEATURE,
    USUAL_ARRAYS,
    column_values,
    holds_numbers,
)
from tui_olg.files.vertices.features import id_columns
from tui_olg.files.vertices.vertex_rows import are_images

_LIBSVM = re.compile(r"(#.*\n)*[-+\d.,]+( qid:\d+)?( +\d+:[-+\d.e]+){2,} *(#|$)", re.MULTILINE)
_SUMMARY = re.compile(r"(?i)((grand |sub)?totals?|sum|mean|average|median|overall)\W*")
USUAL_CLASSES = CLASS_NAMES - {"y"}  # which is as often a coordinate


@dataclass(frozen=True)
class Points:
    """`titles` name the columns of `values`, and `names` and `labels` go with its rows.

    `shown` holds the columns for NAME.vertices, as (title, cells).
    """

    values: Floats
    titles: list[str]
    names: list[str]
    labels: list[str]
    shown: list[tuple[str, list[str]]]
    notes: list[ReadingNote]

    @property
    def preview(self) -> Rows:
        values = (", ".join(map(figure, row)) for row in self.values[:SAMPLED_ROWS, :4].tolist())
        heading = "vertex", "class", counted(len(self.titles), "feature")
        return [heading, *zip(self.names, self.labels, values, strict=False)]


def read_points(source: Source, reading: Reading) -> Points:
    """The rows keep the table's own ids. Without any, they are numbered from 1."""
    if not is_numpy(source):
        return _from_table(source, reading)
    if reading.label_column or reading.id_column not in (None, BY_ROW):
        raise source.error("an array holds features alone; give labels later with ", Flag("labels"))
    return _from_array(source)


def _table(source: Source, reading: Reading) -> Table:
    chosen = {reading.label_column, reading.id_column} - {NO_COLUMN, BY_ROW}
    wanted = {heading_key(name) for name in chosen if name and not name.isdigit()} or USUAL_CLASSES

    def is_usual(cells: list[str]) -> bool:
        return reading.header is not False and not wanted.isdisjoint(map(heading_key, cells))

    source = find_sheet(source, reading.sheet, "feature", "sheet")
    if _LIBSVM.match(source.text(reading.encoding)):
        raise source.error(
            "this is libsvm's format; read it with scikit-learn's load_svmlight_file, "
            "and write the matrix with scipy.sparse.save_npz"
        )
    cut = find_cut(source, Layout(encoding=reading.encoding), reading, is_usual)
    header = True if cut.layout.records else reading.header
    if header is None:
        top = cut.top_names
        pairs = zip(top, cut.below, strict=True)
        recurs = any(is_word(name) and name in map(str.strip, cells) for name, cells in pairs)
        header = cut.layout.header or is_header(top, cut.below) or (is_usual(top) and not recurs)
    table = headed_table(cut) if header else cut.table(header=False)
    if not len(table):
        raise table.error("the file holds only a header")
    return table


def _from_table(source: Source, reading: Reading) -> Points:
    table, numbers = _without_summaries(_table(source, reading))
    classing = _class_column(table, reading)
    others = table.besides(classing)
    ids = id_columns(table, others)
    naming = _naming_column(table, ids, reading)
    if naming and naming is classing:
        raise table.error("the column of ids cannot also be the column of classes")
    others = [column for column in others if column is not naming]
    used = [column for column in others if holds_numbers(column) and column not in ids]
    if not used:
        raise table.error("no column of numbers to measure distances with")
    labels, class_notes = [""] * len(table), list[ReadingNote]()
    if classing:
        labels, class_notes = tidy_classes(table.source, classing.names, reading)
    elif not reading.label_column:
        class_notes = _check_for_classes(table, others, used)
    table.refuse_uncalculated(used)
    values = column_values(table, used, may_have_gaps=False)
    summary = f"{counted(len(table), 'row')} of {counted(len(used), 'feature')}"
    summary += f", named by {naming}" if naming else ", numbered from 1"
    summary += f"; classes from {classing}" if classing else "; no classes"
    notes = [ReadingNote(summary), *table.notes, *class_notes]
    is_feature = set(used)
    if unused := [column.title for column in others if column not in is_feature]:
        notes.append(ReadingNote(f"kept to show, but not as features: {listed(unused)}"))
    shown = []
    for column in others:
        mark = "." if column in is_feature else ","  # with decimal points
        title = column.title if column.key else f"x{column.position + 1}"
        shown.append((title, [cell.replace(",", mark) for cell in column.names]))
    names = _ids(table, naming, reading) if naming else list(map(str, numbers))
    return Points(values, list(map(str, used)), names, labels, shown, notes)


def _naming_column(table: Table, ids: list[TableColumn], reading: Reading) -> TableColumn | None:
    if reading.id_column == BY_ROW:
        return None
    if reading.id_column:
        return table.find(reading.id_column, "id_column")
    usable = [column for column in ids if column.is_unique]
    return min(usable, key=lambda column: column.is_row_names, default=None)  # those come last


def _class_column(table: Table, reading: Reading) -> TableColumn | None:
    if reading.label_column:
        is_none = reading.label_column == NO_COLUMN and NO_COLUMN not in table.keys
        return None if is_none else table.find(reading.label_column, "label_column")
    usual = [column for column in table.columns if column.key in USUAL_CLASSES]
    if len(usual) > 1:
        raise _class_question(table, usual)
    return usual[0] if usual else None


def _class_question(table: Table, columns: list[TableColumn]) -> AmbiguousFile:
    choices = {table.option_for(column): f"{column} does" for column in columns}
    choices[NO_COLUMN] = "none does"
    return which(table.source, "does a column hold the classes?", "label_column", choices)


def _check_for_classes(
    table: Table, others: list[TableColumn], used: list[TableColumn]
) -> list[ReadingNote]:
    """Ask about numbers at either edge that have the few values of a class. Text is no feature."""

    def has_few(column: TableColumn) -> bool:
        return 1 < len(column.counts) <= min(50, len(table) / 2)

    usual = np.median([len(column.counts) for column in used[:100]])
    edges = (column for column in (used[-1], used[0]) if column.kind is not Kind.NUMBER)
    texts = [column for column in others[::-1] if column.kind is Kind.TEXT and has_few(column)]
    if codes := [column for column in edges if has_few(column) and len(column.counts) < usual]:
        raise _class_question(table, codes + texts[:2])
    if not texts:
        return []
    flag = Flag("label_column", table.option_for(texts[0]))
    return [
        ReadingNote(f"{texts[0]} is text; if it holds the classes, add ", flag, level=Level.NOTICE)
    ]


def _without_summaries(table: Table) -> tuple[Table, list[int]]:
    """Without rows at the top or the foot that sum up the others; and the rest's numbers from 1."""
    count = len(table)
    outer = sorted({0, *range(max(0, count - 3), count)})
    # Among words that repeat, such as grades, `average` is one of them.
    naming = [column for column in table.filled if not column.repeats or holds_numbers(column)]
    cells = ((row, column.cells[row].strip()) for row in outer for column in naming)
    dropped = [row for row, cell in cells if _SUMMARY.fullmatch(cell)]
    if naming and not dropped and count > 4:
        dropped = [count - 1] if _ends_in_sums(table, naming[:SAMPLE]) else []
    kept = [row for row in range(count) if row not in dropped]
    if dropped:
        table.notes.append(warning(f"line {table.lines[dropped[0]]} is a summary, and is left out"))
        table = table.only(kept)
    return table, [row + 1 for row in kept]


def _ends_in_sums(table: Table, columns: list[TableColumn]) -> bool:
    """Whether the last row sums up each of the columns of numbers, or all but one."""
    values = np.array([table.numbers(column.cells) for column in columns])
    is_telling = ((values != 0).sum(axis=1) > 3) & np.isfinite(values).all(axis=1)
    above, last = values[is_telling, :-1], values[is_telling, -1]
    summed = np.isclose(above.sum(axis=1), last, rtol=1e-3, atol=0).sum()
    return bool(summed >= max(2, len(last) - 1))


def _ids(table: Table, column: TableColumn, reading: Reading) -> list[str]:
    ids = column.names if reading.exact_names else plain_numbers(column.names)
    counts = Counter(ids)
    for row, name in enumerate(ids):
        if not name or name in MISSING_MARKS:
            raise table.error(f"this row has no id in {column}", row=row)
        if counts[name] > 1:
            raise table.error(f"{counts[name]:,} rows have the id {quoted(name)}", row=row)
    return ids


def _from_array(source: Source) -> Points:
    array = load_array(source, USUAL_ARRAYS)
    if not array.ndim or 0 in array.shape or array.dtype.kind == "U":
        raise source.error(f"features are rows of numbers, not {array.shape} of {array.dtype}")
    needed = 32.0 * np.prod(array.shape, dtype=float)
    require_memory(needed, f"reading {source.name}", "use fewer rows or columns")
    dense = array if isinstance(array, np.ndarray) else array.toarray()
    values = dense.reshape(len(dense), -1).astype(float)
    if len(bad := np.argwhere(~(np.abs(values) < LARGEST_FEATURE))):
        row, column = bad[0]
        raise source.error(f"row {row + 1}, column {column + 1} is {values[row, column]}")
    rows, width = values.shape
    shown = []
    if are_images(values[:SAMPLE]):  # an embedding would only swell NAME.vertices
        shown = [(f"x{at}", [f"{x:g}" for x in pixels]) for at, pixels in enumerate(values.T, 1)]
    note = ReadingNote(f"{counted(rows, 'row')} of {counted(width, 'feature')}, numbered from 1")
    titles = [f"column {at + 1}" for at in range(width)]
    return Points(values, titles, [str(at + 1) for at in range(rows)], [""] * rows, shown, [note])
