"""The session of `olg predict`, from files or from a recording's answers."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Note
from tui_olg.base.text import counted, quoted
from tui_olg.files.recording import is_recording, parse_recording
from tui_olg.files.source import Source
from tui_olg.learning.probabilities import Probabilities
from tui_olg.session.dataset import Dataset
from tui_olg.session.history import History
from tui_olg.session.loading import load_dataset, open_source
from tui_olg.session.opening import warn_of_unused_options
from tui_olg.session.replay import Replay
from tui_olg.session.request import Request
from tui_olg.session.saving import protect_inputs
from tui_olg.session.settings import PREDICTING_DEFAULTS, Settings, settings_from


class Prediction(History):
    """`picked` are the labelled vertices that a strategy chose, and so no fair sample."""

    def __init__(self, dataset: Dataset, settings: Settings, picked: Collection[int] = ()) -> None:
        classes = sorted(set(dataset.in_use(dataset.labels).values()))
        if not classes and dataset.labels:
            raise InputError("there are no labels to predict from in the component in use")
        if not classes:
            raise InputError("there are no labels to predict from; give some with ", Flag("labels"))
        if len(classes) == 1:
            raise InputError(f"every label is {quoted(classes[0])}; predicting needs two classes")
        super().__init__(dataset, settings, classes, dataset.labels, settings.seed)
        self.picked = picked
        warn_of_unused_options(self)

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
    dataset = load_dataset(request, settings.component)
    protect_inputs(request, dataset)
    return Prediction(dataset, settings)


def _from_recording(request: Request, source: Source, settings: Settings) -> Prediction:
    """Its labels after every correction, with its features and its positive class."""
    recording = parse_recording(source.name, source.data)
    header, flags = recording.header, {**PREDICTING_DEFAULTS, "component": settings.component}
    request = replace(request, labels=None, flags={**request.flags, **flags})
    past = Replay(History, request, recording).to_the_end()
    dataset, answers = past.dataset, past.steps[past.given :]
    protect_inputs(request, dataset)
    in_graph = dataset.whole.positions
    dataset.labels = {
        name: label for name, label in past.given_labels().items() if name in in_graph
    }
    dataset.notes.append(Note(f"{Path(source.name).name}: {counted(len(dataset.labels), 'label')}"))
    settings = replace(settings, positive=settings.positive or past.settings.positive)
    by_lot = header.settings.get("strategy") == "random"
    return Prediction(dataset, settings, [at.vertex for at in answers if at.active and not by_lot])
