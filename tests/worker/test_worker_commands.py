"""Every command in the table is obeyed, and does no more than its traits say."""

from contextlib import closing, suppress
from pathlib import Path

import pytest

from tui_olg import InputError
from tui_olg.graph.edits import Link
from tui_olg.session.opening import open_labelling, open_lesson
from tui_olg.session.request import Request
from tui_olg.worker import commands as do
from tui_olg.worker.commands import Command, Trait
from tui_olg.worker.handlers import LabellingHandler, LessonHandler

FOR_THE_ENGINE = {do.Open, do.AnswerFileQuestion, do.Watch, do.SaveWork, do.Stop, do.Refresh}
FOR_BOTH = [
    do.Configure({"learner": "mni"}),
    do.Search("3"),
    do.Pick(7),
    do.Answer(1),
    do.AnswerByKey("2"),
    do.Skip(),
    do.Withdraw(),
    do.Undo(),
    do.SavePredictions(Path("out.csv")),
    do.SavePicture(Path("out.svg")),
]
FOR_A_LESSON = [
    do.QueueNextTrial(),
    do.QueueTrials(3),
    do.Back(),
    do.HoldLabel(),
    do.GoTo(9),
    do.GoToTime("2025-03-03 10:04"),
    do.SeekMistake(1),
    do.SeekDisagreement(1),
    do.NextLearner(),
    do.SetRival("mni"),
    do.StartAdversary(),
    do.ToggleActive(),
    do.CutTrialsAhead(),
    do.Annotate("mine"),
    do.EditGraph(Link("0", "33")),
    do.SaveRecording(Path("out.jsonl")),
    do.DropWork(),
]
FOR_A_LABELLING = [do.SeekSuspect(1), do.SpotCheck(), do.AddClass("c")]


def name(command):
    return type(command).__name__


def test_every_command_has_a_sample():
    sampled = {type(command) for command in FOR_BOTH + FOR_A_LESSON + FOR_A_LABELLING}
    assert sampled | FOR_THE_ENGINE == set(Command.__subclasses__())


@pytest.mark.parametrize("command", FOR_BOTH + FOR_A_LESSON, ids=name)
def test_a_lesson_has_work_to_save_or_a_new_file_only_if_the_traits_say_so(command, folder, write):
    request = Request("karate", against="c-proj")
    if isinstance(command, do.GoToTime):
        rows = "".join(f"2025-03-03 10:0{row},{row},Mr. Hi\n" for row in range(9))
        request = Request("karate", trials=write("log.csv", f"time,vertex,label\n{rows}"))
    handler = LessonHandler(open_lesson(request), request)
    # Saved, at trial 2, with the user's own pick ahead, and its label held back.
    saving = do.SaveRecording(Path("saved.jsonl"))
    for each in (do.GoTo(2), do.Pick(5), do.GoTo(2), do.HoldLabel(), saving):
        handler.obey(each)
    files = set(folder.iterdir())

    handler.obey(command)
    assert handler.session.unsaved == (Trait.MAKES_WORK in command.traits)
    assert (set(folder.iterdir()) != files) == (Trait.WRITES_FILE in command.traits)


@pytest.mark.parametrize("command", FOR_BOTH + FOR_A_LABELLING, ids=name)
def test_a_labelling_obeys_its_commands(command, folder):
    request = Request("karate", record=Path("r.jsonl"), labelling=True, classes=("a", "b"))
    handler = LabellingHandler(open_labelling(request), request)
    with closing(handler.session.journal):
        for label in (0, 1):
            handler.obey(do.Answer(label, handler.session.question().vertex))
        files = set(folder.iterdir())
        with suppress(InputError):  # an answer to a question that was not shown
            handler.obey(command)
        assert (set(folder.iterdir()) != files) == (Trait.WRITES_FILE in command.traits)


@pytest.mark.parametrize("command", [do.QueueNextTrial(), do.QueueTrials(3), do.GoTo(9)], ids=name)
def test_a_move_only_queues_its_trials(command):
    request = Request("karate")
    handler = LessonHandler(open_lesson(request), request)
    handler.obey(command)
    lesson = handler.session
    assert lesson.reached("1-proj") == 0 < lesson.position
    lesson.catch_up()
    assert lesson.reached("1-proj") == lesson.position
