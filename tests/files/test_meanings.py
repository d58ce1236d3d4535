"""A file is read in the one way that makes sense, or else asked about."""

import gzip
import json
import re
import zipfile
from datetime import datetime
from io import BytesIO
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from made_up import lots, shuffled, workbook
from samples import (
    PATH,
    answers,
    edges,
    labels,
    question,
    read,
    saved,
    table,
    text,
    zipped,
)

import tui_olg
from tui_olg.base.errors import InputError
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Layout
from tui_olg.files.graphs.bundled import graph_files
from tui_olg.files.reading_options import Reading
from tui_olg.files.tables.table import read_table
from tui_olg.files.vertices.features import read_features
from tui_olg.files.vertices.labels import read_labels
from tui_olg.files.vertices.points import read_points
from tui_olg.files.vertices.vertex_rows import VertexRows
from tui_olg.session.loading import load_dataset
from tui_olg.session.request import Request

PAIRS = list(combinations("abcde", 2))
WHEEL = [*((0, at) for at in range(1, 30)), *((at, at + 1) for at in range(1, 29))]
LINE = tui_olg.Graph.from_networkx(nx.path_graph(40))
HALVES = {str(at): "ab"[at // 20] for at in range(40)}


def unweighted(pairs):
    return {tuple(sorted(map(str, pair))): 1 for pair in pairs}


def timed(make):
    return text((*pair, make(at)) for at, pair in enumerate(PAIRS))


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        (timed(lambda at: 1990 + at), {"columns": "1,2"}),
        (timed(lambda at: 20240101 + at), {"columns": "1,2"}),
        (timed(lambda at: 1_700_000_000 + at), {"columns": "1,2"}),
        (timed(lambda at: at % 3), {"columns": "1,2"}),
        ("from to seen\n" + timed(lambda _: 1) + "a x 0\nb x 0\n", {"columns": "from,to,seen"}),
        (text([(*pair, 1, 2) for pair in PAIRS], top="p1 p2 start end\n"), {"columns": "p1,p2"}),
        ("tf target source\n" + timed(lambda _: "text"), {"columns": "tf,target"}),
        (text(PAIRS, top="Bait Prey\n"), {"header": True}),
        (text(PAIRS) + "A c\n", {"merge_names": True}),
        (text(PAIRS) + "a. c\n", {"merge_names": True}),
        (text(PAIRS) + "a #REF!\n", {"na": "missing"}),
        ("from,to\na,b\n,c\n,d\n,e\nb,c\n,d\n,e\nc,d\n,e\nd,e\n", {"na": "above"}),
        (
            'source,target\na,"b, c, d, e"\nb,"c, d, e"\nc,"d, e"\nd,e\n',
            {"format": "adjacency-list"},
        ),
    ],
)
def test_one_answer_gives_the_graph_and_so_do_the_options_that_it_reports(content, answer):
    assert answer in answers(read, content)
    file = read(content, **answer)
    assert edges(file) == edges(read(content, **file.options)) == unweighted(PAIRS)


def test_each_reading_shows_its_first_rows():
    plain, weighted = question(read, timed(lambda at: 1990 + at)).alternatives
    assert plain.rows[:2] == (("source", "target", "weight"), ("a", "b", "1"))
    assert weighted.rows[1] == ("a", "b", "1,990")


def test_a_command_exits_and_a_call_raises(olg, write):
    write("g.txt", "Ann Bob\nann Cy\n")
    assert olg("bounds g.txt").refuses("'Ann' and 'ann'", "--merge-names", "--no-merge-names")
    with pytest.raises(InputError, match="merge_names=True"):
        tui_olg.read_graph("g.txt")


@pytest.mark.parametrize("seed", range(12))
def test_ordinary_lists_are_never_asked_about(seed):
    size = 5 + 7 * seed
    tree = [(at, int(at * lot)) for at, lot in enumerate(lots(seed, size)) if at]
    weights = (1 + 9 * lots(seed + 99, 99)).astype(int)
    for pairs in (tree, [pair[::-1] for pair in tree], tree[::2], WHEEL):
        for top in ("", "source target weight\n", "u v weight\n"):
            rows = [(*pair, weight) for pair, weight in zip(pairs, weights, strict=False)]
            assert set(edges(read(text(rows, top=top)))) == set(unweighted(pairs))
        named = [(f"n{u}", f"n{v}") for u, v in pairs]
        assert edges(read(text(named, top="u v\n"))) == unweighted(named)


def test_a_whole_number_is_one_name_in_a_file_and_across_files():
    content = "1,2.0\n2,1e+05\n100000,1.000e+00\n"
    assert read(content).graph.names == ("1", "2", "100000")
    assert len(read(content, exact_names=True).graph) == 6
    assert labels("2.0,x\n1e+05,y\n", {"2", "100000"})[0] == {"2": "x", "100000": "y"}
    assert labels("2,x\n3,y\n", {"2.0", "3.0"})[0] == {"2.0": "x", "3.0": "y"}


def test_a_twin_in_another_file_is_asked_about():
    content = "vertex,label\nann,x\nBob,y\n"
    as_one, as_two = answers(labels, content)
    assert labels(content, **as_one)[0] == {"Ann": "x", "Bob": "y"}
    assert labels(content, **as_two)[0] == {"Bob": "y"}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("1.23457E+11", "rounded"),
        (1234567890123450, "rounded"),
        (1234567890123456789.0, "rounded"),
        (datetime(2024, 9, 2), "date"),
    ],
)
def test_what_a_spreadsheet_spoilt_is_asked_about(name, words):
    content = workbook(Edges=[("source", "target"), *PAIRS, ("a", name)])
    assert words in question(read, content).question
    assert len(read(content, exact_names=True).graph) == 6


def with_sheet(change):
    book = zipfile.ZipFile(BytesIO(workbook(Edges=[("a", "b", 1), ("b", "c", "=1+2")])))
    parts = {name: book.read(name) for name in book.namelist()}
    return zipped(
        {name: change(data) if "sheet2" in name else data for name, data in parts.items()}
    )


@pytest.mark.parametrize("value", [b"<v />", b"<v>0</v>"])
def test_a_formula_has_to_have_been_calculated_if_it_is_used(value):
    content = with_sheet(lambda sheet: sheet.replace(b"<v />", value).replace(b"<v/>", value))
    with pytest.raises(InputError, match="line 2: a formula was never calculated"):
        read(content)
    assert edges(read(content, unweighted=True)) == PATH


def test_so_has_one_in_a_sheet_whose_tags_have_a_prefix():
    def prefixed(sheet):
        return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", sheet).replace(b"xmlns=", b"xmlns:x=")

    with pytest.raises(InputError, match="line 2: a formula was never calculated"):
        read(with_sheet(prefixed))


def test_a_line_break_that_excel_escaped_is_trimmed():
    assert edges(read(workbook(Edges=[("a_x000D_", "b"), ("b", "c")]))) == PATH


@pytest.mark.parametrize(
    "make",
    [
        lambda: with_sheet(lambda sheet: sheet.replace(b'<row r="1"', b'<row r="2000000000"')),
        lambda: with_sheet(lambda sheet: sheet.replace(b"</row>", b"<c/>" * 2**21 + b"</row>", 1)),
        lambda: gzip.compress(b"<graphml><graph>" + b"<node/>" * 2**21),
    ],
    ids=["a far row", "a long row", "packed XML"],
)
def test_a_small_file_that_would_fill_the_memory_is_refused(make):
    with pytest.raises(InputError, match="limit"):
        read(make())


FLAT = [{"data": {"id": "a"}}, *({"data": {"source": u, "target": v}} for u, v in PATH)]
NETWORK = "*Network n\n*Vertices 3\n1 a\n2 b\n3 c\n*Edges\n1 2\n2 3\n"
GML = 'node [ id 0 label "a" _pos "1 _2" ] node [ id 1 label "b" ] node [ id 2 label "c" ]'


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"elements": FLAT}),
        f"```json\n{json.dumps(FLAT)}\n```\n",
        f"graph [ {GML} edge [ source 0 target 1 ] edge [ source 1 target 2 ] ]",
        NETWORK + "*Partition p\n*Vertices 3\n1\n1\n2\n*Vector v\n*Vertices 3\n.5\n1\n2\n",
        "source|target\na|b\nb|c\n",
    ],
)
def test_valid_files_are_read(content):
    assert edges(read(content)) == PATH


def test_of_several_networks_one_is_chosen(write, folder):
    content = NETWORK.replace("2 3\n", "") + NETWORK
    assert edges(read(content, **answers(read, content)[1])) == PATH
    assert graph_files(folder) == [] and write("g.paj", content) and graph_files(folder)


def test_a_hypergraph_is_refused():
    with pytest.raises(InputError, match="hypergraph"):
        read("c sets\np hs 4 2\n1 2 3\n2 3 4\n")


def test_a_matrix_with_another_column_is_no_edge_list():
    content = ",a,b,c,note\na,0,1,2,ok\nb,1,0,1,ok\nc,2,1,0,ok\n"
    assert "or a matrix?" in question(read, content).question


def test_adjacency_json_lists_each_edge_twice():
    content = json.dumps(nx.adjacency_data(nx.path_graph("abc")))
    assert edges(read(content, repeats_as="sum")) == PATH


def test_an_edge_index_may_have_long_lines():
    rows = [range(10**9, 10**9 + 100_000), range(10**9 + 1, 10**9 + 100_001)]
    assert read(text(rows)).graph.edge_count == 100_000


def test_unused_times_are_reported():
    assert "times in 'day' are not used" in "".join(read("from,to,day\na,b,3\nb,c,4\n").notes)


def test_a_table_can_be_cut_with_no_comments():
    cut = read_table(table("v,label\n#a,NA\n"), Layout(header=True, comments=False))
    assert [column.cells for column in cut.columns] == [["#a"], ["NA"]]


def test_row_numbers_are_not_the_vertices_and_a_cluster_may_not_be_the_class():
    rows = [(at, vertex, HALVES[str(vertex)]) for at, vertex in enumerate(shuffled(0, 40))]
    assert labels(text(rows, ",", "Unnamed: 0,paper,label\n"), HALVES)[0] == HALVES
    content = text([(vertex, label, at % 3) for at, vertex, label in rows], top="id kind cluster\n")
    assert {"label_columns": "id,kind"} in answers(labels, content, HALVES)


def test_a_table_that_fits_both_ids_and_names_is_asked_about():
    arguments = "id,label\n0,x\n1,y\n", {"0", "1"}, {"0": "1", "1": "0"}
    by_id, by_name = answers(labels, *arguments)
    assert labels(*arguments, **by_id)[0] == {"1": "x", "0": "y"}
    assert labels(*arguments, **by_name)[0] == {"0": "x", "1": "y"}


def test_comments_alone_are_no_labels():
    with pytest.raises(InputError, match="empty"):
        labels("# none yet\n", HALVES)


def test_a_series_from_pandas_has_a_header():
    assert labels("0\n1\n1\n0\n0\n0\n", set("01234"))[0] == dict(zip("01234", "11000", strict=True))


def features(content, known=None, column="", **options):
    data = table(content) if isinstance(content, str) else Source("x.npy", content)
    matrix = read_features(data, Reading(**options), LINE, known, column).matrix
    return np.asarray(matrix.todense() if hasattr(matrix, "todense") else matrix)


def test_the_class_and_ids_are_never_features():
    rows = [(at, 1.5 + at % 7, 5 + at // 20, 900 + 3 * at) for at in range(40)]
    sizes, content = [[row[1]] for row in rows], text(rows, top="id size fraud user_id\n")
    assert features(content, HALVES).tolist() == sizes
    assert features(saved(np.save, np.array(rows)[:, 1:3]), HALVES).tolist() == sizes
    few = {"0": "a", "7": "a", "22": "b"}  # which other columns may match by chance
    assert features(content, few, "fraud").tolist() == sizes
    assert features(content, few, "other").shape == (40, 2)


def test_one_label_a_class_does_not_make_measurements_the_class():
    rows = np.column_stack([lots(0, 40), np.arange(40) // 4])
    known = {str(4 * at): f"class {at}" for at in range(10)}
    for content in (saved(np.save, rows), text(rows, ",")):
        assert features(content, known).tolist() == rows[:, :1].tolist()


def test_features_with_no_vertex_column_go_by_row():
    rows = [[at / 100, 1, 2] for at in range(40)]
    assert features(text(rows, ",")).tolist() == rows


def test_spare_rows_of_features_for_a_graph_numbered_from_1_are_asked_about():
    graph = tui_olg.Graph.from_edges([(1, 2), (2, 3)])
    array = Source("x.npy", saved(np.save, np.array([[0.5], [1.5], [2.5], [3.5]])))

    def first_feature(**options):
        return read_features(array, Reading(**options), graph).matrix[0, 0]

    assert [first_feature(**answer) for answer in answers(first_feature)] == [1.5, 0.5]


def test_features_and_rows_that_count_from_another_number_are_asked_about():
    content = text(((at + 1, at + 0.5) for at in range(40)), top="id size\n")
    assert features(content, **answers(features, content)[0])[:2].tolist() == [[0.5], [1.5]]

    def first_text(**options):
        return VertexRows(table(content), Reading(**options), LINE.positions, {}).texts(["0"])

    assert first_text(**answers(first_text)[0]) == ["0.5"]


def points(content, **options):
    return read_points(table(content), Reading(**options))


def test_make_keeps_the_table_s_ids_and_asks_about_a_column_of_codes():
    rows = [(at, at / 7, at * at / 9, at % 2) for at in range(10)]
    content = text(rows, ",", "id,a,b,Outcome\n")
    as_classes, as_feature = answers(points, content)
    found = points(content, **as_classes)
    assert (found.names[:2], found.labels[:2], found.titles) == (
        ["0", "1"],
        ["0", "1"],
        ["'a'", "'b'"],
    )
    assert points(content, **as_feature).values.shape == (10, 3)
    assert points(content, **as_classes, id_column="row").names[:2] == ["1", "2"]


def test_a_grade_of_average_is_no_total():
    rows = [(at / 3, at * at / 7, "good" if at < 9 else "average") for at in range(10)]
    assert len(points(text(rows, ",", "a,b,grade\n")).names) == 10


def test_the_dataset_tells_how_each_file_was_read(write, folder):
    write("g.csv", "to;from\na;b\nb;c\n")
    dataset = load_dataset(Request("g.csv", labels=write("l.csv", "label,id\nx,a\n")), "largest")
    assert dataset.readings["l.csv"] == {"label_columns": "id,label"}
    expected = {"format": "edge-list", "delimiter": "semicolon", "columns": "from,to"}
    assert expected.items() <= dataset.readings["g.csv"].items()


@pytest.mark.parametrize(
    "content",
    [
        text(PAIRS, "  ", "one  other\n---  -----\n"),
        "| | source | target |\n|--:|:--|:--|\n"
        + "".join(f"| {at} | {u} | {v} |\n" for at, (u, v) in enumerate(PAIRS)),
        text(((at, at, *pair) for at, pair in enumerate(PAIRS)), ",", ",Unnamed: 0,ego,alter\n"),
        text(((at + 1, *pair) for at, pair in enumerate(PAIRS)), ",", "...1,ego,alter\n"),
    ],
    ids=["SQL", "Markdown", "saved twice by pandas", "readr"],
)
def test_rules_and_row_numbers_are_no_vertices(content):
    assert edges(read(content)) == unweighted(PAIRS)


def test_letters_above_numbers_are_a_header():
    content = text(((90 - at, *pair, 2) for at, pair in enumerate(WHEEL)), ",", ",a,b,weight\n")
    assert edges(read(content)) == dict.fromkeys(unweighted(WHEEL), 2)


def test_counts_may_stand_above_weighted_edges():
    content = text(((*pair, 2) for pair in WHEEL), top=f"30 {len(WHEEL)}\n")
    assert answers(read, content) == [{"header": True}]
    assert edges(read(content, header=True)) == dict.fromkeys(unweighted(WHEEL), 2)


def test_a_star_s_leaves_are_no_clock():
    rows = [(leaf, 0, 1 + (leaf + 2) % 9) for leaf in range(1, 31)]
    assert read(text(rows)).graph.edge_count == 30


@pytest.mark.parametrize("name", ["r.weight", "weight:float"])
def test_a_column_with_weight_in_its_name_is_asked_about(name):
    content = f"source,target,kind,{name}\na,b,x,2\nb,c,x,3\n"
    assert edges(read(content, **answers(read, content)[1])) == {("a", "b"): 2, ("b", "c"): 3}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('label\nx\nx\ny\ny\n""\n', "xxyy"),
        ("label\nx\nx\ny\ny\n\n", "xxyy"),
        ('kind\nx\nx\ny\ny\n""\n', "xxyy"),
        ('0\n1\n1\n0\n0\n""\n', "1100"),
        ("0\n1\n1\n0\n0\n\n", "01100"),
        ('0\n1\n1\n0\n""\n\n', "0110"),
    ],
)
def test_a_missing_last_label_does_not_make_the_header_a_label(content, expected):
    classes = dict(zip("01234", expected, strict=False))
    assert labels(content, set("01234"))[0] == classes
    wide = Source("l.csv", content.encode("utf-16"))
    assert read_labels(wide, Reading(encoding="utf-16"), set("01234"), {}).labels == classes


def test_a_first_line_that_may_be_a_header_or_a_label_is_refused():
    with pytest.raises(InputError, match="'kind' may be a header or a label"):
        labels("kind\nx\nx\ny\ny\n\n", set("01234"))


def test_a_row_s_key_and_a_constant_label_are_asked_about():
    rows = [(at, vertex, HALVES[str(vertex)]) for at, vertex in enumerate(shuffled(0, 40))]
    keyed = text(rows, ",", "id,user_id,label\n")
    assert {"label_columns": "user_id,label"} in answers(labels, keyed, HALVES)
    typed = text(((*row[1:], "Person") for row in rows), ",", "id,club,:LABEL\n")
    assert answers(labels, typed, HALVES)[0] == {"label_columns": "id,club"}


def test_pandas_s_numbers_above_measurements_are_a_header():
    rows = [[at + 0.5, at / 8 + 0.01, 0.25] for at in range(40)]
    content = text(rows, ",", "0,1,2\n")
    assert features(content).tolist() == points(content).values.tolist() == rows


def test_an_array_s_ids_are_no_feature_and_its_transpose_is_refused():
    rows = np.array([[at, at + 0.5] for at in range(40)])
    assert features(saved(np.save, rows)).tolist() == rows[:, 1:].tolist()
    mixed = saved(np.save, rows[shuffled(0, 40)])
    assert features(mixed, **answers(features, mixed)[0]).tolist() == rows[:, 1:].tolist()
    assert "transpose" in question(features, saved(np.save, np.ones((64, 40)))).advice


@pytest.mark.parametrize("index", ["", ","])
def test_an_id_that_repeats_is_an_end(index):
    rows = [((at,) if index else ()) + (*pair, 2) for at, pair in enumerate(WHEEL)]
    content = text(rows, ",", f"{index}id,friend_id,weight\n")
    assert edges(read(content)) == dict.fromkeys(unweighted(WHEEL), 2)


def test_a_tree_s_ids_are_not_dropped_as_the_rows_numbers():
    content = text(((at, at // 2, 100 + at) for at in range(1, 30)), ",", "id,parent_id,size\n")
    assert {"columns": "id,parent_id"} in answers(read, content)


def test_a_row_above_a_line_of_dashes_is_no_header():
    assert edges(read("a,b\n---\nb,c\n")) == PATH
    assert labels("Ann,x\n---,---\nBob,y\n", unknown="---")[0] == {"Ann": "x", "Bob": "y"}


def test_an_error_that_every_reading_has_is_the_one_reported():
    graph = '<graph><node id="a"/><edge source="a" target="b"/></graph>'
    with pytest.raises(InputError, match="no vertex has 'clbu'"):
        read(f"<graphml>{graph}{graph}</graphml>", label_attribute="clbu")


def test_an_array_s_column_of_vertices_may_be_named():
    rows = np.array([[at + 0.5, at] for at in shuffled(0, 40)])
    assert features(saved(np.save, rows), features_by="2")[:2].tolist() == [[0.5], [1.5]]
    with pytest.raises(InputError, match="each vertex's number"):
        features(saved(np.save, rows), features_by="1")
