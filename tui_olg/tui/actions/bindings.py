"""The one table of actions, which the keys, the palette, the key bar and the help all read."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from tui_olg.base.errors import InputError
from tui_olg.tui.actions import groups, mistakes, navigation, prompts
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.dialogs import MenuItem, Page, help_page
from tui_olg.tui.panes.pane import FAR
from tui_olg.worker import commands

ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
KEY_NAMES = {**ARROWS, "escape": "esc", "pageup": "pgup", "pagedown": "pgdn"}


class Action(NamedTuple):
    keys: str  # with spaces between
    title: str
    run: Callable[[Controller], object]
    hint: str = ""  # its word in the key bar, if it is there
    once: bool = False  # holding its key down does not repeat it
    asks: bool = False  # it opens a dialog, which takes the keys that follow
    shared_title: str = ""  # its row in the help, if it shares one

    @property
    def palette_title(self) -> str:
        return f"{self.title}…" if self.asks else self.title

    @property
    def shown_keys(self) -> str:
        return " ".join(KEY_NAMES.get(key, key) for key in self.keys.split())


def _sending(command: commands.Command) -> Callable[[Controller], None]:
    return lambda ui: ui.send(command)


def _opening(pane: str) -> Callable[[Controller], None]:
    return lambda ui: ui.workspace.toggle_enlarged(pane)


def _skip(ui: Controller) -> None:
    ui.send(commands.Skip(ui.question_shown))


def _run_to_the_end(ui: Controller) -> None:
    ui.send(commands.GoTo(FAR))


def _play_the_adversary(ui: Controller) -> None:
    if ui.state.scene.listed:  # the lesson would refuse only after it has restarted
        raise InputError("these trials come from a file, which fixes their order")
    ui.player.pause()
    ui.send(commands.StartAdversary())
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
    items = (
        MenuItem(one.palette_title, partial(one.run, ui), one.shown_keys) for one in keyless_first
    )
    ui.choose("Commands", items)


def _help(ui: Controller) -> None:
    tasks = {}
    for task, actions in _tasks_for(ui).items():
        rows: dict[str, list[str]] = {}
        for action in actions:
            if action.keys:
                title = action.shared_title or action.title
                rows.setdefault(title, []).append(action.shown_keys)
        tasks[task] = [(" ".join(keys), title) for title, keys in rows.items()]
        if BY_NAME_OF_CLASS in actions:
            tasks[task].insert(0, ("1…9", "Answer with the class shown beside that key"))
    ui.dialog = Page("Help", partial(help_page, tasks, ui.opened.scene.notes if ui.opened else []))


def _both(
    keys: str, title: str, run: Callable[[Controller, int], object], hint: str = ""
) -> list[Action]:
    """Two actions, which give `run` 1 and −1, and share a row of the help.

    `keys` is like "j | k", and `title` like "Move {down/up}".
    """
    before, on, back, after = re.split("[{/}]", title)
    shared = f"{before}{on} or {back.lower()}{after}"
    forwards, backwards = keys.split(" | ")
    return [
        Action(forwards, before + on + after, lambda ui: run(ui, 1), hint, shared_title=shared),
        Action(backwards, before + back + after, lambda ui: run(ui, -1), shared_title=shared),
    ]


def _each(
    title: str, run: Callable[..., object], names: Iterable[str], asks: bool = False
) -> list[Action]:
    """An action for each name. These have no keys, and are found in the palette."""
    return [
        Action("", title.format(name.replace("_", " ")), partial(run, name=name), asks=asks)
        for name in names
    ]


def _next_pane(ui: Controller, direction: int) -> None:
    ui.workspace.select(ui.workspace.neighbour(direction))


BY_NAME_OF_CLASS = Action("c", "Answer with a class by name", prompts.answer_by_name, asks=True)
FILTER = Action("F", "Filter the table and the picture", mistakes.choose_filter, asks=True)
GROUPS = Action("W", "Where: regions or other groups. Again, to regroup", groups.show_groups)
NEXT_MISTAKE, PREVIOUS_MISTAKE = _both(
    "> | <", "{Next/Previous} mistake, and its cause", mistakes.seek_mistake, "mistake"
)
TO_A_PANE = Action("g", "Go to a pane, by its first letter", navigation.choose_pane, asks=True)
INSPECTING = [
    Action("i", "Inspect the selected vertex in full", _opening("inspector")),
    Action(".", "Walk to a neighbour or a pulling label", mistakes.walk, asks=True),
    Action(",", "Walk back", mistakes.walk_back),
]
Tasks = dict[str, list[Action]]
LOG: Tasks = {
    "Find when a log went wrong": [
        Action("R", "Play it to the end, and plot the error rate", _run_to_the_end, "to end"),
        *_both("} | {", "{Next/Previous} change in the error rate", mistakes.seek_change, "change"),
        GROUPS._replace(title="Who or what: mistakes by a column's values", hint="who"),
    ]
}
EXPLORING: Tasks = {
    "Play the trials": [
        Action("space", "Next trial", _sending(commands.QueueNextTrial()), "step"),
        Action("b", "One trial back", _sending(commands.Back()), "back"),
        Action("p", "Play or pause", lambda ui: ui.player.toggle(), "play"),
        *_both("] | [", "Play {faster/slower}", _change_speed),
        Action("R", "Run to the end", _run_to_the_end, "to end"),
        Action("r", "Restart", _sending(commands.GoTo(0))),
        Action(":", "Go to a trial", prompts.go_to_trial, asks=True),
    ],
    "Follow a mistake to its cause": [
        NEXT_MISTAKE,
        PREVIOUS_MISTAKE._replace(hint="mistake"),
        Action("C", "Confused classes; enter lists the mistakes", _opening("confusion")),
        FILTER,
        Action("t", "Go to the selected vertex's trial, or list them", mistakes.go_to_its_trial),
        *INSPECTING,
    ],
    "Ask what if": [
        Action(
            "E", "Edit the graph: link, cut or flip a label", prompts.choose_edit, "edit", asks=True
        ),
        Action("u", "Undo an edit, or a change to the trials", _sending(commands.Undo())),
    ],
    "Read the bounds, and compare learners": [
        Action("B", "Explain the bounds and the other figures", _opening("bounds"), "explain"),
        Action("A", "Play the adversary against the guarantee", _play_the_adversary),
        Action(
            "l", "Next learner, on the same trials", _sending(commands.NextLearner()), "learner"
        ),
        Action("L", "Choose the learner", prompts.choose_learner, asks=True),
        Action("V", "Versus: a second learner beside it", prompts.choose_rival, asks=True),
        *_both("d | D", "Their {next/previous} disagreement", mistakes.seek_disagreement),
    ],
    "Choose the trials yourself": [
        BY_NAME_OF_CLASS,
        Action("a", "Passive or active from here on", _sending(commands.ToggleActive()), "active"),
        Action(
            "O",
            "Nature's order: random, crawl or adversary",
            partial(prompts.change_setting, name="order"),
            asks=True,
        ),
        Action("n", "Half a trial: hold the label back", _sending(commands.HoldLabel())),
        Action("enter", "Try this vertex next, or open this row", mistakes.enter),
        Action("x", "Skip the next vertex", _skip),
        Action("h", "Hide or show unrevealed labels", navigation.toggle_labels),
        Action("", "Choose the positive class", prompts.choose_positive, asks=True),
    ],
    "Recordings and files": [
        Action("N", "Attach a note to this trial", prompts.annotate, asks=True),
        Action("w", "Write a recording", prompts.record, asks=True),
        Action("X", "Cut the trials after this one", _sending(commands.CutTrialsAhead())),
        Action("e", "Export predictions", prompts.export, asks=True),
        Action("o", "Open another graph or a recording", prompts.pick_graph, asks=True),
    ],
}
LABELLING: Tasks = {
    "Answer": [
        BY_NAME_OF_CLASS,
        Action("x", "Skip this question", _skip, "skip", once=True),
        Action("b u", "Undo", _sending(commands.Undo()), "undo", once=True),
        Action(
            "enter", "Answer or correct this vertex, or open this group", mistakes.enter, "ask this"
        ),
        Action("a", "Add a class", prompts.add_class, asks=True),
    ],
    "Check the answers": [
        *_both(
            "> | <",
            "{Next/Previous} suspect, to confirm or correct",
            lambda ui, sign: ui.send(commands.SeekSuspect(sign)),
            "suspects",
        ),
        Action("d", "Draw a random spot check", _sending(commands.SpotCheck()), "check"),
        FILTER,
        *INSPECTING,
        Action("", "Choose the learner", prompts.choose_learner, asks=True),
    ],
    "Files": [
        Action("e", "Export predictions", prompts.export, "export", asks=True),
        Action("w", "Say where the answers are kept", _say_where),
    ],
}
ALWAYS: Tasks = {
    "Move about": [
        Action("/", "Find a vertex", navigation.find, "find", asks=True),
        TO_A_PANE,
        *_both("tab | shift+tab", "{Next/Previous} pane", _next_pane),
        Action("z", "Enlarge the pane, or put it back", navigation.enlarge, "enlarge"),
        *_both("j | k", "Move {down/up}", navigation.move),
        *_both("down | up", "Move, or walk in the picture, {down/up}", navigation.arrow),
        *_both(
            "right | left",
            "Walk in the picture, {right/left}",
            lambda ui, right: navigation.arrow(ui, 0, right),
        ),
        *_both("pagedown | pageup", "Page {down/up}", navigation.turn_page),
        *_both(
            "G end | home", "{Last/First} row", lambda ui, sign: navigation.move(ui, sign * FAR)
        ),
        Action("s", "Sort by the next column", navigation.sort_by_next),
        Action("S", "Reverse the sort", navigation.reverse_sort),
        Action("f", "Pin the cursor, or let it move with the trials", navigation.toggle_pinned),
        Action("", "Sort the vertices by", navigation.choose_sort, asks=True),
    ],
    "Look at the graph": [
        GROUPS,
        Action("+ =", "Into the selected vertex's region", groups.go_in),
        Action("-", "Out of the region or group", groups.go_out),
        Action("v", "Shade by error rate, Kᵢᵢ, the cut and more", navigation.shade_by_next),
        Action("P", "Save the picture as SVG", prompts.export_picture, asks=True),
        Action("m", "Close-up: the vertex's neighbourhood", navigation.toggle_close_up),
        Action("", "Shade the graph by", navigation.choose_shading, asks=True),
    ],
    "At any time": [
        Action("escape", "Back out, or stop a long jump", navigation.back_out),
        Action("ctrl+p", "Command palette: every action and setting", _palette, asks=True),
        *_each("Setting: {}", prompts.change_setting, prompts.SETTINGS, asks=True),
        Action("ctrl+l", "Redraw the screen", lambda ui: ui.host.repaint()),
        Action(
            "ctrl+z", "Suspend, until the shell's fg", lambda ui: ui.host.action_suspend_process()
        ),
        Action("? f1", "Help", _help, "help"),
        Action("q ctrl+c", "Quit", prompts.leave, "quit"),
    ],
}
# What the key bar offers in each pane, after the main keys and before the other hints.
WALK, SCROLL = "←↓↑→", "↓↑"
PANE_HINTS = {
    "rate": {"W": "who"},
    "graph": {WALK: "walk", "m": "close-up", "v": "shade", "+": "region"},
    "groups": {"enter": "open", "W": "regroup", "s": "sort"},
    "vertices": {"s": "sort", "/": "find", "F": "filter", "+": "region"},
    "bounds": {"B": "explain", "A": "adversary"},
    "mistakes": {SCROLL: "more"},
    "race": {"L": "choose", "V": "versus"},
    "confusion": {"enter": "list", WALK: "cell", "j": "next worst"},
    "inspector": {"i": "in full", ".": "neighbours", "t": "its trial"},
    "trials": {SCROLL: "select"},
    "note": {"p": "next note", "N": "edit it"},
}


def _tasks_for(ui: Controller) -> Tasks:
    of_log = LOG if ui.opened and ui.opened.is_log else {}
    return of_log | {"exploring": EXPLORING, "labelling": LABELLING}[ui.mode.name] | ALWAYS


def actions_for(ui: Controller) -> list[Action]:
    return [action for actions in _tasks_for(ui).values() for action in actions]
