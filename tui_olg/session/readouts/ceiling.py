"""A session's guarantee, and the ceiling that comes down from it as the trials are played."""

import numpy as np

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.growing import Growing
from tui_olg.learning.guarantee import Comparator, Guarantee, TrialCounts
from tui_olg.learning.guarantee_search import GuaranteeSearch
from tui_olg.learning.theorems import SLACK
from tui_olg.session.exploration import Exploration
from tui_olg.session.readouts.figures import Ceiling, Figure, Promise
from tui_olg.session.session import Session
from tui_olg.session.state import SessionState
from tui_olg.session.steps import UNPLANNED, Steps

SEARCH_AGAIN = 1.25  # when a followed log has grown by this factor
ENTRIES_AT_ONCE = 50_000  # trials × problems


def guarantee_of(session: Session) -> Guarantee | None:
    """The learner's, for the whole run. It waits for the search."""
    search = _search_for(session)
    return search.result() if search else None


def why_no_ceiling(session: Session) -> str:
    if not session.learner.has_guarantee:
        return "it needs 1-Proj or N-Proj"
    if not (isinstance(session, Exploration) and session.oracle):
        return "it needs the labels of the trials ahead"
    return "it needs the next trial's label" if session.awaits_user else ""


def _search_for(session: Session) -> GuaranteeSearch | None:
    if not (session.learner.has_guarantee and (trials := _trials_of(session)).total):
        return None
    structure, learner = session.dataset.structure, session.learner
    return GuaranteeSearch.of(structure, session.setup, learner, trials, _is_followed(session))


def _trials_of(session: Session) -> TrialCounts:
    """Those played, and all that may yet be."""
    if not isinstance(session, Exploration):
        return _counted(session, session.steps)
    trials = _counted(session, session.whole_run())
    if not _may_pick_off_the_list(session):
        return trials
    labels = np.array([session.classes.label(name) for name in session.oracle.values()], np.intp)
    return trials.union(TrialCounts.of(np.array(list(session.oracle), np.intp), labels))


def _counted(session: Session, steps: Steps) -> TrialCounts:
    return TrialCounts.of(steps.vertex, steps.classes_in(session.classes))


def _may_pick_off_the_list(session: Exploration) -> bool:
    return session.listed is not None and len(session.steps) < session.state.active_until


def _is_followed(session: Session) -> bool:
    return isinstance(session, Exploration) and bool(session.plan.live and session.plan.live.tail)


class CeilingKeeper:
    """Keeps an exploration's ceiling current, at a cost that does not grow with its trials.

    It never waits for a guarantee: someone has to ask `search` for its result.
    """

    def __init__(self, session: Exploration) -> None:
        self._session = session
        self._basis: object = None
        self._seen = session.state
        self._search: GuaranteeSearch | None = None
        self._guarantee: Guarantee | None = None  # the last one found, with the rows since
        self._rows_searched = self._rows_covered = 0  # of a followed log
        self._slack = Growing(np.zeros(1))  # in all, after each number of steps
        self._slack_basis: tuple[Comparator, int] | None = None

    def search(self) -> GuaranteeSearch | None:
        """The one for the run as it is now planned."""
        session, state = self._session, self._session.state
        followed, picking = _is_followed(session), _may_pick_off_the_list(session)
        basis = session.setup, session.learner, state.edits, state.skipped, followed, picking
        if basis != self._basis or not _went_as_planned(self._seen, state, followed):
            self._search = self._guarantee = None
        self._basis, self._seen = basis, state

        rows = len(state.listed or ())
        if self._search is None or (
            self._search.found and rows > SEARCH_AGAIN * self._rows_searched
        ):
            self._search, self._rows_searched = _search_for(session), rows
        found = self._search.found if self._search else None
        if found and not (self._guarantee and self._guarantee.comparator is found.comparator):
            self._guarantee, self._rows_covered = found, self._rows_searched
        if self._guarantee and state.listed and rows > self._rows_covered:
            new = _counted(session, state.listed[self._rows_covered :])
            self._guarantee, self._rows_covered = self._guarantee.extended(new), rows
        return self._search

    def ceiling(self) -> Ceiling | None:
        """None until the search has ended, or for the reason that `why_no_ceiling` gives."""
        session = self._session
        self.search()
        if self._guarantee is None or why_no_ceiling(session):
            return None
        guarantee, ends = self._guarantee, np.array([session.given, session.position])
        at_first, left = self._left(ends).tolist()
        given = session.steps[: session.given].classes_in(session.classes)
        sizes = guarantee.sizes - np.bincount(given, minlength=len(guarantee.sizes))
        promise = Promise.of(Figure(at_first, guarantee.exact), sizes)

        followed, all_wrong = _is_followed(session), float(self._all_wrong(ends)[1])
        if followed:
            most = None if left + SLACK >= session.total else left
        elif at_first + SLACK < session.total or left + SLACK < all_wrong:
            most = min(left, all_wrong)
        else:
            most = None
        shown = None if most is None else Figure(most, guarantee.exact)
        return Ceiling(promise, left, shown, followed, guarantee.by_vertex)

    def curve(self, positions: Ints) -> Floats:
        """The present ceiling's `most`, as it was at these positions."""
        left = self._left(positions)
        return left if _is_followed(self._session) else np.minimum(left, self._all_wrong(positions))

    def _mistakes(self, positions: Ints) -> Ints:
        tally = self._session.catch_up().tally
        return tally.mistakes(positions) - tally.mistakes(self._session.given)

    def _all_wrong(self, positions: Ints) -> Ints:
        """What the run would end with, were every trial from there on a mistake."""
        return self._mistakes(positions) + self._session.given + self._session.total - positions

    def _left(self, positions: Ints) -> Floats:
        """The guarantee less the slack. Only an estimate could fall below the mistakes."""
        assert self._guarantee is not None
        left = self._guarantee.mistakes - self._slack_by(self._guarantee.comparator)[positions]
        return np.asarray(np.maximum(left, self._mistakes(positions)))

    def _slack_by(self, comparator: Comparator) -> Floats:
        """Up to the position at least. Only the trials that are new to it are worked out."""
        session, loop = self._session, self._session.catch_up()
        done = len(self._slack) - 1
        if done > len(loop.outcomes) or self._slack_basis != (comparator, loop.serial(done)):
            self._slack, done = Growing(np.zeros(1)), 0
        stride = max(1, ENTRIES_AT_ONCE // session.setup.problems)
        for start in range(done, session.position, stride):
            end = min(start + stride, session.position)
            trials, shortfalls = loop.outcomes[start:end], loop.shortfalls(start, end)
            mistakes = trials.mistake & (np.arange(start, end) >= session.given)
            slacks = comparator.slacks(trials.vertex, trials.label, shortfalls, mistakes)
            self._slack = self._slack.appended(self._slack.array[-1] + slacks.cumsum())
        self._slack_basis = comparator, loop.serial(len(self._slack) - 1)
        return self._slack.array


def _went_as_planned(then: SessionState, now: SessionState, followed: bool) -> bool:
    """Whether the run has the same trials as it had, except for a followed log's new rows."""
    if then.steps.shared_start(now.steps) < len(then.steps):
        return False
    added = now.steps[len(then.steps) :]
    if any(typed.chosen for typed in added.typed.values()):
        return False
    if then.listed is None or now.listed is None:
        return then.listed is now.listed
    grew = followed and then.listed.shared_start(now.listed) == len(then.listed)
    return (grew or then.listed is now.listed) and not (added.planned == UNPLANNED).any()


def final_ceiling(session: Exploration) -> Ceiling | None:
    """It waits for the search."""
    keeper = CeilingKeeper(session)
    if search := keeper.search():
        search.result()
    return keeper.ceiling()
