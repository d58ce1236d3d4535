"""A sequence of steps, and the learners that play them.

The steps are the truth. Undoing, correcting or switching learner only replaces them or the
settings; trials are played only when a figure is asked for, by `loop_at`, which replays no more
than it must.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.files.recordings.recording import Header, Kind, View
from tui_olg.files.tables.log import Log
from tui_olg.graph.classes import UNKNOWN, Classes
from tui_olg.graph.graph import Graph
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.learners.learner import Learner, Setup, Tuning
from tui_olg.learning.learners.own import can_load, learner_named
from tui_olg.learning.loop import Guesses, TrialLoop
from tui_olg.learning.prediction_rule import first_best, predictions
from tui_olg.learning.probabilities import Probabilities
from tui_olg.learning.strategies import STRATEGIES, Finder, Strategy
from tui_olg.learning.theorems import Cuts
from tui_olg.learning.trial import Moves, Trials
from tui_olg.session.dataset import Dataset
from tui_olg.session.settings import Settings
from tui_olg.session.state import SessionState
from tui_olg.session.steps import NO_STEPS, LabelQuestion, Steps

Found = TypeVar("Found")


@dataclass
class LearnerRun:
    """A learner, which has played the first `count` of these `steps`."""

    loop: TrialLoop
    steps: Steps
    count: int = 0

    def agrees_with(self, steps: Steps) -> int:
        """How many of these it has played. Any that it has played after those are forgotten."""
        if steps is not self.steps:
            self.count = min(self.count, steps.shared_start(self.steps))
            self.steps = steps
        return self.count


class _Remembered(NamedTuple):
    serial: int  # of the last trial that it depends on
    basis: object
    result: Any


class Session:
    """The first `given` steps are labels known beforehand: they are learnt, but are not trials.

    `truth` holds the labels that figures may use before a trial reveals them, and `known` the
    same as an array of classes. A label that only a later trial gives is not among them.
    """

    measures_error = False  # whether to measure the true error while playing
    uses_strategy = True
    log: Log | None = None  # the other cells of the trials' rows, if they are a log's

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        class_names: Iterable[str],
        truth: Mapping[int, str],
        given: Steps = NO_STEPS,
    ) -> None:
        self.dataset = dataset
        self.class_names = list(dict.fromkeys(class_names))
        self.truth = truth
        self.given = len(given)
        self.state = SessionState(settings, dataset.edits, steps=given, position=len(given))
        self.rival: str | None = None  # a second learner on the same trials
        self._start_afresh(*self.checked(settings))

    # The state, and its parts.

    def _change(self, **parts: Any) -> None:
        self.state = replace(self.state, **parts)

    @property
    def graph(self) -> Graph:
        return self.dataset.graph

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @property
    def steps(self) -> Steps:
        return self.state.steps

    @property
    def position(self) -> int:
        return self.state.position

    @property
    def preface(self) -> str:
        return self.state.preface

    @property
    def opening_view(self) -> View | None:
        return self.state.opening_view

    @property
    def skipped(self) -> Mask:
        skipped = np.zeros(len(self.graph), dtype=bool)
        skipped[list(self.state.skipped)] = True
        return skipped

    # Settings, and what follows from them.

    def configure(self, changes: Mapping[str, Any]) -> None:
        """Change settings, keeping the steps. If they are refused, nothing changes."""
        self._adopt(self.settings.updated(changes))

    def checked(
        self, settings: Settings, class_names: Iterable[str] | None = None
    ) -> tuple[Classes, Setup]:
        """What these settings would mean, or an error if they cannot be had."""
        names = list(self.class_names if class_names is None else class_names)
        if settings.positive is None:  # "rest", answered under --positive, is then a class
            names += self.steps.label_names()
        classes = Classes.among(names, settings.positive)
        if self.uses_strategy:
            scale = len(self.graph), self.graph.edge_count, len(classes.problems)
            STRATEGIES[settings.strategy].check_scale(*scale)
        kernels = self.dataset.structure.kernels
        tuning, features = Tuning.of(vars(settings)), self.dataset.features
        setup = Setup(kernels, settings.kernel, classes, settings.seed, tuning, features)
        if can_load(settings.learner) and (kind := learner_named(settings.learner)).uses_kernel:
            _ = setup.of(kind).kernel  # refuses a kernel that does not suit the graph
        return classes, setup

    def _adopt(self, settings: Settings) -> None:
        classes, setup = self.checked(settings)
        self._change(settings=settings)
        if (classes, setup) != (self.classes, self.setup):
            self._start_afresh(classes, setup)

    def _start_afresh(self, classes: Classes, setup: Setup) -> None:
        self.classes, self.setup = classes, setup
        self.known = np.full(len(self.graph), UNKNOWN, dtype=np.int32)
        places = {name: _place_among(classes, name) for name in set(self.truth.values())}
        self.known[list(self.truth)] = list(map(places.__getitem__, self.truth.values()))
        self.runs: dict[str, LearnerRun] = {}
        self._remembered: dict[str, _Remembered] = {}

    def remembered(
        self, name: str, basis: object, work: Callable[[], Found], position: int = 0
    ) -> Found:
        """The result of `work`, done again only if `basis` or the trials to `position` change."""
        serial = self.catch_up().serial(position) if position else 0
        kept = self._remembered.get(name)
        if kept is None or kept.serial != serial or kept.basis != basis:
            kept = self._remembered[name] = _Remembered(serial, basis, work())
        return cast("Found", kept.result)

    def saved_name(self, label: str) -> str:
        """With two classes, save the real class name instead of "rest"."""
        positive = self.classes.positive
        others = [name for name in self.class_names if name != positive]
        if positive and label != positive and len(others) == 1:
            return others[0]
        return label

    # The trials so far, and the next one.

    @property
    def trial_count(self) -> int:
        return self.position - self.given

    def trial_at(self, place: int) -> int:
        """The number of the trial that the step at this place makes."""
        return place + 1 - self.given

    @property
    def learner(self) -> type[Learner]:
        return learner_named(self.settings.learner)

    @property
    def total(self) -> int:
        """How many trials the run will have if it goes on as planned."""
        return self.trial_count

    @property
    def passive_total(self) -> int:
        """How many of those are passive."""
        return len(self.steps) - int(np.count_nonzero(self.steps.active))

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

    def question(self) -> LabelQuestion | None:
        """The next trial's vertex, if there is one."""
        vertex = self.suggest()
        return None if vertex is None else LabelQuestion(vertex, active=True)

    def annotate(self, text: str, view: View | None = None) -> None:
        """Attach a note to the last trial played, in place of any that it had."""
        if self.trial_count:
            self._change(steps=self.steps.with_notes({self.position - 1: (text, view)}))
        else:
            self._change(preface=text, opening_view=view)

    def notes(self) -> dict[int, str]:
        """Those up to the position, by trial. That of trial 0 comes before the first."""
        notes = {0: self.preface} if self.preface else {}
        for place, typed in self.steps.typed.items():
            if typed.note and place < self.position:
                notes[self.trial_at(place)] = typed.note
        return notes

    @property
    def trials(self) -> Steps:
        """Those up to the position."""
        return self.steps[self.given : self.position]

    # Playing, and what comes of it.

    def catch_up(self) -> TrialLoop:
        """Play the trials that the chosen learner has not yet, and return it at the position."""
        return self.loop_at(self.settings.learner, self.position)

    def loop_at(self, learner: str, position: int) -> TrialLoop:
        """Any learner, brought to a position among the same steps."""
        if learner not in self.runs:
            loop = TrialLoop(learner_named(learner), self.setup, self.given)
            loop.truth = self.known if self.measures_error and self.truth else None
            self.runs[learner] = LearnerRun(loop, self.steps)
        run = self.runs[learner]
        loop, played = run.loop, run.agrees_with(self.steps)
        loop.seek(min(position, played))
        if played < position:
            steps = self.steps[played:position]
            moves = Moves(steps.vertex, steps.classes_in(self.classes), steps.active)
            try:
                loop.play(moves, self._kept_guesses(learner, range(played, position)))
            finally:  # playing may be stopped midway
                run.count = loop.position
        return loop

    def _kept_guesses(self, learner: str, places: range) -> Guesses:
        return {}

    def steps_played(self, learner: str) -> int:
        """By this learner, even beyond the position."""
        run = self.runs.get(learner)
        return run.agrees_with(self.steps) if run else 0

    def reached(self, learner: str) -> int:
        """How far, up to the position, a learner can be had without playing anything."""
        return min(self.position, self.steps_played(learner))

    def outcomes(self, learner: str | None = None) -> Trials:
        loop = self.loop_at(learner or self.settings.learner, self.position)
        return loop.outcomes[self.given : self.position]

    def mistakes(self, learner: str | None = None) -> int:
        tally = self.loop_at(learner or self.settings.learner, self.position).tally
        return int(tally.mistakes(self.position) - tally.mistakes(self.given))

    def majority_mistakes(self) -> int:
        """Those of always naming the commonest class of the trials so far."""
        return self.catch_up().tally.majority_mistakes(self.given, self.position)

    def repeat_mistakes(self) -> int | None:
        """Those of repeating each vertex's last label, or None if no vertex has returned."""
        return self.catch_up().tally.repeat_mistakes(self.given, self.position)

    def labels(self) -> Ints:
        """Each vertex's label as far as it is known. A trial's wins over the `truth`."""
        revealed = self.catch_up().revealed if self.position else self.known
        return np.where(revealed != UNKNOWN, revealed, self.known)

    def given_labels(self) -> Mapping[str, str]:
        """By name, with those outside the component in use."""
        return self.dataset.edited_labels

    def cuts(self) -> Cuts | None:
        labels = self.labels()
        measure = partial(Cuts.of, self.graph, labels, self.classes)
        return self.remembered("cuts", labels.tobytes(), measure)

    def predictions(self, position: int | None = None) -> Ints:
        """Each vertex's predicted class, or UNKNOWN where no label can reach it."""
        loop = self.loop_at(self.settings.learner, self.position if position is None else position)
        components = self.graph.components
        reachable = np.bincount(components, loop.revealed != UNKNOWN) > 0
        if self.setup.features and self.learner.uses_features:
            reachable[:] = reachable.any()
        if not reachable.any():
            return np.full(len(self.graph), UNKNOWN)
        return np.where(reachable[components], predictions(loop.scores()), UNKNOWN)

    def kernel_column(self, vertex: int) -> Floats:
        """Of the learner's kernel, which for N-Proj is not that of the options."""
        return self.setup.of(self.learner).kernel.covariance.column(vertex)

    def probabilities(self) -> Probabilities:
        picked = self.picked()
        fit = partial(Probabilities.of, self.catch_up(), picked)
        return self.remembered("chances", (self.learner, len(picked)), fit, self.position)

    def batch_fit(self) -> Probabilities | None:
        """`blend` fitted to all the labels at once, where that replaces the learner in exports."""
        return None

    def picked(self) -> Collection[int]:
        """The labelled vertices that a strategy chose, which are no fair sample."""
        trials = self.trials
        return [] if self.settings.picks_at_random else trials.vertex[trials.active].tolist()

    # Choosing the next vertex.

    def _strategy(self) -> Strategy:
        name, setup, find = self.settings.strategy, self.setup.of(self.learner), self.settings.find

        def make() -> Strategy:
            usual = STRATEGIES[name](setup, setup.seed)
            return Finder(usual, self.classes.label(find)) if find else usual

        return self.remembered("strategy", (name, setup, find), make)

    def active_values(self) -> Floats:
        strategy, loop = self._strategy(), self.catch_up()
        return self.remembered(
            "values",
            (strategy, loop),
            lambda: strategy.values(loop.scores(), loop.labelled),
            self.position,
        )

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
            sources=self.dataset.sources(path),
            **self.dataset.description(path, kind),
        )


def _place_among(classes: Classes, label: str) -> int:
    """A label is no class if listed trials overrule it on every vertex that has it."""
    return classes.label(label) if classes.positive or label in classes.names else UNKNOWN
