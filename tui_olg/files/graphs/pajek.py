"""Pajek's .net files.

networkx's reader is not used: it takes a second *Edges heading for an edge, passes over
*Edgeslist, merges vertices that share a label, and turns a bad weight into 1.
"""

import re
from typing import NamedTuple

import numpy as np

from tui_olg.base.errors import InputError
from tui_olg.base.text import counted, quoted
from tui_olg.files.graphs.pairs import Pairs, numbered, once_each, weighting
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.numbers import parse_weights
from tui_olg.graph.names import clean_name

MOST_VERTICES = 20_000_000
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_NUMBER = re.compile(r"[0-9]{1,9}")
_SECTIONS = {"*network", "*vertices", "*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix"}
# How an edge is drawn. One of these follows its ends directly where it has no weight.
_DRAWING_WORD = re.compile(r"[wcpsal]|ap|l[prca]|lphi|fos|font|[hak][12]")


class _Edge(NamedTuple):
    source: int
    target: int
    weight: str | None
    line: int


def read_pajek(source: Source, reading: Reading) -> Pairs:
    network = _Network(source)
    network.read(source.lines_text(reading.encoding))
    edges, count = network.edges, network.count
    weights = None
    if not reading.unweighted and any(edge.weight for edge in edges):
        cells = [edge.weight or "1" for edge in edges]
        weights = parse_weights(cells, lambda cause, at: source.error(cause, edges[at].line))
    sources = np.array([edge.source for edge in edges], dtype=np.int64)
    targets = np.array([edge.target for edge in edges], dtype=np.int64)

    labelled = len(set(network.labels.values()) - {""}) == count
    layout = f"Pajek, vertices named by {'label' if labelled else 'number'}, {weighting(weights)}"
    names = [network.labels[vertex] for vertex in range(count)] if labelled else []
    ids = {str(number): name for number, name in enumerate(names, 1)}
    pairs = Pairs(names, sources, targets, weights, layout, ids=ids)
    if network.has_matrix and reading.repeats_as == "sum":
        pairs = once_each(pairs)
    return pairs if labelled else numbered(pairs, count, 1, reading)


class _Network:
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
        return self._source.error(cause, self._line)
