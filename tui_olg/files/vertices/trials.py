"""Trial lists."""

from collections.abc import Mapping

from tui_olg.base.notes import Note
from tui_olg.base.text import quoted, suggestion
from tui_olg.files.lookalikes import lookalike_warnings
from tui_olg.files.reading import Reading
from tui_olg.files.source import Source
from tui_olg.files.vertices.columns import CLASS_NAMES, class_column, read_vertex_table


def read_trial_list(
    source: Source, reading: Reading, known: Mapping[str, int], labels: Mapping[str, str]
) -> tuple[list[tuple[str, str]], list[Note]]:
    """Each trial's vertex and class, and notes. A row without a class takes it from `labels`."""
    found = read_vertex_table(source, reading.encoding, known, lone_names=True)
    table = found.table
    if not len(table):
        raise table.error("no trials: the file holds only a header")
    position = class_column(found, "Give one trial a row, under the header vertex,label")
    own = [""] * len(table) if position is None else found.classes(position, reading)
    if position is not None and table.header and table.keys[position] not in CLASS_NAMES:
        table.notes.append(Note(f"the trials' classes are read from {table.describe(position)}"))

    trials = []
    earlier: dict[str, str] = {}
    for row, (vertex, own_label) in enumerate(zip(found.vertices, own, strict=True)):
        if vertex not in known:
            nearest = suggestion(vertex, list(known))
            raise table.error(f"the graph has no vertex {quoted(vertex)}{nearest}", row)
        label = own_label or labels.get(vertex) or earlier.get(vertex)
        if not label:
            raise table.error(f"{quoted(vertex)} has no label; give one here or with --labels", row)
        earlier[vertex] = label
        trials.append((vertex, label))
    if not set(own) <= {"", *labels.values()}:
        table.notes += lookalike_warnings(sorted({*own, *labels.values()}), "classes")
    return trials, table.notes
