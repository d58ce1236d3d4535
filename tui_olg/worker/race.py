"""Playing the other learners in idle time, for the race and for the bound's curve."""

import time
from contextlib import suppress

from tui_olg.base.progress import listening
from tui_olg.learning.learners import PAPERS_LEARNERS
from tui_olg.study.readouts import measures
from tui_olg.study.sessions.session import Session
from tui_olg.worker.channel import Channel, Pulse, Stopped
from tui_olg.worker.commands import Do
from tui_olg.worker.snapshots import race_of

IDLE_SLICE, LONGEST_SLICE = 0.15, 0.3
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
        racing = list(dict.fromkeys([*PAPERS_LEARNERS, session.settings.learner] * race_shown))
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

        def give_way(task: str, share_done: float | None) -> None:
            """A single trial can take seconds, as in a long C-Proj cycle."""
            if time.monotonic() - started > LONGEST_SLICE and not self._channel.commands.empty():
                raise Stopped
            pulse.beat(f"racing {learner}", None)

        with listening(give_way), suppress(Stopped):
            session.follow(learner, min(session.position, session.reached(learner) + self._stride))
        quick = time.monotonic() - started < IDLE_SLICE
        self._stride = (
            min(LONGEST_STRIDE, self._stride * 2) if quick else max(1, self._stride * 3 // 4)
        )
