"""The app: keys and the worker's updates come in, and the screen is drawn."""

from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.geometry import Region
from textual.timer import Timer

from tui_olg.files.questions import FileQuestion
from tui_olg.session.request import Request
from tui_olg.tui import bars
from tui_olg.tui.actions import navigation
from tui_olg.tui.actions.controller import LONG_WAIT, Controller, Player
from tui_olg.tui.actions.keys import Keys, RepeatGuard, hints_for
from tui_olg.tui.actions.prompts import annotate, pick_graph
from tui_olg.tui.dialogs import FileQuestionBox, NoteBox
from tui_olg.tui.drawing.ink import BOLD, Line, line, use_ascii
from tui_olg.tui.panes.pane import Lines
from tui_olg.tui.state import State
from tui_olg.tui.tab_bar import PaneMenu, TabBar
from tui_olg.tui.terminal import link
from tui_olg.tui.terminal.driver import TerminalApp
from tui_olg.tui.terminal.keyboard import BackgroundColour
from tui_olg.tui.timeline_bar import TimelineBar
from tui_olg.worker.client import Worker
from tui_olg.worker.commands import AnswerFileQuestion, GoTo, QueueTrials
from tui_olg.worker.updates import (
    TRIALS_THREAD,
    Busy,
    Exit,
    FromWorker,
    Readout,
    Result,
    Scene,
    Snapshot,
    StatusLine,
)

REPLY_PATIENCE, INSPECTION_PATIENCE = 0.5, 0.1
AT_ONCE_INSPECTED, SOON_INSPECTED = 500, 50_000  # vertices
LEAST_WIDTH, LEAST_HEIGHT = 8, 6  # a smaller terminal shows a corner of this
LOWEST_PANE = 3
WHEEL_ROWS = {events.MouseScrollDown: 3, events.MouseScrollUp: -3}
TAB_ROWS, BOTTOM_ROWS = 1, 2
DIALOG_TOP, DIALOG_SIDES, DIALOG_ENDS = 2, 4, 2  # its place, and its border and padding


class Explorer(TerminalApp):
    CSS_PATH = "explorer.tcss"
    ENABLE_COMMAND_PALETTE = False  # ours needs no emoji, and no blinking cursor to send
    AUTO_FOCUS = None

    def __init__(self, worker: Worker, request: Request, ascii_only: bool = False) -> None:
        super().__init__(ascii_only)
        use_ascii(ascii_only)
        self.stopped_by = 0
        player = Player(
            self.set_interval, self._caught_up, lambda count: self.ui.send(QueueTrials(count))
        )
        self.ui: Controller = Controller(self, worker, request, player)
        self._keys = Keys(self.ui, RepeatGuard(self.set_timer))
        self._pace = link.Pace(self.write_directly)
        self._top, self._bottom, self._box = Lines(), Lines(), Lines("dialog")
        self._tab_bar, self._timeline = TabBar(self.ui.workspace), TimelineBar()
        self._panes_area = Region()
        self._early: list[Scene | Result] = []  # what has come of a graph before its snapshot
        self._awaiting_inspection: Timer | None = None
        self._leaving = False

    def compose(self) -> ComposeResult:
        yield from self.ui.workspace.panes.values()
        yield from (self._top, self._bottom, self._box)

    def on_mount(self) -> None:
        link.on_being_ended(self._end)
        self.app_resume_signal.subscribe(self, lambda _: self.repaint())
        link.ask_for_the_background(self.write_directly)
        if self.ui.request.picking:
            pick_graph(self.ui)
        self.ui.worker.listen(partial(self.call_later, self._hear))
        self.set_timer(LONG_WAIT, self._show_the_wait)
        self.draw()

    def _caught_up(self) -> bool:
        """Whether the worker has answered every command, and the terminal has drawn the answer."""
        ready = self.ui.answered and self._pace.keeping_up
        if ready:
            self._pace.ask()
        return ready

    def leave(self) -> None:
        """Quit, after any reply that the terminal still owes, which would land in the shell."""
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
        """Keys and clicks are handled here and at once, so that they act in the order made."""
        if isinstance(event, events.Key):
            self._press(event.key, event.character if event.is_printable else None, event.time)
        elif isinstance(event, events.Paste):
            if self.ui.dialog or self._keys.typing_ahead:
                self._press("paste", " ".join(event.text.split()), event.time)
        elif isinstance(event, events.MouseEvent):
            self._point(event)
        else:
            await super().on_event(event)

    def _press(self, key: str, character: str | None, time: float) -> None:
        if self._leaving:
            return
        ui = self.ui
        cursor, awaited = ui.opened.cursor if ui.opened else None, ui.awaited
        self._keys.press(key, character, time)
        if ui.awaited > awaited:
            self.set_timer(LONG_WAIT, self._show_the_wait)
        if ui.opened and cursor != ui.opened.cursor:
            ui.opened.cursor_moved = True
            self._draw_moved_cursor(len(ui.opened.scene.names))
        else:
            self.draw()

    def _draw_moved_cursor(self, vertices: int) -> None:
        """The inspector waits a little for the worker, since drawing it twice would flicker.

        On a small graph the answer is so quick that every pane waits, and one frame is sent.
        """
        self.ui.tell_what_is_shown()
        is_soon = vertices <= SOON_INSPECTED and self.ui.workspace.inspecting
        if is_soon and not self._awaiting_inspection:
            self._awaiting_inspection = self.set_timer(INSPECTION_PATIENCE, self._draw_inspected)
            if vertices <= AT_ONCE_INSPECTED:
                return
        self.draw()

    def _draw_inspected(self) -> None:
        if self._awaiting_inspection:
            self._awaiting_inspection.stop()
        self._awaiting_inspection = None
        self.draw()

    def _show_the_wait(self) -> None:
        if not self.ui.answered:
            self.draw()

    def _hear(self, update: FromWorker) -> None:
        ui = self.ui
        match update:
            case Exit():
                self.exit()
                return
            case Busy(thread, task) if task:
                ui.busy[thread] = update
            case Busy(thread):
                ui.busy.pop(thread, None)
                if thread == TRIALS_THREAD and ui.status and ui.status.while_busy:
                    ui.status = None
            case StatusLine():
                self._show_status(update)
            case FileQuestion():
                ui.status, ui.typed_ahead = None, []
                ui.dialog = FileQuestionBox(
                    update, lambda place: ui.worker.send(AnswerFileQuestion(place))
                )
            case Snapshot():
                self._take_snapshot(update)
            case Scene():
                self._early.append(update)
            case Result():
                self._take_result(update)
        if ui.opened and ui.opened.inspected:
            self._draw_inspected()
        else:
            self.draw()
        while ui.typed_ahead and not (ui.loading or ui.awaited_grouping):
            ui.catching_up = True
            self._press(*ui.typed_ahead.pop(0))
            ui.catching_up = False

    def _show_status(self, status: StatusLine) -> None:
        ui = self.ui
        ui.status = status
        if status.error:
            ui.player.pause()
            ui.loading, ui.typed_ahead = False, []
            if ui.request.picking and ui.opened is None:
                pick_graph(ui)

    def _take_result(self, result: Result) -> None:
        ui = self.ui
        if result.failure:
            ui.status = StatusLine(f"{result.readout.value} failed: {result.failure}", error=True)
        if self._early:
            self._early.append(result)
            return
        ui.state.take(result)
        if result.readout is Readout.MATCHES:
            ui.workspace.table.keep_cursor_listed(ui.state)
        elif result.readout is Readout.GROUPINGS and result.failure:
            ui.stop_waiting_for_grouping()
        elif result.readout is Readout.GROUPINGS:
            with ui.showing_errors():
                ui.go_on_if_grouped()

    def _take_snapshot(self, snapshot: Snapshot) -> None:
        ui, early, self._early = self.ui, self._early, []
        for update in early:
            if isinstance(update, Scene) and not update.edited:
                ui.opened, ui.loading = State(ui.mode, update, snapshot), False
                ui.workspace.start(ui.opened)
                ui.status = bars.opening_status(update.notes)
            else:
                ui.state.take(update)
        state, trial = ui.state, ui.state.now.trial
        state.take(snapshot)
        ui.workspace.restore(snapshot.lesson.view)
        if isinstance(ui.dialog, NoteBox) and ui.dialog.untouched:
            annotate(ui)  # with the note of the trial that has now been reached
        ui.watched = None  # say it again: the worker may have moved its cursor, and ours not
        came_to_a_note = ui.player.has_stepped and snapshot.trial != trial and state.note
        if came_to_a_note or (state.at_a_stop and ui.answered):
            ui.player.pause()
        if ui.once_saved and ui.answered:
            go_on, ui.once_saved = ui.once_saved, None
            if not ui.has_unsaved_work:  # otherwise the status line says why
                go_on()

    def _point(self, event: events.MouseEvent) -> None:
        """A click selects a pane and what it hits there, and the wheel moves within the pane."""
        ui, x, y = self.ui, event.screen_x, event.screen_y
        rows = WHEEL_ROWS.get(type(event), 0)
        if ui.opened is None or ui.dialog or not (rows or isinstance(event, events.MouseDown)):
            return
        cursor = ui.opened.cursor
        for name, region in ui.workspace.showing.items():
            if region.contains(x, y):
                ui.workspace.select(name)
                if rows:
                    navigation.move(ui, rows)
                else:
                    ui.workspace.panes[name].point(ui.opened, y - region.y - 1, x - region.x - 1)
        ui.opened.cursor_moved |= cursor != ui.opened.cursor
        if not rows:
            self._click_on_bars(ui.opened, x, y)
        self.draw()

    def _click_on_bars(self, state: State, x: int, y: int) -> None:
        if y == self._panes_area.y - 1 and (name := self._tab_bar.pane_at(x)):
            self.ui.workspace.select(name)
        elif y == self._panes_area.bottom:
            trial = self._timeline.trial_at(state, x)
            if trial is not None:
                self.ui.send(GoTo(trial))

    def on_background_colour(self, colour: BackgroundColour) -> None:
        if colour.light:
            self.cell_diff.light = True
            self.repaint()

    def on_resize(self) -> None:
        self.call_after_refresh(self.repaint)

    def repaint(self) -> None:
        self.cell_diff.forget()
        self.draw()
        self.screen.refresh(layout=True)

    def draw(self) -> None:
        ui = self.ui
        width, height = max(self.size.width, LEAST_WIDTH), max(self.size.height, LEAST_HEIGHT)
        top = bars.header_lines(ui.opened, ui.request, ui.mode, width)
        bottom = self._bottom_lines(width)
        if ui.opened or not ui.request.picking:
            first_row = len(top) + TAB_ROWS
            rows = max(LOWEST_PANE, height - first_row - self._bottom_rows)
            self._panes_area = Region(0, first_row, width, rows)
            ui.workspace.lay_out(self._panes_area, ui.opened)
            waiting = ui.workspace.inspecting if self._awaiting_inspection else []
            ui.workspace.redraw(ui.opened, but=waiting)
            top.append(self._tab_bar.draw(width, is_choosing=isinstance(ui.dialog, PaneMenu)))
        self._top.place(Region(0, 0, width, len(top)))
        self._top.show(top)
        self._bottom.place(Region(0, height - len(bottom), width, len(bottom)))
        self._bottom.show(bottom)
        self._draw_dialog(width, height)
        ui.tell_what_is_shown()

    @property
    def _bottom_rows(self) -> int:
        """A labelling has no timeline, since it is always at its last answer."""
        return BOTTOM_ROWS + 1 if self.ui.mode.knows_truth else BOTTOM_ROWS

    def _bottom_lines(self, width: int) -> list[Line]:
        """A longer status takes the timeline's row, and then lies over the panes."""
        ui = self.ui
        speed = ui.player.speed if ui.player.playing else None
        lines = bars.status_lines(ui.opened, ui.status, ui.activity, speed, width)
        if isinstance(ui.dialog, PaneMenu):
            lines.append(line((ui.dialog.hint, BOLD)))
        else:
            lines.append([] if ui.dialog else bars.key_line(*hints_for(ui), width))
        if ui.opened and len(lines) < self._bottom_rows:
            lines.insert(0, self._timeline.draw(ui.opened, width))
        return lines

    def _draw_dialog(self, width: int, height: int) -> None:
        dialog = self.ui.dialog
        if dialog is None or isinstance(dialog, PaneMenu):
            self._box.place(None)
            return
        outer = min(width, dialog.widest + DIALOG_SIDES)
        most_rows = max(1, height - DIALOG_TOP - DIALOG_ENDS - BOTTOM_ROWS)
        lines = dialog.draw(outer - DIALOG_SIDES, most_rows)
        self._box.place(Region((width - outer) // 2, DIALOG_TOP, outer, len(lines) + DIALOG_ENDS))
        self._box.caption(dialog.title, dialog.hint)
        self._box.show(lines)
