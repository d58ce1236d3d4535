"""The actions that change what is looked at, and leave the run alone."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.dialogs.finder import vertex_finder
from tui_olg.tui.panes.base import Pane
from tui_olg.tui.panes.graph.shading import SHADINGS
from tui_olg.tui.panes.table.columns import COLUMNS
from tui_olg.worker.commands import Do

Item = TypeVar("Item")


def _after(item: Item, items: Sequence[Item]) -> Item:
    return items[(items.index(item) + 1) % len(items)]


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


def pan(ui: Controller, across: int) -> None:
    if not ui.workspace.picture.can_pan:
        ui.say("the graph pans once it is zoomed in; press +")
        return
    ui.workspace.picture.pan(across, 0)
    ui.workspace.bring_up("graph")


def move_or_pan(ui: Controller, down: int) -> None:
    workspace = ui.workspace
    if workspace.current == "graph" and workspace.picture.can_pan:
        workspace.picture.pan(0, down)
    else:
        move(ui, down)


def find(ui: Controller) -> None:
    state = ui.state
    ui.dialog = vertex_finder(state.scene.names, partial(setattr, state, "cursor"))


def back_out(ui: Controller) -> None:
    workspace = ui.workspace
    if ui.player.playing:
        ui.player.pause()
    elif ui.busy.get("trials"):
        ui.send(Do.STOP)
    elif workspace.enlarged:
        workspace.enlarged = False
    elif workspace.picture.local or workspace.picture.zoom > 1:
        workspace.picture.reset_view()
    else:
        workspace.select("vertices")
        ui.send(Do.WITHDRAW)


def enlarge(ui: Controller) -> None:
    ui.workspace.enlarged = not ui.workspace.enlarged


def sort_by_next(ui: Controller) -> None:
    ui.workspace.table.sort_by(_after(ui.workspace.table.sorted_by, COLUMNS))


def reverse_sort(ui: Controller) -> None:
    table = ui.workspace.table
    table.sort_by(table.sorted_by, not table.reversed)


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
    shade_by(ui, _after(ui.workspace.picture.shading, SHADINGS))


def zoom(ui: Controller, factor: float) -> None:
    ui.workspace.picture.zoom_by(ui.state, factor)
    ui.workspace.bring_up("graph")


def toggle_neighbourhood(ui: Controller) -> None:
    ui.workspace.picture.local = not ui.workspace.picture.local
    ui.workspace.bring_up("graph")
