"""The one table of actions, which the keys, the palette, the key bar and the help all read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from tui_olg.tui import asking, looking, menus
from tui_olg.tui.controls import Controls
from tui_olg.tui.panes.base import FAR
from tui_olg.tui.panes.columns import COLUMNS
from tui_olg.tui.panes.shading import SHADINGS

EXPLORING, LABELLING = "exploring", "labelling"
KEY_NAMES = {
    "escape": "esc",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pageup": "pgup",
    "pagedown": "pgdn",
}


@dataclass(frozen=True)
class Action:
    """With a `hint` it is in the key bar. `only` confines it to one mode."""

    title: str
    run: Callable[[Controls], object]
    keys: tuple[str, ...] = ()
    hint: str = ""
    only: str = ""

    @property
    def shown_keys(self) -> str:
        return " ".join(KEY_NAMES.get(key, key) for key in self.keys)


def _sending(name: str) -> Callable[[Controls], None]:
    return lambda controls: controls.send(name)


def _only(mode: str, *actions: Action) -> list[Action]:
    return [replace(action, only=mode) for action in actions]


TRIALS = [
    *_only(
        EXPLORING,
        Action("Next trial", Controls.step, ("space",), "step"),
        Action("One trial back", Controls.back, ("b",), "back"),
        Action("Play or pause", lambda c: c.player.toggle(), ("p",), "play"),
        Action("Play slower", lambda c: c.change_speed(-1), ("[",)),
        Action("Play faster", lambda c: c.change_speed(1), ("]",)),
        Action("Next learner, on the same trials", _sending("next_learner"), ("l",), "learner"),
        Action("Passive or active from here on", _sending("toggle_active"), ("a",), "active"),
        Action("Half a trial: hold the label back", Controls.hold, ("n",), "hold"),
        Action("Try the selected vertex next", Controls.pick, ("enter",)),
        Action("Restart", lambda c: c.go_to(0), ("r",)),
        Action("Go to a trial", asking.ask_for_trial, (":",)),
        Action("Skip the next vertex", Controls.skip, ("x",)),
    ),
    *_only(
        LABELLING,
        Action("Skip this question", Controls.skip, ("x",), "skip"),
        Action("Undo", Controls.back, ("b", "u"), "undo"),
        Action(
            "Answer or correct the selected vertex", Controls.pick, ("enter",), "answer selected"
        ),
        Action("Draw a random spot check", _sending("spot_check"), ("d",), "check"),
        Action("Add a class", asking.ask_for_new_class, ("a",)),
    ),
    Action("Answer with a class by name", asking.ask_for_class, ("c",)),
]
FILES = [
    Action("Export predictions", asking.export, ("e",), "export", LABELLING),
    Action("Export predictions", asking.export, ("e",), only=EXPLORING),
    Action("Write a recording", asking.record, ("w",)),
    Action("Open another graph", asking.ask_for_graph, ("o",), only=EXPLORING),
]
LOOKING = [
    Action("Find a vertex", asking.find, ("/",), "find"),
    Action("Next pane", lambda c: c.desk.select_next(1), ("tab",), "pane"),
    Action("Previous pane", lambda c: c.desk.select_next(-1), ("shift+tab",)),
    Action("Enlarge the pane, or put it back", looking.enlarge, ("z",), "enlarge"),
    Action("Sort by the next column", looking.sort_by_next, ("s",), "sort"),
    Action("Reverse the sort", looking.reverse_sort, ("S",)),
    Action("Move down", lambda c: looking.move(c, 1), ("j",)),
    Action("Move up", lambda c: looking.move(c, -1), ("k",)),
    Action("Move down, or pan the graph", lambda c: looking.move_or_pan(c, 1), ("down",)),
    Action("Move up, or pan the graph", lambda c: looking.move_or_pan(c, -1), ("up",)),
    Action("Pan the graph left", lambda c: looking.pan(c, -1), ("left",)),
    Action("Pan the graph right", lambda c: looking.pan(c, 1), ("right",)),
    Action("Page down", lambda c: looking.turn_page(c, 1), ("pagedown",)),
    Action("Page up", lambda c: looking.turn_page(c, -1), ("pageup",)),
    Action("First row", lambda c: looking.move(c, -FAR), ("g", "home")),
    Action("Last row", lambda c: looking.move(c, FAR), ("G", "end")),
    Action("Follow the trials, or pin the cursor", looking.toggle_following, ("f",)),
    Action("Inspect the selected vertex", looking.inspect, ("i",), "inspect"),
    Action("Hide or show unrevealed labels", looking.toggle_labels, ("h",), only=EXPLORING),
    Action("Shade the graph by the next value", looking.shade_by_next, ("v",), "shade"),
    Action("Zoom the graph in", lambda c: looking.zoom(c, 2), ("+", "=")),
    Action("Zoom the graph out", lambda c: looking.zoom(c, 0.5), ("-",)),
    Action("Close-up: the vertex's neighbourhood", looking.toggle_neighbourhood, ("m",)),
    Action("Redraw the screen", lambda c: c.app.repaint(), ("ctrl+l",)),
]
PALETTE_ONLY = [
    Action("Choose the learner", lambda c: asking.ask_for_setting(c, "learner")),
    Action("Choose the active strategy", lambda c: asking.ask_for_setting(c, "strategy")),
    *(
        Action(f"Kernel: set the {name}", partial(asking.ask_for_kernel, name=name))
        for name in menus.KERNEL_NUMBERS
    ),
    Action("Kernel: normalized or not", Controls.toggle_normalized),
    Action("Choose the positive class", asking.ask_for_positive, only=EXPLORING),
    Action("Set the seed", asking.ask_for_seed),
    *(
        Action(f"Sort by {column.name}", partial(looking.sort_by, column=column))
        for column in COLUMNS
    ),
    *(
        Action(f"Shade the graph by {name}", partial(looking.shade_by, shading=name))
        for name in SHADINGS
    ),
]
ALWAYS = [
    Action("Back out, or stop a long jump", Controls.back_out, ("escape",)),
    Action("Command palette: every action and setting", asking.palette, ("ctrl+p",)),
    Action("Help", asking.show_help, ("?", "f1"), "help"),
    Action("Quit", lambda c: c.app.leave(), ("q", "ctrl+c"), "quit"),
]


def actions_for(labelling: bool, pane_headings: dict[str, str]) -> list[Action]:
    showing = [
        Action(f"Show pane: {heading}", partial(looking.show, name=name))
        for name, heading in pane_headings.items()
    ]
    every = [*TRIALS, *FILES, *LOOKING, *PALETTE_ONLY, *showing, *ALWAYS]
    mode = LABELLING if labelling else EXPLORING
    return [action for action in every if action.only in ("", mode)]
