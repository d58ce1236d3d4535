import io

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from tui_olg import Graph, InputError
from tui_olg.files.bytes.source import Source
from tui_olg.files.reading_options import Reading
from tui_olg.files.vertices.features import read_features

VALUES = [[1.5, 0], [2, 1], [-3, 1]]


def read(content, vertices="abc"):
    if not isinstance(content, str):
        saved = io.BytesIO()
        (sparse.save_npz if sparse.issparse(content) else np.save)(saved, content)
    data = content.encode() if isinstance(content, str) else saved.getvalue()
    source = Source.unpack("features", io.BytesIO(data))
    file = read_features(source, Reading(), Graph.from_networkx(nx.path_graph(vertices)))
    matrix, notes = file.matrix, file.notes
    return (matrix.toarray() if sparse.issparse(matrix) else matrix).tolist(), " ".join(notes)


@pytest.mark.parametrize(
    "text",
    [
        "vertex,p,q\nc,-3,1\na,1.5,0\nb,2,1\n",
        "a 1.5 0\nb 2 1\nc -3 1\nstranger 9 9\n",
        "id;p;q\r\na;1,5;FALSE\r\nb;2;TRUE\r\nc;-3;TRUE\r\n",
        ",0,1\na,1.5,0\nb,2,1\nc,-3,1\n",
        ",node,x,y\n0,a,1.5,0\n1,b,2,1\n2,c,-3,1\n",
        "p,q,name,title\n1.5,0,a,One\n2,1,b,Two\n-3,1,c,Three\n-3,1,c,Three\n",
    ],
)
def test_tables_as_people_save_them(text):
    assert read(text)[0] == VALUES


def test_a_column_of_classes_is_no_feature():
    matrix, notes = read("vertex,p,label,q\na,1.5,0,0\nb,2,1,1\nc,-3,1,1\n")
    assert matrix == VALUES
    assert "not used as features: 'label'" in notes


def test_gaps_get_the_median_with_a_warning():
    matrix, notes = read("vertex,p,q\na,1,NA\nb,,4\nc,5,6\n", "abcd")
    assert matrix == [[1, 5], [3, 4], [5, 6], [3, 5]]
    assert "2 missing values" in notes
    assert "no features for 1 vertex" in notes


@pytest.mark.parametrize("form", [np.array, sparse.csc_array])
@pytest.mark.parametrize(
    ("vertices", "rows"),
    [([0, 1, 2], [0, 1, 2]), ([10, 2, 1], [0, 1, 2]), ([0, 2], [0, 2]), ([1, 3], [0, 2])],
)
def test_an_array_s_rows_go_by_number(form, vertices, rows):
    assert read(form(VALUES), vertices)[0] == [VALUES[row] for row in rows]


@pytest.mark.parametrize(
    ("content", "vertices", "cause"),
    [
        ("vertex,p\na,1\nb,2\nc,x3\n", "abc", "line 4.*'x3' is not a usable number"),
        ("vertex,p\na,1\nb,inf\n", "abc", "'inf' is not a usable number"),
        ("vertex;p;q\na;1,5;7\nb;2;1.200\n", "abc", "line 3.*'1.200' is ambiguous"),
        ("vertex,p\n", "abc", "only a header"),
        ("vertex,p\na,1\na,2\n", "abc", "'a' has two rows"),
        ("vertex,p\nx,1\ny,2\n", "abc", "none of its vertices is in the graph"),
        ("vertex,p\na,red\nb,blue\n", "abc", "no features"),
        (np.array(VALUES), "abc", "use a table with a vertex column"),
        (np.array(VALUES), range(5), "3 rows, and the graph 5 vertices"),
        (np.zeros((3, 2, 2)), range(3), "shape"),
        (np.array([1, np.inf, 2]), range(3), "row 1.*infinite"),
        (np.array(["a", "b", "c"]), range(3), "real numbers"),
        (np.array([{}, {}, {}]), range(3), "pickled"),
    ],
)
def test_a_refusal_names_the_cause(content, vertices, cause):
    with pytest.raises(InputError, match=cause):
        read(content, vertices)
