"""The actions that change what is looked at, and leave the run alone."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from tui_olg.base.errors import InputError
from tui_olg.graph.names import clean_name
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.actions.groups import go_up
from tui_olg.tui.dialogs import Chooser, MenuItem
from tui_olg.tui.panes.pane import Pane
from tui_olg.tui.panes.shadings import BY_CLASS, SHADINGS
from tui_olg.tui.panes.vertex_list import BY_NAME, columns_for
from tui_olg.tui.tab_bar import PaneMenu
from tui_olg.worker import commands
from tui_olg.worker.updates import TRIALS_THREAD

MOST_MATCHES = 200


def _after(name: str, names: Sequence[str]) -> str:
    return names[(names.index(name) + 1) % len(names) if name in names else 0]


def _moving(ui: Controller) -> Pane:
    """The pane that up and down act on. The picture shares the table's cursor."""
    workspace = ui.workspace
    return workspace.table if workspace.current == "graph" else workspace.panes[workspace.current]


def move(ui: Controller, rows: int) -> None:
    pane = _moving(ui)
    pane.move(ui.state, rows)
    if ui.player.playing and pane is ui.workspace.table:
        ui.state.pinned = True  # or the next trial would take the cursor back


def turn_page(ui: Controller, direction: int) -> None:
    move(ui, direction * _moving(ui).page)


def arrow(ui: Controller, down: int, across: int = 0) -> None:
    state, workspace = ui.state, ui.workspace
    start = state.cursor
    if not workspace.panes[workspace.current].shift(state, across, down):
        if not down:
            raise InputError("← and → walk in the picture; g g goes there")
        move(ui, down)
    elif workspace.current == "graph":
        state.pinned |= ui.player.playing
        names, is_linked = state.scene.names, state.cursor in state.neighbours(start)
        tie = "a neighbour of" if is_linked else "not linked to"
        ui.say(f"{names[state.cursor]} is {tie} {names[start]} · the comma walks back")


def choose_pane(ui: Controller) -> None:
    ui.dialog = PaneMenu(ui.workspace)


def find(ui: Controller) -> None:
    state = ui.state

    def select(vertex: int) -> None:
        state.cursor = vertex
        if state.listed is not None and not state.listed[vertex]:
            state.filters = ()
        if ui.workspace.current == "groups":  # which shows no vertex
            ui.workspace.select("vertices")

    choose_vertex(ui, "Find a vertex", range(len(state.scene.names)), select)


def choose_vertex(
    ui: Controller, title: str, among: Sequence[int], then: Callable[[int], object]
) -> None:
    """By its name or id: an exact match comes first, then those that start so, then the rest."""
    if not among:
        raise InputError("there is no such vertex to choose")
    state, names, ids = ui.state, ui.state.scene.names, ui.state.scene.ids
    searched = [column[vertex] for column in (names, ids) if column for vertex in among]
    # One long string is searched in milliseconds, where a million short ones are not.
    exact = "\0" + "\0".join(searched) + "\0"
    folded = exact.casefold()

    def item(vertex: int) -> MenuItem:
        label = state.label_text(vertex)
        detail = f"{ids[vertex]}  {label}" if ids else label
        return MenuItem(names[vertex], partial(then, vertex), detail)

    def search(typed: str) -> list[MenuItem]:
        name = clean_name(typed)
        equal = _holding(exact, f"\0{name}\0")
        starting = _holding(folded, f"\0{name.casefold()}")
        containing = _holding(folded, name.casefold())
        best = chain(*(islice(found, MOST_MATCHES) for found in (equal, starting, containing)))
        return list(map(item, dict.fromkeys(among[place % len(among)] for place in best)))

    ui.dialog = Chooser(title, search)


def _holding(names: str, needle: str) -> Iterator[int]:
    """The places of the names that hold the needle. A NUL comes before and after each name."""
    place = -1
    counted_to = 0
    found = names.find(needle)
    while 0 <= found < len(names) - 1:
        place += names.count("\0", counted_to, found + 1)
        yield place
        counted_to = found + 1
        found = names.find(needle, names.find("\0", counted_to))


def back_out(ui: Controller) -> None:
    workspace = ui.workspace
    if ui.awaited_grouping:
        ui.stop_waiting_for_grouping()
    elif ui.player.playing:
        ui.player.pause()
    elif TRIALS_THREAD in ui.busy:
        ui.send(commands.Stop())
    elif workspace.enlarged:
        workspace.toggle_enlarged(workspace.current)
    elif workspace.picture.local:
        workspace.picture.local = False
    elif ui.opened and len(ui.opened.filters) > len(ui.opened.groups):
        ui.opened.clear_filters()
    elif ui.opened and ui.opened.groups:
        go_up(ui)
    else:
        workspace.select(workspace.home)
        ui.send(commands.Withdraw())


def enlarge(ui: Controller) -> None:
    workspace = ui.workspace
    if workspace.enlarged:
        workspace.enlarged = False
    else:
        workspace.toggle_enlarged(workspace.current)


def sort_by(ui: Controller, name: str, reverse: bool = False) -> None:
    ui.workspace.table.sorted_by, ui.workspace.table.reversed = BY_NAME[name], reverse
    ui.workspace.bring_up("vertices")


def choose_sort(ui: Controller) -> None:
    def item(name: str) -> MenuItem:
        is_current = name == ui.workspace.table.sorted_by.name
        return MenuItem(name, partial(sort_by, ui, name), is_current=is_current)

    ui.choose("Sort by", (item(column.name) for column in columns_for(ui.state, every=True)))


def sort_by_next(ui: Controller) -> None:
    if ui.workspace.current == "groups":
        ui.workspace.groups.sort_by_next(ui.state)
        return
    names = [column.name for column in columns_for(ui.state, every=True)]
    sort_by(ui, _after(ui.workspace.table.sorted_by.name, names))


def reverse_sort(ui: Controller) -> None:
    if ui.workspace.current == "groups":
        ui.workspace.groups.reverse_sort()
        return
    table = ui.workspace.table
    sort_by(ui, table.sorted_by.name, not table.reversed)


def toggle_pinned(ui: Controller) -> None:
    state = ui.state
    state.pinned = not state.pinned
    if not state.pinned and state.now.focus is not None:
        state.cursor = state.now.focus
    ui.say("the cursor stays where it is" if state.pinned else "the cursor moves with the trials")


def toggle_labels(ui: Controller) -> None:
    ui.state.labels_hidden = not ui.state.labels_hidden


def shade_by(ui: Controller, name: str) -> None:
    ui.workspace.picture.shading = name
    ui.workspace.bring_up("graph")


def choose_shading(ui: Controller) -> None:
    def item(name: str) -> MenuItem:
        title = "class" if name == BY_CLASS else name
        is_current = name == ui.workspace.picture.shading
        return MenuItem(title, partial(shade_by, ui, name), is_current=is_current)

    ui.choose("Shade by", map(item, SHADINGS))


def shade_by_next(ui: Controller) -> None:
    shade_by(ui, _after(ui.workspace.picture.shading, list(SHADINGS)))


def toggle_close_up(ui: Controller) -> None:
    ui.workspace.picture.toggle_close_up(ui.state)
    ui.workspace.bring_up("graph")
