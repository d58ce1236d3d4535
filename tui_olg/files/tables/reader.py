"""The one reader of tables."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from itertools import islice
from typing import NamedTuple

from tui_olg.base.messages import Note, warning
from tui_olg.base.text import counted
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import SAMPLE
from tui_olg.files.tables.delimiters import find_delimiter
from tui_olg.files.tables.preamble import HeaderTest, Top, find_top
from tui_olg.files.tables.rows import Row, RowReader, filled_width
from tui_olg.files.tables.table import Table, ragged

_EXCEL_DELIMITER = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


class _Body(NamedTuple):
    columns: list[list[str]]
    lines: Sequence[int]
    usual_width: int
    first_line_of_width: dict[int, int]


def open_rows(
    source: Source, text: str, delimiter: str | None, whole: Container[str] = ()
) -> RowReader:
    """Rows of any lengths, cut at `delimiter` or at the one that the text shows."""
    if declared := _EXCEL_DELIMITER.match(text):
        delimiter = delimiter or declared[1]
        text = text[declared.end() - 1 :]  # its line stays, empty, to keep the numbering
    return RowReader(source, text, delimiter or find_delimiter(source, text, whole), whole)


def read_table(
    source: Source,
    text: str,
    is_header: HeaderTest,
    *,
    delimiter: str | None = None,
    vertices: Container[str] = (),
    lone_names: bool = False,
) -> Table:
    """`is_header` knows the usual column names. With `lone_names`, a vertex may fill a line."""
    reader = open_rows(source, text, delimiter, vertices if lone_names else ())
    delimiter = reader.delimiter
    sample = list(islice(reader.rows(), SAMPLE))
    if not sample:
        raise source.error("the file is empty, apart from comments")
    top, notes = find_top(reader, sample, is_header, vertices)

    if plain := reader.plain_columns(top.body_start):
        body = _rectangle(*plain)
    else:
        body = _padded(source, list(reader.rows(top.body_start)), top)
    columns = body.columns
    columns += [[""] * len(body.lines) for _ in range(len(top.cells) - len(columns))]
    usual_width = max(body.usual_width, min(2, len(top.cells)))
    notes += _lost_row_warnings(reader, top, len(columns))
    return Table(
        source, delimiter, top, columns, body.lines, usual_width, body.first_line_of_width, notes
    )


def _rectangle(columns: list[list[str]], lines: Sequence[int]) -> _Body:
    last_filled = (line for line, cell in zip(lines, columns[-1], strict=True) if cell.strip())
    line = next(last_filled, None)
    return _Body(columns, lines, len(columns), {} if line is None else {len(columns): line})


def _padded(source: Source, rows: list[Row], top: Top) -> _Body:
    """Rows of any lengths, with the short ones filled out. A long one is an error."""
    first_line_of_width = {filled_width(row.cells): row.line for row in reversed(rows)}
    widths = Counter(len(row.cells) for row in rows) or Counter([len(top.cells)])
    usual_width = max(widths, key=lambda width: (widths[width], width == len(top.cells)))
    if usual_width == 1 and max(widths) > 1:
        usual_width = 2  # lone cells lack their partners, however many they are
    width = max(usual_width, len(top.cells))
    if too_wide := [(line, found) for found, line in first_line_of_width.items() if found > width]:
        raise ragged(source, *min(too_wide), f"the rest have {width}")
    padded = (row.cells + [""] * (width - len(row.cells)) for row in rows)
    columns = [list(column) for column in zip(*padded, strict=False)][:width]
    return _Body(columns, [row.line for row in rows], usual_width, first_line_of_width)


def _lost_row_warnings(reader: RowReader, top: Top, width: int) -> list[Note]:
    """A comment mark or a stray quote can hide rows without breaking any rule."""
    warnings = []
    like_rows = [
        line
        for line, comment in reader.comments.items()
        if re.match(r"[#%]\w", comment) and len(reader.split(comment)) == width and line != top.line
    ]
    if like_rows:
        warnings.append(
            warning(
                f"skipped {counted(len(like_rows), 'comment')} shaped like a row (line "
                f"{min(like_rows)}); a name that starts with # or % needs quotes, "
                "or --hash-names in an edge list"
            )
        )
    if reader.rows_in_quotes:
        warnings.append(
            warning(
                f"the quotes that open on line {min(reader.rows_in_quotes)} make one cell "
                "of lines shaped like rows; check for a stray quote"
            )
        )
    return warnings
