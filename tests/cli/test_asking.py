"""Asking what a file means: on a terminal, without one, and the options kept beside the file."""

import hashlib
import json
import shlex
from pathlib import Path

import pytest
from pseudo_terminal import ESCAPE, OLG, Terminal

import tui_olg
from tui_olg.files.questions import Alternative, FileQuestion, asked_through
from tui_olg.tui.dialogs import FileQuestionBox
from tui_olg.tui.drawing.ink import width_of

PAIRS = [(one, other) for one in range(7) for other in range(one)]
YEARS = "".join(f"{one} {other} {1990 + at}\n" for at, (one, other) in enumerate(PAIRS))
LABELS = "vertex,label\n0,0\n1,0\n2,1\n3,1\n4,0\n5,-1\n6,-1\n"
SHELL = ["sh", "-c"]
COMMAND = shlex.join(OLG)


@pytest.fixture(autouse=True)
def files(write):
    write("g.txt", YEARS)
    write("l.csv", LABELS)


def keep(file, **options):
    digest = hashlib.sha256(Path(file).read_bytes()).hexdigest()
    Path(f"{file}.olg").write_text(json.dumps({"options": options, "sha256": digest}))


def choosing(*places):
    replies = iter(places)
    return asked_through(lambda choice: next(replies))


def press(terminal, shown, key):
    terminal.wait(shown)
    terminal.at_rest()
    terminal.press(key)


def weight(file="g.txt", **options):
    return tui_olg.read_graph(file, **options).adjacency.max()


def test_a_command_asks_of_each_file_and_keeps_standard_output_clean(olg):
    line = f"cat g.txt | {COMMAND} bounds - --labels l.csv --json > out.json"
    with Terminal(line, command=SHELL, size=(80, 24)) as terminal:
        press(terminal, r"weight 1 +2  column 3 is the weight[\s\S]*1,990", "1")
        press(terminal, r"Is '-1' a class[\s\S]*5 +-1", "1")  # a pipe has no beside
        press(terminal, "add --unknown -1. Keep", "y")
        assert terminal.ended() == 0
        assert "standard input: read with --columns 1,2" in terminal.text
    report = json.loads(Path("out.json").read_text())
    assert (report["lambda2"], report["labelled"]) == (pytest.approx(7), 5)
    assert report["reading"]["standard input"]["columns"] == "1,2"
    again = olg("bounds g.txt --columns 1,2 --labels l.csv --json")
    assert again.json["reading"]["l.csv"]["unknown"] == "-1" and again.json["labelled"] == 5
    assert "l.csv: read with --unknown -1, as kept in l.csv.olg" in again.err


@pytest.mark.parametrize(("key", "status"), [("\x1b", 2), ("\x03", 130)])
def test_backing_out_leaves_the_terminal_as_it_was(key, status):
    with Terminal("bounds", "g.txt") as terminal:
        press(terminal, "press 1 or 2", key)
        assert terminal.ended() == status and terminal.modes() == terminal.modes_before
        assert ("--columns 1,2" in terminal.text) == (status == 2)
        assert not terminal.screen.cursor.hidden


def test_nothing_is_asked_with_standard_input_redirected():
    with Terminal(f"{COMMAND} bounds g.txt < /dev/null", command=SHELL) as terminal:
        assert terminal.ended() == 2 and "--columns 1,2" in terminal.text


def test_the_explorer_asks_on_opening_and_for_another_graph(write):
    write("h.txt", YEARS + "7 0 2020\n")
    with Terminal("g.txt", size=(80, 24)) as terminal:
        terminal.wait("press 1 or 2")
        terminal.press("2").wait("Keep that")
        terminal.press("n").wait("g.txt: read with --")
        terminal.press("oh.txt\r").wait("press 1 or 2")
        terminal.press(ESCAPE).wait("h.txt: column 3")
        terminal.press("oh.txt\r").wait("press 1 or 2")
        terminal.press("1").wait("Keep that")
        terminal.press("y").wait("now kept in h.txt.olg")
        terminal.press("og.txt\r").wait("press 1 or 2")
        assert terminal.press("\x03").ended() == 0
    assert weight("h.txt") == 1 and not Path("g.txt.olg").exists()


def test_kept_options_lose_to_flags_and_do_not_outlive_a_change(olg, write):
    with choosing(0, 0):
        assert weight() == 1
    assert weight() == 1 and weight(unweighted=False) == weight(columns=[1, 2, 3]) == 2010
    write("g.txt", YEARS.replace("2010", "2011"))
    assert olg("bounds g.txt").refuses("changed since g.txt.olg", "--columns 1,2")
    with choosing(1, 0):
        assert weight() == 2011
    assert weight() == 2011
    write("g.txt", YEARS)
    assert weight() == 1


def test_another_file_of_that_name_is_left_alone(write):
    write("g.txt.olg", "my notes")
    with choosing(0):
        assert weight() == 1
    assert Path("g.txt.olg").read_text() == "my notes"


@pytest.mark.parametrize("command", ["bounds", "run", "predict", "compare --jobs 1 --repeats 1"])
def test_every_report_says_how_its_files_were_read(olg, write, command):
    write("l.csv", f"{LABELS}9,1\n")
    keep("g.txt", columns="1,2")
    keep("l.csv", unknown="-1")
    report = olg(f"{command} g.txt --labels l.csv --json").json
    assert report["reading"]["g.txt"]["columns"] == "1,2" and "l.csv" in report["reading"]
    assert report["warnings"][0] == "labels for 1 vertex not in the graph: '9'"


def test_the_library_uses_kept_options_and_reports_the_reading(folder):
    keep("g.txt", columns="1,2")
    keep("l.csv", unknown="-1")
    graph = tui_olg.read_graph("g.txt")
    report = tui_olg.bounds(graph, tui_olg.read_labels(graph, "l.csv"))
    assert report["labelled"] == 5 and report["warnings"] == []
    assert report["reading"][str(folder.resolve() / "g.txt")]["columns"] == "1,2"


def test_a_recording_needs_no_kept_options(olg):
    keep("g.txt", columns="1,2")
    olg("label g.txt --classes a,b --record a.jsonl --questions 1")
    Path("g.txt.olg").unlink()
    assert olg("label g.txt --record a.jsonl --questions 1").status == 0


@pytest.mark.parametrize(("width", "count"), [(76, 2), (76, 5), (76, 12), (30, 3), (4, 2)])
def test_the_box_fits_and_shows_text_as_text(width, count):
    rows = ("vertex", "class"), *[("\x1b[2J[red]", "長" * 60)] * 4
    alternatives = tuple(Alternative(f"it is {at} " * 6, {}, rows) for at in range(count))
    box = FileQuestionBox(FileQuestion("f", "which?", alternatives), lambda place: place)
    lines = box.draw(width, 18)
    text = "".join(part.text for row in lines for part in row)
    assert len(lines) <= 18 and "\x1b" not in text
    assert max(map(width_of, lines)) <= max(12, width)
    assert ("[2J[red]" in text and ("more" in box.hint) == (count > 4)) or width < 76
    assert box.press("x", "x") is None and box.press("", box.keys[-1])() == count - 1
