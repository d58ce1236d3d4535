"""An exploration on screen: the user's own moves, edits to the graph, notes, and undo."""

import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tui_olg.base.arrays import shared_start
from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.files.recordings.recording import View
from tui_olg.graph.edits import NO_EDITS, Edit, Edits, Link
from tui_olg.learning.learners.own import can_load
from tui_olg.session.exploration import Exploration, TrialPlan
from tui_olg.session.request import Request
from tui_olg.session.settings import PER_LEARNER, Settings
from tui_olg.session.steps import UNPLANNED, LabelQuestion, Step
from tui_olg.session.what_if import Twin, has_unedited_twin

VIEWED = ("learner", "positive", *PER_LEARNER)  # the settings that leave the trials alone
MOST_UNDOS = 50


def view_of(settings: Settings, edits: Edits, against: str | None = None) -> View:
    return View({name: getattr(settings, name) for name in VIEWED}, against, edits)


class Change(NamedTuple):
    name: str
    undo: Callable[[], None]
    is_edit: bool = False


class Lesson(Exploration):
    """No trial up to the last that holds typed work is planned again, so notes stay true.

    A note's view holds from its trial to the next note, and `opening_view` before the first.
    The request's flags win over a view, as they do over a recording's settings.
    """

    def __init__(self, plan: TrialPlan, request: Request) -> None:
        super().__init__(plan)
        self.rival = request.against
        self.opening_view = plan.opening_view or self.view
        self.set_aside = NO_EDITS  # the user's edits, when a note's view has replaced them
        self._request = request
        self._kept_view = self.opening_view  # the last that a note took or brought back
        self._visited: tuple[int, int] | None = None  # a trial, and that of the view in force
        self._before: Twin | None = None
        self._changes: deque[Change] = deque(maxlen=MOST_UNDOS)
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
            for step in self.steps
            if step.is_typed
        ]
        preface = self.preface and (self.preface, self.opening_view)
        return preface, typed, self.loose_edits, len(self.listed or ())

    def mark_saved(self) -> None:
        self._saved_work = self._work()
        self.unsaved = False

    def _work_changed(self) -> None:
        self.unsaved = self._work() != self._saved_work

    @contextmanager
    def _undoable(self, name: str) -> Iterator[None]:
        """For anything that changes the trials."""
        steps, skipped, listed = list(self.steps), self.skipped.copy(), self.listed
        position, active_until = self.position, self._active_until
        edits, settings, opening = self.edits, self.settings, (self.preface, self.opening_view)

        def undo() -> None:
            self.use_edits(edits)
            first = shared_start(self.steps, steps)
            self.replace_steps(first, steps[first:])
            self.skipped, self.held = skipped, None
            if not self.plan.live:  # whose rows since then must stay
                self.listed = listed
            self.position, self._active_until = position, active_until
            self.preface, self.opening_view = opening
            self._adopt(replace(self.settings, order=settings.order, seed=settings.seed))
            self._order()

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

    # The user's own moves.

    def go_to_time(self, time: str) -> None:
        assert self.columns is not None
        trials = [*self.steps[self.given :], *self._remaining(self.total)][: self.total]
        rows = [step.cells for step in trials]
        self.go_to(1 + self.columns.first_at(time, rows, max(0, self.trial_count - 1)))

    def hold(self) -> None:
        """Half a trial: the vertex is put to the learner, and its label is held back."""
        if step := self.upcoming():
            self.held = LabelQuestion(step.vertex, step.active)

    def answer(self, label: int) -> None:
        """Play Nature: the held vertex gets this label, whatever the file says."""
        step = self.upcoming()
        if self.held is None or step is None:
            raise InputError("no vertex is waiting for a label; press n to hold one back")
        name = self.saved_name(self.classes.names[label])
        answered = step._replace(label=name, drawn=False, chosen="label", as_listed="")
        with self._undoable("your label"):
            if not step.label:
                self._insert(answered)
                return
            self.go_to(self.trial_count + 1)
            if self.classes.label(step.label) != label:
                self.replace_steps(self.position - 1, [answered, *self.steps[self.position :]])
                self._drop_stale_picks()

    def pick(self, vertex: int) -> None:
        """A passive trial on the user's own vertex. The trials ahead follow it."""
        self.held = LabelQuestion(vertex)
        if vertex in self.oracle:
            with self._undoable("your pick"):
                self._insert(Step(vertex, self.oracle[vertex], chosen="vertex"))

    def _insert(self, step: Step) -> None:
        ahead = self.steps[self.position :]
        plain = (each for each in ahead if each.vertex == step.vertex and not each.is_typed)
        if not self.columns and (brought_forward := next(plain, None)):
            ahead.remove(brought_forward)
        self._rewrite_ahead([step, *ahead])
        self.position += 1
        self._drop_stale_picks()

    def skip(self) -> None:
        if (step := self.upcoming()) is None:
            return
        if step.annotation:
            raise InputError("the next trial has a note; delete that first, or press X to cut")
        with self._undoable("the skip"):
            ahead = self.steps[self.position + bool(step.label) :]
            self.skipped[step.vertex] = True
            self._rewrite_ahead([each._replace(drawn=False) for each in ahead])
            self._drop_stale_picks()

    def cut(self) -> None:
        """Drop every trial ahead, typed and recorded ones too."""
        with self._undoable("the cut"):
            self._rewrite_ahead([])
            if self.plan.recorded:
                self._list_the_steps()

    def _rewrite_ahead(self, steps: Sequence[Step]) -> None:
        """Go on with these, and then as passive or active as the screen said."""
        if not self.active:
            self._active_until = 0
        self.held = None
        self.replace_steps(self.position, steps)
        self._recount()

    # Planning the trials ahead again.

    @property
    def settled(self) -> int:
        """How many steps stay as they are: up to the position, or to the last typed one."""
        typed = np.flatnonzero(self._marks.of(self.steps, len(self.steps)).typed)
        return max(self.position, int(typed[-1]) + 1 if len(typed) else 0)

    def keep_only(self, length: int = 0) -> None:
        """Forget the steps beyond this many and the settled ones."""
        if len(self.steps) > (first := max(length, self.settled)):
            self.replace_steps(first, ())
            self._recount()

    def _plan_again(self) -> None:
        self.held = None
        self.keep_only()
        self._order()

    def _drop_stale_picks(self) -> None:
        """The learner's or the adversary's picks ahead were made in other conditions."""
        for at in range(self.settled, len(self.steps)):
            step = self.steps[at]
            if self._adversarial or (step.active and step.planned == UNPLANNED):
                self.keep_only(at)
                break
        held = self.held
        if held and (held.active or self._adversarial) and held.vertex in self.oracle:
            self.hold()

    def toggle_active(self) -> None:
        settled = self.settled
        was_active = self.active if settled == self.position else settled < self._active_until
        with self._undoable("the switch between passive and active"):
            self._active_until = 0 if was_active else math.inf
            if was_active and self.listed is not None:
                self.listed = [step._replace(active=False) for step in self.listed]
            self._plan_again()

    def configure(self, changes: Mapping[str, Any]) -> None:
        before, after = self.settings, self.settings.updated(changes)
        if self.listed is not None and after.order != before.order:
            raise InputError("these trials come from a file, which fixes their order")
        if self.listed is not None or (after.order, after.seed) == (before.order, before.seed):
            self._adopt(after)
            self._drop_stale_picks()
            return
        with self._undoable("the new order of trials"):
            self._adopt(after)
            if after.seed != before.seed:
                self.position = self.given
                self.skipped[:] = False
            self._plan_again()

    def stop_where_played(self, keep: int = 0) -> None:
        """After an interruption, go back to the last step played, or to step `keep` if later."""
        reached = self.reached(self.settings.learner)
        self.position = max(self.given, reached, min(keep, self.position))
        self.held = None

    # Edits to the graph.

    def edit(self, edit: Edit, take_back: bool = False) -> None:
        """Make an edit, or take back one that is in force."""
        others = [each for each in self.edits.all if each.subject != edit.subject]
        if not isinstance(edit, Link):
            self._check_not_given(self.graph.position(edit.vertex))
        before, is_needed = self.edits, not (take_back or self._is_as_read(edit))
        self._set_own_edits(Edits.of(*others, edit) if is_needed else Edits.of(*others))
        self._offer_back(before, f"taking back {edit}" if take_back else str(edit))

    def _check_not_given(self, vertex: int) -> None:
        for trial, step in enumerate(self.steps[self.given :], 1):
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
        self.set_aside = NO_EDITS
        self._drop_stale_picks()
        self._work_changed()

    def _offer_back(self, edits: Edits, name: str) -> None:
        self._changes.append(Change(name, partial(self._set_own_edits, edits), is_edit=True))

    def use_edits(self, edits: Edits) -> None:
        """Go on with the same trials under these edits. If they are refused, nothing changes."""
        if edits == self.edits:
            return
        edited = Twin(self, edits)
        if not self.edits:  # the run without edits takes over the trials played so far
            self._before = Twin(self, NO_EDITS)
            self._before.runs = self.runs
        has_other_vertices = edited.oracle.keys() != self.oracle.keys()
        self.steps, self.listed = edited.steps, self.listed and edited.relabelled(self.listed)
        self.dataset, self.graph = edited.dataset, edited.graph
        self.oracle, self.class_names = edited.oracle, edited.class_names
        self._start_afresh(edited.classes, edited.setup)
        if has_other_vertices and self.listed is None:
            self._plan_again()

    def before_edits(self) -> Twin | None:
        """The same trials without the edits, if there are edits and they keep the vertices."""
        if not has_unedited_twin(self):
            return None
        self._before = self._before or Twin(self, NO_EDITS)
        self._before.keep_up()
        return self._before

    # Notes and their views.

    def annotate(self, text: str, view: View | None = None) -> None:
        """The note keeps the view. Undoing never takes a note away, but restores a deleted one."""
        if text:
            self._keep(text, view or self.view)
        elif self.trial_count in self.annotations():
            with self._undoable("the deletion of the note"):
                super().annotate("", None if self.trial_count else self.opening_view)
                self._visited = self._place()

    def keep_view(self) -> None:
        """On saving: what is on screen is to come back at this trial."""
        view = self._view_at(self._place()[1])
        if view and self.has_notes and self.view != self._kept_view:
            shown = replace(self.view, shading=view.shading, enlarged=view.enlarged)
            self._keep(self.annotations().get(self.trial_count, ""), shown)

    def _keep(self, text: str, view: View) -> None:
        super().annotate(text, view)
        self._kept_view, self._visited = self.view, self._place()
        self._changes = deque((each for each in self._changes if each.is_edit), MOST_UNDOS)
        self._work_changed()

    def _place(self) -> tuple[int, int]:
        """The present trial, and that of the view in force."""
        typed = np.flatnonzero(self.marks().typed)[::-1].tolist()
        viewed = (at + 1 - self.given for at in typed if self.steps[at].view)
        return self.trial_count, next(viewed, 0)

    def _view_at(self, trial: int) -> View | None:
        return self.steps[self.given + trial - 1].view if trial else self.opening_view

    def notes_ahead(self) -> list[int]:
        """The trials ahead that have a note, where playing should pause."""
        ahead = range(self.position, self.settled)
        return [at + 1 - self.given for at in ahead if self.steps[at].annotation]

    @property
    def has_notes(self) -> bool:
        return bool(self.annotations() or self.notes_ahead())

    @property
    def loose_edits(self) -> Edits | None:
        """The user's latest edits, unless a view holds them."""
        return self.set_aside or (None if self.edits == self._kept_view.edits else self.edits)

    def bring_back_view(self, only_at_one: bool = False) -> View | None:
        """After a move: bring back the view of a note that was reached or passed, and return it."""
        visited, (trial, viewed) = self._visited, self._place()
        at_note = trial == viewed and bool(trial or self.preface)
        if visited is None:
            is_due = self.has_notes
        else:
            is_due = (at_note and trial != visited[0]) or (viewed != visited[1] and not only_at_one)
        if is_due or not only_at_one:
            self._visited = trial, viewed
        if not is_due and not (trial or self.preface):
            self.opening_view = self.view
        if view := self._view_at(viewed) if is_due else None:
            self._show(view)
        return view

    def _show(self, view: View) -> None:
        flags, own = self._request.flags, self.edits if self.loose_edits else NO_EDITS
        self.use_edits(Edits.of(*view.edits.all, *self._request.edits.all))
        if not self.set_aside and set(own.all) - set(self.edits.all):
            self.set_aside = own
            self._offer_back(own, "the return to the lesson's graph")
        self._adopt(self.viewed(view).updated({key: flags[key] for key in VIEWED if key in flags}))
        rival = self._request.against or view.against
        self.rival = rival if rival and can_load(rival) else None
        self._kept_view = self.view

    def viewed(self, view: View) -> Settings:
        """A recording never runs code, so a user's own learner stays out unless they named it."""
        wanted = {name: value for name, value in view.settings.items() if name in VIEWED}
        settings = self.settings.updated(wanted)
        usable = can_load(settings.learner)
        return settings if usable else replace(settings, learner=self.settings.learner)
