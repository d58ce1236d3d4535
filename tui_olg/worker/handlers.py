"""What each command of `commands.py` does to a session."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tui_olg.base.arrays import Mask
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.progress import as_part_of
from tui_olg.base.text import counted, quoted
from tui_olg.files.exports.writing import WrittenFiles
from tui_olg.files.recordings.recording import View
from tui_olg.graph.classes import answer_keys
from tui_olg.graph.edits import Edit
from tui_olg.learning.learners import PAPERS_LEARNERS
from tui_olg.learning.trial import Outcomes
from tui_olg.session.handout import save_picture
from tui_olg.session.labelling import Labelling
from tui_olg.session.lesson import Lesson
from tui_olg.session.request import Request
from tui_olg.session.saving import export_predictions, save_recording
from tui_olg.session.session import Session
from tui_olg.session.steps import LabelQuestion, Steps
from tui_olg.worker import commands
from tui_olg.worker.commands import Command
from tui_olg.worker.updates import Readout, Result

Reply = str | Result | None  # a text is for the status line
Wanted = Callable[..., Mask]  # given some trials' steps, and their outcomes under each learner
LOOK_AHEAD = 8  # a search overshoots by at most one part in this, since going back costs a solve
EDITS_SET_ASIDE = "this is the note's own graph; u brings your edits back"


def usual_learners(session: Session) -> list[str]:
    """Those of the paper's three and N-Proj that suit the graph."""
    if session.graph.component_count == 1:
        return [*PAPERS_LEARNERS, "n-proj"]
    return list(PAPERS_LEARNERS) if session.settings.ridge else []


def keys_of(session: Session) -> dict[str, int]:
    keys = answer_keys(session.key_order)
    return {key: session.classes.label(name) for key, name in keys.items()}


def _in_one_line(*remarks: str) -> str | None:
    return "; ".join(remarks) or None


class Handler:
    """The commands of both a lesson and a labelling. `request` names the files to write."""

    def __init__(self, session: Session, request: Request) -> None:
        self.session, self.request = session, request
        self.written = WrittenFiles()

    def obey(self, command: Command) -> Reply:
        match command:
            case commands.Configure(changes):
                self.session.configure(changes)
            case commands.Search(text):
                return self._search(text)
            case commands.AnswerByKey(key, shown):
                return self.obey(commands.Answer(self._label_with_key(key), shown))
            case commands.SavePredictions(path, force):
                return self._save_predictions(path, force)
            case commands.SavePicture(path, force, shading, cursor, labels_hidden):
                self._check_free(path, "picture")
                save_picture(self.session, path, force, shading, cursor, labels_hidden)
                return f"the picture is in {path}"
            case _:
                raise NotImplementedError(f"{type(self).__name__} has no case for {command}")
        return None

    def _search(self, text: str) -> Result:
        graph, rows, wanted = self.session.graph, self.session.dataset.rows, text.casefold()
        in_rows = set(rows.holding(text) if rows else ())
        found = (wanted in name.casefold() or name in in_rows for name in graph.names)
        return Result(Readout.MATCHES, {text: np.fromiter(found, bool, len(graph))})

    def _save_predictions(self, path: Path, force: bool) -> str:
        self._check_free(path, "predictions")
        export_predictions(self.session, path, force, self.request.probabilities)
        self.written.add(path)
        return f"predictions written to {path}"

    def _check_free(self, path: Path, purpose: str) -> None:
        """Refuse a file that something else would replace on quitting."""
        for name, kept in self.request.files_written.items():
            if name != purpose and kept.resolve() == path.resolve():
                raise InputError(f"{path} is kept for ", Flag(name), "; choose another name")

    def _label_with_key(self, key: str) -> int:
        keys = keys_of(self.session)
        if key not in keys:
            raise InputError(f"no class has the key {key}; the keys are {' '.join(sorted(keys))}")
        return keys[key]

    def _title(self, vertex: int) -> str:
        name, rows = self.session.graph.names[vertex], self.session.dataset.rows
        titles = rows.titles([name]) if rows else None
        return titles[0] if titles else name


class LessonHandler(Handler):
    """`home` is the lesson's own file, and `view` the last that a note has brought back."""

    session: Lesson

    def __init__(self, session: Lesson, request: Request) -> None:
        super().__init__(session, request)
        self.home = session.plan.home
        if self.home:
            self.written.add(self.home)
        self.view: View | None = session.bring_back_view()
        self.drops_work = False  # the user has said so, on leaving
        self._other_learner: list[str] = []  # the last in use that is not a usual one
        self._has_just_picked = False

    def obey(self, command: Command) -> Reply:
        follows_a_pick, self._has_just_picked = self._has_just_picked, False
        if follows_a_pick and isinstance(command, commands.Back) and not self.session.held:
            command = commands.Undo()
        reply = self._carry_out(command)
        self._has_just_picked = isinstance(command, commands.Pick)
        is_seeking = isinstance(command, commands.SeekMistake | commands.SeekDisagreement)
        return self._bring_back_view(only_at_one=is_seeking) or reply

    def _carry_out(self, command: Command) -> Reply:
        lesson = self.session
        match command:
            case commands.QueueNextTrial():
                return self._queue_trials(1)
            case commands.QueueTrials(count):
                return self._queue_trials(count)
            case commands.Back():
                return self._back()
            case commands.HoldLabel():
                lesson.hold()
                return None if lesson.held else "there is no next trial"
            case commands.Withdraw():
                lesson.held = None
            case commands.GoTo(trial):
                lesson.go_to(trial)
            case commands.GoToTime(time):
                lesson.go_to_time(time)
            case commands.SeekMistake():
                return self._seek_mistake(command)
            case commands.SeekDisagreement(direction):
                return self._seek_disagreement(direction)
            case commands.Configure(changes):
                return self._configure(changes)
            case commands.NextLearner():
                self._next_learner()
            case commands.SetRival(learner):
                self._set_rival(learner)
            case commands.StartAdversary():
                return self._start_adversary()
            case commands.ToggleActive():
                lesson.toggle_active()
                return self._what_stays()
            case commands.Skip():
                return self._skip()
            case commands.Answer(label):
                return self._answer(label)
            case commands.Pick(vertex):
                return self._pick(vertex)
            case commands.CutTrialsAhead():
                return self._cut()
            case commands.Annotate(text, shading, enlarged):
                return self._annotate(text, shading, enlarged)
            case commands.EditGraph(edit, take_back):
                return self._edit(edit, take_back)
            case commands.Undo():
                return f"undid {lesson.undo()}"
            case commands.SaveRecording(path, force):
                return self._save_recording(path, force)
            case commands.DropWork():
                self.drops_work = True
            case _:
                return super().obey(command)
        return None

    def _bring_back_view(self, only_at_one: bool = False) -> str | None:
        """Says so if that has replaced the user's own edits or learner."""
        lesson = self.session
        were_aside, learner, was_loose = lesson.set_aside, lesson.learner, lesson.has_loose_learner
        self.view = lesson.bring_back_view(only_at_one) or self.view
        said = []
        if lesson.set_aside and not were_aside:
            said.append(EDITS_SET_ASIDE)
        if was_loose and lesson.learner.title != learner.title:
            said.append(f"the lesson has {lesson.learner.title} here, not {learner.title}")
        return _in_one_line(*said)

    # Moving among the trials.

    def _queue_trials(self, count: int) -> str | None:
        """Lengthen the lesson's list of steps. The learner has yet to meet the new ones."""
        lesson = self.session
        before, waiting = lesson.trial_count, lesson.held
        notes_on_the_way = lesson.notes_ahead() if count > 1 else ()
        lesson.go_to(min([before + count, *notes_on_the_way]))
        if (lesson.trial_count, lesson.held) != (before, waiting):
            return None
        if waiting:
            return "no file knows this label: answer with a class key, or x to skip"
        if not lesson.oracle:
            return "there are no labels to learn from: press a or enter and give them yourself"
        return "that was the last trial; r restarts"

    def _back(self) -> str | None:
        lesson = self.session
        if lesson.held:
            lesson.held = None
        elif lesson.trial_count:
            lesson.go_to(lesson.trial_count - 1)
        else:
            return "this is the start"
        return None

    def _seek_mistake(self, sought: commands.SeekMistake) -> str | None:
        log = self.session.log

        def wanted(steps: Steps, own: Outcomes) -> Mask:
            found = own.mistake
            if cell := sought.cell:
                found &= (own.label == cell[0]) & (own.prediction == cell[1])
            if sought.vertices is not None:
                found &= sought.vertices[own.vertex]
            if sought.label is not None:
                found &= own.label == sought.label
            for column, value in sought.values:
                assert log is not None
                found &= log.holding(column, value, steps.row)
            return found

        is_any = sought.vertices is None and sought == commands.SeekMistake(sought.direction)
        missed = self._seek(sought.direction, "mistake" if is_any else "such mistake", wanted)
        return missed and f"{missed}; {'< looks back' if sought.direction > 0 else '> looks ahead'}"

    def _seek_disagreement(self, direction: int) -> str | None:
        if (rival := self.session.rival) is None:
            raise InputError("there is no second learner; V chooses one")
        return self._seek(
            direction,
            "disagreement",
            lambda _, own, other: own.prediction != other.prediction,
            rival,
        )

    def _seek(self, direction: int, kind: str, wanted: Wanted, *others: str) -> str | None:
        lesson, length = self.session, len(self.session.steps)
        go, side = (go_to_next, "after") if direction > 0 else (go_to_previous, "before")
        found = go(lesson, [lesson.settings.learner, *others], wanted)
        lesson.keep_only(length)
        return None if found else f"there is no {kind} {side} this trial"

    # Learners and settings.

    def _configure(self, changes: Mapping[str, Any]) -> str | None:
        self.session.configure(changes)
        return self._what_stays() if changes.keys() & {"order", "seed"} else None

    def _what_stays(self) -> str | None:
        if (settled := self.session.settled) == self.session.position:
            return None
        last = settled - self.session.given
        return f"that starts after trial {last:,}, your last note or choice; X cuts those ahead"

    def _next_learner(self) -> None:
        current, usual = self.session.settings.learner, usual_learners(self.session)
        if current not in usual:
            self._other_learner = [current]
        names = [*(usual or PAPERS_LEARNERS), *self._other_learner]
        self._configure({"learner": names[(names.index(current) + 1) % len(names)]})

    def _set_rival(self, learner: str | None) -> None:
        if learner:
            self.session.loop_at(learner, self.session.position).scores()  # it may be refused
        self.session.rival = learner

    def _start_adversary(self) -> str | None:
        """From the last note on, since passing one would bring back its own learner."""
        lesson, before = self.session, self.session.learner
        learner = lesson.settings.learner if before.has_guarantee else "n-proj"
        changes = {"learner": learner, "order": "adversary"}
        lesson.check_order_is_free()
        lesson.checked(lesson.settings.updated(changes))  # refused before any change
        lesson.go_to(0)
        lesson.go_to(lesson.settled - lesson.given)
        were_aside = lesson.set_aside
        self._bring_back_view()
        lesson.configure(changes)
        said = []
        if not before.has_guarantee:
            said.append(f"{before.title} has no guarantee, so this is {lesson.learner.title}")
        if kept := lesson.trial_count:
            said.append(f"the adversary starts after trial {kept:,}, your last note or choice")
        if lesson.set_aside and not were_aside:
            said.append(EDITS_SET_ASIDE)
        return _in_one_line(*said)

    # Changing the lesson.

    def _skip(self) -> str | None:
        if (upcoming := self.session.upcoming()) is None:
            return "there is no next trial"
        self.session.skip()
        return f"skipped {self._title(upcoming.vertex)}; u takes that back"

    def _answer(self, label: int) -> str | None:
        lesson = self.session
        if (what_if := lesson.answer(label)) is None:
            return None
        self._bring_back_view()  # first, or a note on this trial would set the edit aside
        lesson.edit(what_if)
        if what_if not in lesson.edits.relabel:
            return "that is the file's own label again"
        vertex = lesson.graph.position(what_if.vertex)
        has_others = np.count_nonzero(lesson.whole_run().vertex == vertex) > 1
        reach = ", for all of this vertex's trials" if has_others else ""
        return f"that is not the file's label, so it is a what-if{reach}; u undoes it"

    def _pick(self, vertex: int) -> str | None:
        self.session.pick(vertex)
        said = f"trial {self.session.trial_count:,} was your own pick; b takes it back"
        return None if self.session.held else said

    def _cut(self) -> str:
        lesson = self.session
        if not (ahead := len(lesson.all_steps()) - lesson.position):
            return "there are no trials ahead to cut"
        notes = f" and {counted(len(noted), 'note')}" if (noted := lesson.notes_ahead()) else ""
        lesson.cut()
        return f"cut {counted(ahead, 'trial')}{notes} from the end; u undoes that"

    def _annotate(self, text: str, shading: str | None, enlarged: str | None) -> str | None:
        lesson = self.session
        deletes = not text and lesson.trial_count in lesson.notes()
        lesson.annotate(text, replace(lesson.view, shading=shading, enlarged=enlarged))
        return "deleted the note; u brings it back" if deletes else None

    def _edit(self, edit: Edit, take_back: bool) -> str | None:
        before = self.session.graph.component_count
        self.session.edit(edit, take_back)
        pieces = self.session.graph.component_count
        return f"that split the graph: it has {pieces:,} components" if pieces > before else None

    def _save_recording(self, path: Path, force: bool) -> str:
        self._check_free(path, "record")
        said = save_recording(self.session, path, force)
        self.home = path
        self.written.add(path)
        return said


def go_to_next(session: Lesson, learners: Sequence[str], wanted: Wanted) -> bool:
    """Go to just after the next wanted trial. If there is none, stay, and return False."""
    start, held = session.trial_count, session.held
    while True:
        searched = session.trial_count
        with as_part_of("looking ahead", (searched - start) / max(1, session.total - start)):
            session.go_to(searched + max(1, (searched - start) // LOOK_AHEAD))
            if _land(session, learners, wanted, searched, session.trial_count, first=True):
                return True
        if session.trial_count == searched:
            session.go_to(start)
            session.held = held
            return False


def go_to_previous(session: Lesson, learners: Sequence[str], wanted: Wanted) -> bool:
    return _land(session, learners, wanted, 0, max(0, session.trial_count - 1), first=False)


def _land(
    session: Lesson, learners: Sequence[str], wanted: Wanted, start: int, end: int, first: bool
) -> bool:
    """Go to just after the first or the last wanted trial in start:end, if there is one."""
    played = [session.outcomes(learner)[start:end] for learner in learners]
    found = np.flatnonzero(wanted(session.trials[start:end], *played))
    if not len(found):
        return False
    session.go_to(start + 1 + int(found[0] if first else found[-1]))
    return True


class LabellingHandler(Handler):
    session: Labelling

    def obey(self, command: Command) -> Reply:
        session = self.session
        match command:
            case commands.Answer(label, shown):
                return self._answer(label, shown)
            case commands.Skip(shown):
                return self._skip(shown)
            case commands.Undo():
                return self._undo()
            case commands.Pick(vertex):
                session.ask(vertex)
            case commands.Withdraw():
                session.ask(None)
            case commands.SeekSuspect(direction):
                return self._seek_suspect(direction)
            case commands.SpotCheck():
                return "no vertex is left to check" if session.spot_check() is None else None
            case commands.AddClass(name):
                session.add_class(name)
                return f"added the class {quoted(name.strip())}"
            case _:
                return super().obey(command)
        return None

    def _answer(self, label: int, shown: int | None) -> str:
        session = self.session
        question, name = self._asked(shown), session.classes.names[label]
        said = "saved"
        if session.is_answered(vertex := question.vertex):
            said += " the confirmation" if session.labels()[vertex] == label else " the correction"
            session.correct(vertex, name)
        else:
            session.answer(question, name)
        return f"{said}: {self._title(vertex)} is {name}"

    def _skip(self, shown: int | None) -> str | None:
        if self.session.is_answered(vertex := self._asked(shown).vertex):
            self.session.ask(None)
            return None
        self.session.skip(vertex)
        return f"skipped {self._title(vertex)}"

    def _undo(self) -> str:
        undone = self.session.undo()
        if undone.type == "batch":
            return f"undid the batch of {counted(len(undone.events), 'answer')}"
        kind = "answer" if undone.type == "trial" else undone.type
        subject = f"for {undone.vertex}" if undone.vertex else quoted(undone.label)
        return f"undid the {kind} {subject}"

    def _seek_suspect(self, direction: int) -> str | None:
        session = self.session
        suspects = [each.vertex for each in session.suspects()] if session.position else []
        if not suspects:
            return "the other answers contradict none"
        asked = session.asked.vertex if session.asked else None
        if asked in suspects:
            place = suspects.index(asked) + direction
        else:
            place = 0 if direction > 0 else -1
        session.ask(suspects[place % len(suspects)])
        return None

    def _asked(self, shown: int | None) -> LabelQuestion:
        """A key pressed before its question was drawn must not label an unseen vertex."""
        question = self.session.question()
        if question is None:
            raise InputError("no question is left; enter chooses any vertex")
        if question.vertex != shown:
            raise InputError("that key came before this question was shown, so it was not used")
        return question
