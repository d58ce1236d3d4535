"""The one way from a recording back to its session, and checking its predictions."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, groupby, pairwise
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
        dataset.inputs += files.sources(dataset)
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
            event = event.updated(settings={**event.settings, **self._flags})
        try:
            self.session.apply(event)
        except InputError as error:
            raise InputError(f"{self.recording.name}, event {number}: ", error.message) from None

    def apply_all(self, events: Sequence[Event], first_number: int) -> None:
        number = first_number
        for are_trials, group in groupby(events, lambda event: event.type == "trial"):
            alike = list(group)
            if not (are_trials and self._apply_at_once(alike)):
                for own_number, event in enumerate(alike, number):
                    self.apply(event, own_number)
            number += len(alike)

    def _apply_at_once(self, trials: Sequence[Event]) -> bool:
        """Returns whether they were accepted. If not, one at a time will tell which is at fault."""
        try:
            self.session.apply_trials(trials)
        except InputError:
            return False
        return True

    def to_the_end(self) -> Kind:
        self.apply_all(self.recording.events, 1)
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
    for first, trials in _recorded_trials(replay):
        if all(trial.prediction is None for trial in trials):
            continue
        predicted = session.catch_up().outcomes.prediction[first:].tolist()
        for place, trial, label in zip(count(first), trials, predicted):
            if trial.prediction is None:
                continue
            checked += 1
            if session.classes.names[label] != trial.prediction:
                return Check(checked, _difference(replay, request, place, trial), notes)
    return Check(checked, "", notes)


def _difference(replay: Replay[History], request: Request, place: int, trial: Event) -> str:
    session, header = replay.session, replay.recording.header
    now = session.classes.names[session.catch_up().outcomes[place].prediction]
    difference = (
        f"trial {session.trial_at(place)}, vertex {quoted(trial.vertex)}: "
        f"the recording predicted {quoted(str(trial.prediction))}, and this run {quoted(now)}"
    )
    learner = session.settings.learner
    is_revised = session.learner.revision != header.revisions.get(learner, 0)
    if is_revised and "learner" not in request.flags:
        difference += f"; {learner} has changed since this was recorded"
    return difference


def _recorded_trials(replay: Replay[History]) -> Iterator[tuple[int, list[Event]]]:
    """The trials in batches, each with the place of its first among the session's steps.

    A batch plays faster than its trials would, but ends before any event that changes how they
    went. Those from before the graph last changed are left out.
    """
    session, events = replay.session, replay.recording.events
    graph_changes = (number for number, event in enumerate(events, 1) if event.type == "graph")
    unchecked = max(graph_changes, default=0)
    replay.apply_all(events[:unchecked], 1)
    changing = [at for at, event in enumerate(events) if event.type not in LEAVE_TRIALS_ALONE]
    ends = sorted({unchecked, len(events), *(at for at in changing if at > unchecked)})
    in_use = session.graph.positions
    for start, end in pairwise(ends):
        replay.apply_all(events[start:end], start + 1)
        parts = (part for event in events[start:end] for part in event.parts)
        trials = [part for part in parts if part.type == "trial" and part.vertex in in_use]
        yield session.position - len(trials), trials
