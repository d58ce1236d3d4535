"""The formats that number their vertices from 1: Pajek, METIS and DIMACS.

networkx's Pajek reader is not used: it takes a second *Edges heading for an edge, passes over
*Edgeslist, merges vertices that share a label, and turns a bad weight into 1.
"""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.messages import Level, Note, warning
from tui_olg.base.text import counted, quoted, vertex_count
from tui_olg.files.cells import parse_weights
from tui_olg.files.description import Description
from tui_olg.files.formats.pairs import Pairs, numbered, once_each, weighting
from tui_olg.files.source import Source
from tui_olg.graph.names import clean_name

MOST_VERTICES = 20_000_000
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_NUMBER = re.compile(r"[0-9]{1,9}")
_SECTIONS = {"*network", "*vertices", "*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix"}
# How an edge is drawn. One of these follows its ends directly where it has no weight.
_DRAWING_WORD = re.compile(r"[wcpsal]|ap|l[prca]|lphi|fos|font|[hak][12]")
# A project file holds these beside its networks. Each has a *Vertices line of its own.
_OTHER_PARTS = "partition|vector|permutation|cluster|hierarchy"
_PART_START = re.compile(rf"(?im)^(?=[ \t]*\*(?:network|{_OTHER_PARTS})\b)")
METIS_HEADER = re.compile(
    r"\s*(?:[%#].*+\s*+)*+(?P<n>[0-9]{1,9})[ \t]+(?P<m>[0-9]{1,12})"
    r"(?:[ \t]+(?P<fmt>[01]{1,3})(?:[ \t]+(?P<ncon>[0-9]{1,4}))?)?[ \t]*\n"
)
DIMACS_HEADER = re.compile(
    r"\s*(?:[c%#].*+\s*+)*+p[ \t]+(?P<kind>[a-z]\w*)[ \t]+(?P<n>[0-9]{1,10})[ \t]+"
    r"(?P<m>[0-9]{1,12})[ \t]*\n(?=\s*(?:[c%#].*+\s*+)*+(?:[aenvx][ \t]+)?[0-9])"
)
# The problems whose numbers grow as two vertices have less to do with each other.
LENGTHS = {"sp": "lengths", "min": "bounds and costs", "asn": "costs"}


class _Edge(NamedTuple):
    source: int
    target: int
    weight: str | None
    line: int


def pajek_networks(source: Source, encoding: str | None) -> list[str]:
    """The text of each, below blank lines that keep its line numbers."""
    networks, lines = [], 0
    for part in _PART_START.split(source.text(encoding)):
        if re.search(r"(?m)^[ \t]*[^%#\s]", part) and not re.match(
            rf"(?i)\s*\*({_OTHER_PARTS})", part
        ):
            networks.append("\n" * lines + part)
        lines += part.count("\n")
    return networks


def read_pajek(source: Source, description: Description) -> Pairs:
    texts = pajek_networks(source, description.layout.encoding)
    if not 1 <= description.network <= len(texts):
        raise source.error(f"it has no network number {description.network}")
    network = _PajekNetwork(source)
    network.read(texts[description.network - 1])
    edges, count = network.edges, network.count
    weights = None
    if description.weighted and any(edge.weight for edge in edges):
        cells = [edge.weight or "1" for edge in edges]
        weights = parse_weights(cells, lambda cause, at: source.error(cause, line=edges[at].line))
    sources = np.array([edge.source for edge in edges], dtype=np.int64)
    targets = np.array([edge.target for edge in edges], dtype=np.int64)

    labelled = len(set(network.labels.values()) - {""}) == count
    summary = f"Pajek, vertices named by {'label' if labelled else 'number'}, {weighting(weights)}"
    names = [network.labels[vertex] for vertex in range(count)] if labelled else []
    ids = {str(number): name for number, name in enumerate(names, 1)}
    pairs = Pairs(names, sources, targets, weights, summary, ids=ids)
    if network.has_matrix and description.sum_repeats:
        pairs = once_each(pairs)
    return pairs if labelled else numbered(pairs, count, 1)


class _PajekNetwork:
    def __init__(self, source: Source) -> None:
        self.count = 0
        self.labels: dict[int, str] = {}
        self.has_matrix = False
        self._first_side = 0  # of a two-mode network, whose matrix is that side by the other
        self.edges: list[_Edge] = []
        self._source = source
        self._section = ""
        self._line = 0
        self._matrix_rows = 0

    def read(self, text: str) -> None:
        for number, line in enumerate(text.split("\n"), 1):
            words = [within or bare for within, bare in _WORD.findall(line)]
            if not words or line.startswith(("%", "#")):
                continue
            self._line = number
            if words[0].startswith("*"):
                self._end_section()
                self._start_section(words)
            else:
                self._read_line(words)
        self._end_section()

    def _start_section(self, words: list[str]) -> None:
        self._section, self._matrix_rows = words[0].lower(), 0
        if self._section not in _SECTIONS or (self._section == "*vertices" and self.count):
            raise self._error(f"{quoted(words[0])} is not part of one Pajek network")
        if self._section == "*vertices":
            count = "".join(words[1:2])
            if not _NUMBER.fullmatch(count) or int(count) > MOST_VERTICES:
                raise self._error(f"*Vertices needs a count, up to {MOST_VERTICES:,}")
            self.count, side = int(count), "".join(words[2:3])
            self._first_side = int(side) if _NUMBER.fullmatch(side) else 0

    def _end_section(self) -> None:
        if self._section == "*matrix" and self._matrix_rows not in self._matrix_heights:
            rows = counted(self._matrix_rows, "row")
            raise self._error(f"the matrix ends after {rows} of {self.count:,}")

    def _read_line(self, words: list[str]) -> None:
        if self._section == "*vertices":
            self.labels[self._vertex(words[0])] = clean_name("".join(words[1:2]))
        elif self._section in ("*edges", "*arcs") and len(words) > 1:
            weighted = len(words) > 2 and not _DRAWING_WORD.fullmatch(words[2])
            weight = words[2] if weighted else None
            self._add(self._vertex(words[0]), self._vertex(words[1]), weight)
        elif self._section in ("*edgeslist", "*arcslist"):
            for word in words[1:]:
                self._add(self._vertex(words[0]), self._vertex(word), None)
        elif self._section == "*matrix" and self._fits_matrix(len(words)):
            self.has_matrix = True
            for column, word in enumerate(words, self.count - len(words)):
                if word.strip("0."):
                    self._add(self._matrix_rows, column, word)
            self._matrix_rows += 1
        elif self._section:
            raise self._error(f"this line does not fit under {self._section.title()}")
        else:
            raise self._error("not a line of a Pajek network, which starts with *Vertices")

    @property
    def _matrix_heights(self) -> tuple[int, int]:
        return self.count, self._first_side or self.count

    def _fits_matrix(self, width: int) -> bool:
        height = self.count if width == self.count else self._first_side
        return width in (self.count, self.count - self._first_side) and self._matrix_rows < height

    def _add(self, source: int, target: int, weight: str | None) -> None:
        self.edges.append(_Edge(source, target, weight, self._line))

    def _vertex(self, word: str) -> int:
        if not (_NUMBER.fullmatch(word) and 1 <= int(word) <= self.count):
            raise self._error(f"{quoted(word)} is no vertex from 1 to {self.count:,}")
        return int(word) - 1

    def _error(self, cause: str) -> InputError:
        return self._source.error(cause, line=self._line)


def read_metis(source: Source, description: Description) -> Pairs:
    """METIS and Chaco: `n m [fmt [ncon]]`, then a line of neighbours for each vertex.

    The digits of fmt say whether a line starts with a size, then with ncon weights of the vertex,
    and whether a weight follows each neighbour.
    """
    text = source.text(description.layout.encoding)
    if not (header := METIS_HEADER.match(text)):
        raise source.error("a METIS file starts with its numbers of vertices and edges")
    count = int(header["n"])
    has_size, has_vertex_weights, has_weights = map(int, (header["fmt"] or "").zfill(3))
    skipped = has_size + has_vertex_weights * max(1, int(header["ncon"] or 1))
    body = enumerate(text[header.end() :].rstrip().split("\n"), header[0].count("\n") + 1)
    rows = [(number, line) for number, line in body if not line.startswith(("%", "#"))]

    degrees, neighbours, cells = [], [], []
    for number, line in rows:
        words = line.split()[skipped:]
        if has_weights and len(words) % 2:
            raise source.error("in this METIS file, a weight follows each neighbour", line=number)
        ends = words[:: 1 + has_weights]
        for end in ends:
            if not (end.isdecimal() and len(end) < 10 and 1 <= int(end) <= count):
                raise source.error(
                    f"{quoted(end)} is no METIS vertex from 1 to {count:,}", line=number
                )
        degrees.append(len(ends))
        neighbours += ends
        cells += words[1::2] if has_weights else []
    # The last vertices' lines may be empty, and so lost.
    if len(rows) > count or (len(rows) < count and len(neighbours) != 2 * int(header["m"])):
        found = f"{vertex_count(count)}, but the file has {counted(len(rows), 'line')} for them"
        raise source.error(f"the METIS header declares {found}; is it truncated?")

    sources = np.arange(len(rows)).repeat(degrees)
    weights = None
    if has_weights and description.weighted:
        weights = parse_weights(
            cells, lambda cause, at: source.error(cause, line=rows[sources[at]][0])
        )
    targets = np.array(neighbours, dtype=np.int64) - 1
    pairs = Pairs((), sources, targets, weights, f"METIS, {weighting(weights)}")
    if len(targets) != 2 * int(header["m"]):
        found = f"{counted(int(header['m']), 'edge')}, each listed twice, but has {len(targets):,}"
        pairs = replace(pairs, notes=[warning(f"the METIS file declares {found} entries")])
    return numbered(once_each(pairs), count, 1)


def read_dimacs(source: Source, description: Description) -> Pairs:
    """`p KIND n m`, then `e u v` or `a u v x` for each edge. PACE's files drop the letter."""
    text = source.text(description.layout.encoding)
    if not (problem := DIMACS_HEADER.match(text)):
        raise source.error("a DIMACS file starts with a line like `p edge 12 31`, then its edges")
    count, declared = int(problem["n"]), int(problem["m"])
    ends, cells, lines = [], [], []
    for number, line in enumerate(text[problem.end() :].split("\n"), problem[0].count("\n") + 1):
        words = line.split()
        if not words or words[0][0] in "c%#nvxd":  # comments, and facts about vertices
            continue
        edge = words[1:] if words[0] in ("e", "a") else words
        for end in (*edge, "", "")[:2]:
            if not (end.isdecimal() and len(end) < 11 and 1 <= int(end) <= count):
                raise source.error(
                    f"{quoted(end)} is no DIMACS vertex from 1 to {count:,}", line=number
                )
        ends += edge[:2]
        cells.append("".join(edge[2:3]))
        lines.append(number)
    if len(lines) < declared and 2 * len(lines) != declared:  # some count each edge both ways
        found = f"{counted(declared, 'edge')}, but the file has {len(lines):,}"
        raise source.error(f"the DIMACS header declares {found}; is it truncated?")

    weights, notes = None, []
    if any(cells) and description.weighted:
        if (meaning := LENGTHS.get(problem["kind"])) and not description.distances:
            unused = f"the edges' numbers are {meaning}, not strengths, so they are not weights"
            notes.append(Note(unused, level=Level.NOTICE))
        else:
            cells = [cell or "1" for cell in cells]
            weights = parse_weights(cells, lambda cause, at: source.error(cause, line=lines[at]))
    sources, targets = np.array(ends, dtype=np.int64).reshape(-1, 2).T - 1
    pairs = Pairs((), sources, targets, weights, f"DIMACS, {weighting(weights)}", notes)
    return numbered(pairs, count, 1)
