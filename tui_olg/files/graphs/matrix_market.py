"""Matrix Market adjacency matrices, through scipy. Vertices are named by row, from 1."""

import io
import re

from tui_olg.base.errors import InputError
from tui_olg.base.memory import require_memory
from tui_olg.base.text import quoted
from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.reading import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.numbers import parse_weights

_ODD_VALUE = re.compile(r"%.*|([^0-9eE+\-.\s])")


def read_matrix_market(source: Source, reading: Reading) -> Pairs:
    from scipy import sparse
    from scipy.io import mminfo, mmread

    data = _for_scipy(source, source.lines_text(reading.encoding))
    try:
        rows, columns, entries, _, field, symmetry = mminfo(io.BytesIO(data))
        if rows != columns or field == "complex":
            raise source.error(f"a {rows:,} × {columns:,} {field} matrix is no adjacency matrix")
        require_memory(
            400.0 * rows + 100.0 * entries, f"reading {source.name}", "check its size line"
        )
        matrix = sparse.coo_array(mmread(io.BytesIO(data), spmatrix=False))
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise source.error(f"not readable as Matrix Market: {error}") from None

    # scipy mirrors a symmetric matrix, whose file lists each edge once.
    listed = slice(None) if symmetry == "general" else matrix.row >= matrix.col
    sources, targets = matrix.row[listed], matrix.col[listed]
    weights = None
    if field != "pattern" and not reading.unweighted:
        weights = parse_weights(
            matrix.data[listed].tolist(),
            lambda cause, at: source.error(
                f"at row {sources[at] + 1}, column {targets[at] + 1}, {cause}"
            ),
        )
    layout = f"Matrix Market, {'unweighted' if weights is None else 'weighted'}"
    return Pairs([str(row + 1) for row in range(rows)], sources, targets, weights, layout)


def _for_scipy(source: Source, text: str) -> bytes:
    """scipy stops reading a value at the first character that it does not expect, silently."""
    banner, _, body = text.lstrip().partition("\n")
    if not banner.lstrip("%").lower().startswith("matrixmarket"):
        raise source.error(
            "no %%MatrixMarket banner; if this is a plain edge list, rename it to .txt", 1
        )
    for odd in _ODD_VALUE.finditer(body):
        if odd[1]:
            line = text.count("\n", 0, len(text) - len(body) + odd.start()) + 1
            raise source.error(f"{quoted(odd[1])} has no place in a Matrix Market number", line)
    # Network Repository writes the banner with a single %. Reals hold any integers.
    words = ["real" if word == "integer" else word for word in banner.lower().split()[1:]]
    return f"%%MatrixMarket {' '.join(words)}\n{body.rstrip()}\n".encode()
