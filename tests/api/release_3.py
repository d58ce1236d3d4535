"""A program written against the third release. It is never edited, and has to keep working."""

import csv
import json
import subprocess
import sys
import warnings
from pathlib import Path

import networkx as nx

import tui_olg

warnings.simplefilter("ignore", UserWarning)


def olg(words, given=None):
    command = [sys.executable, "-m", "tui_olg", *words.split()]
    return subprocess.check_output(command, input=given, text=True)


def holds(found, keys):
    return set(keys.split()) <= set(found)


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


club = nx.karate_club_graph()
truth = dict(club.nodes(data="club"))
graph = tui_olg.Graph.from_networkx(club, weight=None)

report = tui_olg.bounds(graph, truth)
assert holds(report, "reading warnings") and 0 <= report["measured_error"] < 0.5
assert holds(report["costliest_vertices"][0], "vertex guarantee")
run = tui_olg.Run(graph, ["Mr. Hi", "Officer"], learner="n-proj")
for vertex, label in truth.items():
    run.learn(vertex, label)
assert 0 < run.mistakes <= report["guarantee"] < len(graph)

report = tui_olg.predict(graph, {vertex: truth[vertex] for vertex in range(0, 34, 2)})
assert report["learner"] == "blend" and holds(report["accuracy"], "alone weighted covers")
assert holds(report["per_class"]["Officer"], "average_precision checked")
assert abs(sum(report["predictions"][1]["probabilities"].values()) - 1) < 1e-6
report = tui_olg.compare(graph, truth, learners=["c-proj:cycle_limit=5"], repeats=2)
assert report["results"][0]["majority_mistakes"]["mean"] == 17

Path("years.txt").write_text("Ann Bob 1999\nann Cy 2004\nCy Bob 2010\nCy 007 2011\n")
try:
    tui_olg.read_graph("years.txt")
except tui_olg.InputError as error:
    assert "columns='1,2'" in str(error)
else:
    raise AssertionError("years were taken for weights")
assert len(tui_olg.read_graph("years.txt", columns="1,2", merge_names=True)) == 4
assert len(tui_olg.read_graph("years.txt", columns="1,2", exact_names=True)) == 5
report = json.loads(olg("bounds years.txt --columns 1,2 --no-merge-names --json"))
assert report["reading"]["years.txt"]["columns"] == "1,2"

edited = json.loads(olg("run two-cliques --link 4,15 --link 0,1,0 --relabel 3,1 --json"))
assert edited["edges"] == 91 and edited["majority_mistakes"] == 9

played = json.loads(olg("run k-out-26 --trials incident --by source --json"))
assert [change["after"] > change["before"] for change in played["changes"]] == [True, False]
assert played["groups"][0]["value"] == "partner" and holds(played["groups"][0], "trials mistakes")
log = "vertex,label\n0,Mr. Hi\nnobody,Officer\n33,Officer\n"
for flag in ("--follow", "--skip-bad-rows"):
    assert len(json.loads(olg(f"run karate --trials - {flag} --json", log))["trials"]) == 2

olg("replay tour --handout tour.html")
assert "<svg" in Path("tour.html").read_text("utf-8")

labelling = "label karate --classes a,b --record a.jsonl --find b --questions 3 --out sheet.csv"
olg(labelling)
asked = [row["vertex"] for row in rows("sheet.csv")]
Path("sheet.csv").write_text(f"vertex,label\n{asked[0]},a\n{asked[1]},b\n")
olg(f"{labelling} --answers sheet.csv --answers-encoding cp1252")
assert {row["vertex"] for row in rows("sheet.csv")}.isdisjoint(asked[:2])
olg("predict karate --labels a.jsonl --predictions p.csv")
assert holds(rows("p.csv")[0], "p:a p:b")
