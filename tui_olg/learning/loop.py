"""The trial loop: predict, receive the label, count a mistake, learn."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask, shared_start
from tui_olg.base.memory import require_memory
from tui_olg.base.messages import Flag, Message
from tui_olg.base.progress import as_part_of
from tui_olg.base.text import counted, vertex_count
from tui_olg.graph.classes import UNKNOWN
from tui_olg.learning.learners.learner import Learner, Setup, Update
from tui_olg.learning.prediction_rule import first_best, predictions, signs
from tui_olg.learning.trial import Move, Outcome, Tally, Totals

MEASURED_EVERY_TRIAL_UP_TO = 1000  # vertices
MEASURES_A_DOUBLING = 8  # of the true error, on a larger graph
SCORE_COPIES = 8  # in memory at once, at most
TRIAL_BYTES_A_PROBLEM = 150
CHANGED_LABEL = "this vertex had another label; the newest counts, and no g* fits both"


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
        self.outcomes: list[Outcome] = []
        self.tally = Tally(setup.problems)
        self.revealed: Ints = np.full(setup.size, UNKNOWN, dtype=np.int32)
        self.labelled: list[int] = []
        self._targets = list(setup.classes.targets(np.arange(len(setup.classes))))
        self._updates: list[Update] = []
        self._earlier_labels: list[int] = []
        self._learner_position: int | None = 0

    @cached_property
    def _learner(self) -> Learner:
        return self.kind(self.setup)

    @contextmanager
    def _current_learner(self) -> Iterator[Learner]:
        """The learner at the position. Work stopped midway leaves it to be rebuilt next time."""
        was_at, self._learner_position = self._learner_position, None
        if was_at is None:
            self._learner = self.kind(self.setup)
        if was_at is not None and self._quicker_to_learn_on(was_at):
            for update in self._updates[was_at : self.position]:
                self._learner.learn(update.vertex, update.targets)
        elif was_at != self.position:
            self._learner.restore(self._updates[: self.position])
        yield self._learner
        self._learner_position = self.position

    def _quicker_to_learn_on(self, was_at: int) -> bool:
        """Whether a learner that is behind should learn the labels between, or be restored.

        One trial costs a quarter of a restore or less, and the default `restore` replays them all.
        """
        if was_at == self.position - 1 and not self._updates[was_at].extra_projections:
            return True
        return was_at < self.position and self.kind.restore is Learner.restore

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
            return _decide(learner.score(vertex))

    def error(self, truth: Ints) -> float | None:
        """The share that is predicted wrong, of the unrevealed vertices whose label is known."""
        unrevealed = (self.revealed == UNKNOWN) & (truth != UNKNOWN)
        if not unrevealed.any():
            return None
        return float((predictions(self.scores()) != truth)[unrevealed].mean())

    def worst_vertex(self, truth: Ints, among: Mask) -> int | None:
        """The adversary's pick: of those predicted wrong, the one that would teach the least.

        That is the smallest Σ shortfall² / Kᵢᵢ over the problems.
        """
        scores = self.scores()
        wrong = np.flatnonzero(among & (truth != UNKNOWN) & (predictions(scores) != truth))
        targets = self.setup.classes.targets(truth[wrong])
        shortfalls = np.maximum(0, targets * (self.kind.goals(targets) - scores[wrong]))
        lessons = np.einsum("ip,ip->i", shortfalls, shortfalls)
        if self.kind.norm_bound:
            lessons /= self.setup.kernel.diagonal[wrong]
        least = first_best(-lessons, np.ones(len(wrong), dtype=bool))
        return None if least is None else int(wrong[least])

    def own_bound(self, labels: Ints) -> float | None:
        with self._current_learner() as learner:
            return learner.own_bound(labels)

    def held_out_scores(self) -> Floats | None:
        with self._current_learner() as learner:
            return learner.held_out_scores()

    def pulls(self, vertex: int, problem: int) -> Floats | None:
        with self._current_learner() as learner:
            return learner.pulls(vertex, self._updates[: self.position], problem)

    def play(self, moves: Sequence[Move]) -> None:
        """Play on from the position. Moves that repeat the trials ahead are not played again."""
        ahead = self.outcomes[self.position : self.position + len(moves)]
        known = shared_start(moves, [outcome.move for outcome in ahead])
        self.seek(self.position + known)
        if known == len(moves):
            return
        self.setup.kernels.trials_ahead = len(moves) - known
        self._forget_ahead()
        stride = self._learner.block_size
        start = known
        while start < len(moves):
            block = moves[start : start + min(stride, self._measure_if_due(stride))]
            share = start / len(moves)
            with as_part_of("playing trials", share), self._current_learner() as learner:
                if len(block) > 1 or self.setup.neighbourhood:  # N-Proj needs each scale first
                    learner.expect([move.vertex for move in block])
                for move in block:
                    self._trial(learner, move)
            start += len(block)

    def _measure_if_due(self, stride: int) -> int:
        """Returns how many trials may be played before the next measure."""
        if self.truth is None:
            return stride
        if self.position < self.given:
            return self.given - self.position
        trials = self.position - self.given
        every = _measuring_stride(trials, self.setup.size)
        if trials % every == 0 and (error := self.error(self.truth)) is not None:
            self.errors[self.position] = error
        return every - trials % every

    def seek(self, position: int) -> None:
        """Move to a point that has been played. The learner follows when it is next needed."""
        while self.position > position:
            self.position -= 1
            earlier = self._earlier_labels[self.position]
            self.revealed[self.outcomes[self.position].move.vertex] = earlier
            if earlier == UNKNOWN:
                self.labelled.pop()
        while self.position < position:
            self._reveal(self.outcomes[self.position].move)

    def _trial(self, learner: Learner, move: Move) -> None:
        targets = self._targets[move.label]
        if move.guess:
            prediction, score = move.guess
            scores = self._targets[prediction]
        else:
            unread = self.position < self.given and not self.kind.norm_bound
            scores = targets if unread else learner.score(move.vertex)
            prediction, score = _decide(scores)
        update = learner.learn(move.vertex, targets)

        gains = self._gains(move, signs(scores) != targets, update)
        earlier = int(self.revealed[move.vertex])
        changed = earlier not in (UNKNOWN, move.label)
        self.tally.enter(self.position + 1, gains, prediction != move.label, move.active, changed)
        notice = CHANGED_LABEL if changed else update.notice
        norm_sq = None if update.norm_sq is None else float(update.norm_sq.sum())
        outcome = Outcome(move, prediction, score, norm_sq, update.extra_projections, notice)
        self.outcomes.append(outcome)
        self._updates.append(update)
        self._earlier_labels.append(earlier)
        self._reveal(move)

    def _gains(self, move: Move, wrong: Mask, update: Update) -> Totals:
        """What one trial adds to the tally. `wrong` says which problems made a mistake."""
        mistakes = wrong.astype(float)
        zero = np.zeros_like(mistakes)
        progress = zero if update.progress is None else update.progress
        norm_sq = zero if update.norm_sq is None else update.norm_sq
        positives = np.maximum(update.targets, 0)
        counted = unfitted = reciprocals = active_progress = zero
        if move.active:
            active_progress = progress
        elif not update.fitted:
            unfitted = mistakes
        else:
            counted = mistakes
            if self.kind.norm_bound and wrong.any():
                reciprocals = mistakes / self.setup.kernel.diagonal_at(move.vertex)
        return Totals(
            mistakes, counted, unfitted, reciprocals, progress, active_progress, positives, norm_sq
        )

    def _reveal(self, move: Move) -> None:
        if self.revealed[move.vertex] == UNKNOWN:
            self.labelled.append(move.vertex)
        self.revealed[move.vertex] = move.label
        self.position += 1

    def _forget_ahead(self) -> None:
        with self._current_learner():  # it may be among the trials that are about to go
            for record in (self.outcomes, self._updates, self._earlier_labels):
                del record[self.position :]
        while self.errors and next(reversed(self.errors)) > self.position:
            self.errors.popitem()


def _measuring_stride(position: int, size: int) -> int:
    """The true error costs a solve, so on a large graph it is measured at multiples of this."""
    if size <= MEASURED_EVERY_TRIAL_UP_TO:
        return 1
    return 1 << (position // (2 * MEASURES_A_DOUBLING)).bit_length()


def _decide(scores: Floats) -> tuple[int, float]:
    prediction = int(predictions(scores))
    return prediction, float(scores[prediction if len(scores) > 1 else 0])
