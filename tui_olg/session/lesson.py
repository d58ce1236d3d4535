"""An exploration as a document: edits to its graph, notes that bring back their view, and undo."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Note
from tui_olg.base.text import quoted, vertex_count
from tui_olg.files.recording import View
from tui_olg.graph.edits import NO_EDITS, Edit, Edits, Link
from tui_olg.graph.names import sorted_names
from tui_olg.learning.learners.own import can_load
from tui_olg.session.base import Session
from tui_olg.session.dataset import Dataset
from tui_olg.session.exploration import Exploration, Plan
from tui_olg.session.request import Request
from tui_olg.session.settings import PER_LEARNER, Settings
from tui_olg.session.steps import Step, relabelled

VIEWED = ("learner", "positive", *PER_LEARNER)  # the settings that leave the trials alone
TRIAL_STATE = ("position", "listed", "_sequence", "_pinned", "_active_until")
MOST_UNDOS = 50


def view_of(settings: Settings, edits: Edits, against: str | None = None) -> View:
    return View({name: getattr(settings, name) for name in VIEWED}, against, edits)


class Change(NamedTuple):
    name: str
    undo: Callable[[], None]
    is_edit: bool = False


class Edited(NamedTuple):
    """What some edits make of a lesson. `changed` has the labels that differ from its own."""

    dataset: Dataset
    oracle: Mapping[int, str]
    class_names: list[str]
    changed: Mapping[int, str]


class Lesson(Exploration):
    """A note's view holds from its trial to the next note, and `opening_view` before the first.

    The request's flags win over a view, as they do over a recording's settings.
    """

    def __init__(self, plan: Plan, request: Request) -> None:
        self._before: Session | None = None
        self._before_agreed = 0  # how many of its steps are up to date
        super().__init__(plan)
        self.rival = request.against
        self._request = request
        by_edit = plan.dataset.in_use(dict(self.edits.relabel))
        self.unedited_oracle = plan.oracle
        if by_edit:
            others = {vertex: each for vertex, each in plan.oracle.items() if vertex not in by_edit}
            self.unedited_oracle = plan.dataset.in_use(plan.dataset.labels) | others
        self.opening_view = plan.opening_view or self.view
        self._loose_edits = self.edits  # the user's latest, until a note holds them
        self._changes: deque[Change] = deque(maxlen=MOST_UNDOS)
        self._visited: tuple[int, int] | None = None  # a trial, and that of the note in force
        self.mark_saved()

    @property
    def edits(self) -> Edits:
        return self.dataset.edits

    @property
    def view(self) -> View:
        return view_of(self.settings, self.edits, self.rival)

    # Unsaved work, and undoing.

    def _work(self) -> object:
        """All that the user has typed. A change of labels by an edit is in the edits."""
        typed = [
            (step.vertex, step.chosen == "label" and step.label, step.annotation, step.view)
            for step in self._kept_steps()
            if step.is_typed
        ]
        preface = self.preface and (self.preface, self.opening_view)
        return preface, typed, self._loose_edits, len(self.listed or ())

    def mark_saved(self) -> None:
        self._saved_work = self._work()
        self.unsaved = False

    def _work_changed(self) -> None:
        self.unsaved = self._work() != self._saved_work

    @contextmanager
    def undoable(self, name: str) -> Iterator[None]:
        """For anything that changes the trials."""
        state = {part: getattr(self, part) for part in TRIAL_STATE}
        state["skipped"] = self.skipped.copy()  # the only one that is changed in place
        steps, edits, settings = list(self.steps), self.edits, self.settings

        def undo() -> None:
            self.use_edits(edits)
            vars(self).update(state, held=None)
            pairs = enumerate(zip(self.steps, steps, strict=False))
            differing = (at for at, (now, then) in pairs if now != then)
            first = next(differing, min(len(steps), len(self.steps)))
            self.replace_steps(first, steps[first:])
            self._recount()
            self._adopt(replace(self.settings, order=settings.order, seed=settings.seed))

        yield
        self._changes.append(Change(name, undo))
        self._work_changed()

    def undo(self) -> str:
        """Take back the last change, and return its name."""
        if not self._changes and self.edits:  # which came from a flag or a recording
            *others, last = self.edits.all
            self._offer_back(Edits.of(*others), str(last))
        if not self._changes:
            raise InputError("there is nothing to undo")
        self._changes[-1].undo()
        self._work_changed()
        return self._changes.pop().name

    # A log that is being followed.

    def read_more(self) -> list[Note]:
        """Add the rows that have arrived. Whoever was at the end is taken to the new end."""
        live = self.plan.live
        assert live is not None and self.listed is not None
        notes = live.read_more()
        if new := live.steps[len(self.listed) :]:
            was_at_end = self.trial_count >= self.total
            self._take_in_labels(new)
            self.columns = live.columns
            edited = self.dataset.in_use(dict(self.edits.relabel))
            self.listed = self.listed + relabelled(new, edited)  # an undo may hold the old list
            self._sequence = np.append(self._sequence, [step.vertex for step in new])
            self._taken = np.append(self._taken, np.zeros(len(new), dtype=bool))
            if was_at_end:
                self.finish()
        return notes

    def _take_in_labels(self, steps: Sequence[Step]) -> None:
        """A new class makes the learner start again, as if it had been known all along."""
        names = {*(self.class_names if self.oracle else ()), *(step.label for step in steps)}
        known = self.unedited_oracle
        if fresh := {at.vertex: at.label for at in reversed(steps) if at.vertex not in known}:
            self.unedited_oracle, self.oracle = {**known, **fresh}, {**fresh, **self.oracle}
        if names != set(self.class_names):
            was_alone = len(self.class_names) == 1 and "positive" not in self._request.flags
            self.class_names, self._before = list(sorted_names(names)), None
            self._adopt(replace(self.settings, positive=None) if was_alone else self.settings)
        self.known[list(fresh)] = [self.classes.label(self.oracle[vertex]) for vertex in fresh]

    # Edits to the graph.

    def edit(self, edit: Edit, take_back: bool = False) -> None:
        """Make an edit, or take back one that is in force."""
        others = [each for each in self.edits.all if each.subject != edit.subject]
        if not isinstance(edit, Link):
            self._check_not_given(self.graph.position(edit.vertex))
        needed = not (take_back or self._is_as_read(edit))
        before = self.edits
        self._set_own_edits(Edits.of(*others, *[edit] * needed))
        self._offer_back(before, f"taking back {edit}" if take_back else str(edit))

    def _check_not_given(self, vertex: int) -> None:
        for trial, step in enumerate(self.whole()[self.given :], 1):
            if step.vertex == vertex and step.chosen == "label":
                name = quoted(self.graph.names[vertex])
                raise InputError(f"you gave {name} its label in trial {trial:,}; change it there")

    def _is_as_read(self, edit: Edit) -> bool:
        if isinstance(edit, Link):
            graph = self.dataset.unedited.whole
            weight = graph.adjacency[graph.position(edit.one), graph.position(edit.other)]
            return edit.one != edit.other and bool(weight == edit.weight)
        return self.unedited_oracle.get(self.graph.position(edit.vertex)) == edit.label

    def _set_own_edits(self, edits: Edits) -> None:
        self.use_edits(edits)
        self._loose_edits = edits
        self._drop_stale_picks()
        self._work_changed()

    def _offer_back(self, edits: Edits, name: str) -> None:
        self._changes.append(Change(name, lambda: self._set_own_edits(edits), is_edit=True))

    def _under(self, edits: Edits) -> Edited:
        dataset = self.dataset.edited(edits)
        if dataset.graph.names != self.graph.names:
            left = len(set(self.graph.names) - set(dataset.graph.names))
            raise InputError(
                f"that would split the graph, and cut off {vertex_count(left)}; "
                "link the two sides elsewhere first"
                if left
                else "that would bring in vertices from outside the component in use"
            )
        oracle = {**self.unedited_oracle, **dataset.in_use(dict(edits.relabel))}
        touched = dataset.in_use(dict((*self.edits.relabel, *edits.relabel)))
        changed = {vertex: oracle[vertex] for vertex in touched if vertex in oracle}
        emptied = set(self.oracle.values()) - {*oracle.values(), self.settings.positive}
        names = {*self.class_names, *oracle.values()}
        kept = names - emptied if len(names - emptied) > 1 else names
        return Edited(dataset, oracle, list(sorted_names(kept)), changed)

    def use_edits(self, edits: Edits) -> None:
        """Go on with the same trials under these edits. If they are refused, nothing changes."""
        if edits == self.edits:
            return
        edited = self._under(edits)
        self._twin(edited, self.settings, self.steps[: self.given])  # which may be refused
        if not self.edits:  # the run without edits takes over the trials played so far
            self._before, self._before_agreed = copy(self), len(self.steps)
            self._before._marks = copy(self._marks)
        has_other_vertices = edited.oracle.keys() != self.oracle.keys()
        self.dataset, self.oracle, self.class_names, changed = edited
        self.graph = self.dataset.graph
        self.steps = relabelled(self.steps, changed)
        self._pinned = [(at, relabelled([step], changed)[0]) for at, step in self._pinned]
        self._start_afresh(*self.checked(self.settings))
        if self.listed is not None:
            self.listed = relabelled(self.listed, changed)
        elif has_other_vertices:
            self._plan_again()

    def _twin(self, edited: Edited, settings: Settings, steps: Sequence[Step]) -> Session:
        """A session at the end of these steps, under other edits or settings."""
        steps = relabelled(steps, edited.changed)
        twin = Session(edited.dataset, settings, edited.class_names, edited.oracle, steps)
        twin.given = self.given
        return twin

    def _steps_changed(self, first: int) -> None:
        super()._steps_changed(first)
        self._before_agreed = min(self._before_agreed, first)

    def before_edits(self) -> Session | None:
        """The same trials without the edits, if there are edits and they keep the vertices."""
        if not self.edits or self.dataset.unedited.graph.names != self.graph.names:
            return None
        if self._before is None:
            self._before = self._twin(
                self._under(NO_EDITS), self.settings, self.steps[: self.given]
            )
            self._before_agreed = self.given
        before, first = self._before, self._before_agreed
        edited, original = self.dataset.in_use(dict(self.edits.relabel)), self.unedited_oracle
        restored = {vertex: original[vertex] for vertex in edited if vertex in original}
        before.replace_steps(first, relabelled(self.steps[first:], restored))
        before.position, self._before_agreed = self.position, len(self.steps)
        labels = {step.label for step in before.steps[first:]}
        if before.settings != self.settings or not labels <= set(before.class_names):
            before._adopt(self.settings)
        return before

    # Notes and their views.

    def annotate(self, text: str, view: View | None = None) -> None:
        """The note keeps the view. Undoing never takes a note away."""
        view = view or self.view
        super().annotate(text, view if text or not self.trial_count else None)
        if text and self._loose_edits == self.edits:
            self._loose_edits = NO_EDITS
        self._changes = deque((each for each in self._changes if each.is_edit), MOST_UNDOS)
        self._visited = self._place()
        self._work_changed()

    def _place(self) -> tuple[int, int]:
        noted = np.flatnonzero(self.marks().annotated)
        return self.trial_count, int(noted[-1]) + 1 - self.given if len(noted) else 0

    @property
    def has_notes(self) -> bool:
        return bool(self.annotations()) or self.next_annotation() is not None

    @property
    def has_edits_set_aside(self) -> bool:
        """Whether a note's view has replaced edits that no note holds."""
        return bool(set(self._loose_edits.all) - set(self.edits.all))

    def follow_notes(self, only_at_one: bool = False) -> View | None:
        """After a move: bring back the view of a note that was reached or passed, and return it."""
        visited, (trial, noted) = self._visited, self._place()
        at_note = trial == noted and bool(trial or self.preface)
        if visited is None:
            is_due = self.has_notes
        else:
            is_due = (at_note and trial != visited[0]) or (noted != visited[1] and not only_at_one)
        if is_due or not only_at_one:
            self._visited = trial, noted
        if not is_due:
            if not (trial or self.preface):
                self.opening_view = self.view
            return None
        view = self.steps[self.given + noted - 1].view if noted else self.opening_view
        if view:
            self._show(view)
        return view

    def _show(self, view: View) -> None:
        flags = self._request.flags
        were_in_force = not self.has_edits_set_aside
        self.use_edits(Edits.of(*view.edits.all, *self._request.edits.all))
        if were_in_force and self.has_edits_set_aside:
            self._offer_back(self._loose_edits, "the return to the lesson's graph")
        self._adopt(self._viewed(view).updated({key: flags[key] for key in VIEWED if key in flags}))
        rival = self._request.against or view.against
        self.rival = rival if rival and can_load(rival) else None

    def _viewed(self, view: View) -> Settings:
        """A recording never runs code, so a user's own learner stays out unless they named it."""
        wanted = {name: value for name, value in view.settings.items() if name in VIEWED}
        settings = self.settings.updated(wanted)
        usable = can_load(settings.learner)
        return settings if usable else replace(settings, learner=self.settings.learner)

    def as_recorded(self) -> Session:
        """Its steps are the whole lesson, under the settings and edits for a recording's header."""
        settings, edits, steps = self.settings, self.edits, self.whole()
        if self.has_notes and self.opening_view:
            settings = self._viewed(self.opening_view)
            edits = self._loose_edits or self.opening_view.edits
        if (settings, edits, len(steps)) == (self.settings, self.edits, len(self.steps)):
            return self
        return self._twin(self._under(edits), settings, steps)
