"""The session of `olg predict`, from files or from a recording's answers."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tui_olg.base.arrays import Ints, Mask
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, ReadingNote, warning
from tui_olg.base.text import counted, quoted
from tui_olg.files.bytes.recognition import is_recording
from tui_olg.files.bytes.source import Source
from tui_olg.files.recordings.recording import Recording, parse_recording
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.edits import NO_EDITS
from tui_olg.learning.accuracy import Accuracy, average_precision
from tui_olg.learning.loop import require_room
from tui_olg.learning.probabilities import Probabilities
from tui_olg.session.dataset import Dataset
from tui_olg.session.history import History
from tui_olg.session.loading import load_dataset, open_source
from tui_olg.session.opening import warn_of_unused_options
from tui_olg.session.replay import Replay
from tui_olg.session.request import Request
from tui_olg.session.saving import protect_inputs
from tui_olg.session.settings import PREDICTING_DEFAULTS, Settings, settings_from

SUSPECT_COLUMNS = ("vertex", "label", "suggested", "probability")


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
        self._picked = picked
        warn_of_unused_options(self)

    def batch_fit(self) -> Probabilities | None:
        return self._found if self.settings.learner == "blend" else None

    def probabilities(self) -> Probabilities:
        return self._found

    @cached_property
    def _found(self) -> Probabilities:
        if self.settings.learner != "blend":
            found = Probabilities.of(self.catch_up(), self._picked)
            return replace(found, predicted=self.predictions())
        require_room(self.setup)
        vertices = np.array([step.vertex for step in self.steps])
        labels = np.array([self.classes.label(step.label) for step in self.steps])
        return Probabilities.of_batch(self.setup, vertices, labels, self._picked)

    def accuracy_among(self, members: Mask) -> Accuracy | None:
        """On these vertices, from their held-out labels. None where those cannot tell."""
        found = self._found
        return found.sample.accuracy(found.held_out == found.labels, members[found.vertices])

    def report(self, classes: Sequence[Hashable] | None = None) -> dict[str, Any]:
        """The JSON, but for `rows`. `classes` are the caller's own objects for the classes."""
        names, found, vertices = classes or self.classes.names, self._found, self.graph.vertices
        suspects = (
            (vertices[at], names[label], names[other], chance)
            for at, label, other, chance in found.suspects
        )
        return {
            "vertices": len(vertices),
            "edges": self.graph.edge_count,
            "learner": str(self.settings.learner),
            "labelled": len(found.labels),
            "undecided": int((found.predicted == UNKNOWN).sum()),
            "accuracy": self._accuracy(),
            "per_class": {name: self._of_class(at) for at, name in enumerate(names)},
            "suspects": [dict(zip(SUSPECT_COLUMNS, row, strict=True)) for row in suspects],
            **self.dataset.reading_json(self.cautions()),
        }

    def rows(self, classes: Sequence[Hashable] | None = None) -> list[dict[str, Any]]:
        """The JSON's `predictions`."""
        names, found = classes or self.classes.names, self._found
        named = [*names, None]  # UNKNOWN takes the last
        given = dict(zip(found.vertices.tolist(), found.labels.tolist(), strict=True))
        columns = found.predicted.tolist(), found.runner_up.tolist(), found.chances.tolist()
        rows = []
        for at, (guess, second, chances) in enumerate(zip(*columns, strict=True)):
            is_decided = guess != UNKNOWN
            row = {
                "vertex": self.graph.vertices[at],
                "prediction": named[guess],
                "probability": chances[guess] if is_decided else None,
                "runner_up": named[second] if is_decided else None,
                "label": named[given.get(at, UNKNOWN)],
                "probabilities": dict(zip(names, chances, strict=True)) if is_decided else None,
            }
            rows.append(row)
        return rows

    def _accuracy(self) -> dict[str, Any]:
        found = self._found
        sample, labels = found.sample, found.labels
        accuracy = sample.accuracy(found.held_out == labels)
        commonest = int(np.bincount(labels, sample.weights).argmax())

        def share_right(guesses: Ints | int) -> float | None:
            """None if it would rest on the classes' shares, where those are only estimated."""
            return None if sample.by_class else sample.share(labels == guesses)

        return {
            "share": accuracy and accuracy.share,
            "low": accuracy and accuracy.low,
            "high": accuracy and accuracy.high,
            "withheld": sample.withheld or None,
            "baseline": share_right(commonest) if sample.is_in_proportion(commonest) else None,
            "alone": {source: share_right(guesses) for source, guesses in found.alone.items()},
            "covers": sample.covers,
            "weighted": sample.matched or sample.by_class,
            "folds": found.folds,
        }

    def _of_class(self, at: int) -> dict[str, Any]:
        found = self._found
        sample, members, claimed = found.sample, found.labels == at, found.held_out == at
        checks, in_proportion = sample.weights > 0, sample.is_in_proportion(at)
        ranking = average_precision(found.blind[found.vertices[checks], at], members[checks])
        return {
            "labelled": int(members.sum()),
            "recall": sample.share(claimed, among=members),
            "precision": sample.share(members, among=claimed) if in_proportion else None,
            "average_precision": ranking if in_proportion and not sample.matched else None,
            "in_proportion": in_proportion,
            "predicted": int((np.delete(found.predicted, found.vertices) == at).sum()),
            "checked": bool(found.recalled[at]),
        }

    def cautions(self) -> list[ReadingNote]:
        found = self._found
        said = {
            found.caveat: bool(found.caveat),
            "the labels are no fair sample: they differ from the other vertices in their numbers "
            "of neighbours, or of labelled ones": found.sample.matched,
            "the labels look chosen by class, so how common each class is can only be estimated; "
            "there is no precision and no baseline": found.sample.by_class,
            "nearly every prediction is of one class": found.collapsed,
        }
        return [warning(text) for text, applies in said.items() if applies]


def open_prediction(request: Request) -> Prediction:
    settings = settings_from(request.flags, PREDICTING_DEFAULTS)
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
    as_saved = parse_recording(source.name, source.data)
    recording = _without_what_ifs(as_saved)
    flags = {"learner": PREDICTING_DEFAULTS["learner"], "component": settings.component}
    request = replace(request, labels=None, flags={**request.flags, **flags})
    past = Replay(History, request, recording).to_the_end()
    dataset = past.dataset
    protect_inputs(request, dataset)
    in_graph = dataset.whole.positions
    dataset.labels = {
        name: label for name, label in past.given_labels().items() if name in in_graph
    }
    found = f"{Path(source.name).name}: {counted(len(dataset.labels), 'label')}"
    if recording != as_saved:
        found += "; its what-if edits and labels are left out"
    dataset.notes.append(ReadingNote(found))
    settings = replace(settings, positive=settings.positive or past.settings.positive)
    return Prediction(dataset, settings, past.picked())


def _without_what_ifs(recording: Recording) -> Recording:
    """A lesson's edits are inventions, and so is a label that the user gave against the file's."""
    header = recording.header
    relabelled = dict(header.edits.relabel)
    events = []
    for event in recording.events:
        label = event.label
        if event.type == "trial" and event.vertex in relabelled:
            label = event.unedited or header.labels.get(event.vertex, "")
            if not label:  # only the edit ever gave it one
                continue
        elif event.chosen == "label":
            label = header.labels.get(event.vertex, event.label)
        events.append(event.updated(label=label))
    return replace(recording, header=replace(header, edits=NO_EDITS), events=events)
