"""What olg asks of a log, and what it has no need to."""

import pytest

from tui_olg.session.opening import open_lesson
from tui_olg.session.request import Request


def played(olg, flags="", graph="abcd"):
    trials = olg(f"run {graph} --trials log.csv --json {flags}").json["trials"]
    return "".join(trial["vertex"] for trial in trials)


def reading(olg, flags="", graph="abcd"):
    return olg(f"run {graph} --trials log.csv --json {flags}").json["reading"]["log.csv"]


def timed(write, heading, times):
    rows = (f"{time},{vertex}\n" for time, vertex in zip(times, "abcd", strict=False))
    write("log.csv", f"{heading},vertex\n" + "".join(rows))


@pytest.mark.parametrize(
    ("heading", "times", "column"),
    [
        ("time", ["2024-10-27T02:50+02:00", "2024-10-27T02:10+01:00"], "time"),
        ("when", ["31/01/2025 9:35", "31/01/2025 10:35", "01/02/2025 8:00"], "when"),
        ("when", ["03.04.2025", "01.05.2025"], "when"),
        ("at", ["1735722000000000000", "1735722001000000000"], "at"),
        ("t", ["9.5", "10", "10"], "t"),
        ("date,time", ["2025-01-01,23:00", "2025-01-02,01:00"], "date,time"),
        ("born,at", ["1/13/02,1735722000", "1/13/01,1735722005", "1/13/03,1735722010"], "at"),
        ("time,updated", ["2025-01-01,2025-02-01", "2025-01-02,2025-02-02"], "time"),
        ("day,epoch", ["2025-01-01,1735722000", "2025-01-01,1735722005"], "epoch"),
        ("response_time", ["0.3", "0.1", "0.2"], None),
        ("user_id", ["1735722005", "1735722000", "1735722009"], None),
    ],
)
def test_an_ordinary_log_is_not_asked_about(olg, write, heading, times, column):
    timed(write, heading, times)
    report = olg("run abcd --trials log.csv --trial-columns vertex --json").json
    assert "".join(trial["vertex"] for trial in report["trials"]) == "abcd"[: len(times)]
    assert report["reading"]["log.csv"].get("time_column") == column and not report["warnings"]


@pytest.mark.parametrize(
    ("times", "cause", "in_order"),
    [
        (["2025-01-03", "2025-01-02", "2025-01-02", "2025-01-01"], "newest row is first", "dcba"),
        (["2025-01-02", "2025-01-03", "2025-01-01", "2025-01-02"], "back on line 4", "cadb"),
        (["2025-01-02", "2025-01-03", "", "2025-01-01"], "back on line 5", "dabc"),
    ],
)
def test_a_log_out_of_order_is_asked_about(olg, write, times, cause, in_order):
    timed(write, "time", times)
    assert olg("run abcd --trials log.csv").refuses(cause, "--trial-order time", "order file")
    assert played(olg, "--trial-order time") == in_order
    assert played(olg, "--trial-order file") == "abcd"


@pytest.mark.parametrize(
    "times",
    [
        ["20250402", "20250330", "20250309", "20250309"],
        ["02.04.25", "30.03.25", "09.03.25", "09.03.25"],
    ],
)
def test_bare_dates_under_any_heading_are_asked_about_if_the_newest_is_first(olg, write, times):
    labels = ["yes", "yes", "yes", "no"]
    timed(write, "booked,label", map(",".join, zip(times, labels, strict=True)))
    assert olg("run abcd --trials log.csv").refuses("newest row is first", "--time-column none")
    assert played(olg, "--trial-order time") == "dcba"


def test_day_and_month_are_asked_about_where_they_can_be_swapped(olg, write):
    timed(write, "time", ["01/02/2025", "02/01/2025"])
    assert olg("run abcd --trials log.csv").refuses("'01/02/2025'", "--day-first", "--no-day-first")
    assert played(olg, "--no-day-first") == "ab"
    assert played(olg, "--day-first --trial-order time") == "ba"
    timed(write, "time", ["01/02/2025", "01/13/2025"])
    assert olg("run abcd --trials log.csv --day-first").refuses("does not fit")


def test_a_recording_keeps_the_order_and_the_times(olg, write, folder):
    timed(write, "time", ["03/02/2025", "01/03/2025", "02/02/2025"])
    played(olg, "--day-first --trial-order time --record r.jsonl")
    (folder / "log.csv").unlink()
    session = open_lesson(Request(trials="r.jsonl"))
    session.go_to_time("2025-02-03")
    assert [session.graph.names[vertex] for vertex in session.trials.vertex] == ["c", "a"]


@pytest.mark.parametrize(
    ("heading", "written", "shown"),
    [
        ("time", "45726.6541666667", "2025-03-10 15:42:00"),
        ("date", "45726", "2025-03-10 00:00:00"),
        ("time", "45726", "45726"),
        ("time", "45726.004241176", "45726.004241176"),
    ],
)
def test_a_spreadsheet_s_count_of_days_is_a_date(write, heading, written, shown):
    timed(write, heading, [written])
    assert open_lesson(Request("abcd", trials="log.csv")).log.time_of(0) == shown


def test_two_columns_that_may_be_the_time_are_asked_about(olg, write):
    timed(write, "opened,closed", ["2025-01-01,2025-02-01", "2025-01-02,2025-02-03"])
    assert olg("run abcd --trials log.csv").refuses("--time-column opened", "--time-column closed")
    assert reading(olg, "--time-column closed")["time_column"] == "closed"
    assert "time_column" not in reading(olg, "--time-column none")


def test_a_time_that_cannot_be_read_is_told(olg, write):
    timed(write, "time", ["2025-01-01", "2025-02-30", "2025-03-01"])
    assert "such as '2025-02-30' on line 3" in olg("run abcd --trials log.csv").err


@pytest.fixture
def unlabelled(write):
    return write("g.csv", "a,b\nb,c\nc,d\n")


def classes_of(olg, flags, graph):
    trials = olg(f"run {graph} --trials log.csv --json {flags}").json["trials"]
    return [trial["label"] for trial in trials]


@pytest.mark.parametrize("typo", ["rigth", "righ", "rightt", "rifht", "ri ght"])
def test_a_class_that_is_nearly_another_is_asked_about(olg, write, unlabelled, typo):
    write("log.csv", f"vertex,label\na,left\nc,right\nd,right\nd,{typo}\n")
    assert olg("run g.csv --trials log.csv").refuses(
        f"line 5, '{typo}' is nearly the class 'right'"
    )
    for answer, last in {"correct": ["right"], "skip": [], "keep": [typo]}.items():
        assert classes_of(olg, f"--odd-classes {answer}", unlabelled)[3:] == last


@pytest.mark.parametrize(
    ("common", "rare"),
    [("class1", "class2"), ("type A", "type B"), ("male", "female"), ("1", "-1"), ("AB+", "AB-")],
)
def test_classes_that_only_look_alike_are_not(olg, write, unlabelled, common, rare):
    write("log.csv", "vertex,label\n" + f"a,{common}\n" * 9 + f"d,{rare}\n")
    assert classes_of(olg, "", unlabelled)[-1] == rare


def test_a_class_that_the_labels_lack_is_asked_about(olg, write):
    write("log.csv", "vertex,label\na,yes\nb,maybe\n")
    refused = olg("run abcd --trials log.csv")
    assert (
        refused.refuses("'maybe' is not one of", "keep", "skip")
        and "--odd-classes correct" not in refused.err
    )
    assert "the trials add 'maybe'" in olg("run abcd --trials log.csv --odd-classes keep").err


def test_the_target_of_an_event_is_not_its_class(olg, write, unlabelled):
    write("log.csv", "source,target,time,is_fraud\na,b,1,0\nc,d,2,1\nb,c,3,0\n")
    refused = olg("run g.csv --trials log.csv")
    assert refused.refuses("--trial-columns source,is_fraud", "--trial-columns target,is_fraud")
    summary = "log.csv: vertices from 'source', classes from 'is_fraud', times from 'time'"
    assert summary in olg("run g.csv --trials log.csv --trial-columns source,is_fraud").err
    write("log.csv", "vertex,source,target\na,web,x\nc,app,y\nb,web,x\n")
    assert classes_of(olg, "", unlabelled) == ["x", "y", "x"]


@pytest.mark.parametrize(
    ("flag", "option"), [("--trials", "--trial-columns"), ("--labels", "--label-columns")]
)
def test_an_empty_column_of_classes_is_not_replaced_unasked(olg, write, unlabelled, flag, option):
    write("t.csv", "vertex,label,channel\na,,web\nb,,web\nc,,app\nd,,app\n")
    assert olg(f"run g.csv {flag} t.csv").refuses("'label' is empty", f"{option} vertex,channel")
    report = olg(f"run g.csv {flag} t.csv {option} vertex,channel --json").json
    assert set(report["confusion"]) == {"web", "app"}


@pytest.mark.parametrize("flag", ["--trials", "--labels"])
def test_a_json_array_is_refused_as_one(olg, write, flag):
    write("t.json", '[\n  {"vertex": "a", "label": "yes"},\n  {"vertex": "d", "label": "no"}\n]')
    assert olg(f"run abcd {flag} t.json").refuses("one JSON array", "JSON Lines")


def test_timed_edges_with_classes_say_how_to_play_them(olg, write):
    write("events.csv", "u,i,ts,label\nann,bob,10,0\nbob,cy,20,1\nann,cy,30,0\ncy,dee,40,1\n")
    advice = "--trials events.csv plays its rows, with 'label' as the class"
    assert advice in open_lesson(Request("events.csv")).dataset.notes[0]
    result = olg("run events.csv --trials events.csv --json")
    trials = [(trial["vertex"], trial["label"]) for trial in result.json["trials"]]
    assert trials == [("ann", "0"), ("bob", "1"), ("ann", "0"), ("cy", "1")]
    assert advice not in result.err
    write("pairs.csv", "source,target,label\nann,bob,x\nbob,cy,y\n")
    assert "--trials" not in olg("bounds pairs.csv").err


def test_a_word_above_times_is_a_heading_whatever_the_other_headings_are(olg, write):
    write("log.csv", "seen,user,outcome\n2025-01-01 09:00,d,no\n2025-01-01 10:00,a,yes\n")
    assert played(olg) == "da" and reading(olg)["time_column"] == "seen"
    write("log.csv", "2025-01-01 08:00,dd,no\n2025-01-01 09:00,d,no\n2025-01-01 10:00,a,yes\n")
    assert olg("run abcd --trials log.csv").refuses("line 1", "no vertex 'dd'")
