"""The one way from a recording back to its session, and checking its predictions."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from msgspec import ValidationError, convert

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Message, Note, warning
from tui_olg.base.options import Group
from tui_olg.base.text import quoted
from tui_olg.files import migrations
from tui_olg.files.bundled import FOLDER, graph_files, stem
from tui_olg.files.choices import asked_through
from tui_olg.files.description import Description, FeatureDescription
from tui_olg.files.feature_table import read_described_features
from tui_olg.files.graph_file import GraphFile, read_described_graph
from tui_olg.files.options import Reading
from tui_olg.files.recording import LABELLING, Event, GraphStamp, Recording
from tui_olg.graph.edits import Edits
from tui_olg.graph.features import Features
from tui_olg.graph.graph import Origin, build_graph
from tui_olg.graph.names import clean_name
from tui_olg.learning.learners import LEARNERS
from tui_olg.session.dataset import Dataset
from tui_olg.session.history import History
from tui_olg.session.loading import (
    add_features,
    found_at,
    load_dataset,
    open_graph,
    open_source,
    read_opened,
    use_features,
)
from tui_olg.session.request import Request
from tui_olg.session.settings import Settings

Kind = TypeVar("Kind", bound=History)
Described = TypeVar("Described")
# A Python caller has the graph already, and gives its dataset for a choice of component.
OwnDataset = Callable[[str], Dataset]

# Bounds on the search of a folder for a graph that has been renamed.
MOST_TRIED, BYTES_PER_EDGE = 30, 1000
LEAVE_TRIALS_ALONE = ("trial", "ask", "skip", "note", "version")


class Replay(Generic[Kind]):
    """A recording's session, on its own graph and features, ready to take its events.

    The request's flags win over the recorded settings, unless it resumes a labelling: there
    they become a new event, once the old ones have been applied.
    """

    def __init__(
        self,
        kind: type[Kind],
        request: Request,
        recording: Recording,
        own: OwnDataset | None = None,
    ) -> None:
        header = recording.header
        self.recording = recording
        self.first_settings = recorded = _recorded_settings(recording)
        self._flags = {} if request.labelling else Settings.among(request.flags)
        component = recorded.updated(request.flags).component
        dataset = own(component) if own else _recorded_dataset(request, recording, component)
        self.files_changed = _check_files(dataset, request, recording)
        dataset = dataset.edited(Edits.of(*header.edits.all, *request.edits.all))
        if recording.torn:
            cut_short = "its last line was cut short, and is left out"
            dataset.notes.append(Note(f"{Path(recording.name).name}: {cut_short}"))
        asked = self._flags.get("learner", recorded.learner)
        if recorded.learner not in LEARNERS and asked != recorded.learner:
            dataset.notes.append(warning(f"it was recorded with {recorded.learner}, not {asked}"))

        known = header.labels if header.kind == LABELLING else {}
        names = [*header.classes, *known.values()]
        self.session = kind(dataset, recorded.updated(self._flags), names, known, recorded.seed)
        self.session.graph_changed = recording.graph_changed or self.files_changed

    def apply(self, event: Event, number: int) -> None:
        if event.type == "settings":
            event = replace(event, settings={**event.settings, **self._flags})
        try:
            self.session.apply(event)
        except InputError as error:
            raise InputError(f"{self.recording.name}, event {number}: ", error.message) from None

    def to_the_end(self) -> Kind:
        for number, event in enumerate(self.recording.events, 1):
            self.apply(event, number)
        return self.session


def _recorded_settings(recording: Recording) -> Settings:
    try:
        return Settings.of(recording.header.settings)
    except InputError as error:
        raise InputError(f"{recording.name}, line 1: ", error.message) from None


def _check_files(dataset: Dataset, request: Request, recording: Recording) -> bool:
    """Add the recorded features, and refuse files that have changed unless that is allowed.

    Returns whether a labelling goes on with changed ones.
    """
    name, header = recording.name, recording.header
    named_features = bool(request.features) or dataset.features is not None
    if dataset.features is None and (header.features or request.features):
        _add_recorded_features(dataset, request, recording)
    difference = dataset.difference_from(header.graph)
    other_features = not dataset.has_features(header.features)
    if request.changed:
        return bool(difference) or other_features
    changed = Flag("changed", True)
    if difference:
        advice = Message(
            "\nIf the graph has changed, go on labelling with ", changed, " to keep the answers"
        )
        raise InputError(f"{name}: {difference}", advice if header.kind == LABELLING else "")
    if other_features and request.labelling:
        raise InputError(
            f"{name}: it was begun with other ",
            Flag("features"),
            "; ",
            changed,
            " goes on with these",
        )
    if other_features and not named_features:
        file = dataset.inputs[-1].name
        advice = Message("to use it, name it with ", Flag("features", placeholder="FILE"))
        raise InputError(f"{name}: {file} has changed; ", advice)
    return False


def _add_recorded_features(dataset: Dataset, request: Request, recording: Recording) -> None:
    header = recording.header
    recorded = header.features.path if header.features else None
    places = _places(Path(recording.name).resolve().parent, recorded)
    if not (places or request.features):
        lost = f"are not at {recorded}" if recorded else "were not a file"
        raise InputError(
            f"{recording.name}: its features {lost}; say where they are with ",
            Flag("features", placeholder="FILE"),
        )
    file = request.features or str(places[0])
    if header.features and "features_by" not in request.flags:
        source, fingerprint = open_source(file, request), header.features.fingerprint
        with suppress(InputError):
            if description := _described(recording, "feature_description", FeatureDescription):
                read = read_described_features(source, description, dataset.whole)
                if Features(read.matrix).fingerprint == fingerprint:
                    return use_features(dataset, file, read)
            elif old := migrations.old_features(source, header.reading, dataset.whole, fingerprint):
                return use_features(dataset, file, old)
    flags = _reading(recording, request).non_default()
    return add_features(dataset, file, replace(request, flags=flags))


def _recorded_dataset(request: Request, recording: Recording, component: str) -> Dataset:
    """From the files that the request names, and otherwise from those that the recording does."""
    header, name = recording.header, recording.name
    folder = Path(name).resolve().parent
    if request.graph is None:
        path, read = _find_graph(request, recording)
        request = replace(request, graph=str(path))
    else:
        read = _read_as_recorded(request, recording)
    if not request.vertices and (rows := _places(folder, header.vertex_rows)):
        request = replace(request, vertices=str(rows[0]))
    flags = {**_reading(recording, request).non_default(), **request.flags}
    request = replace(request, flags=flags, features=None)  # those are checked later
    dataset = load_dataset(request, component, header.labels, read)
    if request.graph == "-" and header.graph.path:
        dataset.name = stem(Path(header.graph.path))
    return dataset


def _reading(recording: Recording, request: Request) -> Reading:
    """The recorded options, under those of the request. The recording has the labels itself."""
    recorded = recording.header.reading
    given = migrations.old_options(recorded) if migrations.is_old(recorded) else recorded
    try:
        return Reading.of({**given, "label_attribute": None}).updated(request.flags)
    except InputError as error:
        raise _damaged(recording, error) from None


def _described(recording: Recording, key: str, kind: type[Described]) -> Described | None:
    stored = recording.header.reading.get(key)
    try:
        return None if stored is None else convert(stored, kind)
    except ValidationError as error:
        raise _damaged(recording, error) from None


def _damaged(recording: Recording, error: Exception) -> InputError:
    cause = f"the recording's reading options are damaged: {error}"
    return InputError(f"{recording.name}, line 1: {cause}")


def _read_as_recorded(request: Request, recording: Recording) -> GraphFile:
    """By the recorded description. If that gives another graph, it is a new file, read afresh."""
    (source, origin), header = open_graph(request), recording.header
    reading, recorded = _reading(recording, request), _reading(recording, Request())
    description = _described(recording, "description", Description)
    options = (name for name, known in Reading.declared().items() if known.group is Group.GRAPH)
    # An encoding may be meant for another file, so the recorded one is tried first.
    same = replace(reading, encoding=recorded.encoding)
    if not origin.bundled and all(getattr(same, at) == getattr(recorded, at) for at in options):
        read = None
        if description:
            with suppress(InputError):
                read = read_described_graph(source, description, same)
        elif migrations.is_old(header.reading):
            read = migrations.old_graph(source, header.reading, same, header.graph)
        if read and read.graph.fingerprint == header.graph.fingerprint:
            return found_at(origin, read)
    # The vertices of a graph that has grown must keep their names.
    if description.exact_names if description else migrations.is_old(header.reading):
        reading = replace(reading, exact_names=True)
    read = read_opened(source, origin, reading)
    encodings = {"utf-8", reading.encoding or "utf-8", recorded.encoding or "utf-8"}
    for right, wrong in permutations(encodings, 2):
        for name in header.graph.names or ():
            garbled = clean_name(name.encode(right, "replace").decode(wrong, "replace"))
            if name not in read.graph.positions and garbled in read.graph.positions:
                advice = "; it needs ", Flag("encoding", right)
                raise source.error(f"{quoted(name)} is now read as {quoted(garbled)}", *advice)
    return read


def _find_graph(request: Request, recording: Recording) -> tuple[Path, GraphFile]:
    """Where it was, or beside the recording under any name, or else inside the recording."""
    stamp, name = recording.header.graph, recording.name
    folder = Path(name).resolve().parent
    _reading(recording, request)  # damaged options are an error, and no reason to look further
    bundled = FOLDER / f"{stamp.bundled}.edges" if stamp.bundled else None
    named = _places(folder, str(bundled) if bundled else stamp.path)
    largest = BYTES_PER_EDGE * (stamp.edges + stamp.vertices)
    nearby = [path for path in graph_files(folder) if path.stat().st_size <= largest]
    for path in named or nearby[: 0 if stamp.links else MOST_TRIED]:
        with suppress(InputError), asked_through(None):
            read = _read_as_recorded(replace(request, graph=str(path)), recording)
            if read.graph.fingerprint == stamp.fingerprint:
                return path, read
    if stamp.links:
        return Path("-"), _embedded_graph(stamp, name, changed=named[:1])  # which is no file
    if named:  # for its error, or as the graph that has changed
        return named[0], _read_as_recorded(replace(request, graph=str(named[0])), recording)
    lost = f"is not at {stamp.path}" if stamp.path else "was not a file"
    raise InputError(
        f"{name}: its graph {lost}; say where it is with ", Flag("graph", placeholder="FILE")
    )


def _embedded_graph(stamp: GraphStamp, name: str, changed: list[Path]) -> GraphFile:
    """`changed` holds the graph's file, if that is now another graph."""
    names, links = stamp.names or [], stamp.links or []
    if not all(0 <= end < len(names) for link in links for end in link[:2]):
        raise InputError(f"{name}, line 1: the recording's graph is damaged")
    lower, upper, weights = map(np.array, zip(*links, strict=True))
    graph = build_graph(names, lower, upper, weights)
    origin = Origin(stamp.path and str(Path(name).resolve().parent / stamp.path))
    notes = [
        warning(f"{path.name} has changed, so the recording's copy is used") for path in changed
    ]
    return GraphFile(replace(graph, origin=origin), notes)


def _places(folder: Path, recorded: str | None) -> list[Path]:
    """The files that a recorded path may mean: it as it stands, and its name in this folder."""
    paths = (folder / recorded, folder / Path(recorded).name) if recorded else ()
    return [path for path in dict.fromkeys(paths) if os.path.isfile(path)]  # noqa: PTH113 (never raises)


@dataclass(frozen=True)
class Check:
    """`difference` names the first prediction that differs, if one does."""

    trials: int
    difference: str
    notes: list[Note]


def check_predictions(request: Request, recording: Recording) -> Check:
    replay = Replay(History, request, recording)
    session, notes = replay.session, replay.session.dataset.notes
    if recording.graph_changed:
        notes.append(Note("the predictions from before the graph changed cannot be checked"))
    checked = 0
    for place, trial in _recorded_predictions(replay):
        checked += 1
        now = session.classes.names[session.catch_up().outcomes[place].prediction]
        if now != trial.prediction:
            difference = (
                f"trial {place - session.given + 1}, vertex {quoted(trial.vertex)}: "
                f"the recording predicted {quoted(trial.prediction)}, and this run {quoted(now)}"
            )
            learner = session.settings.learner
            revised = session.learner.revision != recording.header.revisions.get(learner, 0)
            if revised and "learner" not in request.flags:
                difference += f"; {learner} has changed since this was recorded"
            return Check(checked, difference, notes)
    return Check(checked, "", notes)


def _recorded_predictions(replay: Replay[History]) -> Iterator[tuple[int, Event]]:
    """Each trial that holds a prediction, with its place among the session's steps.

    They come in batches, which play faster, but before any event that changes how they went.
    """
    session, events = replay.session, replay.recording.events
    batch: list[tuple[int, Event]] = []
    changes = (number for number, event in enumerate(events, 1) if event.type == "graph")
    last_change = max(changes, default=0)
    for number, event in enumerate(events, 1):
        if event.type not in LEAVE_TRIALS_ALONE:
            yield from batch
            batch = []
        place = session.position
        replay.apply(event, number)
        if number > last_change:
            trials = (part for part in event.parts if part.type == "trial")
            in_use = (trial for trial in trials if trial.vertex in session.graph.positions)
            batch += [pair for pair in enumerate(in_use, place) if pair[1].prediction is not None]
    yield from batch
