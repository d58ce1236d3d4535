"""What a remote terminal is sent, and how the program leaves it."""

import json
import random
import re
import signal
import subprocess
import sys

import networkx as nx
import pyte
import pytest
from pseudo_terminal import ESCAPE, HOME, OLG, Terminal, survivors

from tui_olg.tui.terminal import link
from tui_olg.tui.terminal.cell_diff import CellDiff

READY = r"next is \d"


def restored(terminal):
    ending = terminal.output[terminal.output.rindex(b"\x1b[?1049h") :]
    return terminal.modes() == terminal.modes_before and all(
        code in ending for code in (b"\x1b[?1049l", b"\x1b[?25h", b"\x1b[?1000l")
    )


@pytest.mark.parametrize("key", ["q", "\x03"])
def test_quitting_restores_the_terminal(key):
    with Terminal("karate") as terminal:
        terminal.wait(READY)
        family = terminal.family()
        assert terminal.press(key).ended() == 0
        assert restored(terminal) and not survivors(family)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_saves_restores_and_exits(folder, number):
    with Terminal("karate", "--record", "r.jsonl") as terminal:
        terminal.wait(READY)
        terminal.press("   ").wait("trial 3/")
        family = terminal.family()
        terminal.process.send_signal(number)
        assert terminal.ended() == 128 + number
        assert restored(terminal) and not survivors(family)
    assert len((folder / "r.jsonl").read_text().splitlines()) == 4


@pytest.mark.parametrize("ending", ["hang_up", "kill"])
def test_no_process_is_left_behind(ending):
    with Terminal("k-out-26") as terminal:
        terminal.wait(READY)
        terminal.press("p").wait("trial [3-9]/")
        family = terminal.family()
        getattr(terminal, ending)()
        assert len(family) == 2 and not survivors(family)


def test_keys_work_while_the_worker_is_stuck_and_its_death_loses_no_trial(olg):
    with Terminal("karate", "--record", "r.jsonl", "--predictions", "p.csv") as terminal:
        terminal.wait(READY)
        terminal.press("   ").wait("trial 3/")
        terminal.at_rest()
        worker = terminal.family()[1]
        worker.suspend()
        terminal.press(" G").wait(r"▸33[\s\S]*working…")
        worker.kill()
        assert terminal.ended() == 1
        assert restored(terminal) and b"the worker process ended" in terminal.output
        assert b"p.csv was not written" in terminal.output
        assert b"r.jsonl holds the run as far as it was saved: 3 trials" in terminal.output
    assert olg("replay r.jsonl --check").out == "3 predictions checked, all as recorded\n"


def test_the_worker_s_death_loses_no_cell_of_a_followed_log(folder):
    log, rows = folder / "log.csv", [f"{v},Mr. Hi,desk {v}\n" for v in range(5)]
    log.write_text("vertex,label,source\n" + "".join(rows[:3]))
    with Terminal("karate", "--trials", log, "--follow", "--record", "r.jsonl") as terminal:
        terminal.wait("trial 3/")
        terminal.at_rest()
        with log.open("a") as file:
            file.writelines(rows[3:])
        terminal.wait("trial 5/")
        terminal.at_rest()
        terminal.family()[1].kill()
        assert terminal.ended() == 1
    trials = map(json.loads, (folder / "r.jsonl").read_text().splitlines()[1:])
    assert [trial["cells"] for trial in trials] == [[f"desk {v}"] for v in range(5)]


def test_odd_bytes_and_exported_sizes_do_no_harm(write):
    name = "می\u200cروم"
    write("g.csv", f"a,b\nb,{name}\n")
    with Terminal("g.csv", env={"COLUMNS": "120", "LINES": "40"}) as terminal:
        terminal.wait("3 vertices")
        terminal.press(b"\xe9\x1b[M \xe9\xffG").wait("▸م")
        terminal.resize(80, 24)
        terminal.wait(r"q quit\Z")
        assert terminal.press("q").ended() == 0
    assert name.encode() in terminal.output and b"\x1b[?1003h" not in terminal.output


def test_ctrl_z_gives_the_terminal_back_until_fg():
    with Terminal("karate") as terminal:
        terminal.wait(READY)
        terminal.press("\x1a")
        while terminal.family()[0].status() != "stopped":
            terminal.receive(0.05)
        terminal.settle(0.1)
        assert restored(terminal)
        terminal.screen.reset()
        terminal.process.send_signal(signal.SIGCONT)
        terminal.wait(r"karate[\s\S]*Vertices[\s\S]*q quit")
        terminal.press(" ").wait("trial 1/")


def test_a_light_background_gets_darker_colours():
    with Terminal("karate") as terminal:
        terminal.wait("vacuous")
        assert b"\x1b]11;?" in terminal.output
        terminal.press("\x1b]11;rgb:ffff/ffff/ffff\x07").at_rest()
        assert b"38;5;31" in terminal.output


def test_windows_is_not_asked_for_its_background(monkeypatch):
    sent = []
    link.ask_for_the_background(sent.append)
    monkeypatch.setattr(sys, "platform", "win32")
    link.ask_for_the_background(sent.append)
    assert sent == ["\x1b]11;?\x07"]


def test_a_long_jump_can_be_stopped(write):
    nx.write_edgelist(nx.cycle_graph(50_000), "ring.edges", data=False)
    write("ring.labels", "".join(f"{vertex},{vertex % 3}\n" for vertex in range(50_000)))
    with Terminal("ring.edges", "--active", 50_000) as terminal:
        terminal.wait("picks")
        terminal.press(":50000\r").wait("playing active trials")
        assert 0 < int(terminal.press(ESCAPE).wait(r"trial ([1-9]\d*)/")[1]) < 50_000


def test_bad_input_exits_2_with_the_terminal_restored(write):
    with Terminal(write("bad.csv", "a,b,1\nb,c,-2\n")) as terminal:
        assert terminal.ended() == 2
        assert terminal.modes() == terminal.modes_before
        assert b"olg: bad.csv, line 2: the weight '-2' is negative" in terminal.output


def test_keys_work_when_the_graph_is_piped_in():
    with Terminal(command=["sh", "-c", 'printf "a b\\nb c\\n" | "$@" -', "sh", *OLG]) as terminal:
        terminal.wait("standard input · 3 vertices")
        terminal.press("G").wait("▸c")
        assert terminal.press("q").ended() == 0


def test_with_no_terminal_it_points_to_the_commands():
    done = subprocess.run(
        [*OLG, "karate"], capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 2
    assert "olg run" in done.stderr and "olg bounds" in done.stderr


def tour(terminal):
    terminal.wait(READY)
    terminal.press(":9\r").wait("trial 9/")
    for key in "\t\t\t\t\t\t\t\tv?":
        terminal.press(key).settle(0.1)
    terminal.wait("Next trial")
    return set(re.findall(rb"\d+", b";".join(re.findall(rb"\x1b\[([\d;]*)m", terminal.output))))


@pytest.mark.parametrize(
    ("flags", "env"),
    [
        (["--ascii"], {}),
        ([], {"PYTHONIOENCODING": "latin-1"}),
        ([], {"LC_ALL": "C"}),
        ([], {"TERM": "linux"}),
        ([], {"LC_ALL": "", "LC_CTYPE": "", "LANG": "C"}),
    ],
)
def test_ascii(flags, env):
    with Terminal("karate", *flags, env=env, size=(80, 24)) as terminal:
        tour(terminal)
        assert terminal.output.isascii() and b"\\u" not in terminal.output
        assert re.search(
            r"\|g\|\^2 \d.*lambda2 0\.4685  diameter 5  cut-size bound 93\.91", terminal.text
        )
        assert "?" not in terminal.text


def test_only_the_terminal_s_own_colours_are_used():
    with Terminal("karate", env={"COLORTERM": "truecolor"}) as terminal:
        codes = set(map(int, tour(terminal)))
        assert {31, 35, 36} <= codes <= {0, 1, 2, 4, 7, 90, *range(31, 37)}


def test_no_color_and_no_mouse():
    with Terminal("karate", "--no-mouse", env={"NO_COLOR": "1"}) as terminal:
        assert set(map(int, tour(terminal))) <= {0, 1, 2, 4, 7}
        assert b"\x1b[?1000h" not in terminal.output


def test_the_mouse_selects_a_row():
    with Terminal("abcd", size=(80, 24)) as terminal:
        terminal.press("gv").wait("▸")
        terminal.click(3, 8).wait("▸d")
        terminal.press("\x1b[<64;4;8M").wait("▸a")  # the wheel, three rows up


def test_resizing_at_any_moment_leaves_the_same_screen_as_starting_so():
    with Terminal("karate", size=(100, 34)) as fresh:
        fresh.wait(READY)
        fresh.press("R").wait("trial 34/")  # the timeline shows the trials played ahead
        fresh.press(":5\r").wait("trial 5/")
        fresh.press(HOME).wait("▸0 ")
        expected = fresh.at_rest()
    with Terminal("karate") as terminal:
        terminal.wait(READY)
        for size in [(200, 60), (20, 6), (3, 2), (60, 18), (100, 30), (40, 12), (100, 34)]:
            terminal.resize(*size)
            terminal.press(" ?").settle(0.15)
            terminal.press(ESCAPE)
        terminal.press("R").wait("trial 34/")
        terminal.press(":5\r").wait("trial 5/")
        terminal.press(HOME).wait(re.escape(expected))


def test_idle_sends_nothing_and_keys_cost_little():
    with Terminal("k-out-26") as terminal:
        terminal.wait(READY)
        terminal.press(":100\r").wait("trial 100/")
        terminal.at_rest()
        assert terminal.receive(1) == 0
        for key, most in [(" ", 10_000), ("j", 2_000)] * 3:
            before = len(terminal.output)
            terminal.press(key).receive(30)
            terminal.at_rest()
            assert 0 < len(terminal.output) - before <= most


def test_play_waits_for_a_terminal_that_lags():
    with Terminal("k-out-26") as terminal:
        terminal.wait(READY)
        terminal.press("]]p").wait(r"trial [1-9]\d/")
        questions = terminal.output.count(b"\x1b[6n")
        while terminal.receive(1):  # as a link would: bytes are taken, and no answer comes back
            pass
        assert terminal.output.count(b"\x1b[6n") <= questions + 1
        stalled = int(re.search(r"trial (\d+)/", terminal.text)[1])
        terminal.wait(rf"trial (?!{stalled}/)")


def test_ctrl_c_stops_a_long_command_and_its_bar(folder):
    with Terminal(
        "compare", "k-out-26", "--repeats", 5000, "--jobs", 2, "--csv", "c.csv"
    ) as terminal:
        terminal.wait(r"comparing.*%")
        family = terminal.family()
        assert terminal.press("\x03").ended() == 130
        assert b"Traceback" not in terminal.output and b"Warning" not in terminal.output
        assert not survivors(family) and not list(folder.iterdir())


@pytest.mark.parametrize("seed", range(5))
def test_the_diff_leaves_the_screen_as_the_full_stream_would(seed):
    draw, size = random.Random(seed), (30, 4)
    screens = [pyte.Screen(*size), pyte.Screen(*size)]
    full, spared = map(pyte.Stream, screens)
    diff = CellDiff(ascii_only=False)

    def looks(screen):
        cells = (screen.buffer[row][column] for row in range(4) for column in range(30))
        return [cell if cell.data != " " or cell.reverse else " " for cell in cells]

    for _ in range(200):
        data = f"\x1b[{draw.randint(1, 4)};{draw.randint(1, 10)}H"
        for _ in range(4):
            text = "".join(draw.choices("aa  ⠤●", k=draw.randint(0, 5)))
            data += f"\x1b[{draw.choice(['39;49', '31;49', '7', '1;36'])}m{text}\x1b[0m"
        full.feed(data)
        spared.feed(diff.translate(data, size))
        assert looks(screens[0]) == looks(screens[1])
        assert diff.translate(data, size) == ""


SLOW_WHEN_HELD_OUT = """
import time
import numpy as np

class Slow:
    made = 0

    def start(self):
        Slow.made += 1
        time.sleep(600 if Slow.made > 5 else 0.15)  # long enough for progress to be reported

    def learn(self, vertex, label):
        pass

    def scores(self):
        return np.zeros((len(self.graph), 2))
"""


def test_a_long_wait_to_save_shows_progress_and_can_be_given_up(write, folder):
    write("slow.py", SLOW_WHEN_HELD_OUT)
    outputs = "--record", "r.jsonl", "--predictions", "p.csv", "--probabilities"
    with Terminal("karate", "--learner", "slow.py:Slow", *outputs) as terminal:
        terminal.wait("Slow · passive")
        terminal.press("R").wait("trial 34/34")
        family = terminal.family()
        terminal.press("q").wait(r"ctrl\+c gives up[\s\S]*\d+%")
        family[0].send_signal(signal.SIGINT)
        assert terminal.ended() == 130 and not survivors(family)
    assert b"r.jsonl was written" in terminal.output and b"p.csv was not written" in terminal.output
    assert len((folder / "r.jsonl").read_text().splitlines()) == 35
