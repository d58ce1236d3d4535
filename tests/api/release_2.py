"""A program written against the second release. It is never edited, and has to keep working."""

import csv
import io
import json
import subprocess
import sys
import warnings
from pathlib import Path

import networkx as nx
import numpy as np

import tui_olg

warnings.simplefilter("ignore", UserWarning)


def olg(words):
    return subprocess.check_output([sys.executable, "-m", "tui_olg", *words.split()], text=True)


def near(value, expected):
    return abs(value - expected) < 1e-4


def holds(found, keys):
    return set(keys.split()) <= set(found)


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


PULL = """
import numpy as np
import tui_olg

class Pull(tui_olg.Learner):
    rate = 1

    def start(self):
        self.g = np.zeros((len(self.graph), len(self.classes))) + 0 * self.seed

    def learn(self, vertex, label):
        self.g[:, label] += self.rate * self.kernel.column(vertex)

    def scores(self):
        return self.g

    def score(self, vertex):
        return self.g[vertex]

    def bound(self, labels):
        return len(labels)
"""
Path("pull.py").write_text(PULL)
sys.path.insert(0, "")
Pull = __import__("pull").Pull

club = nx.karate_club_graph()
truth = dict(club.nodes(data="club"))
graph = tui_olg.Graph.from_edges(np.array(club.edges))
classes = ["Mr. Hi", "Officer"]
features = {vertex: [float(label == "Officer"), 1.0] for vertex, label in truth.items()}

kernel = tui_olg.Kernel(graph, bias=0.0, noise=0.0, ridge=0.0, normalized=False)
ends = graph.vertices.index(0), graph.vertices.index(33)
assert near(kernel.resistance(*ends), 0.253802) and near(kernel.lambda2, 0.468525)
assert near(kernel.diagonal.max(), 1.036559) and kernel.column(0).shape == kernel.fiedler.shape

report = tui_olg.bounds(graph, truth, exact=True)
assert near(report["resistance_cut"], 4.050237) and near(report["resistance_share"], 0.122734)
assert (report["labelled"], report["majority_error"], report["split"]) == (34, 0.5, None)
assert holds(report, "chance_share max_kernel_vertex")
assert holds(report["classes"][0], "class size resistance_cut resistance_share")
assert holds(report["hardest_vertices"][0], "vertex resistance_cut")
assert holds(report["hardest_edges"][0], "source target resistance_cut")
assert holds(report["ladder"][0], "factor value exact")
assert holds(tui_olg.bounds(graph)["split"], "sizes cut_size")

options = {"strategy": "weighted-sigma-opt", "component": "all", "features": features}
with tui_olg.Run(graph, classes, "gp", record="a.jsonl", changed=False, **options) as run:
    for vertex in run.questions(6):
        assert run.learn(vertex, truth[vertex]).active
    assert run.scores().shape == (len(run.vertices), len(run.classes)) == (34, 2)
    assert np.allclose(run.probabilities().sum(axis=1), 1)
    run.export("p.csv", probabilities=True)
assert holds(rows(Path("p.csv").read_text())[0], "probability runner_up")

run = tui_olg.Run(graph, classes, learner=Pull)
run.learn(0, "Mr. Hi"), run.learn(33, "Officer")
assert run.predict(1) == "Mr. Hi"

learners = [Pull, "pull.py:Pull:rate=1/2", "mni:noise=0.1/1", "spine"]
report = tui_olg.compare(graph, truth, learners=learners, order="crawl", repeats=2)
assert len(report["results"]) == 6 and report["runs"][2]["rate"] == 1
assert holds(report["results"][0], "settings parameters bound cumulative")
assert holds(report["results"][0]["mistakes"]["over_best"], "mean low high values")
assert holds(report["runs"][0], "learner seed order mistakes passive_mistakes seconds bound")
report = tui_olg.compare(graph, truth, learners="blend", trials=[0, 33], features=features)
assert report["trials"] == 2

some = {vertex: label for vertex, label in truth.items() if vertex != 5}
options = {"learner": "gp", "positive": None, "component": "all", "seed": 0}
report = tui_olg.predict(graph, some, features=features, **options)
assert holds(report, "vertices edges labelled undecided learner suspects")
assert holds(report["accuracy"], "share low high baseline folds")
assert holds(report["per_class"]["Officer"], "labelled recall precision predicted")
(found,) = (row for row in report["predictions"] if row["vertex"] == 5)
assert (found["prediction"], found["runner_up"], found["label"]) == ("Mr. Hi", "Officer", None)
assert found["probability"] > 0.5

Path("ratings.txt").write_text("1 1\n1 2\n1 2\n2 2\n")
options = {"format": "edge-list", "sheet": None, "repeats_as": "sum", "hash_names": False}
assert tui_olg.read_graph("ratings.txt", bipartite=True, **options).adjacency.sum() == 8
Path("kinds.csv").write_text("vertex,label\n0,a\n1,-1\n")
ratings = tui_olg.read_graph("ratings.txt")
assert tui_olg.read_labels(ratings, "kinds.csv", unknown=-1, shift=1, sheet=None) == {"1": "a"}

both = json.loads(olg("bounds karate path --exact --json --csv bounds.csv"))
assert [each["graph"] for each in both] == ["karate", "path"]
assert holds(rows(Path("bounds.csv").read_text())[0], "graph classes cut_bound resistance_share")

played = json.loads(
    olg("run karate --order adversary --against mni --log log.csv --record r.jsonl --json")
)
assert played["mistakes"] == 8 and played["risk_bound"] is None
assert holds(played, "confusion settings") and holds(played["true_error"], "mean sampled last")
assert holds(played["against"], "learner mistakes disagreements")
logged = rows(Path("log.csv").read_text())[-1]
assert logged["mistakes"] == "8" and holds(logged, "trial vertex label against_prediction")
assert "disagree" in olg("replay r.jsonl --against pull.py:Pull")

Path("points.csv").write_text(
    "name,x,y\n" + "".join(f"p{at},{at % 2 * 9 + at / 20},{at}\n" for at in range(20))
)
olg("make knn points.csv --id-column name --standardize --metric euclidean --out points.edges")
labelling = "label points.edges --classes a,b --record points.jsonl --features points.csv"
(question,) = rows(olg(f"{labelling} --questions 1 --show x"))
Path("sheet.csv").write_text("vertex,label\np0,a\np1,b\n")
exported = rows(olg(f"{labelling} --answers sheet.csv --changed --predictions - --probabilities"))
assert question["label"] == "" and len(exported) == 20
olg("predict points.edges --labels points.jsonl --predictions p.graphml --suspects s.csv --json")
assert len(nx.read_graphml("p.graphml")) == 20
assert Path("s.csv").read_text().splitlines()[0] == "vertex,label,suggested,probability"
