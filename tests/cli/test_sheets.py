"""Every row of a sheet is saved, left open because it is empty, or stops it."""

from pathlib import Path

import pytest
from made_up import workbook

import tui_olg

LABEL = "label g.csv --record a.jsonl"
PLAIN = ["ann", "bob", "José", "#rain", "=x"]
# What Excel writes back for each.
REWRITTEN = {
    "007": "7",
    "1.10": "1.1",
    "SEPT1": "1-Sep",
    "3-4": "04-Mar",
    "1e3": "1.00E+03",
    "true": "TRUE",
    "123456789012345678": "1.23457E+17",
}


@pytest.fixture
def start(olg, write):
    def start(names=PLAIN, classes="a,b,NA"):
        write("g.csv", "source,target\n" + "".join(f'hub,"{name}"\n' for name in names))
        result = olg(f"{LABEL} --exact-names --classes {classes} --questions 99")
        assert result.status == 0, result.err
        return result.out

    return start


@pytest.fixture
def answer(olg, write):
    return lambda sheet, flags="": olg(f"{LABEL} --answers {write('s.csv', sheet)} {flags}")


@pytest.fixture
def saved(olg):
    return lambda: {at["vertex"]: at["label"] for at in olg("replay a.jsonl --json").json["trials"]}


def test_a_renamed_label_column_is_not_guessed(start, answer, saved):
    start()
    sheet = "vertex,answer,category\nann,a,b\nbob,,b\n"
    assert answer(sheet).refuses("which column", "--label-columns vertex,answer")
    assert "1 answer saved, 1 left open" in answer(sheet, "--label-columns vertex,answer").err
    assert answer("vertex,label,second\nbob,a,b\n", "--label-columns 1,3").status == 0
    assert saved() == {"ann": "a", "bob": "b"}


def test_the_options_for_known_labels_leave_the_sheet_alone(start, answer, saved, write):
    start()
    write("k.csv", "id,other,kind\nbob,a,b\n")
    answer("vertex,label,x\nann,a,b\n", "--labels k.csv --label-columns 1,3")
    assert saved() == {"ann": "a", "bob": "b"}


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("vertex,label\nann,a\n#rainn,a\n", "line 3: no vertex '#rainn'"),
        ("#rainn,a\nann,b\n", "line 1: no vertex '#rainn'"),
        ("anne,a\nbob,b\n", "line 1: no vertex 'anne'"),
        ("vertex,label\nann,a\n,b\n", "line 3: no vertex ''"),
        ("vertex,label\nann,a\nbob,?\n", "line 3: there is no class '?'"),
        ("vertex,label\nann,a\nbob,#N/A\n", "line 3: there is no class '#N/A'"),
        ("vertex,label,Label\nann,a,b\n", "which column"),
    ],
)
def test_a_row_that_cannot_be_saved_stops_the_sheet(start, answer, sheet, cause):
    start()
    before = Path("a.jsonl").read_text()
    assert answer(sheet).refuses(cause) and Path("a.jsonl").read_text() == before


def test_na_is_a_class_and_a_hash_a_name(start, answer, saved):
    start()
    answer("vertex,label\nann,NA\n#rain,A.\n'=x,na\n")
    assert saved() == {"ann": "NA", "#rain": "a", "=x": "NA"}


def test_every_tab_is_read(start, olg, saved):
    start()
    heading = ["vertex", "label"]
    tabs = {"Help": [["Write a or b"]], "One": [heading, ["ann", "a"]]}
    Path("s.xlsx").write_bytes(workbook(**tabs, Two=[heading, ["bob", "c"]]))
    assert olg(f"{LABEL} --answers s.xlsx").refuses("tab 'Two', line 2", "no class 'c'")
    assert olg(f"{LABEL} --answers s.xlsx --label-sheet One").status == 0 and len(saved()) == 1
    Path("s.xlsx").write_bytes(workbook(**tabs, Two=[heading, ["bob", "b"]]))
    assert "'Help' holds no questions" in olg(f"{LABEL} --answers s.xlsx").err
    assert saved() == {"ann": "a", "bob": "b"}


def test_a_sheet_s_encoding_is_its_own(start, answer, saved):
    start()
    sheet = "vertex,label\nJosé,a\n".encode("cp1252")
    for flags in ("", "--encoding cp1252", "--encoding cp1252 --changed"):
        assert answer(sheet, flags).refuses("s.csv", "--answers-encoding")
    assert answer(sheet, "--answers-encoding cp1252").status == 0
    assert saved() == {"José": "a"}


def test_a_wrong_encoding_cannot_garble_a_graph_that_has_changed(start, olg, write):
    start()
    write("g.csv", Path("g.csv").read_bytes() + b"hub,new\n")
    resume = f"{LABEL} --changed --questions 1"
    assert olg(f"{resume} --encoding cp1252").refuses("'JosÃ©'", "--encoding utf-8")
    assert olg(resume).status == 0


def test_a_sheet_survives_a_spreadsheet(start, answer, saved):
    twins = ["7", "1.1", "1-Sep", "TRUE"]
    heading, *rows = start([*REWRITTEN, *twins]).splitlines()
    assert heading == "vertex,label,exact name"
    cells = (row.split(",") for row in rows)
    filled = (f"{REWRITTEN.get(at, at)},{'ab'[at in twins]},{exact}" for at, _, exact in cells)
    assert answer("\n".join([heading, *filled])).status == 0
    assert saved() == dict.fromkeys([*REWRITTEN, "hub"], "a") | dict.fromkeys(twins, "b")
    assert answer(f"{heading}\nhub,b,[007]\n").refuses("'hub' is not its exact name")
    assert answer(f"{heading}\nWAHR,a,[TRUE]\n").status == 0
    assert saved()["TRUE"] == "a"


@pytest.mark.parametrize("name", ["007", "1.10", "SEPT1", "true"])
def test_with_no_exact_name_a_twin_is_refused(start, answer, saved, name):
    twin = REWRITTEN[name]
    start([name, twin])
    assert answer(f"vertex,label\n{twin},a\n").refuses("spreadsheet", f"'{name}'")
    answer(f"vertex,label\n[{twin}],a\n[{name}],b\n")
    assert saved() == {twin: "a", name: "b"}
    assert "2 corrected" in answer(f"vertex,label\n{twin},b\n{name},a\n").err


def test_with_no_twin_a_name_is_found_unless_it_is_lost(start, answer, saved):
    start(REWRITTEN)
    for cell in ("04-Mar", "1.23457E+17", "2026-09-01 00:00:00"):
        assert answer(f"vertex,label\n{cell},a\n").refuses("spreadsheet")
    answer("vertex,label\n7,a\n1.1,a\n01-Sep,a\nTRUE,a\n1000,a\n123456789012345000,a\n")
    assert saved().keys() == REWRITTEN.keys() - {"3-4"}


def test_classes_are_rewritten_too(start, answer, saved):
    start(classes="01,1.1,1.10,3-4")
    for cell in ("1.1", "04-Mar"):
        assert answer(f"vertex,label\nann,{cell}\n").refuses("class", "spreadsheet")
    answer("vertex,label\nann,1\nbob,1.10\nhub,[1.1]\nJosé,[3-4]\n")
    assert saved() == {"ann": "01", "bob": "1.10", "hub": "1.1", "José": "3-4"}


def test_one_file_serves_round_after_round(start, olg, answer, saved, write):
    write("g.vertices", "vertex,about\nann,tall\nbob,short\n")
    start()
    assert "6 questions written" in olg(f"{LABEL} --questions 9 --out s.csv").err
    sheet = Path("s.csv").read_text("utf-8")
    assert sheet.startswith("\ufeffvertex,label,about\n")
    assert answer(sheet.replace("ann,,", "ann,a,"), "--questions 9 --out s.csv").status == 0
    assert saved() == {"ann": "a"} and "ann" not in Path("s.csv").read_text("utf-8")
    assert olg(f"{LABEL} --questions 1 --out s.csv").refuses("--force")
    assert olg(f"{LABEL} --questions 1 --out s.csv --force").status == 0
    assert len(Path("s.csv").read_text("utf-8").splitlines()) == 2


@pytest.mark.parametrize(
    ("about", "is_kept"), [("tall; ask Bo", True), ("tall", False), ("1-Sep", False)]
)
def test_words_typed_beside_an_answer_are_not_written_over(start, answer, write, about, is_kept):
    write("g.vertices", "vertex,about\nann,tall\nbob,SEPT1\n")
    start()
    result = answer(f"vertex,label,about\nann,a,{about}\n", "--questions 9 --out s.csv")
    assert (result.status == 2, about in Path("s.csv").read_text("utf-8")) == (is_kept, is_kept)
    assert ("what is in 'about' would be lost" in result.err) == is_kept


@pytest.mark.parametrize(
    ("sheet", "flags"),
    [
        ("vertex,label\nann,a\n", "--force"),
        ("vertex,label\nann,typo\n", "--force"),
        ("anne,a\n", "--force"),
        ("vertex,label\nann,typo\n", "--answers s.csv --force"),
        ("vertex,label,remark\nann,a,not sure\n", "--answers s.csv"),
        ("vertex,label,answer\nann,,a\n", "--answers s.csv"),
        ("vertex,label,answer\nann,,a\n", "--force"),
        ("vertex,label\nann,a\n", "--answers s.csv --labels s.csv"),
    ],
)
def test_out_never_destroys_what_was_typed(start, olg, write, sheet, flags):
    start()
    write("s.csv", sheet)
    assert olg(f"{LABEL} --questions 2 --out s.csv {flags}").refuses("s.csv")
    assert Path("s.csv").read_text() == sheet


@pytest.mark.parametrize("flags", ["--out s.csv", "--questions 1 --force --out g.csv"])
def test_out_needs_questions_and_spares_the_graph(start, olg, flags):
    start()
    assert olg(f"{LABEL} {flags}").status == 2 and Path("g.csv").read_text().startswith("source")


def test_an_open_row_with_a_guarded_name_is_not_taken_for_an_edit(start, answer, write):
    write("g.vertices", "vertex,about\nann,tall\n=x,a formula\n")
    assert answer(start().replace("ann,,", "ann,a,"), "--questions 9 --out s.csv").status == 0


def test_an_old_sheet_does_not_undo_a_later_correction(start, answer, saved, olg, write):
    start()
    old = "vertex,label\nann,a\nbob,b\n"
    answer(old)
    assert "1 corrected; it corrects 'ann'" in answer("vertex,label\nann,b\n").err
    said = answer(f"{old}José,a\n", "--force").err
    assert "1 answer saved, 1 already there; 1 left out, as corrected since: 'ann'" in said
    assert saved() == {"ann": "b", "bob": "b", "José": "a"}

    assert "1 corrected; it corrects 'ann'" in answer("vertex,label\nann,NA\n").err  # which is new
    assert olg(f"{LABEL} --questions 1 --force --out {write('old.csv', old)}").status == 0


@pytest.mark.parametrize("first", ["--answers", "--labels"])
def test_nor_a_correction_that_was_made_by_undoing_or_of_a_known_label(olg, write, first):
    label, old = "label karate --classes a,b --record a.jsonl", "vertex,label\n0,a\n"
    olg(f"{label} --questions 0 {first} {write('first.csv', old)}")
    with tui_olg.Run(tui_olg.read_graph("karate"), record="a.jsonl") as run:
        if first == "--answers":
            run.undo()
            run.learn("0", "b")
        else:
            run.correct("0", "b")
    before = Path("a.jsonl").read_text()
    assert "corrected since" in olg(f"{label} --answers {write('again.csv', old)}").err
    assert "differs" not in olg(f"{label} --questions 0 --labels first.csv").err
    assert Path("a.jsonl").read_text() == before
