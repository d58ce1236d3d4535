"""Cutting text into rows of cells, as a `Layout` says."""

import ast
import csv
import re
import warnings
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from tui_olg.base.progress import report
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Layout
from tui_olg.files.reading_options import SPACES
from tui_olg.files.tables.cells import SAMPLE
from tui_olg.graph.names import clean_name

LONGEST_LINE = 2**20
BLOCK = 2**20  # characters, split at once
COMMENT_MARKS = ("#", "%", "```")
EXCEL_DELIMITER = re.compile(r'"?sep=(.)"?(?=\n)', re.IGNORECASE)
REMARK = re.compile(r"[ \t]+#(?!\w).*")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_TAB_OR_QUOTED = re.compile(r'\t|("[^"]*")')
_HASH_LINE = re.compile(r"^[#%]\w.*", re.MULTILINE)
_LINE_WITH_HASH = re.compile(r"^(?![#%]).*[ \t]#.*", re.MULTILINE)
_QUOTED_OR_HASH = re.compile(r'"[^"]*"|(?<=\S)[ \t]+#')
_ATTRIBUTES = re.compile(r"""(?<=[ \t,;])("?)(\{(?:['"].*)?\})\1[ \t]*$""", re.MULTILINE)

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


class Row(NamedTuple):
    line: int
    cells: list[str]
    start: int  # in the text
    end: int  # where the next line starts
    has_quotes: bool = False

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]


def filled_width(cells: list[str]) -> int:
    """How many cells a row has, without the empty ones at its end."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def commonest(widths: Iterable[int]) -> int:
    """0 if there are none."""
    counts = Counter(widths)
    return max(counts, key=counts.__getitem__, default=0)


def split(line: str, delimiter: str) -> list[str]:
    return line.split() if delimiter == SPACES else line.rstrip("\n").split(delimiter)


def is_data(line: str) -> bool:
    """Whether it is neither blank nor a comment."""
    return bool(line.strip()) and not line.startswith(COMMENT_MARKS)


def first_lines(text: str) -> list[str]:
    """Those that are neither blank nor comments."""
    lines = (match[0] for match in re.finditer(r".+", text))
    return list(islice(filter(is_data, lines), SAMPLE))


def hash_lines(text: str) -> list[str]:
    """The lines that start like `#rain`."""
    last = max(text.rfind("#"), text.rfind("%"))
    return _HASH_LINE.findall(text, 0, _line_end(text, last)) if last >= 0 else []


def remarks(text: str, delimiter: str) -> dict[str, str]:
    """Each line like `a b # why` that is a whole row without its remark, and that row."""
    last = max(text.rfind(" #"), text.rfind("\t#")) if "#" in text else -1
    if last < 0:
        return {}

    def width(row: str) -> int:
        return filled_width(split(re.sub(r'"[^"]*"', "q", row), delimiter))

    plain = (line for line in first_lines(text) if not _LINE_WITH_HASH.match(line))
    usual = max(2, commonest(map(width, plain)))
    rows = {}
    for line in _LINE_WITH_HASH.findall(text, 0, _line_end(text, last)):
        for mark in _QUOTED_OR_HASH.finditer(line):
            is_hash, before = not mark[0].startswith('"'), line[: mark.start()]
            if is_hash and width(before) >= usual:
                rows[line] = before
                break
    return rows


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def prepared_text(source: Source, layout: Layout, vertices: Container[str] = ()) -> str:
    """The text without what the layout drops. A row that only looks like a comment is indented."""
    text = source.text(layout.encoding)
    if declared := EXCEL_DELIMITER.match(text):
        text = text[declared.end() :]  # its line stays, empty, to keep the numbering
    if layout.footer:
        text = "\n".join(text.rstrip().split("\n")[: -layout.footer])
    if layout.attributes:
        text = _with_weights_for_attributes(source, text)
    if layout.hash_names or vertices:
        text = _with_hash_names_indented(text, layout, vertices)
    if layout.remarks and (cut := remarks(text, layout.delimiter)):
        text = _LINE_WITH_HASH.sub(lambda line: cut.get(line[0], line[0]), text)
    return text


def _with_hash_names_indented(text: str, layout: Layout, vertices: Container[str]) -> str:
    """A line like `#rain,snow` is a row if it starts with a vertex, or is as wide as the rest."""
    marked = hash_lines(text)
    if not marked:
        return text

    def cells(line: str) -> list[str]:
        return split(REMARK.sub("", line), layout.delimiter)

    rows = {line for line in marked if cells(line)[0] in vertices}
    if layout.hash_names:
        widths = [len(cells(line)) for line in first_lines(text) + marked[:SAMPLE]]
        usual = commonest(width for width in widths if width > 1)
        rows.update(line for line in marked if len(cells(line)) == usual)
    return _HASH_LINE.sub(lambda line: f" {line[0]}" if line[0] in rows else line[0], text)


def has_attributes(text: str) -> bool:
    return "{" in text and bool(_ATTRIBUTES.search(text))


def _with_weights_for_attributes(source: Source, text: str) -> str:
    weight_in = cache(_weight_attribute)
    try:
        weighted = any(weight_in(match[2]) is not None for match in _ATTRIBUTES.finditer(text))
        missing = "1" if weighted else ""
        return _ATTRIBUTES.sub(lambda match: weight_in(match[2]) or missing, text)
    except SyntaxError as error:
        line = text.count("\n", 0, max(0, text.find(error.msg))) + 1
        raise source.error("the attributes in braces cannot be read", line=line) from None


def _weight_attribute(attributes: str) -> str | None:
    """The dict is parsed, never evaluated. numpy writes its numbers as np.float64(0.5)."""
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(attributes, mode="eval").body
    except (SyntaxError, RecursionError, MemoryError):
        node = None
    if not isinstance(node, ast.Dict):
        raise SyntaxError(attributes)
    for key, value in zip(node.keys, node.values, strict=True):
        if isinstance(key, ast.Constant) and str(key.value).lower() == "weight":
            written = ast.get_source_segment(attributes, value) or ""
            number = re.sub(r"^(?:np|numpy)\.\w+\((.*)\)$", r"\1", written).strip("'\"")
            # Whatever it is, it has to stay one cell, to be reported as a bad weight.
            return re.sub(r'[\s,;"]', "?", number) or "?"
    return None


def rows_in(
    source: Source, text: str, layout: Layout, whole: Container[str] = (), start: int = 0
) -> Iterator[Row]:
    """Those that hold something. A line that is in `whole` is one cell."""
    lines = enumerate(_LINE.finditer(text, start), text.count("\n", 0, start) + 1)
    for number, match in lines:
        line, end = match[0], match.end()
        if number % 50_000 == 0:
            report("reading", end / len(text))
        if whole and clean_name(line) in whole:
            cells = [line]
        elif layout.comments and line.startswith(COMMENT_MARKS):
            continue
        elif '"' not in line:
            cells = split(line, layout.delimiter)
        else:
            while not (cells := quoted_cells(text[match.start() : end], layout.delimiter)):
                # The cell runs on to the next line that holds a quote.
                closing = text.find('"', end, match.start() + LONGEST_LINE)
                if closing < 0:
                    raise source.error("a quote opens here and never closes", line=number)
                end = next(later.end() for _, later in lines if later.end() > closing)
        if any(map(str.strip, cells)):
            yield Row(number, cells, match.start(), end, '"' in line)


def quoted_cells(record: str, delimiter: str) -> list[str]:
    """The cells of a record, or none while a quote in it is open."""
    record = record.rstrip(" \n")
    if delimiter == SPACES:
        record = _TAB_OR_QUOTED.sub(lambda match: match[1] or " ", record).strip()
    # Across lines, stray quotes could swallow rows, so the rules are strict there.
    is_strict = "\n" in record
    reader = csv.reader([record, ""], delimiter=delimiter, skipinitialspace=True, strict=is_strict)
    try:
        cells = next(reader)
    except csv.Error:
        return []
    return cells if reader.line_num == 1 else []


def comment_above(text: str, row: Row, delimiter: str) -> Row:
    """The last comment before a row, as a row itself."""
    above = enumerate(text[: row.start].split("\n"), 1)
    comments = [(line, written) for line, written in above if written.startswith(COMMENT_MARKS)]
    line, comment = comments[-1] if comments else (0, "")
    cells = split(comment.strip().lstrip("#% "), delimiter)
    return Row(line, [cell.strip('" ') for cell in cells], row.start, row.start)


def plain_columns(body: str, layout: Layout, values_repeat: bool = False) -> list[list[str]]:
    """The columns, without going row by row, if the text is a plain rectangle. Otherwise none.

    Where `values_repeat`, as in a log, equal cells are one object, which takes far less memory.
    """
    columns: list[list[str]] = []
    start = 0
    while start < len(body):
        end = _line_end(body, start + BLOCK)
        block = _rectangle(body[start:end], layout)
        columns = columns or [[] for _ in block]
        if not block or len(block) != len(columns):
            return []
        for column, cells in zip(columns, block, strict=True):
            first_of: dict[str, str] = {}
            column += map(first_of.setdefault, cells, cells) if values_repeat else cells
        report("reading", end / len(body))
        start = end + 1
    return columns


def _rectangle(block: str, layout: Layout) -> list[list[str]]:
    gap, marks = layout.delimiter, COMMENT_MARKS if layout.comments else ()
    has_comments = any(mark[0] in block and f"\n{mark}" in block for mark in marks)
    if has_comments or block.startswith(marks):
        return []
    if '"' in block:
        if not _are_quotes_needless(block, gap):
            return []
        block = block.replace('"', "")
    # A NUL, which no text here holds, is put between the rows to check that all are equally long.
    cells = split(block.replace("\n", f"{gap}\0{gap}"), gap)
    count = block.count("\n") + 1
    stride, left_over = divmod(len(cells) + 1, count)  # a row's cells, and its NUL
    width = stride - 1
    if left_over or width < 1 or cells[width::stride].count("\0") != count - 1:
        return []
    columns = [cells[column::stride] for column in range(width)]
    may_have_blank_rows = gap != SPACES and not all(map(str.strip, columns[0]))
    return [] if may_have_blank_rows else columns


def _are_quotes_needless(block: str, gap: str) -> bool:
    """Whether each pair is round a whole cell that would be the same without, as R writes text."""
    if gap == SPACES:
        return False
    cells = gap + block.replace("\n", gap) + gap
    in_quotes = cells.split('"')[1::2]
    openings, closings = cells.count(f'{gap}"'), cells.count(f'"{gap}')
    return gap not in "".join(in_quotes) and openings == closings == len(in_quotes)


def read_rows(source: Source, layout: Layout) -> list[list[str]]:
    """Trimmed rows of any lengths, below the titles. They are shared: do not change them."""

    def cut() -> list[list[str]]:
        rows = rows_in(source, prepared_text(source, layout), layout)
        return [[cell.strip() for cell in row.cells] for row in rows]

    key = "rows", layout.delimiter, layout.encoding, layout.remarks
    return source.once(key, cut)[layout.titles :]
