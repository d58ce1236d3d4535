"""The actions that ask for something: a setting, a trial, a class, a file or an edit."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tui_olg.base.disk import expanded
from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.files.bytes.recognition import is_recording_file
from tui_olg.files.exports.writing import check_writable
from tui_olg.files.graphs.bundled import EXAMPLE_LOG, bundled_graphs, graph_files
from tui_olg.files.tables.times import UNIX_TIME
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.edits import Link, Relabel
from tui_olg.kernel.kernel_options import USUAL_RIDGE
from tui_olg.learning.strategies import STRATEGIES
from tui_olg.learning.trial import ORDERS
from tui_olg.session.request import Request
from tui_olg.session.settings import PER_LEARNER, Settings
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.actions.navigation import choose_vertex
from tui_olg.tui.dialogs import Chooser, MenuItem, NoteBox, Run, TextBox, YesOrNo, matching
from tui_olg.tui.state import State
from tui_olg.worker import commands
from tui_olg.worker.updates import TRIALS_THREAD

SUMMARIES = {"order": ORDERS, "strategy": {name: kind.summary for name, kind in STRATEGIES.items()}}
TOUR = "tour"
# The settings that the palette can change, and that carry over to the next graph opened.
SETTINGS = {**PER_LEARNER, "seed": Settings.declared()["seed"]}


def _whole_number(typed: str) -> int:
    if not re.fullmatch(r"[0-9][0-9,_]{0,17}", typed):
        raise InputError(f"{quoted(typed)} is not a whole number from 0")
    return int(typed.replace(",", "").replace("_", ""))


def go_to_trial(ui: Controller) -> None:
    last = f" to {ui.opened.now.total:,}" if ui.opened else ""
    is_timed = bool(ui.opened and ui.opened.timeline.columns.time)

    def accept(typed: str) -> Run:
        if is_timed and (UNIX_TIME.fullmatch(typed) or re.search(r"[^\d,_]", typed)):
            return ui.sending(commands.GoToTime(typed))
        return ui.sending(commands.GoTo(_whole_number(typed)))

    timed = ", or a time such as 14:30 or 2025-03-03 14:30" if is_timed else ""
    ui.dialog = TextBox("Go to a trial", accept, "", f"From 0{last}{timed}.")


def answer_by_name(ui: Controller) -> None:
    items = [
        MenuItem(name, ui.sending(commands.Answer(label, ui.question_shown)))
        for label, name in enumerate(ui.state.now.classes.names)
    ]
    ui.choose("Answer", items)


def add_class(ui: Controller) -> None:
    def accept(name: str) -> Run:
        return ui.sending(commands.AddClass(name))

    ui.dialog = TextBox("Add a class", accept, "", "Its name.")


def annotate(ui: Controller) -> None:
    """If the worker has yet to answer earlier keys, the trial and its note are not known."""
    ui.player.pause()  # or the note would land on a later trial
    trial, workspace, is_known = ui.state.now.trial, ui.workspace, ui.answered
    title = f"A note on trial {trial:,}" if trial else "A note before the first trial"
    shading = workspace.picture.shading
    enlarged = workspace.current if workspace.enlarged else ""

    def accept(typed: str) -> Run:
        if not typed and not is_known:  # it would delete a note that the user has not seen
            return lambda: None
        return ui.sending(commands.Annotate(typed, shading, enlarged))

    about = "It will bring back the learner, the edits and the view. w saves the lesson."
    title, note = (title, ui.state.note) if is_known else ("A note", "")
    ui.dialog = NoteBox(title, accept, note, about)


def _number(typed: str) -> float:
    try:
        return float(typed)
    except ValueError:
        raise InputError(f"{quoted(typed)} is not a number") from None


def change_setting(ui: Controller, name: str) -> None:
    """Ask for it as its declaration suggests: from a list, or typed."""
    declared, settings = Settings.declared()[name], ui.state.now.settings
    title = name.replace("_", " ").capitalize()

    def setting_to(value: object) -> Run:
        change: dict[str, Any] = {name: value}
        if change == {"normalized": True}:  # which needs a ridge
            change["ridge"] = settings.ridge or USUAL_RIDGE
        elif change == {"ridge": 0}:
            change["normalized"] = False
        settings.updated(change)  # a bad value is refused while its box is still open
        return ui.sending(commands.Configure(change))

    def offer(text: str, value: object) -> MenuItem:
        about = SUMMARIES.get(name, {}).get(text, "")
        return MenuItem(text, lambda: setting_to(value)(), about, value == getattr(settings, name))

    if declared.type is bool:
        ui.choose(title, [offer("on", True), offer("off", False)])
    elif declared.choices:
        ui.choose(title, [offer(each, each) for each in declared.choices])
    else:
        readers: dict[type, Callable[[str], object]] = {int: _whole_number, float: _number}
        read, present = readers.get(declared.type, str), str(getattr(settings, name))
        present = present.removesuffix(".0")
        ui.dialog = TextBox(title, lambda typed: setting_to(read(typed)), present, declared.help)


def _learners(
    ui: Controller, using: Callable[[str], commands.Command], current: str | None
) -> list[MenuItem]:
    return [
        MenuItem(name, ui.sending(using(name)), summary, name == current)
        for name, summary in ui.state.scene.learners.items()
    ]


def choose_learner(ui: Controller) -> None:
    def using(name: str) -> commands.Command:
        return commands.Configure({"learner": name})

    ui.choose("Learner", _learners(ui, using, ui.state.now.settings.learner))


def choose_rival(ui: Controller) -> None:
    now = ui.state.now
    learners = _learners(ui, commands.SetRival, now.rival.name if now.rival else None)
    items = [item for item in learners if item.text != now.settings.learner]
    if now.rival:
        items.insert(0, MenuItem("(none)", ui.sending(commands.SetRival(None))))
    ui.choose(f"A second learner, beside {now.learner}", items)


def choose_positive(ui: Controller) -> None:
    def offer(name: str | None) -> MenuItem:
        choose = ui.sending(commands.Configure({"positive": name}))
        is_current = name == ui.state.now.settings.positive
        return MenuItem(name or "(all classes)", choose, is_current=is_current)

    ui.choose("Positive class", map(offer, (*ui.state.scene.class_names, None)))


def pick_graph(ui: Controller) -> None:
    recordings = filter(is_recording_file, sorted(Path().glob("*.jsonl")))
    known = {
        TOUR: "new here? A narrated walk through it",
        **bundled_graphs(),
        EXAMPLE_LOG: "a made-up log, in which something went wrong",
        **dict.fromkeys(map(str, recordings), "a recording in this folder"),
        **dict.fromkeys(map(str, graph_files(Path())), "a file in this folder"),
    }
    items = [MenuItem(name, partial(_open, ui, name), text) for name, text in known.items()]

    def search(typed: str) -> list[MenuItem]:
        found = matching(items, typed)
        if typed and not any(item.text == typed for item in found):
            found.append(MenuItem(typed, lambda: _open(ui, str(_path(typed))), "open this path"))
        return found

    ui.dialog = Chooser("Open a graph", search)


def _open(ui: Controller, name: str) -> None:
    # The options that named files were for the graph that is open.
    request = Request() if ui.opened else ui.request
    if name in (TOUR, EXAMPLE_LOG) or is_recording_file(Path(name)):
        request = replace(request, trials=name)
    elif ui.opened:
        settings = vars(ui.opened.now.settings)
        # Settings that a note brought back stay with their lesson.
        carried = () if ui.opened.now.notes else ("learner", *SETTINGS)
        request = Request(name, flags={each: settings[each] for each in carried})
    else:
        request = replace(request, graph=name)
    _once_work_is_safe(ui, f"open {name}", ui.sending(commands.Open(request)))


def leave(ui: Controller) -> None:
    _once_work_is_safe(ui, "quit", ui.host.leave)


def _once_work_is_safe(ui: Controller, doing: str, go_on: Run) -> None:
    if not ui.has_unsaved_work:
        go_on()
        return

    def save_first(own_file: bool) -> None:
        if TRIALS_THREAD in ui.busy:
            ui.send(commands.Stop())
        ui.send(commands.SaveWork(own_file))
        ui.once_saved = go_on

    def drop_first() -> None:
        ui.send(commands.DropWork())
        go_on()

    ui.player.pause()
    file = ui.state.now.lesson.file
    keep = MenuItem(f"save them in {file}, and {doing}", partial(save_first, own_file=True))
    drop = MenuItem(f"drop them, and {doing}", drop_first)
    spare = MenuItem("saves in a new file", partial(save_first, own_file=False))
    ui.dialog = YesOrNo("Your notes, trials or edits are not saved. Save them?", keep, drop, spare)


def export(ui: Controller) -> None:
    suggested = ui.request.predictions or f"{ui.state.scene.name}-predictions.csv"
    about = "CSV, or the whole graph if it ends in .graphml or .gexf."
    _ask_where(ui, "Export predictions", suggested, about, commands.SavePredictions)


def _export_graph(ui: Controller) -> None:
    about = "Ending in .graphml or .gexf. Its labels are the attribute known_label."
    suggested = f"{ui.state.scene.name}-edited.graphml"
    _ask_where(ui, "Export the edited graph", suggested, about, commands.SavePredictions)


def export_picture(ui: Controller) -> None:
    state = ui.state
    shading, cursor, hidden = ui.workspace.picture.shading, state.cursor, state.labels_hidden

    def save(path: Path, force: bool) -> commands.Command:
        return commands.SavePicture(path, force, shading, cursor, hidden)

    suggested = f"{state.scene.name}-{state.now.trial}.svg"
    _ask_where(ui, "Save the picture", suggested, "SVG, for a slide.", save)


def record(ui: Controller) -> None:
    suggested = ui.state.now.lesson.file or f"{ui.state.scene.name}.jsonl"
    about = "It holds every trial, note and edit, all the labels, and the graph if that is small."
    _ask_where(ui, "Write a recording", suggested, about, commands.SaveRecording)


def _ask_where(
    ui: Controller,
    title: str,
    suggested: str | Path,
    about: str,
    save: Callable[[Path, bool], commands.Command],
) -> None:
    def accept(typed: str) -> Run:
        if typed == "-":
            raise InputError("standard output is the screen; name a file")
        path = _path(typed)
        check_writable(path, force=True)
        return partial(confirm, path) if path.is_file() else ui.sending(save(path, False))

    def confirm(path: Path) -> None:
        overwrite = MenuItem("overwrite it", ui.sending(save(path, True)))
        keep = MenuItem("keep it", lambda: None)
        safe = keep._replace(text="keeps it")
        ui.dialog = YesOrNo(f"{path.name} exists. Overwrite it?", overwrite, keep, safe)

    ui.dialog = TextBox(title, accept, str(suggested), about)


def _path(typed: str) -> Path:
    if not typed:
        raise InputError("name a file")
    return expanded(typed)


def _id(state: State, vertex: int) -> str:
    """Its name in the graph's file, which is what an edit holds."""
    return (state.scene.ids or state.scene.names)[vertex]


def choose_edit(ui: Controller) -> None:
    ui.player.pause()
    state = ui.state
    vertex, name = state.cursor, state.scene.names[state.cursor]
    neighbours = state.neighbours(vertex).tolist()

    def link(weight: float, other: int) -> None:
        ui.send(commands.EditGraph(Link(_id(state, vertex), _id(state, other), weight)))

    def flip(text: str, label: str) -> MenuItem:
        return MenuItem(text, ui.sending(commands.EditGraph(Relabel(_id(state, vertex), label))))

    def ask_for_class() -> None:
        ui.choose(f"The label of {name}", [flip(each, each) for each in labels])

    def with_other(text: str, among: Sequence[int], then: Callable[[int], None]) -> MenuItem:
        return MenuItem(f"{text}…", partial(choose_vertex, ui, text, among, then))

    labels, label = state.scene.class_names, state.label_of(vertex)
    others = [each for each in labels if label == UNKNOWN or each != state.now.classes.names[label]]
    strangers = np.setdiff1d(np.arange(len(state.scene.names)), [vertex, *neighbours]).tolist()
    items = [
        flip(f"Flip the label of {name} to {others[0]}", others[0])
        if len(others) == 1
        else MenuItem(f"Flip the label of {name}…", ask_for_class),
        with_other(f"Link {name} to another vertex", strangers, partial(link, 1.0)),
        with_other(f"Cut an edge of {name}", neighbours, partial(link, 0.0)),
        with_other(f"Change the weight of an edge of {name}", neighbours, partial(_weigh, ui)),
        with_other("Edit another vertex", range(len(state.scene.names)), partial(_edit_at, ui)),
    ]
    if edits := state.now.lesson.edits:
        items += [
            MenuItem(f"Take back: {each}", ui.sending(commands.EditGraph(each, take_back=True)))
            for each in edits.all
        ]
        items.append(MenuItem("Export the edited graph…", partial(_export_graph, ui)))
    ui.choose("What if? Your files stay as they are", items)


def _edit_at(ui: Controller, vertex: int) -> None:
    ui.state.cursor = vertex
    choose_edit(ui)


def _weigh(ui: Controller, other: int) -> None:
    state, vertex = ui.state, ui.state.cursor
    weights = state.weights(vertex)
    weight = 1 if weights is None else weights[state.neighbours(vertex) == other][0]

    def accept(typed: str) -> Run:
        link = Link(_id(state, vertex), _id(state, other), _number(typed))
        return ui.sending(commands.EditGraph(link))

    title = f"The weight of {state.scene.names[vertex]}–{state.scene.names[other]}"
    about = "A heavier edge binds its ends more; 0 cuts it."
    ui.dialog = TextBox(title, accept, f"{weight:g}", about)
