"""Giving a dataset the vertex features that its request or its recording names."""

from pathlib import Path

from tui_olg.base.errors import InputError
from tui_olg.base.messages import warning
from tui_olg.files.recordings.format import Header
from tui_olg.files.vertices.feature_matrix import read_feature_matrix
from tui_olg.graph.features import Features
from tui_olg.session.base import Session
from tui_olg.session.dataset import Dataset
from tui_olg.session.opening.loading import open_source, reading_from
from tui_olg.session.request import Request


def load_features(dataset: Dataset, request: Request) -> None:
    if request.features:
        source = open_source(request.features, request)
        matrix, notes = read_feature_matrix(source, reading_from(request.flags), dataset.whole)
        path = Path(request.features)
        dataset.add_features(Features(matrix), path if path.is_file() else None)
        dataset.notes += notes


def load_recorded_features(dataset: Dataset, request: Request, header: Header, name: str) -> None:
    """Those that the user names win. Otherwise they are where they were, or by the recording."""
    if request.features or header.features is None:
        load_features(dataset, request)
        return
    folder, recorded = Path(name).resolve().parent, Path(header.features.path or "")
    path = next((at for at in (folder / recorded, folder / recorded.name) if at.is_file()), None)
    if path is None:
        lost = f"are not at {recorded}" if header.features.path else "were not a file"
        raise InputError(f"{name}: its features {lost}; say where they are with --features FILE")
    load_features(dataset, Request(features=str(path), flags={**header.reading, **request.flags}))
    if features_differ(dataset, header) and not request.labelling:
        raise InputError(
            f"{name}: {path.name} has changed; to use it, name it with --features FILE"
        )


def features_differ(dataset: Dataset, header: Header) -> bool:
    now, then = (
        stamp and stamp.fingerprint for stamp in (dataset.features_origin, header.features)
    )
    return now != then


def warn_if_unused(session: Session) -> None:
    if session.dataset.features and not session.learner.uses_features:
        ignored = f"{session.learner.title} ignores --features; gp and blend use them"
        session.dataset.notes.append(warning(ignored))
