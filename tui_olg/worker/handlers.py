"""What each command does to a session. It may return a few words to show."""

from tui_olg.base.errors import InputError
from tui_olg.base.text import counted, quoted
from tui_olg.files.exports.writing import WrittenFiles
from tui_olg.graph.classes import answer_keys
from tui_olg.learning.learners import LEARNERS
from tui_olg.study.sessions.exploration import Exploration
from tui_olg.study.sessions.labelling import Labelling
from tui_olg.study.sessions.saving import export_predictions, save_recording
from tui_olg.study.sessions.session import Session
from tui_olg.study.sessions.steps import Question
from tui_olg.worker.commands import (
    AddClass,
    Answer,
    Command,
    Configure,
    Do,
    GoTo,
    Pick,
    Save,
    Skip,
    Step,
)


def keys_of(session: Session) -> dict[str, int]:
    keys = answer_keys(session.key_order)
    return {key: session.classes.label(name) for key, name in keys.items()}


def handle(session: Exploration | Labelling, command: Command, written: WrittenFiles) -> str | None:
    match command:
        case Configure(changes):
            session.configure(changes)
        case Do.NEXT_LEARNER:
            names = list(LEARNERS)
            following = names[(names.index(session.settings.learner) + 1) % len(names)]
            session.configure({"learner": following})
        case Save(path, recording, force):
            (save_recording if recording else export_predictions)(session, path, force)
            written.add(path)
            trials = counted(session.trial_count, "trial")
            return f"{trials} recorded to {path}" if recording else f"predictions written to {path}"
        case _ if isinstance(session, Exploration):
            return _explore(session, command)
        case _:
            return _label(session, command)
    return None


def _chosen_label(session: Session, choice: int | str) -> int:
    keys = keys_of(session)
    if isinstance(choice, str) and choice not in keys:
        raise InputError(f"no class has the key {choice}; the keys are {' '.join(sorted(keys))}")
    return keys[choice] if isinstance(choice, str) else choice


def _explore(session: Exploration, command: Command) -> str | None:
    match command:
        case Step(trials):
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
            session.answer(_chosen_label(session, choice))
        case Pick(vertex):
            session.pick(vertex)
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


def _label(session: Labelling, command: Command) -> str | None:
    match command:
        case Answer(choice, shown):
            name = session.classes.names[_chosen_label(session, choice)]
            return _answer(session, _asked(session, shown), name)
        case Skip(shown):
            vertex = _asked(session, shown).vertex
            if not session.is_answered(vertex):
                session.skip(vertex)
                return f"skipped {session.graph.names[vertex]}"
            session.ask(None)
        case Do.BACK:
            undone = session.undo()
            kind = "answer" if undone.type == "trial" else undone.type
            subject = f"for {undone.vertex}" if undone.vertex else quoted(undone.label)
            return f"undid the {kind} {subject}"
        case Pick(vertex):
            session.ask(vertex)
        case Do.WITHDRAW:
            session.ask(None)
        case Do.SPOT_CHECK:
            return "no vertex is left to check" if session.spot_check() is None else None
        case AddClass(name):
            session.add_class(name)
            return f"added the class {quoted(name.strip())}"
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
        return f"saved: {session.graph.names[vertex]} is {name}"
    session.correct(vertex, name)
    return f"saved the correction: {session.graph.names[vertex]} is {name}"
