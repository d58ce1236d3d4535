"""The one way from a recording back to its session, and checking its predictions."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from tui_olg.base.errors import InputError
from tui_olg.base.messages import ReadingNote, warning
from tui_olg.base.text import quoted
from tui_olg.files.recordings.recording import LABELLING, Event, Recording
from tui_olg.graph.edits import Edits
from tui_olg.learning.learners import LEARNERS
from tui_olg.session.dataset import Dataset
from tui_olg.session.history import History
from tui_olg.session.recorded_files import RecordedFiles
from tui_olg.session.request import Request
from tui_olg.session.settings import Settings

Kind = TypeVar("Kind", bound=History)
# A Python caller has the graph already, and gives its dataset for a choice of component.
OwnDataset = Callable[[str], Dataset]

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
        try:
            self.first_settings = recorded = Settings.of(header.settings)
        except InputError as error:
            raise InputError(f"{recording.name}, line 1: ", error.message) from None
        self._flags = {} if request.labelling else Settings.among(request.flags)
        component = recorded.updated(request.flags).component
        files = RecordedFiles(request, recording)
        dataset = own(component) if own else files.dataset(component)
        self.files_changed = files.check(dataset)
        dataset = dataset.edited(Edits.of(*header.edits.all, *request.edits.all))
        if recording.torn:
            cut_short = "its last line was cut short, and is left out"
            dataset.notes.append(ReadingNote(f"{Path(recording.name).name}: {cut_short}"))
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


class Check(NamedTuple):
    """`difference` names the first prediction that differs, if one does."""

    trials: int
    difference: str
    notes: list[ReadingNote]


def check_predictions(request: Request, recording: Recording) -> Check:
    replay = Replay(History, request, recording)
    session, notes = replay.session, replay.session.dataset.notes
    if recording.graph_changed:
        notes.append(ReadingNote("the predictions from before the graph changed cannot be checked"))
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
