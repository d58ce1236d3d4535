import csv
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from pseudo_terminal import OLG, Terminal

from tui_olg.base.text import figure, signed
from tui_olg.tui.drawing.plot import Axis

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run karate --learner svm", "--learner takes 1-proj"),
        ("run karate --strategy luck", "--strategy takes progress"),
        ("run karate --bias -1", "--bias"),
        ("run karate --noise nan", "--noise"),
        ("run karate --ridge inf", "--ridge"),
        ("run karate --normalized", "needs a ridge"),
        ("run karate --active -1", "--active"),
        ("run karate --steps many", "--steps"),
        ("run karate --component 0", "--component"),
        ("run karate --component 2", "only 1 component"),
        ("run karate --positive Hi", "'Mr. Hi', 'Officer'"),
        ("run karate --frobnicate", "--help"),
        ("run karat", "the nearest is 'karate'"),
        ("run", "GRAPH"),
        ("bound karate", "the nearest is 'bounds'"),
        ("label karate --classes a,a --record r", "--classes"),
        ("label karate --classes a,b", "--record"),
        ("compare karate --learners mni,svm", "'svm'"),
        ("compare karate --strategies random,margin", "--active"),
        ("compare karate --figure f.doc", ".pdf"),
        ("make k-out --size 2 --k 2 --out g", "--k"),
        ("make k-out --flip nan --out g", "--flip"),
        ("make barbell --size 1000000 --out g", "GB of memory"),
    ],
)
def test_nonsense_is_refused(olg, command, cause):
    assert olg(command).refuses(cause)


def test_the_json_keys_of_a_run(olg):
    report = olg("run karate --json").json
    assert set(report) == {
        *("reading", "warnings"),
        *("guarantee", "ceiling"),
        "vertices",
        "edges",
        "learner",
        "mistakes",
        "passive_mistakes",
        "majority_mistakes",
        "repeat_mistakes",
        "changes",
        "bursts",
        "estimated",
        "norm_sq",
        "progress",
        "active_progress",
        "harmonic_mean",
        "comparator_norm_sq",
        "bound",
        "per_class",
        "risk_bound",
        "true_error",
        "confusion",
        "settings",
        "trials",
    }
    assert set(report["trials"][0]) == {
        "vertex",
        "label",
        "prediction",
        "score",
        "mistake",
        "active",
        "norm_sq",
    }


def test_more_classes_are_each_against_the_rest(olg):
    olg("make k-out --size 6 --classes 3 --out g")
    whole = olg("run g.edges --json").json
    assert whole["harmonic_mean"] is None
    assert whole["bound"] == pytest.approx(sum(own["bound"] for own in whole["per_class"].values()))
    for name, own in whole["per_class"].items():
        alone = olg("run g.edges --json --positive", name).json
        assert own == pytest.approx({key: alone[key] for key in own})
        assert {trial["label"] for trial in alone["trials"]} == {name, "rest"}


def test_a_run_needs_labels_and_bounds_do_not(olg, write):
    assert olg("run", write("g.csv", "a,b\n")).refuses("--labels")
    report = olg("bounds g.csv --json").json
    assert (report["lambda2"], report["cut_size"], report["cut_bound"]) == (
        pytest.approx(2),
        None,
        None,
    )


def test_output_survives_an_ascii_locale_and_a_closed_pipe():
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"lambda2" in subprocess.check_output([*OLG, "bounds", "karate"], env=ascii_only)
    cut_off = subprocess.run(
        ["sh", "-c", '"$@" | head -c 1', "sh", *OLG, "run", "digits-even-odd", "--json"],
        capture_output=True,
    )
    assert (cut_off.stdout, cut_off.stderr) == (b"{", b"")


def test_compare_is_quiet_when_its_reader_has_gone():
    reader, writer = os.pipe()
    os.close(reader)
    command = [*OLG, "compare", "karate", "--learners", "mni", "--repeats", "2", "--jobs", "2"]
    cut_off = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (cut_off.returncode, cut_off.stderr) == (141, b"")


def test_figures_and_ticks():
    values = [0, 44.0, 93.91171, 107740.4, 0.000123456, 1e-7, 2.5e12, None]
    assert list(map(figure, values)) == [
        "0",
        "44",
        "93.91",
        "107,740",
        "0.0001235",
        "1e-07",
        "2.5e+12",
        "n/a",
    ]
    assert (signed(-1e-17), signed(-0.5)) == ("+0.00", "−0.50")
    assert Axis.covering(34, 4, False, True).ticks == [0, 10, 20, 30, 40]
    assert Axis.covering(2, 6, False, True).ticks == [0, 1, 2]
    assert Axis.covering(107740, 3, True, True).ticks == [0, 100, 10_000, 1_000_000]


def test_the_wheel_works_outside_the_checkout(folder):
    python = [sys.executable, "-m"]
    subprocess.run(
        [*python, "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True
    )
    (wheel,) = folder.glob("*.whl")
    assert wheel.name.endswith("py3-none-any.whl")
    subprocess.run(
        [*python, "pip", "install", "--no-index", "--no-deps", "--target", "site", wheel],
        check=True,
    )
    installed = {"PYTHONPATH": str(folder / "site")}
    where = "from tui_olg.files.graphs.bundled import FOLDER; print(FOLDER)"
    found = subprocess.check_output(
        [sys.executable, "-c", where], env=os.environ | installed, text=True
    )
    assert found.strip() == str(folder / "site/tui_olg/graphs")
    assert (folder / "site/tui_olg/py.typed").exists()
    with Terminal("replay", "abcd", command=["site/bin/olg"], env=installed) as terminal:
        terminal.wait("next is")
        terminal.press("   ").wait("trial 3/3  mistakes 1")


def test_closed_streams():
    def bounds(redirection):
        command = ["sh", "-c", f'"$@" {redirection}', "sh", *OLG, "bounds", "karate"]
        return subprocess.run(command, capture_output=True, text=True)

    no_result, no_notices = bounds(">&-"), bounds("2>&-")
    assert (no_result.returncode, no_result.stderr) == (2, "olg: standard output is closed\n")
    assert no_notices.returncode == 0 and "93.9" in no_notices.stdout

    reader, writer = os.pipe()
    os.close(reader)
    broken = subprocess.run([*OLG, "run", "karate"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (broken.returncode, broken.stderr) == (141, b"")


def test_the_log_and_the_confusion_agree_with_the_trials(olg, folder):
    olg("make k-out --size 6 --classes 3 --out g")
    report = olg("run g.edges --json --log t.csv").json
    rows = list(csv.DictReader((folder / "t.csv").read_text().splitlines()))
    assert [row["vertex"] for row in rows] == [trial["vertex"] for trial in report["trials"]]
    assert (rows[-1]["trial"], rows[-1]["mistakes"]) == ("36", str(report["mistakes"]))
    cells = report["confusion"].items()
    assert Counter((row["label"], row["prediction"]) for row in rows) == {
        (label, guess): count for label, row in cells for guess, count in row.items()
    }
    assert olg("run g.edges --log t.csv").refuses("--force")


def test_a_second_learner_joins_the_report_and_the_log(olg):
    printed = olg("run karate --against mni --log log.csv").out
    assert "risk bound" in printed and "They disagree" in printed
    logged = [
        row["against_prediction"]
        for row in csv.DictReader(Path("log.csv").read_text().splitlines())
    ]
    alone = olg("run karate --learner mni --json").json["trials"]
    assert logged == [trial["prediction"] for trial in alone]


def test_a_table_of_bounds_counts_classes_and_sums_their_bounds(olg, write):
    write("three.labels", "".join(f"{vertex} {vertex % 3}\n" for vertex in range(34)))
    report = olg("bounds karate --labels three.labels --json --csv out.csv").json
    (row,) = csv.DictReader(Path("out.csv").read_text().splitlines())
    total = sum(each["cut_bound"] for each in report["per_class"].values())
    assert (row["classes"], float(row["cut_bound"])) == ("3", pytest.approx(total))


def test_a_few_labels_measure_nothing(olg, write):
    write("few.labels", "0 a\n1 b\n2 a\n")
    printed = olg("bounds karate --labels few.labels").out
    assert "Too few labels" in printed and "of 3 labelled edges" in printed
    assert not any(word in printed for word in ("forecast", "predict the rest"))


def test_attributes_that_could_be_classes_are_named(olg, write):
    nodes = "".join(f'node [ id {at} label "v{at}" team {at % 2} ]' for at in range(9))
    write("g.gml", f"graph [ {nodes} edge [ source 0 target 1 ] ]")
    assert "--label-attribute can take them from 'team'\n" in olg("bounds g.gml").err
