"""Why a vertex scores as it does or, if it has had its trial, why it scored as it did then."""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.features import VertexRow
from tui_olg.graph.graph import Graph
from tui_olg.learning.loop import TrialLoop
from tui_olg.learning.prediction_rule import TIE, margins, predictions
from tui_olg.session.session import Session
from tui_olg.worker.commands import Watch
from tui_olg.worker.updates import (
    Agreement,
    Cause,
    Effect,
    Inspection,
    Neighbourhood,
    Pull,
    Reasons,
)

STRONGEST_PULLS, STRONGEST_TOWARDS = 6, 4
MOMENTS_KEPT, LONGEST_TEXT = 4, 80
VISIBLE_SHIFT = 0.01  # scores are shown to two decimals
SMALL_GRAPH = 5000
QUICK, COSTLY = 0.01, 1.0  # seconds


class _Moment(NamedTuple):
    """A vertex's scores after some steps. It is valid while `anchor` is the last one's serial."""

    anchor: object
    reasons: Reasons
    scores: Floats
    predicted: Ints


def row_of(session: Session, vertex: int) -> VertexRow:
    rows, names = session.dataset.rows, session.graph.names
    if not rows:
        return VertexRow()
    around = session.graph.neighbours(vertex)[0].tolist()
    if rows.titles([]) is not None:  # their titles are their names already
        around = []
    texts = (text[:LONGEST_TEXT] for text in rows.texts(names[other] for other in around))
    return replace(rows[names[vertex]], neighbour_texts=dict(zip(around, texts, strict=True)))


class Explainer:
    """Going back to a trial costs a solve, so the next vertex is inspected before its trial."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._moments: dict[tuple[int, int], _Moment] = {}
        # How long these took the last time, in seconds. Rewinding depends on the learner.
        self._inspecting_time = 0.0 if len(session.graph) <= SMALL_GRAPH else COSTLY
        self._rewinding_time: dict[str, float] = {}

    def is_quick(self, watch: Watch) -> bool:
        """Whether the inspection is quick enough to go out with the snapshot."""
        place = self._session.position - 1
        just_played = place >= 0 and self._session.steps[place].vertex == watch.vertex
        if just_played and not watch.column and self._kept(place, watch.vertex):
            return True
        return self._inspecting_time <= QUICK or not (watch.inspector or watch.column)

    def look_ahead(self, vertex: int) -> None:
        self._moment(self._session.position, vertex)

    def inspect(self, watch: Watch) -> Inspection | None:
        session, vertex = self._session, watch.vertex
        if not (watch.inspector or watch.column) or vertex >= len(session.graph):
            return None
        started = time.monotonic()
        found = Inspection(vertex, row_of(session, vertex))
        if watch.column:
            found.column = session.kernel_column(vertex)
        if not watch.inspector:
            return found
        place = self._place_of(vertex)
        at_hand = place is not None and self._kept(place, vertex) is not None
        if place is None:
            found.reasons = self._moment(session.position, vertex).reasons
        elif at_hand or self._may_rewind(place, watch):
            found.reasons, found.effect = self._at_trial(place, vertex)
        if not at_hand:
            self._inspecting_time = time.monotonic() - started
        return found

    def _place_of(self, vertex: int) -> int | None:
        """Where among the steps its latest trial is."""
        session = self._session
        if session.catch_up().revealed[vertex] == UNKNOWN:
            return None
        trials = np.flatnonzero(session.trials.vertex == vertex)
        return session.given + int(trials[-1]) if len(trials) else None

    def _may_rewind(self, place: int, watch: Watch) -> bool:
        """Not while playing. A learner that rewinds slowly does so only for the latest trial."""
        session = self._session
        takes = self._rewinding_time.get(session.settings.learner, 0)
        return not watch.playing and (takes < COSTLY or place == session.position - 1)

    def _at_trial(self, place: int, vertex: int) -> tuple[Reasons, Effect]:
        session, started = self._session, time.monotonic()
        labels, learner = session.labels(), session.settings.learner
        try:
            before = self._moment(place, vertex)
            predicted = session.predictions(place + 1)
            scores = np.array(session.loop_at(learner, place + 1).scores()[vertex])
        finally:
            if place < session.position - 1 or time.monotonic() - started > COSTLY:
                self._rewinding_time[learner] = time.monotonic() - started
        changed = predicted != before.predicted
        changed[vertex] = False
        mended = int((changed & (predicted == labels)).sum())
        spoilt = int((changed & (before.predicted == labels) & (labels != UNKNOWN)).sum())
        problem = session.classes.label(session.steps[place].label) if len(scores) > 1 else 0
        shifts = np.abs(scores - before.scores)
        if shifts[problem] < VISIBLE_SHIFT:
            problem = int(shifts.argmax())
        moved = problem if shifts[problem] > TIE else None
        ends = float(before.scores[problem]), float(scores[problem])
        reasons = before.reasons
        lead = _lead(scores, reasons.prediction, reasons.runner_up)
        return reasons, Effect(lead, moved, *ends, int(changed.sum()), mended, spoilt)

    def _anchor(self, position: int) -> object:
        loop = self._session.catch_up()
        return loop.serial(position) or loop

    def _kept(self, position: int, vertex: int) -> _Moment | None:
        moment = self._moments.get((position, vertex))
        return moment if moment and moment.anchor == self._anchor(position) else None

    def _moment(self, position: int, vertex: int) -> _Moment:
        if moment := self._kept(position, vertex):
            return moment
        session, anchor = self._session, self._anchor(position)
        predicted = session.predictions(position)
        loop = session.loop_at(session.settings.learner, position)
        scores = np.array(loop.scores()[vertex])
        moment = _Moment(anchor, _reasons(session.graph, loop, vertex, scores), scores, predicted)
        self._moments = dict([*self._moments.items()][1 - MOMENTS_KEPT :])
        self._moments[position, vertex] = moment
        return moment


def _reasons(graph: Graph, loop: TrialLoop, vertex: int, scores: Floats) -> Reasons:
    guess, labels = loop.guess(vertex)[0], loop.revealed
    runner_up = _runner_up(scores, guess)
    neighbours, weights = graph.neighbours(vertex)
    reasons = Reasons(
        prediction=guess,
        runner_up=runner_up,
        lead=_lead(scores, guess, runner_up),
        cause=Cause.UNTOLD if loop.position else Cause.NO_LABELS,
        own_label=int(labels[vertex]),
        neighbourhood=_neighbourhood(labels[neighbours], weights, guess),
    )
    if not loop.position:
        return reasons
    is_binary = len(scores) == 1
    pulls = loop.pulls(vertex, 0) if is_binary else _pulls_on_lead(loop, vertex, guess, runner_up)
    if pulls is not None:
        sign = -1 if is_binary and guess == 0 else 1  # the first class has the negative scores
        reasons = _with_parts(reasons, pulls, sign, labels, vertex, neighbours)
        reasons = _with_pulls(reasons, pulls, sign, labels)
    return replace(reasons, cause=Cause.TIE) if margins(scores[None])[0] <= TIE else reasons


def _runner_up(scores: Floats, guess: int) -> int:
    if len(scores) == 1:
        return 1 - guess
    others = scores.copy()
    others[guess] = -np.inf
    return int(predictions(others))


def _lead(scores: Floats, guess: int, runner_up: int) -> float:
    return float(scores[0] if len(scores) == 1 else scores[guess] - scores[runner_up])


def _pulls_on_lead(loop: TrialLoop, vertex: int, guess: int, runner_up: int) -> Floats | None:
    """A label that lifts both classes' scores alike decides nothing between them."""
    ahead, behind = loop.pulls(vertex, guess), loop.pulls(vertex, runner_up)
    return None if ahead is None or behind is None else ahead - behind


def _neighbourhood(labels: Ints, weights: Floats, guess: int) -> Neighbourhood:
    votes = np.bincount(labels + 1, weights, minlength=guess + 2)[1:]
    commonest = int(votes.argmax())
    leading = np.isclose(votes, votes[commonest], atol=0)
    if not votes.any():
        agreement = Agreement.NONE_LABELLED
    elif not leading[guess]:
        agreement = Agreement.AGAINST
    else:
        agreement = Agreement.FOR if leading.sum() == 1 else Agreement.SPLIT
    return Neighbourhood(labels, agreement, commonest, float(votes[commonest] / (votes.sum() or 1)))


def _with_parts(
    reasons: Reasons, pulls: Floats, sign: int, labels: Ints, vertex: int, neighbours: Ints
) -> Reasons:
    """`sign` is that of a pull towards the prediction. Of equal parts, the nearest is the cause."""
    is_further_off = labels != UNKNOWN
    is_further_off[neighbours] = is_further_off[vertex] = False
    members = {
        Cause.OWN_LABEL: np.array([vertex]),
        Cause.NEIGHBOURS: neighbours,
        Cause.FURTHER_OFF: np.flatnonzero(is_further_off),
    }
    parts = {part: float(pulls[vertices].sum()) for part, vertices in members.items()}
    cause = max(parts, key=lambda part: sign * parts[part])
    deciding = members[cause]
    of_its_class = pulls[deciding[labels[deciding] == reasons.prediction]].sum()
    repelled = bool(sign * (parts[cause] - of_its_class) > sign * of_its_class)
    return replace(reasons, cause=cause, parts=parts, repelled=repelled)


def _with_pulls(reasons: Reasons, pulls: Floats, sign: int, labels: Ints) -> Reasons:
    pulling = np.flatnonzero(np.abs(pulls) > TIE)
    ranked = pulling[np.argsort(-sign * pulls[pulling], kind="stable")]
    towards = ranked[sign * pulls[ranked] > 0][:STRONGEST_TOWARDS]
    away = ranked[sign * pulls[ranked] < 0][::-1][: STRONGEST_PULLS - len(towards)]
    named = [Pull(int(each), int(labels[each]), float(pulls[each])) for each in (*towards, *away)]
    other_pull = float(pulls.sum()) - sum(pull.share for pull in named)
    by_class = np.bincount(labels[pulling], pulls[pulling])
    return replace(reasons, pulls=named, other_pull=other_pull, by_class=by_class.tolist())
