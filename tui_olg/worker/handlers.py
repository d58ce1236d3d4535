"""What each command does to a session. It may return a few words to show."""

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.text import counted
from tui_olg.files.exports.writing import WrittenFiles
from tui_olg.learning.learners import PAPERS_LEARNERS
from tui_olg.learning.trial import Outcome
from tui_olg.session.base import Session
from tui_olg.session.exploration import Exploration
from tui_olg.session.labelling import Labelling
from tui_olg.session.request import Request
from tui_olg.session.saving import export_predictions, save_recording
from tui_olg.worker.answers import chosen_label, handle_labelling
from tui_olg.worker.commands import (
    Against,
    Annotate,
    Answer,
    Command,
    Configure,
    Do,
    GoTo,
    Pick,
    Save,
    Search,
    Seek,
    Skip,
    Step,
)
from tui_olg.worker.jumps import go_to_next, go_to_previous
from tui_olg.worker.messages.graph import Matches


class Handler:
    """It also holds the second learner, and which files have been written."""

    def __init__(self, session: Exploration | Labelling, request: Request) -> None:
        self.session = session
        self.written = WrittenFiles()
        self.rival = request.against
        self._with_probabilities = request.probabilities
        self._other_learner: list[str] = []  # the last in use that is not one of the paper's

    def handle(self, command: Command) -> str | Matches | None:
        session = self.session
        match command:
            case Configure(changes):
                session.configure(changes)
            case Do.NEXT_LEARNER:
                self._next_learner()
            case Against(learner):
                if learner:
                    session.follow(learner, session.position).scores()  # it may be refused
                self.rival = learner
            case Search(text):
                return _search(session, text)
            case Save(path, True, force):
                save_recording(session, path, force)
                self.written.add(path)
                return f"{counted(session.trial_count, 'trial')} recorded to {path}"
            case Save(path, False, force):
                export_predictions(session, path, force, self._with_probabilities)
                self.written.add(path)
                return f"predictions written to {path}"
            case Seek() if isinstance(session, Exploration):
                return self._seek(session, command)
            case _ if isinstance(session, Exploration):
                return _explore(session, command)
            case _:
                return handle_labelling(session, command)
        return None

    def _next_learner(self) -> None:
        current = self.session.settings.learner
        if current not in PAPERS_LEARNERS:
            self._other_learner = [current]
        names = [*PAPERS_LEARNERS, *self._other_learner]
        self.session.configure({"learner": names[(names.index(current) + 1) % len(names)]})

    def _seek(self, session: Exploration, seek: Seek) -> str | None:
        def wanted(own: Outcome, *others: Outcome) -> bool:
            if others:
                return own.prediction != others[0].prediction
            return own.mistake and seek.cell in (None, (own.move.label, own.prediction))

        learners = [session.settings.learner]
        if seek.disagreement:
            if self.rival is None:
                raise InputError("there is no second learner; V chooses one")
            learners.append(self.rival)
        if (go_to_next if seek.direction > 0 else go_to_previous)(session, learners, wanted):
            return None
        kind = "disagreement" if seek.disagreement else "such mistake" if seek.cell else "mistake"
        return f"there is no {kind} {'after' if seek.direction > 0 else 'before'} this trial"


def _search(session: Session, text: str) -> Matches:
    graph, rows, wanted = session.graph, session.dataset.rows, text.casefold()
    in_rows = set(rows.holding(text) if rows else ())
    found = (wanted in name.casefold() or name in in_rows for name in graph.names)
    return Matches(text, np.fromiter(found, bool, len(graph)))


def _explore(session: Exploration, command: Command) -> str | None:
    match command:
        case Step(trials):
            if trials > 1 and (noted := session.next_annotation()):
                trials = min(trials, noted - session.trial_count)
            return _step(session, trials)
        case Do.BACK if not session.held:
            return _step(session, -1)
        case Do.BACK | Do.WITHDRAW:
            session.held = None
        case GoTo(trial):
            session.go_to(trial)
        case Do.HOLD | Skip() if session.upcoming() is None:
            return "there is no next trial"
        case Do.HOLD:
            session.hold()
        case Skip():
            session.skip()
        case Answer(choice):
            session.answer(chosen_label(session, choice))
        case Pick(vertex):
            ahead = len(session.steps) - session.position
            session.pick(vertex)
            dropped = f", in place of the {counted(ahead, 'trial')} ahead" if ahead else ""
            if not session.held:
                return f"trial {session.trial_count:,} was your own pick{dropped}; b takes it back"
        case Annotate(text):
            session.annotate(text)
        case Do.TOGGLE_ACTIVE:
            session.toggle_active()
    return None


def _step(session: Exploration, trials: int) -> str | None:
    before = session.trial_count
    if before + trials < 0:
        return "this is the start"
    waiting = session.held
    session.go_to(before + trials)
    if session.trial_count != before or session.held != waiting:
        return None
    if waiting:
        return "no file knows this label: answer with a class key, or x to skip"
    if not session.oracle:
        return "there are no labels to learn from: press a or enter and give them yourself"
    return "that was the last trial; r restarts"
