"""NAME.vertices: a row of things to show for each vertex, which may be an image."""

import math
from collections.abc import Collection
from pathlib import Path

import numpy as np

from tui_olg.base.notes import Note
from tui_olg.base.text import vertex_count
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import all_numbers
from tui_olg.files.tables.numbers import parse_numbers
from tui_olg.files.vertices.columns import read_vertex_table
from tui_olg.graph.vertex_row import VertexRow

SMALLEST_SIDE, MOST_OTHER_NUMBERS = 5, 3


class VertexRows:
    def __init__(self, source: Source, encoding: str | None, known: Collection[str]) -> None:
        found = read_vertex_table(source, encoding, known)
        self._table = table = found.table
        self._rows = {vertex: row for row, vertex in enumerate(found.vertices) if vertex in known}
        if not self._rows:
            raise table.error("none of its rows names a vertex of the graph")
        others = [at for at in table.filled() if at != found.position]
        numeric = [at for at in others if all_numbers(table.columns[at][:50])]
        # The last square number of numeric columns is an image, if few others are left over.
        side = math.isqrt(len(numeric))
        square = side >= SMALLEST_SIDE and len(numeric) - side**2 <= MOST_OTHER_NUMBERS
        self._pixels = numeric[-(side**2) :] if square else []
        self._fields = sorted(set(others) - set(self._pixels))
        kind = f"a {side}×{side} image" if square else "a row"
        self.note = Note(f"{Path(source.name).name}: {kind} for {vertex_count(len(self._rows))}")

    @property
    def has_images(self) -> bool:
        return bool(self._pixels)

    def __getitem__(self, vertex: str) -> VertexRow:
        if vertex not in self._rows:
            return VertexRow()
        table, row = self._table, self._rows[vertex]
        fields = tuple((table.title(at), table.columns[at][row].strip()) for at in self._fields)
        cells = [table.columns[at][row] for at in self._pixels]
        pixels = parse_numbers(cells, table.decimal_comma)
        if not len(pixels) or not np.isfinite(pixels).all():
            return VertexRow(fields)
        image = (pixels - pixels.min()) / (np.ptp(pixels) or 1)
        return VertexRow(fields, image.reshape(math.isqrt(len(pixels)), -1))
