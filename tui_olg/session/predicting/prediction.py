"""The session of `olg predict`, from files or from a recording's answers."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Note
from tui_olg.base.text import counted, quoted
from tui_olg.files.recordings.format import LABELLING
from tui_olg.files.recordings.reader import is_recording, parse_recording
from tui_olg.files.source import Source
from tui_olg.learning.probabilities import Probabilities
from tui_olg.session.dataset import Dataset
from tui_olg.session.history import History, known_beforehand
from tui_olg.session.opening.features import load_features, load_recorded_features, warn_if_unused
from tui_olg.session.opening.loading import load_dataset, open_source, reading_from
from tui_olg.session.opening.recorded_graph import recorded_dataset
from tui_olg.session.opening.recordings import Replayer
from tui_olg.session.request import Request
from tui_olg.session.settings import PREDICTING_DEFAULTS, Settings, settings_from


class Prediction(History):
    """`picked` are the labelled vertices that a strategy chose, and so no fair sample."""

    def __init__(self, dataset: Dataset, settings: Settings, picked: Collection[int] = ()) -> None:
        given = known_beforehand(dataset, dataset.labels, settings.seed)
        classes = {step.label for step in given}
        if not classes:
            where = " in the component in use" if dataset.labels else "; give some with --labels"
            raise InputError(f"there are no labels to predict from{where}")
        if len(classes) == 1:
            raise InputError(
                f"every label is {quoted(given[0].label)}; predicting needs two classes"
            )
        super().__init__(dataset, settings, sorted(classes), given)
        self.picked = picked
        warn_if_unused(self)

    def probabilities(self) -> Probabilities:
        return self._found

    @cached_property
    def _found(self) -> Probabilities:
        return Probabilities.of(self.catch_up(), self.picked)


def predicting_settings(flags: Mapping[str, Any]) -> Settings:
    return settings_from(flags, PREDICTING_DEFAULTS)


def open_prediction(request: Request) -> Prediction:
    settings = predicting_settings(request.flags)
    labels = request.labels
    if labels and (labels == "-" or Path(labels).is_file()):  # a pipe can be read only once
        source = open_source(labels, request)
        if is_recording(source.data):
            return _from_recording(request, source, settings)
    dataset = load_dataset(request, reading_from(request.flags), settings.component)
    load_features(dataset, request)
    return Prediction(dataset, settings)


def _from_recording(request: Request, source: Source, settings: Settings) -> Prediction:
    """Its answers as they finally stand, with its features and its positive class."""
    recording = parse_recording(source.name, source.data)
    header, flags = recording.header, {**PREDICTING_DEFAULTS, "component": settings.component}
    request = replace(request, labels=None, flags={**request.flags, **flags})
    dataset = recorded_dataset(request, recording, source.name)
    load_recorded_features(dataset, request, header, source.name)
    replayer = Replayer(History, dataset, recording, source.name, flags)
    past = replayer.apply_all(recording.events)

    answers = past.steps[past.given :]
    known = header.labels if header.kind == LABELLING else {}
    dataset.labels = {**known, **{dataset.graph.names[at.vertex]: at.label for at in answers}}
    dataset.notes.append(Note(f"{Path(source.name).name}: {counted(len(dataset.labels), 'label')}"))
    settings = replace(settings, positive=settings.positive or past.settings.positive)
    by_lot = header.settings.get("strategy") == "random"
    return Prediction(dataset, settings, [at.vertex for at in answers if at.active and not by_lot])
