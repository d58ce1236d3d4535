"""An exploration on screen: the user's own moves, edits to the graph, notes, and undo."""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.files.recordings.recording import View
from tui_olg.files.tables.typed_times import first_at
from tui_olg.graph.edits import NO_EDITS, Edit, Edits, Link, Relabel
from tui_olg.learning.learners.own import can_load
from tui_olg.session.exploration import Exploration, TrialPlan
from tui_olg.session.request import Request
from tui_olg.session.settings import PER_LEARNER, Settings
from tui_olg.session.state import SessionState
from tui_olg.session.steps import NO_STEPS, UNPLANNED, LabelQuestion, Step, Steps
from tui_olg.session.what_if import Twin, has_unedited_twin

VIEWED = ("learner", "positive", *PER_LEARNER)  # the settings that leave the trials alone
MOST_UNDOS = 50


def view_of(settings: Settings, edits: Edits, against: str | None = None) -> View:
    return View({name: getattr(settings, name) for name in VIEWED}, against, edits)


class Undoable(NamedTuple):
    """What can be undone. Undoing an edit brings back only the edits, and stays at the trial."""

    name: str
    before: SessionState
    is_edit: bool = False


class Visit(NamedTuple):
    """Where a move has ended."""

    trial: int
    view_trial: int  # that of the note whose view is in force, or 0 for the opening view


class Lesson(Exploration):
    """No trial up to the last that holds typed work is planned again, so notes stay true.

    A note's view holds from its trial to the next note, and `opening_view` before the first.
    The request's flags win over a view, as they do over a recording's settings.
    """

    def __init__(self, plan: TrialPlan, request: Request) -> None:
        super().__init__(plan)
        self.rival = request.against
        opening_view = plan.opening_view or self.view
        self._change(opening_view=opening_view)
        self.set_aside = NO_EDITS  # the user's edits, when a note's view has replaced them
        self._request = request
        self._kept_view = opening_view  # the last that a note took or brought back
        self._visited: Visit | None = None
        self._before: Twin | None = None
        self._undoables: deque[Undoable] = deque(maxlen=MOST_UNDOS)
        self.mark_saved()

    @property
    def edits(self) -> Edits:
        return self.state.edits

    @property
    def view(self) -> View:
        return view_of(self.settings, self.edits, self.rival)

    # Unsaved work, and undoing.

    def _work(self) -> object:
        """All that the user has typed. A change of labels by an edit is in the edits."""
        typed = []
        for place in self.steps.typed:
            step = self.steps[place]
            own_label = step.label if step.chosen == "label" else None
            typed.append((step.vertex, own_label, step.note, step.view))
        preface = (self.preface, self.opening_view) if self.preface else None
        return preface, typed, self.loose_edits, len(self.listed or ())

    def mark_saved(self) -> None:
        self._saved_work = self._work()
        self.unsaved = False

    def _work_changed(self) -> None:
        self.unsaved = self._work() != self._saved_work

    @contextmanager
    def _undoable(self, name: str) -> Iterator[None]:
        """For anything that changes the trials."""
        before = self.state
        yield
        self._undoables.append(Undoable(name, before))
        self._work_changed()

    def undo(self) -> str:
        """Take back the last change, and return its name."""
        if not self._undoables and self.edits:  # which came from a flag or a recording
            *others, last = self.edits.all
            self._offer_back(Edits.of(*others), str(last))
        if not self._undoables:
            raise InputError("there is nothing to undo")
        change = self._undoables[-1]
        if change.is_edit:
            self._set_own_edits(change.before.edits)
        else:
            self._return_to(change.before)
        self._work_changed()
        return self._undoables.pop().name

    def _return_to(self, earlier: SessionState) -> None:
        """The settings that leave the trials alone stay, and so do a followed log's new rows."""
        self.use_edits(earlier.edits)
        listed = self.listed if self.plan.live else earlier.listed
        self.state, self.held = replace(earlier, settings=self.settings, listed=listed), None
        then = earlier.settings
        self._adopt(replace(self.settings, order=then.order, seed=then.seed))
        self._order()

    # The user's own moves.

    def go_to_time(self, time: str) -> None:
        assert self.log is not None
        rows = self.whole_run().row[self.given :][: self.total]
        self.go_to(1 + first_at(self.log, time, rows, max(0, self.trial_count - 1)))

    def hold(self) -> None:
        """Half a trial: the vertex is put to the learner, and its label is held back."""
        if step := self.upcoming():
            self.held = LabelQuestion(step.vertex, step.active)

    def answer(self, label: int) -> Relabel | None:
        """Give the held vertex this label, and play its trial.

        Only a label that no file knows is the user's to give. One that contradicts a file is a
        what-if, so the trial keeps the file's, and the edit that would change it is returned.
        """
        step = self.upcoming()
        if self.held is None or step is None:
            raise InputError("no vertex is waiting for a label; press n to hold one back")
        name = self.saved_name(self.classes.names[label])
        answered = step._replace(label=name, drawn=False, chosen="label", as_listed="")
        if not step.label:
            with self._undoable("your label"):
                self._insert(answered)
        elif self.classes.label(step.label) == label:
            self.go_to(self.trial_count + 1)
        elif step.chosen == "label":
            with self._undoable("your label"):
                self.go_to(self.trial_count + 1)
                self._change(steps=self.steps.with_step(self.position - 1, answered))
                self._drop_stale_picks()
        else:
            self._check_not_given(step.vertex)
            self.go_to(self.trial_count + 1)
            return Relabel(self.graph.names[step.vertex], name)
        return None

    def pick(self, vertex: int) -> None:
        """A passive trial on the user's own vertex. The trials ahead follow it."""
        self.held = LabelQuestion(vertex)
        if vertex in self.oracle:
            with self._undoable("your pick"):
                self._insert(Step(vertex, self.oracle[vertex], chosen="vertex"))

    def _insert(self, step: Step) -> None:
        ahead = self.steps[self.position :]
        if self.log is None:  # in a log, the user's pick is an extra trial
            ahead = _without_plain_trial(ahead, step.vertex)
        self._rewrite_ahead(Steps.of([step]) + ahead)
        self._change(position=self.position + 1)
        self._drop_stale_picks()

    def skip(self) -> None:
        if (step := self.upcoming()) is None:
            return
        if step.note:
            raise InputError("the next trial has a note; delete that first, or press X to cut")
        with self._undoable("the skip"):
            # A vertex that waits for the user's label has no step yet.
            ahead = self.steps[self.position + 1 :] if step.label else self.steps[self.position :]
            self._change(skipped=self.state.skipped | {step.vertex})
            self._rewrite_ahead(ahead.with_columns(drawn=False))
            self._drop_stale_picks()

    def cut(self) -> None:
        """Drop every trial ahead, typed and recorded ones too."""
        with self._undoable("the cut"):
            self._rewrite_ahead(NO_STEPS)
            if self.plan.recorded:
                self._list_the_steps()

    def _rewrite_ahead(self, steps: Steps) -> None:
        """Go on with these, and then as passive or active as the screen said."""
        if not self.active:
            self._change(active_until=0)
        self.held = None
        self._change(steps=self.steps[: self.position] + steps)
        self._recount()

    # Planning the trials ahead again.

    @property
    def settled(self) -> int:
        """How many steps stay as they are: up to the position, or to the last typed one."""
        return max(self.position, max(self.steps.typed, default=-1) + 1)

    def keep_only(self, length: int = 0) -> None:
        """Forget the steps beyond this many and the settled ones."""
        kept = max(length, self.settled)
        if len(self.steps) > kept:
            self._change(steps=self.steps[:kept])
            self._recount()

    def _plan_again(self) -> None:
        self.held = None
        self.keep_only()
        self._order()

    def _drop_stale_picks(self) -> None:
        """The learner's or the adversary's picks ahead were made in other conditions."""
        ahead = self.steps[self.settled :]
        learners_picks = np.flatnonzero(ahead.active & (ahead.planned == UNPLANNED))
        if self._adversarial:
            self.keep_only()
        elif len(learners_picks):
            self.keep_only(self.settled + int(learners_picks[0]))
        held = self.held
        if held and (held.active or self._adversarial) and held.vertex in self.oracle:
            self.hold()

    def toggle_active(self) -> None:
        if self.settled == self.position:
            was_active = self.active
        else:
            was_active = self.settled < self.state.active_until
        with self._undoable("the switch between passive and active"):
            self._change(active_until=0 if was_active else math.inf)
            if was_active and self.listed is not None:
                self._change(listed=self.listed.with_columns(active=False))
            self._plan_again()

    def configure(self, changes: Mapping[str, Any]) -> None:
        before, after = self.settings, self.settings.updated(changes)
        if after.order != before.order:
            self.check_order_is_free()
        if self.listed is not None or (after.order, after.seed) == (before.order, before.seed):
            self._adopt(after)
            self._drop_stale_picks()
            return
        with self._undoable("the new order of trials"):
            self._adopt(after)
            if after.seed != before.seed:
                self._change(position=self.given, skipped=frozenset())
            self._plan_again()

    def check_order_is_free(self) -> None:
        if self.listed is not None:
            raise InputError("these trials come from a file, which fixes their order")

    def stop_where_played(self, keep: int = 0) -> None:
        """After an interruption, go back to the last step played, or to step `keep` if later."""
        reached = self.reached(self.settings.learner)
        self._change(position=max(self.given, reached, min(keep, self.position)))
        self.held = None

    # Edits to the graph.

    def edit(self, edit: Edit, take_back: bool = False) -> None:
        """Make an edit, or take back one that is in force."""
        others = [each for each in self.edits.all if each.subject != edit.subject]
        if not isinstance(edit, Link):
            self._check_not_given(self.graph.position(edit.vertex))
        before = self.edits
        if take_back or self._is_as_read(edit):
            self._set_own_edits(Edits.of(*others))
        else:
            self._set_own_edits(Edits.of(*others, edit))
        self._offer_back(before, f"taking back {edit}" if take_back else str(edit))

    def _check_not_given(self, vertex: int) -> None:
        for place, typed in self.steps.typed.items():
            if typed.chosen == "label" and self.steps[place].vertex == vertex:
                name, trial = quoted(self.graph.names[vertex]), self.trial_at(place)
                raise InputError(f"you gave {name} its label in trial {trial:,}; change it there")

    def _is_as_read(self, edit: Edit) -> bool:
        if isinstance(edit, Link):
            graph = self.dataset.unedited.whole
            weight = graph.adjacency[graph.position(edit.one), graph.position(edit.other)]
            return edit.one != edit.other and bool(weight == edit.weight)
        vertex, listed = self.graph.position(edit.vertex), self.listed or NO_STEPS
        its_trials = listed.at(np.flatnonzero(listed.vertex == vertex))  # a log's may differ
        in_trials = its_trials.with_listed_labels([vertex]).label_names()
        return {self.unedited_oracle.get(vertex), *in_trials} == {edit.label}

    def _set_own_edits(self, edits: Edits) -> None:
        self.use_edits(edits)
        self.set_aside = NO_EDITS
        self._drop_stale_picks()
        self._work_changed()

    def _offer_back(self, edits: Edits, name: str) -> None:
        self._undoables.append(Undoable(name, replace(self.state, edits=edits), is_edit=True))

    def use_edits(self, edits: Edits) -> None:
        """Go on with the same trials under these edits. If they are refused, nothing changes."""
        if edits == self.edits:
            return
        edited = Twin(self, edits)
        if not self.edits:  # the run without edits takes over the trials played so far
            self._before = Twin(self, NO_EDITS)
            self._before.runs = self.runs
        has_other_vertices = edited.oracle.keys() != self.oracle.keys()
        listed = None if self.listed is None else edited.relabelled(self.listed)
        self._change(edits=edits, steps=edited.steps, listed=listed)
        self.dataset, self.truth, self.class_names = (
            edited.dataset,
            edited.truth,
            edited.class_names,
        )
        self._consult(edited.oracle)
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
        elif self.trial_count in self.notes():
            with self._undoable("the deletion of the note"):
                super().annotate("", None if self.trial_count else self.opening_view)
                self._visited = self._visit()

    def keep_view(self) -> None:
        """On saving: what is on screen is to come back at this trial."""
        view = self._view_at(self._visit().view_trial)
        if view and self.has_notes and self.view != self._kept_view:
            shown = replace(self.view, shading=view.shading, enlarged=view.enlarged)
            self._keep(self.notes().get(self.trial_count, ""), shown)

    def _keep(self, text: str, view: View) -> None:
        super().annotate(text, view)
        self._kept_view, self._visited = self.view, self._visit()
        self._undoables = deque((each for each in self._undoables if each.is_edit), MOST_UNDOS)
        self._work_changed()

    def _visit(self) -> Visit:
        with_views = (place for place, typed in self.steps.typed.items() if typed.view)
        passed = [self.trial_at(place) for place in with_views if place < self.position]
        return Visit(self.trial_count, max(passed, default=0))

    def _view_at(self, trial: int) -> View | None:
        return self.steps[self.given + trial - 1].view if trial else self.opening_view

    def notes_ahead(self) -> list[int]:
        """The trials ahead that have a note, where playing should pause."""
        with_notes = (place for place, typed in self.steps.typed.items() if typed.note)
        return [self.trial_at(place) for place in with_notes if place >= self.position]

    @property
    def has_notes(self) -> bool:
        return bool(self.notes() or self.notes_ahead())

    @property
    def loose_edits(self) -> Edits | None:
        """The user's latest edits, unless a view holds them."""
        if self.set_aside:
            return self.set_aside
        return None if self.edits == self._kept_view.edits else self.edits

    @property
    def has_loose_learner(self) -> bool:
        """Whether the user has changed the learner, and no view holds that."""
        return self.settings.learner != self._kept_view.settings.get("learner")

    def bring_back_view(self, only_at_one: bool = False) -> View | None:
        """After a move: bring back the view of a note that was reached or passed, and return it.

        With `only_at_one`, the view of a note that was passed waits for a later move.
        """
        visit = self._visit()
        if self._view_is_due(visit, only_at_one):
            self._visited = visit
            if view := self._view_at(visit.view_trial):
                self._show(view)
            return view
        if not only_at_one:
            self._visited = visit
        if visit.trial == 0 and not self.preface:  # so the lesson opens as it was begun
            self._change(opening_view=self.view)
        return None

    def _view_is_due(self, visit: Visit, only_at_one: bool) -> bool:
        if self._visited is None:  # the lesson has just been opened
            return self.has_notes
        is_at_a_note = visit.trial == visit.view_trial if visit.trial else bool(self.preface)
        has_moved = visit.trial != self._visited.trial
        if is_at_a_note and has_moved:
            return True
        has_passed_a_note = visit.view_trial != self._visited.view_trial
        return has_passed_a_note and not only_at_one

    def _show(self, view: View) -> None:
        own_edits = self.edits if self.loose_edits else NO_EDITS
        self.use_edits(Edits.of(*view.edits.all, *self._request.edits.all))
        some_have_gone = not set(own_edits.all) <= set(self.edits.all)
        if some_have_gone and not self.set_aside:
            self.set_aside = own_edits
            self._offer_back(own_edits, "the return to the lesson's graph")
        flags = {name: value for name, value in self._request.flags.items() if name in VIEWED}
        self._adopt(self.viewed(view).updated(flags))
        rival = self._request.against or view.against
        self.rival = rival if rival and can_load(rival) else None
        self._kept_view = self.view

    def viewed(self, view: View) -> Settings:
        """A recording never runs code, so a user's own learner stays out unless they named it."""
        wanted = {name: value for name, value in view.settings.items() if name in VIEWED}
        settings = self.settings.updated(wanted)
        usable = can_load(settings.learner)
        return settings if usable else replace(settings, learner=self.settings.learner)


def _without_plain_trial(steps: Steps, vertex: int) -> Steps:
    """Less the first step on this vertex in which nothing is typed, if there is one."""
    for place in np.flatnonzero(steps.vertex == vertex).tolist():
        if place not in steps.typed:
            return steps[:place] + steps[place + 1 :]
    return steps
