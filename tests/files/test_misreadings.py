"""Files that could pass for edge lists, and edge lists that could pass for something else."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from made_up import lots, shuffled
from samples import advice, answers, edges, question, read, text, warnings

import tui_olg
from tui_olg.base.errors import InputError

CLUB = list(nx.karate_club_graph().edges)
MIXED = [CLUB[at] for at in shuffled(0, len(CLUB))]
NEAREST = [[row, *((row + step) % 40 for step in (1, 3, 7))] for row in range(40)]


OTHER_COLUMNS = {
    "contacts": text(
        [(20 * (at // 3), 1100 + u, 1100 + v, "NUR", "PAT") for at, (u, v) in enumerate(MIXED)],
        "\t",
    ),
    "contacts by the second": text(
        [(3 * at - at % 2 * 3, u, v) for at, (u, v) in enumerate(MIXED)]
    ),
    "unix time": text([(1385982020 + at % 7, u, v) for at, (u, v) in enumerate(MIXED)]),
    "date and time": text(
        [("2020-01-05", f"10:{at % 60:02}", u, v) for at, (u, v) in enumerate(MIXED)]
    ),
    "row numbers": text([(at, u, v) for at, (u, v) in enumerate(CLUB)], ","),
    "row numbers from 1": text([(at + 1, u, v) for at, (u, v) in enumerate(CLUB)]),
    "a constant first": text([(1, u, v) for u, v in CLUB]),
    "a relation between": text([(u, 1 + at % 3, v) for at, (u, v) in enumerate(MIXED)]),
    "edge names": text([(f"e{at}", u, v) for at, (u, v) in enumerate(CLUB)], ","),
    "R's names": text([(500 + at, u, v) for at, (u, v) in enumerate(CLUB)], ",", "V1,V2,V3\n"),
    "weight first": text([(lot, *ends) for lot, ends in zip(lots(0, 78), CLUB, strict=True)]),
    "citations": text(
        [(37 * at % 101, f"paper:{u}", "|", f"paper:{v}") for at, (u, v) in enumerate(CLUB)],
        "\t",
        "DIRECTED\tcites\nNO_FEATURES\n",
    ),
    "counts first": text(CLUB, top="34 78\n"),
    "neighbours": text([(v, *nx.karate_club_graph()[v]) for v in range(34)], ","),
    "named neighbours": text(
        [(f"m{v}", *(f"m{u}" for u in nx.karate_club_graph()[v])) for v in range(34)]
    ),
    "later neighbours": "\n".join(nx.generate_adjlist(nx.karate_club_graph())),
    "colons": "".join(
        f"{v}: {', '.join(map(str, nx.karate_club_graph()[v]))}\n" for v in range(34)
    ),
}


@pytest.mark.parametrize("kind", OTHER_COLUMNS)
def test_a_wrong_reading_stops_with_advice_that_gives_the_graph(olg, write, kind):
    stop = olg("bounds", write("g.dat", OTHER_COLUMNS[kind]))
    assert stop.refuses("g.dat", "add --")
    bounds = olg("bounds g.dat --json", *advice(stop.err)).json
    assert (bounds["vertices"], bounds["edges"]) == (34, 78)
    assert bounds["lambda2"] == pytest.approx(0.4685252267)


@pytest.mark.parametrize(
    "content",
    [
        text(NEAREST, ","),
        text([sorted(row[1:]) for row in NEAREST]),
        text(NEAREST, ",", "node,n1,n2,n3\n"),
        text([(row[0], *row) for row in NEAREST], ",", ",0,1,2,3\n"),
    ],
    ids=["bare", "without the vertex", "with a header", "from pandas"],
)
def test_nearest_neighbour_indices(content):
    expected = {tuple(sorted(map(str, (row[0], end)))): 1 for row in NEAREST for end in row[1:]}
    assert edges(read(content, format="adjacency-list")) == expected
    if len(content.split("\n")[1].replace(",", " ").split()) > 3:
        with pytest.raises(InputError, match="add --format adjacency-list"):
            read(content)


@pytest.mark.parametrize(
    "rows",
    [
        [(u, v, 1 + (u + v) % 7) for u, v in CLUB],
        [(u, v, 1, 1385982020 + at) for at, (u, v) in enumerate(CLUB)],
        [(at, at + 1, 1 + at % 9) for at in range(50)],
        [(at, (at + 1) % 50, 1 + at * at % 9) for at in range(50)],
        [(0, at, at) for at in range(1, 30)],
        [(1000 + u, v, 1 + (u * v) % 5) for u, v in CLUB],
        [(u, v, u + v) for u, v in combinations(range(6), 2)],
        [(f"m{u}", f"m{v}", "red", "dashed") for u, v in CLUB],
    ],
)
def test_sound_edge_lists_raise_no_doubt(rows):
    file = read(text(rows))
    assert set(edges(file)) == {tuple(sorted(map(str, row[:2]))) for row in rows}
    assert not warnings(file)


def test_a_wide_table_that_does_not_name_its_ends_is_asked_about():
    rows = [(u, v, "ab"[u % 2], "ab"[v % 3 > 0]) for u, v in CLUB]
    assert {"columns": "1,2"} in answers(read, text(rows))
    for top in ("from to a b\n", "u v a b\n"):
        assert edges(read(text(rows, top=top))) == edges(read(text(CLUB)))


def test_a_matrix_whose_columns_r_renamed_is_read_in_order():
    names = ["Ann Lee", "Bob", "Cy Ray", "Dee", "Eve", "Flo"]
    rows = zip(names, *nx.to_numpy_array(nx.path_graph(6), dtype=int), strict=True)
    content = text([["", *(name.replace(" ", ".") for name in names)], *rows], ",")
    assert read(content).graph.names == tuple(names)


@pytest.mark.parametrize(
    "content",
    [
        "Le Mans Saint Malo\nSaint Malo La Baule\nLa Baule Le Mans\n",
        "Le Mans Paris\nParis Lyon\nLyon Le Mans\n",
    ],
)
def test_names_with_spaces_are_not_cut_into_columns(olg, write, content):
    stop = olg("bounds", write("g.txt", content))
    assert stop.refuses("'Le Mans'", "tabs") and "--columns" not in stop.err


def test_measurements_are_sent_to_make(olg, write):
    assert olg("bounds", write("g.csv", text(lots(0, 80).reshape(20, 4), ","))).refuses("make knn")


def test_konect_declares_a_bipartite_graph():
    content = "% bip unweighted\n% 3 2 2\n1 1 \n1 2 \n2 1 \n"
    assert set(edges(read(content))) == {
        ("left:1", "right:1"),
        ("left:1", "right:2"),
        ("left:2", "right:1"),
    }
    assert edges(read(content, bipartite=False)) == {("1", "2"): 1}


def test_a_header_hints_at_two_kinds_of_vertex(write):
    rows = "\n1,1,4,900000000\n1,2,5,900000001\n2,1,1,900000002\n2,4,2,900000003\n"
    hinted = "user_id,item_id,rating,timestamp" + rows
    assert answers(read, hinted) == [{"bipartite": True}, {"bipartite": False}]
    notes = read(hinted, bipartite=True).notes
    assert "the times in 'timestamp' are not used" in notes[2]
    assert "to use one: --columns user_id,item_id,rating" in notes[3]
    assert not warnings(read("user_id,friend_id,rating,timestamp" + rows))
    graph = tui_olg.read_graph(write("g.csv", "user,item,rating,time" + rows), bipartite=True)
    assert graph.names == ("item:1", "item:2", "item:4", "user:1", "user:2")
    labels = tui_olg.read_labels(graph, write("l.csv", "user,label\n1,x\n2,y\n"))
    assert labels == {"user:1": "x", "user:2": "y"}
    assert read("ann,chess\nbob,chess\n", bipartite=True).graph.names == ("ann", "bob", "chess")


@pytest.mark.parametrize("name", ["distance", "edge_id", "year", "balance"])
def test_only_a_column_that_would_do_is_offered_as_the_weight(name):
    value = -3 if name == "balance" else 3
    assert "--columns" not in "".join(read(f"from,to,{name}\na,b,{value}\nb,c,7\n").notes)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("#a,#b\nc,#a\n# a remark\n", {("#a", "#b"), ("#a", "c")}),
        ("#source #target\n#a #b\n#b #c # why\n", {("#a", "#b"), ("#b", "#c")}),
        ("from,to\n#a,ann\n#b,ann\n", {("#a", "ann"), ("#b", "ann")}),
        ("%C3%A9\tb\nb\t%C3%A8\n", {("%C3%A9", "b"), ("%C3%A8", "b")}),
        ("a b # one, two\nb c\nc d #three\n", {("a", "b"), ("b", "c"), ("c", "d")}),
        ("a,b # one\nb,c\n", {("a", "b"), ("b", "c")}),
        ("a\tb\t1\t# one\nb\tc\t1\n", {("a", "b"), ("b", "c")}),
        ("a,Track # 5\nTrack,a\n", {("Track # 5", "a"), ("Track", "a")}),
        ("from to colour weight\na b #ff0000 2\n", {("a", "b")}),
        ("from\tto\t# calls\na\tb\t2\n", {("a", "b")}),
    ],
)
def test_a_hash_starts_a_name_or_a_comment(content, expected):
    assert set(edges(read(content))) == expected


def test_an_option_settles_rows_that_start_with_a_hash(write):
    assert answers(read, "a,b\n#c,a\n") == [{"hash_names": True}, {"hash_names": False}]
    graph = tui_olg.read_graph(write("g.csv", "a,b\n#c,a\n"), hash_names=True)
    assert tui_olg.read_labels(graph, write("l.csv", "#c,x\na,y # sure\nb,y\n")) == {
        "#c": "x",
        "a": "y",
        "b": "y",
    }


def test_repeats_are_summed_on_request():
    assert edges(read("a b 1\nb a 2.5\nb c 1\n", repeats_as="sum")) == {
        ("a", "b"): 3.5,
        ("b", "c"): 1,
    }
    assert edges(read("a b 7\na b 9\n", repeats_as="sum", unweighted=True)) == {("a", "b"): 2}
    assert edges(read(",a,b\na,0,3\nb,3,0\n", repeats_as="sum")) == {("a", "b"): 3}


def test_a_matrix_with_a_bad_entry_names_it(olg, write):
    matrix = write("m.csv", ",a,b,c\na,0,1,#DIV/0!\nb,1,0,1\nc,1,1,0\n")
    assert olg("bounds", matrix).refuses("matrix entry '#DIV/0!'")


def test_full_width_letters_are_pointed_out():
    assert "'Ann' and 'Ａｎｎ'" in question(read, "Ann,Bob\nBob,Ａｎｎ\n").question


def test_json_ids_match_however_they_are_composed(write):
    links = '{"nodes": [{"id": "Zoë"}], "links": [{"source": "Zoe\u0308 ", "target": "b"}]}'
    assert tui_olg.read_graph(write("g.json", links)).vertices == ("Zoë", "b")


def cross_table(corner, total=False):
    """As pandas.crosstab writes the club: only sources have rows, and only targets columns."""
    rows, columns = (sorted(set(side)) for side in zip(*CLUB, strict=True))
    values = np.array([[(row, column) in CLUB for column in columns] for row in rows], dtype=int)
    if total:
        values = np.pad(values, (0, 1))
        values[-1] = values.sum(axis=0)
        values[:, -1] = values.sum(axis=1)
        rows, columns = [*rows, "All"], [*columns, "All"]
    return text([[corner, *columns], *zip(rows, *values.T, strict=True)], ",")


@pytest.mark.parametrize("total", [False, True])
def test_a_cross_table_is_matched_by_name_and_loses_its_totals(total):
    content = cross_table("source", total)
    file = read(content, **answers(read, content)[0])
    assert edges(file) == edges(read(text(CLUB)))
    assert ("'All' sums up" in warnings(file)) == total


def test_a_square_cross_table_is_not_read_by_position():
    content = "s,1,2,3,4\n0,1,1,0,0\n1,1,1,0,0\n2,0,0,1,0\n3,0,0,0,1\n"
    assert {"format": "matrix"} in answers(read, content)
    assert ("3", "4") in edges(read(content, format="matrix"))


@pytest.mark.parametrize("cell", ["\t{}", ',"[{}]"'])
def test_a_cell_may_list_the_neighbours(olg, write, cell):
    club = nx.Graph(CLUB)
    rows = (f"{vertex}{cell.format(','.join(map(str, club[vertex])))}\n" for vertex in club)
    path = write("g.txt", "".join(rows))
    assert olg("bounds --json", path, *advice(olg("bounds", path).err)).json["edges"] == 78


def test_networkx_s_adjacency_list_cannot_hold_spaces(olg):
    nx.write_adjlist(nx.davis_southern_women_graph(), "g.adjlist")
    assert olg("bounds g.adjlist").refuses("names with spaces")


def test_an_array_is_checked_as_text_is(olg):
    np.save("g.npy", [(1000 + 20 * at, u, v) for at, (u, v) in enumerate(MIXED)])
    assert olg("bounds --json g.npy", *advice(olg("bounds g.npy").err)).json["edges"] == 78
    np.savez("g.npz", edge_index=[[0, 1, 2, 3], [1, 2, 3, 4]], edge_weight=[0.5, 1, 1, 4])
    assert olg("bounds --json g.npz").json["diameter"] == 4.25


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (text((1 + at // 26, u + 1, v + 1, 1) for at, (u, v) in enumerate(CLUB)), "--columns 2,3"),
        (text(row[1:] for row in NEAREST), "--format adjacency-list"),
        (
            text(((u, v, int(u - v == 1)) for u in range(9) for v in range(9)), top="u v n\n"),
            "--columns u,v,n",
        ),
    ],
    ids=["layers", "neighbours without the row's own", "a matrix in long form"],
)
def test_a_doubtful_reading_is_asked_about(content, words):
    assert words in str(question(read, content))


@pytest.mark.parametrize(
    "tree",
    [nx.star_graph(40), nx.Graph((int(at * lot), at) for at, lot in enumerate(lots(0, 300)) if at)],
)
def test_a_tree_beside_a_counter_is_a_tree(tree):
    file = read(text((u, v, 1, at) for at, (u, v) in enumerate(sorted(tree.edges))))
    assert (len(file.graph), warnings(file)) == (len(tree), "")
