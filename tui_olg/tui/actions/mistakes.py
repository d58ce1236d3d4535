"""The actions that find a mistake and follow it to its cause."""

from functools import partial

from tui_olg.base.errors import InputError
from tui_olg.graph.classes import UNKNOWN
from tui_olg.tui import filters
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.dialogs import Chooser, MenuItem, matching
from tui_olg.tui.drawing.ink import class_glyph
from tui_olg.tui.state import Filter

MOST_NEIGHBOURS_OFFERED = 5000


def _explain_the_trial(ui: Controller) -> None:
    """That which a jump lands on."""
    ui.state.following = True
    ui.workspace.show_inspector()


def jump(ui: Controller, trial: int) -> None:
    ui.lesson.go_to(trial)
    _explain_the_trial(ui)


def seek_mistake(ui: Controller, direction: int) -> None:
    """While the table lists one cell of the confusion, only the mistakes in that cell count."""
    cell = next((each.cell for each in ui.state.filters if each.cell and each.of_mistakes), None)
    ui.lesson.seek(direction, cell, ui.state.chosen_value)
    _explain_the_trial(ui)


def seek_disagreement(ui: Controller, direction: int) -> None:
    ui.lesson.seek_disagreement(direction)
    _explain_the_trial(ui)


def go_to_its_trial(ui: Controller) -> None:
    """A vertex that has had several offers them all."""
    state, timeline = ui.state, ui.state.timeline
    trials, names = timeline.history(state.cursor), state.now.classes.names

    def choice(trial: int) -> MenuItem:
        done = timeline.outcomes[trial - 1]
        mark = "✗" if done.mistake else "✓"
        text = f"{trial:>{len(str(trials[-1]))}} {mark} {names[done.move.label]}"
        about = "  ".join(timeline.row(trial).values())
        return MenuItem(text, partial(jump, ui, trial), about)

    if len(trials) > 1:
        title = f"The trials of {state.scene.names[state.cursor]}, with their labels"
        ui.choose(title, map(choice, trials))
    elif state.log.trial_of[state.cursor]:
        jump(ui, trials[0])
    else:
        raise InputError("this vertex has had no trial so far")


def pick(ui: Controller) -> None:
    ui.session.pick(ui.state.cursor)


def enter(ui: Controller) -> None:
    """It acts on the selected row of the current pane."""
    state, workspace = ui.state, ui.workspace
    if workspace.current == "confusion":
        _list_the_cell(ui)
    elif workspace.current == "trials":
        if len(state.listed_trials):
            jump(ui, workspace.trials.selected(state))
    elif workspace.current == "rate" or any(each.of_mistakes for each in state.filters):
        go_to_its_trial(ui)
    else:
        pick(ui)


def _list_the_cell(ui: Controller) -> None:
    state, workspace = ui.state, ui.workspace
    cell = workspace.confusion.selected(state)
    if not state.log.confusion[cell]:
        raise InputError("no trial is in that cell")
    state.filters = ()
    apply_filter(ui, filters.confused(state, *cell))
    workspace.show_inspector()
    ui.say("j k move through them, enter goes to a trial, > to the next one, esc lists all")


def choose_filter(ui: Controller) -> None:
    state = ui.state
    offered = {
        each: about
        for each, about in filters.EXPLAINED.items()
        if state.now.rival or each is not filters.DISPUTED
    }
    for of_class in (filters.labelled, filters.predicted):
        offered |= {of_class(state, label): "" for label in range(len(state.now.classes))}
    choices = [
        MenuItem(each.name, partial(apply_filter, ui, each), about)
        for each, about in offered.items()
    ]
    if state.filters:
        choices.insert(0, MenuItem("everything", partial(setattr, state, "filters", ())))

    def search(typed: str) -> list[MenuItem]:
        text = MenuItem(f"“{typed}”", partial(_search, ui, typed), "this text in its name or row")
        return matching(choices, typed) + ([text] if typed else [])

    ui.dialog = Chooser("Filter the vertices" + " further" * bool(state.filters), search)


def _search(ui: Controller, text: str) -> None:
    ui.session.search(text)
    apply_filter(ui, filters.holding(text))


def apply_filter(ui: Controller, new: Filter) -> None:
    """Filters narrow each other, but for those of one kind, which take turns."""
    state, workspace = ui.state, ui.workspace
    others = (each for each in state.filters if (each.kind or each.name) != (new.kind or new.name))
    state.filters = (*others, new)
    workspace.enlarged &= workspace.current in ("vertices", "graph")
    if not (workspace.current == "graph" and workspace.enlarged):
        workspace.select("vertices")
    workspace.table.keep_cursor_listed(state)


def walk(ui: Controller) -> None:
    state = ui.state
    start, names = state.cursor, state.scene.names

    def go(vertex: int) -> None:
        state.trail.append(start)
        state.cursor = vertex
        ui.workspace.show_inspector()

    def choice(vertex: int, how: str) -> MenuItem:
        label = state.label_of(vertex)
        glyph = class_glyph(label, bool(state.now.revealed[vertex]))
        of_class = "" if label == UNKNOWN else f"{glyph} {state.now.classes.names[label]}"
        return MenuItem(names[vertex], partial(go, vertex), f"{how:<13} {of_class}")

    found = state.inspected
    pulls = found.reasons.pulls if found and found.reasons else []
    hows = {pull.vertex: f"pulls {state.signed(pull.share, 3)}" for pull in pulls}
    for other in state.neighbours(start)[:MOST_NEIGHBOURS_OFFERED].tolist():
        hows.setdefault(other, "a neighbour")
    ui.choose(f"Walk from {names[start]}", [choice(*each) for each in hows.items()])


def walk_back(ui: Controller) -> None:
    if not ui.state.trail:
        raise InputError("there is nowhere to walk back to; . walks on")
    ui.state.cursor = ui.state.trail.pop()
