"""Matrices, arrays, solvers' formats, JSON, workbooks and archives, as others write them."""

import bz2
import gzip
import json
import lzma
import pickle

import networkx as nx
import numpy as np
import openpyxl
import pytest
from made_up import workbook
from samples import (
    PATH,
    answers,
    edges,
    read,
    saved,
    text,
    warnings,
    zipped,
)
from scipy import sparse
from scipy.io import savemat

import tui_olg
from tui_olg.base.errors import InputError
from tui_olg.files.bytes import source as source_module
from tui_olg.files.graphs.described_graph import DIRECTED

CLUB = nx.karate_club_graph()
MATRIX = nx.to_numpy_array(CLUB, dtype=int)
LIST = np.array([(u, v, weight) for u, v, weight in CLUB.edges(data="weight")])
FROM_1 = [f'"{at + 1}"' for at in range(34)]
R_COLUMNS = [f'"V{at + 1}"' for at in range(34)]


def expected(first=0, weighted=True):
    ends = ((sorted([str(u + first), str(v + first)]), weight) for u, v, weight in LIST.tolist())
    return {tuple(pair): weight if weighted else 1 for pair, weight in ends}


def named(names, rows):
    return [(name, *row) for name, row in zip(names, rows, strict=True)]


def metis(code="", before=()):
    def neighbours(v):
        return [
            x
            for u in CLUB[v]
            for x in (u + 1, MATRIX[u, v])[: 1 + code.split(" ")[0].endswith("1")]
        ]

    return f"% a club\n34 78 {code}\n% its members\n" + text(
        (*before, *neighbours(v)) for v in CLUB
    )


def node_link(**changes):
    return json.dumps(nx.node_link_data(CLUB, edges="links") | changes)


CSR = sparse.csr_array(MATRIX)
FORMS = {
    "numpy.savetxt": (saved(np.savetxt, MATRIX), expected()),
    "a triangle": (text(np.triu(MATRIX), ","), expected()),
    "write.csv": (text([['""', *R_COLUMNS], *named(FROM_1, MATRIX)], ","), expected(1)),
    "write.table": (text([R_COLUMNS, *named(FROM_1, MATRIX)]), expected(1)),
    "no row names": (text([R_COLUMNS, *MATRIX], ";"), expected(1)),
    "to_csv": (text([["", *range(34)], *named(range(34), MATRIX)], ","), expected()),
    "to_csv with no index": (text([range(34), *MATRIX], ","), expected()),
    "columns in another order": (
        text([["id", *range(34)[::-1]], *named(range(34), MATRIX[:, ::-1])], "\t"),
        expected(),
    ),
    "blanks and a title": (
        "Club\n"
        + text(
            [["", *range(34)], *named(range(34), np.where(MATRIX, MATRIX.astype(str), ""))], ","
        ),
        expected(),
    ),
    "logical": (text(np.where(MATRIX, "TRUE", "FALSE")), expected(0, False)),
    "edge index": (saved(np.savetxt, LIST.T[:2]), expected(0, False)),
    "edge index with weights": (text(LIST.T, ","), expected()),
    "edge index from pandas": (
        text([["", *range(78)], *named((0, 1), LIST.T[:2])], ","),
        expected(0, False),
    ),
    "npy edges": (saved(np.save, LIST.astype(np.float32)), expected()),
    "npy index": (saved(np.save, LIST.T[:2]), expected(0, False)),
    "npy matrix": (gzip.compress(saved(np.save, MATRIX > 0)), expected(0, False)),
    "npz sparse": (saved(sparse.save_npz, CSR), expected()),
    "npz coo": (saved(sparse.save_npz, sparse.triu(CSR)), expected()),
    "npz of several": (saved(np.savez, x=MATRIX, edge_index=LIST.T[:2]), expected(0, False)),
    "npz in parts": (
        saved(
            np.savez,
            adj_data=CSR.data,
            adj_indices=CSR.indices,
            adj_indptr=CSR.indptr,
            adj_shape=CSR.shape,
        ),
        expected(),
    ),
    "metis": (metis(), expected(1, False)),
    "metis weights": (metis("001"), expected(1)),
    "metis vertex weights": (metis("11 2", (5, 6)), expected(1)),
    "metis sizes": (metis("100", (9,)), expected(1, False)),
    "dimacs col": (
        "c a club\n" * 400
        + "p edge 34 156\nn 1 5\n"
        + text(("e", u + 1, v + 1) for u, v, _ in LIST),
        expected(1, False),
    ),
    "dimacs lengths": (
        "p sp 34 78\nc arcs\n" + text(("a", u + 1, v + 1, w) for u, v, w in LIST),
        expected(1, False),
    ),
    "dimacs capacities": (
        "p max 34 78\nn 1 s\n" + text(("a", u + 1, v + 1, w) for u, v, w in LIST),
        expected(1),
    ),
    "pace": ("p tw 34 78\n" + text(LIST[:, :2] + 1), expected(1, False)),
    "adjlist": (saved(lambda file: nx.write_adjlist(CLUB, file)), expected(0, False)),
    "node-link": (node_link(), expected()),
    "d3": (node_link(nodes=[{"name": f"{v + 1}"} for v in CLUB]), expected(1)),
    "cytoscape": (json.dumps(nx.cytoscape_data(CLUB)), expected()),
    "adjacency json": (json.dumps(nx.adjacency_data(CLUB)), expected()),
    "json pairs": (json.dumps(LIST.tolist()), expected()),
    "json records": (json.dumps([{"from": u, "to": v} for u, v in CLUB.edges]), expected(0, False)),
    "xlsx": (
        workbook(
            S=[
                ["Ties"],
                [],
                [None, "From", "To", "Weight"],
                *([None, *row] for row in (1.0 * LIST).tolist()),
            ]
        ),
        expected(),
    ),
    "xlsx matrix": (
        workbook(S=[[None, *range(34)], *named(range(34), MATRIX.tolist())]),
        expected(),
    ),
    "bz2": (bz2.compress(text(LIST).encode()), expected()),
    "xz": (lzma.compress(metis("1").encode()), expected(1)),
    "zip": (zipped({"d/g.txt": text(LIST), "__MACOSX/d/._g.txt": "x", "README": "y"}), expected()),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_graph_and_so_does_its_resolved_reading(form):
    content, graph = FORMS[form]
    file = read(content, "graph")
    has_arcs = form in ("dimacs lengths", "dimacs capacities")
    assert edges(file) == graph and warnings(file) == (DIRECTED if has_arcs else "")
    assert edges(read(content, "graph", **file.options)) == graph


def test_metis_keeps_isolated_vertices_and_cycles():
    assert read("4 1\n\n3\n2\n\n").graph.names == ("1", "2", "3", "4")
    assert len(edges(read("4 4\n2 4\n1 3\n2 4\n1 3\n"))) == 4


def test_a_rectangle_is_a_bipartite_graph_on_request(olg, write):
    table = ",x,y,z,w,v\na,1,0,0,0,0\nb,1,1,0,0,2\n"
    assert olg("bounds", write("g.csv", table)).refuses("matrix", "--bipartite")
    assert edges(read(table, bipartite=True)) == {
        ("a", "x"): 1,
        ("b", "x"): 1,
        ("b", "y"): 1,
        ("b", "v"): 2,
    }
    market = "%%MatrixMarket matrix coordinate pattern general\n1 2 1\n1 2\n"
    assert read(market, bipartite=True).graph.names == ("left:1", "right:1", "right:2")
    two_mode = "*Vertices 3 1\n*Matrix\n0 4\n"
    assert edges(read(two_mode)) == {("1", "3"): 4}


def test_distances_are_asked_about():
    points = np.arange(6)
    content = text(abs(points[:, None] - points))
    as_distances, as_strengths = answers(read, content)
    assert edges(read(content, **as_distances))["0", "4"] == 0.25
    assert edges(read(content, **as_strengths))["0", "4"] == 4


def test_sheets_are_chosen_by_name(write):
    ties, people = [("from", "to"), ("a", "b"), ("b", "c")], [("id", "class"), ("a", 1), ("c", 2.0)]
    graph = tui_olg.read_graph(write("g.xlsx", workbook(Nodes=people, Edges=ties)))
    assert graph.names == ("a", "b", "c")
    assert tui_olg.read_labels(graph, "g.xlsx") == {"a": "1", "c": "2"}
    assert edges(read(workbook(Notes=[("Made in May",)], Data=ties))) == PATH
    unnamed = workbook(Acknowledgements=[("x", "y"), ("y", "z")], Two=ties)
    assert answers(read, unnamed) == [{"sheet": "Acknowledgements"}, {"sheet": "Two"}]
    assert edges(read(unnamed, sheet="two")) == PATH


def test_a_zipped_file_is_known_by_its_own_name():
    assert edges(read(zipped({"g.sif": "b pp a c\n"}), "download.zip")) == PATH


@pytest.mark.parametrize(
    "pack",
    [
        bz2.compress,
        lzma.compress,
        lambda data: zipped({"g": data}),
        lambda data: zipped({"a.npy": data}),
    ],
)
def test_every_packing_stops_at_the_limit(monkeypatch, pack):
    monkeypatch.setattr(source_module, "LARGEST_FILE", 2**20)
    with pytest.raises(InputError, match="limit of 1 MiB unpacked"):
        read(pack(b"a b\n" * 2**19))


def huge_array():
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**11, 2)}
    return saved(np.lib.format.write_array_header_1_0, header)


BROKEN = {
    "objects": (saved(np.save, np.array([{}])), "never loads"),
    "pickle": (pickle.dumps([1]), "pickle"),
    "matlab": (saved(savemat, {"A": MATRIX}), "MATLAB"),
    "r": (gzip.compress(b"X\n\0\0\0\3"), "write.csv"),
    "torch": (zipped({"g/data.pkl": "\x80"}), "PyTorch"),
    "dot": ("digraph G { a -> b; }", "gv2gml"),
    "ucinet": ("DL n=2\ndata:\n0 1\n1 0\n", "UCINET"),
    "recording": ('{"type": "recording"}', "olg replay"),
    "two files": (zipped({"a.csv": "a,b", "b.csv": "a,c"}), "'a.csv', 'b.csv'"),
    "cut xz": (lzma.compress(b"a b\n")[:-9], "truncated"),
    "cut npy": (saved(np.save, LIST)[:-9], "truncated"),
    "cut json": (node_link()[:-9], "truncated"),
    "cut dimacs": ("p edge 3 5\ne 1 2\n", "declares 5 edges"),
    "cut metis": (metis()[:-200], "METIS"),
    "bad index": (
        saved(np.savez, format="csr", shape=(2, 2), data=[1], indices=[9], indptr=[0, 1, 1]),
        "not readable",
    ),
    "features": (saved(np.save, np.full((9, 5), 0.5)), "make knn"),
    "two by three": (saved(np.save, [[0, 1, 2], [1, 2, 3]]), "--format edge-index"),
    "gaps": (",a,b\na,NA,1\nb,NA,0\n", "--na missing"),
    "declared array": (huge_array(), "array"),
    "declared entries": ("%%MatrixMarket matrix array real general\n9000 9000\n1\n", "too short"),
    "declared metis": ("20000000 9\n2\n1 3 4\n2 5\n1 2 3 4\n", "METIS"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_what_cannot_be_read_is_named(olg, write, kind):
    content, words = BROKEN[kind]
    stop = olg("bounds", write("g.graph", content))
    assert stop.refuses(words) and "--encoding" not in stop.err


@pytest.mark.parametrize(
    "content",
    [
        "*Vertices 20000000\n*Edges\n1 2\n2 3\n",
        "p edge 2000000000 2\ne 1 2\ne 2 3\n",
        "%%MatrixMarket matrix coordinate pattern general\n2000000000 2000000000 2\n1 2\n2 3\n",
        saved(sparse.save_npz, sparse.coo_array(([1, 1], ([1, 2], [2, 3])), (10**12, 10**12))),
    ],
    ids=["pajek", "dimacs", "matrix market", "npz"],
)
def test_a_declared_crowd_that_is_never_mentioned_is_left_out(content):
    file = read(content)
    assert file.graph.names == ("1", "2", "3") and "left out" in warnings(file)


def test_a_far_cell_does_not_fill_a_sheet():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD9000"] = "a", "b"
    with pytest.raises(InputError, match="limit"):
        read(saved(book.save))
