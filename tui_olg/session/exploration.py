"""A session whose labels come from a file, and the plan that it starts from."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from tui_olg.base.arrays import Ints, Mask
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, ReadingNote, warning
from tui_olg.base.progress import as_part_of
from tui_olg.base.text import counted, listed, vertex_count
from tui_olg.files.recordings.recording import View
from tui_olg.files.tables.log_columns import LogColumns
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.names import sorted_names
from tui_olg.learning.trial import Trials, crawl_order, random_order
from tui_olg.session.dataset import Dataset
from tui_olg.session.listed_trials import ListedTrials
from tui_olg.session.session import Session
from tui_olg.session.settings import Settings
from tui_olg.session.steps import UNPLANNED, LabelQuestion, Step, relabelled

NO_CLASSES = ("-1", "+1")
LABELS = Flag("labels", placeholder="FILE")


@dataclass(frozen=True)
class TrialPlan:
    """What an exploration starts from, before any learner is set up.

    `oracle` holds the labels in use, `listed` the trials if a file fixes them, and `given` the
    labels that are learnt beforehand. If the trials are `recorded`, `home` is their file, unless
    saving back over it would lose something. Trials from a log have `columns`, and are `live`
    if it is followed.
    """

    dataset: Dataset
    settings: Settings
    class_names: Sequence[str]
    oracle: Mapping[int, str]
    listed: Sequence[Step] | None = None
    given: Sequence[Step] = ()
    recorded: bool = False
    home: Path | None = None
    preface: str = ""
    opening_view: View | None = None
    columns: LogColumns | None = None
    live: ListedTrials | None = None

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        settings: Settings,
        trials: Sequence[Step] | None = None,
        given: Sequence[Step] = (),
        class_names: Iterable[str] = (),
    ) -> Self:
        oracle = dataset.in_use(dataset.edited_labels)
        trials = trials and relabelled(trials, dataset.relabelled)
        own = [*given, *(trials or ())]
        overruled = sum(oracle.get(step.vertex, step.label) != step.label for step in trials or ())
        if overruled:
            count = counted(overruled, "trial")
            text = f"in {count} the trial's own label differs from its vertex's, and wins"
            is_log = bool(trials and trials[0].cells)  # where that is to be expected
            dataset.notes.append(ReadingNote(text) if is_log else warning(text))
        oracle |= {step.vertex: step.label for step in reversed(own)}
        names = {*class_names, *oracle.values(), *(step.label for step in own)}
        if len(names) < 2 or (settings.positive and settings.positive not in names):
            names.update(dataset.edited_labels.values())  # a class may lie outside the component
        if len(names) == 1 and settings.positive is None:
            settings = replace(settings, positive=next(iter(names)))
        if oracle and (unlabelled := len(dataset.graph) - len(oracle)):
            dataset.notes.append(ReadingNote(f"{vertex_count(unlabelled)} in use without a label"))
        if not names and settings.positive:
            raise InputError(Flag("positive"), ": there are no labels; give them with ", LABELS)
        return cls(dataset, settings, sorted(names) or NO_CLASSES, oracle, trials, given)

    def require_labels(self) -> None:
        if self.oracle or self.live:
            return
        labels = self.dataset.labels
        elsewhere = f" in the component in use, only {listed(labels, 3)}" if labels else ""
        raise InputError(
            f"{self.dataset.name}: there are no labels{elsewhere} to learn from; give them with ",
            LABELS,
        )


class Exploration(Session):
    """Nature's sequence is the `listed` trials, or else every labelled vertex in some order.

    A step is added when its trial is reached: the learner's pick, the adversary's, or the next of
    the sequence. A vertex that is picked or skipped leaves the sequence, except that the user's
    pick is an extra trial in a log. `held` is a vertex whose label is awaited or held back.
    """

    measures_error = True

    def __init__(self, plan: TrialPlan) -> None:
        super().__init__(plan.dataset, plan.settings, plan.class_names, plan.oracle, plan.given)
        self.plan, self.columns = plan, plan.columns
        self.preface, self.opening_view = plan.preface, plan.opening_view
        self.listed = None if plan.listed is None else list(plan.listed)
        self.held: LabelQuestion | None = None
        self._active_until: float = self.given + plan.settings.active
        self.unedited_oracle = plan.oracle
        if by_edit := plan.dataset.relabelled:
            others = {vertex: each for vertex, each in plan.oracle.items() if vertex not in by_edit}
            rows = reversed(plan.listed or ())
            first_listed = {step.vertex: step.as_listed for step in rows if step.as_listed}
            self.unedited_oracle = plan.dataset.in_use(plan.dataset.labels) | first_listed | others
        self._order()
        if plan.recorded and not plan.settings.active:
            self.steps += self._remaining(self.total)
            self._list_the_steps()

    # Nature's sequence.

    def _order(self) -> None:
        if self.listed is not None:
            self._sequence: Ints = np.array([step.vertex for step in self.listed], dtype=np.intp)
        elif self.settings.order == "crawl":
            self._sequence = crawl_order(self.graph, self.oracle, self.settings.seed)
        else:
            self._sequence = random_order(self.oracle, self.settings.seed)
        self._recount()

    def _list_the_steps(self) -> None:
        """Make the present steps the whole sequence. Only the steps keep what was typed."""
        trials = self.steps[self.given :]
        self.listed = [step._replace(chosen="", annotation="", view=None) for step in trials]
        self.steps[self.given :] = (step._replace(planned=at) for at, step in enumerate(trials))
        self._order()

    def _recount(self) -> None:
        """Note which vertices have left the sequence, and which listed trials are steps."""
        self._picked: Mask = np.zeros(len(self.graph), dtype=bool)
        self._taken: Mask = np.zeros(len(self._sequence), dtype=bool)
        self._count(self.steps[self.given :])

    def _count(self, steps: Sequence[Step]) -> None:
        picks = (step for step in steps if step.planned == UNPLANNED)
        self._picked[[step.vertex for step in picks if not (self.columns and step.chosen)]] = True
        self._taken[[step.planned for step in steps if step.planned != UNPLANNED]] = True

    def _unplayed(self) -> Mask:
        """Which places of the sequence are still to be played."""
        return ~(self._taken | (self._picked | self.skipped)[self._sequence])

    def _remaining(self, most: int) -> list[Step]:
        """The next steps of the sequence."""
        places = np.flatnonzero(self._unplayed())[:most]
        if self.listed is not None:
            return [self.listed[place]._replace(planned=place) for place in places.tolist()]
        drawn = self.settings.order == "random" and not self.skipped.any()
        vertices = self._sequence[places].tolist()
        return [Step(vertex, self.oracle[vertex], drawn=drawn) for vertex in vertices]

    def all_steps(self) -> list[Step]:
        """Every step that was typed, recorded, followed or played, wherever the position is."""
        if not (self.plan.recorded or self.plan.live):
            return list(self.steps)
        return self.steps + self._remaining(self.given + self.total - len(self.steps))

    # What lies ahead.

    @property
    def _adversarial(self) -> bool:
        return self.listed is None and self.settings.order == "adversary"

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

    @property
    def _awaits_user(self) -> bool:
        """Whether a vertex is held whose label neither a file nor an earlier answer gives."""
        if self.held is None or self.held.vertex in self.oracle:
            return False
        ahead = self.steps[self.position : self.position + 1] or self._remaining(1)
        return not ahead or ahead[0].vertex != self.held.vertex

    def question(self) -> LabelQuestion | None:
        step = self.upcoming()
        return LabelQuestion(step.vertex, step.active, step.spot_check) if step else None

    def askable(self) -> Mask:
        """Where a file is the oracle, only the vertices that it labels."""
        askable = super().askable()
        return askable & (self.known != UNKNOWN) if self.oracle else askable

    def upcoming(self) -> Step | None:
        """The next trial. Its label is empty if only the user can give it."""
        if self.held and self._awaits_user:
            return Step(self.held.vertex, "", self.held.active)
        if self.position < len(self.steps):
            return self.steps[self.position]
        if self.position >= self._last_position:
            return None
        if self.position < self._active_until and (vertex := self.suggest()) is not None:
            return Step(vertex, self.oracle.get(vertex, ""), active=True)
        if self._adversarial:
            worst = self.catch_up().worst_vertex(self.known, self.askable())
            if worst is not None:
                return Step(worst, self.oracle[worst])
        return next(iter(self._remaining(1)), None)

    # Playing.

    def go_to_end(self) -> None:
        """This lists the trials. `catch_up` plays them, when a figure is first asked for."""
        self.go_to(len(self.graph) + len(self._sequence) + len(self.steps))

    def go_to(self, trial: int) -> None:
        """Move to just after this many trials, or as near as the labels allow."""
        start = self.position
        target = self.given + max(0, trial)
        if target == start or (target > start and self._awaits_user):
            return
        self.held = None
        self.position = min(target, len(self.steps))
        target = int(min(target, self._last_position))
        while self.position < target and (steps := self._next_steps(start, target)):
            if not steps[0].label:
                self.held = LabelQuestion(steps[0].vertex, steps[0].active)
                return
            self.steps += steps
            self.position = len(self.steps)
            self._count(steps)

    def _next_steps(self, start: int, target: int) -> list[Step]:
        """Those on the way to the target, or only one where each depends on the last."""
        active = self.position < self._active_until
        if not ((active or (self._adversarial and self.oracle)) and self.askable().any()):
            return self._remaining(target - self.position)
        last = min(target, self._active_until if active else self.given + self.total)
        task = "playing active trials" if active else "playing the adversary"
        with as_part_of(task, (self.position - start) / (last - start)):
            step = self.upcoming()
        return [step] if step else []

    def played(self) -> Trials:
        """The trials so far, and any ahead that were played before going back."""
        return self.catch_up().outcomes[self.given : self.runs[self.settings.learner].valid_steps]

    # A log that is being followed.

    def read_more(self) -> list[ReadingNote]:
        """Add the rows that have arrived. Whoever was at the end is taken to the new end."""
        live = self.plan.live
        assert live is not None and self.listed is not None
        notes = live.read_more()
        if new := live.steps[len(self.listed) :]:
            was_at_end = self.trial_count >= self.total
            self._take_in_labels(new, live.positive)
            self.columns = live.columns
            self.listed = self.listed + relabelled(new, self.dataset.relabelled)
            self._sequence = np.append(self._sequence, [step.vertex for step in new])
            self._taken = np.append(self._taken, np.zeros(len(new), dtype=bool))
            if was_at_end:
                self.go_to_end()
        return notes

    def _take_in_labels(self, steps: Sequence[Step], positive: str | None) -> None:
        """A new class makes the learner start again, as if it had been known all along."""
        names = {*(self.class_names if self.oracle else ()), *(step.label for step in steps)}
        known = self.unedited_oracle
        fresh = {step.vertex: step.label for step in reversed(steps) if step.vertex not in known}
        if fresh:
            self.unedited_oracle, self.oracle = {**known, **fresh}, {**fresh, **self.oracle}
        if names != set(self.class_names):
            was_alone = len(self.class_names) == 1  # and so was made the positive class
            self.class_names = list(sorted_names(names))
            self._adopt(replace(self.settings, positive=positive) if was_alone else self.settings)
        self.known[list(fresh)] = [self.classes.label(self.oracle[vertex]) for vertex in fresh]
