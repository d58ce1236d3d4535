"""The actions that ask for something: a setting, a trial, a class or a file."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.files.bundled import bundled_graphs, graph_files
from tui_olg.files.exports.writing import check_writable
from tui_olg.kernel.options import USUAL_RIDGE
from tui_olg.learning.orders import ORDERS
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.session.request import Request
from tui_olg.session.settings import PER_LEARNER, Settings
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.dialogs import Chooser, MenuItem, TextBox, matching
from tui_olg.worker.commands import (
    AddClass,
    Against,
    Annotate,
    Answer,
    Command,
    Configure,
    GoTo,
    Open,
    Save,
)

SUMMARIES = {"order": ORDERS, "strategy": {name: kind.summary for name, kind in STRATEGIES.items()}}
TOUR = "tour"
FORMATS = " CSV, or the whole graph if it ends in .graphml or .gexf."
# The settings that the palette can change, and that carry over to the next graph opened.
SETTINGS = {**PER_LEARNER, "seed": Settings.declared()["seed"]}


def _entry(
    ui: Controller, title: str, read: Callable[[str], Command], text: str, about: str
) -> None:
    ui.dialog = TextBox(title, lambda typed: partial(ui.send, read(typed)), text, about)


def _whole_number(typed: str) -> int:
    if not re.fullmatch(r"[0-9][0-9,_]{0,17}", typed):
        raise InputError(f"{quoted(typed)} is not a whole number from 0")
    return int(typed.replace(",", "").replace("_", ""))


def go_to_trial(ui: Controller) -> None:
    last = f" to {ui.opened.now.total:,}" if ui.opened else ""
    _entry(ui, "Go to a trial", lambda typed: GoTo(_whole_number(typed)), "", f"From 0{last}.")


def answer_by_name(ui: Controller) -> None:
    choices = [
        MenuItem(name, partial(ui.send, Answer(label, ui.question_shown)))
        for label, name in enumerate(ui.state.now.classes.names)
    ]
    ui.dialog = Chooser.among("Answer", choices)


def add_class(ui: Controller) -> None:
    _entry(ui, "Add a class", AddClass, "", "Its name.")


def annotate(ui: Controller) -> None:
    trial = ui.state.now.trial
    title = f"A note on trial {trial:,}" if trial else "A note before the first trial"
    _entry(
        ui,
        title,
        Annotate,
        ui.state.note,
        "w writes it into a recording, where play pauses for it.",
    )


def _number(typed: str) -> float:
    try:
        return float(typed)
    except ValueError:
        raise InputError(f"{quoted(typed)} is not a number") from None


def change_setting(ui: Controller, name: str) -> None:
    """Ask for it as its declaration suggests: from a list, or typed."""
    declared, settings = Settings.declared()[name], ui.state.now.settings
    title = name.replace("_", " ").capitalize()

    def command(value: object) -> Configure:
        change: dict[str, Any] = {name: value}
        if change == {"normalized": True}:  # which needs a ridge
            change["ridge"] = settings.ridge or USUAL_RIDGE
        elif change == {"ridge": 0}:
            change["normalized"] = False
        settings.updated(change)  # a bad value is refused while its box is still open
        return Configure(change)

    def offer(text: str, value: object) -> MenuItem:
        about = SUMMARIES.get(name, {}).get(text, "")
        return MenuItem(text, lambda: ui.send(command(value)), about)

    if declared.type is bool:
        ui.dialog = Chooser.among(title, [offer("on", True), offer("off", False)])
    elif declared.choices:
        ui.dialog = Chooser.among(title, [offer(each, each) for each in declared.choices])
    else:
        readers: dict[type, Callable[[str], object]] = {int: _whole_number, float: _number}
        read, present = readers.get(declared.type, str), str(getattr(settings, name))
        _entry(
            ui, title, lambda typed: command(read(typed)), present.removesuffix(".0"), declared.help
        )


def choose_learner(ui: Controller) -> None:
    choices = [
        MenuItem(name, partial(ui.send, Configure({"learner": name})), summary)
        for name, summary in ui.state.scene.learners.items()
    ]
    ui.dialog = Chooser.among("Learner", choices)


def choose_rival(ui: Controller) -> None:
    now = ui.state.now
    choices = [MenuItem("(none)", partial(ui.send, Against(None)))] if now.rival else []
    for name, summary in ui.state.scene.learners.items():
        if name != now.settings.learner:
            choices.append(MenuItem(name, partial(ui.send, Against(name)), summary))
    ui.dialog = Chooser.among(f"A second learner, beside {now.learner.title}", choices)


def choose_positive(ui: Controller) -> None:
    choices = [
        MenuItem(name or "(all classes)", partial(ui.send, Configure({"positive": name})))
        for name in (*ui.state.scene.class_names, None)
    ]
    ui.dialog = Chooser.among("Positive class", choices)


def pick_graph(ui: Controller) -> None:
    here = dict.fromkeys(map(str, graph_files(Path())), "a file in this folder")
    known = [*bundled_graphs().items(), *here.items()]
    choices = [MenuItem(name, partial(_open, ui, name), text) for name, text in known]

    tour = Open(Request(trials=TOUR) if ui.opened else replace(ui.request, trials=TOUR))
    choices.insert(
        0, MenuItem(TOUR, partial(ui.send, tour), "new here? A narrated walk through it")
    )

    def search(typed: str) -> list[MenuItem]:
        found = matching(choices, typed)
        if typed and not any(choice.text == typed for choice in found):
            found.append(MenuItem(typed, lambda: _open(ui, str(_path(typed))), "open this path"))
        return found

    ui.dialog = Chooser("Open a graph", search)


def _open(ui: Controller, graph: str) -> None:
    request = replace(ui.request, graph=graph)
    if ui.opened:  # the files' options were for the graph that is open
        settings = vars(ui.opened.now.settings)
        request = Request(graph, flags={name: settings[name] for name in ("learner", *SETTINGS)})
    ui.send(Open(request))


def export(ui: Controller) -> None:
    suggested = ui.request.predictions or f"{ui.state.scene.name}-predictions.csv"
    _ask_where(ui, "Export predictions", str(suggested), recording=False)


def record(ui: Controller) -> None:
    _ask_where(ui, "Write a recording", f"{ui.state.scene.name}.jsonl", recording=True)


def _ask_where(ui: Controller, title: str, suggested: str, recording: bool) -> None:
    def accept(typed: str) -> Callable[[], object]:
        if typed == "-":
            raise InputError("standard output is the screen; name a file")
        path = _path(typed)
        check_writable(path, force=True)
        return partial(confirm, path) if path.is_file() else partial(ui.send, Save(path, recording))

    def confirm(path: Path) -> None:
        yes = MenuItem("yes, overwrite it", partial(ui.send, Save(path, recording, force=True)))
        no = MenuItem("no, keep it", lambda: None)
        ui.dialog = Chooser.among(f"{path.name} exists. Overwrite it?", [no, yes])

    ui.dialog = TextBox(title, accept, suggested, "The file to write." + FORMATS * (not recording))


def _path(typed: str) -> Path:
    if not typed:
        raise InputError("name a file")
    try:
        return Path(typed).expanduser()
    except RuntimeError:  # ~ before a name that is no user's
        return Path(typed)
