"""The one table of actions, which the keys, the palette, the key bar and the help all read."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from tui_olg.base.errors import InputError
from tui_olg.tui.actions import editing, log, mistakes, navigation, prompts
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.dialogs import MenuItem, Page, help_page
from tui_olg.tui.panes.pane import FAR
from tui_olg.tui.panes.shading import SHADINGS
from tui_olg.tui.panes.vertex_columns import BY_NAME

ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
KEY_NAMES = {**ARROWS, "escape": "esc", "pageup": "pgup", "pagedown": "pgdn"}


@dataclass(frozen=True)
class Action:
    """With a `hint` it is in the key bar. With `once`, holding its key down does not repeat it.
    The title of one that opens a dialog ends in an ellipsis."""

    title: str
    run: Callable[[Controller], object]
    keys: tuple[str, ...] = ()
    hint: str = ""
    once: bool = False
    shared_title: str = ""

    @property
    def asks(self) -> bool:
        return self.title.endswith("…")

    @property
    def shown_keys(self) -> str:
        return " ".join(KEY_NAMES.get(key, key) for key in self.keys)


def _opening(pane: str) -> Callable[[Controller], None]:
    return lambda ui: ui.workspace.toggle_enlarged(pane)


def _skip(ui: Controller) -> None:
    ui.session.skip(ui.question_shown)


def _play_the_adversary(ui: Controller) -> None:
    if ui.state.scene.listed:
        raise InputError("these trials come from a file, which fixes their order")
    ui.player.pause()
    ui.lesson.start_adversary()
    ui.workspace.select("mistakes")
    ui.player.toggle()


def _say_where(ui: Controller) -> None:
    ui.say(f"every answer is already in {ui.request.record}")


def _change_speed(ui: Controller, notches: int) -> None:
    ui.player.change_speed(notches)
    if not ui.player.playing:
        ui.say(f"p plays {ui.player.speed:g} trials a second")


def _palette(ui: Controller) -> None:
    keyless_first = sorted(actions_for(ui), key=lambda action: bool(action.keys))
    choices = (MenuItem(one.title, partial(one.run, ui), one.shown_keys) for one in keyless_first)
    ui.choose("Commands", choices)


def _help(ui: Controller) -> None:
    tasks = {}
    for task, actions in _tasks_for(ui).items():
        rows: dict[str, list[str]] = {}
        for action in actions:
            if action.keys:
                title = action.shared_title or action.title.rstrip("…")
                rows.setdefault(title, []).append(action.shown_keys)
        tasks[task] = [(" ".join(keys), title) for title, keys in rows.items()]
        if BY_NAME_OF_CLASS in actions:
            tasks[task].insert(0, ("1…9", "Answer with the class shown beside that key"))
    ui.dialog = Page("Help", partial(help_page, tasks, ui.opened.scene.notes if ui.opened else []))


def _both(
    title: str, run: Callable[[Controller, int], object], keys: str, hint: str = ""
) -> list[Action]:
    """On and back. The title has their two words as {on/back}, and they share a row of the help."""
    before, on, back, after = re.split("[{/}]", title)
    shared = f"{before}{on} or {back.lower()}{after}"
    forwards, backwards = (tuple(names.split()) for names in keys.split(" | "))
    return [
        Action(before + on + after, lambda ui: run(ui, 1), forwards, hint, shared_title=shared),
        Action(before + back + after, lambda ui: run(ui, -1), backwards, shared_title=shared),
    ]


def _each(title: str, run: Callable[..., object], names: Iterable[str]) -> list[Action]:
    return [Action(title.format(name.replace("_", " ")), partial(run, name=name)) for name in names]


def _next_pane(ui: Controller, direction: int) -> None:
    ui.workspace.select(ui.workspace.neighbour(direction))


BY_NAME_OF_CLASS = Action("Answer with a class by name…", prompts.answer_by_name, ("c",))
FILTER = Action("Filter the table and the picture…", mistakes.choose_filter, ("F",))
INSPECTING = [
    Action("Inspect the selected vertex in full", _opening("inspector"), ("i",)),
    Action("Walk to a neighbour or a pulling label…", mistakes.walk, (".",)),
    Action("Walk back", mistakes.walk_back, (",",)),
]
Tasks = dict[str, list[Action]]
LOG: Tasks = {
    "Find when a log went wrong": [
        Action(
            "Play it to the end, and plot the error rate",
            lambda ui: ui.lesson.go_to(FAR),
            ("R",),
            "to end",
        ),
        *_both("{Next/Previous} change in the error rate", log.seek_change, "} | {", "change"),
        Action("Who or what: mistakes by a column's values…", log.choose_value, ("W",), "who"),
    ]
}
EXPLORING: Tasks = {
    "Play the trials": [
        Action("Next trial", lambda ui: ui.lesson.step(), ("space",), "next trial"),
        Action("One trial back", lambda ui: ui.session.back(), ("b",), "back"),
        Action("Play or pause", lambda ui: ui.player.toggle(), ("p",), "play"),
        *_both("Play {faster/slower}", _change_speed, "] | ["),
        Action("Run to the end", lambda ui: ui.lesson.go_to(FAR), ("R",)),
        Action("Restart", lambda ui: ui.lesson.go_to(0), ("r",)),
        Action("Go to a trial…", prompts.go_to_trial, (":",)),
    ],
    "Follow a mistake to its cause": [
        *_both(
            "{Next/Previous} mistake, and its cause",
            mistakes.seek_mistake,
            "> | <",
            "mistake",
        ),
        Action("Confused classes; enter lists the mistakes", _opening("confusion"), ("C",)),
        FILTER,
        Action("Go to the selected vertex's trial, or list them", mistakes.go_to_its_trial, ("t",)),
        *INSPECTING,
    ],
    "Ask what if": [
        Action("Edit the graph: link, cut or flip a label…", editing.choose_edit, ("E",), "edit"),
        Action("Undo an edit, or a change to the trials", lambda ui: ui.lesson.undo(), ("u",)),
    ],
    "Read the bounds, and compare learners": [
        Action("Explain the bounds and the other figures", _opening("bounds"), ("B",), "explain"),
        Action("Play the adversary against N-Proj's guarantee", _play_the_adversary, ("A",)),
        Action(
            "Next learner, on the same trials",
            lambda ui: ui.lesson.next_learner(),
            ("l",),
            "learner",
        ),
        Action("Choose the learner…", prompts.choose_learner, ("L",)),
        Action("Versus: a second learner beside it…", prompts.choose_rival, ("V",)),
        *_both("Their {next/previous} disagreement", mistakes.seek_disagreement, "d | D"),
    ],
    "Choose the trials yourself": [
        BY_NAME_OF_CLASS,
        Action(
            "Passive or active from here on", lambda ui: ui.lesson.toggle_active(), ("a",), "active"
        ),
        Action(
            "Nature's order: random, crawl or adversary…",
            partial(prompts.change_setting, name="order"),
            ("O",),
        ),
        Action("Half a trial: hold the label back", lambda ui: ui.lesson.hold(), ("n",)),
        Action("Try this vertex next, or open this row", mistakes.enter, ("enter",)),
        Action("Skip the next vertex", _skip, ("x",)),
        Action("Hide or show unrevealed labels", navigation.toggle_labels, ("h",)),
        Action("Choose the positive class…", prompts.choose_positive),
    ],
    "Recordings and files": [
        Action("Attach a note to this trial…", prompts.annotate, ("N",)),
        Action("Write a recording…", prompts.record, ("w",)),
        Action("Cut the trials after this one", lambda ui: ui.lesson.cut(), ("X",)),
        Action("Export predictions…", prompts.export, ("e",)),
        Action("Open another graph or a recording…", prompts.pick_graph, ("o",)),
    ],
}
LABELLING: Tasks = {
    "Answer": [
        BY_NAME_OF_CLASS,
        Action("Skip this question", _skip, ("x",), "skip", once=True),
        Action("Undo", lambda ui: ui.session.back(), ("b", "u"), "undo", once=True),
        Action("Answer or correct the selected vertex", mistakes.pick, ("enter",), "ask this"),
        Action("Add a class…", prompts.add_class, ("a",)),
    ],
    "Check the answers": [
        *_both(
            "{Next/Previous} suspect, to confirm or correct",
            lambda ui, sign: ui.labelling.seek(sign),
            "> | <",
            "suspects",
        ),
        Action("Draw a random spot check", lambda ui: ui.labelling.spot_check(), ("d",), "check"),
        FILTER,
        *INSPECTING,
        Action("Choose the learner…", prompts.choose_learner),
    ],
    "Files": [
        Action("Export predictions…", prompts.export, ("e",), "export"),
        Action("Say where the answers are kept", _say_where, ("w",)),
    ],
}
ALWAYS: Tasks = {
    "Move about": [
        Action("Find a vertex…", navigation.find, ("/",), "find"),
        *_both("{Next/Previous} pane", _next_pane, "tab | shift+tab"),
        Action("Enlarge the pane, or put it back", navigation.enlarge, ("z",), "enlarge"),
        *_both("Move {down/up}", navigation.move, "j | k"),
        *_both(
            "Move or pan {down/up}", lambda ui, down: navigation.arrow(ui, 0, down), "down | up"
        ),
        *_both(
            "Pan {right/left}", lambda ui, right: navigation.arrow(ui, right, 0), "right | left"
        ),
        *_both("Page {down/up}", navigation.turn_page, "pagedown | pageup"),
        *_both(
            "{Last/First} row", lambda ui, sign: navigation.move(ui, sign * FAR), "G end | g home"
        ),
        Action("Sort by the next column", navigation.sort_by_next, ("s",)),
        Action("Reverse the sort", navigation.reverse_sort, ("S",)),
        Action("Follow the trials, or pin the cursor", navigation.toggle_following, ("f",)),
        *_each("Sort by {}", navigation.sort_by, BY_NAME),
    ],
    "Look at the graph": [
        Action(
            "Shade by error rate, Kᵢᵢ, the cut and more",
            navigation.shade_by_next,
            ("v",),
        ),
        *_both("Zoom the graph {in/out}", lambda ui, sign: navigation.zoom(ui, 2**sign), "+ = | -"),
        Action("Save the picture as SVG…", prompts.export_picture, ("P",)),
        Action("Close-up: the vertex's neighbourhood", navigation.toggle_neighbourhood, ("m",)),
        *_each("Shade the graph by {}", navigation.shade_by, SHADINGS),
    ],
    "At any time": [
        Action("Back out, or stop a long jump", navigation.back_out, ("escape",)),
        Action("Command palette: every action and setting…", _palette, ("ctrl+p",)),
        *_each("Setting: {}…", prompts.change_setting, prompts.SETTINGS),
        Action("Redraw the screen", lambda ui: ui.host.repaint(), ("ctrl+l",)),
        Action(
            "Suspend, until the shell's fg",
            lambda ui: ui.host.action_suspend_process(),
            ("ctrl+z",),
        ),
        Action("Help", _help, ("?", "f1"), "help"),
        Action("Quit", prompts.leave, ("q", "ctrl+c"), "quit"),
    ],
}


def _tasks_for(ui: Controller) -> Tasks:
    of_log = LOG if ui.opened and ui.opened.is_log else {}
    return of_log | {"exploring": EXPLORING, "labelling": LABELLING}[ui.mode.name] | ALWAYS


def actions_for(ui: Controller) -> list[Action]:
    panes = {
        ui.workspace.panes[name].heading: name for name in ui.workspace.order if name != "note"
    }
    showing = _each("Show pane: {}", lambda ui, name: ui.workspace.select(panes[name]), panes)
    return [*(action for actions in _tasks_for(ui).values() for action in actions), *showing]
