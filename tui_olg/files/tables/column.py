"""A table's column, with its profile: what its cells are, and what its heading says."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from tui_olg.base.text import quoted
from tui_olg.files.tables.cells import (
    MISSING_MARKS,
    SAMPLE,
    counts_from,
    is_number,
    is_whole,
    present,
)
from tui_olg.files.tables.times import is_time
from tui_olg.graph.names import clean_names

MOST_COUNTED = 50_000
PREDICTION_COLUMNS = ("vertex", "prediction", "score", "label")  # as olg exports them
LOG_COLUMNS = ("trial", "vertex", "label", "prediction", "score")  # the first that --log writes
VERTEX_NAMES = {"vertex", "node", "id", "name", "nodeid", "vertexid", "nodename", "vertexname"}
CLASS_NAMES = {"label", "class", "category", "group", "cluster", "community", "target", "y"}
_ROLES = {
    "id": "id ids uid uuid index idx key barcode accession",
    "time": "t ts time times timestamp date datetime step year month day hour epoch",
    "distance": "distance dist length cost km miles metres meters dissimilarity pvalue rank",
    "strength": "weight rating score count value strength similarity frequency amount",
}
CORNERS = ("", "...1")  # above the rows' names; the second is readr's
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Longer Unix times, in µs or ns, cannot be told by their looks from ids such as a tweet's.
_SHORT_UNIX_TIME = re.compile(r"1\d{9}(\d{3}|\.\d+)?")


def heading_key(name: str) -> str:
    """A column's name without its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def words_of(heading: str) -> list[str]:
    """`movieId` is movie and id."""
    return [word.lower() for word in _WORD.findall(heading)]


class Kind(Enum):
    EMPTY = auto()
    COUNTER = auto()  # 0, 1, 2 or 1, 2, 3
    TIME = auto()
    WHOLE = auto()
    NUMBER = auto()  # with fractions
    TEXT = auto()


@dataclass(frozen=True, eq=False)
class TableColumn:
    """`cells` are as written, untrimmed. `heading` is None in a table with no header."""

    position: int
    heading: str | None
    cells: list[str]

    @cached_property
    def names(self) -> list[str]:
        return clean_names(self.cells)

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each value appears. A long column is counted on rows spread over it."""
        counts = Counter(self.spread)
        del counts[""]
        return counts

    @cached_property
    def spread(self) -> list[str]:
        """All its cells, or of a long column evenly spaced ones."""
        step = 1 + len(self.cells) // MOST_COUNTED
        return list(map(str.strip, self.cells[::step]))

    @cached_property
    def is_empty(self) -> bool:
        return not any(map(str.strip, self.cells))

    @cached_property
    def kind(self) -> Kind:
        sample = set(present(self.cells))
        if not sample:  # the first rows may be gaps
            sample = set(present(list(self.counts.keys() - MISSING_MARKS)))
        if not sample:
            return Kind.EMPTY if self.is_empty else Kind.TEXT
        if len(self.cells) > 2 and (counts_from(0, self.cells) or counts_from(1, self.cells)):
            return Kind.COUNTER
        if all(is_time(cell) or _SHORT_UNIX_TIME.fullmatch(cell) for cell in sample):
            return Kind.TIME
        if all(map(is_whole, sample)):
            return Kind.WHOLE
        return Kind.NUMBER if all(map(is_number, sample)) else Kind.TEXT

    @property
    def is_whole(self) -> bool:
        return self.kind in (Kind.COUNTER, Kind.WHOLE)

    @property
    def is_time(self) -> bool:
        return self.kind is Kind.TIME or self.role == "time"

    @cached_property
    def is_unique(self) -> bool:
        first = self.cells[:SAMPLE]
        return len(set(present(first))) == len(first) and len(self.counts) == len(self.spread)

    @property
    def repeats(self) -> bool:
        """Whether its values come again, as classes do and ids and titles do not."""
        return len(self.counts) <= max(2, 0.8 * self.counts.total())

    @property
    def is_row_names(self) -> bool:
        """Whether this is the first column that R and pandas write, with no name of its own."""
        return self.heading in CORNERS or self.key.startswith("unnamed")

    @cached_property
    def key(self) -> str:
        return heading_key(self.heading or "")

    @cached_property
    def role(self) -> str | None:
        """id, time, distance or strength, by the last word of the heading that tells."""
        for word in reversed(words_of(self.heading or "")):
            for role, words in _ROLES.items():
                if word in words.split():
                    return role
        return None

    @property
    def title(self) -> str:
        return self.heading or str(self.position + 1)

    def __str__(self) -> str:
        return quoted(self.heading) if self.heading else f"column {self.position + 1}"
