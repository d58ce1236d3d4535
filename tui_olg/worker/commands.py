"""What the screen can ask of a session. A command may return a few words to show."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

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


def keys_of(session: Session) -> dict[str, int]:
    keys = answer_keys(session.key_order)
    return {key: session.classes.label(name) for key, name in keys.items()}


class Commands:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.written = WrittenFiles()

    def configure(self, changes: Mapping[str, Any]) -> None:
        self.session.configure(changes)

    def next_learner(self) -> None:
        names = list(LEARNERS)
        following = names[(names.index(self.session.settings.learner) + 1) % len(names)]
        self.session.configure({"learner": following})

    def answer_key(self, key: str, shown: int | None) -> str | None:
        keys = keys_of(self.session)
        if key not in keys:
            raise InputError(f"no class has the key {key}; the keys are {' '.join(sorted(keys))}")
        return self.answer(keys[key], shown)

    def answer(self, label: int, shown: int | None) -> str | None:
        raise NotImplementedError

    def save_predictions(self, path: Path, force: bool) -> str:
        export_predictions(self.session, path, force)
        self.written.add(path)
        return f"predictions written to {path}"

    def stop(self) -> None:
        """The channel has already interrupted the work."""


class ExplorerCommands(Commands):
    session: Exploration

    def step(self, count: int = 1) -> str | None:
        session = self.session
        before = session.trial_count
        if before + count < 0:
            return "this is the start"
        waiting = session.held
        session.go_to(before + count)
        if session.trial_count != before or session.held != waiting:
            return None
        if waiting:
            return "no file knows this label: answer with a class key, or x to skip"
        if not session.oracle:
            return "there are no labels to learn from: press a or enter and give them yourself"
        return "that was the last trial; r restarts"

    def back(self) -> str | None:
        if self.session.held:
            self.session.held = None
            return None
        return self.step(-1)

    def go_to(self, trial: int) -> None:
        self.session.go_to(trial)

    def hold(self) -> str | None:
        self.session.hold()
        return None if self.session.held else "there is no next trial"

    def withdraw(self) -> None:
        self.session.held = None

    def answer(self, label: int, shown: int | None) -> None:
        self.session.answer(label)

    def pick(self, vertex: int) -> None:
        self.session.pick(vertex)

    def skip(self, shown: int | None) -> str | None:
        if self.session.upcoming() is None:
            return "there is no next trial"
        self.session.skip()
        return None

    def toggle_active(self) -> None:
        self.session.toggle_active()

    def save_recording(self, path: Path, force: bool) -> str:
        save_recording(self.session, path, force)
        self.written.add(path)
        return f"{counted(self.session.trial_count, 'trial')} recorded to {path}"


class LabellingCommands(Commands):
    session: Labelling

    def _asked(self, shown: int | None) -> Question:
        """A key pressed before its question was drawn must not label an unseen vertex."""
        question = self.session.question()
        if question is None:
            raise InputError("no question is left; enter chooses any vertex")
        if question.vertex != shown:
            raise InputError("that key came before this question was shown, so it was not used")
        return question

    def answer(self, label: int, shown: int | None) -> str:
        session = self.session
        question = self._asked(shown)
        vertex = question.vertex
        name = session.classes.names[label]
        if not session.is_answered(vertex):
            session.answer(question, name)
            return f"saved: {session.graph.names[vertex]} is {name}"
        session.correct(vertex, name)
        return f"saved the correction: {session.graph.names[vertex]} is {name}"

    def skip(self, shown: int | None) -> str | None:
        vertex = self._asked(shown).vertex
        if self.session.is_answered(vertex):
            self.withdraw()
            return None
        self.session.skip(vertex)
        return f"skipped {self.session.graph.names[vertex]}"

    def back(self) -> str:
        undone = self.session.undo()
        kind = "answer" if undone.type == "trial" else undone.type
        subject = f"for {undone.vertex}" if undone.vertex else quoted(undone.label)
        return f"undid the {kind} {subject}"

    def pick(self, vertex: int) -> None:
        self.session.ask(vertex)

    def withdraw(self) -> None:
        self.session.ask(None)

    def spot_check(self) -> str | None:
        return "no vertex is left to check" if self.session.spot_check() is None else None

    def add_class(self, name: str) -> str:
        self.session.add_class(name)
        return f"added the class {quoted(name.strip())}"


def commands_for(session: Exploration | Labelling) -> Commands:
    if isinstance(session, Exploration):
        return ExplorerCommands(session)
    return LabellingCommands(session)
