"""From a recording to the plan of its trials, with what older versions left unsaid."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tui_olg.base.arrays import Ints, Mask
from tui_olg.base.messages import ReadingNote
from tui_olg.files.bytes.source import Source
from tui_olg.files.graphs.bundled import FOLDER
from tui_olg.files.recordings.recording import LABELLING, RUN, Header, View, parse_recording
from tui_olg.files.tables.log import Log
from tui_olg.learning.trial import random_order
from tui_olg.session.exploration import TrialPlan
from tui_olg.session.history import History
from tui_olg.session.lesson import view_of
from tui_olg.session.listed_trials import outside_warnings
from tui_olg.session.replay import Replay
from tui_olg.session.request import Request
from tui_olg.session.steps import Steps


def recorded_plan(request: Request, source: Source) -> TrialPlan:
    replay = Replay(History, request, parse_recording(source.name, source.data))
    past, header = replay.to_the_end(), replay.recording.header
    dataset, path = past.dataset, Path(source.name)
    dataset.notes += outside_warnings(past.trials_outside)
    dataset.inputs.append(path)
    if header.edits:
        dataset.notes.append(ReadingNote(f"{path.name} has what-if edits: {header.edits}"))
    if not request.labels:
        dataset.labels = dataset.unedited.labels = _labels_apart_from_trials(past, header)
    # The recording's trials already show what --active and --steps did.
    settings = past.settings.updated({"active": 0, "steps": None, **request.flags})
    usual_view = view_of(past.settings, header.edits)
    trials = _recorded_trials(replay, usual_view)
    log = Log.of_cells(header.columns, past.cells) if header.columns else None
    is_whole = not (past.trials_outside or settings.active or settings.steps is not None)
    is_own = header.kind == RUN and path.is_file() and path.parent != FOLDER
    return replace(
        TrialPlan.of(dataset, settings, trials, past.steps[: past.given], past.class_names, log),
        recorded=True,
        home=path if is_whole and is_own else None,
        preface=past.preface,
        opening_view=past.opening_view or usual_view,
    )


def _labels_apart_from_trials(past: History, header: Header) -> dict[str, str]:
    """Only these may be used ahead of their vertex's trial."""
    labels, graph = past.dataset.labels, past.graph
    if header.kind == LABELLING:
        answers = past.given_labels()
        return {name: label for name, label in answers.items() if name not in graph.positions}
    is_older_log = header.columns and header.sources is None
    if is_older_log:  # up to 0.3, the header had the label of each vertex's first row
        tried = {graph.names[vertex] for vertex in np.unique(past.trials.vertex).tolist()}
        return {name: label for name, label in labels.items() if name not in tried}
    return labels


def _recorded_trials(replay: Replay[History], usual_view: View) -> Steps:
    """With what a recording leaves unsaid. `usual_view` is for the notes that hold none."""
    past, header = replay.session, replay.recording.header
    dataset, trials = past.dataset, past.trials
    if header.kind == RUN and past.settings.order == "random":
        order = random_order(dataset.in_use(header.labels), replay.first_settings.seed)
        trials = trials.with_columns(drawn=_drawn_in(order, trials))
    edited = dataset.in_use(dict(header.edits.relabel))  # their trials hold the edit's label
    notes = {at: typed for at, typed in trials.typed.items() if typed.note}
    viewed = {at: (typed.note, typed.view or usual_view) for at, typed in notes.items()}
    return trials.as_a_file_lists_them(but_on=edited).with_notes(viewed)


def _drawn_in(order: Ints, trials: Steps) -> Mask:
    """Which trials are passive, and on the vertex that this random order has next."""
    drawn = np.zeros(len(trials), dtype=bool)
    to_come, seen = iter(order.tolist()), set[int]()
    for place, step in enumerate(trials):
        if not step.active:
            expected = next((vertex for vertex in to_come if vertex not in seen), None)
            if expected is None:
                break
            drawn[place] = step.vertex == expected
        seen.add(step.vertex)
    return drawn
