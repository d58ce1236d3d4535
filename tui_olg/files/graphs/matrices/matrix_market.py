"""Matrix Market adjacency matrices, through scipy. Vertices are named by row, from 1."""

import io
import re
from dataclasses import replace

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.files.graphs.matrices.entries import matrix_pairs
from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.options import Reading
from tui_olg.files.source import Source

_ODD_VALUE = re.compile(r"%.*|([^0-9eE+\-.\s])")


def read_matrix_market(source: Source, reading: Reading) -> Pairs:
    from scipy import sparse
    from scipy.io import mminfo, mmread

    data = _for_scipy(source, source.lines_text(reading.encoding))
    try:
        _, _, count, _, field, symmetry = mminfo(io.BytesIO(data))
        if field == "complex":
            raise source.error("a complex matrix is no adjacency matrix")
        if count > 2 * len(data):
            raise source.error(f"it declares {count:,} entries, and is too short for them")
        entries = sparse.coo_array(mmread(io.BytesIO(data), spmatrix=False))
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise source.error(f"not readable as Matrix Market: {error}") from None

    if symmetry != "general" and not reading.bipartite:
        # scipy mirrors a symmetric matrix, whose file lists each edge once.
        lower = entries.row >= entries.col
        listed = entries.data[lower], (entries.row[lower], entries.col[lower])
        entries = sparse.coo_array(listed, entries.shape)
    if field == "pattern":
        reading = replace(reading, unweighted=True)
    return matrix_pairs(source, entries, "Matrix Market", reading, first=1)


def _for_scipy(source: Source, text: str) -> bytes:
    """scipy stops reading a value at the first character that it does not expect, silently."""
    banner, _, body = text.lstrip().partition("\n")
    if not banner.lstrip("%").lower().startswith("matrixmarket"):
        raise source.error(
            "no %%MatrixMarket banner; if this is a plain edge list, add --format edge-list", 1
        )
    for odd in _ODD_VALUE.finditer(body):
        if odd[1]:
            line = text.count("\n", 0, len(text) - len(body) + odd.start()) + 1
            raise source.error(f"{quoted(odd[1])} has no place in a Matrix Market number", line)
    if "+" in body:  # which scipy takes only in an exponent
        body = re.sub(r"(?<=\s)\+(?=[0-9.])", "", body)
    # Network Repository writes the banner with a single %. Reals hold any integers.
    words = ["real" if word == "integer" else word for word in banner.lower().split()[1:]]
    return f"%%MatrixMarket {' '.join(words)}\n{body.rstrip()}\n".encode()
