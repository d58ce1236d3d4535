"""A session that is made by a recording's events, one after another."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.text import listed, quoted
from tui_olg.files.recordings.recording import Event
from tui_olg.files.tables.coded import Coded
from tui_olg.files.tables.log import NO_ROW
from tui_olg.files.tables.log_columns import Cells
from tui_olg.learning.trial import random_order
from tui_olg.session.dataset import Dataset
from tui_olg.session.session import Session
from tui_olg.session.settings import Settings
from tui_olg.session.steps import LabelQuestion, Steps, Typed


class _Done(NamedTuple):
    """An event that can be undone, and the state before it."""

    event: Event
    asked: LabelQuestion | None
    class_names: list[str]
    length: int  # of the steps
    labels: dict[int, str]  # of the steps that it corrects, by place
    skipped: list[int]  # the vertex that it skips, if that is news


class History(Session):
    """`known` are the labels that it starts from, by name. They are learnt in the seed's order."""

    uses_strategy = False  # so a recorded one need not suit the component now in use

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        class_names: Iterable[str],
        known: Mapping[str, str],
        seed: int,
    ) -> None:
        in_use = dataset.in_use(known)
        order = random_order(in_use, seed).tolist()  # a file sorted by class would mislead
        given = Steps.of_columns(order, Coded.of([in_use[at] for at in order]), active=True)
        super().__init__(dataset, settings, class_names, {}, given)
        self._known = known
        self.cells: list[Cells] = []  # the rows of a log, to which the steps refer
        self.asked: LabelQuestion | None = None
        self.graph_changed = False  # if so, an event may name a vertex that has gone
        self._undos: list[_Done] = []

    def apply(self, event: Event) -> None:
        if event.type == "settings":
            self._adopt(self.settings.updated(event.settings))
        elif event.type == "undo":
            if self._undos:
                self._take_back(self._undos.pop())
        elif event.type == "note":
            self.annotate(event.text, event.view)
        elif event.type == "ask":
            vertex = self.graph.positions.get(event.vertex)
            self.asked = None if vertex is None else LabelQuestion(vertex, False, event.spot_check)
        elif event.type not in ("graph", "version"):  # the recording's reader takes those in
            done = _Done(event, self.asked, self.class_names, len(self.steps), {}, [])
            for part in event.parts:
                self._carry_out(part, done)
            self._undos.append(done)

    def apply_trials(self, trials: Sequence[Event]) -> None:
        """As `apply` does with each, but far quicker. If one is refused, none is applied."""
        asked, length, in_use = self.asked, len(self.steps), self.graph.positions
        self._add_trials(trials)
        for trial in trials:
            self._undos.append(_Done(trial, asked, self.class_names, length, {}, []))
            asked = None
            if trial.vertex in in_use:
                length += 1

    def _carry_out(self, event: Event, done: _Done) -> None:
        if event.type == "class":
            self.class_names = list(dict.fromkeys([*self.class_names, event.label]))
            self._adopt(self.settings)
        elif event.type == "trial":
            self._add_trials([event])
        elif event.type == "correction":
            self._correct(event, done)
        else:
            self._skip(event, done)

    def _add_trials(self, trials: Sequence[Event]) -> None:
        for label in dict.fromkeys(trial.label for trial in trials):
            self._check_class(label)
        names = dict.fromkeys(trial.vertex for trial in trials)
        vertices = {name: self._vertex_named(name) for name in names}
        in_use = [trial for trial in trials if vertices[trial.vertex] is not None]
        self.asked = None
        self._take_in(in_use)

    def _take_in(self, trials: Sequence[Event]) -> None:
        """Make steps of these, which have been checked."""
        positions, first_row = self.graph.positions, len(self.cells)
        has_cells = np.array([bool(trial.cells) for trial in trials], dtype=bool)
        active = np.array([trial.active for trial in trials], dtype=bool)
        steps = Steps.of_columns(
            [positions[trial.vertex] for trial in trials],
            Coded.of([trial.label for trial in trials]),
            as_listed=Coded.of([trial.unedited for trial in trials]),
            typed={at: Typed(trial.chosen) for at, trial in enumerate(trials) if trial.chosen},
            row=np.where(has_cells, first_row + np.cumsum(has_cells) - 1, NO_ROW),
            active=active,
            spot_check=[trial.spot_check for trial in trials],
            drawn=active & self.settings.picks_at_random,
        )
        self.cells += [trial.cells for trial in trials if trial.cells]
        self._use_steps(self.steps + steps)

    def _correct(self, correction: Event, done: _Done) -> None:
        self._check_class(correction.label)
        self.asked = None
        if (vertex := self._vertex_named(correction.vertex)) is None:
            return
        for place in np.flatnonzero(self.steps.vertex == vertex).tolist():
            done.labels.setdefault(place, self.steps[place].label)
            self._relabel(place, correction.label)

    def _skip(self, skip: Event, done: _Done) -> None:
        self.asked = None
        vertex = self._vertex_named(skip.vertex)
        if vertex is not None and vertex not in self.state.skipped:
            done.skipped.append(vertex)
            self._change(skipped=self.state.skipped | {vertex})

    def _vertex_named(self, name: str) -> int | None:
        """None for one that is outside the component in use, or that a changed graph has lost."""
        vertex = self.graph.positions.get(name)
        if vertex is None and name and not self.graph_changed:
            self.dataset.whole.position(name)  # refuses a vertex that is nowhere
        return vertex

    def _relabel(self, place: int, label: str) -> None:
        self._use_steps(self.steps.with_step(place, self.steps[place]._replace(label=label)))

    def _use_steps(self, steps: Steps) -> None:
        self._change(steps=steps, position=len(steps))

    def _take_back(self, done: _Done) -> None:
        self.asked, self.class_names = done.asked, done.class_names
        self._change(skipped=self.state.skipped.difference(done.skipped))
        for place, label in done.labels.items():
            self._relabel(place, label)
        self._use_steps(self.steps[: done.length])
        if done.event.type not in ("trial", "skip"):
            self._adopt(self.settings)  # a class may have gone, or "rest" have come back

    def picked(self) -> Collection[int]:
        """By the strategy of each trial's own time."""
        trials = self.trials
        return list(trials.vertex[trials.active & ~trials.drawn].tolist())

    def label_events(self) -> list[Event]:
        """The trials and corrections that have not been undone."""
        parts = (part for done in self._undos for part in done.event.parts)
        return [part for part in parts if part.type in ("trial", "correction")]

    def given_labels(self) -> dict[str, str]:
        return {**self._known, **{event.vertex: event.label for event in self.label_events()}}

    @property
    def trials_outside(self) -> int:
        """How many were left out, as they are outside the component in use."""
        return sum(event.type == "trial" for event in self.label_events()) - self.trial_count

    def _check_class(self, label: str) -> None:
        if label not in self.class_names and label not in self.classes.names:
            raise InputError(
                f"there is no class {quoted(label)}, only {listed(self.class_names, 12)}"
            )
