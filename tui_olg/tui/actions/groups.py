"""The actions that group the vertices or the trials, and go into a group and out again."""

from functools import partial

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.graph.regions import LARGEST_UNSPLIT, RegionPath
from tui_olg.learning.groups import BY_CLASS, BY_DEGREE, BY_REGION, GroupBy, Table, regions_within
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.dialogs import MenuItem
from tui_olg.tui.groupings import filter_for, grouping_of, log_columns, offered
from tui_olg.tui.state import Group

MEANINGS = {
    BY_REGION: "the graph's communities, from its links alone",
    BY_CLASS: "the label",
    BY_DEGREE: "in bands that double",
}
TABLES = {Table.LOG: "a column of the log", Table.VERTICES: "a column of --vertices"}


def show_groups(ui: Controller) -> None:
    """Bring up the table or, if the user is in it already, ask what to group by."""
    workspace = ui.workspace
    if workspace.current == "groups":
        _choose_grouping(ui)
        return
    if not workspace.groups.is_chosen and (column := _most_telling_column(ui)):
        workspace.groups.group_by(column)
    workspace.select("groups")


def _most_telling_column(ui: Controller) -> GroupBy | None:
    """Of a log's columns, the one with the value that is most surely hard."""
    state, lows = ui.state, {}
    opened = [group.by for group in state.groups]
    for by in log_columns(state):
        figures = ui.workspace.groups.figures(state, by)
        if figures and by not in opened:
            lows[by] = np.nanmax(figures.errors.low, initial=0)
    return max(lows, key=lows.__getitem__, default=None)


def _choose_grouping(ui: Controller) -> None:
    state, table = ui.state, ui.workspace.groups

    def group_by(by: GroupBy) -> None:
        table.group_by(by)
        table.is_chosen = True
        ui.once_grouped(table.by(state))

    def toggle_rise() -> None:
        table.keeps_to_rise = not table.keeps_to_rise

    def item(by: GroupBy) -> MenuItem:
        meaning = MEANINGS.get(by) or TABLES[by.table]
        is_current = table.by(state).is_region if by.is_region else by == table.by(state)
        return MenuItem(by.title, partial(group_by, by), meaning, is_current)

    items = list(map(item, offered(state)))
    if state.is_log and state.timeline.rise_near(state.now.trial):
        other_part = "all trials so far" if table.keeps_to_rise else "only the rise"
        items.append(MenuItem(other_part, toggle_rise, "which trials to count"))
    ui.choose("Group by", items)


def open_selected(ui: Controller) -> None:
    by = ui.workspace.groups.by(ui.state)
    ui.once_grouped(by, partial(_open_row, ui, by))


def _open_row(ui: Controller, by: GroupBy) -> None:
    state, workspace = ui.state, ui.workspace
    grouping, place = grouping_of(state, by), workspace.groups.selected(state)
    if grouping is None or place is None:
        raise InputError("there is no group to open yet")
    if by.is_region and len(grouping) == 1:
        workspace.select("vertices")
        return
    _go_into(ui, Group(by, grouping.values[place], place))
    if by.is_region:
        workspace.groups.group_by(BY_REGION)
        _show_region(ui, int(grouping.sizes[place]))
    elif grouping.of_trials:
        workspace.select("rate")
        workspace.select("trials")
    else:
        workspace.select("vertices")


def _go_into(ui: Controller, group: Group) -> None:
    state = ui.state
    if group not in state.groups:
        state.filters = (*state.filters, filter_for(group))
    ui.workspace.picture.local = False
    if (listed := state.listed) is not None and listed.any() and not listed[state.cursor]:
        state.cursor = int(np.where(listed, state.scene.degrees, -1).argmax())


def _show_region(ui: Controller, size: int) -> None:
    """Its picture if it is small, and otherwise the regions within it."""
    if size <= LARGEST_UNSPLIT:
        ui.workspace.select("graph")
        if ui.mode.knows_truth:
            ui.say("> and < go to this region's mistakes, and say why; esc goes up")
    else:
        ui.workspace.select("groups")
    if not ui.mode.knows_truth:
        ui.say("questions still come from the whole graph; enter on a vertex asks about it")
    ui.once_grouped(regions_within(ui.state.region))


def go_in(ui: Controller) -> None:
    """One level further towards the selected vertex, or into the selected row."""
    if ui.workspace.current == "groups":
        open_selected(ui)
        return
    state, vertex = ui.state, ui.state.cursor
    while (within := state.vertices_within) is not None and not within[vertex]:
        state.leave_group()
    ui.once_grouped(
        regions_within(state.region), partial(_open_region_of, ui, vertex, state.region)
    )


def _open_region_of(ui: Controller, vertex: int, path: RegionPath) -> None:
    state, workspace, by = ui.state, ui.workspace, regions_within(path)
    grouping = state.facts.groupings[by]
    if len(grouping) == 1:
        raise InputError("there is no smaller region; m shows a close-up, and - goes out")
    place = int(grouping.places[vertex])
    _go_into(ui, Group(by, grouping.values[place], place))
    workspace.groups.group_by(BY_REGION)
    if workspace.current != "graph":
        _show_region(ui, int(grouping.sizes[place]))
    select_its_row = partial(workspace.groups.select_group_of, state, vertex)
    ui.once_grouped(regions_within(state.region), select_its_row)


def go_out(ui: Controller) -> None:
    """The picture stays up, as it would for a zoom."""
    is_in_picture = ui.workspace.current == "graph"
    go_up(ui)
    if is_in_picture:
        ui.workspace.select("graph")


def go_up(ui: Controller) -> None:
    """Back to the table that the group was opened from."""
    if not ui.state.groups:
        raise InputError("this is the whole graph; + goes into the selected vertex's region")
    group = ui.state.leave_group()
    ui.workspace.groups.group_by(group.by, selected=group.value)
    ui.workspace.select("groups")
