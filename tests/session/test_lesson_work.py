"""A lesson is a document: nothing that was typed is lost, and it is only ever saved whole."""

import json
import random
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import pytest

from tui_olg import InputError
from tui_olg.files.bytes.source import Source
from tui_olg.graph.edits import Link, Relabel
from tui_olg.learning.learners.own import OwnLearner
from tui_olg.session.opening import check_recording, open_lesson
from tui_olg.session.request import Request
from tui_olg.session.saving import save_recording
from tui_olg.worker import commands as do
from tui_olg.worker.handlers import LessonHandler

FILE = Path("lesson.jsonl")
MEMBER_33_IS_NOT_AN_OFFICER = [do.Pick(33), do.Back(), do.HoldLabel(), do.Answer(0, None)]
WRITING = [
    do.QueueTrials(2),
    do.Annotate("two"),
    *MEMBER_33_IS_NOT_AN_OFFICER,
    do.QueueTrials(2),
    do.Annotate("five"),
    do.QueueNextTrial(),
]


def doing(*commands, request=None):
    request = request or Request("karate")
    handler = LessonHandler(open_lesson(request), request)
    for command in commands:
        handler.obey(command)
    return handler


def events(path=FILE):
    return [json.loads(line) for line in path.read_text().splitlines()[1:]]


def typed(steps):
    return [
        (step.vertex, step.chosen == "label" and step.label, step.note)
        for step in steps
        if step.note or step.chosen
    ]


@pytest.fixture(params=["as written", "from its file"])
def lesson(request):
    handler = doing(*WRITING, do.SaveRecording(FILE, False), do.GoTo(0))
    return handler if request.param == "as written" else doing(request=Request(trials=str(FILE)))


@pytest.mark.parametrize(
    "command",
    [
        do.ToggleActive(),
        do.Configure({"order": "crawl"}),
        do.Configure({"order": "adversary"}),
        do.Configure({"seed": 7}),
        do.NextLearner(),
        do.Skip(None),
        do.Pick(11),
        do.Pick(33),
        do.Pick(5),
    ],
    ids=str,
)
def test_no_command_drops_the_work_ahead(lesson, command):
    session = lesson.session
    work, steps = typed(session.all_steps()), session.all_steps()
    with suppress(InputError):  # a recording's order is fixed
        lesson.obey(command)
    for go_on in (do.GoTo(0), do.GoTo(100)):
        lesson.obey(go_on)
        save_recording(session, FILE, force=True)
        again = open_lesson(Request(trials=str(FILE)))
        assert typed(again.all_steps())[-len(work) :] == work
    assert list(session.notes().values()) == ["two", "five"]
    if not isinstance(command, do.Pick | do.Skip):
        assert list(session.notes()) == [2, 5]
    with suppress(InputError):  # some commands change nothing
        lesson.obey(do.Undo())
        assert session.all_steps()[:2] == steps[:2]


def test_b_takes_back_only_the_pick_that_was_just_made(lesson):
    steps = lesson.session.all_steps()
    for command in (do.QueueNextTrial(), do.Pick(23), do.Back()):
        lesson.obey(command)
    assert (lesson.session.all_steps(), lesson.session.unsaved) == (steps, False)
    for command in (do.Pick(7), do.QueueNextTrial(), do.Back(), do.Back()):
        lesson.obey(command)
    assert lesson.session.upcoming().vertex == 7 and lesson.session.unsaved


def test_a_trial_with_a_note_is_not_skipped(lesson):
    lesson.obey(do.QueueNextTrial())
    with pytest.raises(InputError, match="has a note"):
        lesson.obey(do.Skip(None))


def test_cutting_is_explicit_and_can_be_undone(lesson):
    for command in (
        do.GoTo(2),
        do.CutTrialsAhead(),
        do.SaveRecording(Path("cut.jsonl"), False),
        do.Undo(),
        do.SaveRecording(FILE, True),
    ):
        lesson.obey(command)
    assert [len(events(path)) for path in (Path("cut.jsonl"), FILE)] == [3, 8]


def test_looking_for_a_mistake_records_no_trial_beyond_it():
    handler = doing(*[do.SeekMistake(1)] * 5, do.SaveRecording(FILE, False))
    assert len(events()) == handler.session.trial_count < 34


def test_a_lesson_is_saved_back_only_whole(olg, write):
    write("g.edges", "a,b\nb,c\nx,y\n")
    write("g.labels", "a,1\nc,2\nx,1\n")
    olg("run g.edges --component all --ridge 0.1 --record", FILE)
    before = FILE.read_text()
    for flags in ({"steps": 1}, {"component": "largest"}, {"active": 1}):
        request = Request(trials=str(FILE), flags=flags)
        with pytest.raises(InputError, match="one of the inputs"):
            doing(do.SaveRecording(FILE, True), request=request)
        with pytest.raises(InputError, match="one of the inputs"):
            open_lesson(request.updated({"record": FILE, "force": True}))
    with pytest.raises(InputError, match="one of the inputs"):
        doing(do.SavePredictions(FILE, True), request=Request(trials=str(FILE)))
    plain = Request("g.edges", trials=write("list", "a\nc\n"))
    with pytest.raises(InputError, match="one of the inputs"):
        doing(do.SaveRecording(Path("list"), True), request=plain)
    doing(do.QueueNextTrial(), do.SaveRecording(FILE, True), request=Request(trials=str(FILE)))
    assert FILE.read_text() == before


def test_a_lesson_starts_with_the_learner_that_it_was_begun_with():
    doing(
        do.QueueTrials(6),
        do.NextLearner(),
        do.Annotate("Now MNI"),
        do.QueueNextTrial(),
        do.SaveRecording(FILE, False),
    )
    for flags, expected in [({}, ["1-proj", "mni", "1-proj"]), ({"learner": "vote"}, ["vote"] * 3)]:
        handler, learners = doing(request=Request(trials=str(FILE), flags=flags)), []
        for trial in (5, 7, 1):
            handler.obey(do.GoTo(trial))
            learners.append(handler.session.settings.learner)
        assert learners == expected


def test_a_note_never_runs_code(write):
    write("spy.py", "open('ran', 'w')\nclass Spy: ...\n")
    doing(do.QueueNextTrial(), do.NextLearner(), do.Annotate("look"), do.SaveRecording(FILE, False))
    text = FILE.read_text().replace('"mni"', '"spy.py:Spy"')
    FILE.write_text(text.replace('"against": null', '"against": "spy.py:Spy"'))
    session = doing(do.QueueNextTrial(), request=Request(trials=str(FILE))).session
    assert (session.settings.learner, session.rival, Path("ran").exists()) == (
        "1-proj",
        None,
        False,
    )


def test_edits_that_a_note_sets_aside_come_back_and_are_saved():
    link = Link("0", "33")
    handler = doing(
        do.Annotate("start"),
        do.QueueTrials(3),
        do.Annotate("three"),
        do.GoTo(1),
        do.EditGraph(link),
    )
    assert "u brings your edits back" in handler.obey(do.GoTo(3))
    assert not handler.session.edits
    handler.obey(do.SaveRecording(FILE, False))
    for each in (handler, doing(request=Request(trials=str(FILE)))):
        each.obey(do.Undo())
        assert each.session.edits.all == (link,)


def test_replanning_leaves_the_trials_before_a_note_and_says_so():
    handler = doing(do.QueueTrials(4), do.Annotate("four"), do.QueueTrials(3), do.GoTo(1))
    steps = handler.session.all_steps()
    assert "after trial 4" in handler.obey(do.ToggleActive())
    handler.obey(do.GoTo(7))
    assert handler.session.steps[:4] == steps[:4]
    assert [step.active for step in handler.session.steps] == [False] * 4 + [True] * 3


def test_a_cut_counts_the_notes_that_go(lesson):
    assert "cut 6 trials and 2 notes" in lesson.obey(do.CutTrialsAhead())


@pytest.mark.parametrize("trial", [0, 2])
def test_an_emptied_note_comes_back(trial):
    handler = doing(do.GoTo(trial), do.Annotate("mine"))
    assert "u brings it back" in handler.obey(do.Annotate(""))
    assert not handler.session.notes()
    handler.obey(do.Undo())
    assert handler.session.notes() == {trial: "mine"}


def test_what_was_on_screen_at_saving_comes_back_at_that_trial():
    link = Link("0", "33")
    writing = [
        do.QueueNextTrial(),
        do.Annotate("one"),
        do.QueueTrials(2),
        do.EditGraph(link),
        do.NextLearner(),
    ]
    doing(*writing, do.SaveRecording(FILE, False))
    handler, seen = doing(request=Request(trials=str(FILE))), []
    for trial in range(4):
        handler.obey(do.GoTo(trial))
        seen.append((handler.session.settings.learner, handler.session.edits.all))
    assert seen == [("1-proj", ())] * 3 + [("mni", (link,))]
    assert (handler.session.notes(), handler.session.unsaved) == ({1: "one"}, False)


def test_a_small_graph_travels_inside_its_recording(olg, write):
    write("g.edges", 'a,b,0.1\nb,"c,d",2\nx,y,1\n')
    write("g.labels", "a,1\nb,2\n")
    expected = olg("run g.edges --json --record", FILE).json["trials"]
    write("g.edges", "a,b\n")
    assert "g.edges has changed" in olg("replay --check", FILE).err
    for name in ("g.edges", "g.labels"):
        Path(name).unlink()
    doing(do.SaveRecording(FILE, True), request=Request(trials=str(FILE)))
    assert olg("replay --json", FILE).json["trials"] == expected
    assert open_lesson(Request(trials=str(FILE))).dataset.name == "g"
    piped = Request(trials="-", piped=Source.unpack("standard input", BytesIO(FILE.read_bytes())))
    assert check_recording(piped).trials == 2
    FILE.write_text(FILE.read_text().replace("[0, 1, 0.1]", "[0, 9, 0.1]"))
    assert olg("replay --check", FILE).refuses("damaged")


@pytest.mark.parametrize("seed", range(12))
def test_no_sequence_of_commands_loses_work(write, seed):
    draw = random.Random(seed)
    labels = write("some.csv", "".join(f"{v},{'pqr'[v % 3]}\n" for v in range(28)))
    handler = doing(request=Request("karate", labels=labels))
    makers = [
        lambda: do.GoTo(draw.randrange(12)),
        lambda: do.QueueTrials(draw.randint(1, 3)),
        lambda: do.Pick(draw.randrange(34)),
        lambda: do.Answer(draw.randrange(3), None),
        lambda: do.Configure({"seed": draw.randrange(3)}),
        lambda: do.Configure({"order": draw.choice(["random", "crawl", "adversary"])}),
        lambda: do.Annotate(f"note {draw.random()}"),
        lambda: do.EditGraph(Relabel(str(draw.randrange(34)), draw.choice("pqrs"))),
        lambda: do.EditGraph(Link(*map(str, draw.sample(range(34), 2)), draw.choice([0, 1, 2]))),
        lambda: draw.choice(
            [do.HoldLabel(), do.HoldLabel(), do.ToggleActive(), do.NextLearner(), do.SeekMistake(1)]
        ),
        lambda: draw.choice([do.Undo(), do.Skip(None)]),
    ]
    for turn in range(120):
        session, command = handler.session, draw.choice(makers)()
        before = typed(session.all_steps())
        with suppress(InputError):
            handler.obey(command)
        after = typed(session.all_steps())
        if not isinstance(command, do.Annotate):
            assert [note for *_, note in after if note] == [note for *_, note in before if note]
        if not isinstance(command, do.Undo | do.Skip | do.Annotate | do.Answer):
            assert [each for each in after if each in before][: len(before)] == before or (
                isinstance(command, do.Pick) and len(after) == len(before) + 1
            )
        if unedited := session.before_edits():
            assert len(unedited.outcomes()) == len(session.outcomes())
        if turn % 40 == 39:
            save_recording(session, FILE, force=True)
            assert check_recording(Request(trials=str(FILE))).difference == ""
            handler = doing(request=Request(trials=str(FILE)))
            assert typed(handler.session.all_steps()) == after


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (do.SaveRecording(Path("p.csv"), True), "kept for --predictions"),
        (do.SavePredictions(FILE, True), "kept for --record"),
        (do.SavePicture(FILE, True), "kept for --record"),
        (do.SavePicture(Path("mine.py"), True), "one of the inputs"),
        (do.SavePredictions(Path("mine.py"), True), "one of the inputs"),
    ],
)
def test_a_key_writes_neither_over_a_learner_nor_where_quitting_will(write, command, words):
    write("mine.py", "# a learner")
    rival = OwnLearner.of("mine.py:Mine")
    request = Request("karate", record=FILE, predictions=Path("p.csv"), against=rival)
    with pytest.raises(InputError, match=words):
        doing(command, request=request)
