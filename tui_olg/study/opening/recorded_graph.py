"""From a recording's header back to its graph and its settings."""

from dataclasses import replace
from pathlib import Path

from tui_olg.base.errors import InputError
from tui_olg.base.notes import Note
from tui_olg.files.bundled import FOLDER
from tui_olg.files.recordings.format import GraphStamp, Header
from tui_olg.files.recordings.reader import Recording
from tui_olg.study.dataset import Dataset
from tui_olg.study.opening.loading import load_dataset, reading_from
from tui_olg.study.request import Request
from tui_olg.study.settings import Settings


def recorded_settings(header: Header, name: str) -> Settings:
    try:
        return Settings().updated(header.settings)
    except InputError as error:
        raise InputError(f"{name}, line 1: {error}") from None


def recorded_dataset(request: Request, recording: Recording, name: str) -> Dataset:
    """The recording's graph, from where it says or from where the user does."""
    header = recording.header
    folder = Path(name).resolve().parent
    if request.graph is None:
        request = replace(request, graph=str(_find_graph(header.graph, folder, name)))
    if not request.vertices and header.vertex_rows and (folder / header.vertex_rows).is_file():
        request = replace(request, vertices=str(folder / header.vertex_rows))
    recorded = {**header.reading, "label_attribute": None}  # the recording has the labels
    try:
        reading = reading_from({**recorded, **request.flags})
    except (TypeError, AttributeError):
        raise InputError(f"{name}, line 1: the recording's reading options are damaged") from None
    component = recorded_settings(header, name).updated(request.flags).component
    dataset = load_dataset(request, reading, component, header.labels)
    if recording.torn:
        dataset.notes.append(
            Note(f"{Path(name).name}: its last line was cut short, and is left out")
        )
    return dataset


def _find_graph(stamp: GraphStamp, folder: Path, name: str) -> Path:
    path = FOLDER / f"{stamp.bundled}.edges" if stamp.bundled else folder / (stamp.path or "")
    if not path.is_file():
        lost = f"is not at {stamp.path}" if stamp.path else "was not a file"
        raise InputError(f"{name}: its graph {lost}; say where it is with --graph FILE")
    return path
