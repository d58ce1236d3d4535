"""The cells of a text file whose rows are about as wide as it is long, or wider."""

from itertools import islice

from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import is_number
from tui_olg.files.tables.preamble import MOST_TITLE_ROWS
from tui_olg.files.tables.reader import open_rows
from tui_olg.files.tables.rows import filled_width

SPARE_LINES = 100  # for titles and comments


def is_squat(source: Source) -> bool:
    """A quick test that spares a long edge list the rest: n rows of n cells take n² bytes."""
    return max(0, source.data.count(b"\n") - SPARE_LINES) ** 2 <= 4 * len(source.data)


def first_width(source: Source, reading: Reading) -> int:
    text = source.lines_text(reading.encoding, long_lines=True)
    rows = islice(open_rows(source, text, reading.separator).rows(), MOST_TITLE_ROWS)
    return max((len(row.cells) for row in rows), default=0)


def read_grid(source: Source, reading: Reading) -> list[list[str]]:
    """Trimmed cells, without any title or empty margin. Rows may differ in length."""
    text = source.lines_text(reading.encoding, long_lines=True)
    rows = open_rows(source, text, reading.separator).rows()
    grid = [[cell.strip() for cell in row.cells] for row in rows]
    titles = 0
    while titles < min(MOST_TITLE_ROWS, len(grid) - 1) and _is_title(grid[titles], grid[-1]):
        titles += 1
    grid = grid[titles:]
    if not grid:
        raise source.error("the file is empty, apart from comments")
    left = min(next(at for at, cell in enumerate(row) if cell) for row in grid)
    right = max(map(filled_width, grid))
    return [row[left:right] for row in grid]


def _is_title(row: list[str], last: list[str]) -> bool:
    filled = list(filter(None, row))
    if len(row) == 1 or (len(filled) == 1 and not is_number(filled[0])):
        return True
    return not is_number(filled[0]) and not 0 <= len(last) - len(row) <= 1
