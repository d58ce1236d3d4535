"""A session that is made by a recording's events, one after another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from tui_olg.base.errors import InputError
from tui_olg.base.text import listed, quoted
from tui_olg.files.recordings.format import Event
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
    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        class_names: Iterable[str],
        given: Sequence[Step],
    ) -> None:
        super().__init__(dataset, settings, class_names, {}, given)
        self.asked: Question | None = None
        self.answers_outside = 0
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
        elif event.type == "note":
            self.annotate(event.text)
        elif event.type in ("graph", "version"):
            pass  # the recording's reader has taken these in
        elif event.type == "ask":
            vertex = self.graph.positions.get(event.vertex)
            self.asked = None if vertex is None else Question(vertex, False, event.spot_check)
        else:
            class_names = [*self.class_names, *self._labels_replaced_by(event)]
            self._undos.append(_Done(event, self.asked, class_names, self._change(event)))
            if event.type != "class":
                self.asked = None
        self.position = len(self.steps)

    def _labels_replaced_by(self, event: Event) -> list[str]:
        corrections = (part for part in event.parts if part.type == "correction")
        vertices = {self.graph.positions.get(part.vertex) for part in corrections}
        return [step.label for step in self.steps if step.vertex in vertices] if vertices else []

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
        self.steps.append(Step(vertex, event.label, event.active, event.spot_check))
        return self._take_back

    def _change_all(self, events: Iterable[Event]) -> Undo:
        undos = [self._change(event) for event in events]

        def undo() -> None:
            for take_back in reversed(undos):
                take_back()

        return undo

    def standing_events(self) -> list[Event]:
        """Those that have not been undone, with batches taken apart."""
        return [part for done in self._undos for part in done.event.parts]

    def _pass_over(self, event: Event) -> Undo:
        """An event outside the component in use is only counted."""
        if not self.graph_changed:
            self.dataset.whole.position(event.vertex)  # refuses a vertex that is nowhere
        before = self.answers_outside
        if event.type == "trial":
            self.answers_outside += 1

        def undo() -> None:
            self.answers_outside = before

        return undo

    def _relabel(self, vertex: int, label: str) -> Undo:
        earlier = {at: step for at, step in enumerate(self.steps) if step.vertex == vertex}
        self._replace({at: step._replace(label=label) for at, step in earlier.items()})

        def undo() -> None:
            self._replace(earlier)
            self._adopt(self.settings)  # the earlier label may be "rest", and no class by now

        return undo

    def _take_back(self) -> None:
        self.steps.pop()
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


def known_beforehand(dataset: Dataset, labels: Mapping[str, str], seed: int) -> list[Step]:
    """Shuffled, since a file sorted by class would mislead a learner that depends on order."""
    in_use = dataset.in_use(labels)
    order = random_order(in_use, seed).tolist()
    return [Step(vertex, in_use[vertex], active=True) for vertex in order]
