"""The table of graph formats."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Description
from tui_olg.files.graphs.formats import lists, matrices, numbered
from tui_olg.files.graphs.formats.markup import read_network
from tui_olg.files.graphs.formats.pairs import Pairs


@dataclass(frozen=True)
class Format:
    """A file is known by its `start`, or else by a suffix, or else by its shape."""

    read: Callable[[Source, Description], Pairs]
    suffixes: tuple[str, ...] = ()
    start: bytes | None = None
    may_be_bipartite: bool = False

    def starts(self, data: bytes) -> bool:
        return bool(self.start and re.search(self.start, data, re.IGNORECASE | re.DOTALL))


FORMATS = {
    "edge-list": Format(lists.read_edge_list, may_be_bipartite=True),
    "graphml": Format(read_network, (".graphml",), rb"\A\s*(<.*)?<graphml\b"),
    "gexf": Format(read_network, (".gexf",), rb"\A\s*(<.*)?<gexf\b"),
    "matrix-market": Format(matrices.read_matrix_market, (".mtx",), rb"\A\s*%+MatrixMarket", True),
    "pajek": Format(
        numbered.read_pajek, (".net", ".paj"), rb"\A\s*([%#][^\n]*+\s*+)*+\*(vertices|network)\b"
    ),
    "gml": Format(read_network, (".gml",), rb"(\A|\n)[ \t]*graph\s*\[\s"),
    "sif": Format(lists.read_sif, (".sif",)),
    "json": Format(read_network, (".cyjs",), rb'\A\s*((```|//)[^\n]*\s*)?(\{\s*"|\[\s*[\[{])'),
    "numpy": Format(matrices.read_array, may_be_bipartite=True),
    "adjacency-list": Format(lists.read_adjacency_list, (".adjlist",), rb"\A#[^\n]*\n# GMT ", True),
    "dimacs": Format(numbered.read_dimacs),
    "metis": Format(numbered.read_metis),
    "matrix": Format(matrices.read_matrix, may_be_bipartite=True),
    "edge-index": Format(lists.read_edge_index, may_be_bipartite=True),
}
# Those that are rows and columns, which an array may hold as well as text.
ARRAY_FORMATS = ("edge-list", "edge-index", "matrix", "adjacency-list")


def read_pairs(source: Source, description: Description) -> Pairs:
    """`source` is a workbook's sheet, not the workbook."""
    read = FORMATS["numpy" if description.is_array else description.format].read
    return source.once(description, lambda: read(source, description))
