"""DIMACS: `p KIND n m`, then `e u v` or `a u v x` for each edge. PACE's files drop the letter."""

import re

import numpy as np

from tui_olg.base.messages import Level, Note
from tui_olg.base.text import counted, quoted
from tui_olg.files.graphs.pairs import Pairs, numbered, weighting
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.numbers import parse_weights

_PROBLEM = re.compile(
    r"\s*(?:[c%#].*+\s*+)*+p[ \t]+(?P<kind>[a-z]\w*)[ \t]+(?P<n>[0-9]{1,10})[ \t]+"
    r"(?P<m>[0-9]{1,12})[ \t]*\n(?=\s*(?:[c%#].*+\s*+)*+(?:[aenvx][ \t]+)?[0-9])"
)
# The problems whose numbers grow as two vertices have less to do with each other.
LENGTHS = {"sp": "lengths", "min": "bounds and costs", "asn": "costs"}


def guess_dimacs(source: Source, reading: Reading) -> Pairs | None:
    is_dimacs = _PROBLEM.match(source.lines_text(reading.encoding))
    return read_dimacs(source, reading) if is_dimacs else None


def read_dimacs(source: Source, reading: Reading) -> Pairs:
    text = source.lines_text(reading.encoding)
    if not (problem := _PROBLEM.match(text)):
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
                raise source.error(f"{quoted(end)} is no DIMACS vertex from 1 to {count:,}", number)
        ends += edge[:2]
        cells.append("".join(edge[2:3]))
        lines.append(number)
    if len(lines) < declared and 2 * len(lines) != declared:  # some count each edge both ways
        found = f"{counted(declared, 'edge')}, but the file has {len(lines):,}"
        raise source.error(f"the DIMACS header declares {found}; is it truncated?")

    weights, notes = None, []
    if any(cells) and not reading.unweighted:
        if meaning := LENGTHS.get(problem["kind"]):
            unused = f"the edges' numbers are {meaning}, not strengths, so they are not weights"
            notes.append(Note(unused, level=Level.NOTICE))
        else:
            cells = [cell or "1" for cell in cells]
            weights = parse_weights(cells, lambda cause, at: source.error(cause, lines[at]))
    sources, targets = np.array(ends, dtype=np.int64).reshape(-1, 2).T - 1
    pairs = Pairs((), sources, targets, weights, f"DIMACS, {weighting(weights)}", notes)
    return numbered(pairs, count, 1, reading)
