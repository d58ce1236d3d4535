"""A list of steps, and learners that follow it.

The steps are the truth. Undoing, correcting or switching learner only edits them or the settings;
trials are played by `catch_up` alone, which replays no more than it has to.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.files.recording import Header, Kind, View
from tui_olg.graph.classes import UNKNOWN, Classes
from tui_olg.learning.bounds import Cuts
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.learners.learner import Learner, Setup, Tuning
from tui_olg.learning.learners.own import can_load, learner_named
from tui_olg.learning.loop import TrialLoop
from tui_olg.learning.prediction_rule import first_best, predictions
from tui_olg.learning.probabilities import Probabilities
from tui_olg.learning.strategies import STRATEGIES, Finder, Strategy
from tui_olg.learning.trial import Move, Outcome
from tui_olg.session.dataset import Dataset
from tui_olg.session.labelling_progress import LabellingProgress
from tui_olg.session.settings import Settings
from tui_olg.session.steps import MarkIndex, Marks, Question, Step

Found = TypeVar("Found")


class Follower:
    """A learner that follows the steps, and what has been worked out from it."""

    def __init__(self, loop: TrialLoop) -> None:
        self.loop = loop
        self.agreed = 0  # how many of the session's steps it has played that are unchanged since
        self._found_at: object = None
        self._found: dict[Hashable, object] = {}

    def bring_to(self, position: int, move_at: Callable[[int], Move]) -> TrialLoop:
        self.loop.seek(min(position, self.agreed))
        if self.agreed < position:
            try:
                self.loop.play([move_at(place) for place in range(self.agreed, position)])
            finally:  # playing may be stopped midway
                self.agreed = self.loop.position
        return self.loop

    def kept(self, key: Hashable, work: Callable[[], Found]) -> Found:
        """The result of `work`, computed once for each state of the trials."""
        loop = self.loop
        state = loop.outcomes[loop.position - 1] if loop.position else loop
        if self._found_at is not state:
            self._found_at, self._found = state, {}
        if key not in self._found:
            self._found[key] = work()
        return cast("Found", self._found[key])


class Session:
    """The first `given` steps are labels known beforehand: they are learnt, but are not trials.

    `oracle` holds the classes that need no asking, and `position` counts the steps taken.
    """

    measures_error = False  # whether learners are held against the oracle as they play

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        class_names: Iterable[str],
        oracle: Mapping[int, str],
        given: Sequence[Step] = (),
    ) -> None:
        self.dataset = dataset
        self.graph = dataset.graph
        self.class_names = list(dict.fromkeys(class_names))
        self.oracle = oracle
        self.steps = list(given)
        self._marks = MarkIndex()
        self.preface = ""  # the note before the first trial
        self.opening_view: View | None = None
        self.rival: str | None = None  # a second learner on the same trials
        self.given = self.position = len(given)
        self.skipped: Mask = np.zeros(len(self.graph), dtype=bool)
        self.settings = settings
        self.classes, self.setup = self.checked(settings)
        self.known = self._oracle_labels()
        self._followers: dict[str, Follower] = {}
        self._strategies: dict[Hashable, Strategy] = {}
        self._cuts: tuple[Ints, Cuts | None] | None = None

    def configure(self, changes: Mapping[str, Any]) -> None:
        """Change settings, keeping the steps. If they are refused, nothing changes."""
        self._adopt(self.settings.updated(changes))

    def checked(
        self, settings: Settings, class_names: Iterable[str] | None = None
    ) -> tuple[Classes, Setup]:
        """What these settings would mean, or an error if they cannot be had."""
        names = list(self.class_names if class_names is None else class_names)
        if settings.positive is None:  # "rest", answered under --positive, is then a class
            names += [step.label for step in self._kept_steps()]
        classes = Classes.among(names, settings.positive)
        problems = len(classes.problems)
        kernels = self.dataset.structure.kernels
        STRATEGIES[settings.strategy].check_scale(len(self.graph), self.graph.edge_count, problems)
        tuning, features = Tuning.of(vars(settings)), self.dataset.features
        setup = Setup(kernels, settings.kernel, classes, settings.seed, tuning, features)
        if can_load(settings.learner) and (kind := learner_named(settings.learner)).uses_kernel:
            _ = setup.of(kind).kernel  # refuses a kernel that does not suit the graph
        return classes, setup

    def _kept_steps(self) -> Sequence[Step]:
        return self.steps

    def _adopt(self, settings: Settings) -> None:
        classes, setup = self.checked(settings)
        self.settings = settings
        if (classes, setup) != (self.classes, self.setup):
            self._start_afresh(classes, setup)

    def _start_afresh(self, classes: Classes, setup: Setup) -> None:
        self.classes, self.setup = classes, setup
        self.known = self._oracle_labels()
        self._followers = {}
        self._strategies = {}
        self._cuts = None

    def _oracle_labels(self) -> Ints:
        labels = np.full(len(self.graph), UNKNOWN, dtype=np.int32)
        labels[list(self.oracle)] = list(map(self.classes.label, self.oracle.values()))
        return labels

    def saved_name(self, label: str) -> str:
        """With two classes, save the real class name instead of "rest"."""
        positive = self.classes.positive
        others = [name for name in self.class_names if name != positive]
        return others[0] if positive and label != positive and len(others) == 1 else label

    @property
    def trial_count(self) -> int:
        return self.position - self.given

    @property
    def learner(self) -> type[Learner]:
        return self.learner_named(self.settings.learner)

    def learner_named(self, name: str) -> type[Learner]:
        return learner_named(name)

    @property
    def total(self) -> int:
        """How many trials the run will have if it goes on as planned."""
        return self.trial_count

    @property
    def passive_total(self) -> int:
        """How many of those are passive."""
        return int(self._marks.of(self.steps, len(self.steps)).passive.sum())

    @property
    def active(self) -> bool:
        """Whether the learner picks the next vertex."""
        return True

    @property
    def waiting(self) -> bool:
        """Whether the next trial's label is to come from the user."""
        return True

    @property
    def key_order(self) -> Sequence[str]:
        """The classes, in the order that they take the digit keys."""
        return self.classes.names

    def question(self) -> Question | None:
        """The next trial's vertex, if there is one."""
        vertex = self.suggest()
        return None if vertex is None else Question(vertex, active=True)

    def labelling_progress(self) -> LabellingProgress | None:
        """How it is going, where a person gives the labels."""
        return None

    def annotate(self, text: str, view: View | None = None) -> None:
        """Attach a note to the last trial played, in place of any that it had."""
        if self.trial_count:
            last = self.position - 1
            self.steps[last] = self.steps[last]._replace(annotation=text, view=view)
            self._marks.forget_from(last)
        else:
            self.preface, self.opening_view = text, view

    def annotations(self) -> dict[int, str]:
        """The notes up to the position, by trial. That of trial 0 comes before the first."""
        places = np.flatnonzero(self.marks().annotated).tolist()
        notes = {place + 1 - self.given: self.steps[place].annotation for place in places}
        return {0: self.preface, **notes} if self.preface else notes

    def marks(self) -> Marks:
        """Of the steps up to the position."""
        return self._marks.of(self.steps, self.position)

    def catch_up(self) -> TrialLoop:
        """Play the trials that the chosen learner has not yet, and return it at the position."""
        return self.follow(self.settings.learner, self.position)

    def follow(self, learner: str, position: int) -> TrialLoop:
        """Any learner, brought to a position among the same steps."""
        if learner not in self._followers:
            loop = TrialLoop(self.learner_named(learner), self.setup, self.given)
            loop.truth = self.known if self.measures_error and self.oracle else None
            self._followers[learner] = Follower(loop)
        return self._followers[learner].bring_to(position, partial(self._move, learner))

    def _move(self, learner: str, place: int) -> Move:
        step = self.steps[place]
        return Move(step.vertex, self.classes.label(step.label), step.active)

    def reached(self, learner: str) -> int:
        """How far, up to the position, a learner can be had without playing anything."""
        follower = self._followers.get(learner)
        return min(self.position, follower.agreed if follower else 0)

    def replace_steps(self, first: int, steps: Iterable[Step]) -> None:
        """Put these in place of all the steps from `first` on."""
        self.steps[first:] = steps
        self._steps_changed(first)

    def _steps_changed(self, first: int) -> None:
        self._marks.forget_from(first)
        for follower in self._followers.values():
            follower.agreed = min(follower.agreed, first)

    def outcomes(self) -> list[Outcome]:
        return self.catch_up().outcomes[self.given : self.position]

    def mistakes(self) -> int:
        tally = self.catch_up().tally
        return int(tally.mistakes(self.position) - tally.mistakes(self.given))

    def majority_mistakes(self) -> int:
        """Those of always naming the commonest class of the trials so far."""
        return self.catch_up().tally.majority_mistakes(self.given, self.position)

    def labels(self) -> Ints:
        """Each vertex's label as far as it is known. A trial's wins over the oracle's."""
        revealed = self.catch_up().revealed if self.position else self.known
        return np.where(revealed != UNKNOWN, revealed, self.known)

    def given_labels(self) -> Mapping[str, str]:
        """By name, with those outside the component in use."""
        return self.dataset.edited_labels

    def cuts(self) -> Cuts | None:
        labels = self.labels()
        if self._cuts is None or not np.array_equal(labels, self._cuts[0]):
            self._cuts = labels, Cuts.of(self.graph, labels, self.classes)
        return self._cuts[1]

    def predictions(self, position: int | None = None) -> Ints:
        """Each vertex's predicted class, or UNKNOWN where no label can reach it."""
        loop = self.follow(self.settings.learner, self.position if position is None else position)
        components = self.graph.components
        reachable = np.bincount(components, loop.revealed != UNKNOWN) > 0
        if self.setup.features and self.learner.uses_features:
            reachable[:] = reachable.any()
        if not reachable.any():
            return np.full(len(self.graph), UNKNOWN)
        return np.where(reachable[components], predictions(loop.scores()), UNKNOWN)

    def probabilities(self) -> Probabilities:
        loop = self.catch_up()
        follower, picked = self._followers[self.settings.learner], self.picked()
        return follower.kept(("chances", len(picked)), lambda: Probabilities.of(loop, picked))

    def batch_fit(self) -> Probabilities | None:
        """`blend` fitted to all the labels at once, where that replaces the learner in exports."""
        return None

    def picked(self) -> Collection[int]:
        """The labelled vertices that a strategy chose, which are no fair sample."""
        by_lot = self.settings.strategy == "random" and not self.settings.find
        trials = () if by_lot else self.steps[self.given : self.position]
        return [step.vertex for step in trials if step.active]

    def _strategy(self) -> Strategy:
        name, setup, find = self.settings.strategy, self.setup.of(self.learner), self.settings.find
        if (key := (name, setup, find)) not in self._strategies:  # some are large, so one is kept
            usual = STRATEGIES[name](setup, setup.seed)
            self._strategies = {key: Finder(usual, self.classes.label(find)) if find else usual}
        return self._strategies[key]

    def active_values(self) -> Floats:
        strategy, loop = self._strategy(), self.catch_up()
        follower = self._followers[self.settings.learner]
        return follower.kept(strategy, lambda: strategy.values(loop.scores(), loop.labelled))

    def questions(self, count: int) -> list[int]:
        """Vertices that are worth asking together. The first is what `suggest` gives."""
        loop, askable = self.catch_up(), self.askable()
        count = min(count, int(askable.sum()))
        return self._strategy().batch(loop.scores(), loop.labelled, askable, count) if count else []

    def askable(self) -> Mask:
        """The vertices that an active trial may pick."""
        return np.asarray((self.catch_up().revealed == UNKNOWN) & ~self.skipped)

    def suggest(self) -> int | None:
        askable = self.askable()
        return first_best(self.active_values(), askable) if askable.any() else None

    def header(self, kind: Kind, path: Path, labels: Mapping[str, str]) -> Header:
        return Header(
            kind,
            settings=self.settings.as_json(),
            classes=list(self.class_names),
            labels=dict(sorted(labels.items())),
            revisions={name: kind.revision for name, kind in LEARNERS.items() if kind.revision},
            edits=self.dataset.edits,
            **self.dataset.description(path, kind),
        )
