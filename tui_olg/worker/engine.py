"""The worker's loop: obey every waiting command, send one snapshot, then use the idle time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from queue import Empty

from tui_olg.base.errors import InputError, LearnerError
from tui_olg.base.progress import listening
from tui_olg.files.choices import asked_through
from tui_olg.session.opening import open_exploration, open_labelling, spares_predictions
from tui_olg.session.request import Request
from tui_olg.worker.channel import Channel, Reporter, Stopped
from tui_olg.worker.commands import JUMPS, Choose, Command, Do, Open, Save, Watch
from tui_olg.worker.handlers import Handler
from tui_olg.worker.open_graph import OpenGraph
from tui_olg.worker.updates import REFUSED, TRIALS_THREAD, Exit, Message, Notice, OutputsDue

Work = Callable[[Reporter], str | Message | None]


class Engine:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._graph: OpenGraph | None = None
        self._saved: list[str] = []
        self._commands_done = 0
        self._stale = False
        self._jumping = False  # whether trials are being played, which Do.STOP may end
        self._failure: str | None = None

    def serve(self) -> Exit:
        commands = self._channel.commands
        while self._failure is None:
            graph = self._graph if commands.empty() else None
            if graph and self._stale:
                self._publish(graph)
            elif graph and (idle_job := graph.idle_job()):
                self._attempt(idle_job)
            else:
                try:
                    command = commands.get(timeout=graph.until_next_job if graph else None)
                except Empty:
                    continue
                if command is None:
                    return self._leave()
                self._obey(command)
        ending = Exit(self._failure.splitlines(), REFUSED)
        if self._graph:
            self._attempt(self._graph.leave_a_backup)
        return ending

    def _attempt(self, work: Work, stoppable: bool = True) -> str | None:
        """Do it with progress. A refusal becomes a notice, and is returned."""
        channel = self._channel

        def listen(task: str, share_done: float | None) -> None:
            if stoppable and (channel.closing or (channel.stop_requested and self._jumping)):
                raise Stopped
            reporter.beat(task, share_done)

        try:
            with Reporter(channel, TRIALS_THREAD) as reporter, listening(listen):
                if reply := work(reporter):
                    channel.send(Notice(reply) if isinstance(reply, str) else reply)
        except Stopped:
            if self._graph and not channel.closing:
                self._graph.stop_where_played()
            self._stale = True
        except LearnerError as error:
            self._failure = str(error)
            return self._failure
        except (InputError, MemoryError) as error:
            cause = str(error) or "there is not enough memory for that"
            channel.send(Notice(cause, error=True))
            return cause
        finally:
            self._jumping = False
        return None

    def _publish(self, graph: OpenGraph) -> None:
        def work(_: Reporter) -> None:
            graph.prepare()
            self._jumping = graph.mode.plays_ahead
            graph.catch_up()
            self._jumping = False
            graph.publish(self._commands_done)

        self._stale = False
        if (cause := self._attempt(work)) and not self._failure:
            self._retreat(graph, cause)

    def _retreat(self, graph: OpenGraph, cause: str) -> None:
        """Go back to the last settings and trials that could be computed."""
        session, shown = graph.session, graph.shown_settings
        if shown is None:
            self._failure = cause
        elif shown != session.settings:
            self._attempt(lambda _: session.configure(vars(shown)))
            self._stale = shown == session.settings
        elif (lesson := graph.lesson) and lesson.edits != graph.shown_edits:
            self._attempt(lambda _: lesson.use_edits(graph.shown_edits))
            self._stale = lesson.edits == graph.shown_edits
        elif graph.return_to_shown() or session.rival:
            session.rival = None
            self._stale = True

    def _obey(self, command: Command) -> None:
        self._commands_done += command is not Do.REFRESH
        self._stale |= not isinstance(command, Watch)
        graph = self._graph
        match command:
            case Do.STOP:
                self._channel.stop_requested = False
            case Choose():
                pass  # the channel has handed it to the reader
            case Open(request):
                cause = self._attempt(partial(self._open, request))
                if cause and graph is None and not request.picking:
                    self._failure = cause
                if graph:  # which may have stayed open
                    graph.handler.closing = None
            case Watch() if graph:
                graph.look_at(command)
            case _ if graph:
                self._jumping = isinstance(command, JUMPS)
                stoppable = not isinstance(command, Save)
                self._attempt(lambda _: graph.handler.handle(command), stoppable)
        if isinstance(command, Save):
            self._channel.saves_waiting.get()

    def _open(self, request: Request, reporter: Reporter) -> str | None:
        """--record and --predictions are about the first graph, so they are saved as it goes."""
        reporter.announce("reading")
        with asked_through(self._channel.ask):
            session = open_labelling(request) if request.labelling else open_exploration(request)
        handler = Handler(session, request)
        handler.follow_notes()
        saved = []
        if old := self._graph:
            name = old.session.dataset.name
            try:
                saved = [f"{name}: {line}" for line in (*old.save(), *old.save_work())]
            except InputError as error:
                raise InputError(f"{name} stays open: {error}") from None
            old.background.abandon()
            request = replace(request, record=None, predictions=None)
        elif spares_predictions(request):
            request = replace(request, predictions=None)
        self._saved += saved
        self._channel.saves_at_exit = bool(request.outputs)
        self._channel.send(OutputsDue(request.outputs))
        self._graph = OpenGraph(self._channel, handler, request)
        return "; ".join(saved) or None

    def _leave(self) -> Exit:
        graph = self._graph
        if graph is None:
            return Exit([])
        cause = self._attempt(lambda _: self._saved.extend(graph.save()), stoppable=False)
        lost = self._attempt(lambda _: self._saved.extend(graph.save_work()), stoppable=False)
        causes = [line for each in (cause, lost) if each for line in each.splitlines()]
        return Exit(causes + self._saved, REFUSED if causes else 0, saved=not lost)
