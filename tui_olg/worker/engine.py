"""The worker's loop: obey every waiting command, learn, send one snapshot, use the idle time."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from queue import Empty

from tui_olg.base.errors import InputError, LearnerError
from tui_olg.base.messages import Level
from tui_olg.files.questions import asked_through
from tui_olg.session.labelling import Labelling
from tui_olg.session.long_runs import warning_of_a_long_run
from tui_olg.session.opening import open_labelling, open_lesson, spares_predictions
from tui_olg.session.request import Request
from tui_olg.worker.channel import Channel, Stopped, reporting
from tui_olg.worker.commands import (
    AnswerFileQuestion,
    Command,
    Open,
    Refresh,
    SaveWork,
    Stop,
    Trait,
    Watch,
)
from tui_olg.worker.handlers import LabellingHandler, LessonHandler, Reply
from tui_olg.worker.open_graph import OpenGraph, OpenLabelling, OpenLesson
from tui_olg.worker.updates import (
    REFUSED,
    TRIALS_THREAD,
    Busy,
    Exit,
    OutputsDue,
    StatusLine,
)


class Engine:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._graph: OpenGraph | None = None
        self._saved: list[str] = []  # what became of earlier graphs
        self._saved_work: list[str] = []  # and of this one's work, if it was saved to close it
        self._commands_done = 0
        self._stale = False  # whether the screen needs a new snapshot
        self._jumping = False  # whether trials are being played, which Stop may end
        self._failure: str | None = None

    def serve(self) -> Exit:
        commands = self._channel.commands
        while self._failure is None:
            wait = None
            if self._graph and commands.empty():
                if self._stale:
                    self._learn_and_publish(self._graph)
                    continue
                job, wait = self._graph.next_job()
                if job:
                    self._attempt(job)
                    continue
            try:
                command = commands.get(timeout=wait)
            except Empty:
                continue
            if command is None:
                return self._leave()
            self._obey(command)
        ending = Exit(self._failure.splitlines(), REFUSED)
        if self._graph:
            self._attempt(self._graph.leave_a_backup)
        return ending

    def _attempt(self, work: Callable[[], Reply], stoppable: bool = True) -> str | None:
        """Run `work`, reporting its progress. If it fails, tell the screen and return the cause."""
        channel = self._channel

        def is_unwanted() -> bool:
            return stoppable and (channel.closing or (channel.stop_requested and self._jumping))

        try:
            with reporting(channel, TRIALS_THREAD, is_unwanted), self._warning_of_a_long_run():
                if reply := work():
                    channel.send(StatusLine(reply) if isinstance(reply, str) else reply)
        except Stopped:
            if self._graph and not channel.closing:
                self._graph.stop_where_played()
            self._stale = True
        except LearnerError as error:
            self._failure = str(error)
            return self._failure
        except (InputError, MemoryError) as error:
            cause = str(error) or "there is not enough memory for that"
            channel.send(StatusLine(cause, error=True))
            return cause
        finally:
            self._jumping = False
        return None

    def _warning_of_a_long_run(self) -> AbstractContextManager[None]:
        if self._graph is None:
            return nullcontext()

        def tell(text: str) -> None:
            self._channel.send(StatusLine(text, level=Level.WARNING, while_busy=True))

        session = self._graph.session
        return warning_of_a_long_run(session, session.rival, tell, on_screen=True)

    def _learn_and_publish(self, graph: OpenGraph) -> None:
        def work() -> None:
            graph.introduce_if_edited()
            self._jumping = True
            graph.learn_queued_trials()
            self._jumping = False
            graph.start_readouts()
            graph.publish(self._commands_done)

        def go_back() -> None:
            self._stale = graph.return_to_shown()

        self._stale = False
        cause = self._attempt(work)
        if cause and graph.shown_settings is None:
            self._failure = cause
        elif cause and not self._failure:
            self._attempt(go_back)

    def _obey(self, command: Command) -> None:
        if not isinstance(command, Refresh):
            self._commands_done += 1
        self._stale |= not isinstance(command, Watch)
        graph = self._graph
        match command:
            case Open(request):
                self._channel.send(Busy(TRIALS_THREAD, "reading"))
                cause = self._attempt(partial(self._open, request))
                self._channel.send(Busy(TRIALS_THREAD))
                if cause and graph is None and not request.picking:
                    self._failure = cause
                if isinstance(graph, OpenLesson):  # if it has stayed open, ask again on leaving
                    graph.handler.drops_work = False
            case Watch():
                if graph:
                    graph.look_at(command)
            case SaveWork(own_file) if graph:
                self._attempt(partial(self._save_work, graph, own_file), stoppable=False)
            case Stop():
                self._channel.stop_requested = False
            case Refresh() | AnswerFileQuestion():  # the channel has passed the answer on
                pass
            case _ if graph:
                self._jumping = Trait.STOPPABLE in command.traits
                must_finish = Trait.WRITES_FILE in command.traits
                self._attempt(partial(graph.handler.obey, command), stoppable=not must_finish)

    def _save_work(self, graph: OpenGraph, own_file: bool) -> None:
        try:
            self._saved_work += graph.save_work(own_file)
        except InputError as error:
            raise InputError(f"{error}. w saves it elsewhere") from None

    def _open(self, request: Request) -> str | None:
        """--record and --predictions are about the first graph, so they are saved as it goes."""
        with asked_through(self._channel.ask):
            session = open_labelling(request) if request.labelling else open_lesson(request)
        if old := self._graph:
            request = replace(request, record=None, predictions=None)
        elif spares_predictions(request):
            request = replace(request, predictions=None)
        start: Callable[[], OpenGraph]
        if isinstance(session, Labelling):
            start = partial(OpenLabelling, self._channel, LabellingHandler(session, request))
        else:
            start = partial(OpenLesson, self._channel, LessonHandler(session, request))
        saved = []
        if old:
            name = old.session.dataset.name
            try:
                lines = (*old.save(), *self._saved_work, *old.save_work())
            except InputError as error:
                raise InputError(f"{name} stays open: {error}") from None
            saved, self._saved_work = [f"{name}: {line}" for line in lines], []
            old.background.abandon()
        self._saved += saved
        self._channel.saves_at_exit = bool(request.outputs)
        self._channel.send(OutputsDue(request.outputs))
        self._graph = start()
        return "; ".join(saved) or None

    def _leave(self) -> Exit:
        graph = self._graph
        if graph is None:
            return Exit([])
        saved = [*self._saved, *self._saved_work]
        not_written = self._attempt(lambda: saved.extend(graph.save()), stoppable=False)
        work_lost = self._attempt(lambda: saved.extend(graph.save_work()), stoppable=False)
        causes = "\n".join(filter(None, (not_written, work_lost))).splitlines()
        if work_lost:  # the terminal is the only place left for them
            notes = graph.notes().items()
            causes += [f"the note on trial {trial:,} was: {text}" for trial, text in notes]
        return Exit(causes + saved, REFUSED if causes else 0, saved=not work_lost)
