"""What each command does to a session. It may return a few words to show."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.progress import as_part_of
from tui_olg.base.text import counted, quoted
from tui_olg.files.exports.writing import WrittenFiles
from tui_olg.files.recording import View
from tui_olg.graph.classes import answer_keys
from tui_olg.learning.learners import PAPERS_LEARNERS
from tui_olg.learning.trial import Outcome
from tui_olg.session.base import Session
from tui_olg.session.exploration import Exploration
from tui_olg.session.handout import save_picture
from tui_olg.session.labelling import Labelling
from tui_olg.session.lesson import Lesson
from tui_olg.session.request import Request
from tui_olg.session.saving import export_predictions, save_recording
from tui_olg.session.steps import Question, Step
from tui_olg.worker.commands import (
    AddClass,
    Against,
    Annotate,
    Answer,
    Command,
    Configure,
    Do,
    EditGraph,
    GoTo,
    GoToTime,
    Pick,
    Play,
    Save,
    Search,
    Seek,
    Skip,
)
from tui_olg.worker.updates import Matches

Wanted = Callable[..., bool]  # given a trial's step, and its outcome under each learner
REPLANNING = {"order", "seed"}
SINGLY = 8  # trials played one by one, since going back from too far costs a solve


class Handler:
    """`home` is the lesson's own file, and `view` the last that a note has brought back."""

    def __init__(self, session: Lesson | Labelling, request: Request) -> None:
        self.session = session
        self.written = WrittenFiles()
        self.home = session.plan.home if isinstance(session, Lesson) else None
        if self.home:
            self.written.add(self.home)
        self.view: View | None = None
        self.closing: Do | None = None  # what the user wants done with unsaved work
        self._with_probabilities = request.probabilities
        self._other_learner: list[str] = []  # the last in use that is not a usual one
        self._last_command: Command | None = None

    def handle(self, command: Command) -> str | Matches | None:
        if command is Do.REFRESH:
            return None
        last, self._last_command = self._last_command, None
        if command is Do.BACK and isinstance(last, Pick) and isinstance(self.session, Lesson):
            command = Do.WITHDRAW if self.session.held else Do.UNDO
        reply = self._obey(command)
        self._last_command = command
        return self.follow_notes(only_at_one=isinstance(command, Seek)) or reply

    def follow_notes(self, only_at_one: bool = False) -> str | None:
        if not isinstance(lesson := self.session, Lesson):
            return None
        were_aside = lesson.has_edits_set_aside
        self.view = lesson.follow_notes(only_at_one) or self.view
        if lesson.has_edits_set_aside and not were_aside:
            return "this is the note's own graph; u brings your edits back"
        return None

    def _obey(self, command: Command) -> str | Matches | None:
        session = self.session
        match command:
            case Configure(changes) if isinstance(session, Lesson) and changes.keys() & REPLANNING:
                with session.undoable("the new order of trials"):
                    session.configure(changes)
            case Configure(changes):
                session.configure(changes)
            case Do.NEXT_LEARNER:
                self._next_learner()
            case Against(learner):
                if learner:
                    session.follow(learner, session.position).scores()  # it may be refused
                session.rival = learner
            case Search(text):
                return _search(session, text)
            case Save():
                return self._save(command)
            case Do.KEEP | Do.DISCARD:
                self.closing = command
            case Seek() if isinstance(session, Lesson):
                return self._seek(session, command)
            case _ if isinstance(session, Lesson):
                return _explore(session, command)
            case _:
                return handle_labelling(session, command)
        return None

    def _save(self, save: Save) -> str:
        session, path = self.session, save.path
        if save.recording and isinstance(session, Lesson):
            said = save_recording(session, path, save.force)
            self.home = path
        elif save.picture:
            save_picture(session, path, save.force, *save.picture)
            said = f"the picture is in {path}"
        else:
            export_predictions(session, path, save.force, self._with_probabilities)
            said = f"predictions written to {path}"
        self.written.add(path)
        return said

    def _next_learner(self) -> None:
        current, usual = self.session.settings.learner, usual_learners(self.session)
        if current not in usual:
            self._other_learner = [current]
        names = [*(usual or PAPERS_LEARNERS), *self._other_learner]
        self.session.configure({"learner": names[(names.index(current) + 1) % len(names)]})

    def _seek(self, session: Exploration, seek: Seek) -> str | None:
        def wanted(step: Step, own: Outcome, *others: Outcome) -> bool:
            if seek.value and session.columns:
                column, value = seek.value
                if session.columns.value(step.cells, column) != value:
                    return False
            if others:
                return own.prediction != others[0].prediction
            return own.mistake and seek.cell in (None, (own.move.label, own.prediction))

        learners = [session.settings.learner]
        if seek.disagreement:
            if session.rival is None:
                raise InputError("there is no second learner; V chooses one")
            learners.append(session.rival)
        length = len(session.steps)
        found = (go_to_next if seek.direction > 0 else go_to_previous)(session, learners, wanted)
        session.keep_only(length)
        if found:
            return None
        kind = "such " * bool(seek.cell or seek.value)
        kind += "disagreement" if seek.disagreement else "mistake"
        return f"there is no {kind} {'after' if seek.direction > 0 else 'before'} this trial"


def usual_learners(session: Session) -> list[str]:
    """Those of the paper's three and N-Proj that suit the graph."""
    if session.graph.component_count == 1:
        return [*PAPERS_LEARNERS, "n-proj"]
    return list(PAPERS_LEARNERS) if session.settings.ridge else []


def _search(session: Session, text: str) -> Matches:
    graph, rows, wanted = session.graph, session.dataset.rows, text.casefold()
    in_rows = set(rows.holding(text) if rows else ())
    found = (wanted in name.casefold() or name in in_rows for name in graph.names)
    return Matches(text, np.fromiter(found, bool, len(graph)))


def _explore(session: Lesson, command: Command) -> str | None:
    match command:
        case Play(trials):
            if trials > 1 and (noted := session.next_annotation()):
                trials = min(trials, noted - session.trial_count)
            return _step(session, trials)
        case Do.BACK if not session.held:
            return _step(session, -1)
        case Do.BACK | Do.WITHDRAW:
            session.held = None
        case GoTo(trial):
            session.go_to(trial)
        case GoToTime(time):
            session.go_to_time(time)
        case Do.HOLD | Skip() if session.upcoming() is None:
            return "there is no next trial"
        case Do.HOLD:
            session.hold()
        case _:
            return _change(session, command)
    return None


def _change(lesson: Lesson, command: Command) -> str | None:
    match command:
        case Skip():
            with lesson.undoable("the skip"):
                lesson.skip()
        case Answer(choice):
            with lesson.undoable("your label"):
                lesson.answer(chosen_label(lesson, choice))
        case Pick(vertex) if vertex not in lesson.oracle:
            lesson.pick(vertex)  # which only asks for its label
        case Pick(vertex):
            with lesson.undoable("your pick"):
                lesson.pick(vertex)
            return f"trial {lesson.trial_count:,} was your own pick; b takes it back"
        case Do.TOGGLE_ACTIVE:
            with lesson.undoable("the switch between passive and active"):
                lesson.toggle_active()
        case Do.CUT:
            if not (ahead := len(lesson.whole()) - lesson.position):
                return "there are no trials ahead to cut"
            with lesson.undoable("the cut"):
                lesson.cut()
            return f"cut {counted(ahead, 'trial')} from the end; u undoes that"
        case Annotate(text, shading, enlarged):
            lesson.annotate(text, replace(lesson.view, shading=shading, enlarged=enlarged))
        case EditGraph(edit, take_back):
            pieces = lesson.graph.component_count
            lesson.edit(edit, take_back)
            if lesson.graph.component_count > pieces:
                return f"that split the graph: it has {lesson.graph.component_count:,} components"
        case Do.UNDO:
            return f"undid {lesson.undo()}"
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


def go_to_next(session: Exploration, learners: Sequence[str], wanted: Wanted) -> bool:
    """Go to just after it. If there is none, stay, and return False."""
    start, held = session.trial_count, session.held
    while True:
        searched = session.trial_count
        with as_part_of("looking ahead", (searched - start) / max(1, session.total - start)):
            session.go_to(searched + max(1, (searched - start) // SINGLY))
            if _land(session, learners, wanted, range(searched, session.trial_count)):
                return True
        if session.trial_count == searched:
            session.go_to(start)
            session.held = held
            return False


def go_to_previous(session: Exploration, learners: Sequence[str], wanted: Wanted) -> bool:
    return _land(session, learners, wanted, range(session.trial_count - 2, -1, -1))


def _land(session: Exploration, learners: Sequence[str], wanted: Wanted, trials: range) -> bool:
    played: list[list[Outcome]] = [
        session.follow(learner, session.position).outcomes for learner in learners
    ]
    for trial in trials:
        place = session.given + trial
        if wanted(session.steps[place], *(outcomes[place] for outcomes in played)):
            session.go_to(trial + 1)
            return True
    return False


def keys_of(session: Session) -> dict[str, int]:
    keys = answer_keys(session.key_order)
    return {key: session.classes.label(name) for key, name in keys.items()}


def chosen_label(session: Session, choice: int | str) -> int:
    keys = keys_of(session)
    if isinstance(choice, str) and choice not in keys:
        raise InputError(f"no class has the key {choice}; the keys are {' '.join(sorted(keys))}")
    return keys[choice] if isinstance(choice, str) else choice


def _title(session: Session, vertex: int) -> str:
    name, rows = session.graph.names[vertex], session.dataset.rows
    return ((rows and rows.titles([name])) or [name])[0]


def handle_labelling(session: Labelling, command: Command) -> str | None:
    match command:
        case Answer(choice, shown):
            name = session.classes.names[chosen_label(session, choice)]
            return _answer(session, _asked(session, shown), name)
        case Skip(shown):
            vertex = _asked(session, shown).vertex
            if not session.is_answered(vertex):
                session.skip(vertex)
                return f"skipped {_title(session, vertex)}"
            session.ask(None)
        case Do.BACK:
            undone = session.undo()
            if undone.type == "batch":
                return f"undid the batch of {counted(len(undone.events), 'answer')}"
            kind = "answer" if undone.type == "trial" else undone.type
            subject = f"for {undone.vertex}" if undone.vertex else quoted(undone.label)
            return f"undid the {kind} {subject}"
        case Pick(vertex):
            session.ask(vertex)
        case Seek(direction):
            return _ask_a_suspect(session, direction)
        case Do.WITHDRAW:
            session.ask(None)
        case Do.SPOT_CHECK:
            return "no vertex is left to check" if session.spot_check() is None else None
        case AddClass(name):
            session.add_class(name)
            return f"added the class {quoted(name.strip())}"
    return None


def _ask_a_suspect(session: Labelling, direction: int) -> str | None:
    suspects = [each.vertex for each in session.suspects()] if session.position else []
    if not suspects:
        return "the other answers contradict none"
    asked = session.asked.vertex if session.asked else None
    place = suspects.index(asked) + direction if asked in suspects else min(0, direction)
    session.ask(suspects[place % len(suspects)])
    return None


def _asked(session: Labelling, shown: int | None) -> Question:
    """A key pressed before its question was drawn must not label an unseen vertex."""
    question = session.question()
    if question is None:
        raise InputError("no question is left; enter chooses any vertex")
    if question.vertex != shown:
        raise InputError("that key came before this question was shown, so it was not used")
    return question


def _answer(session: Labelling, question: Question, name: str) -> str:
    vertex = question.vertex
    if not session.is_answered(vertex):
        session.answer(question, name)
        return f"saved: {_title(session, vertex)} is {name}"
    same = session.labels()[vertex] == session.classes.label(name)
    session.correct(vertex, name)
    return (
        f"saved the {'confirmation' if same else 'correction'}: {_title(session, vertex)} is {name}"
    )
