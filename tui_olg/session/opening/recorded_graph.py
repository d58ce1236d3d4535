"""From a recording's header back to its graph and its settings."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import ValidationError, convert

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Note, warning
from tui_olg.files.bundled import FOLDER, graph_files
from tui_olg.files.graphs.graph_file import GraphFile
from tui_olg.files.options import Reading
from tui_olg.files.recordings.format import GraphStamp, Header
from tui_olg.files.recordings.reader import Recording
from tui_olg.session.dataset import Dataset
from tui_olg.session.opening.loading import load_dataset, open_graph, read_opened
from tui_olg.session.request import Request
from tui_olg.session.settings import Settings

# Bounds on the search of a folder for a graph that has been renamed.
MOST_TRIED, BYTES_PER_EDGE = 30, 1000


def recorded_settings(header: Header, name: str) -> Settings:
    try:
        return Settings().updated(header.settings)
    except InputError as error:
        raise InputError(f"{name}, line 1: {error}") from None


def recorded_dataset(request: Request, recording: Recording, name: str) -> Dataset:
    """The recording's graph, from where it says or from where the user does.

    The graph may differ from the recorded one, which is for the caller to check.
    """
    header = recording.header
    folder = Path(name).resolve().parent
    readings = _readings(header, request, name)
    if request.graph is None:
        path, read = _find_graph(header.graph, folder, readings, name)
        request = replace(request, graph=str(path))
    else:
        read = _read_as_recorded(request, header.graph, readings)
    if not request.vertices and (rows := _places(folder, header.vertex_rows)):
        request = replace(request, vertices=str(rows[0]))
    component = recorded_settings(header, name).updated(request.flags).component
    dataset = load_dataset(request, readings[0], component, header.labels, read)
    if recording.torn:
        dataset.notes.append(
            Note(f"{Path(name).name}: its last line was cut short, and is left out")
        )
    return dataset


def _readings(header: Header, request: Request, name: str) -> tuple[Reading, Reading]:
    """The recorded options under today's rules, and then with every guess made as it was."""
    given = {**header.reading, "label_attribute": None}  # the recording has the labels
    resolved = header.reading.get("resolved", {"edition": 1})
    try:
        options = {**given, **request.flags}, {**given, **resolved, **request.flags}
        return convert(options[0], Reading), convert(options[1], Reading)
    except (TypeError, ValidationError) as error:
        cause = f"the recording's reading options are damaged: {error}"
        raise InputError(f"{name}, line 1: {cause}") from None


def _read_as_recorded(
    request: Request, stamp: GraphStamp, readings: tuple[Reading, Reading]
) -> GraphFile:
    """Today's reading of the file, unless only the recorded one gives the recorded graph."""
    opened = open_graph(request)
    today: GraphFile | InputError
    try:
        today = read_opened(*opened, readings[0])
        if today.graph.fingerprint == stamp.fingerprint:
            return today
    except InputError as error:
        today = error
    with suppress(InputError):
        then = read_opened(*opened, readings[1])
        if then.graph.fingerprint == stamp.fingerprint:
            now = today if isinstance(today, InputError) else today.notes[0]
            then.notes.append(warning(f"the file is read as it was when recorded. Afresh: {now}"))
            return then
    if isinstance(today, InputError):
        raise today
    return today


def _find_graph(
    stamp: GraphStamp, folder: Path, readings: tuple[Reading, Reading], name: str
) -> tuple[Path, GraphFile]:
    """Where it was, or under its name beside the recording, or else any file there that is it."""
    bundled = FOLDER / f"{stamp.bundled}.edges" if stamp.bundled else None
    named = _places(folder, str(bundled) if bundled else stamp.path)
    largest = BYTES_PER_EDGE * (stamp.edges + stamp.vertices)
    nearby = [path for path in graph_files(folder) if path.stat().st_size <= largest]
    for path in named or nearby[:MOST_TRIED]:
        with suppress(InputError):
            read = _read_as_recorded(Request(str(path)), stamp, readings)
            if read.graph.fingerprint == stamp.fingerprint:
                return path, read
    if named:  # for its error, or as the graph that has changed
        return named[0], _read_as_recorded(Request(str(named[0])), stamp, readings)
    lost = f"is not at {stamp.path}" if stamp.path else "was not a file"
    raise InputError(f"{name}: its graph {lost}; say where it is with --graph FILE")


def _places(folder: Path, recorded: str | None) -> list[Path]:
    """The files that a recorded path may mean: it as it stands, and its name in this folder."""
    paths = (folder / recorded, folder / Path(recorded).name) if recorded else ()
    return [path for path in dict.fromkeys(paths) if os.path.isfile(path)]  # noqa: PTH113 (never raises)
