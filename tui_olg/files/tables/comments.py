"""Where # is not a comment at the start of a line, and where it is one further on."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from itertools import islice

from tui_olg.files.options import SPACES
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import SAMPLE, is_number
from tui_olg.files.tables.preamble import HeaderTest
from tui_olg.files.tables.reader import open_rows
from tui_olg.files.tables.rows import COMMENT_MARKS, filled_width
from tui_olg.graph.names import clean_name

_MARKED_NAME = re.compile(r"[#%]\w")
_MARKED_LINE = re.compile(r"^[#%]\w.*", re.MULTILINE)
_REMARK = re.compile(r"[ \t]+#(?!\w).*")
_QUOTED_OR_MARK = re.compile(r'"[^"]*"|(?<=\S)[ \t]+#')
_LINE_WITH_MARK = re.compile(r"^(?![#%]).*[ \t]#.*", re.MULTILINE)


def keep_hash_names(
    source: Source, text: str, delimiter: str | None, is_header: HeaderTest, sure: bool
) -> str:
    """An edge list with its rows like `#rain,#snow` indented, which keeps them from being comments.

    Unless the caller is `sure`, such names have to show in the second column or in every row.
    """
    if not any(mark in text and (text[0] == mark or f"\n{mark}" in text) for mark in "#%"):
        return text
    if not _MARKED_LINE.search(text, 0, max(text.rfind("#"), text.rfind("%")) + 2):
        return text
    opened = _MARKED_LINE.sub(r" \g<0>", text)
    reader = open_rows(source, opened, delimiter)
    rows = [reader.split(_REMARK.sub("", line)) for line in islice(_data_lines(opened), SAMPLE)]
    rows = [cells for cells in rows if len(cells) > 1 and not is_header(cells)]
    width = _usual([len(cells) for cells in rows])
    gap = "[ \t]" if reader.delimiter == SPACES else re.escape(reader.delimiter)
    in_second = re.search(rf'^ ?(?![#%]\W)(?:(?!{gap})[^"\n])++{gap}++ *[#%]\w', opened, re.M)
    in_every_row = len(rows) > 1 and all(_MARKED_NAME.match(cells[0].strip()) for cells in rows)
    if not (sure or in_second or in_every_row):
        return text

    def indent(line: re.Match[str]) -> str:
        cells = reader.split(_REMARK.sub("", line[0]))
        return f" {line[0]}" if len(cells) == width and not is_header(cells) else line[0]

    return _MARKED_LINE.sub(indent, text)


def keep_known_names(text: str, vertices: Container[str]) -> str:
    """A table of vertices, with the rows indented that start with one like `#rain`."""

    def indent(line: re.Match[str]) -> str:
        firsts = (re.split(gap, line[0], maxsplit=1)[0] for gap in ("[,;\t]", " "))
        return f" {line[0]}" if any(clean_name(name) in vertices for name in firsts) else line[0]

    return _MARKED_LINE.sub(indent, text) if "#" in text or "%" in text else text


def drop_trailing_comments(source: Source, text: str, delimiter: str | None) -> str:
    """The text without the `# first` of `a b # first`, where the row is whole without it."""
    end = text.find("\n", max(text.rfind(" #"), text.rfind("\t#")) + 1) if "#" in text else 0
    marked = list(_LINE_WITH_MARK.finditer(text, 0, end if end >= 0 else len(text)))
    if not marked:
        return text
    sample = list(islice(_data_lines(text), SAMPLE))
    uncommented = "\n".join(_REMARK.sub("", line) for line in sample)
    reader = open_rows(source, uncommented, delimiter)

    def cells(row: str) -> list[str]:
        return [cell.strip() for cell in reader.split(re.sub(r'"[^"]*"', "q", row))]

    plain = [cells(line) for line in sample if not _LINE_WITH_MARK.match(line)]
    width = max(2, _usual(list(map(filled_width, plain))))
    rows = {}
    for line in marked:
        starts = (mark.start() for mark in _QUOTED_OR_MARK.finditer(line[0]) if mark[0][0] != '"')
        if cut := next((at for at in starts if filled_width(cells(line[0][:at])) >= width), 0):
            rows[line[0]] = line[0][:cut]
    if reader.delimiter != SPACES:  # where `Track # 5` may be a name
        names = {name for row in plain for name in row} | {cells(line)[0] for line in sample}
        ends = [(cells(row)[-1], line[len(row) :]) for line, row in rows.items()]
        apart = sum(_stands_apart(cell, rest, names) for cell, rest in ends)
        if 2 * apart < len(rows):
            return text
    return _LINE_WITH_MARK.sub(lambda line: rows.get(line[0], line[0]), text) if rows else text


def _stands_apart(cell: str, comment: str, names: set[str]) -> bool:
    """Whether a row's last cell makes sense without what follows it."""
    if comment.startswith("\t") or not cell or is_number(cell):
        return True
    return cell in names and not re.match(r"\s*#\s*\d", comment)


def _data_lines(text: str) -> Iterator[str]:
    lines = (match[0] for match in re.finditer(r".+", text))
    return (line for line in lines if line.strip() and not line.startswith(COMMENT_MARKS))


def _usual(widths: list[int]) -> int:
    return Counter(widths).most_common(1)[0][0] if widths else 0
