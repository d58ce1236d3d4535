"""One opened graph: what the screen has been shown of it, and what is left for idle time."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from tui_olg.base.progress import listening
from tui_olg.session.base import Session
from tui_olg.session.labelling import Labelling
from tui_olg.session.lesson import Lesson
from tui_olg.session.listed_trials import POLL_INTERVAL
from tui_olg.session.readouts import measures
from tui_olg.session.request import Request
from tui_olg.session.saving import recording_of, save_recording, save_requested, spare_path
from tui_olg.session.settings import Settings
from tui_olg.worker.background import Background, failure_of
from tui_olg.worker.channel import Channel, Reporter, Stopped, interruptible
from tui_olg.worker.commands import Do, Watch
from tui_olg.worker.handlers import Handler, usual_learners
from tui_olg.worker.inspections import Explainer
from tui_olg.worker.mode import Mode
from tui_olg.worker.snapshots import SnapshotMaker, assessment_of, race_of
from tui_olg.worker.updates import Backup, LessonInfo, Notice, OutputsDue, Readout

IDLE_SLICE = 0.15
REPORT_INTERVAL = 0.2
LONGEST_STRIDE = 256
BACKUP_SHARE = 0.05  # of the time, at most
DISTANCES = (Readout.LAYOUT, Readout.DIAMETER, Readout.ECCENTRICITIES)


class RaceScheduler:
    def __init__(self, channel: Channel, session: Session) -> None:
        self._channel = channel
        self._session = session
        self._stride = 1
        self._next_report = 0.0

    def advance(self, race_shown: bool, reporter: Reporter) -> bool:
        """Play a few trials for the learner that is furthest behind. Returns whether any was."""
        session = self._session
        rivals = usual_learners(session)
        racing = list(dict.fromkeys([*rivals, session.settings.learner])) if race_shown else []
        for_bound = measures.compares_with_interpolant(session) and not measures.why_no_bound(
            session
        )
        wanted = [*racing, "mni"] if for_bound else racing
        behind = [name for name in wanted if session.reached(name) < session.position]
        if behind:
            learner = min(behind, key=session.reached)
            self._take_stride(learner, reporter)
            if for_bound and learner == "mni" and session.reached(learner) == session.position:
                self._channel.commands.put(Do.REFRESH)
        if racing and (not behind or time.monotonic() > self._next_report):
            self._next_report = time.monotonic() + REPORT_INTERVAL
            self._channel.send(race_of(session, racing))
        return bool(behind)

    def _take_stride(self, learner: str, reporter: Reporter) -> None:
        """The stride adapts to take about one idle slice, so that no key waits longer."""
        session, started = self._session, time.monotonic()
        with interruptible(self._channel, reporter, f"racing {learner}"):
            session.follow(learner, min(session.position, session.reached(learner) + self._stride))
        quick = time.monotonic() - started < IDLE_SLICE
        self._stride = (
            min(LONGEST_STRIDE, self._stride * 2) if quick else max(1, self._stride * 3 // 4)
        )


class OpenGraph:
    """`request` names the files that are to be written for it."""

    def __init__(self, channel: Channel, handler: Handler, request: Request) -> None:
        self.session = session = handler.session
        self.lesson = session if isinstance(session, Lesson) else None
        self.request = request
        self.mode = Mode.of(request)
        self.handler = handler
        self.watch = Watch()
        self.shown_settings: Settings | None = None
        self.shown_edits = session.dataset.edits
        self._shown_position, self._shown_steps = session.position, len(session.steps)
        self._channel = channel
        self._snapshots = SnapshotMaker(session)
        self._race = RaceScheduler(channel, session)
        self._inspection_due = self._race_due = self._backup_due = False
        self._assessment_due = self._was_unsaved = False
        self._upcoming: int | None = None  # to be inspected ahead of its trial
        self._next_backup = self._next_reading = 0.0
        self._live = self.lesson.plan.live if self.lesson else None
        self._introduce(edited=False)
        if self.lesson and self._live:
            self.lesson.finish()

    def _introduce(self, edited: bool) -> None:
        """Tell the screen of the graph as it now is, and start on its readouts."""
        session = self.session
        self._dataset = session.dataset
        self._explainer = Explainer(session)
        self.background = Background(self._channel, session.dataset)
        self._channel.send(replace(self._snapshots.scene(self.mode), edited=edited))
        if not (edited or session.waiting or session.position):
            self._channel.send(self._snapshots.outline(0))
        if self.mode.knows_truth:  # a labelling skips these, so that its first question is sooner
            self.background.compute(*DISTANCES)

    def look_at(self, watch: Watch) -> None:
        self._race_due |= watch.race and not self.watch.race
        self._inspection_due |= watch != self.watch
        self.watch = watch
        if watch.diagonal:
            self.background.measure_diagonal(self.session.settings.kernel, in_use=False)

    def prepare(self) -> None:
        """What a snapshot needs besides the trials. Only a kernel learner waits for a factor."""
        if self.session.dataset is not self._dataset:
            self.background.abandon()
            self._introduce(edited=True)
        in_use = measures.uses_kernel_options(self.session) and self.mode.waits_for_kernel
        if in_use or self.watch.diagonal:
            self.background.measure_diagonal(self.session.settings.kernel, in_use)

    def catch_up(self) -> None:
        self.session.catch_up()
        if rival := self.session.rival:
            self.session.follow(rival, self.session.position)
        if self.lesson and (before := self.lesson.before_edits()):
            before.catch_up()

    def publish(self, commands_done: int) -> None:
        session = self.session
        largest = self.background.largest_diagonal(session.settings.kernel)
        snapshot = self._snapshots.snapshot(commands_done, largest, session.rival)
        before = self.lesson.before_edits() if self.lesson else None
        if self.lesson:
            mistakes = before.mistakes() if before else None
            info = LessonInfo(
                self._file, self._is_at_risk, self.lesson.edits, mistakes, self.handler.view
            )
            snapshot = replace(snapshot, lesson=info)
        if self.watch.following and snapshot.new_focus is not None:
            self.watch = self.watch._replace(vertex=snapshot.new_focus)
        # Where an inspection is slow, the step goes out without waiting for it.
        self._inspection_due = not self._explainer.is_quick(self.watch)
        if not self._inspection_due:
            snapshot = replace(snapshot, inspection=self._explainer.inspect(self.watch))
        self._channel.send(snapshot)
        self._snapshots.sent(snapshot)
        self._shown_position, self.shown_settings = session.position, session.settings
        self._shown_steps, self.shown_edits = len(session.steps), session.dataset.edits
        self.handler.view = None
        self._backup_due = self._is_at_risk or self.request.record in self.request.outputs
        if self._was_unsaved and not self._backup_due:
            self._channel.send(OutputsDue(self.request.outputs))
        self._was_unsaved = self._is_at_risk
        if self.mode.knows_truth:
            self._race_due = True
            self._upcoming = snapshot.prompt.vertex if snapshot.prompt else None
            self.background.measure_share(session)
            if before:
                self.background.compare(before, session)
        else:
            self._assessment_due = session.position > 0
            self.background.compute(Readout.LAYOUT)

    @property
    def _is_at_risk(self) -> bool:
        """Whether there is unsaved work that no --record will save."""
        return bool(self.lesson and self.lesson.unsaved and not self.request.record)

    @property
    def _file(self) -> Path:
        """Where to save the lesson: its own file, unless someone else has changed that."""
        home = self.handler.home
        own = home if home and home in self.handler.written else None
        return self.request.record or own or spare_path(self.session.dataset.name)

    def idle_job(self) -> Callable[[Reporter], None] | None:
        """The most pressing use of idle time."""
        for due, job in self._timed_jobs():
            if due <= time.monotonic():
                return job
        if self._inspection_due or (self._upcoming is not None and self.watch.inspector):
            return self._inspect
        if self._assessment_due:
            return self._assess
        return self._advance_race if self._race_due else None

    def _timed_jobs(self) -> Iterator[tuple[float, Callable[[Reporter], None]]]:
        if self._backup_due:
            yield self._next_backup, self._send_backup
        if self._live and self._live.tail:
            yield self._next_reading, self._read_more

    @property
    def until_next_job(self) -> float | None:
        """In seconds, if any is waiting for its time."""
        return min(
            (max(0.0, due - time.monotonic()) for due, _ in self._timed_jobs()), default=None
        )

    def _read_more(self, _: Reporter) -> None:
        """The screen hears nothing unless something has come."""
        assert self.lesson and self._live
        before = self._live.status, len(self.lesson.listed or ())
        try:
            if notes := self.lesson.read_more():
                text = f"{self._live.status} · {notes[-1]}"  # since it covers the status
                self._channel.send(Notice(text, level=notes[-1].level))
        finally:
            self._next_reading = time.monotonic() + POLL_INTERVAL
            if before != (self._live.status, len(self.lesson.listed or ())):
                self._channel.commands.put(Do.REFRESH)

    def _send_backup(self, _: Reporter) -> None:
        self._backup_due = False
        assert self.lesson is not None
        started, path = time.thread_time(), self.request.record
        force = bool(path and (self.request.force or path in self.handler.written))
        path = path or spare_path(self.session.dataset.name)
        self._channel.send(Backup(path, *recording_of(self.lesson, path, play=False), force))
        self._next_backup = time.monotonic() + (time.thread_time() - started) / BACKUP_SHARE

    def _inspect(self, reporter: Reporter) -> None:
        """The selected vertex first, and then the next trial's."""
        try:
            with interruptible(self._channel, reporter, "inspecting"):
                if self._inspection_due:
                    if inspection := self._explainer.inspect(self.watch):
                        self._channel.send(inspection)
                    self._inspection_due = False
                elif self._upcoming is not None:
                    self._explainer.look_ahead(self._upcoming)
                    self._upcoming = None
        except Exception as error:
            self._inspection_due, self._upcoming = False, None
            self._channel.send(failure_of(Readout.INSPECTION, error))

    def _assess(self, reporter: Reporter) -> None:
        """Any command interrupts it, so that it never delays the next question."""
        assert isinstance(self.session, Labelling)
        try:
            with interruptible(self._channel, reporter, "calibrating", patience=0):
                self._channel.send(assessment_of(self.session))
                self._assessment_due = False
        except Exception as error:
            self._assessment_due = False
            self._channel.send(failure_of(Readout.ASSESSMENT, error))

    def _advance_race(self, reporter: Reporter) -> None:
        self._race_due = False
        try:
            self._race_due = self._race.advance(self.watch.race, reporter)
        except Exception as error:
            self._channel.send(failure_of(Readout.RACE, error))

    def stop_where_played(self) -> None:
        if lesson := self.lesson:
            lesson.stop_where_played()
            rival, before = lesson.rival, lesson.before_edits()
            reached = [lesson.reached(rival)] if rival else []
            reached += [before.reached(before.settings.learner)] if before else []
            lesson.go_to(min([lesson.position, *reached]) - lesson.given)
            lesson.keep_only(self._shown_steps)

    def return_to_shown(self) -> bool:
        """Give up the trials that were never played or shown. Returns whether there were any."""
        before = self.session.position
        if self.lesson:
            self.lesson.stop_where_played(self._shown_position)
            self.lesson.keep_only(self._shown_steps)
        return self.session.position != before

    def leave_a_backup(self, reporter: Reporter) -> None:
        """Of what was shown, when the learner can go no further."""
        if self._is_at_risk or (self._backup_due and self.shown_settings == self.session.settings):
            self.return_to_shown()
            self._send_backup(reporter)

    def save(self) -> list[str]:
        """The last keys count if they take effect at once. If not, what was shown is saved."""

        def hurry(task: str, share_done: float | None) -> None:
            if self._channel.closing:
                raise Stopped

        session = self.session
        if (self.request.outputs or self._is_at_risk) and self.mode.plays_ahead:
            try:
                with listening(hurry):
                    session.catch_up()
            except Stopped:
                if self.shown_settings and self.shown_settings.seed == session.settings.seed:
                    session.configure(vars(self.shown_settings))
                self.return_to_shown()
        return save_requested(session, self.request, self.handler.written)

    def save_work(self) -> list[str]:
        """Unsaved work goes to a file, unless the user has said to drop it."""
        if not (self.lesson and self.lesson.unsaved) or self.handler.closing is Do.DISCARD:
            return []
        path = self._file if self.handler.closing is Do.KEEP else spare_path(self._dataset.name)
        return [save_recording(self.lesson, path, force=path in self.handler.written)]
