"""Finding a recording's graph and features again, and reading them as they were read then."""

import os
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
from msgspec import ValidationError, convert

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, warning
from tui_olg.base.text import quoted
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Description, FeatureDescription
from tui_olg.files.graphs.bundled import FOLDER, graph_files, stem
from tui_olg.files.graphs.described_graph import GraphFile, read_described_graph
from tui_olg.files.graphs.graph_file import with_attribute_labels
from tui_olg.files.questions import asked_through
from tui_olg.files.reading_options import GRAPH_OPTIONS, Reading
from tui_olg.files.recordings import migrations
from tui_olg.files.recordings.recording import LABELLING, GraphStamp, Recording
from tui_olg.files.tables.column import PREDICTION_COLUMNS
from tui_olg.files.vertices.described_features import read_described_features
from tui_olg.files.vertices.labels import read_labels
from tui_olg.graph.features import Features
from tui_olg.graph.graph import Graph, Origin, build_graph, describe_size
from tui_olg.graph.names import clean_name
from tui_olg.session import loading
from tui_olg.session.dataset import Dataset
from tui_olg.session.request import Request

# Bounds on the search of a folder for a graph that has been renamed.
MOST_TRIED, BYTES_PER_EDGE = 30, 1000
ROW_OPTIONS = {"vertices_by", "name_column", "show"}
FEATURES = Flag("features", placeholder="FILE")


class RecordedFiles:
    """The files that the request names, and otherwise those that the recording does."""

    def __init__(self, request: Request, recording: Recording) -> None:
        self._request, self._name, self._header = request, recording.name, recording.header
        self._events = recording.events
        self._folder = Path(recording.name).resolve().parent
        stored = recording.header.reading
        try:  # the recording has the labels itself
            self._recorded = Reading.of({**migrations.options_in(stored), "label_attribute": None})
            self._description = convert(stored.get("description"), Description | None)
            self._features = convert(stored.get("feature_description"), FeatureDescription | None)
        except (InputError, ValidationError) as error:
            damaged = f"{self._name}, line 1: the recording's reading options are damaged: "
            cause = error.message if isinstance(error, InputError) else str(error)
            raise InputError(damaged, cause) from None
        self._reading = self._recorded.updated(request.flags)

    def _places(self, recorded: str | None) -> list[Path]:
        """The files that a recorded path may mean: the path itself, and its name in this folder."""
        paths = (self._folder / recorded, self._folder / Path(recorded).name) if recorded else ()
        return [path for path in dict.fromkeys(paths) if os.path.isfile(path)]  # noqa: PTH113 (never raises)

    def dataset(self, component: str) -> Dataset:
        """Without its features, which `check` adds."""
        request, header = self._request, self._header
        graph, read = (request.graph, self._read(request.graph)) if request.graph else self._find()
        # The vertices' rows only inform, so a recording opens without them if it must.
        asks_for_rows = bool(request.vertices or ROW_OPTIONS.intersection(request.flags))
        rows = request.vertices or next(map(str, self._places(header.vertex_rows)), None)
        flags = {**self._reading.non_default(), **request.flags}
        request = replace(request, graph=graph, vertices=rows, features=None, flags=flags)
        dataset = loading.load_dataset(
            request, component, header.labels, read, may_lack_rows=not asks_for_rows
        )
        if graph == "-" and header.graph.path:
            dataset.name = stem(Path(header.graph.path))
        return dataset

    def _find(self) -> tuple[str, GraphFile]:
        """Where the graph was, or beside the recording under any name, or else inside it."""
        stamp = self._header.graph
        bundled = stamp.bundled and str(FOLDER / f"{stamp.bundled}.edges")
        named = self._places(bundled or stamp.path)
        is_lost = not (named or stamp.links)
        for file in map(str, self._nearby(stamp) if is_lost else named):
            with suppress(InputError), asked_through(None):
                if (read := self._read(file)).graph.fingerprint == stamp.fingerprint:
                    return file, read
        if stamp.links:
            said = "has changed, so the recording's copy is used"
            notes = [warning(f"{path.name} {said}") for path in named[:1]]
            return "-", GraphFile(self._embedded_graph(stamp), notes)  # which is no file
        if named:  # for its error, or as the graph that has changed
            return str(named[0]), self._read(str(named[0]))
        lost = f"is not at {stamp.path}" if stamp.path else "was not a file"
        advice = "say where it is with ", Flag("graph", placeholder="FILE")
        raise InputError(f"{self._name}: its graph {lost}; ", *advice)

    def _nearby(self, stamp: GraphStamp) -> list[Path]:
        """The files beside the recording that may be its graph under another name."""
        largest = BYTES_PER_EDGE * (stamp.edges + stamp.vertices)
        small = [path for path in graph_files(self._folder) if path.stat().st_size <= largest]
        return small[:MOST_TRIED]

    def _embedded_graph(self, stamp: GraphStamp) -> Graph:
        names, links = stamp.names or [], stamp.links or []
        if not all(0 <= end < len(names) for link in links for end in link[:2]):
            raise InputError(f"{self._name}, line 1: the recording's graph is damaged")
        lower, upper, weights = map(np.array, zip(*links, strict=True))
        origin = Origin(stamp.path and str(self._folder / stamp.path))
        return replace(build_graph(names, lower, upper, weights), origin=origin)

    def _read(self, file: str) -> GraphFile:
        """As it was described. If that gives another graph, it is a new file, and read afresh."""
        source, origin = loading.open_graph(replace(self._request, graph=file))
        read = None if origin.bundled else self._read_as_recorded(source)
        if read and read.graph.fingerprint == self._header.graph.fingerprint:
            if self._reading.label_attribute:
                read = with_attribute_labels(source, read, self._reading)
            return loading.found_at(origin, read)
        reading = migrations.for_changed_file(self._header.reading, self._reading)
        read = loading.read_opened(source, origin, reading)
        self._check_encoding(source, read.graph)
        return read

    def _read_as_recorded(self, source: Source) -> GraphFile | None:
        """None if a flag changes how the graph is read, or the file no longer fits."""
        header, recorded = self._header, self._recorded
        # An encoding may be meant for another file, so the recorded one is tried first.
        reading = replace(self._reading, encoding=recorded.encoding)
        if any(getattr(reading, name) != getattr(recorded, name) for name in GRAPH_OPTIONS):
            return None
        with suppress(InputError):
            if self._description:
                return read_described_graph(source, self._description, reading)
            return migrations.undescribed_graph(source, header.reading, reading, header.graph)
        return None

    def _check_encoding(self, source: Source, graph: Graph) -> None:
        """Refuse a graph whose recorded names have come out garbled."""
        encodings = {"utf-8", self._reading.encoding or "utf-8", self._recorded.encoding or "utf-8"}
        for right, wrong in permutations(encodings, 2):
            for name in self._header.graph.names or ():
                garbled = clean_name(name.encode(right, "replace").decode(wrong, "replace"))
                if name not in graph.positions and garbled in graph.positions:
                    advice = "; it needs ", Flag("encoding", right)
                    raise source.error(f"{quoted(name)} is now read as {quoted(garbled)}", *advice)

    def sources(self, dataset: Dataset) -> list[Path]:
        """The files that it was made from. They are not read again, but they are still inputs."""
        if self._header.sources is None:
            outputs = self._request.files_written.values()
            return [path for path in outputs if self._holds_its_labels(path, dataset.whole)]
        later = (source for event in self._events for source in event.sources)
        return [path for each in (*self._header.sources, *later) for path in self._places(each)]

    def _holds_its_labels(self, path: Path, graph: Graph) -> bool:
        """For a recording that names no sources. An export of predictions holds the labels too."""
        if self._header.labels and path.is_file():
            with suppress(InputError), asked_through(None):
                table = read_labels(
                    Source.open(path), self._recorded, graph.positions, graph.origin.ids
                )
                is_export = Source.open(path).data.startswith(",".join(PREDICTION_COLUMNS).encode())
                return table.labels == self._header.labels and not is_export
        return False

    def check(self, dataset: Dataset) -> bool:
        """Add the features, and refuse files that have changed unless that is allowed.

        Returns whether a labelling goes on with changed ones.
        """
        request, name, header = self._request, self._name, self._header
        named_features = bool(request.features or dataset.whole_features)
        if not dataset.whole_features and (header.features or request.features):
            self._add_features(dataset)
        now, then = dataset.whole_features, header.features
        other_features = (now and now.fingerprint) != (then and then.fingerprint)
        other_graph = dataset.whole.fingerprint != header.graph.fingerprint
        if request.changed:
            return other_graph or other_features
        changed = Flag("changed", True)
        if other_graph:
            recorded = describe_size(header.graph.vertices, header.graph.edges)
            found = describe_size(len(dataset.whole), dataset.whole.edge_count)
            how = "; their names, edges or weights differ" if recorded == found else ""
            cause = f"recorded on a different graph ({recorded}) than {dataset.name} ({found}){how}"
            advice = "\nIf the graph has changed, add ", changed, " to go on with the same answers"
            raise InputError(f"{name}: {cause}", *(advice if header.kind == LABELLING else ()))
        if other_features and request.labelling:
            advice = "; ", changed, " goes on with these"
            raise InputError(f"{name}: it was begun with other ", Flag("features"), *advice)
        if other_features and not named_features:
            file = dataset.inputs[-1].name
            raise InputError(f"{name}: {file} has changed; to use it, name it with ", FEATURES)
        return False

    def _add_features(self, dataset: Dataset) -> None:
        request, stamp = self._request, self._header.features
        recorded = stamp.path if stamp else None
        if not (file := request.features or next(map(str, self._places(recorded)), None)):
            lost = f"are not at {recorded}" if recorded else "were not a file"
            raise InputError(
                f"{self._name}: its features {lost}; say where they are with ", FEATURES
            )
        if stamp and "features_by" not in request.flags:
            source, graph, read = loading.open_source(file, request), dataset.whole, None
            with suppress(InputError):
                if self._features:
                    read = read_described_features(source, self._features, graph)
                else:
                    read = migrations.undescribed_features(
                        source, self._header.reading, graph, stamp.fingerprint
                    )
            if read and Features(read.matrix).fingerprint == stamp.fingerprint:
                return loading.use_features(dataset, file, read)
        flags = self._reading.non_default()
        return loading.add_features(dataset, file, replace(request, flags=flags))
