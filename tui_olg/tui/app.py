"""The app: keys and the worker's messages come in, and the screen is drawn."""

import os
import string
from collections.abc import Callable
from functools import partial
from typing import Any

from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Size
from textual.message import Message

from tui_olg.base.errors import InputError
from tui_olg.study.request import Request
from tui_olg.tui import asking, bars, looking, terminal
from tui_olg.tui.actions import actions_for
from tui_olg.tui.board import Board
from tui_olg.tui.controls import Controls
from tui_olg.tui.desk import Desk, Redraw
from tui_olg.tui.dialogs import Dialog
from tui_olg.tui.drawing.ink import Line, use_ascii
from tui_olg.tui.frame import Frame
from tui_olg.tui.panes.base import Pane
from tui_olg.tui.wire import Wire
from tui_olg.worker import messages
from tui_olg.worker.client import Worker
from tui_olg.worker.messages import Busy, Notice, Watch

REPLY_PATIENCE, INSPECTION_PATIENCE = 0.5, 0.15
QUICKLY_INSPECTED = 50_000  # vertices
LEAST_WIDTH, LEAST_HEIGHT = 8, 6  # a smaller terminal shows a corner of this
DIGITS = frozenset(string.digits)


class Heard(Message):
    def __init__(self, message: messages.Message) -> None:
        super().__init__()
        self.message = message


class Explorer(App[None]):
    CSS_PATH = "explorer.tcss"
    ENABLE_COMMAND_PALETTE = False  # ours needs no emoji, and no blinking cursor to send
    AUTO_FOCUS = None

    def __init__(self, worker: Worker, request: Request, ascii_only: bool = False) -> None:
        # Left to Textual, NO_COLOR would turn the terminal's default colours black.
        self._wire = Wire(ascii_only, colourless=bool(os.environ.pop("NO_COLOR", "")))
        super().__init__(terminal.sparing(self.get_driver_class(), self._wire))
        use_ascii(ascii_only)
        self.theme = "ansi-dark"
        self.animation_level = "none"
        self.request = request
        self.board: Board | None = None
        self.dialog: Dialog | None = None
        self.busy: dict[str, Busy] = {}
        self.stopped_by = 0
        self.desk: Desk = Desk(request.labelling)
        self.controls = Controls(self)
        headings = {name: pane.heading for name, pane in self.desk.panes.items()}
        self.actions = actions_for(request.labelling, headings)
        self._worker = worker
        self._pace = terminal.Pace(self._write_directly)
        self._frame = Frame()
        self._coming: messages.Scene | None = None
        self._early: list[messages.Message] = []
        self._notice: Notice | None = None
        self._watch: Watch | None = None
        self._awaited = 0
        self._leaving = False

    def compose(self) -> ComposeResult:
        yield from self.desk
        yield from self._frame

    def on_mount(self) -> None:
        if not self.is_headless:
            terminal.on_being_ended(self._end)
        if self.request.picking:
            asking.ask_for_graph(self.controls)
        self._worker.listen(lambda message: self.post_message(Heard(message)))
        self.draw()

    def send(self, name: str, *arguments: Any) -> None:
        self._worker.send(name, *arguments)
        self._awaited = self._worker.commands_sent
        if self.board:
            self.board.cursor_claimed = False

    def say(self, text: str) -> None:
        self._notice = Notice(text)

    def caught_up(self) -> bool:
        """Whether the worker has answered every command, and the terminal has drawn the answer."""
        computed = self.board is not None and self.board.now.commands_done >= self._awaited
        if not computed or self.is_headless:
            return computed
        ready = self._pace.keeping_up
        if ready:
            self._pace.ask()
        return ready

    def _write_directly(self, data: str) -> None:
        if self._driver:
            self._driver.write(data)

    def leave(self) -> None:
        """An answer that is still on its way from the terminal would land in the shell."""
        self._leaving = True
        self.controls.player.pause()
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
            if self.dialog:
                self._press("paste", " ".join(event.text.split()))
        else:
            await super().on_event(event)

    def _press(self, key: str, character: str | None) -> None:
        if self._leaving:
            return
        self._notice = None
        cursor = self.board.cursor if self.board else None
        sent = self._worker.commands_sent
        try:
            if run := self._meaning(key, character):
                run()
        except InputError as error:
            self._notice = Notice(str(error), error=True)
        if self.board and cursor != self.board.cursor:
            self.board.cursor_claimed = True
            self._draw_moved_cursor(self.board)
        elif self._worker.commands_sent > sent:
            self.draw(Redraw.NONE)  # the panes wait for the command's snapshot
        else:
            self.draw()

    def _draw_moved_cursor(self, board: Board) -> None:
        """Where the worker's inspection is quick, drawing without it would only flicker."""
        if len(board.scene.names) > QUICKLY_INSPECTED:
            self.draw(Redraw.CURSOR)
        else:
            self.draw(Redraw.CURSOR_BUT_INSPECTOR)
            self.set_timer(INSPECTION_PATIENCE, self._draw_if_uninspected)

    def _draw_if_uninspected(self) -> None:
        if self.board and self.board.inspected is None and "inspector" in self.desk.showing:
            self.draw(Redraw.CURSOR)

    def _meaning(self, key: str, character: str | None) -> Callable[[], object] | None:
        nothing_to_go_back_to = self.request.picking and not self._awaited
        if key == "ctrl+c" or (key == "escape" and nothing_to_go_back_to):
            return self.leave
        if self.dialog:
            run = None if key == "escape" else self.dialog.press(key, character)
            if run or key == "escape":
                self.dialog = None
            return run
        name = key if character in (None, " ") else character
        if name in DIGITS:
            return partial(self.controls.answer, name)
        action = next((action for action in self.actions if name in action.keys), None)
        return partial(action.run, self.controls) if action else None

    def on_heard(self, heard: Heard) -> None:
        redraw = Redraw.NONE
        match message := heard.message:
            case messages.Farewell():
                self.exit()
            case Busy() if message.task:
                self.busy[message.thread] = message
            case Busy():
                self.busy.pop(message.thread, None)
            case Notice():
                self._notice = message
                if message.error:
                    self._recover()
            case _:
                self._take(message)
                redraw = Redraw.CURSOR if isinstance(message, messages.Inspection) else Redraw.ALL
        self.draw(redraw)

    def _recover(self) -> None:
        self.controls.player.pause()
        if self.request.picking and self.board is None:
            self._awaited = 0
            asking.ask_for_graph(self.controls)

    def _take(self, message: messages.Message) -> None:
        """A board is made at a graph's first snapshot; what comes before that waits for it."""
        if isinstance(message, messages.Scene):
            self._coming = message
            self._early = []
        elif self._coming:
            self._early.append(message)
            if isinstance(message, messages.Snapshot):
                self._open_board(self._coming, message)
        elif self.board:
            self.board.take(message)
            if isinstance(message, messages.Snapshot):
                self._watch = None  # the worker may have followed where the cursor has not
            if self.board.at_a_stop and self.board.now.commands_done >= self._awaited:
                self.controls.player.pause()

    def _open_board(self, scene: messages.Scene, first: messages.Snapshot) -> None:
        self.board = Board(scene, first)
        for message in self._early:
            self.board.take(message)
        self._early = []
        self._coming = self._watch = None
        self.desk.picture.reset_view()
        if scene.has_images and not self.request.labelling:
            self.desk.bring_up("inspector")
        self._notice = bars.opening_notice(scene.notes)

    def on_pane_pointed(self, pointed: Pane.Pointed) -> None:
        if self.board and not self.dialog:
            self.desk.select(str(pointed.pane.id))
            if pointed.row is None:
                looking.move(self.controls, pointed.wheel)
            else:
                pointed.pane.point(self.board, pointed.row)
            self.draw()

    def on_vertex_table_sorted(self) -> None:
        self.draw(Redraw.CURSOR)

    def on_resize(self) -> None:
        self.call_after_refresh(self.repaint)

    def repaint(self) -> None:
        self._wire.forget()
        self.draw()
        self.screen.refresh(layout=True)

    def draw(self, redraw: Redraw = Redraw.ALL) -> None:
        """The bars, the dialog, and some of the panes."""
        size = Size(max(self.size.width, LEAST_WIDTH), max(self.size.height, LEAST_HEIGHT))
        top = bars.top_bars(self.board, self.request, size.width)
        area = self._frame.show_bars(top, self._bottom_bars(size.width), size)
        if self.board or not self.request.picking:
            moved = self.desk.lay_out(area)
            self.desk.redraw(self.board, Redraw.ALL if moved else redraw)
        self._frame.show_dialog(self.dialog, size)
        self._update_watch()

    def _bottom_bars(self, width: int) -> list[Line]:
        player = self.controls.player
        busy = self.busy.get("trials") or next(iter(self.busy.values()), None)
        speed = player.speed if player.playing else None
        status = bars.status_bar(self.board, self._notice, busy, speed, width)
        hints = [(each.shown_keys.split()[0], each.hint) for each in self.actions if each.hint]
        return [*status, [] if self.dialog else bars.key_bar(hints, width)]

    def _update_watch(self) -> None:
        """Tell the worker which extras are on screen, so that it computes no others."""
        if self.board is None:
            return
        watch = self.desk.watch(self.board)
        if watch != self._watch:
            self._watch = watch
            self._worker.send("watch", watch)
