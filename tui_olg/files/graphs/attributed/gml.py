"""GML, through networkx."""

import re

from tui_olg.files.graphs.attributed.network import Network, network_pairs
from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.options import Reading
from tui_olg.files.source import Source

_GRAPH = re.compile(r'\A(?:"[^"]*"|#.*+|[^"#])*?\bgraph\s*\[')
_MULTIGRAPH = re.compile(r'("[^"]*")|\bmultigraph\s+[01]\b')
_BARE_EXPONENT = re.compile(r'("[^"]*")|(?<=\s)([+-]?[0-9]+)(?=[eE][+-]?[0-9]+[\s\]])')


def read_gml(source: Source, reading: Reading) -> Pairs:
    from networkx import parse_gml

    # networkx refuses a repeated edge unless the file calls itself a multigraph,
    # and reads igraph's 1e-05 as 1, since GML wants a decimal point.
    text = _MULTIGRAPH.sub(lambda match: match[1] or "", source.text(reading.encoding))
    text = _GRAPH.sub(r"\g<0> multigraph 1 ", text, count=1)
    text = _BARE_EXPONENT.sub(lambda match: match[1] or f"{match[2]}.0", text)
    return network_pairs(
        source, reading, "GML", lambda: Network.of_networkx(parse_gml(text, label="id"))
    )
