import re

import networkx as nx
import numpy as np
import pytest
from explorer import opened
from pseudo_terminal import ESCAPE, Terminal

import tui_olg
from tui_olg.graph.layout import is_legible, layout

SMALL = (80, 24)


def test_the_hardest_region_opens_down_to_a_picture_and_its_mistakes(olg):
    report = olg("run digits-even-odd --by region --json").json
    worst = report["groups"][0]
    number = worst["value"].split()[0]
    regions = tui_olg.regions(tui_olg.read_graph("digits-even-odd"))
    mistaken = [
        at
        for at, trial in enumerate(report["trials"], 1)
        if trial["mistake"] and regions[trial["vertex"]].split()[0] == number
    ]
    with opened("digits-even-odd", size=SMALL) as terminal:
        terminal.wait(f"Regions: {len(report['groups'])}")
        terminal.press("R").wait(rf"▸{number} .* {worst['vertices']} .* {worst['error']:.0%} ")
        terminal.press("\r").wait(rf"› region {number} .* {worst['vertices']} vertices")
        terminal.press("<").wait(f"trial {mistaken[-1]}/")
        terminal.press("<").wait(f"trial {mistaken[-2]}/")
        terminal.press("+").wait(rf"region {number}\.\d+ [\s\S]*tied to ")
        terminal.press(ESCAPE).wait(rf"▸{number}\.\d+ ")
        terminal.press(ESCAPE).wait(rf"▸{number} ")
        assert "›" not in terminal.at_rest()


def test_one_key_goes_to_a_vertex_s_region_and_the_other_panes_keep_to_it():
    regions = tui_olg.regions(tui_olg.read_graph("karate"))
    members = {vertex for vertex, name in regions.items() if name == regions["16"]}
    with opened("karate", size=(120, 50)) as terminal:
        terminal.press("R").wait("trial 34/34")
        terminal.press("/16\r+").wait(re.escape(f"karate › region {regions['16']}"))
        terminal.wait("tied to")
        screen = terminal.at_rest()
        assert set(re.findall(r"\n│[ ▸](\d+) +[●▲] ", screen)) == members
        assert set(re.findall(r"│ ?\d+ [✓✗] (\d+) ", screen)) <= members
        terminal.press("\r").wait(r"trial (?!34)\d+/34")  # it goes back, and adds no trial
        terminal.press("R").wait("trial 34/34")
        terminal.press("C").wait("taken for")
        cells = re.findall(r"│[●▲] \D+?  +([\d·]+) +([\d·]+)", terminal.at_rest())
        assert sum(int(cell) for row in cells for cell in row if cell != "·") == len(members)
        terminal.press("C/16\r+").wait("there is no smaller region")
        terminal.press("--").wait("this is the whole graph")


def test_closing_the_inspector_returns_to_the_region_s_picture():
    with opened("karate", size=SMALL) as terminal:
        terminal.press("gr\r").wait("tied to region")
        terminal.press("gvi").wait("esc back")
        terminal.press(ESCAPE).wait(r"› region[\s\S]*╭─ Vertices")
        terminal.press("gr").wait("This region has none within it")


def test_keys_typed_ahead_of_a_region_wait_for_it():
    with opened("digits-even-odd", size=SMALL) as terminal:
        terminal.press("\rj\r").wait(r"region 1\.2 ")


def test_the_same_table_groups_by_a_column_and_sorts(write):
    write("rows.csv", "vertex,floor\n" + "".join(f"{v},{'abb'[v % 3]}\n" for v in range(34)))
    with opened("karate", "--vertices", "rows.csv", size=SMALL) as terminal:
        terminal.press("WWfloor\r").wait(r"▸b +22 .*\n│ a +12 ")
        terminal.press("S").wait(r"▸a +12 .*\n│ b +22 ")
        terminal.press("\r").wait("floor a · 12 vertices")
        terminal.press("WWclass\r").wait(r"Mr. Hi +5 ●+ ")


def test_a_labeller_sees_which_regions_have_no_answer():
    arguments = "label", "karate", "--classes", "a,b", "--record", "answers.jsonl"
    with Terminal(*arguments, size=(140, 40)) as terminal:
        terminal.wait("What is")
        terminal.press("1").wait("1 answer")
        terminal.press("W").wait(r"answers↑ doubt suspects")
        answers = re.findall(r"\n│[ ▸]\d \(\d+\) +\d+ \S+ +(\d) +\d+%", terminal.at_rest())
        assert answers == ["0", "0", "0", "1"]


@pytest.mark.parametrize(
    ("network", "expected"),
    [(nx.grid_2d_graph(70, 70), True), (nx.random_regular_graph(6, 4900, seed=0), False)],
)
def test_a_large_graph_is_drawn_whole_only_if_its_picture_shows_something(network, expected):
    graph = tui_olg.Graph.from_sparse(nx.to_scipy_sparse_array(network, dtype=np.float64))
    assert is_legible(graph, layout(graph)) is expected
