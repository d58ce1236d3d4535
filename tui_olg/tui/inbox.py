"""Taking in what the worker says."""

from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.actions.files import pick_graph
from tui_olg.tui.layout.footer import opening_notice
from tui_olg.tui.layout.workspace import Redraw
from tui_olg.tui.state import State
from tui_olg.worker.messages import Message
from tui_olg.worker.messages.graph import Failure, Matches, Scene
from tui_olg.worker.messages.run import Snapshot
from tui_olg.worker.messages.status import Busy, Notice
from tui_olg.worker.messages.vertex import Inspection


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
            case Failure(readout, cause):
                ui.notice = Notice(f"{readout.value} failed: {cause}", error=True)
        if isinstance(message, Scene):
            self._coming, self._early = message, []
        elif self._coming:
            self._early.append(message)
            if isinstance(message, Snapshot):
                self._open(self._coming, message)
        elif ui.opened:
            self._update(ui.opened, message)
        return Redraw.CURSOR if isinstance(message, Inspection) else Redraw.ALL

    def _notify(self, notice: Notice) -> None:
        ui = self._ui
        ui.notice = notice
        if notice.error:
            ui.player.pause()
            if ui.request.picking and ui.opened is None:
                ui.awaited = 0
                pick_graph(ui)

    def _open(self, scene: Scene, first: Snapshot) -> None:
        ui = self._ui
        ui.opened = State(scene, first)
        for message in self._early:
            ui.opened.take(message)
        self._coming = ui.watched = None
        for pane in ui.workspace.panes.values():
            pane.reset_view()
        if scene.has_images and not ui.request.labelling:
            ui.workspace.bring_up("inspector")
        ui.notice = opening_notice(scene.notes)

    def _update(self, state: State, message: Message) -> None:
        ui, trial = self._ui, state.now.trial
        state.take(message)
        if isinstance(message, Matches):
            ui.workspace.table.keep_cursor_listed(state)
        if isinstance(message, Snapshot):
            ui.watched = None  # the worker may have followed where the cursor has not
        came_to_a_note = state.now.trial != trial and state.note
        if came_to_a_note or (state.at_a_stop and ui.answered):
            ui.player.pause()
