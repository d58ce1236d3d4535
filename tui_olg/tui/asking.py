"""The actions that open a dialog."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tui_olg.study.request import Request
from tui_olg.tui import menus
from tui_olg.tui.controls import Controls
from tui_olg.tui.dialogs import Choice, Chooser, Entry, Page
from tui_olg.tui.help import help_page

CARRIED_OVER = ("learner", "strategy", "bias", "noise", "ridge", "normalized", "seed")


def ask_for_trial(controls: Controls) -> None:
    last = f" to {controls.app.board.now.total:,}" if controls.app.board else ""
    controls.ask(menus.whole_number("Go to a trial", controls.go_to, f"From 0{last}."))


def ask_for_class(controls: Controls) -> None:
    shown = controls.question_shown
    choices = [
        Choice(name, partial(controls.send, "answer", label, shown))
        for label, name in enumerate(controls.board.now.classes.names)
    ]
    controls.ask(Chooser.among("Answer", choices))


def ask_for_new_class(controls: Controls) -> None:
    def accept(name: str) -> Callable[[], None]:
        return partial(controls.send, "add_class", name)

    controls.ask(Entry("Add a class", accept, explanation="Its name."))


def ask_for_setting(controls: Controls, setting: str) -> None:
    controls.ask(menus.named_setting(setting, controls.configure))


def ask_for_kernel(controls: Controls, name: str) -> None:
    controls.ask(menus.kernel_number(name, controls.board.now.settings, controls.configure))


def ask_for_positive(controls: Controls) -> None:
    controls.ask(menus.positive_class(controls.board.scene.class_names, controls.configure))


def ask_for_seed(controls: Controls) -> None:
    def set_seed(seed: int) -> None:
        controls.configure({"seed": seed})

    explanation = "For random choices. A random order of trials starts again."
    current = str(controls.board.now.settings.seed)
    controls.ask(menus.whole_number("Seed", set_seed, explanation, current))


def ask_for_graph(controls: Controls) -> None:
    controls.ask(menus.graph_picker(partial(_open, controls)))


def _open(controls: Controls, graph: str) -> None:
    request = replace(controls.app.request, graph=graph)
    if controls.app.board:  # the files' options were for the graph that is open
        settings = vars(controls.app.board.now.settings)
        request = Request(graph, flags={name: settings[name] for name in CARRIED_OVER})
    controls.by_hand("open", request)


def export(controls: Controls) -> None:
    suggested = controls.app.request.predictions or f"{controls.board.scene.name}-predictions.csv"
    write = partial(controls.send, "save_predictions")
    controls.ask(menus.file_to_write("Export predictions", str(suggested), write, controls.ask))


def record(controls: Controls) -> None:
    request = controls.app.request
    if request.labelling:
        controls.app.say(f"every answer is already in {request.record}")
        return
    suggested = f"{controls.board.scene.name}.jsonl"
    write = partial(controls.send, "save_recording")
    controls.ask(menus.file_to_write("Write a recording", suggested, write, controls.ask))


def find(controls: Controls) -> None:
    board = controls.board

    def select(vertex: int) -> None:
        board.cursor = vertex

    controls.ask(menus.vertex_finder(board.scene.names, select))


def palette(controls: Controls) -> None:
    keyless_first = sorted(controls.app.actions, key=lambda action: bool(action.keys))
    choices = [
        Choice(action.title, partial(action.run, controls), action.shown_keys)
        for action in keyless_first
    ]
    controls.ask(Chooser.among("Commands", choices))


def show_help(controls: Controls) -> None:
    app = controls.app
    keys = [("1…9", "Answer with the class shown beside that key")]
    keys += [(action.shown_keys, action.title) for action in app.actions if action.keys]
    notes = app.board.scene.notes if app.board else []
    controls.ask(Page("Help", partial(help_page, keys, notes)))
