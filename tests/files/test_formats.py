import csv
import gzip
import io

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import (
    AWKWARD,
    PATH,
    WEIGHTED,
    edges,
    read,
)
from scipy.io import mmwrite

from tui_olg.files.questions import AmbiguousFile

GML = """Creator "a graph [ maker" graph [ multigraph 0
  node [ id 0 label "a" side 1.0 ] node [ id 1 label "b" side 2 ] node [ id 2 label "c" ]
  edge [ source 0 target 1 value 5e-1] edge [ source 1 target 2 value 2 ]
  edge [ source 2 target 1 value 1 ] ]"""
GRAPHML = """<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key id="w" for="edge" attr.name="weight" attr.type="double"><default>2</default></key>
  <graph edgedefault="directed"><node id="a"/><node id="b"/><node id="c"/>
  <edge source="a" target="b"><data key="w">0.5</data></edge><edge source="c" target="b"/>
  </graph></graphml>"""
VERTICES = '*Vertices 3\n1 "a" 0.1 0.2\n2 b\n3 "c"\n'
BANNER = "%%MatrixMarket matrix coordinate"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("g.gml", GML, WEIGHTED),
        ("g.xml", "\ufeff" + GRAPHML, WEIGHTED),
        ("g.net", VERTICES + "*Arcs\n*Edges\n1 2 0.5 c Red\n*Edges\n2 3 2\n", WEIGHTED),
        ("g.net", VERTICES + "*Edges\n1 2 c Red\n2 3 lc Blue\n", PATH),
        ("g.txt", "% made by hand\n" + VERTICES + "*Edgeslist\n2 1 3\n", PATH),
        ("g.net", VERTICES + "*Matrix\n0 0.5 0\n0 0 2\n0.0 0 0\n", WEIGHTED),
        ("g.net", "*Vertices 2\n1 x\n2 x\n*Edges\n1 2\n", {("1", "2"): 1}),
        ("g.net", "a b\nb c\n", PATH),
        ("g.sif", "b pp a c\t\nalone\n", PATH),
        ("g.sif", "a a\tpp\tb b\n", {("a a", "b b"): 1}),
        ("g.mtx", f"{BANNER[1:]} pattern symmetric\n% a, b\n3 3 1\n3 1\n", {("1", "3"): 1}),
        ("g.mtx", f"{BANNER} integer general\n2 2 1\n1 2 1.5\n", {("1", "2"): 1.5}),
        ("g.mtx", f"{BANNER} real general\n2 2 1\n1 2 +1.5e+0\n", {("1", "2"): 1.5}),
    ],
)
def test_formats_as_others_write_them(name, text, expected):
    assert edges(read(text, name)) == expected


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("g.gml", GML[:-9], ["GML", "truncated"]),
        ("g.graphml", GRAPHML[:-9], ["GraphML", "truncated"]),
        ("g.graphml", GRAPHML.replace("0.5", "-1"), ["'a' to 'b'", "--unweighted"]),
        ("g.net", VERTICES + "*Edges\n1 4\n", ["line 6", "'4'"]),
        ("g.net", VERTICES + "*Edges\n1 2 heavy\n", ["line 6", "--unweighted"]),
        ("g.net", VERTICES + "*Matrix\n0 1 0\n", ["1 row of 3"]),
        ("g.net", "*Vertices 999999999\n", ["line 1", "20,000,000"]),
        ("g.sif", "a b\n", ["line 1", "relation"]),
        ("g.sif", "a\tpp\tb\nb pp c\n", ["line 2", "spaces"]),
        ("g.mtx", "3 3 1\n1 2\n", ["banner"]),
        ("g.mtx", f"{BANNER} real general\n2 3 1\n1 2 1\n", ["2 × 3"]),
        ("g.mtx", f"{BANNER} real general\n2 2 2\n1 2 1\n", ["Truncated"]),
        ("g.mtx", f"{BANNER} real general\n2 2 1\n1 2 1,5\n", ["line 3", "','"]),
    ],
)
def test_broken_files_are_refused(olg, write, name, text, words):
    assert olg("bounds", write(name, text)).refuses(name, *words)


def test_an_attribute_gives_the_classes(olg, write):
    assert read(GML, "g.gml", label_attribute="Side").labels == {"a": "1", "b": "2"}
    assert olg("bounds --label-attribute club", write("g.gml", GML)).refuses("'club'", "'side'")


def graphs(names):
    """Each edge's weight, by its ends in sorted order."""
    pairs = st.lists(names, min_size=2, max_size=6, unique=True).flatmap(
        lambda pool: st.lists(st.sampled_from(pool), min_size=2, max_size=2, unique=True)
    )
    weights = st.sampled_from([1.0, 2.0, 0.5, 12.25, 1e-05])
    ends = pairs.map(lambda pair: tuple(sorted(pair)))
    return st.dictionaries(ends, weights, min_size=1, max_size=6)


# Not mixed, as words above nothing but numbers are a header.
NUMBERS = st.sampled_from(["0", "1", "2", "07", "7", "30"])
WORDS = st.sampled_from(["p", "q", "Zoë", "r.s", "t-1", "v1"])


@settings(max_examples=120)
@given(
    graphs(AWKWARD),
    st.sampled_from(",;\t "),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.permutations(["Source", "target", "WEIGHT"]),
    st.sampled_from(["", "\ufeff", "# a comment\n", "Title\n\n"]),
    st.booleans(),
)
def test_any_names_read_back_from_a_quoted_table(graph, delimiter, end, order, above, packed):
    text = io.StringIO()
    writer = csv.DictWriter(
        text, order, delimiter=delimiter, lineterminator=end, quoting=csv.QUOTE_NONNUMERIC
    )
    writer.writeheader()
    for (source, target), weight in graph.items():
        writer.writerow({"Source": source, "target": target, "WEIGHT": weight})
    data = (above + text.getvalue()).encode()
    assert edges(read(gzip.compress(data) if packed else data, merge_names=False)) == graph


@settings(max_examples=120)
@given(
    graphs(NUMBERS) | graphs(WORDS),
    st.sampled_from([",", ", ", ";", "\t", " "]),
    st.booleans(),
    st.booleans(),
)
def test_a_bare_table_reads_back_or_asks_for_its_columns(graph, delimiter, weighted, gaps):
    rows = [(*ends, str(weight))[: 2 + weighted] for ends, weight in graph.items()]
    text = ("\n\n" if gaps else "\n").join(map(delimiter.join, rows))
    try:
        file = read(text, merge_names=False)
    except AmbiguousFile:
        file = read(text, columns="1,2,3" if weighted else "1,2", header=False, merge_names=False)
    assert edges(file) == (graph if weighted else dict.fromkeys(graph, 1))


def write_sif(graph, file):
    file.write("".join(f"{one}\tpp\t{other}\n" for one, other in graph.edges).encode())


WRITERS = {
    "g.graphml": nx.write_graphml_xml,
    "g.gexf": nx.write_gexf,
    "g.gml": nx.write_gml,
    "g.net": nx.write_pajek,
    "g.edgelist": nx.write_edgelist,
    "g.sif": write_sif,
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=20)
@given(graph=graphs(WORDS))
def test_each_format_reads_back(name, graph):
    made, file = nx.Graph(), io.BytesIO()
    made.add_weighted_edges_from((*ends, weight) for ends, weight in graph.items())
    WRITERS[name](made, file)
    expected = dict.fromkeys(graph, 1) if name == "g.sif" else graph
    options = {"columns": "1,2,3"} if name == "g.edgelist" else {}
    assert edges(read(file.getvalue(), name, **options)) == expected


@settings(max_examples=20)
@given(graphs(st.sampled_from("123456")), st.sampled_from(["general", "symmetric"]))
def test_matrix_market_reads_back(graph, symmetry):
    made, file = nx.empty_graph("123456"), io.BytesIO()
    made.add_weighted_edges_from((*ends, weight) for ends, weight in graph.items())
    mmwrite(file, nx.to_scipy_sparse_array(made), symmetry=symmetry)
    assert edges(read(file.getvalue())) == graph


def graphml(body, keys=""):
    yed = 'xmlns:y="http://www.yworks.com/xml/graphml"'
    return f"<graphml {yed}>{keys}<graph>{body}</graph></graphml>"


def link(source, target, more=""):
    return f'<edge source="{source}" target="{target}" {more}/>'


def test_nested_graphs_are_one_and_a_group_is_a_vertex_only_with_an_edge():
    def drawn(name, label):
        shape = f"<y:ShapeNode><y:NodeLabel>{label}</y:NodeLabel></y:ShapeNode>"
        return f'<node id="{name}"><data key="d0">{shape}</data></node>'

    inner = f'<node id="n2"><graph>{drawn("n2::n0", "c")}{link("n1", "n2::n0")}</graph></node>'
    body = drawn("n0", "a") + drawn("n1", "b") + f'<node id="n3"><graph>{inner}</graph></node>'
    file = read(graphml(body + link("n0", "n1", 'directed="true"')))
    assert edges(file) == PATH and len(file.graph) == 3
    assert "n3" in read(graphml(body + link("n0", "n3"))).graph.names


def test_graphml_defaults_and_further_graphs():
    keys = '<key id="w" attr.name="weight"><default>2</default></key>'
    keys += '<key id="p" for="node" attr.name="party" attr.type="int"><default/></key>'
    body = '<node id="a"><data key="p">07</data></node><node id="b"/>' + link("b", "c")
    body += '<edge source="a" target="b"><data key="w">.5</data></edge></graph><graph>'
    file = read(graphml(body + link("x", "y"), keys), label_attribute="party", network=1)
    assert (edges(file), file.labels) == (WEIGHTED, {"a": "7"})
    assert edges(read(graphml(body + link("x", "y"), keys), network=2)) == {("x", "y"): 2}


@pytest.mark.parametrize(
    "space", ["www.gephi.org/gexf", "www.gexf.net/1.1draft", "gexf.net/1.2", "gexf.net/1.3"]
)
def test_gexf_of_any_version_with_times_and_directions(space):
    over_time = "".join(f'<attvalue for="weight" value="{w}" start="{w}"/>' for w in (2, 1))
    text = f"""<gexf xmlns="http://{space}"><graph mode="dynamic" defaultedgetype="undirected">
      <attributes class="node"><attribute id="0" title="side"><default>x</default></attribute>
      </attributes><nodes><node id="0" label="a" start="2001-01-01"/><node id="9"><nodes>
      <node id="1" label="b"/></nodes></node><node id="2" label="c"><attvalues>
      <attvalue for="0" value="y"/></attvalues></node></nodes>
      <edges>{link(0, 1, 'type="directed" weight="0.5"')}
      <edge source="1" target="2"><attvalues>{over_time}</attvalues></edge>
      </edges></graph></gexf>"""
    file = read(text, label_attribute="side")
    assert (edges(file), file.labels) == (WEIGHTED, {"a": "x", "b": "x", "c": "y"})
