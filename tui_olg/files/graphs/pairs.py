"""What every graph format is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.notes import Note


@dataclass(frozen=True)
class Pairs:
    """A file's edges as listed, before loops and repeats go. `ids` are other names of vertices."""

    names: Sequence[str]
    sources: Ints
    targets: Ints
    weights: Floats | None
    layout: str
    notes: list[Note] = field(default_factory=list)
    incomplete_rows: int = 0
    labels: dict[str, str] = field(default_factory=dict)
    ids: dict[str, str] = field(default_factory=dict)
