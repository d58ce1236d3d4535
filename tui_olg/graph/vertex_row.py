"""What there is to show of a vertex besides its name."""

from dataclasses import dataclass, field

from tui_olg.base.arrays import Floats


@dataclass(frozen=True)
class VertexRow:
    """`image` runs from 0, the background, to 1."""

    fields: tuple[tuple[str, str], ...] = ()
    image: Floats | None = None
    neighbour_texts: dict[int, str] = field(default_factory=dict)
