"""Writing a lesson and editing a graph, by key presses."""

import json
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from explorer import opened
from pseudo_terminal import ESCAPE, RIGHT, Terminal

SMALL = (80, 24)
TWO_NOTES = " Nfirst\r  Nsecond\r"
LESSON = ["2", "first", "11", "25", "second"]


def saved(name="karate.jsonl"):
    events = map(json.loads, Path(name).read_text().splitlines()[1:])
    return [event.get("text") or event["vertex"] for event in events]


def test_a_restart_and_a_mended_note_cut_nothing():
    with opened("karate", "--record", "karate.jsonl") as terminal:
        terminal.press(f"{TWO_NOTES}w\r").wait("3 trials recorded")
        terminal.press("r N").wait("> first")
        terminal.press(f"{RIGHT}!\r").wait("first!")
        terminal.press("  N\r")  # typed ahead, this must neither copy a note nor erase one
        assert terminal.press("q").ended() == 0
    assert saved() == ["2", "first!", "11", "25", "second"]


def test_quitting_asks_in_one_key_and_saves_back_only_when_told(folder):
    with opened("karate") as terminal:
        terminal.press(f"{TWO_NOTES}q").wait("y save them in karate.jsonl, and quit")
        terminal.press(f"{ESCAPE}rq").wait("trial 0/")
        assert terminal.press("y").ended() == 0
        assert b"3 trials recorded to karate.jsonl" in terminal.output
    with opened("replay", "karate.jsonl") as terminal:
        assert terminal.press(" N?\rqn").ended() == 0
    assert saved() == LESSON
    with Terminal() as terminal:
        terminal.wait(r"karate\.jsonl +a recording in this folder")
        terminal.press("karate.j\r").wait("trial 0/3")
        terminal.press(" Xoabcd\r").wait("save them in karate.jsonl, and open abcd")
        terminal.press("y").wait("abcd · 4 vertices")
        assert terminal.press("q").ended() == 0
    assert saved() == LESSON[:2] and len(list(folder.iterdir())) == 1


def test_quitting_twice_never_replaces_the_lesson_s_own_file():
    with opened("karate") as terminal:
        assert terminal.press(f"{TWO_NOTES}qy").ended() == 0
    with opened("replay", "karate.jsonl") as terminal:
        assert terminal.press(" Xqq").ended() == 0
    assert (saved(), saved("karate-2.jsonl")) == (LESSON, LESSON[:2])


def test_only_y_overwrites_a_file(write):
    write("karate.jsonl", "mine")
    with opened("karate") as terminal:
        for key in ("\r", "n", "q", ESCAPE):
            terminal.press(f" wkarate.jsonl\r{key}")
        terminal.press("wkarate.jsonl\r").wait(r"trial 4/[\s\S]*karate\.jsonl exists")
        assert Path("karate.jsonl").read_text() == "mine"
        terminal.press("y").wait("4 trials recorded to karate.jsonl")


@pytest.mark.parametrize("ending", ["ctrl+c", "signal", "hang-up"])
def test_work_is_saved_in_a_spare_file_however_it_ends(write, ending):
    write("karate.jsonl", "mine")
    with opened("karate") as terminal:
        terminal.press(f"{TWO_NOTES} Nhalf typ").wait("half typ")
        if ending == "hang-up":
            terminal.hang_up()
            terminal.process.wait(15)
        else:
            terminal.press("\x03") if ending == "ctrl+c" else terminal.process.terminate()
            assert terminal.ended() in (0, 128 + signal.SIGTERM)
            assert b"4 trials recorded to karate-2.jsonl" in terminal.output
    assert saved("karate-2.jsonl") == [*LESSON, "23", "half typ"]
    assert Path("karate.jsonl").read_text() == "mine"


def test_a_crash_of_the_worker_loses_no_note():
    with opened("karate") as terminal:
        terminal.press(f"{TWO_NOTES}r").wait(r"trial 0/34")
        terminal.at_rest()
        terminal.family()[1].kill()
        assert terminal.ended() == 1 and b"karate.jsonl holds the run" in terminal.output
    assert saved() == LESSON


def test_b_takes_a_pick_back():
    with opened("karate") as terminal:
        terminal.press(f"{TWO_NOTES}:1\r").wait("trial 1/")
        terminal.press("/33\r\r").wait("b takes it back")
        terminal.press("b").wait("undid your pick")
        terminal.press("p").wait(r"trial 3/34[\s\S]*second")


def test_play_does_not_pause_for_a_note_that_an_earlier_key_went_to():
    with opened("karate") as terminal:
        terminal.press(TWO_NOTES).wait(r"trial 3/34[\s\S]*second")
        terminal.press("b").wait("trial 2/34")
        terminal.press("bp").wait("trial 3/34")


def test_a_note_brings_back_its_learner_edits_shading_and_pane():
    with opened("two-cliques", size=SMALL) as terminal:
        terminal.press("  lVvote\r").wait("MNI")
        terminal.press("E\r").wait("what if 19 is 0")
        terminal.press("vzNNow MNI\r Nlater\rqy").ended()
    with opened("replay", "two-cliques.jsonl", size=SMALL) as terminal:
        terminal.press(" ").wait(r"1-Proj.*trial 1/3  mistakes \d · at most 1\n.*\ng go to")
        terminal.press(" ").wait(r"MNI.*Vote \d\n.*\nwhat if 19 is 0[\s\S]*Kᵢᵢ[\s\S]*esc back")
        terminal.press("l").wait("C-Proj")
        terminal.press(" ").wait(r"MNI.*trial 3/3[\s\S]*later")
        terminal.press("r").wait(r"1-Proj.*trial 0/3  mistakes 0 · at most 1\n.*\ng go to")
        assert terminal.press("q").ended() == 0


def test_one_edit_makes_the_bound_vacuous(olg):
    with opened("two-cliques", size=SMALL) as terminal:
        terminal.wait("bound 12 mistakes at most")
        terminal.press("E").wait("Link 4 to another vertex")
        terminal.press("link\r15\r").wait(
            r"bound 23\.31 ≥ 20 trials: vacuous *\nwhat if link 4–15 +u undo"
        )
        terminal.wait(r"cut 1→2 +λ₂ 0\.169→0\.343 +bound 12→23\.3 *\n")
        terminal.press("Eexport\r\r").wait("written to two-cliques-edited.graphml")
        terminal.press("P\r").wait("the picture is in two-cliques-0.svg")
        terminal.press("u").wait(r"bound 12 mistakes at most *\ng go to")
        terminal.press("/9\rEcut\r10\r").wait("would split the graph, and cut off 10 vertices")
        terminal.at_rest()  # until the next snapshot, the refused edit counts as unsaved work
        assert terminal.press("q").ended() == 0
    exported = olg("bounds two-cliques-edited.graphml --label-attribute known_label --json")
    assert exported.json["cut_bound"] == pytest.approx(23.31, abs=0.005)
    assert ElementTree.parse("two-cliques-0.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize("answer", ["2", "cOff\r"])
def test_an_answer_against_the_file_is_shown_as_a_what_if(answer):
    with opened("karate") as terminal:
        terminal.press("n").wait("2 predicted")
        terminal.press(answer).wait(r"what if 2 is Officer +u undo\ncut 11→")
        terminal.press("B").wait(r"what-if\W+labels\W+have\W+52")
        terminal.press("u").wait(r"labels\W+themselves\W+have\W+44")
        assert terminal.press("q").ended() == 0


def test_a_setting_s_list_opens_on_its_present_value():
    with opened("karate", "--learner", "c-proj", "--order", "crawl", "--against", "gp") as terminal:
        for key, value in (("L", "c-proj"), ("O", "crawl"), ("V", "gp")):
            terminal.press(key).wait(f"▸{value} ")
            terminal.press("\r")
        terminal.press(" ").wait(r"C-Proj · passive, crawl.*trial 1/.*GP \d")


def test_the_tour_s_last_learner_stays_in_the_tour():
    with opened("replay", "tour", size=SMALL) as terminal:
        terminal.press("R").wait(r"N-Proj.*trial 18/18")
        terminal.press("otwo-cliques\r").wait(r"1-Proj.*\n.*bound 12 ")


def test_a_large_hub_offers_only_its_own_edges(write):
    write("g.edges", "".join(f"a,v{leaf}\n" for leaf in range(2100)) + "v0,far\n")
    with opened("g.edges") as terminal:
        terminal.press("/a\rEweight\rfar\r").wait("nothing matches")
        terminal.press("\x15v2099\r").wait(r"The weight of a–v2099.*\n.*> 1 ")


def test_a_search_outlives_an_edit():
    with opened("karate") as terminal:
        terminal.press("F33\r").wait("1 of 34")
        terminal.press("E\r").wait(r"cut 11 ?→[\s\S]*1 of 34")
