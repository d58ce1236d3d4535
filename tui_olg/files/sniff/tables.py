"""Where a table is: its sheet, its separator, its first row, and whether that is a header."""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from itertools import islice

from tui_olg.base.text import listed, quoted
from tui_olg.files.cells import SAMPLE, all_numbers, counts_from, is_number, is_word, present
from tui_olg.files.column import words_of
from tui_olg.files.description import Layout
from tui_olg.files.options import SPACES
from tui_olg.files.questions import Alternative, AmbiguousFile
from tui_olg.files.rows import (
    COMMENT_MARKS,
    EXCEL_DELIMITER,
    REMARK,
    Row,
    RowReader,
    commonest,
    filled_width,
    first_lines,
    prepared_text,
    remarks,
    split,
)
from tui_olg.files.source import Source
from tui_olg.files.workbook import is_workbook, read_sheet, sheet_names
from tui_olg.graph.names import clean_name, clean_names

HeaderTest = Callable[[list[str]], bool]
MOST_TITLE_ROWS = 12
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
    sheets = [Alternative(f"it is {quoted(name)}", {option: name}) for name in names if option]
    advice = "" if option else "save that one as CSV"
    raise AmbiguousFile(source.name, f"which sheet is meant, of {listed(names)}?", sheets, advice)


def find_syntax(
    source: Source, layout: Layout, delimiter: str | None, whole: Container[str] = ()
) -> Layout:
    """`layout` with its separator, and with `remarks` only if it has some."""
    text = source.text(layout.encoding)
    if declared := EXCEL_DELIMITER.match(text):
        delimiter = delimiter or declared[1]
    if source.sheet:
        delimiter = ","
    text = prepared_text(source, replace(layout, remarks=False))
    delimiter = delimiter or find_delimiter(source, text, whole)
    has_remarks = layout.remarks and _has_remarks(text, delimiter)
    return replace(layout, delimiter=delimiter, remarks=has_remarks)


def find_delimiter(source: Source, text: str, whole: Container[str] = ()) -> str:
    """Tab, semicolon, comma or |, if most lines hold one outside quotes, and otherwise spaces."""
    rows = (match[0] for match in _COMMENT_OR_ROW.finditer(text))
    data = (row for row in rows if row.strip() and not row.startswith(COMMENT_MARKS))
    sample = [
        REMARK.sub("", re.sub(_QUOTED_CELL, "q", row)).strip(" ")
        for row in list(islice(data, SAMPLE)) or re.findall(r"(?m)^[#%]\w.*", text)[:SAMPLE]
        if clean_name(row) not in whole
    ]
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


def separator_question(source: Source, cause: str, advice: str = "") -> AmbiguousFile:
    names = ("comma", "space", "semicolon", "tab")
    choices = [Alternative(f"{name}s separate the names", {"delimiter": name}) for name in names]
    return AmbiguousFile(source.name, cause, choices, advice)


def _has_two_tuples(line: str, mark: str = ",") -> bool:
    """Whether a line starts like `0,0 0,1`."""
    words = line.split()
    if len(words) < 2 or words[0].endswith(mark):
        return False
    first, second = (word.strip(mark).count(mark) for word in words[:2])
    return first == second > 0


def _has_remarks(text: str, delimiter: str) -> bool:
    """Unless spaces separate the cells, `Track # 5` may be a name."""
    rows = remarks(text, delimiter)
    if not rows or delimiter == SPACES:
        return bool(rows)
    cut = {line: [cell.strip() for cell in split(line, delimiter)] for line in first_lines(text)}
    names = {name for line in cut for name in cut[line][: 1 if line in rows else None]}

    def stands_apart(row: str, remark: str) -> bool:
        last = split(row, delimiter)[-1].strip()
        if remark.startswith("\t") or not last or is_number(last):
            return True
        return last in names and not re.match(r"\s*#\s*\d", remark)

    return 2 * sum(stands_apart(row, line[len(row) :]) for line, row in rows.items()) >= len(rows)


def find_top(
    source: Source,
    layout: Layout,
    is_usual: HeaderTest,
    vertices: Container[str] = (),
    lone_names: bool = False,
) -> Layout:
    """`layout` with its titles counted. It has a `header` if the file leaves no doubt of one."""
    text = prepared_text(source, layout, vertices)
    reader = RowReader(source, text, layout, vertices if lone_names else ())
    sample = list(islice(reader.rows(), SAMPLE))
    if not sample:
        raise source.error("the file is empty, apart from comments")
    titles = _count_titles(sample, is_usual, lone_names)
    titles = next((at for at in range(titles) if sample[at].filled[0] in vertices), titles)
    first, below = sample[titles], sample[titles + 1 :]
    usual, comment = is_usual(clean_names(first.cells)), reader.comment_above(first).cells
    in_comment = not usual and len(comment) == len(first.cells) and is_usual(clean_names(comment))
    lacks_corner = not (in_comment or lone_names) and _lacks_corner(first, below, usual)
    return replace(
        layout,
        titles=titles,
        header=in_comment or lacks_corner,
        header_in_comment=in_comment,
        header_lacks_corner=lacks_corner,
    )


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
        and all(filled_width(later.cells) != filled_width(row.cells) for later in below)
        and all(len(later.cells) != len(row.cells) for later in below)
        and not _lacks_corner(row, below, has_usual_names=False)
    )


def _lacks_corner(row: Row, below: list[Row], has_usual_names: bool) -> bool:
    width = len(row.cells)
    if width < 2 or commonest(len(later.cells) for later in below) != width + 1:
        return False
    if not any(filled_width(later.cells) > width for later in below):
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
    if len(top) > 1 and not top[0] and all(top[1:]):  # the corner above the rows' names
        is_names = counts_from(0, top[1:]) or not any(map(is_number, top))
        return is_names and len(set(present(below[0]))) == len(below[0][:SAMPLE])
    if len(top) > 1 and counts_from(0, top):  # pandas numbers the columns that have no names
        return len(top) > 3 or not any(map(is_number, present(below[0]) + present(below[1])))
    pairs = enumerate(zip(top, below, strict=False))
    over_numbers = {at for at, (name, cells) in pairs if is_word(name) and all_numbers(cells)}
    return bool(over_numbers) and (over_numbers >= set(naming) or not any(map(is_number, top)))
