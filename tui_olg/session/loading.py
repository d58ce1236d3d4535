"""Reading the graph that a request names, and the files that go with it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Level, ReadingNote, warning
from tui_olg.base.text import counted, listed, quoted
from tui_olg.files.bytes.source import STANDARD_INPUT, Source
from tui_olg.files.graphs.bundled import BUNDLED, FOLDER, companion, locate, stem
from tui_olg.files.graphs.described_graph import GraphFile, read_described_graph
from tui_olg.files.graphs.graph_file import read_graph_file
from tui_olg.files.questions import settled
from tui_olg.files.reading_options import Reading
from tui_olg.files.vertices.described_features import FeatureFile
from tui_olg.files.vertices.features import read_features
from tui_olg.files.vertices.labels import LabelFile, read_labels
from tui_olg.files.vertices.vertex_rows import VertexRows
from tui_olg.graph.features import Features
from tui_olg.graph.graph import Origin
from tui_olg.session.dataset import Dataset
from tui_olg.session.request import Request

Table = TypeVar("Table", LabelFile, VertexRows)


def open_source(given: str, request: Request) -> Source:
    if given != "-":
        return Source.open(Path(given))
    if request.piped is None:
        raise InputError("standard input cannot be read from here; name a file")
    return request.piped


def open_graph(request: Request) -> tuple[Source, Origin]:
    if request.graph in (None, "-"):
        return open_source("-", request), Origin()
    path, bundled = locate(str(request.graph))
    if bundled:
        return Source.open(path), Origin(bundled=path.stem)
    lasting = str(path.resolve()) if path.is_file() else None  # a pipe cannot be read again
    return Source.open(path), Origin(lasting)


def read_opened(source: Source, origin: Origin, reading: Reading) -> GraphFile:
    if not origin.bundled:
        notes: list[ReadingNote] = []
        read = settled(read_graph_file, source, reading, notes)
        return found_at(origin, replace(read, notes=[*notes, *read.notes]))
    # Options meant for the user's own files must not change it.
    graph = read_described_graph(source, BUNDLED, Reading()).graph
    return GraphFile(replace(graph, origin=replace(origin, reading=reading.non_default())), [])


def found_at(origin: Origin, read: GraphFile) -> GraphFile:
    graph = read.graph
    found = replace(graph.origin, path=origin.path, options=read.options)
    return replace(read, graph=replace(graph, origin=found))


def load_graph(request: Request, reading: Reading) -> GraphFile:
    """The graph file alone, marked with where it came from."""
    return read_opened(*open_graph(request), reading)


def table_reading(request: Request, dataset: Dataset) -> Reading:
    """Names that are one in the graph are one in its tables too."""
    merged = dataset.whole.origin.options.get("merge_names")
    return Reading.of({"merge_names": merged, **request.flags})


def _find_table(named: str | None, graph: Path | None, suffix: str) -> str | None:
    """The file that the user named, or else the one beside the graph."""
    beside = companion(graph, suffix) if graph and not named else None
    return str(beside) if beside else named


def load_dataset(
    request: Request,
    component: str,
    labels: dict[str, str] | None = None,
    read: GraphFile | None = None,
    may_lack_rows: bool = False,
) -> Dataset:
    """Read the graph, unless it is `read` already, with its labels, rows and features.

    `labels` stands in for a labels file left unnamed.
    """
    read = read or load_graph(request, Reading.of(request.flags))
    path, bundled = (None, False) if request.graph == "-" else locate(str(request.graph))
    name = stem(path) if path else STANDARD_INPUT
    dataset = Dataset(
        read.graph, component, name=name, notes=read.notes, inputs=[path] if path else []
    )
    dataset.note_reading(str(path or STANDARD_INPUT), read.options)
    reading = table_reading(request, dataset)

    label_table = _find_table(request.labels, path, ".labels")
    leaves_no_question = bundled and request.labelling  # a bundled graph has every label
    attribute_given = "label_attribute" in request.flags
    if request.labels and reading.label_attribute and attribute_given:
        raise InputError(
            "give the classes by ", Flag("labels"), " or by ", Flag("label_attribute"), ", not both"
        )
    if labels is not None and not (request.labels or attribute_given):
        dataset.labels = labels
    elif reading.label_attribute and not request.labels:
        dataset.labels = read.labels
        dataset.notes.append(
            ReadingNote(f"the attribute gives {counted(len(read.labels), 'label')}")
        )
    elif label_table and (request.labels or not leaves_no_question):
        table = _read_table(dataset, label_table, request, read_labels)
        dataset.labels, dataset.class_column = table.labels, table.column
        if request.labels or not bundled:
            dataset.notes += table.notes
    elif read.class_attributes and not request.labelling:
        found = listed(read.class_attributes)
        dataset.notes.append(
            ReadingNote("no labels; ", Flag("label_attribute"), f" can take them from {found}")
        )
    elif read.log_classes and path and not (request.trials or request.labelling):
        advice = Flag("trials", request.graph), f" plays its rows, with {quoted(read.log_classes)}"
        note = ReadingNote("no labels; ", *advice, " as the class", level=Level.NOTICE)
        dataset.notes.insert(0, note)  # the screen has room for only the first notices

    try:
        _add_vertex_rows(dataset, request, path, bundled)
    except InputError as error:
        if not may_lack_rows:
            raise
        dataset.notes.append(warning("the vertices' rows are not shown: ", error.message))
    if request.features:
        add_features(dataset, request.features, request)
    return dataset


def _add_vertex_rows(dataset: Dataset, request: Request, path: Path | None, bundled: bool) -> None:
    """`path` is the graph's."""
    if row_table := _find_table(request.vertices, path, ".vertices"):
        dataset.rows = _read_table(dataset, row_table, request, VertexRows)
        if request.vertices or not bundled:
            dataset.notes.append(dataset.rows.note)
        if request.vertices not in (None, "-"):  # one beside the graph is found by itself
            dataset.rows_path = Path(row_table)
    elif "name_column" in request.flags or "show" in request.flags:
        options = Flag("name_column"), " and ", Flag("show")
        advice = " choose columns of a table; add ", Flag("vertices", placeholder="FILE")
        raise InputError(*options, *advice)


def _read_table(dataset: Dataset, file: str, request: Request, read: Callable[..., Table]) -> Table:
    """A file about the vertices. Options for the user's own files do not change a bundled one."""
    source, reading = open_source(file, request), table_reading(request, dataset)
    dataset.inputs.append(Path(file))
    if bundled := Path(file).parent == FOLDER and file not in request.files_read.values():
        reading = Reading(
            unknown=reading.unknown, name_column=reading.name_column, show=reading.show
        )
    read = partial(read, known=dataset.whole.positions, ids=dataset.whole.origin.ids)
    table = settled(read, source, reading, dataset.notes)
    dataset.note_reading(source.name, {} if bundled else table.options)
    return table


def add_features(dataset: Dataset, file: str, request: Request) -> None:
    source, reading = open_source(file, request), table_reading(request, dataset)
    graph, labels, column = dataset.whole, dataset.labels, dataset.class_column
    read = partial(read_features, graph=graph, labels=labels, class_column=column)
    use_features(dataset, file, settled(read, source, reading, dataset.notes))


def use_features(dataset: Dataset, file: str, read: FeatureFile) -> None:
    path = Path(file)
    dataset.whole_features, dataset.feature_description = Features(read.matrix), read.description
    dataset.features_path = path if path.is_file() else None
    dataset.note_reading(file, read.options)
    dataset.notes += read.notes
    dataset.inputs.append(path)
