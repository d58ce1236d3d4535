"""A session whose labels come from a person. Every change is an event, saved before it counts."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, Self

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Flag
from tui_olg.base.text import listed, quoted
from tui_olg.files.recordings.journal import Journal
from tui_olg.files.recordings.recording import Event
from tui_olg.graph.classes import UNKNOWN, Classes
from tui_olg.graph.names import clean_name
from tui_olg.learning.accuracy import Accuracy
from tui_olg.learning.learners.learner import Setup
from tui_olg.learning.learners.own import learner_named
from tui_olg.learning.loop import Guesses, require_room
from tui_olg.learning.probabilities import Probabilities, Suspect
from tui_olg.session.history import History
from tui_olg.session.readouts.figures import LabellingProgress
from tui_olg.session.settings import Settings
from tui_olg.session.steps import LabelQuestion

RECENT_ANSWERS, FEWEST_TO_BLEND = 5, 20


class Labelling(History):
    """An event is checked before it is saved: one that failed later would fail on every resume."""

    uses_strategy = True
    journal: Journal | None = None

    @property
    def key_order(self) -> Sequence[str]:
        """As they were given, so that a new class moves no key."""
        return self.classes.names if self.classes.positive else self.class_names

    def checked(
        self, settings: Settings, class_names: Iterable[str] | None = None
    ) -> tuple[Classes, Setup]:
        classes, setup = super().checked(settings, class_names)
        if settings.find and settings.find not in classes.names:
            known = f"no class {quoted(settings.find)}, only {listed(classes.names, 12)}"
            raise InputError(Flag("find"), f": there is {known}")
        return classes, setup

    def question(self) -> LabelQuestion | None:
        """What the user asked to be asked, or else the learner's own pick."""
        return self.asked or super().question()

    def labelling_progress(self) -> LabellingProgress:
        checks = np.flatnonzero(self.trials.spot_check).tolist()
        return LabellingProgress(
            self.given,
            int((self.skipped & (self.catch_up().revealed == UNKNOWN)).sum()),
            self.recent_changes(),
            Accuracy.of(*self.spot_checks()),
            frozenset(checks),
        )

    @cached_property
    def _guesses(self) -> dict[int, tuple[Settings, Event]]:
        """The trial at each place, with the settings under which it was answered."""
        return {}

    def _take_in(self, trials: Sequence[Event]) -> None:
        for place, trial in enumerate(trials, len(self.steps)):
            self._guesses[place] = self.settings, trial
        super()._take_in(trials)

    def play_again(self) -> Self:
        """Replace the kept guesses by what the learner would guess, given every correction."""
        first = min(self._guesses, default=len(self.steps))
        for run in self.runs.values():
            run.count = min(run.count, first)
        self._guesses.clear()
        return self

    def _kept_guesses(self, learner: str, places: range) -> Guesses:
        """Those that were shown at the time, for a learner that would be slow without."""
        if not learner_named(learner).keeps_guesses:
            return {}
        kept = {}
        for place in filter(self._guesses.__contains__, places):
            settings, trial = self._guesses[place]
            alike = (settings.learner, settings.positive) == (learner, self.settings.positive)
            if alike and trial.prediction in self.classes.names and trial.score is not None:
                kept[place] = self.classes.label(trial.prediction), trial.score
        return kept

    def is_answered(self, vertex: int) -> bool:
        return bool(self.catch_up().revealed[vertex] != UNKNOWN)

    def answer(self, question: LabelQuestion, label: str) -> None:
        self._check_class(label)
        label = self.saved_name(label)
        prediction, score = self.catch_up().guess(question.vertex)
        name = self.graph.names[question.vertex]
        guess = self.classes.names[prediction]
        event = Event("trial", name, label, guess, score, question.active, question.spot_check)
        self._commit(event)

    def correct(self, vertex: int, label: str) -> None:
        """Replace an earlier answer, as if it had been this all along. The same one confirms it."""
        self._check_class(label)
        if not self.is_answered(vertex):
            raise InputError(f"{quoted(self.graph.names[vertex])} has no answer to correct")
        self._commit(Event("correction", self.graph.names[vertex], self.saved_name(label)))

    def answer_all(self, answers: Mapping[int, str], sources: Sequence[str] = ()) -> Event | None:
        """Save these as one event, which is undone as one. Returns it, unless nothing was new."""
        revealed = self.catch_up().revealed
        corrections, trials = [], []
        for vertex, label in answers.items():
            self._check_class(label)
            name, label = self.graph.names[vertex], self.saved_name(label)
            if revealed[vertex] == UNKNOWN:
                trials.append(Event("trial", name, label, active=True))
            elif revealed[vertex] != self.classes.label(label):
                corrections.append(Event("correction", name, label))
        if not (corrections or trials):
            return None
        self.apply(Event("batch", events=(*corrections, *trials)))  # to see what is predicted
        try:
            outcomes = self.outcomes()[self.trial_count - len(trials) :]
        finally:
            self.apply(Event("undo"))
        played = (
            trial.updated(prediction=self.classes.names[done.prediction], score=done.score)
            for trial, done in zip(trials, outcomes, strict=True)
        )
        batch = Event("batch", events=(*corrections, *played), sources=tuple(sources))
        self._commit(batch)
        return batch

    def batch_fit(self) -> Probabilities | None:
        """`gp` is quick enough for questions, but `blend` predicts as well or better."""
        loop = self.catch_up()
        vertices = np.array(loop.labelled, dtype=np.intp)
        labels, picked = loop.revealed[vertices], self.picked()
        if self.settings.learner != "gp" or len(labels) < FEWEST_TO_BLEND or not np.ptp(labels):
            return None
        fit = partial(Probabilities.of_batch, self.setup, vertices, labels, picked)
        return self.remembered("batch", len(picked), fit, self.position)

    def suspects(self) -> list[Suspect]:
        """The labels that the others contradict, but for those confirmed or corrected since."""
        looked_at = {event.vertex for event in self.label_events() if event.type == "correction"}
        suspects = self.probabilities().suspects
        return [each for each in suspects if self.graph.names[each.vertex] not in looked_at]

    def ask(self, vertex: int | None) -> None:
        """Make this vertex the question or, with None, leave the choice to the learner again."""
        if vertex is not None or self.asked:
            self._commit(Event("ask", "" if vertex is None else self.graph.names[vertex]))

    def spot_check(self) -> int | None:
        """Ask about an unanswered vertex drawn at random. Asking again does not draw again."""
        if self.asked and self.asked.spot_check:
            return self.asked.vertex
        if not len(candidates := np.flatnonzero(self.askable())):
            return None
        random = np.random.default_rng([self.settings.seed, 2, len(self._undos)])
        vertex = int(random.choice(candidates))
        self._commit(Event("ask", self.graph.names[vertex], spot_check=True))
        return vertex

    def skip(self, vertex: int) -> None:
        self._commit(Event("skip", self.graph.names[vertex]))

    def add_class(self, name: str) -> None:
        name = clean_name(name)
        if not name:
            raise InputError("a class needs a name")
        if name in self.class_names:
            raise InputError(f"there is a class {quoted(name)} already")
        self._check_playable(self.settings, [*self.class_names, name])
        self._commit(Event("class", label=name))

    def undo(self) -> Event:
        """Take back the last answer, skip, correction or new class, and return it."""
        if not self._undos:
            raise InputError("there is nothing to undo")
        last = self._undos[-1]
        if last.event.type == "class" and last.event.label == self.settings.positive:
            raise InputError(
                f"{quoted(last.event.label)} is the positive class; choose another to undo it"
            )
        if last.event.type in ("class", "correction", "batch"):
            self._check_playable(self.settings, [*last.class_names, *last.labels.values()])
        self._commit(Event("undo"))
        return last.event

    def configure(self, changes: Mapping[str, Any]) -> None:
        settings = self.settings.updated(changes)
        self._check_playable(settings, self.class_names)
        before, after = vars(self.settings), vars(settings)
        if changed := {name: value for name, value in after.items() if value != before[name]}:
            self._commit(Event("settings", settings=changed))
        self._change(settings=settings)  # a learner that the user has named again may now be loaded

    def _check_playable(self, settings: Settings, class_names: Iterable[str]) -> None:
        require_room(self.checked(settings, class_names)[1])

    def _commit(self, event: Event) -> None:
        if self.journal:
            self.journal.append(event)
        self.apply(event)

    def recent_changes(self) -> list[int]:
        """How many predictions each of the last answers changed, oldest first."""
        positions = range(max(self.given, self.position - RECENT_ANSWERS), self.position + 1)
        predicted = map(self._predictions_at, positions)
        return [int((before != after).sum()) for before, after in pairwise(predicted)]

    def _predictions_at(self, position: int) -> Ints:
        slot = f"predictions {position % (RECENT_ANSWERS + 1)}"  # only the recent ones are kept
        return self.remembered(slot, None, partial(self.predictions, position), position)

    def spot_checks(self) -> tuple[int, int]:
        """How many the learner got right, and how many there were."""
        wrong = self.outcomes().mistake[self.trials.spot_check]
        return len(wrong) - int(wrong.sum()), len(wrong)
