"""The one table of actions, which the keys, the palette, the key bar and the help all read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from tui_olg.tui.actions import files, navigation, settings
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.dialogs.boxes import Choice, Chooser, Page
from tui_olg.tui.dialogs.help import help_page
from tui_olg.tui.panes.base import FAR
from tui_olg.tui.panes.graph.shading import SHADINGS
from tui_olg.tui.panes.table.columns import BY_NAME
from tui_olg.worker.commands import Command, Do, GoTo, Pick, Skip, Step

EXPLORING, LABELLING = "exploring", "labelling"
ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
KEY_NAMES = {**ARROWS, "escape": "esc", "pageup": "pgup", "pagedown": "pgdn"}


@dataclass(frozen=True)
class Action:
    """With a `hint` it is in the key bar. `only` confines it to one mode."""

    title: str
    run: Callable[[Controller], object]
    keys: tuple[str, ...] = ()
    hint: str = ""
    only: str = ""

    @property
    def shown_keys(self) -> str:
        return " ".join(KEY_NAMES.get(key, key) for key in self.keys)


def _sending(command: Command) -> Callable[[Controller], None]:
    return lambda ui: ui.send(command)


def _pick(ui: Controller) -> None:
    ui.send(Pick(ui.state.cursor))


def _inspect(ui: Controller) -> None:
    ui.workspace.bring_up("inspector")


def _skip(ui: Controller) -> None:
    ui.send(Skip(ui.question_shown))


def _change_speed(ui: Controller, notches: int) -> None:
    ui.player.change_speed(notches)
    if not ui.player.playing:
        ui.say(f"p plays {ui.player.speed:g} trials a second")


def _palette(ui: Controller) -> None:
    keyless_first = sorted(actions_for(ui), key=lambda action: bool(action.keys))
    choices = [Choice(each.title, partial(each.run, ui), each.shown_keys) for each in keyless_first]
    ui.dialog = Chooser.among("Commands", choices)


def _help(ui: Controller) -> None:
    keys = [("1…9", "Answer with the class shown beside that key")]
    keys += [(action.shown_keys, action.title) for action in actions_for(ui) if action.keys]
    ui.dialog = Page("Help", partial(help_page, keys, ui.opened.scene.notes if ui.opened else []))


def _each(title: str, run: Callable[..., object], names: Iterable[str]) -> list[Action]:
    return [Action(title.format(name), partial(run, name=name)) for name in names]


def _only(mode: str, *actions: Action) -> list[Action]:
    return [replace(action, only=mode) for action in actions]


TRIALS = [
    *_only(
        EXPLORING,
        Action("Next trial", _sending(Step()), ("space",), "step"),
        Action("One trial back", _sending(Do.BACK), ("b",), "back"),
        Action("Play or pause", lambda ui: ui.player.toggle(), ("p",), "play"),
        Action("Play slower", lambda ui: _change_speed(ui, -1), ("[",)),
        Action("Play faster", lambda ui: _change_speed(ui, 1), ("]",)),
        Action("Next learner, on the same trials", _sending(Do.NEXT_LEARNER), ("l",), "learner"),
        Action("Passive or active from here on", _sending(Do.TOGGLE_ACTIVE), ("a",), "active"),
        Action("Half a trial: hold the label back", _sending(Do.HOLD), ("n",), "hold"),
        Action("Try the selected vertex next", _pick, ("enter",)),
        Action("Restart", _sending(GoTo(0)), ("r",)),
        Action("Go to a trial", settings.go_to_trial, (":",)),
        Action("Skip the next vertex", _skip, ("x",)),
    ),
    *_only(
        LABELLING,
        Action("Skip this question", _skip, ("x",), "skip"),
        Action("Undo", _sending(Do.BACK), ("b", "u"), "undo"),
        Action("Answer or correct the selected vertex", _pick, ("enter",), "answer selected"),
        Action("Draw a random spot check", _sending(Do.SPOT_CHECK), ("d",), "check"),
        Action("Add a class", settings.add_class, ("a",)),
    ),
    Action("Answer with a class by name", settings.answer_by_name, ("c",)),
]
FILES = [
    Action("Export predictions", files.export, ("e",), "export", LABELLING),
    Action("Export predictions", files.export, ("e",), only=EXPLORING),
    Action("Write a recording", files.record, ("w",)),
    Action("Open another graph", files.pick_graph, ("o",), only=EXPLORING),
]
LOOKING = [
    Action("Find a vertex", navigation.find, ("/",), "find"),
    Action("Next pane", lambda ui: ui.workspace.select_next(1), ("tab",), "pane"),
    Action("Previous pane", lambda ui: ui.workspace.select_next(-1), ("shift+tab",)),
    Action("Enlarge the pane, or put it back", navigation.enlarge, ("z",), "enlarge"),
    Action("Sort by the next column", navigation.sort_by_next, ("s",), "sort"),
    Action("Reverse the sort", navigation.reverse_sort, ("S",)),
    Action("Move down", lambda ui: navigation.move(ui, 1), ("j",)),
    Action("Move up", lambda ui: navigation.move(ui, -1), ("k",)),
    Action("Move down, or pan the graph", lambda ui: navigation.move_or_pan(ui, 1), ("down",)),
    Action("Move up, or pan the graph", lambda ui: navigation.move_or_pan(ui, -1), ("up",)),
    Action("Pan the graph left", lambda ui: navigation.pan(ui, -1), ("left",)),
    Action("Pan the graph right", lambda ui: navigation.pan(ui, 1), ("right",)),
    Action("Page down", lambda ui: navigation.turn_page(ui, 1), ("pagedown",)),
    Action("Page up", lambda ui: navigation.turn_page(ui, -1), ("pageup",)),
    Action("First row", lambda ui: navigation.move(ui, -FAR), ("g", "home")),
    Action("Last row", lambda ui: navigation.move(ui, FAR), ("G", "end")),
    Action("Follow the trials, or pin the cursor", navigation.toggle_following, ("f",)),
    Action("Inspect the selected vertex", _inspect, ("i",), "inspect"),
    Action("Hide or show unrevealed labels", navigation.toggle_labels, ("h",), only=EXPLORING),
    Action("Shade the graph by the next value", navigation.shade_by_next, ("v",), "shade"),
    Action("Zoom the graph in", lambda ui: navigation.zoom(ui, 2), ("+", "=")),
    Action("Zoom the graph out", lambda ui: navigation.zoom(ui, 0.5), ("-",)),
    Action("Close-up: the vertex's neighbourhood", navigation.toggle_neighbourhood, ("m",)),
    Action("Redraw the screen", lambda ui: ui.host.repaint(), ("ctrl+l",)),
]
PALETTE_ONLY = [
    Action("Choose the learner", lambda ui: settings.choose(ui, "learner")),
    Action("Choose the active strategy", lambda ui: settings.choose(ui, "strategy")),
    *_each("Kernel: set the {}", settings.set_kernel, settings.KERNEL_NUMBERS),
    Action("Kernel: normalized or not", settings.toggle_normalized),
    Action("Choose the positive class", settings.choose_positive, only=EXPLORING),
    Action("Set the seed", settings.set_seed),
    *_each("Sort by {}", lambda ui, name: ui.workspace.table.sort_by(BY_NAME[name]), BY_NAME),
    *_each("Shade the graph by {}", navigation.shade_by, SHADINGS),
]
ALWAYS = [
    Action("Back out, or stop a long jump", navigation.back_out, ("escape",)),
    Action("Command palette: every action and setting", _palette, ("ctrl+p",)),
    Action("Help", _help, ("?", "f1"), "help"),
    Action("Quit", lambda ui: ui.host.leave(), ("q", "ctrl+c"), "quit"),
]


def actions_for(ui: Controller) -> list[Action]:
    panes = {pane.heading: name for name, pane in ui.workspace.panes.items()}
    showing = _each("Show pane: {}", lambda ui, name: ui.workspace.select(panes[name]), panes)
    every = [*TRIALS, *FILES, *LOOKING, *PALETTE_ONLY, *showing, *ALWAYS]
    mode = LABELLING if ui.request.labelling else EXPLORING
    return [action for action in every if action.only in ("", mode)]
