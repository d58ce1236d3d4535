"""A graph as it was opened: the part in use, its labels, and notes on how it was read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.messages import WARNING_PREFIX, Flag, Level, ReadingNote
from tui_olg.base.text import counted, vertex_count
from tui_olg.files.bytes.recognition import is_recording_file
from tui_olg.files.description import FeatureDescription
from tui_olg.files.graphs.bundled import FOLDER
from tui_olg.files.recordings.recording import RUN, FeatureStamp, GraphStamp, Kind
from tui_olg.files.vertices.vertex_rows import VertexRows
from tui_olg.graph.edits import NO_EDITS, Edits
from tui_olg.graph.features import Features
from tui_olg.graph.graph import Graph, describe_size
from tui_olg.graph.layout import layout
from tui_olg.graph.regions import RegionTree
from tui_olg.learning.structure import Structure

MOST_EMBEDDED = 10_000  # vertices and edges, up to which a run's recording holds its graph


@dataclass
class Dataset:
    """`whole` is the file's graph and `graph` the component in use. `labels` is by name.

    `inputs` are the files that it was read from. With `edits`, both graphs have the changed edges,
    while `labels` stays as it was read.
    """

    whole: Graph
    component: str = "largest"
    labels: dict[str, str] = field(default_factory=dict)
    name: str = "graph"
    notes: list[ReadingNote] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)
    readings: dict[str, dict[str, Any]] = field(default_factory=dict)  # options, by file
    class_column: str = ""  # the title of the column that gave the labels
    rows: VertexRows | None = None
    rows_path: Path | None = None
    whole_features: Features | None = None
    features_path: Path | None = None
    feature_description: FeatureDescription | None = None
    edits: Edits = NO_EDITS
    graph: Graph = field(init=False)
    _source: Dataset | None = None

    def __post_init__(self) -> None:
        count = self.whole.component_count
        rank = int(self.component) if self.component.isdecimal() else 1
        if rank > count:
            components = counted(count, "component")
            raise InputError(Flag("component", rank), f": the graph has only {components}")
        kept = (self.whole.components == rank - 1) | (self.component == "all")
        self.graph = self.whole.subgraph(np.flatnonzero(kept))
        if not self.graph.edge_count:
            raise InputError(Flag("component", rank), ": that is a single vertex, with no edges")
        which = "the largest" if rank == 1 else f"number {rank}"
        size = f"{vertex_count(len(self.graph))} and {counted(self.graph.edge_count, 'edge')}"
        part = f"{'all' if self.component == 'all' else which} with {size}"
        self._part_note = ReadingNote(f"{count:,} components, using {part}", level=Level.NOTICE)
        if count > 1:
            self.notes.append(self._part_note)

    def note_reading(self, file: str, options: Mapping[str, Any]) -> None:
        """Keep the options that would read a file again with nothing to guess."""
        if options:
            self.readings.setdefault(file, {}).update(options)

    def reading_json(self, later: Iterable[ReadingNote] = ()) -> dict[str, Any]:
        """What every JSON report says of the files. `later` notes came from the work on them."""
        warnings = (note for note in (*self.notes, *later) if note.level is Level.WARNING)
        texts = [note.removeprefix(WARNING_PREFIX) for note in warnings]
        return {"reading": self.readings, "warnings": texts}

    def in_use(self, labels: Mapping[str, str]) -> dict[int, str]:
        """Those of these labels that lie in the component in use, by position."""
        if not labels:
            return {}  # without indexing a large graph's names
        positions = self.graph.positions
        return {positions[name]: label for name, label in labels.items() if name in positions}

    @property
    def unedited(self) -> Dataset:
        return self._source or self

    @property
    def relabelled(self) -> dict[int, str]:
        """The labels that the edits give, by position."""
        return self.in_use(dict(self.edits.relabel))

    @property
    def edited_labels(self) -> dict[str, str]:
        return self.labels | dict(self.edits.relabel) if self.edits.relabel else self.labels

    def edited(self, edits: Edits) -> Dataset:
        """As if its files had these edits, in place of any that it has."""
        source = self.unedited
        if edits == self.edits:
            return self
        if not edits:
            return source
        for change in edits.relabel:
            source.whole.position(change.vertex)  # refuses a vertex that is nowhere
        same_edges = next((each for each in (self, source) if each.edits.link == edits.link), None)
        if same_edges:
            edited = copy(same_edges)
            edited.structure = same_edges.structure
        else:
            notes = [note for note in source.notes if note is not source._part_note]
            edited = replace(source, whole=source.whole.relinked(edits.link), notes=notes)
        edited.edits, edited._source = edits, source
        return edited

    @property
    def headline(self) -> str:
        return f"{self.name}: {describe_size(len(self.graph), self.graph.edge_count)}"

    @cached_property
    def structure(self) -> Structure:
        structure = Structure(self.graph)
        if (source := self.unedited_if_alike) is not self:
            structure.kernels.unedited = source.structure.kernels
        return structure

    @cached_property
    def layout(self) -> Floats:
        source = self.unedited_if_alike
        return layout(self.graph) if source is self else source.layout

    def regions(self, seed: int) -> RegionTree:
        source = self.unedited_if_alike
        return source._region_trees.setdefault(seed, RegionTree(source.graph, seed))

    @cached_property
    def _region_trees(self) -> dict[int, RegionTree]:
        return {}

    @property
    def unedited_if_alike(self) -> Dataset:
        """Without the edits, unless they change which vertices are in use.

        So an edit moves no vertex, in the picture or to another region.
        """
        return self.unedited if self.unedited.graph.names == self.graph.names else self

    @cached_property
    def features(self) -> Features | None:
        """Those of the component in use."""
        if self.whole_features is None or self.graph is self.whole:
            return self.whole_features
        rows = [self.whole.positions[name] for name in self.graph.names]
        return Features(self.whole_features.matrix[rows])

    def sources(self, recording: Path) -> list[str]:
        """The user's files that it was read from, which whoever opens the recording must spare."""
        files = (path for path in self.inputs if path.is_file() and path.parent != FOLDER)
        paths = (_relative_to(recording, path) for path in files if not is_recording_file(path))
        return list(dict.fromkeys(filter(None, paths)))

    def description(self, recording: Path, kind: Kind) -> dict[str, Any]:
        """What a recording needs to find these files again, under the keys that it uses."""
        whole, origin, features = self.unedited.whole, self.whole.origin, self.whole_features
        reading = {key: value for key, value in origin.reading.items() if value is not None}
        if self.feature_description:
            reading["feature_description"] = asdict(self.feature_description)
        links, features_path = None, _relative_to(recording, self.features_path)
        if kind == RUN and not origin.bundled and len(whole) + whole.edge_count <= MOST_EMBEDDED:
            links = list(zip(*(part.tolist() for part in whole.edges), strict=True))
        return {
            "graph": GraphStamp(
                whole.fingerprint,
                len(whole),
                whole.edge_count,
                origin.bundled,
                _relative_to(recording, origin.path),
                list(whole.names) if links or kind != RUN else None,
                links,
            ),
            "reading": reading,
            "vertex_rows": _relative_to(recording, self.rows_path),
            "features": features and FeatureStamp(features.fingerprint, features_path),
        }


def _relative_to(recording: Path, file: str | Path | None) -> str | None:
    if file is None:
        return None
    path = Path(file).resolve()
    try:
        return Path(os.path.relpath(path, recording.resolve().parent)).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return path.as_posix()
