"""Where a table is: its sheet, its separator, its first row, and whether that is a header."""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from tui_olg.base.text import listed, quoted
from tui_olg.files.bytes.source import Source
from tui_olg.files.bytes.workbook import is_workbook, read_sheet, sheet_names
from tui_olg.files.description import Layout
from tui_olg.files.questions import AmbiguousFile, which
from tui_olg.files.reading_options import SPACES, Reading, split_list
from tui_olg.files.tables import rows
from tui_olg.files.tables.cells import (
    SAMPLE,
    all_numbers,
    counts_from,
    is_integer,
    is_number,
    is_whole,
    is_word,
    present,
)
from tui_olg.files.tables.column import CORNERS, heading_key, words_of
from tui_olg.files.tables.rows import REMARK, Row, commonest, first_lines, split
from tui_olg.files.tables.sniff.end_names import named_ends, numbered_ends
from tui_olg.files.tables.spelling import number_names
from tui_olg.files.tables.table import Cut, Table, cut_table
from tui_olg.graph.edge_rows import WEIGHT_NAMES
from tui_olg.graph.names import clean_name, clean_names

HeaderTest = Callable[[list[str]], bool]
MOST_TITLE_ROWS = 12
IS_HEADER = {True: "it is no edge", False: "it is an edge"}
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
    if len(names := named or names) > 1:
        names = [name for name in names if read_sheet(source, name).data.count(b"\n") > 1] or names
    if len(names) == 1:
        return read_sheet(source, names[0])
    sheets = {name: f"it is {quoted(name)}" for name in names if option}
    advice = "" if option else "save that one as CSV"
    raise which(source, f"which sheet is meant, of {listed(names)}?", option or "", sheets, advice)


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
    records = (match[0] for match in _COMMENT_OR_ROW.finditer(text))
    first = list(islice(filter(rows.is_data, records), SAMPLE)) or rows.hash_lines(text)[:SAMPLE]
    unquoted = (re.sub(_QUOTED_CELL, "q", row) for row in first if clean_name(row) not in whole)
    sample = [REMARK.sub("", row).strip(" ") for row in unquoted]
    if not sample:
        return ","
    words, even_lines = Counter(len(line.split()) for line in sample).most_common(1)[0]
    best, best_width, best_lines = SPACES, 0, 0
    for delimiter in "\t;,":
        widths = [line.count(delimiter) + 1 for line in sample if delimiter in line.strip()]
        if 2 * len(widths) >= len(sample) or (widths and words == 1):
            width, lines = Counter(widths).most_common(1)[0]
            if lines > best_lines:
                best, best_width, best_lines = delimiter, width, lines

    spaces_fit_better = words <= best_width and even_lines > best_lines
    if best == "\t" and spaces_fit_better and all(line == line.strip() for line in sample):
        return SPACES  # tabs and spaces, mixed, with no empty cell to lose
    if best == SPACES and 2 * sum("|" in line for line in sample) > len(sample):
        bars = {line.count("|") for line in sample if "|" in line}
        if len(bars) == 1 and not all(_has_two_tuples(line, "|") for line in sample):
            return "|"
    if best == "," and even_lines == len(sample) > 1 and all(map(_has_two_tuples, sample)):
        raise separator_question(source, "both commas and spaces divide every line evenly")
    return best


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
    cut = {line: clean_names(split(line, delimiter)) for line in first_lines(text)}
    names = {name for line in cut for name in cut[line][: 1 if line in remarks else None]}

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
    titles = next((at for at in range(titles) if sample[at].filled[0] in vertices), titles)
    first, below = sample[titles], sample[titles + 1 :]
    rule = below[0].filled if below and first.filled[0] not in vertices else []
    if len(rule) >= len(first.filled) and all(map(_RULE.fullmatch, rule)):
        return replace(layout, titles=titles, header=True, ruled=True)
    usual = is_usual(clean_names(first.cells))
    comment = rows.comment_above(text, first, layout.delimiter).cells
    in_comment = not usual and len(comment) == len(first.cells) and is_usual(clean_names(comment))
    layout = replace(layout, titles=titles, header=in_comment, header_in_comment=in_comment)
    if not (in_comment or lone_names) and _lacks_corner(first, below, usual):
        return replace(layout, header=True, header_lacks_corner=True)
    return layout


def _count_titles(sample: list[Row], is_usual: HeaderTest, lone_cells_are_data: bool) -> int:
    for count, row in enumerate(sample[:MOST_TITLE_ROWS]):
        if is_usual(clean_names(row.cells)) and (not count or _only_titles_above(sample, count)):
            return count
    for count, row in enumerate(sample[: 0 if lone_cells_are_data else MOST_TITLE_ROWS]):
        is_lone = len(row.filled) == 1 and not counts_from(0, row.cells[1:2])
        if not (is_lone or _is_prose_above_numbers(row, sample[count + 1 :])):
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
        return is_names and len(set(present(below[0]))) == len(below[0][:SAMPLE])
    if len(top) > 1 and counts_from(0, top):  # pandas numbers the columns that have no names
        first_two = present(below[0]) + present(below[1])
        fractions = [cell for cell in first_two if is_number(cell) and not is_whole(cell)]
        are_measures = 4 * len(fractions) > 3 * len(first_two)
        return len(top) > 3 or are_measures or not any(map(is_number, first_two))
    pairs = enumerate(zip(top, below, strict=False))
    over_numbers = {at for at, (name, cells) in pairs if is_word(name) and all_numbers(cells)}
    return bool(over_numbers) and (over_numbers >= set(naming) or not any(map(is_number, top)))


def is_edge_header(cells: Sequence[str], reading: Reading) -> bool:
    if reading.header is False:
        return False
    keys = set(map(heading_key, cells))
    if wanted := [name for name in split_list(reading.columns or "") if not name.isdigit()]:
        return keys.issuperset(map(heading_key, wanted))
    if numbered := numbered_ends(cells):
        return not any(map(is_number, cells[numbered[0][1] :]))  # `v1 v2 0.5` is an edge
    return bool(named_ends(cells) or (len(cells) > 2 and keys & (WEIGHT_NAMES - {"w"})))


def find_cut(source: Source, layout: Layout, reading: Reading, is_usual: HeaderTest) -> Cut:
    found = find_syntax(source, layout, reading.separator)
    if _has_hash_names(source, found, reading):
        found = replace(found, hash_names=True, remarks=layout.remarks)
        found = find_syntax(source, found, found.delimiter)
    found = find_top(source, found, is_usual)
    return cut_table(source, found)._replace(layout=found)


def edge_table(source: Source, reading: Reading) -> Table:
    attributes = rows.has_attributes(source.text(reading.encoding))
    layout = Layout(encoding=reading.encoding, remarks=True, attributes=attributes)
    cut = find_cut(source, layout, reading, lambda cells: is_edge_header(cells, reading))
    table = cut.table(_has_edge_header(cut, reading) if reading.header is None else reading.header)
    if not (cut.lines or (len(table) and cut.top_names[0])):
        raise source.error("no edges: the file holds only a header")
    return table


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


def _has_edge_header(cut: Cut, reading: Reading) -> bool:
    """A first row is data if its names come again as vertices, and a header if unlike them."""
    top, chosen = cut.top_names, split_list(reading.columns or "")
    if cut.layout.header or not all(name.isdigit() for name in chosen):
        return True
    usual = next(iter(named_ends(top) + numbered_ends(top)), None)
    ends = [int(name) - 1 for name in chosen if 0 < int(name) <= len(top)]
    ends = (ends or list(usual or [at for at, name in enumerate(top) if name not in CORNERS]))[:2]
    names, columns = [top[at] for at in ends], [cut.below[at] for at in ends]
    is_unlike = is_header(top, cut.below, ends)
    # Normalising a million cells is slow, and ASCII names have no other form to look for.
    clean = str.strip if "".join(names).isascii() else clean_name
    if all(map(is_number, names)):
        doubt = not is_unlike and _counts_the_rest(cut) and "count the vertices and the edges"
    elif any(not set(names).isdisjoint(map(clean, column)) for column in columns):
        is_unlike, doubt = False, bool(named_ends(top)) and "be a header, but its names come again"
    elif is_edge_header(top, reading):  # but `v1` above v3 and v4 is a vertex like them
        series = re.compile(re.escape(names[0].rstrip("1aA")) + r"(\d+|[a-zA-Z])")
        return is_unlike or not (cut.lines and all(map(series.fullmatch, present(columns[0]))))
    elif names in (["u", "v"], ["i", "j"]) and any(cell[1:] for cell in present(columns[0])):
        return True
    else:
        is_odd = len(cut.top.cells) >= cut.usual_width and _stands_apart(names, columns)
        doubt = not is_unlike and is_odd and "be a header, as its names never come again"
    if doubt:
        question = f"line {cut.top.line}, {quoted(' '.join(cut.top.filled))}, may {doubt}"
        raise which(cut.source, question, "header", IS_HEADER)
    return is_unlike


def _stands_apart(names: list[str], columns: list[list[str]]) -> bool:
    """Whether these are words spelt unlike the names below, or the only edge on its own."""

    def shape(name: str) -> tuple[bool, ...]:
        return len(name) > 1, name.islower(), name.isupper(), any(map(str.isdigit, name))

    if len(columns) < 2 or len(columns[0]) < 2 or not all(map(is_word, names)):
        return False
    if {shape(name) for cells in columns for name in present(cells)}.isdisjoint(map(shape, names)):
        return True
    vertices, (sources, targets) = number_names(*columns)
    degrees = np.bincount(np.append(sources, targets))
    has_lone_edges = (degrees[sources] + degrees[targets] == 2).any()
    return len(sources) >= len(vertices) and not (has_lone_edges or re.search(r"\d", str(names)))


def _counts_the_rest(cut: Cut) -> bool:
    """Whether a first row like `34 78` gives the numbers of vertices and of edges, or of rows."""
    top, count = cut.top.filled, len(cut.lines)
    if len(top) != 2 or count < 5 or not all(map(is_integer, top)):
        return False
    vertices, edges = sorted(map(int, top), key=lambda number: count in (number, 2 * number))
    if count not in (edges, 2 * edges):
        return False
    sources, targets = ({cell.strip() for cell in column} for column in cut.below[:2])
    names, is_all_listed = sources | targets, count == edges or sources == targets
    is_new = max(top, key=int) not in names or vertices == edges
    return is_all_listed and is_new and len(names) <= vertices <= 2 * len(names)
