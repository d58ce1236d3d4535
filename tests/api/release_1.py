"""A program written against the first release. It is never edited, and has to keep working."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import networkx as nx

import tui_olg


def olg(words):
    return subprocess.check_output([sys.executable, "-m", "tui_olg", *words.split()], text=True)


def near(value, expected):
    return abs(value - expected) < 1e-4


club = nx.karate_club_graph()
truth = dict(club.nodes(data="club"))
graph = tui_olg.Graph.from_networkx(club, weight=None)
assert (len(graph), graph.edge_count, graph.vertices[:2]) == (34, 78, (0, 1))
assert tui_olg.Graph.from_sparse([[0, 1], [1, 0]], vertices="ab").vertices == ("a", "b")

kernel = {"bias": 0.0, "noise": 0.0, "ridge": 0.0, "normalized": False}
report = tui_olg.bounds(graph, truth, positive=None, component="largest", **kernel)
assert near(report["cut_bound"], 93.9117) and near(report["lambda2"], 0.468525)
assert near(report["max_kernel_diagonal"], 1.036559) and report["estimated"] == []
counts = "vertices edges components diameter cut_size labelling_norm_sq balance per_class"
assert [report[key] for key in counts.split()] == [34, 78, 1, 5, 11, 44, 4, None]

classes = ["Mr. Hi", "Officer"]
with tui_olg.Run(graph, classes, "mni", strategy="progress", seed=0, record="a.jsonl") as run:
    trials = [run.learn(vertex := run.suggest(), truth[vertex]) for _ in range(4)]
    assert [trial.vertex for trial in trials] == [33, 2, 8, 32]
    assert trials[2] == tui_olg.Trial(
        8, "Mr. Hi", "Officer", trials[2].score, True, True, trials[2].norm_sq
    )
    run.correct(8, "Officer")
    run.add_class("Neither")
    run.undo()
    run.skip(0)
    run.learn(vertex := run.spot_check(), run.predict(vertex))
    share, low, high, checks = run.accuracy
    assert (share, checks, run.mistakes) == (1, 1, 0) and low < high and run.bound >= 0
    assert len(run.predictions()) == 34
    run.export("p.csv", force=False)
assert len(tui_olg.Run(graph, record="a.jsonl").trials) == 5
assert next(csv.reader(Path("p.csv").read_text().splitlines())) == [
    "vertex",
    "prediction",
    "score",
    "label",
]
assert tui_olg.Run(graph, classes, labels={0: "Mr. Hi"}, **kernel).predict(0) == "Mr. Hi"

try:
    tui_olg.Run(graph, ["one"])
except tui_olg.InputError as error:
    assert isinstance(error, ValueError)
else:
    raise AssertionError("one class was accepted")

Path("g.csv").write_text("a|b|2\nb|c|4\n")
Path("g.labels").write_text("a,x\nc,y\n")
small = tui_olg.read_graph(
    "g.csv", columns=[1, 2, 3], header=False, delimiter="|", unweighted=False, encoding="utf-8"
)
assert tui_olg.read_labels(small, "g.labels", columns=[1, 2], na="name") == {"a": "x", "c": "y"}

sweep = tui_olg.compare(
    graph, truth, learners=["mni"], strategies=["margin"], active=3, steps=9, repeats=2, seed=1
)
assert [sweep[key] for key in ("trials", "active", "repeats", "seed")] == [9, 3, 2, 1]
(result,) = sweep["results"]
assert (result["learner"], result["strategy"], result["error"][0]["labels"]) == ("mni", "margin", 1)
for measure in ("mistakes", "passive_mistakes", "seconds"):
    assert {"mean", "low", "high", "values"} <= set(result[measure])

played = json.loads(
    olg("run karate --learner c-proj --active 5 --seed 2 --record r.jsonl --json --force")
)
figures = "norm_sq progress active_progress harmonic_mean comparator_norm_sq bound mistakes"
assert all(played[key] > 0 for key in figures.split()) and len(played["trials"]) == 34
assert {"vertex", "label", "prediction", "score", "mistake", "active"} <= set(played["trials"][0])
assert olg("replay r.jsonl --check") == "34 predictions checked, all as recorded\n"
olg("make grid --rows 2 --columns 4 --out mesh.edges")
assert json.loads(olg("bounds mesh.edges --json"))["cut_size"] == 2
olg("compare karate --learners mni --repeats 2 --jobs 1 --csv c.csv")
assert Path("c.csv").read_text().startswith("learner,strategy,measure,labels,mean,low,high")
