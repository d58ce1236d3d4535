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
from tui_olg.worker.calls import Remote
from tui_olg.worker.handlers import LessonHandler

do = Remote(lambda call: call)
FILE = Path("lesson.jsonl")
MEMBER_33_IS_NOT_AN_OFFICER = [do.pick(33), do.play(-1), do.hold(), do.answer(0, None)]
WRITING = [
    do.play(2),
    do.annotate("two"),
    *MEMBER_33_IS_NOT_AN_OFFICER,
    do.play(2),
    do.annotate("five"),
    do.step(),
]


def doing(*commands, request=None):
    request = request or Request("karate")
    handler = LessonHandler(open_lesson(request), request)
    for command in commands:
        handler.handle(command)
    return handler


def events(path=FILE):
    return [json.loads(line) for line in path.read_text().splitlines()[1:]]


def typed(steps):
    return [
        (step.vertex, step.chosen == "label" and step.label, step.annotation)
        for step in steps
        if step.annotation or step.chosen
    ]


@pytest.fixture(params=["as written", "from its file"])
def lesson(request):
    handler = doing(*WRITING, do.save_recording(FILE, False), do.go_to(0))
    return handler if request.param == "as written" else doing(request=Request(trials=str(FILE)))


@pytest.mark.parametrize(
    "command",
    [
        do.toggle_active(),
        do.configure({"order": "crawl"}),
        do.configure({"order": "adversary"}),
        do.configure({"seed": 7}),
        do.next_learner(),
        do.skip(None),
        do.pick(11),
        do.pick(33),
        do.pick(5),
    ],
    ids=str,
)
def test_no_command_drops_the_work_ahead(lesson, command):
    session = lesson.session
    work, steps = typed(session.all_steps()), session.all_steps()
    with suppress(InputError):  # a recording's order is fixed
        lesson.handle(command)
    for go_on in (do.go_to(0), do.go_to(100)):
        lesson.handle(go_on)
        save_recording(session, FILE, force=True)
        again = open_lesson(Request(trials=str(FILE)))
        assert typed(again.all_steps())[-len(work) :] == work
    assert list(session.annotations().values()) == ["two", "five"]
    if command.name not in ("pick", "skip"):
        assert list(session.annotations()) == [2, 5]
    with suppress(InputError):  # some commands change nothing
        lesson.handle(do.undo())
        assert session.all_steps()[:2] == steps[:2]


def test_b_takes_back_only_the_pick_that_was_just_made(lesson):
    steps = lesson.session.all_steps()
    for command in (do.step(), do.pick(23), do.back()):
        lesson.handle(command)
    assert (lesson.session.all_steps(), lesson.session.unsaved) == (steps, False)
    for command in (do.pick(7), do.step(), do.back(), do.back()):
        lesson.handle(command)
    assert lesson.session.upcoming().vertex == 7 and lesson.session.unsaved


def test_a_trial_with_a_note_is_not_skipped(lesson):
    lesson.handle(do.step())
    with pytest.raises(InputError, match="has a note"):
        lesson.handle(do.skip(None))


def test_cutting_is_explicit_and_can_be_undone(lesson):
    for command in (
        do.go_to(2),
        do.cut(),
        do.save_recording(Path("cut.jsonl"), False),
        do.undo(),
        do.save_recording(FILE, True),
    ):
        lesson.handle(command)
    assert [len(events(path)) for path in (Path("cut.jsonl"), FILE)] == [3, 8]


def test_looking_for_a_mistake_records_no_trial_beyond_it():
    handler = doing(*[do.seek(1)] * 5, do.save_recording(FILE, False))
    assert len(events()) == handler.session.trial_count < 34


def test_a_lesson_is_saved_back_only_whole(olg, write):
    write("g.edges", "a,b\nb,c\nx,y\n")
    write("g.labels", "a,1\nc,2\nx,1\n")
    olg("run g.edges --component all --ridge 0.1 --record", FILE)
    before = FILE.read_text()
    for flags in ({"steps": 1}, {"component": "largest"}, {"active": 1}):
        request = Request(trials=str(FILE), flags=flags)
        with pytest.raises(InputError, match="one of the inputs"):
            doing(do.save_recording(FILE, True), request=request)
        with pytest.raises(InputError, match="one of the inputs"):
            open_lesson(request.updated({"record": FILE, "force": True}))
    with pytest.raises(InputError, match="one of the inputs"):
        doing(do.save_predictions(FILE, True), request=Request(trials=str(FILE)))
    plain = Request("g.edges", trials=write("list", "a\nc\n"))
    with pytest.raises(InputError, match="one of the inputs"):
        doing(do.save_recording(Path("list"), True), request=plain)
    doing(do.step(), do.save_recording(FILE, True), request=Request(trials=str(FILE)))
    assert FILE.read_text() == before


def test_a_lesson_starts_with_the_learner_that_it_was_begun_with():
    doing(
        do.play(6),
        do.next_learner(),
        do.annotate("Now MNI"),
        do.step(),
        do.save_recording(FILE, False),
    )
    for flags, expected in [({}, ["1-proj", "mni", "1-proj"]), ({"learner": "vote"}, ["vote"] * 3)]:
        handler, learners = doing(request=Request(trials=str(FILE), flags=flags)), []
        for trial in (5, 7, 1):
            handler.handle(do.go_to(trial))
            learners.append(handler.session.settings.learner)
        assert learners == expected


def test_a_note_never_runs_code(write):
    write("spy.py", "open('ran', 'w')\nclass Spy: ...\n")
    doing(do.step(), do.next_learner(), do.annotate("look"), do.save_recording(FILE, False))
    text = FILE.read_text().replace('"mni"', '"spy.py:Spy"')
    FILE.write_text(text.replace('"against": null', '"against": "spy.py:Spy"'))
    session = doing(do.step(), request=Request(trials=str(FILE))).session
    assert (session.settings.learner, session.rival, Path("ran").exists()) == (
        "1-proj",
        None,
        False,
    )


def test_edits_that_a_note_sets_aside_come_back_and_are_saved():
    link = Link("0", "33")
    handler = doing(
        do.annotate("start"), do.play(3), do.annotate("three"), do.go_to(1), do.edit(link)
    )
    assert "u brings your edits back" in handler.handle(do.go_to(3))
    assert not handler.session.edits
    handler.handle(do.save_recording(FILE, False))
    for each in (handler, doing(request=Request(trials=str(FILE)))):
        each.handle(do.undo())
        assert each.session.edits.all == (link,)


def test_replanning_leaves_the_trials_before_a_note_and_says_so():
    handler = doing(do.play(4), do.annotate("four"), do.play(3), do.go_to(1))
    steps = handler.session.all_steps()
    assert "after trial 4" in handler.handle(do.toggle_active())
    handler.handle(do.go_to(7))
    assert handler.session.steps[:4] == steps[:4]
    assert [step.active for step in handler.session.steps] == [False] * 4 + [True] * 3


def test_a_cut_counts_the_notes_that_go(lesson):
    assert "cut 6 trials and 2 notes" in lesson.handle(do.cut())


@pytest.mark.parametrize("trial", [0, 2])
def test_an_emptied_note_comes_back(trial):
    handler = doing(do.go_to(trial), do.annotate("mine"))
    assert "u brings it back" in handler.handle(do.annotate(""))
    assert not handler.session.annotations()
    handler.handle(do.undo())
    assert handler.session.annotations() == {trial: "mine"}


def test_what_was_on_screen_at_saving_comes_back_at_that_trial():
    link = Link("0", "33")
    writing = [do.step(), do.annotate("one"), do.play(2), do.edit(link), do.next_learner()]
    doing(*writing, do.save_recording(FILE, False))
    handler, seen = doing(request=Request(trials=str(FILE))), []
    for trial in range(4):
        handler.handle(do.go_to(trial))
        seen.append((handler.session.settings.learner, handler.session.edits.all))
    assert seen == [("1-proj", ())] * 3 + [("mni", (link,))]
    assert (handler.session.annotations(), handler.session.unsaved) == ({1: "one"}, False)


def test_a_small_graph_travels_inside_its_recording(olg, write):
    write("g.edges", 'a,b,0.1\nb,"c,d",2\nx,y,1\n')
    write("g.labels", "a,1\nb,2\n")
    expected = olg("run g.edges --json --record", FILE).json["trials"]
    write("g.edges", "a,b\n")
    assert "g.edges has changed" in olg("replay --check", FILE).err
    for name in ("g.edges", "g.labels"):
        Path(name).unlink()
    doing(do.save_recording(FILE, True), request=Request(trials=str(FILE)))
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
        lambda: do.go_to(draw.randrange(12)),
        lambda: do.play(draw.randint(1, 3)),
        lambda: do.pick(draw.randrange(34)),
        lambda: do.answer(draw.randrange(3), None),
        lambda: do.configure({"seed": draw.randrange(3)}),
        lambda: do.configure({"order": draw.choice(["random", "crawl", "adversary"])}),
        lambda: do.annotate(f"note {draw.random()}"),
        lambda: do.edit(Relabel(str(draw.randrange(34)), draw.choice("pqrs"))),
        lambda: do.edit(Link(*map(str, draw.sample(range(34), 2)), draw.choice([0, 1, 2]))),
        lambda: draw.choice(
            [do.hold(), do.hold(), do.toggle_active(), do.next_learner(), do.seek(1)]
        ),
        lambda: draw.choice([do.undo(), do.skip(None)]),
    ]
    for turn in range(120):
        session, command = handler.session, draw.choice(makers)()
        before = typed(session.all_steps())
        with suppress(InputError):
            handler.handle(command)
        after = typed(session.all_steps())
        if command.name != "annotate":
            assert [note for *_, note in after if note] == [note for *_, note in before if note]
        if command.name not in ("undo", "skip", "annotate", "answer"):
            assert [each for each in after if each in before][: len(before)] == before or (
                command.name == "pick" and len(after) == len(before) + 1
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
        (do.save_recording(Path("p.csv"), True), "kept for --predictions"),
        (do.save_predictions(FILE, True), "kept for --record"),
        (do.save_picture(("", 0, False), FILE, True), "kept for --record"),
        (do.save_picture(("", 0, False), Path("mine.py"), True), "one of the inputs"),
        (do.save_predictions(Path("mine.py"), True), "one of the inputs"),
    ],
)
def test_a_key_writes_neither_over_a_learner_nor_where_quitting_will(write, command, words):
    write("mine.py", "# a learner")
    rival = OwnLearner.of("mine.py:Mine")
    request = Request("karate", record=FILE, predictions=Path("p.csv"), against=rival)
    with pytest.raises(InputError, match=words):
        doing(command, request=request)
