"""Which column holds the classes, and which of its values are one class, or none."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from tui_olg.base.messages import Flag, Level, Message, ReadingNote
from tui_olg.base.text import listed, quoted
from tui_olg.files.bytes.source import Source
from tui_olg.files.questions import which
from tui_olg.files.reading_options import Reading, join_list, split_list
from tui_olg.files.tables.cells import MISSING_MARKS, plain_number
from tui_olg.files.tables.column import CLASS_NAMES, Kind, TableColumn
from tui_olg.files.tables.spelling import commonest_spellings, plain_letters
from tui_olg.files.tables.table import Table
from tui_olg.graph.names import clean_name

MOST_OFFERED = 5
_UNLABELLED = re.compile(
    r"(?i)\?+|-+|—|\.|-99+|999999[89]|none|null|nan|missing|tbd|n/a"
    r"|unk(nown)?|un(labell?ed|assigned|classified|defined)"
)


def tidy_classes(
    source: Source, written: Sequence[str], reading: Reading, known: Collection[str] = ()
) -> tuple[list[str], list[ReadingNote]]:
    """Each class in one spelling, which is a `known` one's if it can be. No class is empty."""

    def key(name: str) -> str:
        return name if reading.exact_names else plain_letters(plain_number(name))

    given = split_list(reading.unknown or "")
    unknown = {"", *(plain_number(clean_name(mark)).casefold() for mark in given)}
    counts = Counter(written)
    for name in list(counts):
        is_missing = name in MISSING_MARKS and name not in known and reading.na != "name"
        if is_missing or plain_number(name).casefold() in unknown:
            del counts[name]
    spelling = commonest_spellings(counts, map(key, counts))
    sharing = Counter(map(key, known))
    meant = {key(name): name for name in known if sharing[key(name)] == 1}
    for name, usual in spelling.items():
        plain = usual if reading.exact_names else plain_number(usual)
        spelling[name] = name if name in known else meant.get(key(name), plain)
    if reading.unknown is None and (marks := _doubtful_marks({*spelling.values()}, known)):
        meanings = {join_list(marks): "it means no label", "": "it is a class"}
        raise which(source, f"is {listed(marks)} a class?", "unknown", meanings)
    keys = set(map(key, counts))
    if not reading.exact_names and ({"1", "true"} <= keys or {"0", "false"} <= keys):
        question, apart = "the classes mix 1 and 0 with TRUE and FALSE", {True: "they all differ"}
        raise which(source, question, "exact_names", apart, "write each class in one way")
    notes = []
    if recased := [name for name in spelling if spelling[name] not in (name, plain_number(name))]:
        same = f"the class {quoted(recased[0])} is read as {quoted(spelling[recased[0]])}; "
        notes = [ReadingNote(same, Flag("exact_names"), " keeps them apart", level=Level.NOTICE)]
    return [spelling.get(name, "") for name in written], notes


def _doubtful_marks(classes: set[str], known: Collection[str]) -> list[str]:
    marks = {name for name in classes if _UNLABELLED.fullmatch(name)}
    # scikit-learn's -1 comes with classes from 0. Beside 1 alone it is a class.
    negative = [name for name in classes - marks if name.startswith("-")]
    if len(classes) > 2 and list(map(plain_number, negative)) == ["-1"]:
        marks.update(negative)
    if "+" in classes:
        marks.discard("-")
    return sorted(marks.difference(known, MISSING_MARKS))


def has_class_name(table: Table, column: TableColumn) -> bool:
    return column.key in CLASS_NAMES and not (column.key == "y" and "x" in table.keys)


def class_columns(table: Table, others: list[TableColumn]) -> list[TableColumn]:
    """The only one, or the only one named as a class; or else all that repeat, likeliest first."""

    def unlikeness(column: TableColumn) -> tuple[bool, bool, bool, int]:
        is_other, distinct = column.role is not None or "pred" in column.key, len(column.counts)
        return distinct < 2, not has_class_name(table, column), is_other, distinct

    if len(others) <= 1:
        return others
    fit = [each for each in others if each.kind not in (Kind.NUMBER, Kind.TIME) and each.repeats]
    usual = [column for column in fit if has_class_name(table, column)]
    # A cluster or a group may be a program's output, beside the classes that people gave.
    has_rivals = any(column.kind is Kind.TEXT and column not in usual for column in fit)
    if len(usual) == 1 and (usual[0].key in ("label", "class", "y", "target") or not has_rivals):
        return usual
    likeliest = sorted(fit, key=unlikeness)
    if len(likeliest) >= 2:
        return likeliest
    unlikely = [column for column in others if column not in fit]
    return (likeliest + unlikely)[:2]  # so that it is asked about


def only_reading(
    table: Table, readings: Sequence[Sequence[TableColumn]], option: str, doubt: str = ""
) -> Sequence[TableColumn]:
    """Each is a column of vertices, and any of classes. Ask if there are several, or a `doubt`."""
    if len(readings) == 1:
        doubt = doubt or _doubt_of_stand_in(table, readings[0][1:])
        if not doubt:
            return readings[0]
    choices = {}
    for columns in readings[:MOST_OFFERED]:
        also = f"the classes in {columns[1]}" if columns[1:] else "no column has classes"
        choices[table.option_for(*columns)] = f"the vertices are in {columns[0]}, and {also}"
    titles = listed((column.title for column in table.filled), 12)
    among = f", of {titles}" if table.layout.header else ""
    question = doubt or f"which columns hold the vertices and the classes{among}?"
    advice = Message("choose with ", Flag(option, placeholder="VERTEX,CLASS"))
    raise which(table.source, question, option, choices, advice)


def _doubt_of_stand_in(table: Table, classing: Sequence[TableColumn]) -> str:
    """A column that is headed as the classes and left empty does not make another one theirs."""
    if not classing or has_class_name(table, classing[0]):
        return ""
    empty = [each for each in table.columns if each.is_empty and has_class_name(table, each)]
    return f"{empty[0]} is empty; are the classes in {classing[0]}?" if empty else ""
