"""`olg label`, on the real screen, and killed for real."""

import csv
import json
import random
import re
import time

import networkx as nx
import pytest
from pseudo_terminal import ESCAPE, HOME, OLG, PALETTE, Terminal, survivors

COMMAND = ["label", "karate", "--classes", "Hi,Officer", "--record", "a.jsonl"]
MNI = ["--learner", "mni", "--strategy", "progress"]
QUESTION = r"What is (\d+)\?"


def events(folder):
    return [json.loads(line) for line in (folder / "a.jsonl").read_text().splitlines()[1:]]


def answer(terminal, key, trial):
    """Answer the question on screen, and return its vertex once the next has been drawn."""
    vertex = terminal.wait(QUESTION)[1]
    terminal.press(key).wait(rf"trial {trial} [\s\S]*What is (?!{vertex}\?)")
    return vertex


def test_a_whole_labelling(olg, folder):
    with Terminal(*COMMAND, *MNI, size=(80, 24)) as terminal:
        terminal.wait(r"MNI · bias 0\.01 · active +trial 0  classes seen 0/2[\s\S]*1 Hi +2 Officer")
        assert [answer(terminal, "2", 1), answer(terminal, "1", 2)] == ["33", "2"]
        skipped = answer(terminal, "x", 2)
        undone = answer(terminal, "1", 3)
        terminal.press("b").wait(rf"trial 2 [\s\S]*What is {undone}\?")
        terminal.press("aAway\r").wait("3 Away")
        terminal.press("/2\r\r").wait(r"correcting the answer . Hi")
        terminal.press("cAw\r").wait("saved the correction: 2 is Away")
        terminal.press("/16\r\r").wait(r"What is 16\?")
        answer(terminal, "1", 3)
        terminal.press("d").wait("spot check: drawn at random")
        checked = terminal.wait(QUESTION)[1]
        assert not re.search("guess . (Hi|Officer|Away)|score g", terminal.settle())
        assert re.search(rf"{checked} .* hidden", terminal.text)
        terminal.press("r:")
        assert not re.search("bound|≤", terminal.settle())
        terminal.kill()
    with Terminal(*COMMAND, "--force") as terminal:
        terminal.wait(rf"trial 3 [\s\S]*1 skipped[\s\S]*What is {checked}\?[\s\S]*spot check")
        answer(terminal, "2", 4)
        terminal.wait(r"accuracy \d+% \(\d+%–\d+%\) from 1 spot check")
        terminal.wait(r"by the last answers:[\s\S]*\d+, \d+")
        terminal.press(f"/{skipped}\r\r").wait(rf"What is {skipped}\?")
        terminal.press(ESCAPE).wait(rf"What is (?!{skipped}\?)")
        terminal.press(f"{PALETTE}noise\r0.5\r").wait("noise 0.5")
        terminal.press("ea.jsonl\r").wait("never overwrites")
        terminal.press("\x15out.csv\r").wait("predictions written")
        assert terminal.press("q").ended() == 0

    rows = list(csv.DictReader((folder / "out.csv").read_text().splitlines()))
    given = {row["vertex"]: row["label"] for row in rows if row["label"]}
    assert given == {"33": "Officer", "2": "Away", "16": "Hi", checked: "Officer"}
    assert len(rows) == 34 and all(row["prediction"] in ("Hi", "Officer", "Away") for row in rows)
    assert olg("replay a.jsonl --check").out == "5 predictions checked, all as recorded\n"
    assert [trial["label"] for trial in olg("replay a.jsonl --json").json["trials"]][:2] == [
        "Officer",
        "Away",
    ]
    assert olg("run karate --record a.jsonl --force").refuses("never overwrites")


def test_killed_at_random_moments_it_loses_no_acknowledged_answer(folder):
    draw, acknowledged, question = random.Random(0), [], r"\d+"
    command = ["label", "k-out-26", "--classes", "a,b", "--record", "a.jsonl"]
    for _ in range(6):
        with Terminal(*command) as terminal:
            trial = int(terminal.wait(r"trial (\d+) [\s\S]*What is")[1])
            saved = [(event["vertex"], event["label"]) for event in events(folder)]
            assert (
                saved[: len(acknowledged)] == acknowledged and len(saved) - len(acknowledged) <= 1
            )
            assert trial == len(saved)
            if len(saved) == len(acknowledged):
                terminal.wait(rf"What is {question}\?")
            acknowledged = saved
            for _ in range(draw.randint(1, 3)):
                key = draw.choice("12")
                acknowledged.append(
                    (answer(terminal, key, len(acknowledged) + 1), "ab"[int(key) - 1])
                )
            question, family = terminal.wait(QUESTION)[1], terminal.family()
            terminal.press("1")
            time.sleep(draw.uniform(0, 0.012))
            for process in family[: draw.randint(1, 2)]:
                process.kill()
            assert not survivors(family)
        with (folder / "a.jsonl").open("a") as file:
            file.write('{"type": "trial", "vertex": "1", "la'[: draw.randint(0, 36)])
        with Terminal(*command) as terminal:  # the next answer replaces the torn line
            trial = int(terminal.wait(r"trial (\d+) [\s\S]*What is")[1])
            whole = (folder / "a.jsonl").read_text().split("\n")[1:-1]
            assert trial == len(whole) >= len(acknowledged)
            if trial > len(acknowledged):
                acknowledged.append((question, "a"))
            acknowledged.append((answer(terminal, "2", trial + 1), "b"))
            question = terminal.wait(QUESTION)[1]


def test_a_second_process_is_refused(folder):
    with Terminal(*COMMAND) as first:
        answer(first, "1", 1)
        with Terminal(*COMMAND) as second:
            assert second.ended() == 2
            assert b"in use by another olg" in second.output
        answer(first, "2", 2)
    assert len(events(folder)) == 2


def test_an_answer_that_cannot_be_written_is_not_shown_as_saved(folder):
    limited = ["sh", "-c", 'ulimit -f 4; exec "$@"', "sh", *OLG]
    # Python would cut its own cached bytecode short at the limit, and then fail to load it.
    with Terminal(*COMMAND, command=limited, env={"PYTHONDONTWRITEBYTECODE": "1"}) as terminal:
        trial = 0
        while "not saved" not in terminal.text:
            terminal.wait(rf"trial {trial} [\s\S]*What is")
            terminal.settle(0.1)
            trial += bool(terminal.press("1").wait(rf"(trial {trial + 1} )|not saved")[1])
        assert f"trial {trial} " in terminal.settle()
    assert 0 < len(events(folder)) == trial


def test_a_key_typed_before_its_question_labels_nothing(folder):
    with Terminal(*COMMAND, *MNI) as terminal:
        terminal.wait(QUESTION)
        worker = terminal.family()[1]
        worker.suspend()
        terminal.press("12G").wait("▸33")
        terminal.press(HOME).wait("▸0")
        worker.resume()
        terminal.wait("that key came before this question was shown")
    assert [(event["vertex"], event["label"]) for event in events(folder)] == [("33", "Hi")]


def test_a_stalled_mouse_report_and_a_held_key_are_not_answers(folder):
    with Terminal(*COMMAND) as terminal:
        terminal.wait(QUESTION)
        terminal.press("\x1b[<35;12").receive(0.3)
        terminal.press(";2MG").wait("▸33")
        assert not events(folder)
        answer(terminal, "1", 1)
        terminal.press("1" * 40).wait("1 is held down")
        terminal.at_rest()
    assert len(events(folder)) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--classes a,b --record nowhere/a.jsonl", b"not saved"),
        ("--classes a --record a.jsonl", b"at least two classes"),
        ("--classes a,b --record notes.txt", b"not an olg recording"),
    ],
)
def test_a_bad_start_is_reported_and_changes_nothing(folder, write, arguments, cause):
    write("notes.txt", "mine")
    with Terminal("label", "karate", *arguments.split()) as terminal:
        assert terminal.ended() == 2
        assert cause in terminal.output
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"notes.txt": "mine"}


def test_known_labels_rows_and_a_lopsided_outcome(folder, write):
    graph = nx.relabel_nodes(nx.path_graph(30), lambda vertex: vertex + 100)
    nx.set_edge_attributes(graph, 50, "weight")
    nx.write_edgelist(graph, "g.edges")
    write("known.csv", "100,7\n110,7\n129,7\n")
    write("rows.csv", "id,title\n" + "".join(f"{vertex},Page {vertex}\n" for vertex in graph))
    flags = "--classes 7,x --record a.jsonl --labels known.csv --vertices rows.csv --bias 1"
    with Terminal("label", "g.edges", *flags.split()) as terminal:
        terminal.wait(r"trial 0 [\s\S]*3 known before[\s\S]*What is (\d+)\?[\s\S]*title Page \1")
        terminal.wait(r"neighbours[\s\S]*· (\d+) Page \1")
        terminal.wait(r"1 x +7 ●[\s\S]*Nearly all predictions are 7")
        answer(terminal, "7", 1)
    with Terminal("label", "g.edges", "--classes", "a,b", "--record", "b.jsonl", *MNI) as terminal:
        terminal.wait(r"bias 0\.0002 ")


def test_probabilities_titles_and_a_suspect(olg, folder, write):
    graph = nx.barbell_graph(20, 0)
    nx.write_edgelist(graph, "g.edges", data=False)
    known = {vertex: "ab"[vertex >= 20] for vertex in graph if vertex % 10 != 3} | {7: "b"}
    write("known.csv", "".join(f"{vertex},{label}\n" for vertex, label in known.items()))
    write("rows.csv", "id,title\n" + "".join(f"{vertex},Page {vertex + 100}\n" for vertex in graph))
    flags = "--record a.jsonl --labels known.csv --vertices rows.csv --name-column title"
    with Terminal("label", "g.edges", *flags.split(), size=(80, 24)) as terminal:
        terminal.wait(r"What is Page 1\d3\?[\s\S]*guess . [ab] \d+%, then . [ab] \d+%")
        assert "mistake" not in terminal.text
        terminal.wait("goes through 1 suspect answer")
        terminal.press(">").wait(r"What is Page 107\?[\s\S]*suspect 1 of 1: it has . b")
        terminal.press("2").wait("saved the confirmation: Page 107 is b")
        terminal.press(">").wait("contradict none")
        terminal.press("b").wait("suspect 1 of 1")
        terminal.press("1").wait("saved the correction: Page 107 is a")
        terminal.press("/page 125\r").wait("▸Page 125")
        terminal.press("e-\r").wait("standard output is the screen")


def test_find_stays_with_the_class_that_it_has_met(folder, write):
    nx.write_edgelist(nx.ring_of_cliques(8, 6), "g.edges", data=False)
    write("known.csv", "2,common\n14,rare\n26,common\n")
    flags = "--record a.jsonl --labels known.csv --find rare"
    with Terminal("label", "g.edges", *flags.split()) as terminal:
        terminal.wait("finding rare")
        assert {int(answer(terminal, "2", trial)) // 6 for trial in (1, 2, 3)} == {2}
