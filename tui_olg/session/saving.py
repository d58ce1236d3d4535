"""Writing a session out: its recording, and its predictions."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.text import counted
from tui_olg.files.exports.graphs import GRAPH_SUFFIXES, graph_bytes
from tui_olg.files.exports.writing import (
    PREDICTION_COLUMNS,
    STANDARD_OUTPUT,
    WrittenFiles,
    check_not_input,
    check_writable,
    csv_text,
    write_whole,
)
from tui_olg.files.recording import RUN, Event, recording_text
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.prediction_rule import winning_scores
from tui_olg.session.base import Session
from tui_olg.session.dataset import Dataset
from tui_olg.session.request import Request

UNDECIDED = "undecided"


def save_recording(session: Session, path: Path, force: bool) -> None:
    check_not_input(path, session.dataset.inputs)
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


def export_predictions(
    session: Session, path: Path, force: bool, probabilities: bool = False
) -> None:
    """As CSV or, by the name's ending, as the graph with these columns on its vertices."""
    check_not_input(path, session.dataset.inputs)
    columns = _prediction_columns(session, probabilities)
    if path.suffix.lower() in GRAPH_SUFFIXES:
        del columns["vertex"]
        write_whole(path, graph_bytes(session.dataset.whole, columns, path.suffix.lower()), force)
    else:
        write_whole(path, csv_text([list(columns), *zip(*columns.values(), strict=True)]), force)


def _prediction_columns(session: Session, probabilities: bool) -> dict[str, list[Any]]:
    """A cell for every vertex of the file. Those outside the component in use are undecided."""
    classes, names = session.classes.names, session.dataset.whole.names
    predicted, labels = session.predictions(), session.labels().tolist()
    places = [session.graph.positions.get(name) for name in names]
    decided = [None if at is None or predicted[at] == UNKNOWN else at for at in places]

    def column(values: Sequence[Any], otherwise: str | None = None) -> list[Any]:
        return [otherwise if at is None else values[at] for at in decided]

    scores: Floats = np.zeros(len(predicted))
    if session.position:  # otherwise there may be no kernel yet, and no need of one
        scores = (
            winning_scores(session.catch_up().scores(), np.maximum(predicted, 0)) + 0.0
        )  # no −0
    named = np.array([*classes, ""], dtype=object)  # UNKNOWN takes the last
    given = session.given_labels()
    cells = (
        list(names),
        column(named[predicted].tolist(), "" if UNDECIDED in classes else UNDECIDED),
        column(scores.tolist()),
        [
            _as_learnt(session, given.get(name, "")) if at is None else named[labels[at]]
            for name, at in zip(names, places, strict=True)
        ],
    )
    columns: dict[str, list[Any]] = dict(zip(PREDICTION_COLUMNS, cells, strict=True))
    if probabilities:
        found = session.probabilities()
        columns["probability"] = column(found.probability.tolist())
        columns["runner_up"] = column(named[found.runner_up].tolist())
    return columns


def _as_learnt(session: Session, label: str) -> str:
    classes = session.classes
    return classes.names[classes.label(label)] if label and classes.positive else label


def check_outputs(request: Request) -> None:
    """Refuse now what `save_requested` would refuse after the work."""
    for (one, path), (other, other_path) in combinations(request.files_written.items(), 2):
        if path.resolve() == other_path.resolve():
            raise InputError(f"{path}: ", Flag(one), " and ", Flag(other), " name the same file")
    if request.on_screen and STANDARD_OUTPUT in request.outputs:
        raise InputError("the screen has standard output to itself; name a file to write")
    if request.labelling and request.record == STANDARD_OUTPUT:
        raise InputError(
            "answers cannot be kept in standard output; name a file with ", Flag("record")
        )
    protect_inputs(request)
    for path in request.outputs:
        check_writable(path, request.force)


def protect_inputs(request: Request, dataset: Dataset | None = None) -> None:
    """Refuse an output that is an input: one that the request names, or that the dataset found."""
    read = request.files_read
    if _saves_lesson_back(request):
        del read["trials"]
    inputs = [Path("/dev/stdin" if file == "-" else file) for file in read.values()]
    learners = (request.flags.get("learner") or "", request.against or "")
    inputs += [Path(name.partition(".py:")[0] + ".py") for name in learners if ".py:" in name]
    for path in request.files_written.values():
        check_not_input(path, [*inputs, *(dataset.inputs if dataset else ())])


def _saves_lesson_back(request: Request) -> bool:
    """Whether the explorer records to the file that it plays, which it saves whole."""
    if not (request.on_screen and request.record and request.trials):
        return False
    return request.record.resolve() == Path(request.trials).resolve()


def save_requested(
    session: Session, request: Request, written: WrittenFiles | None = None
) -> list[str]:
    """Write what --record and --predictions ask for, and say so."""
    written = written or WrittenFiles()
    saved = []
    if (path := request.record) and not request.labelling:
        save_recording(session, path, request.force or path in written)
        written.add(path)
        saved.append(f"{counted(session.trial_count, 'trial')} recorded to {path}")
    if path := request.predictions:
        export_predictions(session, path, request.force or path in written, request.probabilities)
        written.add(path)
        saved.append(
            f"predictions written to {'standard output' if path == STANDARD_OUTPUT else path}"
        )
        if request.probabilities and (caveat := session.probabilities().caveat):
            saved.append(caveat)
    return saved
