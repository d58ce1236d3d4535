import csv
import json
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from pseudo_terminal import OLG

import tui_olg

SWEEP = (
    "compare karate --learners mni,blend --strategies random,v-opt --active 5 --repeats 3 --seed 4"
)


def untimed(report):
    return [
        {key: value for key, value in result.items() if key != "seconds"}
        for result in report["results"]
    ]


def test_each_repeat_is_a_run_with_the_next_seed(olg, folder):
    result = olg(f"{SWEEP} --jobs 1 --json").json["results"][0]
    command = "run karate --learner mni --strategy random --active 5 --json --seed"
    mistakes = [olg(command, seed).json["mistakes"] for seed in (4, 5, 6)]
    half = 4.302653 * statistics.stdev(mistakes) / 3**0.5
    mean = statistics.mean(mistakes)
    del result["mistakes"]["over_best"]
    assert result["mistakes"] == {
        "mean": pytest.approx(mean),
        "low": pytest.approx(mean - half),
        "high": pytest.approx(mean + half),
        "values": mistakes,
    }

    asked = {
        trial["vertex"]
        for trial in olg(command, 4, "--steps", 3, "--predictions", "p.csv").json["trials"]
    }
    rows = csv.DictReader((folder / "p.csv").read_text().splitlines())
    wrong = sum(row["prediction"] != row["label"] for row in rows if row["vertex"] not in asked)
    assert (result["error"][2]["labels"], result["error"][2]["values"][0]) == (3, wrong / 31)


def test_the_results_do_not_depend_on_who_computes_them(olg):
    alone = untimed(olg(f"{SWEEP} --jobs 1 --json").json)
    assert (
        untimed(
            json.loads(subprocess.check_output([*OLG, *SWEEP.split(), "--jobs", "3", "--json"]))
        )
        == alone
    )
    graph = tui_olg.read_graph("karate")
    with ThreadPoolExecutor(3) as pool:
        report = tui_olg.compare(
            graph,
            tui_olg.read_labels(graph),
            learners=["mni", "blend"],
            strategies=["random", "v-opt"],
            active=5,
            repeats=3,
            seed=4,
            executor=pool,
        )
    assert untimed(report) == alone


def test_the_table_the_curves_the_csv_and_the_figure(olg, folder):
    printed = olg(f"{SWEEP} --jobs 1 --csv c.csv --figure f.pdf").out
    first = next(csv.DictReader((folder / "c.csv").read_text().splitlines()))
    assert (first["learner"], first["strategy"], first["measure"]) == ("mni", "random", "mistakes")
    row = next(line for line in printed.splitlines() if line.startswith("MNI, random"))
    assert f"{float(first['mean']):.1f} ±" in row
    assert "D Blend, v-opt" in printed and any("\u2800" < char <= "\u28ff" for char in printed)
    assert (folder / "f.pdf").read_bytes().startswith(b"%PDF")


def test_the_figure_names_the_graph_the_repeats_and_each_learner_one_way(olg, folder):
    olg("compare karate --learners mni,mni:bias=1,n-proj --repeats 2 --jobs 1 --figure f.svg")
    drawn = (folder / "f.svg").read_text()
    assert all(text in drawn for text in ("karate: 2 repeats", "MNI (bias 1)", "N-Proj"))


def test_one_repeat_has_no_interval(olg):
    assert (
        olg("compare abcd --repeats 1 --jobs 1 --json").json["results"][0]["mistakes"]["low"]
        is None
    )
    assert "±" not in olg("compare abcd --repeats 1 --jobs 1").out


def test_options_are_swept_and_every_result_carries_its_settings(olg, folder):
    learners = "--learners 1-proj,mni:bias=1:noise=0.1/10 --ridge 0.5 --order crawl"
    report = olg(f"compare karate {learners} --repeats 3 --jobs 1 --json --csv c.csv").json
    names = [result["learner"] for result in report["results"]]
    assert names == ["1-proj", "mni:bias=1:noise=0.1", "mni:bias=1:noise=10"]
    alone = olg(
        "run karate --learner mni --bias 1 --noise 10 --ridge 0.5 --order crawl --json"
    ).json
    last = report["results"][-1]
    assert last["settings"] == alone["settings"]
    assert (last["mistakes"]["values"][0], last["bound"]["values"][0]) == (
        alone["mistakes"],
        pytest.approx(alone["bound"]),
    )
    best = min((result["mistakes"] for result in report["results"]), key=lambda it: it["mean"])
    paired = zip(last["mistakes"]["values"], best["values"], strict=True)
    assert last["mistakes"]["over_best"]["values"] == [ours - theirs for ours, theirs in paired]
    assert [(run["noise"], run["seed"]) for run in report["runs"][-4:-1]] == [
        (0.1, 2),
        (10, 0),
        (10, 1),
    ]
    row = list(csv.DictReader((folder / "c.csv").read_text().splitlines()))[-1]
    assert (row["noise"], row["ridge"], row["order"]) == ("10.0", "0.5", "crawl")
    assert olg("compare karate --learners mni:nose=1").refuses("no option 'nose'")
    assert olg("run karate --learner mni:noise=1/2").refuses("for compare")


def test_every_learner_can_be_given_the_same_listed_trials(olg):
    report = olg("compare abcd --trials abcd --jobs 1 --json").json
    assert (report["trials"], report["repeats"]) == (3, 1)
    assert [run["mistakes"] for run in report["runs"]] == [1, 1, 1]
