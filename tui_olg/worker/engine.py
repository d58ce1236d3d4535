"""The worker's loop: obey every waiting command, send one snapshot, then use the idle time."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from tui_olg.base.errors import InputError
from tui_olg.base.progress import listening
from tui_olg.learning.learners import PAPERS_LEARNERS
from tui_olg.study.opening.explorations import open_exploration
from tui_olg.study.opening.labellings import open_labelling, spares_predictions
from tui_olg.study.readouts import measures
from tui_olg.study.request import Request
from tui_olg.study.sessions.exploration import Exploration
from tui_olg.study.sessions.labelling import Labelling
from tui_olg.study.sessions.saving import save_requested
from tui_olg.study.sessions.session import Session
from tui_olg.study.settings import Settings
from tui_olg.worker.background import Background
from tui_olg.worker.channel import Channel, Pulse, Stopped
from tui_olg.worker.commands import commands_for
from tui_olg.worker.messages import Command, Farewell, Notice, Watch
from tui_olg.worker.snapshots import Photographer

IDLE_SLICE, LONGEST_SLICE = 0.15, 0.3
RACE_REPORT_INTERVAL = 0.2
LONGEST_STRIDE = 256
LAST_KEYS = 256  # a save plays up to this many trials that the screen never showed


class Stage:
    """One opened graph, and what the screen has been shown of it."""

    def __init__(self, channel: Channel, session: Exploration | Labelling) -> None:
        self.session = session
        self.camera = Photographer(session)
        self.commands = commands_for(session)
        self.shown_position = session.position
        self.shown_focus: tuple[int | None, int] | None = None
        channel.send(self.camera.scene())
        if not (session.waiting or session.position):
            channel.send(self.camera.outline(0))
        self.background = Background(channel, session.dataset.structure)

    def stop_playing(self, keep_shown: bool) -> None:
        self.session.stop_where_played(self.shown_position if keep_shown else 0)

    def save(self, request: Request) -> list[str]:
        session = self.session
        if session.position - session.reached(session.settings.learner) > LAST_KEYS:
            self.stop_playing(keep_shown=True)
        return save_requested(session, request, self.commands.written)


class Engine:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._pulse = Pulse(channel, "trials")
        self._stage: Stage | None = None
        self._request = Request()
        self._saved: list[str] = []
        self._watch = Watch()
        self._commands_done = 0
        self._stale = False
        self._inspection_stale = False
        self._race_stale = False
        self._shown_settings: Settings | None = None
        self._stride = 1
        self._next_race_report = 0.0
        self._failure: str | None = None

    def serve(self) -> Farewell:
        commands = self._channel.commands
        while self._failure is None:
            if commands.empty() and (chore := self._next_chore()):
                self._attempt(chore)
            elif command := commands.get():
                self._obey(command)
            else:
                return self._leave()
        return Farewell(self._failure.splitlines(), 2)

    def _next_chore(self) -> Callable[[], None] | None:
        if self._stage is None:
            return None
        if self._stale:
            return self._publish
        if self._inspection_stale:
            return self._inspect
        return self._advance_rivals if self._race_stale else None

    def _attempt(self, work: Callable[[], object], stoppable: bool = True) -> None:
        """Do it with progress, and turn a refusal into a notice."""
        channel = self._channel

        def listen(task: str, share_done: float | None) -> None:
            skippable = task.startswith("playing") and not self._request.labelling
            if stoppable and (channel.closing or (channel.stop_requested and skippable)):
                raise Stopped
            self._pulse.beat(task, share_done)

        self._pulse = Pulse(channel, "trials")
        try:
            with self._pulse, listening(listen):
                if isinstance(said := work(), str):
                    channel.send(Notice(said))
        except Stopped:
            if self._stage:
                self._stage.stop_playing(keep_shown=channel.closing)
                self._stale = True
        except (InputError, MemoryError) as error:
            cause = str(error) or "there is not enough memory for that"
            self._recover(cause, while_publishing=work == self._publish)

    def _recover(self, cause: str, while_publishing: bool) -> None:
        """Settings that cannot be computed with give way to the last ones that could."""
        if self._stage is None:
            if not self._request.picking:
                self._failure = cause
        elif while_publishing:
            session, shown = self._stage.session, self._shown_settings
            if shown is None:
                self._failure = cause
            elif shown != session.settings:
                self._attempt(lambda: session.configure(vars(shown)))
                self._stale = shown == session.settings
        self._channel.send(Notice(cause, error=True))

    def _obey(self, command: Command) -> None:
        if command.name != "refresh":
            self._commands_done += 1
        if command.name == "watch":
            (watch,) = command.arguments
            self._race_stale |= watch.race and not self._watch.race
            self._inspection_stale |= watch != self._watch
            self._watch = watch
            return
        if command.name == "stop":
            self._channel.stop_requested = False
        saving = command.name.startswith("save")
        if command.name == "open":
            self._attempt(lambda: self._open(*command.arguments))
        elif self._stage and command.name != "refresh":
            handler = getattr(self._stage.commands, command.name)
            self._attempt(lambda: handler(*command.arguments), stoppable=not saving)
        if saving:
            self._channel.saves_waiting.get()
        self._stale = True

    def _open(self, request: Request) -> str | None:
        self._pulse.announce("reading")
        if self._stage:
            return self._switch(self._stage, request)
        self._request = request
        session = open_labelling(request) if request.labelling else open_exploration(request)
        if spares_predictions(request):
            self._request = replace(request, predictions=None)
        self._show(session)
        return None

    def _switch(self, old: Stage, request: Request) -> str | None:
        """--record and --predictions are about the first graph, so they are saved as it goes."""
        session = open_exploration(request)
        try:
            saved = old.save(self._request)
        except InputError as error:
            raise InputError(f"{old.session.dataset.name} stays open: {error}") from None
        saved = [f"{old.session.dataset.name}: {line}" for line in saved]
        self._saved += saved
        self._request = replace(request, record=None, predictions=None)
        old.background.abandon()
        self._show(session)
        return "; ".join(saved) or None

    def _show(self, session: Exploration | Labelling) -> None:
        self._channel.saves_at_exit = bool(self._request.outputs)
        self._stage = Stage(self._channel, session)

    def _publish(self) -> None:
        stage = self._stage
        assert stage is not None
        self._stale = False
        session = stage.session
        largest = stage.background.largest_diagonal(session.setup.kernel)
        snapshot = stage.camera.snapshot(self._commands_done, largest)
        focus = snapshot.focus, snapshot.trial
        if self._watch.following and focus != stage.shown_focus and snapshot.focus is not None:
            self._watch = self._watch._replace(vertex=snapshot.focus)
        stage.shown_focus = focus
        self._shown_settings = session.settings
        # Where an inspection is slow, the step goes out without waiting for it.
        quick = session.setup.kernel.covariance.inverse.core.name == "dense"
        if quick:
            snapshot = replace(snapshot, inspection=stage.camera.inspection(self._watch))
        self._channel.send(snapshot)
        stage.camera.sent(snapshot)
        stage.shown_position = session.position
        self._inspection_stale = not quick
        self._race_stale = not self._request.labelling

    def _inspect(self) -> None:
        assert self._stage is not None
        self._inspection_stale = False
        if inspection := self._stage.camera.inspection(self._watch):
            self._channel.send(inspection)

    def _advance_rivals(self) -> None:
        """Play a few trials for a learner that the race or the bound's curve is waiting for."""
        assert self._stage is not None
        self._race_stale = False
        session = self._stage.session
        racing = _racers(session) if self._watch.race else []
        for_bound = _bound_needs_mni(session)
        wanted = [*racing, "mni"] if for_bound else racing
        behind = [name for name in wanted if session.reached(name) < session.position]
        if behind:
            learner = min(behind, key=session.reached)
            self._take_stride(session, learner)
            self._race_stale = True
            caught_up = session.reached(learner) == session.position
            self._stale = for_bound and learner == "mni" and caught_up
        if racing and (not behind or time.monotonic() > self._next_race_report):
            self._next_race_report = time.monotonic() + RACE_REPORT_INTERVAL
            self._channel.send(self._stage.camera.race(racing))

    def _take_stride(self, session: Session, learner: str) -> None:
        """The stride adapts to take about one idle slice, so that no key waits longer."""
        started = time.monotonic()

        def give_way(task: str, share_done: float | None) -> None:
            """A single trial can take seconds, as in a long C-Proj cycle."""
            if time.monotonic() - started > LONGEST_SLICE and not self._channel.commands.empty():
                raise Stopped
            self._pulse.beat(f"racing {learner}", None)

        with listening(give_way), suppress(Stopped):
            session.follow(learner, min(session.position, session.reached(learner) + self._stride))
        if time.monotonic() - started < IDLE_SLICE:
            self._stride = min(LONGEST_STRIDE, self._stride * 2)
        else:
            self._stride = max(1, self._stride * 3 // 4)

    def _leave(self) -> Farewell:
        if self._stage is None:
            return Farewell([])
        try:
            return Farewell(self._saved + self._stage.save(self._request))
        except InputError as error:
            return Farewell([str(error)], 2)


def _racers(session: Session) -> list[str]:
    return list(dict.fromkeys([*PAPERS_LEARNERS, session.settings.learner]))


def _bound_needs_mni(session: Session) -> bool:
    return measures.compares_with_interpolant(session) and not measures.why_no_bound(session)
