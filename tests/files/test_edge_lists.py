import gzip
import io
import sys

import pytest
from samples import (
    PATH,
    WEIGHTED,
    edges,
    read,
)

from tui_olg.base.errors import InputError
from tui_olg.files.bytes import source as source_module

NUMBERED = {("1", "2"): 1, ("2", "3"): 1}


@pytest.mark.parametrize(
    "text",
    [
        "a,b\nb,c\n",
        "a\tb\nb\tc",
        "a;b\r\nb;c\r\n",
        "a b\rb c\r",
        "  a   b\nb\tc \n",
        " a , b \n\n,\n   \nb, c\n",
        '"a","b"\n"b","c"\n',
        "\ufeffa,b\n\ufeffb,c\n",
        "a,b,\nb,c,\n",
        "# one\n% two\na b\n# three\nb c\n",
        "```\na,b\nb,c\n```\n",
        "sep=|\na|b\nb|c\n",
        "Who knows whom\n\nsource,target\na,b\nb,c\n",
        "Exported by,Kim\nDate,today\n\nsource,target\na,b\nb,c\n",
        "TO,kind,From\nb,x,a\nc,y,b\n",
        "source,target,year\na,b,1999\nb,c,2001\n",
        "source,target\na,b,\nb,c,\n",
        "# FromNodeId\tToNodeId\na\tb\nb\tc\n",
        "#node1\tnode2\tid\na\tb\t7\nb\tc\t8\n",
        "source_id,target_name,target_id\na,Bea,b\nb,Cy,c\n",
        '"","V1","V2"\n"1","a","b"\n"2","b","c"\n',
        '"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n',
        '"one" "other"\n"1" "a" "b"\n"2" "b" "c"\n',
        '"X1","X2"\n"a","b"\n"b","c"\n',
        ",0,1\n0,a,b\n1,b,c\n",
        "0,1\na,b\nb,c\n",
        "a b {}\nb c {'colour': 'light red'}\n",
        "a,b,friend\nb,c,foe\n",
    ],
)
def test_ways_to_write_a_path(text):
    assert edges(read(text)) == PATH


@pytest.mark.parametrize(
    "text",
    [
        "a b 0.5\nb c 2\n",
        "a b 5e-1 1700000000\nb c 2 1700000001\n",
        "a;b;0,5\nb;c;2\n",
        "a\tb\t0,5\nb\tc\t2\n",
        "Weight,Target,Source\n0.5,b,a\n2,c,b\n",
        "Source,Target,Type,Id,Label,Weight\na,b,Undirected,0,,0.5\nb,c,Undirected,1,,2.0\n",
        "who,whom,weight\na,b,0.5\nb,c,2\n",
        ",source,target,weight\n0,a,b,0.5\n1,b,c,2\n",
        "a b {'weight': np.float64(0.5)}\nb c {'note': 'x, y', 'weight': 2}\n",
        "a,b,{'weight': 0.5}\nb,c,{'weight': 2}\n",
        ",0,1,2\n0,a,b,0.5\n1,b,c,2\n",
        "V1,V2,V3\na,b,0.5\nb,c,2\n",
        "a b 0.25\nb a 0.5\nb c 2\nb c 1\n",
    ],
)
def test_ways_to_write_weights(text):
    assert edges(read(text)) == WEIGHTED


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a b -1\nb c x\n", {"unweighted": True}, PATH),
        ("a knows b\nb knows c\n", {"columns": "1,3"}, PATH),
        ("k,q,p\n0.5,b,a\n2,c,b\n", {"columns": "P,q,k"}, WEIGHTED),
        ("who,whom\na,b\nb,c\n", {"header": True}, PATH),
        ("from,to\na,b\nfrom,to\nb,c\n", {"header": True}, PATH),
        ("from,to\n", {"header": False}, {("from", "to"): 1}),
        (",0,1\n0,0,1\n1,1,2\n2,2,1\n", {}, {("0", "1"): 1, ("1", "2"): 1}),
        (",0,1\n0,0,1\n,0,1\n0,1,2\n", {"header": True}, {("0", "1"): 1, ("1", "2"): 1}),
        ("0,1\n0,1\n1,2\n", {"header": True}, {("0", "1"): 1, ("1", "2"): 1}),
        ("a|b\nb|c\n", {"delimiter": "|"}, PATH),
        ("a,b\nb,c\nc,NA\nNaN,a\n", {"na": "missing"}, PATH),
        ("NA,EU\n", {"na": "name"}, {("EU", "NA"): 1}),
        ("é,b\n".encode("cp1252"), {"encoding": "cp1252"}, {("b", "é"): 1}),
        ("a\tb\nb\tc\n".encode("utf-16"), {"encoding": "utf-16"}, PATH),
        (gzip.compress(b"a b\nb c\n"), {}, PATH),
        ("A title of four\n1 2\n2 3\n", {}, NUMBERED),
        ("u v time\n1 2 5\n2 3 6\n", {}, NUMBERED),
        ("Two words\n5 2 3\n2 9 4\n", {}, {("2", "5"): 3, ("2", "9"): 4}),
        ("1 2 3\n2 3 1\n3 1 2\n", {}, {("1", "2"): 3, ("2", "3"): 1, ("1", "3"): 2}),
        ("07,p\n1,2\n", {}, {("07", "p"): 1, ("1", "2"): 1}),
        ("v1 v2\nv3 v4\n", {}, {("v1", "v2"): 1, ("v3", "v4"): 1}),
        (
            "a b\nv1 v2\nv2 v3\n",
            {"header": False},
            {("a", "b"): 1, ("v1", "v2"): 1, ("v2", "v3"): 1},
        ),
        (",z,1\na,b,0.5\nb,c,2\n", {"na": "missing"}, WEIGHTED),
    ],
)
def test_options_and_close_calls(text, options, expected):
    assert edges(read(text, **options)) == expected


def test_names_are_opaque_trimmed_and_normalised():
    file = read('007,7\n7, e\u0301 \né,"Lee, Jo"\n"#tag",C#\n', merge_names=False)
    assert set(file.graph.names) == {"007", "7", "é", "Lee, Jo", "#tag", "C#"}
    assert not any("warning" in note for note in file.notes)


def test_the_summary_adds_up_and_dropped_edges_leave_their_vertices():
    file = read("from,to,weight\na,b,1\nb,a,3\nc,c,1\nd,a,0\ne,,1\n")
    assert edges(file) == {("a", "b"): 3}
    assert file.graph.names == ("a", "b", "c", "d")
    assert file.notes == [
        "graph.txt: 'from' to 'to' (commas, a header), weighted by 'weight'",
        "5 rows, 1 incomplete, 1 self-loop, 1 of zero weight, 1 merged, 1 edge on 4 vertices",
        "warning: skipped 1 row with a missing end (line 6)",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('a,"b\nc,d\ne,f"\ng,h\n', "open on line 1"),
        ("from,to,calls\na,b,4\n", "--columns from,to,calls"),
        ("Friends\nfrom,to\na,b\n", "skipped as a title: 'Friends'"),
    ],
)
def test_doubts_are_noted(text, words):
    assert words in "\n".join(read(text).notes)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", ["empty"]),
        ("# nothing\n", ["empty"]),
        ("source,target\n", ["no edges"]),
        ("a\nb\n", ["no edges", "--delimiter"]),
        ("source,weight\na,2\nb,3\n", ["no edges", "two names"]),
        ("a a\n", ["no edges"]),
        (b"\x89PNG\r\n\x1a\n\0\0", ["binary"]),
        (b"a,b\n\0\0\0", ["line 2", "binary"]),
        (b"a,b\nb,\xe9\n", ["line 2", "--encoding"]),
        (b"PK\x03\x04....", ["zip"]),
        (b"BZh91AY&SY....", ["unpack it"]),
        (gzip.compress(b"a b\n" * 99, mtime=0)[:-9], ["truncated"]),
        ("<!DOCTYPE html>\n<p>a b", ["web page"]),
        ("version https://git-lfs.github.com/spec/v1\n", ["LFS"]),
        ('{"nodes": []}', ["JSON"]),
        ("/* made */\ngraph {\n a -- b;\n}", ["DOT"]),
        ("a b 1\nb c -2\n", ["line 2", "negative", "--unweighted"]),
        ("a b 1\nb c x\n", ["line 2", "not a number", "--unweighted"]),
        ("a b NA\nb c 2\n", ["line 1", "--unweighted"]),
        ("a b 1\nb c inf\n", ["line 2", "--unweighted"]),
        ("a b 1\nb c\nc d 2\n", ["line 2", "missing"]),
        ("a\tb\t1,200\nb\tc\t3\n", ["line 1", "thousands"]),
        ("a;b;0,5\nb;c;1.200\n", ["line 2", "thousands"]),
        ("a b {'weight': open('made', 'w')}\n", ["line 1", "not a number"]),
        ("a b {}\nb c {'weight': }\n", ["line 2", "braces"]),
        ("1 2\n2 3 4\n3 4\n", ["line 2", "3 fields"]),
        ("4 3\n1 2 5\n2 3 6\n3 4 7\n", ["line 1"]),
        ('a,b\nb,"c\nc,d\n', ["line 2", "quote"]),
        ("a,b\nb,NA\n", ["line 2", "--na"]),
        ("a,b\nb,#N/A\n", ["line 2", "--na"]),
        ("1 -> 2\n3 -> 4\n", ["--columns 1,3"]),
        ("a knows b\nb knows c\n", ["--columns 1,3"]),
        ("0,a,b\n1,b,c\n", ["--columns 2,3"]),
        ("e 1 2\ne 2 3\n", ["--columns 2,3"]),
        ("(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}\n", ["brackets"]),
        ("0,0 0,1\n0,1 1,1\n", ["--delimiter"]),
        (",0,1,2\n0,0,1,3\n1,1,2,5\n2,2,3,5\n", ["--format edge-list", "--format matrix"]),
        ("start end\nend middle\n", ["--no-header"]),
        ("p,q,r,size\na,b,c,1\nd,e,f,2\n", ["--columns"]),
    ],
)
def test_bad_input_is_refused(olg, write, folder, content, words):
    assert olg("bounds", write("g.txt", content)).refuses("g.txt", *words)
    assert not (folder / "made").exists()


@pytest.mark.parametrize(
    "option",
    [
        "--columns 1",
        "--columns 1,1",
        "--columns 1,9",
        "--columns x,y",
        "--label-columns 1",
        "--delimiter many",
        "--encoding none",
        "--na perhaps",
        "--component 0",
        "--component 2",
        "--label-attribute club",
    ],
)
def test_nonsensical_options_are_refused(olg, write, option):
    assert olg(f"bounds {option}", write("g.txt", "a b\nb c\n")).refuses(option.split()[0])


def test_a_folder_and_a_false_gzip_are_refused(olg, write, folder):
    (folder / "data").mkdir()
    assert olg("bounds data").refuses("folder")
    assert olg("bounds", write("g.gz", "a b\n")).refuses("not a gzip")


def test_a_line_past_the_limit_is_refused():
    with pytest.raises(InputError, match=r"line 2: .* limit of 1,048,576"):
        read("a b\nb " + "c" * 2**20)


def test_unpacking_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(source_module, "LARGEST_FILE", 2**20)
    with pytest.raises(InputError, match="limit of 1 MiB unpacked"):
        read(gzip.compress(b"a b\n" * 2**19))


def test_many_comment_marks_do_not_stall_the_choice_of_format():
    assert edges(read("% % % \n" * 60 + "a b\nb c\n")) == PATH


def test_standard_input_may_be_packed(olg, monkeypatch):
    piped = io.TextIOWrapper(io.BytesIO(gzip.compress(b"a b\nb c\n")))
    monkeypatch.setattr(sys, "stdin", piped)
    result = olg("bounds - --json")
    assert (result.json["vertices"], result.json["edges"], result.json["diameter"]) == (3, 2, 2)
    assert "standard input: column 1 to column 2" in result.err


@pytest.mark.parametrize(
    ("options", "vertices"), [("", 4), ("--component 2", 3), ("--component all --ridge 1", 9)]
)
def test_components_are_chosen_by_rank(olg, write, options, vertices):
    graph = write("g.txt", "x y\np q\nq r\na b\nb c\nc d\n")
    bounds = olg(f"bounds --json {options}", graph).json
    assert (bounds["vertices"], bounds["components"]) == (vertices, 3)
