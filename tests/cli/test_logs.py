import csv
import json
import os
import re
import select
import signal
import subprocess
import sys
import time

import pytest
from pseudo_terminal import Terminal

from tui_olg.files.bytes import tail
from tui_olg.files.bytes.tail import Line, Tail
from tui_olg.files.graphs.bundled import FOLDER
from tui_olg.files.questions import AmbiguousFile
from tui_olg.files.reading_options import Reading
from tui_olg.files.vertices.trial_feed import TrialFeed
from tui_olg.files.vertices.trials import TrialReader
from tui_olg.session.opening import open_lesson
from tui_olg.session.request import Request
from tui_olg.session.saving import save_recording

HEADER = "time,vertex,label,source\n"
ROWS = [
    "2025-01-01 09:00,a,yes,web\n",
    "2025-01-01 10:00,d,no,app\n",
    "2025-01-02 09:30,c,no,web\n",
]
LOG = HEADER + "".join(ROWS)


def append(path, text):
    with path.open("ab") as file:
        file.write(text.encode() if isinstance(text, str) else text)


def followed(graph="abcd", **flags):
    session = open_lesson(Request(graph, trials="log.csv", follow=True, flags=flags))
    session.go_to_end()
    return session


def trials_of(session):
    return [(session.graph.names[step.vertex], step.label) for step in session.steps]


def test_the_example_says_when_it_went_wrong_and_whose_fault_it_was(olg):
    report = olg("replay incident --by source --json").json
    rise, fall = report["changes"]
    assert rise["trial"] == 900 and 1100 <= fall["trial"] < 1150
    wrong = [trial["mistake"] for trial in report["trials"]]
    assert rise["before"] == sum(wrong[:899]) / 899 and rise["after"] == fall["before"] > 0.3
    rows = list(csv.DictReader((FOLDER / "incident.csv").read_text().splitlines()[1:]))
    own = [mistake for mistake, row in zip(wrong, rows, strict=True) if row["source"] == "partner"]
    worst = report["groups"][0]
    assert (worst["value"], worst["trials"], worst["mistakes"]) == ("partner", len(own), sum(own))


def test_the_columns_reach_the_csv_and_the_recording(olg, write, folder):
    write("log.csv", LOG.replace("source", "score").replace("app", "=1+1"))
    assert olg("run abcd --trials log.csv --log one.csv --record run.jsonl").status == 0
    (folder / "log.csv").unlink()
    replayed = olg("replay run.jsonl --log two.csv --by Score")
    assert (folder / "one.csv").read_text() == (folder / "two.csv").read_text()
    rows = list(csv.DictReader((folder / "two.csv").read_text().splitlines()))
    assert [row["log_score"] for row in rows] == ["web", "'=1+1", "web"]
    assert rows[2]["time"] == "2025-01-02 09:30" and "95% interval" in replayed.out


def test_a_column_that_is_not_there_is_refused(olg, write):
    write("log.csv", LOG)
    assert olg("run abcd --trials log.csv --by user").refuses("no column 'user'", "'source'")
    assert olg("run abcd --follow").refuses("--trials")


BAD_ROWS = [b"t,zed,yes,web\n", b"t,a,yes,web,more,more\n", b't,"a,yes,web\n', b"t,a,\xff,web\n"]


@pytest.mark.parametrize("place", [1, 2, 4])
@pytest.mark.parametrize("bad", BAD_ROWS)
def test_a_bad_row_stops_a_finished_file_unless_it_may_be_skipped(olg, write, bad, place):
    lines = LOG.encode().splitlines(keepends=True)
    write("log.csv", b"".join([*lines[:place], bad, *lines[place:]]))
    write("clean.csv", LOG)
    assert olg("run abcd --trials log.csv").refuses(f"line {place + 1}", "--skip-bad-rows")
    skipping = olg("run abcd --trials log.csv --skip-bad-rows --json --by source")
    clean = olg("run abcd --trials clean.csv --json --by source").json
    assert all(skipping.json[key] == clean[key] for key in ("trials", "groups"))
    assert f"skipped 1 bad row of log.csv, the first on line {place + 1}" in skipping.err


def test_a_file_of_only_bad_rows_is_refused(olg, write):
    write("log.csv", "vertex,label\nx,yes\ny,no\n")
    assert olg("run abcd --trials log.csv --skip-bad-rows").refuses("no vertex 'x'")


@pytest.mark.parametrize(
    "text",
    [
        LOG,
        "\ufeff" + LOG.replace("\n", "\r\n").replace(",", ";"),
        "# a comment\na\nd\nc,no\n",
        "a -1\nb -1\nd 1\nc 1\n",
        "vertex,label,note\na,,\nc,no,café\nb,yes,\n",
        'vertex,label,note\na,yes,"seen with\nd,no,and ""others""\n"\nc,no,5" nail\n',
        '{"vertex": "a"}\n{"label": "yes", "vertex": "d"}\n{"vertex": "c"}\n',
    ],
)
def test_a_log_that_comes_a_byte_at_a_time_gives_what_the_finished_one_does(write, folder, text):
    write("log.csv", "")
    session = followed()
    for byte in text.encode():
        append(folder / "log.csv", bytes([byte]))
        session.read_more()
    whole = open_lesson(Request("abcd", trials="log.csv"))
    whole.go_to_end()
    assert (session.steps, list(session.outcomes())) == (whole.steps, list(whole.outcomes()))
    assert session.plan.live.status == "following log.csv"


def test_the_classes_may_come_from_the_log_alone(write, folder):
    write("g.csv", "a,b\nb,c\nc,d\n")
    write("log.csv", "vertex,label\n")
    session = followed("g.csv")
    for row in ("a,x\n", "d,y\n", "b,z\n", "a\n"):
        append(folder / "log.csv", row)
        session.read_more()
        session.catch_up()
    whole = open_lesson(Request("g.csv", trials="log.csv"))
    whole.go_to_end()
    assert session.classes.names == ("x", "y", "z") and list(session.outcomes()) == list(
        whole.outcomes()
    )


@pytest.fixture(params=["posix", "windows"])
def system(request, monkeypatch):
    if request.param == "windows":
        monkeypatch.setattr(tail, "KEEPS_FILE_OPEN", False)
        for name in ("O_NONBLOCK", "pread"):
            monkeypatch.delattr(os, name, raising=False)
    return request.param


def replace_log(folder, text, in_place=False):
    if in_place:
        (folder / "log.csv").write_text(text)
    else:
        (folder / "new.csv").write_text(text)
        (folder / "new.csv").replace(folder / "log.csv")


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("rows", [2, 40])
def test_a_longer_copy_of_a_log_adds_only_its_new_rows(write, folder, system, in_place, rows):
    lines = [f"{step},{'abcd'[step % 4]},yes,web\n" for step in range(rows + 2)]
    write("log.csv", HEADER + "".join(lines[:rows]))
    session = followed()
    for count in (0, 1, rows + 1, rows + 2):  # it may be caught while it is being written
        replace_log(folder, HEADER + "".join(lines[:count]), in_place)
        session.read_more()
    assert [session.log.time_of(row) for row in session.steps.row] == [*map(str, range(rows + 2))]


def test_a_row_that_is_corrected_in_an_editor_is_the_only_one_played(write, folder):
    lines = [HEADER, "0,zed,yes,web\n", *(f"{step},a,yes,web\n" for step in range(1, 30))]
    write("log.csv", "".join(lines))
    session = followed()
    replace_log(folder, "".join(lines).replace("zed", "b"))
    session.read_more()
    assert trials_of(session) == [("a", "yes")] * 29 + [("b", "yes")]


def test_after_a_rotation_the_columns_go_by_their_headings(write, folder, system):
    write("g.csv", "a,b\nb,c\nc,d\n")
    write("log.csv", HEADER + ROWS[0])
    session = followed("g.csv")
    for text in (
        "time,vertex,source,Label,more\n9:00,d,app,no,x\n",
        "t,node,who\n9:00,c,web\n",
        LOG,
    ):
        replace_log(folder, text)
        session.read_more()
    assert trials_of(session) == [("a", "yes"), ("d", "no"), ("a", "yes"), ("d", "no"), ("c", "no")]
    assert session.log.cells(1) == ("9:00", "app")
    assert "line 2: the header above it has no 'vertex'" in session.plan.live.notes[-1]


def test_joined_files_with_columns_in_two_orders_are_read_by_their_headings(olg, write):
    write("log.csv", LOG + "time,vertex,source,label\n2025-01-03,b,web,yes\n")
    assert olg("run abcd --trials log.csv").refuses("line 5")
    trials = olg("run abcd --trials log.csv --skip-bad-rows --json").json["trials"]
    assert [trial["label"] for trial in trials] == ["yes", "no", "no", "yes"]


def test_a_line_break_in_a_note_loses_no_row_and_adds_none(olg, write):
    rows = ['a,yes,"seen with\nd,no,and others"\n', "c,no,plain\n"] * 600
    rows[700] = 'a,yes,"one cell\nd,no,too many",x\n'
    rows[901] = 'c,no,"never closed\n'
    write("log.csv", "vertex,label,note\n" + "".join(rows))
    result = olg("run abcd --trials log.csv --skip-bad-rows --json")
    expected = [row[0] for place, row in enumerate(rows) if place not in (700, 901)]
    assert [trial["vertex"] for trial in result.json["trials"]] == expected
    assert "skipped 2 bad rows of log.csv, the first on line 1052" in result.err


@pytest.mark.parametrize(("stray", "later"), [('t,"a,yes,web\n', 1), ('t,a,yes,"web\n', 20)])
def test_a_stray_quote_holds_up_a_followed_log_only_briefly(write, folder, stray, later):
    write("log.csv", HEADER + ROWS[0] + stray)
    session = followed()
    for _ in range(later):
        append(folder / "log.csv", ROWS[1])
        session.read_more()
    assert len(session.steps) == 1 + later and "1 row skipped" in session.plan.live.status


def test_a_bad_line_of_json_is_one_bad_row(olg, write):
    write("log.jsonl", '{"vertex": "a", "label": "no"}\n{"vertex": "b\n{"vertex": "c", "n": 1}\n')
    result = olg("run abcd --trials log.jsonl --skip-bad-rows --json")
    assert [trial["label"] for trial in result.json["trials"]] == ["no", "yes"]
    assert "1 bad row of log.jsonl, the first on line 2" in result.err


def test_a_followed_row_with_a_mistyped_class_is_bad(write, folder):
    write("g.csv", "a,b\nb,c\nc,d\n")
    write("log.csv", "vertex,label\na,left\nd,right\nc,right\n")
    session = followed("g.csv")
    for row in ("c,rigth\n", "c,RIGHT\n", "b,middle\n"):
        append(folder / "log.csv", row)
        session.read_more()
    assert [label for _, label in trials_of(session)[3:]] == ["right", "middle"]
    assert "line 5: 'rigth' is nearly the class 'right'" in session.plan.live.notes[-1]


def test_a_pipe_is_followed_to_its_end(system):
    reading, writing = os.pipe()
    os.write(writing, b"a\nb")
    os.close(writing)
    pipe, lines = Tail(reading, None), []
    while not pipe.ended:
        lines += pipe.read()
    os.close(reading)
    assert lines == [(1, "a"), (2, "b")]


def test_all_that_a_pipe_holds_is_read_at_once_however_it_was_written():
    reading, writing = os.pipe()
    pipe = Tail(reading, None)
    for number in range(50):
        os.write(writing, f"{number}\n".encode())
        while select.select([reading], [], [], 0)[0]:  # until its thread has taken this write
            time.sleep(0.001)
    assert len(pipe.read()) >= 49  # the last may be on its way
    os.close(writing)


def test_a_rotated_log_with_few_different_rows_is_not_taken_for_a_copy(write, folder):
    rows = "vertex,label\n" + "a,yes\nb,yes\nc,no\nd,no\n" * 3
    write("log.csv", rows)
    session = followed()
    replace_log(folder, rows.replace("d,no", "d,yes", 1))
    assert not session.read_more() and len(session.steps) == 24
    replace_log(folder, rows.replace("d,no", "d,yes", 1) + "a,no\n")
    assert "replaced by a copy" in session.read_more()[0] and len(session.steps) == 25


def test_a_last_row_with_no_line_end_is_reported_when_the_following_stops(olg, write):
    write("log.csv", "vertex,label\na,yes\nb,ye")
    live = followed().plan.live
    assert "has no line end, and was not played" in live.stop_following()[0]


def test_a_new_class_is_announced_since_it_changes_the_printed_trials(write, folder):
    write("g.csv", "a,b\nb,c\nc,d\n")
    write("log.csv", "vertex,label\na,x\nb,y\n")
    with Terminal("run", "g.csv", "--trials", "log.csv", "--follow", "--steps", 3) as terminal:
        terminal.wait("b is y")
        append(folder / "log.csv", "d,z\n")
        terminal.wait("now include 'z', so the trials above are played again")


def test_olg_reads_its_own_log_and_probabilities_as_it_wrote_them(olg, write):
    write("g.csv", "from,to\n@a,b\nb,c\nx,y\n")
    write("t.csv", "vertex,label,host\n@a,=x,=h\nc,y,k\n")
    first = olg("run g.csv --trials t.csv --log l.csv --predictions p.csv --probabilities --json")
    again = olg("run g.csv --trials l.csv --by host --json").json
    assert again["trials"] == first.json["trials"]
    assert {group["value"] for group in again["groups"]} == {"=h", "k"}
    flags = "--label-columns vertex,prediction --component all --ridge 0.1 --json"
    trials = olg(f"run g.csv --labels p.csv {flags}").json["trials"]
    assert {trial["vertex"] for trial in trials} == {"@a", "b", "c"}
    assert {trial["label"] for trial in trials} == {"=x", "y"}


def test_a_rotated_or_shortened_log_is_read_from_its_start(write, folder):
    path = folder / write("log.csv", HEADER + ROWS[0])
    session = followed()
    old = path.rename("log.csv.1")
    append(old, ROWS[1])
    session.read_more()
    session.read_more()
    for text in (HEADER + ROWS[2], "2025-01-03,b,yes,app\n", "2025-01-04,a,no,a longer one\n"):
        path.write_text(text)
        session.read_more()
    assert [vertex for vertex, _ in trials_of(session)] == list("adcba")
    assert "skipped" not in session.plan.live.status


def test_going_back_and_undoing_lose_no_row(write, folder):
    write("log.csv", HEADER + ROWS[0])
    session = followed()
    session.go_to(0)
    session.pick(1)
    append(folder / "log.csv", ROWS[1])
    session.read_more()
    assert session.trial_count == 1
    session.undo()
    session.read_more()
    session.go_to_end()
    assert trials_of(session) == [("a", "yes"), ("d", "no")]


def test_a_character_that_is_half_written_waits(write, folder):
    growing = Tail(folder / write("log.csv", "é\n".encode("utf-16")[:-1]), "utf-16")
    assert growing.read() == []
    append(folder / "log.csv", b"\0")
    assert growing.read() == [(1, "é")]


@pytest.mark.parametrize("trials", ["-", "log.csv"])
def test_run_prints_each_row_as_it_comes_and_reports_at_the_end(write, folder, trials):
    write("log.csv", "")
    command = [sys.executable, "-m", "tui_olg", "run", "abcd", "--trials", trials, "--follow"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*command, "--record", "run.jsonl"], text=True, **pipes) as process:
        for text, shown in ((HEADER + ROWS[0], "a is yes"), ("t,zed,no,x\n" + ROWS[1], "d is no")):
            print(text, end="", file=process.stdin, flush=True)
            append(folder / "log.csv", text)
            assert shown in process.stdout.readline()
        if trials != "-":
            process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert process.returncode == 0 and "2 trials" in out
    assert "skipped line 3: the graph has no vertex 'zed'" in err and "1 row skipped" in err
    last = json.loads((folder / "run.jsonl").read_text().splitlines()[-1])
    assert last["cells"] == ["2025-01-01 10:00", "app"]


def test_a_timed_log_may_leave_its_classes_to_the_labels(olg, write):
    write("log.csv", "time,vertex,source\n9:00,a,web\n9:01,d,app\n")
    result = olg("run abcd --trials log.csv --json")
    assert [trial["label"] for trial in result.json["trials"]] == ["yes", "no"]
    assert "no column of classes" in result.err


def test_a_pick_takes_no_row_out_of_a_log(write):
    write("log.csv", LOG + "2025-01-03 09:00,a,yes,web\n")
    session = open_lesson(Request("abcd", trials="log.csv"))
    session.pick(0)
    session.go_to_end()
    assert [vertex for vertex, _ in trials_of(session)] == list("aadca")


def test_bad_rows_are_counted_before_any_good_one_has_come(write, folder):
    write("g.csv", 'source,target\na,"#b"\n"#b",c\n')
    write("log.csv", "vertex,label\nzed,x\n")
    session = followed("g.csv")
    assert "1 row skipped" in session.plan.live.status
    for row in ("a,x\n", "# a comment\n", "#b,y\n"):
        append(folder / "log.csv", row)
        session.read_more()
    assert trials_of(session) == [("a", "x"), ("#b", "y")]
    assert "1 row skipped" in session.plan.live.status


def test_a_recording_holds_the_rows_that_came_while_looking_back(olg, write, folder):
    write("log.csv", HEADER + ROWS[0])
    session = followed()
    session.go_to(0)
    append(folder / "log.csv", ROWS[1] + ROWS[2])
    session.read_more()
    save_recording(session, folder / "r.jsonl", force=False)
    assert [trial["vertex"] for trial in olg("replay r.jsonl --json").json["trials"]] == list("adc")


def test_undoing_loses_no_row_once_the_following_has_ended(write, folder):
    write("log.csv", HEADER + ROWS[0])
    session = followed()
    session.pick(1)
    append(folder / "log.csv", ROWS[1])
    session.read_more()
    session.plan.live.tail = None
    session.undo()
    session.go_to_end()
    assert trials_of(session) == [("a", "yes"), ("d", "no")]


def test_a_first_row_that_no_reading_fits_settles_no_question():
    feed = TrialFeed("log", TrialReader(Reading(), {"a", "b"}, {"a": "x", "b": "y"}))
    assert not feed.add([Line(1, "vertex,truth,guess"), Line(2, "nobody,x,y")])
    with pytest.raises(AmbiguousFile, match="--trial-columns vertex,truth"):
        feed.add([Line(3, "a,x,y"), Line(4, "b,y,x")])


def test_repeating_the_last_label_is_a_baseline_where_vertices_return(olg, write):
    assert olg("run abcd --json").json["repeat_mistakes"] is None
    rows = ["a,yes", "b,no", "c,yes", "d,no", "a,yes"] * 4 + ["b,yes"]
    write("log.csv", "\n".join(rows))
    report = olg("run abcd --trials log.csv --json").json
    assert (report["majority_mistakes"], report["repeat_mistakes"]) == (8, 3)
    result = olg("run abcd --trials log.csv")
    assert "14.3% wrong, by repeating a vertex's last label" in result.out
    assert "does worse than repeating a vertex's last label" in result.err
    compared = olg("compare abcd --trials log.csv --learners 1-proj")
    assert re.search(r"last label +3\.0 +14\.3%", compared.out) and "repeating" in compared.err


def test_the_trial_that_set_off_a_burst_is_named(olg, write):
    sides = olg("run karate --json").json["trials"]
    rows = [f"{each['vertex']},{each['label']}" for each in sides] * 80
    slip = rows.index("0,Mr. Hi", 2000)
    rows[slip] = "0,Officer"
    write("log.csv", "\n".join(rows))
    command = "run karate --trials log.csv --learner perceptron"
    report = olg(f"{command} --json").json
    assert report["changes"] == [] and [burst["cause"] for burst in report["bursts"]] == [slip + 1]
    assert f"Trial {slip + 1:,}, where '0' was given 'Officer', set off" in olg(command).out


def test_the_table_of_changes_says_why_it_starts_late(olg, write):
    assert "Until trial" not in olg("run k-out-26 --trials incident").out
    sides = olg("run karate --json").json["trials"]
    other = {"Mr. Hi": "Officer", "Officer": "Mr. Hi"}
    right = [f"{each['vertex']},{each['label']}" for each in sides]
    wrong = [f"{each['vertex']},{other[each['label']]}" for each in sides]
    flipping = (right + wrong) * 5
    write("log.csv", "\n".join(flipping + right * 40 + flipping))
    printed = olg("run karate --trials log.csv").out
    first = re.search(r"^ *([\d,]+) to [\d,]+ ", printed, re.MULTILINE)[1]
    assert f"Until trial {first} it only fell" in printed


def test_the_report_of_a_followed_log_counts_its_later_bad_rows(olg, write, folder, monkeypatch):
    write("log.csv", HEADER + ROWS[0] + "2025-01-01 09:10,nobody,yes,web\n")
    later = "2025-01-01 09:20,nobody,no,app\n" + ROWS[1]
    monkeypatch.setattr("time.sleep", lambda _: append(folder / "log.csv", later))
    report = olg("run abcd --trials log.csv --follow --steps 2 --json").json
    (warning,) = report["warnings"]
    assert warning.startswith("skipped 2 bad rows of log.csv, the first on line 3")
