"""METIS and Chaco graphs: `n m [fmt [ncon]]`, then a line of neighbours for each vertex from 1.

The digits of fmt say whether a line starts with a size, then with ncon weights of the vertex, and
whether a weight follows each neighbour.
"""

import re
from dataclasses import replace

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.messages import warning
from tui_olg.base.text import counted, quoted, vertex_count
from tui_olg.files.graphs.pairs import Pairs, is_mirrored, numbered, once_each, weighting
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.numbers import parse_weights

_HEADER = re.compile(
    r"\s*(?:[%#].*+\s*+)*+(?P<n>[0-9]{1,9})[ \t]+(?P<m>[0-9]{1,12})"
    r"(?:[ \t]+(?P<fmt>[01]{1,3})(?:[ \t]+(?P<ncon>[0-9]{1,4}))?)?[ \t]*\n"
)


def guess_metis(source: Source, reading: Reading) -> Pairs | None:
    """With a line for each vertex and every edge listed from both ends, it can be nothing else."""
    text = source.lines_text(reading.encoding, long_lines=True)
    if not (header := _HEADER.match(text)):
        return None
    if source.suffix in (".graph", ".metis"):
        first_rows = text[header.end() :][:20_000].split("\n")[:-1]
        if len({len(row.split()) for row in first_rows if row[:1].isdigit()}) > 2:
            return read_metis(source, reading)
    lines = text.count("\n", header.end(), len(text.rstrip())) - text.count("\n%", header.end() - 1)
    if not 0.7 * int(header["n"]) - 1 <= lines < int(header["n"]):
        return None
    try:
        pairs = _as_listed(source, text, header, reading)
    except InputError:
        return None
    is_simple = len(pairs.sources) > 0 and bool((pairs.sources != pairs.targets).all())
    if is_simple and is_mirrored(replace(pairs, weights=None)):
        return _checked(pairs, header, reading)
    return None


def read_metis(source: Source, reading: Reading) -> Pairs:
    text = source.lines_text(reading.encoding, long_lines=True)
    if not (header := _HEADER.match(text)):
        raise source.error("a METIS file starts with its numbers of vertices and edges")
    return _checked(_as_listed(source, text, header, reading), header, reading)


def _as_listed(source: Source, text: str, header: re.Match[str], reading: Reading) -> Pairs:
    count = int(header["n"])
    has_size, has_vertex_weights, has_weights = map(int, (header["fmt"] or "").zfill(3))
    skipped = has_size + has_vertex_weights * max(1, int(header["ncon"] or 1))
    body = enumerate(text[header.end() :].rstrip().split("\n"), header[0].count("\n") + 1)
    rows = [(number, line) for number, line in body if not line.startswith(("%", "#"))]

    degrees, neighbours, cells = [], [], []
    for number, line in rows:
        words = line.split()[skipped:]
        if has_weights and len(words) % 2:
            raise source.error("in this METIS file, a weight follows each neighbour", number)
        ends = words[:: 1 + has_weights]
        for end in ends:
            if not (end.isdecimal() and len(end) < 10 and 1 <= int(end) <= count):
                raise source.error(f"{quoted(end)} is no METIS vertex from 1 to {count:,}", number)
        degrees.append(len(ends))
        neighbours += ends
        cells += words[1::2] if has_weights else []
    # The last vertices' lines may be empty, and so lost.
    if len(rows) > count or (len(rows) < count and len(neighbours) != 2 * int(header["m"])):
        found = f"{vertex_count(count)}, but the file has {counted(len(rows), 'line')} for them"
        raise source.error(f"the METIS header declares {found}; is it truncated?")

    sources = np.arange(len(rows)).repeat(degrees)
    weights = None
    if has_weights and not reading.unweighted:
        weights = parse_weights(cells, lambda cause, at: source.error(cause, rows[sources[at]][0]))
    targets = np.array(neighbours, dtype=np.int64) - 1
    return Pairs((), sources, targets, weights, f"METIS, {weighting(weights)}")


def _checked(pairs: Pairs, header: re.Match[str], reading: Reading) -> Pairs:
    declared, listed = int(header["m"]), len(pairs.sources)
    if listed != 2 * declared:
        found = f"{counted(declared, 'edge')}, each listed twice, but there are {listed:,} entries"
        pairs.notes.append(warning(f"the METIS header declares {found}"))
    return numbered(once_each(pairs), int(header["n"]), 1, reading)
