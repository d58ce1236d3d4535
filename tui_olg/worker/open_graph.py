"""One opened graph: what the screen has been shown of it, and what is left for idle time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tui_olg.files.exports.writing import in_any_of, spare_recordings
from tui_olg.graph.regions import LARGEST_DRAWN
from tui_olg.learning.groups import BY_REGION
from tui_olg.session.listed_trials import POLL_INTERVAL
from tui_olg.session.readouts import measures
from tui_olg.session.saving import save_recording, save_requested, transcript_of
from tui_olg.session.settings import Settings
from tui_olg.worker.background import Background, failure_of
from tui_olg.worker.channel import Channel, Stopped, reporting
from tui_olg.worker.commands import Refresh, Watch
from tui_olg.worker.handlers import Handler, LabellingHandler, LessonHandler, usual_learners
from tui_olg.worker.inspections import Explainer
from tui_olg.worker.snapshots import SnapshotMaker, assessment_of, race_of, scene_of
from tui_olg.worker.updates import (
    TRIALS_THREAD,
    Backup,
    LessonInfo,
    OutputsDue,
    Readout,
    Result,
    Snapshot,
    StatusLine,
)

IDLE_SLICE, LONGEST_SLICE, REPORT_INTERVAL = 0.15, 0.3, 0.2  # seconds
LONGEST_STRIDE = 256
BACKUP_SHARE = 0.05  # of the time, at most
Job = Callable[[], None]


class OpenGraph:
    """`jobs` are for idle time, each with the time when it is due. The earliest is done first."""

    def __init__(self, channel: Channel, handler: Handler) -> None:
        self.handler, self.session, self.request = handler, handler.session, handler.request
        self.watch = Watch()
        self.jobs: dict[Job, float] = {}
        self.shown_settings: Settings | None = None
        self._channel = channel
        self._regions_seed = self.session.settings.seed  # a new order of trials moves no region
        self._snapshots = SnapshotMaker(self.session)
        self._introduce(edited=False)

    def _introduce(self, edited: bool) -> None:
        """Tell the screen of the graph as it now is."""
        session = self.session
        self._dataset = session.dataset
        self._explainer = Explainer(session)
        self.background = Background(self._channel, session.dataset)
        self._channel.send(scene_of(session, edited))
        if not (edited or session.waiting or session.position):
            self._channel.send(self._snapshots.outline())

    def next_job(self) -> tuple[Job | None, float | None]:
        """Take the job that is due. If none is, give the seconds until one will be, if ever."""
        if not self.jobs:
            return None, None
        job = min(self.jobs, key=self.jobs.__getitem__)
        wait = self.jobs[job] - time.monotonic()
        if wait > 0:
            return None, wait
        del self.jobs[job]
        return job, None

    def look_at(self, watch: Watch) -> None:
        if watch != self.watch:
            self.watch = watch
            self.jobs[self._inspect] = 0
        self._measure_diagonal(in_use=False)
        if watch.groupings:
            self.background.group(watch.groupings, self._regions_seed)
        if watch.drawn_region:
            self.background.lay_out_region(watch.drawn_region, self._regions_seed)

    def _measure_diagonal(self, in_use: bool) -> None:
        if in_use or self.watch.diagonal:
            self.background.measure_diagonal(self.session.settings.kernel, in_use)

    def introduce_if_edited(self) -> None:
        """Tell the screen of a graph that has changed since it last heard."""

    def learn_queued_trials(self) -> None:
        """Have the learner predict and learn what the commands have queued. Esc can stop this."""

    def start_readouts(self) -> None:
        """Those that a snapshot may need. Started before the trials, they would slow them down."""
        self._measure_diagonal(in_use=False)

    def stop_where_played(self) -> None:
        """Esc has stopped a jump: stay at the last trial that every learner has played."""

    def publish(self, commands_done: int) -> None:
        now = self._snapshot()
        now.commands_done = commands_done
        if now.new_focus is not None and not self.watch.pinned:
            self.watch = replace(self.watch, vertex=now.new_focus)
        if self._explainer.is_quick(self.watch):
            now.inspection = self._explainer.inspect(self.watch)
            self.jobs.pop(self._inspect, None)
        else:  # the step goes out without waiting for it
            self.jobs[self._inspect] = 0
        self._channel.send(now)
        self._snapshots.sent(now)
        self.shown_settings = now.settings
        self._follow_up(now)

    def _snapshot(self) -> Snapshot:
        largest = self.background.largest_diagonal.get(self.session.settings.kernel)
        return self._snapshots.snapshot(largest)

    def _follow_up(self, sent: Snapshot) -> None:
        """Start on the readouts that come after it."""

    def return_to_shown(self) -> bool:
        """Undo a change whose snapshot could not be computed. Returns whether there was one."""
        assert self.shown_settings
        if self.shown_settings == self.session.settings:
            return False
        self.session.configure(vars(self.shown_settings))
        return self.shown_settings == self.session.settings

    def save(self) -> list[str]:
        """Write what --record and --predictions ask for."""
        return save_requested(self.session, self.request, self.handler.written)

    def save_work(self, own_file: bool = False) -> list[str]:
        """Write anything else that the user has typed."""
        return []

    def notes(self) -> dict[int, str]:
        """By trial, also those ahead."""
        session = self.session
        ahead = {session.trial_at(at): work.note for at, work in session.steps.typed.items()}
        return {trial: note for trial, note in {**session.notes(), **ahead}.items() if note}

    def leave_a_backup(self) -> None:
        """The learner has crashed: send the screen a recording of what it was shown."""

    def _inspect(self) -> None:
        with self._idly(self._inspect, Readout.INSPECTION, "inspecting"):
            if inspection := self._explainer.inspect(self.watch):
                self._channel.send(Result(Readout.INSPECTION, inspection))

    @contextmanager
    def _idly(
        self, job: Job, readout: Readout, task: str, patience: float = LONGEST_SLICE
    ) -> Iterator[None]:
        """If the job keeps a command waiting for longer than `patience`, it is put off."""
        channel, deadline = self._channel, time.monotonic() + patience

        def is_in_the_way() -> bool:
            return time.monotonic() >= deadline and not channel.commands.empty()

        try:
            with reporting(channel, TRIALS_THREAD, is_in_the_way, task):
                yield
        except Stopped:
            self.jobs[job] = time.monotonic()
        except Exception as error:
            channel.send(failure_of(readout, error))


class OpenLabelling(OpenGraph):
    """It measures no distances, so that the first question comes sooner."""

    handler: LabellingHandler

    def _follow_up(self, sent: Snapshot) -> None:
        self.background.lay_out()
        self.jobs[self._assess] = time.monotonic()

    def _assess(self) -> None:
        """Any command interrupts it, so that it never delays the next question."""
        with self._idly(self._assess, Readout.ASSESSMENT, "calibrating", patience=0):
            if self.session.position:
                self._channel.send(Result(Readout.ASSESSMENT, assessment_of(self.handler.session)))


class OpenLesson(OpenGraph):
    handler: LessonHandler

    def __init__(self, channel: Channel, handler: LessonHandler) -> None:
        super().__init__(channel, handler)
        self._lesson = lesson = handler.session
        self._shown_position, self._shown_steps = lesson.position, len(lesson.steps)
        self._shown_edits = lesson.edits
        self._was_at_risk = False
        self._upcoming: int | None = None  # to be inspected ahead of its trial
        self._stride = 1
        self._next_backup = self._next_report = 0.0
        self._rows_backed_up = 0  # of a log
        if len(lesson.graph) > LARGEST_DRAWN and lesson.log is None:
            self.background.group((BY_REGION,), self._regions_seed)  # ahead of the first trial
        self.background.measure_distances()
        if lesson.plan.live:
            lesson.go_to_end()
            self.jobs[self._read_more] = 0

    def look_at(self, watch: Watch) -> None:
        if watch.race and not self.watch.race:
            self.jobs[self._race] = time.monotonic()
        if watch.inspector and not self.watch.inspector:
            self.jobs[self._look_ahead] = time.monotonic()
        super().look_at(watch)

    def introduce_if_edited(self) -> None:
        if self.session.dataset is not self._dataset:
            self.background.abandon()
            self._introduce(edited=True)

    def start_readouts(self) -> None:
        self.background.measure_distances()
        self._measure_diagonal(in_use=measures.uses_kernel_options(self.session))

    def learn_queued_trials(self) -> None:
        self.session.catch_up()
        if rival := self.session.rival:
            self.session.loop_at(rival, self.session.position)
        if before := self._lesson.before_edits():
            before.catch_up()

    def stop_where_played(self) -> None:
        lesson = self._lesson
        lesson.stop_where_played()
        rival, before = lesson.rival, lesson.before_edits()
        reached = [lesson.reached(rival)] if rival else []
        reached += [before.reached(before.settings.learner)] if before else []
        lesson.go_to(min([lesson.position, *reached]) - lesson.given)
        lesson.keep_only(self._shown_steps)

    def _snapshot(self) -> Snapshot:
        now, before = super()._snapshot(), self._lesson.before_edits()
        now.lesson = LessonInfo(
            file=self._file,
            unsaved=self._is_at_risk,
            edits=self._lesson.edits,
            mistakes_before=before.mistakes() if before else None,
            view=self.handler.view,
            noted=(*now.notes, *self._lesson.notes_ahead()),
        )
        return now

    def _follow_up(self, sent: Snapshot) -> None:
        lesson, self.handler.view = self._lesson, None
        self._shown_position, self._shown_steps = lesson.position, len(lesson.steps)
        self._shown_edits = lesson.edits
        if self._is_at_risk or self.request.record in self.request.outputs:
            self.jobs[self._send_backup] = self._next_backup
        elif self._was_at_risk:
            self.jobs.pop(self._send_backup, None)
            self._channel.send(OutputsDue(self.request.outputs))
        self._was_at_risk = self._is_at_risk
        self._upcoming = sent.next_trial.vertex if sent.next_trial else None
        self.jobs[self._look_ahead] = time.monotonic()
        self.jobs[self._race] = time.monotonic()
        if search := self._snapshots.guarantee_search():
            self.background.find_guarantee(search)
        self.background.measure_share(lesson)
        if not lesson.trial_count:
            self.background.give_verdict(lesson)
        if before := lesson.before_edits():
            self.background.compare(before, lesson)

    def return_to_shown(self) -> bool:
        lesson = self._lesson
        if self.shown_settings != lesson.settings:
            return super().return_to_shown()
        if lesson.edits != self._shown_edits:
            lesson.use_edits(self._shown_edits)
            return True
        rival, lesson.rival = lesson.rival, None
        return self._drop_unshown_trials() or rival is not None

    def _drop_unshown_trials(self) -> bool:
        """Give up the trials that were never played or shown. Returns whether there were any."""
        before = self._lesson.position
        self._lesson.stop_where_played(self._shown_position)
        self._lesson.keep_only(self._shown_steps)
        return self._lesson.position != before

    # Jobs for idle time.

    def _look_ahead(self) -> None:
        with self._idly(self._look_ahead, Readout.INSPECTION, "inspecting"):
            if self._upcoming is not None and self.watch.inspector:
                self._explainer.look_ahead(self._upcoming)

    def _race(self) -> None:
        """Play a few trials for the learner that is furthest behind. The bound may need MNI."""
        session, started = self.session, time.monotonic()
        racing = [*usual_learners(session), session.settings.learner] if self.watch.race else []
        with self._idly(self._race, Readout.RACE, "racing"):
            needs_mni = measures.compares_with_interpolant(session)
            needs_mni = needs_mni and not measures.why_no_bound(session)
            wanted = [*racing, "mni"] if needs_mni else racing
            if behind := [name for name in wanted if session.reached(name) < session.position]:
                learner = min(behind, key=session.reached)
                # The stride adapts to take about one slice, so that no key waits longer.
                stride, self._stride = self._stride, max(1, self._stride * 3 // 4)
                reached = min(session.position, session.reached(learner) + stride)
                session.loop_at(learner, reached)
                if time.monotonic() - started < IDLE_SLICE:
                    self._stride = min(LONGEST_STRIDE, 2 * stride)
                if needs_mni and (learner, reached) == ("mni", session.position):
                    self._channel.commands.put(Refresh())
                self.jobs[self._race] = time.monotonic()
            if racing and (not behind or time.monotonic() > self._next_report):
                self._next_report = time.monotonic() + REPORT_INTERVAL
                self._channel.send(Result(Readout.RACE, race_of(session, racing)))

    def _read_more(self) -> None:
        """Read a followed log's new rows. If there are none, the screen is sent nothing."""
        lesson, live = self._lesson, self._lesson.plan.live
        assert live is not None
        before = live.status, len(lesson.listed or ())
        try:
            if live.tail and (notes := lesson.read_more()):
                text = f"{live.status} · {notes[-1]}"  # it takes the place of the log's status
                self._channel.send(StatusLine(text, level=notes[-1].level))
        finally:
            if live.tail:
                self.jobs[self._read_more] = time.monotonic() + POLL_INTERVAL
            if before != (live.status, len(lesson.listed or ())):
                self._channel.commands.put(Refresh())

    def _send_backup(self) -> None:
        started, path = time.thread_time(), self.request.record
        force = bool(path and (self.request.force or path in self.handler.written))
        path = path or spare_recordings(self._dataset.name)[0]
        transcript, rows_kept = transcript_of(self._lesson, path, play=False), self._rows_backed_up
        if (log := transcript.log) is not None:
            transcript = replace(transcript, log=log.only(slice(rows_kept, None)))
            self._rows_backed_up = len(log)
        self._channel.send(Backup(path, transcript, rows_kept, force))
        self._next_backup = time.monotonic() + (time.thread_time() - started) / BACKUP_SHARE

    # Saving.

    @property
    def _is_at_risk(self) -> bool:
        """Whether there is unsaved work that no --record will save."""
        return self._lesson.unsaved and not self.request.record

    @property
    def _file(self) -> Path:
        """Where to save the lesson: its own file, unless someone else has changed that."""
        home = self.handler.home
        own = home if home and home in self.handler.written else None
        return self.request.record or own or spare_recordings(self._dataset.name)[0]

    def leave_a_backup(self) -> None:
        is_due = self._send_backup in self.jobs and self.shown_settings == self.session.settings
        if self._is_at_risk or is_due:
            self._drop_unshown_trials()
            self._send_backup()

    def save(self) -> list[str]:
        """If the last keys' trials cannot be played at once, save what was last shown instead."""
        session, shown = self.session, self.shown_settings
        try:
            if self.request.outputs or self._is_at_risk:
                with reporting(self._channel, TRIALS_THREAD, lambda: self._channel.closing):
                    session.catch_up()
        except Stopped:
            if shown and shown.seed == session.settings.seed:
                session.configure(vars(shown))
            self._drop_unshown_trials()
        return super().save()

    def save_work(self, own_file: bool = False) -> list[str]:
        """Unsaved work goes to its own file, or else to a new one wherever there is room."""
        lesson, written, record = self._lesson, self.handler.written, self.request.record
        # Followed rows may have come from a pipe, which cannot be read again.
        has_unsaved_rows = lesson.plan.live and record and record not in written
        if self.handler.drops_work or not (lesson.unsaved or has_unsaved_rows):
            return []

        def save(path: Path) -> str:
            return save_recording(lesson, path, force=path in written)

        return [in_any_of([self._file] if own_file else spare_recordings(self._dataset.name), save)]
