"""How much two columns look like the two ends of edges."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from operator import eq

from tui_olg.files.tables.cells import holds_fractions, is_number
from tui_olg.files.tables.table import Table

MOST_ROWS, MOST_COLUMNS = 50_000, 8


@dataclass(frozen=True)
class Link:
    """The ends of edges draw on the same names, yet seldom hold the same one in a row.

    Columns that share numbers by chance, as ids and weights do, agree in `chance_loops` rows.
    """

    ends: tuple[int, int]
    shared: int
    overlap: float  # the shared names, as a share of all
    loops: int
    chance_loops: float
    rows: int
    is_text: bool
    cells: tuple[list[str], list[str]]

    @property
    def is_ordered(self) -> bool:
        return _is_ordered(*self.cells)

    @property
    def is_like_edges(self) -> bool:
        few_loops = self.loops <= min(self.chance_loops / 4, self.rows / 50)
        if self.is_text:
            few_loops = self.loops <= max(self.chance_loops / 4, self.rows / 50)
        return few_loops and self.shared >= 3 and self.overlap >= 0.1


def links_between(table: Table, positions: Sequence[int]) -> list[Link]:
    """Every pair of these columns that could hold names, the most overlapping first."""
    stride = 1 + len(table) // MOST_ROWS
    columns = {
        at: list(map(str.strip, table.columns[at][::stride]))
        for at in positions[:MOST_COLUMNS]
        if not holds_fractions(table.columns[at])
    }
    counts = {at: Counter(filter(None, cells)) for at, cells in columns.items()}
    links = []
    for one, other in combinations(columns, 2):
        shared = counts[one].keys() & counts[other].keys()
        rows = len(columns[one])
        link = Link(
            (one, other),
            len(shared),
            overlap=len(shared) / max(1, len(counts[one]) + len(counts[other]) - len(shared)),
            loops=sum(map(eq, columns[one], (cell or None for cell in columns[other]))),
            chance_loops=sum(counts[one][name] * counts[other][name] for name in shared) / rows,
            rows=rows,
            cells=(columns[one], columns[other]),
            is_text=not any(map(is_number, shared)),
        )
        links.append(link)
    return sorted(links, key=lambda link: -link.overlap)


def _is_ordered(sources: list[str], targets: list[str]) -> bool:
    """Whether each edge has its lower end first, or is listed both ways, as programs write them."""
    pairs = set(zip(sources, targets, strict=True))
    return all(
        (len(one), one) < (len(other), other) or (other, one) in pairs for one, other in pairs
    )
