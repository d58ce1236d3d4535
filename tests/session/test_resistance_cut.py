import csv
import re

import networkx as nx
import numpy as np
import pytest
from literal import OPTIONS, kernel, neighbourhood_kernel
from made_up import lots, random_graph

import tui_olg
from tui_olg.learning.trial import random_order

NOISE = lots(0, 400) < 0.5


def test_karate(olg):
    report = olg("bounds karate --json").json
    assert report["resistance_cut"] == pytest.approx(4.050237, abs=1e-6)
    assert report["resistance_share"] == pytest.approx(4.050237 / 33, abs=1e-6)
    assert (report["chance_share"], report["majority_error"]) == (pytest.approx(17 / 33), 0.5)
    assert (report["labelled"], report["max_kernel_vertex"]) == (34, "11")
    printed = olg("bounds karate").out
    assert "a share of 12.3%" in printed


@pytest.mark.parametrize("labelled", [24, 17])
@pytest.mark.parametrize("seed", range(3))
def test_against_the_literal_definition(seed, labelled):
    graph = random_graph(seed)
    labels = {vertex: vertex**2 % 5 for vertex in range(labelled)}
    k = kernel(graph, OPTIONS[0])
    edges = zip(*(part.tolist() for part in graph.edges), strict=True)
    chances = {
        (i, j): w * (k[i, i] + k[j, j] - 2 * k[i, j]) for i, j, w in edges if max(i, j) < labelled
    }
    cut = {(i, j): chance for (i, j), chance in chances.items() if labels[i] != labels[j]}
    parts = [sum(cut[edge] for edge in cut if vertex in edge) / 2 for vertex in range(24)]

    report = tui_olg.bounds(graph, labels, bias=seed)
    assert report["resistance_cut"] == pytest.approx(sum(cut.values()))
    assert report["resistance_share"] == pytest.approx(sum(cut.values()) / sum(chances.values()))
    unlike = [labels[i] != labels[j] for i in labels for j in labels if i != j]
    assert report["chance_share"] == pytest.approx(np.mean(unlike))
    hardest = [(int(row["vertex"]), row["resistance_cut"]) for row in report["hardest_vertices"]]
    assert [part for _, part in hardest] == pytest.approx(sorted(parts, reverse=True)[:10])
    assert all(parts[vertex] == pytest.approx(part) for vertex, part in hardest)
    first = report["hardest_edges"][0]
    assert cut[int(first["source"]), int(first["target"])] == pytest.approx(max(cut.values()))
    for row in report["classes"]:
        members = [vertex for vertex in labels if str(labels[vertex]) == row["class"]]
        own = sum(chances[edge] for edge in chances for end in edge if end in members) / 2
        assert row["size"] == len(members)
        assert row["resistance_share"] == pytest.approx(sum(parts[at] for at in members) / own)


def test_the_ladder_climbs_to_the_cut_size_bound(olg):
    report = olg("bounds abcd --json").json
    typical = 4 / (2 * 8 / 7 + 2 * 8 / 3)
    values = [rung["value"] for rung in report["ladder"]]
    assert values == pytest.approx([4 * typical, 16 * typical, 14, report["cut_bound"]])
    assert "bound vacuous: the balance" in olg("bounds abcd").out


@pytest.mark.parametrize(
    ("label", "words"),
    [
        (lambda row, column: row < 10, r"with \d\.\d% wrong, against 50.0% .* at most \d\d mis"),
        (lambda row, column: NOISE[20 * row + column], r"with [45]\d\.\d% wrong.* vacuous here"),
        (lambda row, column: 1, "nothing to learn"),
        (lambda row, column: "" if row or column > 9 else column < 4, "Too few labels"),
        (lambda row, column: "" if (row + column) % 2 else row < 9, "no edge is labelled"),
    ],
)
def test_the_report_says_what_was_measured_and_fits_a_screen(olg, write, label, words):
    olg("make grid --rows 20 --columns 20 --out g")
    write("g.labels", "".join(f"{cell},{label(*divmod(cell, 20))}\n" for cell in range(400)))
    lines = olg("bounds g.edges").out.splitlines()
    assert re.search(words, " ".join(lines))
    assert len(lines) < 20 and max(map(len, lines)) <= 80


def test_the_first_label_to_check_is_one_that_was_flipped(olg, write):
    labels = tui_olg.read_labels(tui_olg.read_graph("karate")) | {"5": "Officer"}
    write("flipped", "".join(f"{vertex},{label}\n" for vertex, label in labels.items()))
    report = olg("bounds karate --labels flipped --json").json
    assert report["costliest_vertices"][0]["vertex"] == "5"
    assert report["guarantee"] > olg("bounds karate --json").json["guarantee"] + 2
    assert "cost the guarantee most: '5', " in olg("bounds karate --labels flipped").out


def test_the_measured_error_is_that_of_labels_held_out():
    graph, labels = random_graph(1, 60), (lots(1, 60) * 3).astype(int)
    k, targets, wrong = neighbourhood_kernel(graph), 2 * np.eye(3)[labels] - 2 / 3, 0
    halves = np.array_split(random_order(range(60), 0), 2)
    for given, held in (halves, halves[::-1]):
        scores = k[np.ix_(held, given)] @ np.linalg.solve(k[np.ix_(given, given)], targets[given])
        wrong += (scores.argmax(axis=1) != labels[held]).sum()
    report = tui_olg.bounds(graph, dict(enumerate(labels.tolist())))
    assert report["measured_error"] == pytest.approx(wrong / 60, abs=2.1 / 60)


def test_with_no_labels_it_suggests_a_split(olg):
    nx.write_edgelist(nx.barbell_graph(5, 0), "g.edges")
    report = olg("bounds g.edges --json").json
    assert (report["split"], report["resistance_cut"]) == ({"sizes": [5, 5], "cut_size": 1}, None)
    assert "sides of 5 and 5" in olg("bounds g.edges").out


def test_several_graphs_make_one_table(olg, folder, write):
    both = olg("bounds karate path --json --csv t.csv").json
    assert both == [
        {"graph": name, **olg("bounds --json", name).json} for name in ("karate", "path")
    ]
    rows = list(csv.DictReader((folder / "t.csv").read_text().splitlines()))
    assert float(rows[1]["resistance_share"]) == pytest.approx(1 / 19)
    _, *lines, key, _ = olg("bounds karate two-cliques").out.splitlines()
    assert [(line.split()[0], "*" in line) for line in lines] == [
        ("karate", True),
        ("two-cliques", False),
    ]
    assert key.startswith("* is vacuous")
    write("a", "0,x\n1,y\n"), write("b", "0,x\n1,y\n2,y\n")
    own = olg("bounds karate path --labels a --labels b --json").json
    assert [report["labelled"] for report in own] == [2, 3]
    assert olg("bounds karate path grid --labels a --labels b").refuses("once for each")
