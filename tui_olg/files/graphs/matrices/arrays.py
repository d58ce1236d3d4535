"""A numpy array or a scipy matrix. Its shape tells its layout, unless --format does."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from tui_olg.base.messages import Note
from tui_olg.files.advice import AS_BIPARTITE, Misreading, Way
from tui_olg.files.graphs.adjacency_list import pairs_of_lists
from tui_olg.files.graphs.edge_list.links import MOST_ROWS
from tui_olg.files.graphs.edge_list.reader import read_edge_list
from tui_olg.files.graphs.matrices.edge_index import pairs_of_ends
from tui_olg.files.graphs.matrices.entries import matrix_pairs
from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.numpy_files import load_array
from tui_olg.files.options import Reading, split_list
from tui_olg.files.source import Source

USUAL_NAMES = ("edge_index", "edges", "edge_list", "adj", "adj_matrix", "adjacency", "A")
LAYOUTS = {
    "edge-list": "if each row is an edge",
    "edge-index": "if each column is an edge",
    "matrix": "if it is an adjacency matrix",
    "adjacency-list": "if each row lists a vertex's neighbours",
}


def read_numpy(source: Source, reading: Reading) -> Pairs:
    array = load_array(source, USUAL_NAMES)
    if {"edge_index.npy", "edge_weight.npy"} <= set(source.members):  # PyTorch Geometric's names
        weights = load_array(source, ["edge_weight"]).reshape(1, -1)
        if array.shape != (2, weights.size):
            raise source.error("its edge_weight needs one number for each column of edge_index")
        array = np.vstack([array, weights])
    return array_pairs(source, array, reading)


def array_pairs(source: Source, array: Any, reading: Reading) -> Pairs:
    if array.ndim != 2 or 0 in array.shape:
        raise source.error(f"an array of shape {array.shape} is neither edges nor a matrix")
    layout = reading.format if reading.format in LAYOUTS else _layout(source, array, reading)
    if layout == "matrix" or sparse.issparse(array):
        pairs = _matrix(source, array, reading)
    elif layout == "adjacency-list":
        pairs = pairs_of_lists(source, _names(source, array), reading)
    else:
        parts = _chosen(source, array.T if layout == "edge-list" else array, reading)
        cells = [*_names(source, parts[:2]), *parts[2:].tolist()]
        pairs = pairs_of_ends(source, cells, f"an array of shape {array.shape}", reading)
        if len(parts) == 3 and not (reading.columns or reading.format):
            pairs.notes.extend(_doubts(source, parts, reading))
    return replace(pairs, resolved={**pairs.resolved, "format": layout})


def _doubts(source: Source, parts: Any, reading: Reading) -> list[Note]:
    """Three numbers may be other than two ends and a weight, so they are checked as text is."""
    if parts.dtype.kind == "U" or (parts[2] != np.round(parts[2])).any() or parts.min() < 0:
        return []
    rows = _names(source, parts.T[:MOST_ROWS])
    text = Source(source.name, "".join(f"{' '.join(row)}\n" for row in rows).encode())
    return read_edge_list(text, Reading(header=False, bipartite=reading.bipartite)).notes


def _layout(source: Source, array: Any, reading: Reading) -> str:
    height, width = array.shape
    if sparse.issparse(array) or height == width > 3 or array.dtype.kind == "b":
        return "matrix"
    if reading.columns or (width in (2, 3) and height not in (2, 3)) or (height, width) == (3, 2):
        return "edge-list"
    if height in (2, 3) and width > 3:
        return "edge-index"
    if reading.bipartite or (height == width and (array == array.T).all()):
        return "matrix"
    ways = [Way({"format": name}, when) for name, when in LAYOUTS.items()]
    if min(height, width) > 3:
        are_ids = array.dtype.kind in "iuU" and len(np.unique(array)) > height / 2
        ways = ways[-1:] if are_ids else [AS_BIPARTITE] if (array == 0).mean() > 0.3 else []
    raise Misreading(
        source.error(f"an array of shape {array.shape} is not plainly edges or a matrix"),
        ways[:3],
        "for a table of features, use `olg make knn`",
    )


def _matrix(source: Source, array: Any, reading: Reading) -> Pairs:
    if array.dtype.kind == "U":
        raise source.error("a matrix holds numbers, and this array holds text")
    entries = sparse.coo_array(array.astype(float))
    entries.sum_duplicates()
    entries.eliminate_zeros()
    return matrix_pairs(source, entries, "a matrix, its rows numbered from 0", reading)


def _chosen(source: Source, parts: Any, reading: Reading) -> Any:
    """The sources, the targets and any weights, a row each."""
    if reading.columns:
        numbers = [str(at + 1) for at in range(len(parts))]
        if not set(wanted := split_list(reading.columns)) <= set(numbers):
            raise source.error(f"--columns: this array's are numbered 1 to {len(parts):,}")
        return parts[list(map(numbers.index, wanted))]
    if len(parts) not in (2, 3):
        raise source.error(f"an edge is two or three numbers, not {len(parts):,}; see --columns")
    return parts


def _names(source: Source, ids: Any) -> list[list[str]]:
    if ids.dtype.kind == "f":
        if not ((np.abs(ids) < np.float64(2**53)) & (ids == np.round(ids))).all():
            raise source.error(
                "the array has fractions or gaps where vertices should be; "
                "for a table of features, use `olg make knn`"
            )
        ids = ids.astype(np.int64)
    return [list(map(str, row)) for row in ids.tolist()]
