"""Files that olg does not read: what each is, and how to get one that it does."""

import re
from collections.abc import Mapping, Sequence

_NOT_DATA = {
    rb"version https://git-lfs": "a Git LFS pointer, not the data; fetch it with `git lfs pull`",
    rb"(?i)<!doctype html|<html": "a web page, not the data; download the raw file",
    rb"(?s).{257}ustar[\x00 ]{1,2}[0\x00]": "a binary tar archive; unpack it",
}
_PYTHON_TO_TEXT = "load it in Python, and write its edges with numpy.save or networkx.write_graphml"
_BINARY = {
    rb"MATLAB \d": "a MATLAB file; save its matrix as CSV with writematrix, or in Python read it "
    "with scipy.io.loadmat and write the matrix with scipy.io.mmwrite",
    rb"\xd0\xcf\x11\xe0": "an old or encrypted binary workbook; save it as .xlsx or CSV",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!": "a zstd, 7z or RAR archive; unpack it",
    rb"\x80[\x02-\x05]": f"a Python pickle, which olg never loads; {_PYTHON_TO_TEXT}",
    rb"RD[XAB]\d\n|X\n\0\0\0": "R data; load it in R, and write it with write.csv or write_graph",
    rb"\x89HDF": "an HDF5 file; read it with h5py, and write the array with numpy.save",
    rb"PAR1|ARROW1|FEA1": "a Parquet or Arrow table; read it with pandas, and write it with to_csv",
    rb"SQLite format": "an SQLite database; export the table with `sqlite3 -csv -header`",
    rb"\xe2\x9b\xbe gt": "graph-tool's binary format; save it as .graphml",
    rb"\x93NUMPY": "a numpy array, where a table is needed; write it as CSV with numpy.savetxt",
    rb"%PDF|\x89PNG|\xff\xd8\xff|GIF8": "a binary picture or PDF, not a table",
}
_ZIPPED = {
    r"\.pkl$": f"a PyTorch file, which olg never loads; {_PYTHON_TO_TEXT}",
    r"\.npy$": "a numpy archive, where a table is needed; write it as CSV with numpy.savetxt",
    r"^xl/workbook\.xml$": "a workbook, where text is needed; save the sheet as CSV",
    r"": "an office document other than .xlsx; save its table as .xlsx or CSV",
}
# These are text, and some could pass for edge lists.
_IGRAPH = "read it with igraph, and write it as GraphML"
_DOT = "DOT; convert it with Graphviz's gv2gml"
_GEPHI = "open it in Gephi, and export it as GraphML"
_HYPERGRAPH = "a hypergraph; olg reads only edges with two ends, so list those as pairs"
_GRAPHS = {
    rb"(c[^\n]*+\s*)*+p (hs|htd|fhtd) \d": _HYPERGRAPH,
    rb"(?s)(/\*.*?\*/\s*|//[^\n]*+\s*)?(strict\s+)?(di)?graph\b[^\n,;\t{]*\s*\{(?!['}])": _DOT,
    rb"(?is)(<\?xml.*)?<graph\b.*xgmml": "XGMML; export it from Cytoscape as GraphML",
    rb"<\?xml": "XML of a kind other than GraphML or GEXF; export it as one of those",
    rb"(?i)dl[\s,]+n\s*=": f"UCINET's DL; {_GEPHI}",
    rb"(?i)nodedef>": f"GDF; {_GEPHI}",
    rb"(?i)\*(node|tie) (data|properties)": f"NetDraw's VNA; {_GEPHI}",
    rb"\(tlp ": f"Tulip's TLP; {_GEPHI}",
    rb"(#[^\n]*+\s*)*+LEDA\.GRAPH": "LEDA; convert it with networkx's read_leda and write_graphml",
    rb">>(graph|sparse)6<<": "graph6; convert it with networkx's read_graph6 and write_graphml",
    rb"(?s)[^\n]*+\n +\d+( +\d+){3,4} *\n[RPIrpi][SUsu][Aa] ": "Harwell-Boeing; "
    "convert it with scipy.io's hb_read and mmwrite",
    rb"(?i)(%[^\n]*+\s*)*+@relation\s": "Weka's ARFF; save it from Weka as CSV",
    rb'\{\s*"type": ?"recording"': "an olg recording; open it with `olg replay`",
}
_GRAPH_SUFFIXES = {
    ".dot": _DOT,
    ".gv": _DOT,
    ".lgl": f"LGL; {_IGRAPH}",
    ".gw": "LEDA; convert it with networkx's read_leda and write_graphml",
    ".g6": "graph6; convert it with networkx's read_graph6 and write_graphml",
    ".tgf": "TGF; open it in yEd, and save it as GraphML",
    ".clu": "a Pajek partition; give it as the labels, with its .net file as the graph",
    ".hgr": _HYPERGRAPH,
}


def not_data(data: bytes) -> str | None:
    """What a download turned out to be."""
    return _first_match(_NOT_DATA, data[:300].lstrip())


def binary_kind(data: bytes, members: Sequence[str]) -> str | None:
    """What a file is that failed to be text."""
    for mark, kind in _ZIPPED.items():
        if any(re.search(mark, member) for member in members):
            return kind
    return _first_match(_BINARY, data[:20])


def unread_graph_kind(start: bytes, suffix: str) -> str | None:
    return _first_match(_GRAPHS, start[:2000].lstrip()) or _GRAPH_SUFFIXES.get(suffix)


def _first_match(kinds: Mapping[bytes, str], start: bytes) -> str | None:
    return next((kind for mark, kind in kinds.items() if re.match(mark, start)), None)
