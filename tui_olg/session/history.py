"""A session that is made by a recording's events, one after another."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from tui_olg.base.errors import InputError
from tui_olg.base.text import listed, quoted
from tui_olg.files.recording import Event
from tui_olg.learning.orders import random_order
from tui_olg.session.base import Session
from tui_olg.session.dataset import Dataset
from tui_olg.session.settings import Settings
from tui_olg.session.steps import Question, Step

Undo = Callable[[], None]


class _Done(NamedTuple):
    """An event that can be undone, with the question and the classes that undoing brings back."""

    event: Event
    asked: Question | None
    class_names: list[str]
    undo: Undo


class History(Session):
    """`known` are the labels that it starts from, by name. They are learnt in the seed's order."""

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
        self.asked: Question | None = None
        self.trials_outside = 0
        self.graph_changed = False  # if so, an event may name a vertex that has gone
        self._undos: list[_Done] = []

    def apply(self, event: Event) -> None:
        if event.type == "settings":
            self._adopt(self.settings.updated(event.settings))
        elif event.type == "undo":
            if self._undos:
                last = self._undos.pop()
                self.asked = last.asked
                last.undo()
                if last.event.type in ("correction", "batch"):
                    self._adopt(self.settings)  # a label may be "rest" again, and no class by now
        elif event.type == "note":
            self.annotate(event.text, event.view)
        elif event.type in ("graph", "version"):
            pass  # the recording's reader has taken these in
        elif event.type == "ask":
            vertex = self.graph.positions.get(event.vertex)
            self.asked = None if vertex is None else Question(vertex, False, event.spot_check)
        else:
            class_names = list(dict.fromkeys([*self.class_names, *self._labels_replaced_by(event)]))
            self._undos.append(_Done(event, self.asked, class_names, self._change(event)))
            if event.type != "class":
                self.asked = None
        self.position = len(self.steps)

    def _labels_replaced_by(self, event: Event) -> list[str]:
        corrections = (part for part in event.parts if part.type == "correction")
        vertices = (self.graph.positions.get(part.vertex, -1) for part in corrections)
        return [self.steps[at].label for vertex in vertices for at in self._places.get(vertex, ())]

    def _change(self, event: Event) -> Undo:
        if event.type == "class":
            return self._add_class(event.label)
        if event.type == "batch":
            return self._change_all(event.events)
        if event.type != "skip":
            self._check_class(event.label)
        vertex = self.graph.positions.get(event.vertex)
        if vertex is None:
            return self._pass_over(event)
        if event.type == "skip":
            was_skipped = self.skipped[vertex]
            self.skipped[vertex] = True
            return lambda: self.skipped.put(vertex, was_skipped)
        if event.type == "correction":
            return self._relabel(vertex, event.label)
        self._places.setdefault(vertex, []).append(len(self.steps))
        step = Step(vertex, event.label, event.active, event.spot_check, chosen=event.chosen)
        self.steps.append(step._replace(cells=event.cells) if event.cells else step)
        return self._take_back

    def _change_all(self, events: Iterable[Event]) -> Undo:
        undos = [self._change(event) for event in events]

        def undo() -> None:
            for take_back in reversed(undos):
                take_back()

        return undo

    def label_events(self) -> list[Event]:
        """The trials and corrections that have not been undone."""
        parts = (part for done in self._undos for part in done.event.parts)
        return [part for part in parts if part.type in ("trial", "correction")]

    def given_labels(self) -> dict[str, str]:
        return {**self._known, **{event.vertex: event.label for event in self.label_events()}}

    def _pass_over(self, event: Event) -> Undo:
        """An event outside the component in use is only counted."""
        if not self.graph_changed:
            self.dataset.whole.position(event.vertex)  # refuses a vertex that is nowhere
        before = self.trials_outside
        if event.type == "trial":
            self.trials_outside += 1

        def undo() -> None:
            self.trials_outside = before

        return undo

    def _relabel(self, vertex: int, label: str) -> Undo:
        earlier = {at: self.steps[at] for at in self._places.get(vertex, ())}
        self._replace({at: step._replace(label=label) for at, step in earlier.items()})
        return lambda: self._replace(earlier)

    def _take_back(self) -> None:
        self._places[self.steps.pop().vertex].pop()
        self._steps_changed(len(self.steps))

    def _replace(self, steps: Mapping[int, Step]) -> None:
        for place, step in steps.items():
            self.steps[place] = step
        self._steps_changed(min(steps, default=len(self.steps)))

    def _add_class(self, name: str) -> Undo:
        def adopt(names: list[str]) -> None:
            self.class_names = names
            self._adopt(self.settings)

        before = self.class_names
        adopt(list(dict.fromkeys([*before, name])))
        return lambda: adopt(before)

    def _check_class(self, label: str) -> None:
        if label not in self.class_names and label not in self.classes.names:
            raise InputError(
                f"there is no class {quoted(label)}, only {listed(self.class_names, 12)}"
            )
