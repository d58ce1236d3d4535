"""A recording rests neither on this numpy's `Generator` nor on this system's paths."""

import json
import ntpath
import os
from pathlib import Path

import numpy as np
import pytest

from tui_olg.learning.learners import baselines
from tui_olg.learning.trial import random_order


@pytest.fixture
def change_numpy(monkeypatch):
    def draws_otherwise(seed=None):
        return np.random.Generator(np.random.Philox(seed))

    return lambda: monkeypatch.setattr(np.random, "default_rng", draws_otherwise)


def test_the_random_order_is_that_of_every_release():
    assert random_order(range(34), 0)[:6].tolist() == [2, 11, 25, 23, 19, 4]


@pytest.mark.parametrize("walks_give_up", [False, True])
def test_spine_checks_under_another_numpy(olg, change_numpy, monkeypatch, walks_give_up):
    if walks_give_up:
        monkeypatch.setattr(baselines, "FEWEST_STEPS", 0)
    olg("run karate --learner spine --seed 4 --record r.jsonl")
    change_numpy()
    assert olg("replay r.jsonl --check").out == "34 predictions checked, all as recorded\n"


def test_known_labels_are_learnt_in_the_same_order_under_another_numpy(olg, write, change_numpy):
    rows = [f"{vertex},{'ab'[vertex % 3 % 2]}\n" for vertex in range(34)]
    known, answers = write("k.csv", "".join(rows[:14])), write("s.csv", "".join(rows[14:]))
    olg(f"label karate --learner 1-proj --record r.jsonl --labels {known} --answers {answers}")
    before = olg("replay r.jsonl --json").json["trials"]
    change_numpy()
    assert olg("replay r.jsonl --check").status == 0
    after = olg("replay r.jsonl --json").json["trials"]
    assert [each["score"] for each in after] == pytest.approx([each["score"] for each in before])


def test_a_seed_gives_the_same_random_questions_under_another_numpy(olg, change_numpy):
    def picks():
        trials = olg("run karate --strategy random --active 9 --json").json["trials"]
        return [trial["vertex"] for trial in trials]

    before = picks()
    change_numpy()
    assert picks() == before


def test_a_graph_on_another_drive_is_recorded_by_its_whole_path(olg, write, monkeypatch, folder):
    def across_drives(path, start):
        return ntpath.relpath(f"D:{path}", f"C:{start}")

    write("g.csv", "a,b\nb,c\n")
    label = "label g.csv --classes x,y --record r.jsonl --questions 1"
    with monkeypatch.context() as windows:
        windows.setattr(os.path, "relpath", across_drives)
        assert olg(label).status == 0
    header = json.loads(Path("r.jsonl").read_text())
    assert header["graph"]["path"] == (folder / "g.csv").as_posix()
    assert olg("replay r.jsonl --check").status == 0
