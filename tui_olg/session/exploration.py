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
from tui_olg.base.progress import ACTIVE, ADVERSARY, as_part_of
from tui_olg.base.text import counted, listed, vertex_count
from tui_olg.files.recordings.recording import View
from tui_olg.files.tables.coded import Coded
from tui_olg.files.tables.log import Log
from tui_olg.graph.names import sorted_names
from tui_olg.learning.adversary import NEARLY_VACUOUS, worst_vertex
from tui_olg.learning.guarantee import Comparator, TrialCounts
from tui_olg.learning.guarantee_search import GuaranteeSearch
from tui_olg.learning.trial import Trials, crawl_order, random_order
from tui_olg.session.dataset import Dataset
from tui_olg.session.listed_trials import ListedTrials
from tui_olg.session.session import Session
from tui_olg.session.settings import Settings
from tui_olg.session.steps import NO_STEPS, UNPLANNED, LabelQuestion, Step, Steps

NO_CLASSES = ("-1", "+1")
LABELS = Flag("labels", placeholder="FILE")


@dataclass(frozen=True)
class TrialPlan:
    """What an exploration starts from, before any learner is set up.

    `listed` holds the trials if a file fixes them, and `given` the labels that are learnt
    beforehand. `truth` has the labels that were given apart from those. The `oracle`, which
    answers for a vertex that is picked, adds the label of each vertex's first trial.

    If the trials are `recorded`, `home` is their file, unless saving back over it would lose
    something. Trials from a log have its other cells in `log`, and are `live` if it is followed.
    """

    dataset: Dataset
    settings: Settings
    class_names: Sequence[str]
    truth: Mapping[int, str]
    oracle: Mapping[int, str]
    listed: Steps | None = None
    given: Steps = NO_STEPS
    recorded: bool = False
    home: Path | None = None
    preface: str = ""
    opening_view: View | None = None
    log: Log | None = None
    live: ListedTrials | None = None

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        settings: Settings,
        trials: Steps | None = None,
        given: Steps = NO_STEPS,
        class_names: Iterable[str] = (),
        log: Log | None = None,
    ) -> Self:
        truth, own = dataset.in_use(dataset.edited_labels), given
        if trials is not None:
            trials = trials.relabelled(dataset.relabelled)
            dataset.notes += _notes_on_overruling(trials.count_unlike(truth), log)
            own = given + trials
        oracle = truth | own.labels_by_vertex()
        names = {*class_names, *oracle.values(), *own.label_names()}
        if len(names) < 2 or (settings.positive and settings.positive not in names):
            names.update(dataset.edited_labels.values())  # a class may lie outside the component
        if len(names) == 1 and settings.positive is None:
            settings = replace(settings, positive=next(iter(names)))
        if oracle and (unlabelled := len(dataset.graph) - len(oracle)):
            dataset.notes.append(ReadingNote(f"{vertex_count(unlabelled)} in use without a label"))
        if not names and settings.positive:
            raise InputError(Flag("positive"), ": there are no labels; give them with ", LABELS)
        classes = sorted(names) or NO_CLASSES
        return cls(dataset, settings, classes, truth, oracle, trials, given, log=log)

    def require_labels(self) -> None:
        if self.oracle or self.live:
            return
        labels = self.dataset.labels
        elsewhere = f" in the component in use, only {listed(labels, 3)}" if labels else ""
        raise InputError(
            f"{self.dataset.name}: there are no labels{elsewhere} to learn from; give them with ",
            LABELS,
            ", or a log with ",
            Flag("trials", placeholder="FILE"),
        )


def _notes_on_overruling(trials: int, log: Log | None) -> list[ReadingNote]:
    if not trials:
        return []
    text = (
        f"in {counted(trials, 'trial')} the trial's own label differs from its vertex's, and wins"
    )
    is_expected = log is not None and log.columns.names  # in a log, labels change over time
    return [ReadingNote(text) if is_expected else warning(text)]


class Exploration(Session):
    """Nature's sequence is the `listed` trials, or else every labelled vertex in some order.

    A step is added when its trial is reached: the learner's pick, the adversary's, or the next of
    the sequence. A vertex that is picked or skipped leaves the sequence, except that the user's
    pick is an extra trial in a log. `held` is a vertex whose label is awaited or held back.
    """

    measures_error = True

    def __init__(self, plan: TrialPlan) -> None:
        super().__init__(plan.dataset, plan.settings, plan.class_names, plan.truth, plan.given)
        self.plan, self.log = plan, plan.log
        self.held: LabelQuestion | None = None
        self._change(
            preface=plan.preface,
            opening_view=plan.opening_view,
            listed=None if plan.listed is None else _numbered(plan.listed),
            active_until=self.given + plan.settings.active,
        )
        self.unedited_oracle = _unedited_oracle(plan)
        self._consult(plan.oracle)
        self._order()
        if plan.recorded and not plan.settings.active:
            self._change(steps=self.steps + self._remaining(self.total))
            self._list_the_steps()

    def _consult(self, oracle: Mapping[int, str]) -> None:
        self.oracle = dict(oracle)
        self._in_oracle: Mask = np.zeros(len(self.graph), dtype=bool)
        self._in_oracle[list(oracle)] = True

    # Nature's sequence.

    @property
    def listed(self) -> Steps | None:
        return self.state.listed

    def _order(self) -> None:
        """Work out the vertex at each place of the sequence."""
        if self.listed is not None:
            self._sequence: Ints = self.listed.vertex
        elif self.settings.order == "crawl":
            self._sequence = crawl_order(self.graph, self.oracle, self.settings.seed)
        else:
            self._sequence = random_order(self.oracle, self.settings.seed)
        self._recount()

    def _list_the_steps(self) -> None:
        """Make the present steps the whole sequence. Only the steps keep what was typed."""
        trials = _numbered(self.steps[self.given :])
        self._change(steps=self.steps[: self.given] + trials, listed=trials.untyped())
        self._order()

    def _recount(self) -> None:
        """Work out which vertices have left the sequence, and which places are still to come."""
        trials = self.steps[self.given :]
        is_planned = trials.planned != UNPLANNED
        is_pick = ~is_planned
        if self.log is not None:
            is_pick[[place for place, typed in trials.typed.items() if typed.chosen]] = False
        self._has_left = self.skipped
        self._has_left[trials.vertex[is_pick]] = True
        is_unplayed = ~self._has_left[self._sequence]
        is_unplayed[trials.planned[is_planned]] = False
        self._unplayed: Ints = np.flatnonzero(is_unplayed)

    def _take(self, steps: Steps) -> None:
        """Go past these, which are the next listed trials, or else are all on new vertices."""
        taken = self.steps + steps
        self._change(steps=taken, position=len(taken))
        if steps.planned[0] != UNPLANNED:
            self._unplayed = self._unplayed[len(steps) :]
        else:
            self._has_left[steps.vertex] = True
            self._unplayed = self._still_to_come(self._unplayed)

    def _still_to_come(self, places: Ints) -> Ints:
        return places[~self._has_left[self._sequence[places]]]

    def _remaining(self, most: int) -> Steps:
        """The next steps of the sequence."""
        places = self._unplayed[:most]
        if self.listed is not None:
            return self.listed.at(places)
        vertices = self._sequence[places]
        labels = Coded.of([self.oracle[vertex] for vertex in vertices.tolist()])
        drawn = self.settings.order == "random" and not self.state.skipped
        return Steps.of_columns(vertices, labels, drawn=drawn)

    def whole_run(self) -> Steps:
        """The steps, and then all that is left of the sequence, whatever `--steps` says."""
        return self.steps + self._remaining(len(self._unplayed))

    def all_steps(self) -> Steps:
        """Every step that was typed, recorded, followed or played, wherever the position is."""
        if not (self.plan.recorded or self.plan.live):
            return self.steps
        return self.steps + self._remaining(self._planned_ahead)

    # What lies ahead.

    @property
    def _adversarial(self) -> bool:
        return self.listed is None and self.settings.order == "adversary"

    @property
    def _last_position(self) -> float:
        return math.inf if self.settings.steps is None else self.given + self.settings.steps

    @property
    def _planned_ahead(self) -> int:
        """How many steps are still to be added."""
        room = max(0, self._last_position - len(self.steps))
        return int(min(len(self._unplayed), room))

    @property
    def total(self) -> int:
        return len(self.steps) + self._planned_ahead - self.given

    @property
    def passive_total(self) -> int:
        # Trials that the user has made active go on for no known time, and count once played.
        until = self.state.active_until
        picks_ahead = 0 if math.isinf(until) else max(0, int(until) - len(self.steps))
        passive_ahead = max(0, self._planned_ahead - picks_ahead)
        if self.listed is not None and self.plan.recorded:  # only those can be active
            passive_ahead -= int(np.count_nonzero(self._remaining(passive_ahead).active))
        return super().passive_total + passive_ahead

    @property
    def active(self) -> bool:
        if self.position < len(self.steps):
            return self.steps[self.position].active
        if self.position < self.state.active_until:
            return True
        return self.listed is not None and bool(self._remaining(1).active.any())

    @property
    def waiting(self) -> bool:
        return self.held is not None

    @property
    def awaits_user(self) -> bool:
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
        return askable & self._in_oracle if self.oracle else askable

    def upcoming(self) -> Step | None:
        """The next trial. Its label is empty if only the user can give it."""
        if self.held and self.awaits_user:
            return Step(self.held.vertex, "", active=self.held.active)
        if self.position < len(self.steps):
            return self.steps[self.position]
        if self.position >= self._last_position:
            return None
        if self.position < self.state.active_until and (vertex := self.suggest()) is not None:
            return Step(vertex, self.oracle.get(vertex, ""), active=True)
        if self._adversarial:
            worst = worst_vertex(self.catch_up(), self.known, self.askable(), self._comparator())
            if worst is not None:
                return Step(worst, self.oracle[worst])
        return next(iter(self._remaining(1)), None)

    def _comparator(self) -> Comparator | None:
        """That of the learner's guarantee for one pass, unless it says nothing."""
        if not self.learner.has_guarantee:
            return None
        trials = TrialCounts.one_pass(self.known)
        found = GuaranteeSearch.of(
            self.dataset.structure, self.setup, self.learner, trials
        ).result()
        return found.comparator if found.mistakes < NEARLY_VACUOUS * trials.total else None

    # Playing.

    def go_to_end(self) -> None:
        """This lists the trials. `catch_up` plays them, when a figure is first asked for."""
        self.go_to(len(self.graph) + len(self._sequence) + len(self.steps))

    def go_to(self, trial: int) -> None:
        """Move to just after this many trials, or as near as the labels allow."""
        start = self.position
        target = self.given + max(0, trial)
        if target == start or (target > start and self.awaits_user):
            return
        self.held = None
        self._change(position=min(target, len(self.steps)))
        target = int(min(target, self._last_position))
        while self.position < target and (steps := self._next_steps(start, target)):
            first = steps[0]
            if not first.label:
                self.held = LabelQuestion(first.vertex, first.active)
                return
            self._take(steps)

    def _next_steps(self, start: int, target: int) -> Steps:
        """Those on the way to the target, or only one where each depends on the last."""
        if self.position < self.state.active_until:
            task = ACTIVE
            last = min(target, self.state.active_until, start + len(self.graph))
        elif self._adversarial and self.oracle:
            task, last = ADVERSARY, min(target, self.given + self.total)
            self.setup.kernels.solves_ahead = last - self.position
        else:
            return self._remaining(target - self.position)
        with as_part_of(task, (self.position - start) / max(1, last - start)):
            if not self.askable().any():
                return self._remaining(target - self.position)
            step = self.upcoming()
        return Steps.of([step] if step else [])

    def played(self) -> Trials:
        """The trials so far, and any ahead that were played before going back."""
        return self.catch_up().outcomes[self.given : self.steps_played(self.settings.learner)]

    # A log that is being followed.

    def read_more(self) -> list[ReadingNote]:
        """Add the rows that have arrived. Whoever was at the end is taken to the new end."""
        live, listed = self.plan.live, self.listed
        assert live is not None and listed is not None
        notes = live.read_more()
        if new := live.steps_from(len(listed)):
            was_at_end = self.trial_count >= self.total
            self._take_in_labels(new, live.positive)
            longer = listed + _numbered(new.relabelled(self.dataset.relabelled), len(listed))
            self._change(listed=longer)
            self._sequence = longer.vertex
            places = self._still_to_come(np.arange(len(listed), len(longer)))
            self._unplayed = np.concatenate([self._unplayed, places])
            if was_at_end:
                self.go_to_end()
        return notes

    def _take_in_labels(self, steps: Steps, positive: str | None) -> None:
        """A new class makes the learner start again, as if it had been known all along."""
        earlier_names = self.class_names if self.oracle else []  # or they only stood in for some
        names = {*earlier_names, *steps.label_names()}
        for vertex, label in steps.labels_by_vertex().items():
            self.unedited_oracle.setdefault(vertex, label)
            self.oracle.setdefault(vertex, label)
            self._in_oracle[vertex] = True
        if names != set(self.class_names):
            was_alone = len(self.class_names) == 1  # and so was made the positive class
            self.class_names = list(sorted_names(names))
            self._adopt(replace(self.settings, positive=positive) if was_alone else self.settings)


def _numbered(steps: Steps, first: int = 0) -> Steps:
    """As the places of Nature's sequence, from `first` on."""
    return steps.with_columns(planned=np.arange(first, first + len(steps)))


def _unedited_oracle(plan: TrialPlan) -> dict[int, str]:
    """What the oracle would be without the edits."""
    oracle, dataset = dict(plan.oracle), plan.dataset
    if not dataset.relabelled:
        return oracle
    firsts = (plan.listed or NO_STEPS).first_of_each_vertex()
    as_listed = {step.vertex: step.as_listed for step in firsts if step.as_listed}
    as_read = dataset.in_use(dataset.labels) | as_listed
    for vertex in dataset.relabelled:
        if vertex in as_read:
            oracle[vertex] = as_read[vertex]
        else:
            del oracle[vertex]
    return oracle
