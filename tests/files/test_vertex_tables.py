import csv
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import lots, shuffled
from samples import (
    AWKWARD,
    KNOWN,
    labels,
    table,
)
from scipy.special import ndtri

from tui_olg.base.errors import InputError
from tui_olg.files.exports.writing import csv_text
from tui_olg.files.graphs.bundled import FOLDER
from tui_olg.files.reading_options import Reading
from tui_olg.files.tables.column import PREDICTION_COLUMNS
from tui_olg.files.vertices.points import read_points
from tui_olg.files.vertices.trials import TrialReader
from tui_olg.files.vertices.vertex_names import VertexNames
from tui_olg.files.vertices.vertex_rows import VertexRows, are_images

SIDES = {"Ann": "red", "Bob": "blue"}
GRAPH = "Ann,Bob\nBob,Cy\nCy,Dee\nEve,Flo\n"


def trials(text):
    reader = TrialReader(Reading(), KNOWN, dict.fromkeys(KNOWN, "given"))
    return [row[:2] for row in reader.read(table(text), Reading(odd_classes="keep")).preview[1:]]


def rows_of(source, **options):
    return VertexRows(source, Reading(**options), KNOWN, {})


def exported(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    "text",
    [
        "Ann,red\nBob,blue\n",
        "Ann red\nBob blue\n0 NA\n1\n",
        "0,\nAnn,red\nBob,blue\n",
        "red\tAnn\nblue\tBob\n",
        "CLASS;Node\nred;Ann\nblue;Bob\n",
        "Teams\n\nid,label\nAnn,red\nBob,blue\nAnn,red\n",
        "person,team\nAnn,red\nBob,blue\n",
        "vertex,age,group\nAnn,30,red\nBob,40,blue\n",
        ",node,label\n0,Ann,red\n1,Bob,blue\n",
        ",who,team\n0,Ann,red\n1,Bob,blue\n",
        '"","x"\n"Ann","red"\n"Bob","blue"\n',
        "# node label\nAnn red\nBob blue\n",
    ],
)
def test_ways_to_write_labels(text):
    assert labels(text)[0] == SIDES


def test_label_columns_by_name_or_position():
    text = "a,b,c\nred,x,Ann\nblue,y,Bob\n"
    assert labels(text, label_columns="C,a")[0] == SIDES
    assert labels(text, label_columns="3,1")[0] == SIDES


def test_labels_may_use_the_graph_files_ids():
    found, notes = labels("n0,red\nn1,blue\n", ids={"n0": "Ann", "n1": "Bob"})
    assert found == SIDES
    assert notes == ["table.csv: 2 labels from column 1 and column 2, matched by id"]


def test_na_is_a_class_on_request():
    assert labels("Ann,NA\nBob,EU\n", na="name")[0] == {"Ann": "NA", "Bob": "EU"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ann,red\nZed,red\n", "1 vertex not in the graph: 'Zed'"),
        ("9,red\n0,blue\n", "1 vertex not in the graph: '9'"),
        ("Zed,red\nAnn,blue\n", "line 1 is read as a header"),
        ("Ann,red\nBob,Red\n", "'red' is read as 'Red'"),
    ],
)
def test_doubts_about_labels_are_noted(text, words):
    assert words in "\n".join(labels(text)[1])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ann,red\nBob,blue\nAnn,blue\n", ["line 3", "'Ann' has two labels"]),
        ("7,red\n8,blue\n", ["none of its vertices"]),
        ("Ann\nBob\n", ["no labels"]),
        ("Id,Label,side\nAnn,A,x\nBob,B,x\nCy,C,y\n", ["'Label'", "--label-columns Id,side"]),
    ],
)
def test_bad_labels_are_refused(olg, write, text, words):
    assert olg("run", write("g.csv", GRAPH), "--labels", write("l.csv", text)).refuses(*words)


def test_classes_and_partial_labels(olg, write, folder):
    write("g.edges", GRAPH)
    write("g.labels", "Ann,x\nBob,y\nCy,NA\nDee,z\nEve,x\n")
    run = olg("run g.edges --json --predictions p.csv").json
    assert {trial["vertex"] for trial in run["trials"]} == {"Ann", "Bob", "Dee"}
    assert set(run["per_class"]) == {"x", "y", "z"}
    predicted = {row["vertex"]: row["prediction"] for row in exported(folder / "p.csv")}
    assert predicted["Cy"] in {"x", "y", "z"}
    assert predicted["Flo"] == "undecided"
    again, _ = labels((folder / "p.csv").read_text(), predicted, label_columns="vertex,prediction")
    assert set(again) == {"Ann", "Bob", "Cy", "Dee"}
    one = olg("run g.edges --json --positive x").json
    assert sorted(trial["label"] for trial in one["trials"]) == ["rest", "rest", "x"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cy Lee\nAnn\nCy Lee\n", [("Cy Lee", "given"), ("Ann", "given"), ("Cy Lee", "given")]),
        ("vertex\nBob\n", [("Bob", "given")]),
        ("Ann\nBob,red\n", [("Ann", "given"), ("Bob", "red")]),
        ("Ann red\nCy Lee\n", [("Ann", "red"), ("Cy Lee", "given")]),
        ("step,label,vertex\n1,x,Ann\n2,y,Ann\n", [("Ann", "x"), ("Ann", "y")]),
        (",node,label\n0,2,x\n1,2,y\n", [("2", "x"), ("2", "y")]),
    ],
)
def test_trial_lists(text, expected):
    assert trials(text) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ann,x\nBobb,y\n", ["line 2", "'Bobb'", "the nearest is 'Bob'"]),
        ("Anne,y\nBob,n\n", ["line 1", "the nearest is 'Ann'"]),
        ("Ann,x\nBob\n", ["line 2", "no label"]),
        ("vertex,label\n", ["no trials"]),
        ("Ann,Bob,Cy\n", ["one trial a row"]),
    ],
)
def test_bad_trial_lists_are_refused(olg, write, text, words):
    assert olg("run", write("g.csv", GRAPH), "--trials", write("t.csv", text)).refuses(*words)


def test_awkward_names_come_back_from_an_export(olg, write, folder):
    names = [
        "=1+1",
        "'=x",
        "#tag",
        "007",
        "7",
        "a,b",
        'say "hi"',
        "two\n#lines",
        "-3",
        "@me",
        "x;y",
    ]
    classes = {name: ["NA", "=A1", "%, too"][at % 3] for at, name in enumerate(names)}
    write("g.csv", csv_text([("from", "to"), *pairwise(names)], for_spreadsheets=False))
    write("l.csv", csv_text([("vertex", "label"), *classes.items()], for_spreadsheets=False))
    first = olg(
        "run g.csv --labels l.csv --na name --no-merge-names --json --predictions p.csv"
    ).json
    assert {trial["vertex"]: trial["label"] for trial in first["trials"]} == classes
    again = olg("run g.csv --labels p.csv --no-merge-names --json").json
    assert again | {"reading": None} == first | {"reading": None}
    cells = [cell for row in exported(folder / "p.csv") for cell in row.values()]
    assert not any(cell.startswith(("=", "@")) for cell in cells)


@settings(max_examples=150)
@given(st.dictionaries(AWKWARD, AWKWARD | st.just("NA"), min_size=1, max_size=5))
def test_any_export_reads_back(classes):
    rows = [(name, label, 0.5, label) for name, label in classes.items()]
    assert labels(csv_text([PREDICTION_COLUMNS, *rows]), known=classes)[0] == classes


def test_vertex_rows_hold_fields():
    rows = rows_of(table("town,name,age\nOslo,Ann, 30\nRome,Zed,40\n"))
    assert rows["Ann"].fields == (("town", "Oslo"), ("age", "30"))
    assert rows["Bob"].fields == ()
    assert rows.note == "table.csv: a row for 1 vertex"


def test_a_square_of_numbers_is_an_image():
    rows = rows_of(table("Ann,seven," + ",".join(map(str, range(25)))))
    assert rows["Ann"].fields == (("2", "seven"),)
    assert rows["Ann"].image[2].tolist() == pytest.approx([n / 24 for n in range(10, 15)])


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("x,y,class\n1.5,2,a\n3,4,b\n", None),
        ("Measurements\nid;x;y;kind\n8;1,5;2;a\n9;3;4;b\n", "kind"),
        ("a 1.5 2\nb 3 4\n", "1"),
        (",0,1,label\n0,1.5,2,a\n1,3,4,b\n", None),
        ('"x" "y" "class"\n"1" 1.5 2 "a"\n"2" 3 4 "b"\n', None),
        ("x,note,y,class\n1.5,fine,2,a\n3,odd,4,b\n", None),
    ],
)
def test_feature_tables(text, column):
    features = read_points(table(text), Reading(label_column=column))
    assert (features.values.tolist(), features.labels) == ([[1.5, 2], [3, 4]], ["a", "b"])


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("x,y,class\n1,NA,a\n2,NA,b\n3,4,a\n", None, "line 2: in 'y', 'NA'"),
        ("1,NA,a\n2,3,b\n3,4,a\n", "3", "line 1: in column 2, 'NA'"),
        ('x,y,class\n1,"1,200.5",a\n2,"1,300.5",b\n', None, "line 2: in 'y'"),
        ("x,group,class\n1,2,a\n", None, "--label-column"),
        ("name,class\nAnn,a\n", None, "no column of numbers"),
    ],
)
def test_bad_feature_tables_are_refused(text, column, cause):
    with pytest.raises(InputError, match=cause):
        read_points(table(text), Reading(label_column=column))


def test_a_made_graph_reads_back_with_its_labels(olg, write):
    write("f.csv", "x,class\n0,a\n1,a\n3,b\n7,b\n")
    assert olg("make knn f.csv --k 1 --out near.edges").status == 0
    bounds = olg("bounds near.edges --json").json
    assert (bounds["vertices"], bounds["edges"], bounds["cut_size"]) == (4, 3, 1)


def test_a_column_gives_titles_and_others_are_chosen():
    text = table('id,title,year,town\nAnn,"On\nTrees",1999,Oslo\nBob,,2001,Rome\n')
    assert rows_of(text).titles(["Ann"]) is None
    rows = rows_of(text, name_column="Title")
    assert rows.titles(["Ann", "Bob", "0"]) == ["On Trees", "Bob", "0"]
    assert rows.texts(["Ann", "0"]) == ["1999 Oslo", ""]
    assert (rows.holding("on trees"), rows.holding("ROM")) == (["Ann"], ["Bob"])
    chosen = rows_of(text, show="town,3")
    assert chosen["Bob"].fields == (("town", "Rome"), ("year", "2001"))
    with pytest.raises(InputError, match="--show: there is no column 'age'"):
        rows_of(text, show="age")


@pytest.mark.parametrize("draw", [ndtri, np.asarray], ids=["normal", "uniform"])
def test_an_embedding_is_not_an_image(draw):
    numbers = draw(lots(0, 192).reshape(3, 64))
    text = csv_text([[name, "note", *row] for name, row in zip("012", numbers, strict=True)])
    rows = rows_of(table(text))
    assert rows["1"].image is None and rows["1"].fields == (("2", "note"),)


def test_digits_are_images_whatever_their_grey_scale():
    pixels = np.loadtxt(FOLDER / "digits-3-8.vertices", delimiter=",", skiprows=1)[:, 1:]
    assert are_images(pixels) and are_images(pixels / 8 - 1)
    assert not are_images((pixels / 8 - 1)[:, shuffled(0, 64)])


def test_ids_are_counted_in_cells_that_can_be_read_only_once():
    vertices = VertexNames.of({"Ann", "Bob"}, {"n0": "Ann", "n1": "Bob"}, Reading())
    assert vertices.count(iter(["n0", "n1"])) == 2
