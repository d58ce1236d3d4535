"""A small grey image, in shade characters, which every terminal and background can show."""

import numpy as np

from tui_olg.base.arrays import Floats
from tui_olg.tui.drawing.ink import SHADES, Line, cell, line, width_of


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


def beside(picture: list[Line], text: list[Line]) -> list[Line]:
    """The text to the right of the picture."""
    indent = width_of(picture[0]) + 1
    return [
        line(cell(picture[row] if row < len(picture) else [], indent), *text[row : row + 1])
        for row in range(max(len(picture), len(text)))
    ]
