"""A session whose labels come from a file: a planned sequence, with picks and rewinds."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np

from tui_olg.base.arrays import Ints, Mask
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag, Note, warning
from tui_olg.base.progress import as_part_of
from tui_olg.base.text import counted, listed, vertex_count
from tui_olg.files.log_columns import LogColumns
from tui_olg.files.recording import View
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.orders import crawl_order, random_order
from tui_olg.learning.trial import Outcome
from tui_olg.session.base import Session
from tui_olg.session.dataset import Dataset
from tui_olg.session.listed_trials import ListedTrials
from tui_olg.session.settings import Settings
from tui_olg.session.steps import UNPLANNED, Question, Step, relabelled

NO_CLASSES = ("-1", "+1")
LABELS = Flag("labels", placeholder="FILE")


@dataclass(frozen=True)
class Plan:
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
        if trials and (edited := dataset.in_use(dict(dataset.edits.relabel))):
            trials = relabelled(trials, edited)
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
            names.update(dataset.edited_labels.values())  # a class may lie outside the component
        if len(names) == 1 and settings.positive is None:
            settings = replace(settings, positive=next(iter(names)))
        if oracle and (unlabelled := len(dataset.graph) - len(oracle)):
            dataset.notes.append(Note(f"{vertex_count(unlabelled)} in use without a label"))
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
    """Without `listed` trials, the sequence is every labelled vertex, in the settings' order.

    A vertex that anyone picks, or that is skipped, leaves the sequence, except that the user's
    pick is an extra trial in a log. When the trials ahead are planned again, those that hold
    someone's work are pinned: they keep their vertex and number.
    """

    measures_error = True

    def __init__(self, plan: Plan) -> None:
        self._pinned: list[tuple[int, Step]] = []  # each with its position, in order
        super().__init__(plan.dataset, plan.settings, plan.class_names, plan.oracle, plan.given)
        self.plan, self.columns = plan, plan.columns
        self.preface, self.opening_view = plan.preface, plan.opening_view
        self.listed = None if plan.listed is None else list(plan.listed)
        self._active_until: float = self.given + plan.settings.active
        self.held: Question | None = None
        self._sequence = self._order()
        self._recount()
        if plan.recorded:
            self._append(self._remaining(self.total))
            self.position = self.given
            if plan.settings.active:
                self._drop_from(self.given)

    def _order(self) -> Ints:
        if self.listed is not None:
            return np.array([step.vertex for step in self.listed], dtype=np.intp)
        if self.settings.order == "crawl":
            return crawl_order(self.graph, self.oracle, self.settings.seed)
        return random_order(self.oracle, self.settings.seed)

    @property
    def _adversarial(self) -> bool:
        return self.listed is None and self.settings.order == "adversary"

    def _kept_steps(self) -> Sequence[Step]:
        return [*self.steps, *(step for _, step in self._pinned)]

    def _recount(self) -> None:
        """Note which vertices have been picked, and which places of the sequence are taken."""
        self._picked: Mask = np.zeros(len(self.graph), dtype=bool)
        self._taken: Mask = np.zeros(len(self._sequence), dtype=bool)
        self._count(self._kept_steps()[self.given :])

    def _count(self, steps: Sequence[Step]) -> None:
        picks = (step for step in steps if step.planned == UNPLANNED)
        self._picked[[step.vertex for step in picks if not (self.columns and step.chosen)]] = True
        self._taken[[step.planned for step in steps if step.planned != UNPLANNED]] = True

    def _drop_from(self, first: int) -> None:
        ahead = enumerate(self.steps[first:], first)
        self._pinned = [
            *((at, step._replace(drawn=False)) for at, step in ahead if step.is_typed),
            *self._pinned,
        ]
        self.replace_steps(first, ())
        self._recount()

    def _unplayed(self) -> Mask:
        """Which places of the sequence are still to be played."""
        return ~(self._taken | (self._picked | self.skipped)[self._sequence])

    def _remaining(self, most: int) -> list[Step]:
        """The next steps of the sequence, with the pinned ones among them."""
        places = np.flatnonzero(self._unplayed())[:most]
        if self.listed is not None:
            steps = [self.listed[place]._replace(planned=place) for place in places.tolist()]
        else:
            pairs = zip(self._sequence[places].tolist(), places.tolist(), strict=True)
            drawn = self.settings.order == "random" and not (self.skipped.any() or self._pinned)
            steps = [Step(each, self.oracle[each], planned=at, drawn=drawn) for each, at in pairs]
        for position, step in self._pinned:
            steps.insert(position - len(self.steps), step)
        return steps[:most]

    def _append(self, steps: Sequence[Step]) -> None:
        self.steps += steps
        self.position = len(self.steps)
        self._count(steps)
        if self._pinned:
            added = set(map(id, steps))
            self._pinned = [(at, step) for at, step in self._pinned if id(step) not in added]

    @property
    def _last_position(self) -> float:
        return math.inf if self.settings.steps is None else self.given + self.settings.steps

    @property
    def total(self) -> int:
        ahead = int(self._unplayed().sum()) + len(self._pinned)
        planned = min(len(self.steps) + ahead, self._last_position)
        return int(max(planned, len(self.steps))) - self.given

    @property
    def passive_total(self) -> int:
        ahead = self.given + self.total - len(self.steps)
        # Trials that the user has made active go on for no known time, and count once played.
        picks = 0 if math.isinf(self._active_until) else int(self._active_until) - len(self.steps)
        passive = ahead - min(ahead, max(0, picks))
        if self.listed is not None or self._pinned:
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
        askable[[step.vertex for _, step in self._pinned]] = False
        return askable & (self.known != UNKNOWN) if self.oracle else askable

    def upcoming(self) -> Step | None:
        """The next trial. Its label is empty if only the user can give it."""
        if self.held and self._awaits_user:
            return Step(self.held.vertex, "", self.held.active)
        if self.position < len(self.steps):
            return self.steps[self.position]
        if self.position >= self._last_position:
            return None
        if self._pinned and self._pinned[0][0] == self.position:
            return self._pinned[0][1]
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
        if target == start or (target > start and self._awaits_user):
            return
        self.held = None
        self.position = min(target, len(self.steps))
        self._extend(start, int(min(target, self._last_position)))

    @property
    def _awaits_user(self) -> bool:
        """Whether a vertex is held whose label neither a file nor an earlier answer gives."""
        if self.held is None or self.held.vertex in self.oracle:
            return False
        ahead = self.steps[self.position : self.position + 1] or self._remaining(1)
        return not ahead or ahead[0].vertex != self.held.vertex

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

    def played(self) -> list[Outcome]:
        """The trials so far, and any ahead that were played before going back."""
        outcomes = self.catch_up().outcomes
        return outcomes[self.given : self._followers[self.settings.learner].agreed]

    def go_to_time(self, time: str) -> None:
        assert self.columns is not None
        trials = [*self.steps[self.given :], *self._remaining(self.total)][: self.total]
        rows = [step.cells for step in trials]
        self.go_to(1 + self.columns.first_at(time, rows, max(0, self.trial_count - 1)))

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
        name = self.saved_name(self.classes.names[label])
        if not step.label:
            self._insert(step._replace(label=name, chosen="label"))
            return
        self.go_to(self.trial_count + 1)
        if self.classes.label(step.label) != label:
            last = self.position - 1
            given = self.steps[last]._replace(label=name, drawn=False, chosen="label")
            self.replace_steps(last, [given, *self.steps[last + 1 :]])
            self._drop_stale_picks()

    def pick(self, vertex: int) -> None:
        """A passive trial on the user's own vertex. The trials ahead follow it."""
        self.held = Question(vertex)
        if vertex in self.oracle:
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
        if step.is_typed and self.position == len(self.steps):
            self._append([step])  # it was pinned
            self.position -= 1
        ahead = self.steps[self.position + bool(step.label) :]
        self.skipped[step.vertex] = True
        self._rewrite_ahead([each._replace(drawn=False) for each in ahead])
        self._drop_stale_picks()

    def _rewrite_ahead(self, steps: Sequence[Step]) -> None:
        """Go on with these, and then as passive or active as the screen said."""
        if not self.active:
            self._active_until = 0
        shift = self.position + len(steps) - len(self.steps)
        self._pinned = [(at + shift, step) for at, step in self._pinned]
        self.held = None
        self.replace_steps(self.position, steps)
        self._recount()

    def cut(self) -> None:
        """Drop every trial ahead, typed and recorded ones too."""
        self._pinned = []
        self._rewrite_ahead([])
        if self.listed is not None and self.plan.recorded:
            trials = self.steps[self.given :]
            self.listed = [step._replace(chosen="", annotation="") for step in trials]
            self.steps[self.given :] = (step._replace(planned=at) for at, step in enumerate(trials))
            self._sequence = self._order()
            self._recount()

    def toggle_active(self) -> None:
        active = not self.active
        self.held = None
        self._drop_from(self.position)
        self._active_until = math.inf if active else 0
        if not active and self.listed is not None:
            self.listed = [step._replace(active=False) for step in self.listed]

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
        self._pinned = [(at, step._replace(planned=UNPLANNED)) for at, step in self._pinned]
        self._sequence = self._order()
        self.held = None
        self._drop_from(self.position)

    def _drop_stale_picks(self) -> None:
        """The learner's picks ahead were made in other conditions. Those before a note stay."""
        stale = None
        for place in range(len(self.steps) - 1, self.position - 1, -1):
            step = self.steps[place]
            if step.is_typed:
                break
            if self._adversarial or (step.active and step.planned == UNPLANNED):
                stale = place
        if stale is not None:
            self._drop_from(stale)
        held = self.held
        if held and (held.active or self._adversarial) and held.vertex in self.oracle:
            self.hold()

    def _typed_ahead(self) -> Iterator[tuple[int, Step]]:
        ahead = enumerate(self.steps[self.position :], self.position)
        return chain(((at, step) for at, step in ahead if step.is_typed), self._pinned)

    def next_annotation(self) -> int | None:
        """The next trial that has a note, where playing should pause."""
        noted = (at for at, step in self._typed_ahead() if step.annotation)
        return next((at + 1 - self.given for at in noted), None)

    def whole(self) -> list[Step]:
        """Every step that was typed, recorded or played, wherever the position is."""
        last = self._pinned[-1][0] + 1 if self._pinned else 0
        if self.plan.recorded:
            last = max(last, self.given + self.total)
        if last <= len(self.steps):
            return list(self.steps)
        return self.steps + self._remaining(last - len(self.steps))

    def keep_only(self, length: int) -> None:
        """Forget the steps beyond this many and the position: they were planned, but not shown."""
        if len(self.steps) > (first := max(length, self.position)):
            self._drop_from(first)

    def stop_where_played(self, keep: int = 0) -> None:
        """After an interruption, go back to the last step played, or to step `keep` if later."""
        reached = self.reached(self.settings.learner)
        self.position = max(self.given, reached, min(keep, self.position))
        self.held = None
