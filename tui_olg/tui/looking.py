"""The actions that change what is looked at, and leave the run alone."""

from collections.abc import Sequence
from typing import TypeVar

from tui_olg.tui.controls import Controls
from tui_olg.tui.panes.base import Pane
from tui_olg.tui.panes.columns import COLUMNS, Column
from tui_olg.tui.panes.shading import SHADINGS

Item = TypeVar("Item")


def _after(item: Item, items: Sequence[Item]) -> Item:
    return items[(items.index(item) + 1) % len(items)]


def _moving(controls: Controls) -> Pane:
    """The pane that up and down act on. The picture shares the table's cursor."""
    desk = controls.desk
    return desk.table if desk.current == "graph" else desk.panes[desk.current]


def move(controls: Controls, rows: int) -> None:
    pane = _moving(controls)
    pane.move(controls.board, rows)
    if controls.player.playing and pane is controls.desk.table:
        controls.board.following = False  # or the next frame would snatch the cursor back


def turn_page(controls: Controls, direction: int) -> None:
    move(controls, direction * _moving(controls).page)


def pan(controls: Controls, across: int) -> None:
    if not controls.desk.picture.can_pan:
        controls.app.say("the graph pans once it is zoomed in; press +")
        return
    controls.desk.picture.pan(across, 0)
    controls.desk.bring_up("graph")


def move_or_pan(controls: Controls, down: int) -> None:
    desk = controls.desk
    if desk.current == "graph" and desk.picture.can_pan:
        desk.picture.pan(0, down)
    else:
        move(controls, down)


def show(controls: Controls, name: str) -> None:
    controls.desk.select(name)


def inspect(controls: Controls) -> None:
    controls.desk.bring_up("inspector")


def enlarge(controls: Controls) -> None:
    controls.desk.enlarged = not controls.desk.enlarged


def sort_by(controls: Controls, column: Column) -> None:
    controls.desk.table.sort_by(column)


def sort_by_next(controls: Controls) -> None:
    sort_by(controls, _after(controls.desk.table.sorted_by, COLUMNS))


def reverse_sort(controls: Controls) -> None:
    table = controls.desk.table
    table.sort_by(table.sorted_by, not table.reversed)


def toggle_following(controls: Controls) -> None:
    board = controls.board
    board.following = not board.following
    if board.following and board.now.focus is not None:
        board.cursor = board.now.focus
    doing = "follows the trials" if board.following else "stays where it is"
    controls.app.say(f"the cursor {doing}")


def toggle_labels(controls: Controls) -> None:
    controls.board.labels_hidden = not controls.board.labels_hidden


def shade_by(controls: Controls, shading: str) -> None:
    controls.desk.picture.shading = shading
    controls.desk.bring_up("graph")


def shade_by_next(controls: Controls) -> None:
    shade_by(controls, _after(controls.desk.picture.shading, SHADINGS))


def zoom(controls: Controls, factor: float) -> None:
    controls.desk.picture.zoom_by(controls.board, factor)
    controls.desk.bring_up("graph")


def toggle_neighbourhood(controls: Controls) -> None:
    controls.desk.picture.local = not controls.desk.picture.local
    controls.desk.bring_up("graph")
