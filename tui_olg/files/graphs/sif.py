"""Cytoscape's simple interaction format: a source, a relation, then any number of targets."""

from tui_olg.files.graphs.pairs import Pairs
from tui_olg.files.options import Reading
from tui_olg.files.source import Source
from tui_olg.files.tables.numbering import number_names


def read_sif(source: Source, reading: Reading) -> Pairs:
    numbered = enumerate(source.lines_text(reading.encoding).split("\n"), 1)
    lines = {at: line.rstrip() for at, line in numbered if line.strip() and line[0] != "#"}
    has_tabs = any("\t" in line.lstrip() for line in lines.values())  # then names may hold spaces
    sources: list[str] = []
    targets: list[str] = []
    relations: set[str] = set()
    alone: dict[int, str] = {}
    for number, line in lines.items():
        name, *rest = line.split("\t" if has_tabs else None)
        if not name.strip() or len(rest) == 1:
            raise source.error("a SIF line is a source, a relation and at least one target", number)
        if not rest:
            alone[number] = name
            continue
        relations.add(rest[0].strip())
        ends = [target for target in rest[1:] if target.strip()]
        sources += [name] * len(ends)
        targets += ends
    for number, name in alone.items():
        if not relations.isdisjoint(name.split()[1:-1]):
            raise source.error("this line is separated by spaces, and others by tabs", number)
    names, codes = number_names(sources, targets, list(alone.values()))
    return Pairs(names, codes[0], codes[1], None, "SIF, unweighted")
