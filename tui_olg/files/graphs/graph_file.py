"""Reading a graph from a file that olg has not met: guess how, and then read it so."""

import math
from dataclasses import replace

from tui_olg.base.messages import Flag
from tui_olg.base.text import listed, quoted
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Description
from tui_olg.files.graphs.described_graph import GraphFile, VertexAttributes, read_described_graph
from tui_olg.files.graphs.formats.markup import attribute_text
from tui_olg.files.graphs.sniff.graph_description import describe_graph
from tui_olg.files.reading_options import Reading
from tui_olg.files.tables.sniff.class_names import has_class_name, tidy_classes
from tui_olg.files.tables.sniff.layout import find_sheet
from tui_olg.files.tables.table import read_table

USUAL_SHEETS = "edge|link|matrix|relation"


def read_graph_file(source: Source, reading: Reading) -> GraphFile:
    sheet = find_sheet(source, reading.sheet, USUAL_SHEETS, "sheet")
    description, notes = describe_graph(sheet, reading)
    file = read_described_graph(source, description, reading)
    file.notes.extend(notes)
    if reading.label_attribute is None:
        attributes, column = _like_classes(file.attributes), _log_classes(sheet, description)
        return replace(file, class_attributes=attributes, log_classes=column)
    return with_attribute_labels(source, file, reading)


def with_attribute_labels(source: Source, file: GraphFile, reading: Reading) -> GraphFile:
    """With the labels in the vertices' attribute that `reading` names."""
    wanted, keys = reading.label_attribute or "", _keys(file.attributes)
    in_any_case = {key.casefold(): key for key in keys}
    key = wanted if wanted in keys else in_any_case.get(wanted.casefold())
    if key is None:
        there = f"they have {listed(keys, 12)}" if keys else "they have none"
        raise source.error(Flag("label_attribute"), f": no vertex has {quoted(wanted)}; {there}")
    written = [attribute_text(data.get(key)) for data in file.attributes.values()]
    classes, notes = tidy_classes(source, written, reading)
    labels = {name: label for name, label in zip(file.attributes, classes, strict=True) if label}
    preview = [("vertex", "class"), *labels.items()] if labels else file.preview
    return replace(file, labels=labels, notes=[*file.notes, *notes], preview=preview)


def _keys(attributes: VertexAttributes) -> list[str]:
    return sorted({key for data in attributes.values() for key in data})


def _log_classes(sheet: Source, description: Description) -> str | None:
    """The heading of the classes, in an edge list that has times too."""
    if not (description.columns and description.layout.header) or description.is_array:
        return None
    table = read_table(sheet, description.layout)
    others = table.besides(*(table.columns[place] for place in description.columns))
    named = [column for column in others if has_class_name(table, column)]
    if named and any(column.is_time for column in others):
        return named[0].title
    return None


def _like_classes(attributes: VertexAttributes) -> list[str]:
    """The attributes whose values repeat as classes do."""
    most_classes = max(2, 2 * math.sqrt(len(attributes)))
    found = []
    for key in _keys(attributes):
        values = [data[key] for data in attributes.values() if key in data]
        texts = {attribute_text(value) for value in values if not isinstance(value, dict)} - {""}
        if 2 <= len(texts) <= most_classes:
            found.append(key)
    return found
