"""A session that is made by a recording's events, one after another."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from tui_olg.base.errors import InputError
from tui_olg.base.text import listed, quoted
from tui_olg.files.recordings.recording import Event
from tui_olg.learning.trial import random_order
from tui_olg.session.dataset import Dataset
from tui_olg.session.session import Session
from tui_olg.session.settings import Settings
from tui_olg.session.steps import LabelQuestion, Step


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
        given = [Step(vertex, in_use[vertex], active=True) for vertex in order]
        super().__init__(dataset, settings, class_names, {}, given)
        self._known = known
        self._places = {vertex: [at] for at, vertex in enumerate(order)}  # of its steps
        self._at_random: dict[int, bool] = {}  # by place, whether the strategy then drew lots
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
                self._change(part, done)
            self._undos.append(done)
        self.position = len(self.steps)

    def _change(self, event: Event, done: _Done) -> None:
        if event.type == "class":
            self.class_names = list(dict.fromkeys([*self.class_names, event.label]))
            self._adopt(self.settings)
            return
        if event.type in ("trial", "correction"):
            self._check_class(event.label)
        self.asked = None
        vertex = self.graph.positions.get(event.vertex)
        if vertex is None:  # it is outside the component in use
            if event.vertex and not self.graph_changed:
                self.dataset.whole.position(event.vertex)  # refuses a vertex that is nowhere
        elif event.type == "correction":
            for at in self._places.get(vertex, ()):
                done.labels.setdefault(at, self.steps[at].label)
                self._relabel(at, event.label)
        elif event.type == "trial":
            self._add_trial(vertex, event)
        elif not self.skipped[vertex]:
            done.skipped.append(vertex)
            self.skipped[vertex] = True

    def _add_trial(self, vertex: int, event: Event) -> None:
        self._places.setdefault(vertex, []).append(len(self.steps))
        self._at_random[len(self.steps)] = self.settings.picks_at_random
        step = Step(vertex, event.label, event.active, event.spot_check, chosen=event.chosen)
        if event.cells or event.unedited:
            step = step._replace(cells=event.cells, as_listed=event.unedited)
        self.steps.append(step)

    def _relabel(self, at: int, label: str) -> None:
        self.replace_steps(at, [self.steps[at]._replace(label=label), *self.steps[at + 1 :]])

    def _take_back(self, done: _Done) -> None:
        self.asked, self.class_names = done.asked, done.class_names
        self.skipped[done.skipped] = False
        for at, label in done.labels.items():
            self._relabel(at, label)
        for step in self.steps[done.length :]:
            self._places[step.vertex].pop()
        self.replace_steps(done.length, ())
        if done.event.type not in ("trial", "skip"):
            self._adopt(self.settings)  # a class may have gone, or "rest" have come back

    def picked(self) -> Collection[int]:
        """By the strategy of each trial's own time."""
        trials = enumerate(self.trials, self.given)
        return [step.vertex for at, step in trials if step.active and not self._at_random[at]]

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
