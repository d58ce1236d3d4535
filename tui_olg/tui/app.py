"""The app: keys and the worker's messages come in, and the screen is drawn."""

import os
import string
from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Size

from tui_olg.base.errors import InputError
from tui_olg.study.request import Request
from tui_olg.tui.actions import files, navigation
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.actions.player import Player
from tui_olg.tui.actions.table import actions_for
from tui_olg.tui.drawing.ink import Line, use_ascii
from tui_olg.tui.layout import footer, header
from tui_olg.tui.layout.frame import Frame
from tui_olg.tui.layout.workspace import Redraw
from tui_olg.tui.panes.base import Pane
from tui_olg.tui.state import State
from tui_olg.tui.terminal import link
from tui_olg.tui.terminal.cell_diff import CellDiff
from tui_olg.worker import messages
from tui_olg.worker.client import Worker
from tui_olg.worker.commands import Answer, Step, Watch
from tui_olg.worker.messages import Busy, Notice, Scene, Snapshot

REPLY_PATIENCE, INSPECTION_PATIENCE = 0.5, 0.15
QUICKLY_INSPECTED = 50_000  # vertices
LEAST_WIDTH, LEAST_HEIGHT = 8, 6  # a smaller terminal shows a corner of this
DIGITS = frozenset(string.digits)


class Explorer(App[None]):
    CSS_PATH = "explorer.tcss"
    ENABLE_COMMAND_PALETTE = False  # ours needs no emoji, and no blinking cursor to send
    AUTO_FOCUS = None

    def __init__(self, worker: Worker, request: Request, ascii_only: bool = False) -> None:
        # Left to Textual, NO_COLOR would turn the terminal's default colours black.
        self._diff = CellDiff(ascii_only, colourless=bool(os.environ.pop("NO_COLOR", "")))
        super().__init__(link.sparing(self.get_driver_class(), self._diff))
        use_ascii(ascii_only)
        self.theme = "ansi-dark"
        self.animation_level = "none"
        self.stopped_by = 0
        player = Player(self.set_interval, self._caught_up, self._play)
        self.ui: Controller = Controller(self, worker, request, player)
        self._actions = actions_for(self.ui)
        self._pace = link.Pace(self._write_directly)
        self._frame = Frame()
        self._coming: tuple[Scene, list[messages.Message]] | None = None
        self._watch: Watch | None = None
        self._leaving = False

    def compose(self) -> ComposeResult:
        yield from self.ui.workspace.panes.values()
        yield from self._frame.widgets

    def on_mount(self) -> None:
        link.on_being_ended(self._end)
        if self.ui.request.picking:
            files.pick_graph(self.ui)
        self.ui.worker.listen(partial(self.call_later, self._hear))
        self.draw()

    def _play(self, trials: int) -> None:
        self.ui.send(Step(trials), playing=True)

    def _caught_up(self) -> bool:
        """Whether the worker has answered every command, and the terminal has drawn the answer."""
        ready = self.ui.answered and self._pace.keeping_up
        if ready:
            self._pace.ask()
        return ready

    def _write_directly(self, data: str) -> None:
        if self._driver:
            self._driver.write(data)

    def leave(self) -> None:
        """An answer that is still on its way from the terminal would land in the shell."""
        self._leaving = True
        self.ui.player.pause()
        if self._pace.behind:
            self.set_timer(REPLY_PATIENCE, self.exit)
        else:
            self.exit()

    def _end(self, signal_number: int) -> None:
        self.stopped_by = signal_number
        self.exit()

    def on_cursor_position(self) -> None:
        self._pace.answered()
        if self._leaving:
            self.exit()

    async def on_event(self, event: events.Event) -> None:
        """Keys are handled here and at once, so that they act in the order typed."""
        if isinstance(event, events.Key):
            self._press(event.key, event.character if event.is_printable else None)
        elif isinstance(event, events.Paste):
            if self.ui.dialog:
                self._press("paste", " ".join(event.text.split()))
        else:
            await super().on_event(event)

    def _press(self, key: str, character: str | None) -> None:
        if self._leaving:
            return
        self.ui.notice = None
        cursor = self.ui.opened.cursor if self.ui.opened else None
        sent = self.ui.worker.commands_sent
        try:
            if run := self._meaning(key, character):
                run()
        except InputError as error:
            self.ui.notice = Notice(str(error), error=True)
        if self.ui.opened and cursor != self.ui.opened.cursor:
            self.ui.opened.cursor_claimed = True
            self._draw_moved_cursor(self.ui.opened)
        elif self.ui.worker.commands_sent > sent:
            self.draw(Redraw.NONE)  # the panes wait for the command's snapshot
        else:
            self.draw()

    def _draw_moved_cursor(self, state: State) -> None:
        """Where the worker's inspection is quick, drawing without it would only flicker."""
        if len(state.scene.names) > QUICKLY_INSPECTED:
            self.draw(Redraw.CURSOR)
        else:
            self.draw(Redraw.CURSOR_BUT_INSPECTOR)
            self.set_timer(INSPECTION_PATIENCE, self._draw_if_uninspected)

    def _draw_if_uninspected(self) -> None:
        if self.ui.state.inspected is None and "inspector" in self.ui.workspace.showing:
            self.draw(Redraw.CURSOR)

    def _meaning(self, key: str, character: str | None) -> Callable[[], object] | None:
        nothing_to_go_back_to = self.ui.request.picking and not self.ui.awaited
        if key == "ctrl+c" or (key == "escape" and nothing_to_go_back_to):
            return self.leave
        if self.ui.dialog:
            run = None if key == "escape" else self.ui.dialog.press(key, character)
            if run or key == "escape":
                self.ui.dialog = None
            return run
        name = key if character in (None, " ") else character
        if name in DIGITS:
            return partial(self.ui.send, Answer(name, self.ui.question_shown))
        action = next((action for action in self._actions if name in action.keys), None)
        return partial(action.run, self.ui) if action else None

    def _hear(self, message: messages.Message) -> None:
        redraw = Redraw.NONE
        match message:
            case messages.Farewell():
                self.exit()
            case Busy() if message.task:
                self.ui.busy[message.thread] = message
            case Busy():
                self.ui.busy.pop(message.thread, None)
            case Notice():
                self.ui.notice = message
                if message.error:
                    self._recover()
            case _:
                self._take(message)
                redraw = Redraw.CURSOR if isinstance(message, messages.Inspection) else Redraw.ALL
        self.draw(redraw)

    def _recover(self) -> None:
        self.ui.player.pause()
        if self.ui.request.picking and self.ui.opened is None:
            self.ui.awaited = 0
            files.pick_graph(self.ui)

    def _take(self, message: messages.Message) -> None:
        """A state is made at a graph's first snapshot; what comes before that waits for it."""
        if isinstance(message, Scene):
            self._coming = message, []
        elif self._coming:
            self._coming[1].append(message)
            if isinstance(message, Snapshot):
                self._open(*self._coming, message)
        elif state := self.ui.opened:
            state.take(message)
            if isinstance(message, Snapshot):
                self._watch = None  # the worker may have followed where the cursor has not
            if state.at_a_stop and self.ui.answered:
                self.ui.player.pause()

    def _open(self, scene: Scene, early: list[messages.Message], first: Snapshot) -> None:
        self.ui.opened = State(scene, first)
        for message in early:
            self.ui.opened.take(message)
        self._coming = self._watch = None
        self.ui.workspace.picture.reset_view()
        if scene.has_images and not self.ui.request.labelling:
            self.ui.workspace.bring_up("inspector")
        self.ui.notice = footer.opening_notice(scene.notes)

    def on_pane_pointed(self, pointed: Pane.Pointed) -> None:
        if self.ui.opened and not self.ui.dialog:
            self.ui.workspace.select(str(pointed.pane.id))
            if pointed.row is None:
                navigation.move(self.ui, pointed.wheel)
            else:
                pointed.pane.point(self.ui.opened, pointed.row)
            self.draw()

    def on_vertex_table_sorted(self) -> None:
        self.draw(Redraw.CURSOR)

    def on_resize(self) -> None:
        self.call_after_refresh(self.repaint)

    def repaint(self) -> None:
        self._diff.forget()
        self.draw()
        self.screen.refresh(layout=True)

    def draw(self, redraw: Redraw = Redraw.ALL) -> None:
        """The header and footer, the dialog, and some of the panes."""
        size = Size(max(self.size.width, LEAST_WIDTH), max(self.size.height, LEAST_HEIGHT))
        top = header.header_lines(self.ui.opened, self.ui.request, size.width)
        area = self._frame.show_lines(top, self._footer(size.width), size)
        if self.ui.opened or not self.ui.request.picking:
            moved = self.ui.workspace.lay_out(area)
            self.ui.workspace.redraw(self.ui.opened, Redraw.ALL if moved else redraw)
        self._frame.show_dialog(self.ui.dialog, size)
        if self.ui.opened and (watch := self.ui.workspace.watch(self.ui.opened)) != self._watch:
            self._watch = watch
            self.ui.worker.send(watch)  # so that it computes no extras but those on screen

    def _footer(self, width: int) -> list[Line]:
        player = self.ui.player
        busy = self.ui.busy.get("trials") or next(iter(self.ui.busy.values()), None)
        speed = player.speed if player.playing else None
        status = footer.status_lines(self.ui.opened, self.ui.notice, busy, speed, width)
        hints = [(each.shown_keys.split()[0], each.hint) for each in self._actions if each.hint]
        return [*status, [] if self.ui.dialog else footer.key_line(hints, width)]
