"""NAME.vertices: a row of things to show for each vertex, which may hold a title or an image."""

import math
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.base.messages import Flag, Part, ReadingNote
from tui_olg.base.text import vertex_count
from tui_olg.files.bytes.source import Source
from tui_olg.files.questions import SAMPLED_ROWS, Rows
from tui_olg.files.reading_options import Reading, split_list
from tui_olg.files.tables.cells import SAMPLE, all_numbers
from tui_olg.files.tables.column import TableColumn
from tui_olg.files.tables.sniff.layout import find_sheet
from tui_olg.files.vertices.sniff import keyed_rows
from tui_olg.files.vertices.vertex_names import VertexNames, strangers_error
from tui_olg.graph.features import VertexRow
from tui_olg.graph.names import clean_name, sorted_names

MOST_OTHER_NUMBERS = 3
MOST_NUMBERS_SHOWN = 31  # more are an embedding, which tells a reader nothing
SMALLEST_SIDE = 5
ALIKE = 0.25  # the least correlation between neighbouring pixels; the 8×8 digits have 0.4


class VertexRows:
    """`options` say how the table was read. It may use the `ids` of the graph's file."""

    def __init__(
        self, source: Source, reading: Reading, known: Collection[str], ids: Mapping[str, str]
    ) -> None:
        sheet = find_sheet(source, None, "node|vert|label", None)
        vertices = VertexNames.of(known, ids, reading)
        table, naming, match = keyed_rows(sheet, vertices, reading, "vertices_by")
        self._numbers = table.numbers
        self._rows = {name: row for row, name in enumerate(match.vertices) if name in known}
        if not (naming and self._rows):
            raise strangers_error(table, naming or table.columns[0], vertices)
        self.options = {"vertices_by": reading.vertices_by or table.option_for(naming)}
        title = reading.name_column
        self._title = [table.find(title, "name_column")] if title else []
        others = table.besides(naming, *self._title)
        numeric = [column for column in others if all_numbers(column.cells[:50])]
        self._pixels = self._find_pixels(numeric)
        hidden = set(self._pixels or (numeric if len(numeric) > MOST_NUMBERS_SHOWN else []))
        self._fields = [column for column in others if column not in hidden]
        if reading.show is not None:
            self._fields = [table.find(name, "show") for name in split_list(reading.show)]
        unhidden = [column for column in others if column not in hidden]
        self._columns = {each.title: each for each in (*self._title, *unhidden, *self._fields)}

        side = math.isqrt(len(self._pixels))
        kind = f"a {side}×{side} image" if side else "a row"
        summary: list[Part] = [f"{source.title}: {kind} for {vertex_count(len(self._rows))}"]
        if hidden and not side and reading.show is None:
            without = f", without its {len(hidden):,} columns of numbers ("
            summary += [without, Flag("show"), " chooses some)"]
        self.note = ReadingNote(*summary)

    def _find_pixels(self, numeric: list[TableColumn]) -> list[TableColumn]:
        """The last square number of numeric columns, if few others are left over."""
        side = math.isqrt(len(numeric))
        if side < SMALLEST_SIDE or len(numeric) - side**2 > MOST_OTHER_NUMBERS:
            return []
        pixels = numeric[-(side**2) :]
        sample = [self._numbers(column.cells[:SAMPLE]) for column in pixels]
        named = all(column.key.startswith(("pixel", "px")) for column in pixels)
        return pixels if named or are_images(np.column_stack(sample)) else []

    @property
    def preview(self) -> Rows:
        names = sorted_names(self._rows)[:SAMPLED_ROWS]
        return [("vertex", "shown"), *zip(names, self.texts(names), strict=True)]

    def titles(self, names: Iterable[str]) -> list[str] | None:
        """What the column of titles calls these vertices. One without a title keeps its name."""
        return [self._text(name, self._title) or name for name in names] if self._title else None

    def texts(self, names: Iterable[str]) -> list[str]:
        """Each vertex's shown fields, as one line to search."""
        return [self._text(name, self._fields) for name in names]

    @property
    def column_titles(self) -> list[str]:
        return list(self._columns)

    def column(self, title: str, names: Iterable[str]) -> list[str]:
        """Each of these vertices' text in one column. It is empty for one that has no row."""
        return [self._text(name, [self._columns[title]]) for name in names]

    def holding(self, text: str) -> list[str]:
        """The vertices with this text in their title or shown fields, in any letter case."""
        wanted = " ".join(clean_name(text).casefold().split())
        return [vertex for vertex, own in self._folded.items() if wanted in own]

    @cached_property
    def _folded(self) -> dict[str, str]:
        searched = [*self._title, *self._fields]
        return {vertex: self._text(vertex, searched).casefold() for vertex in self._rows}

    def _text(self, vertex: str, columns: list[TableColumn]) -> str:
        if vertex not in self._rows:
            return ""
        cells = (column.cells[self._rows[vertex]] for column in columns)
        return " ".join(clean_name(" ".join(cells)).split())

    def __getitem__(self, vertex: str) -> VertexRow:
        if vertex not in self._rows:
            return VertexRow()
        row = self._rows[vertex]
        fields = tuple((column.title, column.cells[row].strip()) for column in self._fields)
        pixels = self._numbers([column.cells[row] for column in self._pixels])
        if not len(pixels) or not np.isfinite(pixels).all():
            return VertexRow(fields)
        image = (pixels - pixels.min()) / (np.ptp(pixels) or 1)
        return VertexRow(fields, image.reshape(math.isqrt(len(pixels)), -1))


def are_images(rows: Floats) -> bool:
    """Whether rows of n² numbers are smooth both across and down, or else plain grey levels."""
    side = math.isqrt(rows.shape[1])
    rows = rows[(np.abs(rows) < 1e100).all(axis=1)]
    if side < SMALLEST_SIDE or side**2 != rows.shape[1] or not len(rows):
        return False
    if np.isin(rows, np.arange(256)).all() and rows.max() > 9 and (rows > 0).mean() > 0.25:
        return True
    images = rows.reshape(-1, side, side)
    unrelated = 2 * rows.var(axis=1).mean()  # the mean squared difference of any two pixels
    steps = [np.mean(np.diff(images, axis=axis) ** 2) for axis in (1, 2)]
    return bool(max(steps) < (1 - ALIKE) * unrelated)
