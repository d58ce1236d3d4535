"""Playing a recording again, to see whether it makes the same predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Note
from tui_olg.base.text import quoted
from tui_olg.files.recordings.format import Event
from tui_olg.files.recordings.reader import is_recording, parse_recording
from tui_olg.session.history import History
from tui_olg.session.opening.explorations import trials_source
from tui_olg.session.opening.features import load_recorded_features
from tui_olg.session.opening.recorded_graph import recorded_dataset
from tui_olg.session.opening.recordings import Replayer
from tui_olg.session.request import Request

LEAVE_TRIALS_ALONE = ("trial", "ask", "skip", "note", "version")


@dataclass(frozen=True)
class Check:
    """`difference` names the first prediction that differs, if one does."""

    trials: int
    difference: str
    notes: list[Note]


def check_recording(request: Request) -> Check:
    source = trials_source(request)
    assert source is not None
    if not is_recording(source.data):
        raise InputError(f"{source.name}: not a recording, so it holds no predictions to check")
    recording = parse_recording(source.name, source.data)
    dataset = recorded_dataset(request, recording, source.name)
    load_recorded_features(dataset, request, recording.header, source.name)
    if recording.graph_changed:
        dataset.notes.append(
            Note("the predictions from before the graph changed cannot be checked")
        )
    replayer = Replayer(History, dataset, recording, source.name, request.flags)
    session = replayer.session
    checked = 0
    for place, trial in _recorded_predictions(replayer, recording.events):
        checked += 1
        now = session.classes.names[session.catch_up().outcomes[place].prediction]
        if now != trial.prediction:
            difference = (
                f"trial {place - session.given + 1}, vertex {quoted(trial.vertex)}: "
                f"the recording predicted {quoted(trial.prediction)}, and this run {quoted(now)}"
            )
            return Check(checked, difference, dataset.notes)
    return Check(checked, "", dataset.notes)


def _recorded_predictions(
    replayer: Replayer[History], events: Sequence[Event]
) -> Iterator[tuple[int, Event]]:
    """Each trial that holds a prediction, with its place among the session's steps.

    They come in batches, which play faster, but before any event that changes how they went.
    """
    session = replayer.session
    batch: list[tuple[int, Event]] = []
    changes = (number for number, event in enumerate(events, 1) if event.type == "graph")
    last_change = max(changes, default=0)
    for number, event in enumerate(events, 1):
        if event.type not in LEAVE_TRIALS_ALONE:
            yield from batch
            batch = []
        place = session.position
        replayer.apply(event, number)
        if number > last_change:
            trials = (part for part in event.parts if part.type == "trial")
            in_use = (trial for trial in trials if trial.vertex in session.graph.positions)
            batch += [pair for pair in enumerate(in_use, place) if pair[1].prediction is not None]
    yield from batch
