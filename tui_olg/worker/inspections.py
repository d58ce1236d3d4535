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
from tui_olg.learning.prediction_rule import TIE, margins
from tui_olg.session.session import Session
from tui_olg.worker.commands import Watch
from tui_olg.worker.updates import Cause, Effect, Inspection, Pull, Reasons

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
        return before.reasons, Effect(moved, *ends, int(changed.sum()), mended, spoilt)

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
    neighbours, weights = graph.neighbours(vertex)
    around = labels[neighbours]
    votes = np.bincount(around + 1, weights, minlength=guess + 2)[1:]
    commonest = int(votes.argmax())
    leading = np.isclose(votes, votes[commonest], atol=0)
    if not loop.position:
        cause = Cause.NO_LABELS
    elif margins(scores[None])[0] <= TIE:
        cause = Cause.TIE
    elif labels[vertex] == guess:
        cause = Cause.OWN_LABEL
    elif not votes.any():
        cause = Cause.NO_NEIGHBOURS
    elif leading[guess]:
        cause = Cause.NEIGHBOURS if leading.sum() == 1 else Cause.SPLIT
    else:
        cause = Cause.OUTWEIGHED
    reasons = Reasons(guess, cause, around, commonest, float(votes[commonest] / (votes.sum() or 1)))
    problem, sign = guess, 1
    if len(scores) == 1:  # two classes share one score, and the first has its negative side
        problem, sign = 0, 1 if guess else -1
    pulls = loop.pulls(vertex, problem) if loop.position else None
    if pulls is None:
        return reasons
    near = float(pulls[neighbours].sum() + pulls[vertex])
    return _with_pulls(reasons, pulls, sign, near, labels)


def _with_pulls(reasons: Reasons, pulls: Floats, sign: int, near: float, labels: Ints) -> Reasons:
    """`sign` is that of a pull towards the prediction."""
    pulling = np.flatnonzero(np.abs(pulls) > TIE)
    ranked = pulling[np.argsort(-sign * pulls[pulling], kind="stable")]
    towards = ranked[sign * pulls[ranked] > 0][:STRONGEST_TOWARDS]
    away = ranked[sign * pulls[ranked] < 0][::-1][: STRONGEST_PULLS - len(towards)]
    named = [Pull(int(each), int(labels[each]), float(pulls[each])) for each in (*towards, *away)]
    score = float(pulls.sum())
    by_class = np.bincount(labels[pulling], pulls[pulling], minlength=reasons.prediction + 1)
    own = by_class[reasons.prediction]
    return replace(
        reasons,
        near=near,
        far=score - near,
        far_decided=sign * (score - near) > sign * near,
        repelled=bool(sign * (score - own) > max(0, sign * own)),
        pulls=named,
        other_pull=score - sum(pull.share for pull in named),
        by_class=by_class.tolist(),
    )
