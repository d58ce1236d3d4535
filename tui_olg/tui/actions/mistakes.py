"""The actions that find a mistake and follow it to its cause, and the filters that list them."""

from dataclasses import replace
from functools import partial

import numpy as np

from tui_olg.base.arrays import Mask
from tui_olg.base.errors import InputError
from tui_olg.graph.classes import UNKNOWN, is_cut
from tui_olg.learning.groups import BY_CLASS, Table
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.actions.groups import open_selected
from tui_olg.tui.dialogs import Chooser, MenuItem, matching
from tui_olg.tui.groupings import filter_for
from tui_olg.tui.state import Filter, Group, State
from tui_olg.worker import commands

MOST_NEIGHBOURS_OFFERED = 5000


def _wrong_now(state: State) -> Mask:
    return np.asarray((state.labels != UNKNOWN) & (state.now.predicted != state.labels))


def _on_the_cut(state: State) -> Mask:
    scene = state.scene
    owners = np.repeat(np.arange(len(scene.names)), np.diff(scene.starts))
    cut = is_cut(state.labels[owners], state.labels[scene.neighbours])
    return np.asarray(np.bincount(owners[cut], minlength=len(scene.names)) > 0)


def _disputed(state: State) -> Mask:
    return np.asarray(state.now.predicted != (state.now.rival or state.now).predicted)


MISTAKEN = Filter("mistaken", lambda state: state.log.mistakes_at > 0, of_mistakes=True)
DISPUTED = Filter("disputed", _disputed)
EXPLAINED = {
    MISTAKEN: "predicted wrongly at its trial",
    Filter("wrong now", _wrong_now): "the present prediction is not its label",
    Filter("unrevealed", lambda state: ~state.now.revealed): "has had no trial yet",
    Filter("revealed", lambda state: state.now.revealed): "the learner has seen its label",
    Filter("on the cut", _on_the_cut): "has a neighbour of another class",
    DISPUTED: "the two learners now predict differently",
}


def _of_class(label: int, name: str) -> Filter:
    return Filter(f"class {name}", lambda state: state.labels == label, "class")


def _predicted(label: int, name: str) -> Filter:
    return Filter(f"predicted {name}", lambda state: state.now.predicted == label, "predicted")


def _confused(state: State, label: int, prediction: int) -> Filter:
    """A cell of the confusion table."""

    def test(state: State) -> Mask:
        log = state.log
        is_in_cell = (log.labels == label) & (log.predictions == prediction)
        return np.asarray(np.append(False, is_in_cell)[log.trial_of])

    names = state.now.classes.names
    name = f"{names[label]} taken for {names[prediction]}"
    return Filter(name, test, "cell", of_mistakes=label != prediction, cell=(label, prediction))


def _explain_the_trial(ui: Controller) -> None:
    """Have the inspector show the trial that a jump lands on."""
    ui.state.pinned = False
    ui.workspace.show_inspector()


def _jump(ui: Controller, trial: int) -> None:
    ui.send(commands.GoTo(trial))
    _explain_the_trial(ui)


def seek_mistake(ui: Controller, direction: int) -> None:
    """Only the mistakes in the open groups count, and in any confusion cell that is listed."""
    state = ui.state
    cell = next((each.cell for each in state.filters if each.cell and each.of_mistakes), None)
    sought = commands.SeekMistake(direction, cell)
    for group in state.groups:
        sought = _narrowed(sought, state, group)
    ui.send(sought)
    _explain_the_trial(ui)


def _narrowed(sought: commands.SeekMistake, state: State, group: Group) -> commands.SeekMistake:
    """The worker has to tell which trials are in the group, as it looks among those to come."""
    if group.by.table is Table.LOG:
        return replace(sought, values=(*sought.values, (group.by.title, group.value)))
    if group.by == BY_CLASS:
        return replace(sought, label=group.place)
    members = filter_for(group).test(state)
    earlier = sought.vertices
    return replace(sought, vertices=members if earlier is None else members & earlier)


def seek_disagreement(ui: Controller, direction: int) -> None:
    ui.send(commands.SeekDisagreement(direction))
    _explain_the_trial(ui)


def go_to_its_trial(ui: Controller) -> None:
    """If the vertex has had several trials, list them to choose from."""
    state, timeline = ui.state, ui.state.timeline
    trials, names = timeline.history(state.cursor), state.now.classes.names

    def item(trial: int) -> MenuItem:
        done = timeline.outcomes[trial - 1]
        mark = "✗" if done.mistake else "✓"
        text = f"{trial:>{len(str(trials[-1]))}} {mark} {names[done.move.label]}"
        about = "  ".join(timeline.row(trial).values())
        return MenuItem(text, partial(_jump, ui, trial), about)

    if len(trials) > 1:
        title = f"The trials of {state.scene.names[state.cursor]}, with their labels"
        ui.choose(title, map(item, trials))
    elif state.log.trial_of[state.cursor]:
        _jump(ui, trials[0])
    else:
        raise InputError("this vertex has had no trial so far")


def enter(ui: Controller) -> None:
    """Act on the selected row of the current pane."""
    state, workspace = ui.state, ui.workspace
    if workspace.current == "groups":
        open_selected(ui)
    elif not state.mode.knows_truth:
        ui.send(commands.Pick(state.cursor))
    elif workspace.current == "confusion":
        _list_the_cell(ui)
    elif workspace.current == "trials":
        if len(state.listed_trials):
            _jump(ui, workspace.trials.selected(state))
    elif workspace.current == "rate" or _is_looking_back(state):
        go_to_its_trial(ui)
    else:
        ui.send(commands.Pick(state.cursor))


def _is_looking_back(state: State) -> bool:
    """Then enter adds no trial. One press too many on the way into a region would do so."""
    if state.groups and state.log.trial_of[state.cursor]:
        return True
    return any(each.of_mistakes for each in state.filters)


def _list_the_cell(ui: Controller) -> None:
    state, workspace = ui.state, ui.workspace
    cell = workspace.confusion.selected(state)
    if not state.confusion[cell]:
        raise InputError("no trial is in that cell")
    state.clear_filters()
    _apply_filter(ui, _confused(state, *cell))
    workspace.show_inspector()
    ui.say("j k move through them, enter goes to a trial, > to the next one, esc lists all")


def choose_filter(ui: Controller) -> None:
    state = ui.state
    classes = list(enumerate(state.now.classes.names))
    filters = [each for each in EXPLAINED if state.now.rival or each is not DISPUTED]
    filters += [make(label, name) for make in (_of_class, _predicted) for label, name in classes]
    items = [
        MenuItem(each.name, partial(_apply_filter, ui, each), EXPLAINED.get(each, ""))
        for each in filters
    ]
    if len(state.filters) > len(state.groups):
        items.insert(0, MenuItem("everything", state.clear_filters))

    def search(typed: str) -> list[MenuItem]:
        text = MenuItem(f"“{typed}”", partial(_search, ui, typed), "this text in its name or row")
        return matching(items, typed) + ([text] if typed else [])

    ui.dialog = Chooser("Filter them further" if state.filters else "Filter the vertices", search)


def _search(ui: Controller, text: str) -> None:
    """The worker does the searching, since only it has the vertices' rows."""

    def test(state: State) -> Mask:
        return (state.facts.matches or {}).get(text, np.zeros_like(state.now.revealed))

    ui.send(commands.Search(text))
    _apply_filter(ui, Filter(f"“{text}”", test, "text"))


def _apply_filter(ui: Controller, new: Filter) -> None:
    """A new filter narrows the others, and replaces any of its own kind."""
    state, workspace = ui.state, ui.workspace
    others = (each for each in state.filters if (each.kind or each.name) != (new.kind or new.name))
    state.filters = (*others, new)
    if not (workspace.enlarged and workspace.current in ("vertices", "graph")):
        workspace.enlarged = False
        workspace.select("vertices")
    workspace.table.keep_cursor_listed(state)


def walk(ui: Controller) -> None:
    state = ui.state
    start, names = state.cursor, state.scene.names

    def go(vertex: int) -> None:
        state.trail.append(start)
        state.cursor = vertex
        ui.workspace.show_inspector()

    def item(vertex: int, how: str) -> MenuItem:
        return MenuItem(names[vertex], partial(go, vertex), f"{how:<13} {state.label_text(vertex)}")

    found = state.inspected
    pulls = found.reasons.pulls if found and found.reasons else []
    hows = {pull.vertex: f"pulls {state.signed(pull.share, 3)}" for pull in pulls}
    for other in state.neighbours(start)[:MOST_NEIGHBOURS_OFFERED].tolist():
        hows.setdefault(other, "a neighbour")
    ui.choose(f"Walk from {names[start]}", [item(*each) for each in hows.items()])


def walk_back(ui: Controller) -> None:
    if not ui.state.trail:
        raise InputError("there is nowhere to walk back to; . walks on")
    ui.state.cursor = ui.state.trail.pop()


def _hint(ui: Controller) -> str:
    is_whole = len(ui.state.timeline.outcomes) >= ui.state.now.total
    return "" if is_whole else "; R plays the whole log"


def seek_change(ui: Controller, direction: int) -> None:
    state = ui.state
    starts = [stretch.first for stretch in state.timeline.stretches[1:]][::direction]
    if not starts:
        raise InputError(f"the error rate has not risen{_hint(ui)}")
    beyond = (start for start in starts if (start - state.now.trial) * direction > 0)
    _jump(ui, next(beyond, starts[0]))
    ui.workspace.bring_up("rate")
