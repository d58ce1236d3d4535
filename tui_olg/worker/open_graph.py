"""One opened graph: what the screen has been shown of it, and what it is still owed."""

import time
from collections.abc import Callable
from dataclasses import replace

from tui_olg.base.progress import listening
from tui_olg.session.exploration import Exploration
from tui_olg.session.labelling import Labelling
from tui_olg.session.request import Request
from tui_olg.session.saving import recording_of, save_requested
from tui_olg.session.settings import Settings
from tui_olg.worker.background import Background, failure_of
from tui_olg.worker.channel import Channel, Pulse, Stopped, giving_way
from tui_olg.worker.commands import Watch
from tui_olg.worker.handlers import Handler
from tui_olg.worker.inspections import Inspector
from tui_olg.worker.messages.graph import Readout
from tui_olg.worker.messages.status import Draft
from tui_olg.worker.race import RaceScheduler
from tui_olg.worker.snapshots import SnapshotMaker, assessment_of

DRAFT_SHARE = 0.05  # of the time, at most
DISTANCES = (Readout.LAYOUT, Readout.DIAMETER, Readout.ECCENTRICITIES)


class OpenGraph:
    """`request` names the files that are to be written for it."""

    def __init__(
        self, channel: Channel, session: Exploration | Labelling, request: Request
    ) -> None:
        self.session = session
        self.request = request
        self.handler = Handler(session, request)
        self.watch = Watch()
        self.shown_settings: Settings | None = None
        self._shown_position = session.position
        self._channel = channel
        self._snapshots = SnapshotMaker(session)
        self._race = RaceScheduler(channel, session)
        self._inspection_owed = self._race_owed = self._draft_owed = False
        self._assessment_owed = False
        self._inspector = Inspector(session)
        self._upcoming: int | None = None  # to be inspected ahead of its trial
        self._next_draft = 0.0
        self.background = Background(channel, session.dataset.structure)
        channel.send(self._snapshots.scene())
        if not (session.waiting or session.position):
            channel.send(self._snapshots.outline(0))
        if not request.labelling:  # where nothing may stand before the first question
            self.background.compute(*DISTANCES)

    def look_at(self, watch: Watch) -> None:
        self._race_owed |= watch.race and not self.watch.race
        self._inspection_owed |= watch != self.watch
        self.watch = watch
        if watch.diagonal:
            self.background.measure_diagonal(self.session.settings.kernel, in_use=False)

    def prepare(self) -> None:
        """What a snapshot needs besides the trials. Only a kernel learner waits for a factor."""
        in_use = self.session.learner.uses_kernel and not self.request.labelling
        if in_use or self.watch.diagonal:
            self.background.measure_diagonal(self.session.settings.kernel, in_use)

    def catch_up(self) -> None:
        self.session.catch_up()
        if rival := self.handler.rival:
            self.session.follow(rival, self.session.position)

    def publish(self, commands_done: int) -> None:
        session = self.session
        largest = self.background.largest_diagonal(session.settings.kernel)
        snapshot = self._snapshots.snapshot(commands_done, largest, self.handler.rival)
        if self.watch.following and snapshot.new_focus is not None:
            self.watch = self.watch._replace(vertex=snapshot.new_focus)
        # Where an inspection is slow, the step goes out without waiting for it.
        self._inspection_owed = not self._inspector.is_quick(self.watch)
        if not self._inspection_owed:
            snapshot = replace(snapshot, inspection=self._inspector.inspect(self.watch))
        self._channel.send(snapshot)
        self._snapshots.sent(snapshot)
        self._shown_position, self.shown_settings = session.position, session.settings
        exploring = not self.request.labelling
        self._race_owed = exploring
        self._assessment_owed = not exploring and session.position > 0
        self._upcoming = snapshot.prompt.vertex if exploring and snapshot.prompt else None
        self._draft_owed = exploring and self.request.record is not None
        if exploring:
            self.background.measure_share(session)
        else:
            self.background.compute(Readout.LAYOUT)

    def chore(self) -> Callable[[Pulse], None] | None:
        """The most pressing use of idle time."""
        if self.until_draft == 0:
            return self._send_draft
        if self._inspection_owed or (self._upcoming is not None and self.watch.inspector):
            return self._inspect
        if self._assessment_owed:
            return self._assess
        return self._advance_race if self._race_owed else None

    @property
    def until_draft(self) -> float | None:
        """Seconds until a draft is due, if one is owed."""
        return max(0.0, self._next_draft - time.monotonic()) if self._draft_owed else None

    def _send_draft(self, _: Pulse) -> None:
        self._draft_owed = False
        started, path = time.thread_time(), self.request.record
        assert path is not None
        force = self.request.force or path in self.handler.written
        text = recording_of(self.session, path)
        self._channel.send(Draft(path, text, self.session.trial_count, force))
        self._next_draft = time.monotonic() + (time.thread_time() - started) / DRAFT_SHARE

    def _inspect(self, pulse: Pulse) -> None:
        """The selected vertex first, and then the next trial's."""
        try:
            with giving_way(self._channel, pulse, "inspecting"):
                if self._inspection_owed:
                    if inspection := self._inspector.inspect(self.watch):
                        self._channel.send(inspection)
                    self._inspection_owed = False
                elif self._upcoming is not None:
                    self._inspector.look_ahead(self._upcoming)
                    self._upcoming = None
        except Exception as error:
            self._inspection_owed, self._upcoming = False, None
            self._channel.send(failure_of(Readout.INSPECTION, error))

    def _assess(self, pulse: Pulse) -> None:
        """It never stands between an answer and the next question."""
        assert isinstance(self.session, Labelling)
        try:
            with giving_way(self._channel, pulse, "calibrating", patience=0):
                self._channel.send(assessment_of(self.session))
                self._assessment_owed = False
        except Exception as error:
            self._assessment_owed = False
            self._channel.send(failure_of(Readout.ASSESSMENT, error))

    def _advance_race(self, pulse: Pulse) -> None:
        self._race_owed = False
        try:
            self._race_owed = self._race.advance(self.watch.race, pulse)
        except Exception as error:
            self._channel.send(failure_of(Readout.RACE, error))

    def stop_where_played(self) -> None:
        session, rival = self.session, self.handler.rival
        session.stop_where_played()
        if rival and isinstance(session, Exploration) and session.reached(rival) < session.position:
            session.go_to(session.reached(rival) - session.given)

    def return_to_shown(self) -> bool:
        """Give up the trials that were never played or shown. Returns whether there were any."""
        before = self.session.position
        self.session.stop_where_played(self._shown_position)
        return self.session.position != before

    def leave_a_draft(self, pulse: Pulse) -> None:
        """Of what was shown, when the learner can go no further."""
        if self._draft_owed and self.shown_settings == self.session.settings:
            self.return_to_shown()
            self._send_draft(pulse)

    def save(self) -> list[str]:
        """The last keys count if they take effect at once. If not, what was shown is saved."""

        def hurry(task: str, share_done: float | None) -> None:
            if self._channel.closing:
                raise Stopped

        session = self.session
        if self.request.outputs and not self.request.labelling:
            try:
                with listening(hurry):
                    session.catch_up()
            except Stopped:
                if self.shown_settings and self.shown_settings.seed == session.settings.seed:
                    session.configure(vars(self.shown_settings))
                self.return_to_shown()
        return save_requested(session, self.request, self.handler.written)
