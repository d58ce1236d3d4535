"""Finding where a table starts, below any title and comments."""

from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass

from tui_olg.base.messages import Note
from tui_olg.base.text import counted, quoted
from tui_olg.files.tables.cells import all_different, all_numbers, counts_from, is_number
from tui_olg.files.tables.rows import Row, RowReader, filled_width
from tui_olg.graph.names import clean_name

MOST_TITLE_ROWS = 12
HeaderTest = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Top:
    """A table's first row, which may be its header."""

    line: int
    cells: list[str]
    body_start: int  # where the rows below it start in the text
    has_usual_names: bool
    is_surely_header: bool = False


def find_top(
    reader: RowReader, sample: list[Row], is_header: HeaderTest, vertices: Container[str]
) -> tuple[Top, list[Note]]:
    """The first row, and a note of any title skipped. A row with one of `vertices` is no title."""
    titles = _count_titles(sample, is_header, reader.has_lone_names)
    for count, row in enumerate(sample[:titles]):
        if clean_name(row.cells[0]) in vertices:
            titles = count
            break
    first, below = sample[titles], sample[titles + 1 :]
    notes = []
    if titles:
        title = quoted(" ".join(_filled(sample[0])))
        notes.append(
            Note(f"{counted(titles, 'row')} above line {first.line} skipped as a title: {title}")
        )

    usual = is_header(_names(first))
    if not usual and (commented := _commented_header(reader, first, is_header)):
        return commented, notes
    if not reader.has_lone_names and _lacks_corner(first, below, usual):
        return Top(first.line, ["", *first.cells], first.end, usual, is_surely_header=True), notes
    return Top(first.line, first.cells, first.end, usual), notes


def _count_titles(sample: list[Row], is_header: HeaderTest, lone_cells_are_data: bool) -> int:
    for count, row in enumerate(sample[:MOST_TITLE_ROWS]):
        if is_header(_names(row)) and _only_titles_above(sample, count):
            return count
    if lone_cells_are_data:
        return 0
    for count, row in enumerate(sample[:MOST_TITLE_ROWS]):
        is_lone = len(_filled(row)) == 1
        if not (is_lone or _is_prose_above_numbers(row, sample[count + 1 :])):
            return count
    return 0


def _only_titles_above(sample: list[Row], position: int) -> bool:
    """Whether the row at `position` starts the table, rather than being data with odd names."""
    if position == 0:
        return True
    header, rest = sample[position], sample[position + 1 :]
    below = {cell for row in rest if row.cells != header.cells for cell in _filled(row)}
    if not below or not below.isdisjoint(_filled(header)):
        return False
    full_rows = [row for row in sample[:position] if len(_filled(row)) == len(header.cells)]
    return all(below.isdisjoint(_filled(row)) for row in full_rows)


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
    """R's write.table gives the column of row names no cell in the header."""
    if len(row.cells) < 2 or _usual_width(below) != len(row.cells) + 1:
        return False
    if not any(filled_width(later.cells) > len(row.cells) for later in below):
        return False  # only a separator at the end of each row
    row_names = [later.cells[0] for later in below]
    if any(map(is_number, row.cells)) or not all_different(row_names):
        return False
    if has_usual_names or counts_from(0, row_names) or counts_from(1, row_names):
        return True
    return row.has_quotes and set(row.cells).isdisjoint(_all_cells(below))


def _commented_header(reader: RowReader, first: Row, is_header: HeaderTest) -> Top | None:
    """SNAP and STRING put the column names in the last comment above the data."""
    line = max((line for line in reader.comments if line < first.line), default=0)
    comment = reader.comments.get(line, "").lstrip("#% ")
    cells = [cell.strip('" ') for cell in reader.split(comment)]
    if len(cells) != len(first.cells) or not is_header(list(map(clean_name, cells))):
        return None
    return Top(line, cells, first.start, has_usual_names=True, is_surely_header=True)


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=widths.__getitem__, default=0)


def _names(row: Row) -> list[str]:
    return list(map(clean_name, row.cells))


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row.cells if cell.strip()]


def _all_cells(rows: list[Row]) -> set[str]:
    return {cell for row in rows for cell in row.cells}
