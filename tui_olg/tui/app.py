"""The app: keys and the worker's messages come in, and the screen is drawn."""

import os
from dataclasses import replace
from functools import partial

from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Size
from textual.timer import Timer

from tui_olg.files.questions import Choice
from tui_olg.session.request import Request
from tui_olg.tui import bars
from tui_olg.tui.actions import navigation
from tui_olg.tui.actions.controller import LONG_WAIT, Controller, Player
from tui_olg.tui.actions.keys import Keys, RepeatGuard
from tui_olg.tui.actions.prompts import annotate, pick_graph
from tui_olg.tui.bars import opening_notice
from tui_olg.tui.dialogs import ChoiceBox, NoteBox
from tui_olg.tui.drawing.ink import use_ascii
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.state import State
from tui_olg.tui.terminal import link
from tui_olg.tui.terminal.cell_diff import CellDiff
from tui_olg.tui.terminal.keyboard import BackgroundColour
from tui_olg.tui.terminal.link import our_driver
from tui_olg.tui.workspace import Frame, Redraw
from tui_olg.worker.client import Worker
from tui_olg.worker.commands import Choose, Play
from tui_olg.worker.updates import (
    Busy,
    Exit,
    Failure,
    Inspection,
    Matches,
    Message,
    Notice,
    Scene,
    Snapshot,
)

REPLY_PATIENCE, INSPECTION_PATIENCE = 0.5, 0.1
AT_ONCE_INSPECTED, SOON_INSPECTED = 500, 50_000  # vertices
LEAST_WIDTH, LEAST_HEIGHT = 8, 6  # a smaller terminal shows a corner of this
ANSI_THEMES = ("ansi-dark", "textual-ansi")  # Textual 8.2.5 renamed it


class Inbox:
    """A state is made at a graph's first snapshot; what comes before that waits for it."""

    def __init__(self, ui: Controller) -> None:
        self._ui = ui
        self._coming: Scene | None = None
        self._early: list[Message] = []

    def take(self, message: Message) -> Redraw:
        """Returns which panes it may have changed."""
        ui = self._ui
        match message:
            case Busy(thread, task):
                ui.busy[thread] = message
                if not task:
                    del ui.busy[thread]
                return Redraw.NONE
            case Notice():
                self._notify(message)
                return Redraw.NONE
            case Choice():
                ui.notice, ui.typed_ahead = None, []
                ui.dialog = ChoiceBox(message, lambda place: ui.worker.send(Choose(place)))
                return Redraw.NONE
            case Failure(readout, cause):
                ui.notice = Notice(f"{readout.value} failed: {cause}", error=True)
        if isinstance(message, Scene):
            is_opening = self._coming is not None and not self._coming.edited
            self._coming, self._early = (
                replace(message, edited=message.edited and not is_opening),
                [],
            )
        elif self._coming:
            self._early.append(message)
            if isinstance(message, Snapshot) and self._coming.edited:
                for each in (self._coming, *self._early):
                    self._update(ui.state, each)
                self._coming = None
            elif isinstance(message, Snapshot):
                self._open(self._coming, message)
        elif ui.opened:
            self._update(ui.opened, message)
        return Redraw.CURSOR if isinstance(message, Inspection) else Redraw.ALL

    def _notify(self, notice: Notice) -> None:
        ui = self._ui
        ui.notice = notice
        if notice.error:
            ui.player.pause()
            ui.loading, ui.typed_ahead = False, []
            if ui.request.picking and ui.opened is None:
                ui.awaited = 0
                pick_graph(ui)

    def _open(self, scene: Scene, first: Snapshot) -> None:
        ui = self._ui
        ui.opened = State(scene, first)
        for message in self._early:
            ui.opened.take(message)
        self._coming = ui.watched = None
        ui.loading = False
        ui.workspace.start(ui.opened)
        ui.workspace.restore(first.lesson.view)
        ui.notice = opening_notice(scene.notes)

    def _update(self, state: State, message: Message) -> None:
        ui, trial = self._ui, state.now.trial
        state.take(message)
        if isinstance(message, Matches):
            ui.workspace.table.keep_cursor_listed(state)
        if isinstance(message, Snapshot):
            ui.workspace.restore(message.lesson.view)
            if isinstance(ui.dialog, NoteBox) and ui.dialog.untouched:
                annotate(ui)  # with the note of the trial that has now been reached
            ui.watched = None  # the worker may have followed where the cursor has not
        came_to_a_note = state.now.trial != trial and state.note
        if came_to_a_note or (state.at_a_stop and ui.answered):
            ui.player.pause()


class Explorer(App[None]):
    CSS_PATH = "explorer.tcss"
    ENABLE_COMMAND_PALETTE = False  # ours needs no emoji, and no blinking cursor to send
    AUTO_FOCUS = None

    def __init__(self, worker: Worker, request: Request, ascii_only: bool = False) -> None:
        # Left to Textual, NO_COLOR would turn the terminal's default colours black.
        self._diff = CellDiff(ascii_only, colourless=bool(os.environ.pop("NO_COLOR", "")))
        super().__init__(our_driver(self.get_driver_class(), self._diff))
        use_ascii(ascii_only)
        self.theme = next(name for name in ANSI_THEMES if name in self.available_themes)
        self.animation_level = "none"
        self.stopped_by = 0
        player = Player(self.set_interval, self._caught_up, self._play)
        self.ui: Controller = Controller(self, worker, request, player)
        self._keys = Keys(self.ui, RepeatGuard(self.set_timer))
        self._inbox = Inbox(self.ui)
        self._pace = link.Pace(self._write_directly)
        self._frame = Frame()
        self._awaiting_inspection: Timer | None = None
        self._leaving = False

    def compose(self) -> ComposeResult:
        yield from self.ui.workspace.panes.values()
        yield from self._frame.widgets

    def on_mount(self) -> None:
        link.on_being_ended(self._end)
        self.app_resume_signal.subscribe(self, lambda _: self.repaint())
        link.ask_for_the_background(self._write_directly)
        self._slow_answer = self.set_interval(LONG_WAIT, self._show_the_wait)
        if self.ui.request.picking:
            pick_graph(self.ui)
        self.ui.worker.listen(partial(self.call_later, self._hear))
        self.draw()

    def _play(self, trials: int) -> None:
        self.ui.send(Play(trials), playing=True)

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
        self._close_dialog()
        self.ui.player.pause()
        if self._pace.behind:
            self.set_timer(REPLY_PATIENCE, self.exit)
        else:
            self.exit()

    def _close_dialog(self) -> None:
        dialog, self.ui.dialog = self.ui.dialog, None
        if dialog:
            dialog.rescue()

    def _end(self, signal_number: int) -> None:
        self.stopped_by = signal_number
        self._close_dialog()
        self.exit()

    def on_cursor_position(self) -> None:
        self._pace.answered()
        if self._leaving:
            self.exit()

    async def on_event(self, event: events.Event) -> None:
        """Keys are handled here and at once, so that they act in the order typed."""
        if isinstance(event, events.Key):
            self._press(event.key, event.character if event.is_printable else None, event.time)
        elif isinstance(event, events.Paste):
            if self.ui.dialog or self._keys.typing_ahead:
                self._press("paste", " ".join(event.text.split()), event.time)
        else:
            await super().on_event(event)

    def _press(self, key: str, character: str | None, time: float) -> None:
        if self._leaving:
            return
        ui = self.ui
        cursor, awaited = ui.opened and ui.opened.cursor, ui.awaited
        view = ui.view
        self._keys.press(key, character, time)
        moved = ui.opened is not None and cursor != ui.opened.cursor
        if ui.opened and moved:
            ui.opened.cursor_claimed = True
        if ui.awaited > awaited:
            self.draw(
                Redraw.NONE if view == ui.view else Redraw.ALL
            )  # the panes await its snapshot
            self._slow_answer.reset()
            self._slow_answer.resume()
        elif moved and view == ui.view and ui.opened:
            self._draw_moved_cursor(ui.opened)
        else:
            self.draw()

    def _draw_moved_cursor(self, state: State) -> None:
        """The inspector waits a little for the worker, since drawing it twice would flicker.
        On a small graph the answer is so quick that everything waits, and one frame does."""
        self.ui.tell_what_is_shown()
        size = len(state.scene.names)
        if size > SOON_INSPECTED or "inspector" not in self.ui.workspace.showing:
            self.draw(Redraw.CURSOR)
            return
        if size > AT_ONCE_INSPECTED or self._awaiting_inspection:
            self.draw(Redraw.CURSOR_BUT_INSPECTOR)
        if not self._awaiting_inspection:
            self._awaiting_inspection = self.set_timer(INSPECTION_PATIENCE, self._draw_inspected)

    def _draw_inspected(self) -> None:
        if self._awaiting_inspection:
            self._awaiting_inspection.stop()
        self._awaiting_inspection = None
        self.draw(Redraw.CURSOR)

    def _show_the_wait(self) -> None:
        if self.ui.answered or (self.ui.request.picking and not self.ui.awaited):
            self._slow_answer.pause()
        else:
            self.draw(Redraw.NONE)

    def _hear(self, message: Message) -> None:
        if isinstance(message, Exit):
            self.exit()
        elif (redraw := self._inbox.take(message)) is not Redraw.CURSOR:
            self.draw(redraw)
        elif self.ui.opened and self.ui.opened.inspected:  # or the cursor has moved on
            self._draw_inspected()
        self._press_what_waited()

    def _press_what_waited(self) -> None:
        ui = self.ui
        while ui.typed_ahead and not ui.loading:
            ui.catching_up = True
            self._press(*ui.typed_ahead.pop(0))
            ui.catching_up = False

    def on_pane_pointed(self, pointed: Pane.Pointed) -> None:
        if self.ui.opened and not self.ui.dialog:
            self.ui.workspace.select(str(pointed.pane.id))
            if pointed.row is None:
                navigation.move(self.ui, pointed.wheel)
            else:
                pointed.pane.point(self.ui.opened, pointed.row)
            self.draw()

    def on_vertex_list_sorted(self) -> None:
        self.draw(Redraw.CURSOR)

    def on_background_colour(self, colour: BackgroundColour) -> None:
        if colour.light:
            self._diff.light = True
            self.repaint()

    def on_resize(self) -> None:
        self.call_after_refresh(self.repaint)

    def repaint(self) -> None:
        self._diff.forget()
        self.draw()
        self.screen.refresh(layout=True)

    def draw(self, redraw: Redraw = Redraw.ALL) -> None:
        """The header and footer, the dialog, and some of the panes."""
        ui = self.ui
        size = Size(max(self.size.width, LEAST_WIDTH), max(self.size.height, LEAST_HEIGHT))
        top = bars.header_lines(ui.opened, ui.request, ui.mode, size.width)
        speed = ui.player.speed if ui.player.playing else None
        status = bars.status_lines(ui.opened, ui.notice, ui.activity, speed, size.width)
        keys = [] if ui.dialog else bars.key_line(self._keys.hints, size.width)
        area = self._frame.show_lines(top, [*status, keys], size)
        if ui.opened or not ui.request.picking:
            moved = ui.workspace.lay_out(area, ui.opened)
            ui.workspace.redraw(ui.opened, Redraw.ALL if moved else redraw)
        self._frame.show_dialog(ui.dialog, size)
        ui.tell_what_is_shown()
