"""Writing a session out: its recording, and its predictions."""

from itertools import combinations
from pathlib import Path

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.files.exports.writing import (
    PREDICTION_COLUMNS,
    WrittenFiles,
    check_writable,
    csv_text,
    write_whole,
)
from tui_olg.files.recordings.format import RUN, Event, recording_text
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.ties import winning_scores
from tui_olg.study.request import Request
from tui_olg.study.sessions.session import Session

UNDECIDED = "undecided"
Row = tuple[str, str, float | str, str]


def save_recording(session: Session, path: Path, force: bool) -> None:
    write_whole(path, recording_of(session, path), force)


def recording_of(session: Session, path: Path) -> str:
    """The trials up to the position, as the present learner played them."""
    names, classes = session.graph.names, session.classes.names
    played = zip(session.steps[: session.position], session.catch_up().outcomes, strict=False)
    events = [Event("note", text=session.preface)] if session.preface else []
    for step, done in played:
        guess = classes[done.prediction]
        events.append(
            Event("trial", names[step.vertex], step.label, guess, done.score, step.active)
        )
        if step.annotation:
            events.append(Event("note", text=step.annotation))
    oracle = {names[vertex]: label for vertex, label in session.oracle.items()}
    header = session.header(RUN, path, session.dataset.labels | oracle)
    if session.classes.positive is None:  # "rest", answered under --positive, is now a class
        header.classes.extend(
            sorted({event.label for event in events if event.label} - set(header.classes))
        )
    return recording_text(header, events)


def export_predictions(session: Session, path: Path, force: bool) -> None:
    """A row for every vertex of the file. Those outside the component in use are undecided."""
    undecided = "" if UNDECIDED in session.classes.names else UNDECIDED
    in_use = _rows_in_use(session, undecided)
    table: list[Row] = [PREDICTION_COLUMNS]
    for name in session.dataset.whole.names:
        table.append(in_use.get(name) or (name, undecided, "", _label_outside(session, name)))
    write_whole(path, csv_text(table), force)


def _rows_in_use(session: Session, undecided: str) -> dict[str, Row]:
    classes = session.classes.names
    predicted = session.predictions()
    scores: Floats = np.zeros(len(predicted))
    if session.position:  # otherwise there may be no kernel yet, and no need of one
        scores = (
            winning_scores(session.catch_up().scores(), np.maximum(predicted, 0)) + 0.0
        )  # no −0
    columns = session.graph.names, predicted.tolist(), scores.tolist(), session.labels().tolist()
    rows: dict[str, Row] = {}
    for name, guess, score, label in zip(*columns, strict=True):
        given = "" if label == UNKNOWN else classes[label]
        if guess == UNKNOWN:
            rows[name] = name, undecided, "", given
        else:
            rows[name] = name, classes[guess], score, given
    return rows


def _label_outside(session: Session, vertex: str) -> str:
    classes = session.classes
    label = session.dataset.labels.get(vertex, "")
    return classes.names[classes.label(label)] if label and classes.positive else label


def check_outputs(request: Request) -> None:
    """Refuse now what `save_requested` would refuse after the work."""
    named = {"record": request.record, "predictions": request.predictions, "log": request.log}
    given = [(flag, path) for flag, path in named.items() if path]
    for (one, path), (other, other_path) in combinations(given, 2):
        if path.resolve() == other_path.resolve():
            raise InputError(f"{path}: --{one} and --{other} name the same file")
    for path in request.outputs:
        check_writable(path, request.force)


def save_requested(
    session: Session, request: Request, written: WrittenFiles | None = None
) -> list[str]:
    """Write what --record and --predictions ask for, and say so."""
    written = written or WrittenFiles()
    saved = []
    if (path := request.record) and not request.labelling:
        save_recording(session, path, request.force or path in written)
        written.add(path)
        saved.append(f"recorded to {path}")
    if path := request.predictions:
        export_predictions(session, path, request.force or path in written)
        written.add(path)
        saved.append(f"predictions written to {path}")
    return saved
