"""What if: the menu that edits the graph around the selected vertex."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.graph.classes import UNKNOWN
from tui_olg.graph.edits import Link, Relabel
from tui_olg.tui.actions import prompts
from tui_olg.tui.actions.controller import Controller
from tui_olg.tui.dialogs import MenuItem, Run, TextBox, vertex_finder
from tui_olg.tui.state import State

MOST_LISTED = 2000  # vertices; among more, one is found by typing its name


def _id(state: State, vertex: int) -> str:
    """Its name in the graph's file, which is what an edit holds."""
    return (state.scene.ids or state.scene.names)[vertex]


def choose_edit(ui: Controller) -> None:
    ui.player.pause()
    state = ui.state
    vertex, name = state.cursor, state.scene.names[state.cursor]
    neighbours = state.neighbours(vertex).tolist()

    def link(weight: float, other: int) -> None:
        ui.lesson.edit(Link(_id(state, vertex), _id(state, other), weight))

    def flip(text: str, label: str) -> MenuItem:
        return MenuItem(text, partial(ui.lesson.edit, Relabel(_id(state, vertex), label)))

    def ask_for_class() -> None:
        ui.choose(f"The label of {name}", [flip(each, each) for each in labels])

    def with_other(text: str, among: Iterable[int], then: Callable[[int], None]) -> MenuItem:
        return MenuItem(f"{text}…", partial(_ask_for_vertex, ui, text, among, then))

    labels, label = state.scene.class_names, state.label_of(vertex)
    others = [each for each in labels if label == UNKNOWN or each != state.now.classes.names[label]]
    strangers = np.setdiff1d(np.arange(len(state.scene.names)), [vertex, *neighbours]).tolist()
    choices = [
        flip(f"Flip the label of {name} to {others[0]}", others[0])
        if len(others) == 1
        else MenuItem(f"Flip the label of {name}…", ask_for_class),
        with_other(f"Link {name} to another vertex", strangers, partial(link, 1.0)),
        with_other(f"Cut an edge of {name}", neighbours, partial(link, 0.0)),
        with_other(f"Change the weight of an edge of {name}", neighbours, partial(_weigh, ui)),
        with_other("Edit another vertex", range(len(state.scene.names)), partial(_edit_at, ui)),
    ]
    if edits := state.now.lesson.edits:
        choices += [
            MenuItem(f"Take back: {each}", partial(ui.lesson.edit, each, True))
            for each in edits.all
        ]
        choices.append(MenuItem("Export the edited graph…", partial(prompts.export_graph, ui)))
    ui.choose("What if? Your files stay as they are", choices)


def _edit_at(ui: Controller, vertex: int) -> None:
    ui.state.cursor = vertex
    choose_edit(ui)


def _ask_for_vertex(
    ui: Controller, title: str, among: Iterable[int], then: Callable[[int], None]
) -> None:
    state, vertices = ui.state, list(among)
    if not vertices:
        raise InputError("there is no such vertex to choose")
    if len(vertices) > MOST_LISTED:
        ui.dialog = vertex_finder(state.scene.names, state.scene.ids, then)
        ui.dialog.title = f"{title}: type a name"
        return
    classes = [*state.now.classes.names, ""]  # UNKNOWN takes the last
    choices = [
        MenuItem(state.scene.names[each], partial(then, each), classes[state.label_of(each)])
        for each in vertices
    ]
    ui.choose(title, choices)


def _weigh(ui: Controller, other: int) -> None:
    state, scene = ui.state, ui.state.scene
    vertex = state.cursor
    place = scene.starts[vertex] + state.neighbours(vertex).tolist().index(other)
    weight = 1 if scene.weights is None else scene.weights[place]

    def accept(typed: str) -> Run:
        link = Link(_id(state, vertex), _id(state, other), prompts.number(typed))
        return partial(ui.lesson.edit, link)

    title = f"The weight of {scene.names[vertex]}–{scene.names[other]}"
    ui.dialog = TextBox(
        title, accept, f"{weight:g}", "A heavier edge binds its ends more; 0 cuts it."
    )
