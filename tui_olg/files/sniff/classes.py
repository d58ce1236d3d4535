"""Which column holds the classes, and which of its values are one class, or none."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from tui_olg.base.messages import Flag, Level, Message, Note
from tui_olg.base.text import listed, quoted
from tui_olg.files.cells import MISSING_MARKS, plain_number
from tui_olg.files.column import CLASS_NAMES, Kind, TableColumn
from tui_olg.files.options import Reading, join_list, split_list
from tui_olg.files.questions import Alternative, AmbiguousFile
from tui_olg.files.source import Source
from tui_olg.files.spelling import commonest_spellings
from tui_olg.files.table import Table
from tui_olg.graph.names import clean_name

MOST_OFFERED = 5
_UNLABELLED = re.compile(
    r"(?i)\?+|-+|—|\.|-99+|999999[89]|none|null|nan|missing|tbd|n/a"
    r"|unk(nown)?|un(labell?ed|assigned|classified|defined)"
)


def tidy_classes(
    source: Source, written: Sequence[str], reading: Reading, known: Collection[str] = ()
) -> tuple[list[str], list[Note]]:
    """Each class in one spelling, which is a `known` one's if it can be. No class is empty."""

    def key(name: str) -> str:
        return name if reading.exact_names else plain_number(name).casefold()

    unknown = {
        plain_number(clean_name(mark)).casefold() for mark in split_list(reading.unknown or "")
    }
    marks = () if reading.na == "name" else MISSING_MARKS.difference(known)
    counts = Counter(written)
    for name in list(counts):
        if not name or name in marks or plain_number(name).casefold() in unknown:
            del counts[name]
    spelling = commonest_spellings(counts, map(key, counts))
    sharing = Counter(map(key, known))
    meant = {key(name): name for name in known if sharing[key(name)] == 1}
    for name, usual in spelling.items():
        plain = usual if reading.exact_names else plain_number(usual)
        spelling[name] = name if name in known else meant.get(key(name), plain)
    if reading.unknown is None:
        _check_marks(source, {*spelling.values(), *known}, known, reading)
    notes = []
    if recased := [name for name in spelling if spelling[name] not in (name, plain_number(name))]:
        same = f"the class {quoted(recased[0])} is read as {quoted(spelling[recased[0]])}"
        notes.append(
            Note(f"{same}; ", Flag("exact_names"), " keeps them apart", level=Level.NOTICE)
        )
    return [spelling.get(name, "") for name in written], notes


def _check_marks(
    source: Source, classes: set[str], known: Collection[str], reading: Reading
) -> None:
    marks = {name for name in classes if _UNLABELLED.fullmatch(name)}
    if "+" in classes:
        marks.discard("-")
    # scikit-learn's -1 stands beside classes from 0. Beside 1 alone it is a class.
    negative = [name for name in classes - marks if name.startswith("-")]
    if len(classes) > 2 and list(map(plain_number, negative)) == ["-1"]:
        marks.update(negative)
    if doubtful := sorted(marks.difference(known, MISSING_MARKS if reading.na else ())):
        choices = [
            Alternative("it means no label", {"unknown": join_list(doubtful)}),
            Alternative("it is a class", {"unknown": ""}),
        ]
        raise AmbiguousFile(source.name, f"is {listed(doubtful)} a class?", choices)


def is_named_class(table: Table, column: TableColumn) -> bool:
    """`y` is a coordinate beside `x`, and Gephi's Label is a title: each row has its own."""
    return (
        column.key in CLASS_NAMES
        and column.repeats
        and not (column.key == "y" and "x" in table.keys)
    )


def could_be_classes(table: Table, columns: Sequence[TableColumn]) -> list[TableColumn]:
    """Those with values that repeat, the likeliest first."""

    def unlikeness(column: TableColumn) -> tuple[bool, bool, bool, int]:
        is_other = column.role is not None or "pred" in column.key
        return (
            len(column.counts) < 2,
            not is_named_class(table, column),
            is_other,
            len(column.counts),
        )

    fit = (column for column in columns if column.kind not in (Kind.NUMBER, Kind.TIME))
    return sorted((column for column in fit if column.repeats), key=unlikeness)


def class_column(
    table: Table, vertices: TableColumn, others: Sequence[TableColumn], option: str
) -> TableColumn | None:
    """The only one of `others`, or the only one named as a class."""
    if len(others) <= 1:
        return others[0] if others else None
    usual = [column for column in others if is_named_class(table, column)]
    fit = could_be_classes(table, others)
    if len(usual) == 1:
        # A cluster or a group may be a program's output, beside the classes that people gave.
        rivals = [column for column in fit if column.kind is Kind.TEXT and column not in usual]
        if usual[0].key in ("label", "class", "y", "target") or not rivals:
            return usual[0]
    choices = [
        Alternative(f"it is {column}", {option: table.option_for(vertices, column)})
        for column in (fit or others)[:MOST_OFFERED]
    ]
    question = (
        f"which column holds the classes, of {listed((column.title for column in others), 12)}?"
    )
    advice = Message("choose with ", Flag(option, placeholder="VERTEX,CLASS"))
    raise AmbiguousFile(
        table.source.name, question, choices, advice if len(others) > len(choices) else ""
    )
