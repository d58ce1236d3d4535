"""Playing the other learners in idle time, for the race and for the bound's curve."""

import time

from tui_olg.learning.learners import PAPERS_LEARNERS
from tui_olg.session.base import Session
from tui_olg.session.readouts import measures
from tui_olg.worker.channel import Channel, Pulse, giving_way
from tui_olg.worker.commands import Do
from tui_olg.worker.snapshots import race_of

IDLE_SLICE = 0.15
REPORT_INTERVAL = 0.2
LONGEST_STRIDE = 256


class RaceScheduler:
    def __init__(self, channel: Channel, session: Session) -> None:
        self._channel = channel
        self._session = session
        self._stride = 1
        self._next_report = 0.0

    def advance(self, race_shown: bool, pulse: Pulse) -> bool:
        """Play a few trials for the learner that is furthest behind. Returns whether any was."""
        session = self._session
        has_kernel = session.graph.component_count == 1 or session.settings.ridge
        rivals = PAPERS_LEARNERS if has_kernel else ()
        racing = list(dict.fromkeys([*rivals, session.settings.learner])) if race_shown else []
        for_bound = measures.compares_with_interpolant(session) and not measures.why_no_bound(
            session
        )
        wanted = [*racing, "mni"] if for_bound else racing
        behind = [name for name in wanted if session.reached(name) < session.position]
        if behind:
            learner = min(behind, key=session.reached)
            self._take_stride(learner, pulse)
            if for_bound and learner == "mni" and session.reached(learner) == session.position:
                self._channel.commands.put(Do.REFRESH)
        if racing and (not behind or time.monotonic() > self._next_report):
            self._next_report = time.monotonic() + REPORT_INTERVAL
            self._channel.send(race_of(session, racing))
        return bool(behind)

    def _take_stride(self, learner: str, pulse: Pulse) -> None:
        """The stride adapts to take about one idle slice, so that no key waits longer."""
        session, started = self._session, time.monotonic()
        with giving_way(self._channel, pulse, f"racing {learner}"):
            session.follow(learner, min(session.position, session.reached(learner) + self._stride))
        quick = time.monotonic() - started < IDLE_SLICE
        self._stride = (
            min(LONGEST_STRIDE, self._stride * 2) if quick else max(1, self._stride * 3 // 4)
        )
