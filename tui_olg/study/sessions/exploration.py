"""A session whose labels come from a file: a planned sequence, with picks and rewinds."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tui_olg.base.arrays import Ints, Mask
from tui_olg.base.errors import InputError
from tui_olg.base.progress import as_part_of
from tui_olg.graph.classes import UNKNOWN
from tui_olg.study.dataset import Dataset
from tui_olg.study.sessions.session import Session
from tui_olg.study.sessions.steps import UNPLANNED, Question, Step, random_order
from tui_olg.study.settings import Settings


class Exploration(Session):
    """Without `listed` trials, the sequence is every labelled vertex in a random order.

    A vertex that the learner or the user picks, or that is skipped, leaves the sequence.
    """

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        class_names: Iterable[str],
        oracle: Mapping[int, str],
        listed: Sequence[Step] | None = None,
        given: Sequence[Step] = (),
    ) -> None:
        super().__init__(dataset, settings, class_names, oracle, given)
        self._listed = listed
        self._active_until: float = self.given + settings.active
        self.held: Question | None = None
        self._sequence = self._plan()
        self._picked: Mask = np.zeros(len(self.graph), dtype=bool)
        self._next_planned = 0

    def _plan(self) -> Ints:
        if self._listed is None:
            return random_order(self.oracle, self.settings.seed)
        return np.array([step.vertex for step in self._listed], dtype=np.intp)

    def _drop_from(self, first: int) -> None:
        del self.steps[first:]
        self._steps_changed(first)
        self.held = None
        trials = self.steps[self.given :]
        self._picked[:] = False
        self._picked[[step.vertex for step in trials if step.planned == UNPLANNED]] = True
        self._next_planned = 1 + max((step.planned for step in trials), default=UNPLANNED)

    def _unplayed(self) -> Mask:
        """Which places of the sequence, from the next one on, are still to be played."""
        gone = self._picked | self.skipped
        return ~gone[self._sequence[self._next_planned :]]

    def _remaining(self, most: int) -> list[Step]:
        """The next steps of the sequence."""
        places = self._next_planned + np.flatnonzero(self._unplayed())[:most]
        if self._listed is not None:
            return [self._listed[place]._replace(planned=place) for place in places.tolist()]
        pairs = zip(self._sequence[places].tolist(), places.tolist(), strict=True)
        return [Step(vertex, self.oracle[vertex], planned=place) for vertex, place in pairs]

    def _append(self, steps: Sequence[Step]) -> None:
        self.steps += steps
        self.position = len(self.steps)
        if steps[-1].planned == UNPLANNED:
            self._picked[steps[-1].vertex] = True
        else:
            self._next_planned = steps[-1].planned + 1

    @property
    def _last_position(self) -> float:
        return math.inf if self.settings.steps is None else self.given + self.settings.steps

    @property
    def total(self) -> int:
        planned = min(len(self.steps) + int(self._unplayed().sum()), self._last_position)
        return int(max(planned, len(self.steps))) - self.given

    @property
    def passive_total(self) -> int:
        ahead = self.given + self.total - len(self.steps)
        # Trials that the user has made active go on for no known time, and count once played.
        picks = 0 if math.isinf(self._active_until) else int(self._active_until) - len(self.steps)
        passive = ahead - min(ahead, max(0, picks))
        if self._listed is not None:
            passive -= sum(step.active for step in self._remaining(passive))
        return super().passive_total + passive

    @property
    def active(self) -> bool:
        if self.position < len(self.steps):
            return self.steps[self.position].active
        if self.position < self._active_until:
            return True
        return self._listed is not None and any(step.active for step in self._remaining(1))

    @property
    def waiting(self) -> bool:
        return self.held is not None

    def question(self) -> Question | None:
        step = self.upcoming()
        return Question(step.vertex, step.active, step.spot_check) if step else None

    def askable(self) -> Mask:
        """Where a file is the oracle, only the vertices that it labels."""
        askable = super().askable()
        return askable & (self.known != UNKNOWN) if self.oracle else askable

    def upcoming(self) -> Step | None:
        """The next trial. Its label is empty if only the user can give it."""
        if self.position < len(self.steps):
            return self.steps[self.position]
        if self.held and not self.oracle.get(self.held.vertex):
            return Step(self.held.vertex, "", self.held.active)
        if self.position >= self._last_position:
            return None
        if self.position < self._active_until and (vertex := self.suggest()) is not None:
            return Step(vertex, self.oracle.get(vertex, ""), active=True)
        return next(iter(self._remaining(1)), None)

    def go_to(self, trial: int) -> None:
        """Stand after this many trials, or as near as the labels allow."""
        start = self.position
        target = self.given + max(0, trial)
        if target < start or (target > start and not self._awaits_user):
            self.held = None
        self.position = min(target, len(self.steps))
        self._extend(start, int(min(target, self._last_position)))

    @property
    def _awaits_user(self) -> bool:
        """Whether a vertex is held whose label neither a file nor an earlier answer gives."""
        at_end = self.position == len(self.steps)
        return at_end and self.held is not None and self.held.vertex not in self.oracle

    def _extend(self, start: int, target: int) -> None:
        """Add steps up to the target: active ones singly, as each depends on the last."""
        while self.position < target and not self.held:
            if self.position < self._active_until and self.askable().any():
                share = (self.position - start) / (min(target, self._active_until) - start)
                with as_part_of("playing active trials", share):
                    step = self.upcoming()
                assert step is not None
                self._take(step)
            elif steps := self._remaining(target - self.position):
                self._append(steps)
            else:
                break

    def finish(self) -> None:
        self.go_to(len(self.graph) + len(self._sequence) + len(self.steps))

    def _take(self, step: Step) -> None:
        if step.label:
            self._append([step])
        else:
            self.held = Question(step.vertex, step.active)

    def hold(self) -> None:
        """Half a trial: the vertex is put to the learner, and its label is held back."""
        if step := self.upcoming():
            self.held = Question(step.vertex, step.active)

    def answer(self, label: int) -> None:
        """Play Nature: the held vertex gets this label, whatever the file says."""
        step = self.upcoming()
        if self.held is None or step is None:
            raise InputError("no vertex is waiting for a label; press n to hold one back")
        if step.label and self.classes.label(step.label) == label:
            self.go_to(self.trial_count + 1)
            return
        self._branch()
        name = self.lasting_name(self.classes.names[label])
        self._append([step._replace(label=name)])

    def pick(self, vertex: int) -> None:
        """A passive trial on the user's own vertex."""
        self._branch()
        self._take(Step(vertex, self.oracle.get(vertex, "")))

    def skip(self) -> None:
        if step := self.upcoming():
            self._branch()
            self.skipped[step.vertex] = True

    def toggle_active(self) -> None:
        active = not self.active
        self._drop_from(self.position)
        self._active_until = math.inf if active else 0
        if not active and self._listed is not None:
            self._listed = [step._replace(active=False) for step in self._listed]

    def _branch(self) -> None:
        """Drop the trials ahead, and go on as passive or active as the screen said."""
        if not self.active:
            self._active_until = 0
        self._drop_from(self.position)

    def configure(self, changes: Mapping[str, Any]) -> None:
        seed = self.settings.seed
        super().configure(changes)
        if self.settings.seed != seed and self._listed is None:
            self.position = self.given
            self.skipped[:] = False
            self._sequence = self._plan()
            self._drop_from(self.position)
            return
        # The picks ahead were made under the old settings.
        for place in range(self.position, len(self.steps)):
            if self.steps[place].active and self.steps[place].planned == UNPLANNED:
                self._drop_from(place)
                break
        if self.held and self.held.active and self.held.vertex in self.oracle:
            self.hold()

    def stop_where_played(self, keep: int = 0) -> None:
        reached = self.reached(self.settings.learner)
        self.position = max(self.given, reached, min(keep, self.position))
        self.held = None
