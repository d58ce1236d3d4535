"""An edited graph gives the figures of the edited file."""

from pathlib import Path

import pytest

from tui_olg import InputError
from tui_olg.graph.edits import Link, Relabel
from tui_olg.session.opening import open_lesson
from tui_olg.session.readouts.measures import final_readout
from tui_olg.session.readouts.run_report import run_json
from tui_olg.session.request import Request
from tui_olg.session.what_if import summary

EDGES = {("a", "b"): 1, ("b", "c"): 2, ("c", "d"): 1, ("a", "c"): 1, ("d", "e"): 1, ("e", "f"): 0.5}
LABELS = {"a": "p", "b": "p", "c": "p", "d": "q", "e": "q", "f": "r"}
EDITS = {
    "link": [Link("f", "a")],
    "cut and reweight": [Link("c", "a", 0), Link("d", "e", 0.25)],
    "flip": [Relabel("b", "q")],
    "empty a class": [Relabel("f", "q"), Link("b", "e", 3)],
    "new class": [Relabel("a", "s")],
}


@pytest.fixture
def graph(write):
    def graph(name, edits=()):
        edges, labels = dict(EDGES), dict(LABELS)
        for edit in edits:
            if isinstance(edit, Link):
                edges[tuple(sorted(edit[:2]))] = edit.weight
            else:
                labels[edit.vertex] = edit.label
        write(f"{name}.labels", "".join(f"{v},{label}\n" for v, label in labels.items()))
        rows = (f"{one},{other},{weight}\n" for (one, other), weight in edges.items() if weight)
        return write(f"{name}.edges", "source,target,weight\n" + "".join(rows))

    return graph


def flags(edits):
    return [
        word
        for edit in edits
        for word in (f"--{type(edit).__name__.lower()}", ",".join(map(str, edit)))
    ]


def figures(result):
    return {key: value for key, value in result.json.items() if key not in ("reading", "warnings")}


@pytest.mark.parametrize("command", ["bounds", "run", "run --learner n-proj --order crawl"])
@pytest.mark.parametrize("edits", [*EDITS.values(), [Link("d", "e", 0)]], ids=[*EDITS, "split"])
def test_flags_give_the_figures_of_the_edited_file(olg, graph, command, edits):
    original = Path(graph("g")).read_text()
    by_flags = olg(f"{command} g.edges --json", *flags(edits))
    assert figures(by_flags) == figures(olg(f"{command} --json", graph("edited", edits)))
    assert ("split the graph" in by_flags.err) == (edits not in EDITS.values())
    assert Path("g.edges").read_text() == original


@pytest.mark.parametrize("edits", EDITS.values(), ids=EDITS)
def test_edits_midway_give_them_too_and_undoing_gives_the_original(graph, edits):
    def played(lesson):
        lesson.go_to_end()
        report = run_json(lesson, final_readout(lesson))
        return report | {"trials": list(report["trials"]), "reading": None}  # which is by file

    lesson = open_lesson(Request(graph("g")))
    lesson.go_to(4)
    lesson.catch_up()
    for edit in edits:
        lesson.edit(edit)
    original, edited = (
        played(open_lesson(Request(name))) for name in ("g.edges", graph("edited", edits))
    )
    assert played(lesson) == edited
    assert summary(lesson, True)[1].endswith(f"{original['mistakes']} → {edited['mistakes']}")
    for _ in edits:
        lesson.undo()
    assert (played(lesson), lesson.unsaved) == (original, False)


def test_before_and_after_are_printed_and_edits_are_recorded(olg):
    moved = "cut 1 → 2, λ₂ 0.169 → 0.343, bound 12 → 23.3, 1-Proj's guarantee 1 → 1"
    assert f"edited: link 4–15\n{moved}\n" in olg("bounds two-cliques --link 4,15").out
    assert f"{moved}, mistakes " in olg("run two-cliques --link 4,15").out
    edited = olg("run two-cliques --link 4,15 --relabel 3,1 --json --record r.jsonl").json
    assert olg("replay r.jsonl --json").json["trials"] == edited["trials"]
    assert olg("replay r.jsonl --check").status == 0


def test_an_edit_from_a_flag_can_be_undone():
    lesson = open_lesson(Request("karate", link=("0,33",), relabel=("8,Officer",)))
    assert [lesson.undo(), lesson.undo()] == ["8 is Officer", "link 0–33"]
    assert (lesson.graph.edge_count, lesson.oracle[8]) == (78, "Mr. Hi")


def test_on_screen_a_split_is_refused_unless_every_component_is_in_use(graph):
    lesson = open_lesson(Request(graph("g")))
    with pytest.raises(InputError, match="would split the graph, and cut off 2 vertices"):
        lesson.edit(Link("d", "e", 0))
    assert not (lesson.edits or lesson.unsaved)
    lesson = open_lesson(Request("g.edges", flags={"component": "all", "ridge": 0.1}))
    lesson.edit(Link("d", "e", 0))
    assert summary(lesson, False)[1].count("→ 0,") == 1  # λ₂


@pytest.mark.parametrize(
    ("flag", "value", "words"),
    [
        ("--link", "0", "--link takes two vertices"),
        ("--link", "0,1,heavy", "--link takes two vertices"),
        ("--link", "0,1,-2", "weight -2"),
        ("--link", "0,1,nan", "weight nan"),
        ("--link", "0,0", "itself"),
        ("--link", "0,99", "no vertex '99'"),
        ("--link", "0,33,0", "no edge joins '0' and '33'"),
        ("--link", "0,1\n2", "--link takes two vertices"),
        ("--relabel", "0", "--relabel takes a vertex and its class"),
        ("--relabel", "99,Officer", "no vertex '99'"),
    ],
)
def test_a_bad_edit_is_refused(olg, flag, value, words):
    assert olg("run karate", flag, value).refuses(words)


def test_a_name_with_a_comma_is_quoted(olg, write):
    write("g.csv", 'source,target\n"Lee, A",b\nb,c\n')
    assert olg("bounds g.csv --json --link", '"Lee, A", c').json["edges"] == 3


CHANGING_LOG = (
    "vertex,label,source\na,p,web\nf,q,app\na,q,web\na,q,web\na,r,app\nb,p,app\na,q,app\n"
)


@pytest.mark.parametrize("trials", ["log.csv", "log.jsonl"])
def test_a_log_s_own_labels_are_the_before_of_an_edit(olg, graph, write, trials):
    write("log.csv", CHANGING_LOG)
    before = olg(f"run {graph('g')} --trials log.csv --record log.jsonl --json").json
    edited = olg(f"run g.edges --trials {trials} --relabel a,p")
    assert f"mistakes {before['mistakes']} → " in edited.out

    lesson = open_lesson(Request("g.edges", trials=trials))
    lesson.go_to(3)
    lesson.edit(Relabel("a", "s"))
    lesson.go_to(5)
    lesson.undo()
    lesson.go_to_end()
    assert "".join(step.label for step in lesson.steps) == "pqqqrpq"


def test_a_log_recorded_under_an_edit_keeps_its_own_labels(olg, graph, write):
    write("log.csv", CHANGING_LOG)
    assert olg(f"run {graph('g')} --trials log.csv --relabel a,s --record log.jsonl").status == 0
    lesson = open_lesson(Request(trials="log.jsonl"))
    lesson.undo()
    assert "".join(step.label for step in lesson.all_steps()) == "pqqqrpq"


def test_an_edit_keeps_a_class_that_a_later_row_needs(graph, write):
    write("log.csv", "vertex,label\na,p\nd,q\nf,r\na,r\n")
    lesson = open_lesson(Request(graph("g"), trials="log.csv"))
    lesson.edit(Relabel("f", "q"))
    lesson.go_to_end()
    assert [lesson.classes.names[done.move.label] for done in lesson.outcomes()] == list("pqqr")
