import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from tui_olg import Graph, InputError

TRIPLES = [(10, 2, 0.5), (2, 7, 2.0)]


class Frame(dict):
    """As much of a DataFrame as pandas and polars share."""

    @property
    def columns(self):
        return list(self)


@pytest.mark.parametrize(
    "rows",
    [
        TRIPLES,
        iter(TRIPLES),
        np.array(TRIPLES),
        list(np.array(TRIPLES)),
        [(10, 2, {"weight": 0.5}), (7, 2), (2, 7, 2), (7, 7)],
        Frame(a=[10, 2], b=[2, 7], weights=[0.5, 2]),
        Frame({0: [10, 2], 1: [2, 7], 2: [0.5, 2]}),
        Frame(edge_weight=[0.5, 2], target=[2, 7], source=[10, 2]),
        Frame(weight=[0.5, 2], a=[10, 2], b=[2, 7]),
        Frame(Weight=[0.5, 2], year=[1, 2], Target=[2, 7], Source=[10, 2]),
    ],
)
def test_rows_of_any_kind_keep_their_integer_ids(rows):
    graph, expected = Graph.from_edges(rows), nx.Graph()
    expected.add_weighted_edges_from(TRIPLES)
    assert graph.fingerprint == Graph.from_networkx(expected).fingerprint
    assert [(type(vertex), vertex) for vertex in graph.vertices] == [(int, 2), (int, 7), (int, 10)]


def test_a_large_id_beside_a_weight_keeps_every_digit():
    frame = Frame(a=np.array([2**60 + 1]), b=np.array([2**60]), w=np.array([0.5]))
    assert Graph.from_edges(frame).vertices == (2**60, 2**60 + 1)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([], "no edges"),
        (["ab", "bc"], "not 'ab'"),
        ([(1, 2, "heavy")], "not a number"),
        ([(1, 2, -1)], "weight -1"),
        ([(1, None)], "lacks one of its ends"),
        (np.array([[1, np.nan]]), "lacks one of its ends"),
        (np.zeros((2, 9)), "transpose"),
        (sparse.eye_array(3), "from_sparse"),
        ([(1, "1")], "both written"),
        (Frame(a=[1], b=[2], c=[3], d=[4]), "choose those columns"),
    ],
)
def test_bad_rows_are_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        Graph.from_edges(rows)


@pytest.mark.parametrize("ends", [("source", "target"), ("a", "b"), ("v", "w")])
@pytest.mark.parametrize("third", ["year", "season", "rating_code"])
def test_a_third_column_is_a_weight_only_if_it_is_called_one(ends, third):
    with pytest.raises(InputError, match=f"'{third}' may not be a weight"):
        Graph.from_edges(Frame(zip([*ends, third], [[1], [2], [3]], strict=True)))
