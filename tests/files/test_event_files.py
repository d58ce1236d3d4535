"""Edge lists that are exports of events: with times, many columns, and rows that are no edges."""

import json
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from made_up import lots
from samples import PATH, answers, edges, labels, question, read, saved, text, warnings

import tui_olg
from tui_olg.base.errors import InputError
from tui_olg.files.questions import AmbiguousFile

PAIRS = [pair for pair in combinations(range(1, 9), 2) if sum(pair) % 5]
GRAPH = {(str(one), str(other)): 1 for one, other in PAIRS}
NAMED = [(f"n{one}", f"n{other}") for one, other in PAIRS]
NAMED_GRAPH = dict.fromkeys(NAMED, 1)


def events(header, row, pairs=PAIRS, gap=","):
    """`row` makes the cells from an event's number and its two ends."""
    return text((row(at, *pair) for at, pair in enumerate(pairs)), gap, header and f"{header}\n")


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    "time",
    [lambda at: at / 44, lambda at: 3600 * (at // 4), lambda at: 1 + at // 9, lambda at: 99 - at],
)
def test_a_third_column_in_order_may_be_times(time):
    content = events("", lambda at, *ends: (*ends, time(at)), 2 * PAIRS, " ")
    assert "times" in question(read, content).question
    assert edges(read(content, **answers(read, content)[0])) == GRAPH
    assert "weighted by 'weight'" in read(f"source target weight\n{content}").notes[0]


@pytest.mark.parametrize(
    "rows",
    [
        [(*pair, 99 - at) for at, pair in enumerate(PAIRS)],
        [(*pair, 1) for pair in PAIRS],
        [(*pair, 1 + at // 20) for at, pair in enumerate(PAIRS)],
        [(*pair, 1 + at) for at, pair in enumerate(PAIRS[:8])],
        [(at, at // 2, at / 7) for at in range(1, 30)],
    ],
    ids=["heaviest first", "constant", "nearly constant", "few", "a spanning tree"],
)
def test_weights_may_be_in_order_too(rows):
    assert sorted(edges(read(text(rows))).values()) == sorted(row[2] for row in rows)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("who,whom,start,end", lambda at, *ends: (*ends, at, at + 3)),
        ("start,end,who,whom", lambda at, *ends: (at, at + 3, *ends)),
        ("from,to,who,whom", lambda at, *ends: (1990 + at, 1995 + at, *ends)),
        ("who,whom,from,to", lambda at, *ends: (*ends, f"2020-01-{at + 1:02}", "2021-01-01")),
        ("who,whom,from_unit,to_unit", lambda at, *ends: (*ends, "xyz"[at % 3], "yzx"[at % 3])),
    ],
)
def test_an_interval_or_a_change_is_not_taken_for_the_ends(header, row):
    assert {"columns": "who,whom"} in answers(read, events(header, row))


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("block,place,from_address,to_address,fee", lambda at, *ends: (at // 3, at % 3, *ends, 2)),
        ("when,srcAccount,dstAccount,a,b", lambda at, *ends: (at, *ends, at % 2, at % 3)),
        ("SOURCE_SUB,TARGET_SUB,POST,TONE,SIZE", lambda at, *ends: (*ends, f"p{at}", 1, at % 4)),
        ("kind,nameOrig,fee,nameDest,flag", lambda at, one, other: ("x", one, at, other, 0)),
        ("src_port,src_ip,dst_port,dst_ip", lambda at, one, other: (4000 + at, one, 80, other)),
        ("source_age,target_age,source,target", lambda at, *ends: (at % 3, at % 4, *ends)),
        ("start,end,caller,callee", lambda at, *ends: (at, at + 3, *ends)),
        ("start_time,end_time,start_stop,end_stop", lambda at, *ends: (at, at + 3, *ends)),
        ("subject,size,sender,to,seen", lambda at, *ends: (f"s{at}", at, *ends, 1)),
        ("u,v,score1,score2", lambda at, *ends: (*ends, at / 7, at / 9)),
        ("from,to,a,b", lambda at, *ends: (*ends, at % 2, at % 3)),
        (",u,i,ts,label,idx", lambda at, *ends: (at, *ends, 13.0 * at, 0.0, at + 1)),
        ("u,v,list_of_features", lambda at, *ends: (*ends, 0.5, -1)),
        ("source,target,measured", lambda at, *ends: (*ends, 0.5, -1, at)),
    ],
)
def test_a_header_that_names_the_ends_needs_no_question(header, row):
    file = read(events(header, row))
    assert edges(file) == GRAPH
    assert edges(read(events(header, row), **file.options)) == GRAPH


@pytest.mark.parametrize("header", ["source,target,weight", "source,target"])
def test_a_weight_or_an_end_never_stands_for_many_columns(header):
    with pytest.raises(InputError, match="5 fields, where the header has"):
        read(events(header, lambda at, *ends: (*ends, 1, 5, 2)))


@pytest.mark.parametrize("header", ["source,target,weight", "Ego,Alter,Weight", "one,other,w"])
def test_joined_files_repeat_their_header(header):
    first, second = (
        events(header, lambda _, *ends: (*ends, 1), part) for part in (PAIRS[:9], PAIRS[9:])
    )
    file = read(f"{first}\ufeff{second}")
    assert edges(file) == GRAPH and "1 repeat of the header skipped (line 11)" in file.notes


def test_so_do_joined_labels_and_trials(olg, write):
    found, notes = labels("vertex,label\nAnn,x\nvertex,label\nBob,y\n")
    assert found == {"Ann": "x", "Bob": "y"} and "warning" not in "".join(notes)
    write("t.csv", "vertex,label\na,yes\nvertex,label\nd,no\n")
    assert len(olg("run abcd --json --trials t.csv").json["trials"]) == 2


def test_a_column_of_dates_is_an_end_only_on_request():
    content = "time,to_address,weight\n2024-03-01,a,1.5\n2024-03-02,a,2\n"
    assert answers(read, content) == [{"columns": "time,to_address,weight"}]


def test_a_first_edge_that_is_listed_again_is_no_header():
    assert edges(read("a,b\nb,c\na,b\n", repeats_as="sum")) == {("a", "b"): 2, ("b", "c"): 1}


def test_an_answer_has_a_weight_only_if_it_says_so():
    content = events("", lambda at, one, other: (one, 10 + at % 3, other, 1 + at % 4, 7), gap="\t")
    offered = [each for each in question(read, content).alternatives if "columns" in each.options]
    assert {"1,3", "1,3,4"} <= {each.options["columns"] for each in offered}
    for each in offered:
        is_weighted = set(edges(read(content, **each.options)).values()) != {1}
        assert is_weighted == ("weighted by" in each.description)


def test_two_kinds_of_vertex_with_flags_are_no_matrix():
    rows = np.array([(*pair, at % 7 == 0, 0) for at, pair in enumerate(PAIRS)], dtype=int)
    for content in (text(rows, ",", "user,item,clicked,bought\n"), saved(np.save, rows)):
        try:
            file = read(content, bipartite=True)
        except AmbiguousFile as asked:
            file = read(content, bipartite=True, **asked.alternatives[0].options)
        assert (len(file.graph), file.graph.edge_count) == (6 + 7, len(PAIRS))


def test_columns_that_share_hardly_a_name_are_not_the_ends():
    """The second and the third never loop, as ends would not, but have one number in common."""
    rows = [(at % 5 + 100, at % 29 + 1, 29 + at % 31) for at in [*range(60), 0]]
    rows = [rows[at] for at in np.argsort(lots(0, len(rows)))]
    rows[-1] = (*rows[0][:2], 70)
    assert len(read(text(rows)).graph) == 5 + 29


@pytest.mark.parametrize(
    ("pairs", "footer", "lines"),
    [
        (PAIRS, "Total,8\n", 1),
        (PAIRS, "\nExported on Monday,by Ann\n22 rows\n\n", 2),
        (NAMED, "Gesamt,22\n", 1),
        (NAMED, "Source: the club's records, 2024\n", 1),
    ],
)
def test_a_footer_is_asked_about(pairs, footer, lines):
    content = text(pairs, ",", "source,target\n") + footer
    assert answers(read, content) == [{"footer": lines}, {"footer": 0}]
    file = read(content, footer=lines)
    assert len(file.graph) == 8 and edges(read(content, **file.options)) == edges(file)
    assert len(read(content, footer=0).graph) > 8


@pytest.mark.parametrize(
    ("pairs", "last"), [(NAMED, "n1,New York"), (NAMED, "n1,7"), (PAIRS, "1,hub"), (PAIRS, "x,y")]
)
def test_a_last_edge_with_a_new_name_is_no_footer(pairs, last):
    assert read(text(pairs, ",") + last).graph.edge_count == len(PAIRS) + 1


@pytest.mark.parametrize(
    "content", ['a,b\nb,"c\nc,d\nd,e\ne,f"\nf,a\n', 'from,to,note\na,b,"x\nb,c,3"\nb,d,y\n']
)
def test_stray_quotes_that_swallow_rows_are_asked_about(content):
    assert answers(read, content) == [{"multiline": True}]
    assert read(content, multiline=True).graph.edge_count < content.count("\n") - 1
    assert answers(labels, 'vertex,label\nAnn,"x\nBob,y"\n0,x\n') == [{"multiline": True}]


def test_a_note_may_have_lines_and_commas():
    assert edges(read('from,to,note\na,b,"Hello,\nwell, yes, no"\nb,c,y\n')) == PATH


def test_a_metis_file_with_too_few_edges_is_refused():
    with pytest.raises(InputError, match="declares 5 edges, but the file has 4"):
        read("4 5\n2 4\n1 3\n2 4\n1 3\n", format="metis")


def test_none_may_be_a_missing_end_and_yet_a_class():
    content = text(NAMED, ",") + "n1,None\n"
    missing, name = answers(read, content)
    assert edges(read(content, **missing)) == NAMED_GRAPH
    assert "None" in read(content, **name).graph.names
    assert labels("Ann,None\nBob,y\n", unknown="")[0] == {"Ann": "None", "Bob": "y"}


@pytest.mark.parametrize(
    "line",
    [
        "src={} dst={}",
        'level=info msg="sent, a=b" from={} to={}',
        "2024-03-01T10:00:00Z source={} target={}",
        "src={}, dst={}",
        "u={}\tv={}",
        "{} {} colour=red",
        '{{"source": {}, "target": {}}}',
        '{{"at": null, "from": {{"id": "{}"}}, "to": {{"id": {}}}, "tags": ["a", 1]}}',
    ],
)
def test_lines_may_name_their_own_cells(line):
    content = "".join(line.format(*pair) + "\n" for pair in PAIRS)
    file = read(content)
    assert edges(file) == edges(read(content, **file.options)) == GRAPH


def test_keys_may_come_in_any_order_and_give_a_weight():
    for content in (
        "src=a dst=b weight=2\nweight=3 dst=c note=x src=b\n",
        '// exported\n{"u": "a", "v": "b", "weight": 2}\n{"v": "c", "u": "b", "weight": 3}',
        json_lines([{"src": "a", "dst": "b", "weight": 2}, {"weight": 3, "dst": "c", "src": "b"}]),
    ):
        assert edges(read(content)) == {("a", "b"): 2, ("b", "c"): 3}


@pytest.mark.parametrize(
    "content", ["C=O CC\nC=C CC\n", "id=1 id=2\nid=2 id=3\n", "ab== cd==\nab== e==\n"]
)
def test_a_name_may_hold_an_equals_sign(content):
    assert set(read(content).graph.names) == set(content.split())


@pytest.mark.parametrize("bad", ['{"source": "b", "tar', "[1, 2]", '{"source": "\\ud800"}'])
def test_a_damaged_json_line_is_named(bad):
    with pytest.raises(InputError, match="line 3: this is not one JSON object"):
        read(f'{{"source": "a", "target": "b"}}\n\n{bad}\n')


def test_json_lines_serve_as_graph_labels_features_and_log_and_are_no_recording(olg, write):
    write("g.jsonl", json_lines({"source": one, "target": other} for one, other in PATH))
    write("l.jsonl", json_lines([{"id": "a", "label": True}, {"label": False, "id": "c"}]))
    write("f.jsonl", json_lines({"id": name, "size": at / 2} for at, name in enumerate("abc")))
    rows = [
        {"type": "trial", "time": f"2024-03-0{at + 1}", "vertex": "ac"[at % 2]} for at in range(3)
    ]
    write("t.jsonl", json_lines(rows))
    files = "--labels l.jsonl --features f.jsonl --trials t.jsonl"
    trials = olg(f"run g.jsonl {files} --json --record r.jsonl").json["trials"]
    assert [trial["label"] for trial in trials] == ["true", "false", "true"]
    checked = olg("replay r.jsonl --check")
    assert checked.status == 0 and "(JSON Lines)" in checked.err and "1 feature" in checked.err
    assert olg("predict g.jsonl --labels l.jsonl --json").status == 0
    assert olg("bounds r.jsonl").refuses("an olg recording")


def test_a_quote_in_a_pajek_label_is_a_quote():
    content = '*Vertices 2\n1 "&#34;Doc&#34; Lee"\n2 "R&D &copy"\n*Edges\n1 2\n'
    assert read(content).graph.names == ('"Doc" Lee', "R&D &copy")


def in_each_format(graph):
    is_directed = graph.is_directed()
    yield "\n".join(nx.generate_graphml(graph))
    yield "\n".join(nx.generate_gexf(graph))
    yield "\n".join(nx.generate_gml(graph))
    yield "\n".join(nx.generate_pajek(graph))
    yield json.dumps(nx.node_link_data(graph, edges="links"))
    yield text(nx.to_numpy_array(graph))
    yield saved(np.save, nx.to_numpy_array(graph))
    yield text(graph.edges, top=f"# {'Directed' if is_directed else 'Undirected'} graph\n")
    yield text(graph.edges, top=f"% {'asym' if is_directed else 'sym'} unweighted\n")
    kind = "Directed" if is_directed else "Undirected"
    yield text(((*edge, kind) for edge in graph.edges), ",", "Source,Target,Type\n")


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.Graph])
def test_a_file_s_directions_are_said_to_be_ignored(kind):
    for content in in_each_format(nx.cycle_graph(5, kind)):
        file = read(content)
        assert file.graph.edge_count == 5
        assert ("edges are directed" in warnings(file)) == (kind is nx.DiGraph), content


def test_so_are_those_of_a_networkx_graph():
    with pytest.warns(UserWarning, match="edges are directed"):
        assert tui_olg.Graph.from_networkx(nx.DiGraph([(1, 2), (2, 1)])).edge_count == 1
