"""A lesson's what-ifs are never taken for data, nor one of its views for another."""

from pathlib import Path

import pytest

from tui_olg.graph.edits import Link, Relabel
from tui_olg.session.opening import open_lesson
from tui_olg.session.request import Request
from tui_olg.worker import commands as do
from tui_olg.worker.handlers import LessonHandler


def save(name, *commands, request=None):
    request = request or Request("karate")
    handler = LessonHandler(open_lesson(request), request)
    for command in (*commands, do.SaveRecording(Path(name))):
        handler.obey(command)
    return name


def predictions(olg, recording):
    result = olg(f"predict karate --learner gp --json --labels {recording}")
    return result.json["predictions"], result.err


@pytest.mark.parametrize(
    "what_if",
    [
        [do.EditGraph(Relabel("2", "Officer"))],
        [do.EditGraph(Relabel("2", "Invented"))],
        [do.EditGraph(Link("0", "33", 50.0))],
        [do.GoTo(0), do.HoldLabel(), do.Answer(1)],
    ],
    ids=["flip", "new class", "link", "own label"],
)
def test_predict_leaves_out_a_lesson_s_what_ifs(olg, what_if):
    plain, said_of_plain = predictions(olg, save("plain.jsonl", do.GoTo(9)))
    edited, said = predictions(olg, save("edited.jsonl", do.GoTo(9), *what_if))
    assert edited == plain
    assert "what-if" in said and "what-if" not in said_of_plain


def test_a_label_that_no_file_knows_counts_if_it_was_answered_but_not_if_edited(olg, write):
    request = Request("karate", labels=write("few.csv", "0,a\n33,b\n"))
    edit, answer = [do.EditGraph(Relabel("5", "b")), do.GoTo(9)], [do.Pick(7), do.Answer(0)]
    rows, _ = predictions(olg, save("r.jsonl", *edit, *answer, request=request))
    known = {row["vertex"]: row["label"] for row in rows if row["label"]}
    assert known == {"0": "a", "33": "b", "7": "a"}


def test_predict_takes_the_log_s_own_label_in_place_of_an_edit_s(olg, write):
    write("log.csv", "vertex,label\n0,a\n33,b\n5,a\n")
    olg("run karate --trials log.csv --relabel 5,b --odd-classes keep --record r.jsonl")
    rows, _ = predictions(olg, "r.jsonl")
    assert rows[5]["label"] == "a"


@pytest.mark.parametrize(
    ("change", "said", "flag"),
    [
        (
            do.EditGraph(Relabel("31", "Mr. Hi")),
            "has the edit '31 is Mr. Hi'",
            ["--relabel", "31,Mr. Hi"],
        ),
        (do.NextLearner(), "has learner mni", ["--learner", "mni"]),
    ],
)
def test_replay_says_when_its_figures_are_not_of_the_last_view(olg, change, said, flag):
    save("r.jsonl", do.GoTo(1), do.Annotate("one"), do.GoTo(34), change, do.Annotate("two"))
    result = olg("replay r.jsonl --json")
    [warning] = result.json["warnings"]
    assert warning.endswith(f"last view, which {said}") and warning in result.err
    assert olg("replay r.jsonl --json", *flag).json["warnings"] == []
