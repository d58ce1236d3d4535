"""The worker's loop: obey every waiting command, send one snapshot, then use the idle time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tui_olg.base.errors import InputError
from tui_olg.base.progress import listening
from tui_olg.files.exports.writing import WrittenFiles
from tui_olg.study.opening.explorations import open_exploration
from tui_olg.study.opening.labellings import open_labelling, spares_predictions
from tui_olg.study.request import Request
from tui_olg.study.sessions.exploration import Exploration
from tui_olg.study.sessions.labelling import Labelling
from tui_olg.study.sessions.saving import save_requested
from tui_olg.study.settings import Settings
from tui_olg.worker.background import Background
from tui_olg.worker.channel import Channel, Pulse, Stopped
from tui_olg.worker.commands import Command, Do, GoTo, Open, Save, Step, Watch
from tui_olg.worker.handlers import handle
from tui_olg.worker.messages import Farewell, Notice
from tui_olg.worker.race import RaceScheduler
from tui_olg.worker.snapshots import SnapshotMaker

LAST_KEYS = 256  # a save plays up to this many trials that the screen never showed


class OpenGraph:
    """One opened graph, and what the screen has been shown of it."""

    def __init__(self, channel: Channel, session: Exploration | Labelling) -> None:
        self.session = session
        self.snapshots = SnapshotMaker(session)
        self.race = RaceScheduler(channel, session)
        self.written = WrittenFiles()
        self.shown_position = session.position
        channel.send(self.snapshots.scene())
        if not (session.waiting or session.position):
            channel.send(self.snapshots.outline(0))
        self.background = Background(channel, session.dataset.structure)

    def stop_playing(self, keep_shown: bool) -> None:
        self.session.stop_where_played(self.shown_position if keep_shown else 0)

    def save(self, request: Request) -> list[str]:
        session = self.session
        if session.position - session.reached(session.settings.learner) > LAST_KEYS:
            self.stop_playing(keep_shown=True)
        return save_requested(session, request, self.written)


class Engine:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._pulse = Pulse(channel, "trials")
        self._graph: OpenGraph | None = None
        self._request = Request()
        self._saved: list[str] = []
        self._watch = Watch()
        self._commands_done = 0
        self._stale = False
        self._inspection_stale = False
        self._race_stale = False
        self._shown_settings: Settings | None = None
        self._jumping = False  # whether trials are being played, which Do.STOP may end
        self._failure: str | None = None

    def serve(self) -> Farewell:
        commands = self._channel.commands
        while self._failure is None:
            if self._graph and commands.empty() and (chore := self._next_chore()):
                self._attempt(partial(chore, self._graph), publishing=self._stale)
            elif command := commands.get():
                self._obey(command)
            else:
                return self._leave()
        return Farewell(self._failure.splitlines(), 2)

    def _next_chore(self) -> Callable[[OpenGraph], None] | None:
        if self._stale:
            return self._publish
        if self._inspection_stale:
            return self._inspect
        return self._advance_race if self._race_stale else None

    def _attempt(
        self, work: Callable[[], object], stoppable: bool = True, publishing: bool = False
    ) -> None:
        """Do it with progress, and turn a refusal into a notice."""
        channel = self._channel

        def listen(task: str, share_done: float | None) -> None:
            skippable = self._jumping and not self._request.labelling
            if stoppable and (channel.closing or (channel.stop_requested and skippable)):
                raise Stopped
            self._pulse.beat(task, share_done)

        self._pulse = Pulse(channel, "trials")
        try:
            with self._pulse, listening(listen):
                if isinstance(said := work(), str):
                    channel.send(Notice(said))
        except Stopped:
            if self._graph:
                self._graph.stop_playing(keep_shown=channel.closing)
                self._stale = True
        except (InputError, MemoryError) as error:
            cause = str(error) or "there is not enough memory for that"
            self._recover(cause, publishing)
        self._jumping = False

    def _recover(self, cause: str, while_publishing: bool) -> None:
        """Settings that cannot be computed with give way to the last ones that could."""
        if self._graph is None:
            if not self._request.picking:
                self._failure = cause
        elif while_publishing:
            session, shown = self._graph.session, self._shown_settings
            if shown is None:
                self._failure = cause
            elif shown != session.settings:
                self._attempt(lambda: session.configure(vars(shown)))
                self._stale = shown == session.settings
        self._channel.send(Notice(cause, error=True))

    def _obey(self, command: Command) -> None:
        self._commands_done += command is not Do.REFRESH
        self._stale |= not isinstance(command, Watch)
        match command:
            case Watch():
                self._race_stale |= command.race and not self._watch.race
                self._inspection_stale |= command != self._watch
                self._watch = command
            case Do.STOP:
                self._channel.stop_requested = False
            case Open(request):
                self._attempt(lambda: self._open(request))
            case _ if graph := self._graph:
                self._jumping = isinstance(command, Step | GoTo)
                work = partial(handle, graph.session, command, graph.written)
                self._attempt(work, stoppable=not isinstance(command, Save))
        if isinstance(command, Save):
            self._channel.saves_waiting.get()

    def _open(self, request: Request) -> str | None:
        self._pulse.announce("reading")
        if self._graph:
            return self._switch(self._graph, request)
        self._request = request
        session = open_labelling(request) if request.labelling else open_exploration(request)
        if spares_predictions(request):
            self._request = replace(request, predictions=None)
        self._show(session)
        return None

    def _switch(self, old: OpenGraph, request: Request) -> str | None:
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
        self._graph = OpenGraph(self._channel, session)

    def _publish(self, graph: OpenGraph) -> None:
        self._stale = False
        session = graph.session
        largest = graph.background.largest_diagonal(session.setup.kernel)
        self._jumping = True
        session.catch_up()
        self._jumping = False
        snapshot = graph.snapshots.snapshot(self._commands_done, largest)
        if self._watch.following and snapshot.new_focus is not None:
            self._watch = self._watch._replace(vertex=snapshot.new_focus)
        self._shown_settings = session.settings
        # Where an inspection is slow, the step goes out without waiting for it.
        quick = session.setup.kernel.covariance.inverse.core.name == "dense"
        if quick:
            snapshot = replace(snapshot, inspection=graph.snapshots.inspection(self._watch))
        self._channel.send(snapshot)
        graph.snapshots.sent(snapshot)
        graph.shown_position = session.position
        self._inspection_stale = not quick
        self._race_stale = not self._request.labelling

    def _inspect(self, graph: OpenGraph) -> None:
        self._inspection_stale = False
        if inspection := graph.snapshots.inspection(self._watch):
            self._channel.send(inspection)

    def _advance_race(self, graph: OpenGraph) -> None:
        self._race_stale = False  # and stays so if a learner fails
        self._race_stale = graph.race.advance(self._watch.race, self._pulse)

    def _leave(self) -> Farewell:
        if self._graph is None:
            return Farewell([])
        try:
            return Farewell(self._saved + self._graph.save(self._request))
        except InputError as error:
            return Farewell([str(error)], 2)
