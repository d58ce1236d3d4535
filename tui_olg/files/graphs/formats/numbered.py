"""The formats that number their vertices from 1: Pajek, METIS and DIMACS.

networkx's Pajek reader is not used: it takes a second *Edges heading for an edge, passes over
*Edgeslist, merges vertices that share a label, and turns a bad weight into 1.
"""

import html
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Ints
from tui_olg.base.errors import InputError
from tui_olg.base.messages import Level, ReadingNote, warning
from tui_olg.base.text import counted, quoted, vertex_count
from tui_olg.files.bytes.source import Source
from tui_olg.files.description import Description
from tui_olg.files.graphs.formats.pairs import Pairs, is_symmetric, numbered, once_each, weighting
from tui_olg.files.tables.cells import parse_weights
from tui_olg.graph.names import clean_name

Line = tuple[int, list[str]]  # its number and its words
MOST_VERTICES = 20_000_000
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_NUMBER = re.compile(r"[0-9]{1,9}")
_CHARACTER_CODE = re.compile(r"&#[0-9]{1,7};")  # igraph writes a quote in a label as &#34;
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


@dataclass
class _Edges:
    """The edges of a file that declares `count` vertices, as written.

    Each of the `sources` has its line, and its number of `targets` in `degrees`.
    """

    source: Source
    kind: str
    count: int = 0
    sources: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    weights: list[str] = field(default_factory=list)
    degrees: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    def add(self, one: str, others: Sequence[str], weights: Sequence[str], line: int) -> None:
        """Without `weights`, the edges to the `others` have none."""
        self.sources.append(one)
        self.targets += others
        self.weights += weights or [""] * len(others)
        self.degrees.append(len(others))
        self.lines.append(line)

    def vertices(self, words: Sequence[str], lines: Iterable[int]) -> Ints:
        """Their positions. All are checked at once, and one by one only to name a bad one."""
        are_digits = all(words) and "".join(words).isdecimal()
        if are_digits and max(map(len, words)) < 11:
            numbers = np.fromiter(map(int, words), np.int64, len(words))
            if numbers.min() > 0 and numbers.max() <= self.count:
                return numbers - 1
        for word, line in zip(words, lines, strict=True):
            if not (word.isdecimal() and len(word) < 11 and 1 <= int(word) <= self.count):
                cause = f"{quoted(word)} is no {self.kind} vertex from 1 to {self.count:,}"
                raise self.source.error(cause, line=line)
        return np.zeros(0, np.int64)

    def pairs(self, weighted: bool, naming: str = "") -> Pairs:
        def error(cause: str, at: int) -> InputError:
            return self.source.error(cause, line=int(lines[at]))

        lines = np.repeat(self.lines, self.degrees)
        weights = None
        if weighted and any(self.weights):
            weights = parse_weights([cell or "1" for cell in self.weights], error)
        sources = self.vertices(self.sources, self.lines).repeat(self.degrees)
        targets = self.vertices(self.targets, map(int, lines))
        return Pairs((), sources, targets, weights, f"{self.kind}, {naming}{weighting(weights)}")


def pajek_networks(source: Source, encoding: str | None) -> list[str]:
    """The text of each, below blank lines that keep its line numbers."""
    networks, lines = [], 0
    for part in _PART_START.split(source.text(encoding)):
        has_data = re.search(r"(?m)^[ \t]*[^%#\s]", part)
        if has_data and not re.match(rf"(?i)\s*\*({_OTHER_PARTS})", part):
            networks.append("\n" * lines + part)
        lines += part.count("\n")
    return networks


def read_pajek(source: Source, description: Description) -> Pairs:
    texts = pajek_networks(source, description.layout.encoding)
    if not 1 <= description.network <= len(texts):
        raise source.error(f"it has no network number {description.network}")
    edges, first_side = _Edges(source, "Pajek"), 0
    labels: dict[int, str] = {}
    sections = _pajek_sections(source, texts[description.network - 1])
    for section in sections:
        name, line = section.name, section.line
        if name not in _SECTIONS or (name == "*vertices" and edges.count):
            heading = quoted(section.heading[0])
            raise source.error(f"{heading} is not part of one Pajek network", line=line)
        if name == "*vertices":
            edges.count, first_side = _vertex_counts(source, section)
            labels = _pajek_labels(edges, section.rows, description.character_codes)
        elif name == "*matrix":
            _add_matrix(edges, section.rows, first_side, line)
        else:
            _add_rows(edges, section.rows, name)
    labelled = len(set(labels.values()) - {""}) == edges.count
    naming = f"vertices named by {'label' if labelled else 'number'}, "
    pairs = edges.pairs(description.weighted, naming)
    filled = {section.name for section in sections if section.rows}
    has_one_way_entries = "*matrix" in filled and not first_side and not is_symmetric(pairs)
    has_arcs = "*arcs" in filled or "*arcslist" in filled
    pairs = replace(pairs, is_directed=has_arcs or has_one_way_entries)
    if description.sum_repeats and "*matrix" in filled:
        pairs = once_each(pairs)
    if not labelled:
        return numbered(pairs, edges.count, 1)
    ids = {str(vertex + 1): labels[vertex] for vertex in range(edges.count)}
    return replace(pairs, names=list(ids.values()), ids=ids)


class _Section(NamedTuple):
    line: int
    heading: list[str]
    rows: list[Line]

    @property
    def name(self) -> str:
        return self.heading[0].lower()


def _vertex_counts(source: Source, section: _Section) -> tuple[int, int]:
    """Of all the vertices, and of a two-mode network's first side or else 0."""
    counts = [int(word) for word in takewhile(_NUMBER.fullmatch, section.heading[1:])]
    if not counts or counts[0] > MOST_VERTICES:
        raise source.error(f"*Vertices needs a count, up to {MOST_VERTICES:,}", line=section.line)
    return counts[0], counts[1] if len(counts) > 1 else 0


def _pajek_labels(edges: _Edges, rows: list[Line], has_codes: bool) -> dict[int, str]:
    vertices = edges.vertices([words[0] for _, words in rows], [line for line, _ in rows])
    labels = {}
    for vertex, (_, words) in zip(vertices.tolist(), rows, strict=True):
        label = words[1] if len(words) > 1 else ""
        if has_codes:
            label = _CHARACTER_CODE.sub(lambda code: html.unescape(code[0]), label)
        labels[vertex] = clean_name(label)
    return labels


def _pajek_sections(source: Source, text: str) -> list[_Section]:
    sections: list[_Section] = []
    for number, line in enumerate(text.split("\n"), 1):
        words = [within or bare for within, bare in _WORD.findall(line)]
        if not words or line.startswith(("%", "#")):
            continue
        if words[0].startswith("*"):
            sections.append(_Section(number, words, []))
        elif sections:
            sections[-1].rows.append((number, words))
        else:
            raise source.error("a Pajek network starts with *Vertices", line=number)
    return sections


def _add_rows(edges: _Edges, rows: list[Line], section: str) -> None:
    for line, (one, *rest) in rows:
        if section.endswith("list"):
            edges.add(one, rest, [], line)
        elif rest and section != "*network":
            weight = [word for word in rest[1:2] if not _DRAWING_WORD.fullmatch(word)]
            edges.add(one, rest[:1], weight, line)
        else:
            raise edges.source.error(f"this line does not fit under {section.title()}", line=line)


def _add_matrix(edges: _Edges, rows: list[Line], first_side: int, heading: int) -> None:
    """A two-mode network's matrix may be only its first side by its second."""
    skipped = first_side if rows and len(rows[0][1]) < edges.count else 0
    for row, (line, words) in enumerate(rows, 1):
        if len(words) != edges.count - skipped or row > (skipped or edges.count):
            raise edges.source.error("this line does not fit under *Matrix", line=line)
        columns = enumerate(words, skipped + 1)
        entries = {str(column): word for column, word in columns if word.strip("0.")}  # but zeros
        edges.add(str(row), list(entries), list(entries.values()), line)
    if len(rows) not in (edges.count, first_side or edges.count):
        cause = f"the matrix ends after {counted(len(rows), 'row')} of {edges.count:,}"
        raise edges.source.error(cause, line=heading)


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
    vertex_weights = max(1, int(header["ncon"] or 1)) if has_vertex_weights else 0
    skipped = has_size + vertex_weights
    body = enumerate(text[header.end() :].rstrip().split("\n"), header[0].count("\n") + 1)
    rows = [(number, line) for number, line in body if not line.startswith(("%", "#"))]
    edges = _Edges(source, "METIS", count)
    for vertex, (number, line) in enumerate(rows[:count], 1):
        words = line.split()[skipped:]
        if has_weights and len(words) % 2:
            raise source.error("in this METIS file, a weight follows each neighbour", line=number)
        if has_weights:
            edges.add(str(vertex), words[0::2], words[1::2], number)
        else:
            edges.add(str(vertex), words, [], number)
    listed, declared = len(edges.targets), int(header["m"])
    # The last vertices' lines may be empty, and so lost.
    if len(rows) > count or (len(rows) < count and listed != 2 * declared):
        found = f"{vertex_count(count)}, but the file has {counted(len(rows), 'line')} for them"
        raise source.error(f"the METIS header declares {found}; is it truncated?")
    pairs = edges.pairs(description.weighted)
    if listed != 2 * declared:
        found = f"{counted(declared, 'edge')}, each listed twice, but has {listed:,}"
        pairs = replace(pairs, notes=[warning(f"the METIS file declares {found} entries")])
    return numbered(once_each(pairs), count, 1)


def read_dimacs(source: Source, description: Description) -> Pairs:
    """`p KIND n m`, then `e u v` or `a u v x` for each edge. PACE's files drop the letter."""
    text = source.text(description.layout.encoding)
    if not (problem := DIMACS_HEADER.match(text)):
        raise source.error("a DIMACS file starts with a line like `p edge 12 31`, then its edges")
    edges, declared = _Edges(source, "DIMACS", int(problem["n"])), int(problem["m"])
    has_arcs = False
    for number, line in enumerate(text[problem.end() :].split("\n"), problem[0].count("\n") + 1):
        words = line.split()
        if not words or words[0][0] in "c%#nvxd":  # comments, and facts about vertices
            continue
        has_arcs |= words[0] == "a"
        if words[0] in ("e", "a"):
            del words[0]
        words += [""] * (3 - len(words))
        edges.add(words[0], [words[1]], [words[2]], number)
    listed = len(edges.lines)
    if listed < declared and 2 * listed != declared:  # some count each edge both ways
        found = f"{counted(declared, 'edge')}, but the file has {listed:,}"
        raise source.error(f"the DIMACS header declares {found}; is it truncated?")
    lengths = None if description.distances else LENGTHS.get(problem["kind"])
    pairs = replace(edges.pairs(description.weighted and not lengths), is_directed=has_arcs)
    if lengths and description.weighted and any(edges.weights):
        unused = f"the edges' numbers are {lengths}, not strengths, so they are not weights"
        pairs = replace(pairs, notes=[ReadingNote(unused, level=Level.NOTICE)])
    return numbered(pairs, edges.count, 1)
