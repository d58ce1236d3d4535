import csv
import json
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pseudo_terminal import OLG

import tui_olg
from tui_olg.cli.compare import _process_pool
from tui_olg.jobs.comparison import compare_on, variants_among
from tui_olg.session.opening import open_plan
from tui_olg.session.request import Request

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
    pdf = (folder / "f.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/FontFile2" in pdf and b"/Type3" not in pdf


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


FIXED = "--learners mni --strategies progress,sigma-opt --active 5 --jobs 1"


def test_picks_that_no_seed_changes_have_no_interval_and_no_rank(olg):
    for result in olg(f"compare karate {FIXED} --json").json["results"]:
        unrepeated = [point["labels"] for point in result["error"] if point["low"] is None]
        assert unrepeated == [1, 2, 3, 4, 5]
        assert result["error"][4]["over_best"]["low"] is None
    printed = olg(f"compare karate {FIXED}").out
    assert "±0.0" not in printed and "best" not in printed and "name several graphs" in printed
    assert "best" in olg("compare karate --repeats 2 --jobs 1").out


@pytest.mark.parametrize("order", ["--trials abcd", "--order adversary"])
def test_an_order_that_no_seed_changes_has_no_interval(olg, order):
    printed = olg(f"compare abcd {order} --repeats 3 --jobs 1").out
    assert "±0" not in printed and "best" not in printed


def test_a_listed_order_is_not_called_random(olg, folder, write):
    write("list.csv", "b\nd\na\n")
    command = "compare abcd --trials list.csv --jobs 1"
    printed = olg(f"{command} --csv c.csv --figure f.svg").out
    written = [(folder / name).read_text() for name in ("c.csv", "f.svg")]
    for text in (printed, olg(f"{command} --json").out, *written):
        assert "listed" in text and "random" not in text
    assert olg("run abcd --trials list.csv --json").json["settings"]["order"] == "listed"


def test_several_graphs_give_intervals_over_the_graphs(olg):
    names, command = ["karate", "k-out-6", "path"], f"{FIXED} --repeats 2"
    report = olg("compare", *names, *command.split(), "--json").json
    alone = [
        olg(f"compare {name} {command} --seed {2 * place} --json").json["results"][0]
        for place, name in enumerate(names)
    ]
    result = report["results"][0]
    assert result["mistakes"]["values"] == [own["mistakes"]["mean"] for own in alone]
    errors = [own["error"][4]["mean"] for own in alone]
    half = 4.302653 * statistics.stdev(errors) / 3**0.5
    assert result["error"][4]["high"] == pytest.approx(statistics.mean(errors) + half)
    assert result["cumulative"][-1]["trials"] == 20
    assert [run["graph"] for run in report["runs"][::4]] == names
    printed = olg("compare", *names, *command.split(), "--figure", "f.png").out
    assert "20 to 36 trials" in printed and "graph by graph" in printed

    graphs = [tui_olg.read_graph(name) for name in names]
    options = {"learners": "mni", "strategies": "progress,sigma-opt", "active": 5, "repeats": 2}
    in_python = tui_olg.compare(graphs, [*map(tui_olg.read_labels, graphs)], **options)
    assert untimed(in_python) == untimed(report)
    with pytest.raises(tui_olg.InputError, match="an entry for each"):
        tui_olg.compare(graphs, tui_olg.read_labels(graphs[0]))
    assert olg("compare karate path karate").refuses("the same graph")


def test_the_curves_keep_a_change_where_it_happened(olg, write):
    """A vertex keeps its label for 400 trials, and from then on changes it every time."""
    labels = ["Mr. Hi"] * 400 + ["Officer", "Mr. Hi"] * 200
    write("log.csv", "vertex,label\n" + "".join(f"8,{label}\n" for label in labels))
    report = olg("compare karate --trials log.csv --learners 1-proj --jobs 1 --json").json
    points = report["results"][0]["cumulative"]
    counts, made, majority = ([at[key] for at in points] for key in ("trials", "mean", "majority"))
    before = np.interp(400, counts, made)
    assert before <= 1 and np.interp(451, counts, made) == before + 51
    assert np.interp([400, 600], counts, majority).tolist() == [0, 100]


@pytest.mark.parametrize(
    ("options", "workers"), [("", 1), ("--jobs 3", 3), ("--repeats 200 --steps 1", 4)]
)
def test_processes_start_only_for_work_that_pays_for_them(olg, options, workers, monkeypatch):
    started = []
    monkeypatch.setattr("tui_olg.cli.compare.cores", lambda: 4)

    def pool(count):
        started.append(count)
        return _process_pool(1)

    monkeypatch.setattr("tui_olg.cli.compare._process_pool", pool)
    assert olg(f"compare karate --learners vote {options}").status == 0
    assert started == [workers]


def test_workers_count_the_runs_that_they_have_played():
    plan, variants = open_plan(Request("k-out-26")), variants_among(["1-proj", "blend"])
    with _process_pool(2) as pool:
        compare_on([plan], ["k-out-26"], variants, ["progress"], 3, *pool)
        assert pool.runs_done() == pytest.approx(6)
