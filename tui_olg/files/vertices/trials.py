"""Trial lists."""

from collections.abc import Mapping
from functools import partial
from itertools import pairwise

from tui_olg.base.messages import Level, Note, warning
from tui_olg.base.text import listed, quoted, suggestion
from tui_olg.files.advice import Misreading, Way, with_tried_advice
from tui_olg.files.lookalikes import lookalike_warnings
from tui_olg.files.options import Reading, join_list, split_list
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import are_times, counts_rows, whole_numbers
from tui_olg.files.tables.headings import kind_of
from tui_olg.files.tables.numbers import parse_numbers
from tui_olg.files.tables.table import Table
from tui_olg.files.vertices.class_column import class_column
from tui_olg.files.vertices.columns import CLASS_NAMES, VertexTable, read_vertex_table
from tui_olg.graph.names import sorted_names

Trials = tuple[list[tuple[str, str]], list[Note]]


def read_trial_list(
    source: Source,
    reading: Reading,
    known: Mapping[str, int],
    labels: Mapping[str, str],
    positive: str | None = None,
) -> Trials:
    """Each trial's vertex and class, and notes. A row without a class takes it from `labels`."""
    return with_tried_advice(partial(_trials, source, known, labels, positive), reading)


def _trials(
    source: Source,
    known: Mapping[str, int],
    labels: Mapping[str, str],
    positive: str | None,
    reading: Reading,
) -> Trials:
    chosen = split_list(reading.trial_columns or "")
    found = read_vertex_table(source, reading.encoding, known, chosen, True, has_comments=True)
    table, vertices, classes = found.table, found.vertices, set(labels.values())
    if not len(table):
        raise table.error("no trials: the file holds only a header")
    if chosen:
        position = table.find(chosen[1], "--trial-columns") if chosen[1:] else None
        if position == found.position:
            raise table.error("--trial-columns names one column twice")
    else:
        _refuse_step_numbers(found, classes)
        if len(table) == 1 and table.header is None and len(table.filled()) > 2:
            raise table.error("give one trial a row, as vertex,label")
        position = class_column(found, "choose with --trial-columns VERTEX,CLASS", "trial_columns")
        if position is not None and table.header and table.keys[position] not in CLASS_NAMES:
            read_from = table.describe(position)
            table.notes.append(Note(f"the trials' classes are read from {read_from}"))
    own = [""] * len(table) if position is None else found.classes(position, reading)
    if meaning := _meaning_of_signs(vertices, own, labels, positive):
        own = [meaning.get(label, label) for label in own]
        pairs = " and ".join(f"{sign} is {quoted(name)}" for sign, name in meaning.items())
        table.notes.append(Note(f"in the trials, {pairs}", level=Level.NOTICE))

    trials = []
    earlier: dict[str, str] = {}
    for row, (vertex, own_label) in enumerate(zip(vertices, own, strict=True)):
        if vertex not in known:
            nearest = suggestion(vertex, list(known))
            raise table.error(f"the graph has no vertex {quoted(vertex)}{nearest}", row)
        label = own_label or labels.get(vertex) or earlier.get(vertex)
        if not label:
            raise table.error(f"{quoted(vertex)} has no label; give one here or with --labels", row)
        earlier[vertex] = label
        trials.append((vertex, label))
    if len(earlier) <= 2 and min(len(trials), len(known)) >= 10 and set(earlier) <= {"0", "1"}:
        table.notes.append(warning("the trials are all of 0 and 1; list the vertices, not a mask"))
    if new := set(own) - classes - {""}:
        table.notes += lookalike_warnings(sorted(new | classes), "classes")
        if classes:
            added, there = listed(sorted_names(new)), listed(sorted_names(classes))
            table.notes.append(warning(f"the trials add {added} to the classes {there}"))
    return trials, table.notes + _order_warnings(table, {found.position, position})


def _refuse_step_numbers(found: VertexTable, classes: set[str]) -> None:
    """Stop where the vertex column counts rows or time, and another names only vertices."""
    table, taken = found.table, found.table.columns[found.position]
    title = table.title(found.position)
    counts = counts_rows(taken) or are_times(taken) or kind_of(title) == "time"
    if not counts or table.keys[found.position] in ("vertex", "node", "name"):
        return
    values = {at: set(table.names(at)) - {""} for at in table.filled() if at != found.position}
    for at, names in values.items():
        is_varied = len(names) > 2 and len(names) >= min(len(table) / 2, 10)
        is_class = names <= classes or table.keys[at] in CLASS_NAMES
        if is_class or not all(name in found.known for name in names):
            continue
        if (is_varied and not counts_rows(table.columns[at])) or kind_of(title) == "time":
            like_classes = [
                other
                for other, cells in values.items()
                if other != at and (cells <= classes or len(cells) <= max(2, len(table) / 2))
            ]
            like_classes.sort(key=lambda other: table.keys[other] not in CLASS_NAMES)
            way = Way({"trial_columns": join_list(map(table.title, [at, *like_classes[:1]]))})
            steps, vertices = table.describe(found.position), table.describe(at)
            cause = f"{steps} counts the steps, and the vertices seem to be in {vertices}"
            raise Misreading(table.error(cause), [way], "choose with --trial-columns VERTEX,CLASS")


def _meaning_of_signs(
    vertices: list[str], own: list[str], labels: Mapping[str, str], positive: str | None
) -> dict[str, str]:
    """The class that each way of writing ±1 stands for, where there are two others.

    +1 is `positive`, or else whichever class agrees better with `labels`, or else the second.
    """
    written, classes = sorted(set(own) - {""}), sorted_names(labels.values())
    signs = dict(zip(written, map(int, whole_numbers(written) or ()), strict=False))
    if len(classes) != 2 or not signs or not set(signs.values()) <= {-1, 1}:
        return {}
    if set(written) <= set(classes):
        return {}
    values = {classes[0]: -1, classes[1]: 1}
    rows = zip(vertices, own, strict=True)
    agreement = sum(
        signs.get(sign, 0) * values.get(labels.get(vertex, ""), 0) for vertex, sign in rows
    )
    minus, plus = classes[::-1] if values.get(positive or "", agreement) < 0 else classes
    return {sign: plus if value > 0 else minus for sign, value in signs.items()}


def _order_warnings(table: Table, used: set[int | None]) -> list[Note]:
    for at in table.filled():
        cells = table.names(at)
        if at in used or not (kind_of(table.title(at)) == "time" or are_times(cells)):
            continue
        numbers = parse_numbers(cells)
        is_iso = all(cell[:4].isdigit() and cell[4:5] == "-" for cell in cells)
        times = cells if is_iso else numbers.tolist()
        for row, (before, after) in enumerate(pairwise(times), 1):
            if after < before:
                cause = f"{table.describe(at)} goes back on line {table.line(row)}"
                return [warning(f"{cause}; the trials are played in the file's order")]
    return []
