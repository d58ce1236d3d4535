import networkx as nx
import numpy as np
import pytest
from made_up import lots, shuffled

import tui_olg
from tui_olg.files.exports.writing import csv_text
from tui_olg.files.graphs.bundled import FOLDER, bundled_graphs
from tui_olg.graph.generators import components, k_out, nearest_neighbours, noisy_diffusion

POINTS = "name,x,y,class\np,0,0,a\nq,0,1,a\nr,0,3,b\ns,9,0,b\nt,9,1,c\nu,9,3,c\n"


def edges_in(path):
    return {line for line in path.read_text().splitlines() if line[0].isdigit()}


@pytest.mark.parametrize(
    ("kind", "vertices", "edges", "cut"),
    [
        ("path --size 7", 7, 6, 1),
        ("grid --rows 3 --columns 4", 12, 17, 3),
        ("barbell --size 4 --bridge 2", 10, 15, 1),
    ],
)
def test_shapes(olg, kind, vertices, edges, cut):
    assert olg(f"make {kind} --out g.edges").status == 0
    report = olg("bounds g.edges --json").json
    assert (report["vertices"], report["edges"], report["cut_size"]) == (vertices, edges, cut)
    assert olg(f"make {kind} --out g.edges").refuses("--force")


def test_k_out_follows_its_seed(olg, folder):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        olg(f"make k-out --size 6 --classes 3 --seed {seed} --out {name}")
    a, b, c = (edges_in(folder / f"{name}.edges") for name in "abc")
    assert a == b != c
    assert len(olg("bounds a.edges --json").json["per_class"]) == 3


def test_k_out_is_clusters_of_clusters_and_diffusion_is_connected():
    random = np.random.default_rng(0)
    edges = k_out(10, 2, 2, random)
    within = edges[:, 0] // 10 == edges[:, 1] // 10
    assert np.bincount(edges[within].ravel()).min() >= 2
    assert 10 <= (~within).sum() <= 20 and not components(edges, 100).any()
    clean, noisy = (
        noisy_diffusion(edges, 3, share, np.random.default_rng(1)) for share in (0, 0.1)
    )
    assert (clean != noisy).sum() == 10
    graph = nx.Graph(edges.tolist())
    assert all(
        nx.is_connected(graph.subgraph(np.flatnonzero(clean == label))) for label in range(3)
    )


def test_neighbours_are_exact_and_ties_go_to_the_earlier_row():
    points = np.random.default_rng(0).integers(4, size=(80, 3)) + 1e8
    distances = ((points[:, None] - points) ** 2).sum(axis=2) + np.diag([np.inf] * 80)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :3]
    expected = {tuple(sorted((row, other))) for row in range(80) for other in nearest[row]}
    assert set(map(tuple, nearest_neighbours(points, 3))) == expected


def test_knn_keeps_the_rows_and_can_connect_choose_and_sample(olg, write, folder):
    write("t.csv", POINTS)
    assert "2 components" in olg("make knn t.csv --k 1 --out g.edges").out
    assert edges_in(folder / "g.edges") == {"1,2", "2,3", "4,5", "5,6"}
    assert (folder / "g.vertices").read_text().splitlines()[:2] == ["vertex,name,x,y", "1,p,0,0"]
    olg("make knn t.csv --k 1 --connect --force --out g.edges")
    assert edges_in(folder / "g.edges") == {"1,2", "2,3", "4,5", "5,6", "1,4"}
    olg("make knn t.csv --k 1 --classes ends=a+c,b --per-class 1 --first --force --out g.edges")
    assert tui_olg.read_labels(tui_olg.read_graph("g.edges")) == {
        "1": "ends",
        "3": "b",
        "5": "ends",
    }
    assert olg("make knn t.csv --classes a,z --out h").refuses("'z' is not among")
    assert olg("make knn t.csv --per-class 3 --out h").refuses("has only 2 rows")
    assert olg("make knn t.csv --k 6 --out h").refuses("--k")


def test_the_bundled_graphs_are_connected_labelled_and_small():
    assert {
        "karate",
        "two-cliques",
        "path",
        "grid",
        "k-out-6",
        "k-out-26",
        "digits-3-8",
        "digits-5-8",
        "digits-even-odd",
    } < set(bundled_graphs())
    for name in bundled_graphs():
        graph = tui_olg.read_graph(name)
        assert graph.component_count == 1 and len(tui_olg.read_labels(graph)) == len(graph)
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 1e6
    karate = tui_olg.Graph.from_networkx(nx.karate_club_graph(), weight=None)
    assert tui_olg.read_graph("karate").fingerprint == karate.fingerprint


WORDS = lots(0, 240).reshape(30, 8) < np.repeat(
    [[0.9] * 4 + [0.1] * 4, [0.1] * 4 + [0.9] * 4], 15, axis=0
)
IDS = 997 * np.array(shuffled(0, 1000)[:30])


def rows_of(*columns):
    return "".join(",".join(map(str, row)) + "\n" for row in np.column_stack(columns).tolist())


@pytest.mark.parametrize(
    "table",
    [
        rows_of(IDS, WORDS),
        "PaperID,a,b,c,d,e,f,g,h\n" + rows_of(IDS, WORDS),
        "n,a,b,c,d,e,f,g,h\n" + rows_of(range(30), WORDS),
        "id,a,b,c,d,e,f,g,h\n" + rows_of(IDS, WORDS) + "Total" + ",15" * 8,
        rows_of(np.vstack([WORDS, WORDS.sum(axis=0)])),
    ],
    ids=["bare ids", "named ids", "row numbers", "a named total", "a bare total"],
)
def test_ids_and_totals_are_not_data(olg, write, folder, table):
    np.save(folder / "x.npy", WORDS)
    assert "30 vertices" in olg("make knn x.npy --out array").out
    assert "no labels" in olg("make knn --id-column row --out table", write("t.csv", table)).out
    assert edges_in(folder / "table.edges") == edges_in(folder / "array.edges")


def test_whatever_knn_wrote_opens_under_the_user_s_ids(olg, write, folder):
    ids = ["source", "#tag", "Lee, Jo", 'say "hi"', "a # b", "007", "x;y", "vertex"]
    rows = [("key", "x", "label"), *((name, at * at, "") for at, name in enumerate(ids))]
    write("t.csv", csv_text(rows, for_spreadsheets=False))
    write("g.labels", "left from an earlier graph")
    assert olg("make knn t.csv --id-column key --out g --force").status == 0
    assert set(tui_olg.read_graph("g.edges").names) == set(ids)
    opened = olg("bounds g.edges")
    assert opened.status == 0 and "a row for 8 vertices" in opened.err
    assert olg("make knn --id-column 1 --out h", write("t.csv", "a,1\na,2\n")).refuses("2 rows")


def test_one_column_s_scale_is_doubted_and_standardised_away(olg, write, folder):
    noise = lots(1, 30) * 4000 - 2000
    write("t.csv", "mass,a,b,c,d,e,f,g,h\n" + rows_of(noise, WORDS))
    assert "'mass' alone makes 100.0%" in olg("make knn t.csv --out raw").err
    assert "warning" not in olg("make knn t.csv --standardize --out even").err
    points = np.column_stack([noise, WORDS])
    expected = nearest_neighbours((points - points.mean(axis=0)) / points.std(axis=0), 3) + 1
    assert edges_in(folder / "even.edges") == {f"{one},{other}" for one, other in expected}


def test_cosine_goes_by_direction_and_a_row_of_zeros_attracts_none(olg, write, folder):
    write("t.csv", "x,y\n1,0\n90,1\n0,1\n-70,30\n0,0\n")
    assert "1 row of zeros" in olg("make knn t.csv --k 1 --metric cosine --out g").err
    assert {edge for edge in edges_in(folder / "g.edges") if "5" not in edge} == {"1,2", "3,4"}
