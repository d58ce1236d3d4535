"""A sheet of an .xlsx workbook as a table of text, through openpyxl."""

import csv
import io
import re
import warnings
from collections.abc import Iterable
from typing import Any

from tui_olg.base.messages import Note, warning
from tui_olg.base.progress import interruptibly
from tui_olg.base.text import listed, quoted
from tui_olg.files.source import Source

MOST_CELLS = 50_000_000  # a sheet can name one far cell, and so declare billions


def sheet_as_text(
    source: Source, wanted: str | None, usual: str, option: str | None = None
) -> tuple[Source, list[Note]]:
    """The `wanted` sheet, or the one whose name matches `usual`, or else the first with a warning.

    Any other kind of file is returned as it is.
    """
    if "xl/workbook.xml" not in source.members:
        if wanted is not None:
            raise source.error(f"{option} is for .xlsx workbooks, and this file is not one")
        return source, []

    def convert() -> tuple[Source, list[Note]]:
        import openpyxl

        try:
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(io.BytesIO(source.data), True, data_only=True)
                sheet, notes = _choose(source, book.worksheets, wanted, usual, option)
                text = _csv(source, sheet.iter_rows(values_only=True))
        except Exception as error:  # its parser raises whatever the bad input runs into
            raise source.unreadable("a workbook", error) from None
        return Source(source.name, text.encode(), sheet=sheet.title), notes

    return interruptibly("reading", convert)


def _choose(
    source: Source, sheets: list[Any], wanted: str | None, usual: str, option: str | None
) -> tuple[Any, list[Note]]:
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state them wrongly
    if wanted is not None:
        by_name = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
        by_name |= {sheet.title.casefold(): sheet for sheet in sheets}
        if wanted.casefold() not in by_name:
            there = listed((sheet.title for sheet in sheets), 12)
            raise source.error(f"{option}: there is no sheet {quoted(wanted)}; they are {there}")
        return by_name[wanted.casefold()], []
    shown = [sheet for sheet in sheets if sheet.sheet_state == "visible" and any(sheet.values)]
    if not shown:
        raise source.error("the workbook is empty")
    first, *others = [sheet for sheet in shown if re.search(usual, sheet.title, re.I)] or shown
    if not others:
        return first, []
    choice = f"{option} chooses another" if option else "put the right one first"
    unread = listed(sheet.title for sheet in others)
    return first, [warning(f"read the sheet {quoted(first.title)}, and not {unread}; {choice}")]


def _csv(source: Source, rows: Iterable[tuple[object, ...]]) -> str:
    """Row n becomes line n. All text is quoted, so none passes for a separator or a comment."""
    table, width = [], 0
    for row in rows:
        filled = max((at + 1 for at, cell in enumerate(row) if cell is not None), default=0)
        table.append([_plain(cell) for cell in row[:filled]])
        width = max(width, filled)
        if len(table) * max(width, len(row), 40) > MOST_CELLS:
            raise source.error(f"the sheet spans more than the limit of {MOST_CELLS:,} cells")
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(row and row + [""] * (width - len(row)) for row in table)
    return text.getvalue()


def _plain(cell: object) -> object:
    """A spreadsheet holds every number as a double, though it shows 7.0 as 7."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return int(cell)
    return "" if cell is None else cell
