"""What a newcomer sees, and keys that are typed before there is anything to see."""

import os
import re
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from explorer import SEVENS, opened, prose
from pseudo_terminal import PALETTE, Terminal

from tui_olg.kernel.kernel_options import KernelOptions
from tui_olg.tui.drawing.ink import class_colours
from tui_olg.tui.panes.viewpoint import project

SMALL = (80, 24)
PATH = "a,b\nb,c\nc,d\n"


def named_vertices(text):
    """The row and column of each, in the picture at 80×24."""
    rows = [row[:48] for row in text.splitlines()[3:20]]
    found = ((y, at) for y, row in enumerate(rows) for at in re.finditer(r"[•●○▲△✗◎](\d+)", row))
    return {int(at[1]): (y, at.start()) for y, at in found}


def test_every_vertex_is_named_and_holds_still_through_the_tour():
    with opened("replay", "tour", size=SMALL) as terminal:
        places = named_vertices(terminal.at_rest())
        assert sorted(places) == list(range(34))
        for trial in (1, 2, 3):  # the third has no note
            terminal.press(" ").wait(f"trial {trial}/")
            assert named_vertices(terminal.at_rest()) == places


@pytest.mark.parametrize("corner", [0.0, 1.0])
def test_vertices_too_many_to_name_still_have_a_cell_each(corner):
    scene = SimpleNamespace(edges_from=lambda _: np.zeros((0, 2), dtype=int))
    view = project(scene, np.arange(100), np.full((100, 2), corner), 46, 16)
    assert not (view.crowded or view.names) and len(set(view.cells)) == 100


def test_edge_weights_are_shown_and_decide_the_cause(write):
    write("g.edges", "hub,a,9\nhub,b,1\nhub,c,0.5\n")
    write("g.labels", "a,x\nb,y\nc,y\nhub,y\n")
    with opened("g.edges", "--trials", write("order", "a\nb\nc\nhub\n")) as terminal:
        terminal.press("R").wait(prose("1 of its 3 labelled neighbours was ● x, with 86% of the"))
        terminal.press("i").wait(r"● a \(9\)  ▲ b \(1\)  ▲ c \(0\.5\)")


def test_neighbours_that_agree_are_not_given_more_credit_than_their_pull():
    with opened("karate") as terminal:
        terminal.press(":10\r").wait(prose("was ● Mr. Hi, and distant labels added the most"))
        terminal.wait(r"neighbours +−0\.42.*\n.*further off +−0\.80")


def test_an_explanation_is_whole_on_a_small_screen():
    with opened("karate", size=SMALL) as terminal:
        terminal.press("  ").wait(r"Trial 2[\s\S]*" + "changed 4 guesses to ")


def test_a_class_named_after_a_colour_gets_it():
    colours = class_colours(["Blue team", "bored", "cyan", "other", "red"])
    assert [each.color.name for each in colours] == ["blue", "magenta", "cyan", "yellow", "red"]


def test_the_race_waits_to_be_asked_for():
    with opened("karate", size=(200, 60)) as terminal:
        terminal.press("R").wait("finished")
        assert "MNI" not in terminal.at_rest()


def test_the_palette_has_every_kernel_option():
    with opened("karate") as terminal:
        terminal.press(f"{PALETTE}setting:")
        for name in KernelOptions.declared():
            terminal.wait(f"Setting: {name}…")
        terminal.press(" normalized\ron\r").wait(r"1-Proj · normalized, ridge 0\.1")
        terminal.press(f"{PALETTE}ridge\r0\r").wait("1-Proj · passive")


@contextmanager
def loading():
    """The screen, while its worker is stuck on opening the trials."""
    os.mkfifo("order")
    with Terminal("karate", "--trials", "order") as terminal:
        terminal.wait("q quit")
        yield terminal


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (">>", "trial 7/34"),
        (" /16\r\r", "2 . 16 "),
        ("RFmistaken\r", "3 of 34: mistaken"),
        ("Nquite so\r", "│quite so"),
        ("m", "close-up"),
    ],
)
def test_keys_typed_while_the_graph_loads_count_in_order(write, keys, expected):
    with loading() as terminal:
        terminal.press(keys).wait("once the graph is open")
        write("order", SEVENS)
        terminal.wait(expected)


def test_q_does_not_wait_for_the_graph():
    with loading() as terminal:
        assert terminal.press(">q").ended() == 0


def test_keys_typed_while_another_graph_loads_are_for_that_one(write):
    write("g.edges", PATH)
    with opened("karate") as terminal:
        terminal.press("og.edges\r/c\r").wait(r"g · 4 vertices[\s\S]*▸c")


def test_an_answer_typed_while_the_graph_loads_labels_nothing(folder, write):
    os.mkfifo("g.edges")
    with Terminal("label", "g.edges", "--classes", "x,y", "--record", "a.jsonl") as terminal:
        terminal.wait("q quit")
        terminal.press("cx\r1").wait("once the graph is open")
        write("g.edges", PATH)
        terminal.wait("that key came before this question was shown")
        terminal.at_rest()
    assert len((folder / "a.jsonl").read_text().splitlines()) == 1
