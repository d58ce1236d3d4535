"""Following a mistake to its cause, by key presses."""

import json

from explorer import SEVENS, opened, prose, rows_of
from pseudo_terminal import DOWN, ESCAPE, HOME, LEFT, Terminal

SMALL = (80, 24)
CRASHING = """
import numpy as np
import tui_olg

class Frail(tui_olg.Learner):
    def start(self):
        self.seen = 0

    def learn(self, vertex, label):
        self.seen += 1
        if self.seen == 3:
            raise RuntimeError("my own fault")

    def scores(self):
        return np.zeros((len(self.graph), len(self.classes)))
"""


def test_going_to_mistakes_and_reading_why(write):
    with opened("karate", "--trials", write("order", SEVENS), size=SMALL) as terminal:
        terminal.wait(prose("In each trial the learner guesses the class of one vertex"))
        terminal.press(">").wait(prose("guessed △ Officer for vertex 0, but it is ● Mr. Hi."))
        terminal.wait(prose("No label had been revealed yet"))
        terminal.wait(r"score +\+0\.00 → −1\.00")
        terminal.press(">").wait(r"Trial 7 [\s\S]*" + prose("for vertex 8, but"))
        terminal.press(">").wait(r"Trial 15 [\s\S]*" + prose("for vertex 30, but"))
        terminal.press(">").wait(r"trial 15/34[\s\S]*no mistake after this trial")
        terminal.press("<gv").wait(r"trial 7/34[\s\S]*▸8 +● Mr\. Hi +✗ △")
        terminal.wait("Why: ")
        terminal.press(".").wait(r"Walk from 8.*\n.*\n.* (\d+) +pulls \+")
        terminal.press("\r").wait(r"Trial 1 [\s\S]*blind")
        terminal.press(",").wait("▸8 ")
        terminal.press("gtjj").wait("enter goes to trial 5")
        terminal.press("\r").wait("trial 5/34")
        terminal.press(f"{ESCAPE}/33\r\r").wait(r"your own pick; b takes it back")


def test_the_confusion_filters_the_table(olg, write):
    labels = write("three.csv", "".join(f"{v},{'pqr'[v // 12]}\n" for v in range(34)))
    counts = olg("run karate --json --labels", labels).json["confusion"]
    both_ways = {(a, b): counts[a].get(b, 0) + counts[b].get(a, 0) for a, b in ("pq", "pr", "qr")}
    one, other = max(both_ways, key=both_ways.get)
    with opened("karate", "--labels", labels, size=SMALL) as terminal:
        terminal.press("RC")
        terminal.wait(rf"▸ +{both_ways[one, other]} . {one} and . {other}")
        label, guess, count = terminal.wait(r"(\w) taken for . (\w): (\d+) trial").groups()
        assert int(count) == counts[label][guess]
        terminal.press(f"{DOWN}{LEFT}{HOME}\r").wait(rf"{count} of 34: {label} taken for {guess}")
        trial = terminal.wait(rf"Trial (\d+)[\s\S]*✗ The learner guessed . {guess}[\s\S]*Why")[1]
        terminal.press("\r").wait(f"trial {trial}/34")
        terminal.press(ESCAPE).wait(r"\A(?![\s\S]*taken for)")


def test_the_confusion_says_which_classes_it_has_no_room_for(write):
    labels = write("many.csv", "".join(f"{v},{v % 30}\n" for v in range(34)))
    with opened("karate", "--labels", labels, size=SMALL) as terminal:
        terminal.press("RC").wait(r"rows \d+–\d+ and columns \d+–\d+ of 30")


def test_filters_narrow_each_other(write):
    write(
        "rows.csv", "id,job\n" + "".join(f"{v},{'Baker' if v < 9 else 'cook'}\n" for v in range(34))
    )
    with opened("karate", "--trials", write("order", SEVENS), "--vertices", "rows.csv") as terminal:
        terminal.press("R").wait("finished")
        terminal.press("Fmistaken\r").wait("3 of 34: mistaken")
        assert rows_of(terminal.at_rest()) == ["0", "8", "30"]
        terminal.press("Fbake\r").wait("2 of 34: mistaken, “bake”")
        terminal.press(f"{ESCAPE}Fon the cut\r").wait("13 of 34")
        terminal.press("Fclass Mr\r").wait("6 of 34: on the cut, class Mr. Hi")
        terminal.press("vvvv").wait("error rate +· 0 +█ 1")
        terminal.press("v").wait("part of the cut +░ .*█")


def test_two_learners_on_the_same_trials(write):
    with opened("karate", "--trials", write("order", SEVENS), "--against", "mni") as terminal:
        terminal.wait(r"1-Proj +g .*MNI +g")
        terminal.press("d").wait(
            prose("guessed △ Officer for vertex 9, and was right. MNI guessed ○ Mr. Hi")
        )
        terminal.press("R").wait("mistakes 3 · at most 3.*  MNI 4")
        terminal.press("Vnone\rd").wait("there is no second learner")
        terminal.press("Lvote\r").wait("Vote · passive")
        for title in ("1-Proj", "MNI", "C-Proj", "N-Proj", "Vote"):
            terminal.press("l").wait(f"{title} · passive")
        terminal.press("Ocrawl\r").wait("fixes their order")


def test_a_note_is_recorded_and_play_pauses_for_it(folder):
    note = "This is where the learner first goes wrong. " * 6 + "The end."
    with opened("karate", "--record", "r.jsonl") as terminal:
        terminal.press(f"Oadv\r:5\rN{note}\rR").wait(r"adversary +trial 34/34")
        terminal.press("BG").wait("risk bound n/a +It does not apply: the order was not")
        assert terminal.press("q").ended() == 0
    assert json.loads((folder / "r.jsonl").read_text().splitlines()[6])["text"] == note
    with opened("replay", "r.jsonl", size=SMALL) as terminal:
        terminal.press("]]]]]p").wait(r"trial 5/34[\s\S]*│This is where[\s\S]*end\.")
        assert "trial 5/34" in terminal.at_rest()
        terminal.press("p").wait("finished")


def test_a_learner_of_the_user_s_own_shows_its_traceback(write):
    write("mine.py", CRASHING)
    with Terminal("karate", "--learner", "mine.py:Frail", "--record", "r.jsonl") as terminal:
        terminal.wait("Frail · passive")
        terminal.press("l").wait("1-Proj · passive")
        terminal.press("llll  ").wait("Frail · passive.*trial 2/")
        assert terminal.press(" ").ended() == 2
    assert b"in learn" in terminal.output and b"RuntimeError: my own fault" in terminal.output
    assert b"r.jsonl holds the run as far as it was saved: 2 trials" in terminal.output


def test_a_bound_is_shown_for_what_it_is():
    with opened("karate", "--learner", "mni", size=SMALL) as terminal:
        terminal.press("gb").wait(
            r"cut-size bound does not apply[\s\S]*n/a +it grows with the labels"
        )
        terminal.press("Lspine\r:9\r").wait(r"mistake bound +[\d.]+ +the learner's own")
        terminal.press("BG").wait(r"share 12%[\s\S]*give 52%[\s\S]*risk bound \d+%[\s\S]*been \d+%")
