"""A sheet of questions, once its answers have been filled in."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from tui_olg.base.messages import Flag
from tui_olg.base.text import listed, quoted, suggestion
from tui_olg.files.description import Layout
from tui_olg.files.exports.writing import unguard
from tui_olg.files.labels import label_columns, table_classes
from tui_olg.files.options import Reading
from tui_olg.files.sniff.tables import find_sheet
from tui_olg.files.sniff.vertices import VertexNames, vertex_table
from tui_olg.files.source import Source


def read_answers(
    source: Source, reading: Reading, vertices: Collection[str], classes: Sequence[str]
) -> tuple[dict[str, str], int]:
    """Each answered vertex's class, and how many rows were left empty."""
    known = VertexNames.of(vertices, {}, reading)
    sheet = find_sheet(source, reading.label_sheet, "label|question|answer", "label_sheet")
    table = vertex_table(sheet, Layout(encoding=reading.encoding), known)
    if {"vertex", "label"} <= set(table.keys):  # the sheet's other columns only inform
        naming, classing = table.chosen("vertex,label", "label_columns")
    else:
        naming, classing = label_columns(table, reading, known)

    answers: dict[str, str] = {}
    labels, _ = table_classes(
        table, classing, replace(reading, unknown=reading.unknown or ""), classes
    )
    for row, (name, label) in enumerate(zip(known.find(naming.names), labels, strict=True)):
        vertex = name if name in vertices else unguard(name)
        label = _class_meant(label, classes)
        if not label:
            continue
        if vertex not in vertices:
            nearest = suggestion(vertex, list(vertices))
            raise table.error(f"no vertex {quoted(vertex)} is being labelled{nearest}", row=row)
        if label not in classes:
            raise table.error(
                f"there is no class {quoted(label)}, only {listed(classes, 12)}"
                f"{suggestion(label, classes) if len(classes) > 2 else ''}\n"
                "Correct it, or add the class with ",
                Flag("classes"),
                ". No answer was added",
                row=row,
            )
        if answers.setdefault(vertex, label) != label:
            both = f"{quoted(answers[vertex])} and {quoted(label)}"
            raise table.error(f"{quoted(vertex)} has two answers, {both}; keep one", row=row)
    return answers, labels.count("")


def _class_meant(label: str, classes: Sequence[str]) -> str:
    """A spreadsheet capitalises what is typed, which leaves no doubt where one class fits."""
    if label in classes:
        return label
    label = unguard(label)
    alike = [name for name in classes if name.casefold() == label.casefold()]
    return alike[0] if len(alike) == 1 else label
