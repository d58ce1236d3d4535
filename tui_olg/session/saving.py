"""Writing a session out: its recording, and its predictions."""

from collections.abc import Sequence
from dataclasses import replace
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
    STANDARD_OUTPUT,
    WrittenFiles,
    check_not_input,
    check_writable,
    write_csv,
    write_whole,
    written_to,
)
from tui_olg.files.recordings.recording import RUN, Event, Header
from tui_olg.files.tables.column import PREDICTION_COLUMNS
from tui_olg.files.tables.log import Log
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.learners.own import code_files
from tui_olg.learning.prediction_rule import winning_scores
from tui_olg.learning.trial import Trials
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration
from tui_olg.session.lesson import Lesson
from tui_olg.session.readouts import run_report
from tui_olg.session.request import Request
from tui_olg.session.session import Session
from tui_olg.session.transcript import Transcript
from tui_olg.session.what_if import Twin

UNDECIDED = "undecided"


def save_recording(session: Exploration, path: Path, force: bool, play: bool = True) -> str:
    """Write it whole, and say so."""
    _check_not_input(path, session.dataset.inputs, session.plan.home)
    if isinstance(session, Lesson):
        session.keep_view()
    transcript = transcript_of(session, path, play)
    write_whole(path, transcript.pieces(), force)
    if isinstance(session, Lesson):
        session.mark_saved()
    return (
        f"{counted(transcript.trials, 'trial')} recorded to {path}{_also_held(transcript.header)}"
    )


def _also_held(header: Header) -> str:
    """What the user may not expect to give away with it. A bundled graph's labels are public."""
    held = ["the graph"] if header.graph.links else []
    if header.labels and (header.sources or not header.graph.bundled):
        held.append(f"all {counted(len(header.labels), 'label')}")
    return f", with {' and '.join(held)}" if held else ""


def _as_recorded(session: Exploration) -> Session:
    """All of its steps, under the settings and edits for a recording's header."""
    settings, edits, steps = session.settings, session.dataset.edits, session.all_steps()
    if isinstance(session, Lesson) and session.has_notes and (view := session.opening_view):
        settings, edits = session.viewed(view), session.loose_edits or view.edits
    if (settings, edits, steps) == (session.settings, session.dataset.edits, session.steps):
        return session
    return Twin(session, edits, settings, steps)


def transcript_of(lesson: Exploration, path: Path, play: bool = True) -> Transcript:
    """Its recording. Unless it may `play`, some trials lack their prediction."""
    session = _as_recorded(lesson)
    learner = session.settings.learner
    if play and session.steps:
        session.loop_at(learner, len(session.steps))
    played = session.steps_played(learner)
    outcomes = session.runs[learner].loop.outcomes[:played] if played else Trials.blank(0, 1)
    # Loose edits go into the header, so the opening view has to say that it is without them.
    opens_otherwise = isinstance(lesson, Lesson) and lesson.has_notes and lesson.loose_edits
    preface = Event("note", text=lesson.preface, view=lesson.opening_view)
    return Transcript(
        header=_header_of(session, lesson.log, path),
        preface=preface if lesson.preface or opens_otherwise else None,
        steps=session.steps,
        predictions=outcomes.prediction,
        scores=outcomes.score,
        vertex_names=session.graph.names,
        class_names=session.classes.names,
        relabelled=set(session.dataset.relabelled),
        log=lesson.log,
        trials=len(session.steps) - session.given,
    )


def _header_of(session: Session, log: Log | None, path: Path) -> Header:
    header = session.header(RUN, path, session.dataset.labels)
    if session.classes.positive is None:  # "rest", answered under --positive, is now a class
        header.classes.extend(sorted(set(session.steps.label_names()) - set(header.classes)))
    return replace(header, columns=None if log is None else log.columns)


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
        write_csv(path, [list(columns), *zip(*columns.values(), strict=True)], force)


def _prediction_columns(session: Session, probabilities: bool) -> dict[str, list[Any]]:
    """A cell for every vertex of the file. Those outside the component in use are undecided."""
    classes, names = session.classes.names, session.dataset.whole.names
    scores: Floats = np.zeros(len(session.graph))
    if fit := session.batch_fit():
        predicted, labels = fit.predicted, np.full(len(scores), UNKNOWN)
        labels[fit.vertices] = fit.labels
        scores = winning_scores(2 * fit.chances[:, -session.setup.problems :] - 1, predicted)
    else:
        predicted, labels = session.predictions(), session.labels()
        if session.position:  # otherwise there may be no kernel yet, and no need of one
            scores = winning_scores(session.catch_up().scores(), predicted) + 0.0  # no −0
    places = [session.graph.positions.get(name) for name in names]
    decided = [None if at is None or predicted[at] == UNKNOWN else at for at in places]

    def column(values: Sequence[Any], otherwise: str | None = None) -> list[Any]:
        return [otherwise if at is None else values[at] for at in decided]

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
        found = fit or session.probabilities()
        columns["probability"] = column(found.probability.tolist())
        columns["runner_up"] = column(named[found.runner_up].tolist())
        for name, chances in zip(classes, found.chances.T.tolist(), strict=True):
            columns[f"p:{name}"] = column(chances)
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


def protect_inputs(
    request: Request, dataset: Dataset | None = None, home: Path | None = None
) -> None:
    """Refuse an output that is an input: one that the request names, or that the dataset found.

    The explorer may record to a lesson's `home`, which is not known until the lesson is read.
    """
    inputs = [Path("/dev/stdin" if file == "-" else file) for file in request.files_read.values()]
    code = code_files([request.flags.get("learner"), request.against])
    inputs += code
    if dataset:
        dataset.inputs += code  # so that the keys that write files spare it too
        inputs += dataset.inputs
    elif request.trials:
        home = Path(request.trials)
    for name, path in request.files_written.items():
        _check_not_input(path, inputs, home if name == "record" and request.on_screen else None)


def _check_not_input(path: Path, inputs: list[Path], home: Path | None) -> None:
    if not (home and path.resolve() == home.resolve()):
        check_not_input(path, inputs)


def save_requested(
    session: Session, request: Request, written: WrittenFiles | None = None
) -> list[str]:
    """Write what --record, --log and --predictions ask for, and say so."""
    written = written or WrittenFiles()
    saved = []
    if (path := request.record) and isinstance(session, Exploration):
        saved.append(save_recording(session, path, request.force or path in written))
        written.add(path)
    if (path := request.log) and isinstance(session, Exploration):
        write_csv(path, run_report.trial_log(session, request.against), request.force)
        written.add(path)
        saved.append(written_to("trials", path))
    if path := request.predictions:
        export_predictions(session, path, request.force or path in written, request.probabilities)
        written.add(path)
        saved.append(written_to("predictions", path))
        if request.probabilities:
            saved += filter(None, [(session.batch_fit() or session.probabilities()).caveat])
    return saved
