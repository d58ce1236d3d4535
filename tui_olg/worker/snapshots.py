"""Describing a session to the screen."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.growing import Growing
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.names import sorted_names
from tui_olg.learning import prediction_rule
from tui_olg.learning.guarantee_search import GuaranteeSearch
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.learners.own import learner_named
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.learning.theorems import mistake_bounds
from tui_olg.learning.trial import Outcomes
from tui_olg.session.exploration import Exploration
from tui_olg.session.labelling import Labelling
from tui_olg.session.readouts import measures
from tui_olg.session.readouts.ceiling import CeilingKeeper
from tui_olg.session.readouts.figures import Figure
from tui_olg.session.session import Session
from tui_olg.session.steps import NO_STEPS
from tui_olg.worker.handlers import keys_of
from tui_olg.worker.inspections import row_of
from tui_olg.worker.updates import Assessment, Curves, NextTrial, Played, Rival, Scene, Snapshot

CURVE_POINTS = 300
CONTENDERS = 4


def scene_of(session: Session, edited: bool) -> Scene:
    dataset, graph = session.dataset, session.graph
    learners = [*LEARNERS, session.settings.learner]
    titles = dataset.rows.titles(graph.names) if dataset.rows else None
    return Scene(
        dataset.name,
        tuple(titles or graph.names),
        graph.adjacency.indptr,
        graph.adjacency.indices,
        None if (graph.adjacency.data == 1).all() else graph.adjacency.data,
        graph.degrees,
        list(sorted_names(session.class_names)),
        dataset.notes,
        isinstance(session, Exploration) and bool(session.oracle),
        isinstance(session, Exploration) and session.listed is not None,
        {name: learner_named(name).summary for name in learners},
        graph.names if titles else (),
        tuple(dataset.rows.column_titles if dataset.rows else ()),
        edited,
    )


class _SentTrials:
    """The serials of the outcomes that the screen has."""

    def __init__(self) -> None:
        self._serials = Growing(np.zeros(0, dtype=np.int64))

    def still_in(self, outcomes: Outcomes) -> int:
        """How many of them still hold. A serial stands for all the trials up to its own."""
        sent, now = self._serials.array, outcomes.serial
        places = range(min(len(sent), len(now)))
        return bisect_left(places, True, key=lambda place: sent[place] != now[place])

    def update(self, kept: int, new: Outcomes) -> None:
        self._serials = self._serials.first(kept).appended(new.serial)


class SnapshotMaker:
    """Takes snapshots of one session, sending each trial's record only once."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._sent, self._sent_of_rival = _SentTrials(), _SentTrials()
        self._sent_steps, self._sent_rows = NO_STEPS, 0
        self._sent_focus: tuple[int | None, int] | None = None
        self._ceiling = CeilingKeeper(session) if isinstance(session, Exploration) else None

    def guarantee_search(self) -> GuaranteeSearch | None:
        """What the snapshots' ceiling waits for, or has come from."""
        return self._ceiling.search() if self._ceiling else None

    def outline(self) -> Snapshot:
        """What is known without the learner's scores."""
        session, size = self.session, len(self.session.graph)
        return Snapshot(
            settings=session.settings,
            learner=session.learner.title,
            uses_kernel=measures.uses_kernel_options(session),
            classes=session.classes,
            keys=keys_of(session),
            trial=session.trial_count,
            total=session.total,
            mistakes=session.mistakes(),
            active=session.active,
            labels=session.labels(),
            revealed=session.catch_up().revealed != UNKNOWN,
            predicted=np.full(size, UNKNOWN, dtype=np.int32),
            scores=np.zeros(size),
            margins=np.zeros(size),
            played=self._newly_played(),
            cuts=measures.cut_readout(session),
            notes=session.notes(),
        )

    def _newly_played(self) -> Played:
        session, status = self.session, ""
        outcomes = session.played() if isinstance(session, Exploration) else session.outcomes()
        # A step may have another row of the log now, though its trial went the same way.
        same_steps = max(0, session.steps.shared_start(self._sent_steps) - session.given)
        kept = min(same_steps, self._sent.still_in(outcomes))
        rows = session.steps.row[session.given + kept : session.given + len(outcomes)].copy()
        more_of_log = None
        if session.log is not None:
            end = max(self._sent_rows, 1 + int(rows.max(initial=-1)))
            more_of_log = session.log.only(slice(self._sent_rows, end))
        if isinstance(session, Exploration) and session.plan.live:
            status = session.plan.live.status
        return Played(kept, Outcomes.copy_of(outcomes[kept:]), rows, more_of_log, status)

    def sent(self, snapshot: Snapshot) -> None:
        played = snapshot.played
        self._sent.update(played.kept, played.new)
        self._sent_steps = self.session.steps
        self._sent_rows += len(played.more_of_log or ())
        if rival := snapshot.rival:
            self._sent_of_rival.update(rival.kept, rival.new)
        self._sent_focus = snapshot.focus, snapshot.trial

    def snapshot(self, largest: Figure | None) -> Snapshot:
        """`largest` is max Kᵢᵢ, or None while it is pending."""
        session, now = self.session, self.outline()
        now.whole, now.next_trial = True, _next_trial(session)
        waiting = now.next_trial if now.next_trial and now.next_trial.waiting else None
        if now.trial and not waiting:
            now.focus = session.steps[session.position - 1].vertex
        elif now.next_trial:
            now.focus = now.next_trial.vertex
        now.new_focus = None if (now.focus, now.trial) == self._sent_focus else now.focus

        scores = session.catch_up().scores()
        now.predicted = session.predictions().astype(np.int32)
        now.scores = prediction_rule.winning_scores(scores, np.maximum(now.predicted, 0))
        now.margins = prediction_rule.margins(scores)
        strategy = STRATEGIES[session.settings.strategy]
        if now.active or (strategy.cheap and (largest or not strategy.uses_diagonal)):
            now.active_values = np.where(session.askable(), session.active_values(), np.nan)
            now.contenders = _contenders(now.active_values) if now.active else []
        if session.rival:
            now.rival = self._rival(session.rival, now.predicted == UNKNOWN)

        if isinstance(session, Labelling):
            now.labelling = session.labelling_progress()
        else:
            if waiting and not now.revealed[waiting.vertex]:
                now.labels[waiting.vertex] = UNKNOWN  # held back from the table too
            ceiling = self._ceiling.ceiling() if self._ceiling else None
            run = measures.run_readout(session, lambda: largest, with_loose=True)
            now.run = replace(run, ceiling=ceiling)
            now.curves = _curves(session, largest, self._ceiling if ceiling else None)
        return now

    def _rival(self, learner: str, undecided: Mask) -> Rival:
        session = self.session
        scores = session.loop_at(learner, session.position).scores()
        predicted = np.where(undecided, UNKNOWN, prediction_rule.predictions(scores))
        winning = prediction_rule.winning_scores(scores, np.maximum(predicted, 0))
        mistakes = session.mistakes(learner)
        outcomes = session.outcomes(learner)
        kept = self._sent_of_rival.still_in(outcomes)
        new = Outcomes.copy_of(outcomes[kept:])
        title = learner_named(learner).title
        return Rival(learner, title, predicted, winning, mistakes, kept, new)


def _next_trial(session: Session) -> NextTrial | None:
    if (asked := session.question()) is None:
        return None
    guess, row = session.catch_up().guess(asked.vertex), row_of(session, asked.vertex)
    has_label = isinstance(session, Exploration) and not session.awaits_user
    return NextTrial(
        asked.vertex, *guess, asked.active, session.waiting, asked.spot_check, row, has_label
    )


def assessment_of(session: Labelling) -> Assessment:
    found = session.probabilities()
    seconds = np.take_along_axis(found.chances, found.runner_up[:, None], axis=1)[:, 0]
    doubts = {each.vertex: (each.suggested, each.probability) for each in session.suspects()}
    return Assessment(
        found.probability, found.runner_up, seconds, doubts, found.caveat, found.collapsed
    )


def race_of(session: Session, learners: list[str]) -> dict[str, tuple[Ints, Ints]]:
    mistakes: dict[str, tuple[Ints, Ints]] = {}
    for learner in learners:
        reached = session.reached(learner)
        if reached >= session.given:
            tally = session.loop_at(learner, reached).tally
            positions = _sampled(session.given, reached)
            made = tally.mistakes(positions) - tally.mistakes(session.given)
            mistakes[learner_named(learner).title] = positions - session.given, made
    return mistakes


def _contenders(values: Floats) -> list[int]:
    """The strategy's first few choices, with ties broken as a trial would break them."""
    contenders: list[int] = []
    left = ~np.isnan(values)
    for _ in range(CONTENDERS):
        if (best := prediction_rule.first_best(values, left)) is not None:
            contenders.append(best)
            left[best] = False
    return contenders


def _sampled(first: int, last: int) -> Ints:
    """Positions on a grid that changes rarely, so that a step redraws only a curve's end."""
    stride = 2 ** ((last - first) // CURVE_POINTS).bit_length()  # the next power of two
    return np.append(np.arange(first, last, stride), last)


def _curves(session: Session, largest: Figure | None, keeper: CeilingKeeper | None) -> Curves:
    loop = session.catch_up()
    positions = _sampled(session.given, session.position)
    bound: Floats = np.full(len(positions), np.nan)
    comparator, progress = bound.copy(), bound.copy()
    if loop.kind.norm_bound:
        progress = loop.tally.totals(positions).progress.sum(axis=1)
    ceiling = keeper.curve(positions) if keeper else bound.copy()
    if measures.comparator_of(session) and largest and not measures.why_no_bound(session):
        known = positions
        if measures.compares_with_interpolant(session):
            known = positions[positions <= session.reached("mni")]
        norms = measures.comparator_norms(session, known)
        totals = loop.tally.totals(known)
        parts = mistake_bounds(totals, norms, largest.value)
        bound[: len(known)] = parts.sum(axis=-1)
        comparator[: len(known)] = norms.sum(axis=-1)
    active = loop.tally.active_trials(positions) - loop.tally.active_trials(session.given)
    passive, errors = loop.tally.passive_mistakes(positions), measures.error_curve(session)
    mistakes = loop.tally.mistakes(positions) - loop.tally.mistakes(session.given)
    trials = positions - session.given
    return Curves(trials, passive, active, mistakes, ceiling, bound, progress, comparator, errors)
