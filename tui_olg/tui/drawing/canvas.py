"""Drawing in character cells: braille lines, two dots across and four down, and grey images."""

from __future__ import annotations

import numpy as np
from rich.segment import Segment
from rich.style import Style

from tui_olg.base.arrays import Floats, Ints, concatenated_ranges
from tui_olg.tui.drawing.ink import PLAIN, SHADES, Line, line

BRAILLE = 0x2800
DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]], dtype=np.uint32)


class Canvas:
    """Later drawing covers earlier, and a glyph covers dots."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._dots = np.zeros((height, width), dtype=np.uint32)
        self.glyphs = np.zeros((height, width), dtype=np.uint32)
        self._style_numbers = np.zeros((height, width), dtype=np.intp)
        self._styles = {PLAIN: 0}

    def copy(self) -> Canvas:
        twin = Canvas(self.width, self.height)
        twin._dots, twin.glyphs = self._dots.copy(), self.glyphs.copy()
        twin._style_numbers, twin._styles = self._style_numbers.copy(), dict(self._styles)
        return twin

    def style_number(self, style: Style) -> int:
        return self._styles.setdefault(style, len(self._styles))

    def strokes(
        self, starts: Floats, ends: Floats, style: Style, dotted: bool = False, alone: bool = False
    ) -> None:
        """Straight lines between points (x, y) counted in dots. Each start is on the canvas.

        With `alone`, they wipe dots of other styles from the cells that they cross."""
        span = ends - starts
        edge = np.where(span > 0, (2 * self.width, 4 * self.height), -1) - starts
        to_edge = np.divide(edge, span, out=np.ones_like(span), where=span != 0)
        span = span * to_edge.min(axis=1, initial=1, keepdims=True)
        counts = np.abs(span).max(axis=1, initial=0).astype(int) + 2
        stroke = np.repeat(np.arange(len(counts)), counts)
        along = concatenated_ranges(np.zeros_like(counts), counts) / (counts - 1)[stroke]
        x, y = np.rint(starts[stroke] + span[stroke] * along[:, None]).astype(int).T
        shown = (x >= 0) & (x < 2 * self.width) & (y >= 0) & (y < 4 * self.height)
        if dotted:
            steep = np.abs(span[:, 1]) > np.abs(span[:, 0])
            shown &= np.where(steep[stroke], y, x) % 2 == 0
        x, y = x[shown], y[shown]
        is_bare = self.glyphs[y // 4, x // 2] == 0
        x, y = x[is_bare], y[is_bare]
        if alone:
            same = self._style_numbers[y // 4, x // 2] == self.style_number(style)
            self._dots[y[~same] // 4, x[~same] // 2] = 0
        np.bitwise_or.at(self._dots, (y // 4, x // 2), DOT_BITS[y % 4, x % 2])
        self._style_numbers[y // 4, x // 2] = self.style_number(style)

    def stamp(self, cells: Ints, codes: Ints | int, style_numbers: Ints | int) -> None:
        """Glyphs by code point, at cells counted row by row."""
        self.glyphs.flat[cells] = codes
        self._style_numbers.flat[cells] = style_numbers

    def restyle(self, cells: Ints, style: Style) -> None:
        """Add to the style that each has."""
        old_styles = list(self._styles)
        for place in np.unique(cells).tolist():
            old = old_styles[self._style_numbers.flat[place]]
            self._style_numbers.flat[place] = self.style_number(old + style)

    def write(self, column: int, row: int, text: str, style: Style) -> None:
        """`text` has one cell to a character."""
        text = text[: self.width - column]
        cells = row * self.width + column + np.arange(len(text))
        self.stamp(cells, np.array(list(map(ord, text))), self.style_number(style))

    def lines(self) -> list[Line]:
        braille = np.where(self._dots > 0, BRAILLE + self._dots, ord(" "))
        codes = np.where(self.glyphs > 0, self.glyphs, braille)
        styles = list(self._styles)
        lines = []
        for row, numbers in zip(codes.astype("<u4"), self._style_numbers, strict=True):
            text = row.tobytes().decode("utf-32-le")
            starts = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist()]
            runs = zip(starts, [*starts[1:], len(text)], numbers[starts].tolist(), strict=True)
            lines.append([Segment(text[start:end], styles[number]) for start, end, number in runs])
        return lines


def draw_image(image: Floats, most_columns: int, most_rows: int) -> list[Line]:
    """Two cells across to one down, which looks square."""
    rows = max(1, min(len(image), most_rows, most_columns // 2))
    shrunk = _averaging(rows, len(image)) @ image @ _averaging(2 * rows, len(image)).T
    levels = np.rint(shrunk * (len(SHADES) - 1)).astype(int)
    return [line("".join(SHADES[level] for level in row)) for row in levels]


def _averaging(cells: int, pixels: int) -> Floats:
    """How much of each cell each pixel covers."""
    overlaps = np.repeat(np.eye(pixels), cells, axis=0).reshape(cells, pixels, pixels)
    return np.asarray(overlaps.mean(axis=1))
