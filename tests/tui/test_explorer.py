"""The explorer, driven by key presses."""

import csv
import json
from itertools import pairwise

import networkx as nx
import pytest
from explorer import SEVENS, opened, prose, rows_of
from pseudo_terminal import DOWN, ESCAPE, HOME, LEFT, PALETTE, RIGHT, Terminal


@pytest.mark.parametrize("size", [(80, 24), (120, 40), (200, 60)])
def test_the_readouts_are_on_screen_at_every_size(write, size):
    with opened("karate", "--trials", write("order", SEVENS), size=size) as terminal:
        terminal.press(" " * 10).wait(r"trial 10/34  mistakes 2")
        terminal.wait(
            r"‖g‖² 29\.62  λ₂ 0\.4685  diameter 5  cut-size bound 93\.91 ≥ 34 trials: vacuous"
        )
        terminal.wait("mistakes 2 · at most 9")
        terminal.press("B").wait(r"mistake bound \d[\s\S]*‖g\*‖²·B = 44 × 0\.\d")
        terminal.press("j" * 12).wait(prose("11 (the edges between the classes) × 4"))
        terminal.wait(prose("× 2.13 (the smaller of 1/λ₂ and the diameter)"))
        terminal.press("Bgv")
        terminal.wait(r"▸29 +▲ Officer ✓ +△ Officer +\+1\.\d\d +│━+")
        terminal.press("l").wait(r"MNI.*trial 10/34.*\n‖g‖² 22\.18.*does not apply")
        terminal.press(":34\r").wait("trial 34/34  mistakes 4")
        terminal.press("b").wait("trial 33/34")
        terminal.press("r").wait(r"trial 0/34  mistakes 0\n‖g‖² 0 ")
        assert terminal.press("q").ended() == 0


def test_the_screen_plays_what_olg_run_plays(olg, folder):
    with opened(
        "karate", "--seed", 3, "--active", 4, "--record", "r.jsonl", "--predictions", "p.csv"
    ) as terminal:
        terminal.press("]]]]p").wait("finished: ")
        assert "playing" not in terminal.settle()
        assert terminal.press("q").ended() == 0
    expected = olg("run karate --seed 3 --active 4 --json --predictions q.csv").json["trials"]
    played = [json.loads(line) for line in (folder / "r.jsonl").read_text().splitlines()[1:]]
    for key in ("vertex", "prediction", "active"):
        assert [trial[key] for trial in played] == [trial[key] for trial in expected]
    on_screen, by_command = (
        list(csv.reader((folder / name).read_text().splitlines())) for name in ("p.csv", "q.csv")
    )
    assert [row[:2] for row in on_screen] == [row[:2] for row in by_command]


def test_picking_holding_and_playing_nature():
    with opened("karate", size=(120, 60)) as terminal:
        terminal.press("a").wait("the learner picks 33")
        terminal.wait(r"next pick.*\n.*\n.*◎ 33 +1\.000")
        terminal.press("n").wait(
            r"33 predicted △ Officer \(a tie\)  space reveal  or what if:  1 Mr\. Hi  2 Officer"
        )
        terminal.wait(r"▸33 +· +◎")
        terminal.press("1").wait("trial 1/34  mistakes 1")
        terminal.wait(r"1 ✗ 33 ● Mr\. Hi, guessed △ Officer active")
        terminal.press("bb").wait("trial 0/34")
        terminal.press("a/16\r").wait("▸16")
        terminal.press("\r").wait(r"1 ✗ 16 ● Mr")
        terminal.press("n ").wait("trial 2/34")
        upcoming = terminal.wait(r"next is (\d+)")[1]
        terminal.press("x").wait("trial 2/33")
        terminal.wait(f"skipped {upcoming};")
        terminal.press("\x0c").wait(rf"next is (?!{upcoming} )")
        terminal.press("2").wait("press n to hold one back")


def test_sorting_moving_and_pinning():
    with opened("karate") as terminal:
        terminal.press(f"{PALETTE}sort\rdegree\r{HOME}").wait(r"deg↓.*\n│▸33")
        assert rows_of(terminal.settle())[:5] == ["33", "0", "32", "2", "1"]
        terminal.press(f"S{HOME}").wait(r"deg↑.*\n│▸11")
        terminal.press(f"gvssGk{DOWN}k").wait(r"▸32 .*\n│ 33")
        terminal.press("f ").wait("trial 1/34")
        assert "▸32" in terminal.settle()


def test_the_worked_recording_shows_the_extra_projection():
    with opened("replay", "abcd", size=(80, 24)) as terminal:
        terminal.press("   ").wait(r"3 ✗ c.*\n.*\+1 extra projection")
        terminal.press("gv").wait(r"a +▲ yes ✓ +△ yes +\+1\.00")
        terminal.press(f"{PALETTE}choose learner\r1-proj\r").wait(r"a +▲ yes ✓ +○ no +−0\.27")
        terminal.press(" ").wait("that was the last trial")


def test_the_inspector_the_shadings_and_the_help_open():
    with opened("karate", size=(80, 24)) as terminal:
        terminal.press(":8\rz").wait("esc back")
        assert "Trials" not in terminal.settle()
        terminal.press(ESCAPE).wait("Graph[\\s\\S]*Trials")
        terminal.press("i").wait(r"pull hardest[\s\S]*Kᵢᵢ")
        terminal.press("iv").wait(r"Kᵢᵢ  ░ 0\.09–")
        terminal.press("v").wait(r"active score  ░ ")
        terminal.press("v").wait(r"kernel column  ░ −\S+ to ")
        terminal.press("?").wait("Next trial")
        terminal.press(" " * 7).wait("algebraic connectivity")


def test_settings_and_graphs_change_without_leaving(folder):
    with opened("karate") as terminal:
        terminal.press(f"   {PALETTE}bias\r-1\r").wait("--bias takes 0 or a number")
        terminal.press("\x152\r").wait(r"1-Proj · bias 2 · passive.*trial 3/34.*\n.*does not apply")
        terminal.press(f"{PALETTE}positive\rMr\r").wait(r"● rest")
        terminal.press(f"{PALETTE}strategy\rv-opt\ra").wait("active, v-opt")
        terminal.press("w\r").wait("3 trials recorded to karate.jsonl")
        terminal.press("w\r").wait("karate.jsonl exists")
        terminal.press(f"{ESCAPE}eout.csv\r").wait("predictions written to out.csv")
        terminal.press(f"{PALETTE}seed\r5\r").wait("trial 0/34")
        terminal.press("onowhere.csv\r").wait("nowhere.csv: no such file")
        terminal.press("otwo-cl\r").wait("two-cliques · 20 vertices")
    assert len((folder / "karate.jsonl").read_text().splitlines()) == 4
    assert len((folder / "out.csv").read_text().splitlines()) == 35


def test_the_caret_moves_in_a_text_box():
    with opened("karate") as terminal:
        terminal.press(f":3{LEFT}1\r").wait("trial 13/34")
        terminal.press(f":192{LEFT}{LEFT}{RIGHT}\x7f\r").wait("trial 12/34")


def test_the_picker_lists_bundled_graphs_and_files(write):
    write("mine.csv", "a,b\nb,c\n")
    write("bad.csv", "a,b,-1\n")
    with Terminal(size=(80, 24)) as terminal:
        terminal.wait(r"tour +new here[\s\S]*karate +Zachary[\s\S]*mine\.csv")
        terminal.press("bad\r").wait("is negative")
        terminal.press("mine\r").wait("mine · 3 vertices")
        terminal.press("o\r").wait("A karate club")


def test_a_graph_without_labels_opens_and_can_be_taught(write):
    with opened(write("g.csv", "a,b\nb,c\nc,d\nx,y\n")) as terminal:
        terminal.wait(r"λ₂ 0\.5858  diameter 3  cut-size bound n/a")
        terminal.wait("2 components, using the largest with 4 vertices")
        terminal.press(" ").wait("there are no labels")
        terminal.press("\r").wait("◎ a predicted")
        terminal.press("1").wait("trial 1/1  mistakes 1")


def test_an_unreached_component_is_undecided(write):
    write("g.edges", "a,b\nb,c\nx,y\n")
    write("g.labels", "a,1\nc,2\n")
    with opened("g.edges", "--component", "all", "--ridge", 0.1) as terminal:
        terminal.press("  ").wait(r"trial 2/2[\s\S]* x +· +undecided")


def test_names_are_never_markup_or_control_codes(folder):
    names = ["[/x]", "\x1b]0;owned\x07", "[bold]", "日本語の名前", "two\nlines"]
    with (folder / "[y].edges").open("w", newline="") as file:
        csv.writer(file).writerows(pairwise(names))
    with (folder / "[y].labels").open("w", newline="") as file:
        csv.writer(file).writerows(zip(names, ["[/a]", "\x1b[31m"] * 3, strict=False))
    with opened("[y].edges", size=(200, 60)) as terminal:
        terminal.press(":5\r/[/\r").wait(r"trial 5/5[\s\S]*▸\[/x\]")
        assert all(
            name in terminal.settle()
            for name in ("[bold]", "�]0;owned�", "日本語の名前", "two lines")
        )
        assert terminal.press("q").ended() == 0
    assert b"\x1b]0" not in terminal.output


def test_a_queried_digit_is_drawn():
    with opened("digits-5-8", "--learner", "mni", "--active", 20, size=(80, 24)) as terminal:
        terminal.press(" ").wait(r"trial 1/356[\s\S]*██[\s\S]*██")


def test_a_large_table_is_sorted_and_searched(folder):
    nx.write_edgelist(nx.star_graph(60_000), "star.edges", data=False)
    with opened("star.edges") as terminal:
        terminal.press("gvG").wait("▸60000")
        terminal.press("/4321\r").wait("▸4321 ")
        terminal.press(f"{PALETTE}sort\rdegree\rS").wait("deg↑")
        terminal.press("G").wait(r"▸0 ")


def test_a_costly_active_score_is_not_left_pending():
    with opened("karate", "--strategy", "v-opt") as terminal:
        terminal.press("vv").wait("active score: press a")
        terminal.press("a").wait(r"active score  [░▒▓█] ")


def test_a_hidden_picture_shows_the_graph_that_was_opened_last():
    with opened("karate", size=(80, 24)) as terminal:
        terminal.wait("○△ guess")
        terminal.press("gv")
        for name in ("abcd", "karate", "two-cliques"):
            terminal.press(f"o{name}\r").wait(rf"{name} · \d+ vertices")
            terminal.press("gv").wait("Vertices")
        terminal.press("gg ").wait(r"trial 1/20[\s\S]*[●▲△○✗◎]19")
