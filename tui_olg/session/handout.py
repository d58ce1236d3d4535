"""Pictures of a session: one for a slide, or one for each note of a lesson."""

from pathlib import Path

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import counted, figure
from tui_olg.files.exports.pictures import Section, Slide, page, svg
from tui_olg.files.exports.writing import check_not_input, write_whole
from tui_olg.graph.classes import UNKNOWN, is_cut
from tui_olg.learning.learners.own import learner_named
from tui_olg.session.lesson import Lesson
from tui_olg.session.readouts import measures
from tui_olg.session.readouts.ceiling import guarantee_of
from tui_olg.session.readouts.graph_report import GraphReport
from tui_olg.session.request import Request
from tui_olg.session.session import Session

FULL_NAMES = {"bound": "cut-size bound"}


def save_picture(
    session: Session, path: Path, force: bool, shading: str, selected: int, labels_hidden: bool
) -> None:
    check_not_input(path, session.dataset.inputs)
    write_whole(path, svg(_slide(session, shading, selected, labels_hidden)), force)


def _slide(session: Session, shading: str, selected: int, labels_hidden: bool = False) -> Slide:
    graph, rows = session.graph, session.dataset.rows
    revealed = session.catch_up().revealed
    labels = revealed if labels_hidden else session.labels()
    lower, upper, _ = graph.edges
    mistakes = _trials_at(session, only_mistakes=True)
    values = _shades(session, shading, selected)
    return Slide(
        (rows and rows.titles(graph.names)) or graph.names,
        session.dataset.layout,
        graph.edges,
        cut=is_cut(labels[lower], labels[upper]),
        class_names=session.classes.names,
        classes=np.where(revealed != UNKNOWN, revealed, session.predictions()),
        revealed=revealed != UNKNOWN,
        mistaken=(mistakes > 0) & session.measures_error,  # a labeller's answers are no mistakes
        shading=shading,
        values=None if values is None or np.isnan(values).all() else values,
    )


def _trials_at(session: Session, only_mistakes: bool = False) -> Ints:
    trials = session.outcomes()
    vertices = trials.vertex[trials.mistake] if only_mistakes else trials.vertex
    return np.bincount(vertices, minlength=len(session.graph))


def _shades(session: Session, shading: str, selected: int) -> Floats | None:
    """The values behind the explorer's shading of this name. NaN is where there is none."""
    match shading:
        case "Kᵢᵢ":
            return session.setup.graph_kernel.diagonal
        case "kernel column":
            return session.kernel_column(selected)
        case "active score":
            return np.where(session.askable(), session.active_values(), np.nan)
        case "error rate":
            trials, mistakes = _trials_at(session), _trials_at(session, only_mistakes=True)
            return np.where(trials > 0, mistakes / np.maximum(trials, 1), np.nan)
        case "part of the cut":
            cut = measures.resistance_readout(session, session.labels())
            return cut.by_vertex if cut else None
        case "part of the guarantee":
            guarantee = guarantee_of(session)
            return guarantee.by_vertex if guarantee else None
    return None


def save_handout(lesson: Lesson, request: Request) -> str:
    """A section for each note or, with none, for the end of the run. Returns what to say."""
    assert request.handout is not None
    lesson.go_to_end()
    notes = lesson.notes()
    sections = [
        _section(lesson, trial, note) for trial, note in (notes or {lesson.trial_count: ""}).items()
    ]
    write_whole(request.handout, page(lesson.dataset.unedited.headline, sections), request.force)
    return f"a handout with {counted(len(notes), 'note')} written to {request.handout}"


def _section(lesson: Lesson, trial: int, note: str) -> Section:
    lesson.go_to(trial)
    view = lesson.bring_back_view()
    selected = lesson.steps[lesson.position - 1].vertex if lesson.position else 0
    slide = _slide(lesson, (view and view.shading) or "", selected)
    heading = f"Trial {trial:,}" if trial else "Before the first trial"
    return Section(heading, note, _figures(lesson), slide)


def _figures(lesson: Lesson) -> dict[str, str]:
    """With edits, those that they moved read "before → after"."""
    found = {"learner": lesson.learner.title}
    if lesson.trial_count:
        last, classes = lesson.outcomes()[-1], lesson.classes.names
        vertex, guess = lesson.graph.names[last.move.vertex], classes[last.prediction]
        found["this trial"] = f"{vertex} is {classes[last.move.label]}; predicted {guess}"
    if lesson.edits:
        found["edits"] = str(lesson.edits)
    before = lesson.before_edits()
    earlier = _counts(before) if before else {}
    for name, now in _counts(lesson).items():
        found[name] = now if earlier.get(name, now) == now else f"{earlier[name]} → {now}"
    if lesson.rival:
        title = learner_named(lesson.rival).title
        found[f"{title}'s mistakes"] = f"{lesson.mistakes(lesson.rival):,}"
    return found


def _counts(session: Session) -> dict[str, str]:
    run = measures.final_progress(session)
    counts = {"mistakes": f"{session.mistakes():,}"}
    named = {"mistake bound": run.bound or None, "‖g‖²": run.norm_sq}  # a bound of 0 is none yet
    counts |= {name: figure(value) for name, value in named.items() if value is not None}
    key = GraphReport(session).key_figures()
    return counts | {FULL_NAMES.get(name, name): text for name, text in key.items() if text}
