"""The actions that open a graph or write a file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from tui_olg.base.errors import InputError
from tui_olg.files.bundled import bundled_graphs, graph_files
from tui_olg.files.exports.writing import check_writable
from tui_olg.session.request import Request
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.dialogs.boxes import Choice, Chooser, Entry, matching
from tui_olg.worker.commands import Open, Save

TOUR = "tour"
FORMATS = " CSV, or the whole graph if it ends in .graphml or .gexf."
CARRIED_OVER = ("learner", "strategy", "bias", "noise", "ridge", "normalized", "seed")


def pick_graph(ui: Controller) -> None:
    here = dict.fromkeys(map(str, graph_files(Path())), "a file in this folder")
    known = [*bundled_graphs().items(), *here.items()]
    choices = [Choice(name, partial(_open, ui, name), text) for name, text in known]

    tour = Open(Request(trials=TOUR) if ui.opened else replace(ui.request, trials=TOUR))
    choices.insert(0, Choice(TOUR, partial(ui.send, tour), "new here? A narrated walk through it"))

    def search(typed: str) -> list[Choice]:
        found = matching(choices, typed)
        if typed and not any(choice.text == typed for choice in found):
            found.append(Choice(typed, lambda: _open(ui, str(_path(typed))), "open this path"))
        return found

    ui.dialog = Chooser("Open a graph", search)


def _open(ui: Controller, graph: str) -> None:
    request = replace(ui.request, graph=graph)
    if ui.opened:  # the files' options were for the graph that is open
        settings = vars(ui.opened.now.settings)
        request = Request(graph, flags={name: settings[name] for name in CARRIED_OVER})
    ui.send(Open(request))


def export(ui: Controller) -> None:
    suggested = ui.request.predictions or f"{ui.state.scene.name}-predictions.csv"
    _ask_where(ui, "Export predictions", str(suggested), recording=False)


def record(ui: Controller) -> None:
    if ui.request.labelling:
        ui.say(f"every answer is already in {ui.request.record}")
    else:
        _ask_where(ui, "Write a recording", f"{ui.state.scene.name}.jsonl", recording=True)


def _ask_where(ui: Controller, title: str, suggested: str, recording: bool) -> None:
    def accept(typed: str) -> Callable[[], object]:
        if typed == "-":
            raise InputError("standard output is the screen; name a file")
        path = _path(typed)
        check_writable(path, force=True)
        return partial(confirm, path) if path.is_file() else partial(ui.send, Save(path, recording))

    def confirm(path: Path) -> None:
        yes = Choice("yes, overwrite it", partial(ui.send, Save(path, recording, force=True)))
        no = Choice("no, keep it", lambda: None)
        ui.dialog = Chooser.among(f"{path.name} exists. Overwrite it?", [no, yes])

    ui.dialog = Entry(title, accept, suggested, "The file to write." + FORMATS * (not recording))


def _path(typed: str) -> Path:
    if not typed:
        raise InputError("name a file")
    try:
        return Path(typed).expanduser()
    except RuntimeError:  # ~ before a name that is no user's
        return Path(typed)
