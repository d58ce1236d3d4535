"""Labels with no vertex column: one a line, a Pajek partition, or a numpy array."""

import re
from collections.abc import Collection

from tui_olg.base.text import counted, vertex_count
from tui_olg.files.numpy_files import is_numpy, load_array
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import all_numbers, is_integer, is_word, whole_numbers
from tui_olg.graph.names import clean_name, clean_names

_PARTITION = re.compile(r"(?i)\s*(?:(?:%|\*partition).*+\s*+)*+\*vertices[ \t]+([0-9]{1,9}).*\n")
_ONE_CELL = re.compile(r'\s*(?:"([^"]*)"|([^",;\t]*))[\s,;]*')


def read_label_list(source: Source, reading: Reading, known: Collection[str]) -> list[str] | None:
    """The labels in the file's order, or None if the file is a table."""
    if is_numpy(source):
        array = load_array(source, ("y", "labels", "label"))
        if (
            not array.size
            or array.shape[1:] not in ((), (1,))
            or not array.ndim
            or not hasattr(array, "ravel")
        ):
            raise source.error(f"labels are one number a vertex, not of shape {array.shape}")
        return _tidy([str(label) if label == label else "" for label in array.ravel().tolist()])
    text = source.lines_text(reading.encoding)
    if partition := _PARTITION.match(text):
        labels = re.sub(r"%.*", "", text[partition.end() :]).split()
        if len(labels) != int(partition[1]):
            declared = vertex_count(int(partition[1]))
            raise source.error(f"it declares {declared}, but has {counted(len(labels), 'label')}")
        return labels
    if reading.label_columns:
        return None

    labels = []
    for line in text.removesuffix("\n").split("\n"):
        if line.startswith(("#", "%", "```")):
            continue
        if not (cell := _ONE_CELL.fullmatch(line)):
            return None
        label = clean_name(cell[1] or cell[2] or "")
        if not cell[1] and " " in label and label.split()[0] in known:
            return None  # a vertex and its class, with a space between
        labels.append(label)
    filled = list(filter(None, labels))
    return _tidy(labels) if len(set(filled)) <= 0.8 * len(filled) else None


def _tidy(labels: list[str]) -> list[str]:
    """numpy.savetxt writes class 1 as 1.000000000000000000e+00."""
    filled = sorted(set(labels) - {"", "nan"})
    plain = dict(zip(filled, whole_numbers(filled) or filled, strict=True))
    return clean_names([plain.get(label, label) for label in labels])


def number_labels(source: Source, labels: list[str], numbers: Collection[str]) -> dict[str, str]:
    """Each vertex's label, where the count of the labels leaves no doubt which is whose."""
    if not all(map(is_integer, numbers)):
        raise source.error(
            "it has labels but no vertices, and the graph's vertices are not numbered; "
            "write a vertex and its class in each row"
        )
    order = sorted(numbers, key=int)
    first, last = int(order[0]), int(order[-1])
    spans = {len(order): order}
    if first in (0, 1) and last < 2 * len(labels):  # an edge list leaves out isolated vertices
        spans[last - first + 1] = list(map(str, range(first, last + 1)))

    while len(labels) > max(spans) and not labels[-1]:
        labels = labels[:-1]
    has_header = is_word(labels[0]) and labels.count(labels[0]) == 1
    if has_header and (len(labels) - 1 in spans or all_numbers(labels[1:])):
        labels = labels[1:]
    if len(labels) not in spans:
        raise source.error(
            f"it has {counted(len(labels), 'label')} and no vertices, but the graph has "
            f"{vertex_count(len(order))}, from {first} to {last}; give one line for each, "
            "or write a vertex and its class in each row"
        )
    return dict(zip(spans[len(labels)], labels, strict=True))
