"""A label given to a held vertex is a what-if if a file knows better, and `A` keeps its learner."""

from pathlib import Path

import pytest

from tui_olg import InputError
from tui_olg.graph.edits import Link, Relabel
from tui_olg.session.opening import check_recording, open_lesson
from tui_olg.session.readouts.graph_report import GraphReport
from tui_olg.session.request import Request
from tui_olg.session.what_if import changes
from tui_olg.worker import commands as do
from tui_olg.worker.handlers import LessonHandler

FILE = Path("lesson.jsonl")
OFFICER, MR_HI = do.Answer(1), do.Answer(0)  # karate's first trial is on 2, who is Mr. Hi's


def doing(*commands, request=None):
    """The handler, and its reply to the last command."""
    request = request or Request("karate")
    handler = LessonHandler(open_lesson(request), request)
    return handler, [handler.obey(command) for command in commands][-1]


def labels(lesson):
    return [step.label for step in lesson.trials]


def test_the_file_s_own_label_only_reveals_it():
    handler, said = doing(do.HoldLabel(), MR_HI)
    lesson = handler.session
    assert labels(lesson) == ["Mr. Hi"] and not (lesson.edits or lesson.unsaved or said)


@pytest.mark.parametrize("answer", [OFFICER, do.AnswerByKey("2")], ids=["c", "digit"])
def test_another_label_is_an_edit_that_can_be_undone(answer):
    handler, said = doing(do.HoldLabel(), answer)
    lesson = handler.session
    assert (labels(lesson), lesson.edits.all) == (["Officer"], (Relabel("2", "Officer"),))
    assert "what-if" in said and labels(lesson.before_edits()) == ["Mr. Hi"]
    handler.obey(do.Undo())
    assert (labels(lesson), bool(lesson.edits), lesson.unsaved) == (["Mr. Hi"], False, False)


def test_the_file_s_label_takes_the_what_if_back():
    handler, _ = doing(do.HoldLabel(), OFFICER, do.Back(), do.HoldLabel(), MR_HI)
    assert (labels(handler.session), bool(handler.session.edits)) == (["Mr. Hi"], False)


def test_a_note_on_the_trial_does_not_take_the_answer_away():
    handler, _ = doing(do.GoTo(1), do.Annotate("one"), do.Back(), do.HoldLabel(), OFFICER)
    assert (labels(handler.session), handler.session.notes()) == (["Officer"], {1: "one"})


def test_a_log_s_later_row_can_be_given_its_vertex_s_first_label(write):
    log = write("log.csv", "time,vertex,label\n1,0,a\n2,33,b\n3,0,b\n4,1,a\n")
    request = Request(write("g.edges", "0,1\n1,33\n"), trials=log)
    handler, said = doing(do.GoTo(2), do.HoldLabel(), do.Answer(0), request=request)
    assert labels(handler.session) == ["a", "b", "a"] and "all of this vertex's trials" in said
    handler.obey(do.Undo())
    assert labels(handler.session) == ["a", "b", "b"]


def test_the_rest_can_be_a_what_if(write):
    three = write("three.csv", "".join(f"{v},{'pqr'[v % 3]}\n" for v in range(34)))
    request = Request("karate", labels=three, flags={"positive": "r"})
    handler, _ = doing(do.HoldLabel(), do.Answer(0), do.SaveRecording(FILE), request=request)
    assert handler.session.outcomes()[0].move.label == 0 and len(handler.session.classes) == 2
    assert check_recording(Request(trials=str(FILE))).difference == ""


def test_an_older_recording_keeps_its_own_label_but_not_as_data(olg):
    doing(do.GoTo(9), do.SaveRecording(FILE))
    header, trial, *others = FILE.read_text().splitlines(keepends=True)
    trial = trial.replace('"label": "Mr. Hi"', '"label": "Officer", "chosen": "label"')
    FILE.write_text("".join([header, trial, *others]))
    handler, _ = doing(do.GoTo(1), request=Request(trials=str(FILE)))
    assert labels(handler.session) == ["Officer"]
    predicted = olg("predict karate --learner gp --json --labels", FILE).json["predictions"]
    assert predicted[2]["label"] == "Mr. Hi"


def test_the_screen_is_told_only_of_the_figures_that_moved():
    lesson = doing(do.EditGraph(Link("4", "15")), request=Request("two-cliques"))[0].session
    moved = changes(GraphReport(lesson.before_edits()), GraphReport(lesson))
    assert moved == ["cut 1 → 2", "λ₂ 0.169 → 0.343", "bound 12 → 23.3"]


@pytest.mark.parametrize("noted", [0, 2])
@pytest.mark.parametrize("learner", ["n-proj", "vote"])
def test_no_note_changes_the_adversary_s_learner(noted, learner):
    writing = do.GoTo(noted), do.Annotate("on 1-Proj"), do.GoTo(9)
    handler, said = doing(*writing, do.Configure({"learner": learner}), do.StartAdversary())
    lesson = handler.session
    assert ("starts after trial 2" in (said or "")) == bool(noted)
    assert ("Vote has no guarantee" in (said or "")) == (learner == "vote")
    for _ in range(34):
        handler.obey(do.QueueNextTrial())
        assert lesson.settings.learner == "n-proj"
    assert (lesson.trial_count, lesson.notes()) == (34, {noted: "on 1-Proj"})


def test_a_note_says_so_if_it_replaces_the_user_s_learner():
    writing = do.GoTo(2), do.Annotate("two"), do.NextLearner(), do.GoTo(4), do.Annotate("four")
    assert doing(*writing, do.GoTo(2))[1] is None  # both learners are the lesson's own
    _, said = doing(*writing, do.NextLearner(), do.GoTo(2))
    assert said == "the lesson has 1-Proj here, not C-Proj"


def test_a_refused_adversary_moves_nothing(write):
    handler, _ = doing(do.GoTo(2), request=Request("karate", trials=write("list", "0\n1\n2\n")))
    with pytest.raises(InputError, match="fixes their order"):
        handler.obey(do.StartAdversary())
    assert handler.session.trial_count == 2
