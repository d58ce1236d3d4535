"""A sheet of questions, once its answers have been filled in, perhaps in a spreadsheet."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_DOWN, Context
from functools import cached_property

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Message, Part
from tui_olg.base.text import listed, quoted, suggestion
from tui_olg.files.bytes.source import LineError, Source
from tui_olg.files.bytes.workbook import is_workbook, read_sheet, sheet_names
from tui_olg.files.description import Layout
from tui_olg.files.questions import Rows, which
from tui_olg.files.reading_options import Reading, split_list
from tui_olg.files.tables.cells import plain_number
from tui_olg.files.tables.column import TableColumn
from tui_olg.files.tables.formulas import unguard
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.sniff import vertex_columns, vertex_table
from tui_olg.files.vertices.vertex_names import VertexNames

EXACT_NAME = "exact name"  # the column that holds each vertex as [007], which no spreadsheet alters
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DAY = re.compile(rf"(?i){_MONTH}[- ]?0?(\d\d?)|0?(\d\d?)[- ]{_MONTH}")
# What a spreadsheet may take for a number, a date or a truth value, and write differently.
FRAGILE = re.compile(
    rf"(?i)true|false|(?!0\Z|-?[1-9]\d{{0,10}}\Z)(?=.*\d)(?:[\W\d]|(?<=\d)[et]|[ap]m|{_MONTH})+"
)
_AS_EXCEL = Context(prec=15, rounding=ROUND_DOWN, traps=[])


def _value(text: str) -> str:
    """What a spreadsheet makes of a cell: `7` of `007`, and `1-sep` of `SEPT1`."""
    if day := _DAY.fullmatch(text.lower()):
        return f"{day[2] or day[3]}-{day[1] or day[4]}"
    if re.fullmatch(r"(?i)[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?", text):
        return f"{_AS_EXCEL.create_decimal(text).normalize():f}"
    return text.lower() if text.lower() in ("true", "false") else text


@dataclass
class _Names:
    """The vertices or the classes, as a spreadsheet may have rewritten them."""

    known: Collection[str]

    @cached_property
    def _rewritten(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in filter(FRAGILE.fullmatch, self.known):
            names[_value(name)].append(name)
        return names

    def meant_by(self, cell: str) -> list[str]:
        cell = cell if cell in self.known else unguard(cell)
        as_typed = self._if_known(cell)
        if not as_typed and cell.startswith("[") and cell.endswith("]"):
            return self._if_known(cell[1:-1])
        value = _value(cell)
        written = cell.lower().lstrip("0") if _DAY.fullmatch(cell) else cell.lower()
        if as_typed and value != written:
            return as_typed  # a spreadsheet would not have written it so
        if "E+" in cell and plain_number(cell) == cell:
            return as_typed  # it has lost digits
        alike = [*self._if_known(value), *self._rewritten.get(value, ())]
        return list(dict.fromkeys(as_typed + alike))

    def _if_known(self, name: str) -> list[str]:
        return [name] if name in self.known else []

    def complaint(self, cell: str, fit: Sequence[str]) -> str:
        """Empty unless a spreadsheet may be to blame."""
        if fit:
            cause = f"{quoted(cell)} may be {' or '.join(map(quoted, fit[:3]))}"
        elif self._rewritten and FRAGILE.fullmatch(cell):
            cause = f"{quoted(cell)} is unknown"
        else:
            return ""
        example = fit[-1] if fit else next(iter(self._rewritten.values()))[0]
        return (
            f"{cause}: a spreadsheet rewrites whatever looks like a number or a date\n"
            f"Write what is meant in brackets, as in [{example}]"
        )


@dataclass
class Sheet:
    """`asked` has the rows' vertices, and `others` each other filled column's title and cells."""

    answers: dict[str, str] = field(default_factory=dict)
    left_open: int = 0
    asked: list[str] = field(default_factory=list)
    others: list[tuple[str, list[str]]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def preview(self) -> Rows:
        return [("vertex", "label"), *self.answers.items()]


def read_sheet_of_answers(
    source: Source, reading: Reading, vertices: Collection[str], classes: Sequence[str]
) -> Sheet:
    """Every row of every tab is an answer, is empty, or is refused."""
    sheet, known, tabs = Sheet(), VertexNames.of(vertices, {}, reading), _tabs(source, reading)
    for tab in tabs:
        layout = Layout(encoding=reading.encoding, comments=False)
        try:
            table = vertex_table(tab, layout, known, split_list(reading.label_columns or ""))
            has_vertices = "vertex" in table.keys or any(map(known.count_in, table.filled))
            if len(tabs) > 1 and not (has_vertices and len(table.columns) > 1):
                sheet.notes.append(f"the tab {quoted(tab.sheet)} holds no questions")
            else:
                _add_rows(sheet, table, reading, known, classes)
        except LineError as error:
            where = f", tab {quoted(tab.sheet)}" if len(tabs) > 1 else ""
            raise LineError(error.file + where, error.line, error.cause) from None
    return sheet


def _tabs(source: Source, reading: Reading) -> list[Source]:
    if reading.label_sheet or is_workbook(source):
        names = [reading.label_sheet] if reading.label_sheet else sheet_names(source)
        return [read_sheet(source, name, "label_sheet") for name in names]
    try:
        source.text(reading.encoding)
    except InputError as error:  # advice to change --encoding would change the graph's too

        def own(part: Part) -> Part:
            is_encoding = isinstance(part, Flag) and part.name == "encoding"
            return Flag("answers_encoding", placeholder="NAME") if is_encoding else part

        raise InputError(*map(own, error.message.parts)) from None
    return [source]


def _columns(table: Table, reading: Reading, known: VertexNames) -> list[TableColumn]:
    """That of the vertices, and that of the answers. A sheet's other columns only inform."""
    if reading.label_columns:
        return table.chosen(reading.label_columns, "label_columns")
    named = [column for column in table.columns if column.key == "vertex"]
    naming = (named or vertex_columns(table, known) or table.columns)[0]
    present = table.headed_or_filled
    others = [column for column in present if column is not naming and column.heading != EXACT_NAME]
    headed = [column for column in others if column.key == "label"]
    others = headed or others or table.columns[1:2]
    if not others:
        raise table.error("no answers: a row needs a vertex and its label")
    if len(others) > 1:
        choices = {table.option_for(naming, column): f"it is {column}" for column in others}
        question = f"which column holds the answers, of {listed(each.title for each in others)}?"
        raise which(table.source, question, "label_columns", choices, "name that column label")
    return [naming, *others]


def _add_rows(
    sheet: Sheet, table: Table, reading: Reading, known: VertexNames, classes: Sequence[str]
) -> None:
    naming, classing = _columns(table, reading, known)
    table.refuse_uncalculated((naming, classing))
    vertices, labels = _Names(known.names), _Names(classes)
    is_row = classing.key != "label" and _classes_meant(classing.heading or "", labels)
    if is_row and not reading.label_columns:  # a mistyped first row must not pass for a header
        raise table.source.error(f"no vertex {quoted(naming.heading)} is being labelled", line=1)
    exact_columns = [column for column in table.columns if column.heading == EXACT_NAME]
    exact = exact_columns[0].names if exact_columns else [""] * len(table)
    unknown = {"", *split_list(reading.unknown or "")} - {*classes}
    sheet.others += ((column.title, column.names) for column in table.besides(naming, classing))
    sheet.notes += table.notes
    written = set(naming.names)
    for cell in (*naming.names, *exact):
        sheet.asked += vertices.meant_by(cell)
    for row, (name, cell) in enumerate(zip(naming.names, classing.names, strict=True)):
        if cell in unknown:
            sheet.left_open += 1
            continue
        found = vertices.meant_by(name) or vertices.meant_by(known.find([name])[0])
        if meant := exact[row][1:-1]:
            if not _may_stand_for(name, meant, found, known):
                both = f"{quoted(name)} is not its {EXACT_NAME}, {quoted(exact[row])}"
                advice = f"retype the vertex, or empty its {EXACT_NAME}"
                raise table.error(f"the vertex {both}; {advice}", row=row)
            found = [meant]
        elif name in found:  # a twin that has a row of its own was not rewritten
            found = [twin for twin in found if twin == name or twin not in written]
        if len(found) != 1:
            nearest = suggestion(name, list(known.names))
            cause = f"no vertex {quoted(name)} is being labelled{nearest}"
            raise table.error(vertices.complaint(name, found) or cause, row=row)
        fit = _classes_meant(cell, labels)
        if len(fit) != 1:
            raise table.error(_unknown_class(cell, fit, labels), row=row)
        if (first := sheet.answers.setdefault(found[0], fit[0])) != fit[0]:
            both = f"{quoted(first)} and {quoted(fit[0])}"
            raise table.error(f"{quoted(found[0])} has two answers, {both}; keep one", row=row)


def _may_stand_for(name: str, exact: str, found: list[str], known: VertexNames) -> bool:
    """Whether a cell is its row's exact name, or what a spreadsheet may have made of that."""
    if exact in found:
        return True
    if found or exact not in known.names or not FRAGILE.fullmatch(exact):
        return False
    # A number keeps some digit, while a truth value may be translated.
    return bool(re.search(r"\d", name)) or exact.lower() in ("true", "false")


def _unknown_class(cell: str, fit: list[str], labels: _Names) -> Message:
    if complaint := labels.complaint(cell, fit):
        return Message(f"the class {complaint}")
    classes = list(labels.known)
    nearest = suggestion(cell, classes) if len(classes) > 2 else ""
    return Message(
        f"there is no class {quoted(cell)}, only {listed(classes, 12)}{nearest}\n"
        "Correct it, empty it, or add the class with ",
        Flag("classes"),
        ". No answer was added",
    )


def _classes_meant(cell: str, classes: _Names) -> list[str]:
    """Typing adds a capital or a final stop, which leaves no doubt where one class fits."""
    typed = unguard(cell).casefold()
    alike = [name for name in classes.known if name.casefold() in (typed, typed.removesuffix("."))]
    return classes.meant_by(cell) or (alike if len(alike) == 1 else [])
