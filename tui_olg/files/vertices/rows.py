"""NAME.vertices: a row of things to show for each vertex, which may hold a title or an image."""

import math
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

import numpy as np

from tui_olg.base.messages import Note
from tui_olg.base.text import vertex_count
from tui_olg.files.options import split_list
from tui_olg.files.source import Source
from tui_olg.files.tables.cells import SAMPLE, all_numbers
from tui_olg.files.tables.numbers import parse_numbers
from tui_olg.files.vertices.columns import read_vertex_table
from tui_olg.files.vertices.images import SMALLEST_SIDE, are_images
from tui_olg.graph.names import clean_name
from tui_olg.graph.vertex_row import VertexRow

MOST_OTHER_NUMBERS = 3
MOST_NUMBERS_SHOWN = 31  # more are an embedding, which tells a reader nothing


class VertexRows:
    def __init__(
        self,
        source: Source,
        encoding: str | None,
        known: Collection[str],
        name_column: str | None = None,
        show: str | None = None,
    ) -> None:
        found = read_vertex_table(source, encoding, known)
        self._table = table = found.table
        self._rows = {vertex: row for row, vertex in enumerate(found.vertices) if vertex in known}
        if not self._rows:
            raise table.error("none of its rows names a vertex of the graph")
        self._title = None if name_column is None else table.find(name_column, "--name-column")
        others = [at for at in table.filled() if at not in (found.position, self._title)]
        numeric = [at for at in others if all_numbers(table.columns[at][:50])]
        self._pixels = self._find_pixels(numeric)
        hidden = self._pixels or (numeric if len(numeric) > MOST_NUMBERS_SHOWN else [])
        if show is None:
            self._fields = sorted(set(others) - set(hidden))
        else:
            self._fields = [table.find(name, "--show") for name in split_list(show)]

        side = math.isqrt(len(self._pixels))
        kind = f"a {side}×{side} image" if side else "a row"
        account = f"{Path(source.name).name}: {kind} for {vertex_count(len(self._rows))}"
        if hidden and not side and show is None:
            account += f", without its {len(hidden):,} columns of numbers (--show chooses some)"
        self.note = Note(account)

    def _find_pixels(self, numeric: list[int]) -> list[int]:
        """The last square number of numeric columns, if few others are left over."""
        table, side = self._table, math.isqrt(len(numeric))
        if side < SMALLEST_SIDE or len(numeric) - side**2 > MOST_OTHER_NUMBERS:
            return []
        pixels, keys = numeric[-(side**2) :], table.keys
        sample = [parse_numbers(table.columns[at][:SAMPLE], table.decimal_comma) for at in pixels]
        named = all(keys[at].startswith(("pixel", "px")) for at in pixels)
        return pixels if named or are_images(np.column_stack(sample)) else []

    @property
    def has_images(self) -> bool:
        return bool(self._pixels)

    def titles(self, names: Iterable[str]) -> list[str] | None:
        """What --name-column calls these vertices. One without a title keeps its name."""
        if self._title is None:
            return None
        return [self._text(name, [self._title]) or name for name in names]

    def texts(self, names: Iterable[str]) -> list[str]:
        """Each vertex's shown fields, as one line to search."""
        return [self._text(name, self._fields) for name in names]

    def holding(self, text: str) -> list[str]:
        """The vertices with this text in their title or shown fields, in any letter case."""
        wanted = " ".join(clean_name(text).casefold().split())
        return [vertex for vertex, own in self._folded.items() if wanted in own]

    @cached_property
    def _folded(self) -> dict[str, str]:
        searched = self._fields if self._title is None else [self._title, *self._fields]
        return {vertex: self._text(vertex, searched).casefold() for vertex in self._rows}

    def _text(self, vertex: str, positions: list[int]) -> str:
        if vertex not in self._rows:
            return ""
        cells = (self._table.columns[at][self._rows[vertex]] for at in positions)
        return " ".join(clean_name(" ".join(cells)).split())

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
