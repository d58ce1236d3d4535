"""Labels and trial lists from other programs."""

import numpy as np
import pytest
from samples import (
    advice,
    answers,
    labels,
    saved,
    table,
    text,
)

import tui_olg
from tui_olg.base.errors import InputError
from tui_olg.files.reading_options import Reading
from tui_olg.files.vertices.trials import TrialReader

PATH = text((at, at + 1) for at in range(11))
SIDES = ["Mr. Hi"] * 6 + ["Officer"] * 6
NUMBERS = {str(at): at for at in range(12)}
CLASSES = dict(zip(NUMBERS, SIDES, strict=True))


def doubts(classes, **options):
    known = {str(at): at for at in range(len(classes))}
    return "".join(labels(text(enumerate(classes), ","), known, **options)[1][1:])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("\n".join(SIDES), SIDES),
        ('"x"\n' + "".join(f'"{side}"\n' for side in SIDES) + "\n\n", SIDES),
        ("a\n\n" * 6, ["a", None] * 6),
        (saved(np.savetxt, np.arange(12) // 6), list("000000111111")),
        (saved(np.save, np.array([1, np.nan, 2] * 4)), ["1", None, "2"] * 4),
    ],
    ids=["words", "a header", "gaps", "savetxt", "npy"],
)
def test_one_label_a_line_follows_the_vertices_numbers(write, content, expected):
    graph = tui_olg.read_graph(write("g.txt", PATH))
    found = tui_olg.read_labels(graph, write("labels", content))
    assert [found.get(name) for name in NUMBERS] == expected


def test_a_list_of_labels_has_to_fit():
    assert labels("a\nb\nb\na\n", {"0", "1", "3"})[0] == {"0": "a", "1": "b", "3": "a"}
    with pytest.raises(InputError, match=r"11 labels .* 12 vertices"):
        labels("1\n" * 11, NUMBERS)
    with pytest.raises(InputError, match="not numbered"):
        labels("a\na\n", {"Ann", "Bob"})


def test_a_partition_follows_its_network(write):
    graph = tui_olg.read_graph(write("g.net", "*Vertices 3\n1 z\n2 b\n3 m\n*Edges\n1 2\n"))
    partition = write("g.clu", "% made\n*Vertices 3\n 7\n 8\n 9\n")
    assert tui_olg.read_labels(graph, partition) == {"z": "7", "b": "8", "m": "9"}
    with pytest.raises(InputError, match="3 vertices, but has 2"):
        tui_olg.read_labels(graph, write("g.clu", "*Vertices 3\n7\n8\n"))


@pytest.mark.parametrize("mark", ["-1", "-1.0", "Unknown", "unlabeled", "-"])
def test_a_mark_for_no_label_is_asked_about(mark):
    content = text(enumerate([0, 1, mark, mark]), ",")
    as_no_label, as_class = answers(labels, content, NUMBERS)
    assert labels(content, NUMBERS, **as_no_label)[0] == {"0": "0", "1": "1"}
    assert len(labels(content, NUMBERS, **as_class)[0]) == 4


@pytest.mark.parametrize("mark", ["?", "N/A", "nan", "NULL", "#N/A", "#REF!", "\\N"])
def test_a_missing_value_is_no_class(mark):
    assert labels(f"0,a\n1,{mark}\n2,b\n", NUMBERS)[0] == {"0": "a", "2": "b"}
    assert labels(f"a\n{mark}\na\na\na\n", set("01234"))[0] == dict.fromkeys("0234", "a")


def test_spellings_of_a_class_are_one_unless_names_are_exact():
    content = "0,red\n1,Red\n2,red\n3,1\n4,1.0\n"
    assert list(labels(content, NUMBERS)[0].values()) == ["red", "red", "red", "1", "1"]
    assert len(set(labels(content, NUMBERS, exact_names=True)[0].values())) == 4


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("-1", "1"),
        ("+", "-"),
        ("male", "female"),
        ("class1", "class2"),
        ("B cell", "T cell"),
        ("DSE", "DST"),
        ("typeA", "typeB"),
    ],
)
def test_classes_that_are_merely_alike_are_not(common, rare):
    assert not doubts([common] * 9 + [rare])


@pytest.mark.parametrize("graph_from", [0, 1])
def test_labels_are_never_shifted_silently(olg, write, graph_from):
    rows = enumerate(SIDES, 1 - graph_from)
    write("g.txt", text((at, at + 1) for at in range(graph_from, graph_from + 11)))
    stop = olg("bounds g.txt --labels", write("l.csv", text(rows, ",")))
    assert stop.refuses("count from")
    assert olg("bounds g.txt --labels l.csv --json", *advice(stop.err)).json["cut_size"] == 1
    assert olg("bounds g.txt --labels l.csv --label-shift 0").status == 0


def test_a_label_for_an_isolated_vertex_0_is_no_shift():
    assert len(labels(text(enumerate(SIDES), ","), set(NUMBERS) - {"0"})[0]) == 11


def test_the_advice_names_the_column_that_matches_and_no_id_as_the_class(olg, write):
    rows = [(7 + 900 * at, at * at % 17, at > 5, 5 * at % 12) for at in range(12)]
    write("l.csv", text(rows, ",", "id,days,mature,new_id\n"))
    assert olg("bounds --labels l.csv", write("g.txt", PATH)).refuses("columns new_id,mature")


@pytest.mark.parametrize(
    "content",
    [
        "1,33\n2,0\n3,8\n",
        "step who\n1 33\n2 0\n3 8\n",
        "t,v,y\n1,33,+1\n2,0,-1\n3,8,-1\n",
        "0,33,Officer\n1,0,Mr. Hi\n2,8,Mr. Hi\n",
    ],
)
def test_step_numbers_are_not_played_as_vertices(olg, write, content):
    stop = olg("run karate --trials", write("t.csv", content))
    assert stop.refuses("--trial-columns")
    trials = olg("run karate --trials t.csv --json", *advice(stop.err)).json["trials"]
    played = [(trial["vertex"], trial["label"]) for trial in trials]
    assert played == [("33", "Officer"), ("0", "Mr. Hi"), ("8", "Mr. Hi")]


def trials(content, positive=None):
    found = TrialReader(Reading(), NUMBERS, CLASSES, positive).read(table(content), Reading())
    return list(found.rows.classes), "".join(found.notes)


def test_signs_become_the_two_classes():
    assert trials("0,-1\n9,1.0\n")[0] == trials("0,1\n9,-1\n")[0] == ["Mr. Hi", "Officer"]
    assert trials("0,1\n9,1\n")[0] == ["Officer", "Officer"]
    assert trials("0,-1\n9,1\n", positive="Mr. Hi")[0] == ["Officer", "Mr. Hi"]


def test_vertices_written_as_floats_are_still_found(olg, write):
    rows = "".join(f"{vertex:.18e} {vertex // 17:.18e}\n" for vertex in range(34))
    report = olg("bounds karate --json --labels", write("l.txt", rows)).json
    assert [(each["class"], each["size"]) for each in report["classes"]] == [("0", 17), ("1", 17)]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("{number},{vertex},{half}", "--label-columns 2,3"),
        ("{half} {other}", "name only 2 vertices"),
    ],
)
def test_a_class_or_a_row_number_is_not_taken_for_the_vertex(olg, write, row, words):
    order = enumerate(7 * at % 34 for at in range(34))
    rows = (row.format(number=at, vertex=v, half=v // 17, other=1 - v // 17) for at, v in order)
    assert olg("bounds karate --labels", write("l.txt", "\n".join(rows))).refuses(words)


def test_a_series_of_trials_as_pandas_writes_it(olg, write):
    played = olg("run karate --json --trials", write("t.csv", ",0\n0,15\n1,8\n2,23\n3,5\n")).json
    assert [trial["vertex"] for trial in played["trials"]] == ["15", "8", "23", "5"]


@pytest.mark.parametrize("name", [str, "n{}".format])
def test_a_column_for_each_class_is_not_read_as_vertex_and_class(name):
    content = text(((name(at), name(at + 6)) for at in range(6)), ",", "red,blue\n")
    with pytest.raises(InputError, match="'blue' holds vertices"):
        labels(content, set(map(name, range(12))))
    assert len(labels("0,0\n5,1\n9,2\n", NUMBERS)[0]) == 3


def test_numbers_beside_truth_values_are_asked_about():
    content = "id,label\n0,1\n1,TRUE\n6,0\n7,FALSE\n"
    assert answers(labels, content, NUMBERS) == [{"exact_names": True}]


def test_a_trial_with_no_vertex_says_so():
    with pytest.raises(InputError, match="line 3: the row has no vertex"):
        trials("label,vertex\nOfficer,9\nbad\n")
