"""The sheets of an .xlsx workbook as tables of text, through openpyxl."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tui_olg.base.messages import Flag
from tui_olg.base.text import listed, quoted
from tui_olg.files.bytes.source import Source

MOST_ROWS, MOST_CELLS = 2**20, 50_000_000  # a sheet can name one far cell, and so declare billions
_CONTROL_CHARACTER = re.compile(rb"_x00(0[1-9A-F]|1[0-9A-F])_")  # as Excel writes one
_FORMULA_END = re.compile(rb"</(?:[\w.-]+:)?f>")  # some programs give every tag a prefix


def is_workbook(source: Source) -> bool:
    return "xl/workbook.xml" in source.members


def sheet_names(source: Source) -> list[str]:
    """The sheets that are visible and hold something."""

    def names() -> list[str]:
        shown = (sheet for sheet in _sheets(source) if sheet.sheet_state == "visible")
        return [sheet.title for sheet in shown if any(_rows(source, sheet))]

    return source.parsed("a workbook", names)


def read_sheet(source: Source, wanted: str, option: str = "sheet") -> Source:
    """The sheet with this name, or at this position from 1."""

    def unescaped() -> Source:
        sheet = stored_sheet(source, wanted, option)
        data = _CONTROL_CHARACTER.sub(lambda code: bytes([int(code[1], 16)]), sheet.data)
        return replace(sheet, data=data)

    return source.once(("sheet", wanted), unescaped)


def stored_sheet(source: Source, wanted: str, option: str = "sheet") -> Source:
    """Row n becomes line n. All text is quoted, so none passes for a separator or a comment."""
    if not is_workbook(source):
        raise source.error(Flag(option), " is for .xlsx workbooks, and this file is not one")

    def convert() -> Source:
        sheets = _sheets(source)
        places = {str(at + 1): at for at in range(len(sheets))}
        places |= {sheet.title.casefold(): at for at, sheet in enumerate(sheets)}
        if (place := places.get(wanted.casefold())) is None:
            there = listed((sheet.title for sheet in sheets), 12)
            cause = f": there is no sheet {quoted(wanted)}; they are {there}"
            raise source.error(Flag(option), cause)
        rows = list(_rows(source, sheets[place]))
        width, text = max(map(len, rows), default=0), io.StringIO()
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        for row in rows:
            padding = [""] * (width - len(row)) if row else []  # an empty row is a blank line
            writer.writerow(row + padding)
        data, gaps = text.getvalue().encode(), _uncalculated(source, place)
        return Source(source.name, data, sheet=sheets[place].title, uncalculated=gaps)

    return source.parsed("a workbook", convert, wanted)


def _sheets(source: Source, values: bool = True) -> list[Any]:
    def load() -> list[Any]:
        import openpyxl

        sheets: Any = openpyxl.load_workbook(
            io.BytesIO(source.data), read_only=True, data_only=values
        )
        for sheet in sheets.worksheets:
            sheet.reset_dimensions()  # some programs state them wrongly
        return list(sheets.worksheets)

    return source.once(("sheets", values), load)


def _rows(source: Source, sheet: Any) -> Iterator[list[object]]:
    """Each row without the empty cells at its end."""
    width = 0
    for count, row in enumerate(sheet.iter_rows(values_only=True), 1):
        width = max(width, len(row))
        if count > MOST_ROWS or count * width > MOST_CELLS:
            limits = f"{MOST_ROWS:,} rows or {MOST_CELLS:,} cells"
            raise source.error(f"the sheet spans more than the limit of {limits}")
        filled = max((at + 1 for at, cell in enumerate(row) if cell is not None), default=0)
        yield [_plain(cell) for cell in row[:filled]]


def _plain(cell: object) -> object:
    """A spreadsheet holds every number as a double, though it shows 7.0 as 7."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return int(cell)
    return "" if cell is None else cell


def _uncalculated(source: Source, place: int) -> dict[int, int]:
    """Programs that write workbooks give a formula no value, or 0, and ask for a calculation."""
    archive = zipfile.ZipFile(io.BytesIO(source.data))
    parts = (name for name in source.members if name.startswith("xl/worksheets/"))
    if not any(_FORMULA_END.search(archive.read(name)) for name in parts):
        return {}
    stand_ins = (None, 0) if b"fullCalcOnLoad" in archive.read("xl/workbook.xml") else (None,)
    lines: dict[int, int] = {}
    formulas = _sheets(source, values=False)[place].iter_rows()
    values = _sheets(source, values=True)[place].iter_rows()
    for line, rows in enumerate(zip(formulas, values, strict=True), 1):
        for column, (formula, value) in enumerate(zip(*rows, strict=True)):
            if formula.data_type == "f" and value.value in stand_ins and value.data_type == "n":
                lines.setdefault(column, line)
    return lines
