"""What each command does to a labelling, and which class a key means."""

from tui_olg.base.errors import InputError
from tui_olg.base.text import counted, quoted
from tui_olg.graph.classes import answer_keys
from tui_olg.session.base import Session
from tui_olg.session.labelling import Labelling
from tui_olg.session.steps import Question
from tui_olg.worker.commands import (
    AddClass,
    Answer,
    Command,
    Do,
    Pick,
    Seek,
    Skip,
)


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
