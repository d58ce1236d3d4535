"""The actions that change what is looked at, and leave the run alone."""

from collections.abc import Sequence
from typing import TypeVar

from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.dialogs import vertex_finder
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.panes.picture import SHADINGS
from tui_olg.tui.panes.vertex_list import BY_NAME, columns_for
from tui_olg.worker.calls import STOP
from tui_olg.worker.updates import TRIALS_THREAD

Item = TypeVar("Item")


def _after(item: Item, items: Sequence[Item]) -> Item:
    return items[(items.index(item) + 1) % len(items) if item in items else 0]


def _moving(ui: Controller) -> Pane:
    """The pane that up and down act on. The picture shares the table's cursor."""
    workspace = ui.workspace
    return workspace.table if workspace.current == "graph" else workspace.panes[workspace.current]


def move(ui: Controller, rows: int) -> None:
    pane = _moving(ui)
    pane.move(ui.state, rows)
    if ui.player.playing and pane is ui.workspace.table:
        ui.state.following = False  # or the next frame would snatch the cursor back


def turn_page(ui: Controller, direction: int) -> None:
    move(ui, direction * _moving(ui).page)


def arrow(ui: Controller, down: int, across: int = 0) -> None:
    workspace = ui.workspace
    if workspace.panes[workspace.current].shift(ui.state, across, down):
        return
    if down:
        move(ui, down)
    elif workspace.picture.shift(ui.state, across, down):
        workspace.bring_up("graph")
    else:
        ui.say("the graph pans once it is zoomed in; press +")


def find(ui: Controller) -> None:
    state = ui.state

    def select(vertex: int) -> None:
        state.cursor = vertex
        if state.listed is not None and not state.listed[vertex]:
            state.filters = ()

    ui.dialog = vertex_finder(state.scene.names, state.scene.ids, select)


def back_out(ui: Controller) -> None:
    workspace = ui.workspace
    if ui.player.playing:
        ui.player.pause()
    elif TRIALS_THREAD in ui.busy:
        ui.send(STOP)
    elif workspace.enlarged:
        workspace.toggle_enlarged(workspace.current)
    elif workspace.picture.local or workspace.picture.zoom > 1:
        workspace.picture.reset_view()
    elif ui.opened and ui.opened.filters:
        ui.opened.filters = ()
    else:
        workspace.select(workspace.home)
        ui.session.withdraw()


def enlarge(ui: Controller) -> None:
    ui.workspace.enlarged = not ui.workspace.enlarged


def sort_by(ui: Controller, name: str, reverse: bool = False) -> None:
    ui.workspace.table.sorted_by, ui.workspace.table.reversed = BY_NAME[name], reverse
    ui.workspace.bring_up("vertices")


def sort_by_next(ui: Controller) -> None:
    names = [column.name for column in columns_for(ui.state, every=True)]
    sort_by(ui, _after(ui.workspace.table.sorted_by.name, names))


def reverse_sort(ui: Controller) -> None:
    table = ui.workspace.table
    sort_by(ui, table.sorted_by.name, not table.reversed)


def toggle_following(ui: Controller) -> None:
    state = ui.state
    state.following = not state.following
    if state.following and state.now.focus is not None:
        state.cursor = state.now.focus
    doing = "follows the trials" if state.following else "stays where it is"
    ui.say(f"the cursor {doing}")


def toggle_labels(ui: Controller) -> None:
    ui.state.labels_hidden = not ui.state.labels_hidden


def shade_by(ui: Controller, name: str) -> None:
    ui.workspace.picture.shading = name
    ui.workspace.bring_up("graph")


def shade_by_next(ui: Controller) -> None:
    shade_by(ui, _after(ui.workspace.picture.shading, list(SHADINGS)))


def zoom(ui: Controller, factor: float) -> None:
    ui.workspace.picture.zoom_by(ui.state, factor)
    ui.workspace.bring_up("graph")


def toggle_neighbourhood(ui: Controller) -> None:
    ui.workspace.picture.local = not ui.workspace.picture.local
    ui.workspace.bring_up("graph")
