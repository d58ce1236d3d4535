"""Where a table is: its sheet, its separator, its first row, and whether that is a header."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from tui_olg.base.text import listed, quoted
from tui_olg.files.bytes.source import Source
from tui_olg.files.bytes.workbook import is_workbook, read_sheet, sheet_names
from tui_olg.files.description import JSON_LINES, KEY_VALUES, Layout
from tui_olg.files.questions import AmbiguousFile, which
from tui_olg.files.reading_options import SPACES, Reading, split_list
from tui_olg.files.tables import rows
from tui_olg.files.tables.cells import (
    SAMPLE,
    all_numbers,
    counts_from,
    is_number,
    is_whole,
    is_word,
    present,
)
from tui_olg.files.tables.column import CLASS_NAMES, CORNERS, heading_key, words_of
from tui_olg.files.tables.records import first_records, json_record, key_values
from tui_olg.files.tables.rows import REMARK, Row, commonest, first_lines, split
from tui_olg.files.tables.sniff.end_names import named_ends, numbered_ends, qualified_ends
from tui_olg.files.tables.table import Cut, Table, cut_table
from tui_olg.graph.edge_rows import WEIGHT_NAMES
from tui_olg.graph.names import clean_name, clean_names

HeaderTest = Callable[[list[str]], bool]
MOST_TITLE_ROWS = 12
# A heading with one of these words may stand for many columns.
MANY = {"features", "values", "attributes", "list", "vector", "embedding", "embeddings"}
_RULE = re.compile(r"[-=:+]{3,}")
_QUOTED_CELL = r'(?<![^\s,;|])"(?:[^"]++|"")*+"(?![^\s,;|])'
_COMMENT_OR_ROW = re.compile(rf"[#%].*|(?:{_QUOTED_CELL}|.)++")  # a row runs on while a quote does


def find_sheet(source: Source, wanted: str | None, usual: str, option: str | None) -> Source:
    """The only sheet that holds a table, or the only one with a `usual` word in its name."""
    if wanted is not None:
        return read_sheet(source, wanted, option or "sheet")
    if not is_workbook(source):
        return source
    names = sheet_names(source)
    if not names:
        raise source.error("the workbook is empty")
    named = [name for name in names if any(re.match(usual, word) for word in words_of(name))]
    names = named or names
    if len(names) > 1:
        with_rows = [name for name in names if read_sheet(source, name).data.count(b"\n") > 1]
        names = with_rows or names
    if len(names) == 1:
        return read_sheet(source, names[0])
    question = f"which sheet is meant, of {listed(names)}?"
    if option is None:
        raise AmbiguousFile(source.name, question, [], "save that one as CSV")
    raise which(source, question, option, {name: f"it is {quoted(name)}" for name in names})


def find_records(
    source: Source, encoding: str | None, as_typed: bool = False, vertices: Container[str] = ()
) -> Layout | None:
    """The layout of a table whose lines name their own cells, if this is one.

    A cell like `id=7` stays whole if names are kept `as_typed`, or if it is one of the `vertices`.
    """
    lines = [] if source.sheet else first_records(source.text(encoding))
    if lines and json_record(lines[0]):
        return Layout(encoding=encoding, header=True, records=JSON_LINES)
    if as_typed or not lines or not all("=" in line for line in lines):
        return None
    keys = {mark: _shared_keys(lines, mark) for mark in ("\t", ";", ",", "|", SPACES)}
    delimiter = max(keys, key=lambda mark: len(keys[mark]))
    is_telling = len("".join(keys[delimiter])) > 1  # C=O is a molecule
    has_vertex = any(cell.strip() in vertices for cell in split(lines[0], delimiter) if "=" in cell)
    if is_telling and not has_vertex:
        return Layout(delimiter, encoding, header=True, records=KEY_VALUES)
    return None


def _shared_keys(lines: list[str], delimiter: str) -> set[str]:
    """The keys that have a value exactly once in each line, where all have several cells."""
    keys_by_line = []
    for line in lines:
        cells = key_values(line, delimiter)
        counts = Counter(key for key, value in cells if value and not key.isdigit())
        keys_by_line.append({key for key in counts if counts[key] == 1 and len(cells) > 1})
    return set.intersection(*keys_by_line)


def find_syntax(
    source: Source, layout: Layout, delimiter: str | None, whole: Container[str] = ()
) -> Layout:
    """`layout` with its separator, and with `remarks` only if it has some."""
    text = source.text(layout.encoding)
    if declared := rows.EXCEL_DELIMITER.match(text):
        delimiter = delimiter or declared[1]
    if source.sheet:
        delimiter = ","
    text = rows.prepared_text(source, replace(layout, remarks=False))
    delimiter = delimiter or find_delimiter(source, text, whole)
    has_remarks = layout.remarks and _has_remarks(text, delimiter)
    return replace(layout, delimiter=delimiter, remarks=has_remarks)


def find_delimiter(source: Source, text: str, whole: Container[str] = ()) -> str:
    """Tab, semicolon, comma or |, if most lines hold one outside quotes, and otherwise spaces."""
    sample = _unquoted_rows(text, whole)
    if not sample:
        return ","
    by_spaces = _Fit.of(len(line.split()) for line in sample)
    best, best_fit = SPACES, _Fit(0, 0)
    for delimiter in "\t;,":
        widths = [line.count(delimiter) + 1 for line in sample if delimiter in line.strip()]
        is_in_most = 2 * len(widths) >= len(sample)
        is_only_gap = bool(widths) and by_spaces.width == 1
        if (is_in_most or is_only_gap) and _Fit.of(widths).lines > best_fit.lines:
            best, best_fit = delimiter, _Fit.of(widths)

    spaces_fit_better = by_spaces.width <= best_fit.width and by_spaces.lines > best_fit.lines
    if best == "\t" and spaces_fit_better and all(line == line.strip() for line in sample):
        return SPACES  # tabs and spaces, mixed, with no empty cell to lose
    if best == SPACES and _has_bars(sample):
        return "|"
    spaces_divide_all = len(sample) > 1 and by_spaces.lines == len(sample)
    if best == "," and spaces_divide_all and all(map(_has_two_tuples, sample)):
        raise separator_question(source, "both commas and spaces divide every line evenly")
    return best


class _Fit(NamedTuple):
    """The commonest number of cells in a line, and how many lines have it."""

    width: int
    lines: int

    @classmethod
    def of(cls, widths: Iterable[int]) -> "_Fit":
        return cls(*Counter(widths).most_common(1)[0])


def _unquoted_rows(text: str, whole: Container[str]) -> list[str]:
    """The first rows that need a separator, with a letter in place of each quoted cell."""
    records = (match[0] for match in _COMMENT_OR_ROW.finditer(text))
    first = list(islice(filter(rows.is_data, records), SAMPLE)) or rows.hash_lines(text)[:SAMPLE]
    unquoted = (re.sub(_QUOTED_CELL, "q", row) for row in first if clean_name(row) not in whole)
    return [REMARK.sub("", row).strip(" ") for row in unquoted]


def _has_bars(sample: list[str]) -> bool:
    """Whether most lines have one number of |, and those are not parts of names."""
    bars = [line.count("|") for line in sample if "|" in line]
    is_even = 2 * len(bars) > len(sample) and len(set(bars)) == 1
    return is_even and not all(_has_two_tuples(line, "|") for line in sample)


def separator_question(source: Source, cause: str) -> AmbiguousFile:
    gaps = {name: f"{name}s separate the names" for name in ("comma", "space")}
    return which(source, cause, "delimiter", gaps)


def _has_two_tuples(line: str, mark: str = ",") -> bool:
    """Whether a line starts like `0,0 0,1`."""
    words = line.split()
    if len(words) < 2 or words[0].endswith(mark):
        return False
    first, second = (word.strip(mark).count(mark) for word in words[:2])
    return first == second > 0


def _has_remarks(text: str, delimiter: str) -> bool:
    """Unless spaces separate the cells, `Track # 5` may be a name."""
    remarks = rows.remarks(text, delimiter)
    if not remarks or delimiter == SPACES:
        return bool(remarks)
    names: set[str] = set()  # those that no remark can be part of
    for line in first_lines(text):
        cells = clean_names(split(line, delimiter))
        names.update(cells[:1] if line in remarks else cells)

    def stands_apart(line: str) -> bool:
        last, remark = split(remarks[line], delimiter)[-1].strip(), line[len(remarks[line]) :]
        is_whole_name = last in names and not re.match(r"\s*#\s*\d", remark)
        return is_whole_name or remark.startswith("\t") or not last or is_number(last)

    return 2 * sum(map(stands_apart, remarks)) >= len(remarks)


def find_top(
    source: Source,
    layout: Layout,
    is_usual: HeaderTest,
    vertices: Container[str] = (),
    lone_names: bool = False,
) -> Layout:
    """`layout` with its titles counted. It has a `header` if the file leaves no doubt of one."""
    text = rows.prepared_text(source, layout, vertices)
    whole = vertices if lone_names else ()
    sample = list(islice(rows.rows_in(source, text, layout, whole), SAMPLE))
    if not sample:
        raise source.error("the file is empty, apart from comments")
    titles = _count_titles(sample, is_usual, lone_names)
    for count, row in enumerate(sample[:titles]):
        if row.filled[0] in vertices:  # so it is no title
            titles = count
            break
    layout = replace(layout, titles=titles, header=False)
    first, below = sample[titles], sample[titles + 1 :]
    if below and first.filled[0] not in vertices and _is_rule(below[0], first):
        return replace(layout, header=True, ruled=True)
    if _last_heading_spans(first, below, is_usual):
        return replace(layout, header=True, last_heading_spans=True)
    usual = is_usual(clean_names(first.cells))
    comment = rows.comment_above(text, first, layout.delimiter).cells
    if not usual and len(comment) == len(first.cells) and is_usual(clean_names(comment)):
        return replace(layout, header=True, header_in_comment=True)
    if not lone_names and _lacks_corner(first, below, usual):
        return replace(layout, header=True, header_lacks_corner=True)
    return layout


def _is_rule(row: Row, header: Row) -> bool:
    return len(row.filled) >= len(header.filled) and all(map(_RULE.fullmatch, row.filled))


def _last_heading_spans(row: Row, below: list[Row], is_usual: HeaderTest) -> bool:
    """Whether this is a header, below whose last heading every row has several numbers."""
    *others, last = clean_names(row.cells[: rows.filled_width(row.cells)])
    tails = [later.cells[len(others) : rows.filled_width(later.cells)] for later in below]
    lengths = {len(tail) for tail in tails}
    if not others or len(lengths) != 1 or min(lengths) < 2 or any(map(is_number, row.cells)):
        return False
    if not all(map(all_numbers, tails)):
        return False
    if MANY.intersection(words_of(last)):
        return min(lengths) > 2 or not row.has_quotes  # or R has left out the corner
    # One cell too many may be a row's name, or the second half of a name or a number.
    is_needed = heading_key(last) in WEIGHT_NAMES | CLASS_NAMES or not is_usual(others)
    return min(lengths) > 2 and not is_needed


def _count_titles(sample: list[Row], is_usual: HeaderTest, lone_cells_are_data: bool) -> int:
    first_rows = sample[:MOST_TITLE_ROWS]
    for count, row in enumerate(first_rows):
        if is_usual(clean_names(row.cells)) and (count == 0 or _only_titles_above(sample, count)):
            return count
    if lone_cells_are_data:
        return 0
    for count, row in enumerate(first_rows):
        below = sample[count + 1 :]
        is_lone = len(row.filled) == 1 and not counts_from(0, row.cells[1:2])
        is_title = is_lone or _is_prose_above_numbers(row, below)
        if not is_title or _last_heading_spans(row, below, is_usual):
            return count
    return 0


def _only_titles_above(sample: list[Row], position: int) -> bool:
    """Whether the row at `position` starts the table, rather than being data with odd names."""
    header, rest = sample[position], sample[position + 1 :]
    below = {cell for row in rest if row.cells != header.cells for cell in row.filled}
    full_rows = [row for row in sample[:position] if len(row.filled) == len(header.cells)]
    return bool(below) and all(below.isdisjoint(row.filled) for row in (header, *full_rows))


def _is_prose_above_numbers(row: Row, below: list[Row]) -> bool:
    """Spaces cut a title into several cells, but seldom as many as the table has."""
    return (
        not is_number(row.cells[0])
        and all_numbers([later.cells[0] for later in below])
        and all(rows.filled_width(later.cells) != rows.filled_width(row.cells) for later in below)
        and all(len(later.cells) != len(row.cells) for later in below)
        and not _lacks_corner(row, below, has_usual_names=False)
    )


def _lacks_corner(row: Row, below: list[Row], has_usual_names: bool) -> bool:
    width = len(row.cells)
    if width < 2 or commonest(len(later.cells) for later in below) != width + 1:
        return False
    if not any(rows.filled_width(later.cells) > width for later in below):
        return False  # only a separator at the end of each row
    row_names = [later.cells[0] for later in below]
    if any(map(is_number, row.cells)) or len(set(present(row_names))) < len(row_names):
        return False
    if has_usual_names or counts_from(0, row_names) or counts_from(1, row_names):
        return True
    return row.has_quotes and all(set(row.cells).isdisjoint(later.cells) for later in below)


def is_header(
    top: Sequence[str], below: Sequence[Sequence[str]], naming: Sequence[int] = ()
) -> bool:
    """Whether a first row is unlike the columns below it. Those at `naming` hold vertices."""
    if not below or not below[0]:
        return False
    if len(top) > 1 and top[0] in CORNERS and all(top[1:]):
        is_names = counts_from(0, top[1:]) or not any(map(is_number, top))
        row_names = below[0][:SAMPLE]
        return is_names and len(set(present(row_names))) == len(row_names)
    if len(top) > 1 and counts_from(0, top):  # pandas numbers the columns that have no names
        first_two = present(below[0]) + present(below[1])
        fractions = [cell for cell in first_two if is_number(cell) and not is_whole(cell)]
        are_measures = 4 * len(fractions) > 3 * len(first_two)
        return len(top) > 3 or are_measures or not any(map(is_number, first_two))
    pairs = enumerate(zip(top, below, strict=False))
    over_numbers = {at for at, (name, cells) in pairs if is_word(name) and all_numbers(cells)}
    if not over_numbers:
        return False
    return over_numbers.issuperset(naming) or not any(map(is_number, top))


def is_edge_header(cells: Sequence[str], reading: Reading) -> bool:
    if reading.header is False:
        return False
    keys = set(map(heading_key, cells))
    if wanted := [name for name in split_list(reading.columns or "") if not name.isdigit()]:
        return keys.issuperset(map(heading_key, wanted))
    if numbered := numbered_ends(cells):
        _, target = numbered[0]
        return not any(map(is_number, cells[target:]))  # `v1 v2 0.5` is an edge
    names_weight = len(cells) > 2 and not keys.isdisjoint(WEIGHT_NAMES - {"w"})
    is_qualified = bool(qualified_ends(cells)) and not any(map(is_number, cells))
    return names_weight or is_qualified or bool(named_ends(cells))


def find_cut(source: Source, layout: Layout, reading: Reading, is_usual: HeaderTest) -> Cut:
    if records := find_records(source, reading.encoding, reading.exact_names):
        return cut_table(source, replace(records, footer=layout.footer))
    found = find_syntax(source, layout, reading.separator)
    if _has_hash_names(source, found, reading):
        found = replace(found, hash_names=True, remarks=layout.remarks)
        found = find_syntax(source, found, found.delimiter)
    return cut_table(source, find_top(source, found, is_usual))


def headed_table(cut: Cut) -> Table:
    """With its top row as the header. One of words is skipped wherever it comes again."""
    may_repeat = any(map(is_word, cut.top_names)) and not cut.layout.records
    return (cut.without_repeated_header() if may_repeat else cut).table(header=True)


def _has_hash_names(source: Source, layout: Layout, reading: Reading) -> bool:
    """Whether lines like `#rain,#snow` are rows. They are if names in other places start so."""
    text = source.text(layout.encoding)
    marked = [line for line in rows.hash_lines(text)[:SAMPLE] if not line.count('"') % 2]
    if reading.hash_names is False or not marked:
        return False

    def cells_of(lines: list[str]) -> list[list[str]]:
        cut = (clean_names(split(REMARK.sub("", line), layout.delimiter)) for line in lines)
        return [cells for cells in cut if len(cells) > 1 and not is_edge_header(cells, reading)]

    plain, hashed = cells_of(first_lines(text)), cells_of(marked)
    width = commonest(map(len, plain + hashed))
    hashed = [row for row in hashed if len(row) == width and not row[0].endswith(":")]
    is_in_second = any(re.match(r"[#%]\w", row[1]) for row in plain + hashed)
    if reading.hash_names or is_in_second or not plain:
        return bool(hashed)
    names = {name for row in plain for name in row[:2]}
    like_edges = [row[0] for row in hashed if row[1] in names or layout.delimiter != SPACES]
    if like_edges and not all(is_number(row[0]) for row in plain):
        question = f"does {quoted(like_edges[0])} start a comment, or is it a name?"
        meanings = {True: "such lines are rows", False: "they are comments"}
        raise which(source, question, "hash_names", meanings)
    return False


def check_quotes(table: Table, vertices: Callable[[], Container[str]]) -> None:
    """Ask about a quoted cell whose own lines would be whole rows, and name `vertices`."""
    if isinstance(table.lines, range) or table.layout.records or table.source.sheet:
        return  # each row is one line
    width, known = len(table.columns), cache(vertices)
    for column in table.columns:
        for line, cell in zip(table.lines, column.cells, strict=True):
            if "\n" not in cell:
                continue
            *whole, last = (split(part, table.layout.delimiter) for part in cell.split("\n")[1:])
            fit = all(len(row) == width for row in whole) and len(last) == column.position + 1
            cells = [name for row in (*whole, last) for name in clean_names(row)]
            if fit and len(cells) > 1 and any(name in known() for name in cells):
                question = f"the quotes that open on line {line} make one cell of several rows"
                advice = "remove the stray quote"
                raise which(table.source, question, "multiline", {True: "it is one cell"}, advice)
