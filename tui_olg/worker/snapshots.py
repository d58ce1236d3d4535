"""Describing a session to the screen."""

from dataclasses import replace

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.names import sorted_names
from tui_olg.learning import prediction_rule
from tui_olg.learning.learners import LEARNERS
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.learning.trial import Outcome
from tui_olg.session.base import Session
from tui_olg.session.exploration import Exploration
from tui_olg.session.labelling import Labelling
from tui_olg.session.readouts import measures
from tui_olg.session.readouts.figures import Figure
from tui_olg.session.readouts.measures import error_curve
from tui_olg.worker.handlers import keys_of
from tui_olg.worker.inspections import row_of
from tui_olg.worker.mode import Mode
from tui_olg.worker.updates import (
    Assessment,
    Belief,
    Curves,
    Doubt,
    LearnerInfo,
    Played,
    Prompt,
    Race,
    Rival,
    Scene,
    Snapshot,
)

CURVE_POINTS = 300
CONTENDERS = 4


class SnapshotMaker:
    """Takes snapshots of one session, sending each trial's record only once."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._logged: list[Outcome] = []
        self._played: list[Outcome] = []
        self._rival_logged: list[Outcome] = []
        self._sent_focus: tuple[int | None, int] | None = None

    def scene(self, mode: Mode) -> Scene:
        dataset, graph = self.session.dataset, self.session.graph
        learners = [*LEARNERS, self.session.settings.learner]
        titles = dataset.rows.titles(graph.names) if dataset.rows else None
        return Scene(
            dataset.name,
            tuple(titles or graph.names),
            graph.adjacency.indptr,
            graph.adjacency.indices,
            None if (graph.adjacency.data == 1).all() else graph.adjacency.data,
            graph.degrees,
            list(sorted_names(self.session.class_names)),
            dataset.notes,
            bool(self.session.oracle),
            mode,
            {name: self.session.learner_named(name).summary for name in learners},
            graph.names if titles else (),
        )

    def outline(self, commands_done: int) -> Snapshot:
        """What is known without the learner's scores."""
        session = self.session
        kept, new = _news(session.outcomes(), self._logged)
        return Snapshot(
            commands_done=commands_done,
            settings=session.settings,
            learner=LearnerInfo(session.learner.title, measures.uses_kernel_options(session)),
            classes=session.classes,
            keys=keys_of(session),
            trial=session.trial_count,
            total=session.total,
            mistakes=session.mistakes(),
            active=session.active,
            labels=session.labels(),
            revealed=session.catch_up().revealed != UNKNOWN,
            log_kept=kept,
            log_new=new,
            cuts=measures.cut_readout(session),
            notes=session.annotations(),
            played=self._newly_played(),
        )

    def _newly_played(self) -> Played:
        session = self.session
        if not isinstance(session, Exploration):
            return Played()
        kept, new = _news(session.played(), self._played)
        steps = session.steps[session.given + kept :][: len(new)]
        following = session.plan.live.status if session.plan.live else ""
        return Played(kept, new, [step.cells for step in steps], session.columns, following)

    def sent(self, snapshot: Snapshot) -> None:
        self._logged[snapshot.log_kept :] = snapshot.log_new
        self._played[snapshot.played.kept :] = snapshot.played.new
        if rival := snapshot.rival:
            self._rival_logged[rival.log_kept :] = rival.log_new
        self._sent_focus = snapshot.focus, snapshot.trial

    def snapshot(self, commands_done: int, largest: Figure | None, rival: str | None) -> Snapshot:
        """`largest` is max Kᵢᵢ, or None while it is pending."""
        session = self.session
        outline = self.outline(commands_done)
        prompt = self._prompt()
        belief = self._belief(outline.active, largest is not None)
        focus = self._focus(prompt)
        moved = None if (focus, outline.trial) == self._sent_focus else focus
        outline = replace(outline, prompt=prompt, belief=belief, focus=focus, new_focus=moved)
        if rival:
            outline = replace(outline, rival=self._rival(rival, belief.predicted == UNKNOWN))
        if labelling := session.labelling_progress():
            return replace(outline, labelling=labelling)
        if prompt and prompt.waiting and not outline.revealed[prompt.vertex]:
            outline.labels[prompt.vertex] = UNKNOWN  # held back from the table too
        run = measures.run_readout(session, lambda: largest, with_loose=True)
        return replace(outline, run=run, curves=_curves(session, largest))

    def _focus(self, prompt: Prompt | None) -> int | None:
        """The vertex that waits for its label, or else the last trial's, or else the first's."""
        session = self.session
        if session.trial_count and not (prompt and prompt.waiting):
            return session.steps[session.position - 1].vertex
        return prompt.vertex if prompt else None

    def _prompt(self) -> Prompt | None:
        session = self.session
        upcoming = session.question()
        if upcoming is None:
            return None
        waiting = session.waiting
        guess = session.catch_up().guess(upcoming.vertex)
        row = row_of(session, upcoming.vertex)
        return Prompt(upcoming.vertex, *guess, upcoming.active, waiting, upcoming.spot_check, row)

    def _belief(self, active: bool, diagonal_ready: bool) -> Belief:
        session = self.session
        scores = session.catch_up().scores()
        predicted = session.predictions()
        strategy = STRATEGIES[session.settings.strategy]
        values = None
        if active or (strategy.cheap and (diagonal_ready or not strategy.uses_diagonal)):
            values = np.where(session.askable(), session.active_values(), np.nan)
        contenders = _contenders(values) if active and values is not None else []
        winning = prediction_rule.winning_scores(scores, np.maximum(predicted, 0))
        return Belief(
            predicted.astype(np.int32), winning, prediction_rule.margins(scores), values, contenders
        )

    def _rival(self, learner: str, undecided: Mask) -> Rival:
        session = self.session
        loop = session.follow(learner, session.position)
        scores = loop.scores()
        predicted = np.where(undecided, UNKNOWN, prediction_rule.predictions(scores)).astype(
            np.int32
        )
        winning = prediction_rule.winning_scores(scores, np.maximum(predicted, 0))
        mistakes = int(loop.tally.mistakes(session.position) - loop.tally.mistakes(session.given))
        news = _news(loop.outcomes[session.given : session.position], self._rival_logged)
        return Rival(session.learner_named(learner).title, predicted, winning, mistakes, *news)


def _news(outcomes: list[Outcome], logged: list[Outcome]) -> tuple[int, list[Outcome]]:
    """How many of those logged still hold, and what follows them."""
    kept = min(len(outcomes), len(logged))
    while kept and outcomes[kept - 1] is not logged[kept - 1]:
        kept -= 1
    return kept, outcomes[kept:]


def assessment_of(session: Labelling) -> Assessment:
    found = session.probabilities()
    seconds = np.take_along_axis(found.chances, found.runner_up[:, None], axis=1)[:, 0]
    doubts = [Doubt(each.vertex, each.suggested, each.probability) for each in session.suspects()]
    return Assessment(
        found.probability, found.runner_up, seconds, doubts, found.caveat, found.collapsed
    )


def race_of(session: Session, learners: list[str]) -> Race:
    mistakes = {}
    for learner in learners:
        reached = session.reached(learner)
        if reached >= session.given:
            tally = session.follow(learner, reached).tally
            positions = _sampled(session.given, reached)
            made = tally.mistakes(positions) - tally.mistakes(session.given)
            mistakes[session.learner_named(learner).title] = positions - session.given, made
    return Race(mistakes)


def _contenders(values: Floats) -> list[int]:
    """The strategy's first few choices, with ties broken as a trial would break them."""
    contenders: list[int] = []
    left = ~np.isnan(values)
    while (
        len(contenders) < CONTENDERS
        and (best := prediction_rule.first_best(values, left)) is not None
    ):
        contenders.append(best)
        left[best] = False
    return contenders


def _sampled(first: int, last: int) -> Ints:
    """Positions on a grid that changes rarely, so that a step redraws only a curve's end."""
    stride = 1 << ((last - first) // CURVE_POINTS).bit_length()
    return np.append(np.arange(first, last, stride), last)


def _curves(session: Session, largest: Figure | None) -> Curves:
    loop = session.catch_up()
    positions = _sampled(session.given, session.position)
    bound: Floats = np.full(len(positions), np.nan)
    comparator, progress = bound.copy(), bound.copy()
    if loop.kind.norm_bound:
        progress = loop.tally.totals(positions).progress.sum(axis=1)
    top = measures.largest_for(session, lambda: largest)
    if loop.kind.norm_bound and top and not measures.why_no_bound(session):
        known = positions
        if measures.compares_with_interpolant(session):
            known = positions[positions <= session.reached("mni")]
        norms = measures.comparator_norms(session, known)
        totals = loop.tally.totals(known)
        bound[: len(known)] = measures.mistake_bounds(session, totals, norms, top.value).sum(
            axis=-1
        )
        comparator[: len(known)] = norms.sum(axis=-1)
    active = loop.tally.active_trials(positions) - loop.tally.active_trials(session.given)
    return Curves(
        positions - session.given,
        loop.tally.passive_mistakes(positions),
        active,
        bound,
        progress,
        comparator,
        error_curve(session),
    )
