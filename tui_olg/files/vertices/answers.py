"""A sheet of questions, once its answers have been filled in."""

from collections.abc import Collection, Sequence

from tui_olg.base.text import listed, quoted, suggestion
from tui_olg.files.exports.writing import unguard
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.vertices.class_column import class_column
from tui_olg.files.vertices.columns import read_vertex_table


def read_answers(
    source: Source, reading: Reading, vertices: Collection[str], classes: Sequence[str]
) -> tuple[dict[str, str], int]:
    """Each answered vertex's class, and how many rows were left empty."""
    found = read_vertex_table(source, reading.encoding, vertices)
    table = found.table
    if {"vertex", "label"} <= set(table.keys):  # the sheet's other columns only inform
        names, position = table.names(table.keys.index("vertex")), table.keys.index("label")
    elif (column := class_column(found, "Name the columns vertex and label")) is not None:
        names, position = found.vertices, column
    else:
        raise table.error("no answers: a row needs a vertex and its label")

    answers: dict[str, str] = {}
    labels = found.classes(position, reading)
    for row, (name, label) in enumerate(zip(names, labels, strict=True)):
        vertex = name if name in vertices else unguard(name)
        label = _class_meant(label, classes)
        if not label:
            continue
        if vertex not in vertices:
            nearest = suggestion(vertex, list(vertices))
            raise table.error(f"no vertex {quoted(vertex)} is being labelled{nearest}", row)
        if label not in classes:
            raise table.error(
                f"there is no class {quoted(label)}, only {listed(classes, 12)}"
                f"{suggestion(label, classes) if len(classes) > 2 else ''}\n"
                "Correct it, or add the class with --classes. No answer was added",
                row,
            )
        if answers.setdefault(vertex, label) != label:
            both = f"{quoted(answers[vertex])} and {quoted(label)}"
            raise table.error(f"{quoted(vertex)} has two answers, {both}; keep one", row)
    return answers, labels.count("")


def _class_meant(label: str, classes: Sequence[str]) -> str:
    """A spreadsheet capitalises what is typed, which leaves no doubt where one class fits."""
    if label in classes:
        return label
    label = unguard(label)
    alike = [name for name in classes if name.casefold() == label.casefold()]
    return alike[0] if len(alike) == 1 else label
