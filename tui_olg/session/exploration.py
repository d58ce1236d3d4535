"""A session whose labels come from a file: a planned sequence, with picks and rewinds."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from tui_olg.base.arrays import Ints, Mask
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Note, warning
from tui_olg.base.progress import as_part_of
from tui_olg.base.text import counted, listed, vertex_count
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.orders import crawl_order, random_order
from tui_olg.session.base import Session
from tui_olg.session.dataset import Dataset
from tui_olg.session.settings import Settings
from tui_olg.session.steps import UNPLANNED, Question, Step

NO_CLASSES = ("-1", "+1")
LABELS = Flag("labels", placeholder="FILE")


@dataclass(frozen=True)
class Plan:
    """What an exploration starts from, before any learner is set up.

    `oracle` holds the labels in use, `listed` the trials if a file fixes them, and `given` the
    labels that are learnt beforehand.
    """

    dataset: Dataset
    settings: Settings
    class_names: Sequence[str]
    oracle: Mapping[int, str]
    listed: Sequence[Step] | None = None
    given: Sequence[Step] = ()
    preface: str = ""

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        settings: Settings,
        trials: Sequence[Step] | None = None,
        given: Sequence[Step] = (),
        class_names: Iterable[str] = (),
    ) -> Self:
        oracle = dataset.in_use(dataset.labels)
        own = [*given, *(trials or ())]
        overruled = sum(oracle.get(step.vertex, step.label) != step.label for step in trials or ())
        if overruled:
            dataset.notes.append(
                warning(
                    f"in {counted(overruled, 'trial')} the trial's own label differs from the "
                    "labels file's, and wins"
                )
            )
        oracle |= {step.vertex: step.label for step in reversed(own)}
        names = {*class_names, *oracle.values(), *(step.label for step in own)}
        if len(names) < 2 or (settings.positive and settings.positive not in names):
            names.update(dataset.labels.values())  # a class may lie wholly outside the component
        if len(names) == 1 and settings.positive is None:
            settings = replace(settings, positive=next(iter(names)))
        if oracle and (unlabelled := len(dataset.graph) - len(oracle)):
            dataset.notes.append(Note(f"{vertex_count(unlabelled)} in use without a label"))
        if not names and settings.positive:
            raise InputError(Flag("positive"), ": there are no labels; give them with ", LABELS)
        return cls(dataset, settings, sorted(names) or NO_CLASSES, oracle, trials, given)

    def require_labels(self) -> None:
        if self.oracle:
            return
        labels = self.dataset.labels
        elsewhere = f" in the component in use, only {listed(labels, 3)}" if labels else ""
        raise InputError(
            f"{self.dataset.name}: there are no labels{elsewhere} to learn from; give them with ",
            LABELS,
        )


class Exploration(Session):
    """Without `listed` trials, the sequence is every labelled vertex, in the settings' order.

    A vertex that anyone picks, or that is skipped, leaves the sequence.
    """

    measures_error = True

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan.dataset, plan.settings, plan.class_names, plan.oracle, plan.given)
        self.plan = plan
        self.preface = plan.preface
        self.listed = None if plan.listed is None else list(plan.listed)
        self._active_until: float = self.given + plan.settings.active
        self.held: Question | None = None
        self._sequence = self._order()
        self._picked: Mask = np.zeros(len(self.graph), dtype=bool)
        self._next_planned = 0

    def _order(self) -> Ints:
        if self.listed is not None:
            return np.array([step.vertex for step in self.listed], dtype=np.intp)
        if self.settings.order == "crawl":
            return crawl_order(self.graph, self.oracle, self.settings.seed)
        return random_order(self.oracle, self.settings.seed)

    @property
    def _adversarial(self) -> bool:
        return self.listed is None and self.settings.order == "adversary"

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
        if self.listed is not None:
            return [self.listed[place]._replace(planned=place) for place in places.tolist()]
        pairs = zip(self._sequence[places].tolist(), places.tolist(), strict=True)
        drawn = self.settings.order == "random" and not self.skipped.any()
        return [Step(vertex, self.oracle[vertex], planned=at, drawn=drawn) for vertex, at in pairs]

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
        if self.listed is not None:
            passive -= sum(step.active for step in self._remaining(passive))
        return super().passive_total + passive

    @property
    def active(self) -> bool:
        if self.position < len(self.steps):
            return self.steps[self.position].active
        if self.position < self._active_until:
            return True
        return self.listed is not None and any(step.active for step in self._remaining(1))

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
        if self._adversarial:
            worst = self.catch_up().worst_vertex(self.known, self.askable())
            if worst is not None:
                return Step(worst, self.oracle[worst])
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
        """Add steps up to the target: singly where each depends on the learner's last."""
        while self.position < target and not self.held:
            active = self.position < self._active_until
            if (active or self._adversarial) and self.askable().any() and (active or self.oracle):
                last = min(target, self._active_until if active else self.given + self.total)
                task = "playing active trials" if active else "playing the adversary"
                with as_part_of(task, (self.position - start) / (last - start)):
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
        name = self.saved_name(self.classes.names[label])
        self._append([step._replace(label=name, drawn=False)])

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
        if not active and self.listed is not None:
            self.listed = [step._replace(active=False) for step in self.listed]

    def _branch(self) -> None:
        """Drop the trials ahead, and go on as passive or active as the screen said."""
        if not self.active:
            self._active_until = 0
        self._drop_from(self.position)

    def configure(self, changes: Mapping[str, Any]) -> None:
        before = self.settings
        if self.listed is not None and changes.get("order", before.order) != before.order:
            raise InputError("these trials come from a file, which fixes their order")
        super().configure(changes)
        if self.settings.seed != before.seed and self.listed is None:
            self.position = self.given
            self.skipped[:] = False
            self._plan_again()
        elif self.settings.order != before.order:
            self._plan_again()
        else:
            self._drop_stale_picks()

    def _plan_again(self) -> None:
        """The trials so far stand, and leave the new sequence."""
        self.steps = [step._replace(planned=UNPLANNED) for step in self.steps]
        self._sequence = self._order()
        self._drop_from(self.position)

    def _drop_stale_picks(self) -> None:
        """Those ahead were made under other settings."""
        for place in range(self.position, len(self.steps)):
            step = self.steps[place]
            if self._adversarial or (step.active and step.planned == UNPLANNED):
                self._drop_from(place)
                break
        if (
            self.held
            and (self.held.active or self._adversarial)
            and self.held.vertex in self.oracle
        ):
            self.hold()

    def annotate(self, text: str) -> None:
        super().annotate(text)
        step = self.steps[self.position - 1] if self.trial_count else None
        if self.listed is not None and step and step.planned != UNPLANNED:
            self.listed[step.planned] = self.listed[step.planned]._replace(annotation=text)

    def next_annotation(self) -> int | None:
        """The next trial that has a note, where playing should pause."""
        ahead = self.steps[self.position :]
        if self.listed is not None and any(step.annotation for step in self.listed):
            ahead += self._remaining(len(self.listed))
        numbered = enumerate(ahead, self.trial_count + 1)
        return next((trial for trial, step in numbered if step.annotation), None)

    def stop_where_played(self, keep: int = 0) -> None:
        reached = self.reached(self.settings.learner)
        self.position = max(self.given, reached, min(keep, self.position))
        self.held = None
