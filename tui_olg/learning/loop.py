"""The trial loop: predict, receive the label, count a mistake, learn."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import count

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Flag, Message
from tui_olg.base.progress import PASSIVE, as_part_of
from tui_olg.base.text import counted, vertex_count
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.learners.learner import Learner, Setup
from tui_olg.learning.prediction_rule import predictions, winning_scores
from tui_olg.learning.tally import Tally
from tui_olg.learning.trial import NO_TRIAL, Moves, Trials, previous_visits

Guesses = Mapping[int, tuple[int, float]]  # by position: a prediction, and its score

MEASURED_EVERY_TRIAL_UP_TO = 1000  # vertices
MEASURES_A_DOUBLING = 8  # of the true error, on a larger graph
SCORE_COPIES = 8  # in memory at once, at most
TRIAL_BYTES_A_PROBLEM = 64
CHANGED_LABEL = "this vertex had another label; the newest counts, and no g* fits both"
_plays = count(1)  # the upper half of a serial


def require_room(setup: Setup) -> None:
    """Refuse a run whose scores and trials would not fit in memory."""
    require_memory(
        (8.0 * SCORE_COPIES + TRIAL_BYTES_A_PROBLEM) * setup.size * setup.problems,
        f"learning {counted(len(setup.classes), 'class', 'classes')} on {vertex_count(setup.size)}",
        Message("take one class against the rest with ", Flag("positive")),
    )


class TrialLoop:
    """A learner, the trials it has played, and a position among them.

    Trials ahead of the position are kept, so going forward again costs no more than going back.
    """

    def __init__(self, learner: type[Learner], setup: Setup, given: int = 0) -> None:
        """The first `given` moves are labels known beforehand, whose predictions nobody reads."""
        require_room(setup)
        self.given = given
        self.truth: Ints | None = None  # if set, `errors` is measured against it along the way
        self.errors: dict[int, float] = {}
        self.kind = learner
        self.setup = setup.of(learner)
        self.position = 0
        self.revealed: Ints = np.full(setup.size, UNKNOWN, dtype=np.int32)
        self.labelled: list[int] = []
        self._table = Trials.blank(0, setup.problems)  # the rows of `outcomes`, and spare ones
        self.outcomes = self._table
        self.tally = Tally(setup.classes, self.outcomes)
        self._learner_position: int | None = 0

    @cached_property
    def _learner(self) -> Learner:
        return self.kind(self.setup)

    @contextmanager
    def _current_learner(self) -> Iterator[Learner]:
        """The learner at the position. Work stopped midway leaves it to be rebuilt next time."""
        learnt, self._learner_position = self._learner_position, None
        if learnt is None:
            self._learner, learnt = self.kind(self.setup), 0
        if learnt != self.position:
            self._learner.restore(self._table[: self.position], learnt)
        yield self._learner
        self._learner_position = self.position

    def serial(self, position: int) -> int:
        """A number that changes whenever the trials up to this position do."""
        return int(self.outcomes.serial[position - 1]) if position else 0

    @property
    def consistent(self) -> bool:
        """Whether no vertex has had two labels so far."""
        return not self.tally.changed_labels(self.position)

    def scores(self) -> Floats:
        with self._current_learner() as learner:
            return learner.scores()

    def guess(self, vertex: int) -> tuple[int, float]:
        """The class that a trial on this vertex would predict, and its score."""
        with self._current_learner() as learner:
            scores = learner.score(vertex)[None]
        predicted = predictions(scores)
        return int(predicted[0]), float(winning_scores(scores, predicted)[0])

    def error(self, truth: Ints) -> float | None:
        """The share that is predicted wrong, of the unrevealed vertices whose label is known."""
        return self._error_of(self.scores(), truth) if self._untested(truth).any() else None

    def _untested(self, truth: Ints) -> Mask:
        return np.asarray((self.revealed == UNKNOWN) & (truth != UNKNOWN))

    def _error_of(self, scores: Floats, truth: Ints) -> float | None:
        untested = self._untested(truth)
        wrong = np.count_nonzero((predictions(scores) != truth) & untested)
        return wrong / np.count_nonzero(untested) if untested.any() else None

    def shortfalls(self, start: int, end: int) -> Floats:
        """How far g[v] fell short of its goal before each of these trials, in each problem."""
        trials = self.outcomes[start:end]
        return self.shortfalls_of(trials.scores, trials.label)

    def shortfalls_of(self, scores: Floats, labels: Ints) -> Floats:
        targets = self.setup.classes.targets(labels)
        return np.maximum(0, targets * (self.kind.goals(targets) - scores))

    def own_bound(self, labels: Ints) -> float | None:
        with self._current_learner() as learner:
            return learner.own_bound(labels)

    def held_out_scores(self) -> Floats | None:
        with self._current_learner() as learner:
            return learner.held_out_scores()

    def pulls(self, vertex: int, problem: int) -> Floats | None:
        with self._current_learner() as learner:
            return learner.pulls(vertex, self.outcomes[: self.position], problem)

    def seek(self, position: int) -> None:
        """Move to a point that has been played. The learner follows when it is next needed."""
        if position > self.position:
            self._reveal(self.outcomes[self.position : position])
        elif position < self.position:
            undone = self.outcomes[position : self.position]
            # Of a vertex's trials, the one assigned last counts, which has to be the first.
            self.revealed[undone.vertex[::-1].copy()] = undone.earlier[::-1].copy()
            del self.labelled[len(self.labelled) - np.count_nonzero(undone.earlier == UNKNOWN) :]
            self.position = position

    def _reveal(self, trials: Trials) -> None:
        self.labelled += trials.vertex[trials.earlier == UNKNOWN].tolist()
        self.revealed[trials.vertex] = trials.label
        self.position += len(trials)

    def play(self, moves: Moves, guesses: Guesses | None = None) -> None:
        """Play on from the position. Moves that repeat the trials ahead are not played again.

        The learner is not asked for a prediction that is among the `guesses`.
        """
        repeated = 0 if guesses else self._repeated(moves)
        self.seek(self.position + repeated)
        if repeated == len(moves):
            return
        self.setup.kernels.trials_ahead = len(moves) - repeated
        self._forget_ahead()
        first = self.position
        trials = self._entered(moves.rows(slice(repeated, None)), guesses or {})
        try:
            self._play_in_blocks(trials)
        finally:  # playing may be stopped midway
            self._judge(trials[: self.position - first], guesses or {})
            self.outcomes = self._table[: self.position]
            self.tally.follow(self.outcomes, unchanged=first)

    def _repeated(self, moves: Moves) -> int:
        """How many of these the learner itself has already answered, in the trials ahead."""
        if self.position == len(self.outcomes):
            return 0
        ahead = self.outcomes[self.position : self.position + len(moves)]
        guessed = np.flatnonzero(~ahead.asked)
        guessed = guessed[self.position + guessed >= self.given]
        return int(guessed.min(initial=moves.shared_start(ahead)))

    def _forget_ahead(self) -> None:
        if self.position == len(self.outcomes):
            return
        with self._current_learner():  # it may be among the trials that are about to go
            self.outcomes = self.outcomes[: self.position]
        while self.errors and next(reversed(self.errors)) > self.position:
            self.errors.popitem()

    def _entered(self, moves: Moves, guesses: Guesses) -> Trials:
        """The table's next rows, with all that is known before the learner plays them."""
        first, end = self.position, self.position + len(moves)
        if end > len(self._table):
            self._table = self.outcomes.with_room_for(2 * end)
        trials = self._table[first:end]
        trials.vertex[:], trials.label[:] = moves.vertex, moves.label
        trials.active[:], trials.earlier[:] = moves.active, _earlier_labels(moves, self.revealed)
        trials.serial[:] = (next(_plays) << 32) + np.arange(len(moves))
        trials.asked[:] = trials.fitted[:] = True
        trials.extra_projections[:], trials.notice[:], trials.variance[:] = 0, "", np.inf
        if first < self.given and not self.kind.norm_bound:
            trials.asked[: self.given - first] = False
            trials.scores[:] = self.setup.classes.targets(moves.label)
        for position, (prediction, _) in guesses.items():
            trials.asked[position - first] = False
            trials.scores[position - first] = self.setup.targets[prediction]
        return trials

    def _play_in_blocks(self, trials: Trials) -> None:
        stride, first = self._learner.block_size, self.position
        for done in range(0, len(trials), stride):
            share = self.share_done(first, first + len(trials))
            with as_part_of(PASSIVE, share), self._current_learner() as learner:
                self._play_block(learner, trials[done : done + stride])

    def share_done(self, start: int, end: int) -> float:
        """How much of the work between these positions lies behind."""
        first, now, last = (
            self.kind.effort(position, self.setup.size) for position in (start, self.position, end)
        )
        return (now - first) / (last - first) if self.position < end else 1.0

    def _play_block(self, learner: Learner, block: Trials) -> None:
        first, end = self.position, self.position + len(block)
        truth = self.truth
        if truth is not None and self._untested(truth).any():
            due = self._measures_before(end)
            watched = learner.play_watched(block, [position - first for position in due])
            for position, scores in zip(due, watched, strict=True):
                self._reveal(block[self.position - first : position - first])
                if (error := self._error_of(scores, truth)) is not None:
                    self.errors[position] = error
        else:
            learner.play(block)
        self._reveal(block[self.position - first :])

    def _measures_before(self, end: int) -> list[int]:
        """The positions, from this one on, at which the true error is measured."""
        due, trials = [], max(0, self.position - self.given)
        while self.given + trials < end:
            every = _measuring_stride(trials, self.setup.size)
            if trials % every == 0:
                due.append(self.given + trials)
            trials += every - trials % every
        return due

    def _judge(self, trials: Trials, guesses: Guesses) -> None:
        """Fill in what follows from the learner's columns, for the trials just played."""
        trials.prediction[:] = predictions(trials.scores)
        trials.score[:] = winning_scores(trials.scores, trials.prediction)
        trials.norm_sq[:] = trials.norms_sq.sum(axis=1) if self.kind.norm_bound else np.nan
        trials.notice[trials.changed] = CHANGED_LABEL
        for position, (_, score) in guesses.items():
            self._table.score[position] = score


def _earlier_labels(moves: Moves, revealed: Ints) -> Ints:
    """The label that each move's vertex has just before it."""
    if len(moves) == 1:
        return revealed[moves.vertex]
    previous = previous_visits(moves.vertex)
    return np.where(previous == NO_TRIAL, revealed[moves.vertex], moves.label[previous])


def _measuring_stride(position: int, size: int) -> int:
    """The true error costs a solve, so on a large graph it is measured at multiples of this."""
    if size <= MEASURED_EVERY_TRIAL_UP_TO:
        return 1
    return 1 << (position // (2 * MEASURES_A_DOUBLING)).bit_length()
