"""The table of graph formats, and which of them a file is in."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from tui_olg.base.errors import InputError
from tui_olg.base.text import quoted
from tui_olg.files.graphs.adjacency_list import read_adjacency_list
from tui_olg.files.graphs.attributed.gexf import read_gexf
from tui_olg.files.graphs.attributed.gml import read_gml
from tui_olg.files.graphs.attributed.graphml import read_graphml
from tui_olg.files.graphs.attributed.node_link import read_json
from tui_olg.files.graphs.dimacs import guess_dimacs, read_dimacs
from tui_olg.files.graphs.edge_list.reader import read_edge_list
from tui_olg.files.graphs.matrices.arrays import LAYOUTS, read_numpy
from tui_olg.files.graphs.matrices.edge_index import guess_edge_index, read_edge_index
from tui_olg.files.graphs.matrices.matrix_market import read_matrix_market
from tui_olg.files.graphs.matrices.text_matrix import guess_matrix, read_matrix
from tui_olg.files.graphs.metis import guess_metis, read_metis
from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.graphs.pajek import read_pajek
from tui_olg.files.graphs.sif import read_sif
from tui_olg.files.numpy_files import is_numpy
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import heading_key
from tui_olg.files.unread_formats import unread_graph_kind


@dataclass(frozen=True)
class Format:
    """A file is known by its `start`, or else by a suffix, or else by its shape.

    `guess` reads a file whose shape leaves no doubt, and gives None for any other. `takes` names
    the options that only some formats use, and `since` the edition that first knew the format.
    """

    read: Callable[[Source, Reading], Pairs]
    suffixes: tuple[str, ...] = ()
    start: bytes | None = None
    guess: Callable[[Source, Reading], Pairs | None] | None = None
    takes: tuple[str, ...] = ()
    since: int = 2


ATTRIBUTES, SIDES = ("label_attribute",), ("bipartite",)
FORMATS = {
    "edge-list": Format(read_edge_list, takes=("columns", *SIDES), since=1),
    "graphml": Format(read_graphml, (".graphml",), rb"\A\s*(<.*)?<graphml\b", None, ATTRIBUTES, 1),
    "gexf": Format(read_gexf, (".gexf",), rb"\A\s*(<.*)?<gexf\b", None, ATTRIBUTES, 1),
    "matrix-market": Format(read_matrix_market, (".mtx",), rb"\A\s*%+MatrixMarket", None, SIDES, 1),
    "pajek": Format(
        read_pajek, (".net", ".paj"), rb"\A\s*([%#][^\n]*+\s*+)*+\*(vertices|network)\b", since=1
    ),
    "gml": Format(read_gml, (".gml",), rb"(\A|\n)[ \t]*graph\s*\[\s", None, ATTRIBUTES, 1),
    "sif": Format(read_sif, (".sif",), since=1),
    "json": Format(read_json, (".cyjs",), rb'\A\s*(\{\s*"|\[\s*[\[{])', takes=ATTRIBUTES),
    "numpy": Format(read_numpy, takes=("columns", *SIDES)),
    "adjacency-list": Format(
        read_adjacency_list, (".adjlist",), rb"\A#[^\n]*\n# GMT ", takes=SIDES
    ),
    "dimacs": Format(read_dimacs, guess=guess_dimacs),
    "metis": Format(read_metis, guess=guess_metis),
    "matrix": Format(read_matrix, guess=guess_matrix, takes=SIDES),
    "edge-index": Format(read_edge_index, guess=guess_edge_index, takes=SIDES),
}
OTHER_NAMES = {"adjacencymatrix": "matrix", "nodelink": "json", "npy": "numpy", "npz": "numpy"}
OTHER_NAMES |= dict.fromkeys(("csv", "tsv", "edges"), "edge-list")


def read_pairs(source: Source, reading: Reading) -> Pairs:
    if reading.format is not None:
        reading = replace(reading, format=_named(reading.format))
    if is_numpy(source):  # whose layout --format may name
        name = "numpy"
    elif reading.format in LAYOUTS and _starts_as(FORMATS["json"], source.data[:100]):
        name = "json"
    else:
        name = reading.format or _declared(source, reading) or ""
    pairs = None
    if not name:
        name, pairs = _by_shape(source, reading)
    for option in ("columns", "label_attribute", "bipartite"):
        if getattr(reading, option) and option not in FORMATS[name].takes:
            raise source.error(_misplaced(option, name))
    pairs = pairs or FORMATS[name].read(source, reading)
    return replace(pairs, resolved={"format": name, **pairs.resolved})


def _named(given: str) -> str:
    names = {suffix[1:]: name for name, kind in FORMATS.items() for suffix in kind.suffixes}
    names |= OTHER_NAMES | {heading_key(name): name for name in FORMATS}
    if heading_key(given) not in names:
        choices = ", ".join(FORMATS)
        raise InputError(f"--format: there is no format {quoted(given)}; choose from {choices}")
    return names[heading_key(given)]


def _declared(source: Source, reading: Reading) -> str | None:
    """What a file starts with says more than its name does, and standard input has no name."""
    start = source.data[:2000].removeprefix(codecs.BOM_UTF8)
    known = {name: kind for name, kind in FORMATS.items() if kind.since <= reading.edition}
    by_start = (name for name, kind in known.items() if _starts_as(kind, start))
    by_suffix = (name for name, kind in known.items() if source.suffix in kind.suffixes)
    name = next(by_start, None)
    is_xml = name in ("graphml", "gexf") or source.suffix in (".graphml", ".gexf")
    if reading.edition > 1 and not is_xml and (unread := unread_graph_kind(start, source.suffix)):
        raise source.error(f"this looks like {unread}")
    if not name and source.suffix == ".net" and b"*" not in source.data:
        return None  # with no headings, it is not Pajek's
    return name or next(by_suffix, None)


def _starts_as(kind: Format, start: bytes) -> bool:
    return bool(kind.start and re.search(kind.start, start, re.IGNORECASE | re.DOTALL))


def _by_shape(source: Source, reading: Reading) -> tuple[str, Pairs | None]:
    """--columns says that the file is an edge list, as is any that nothing else claims."""
    for name, kind in FORMATS.items():
        may_guess = kind.since <= reading.edition and not reading.columns
        if kind.guess and may_guess and (pairs := kind.guess(source, reading)):
            return name, pairs
    return "edge-list", None


def _misplaced(option: str, name: str) -> str:
    if option == "columns":
        return "--columns is for edge lists, and this file is not one"
    if option == "label_attribute":
        return "--label-attribute is for GraphML, GML, GEXF and JSON; use --labels FILE"
    return f"--bipartite is for tables and matrices; a {name} file keeps its vertices apart itself"
