"""Changes to a graph's edges and labels, by name. They never touch its files."""

import csv
import io
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from tui_olg.base.options import Expected
from tui_olg.graph.names import clean_name


class Link(NamedTuple):
    """Adds an edge or changes its weight. A weight of 0 cuts it."""

    one: str
    other: str
    weight: float = 1.0

    @classmethod
    def parse(cls, given: Any) -> Self:
        cells = _cells(given)
        try:
            one, other, weight = cells if len(cells) == 3 else [*cells, "1"]
            return cls(one, other, float(weight))
        except ValueError:
            raise Expected("two vertices, and perhaps a weight, as in A,B or A,B,0.5") from None

    @property
    def subject(self) -> frozenset[str]:
        return frozenset((self.one, self.other))

    def __str__(self) -> str:
        pair = f"{self.one}–{self.other}"
        usual = {0.0: f"cut {pair}", 1.0: f"link {pair}"}
        return usual.get(self.weight, f"{pair} weighs {self.weight:g}")


class Relabel(NamedTuple):
    vertex: str
    label: str

    @classmethod
    def parse(cls, given: Any) -> Self:
        cells = _cells(given)
        if len(cells) != 2 or not all(cells):
            raise Expected("a vertex and its class, as in VERTEX,CLASS")
        return cls(*cells)

    @property
    def subject(self) -> str:
        return self.vertex

    def __str__(self) -> str:
        return f"{self.vertex} is {self.label}"


def _cells(given: Any) -> list[str]:
    """Text is a row of CSV, so a name with a comma goes in double quotes."""
    if isinstance(given, str):
        rows = list(csv.reader(io.StringIO(given, newline=""), skipinitialspace=True))
        given = rows[0] if len(rows) == 1 else ()
    return [clean_name(str(cell)) for cell in given]


Edit = Link | Relabel


@dataclass(frozen=True)
class Edits:
    link: tuple[Link, ...] = ()
    relabel: tuple[Relabel, ...] = ()

    @classmethod
    def of(cls, *edits: Edit) -> Self:
        """Of two edits to one edge or one label, the later wins."""
        latest = {edit.subject: edit for edit in edits}.values()
        return cls(
            tuple(edit for edit in latest if isinstance(edit, Link)),
            tuple(edit for edit in latest if isinstance(edit, Relabel)),
        )

    @property
    def all(self) -> tuple[Edit, ...]:
        return (*self.link, *self.relabel)

    def __bool__(self) -> bool:
        return bool(self.all)

    def __str__(self) -> str:
        return ", ".join(map(str, self.all))


NO_EDITS = Edits()
