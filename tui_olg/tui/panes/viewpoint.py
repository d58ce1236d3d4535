"""Which vertices the picture shows, and in which cells."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from rich.cells import cell_len

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.text import printable
from tui_olg.worker.updates import Scene

CELLS_A_VERTEX = 7  # with fewer, only regions can be made out
FEW_VERTICES, CELLS_AMONG_FEW = 40, 5
MOST_EDGES = 1200
FLAT = 0.2
LONGEST_NAME, SHORTEST_CUT = 14, 6
NAMES_SHARE = 1 / 3  # of the cells, at most
SIDEWAYS_COST = 2  # a vertex that is straight ahead beats a nearer one off to the side
DOTS_A_CELL, MIDDLE_DOT = (2, 4), (0.5, 1.5)


@dataclass(frozen=True, eq=False)
class Projection:
    """`vertices` is in order. If `crowded`, they share cells, and there are no edges."""

    vertices: Ints
    cells: Ints
    width: int
    height: int
    crowded: bool
    edges: Ints
    names: dict[int, str] = field(default_factory=dict)  # by vertex, written after its shape

    def cell_of(self, vertex: int) -> int | None:
        place = int(self.vertices.searchsorted(vertex))
        shown = place < len(self.vertices) and self.vertices[place] == vertex
        return int(self.cells[place]) if shown else None

    def shows(self, vertices: Ints) -> Mask:
        first, after = (self.vertices.searchsorted(vertices, side) for side in ("left", "right"))
        return np.asarray(first < after)

    def cells_of(self, vertices: Ints) -> Ints:
        """Of those that it shows."""
        return np.asarray(self.cells[self.vertices.searchsorted(vertices[self.shows(vertices)])])

    def only(self, kept: Mask) -> Projection:
        return replace(self, vertices=self.vertices[kept], cells=self.cells[kept])

    def dots(self, cells: Ints) -> Floats:
        """The middles of these cells, on a canvas."""
        rows, columns = np.divmod(cells, self.width)
        return np.asarray(np.column_stack([columns, rows]) * DOTS_A_CELL + MIDDLE_DOT)

    def nearest_cell(self, among: Ints, start: int, across: int = 0, down: int = 0) -> int | None:
        """Of these cells, the nearest to `start` that lies in the direction, if one is given."""
        right, below = (self.dots(among) - self.dots(np.array([start]))).T
        costs = np.hypot(right, below)
        if across or down:
            ahead, aside = right * across + below * down, np.abs(right * down + below * across)
            costs = np.where(ahead > 0, ahead + SIDEWAYS_COST * aside, np.inf)
        return int(among[costs.argmin()]) if np.isfinite(costs).any() else None


def is_crowded(vertices: int, cells: float) -> bool:
    return vertices * (CELLS_A_VERTEX if vertices > FEW_VERTICES else CELLS_AMONG_FEW) > cells


def project(scene: Scene, vertices: Ints, points: Floats, width: int, height: int) -> Projection:
    """`vertices` are in order, and each has a point in the unit square."""
    columns, rows = np.rint(points * (width - 1, height - 1)).T
    cells = (rows * width + columns).astype(np.intp)
    if is_crowded(len(vertices), width * height):
        return Projection(vertices, cells, width, height, True, np.empty((0, 2), dtype=int))
    names = _names(scene, vertices, width * height)
    lengths = [1 + len(names.get(vertex, "")) for vertex in vertices.tolist()]
    cells = _apart(cells, lengths, width, height, gap=1 if names else 0)

    edges = scene.edges_from(vertices)
    edges = edges[np.isin(edges[:, 1], vertices) & (edges[:, 0] < edges[:, 1])][:MOST_EDGES]
    return Projection(vertices, cells, width, height, False, edges, names)


def _names(scene: Scene, vertices: Ints, cells: int) -> dict[int, str]:
    """Shortened as far as they must be. There are none if even that leaves too little room."""
    if 3 * len(vertices) > NAMES_SHARE * cells:
        return {}
    whole = {vertex: printable(scene.names[vertex]) for vertex in vertices.tolist()}
    for most in range(LONGEST_NAME, SHORTEST_CUT - 1, -1):
        if sum(2 + min(most, len(name)) for name in whole.values()) <= NAMES_SHARE * cells:
            return {
                vertex: name if len(name) <= most else name[: most - 1] + "~"
                for vertex, name in whole.items()
                if all(cell_len(char) == 1 for char in name)  # as the canvas needs
            }
    return {}


def _apart(cells: Ints, lengths: list[int], width: int, height: int, gap: int) -> Ints:
    """Each vertex moves to the nearest place where it fits with its name, and a gap each side."""
    taken = np.zeros((height, width + 2 * gap), dtype=bool)
    rows, columns = np.mgrid[:height, :width]
    placed = cells.copy()
    for place, length in enumerate(lengths):
        row, column = divmod(int(cells[place]), width)
        span = length + 2 * gap
        if column + length > width or taken[row, column : column + span].any():
            before = np.pad(taken, ((0, 0), (1, length))).cumsum(axis=1)
            clear = (before[:, span:][:, :width] == before[:, :width]) & (columns + length <= width)
            distances = (columns - column) ** 2 + (2 * (rows - row)) ** 2
            placed[place] = (distances + ~clear * (width + 2 * height) ** 2).argmin()
            row, column = divmod(int(placed[place]), width)
        taken[row, column + gap : column + gap + length] = True
    return placed


def evened(layout: Floats) -> Floats:
    """Part of the way to each coordinate's rank, which opens up a crowded middle.

    A straight line is bent into a wave, so that it has room for its names."""
    if np.ptp(layout[:, 1]) < FLAT:
        return np.column_stack([layout[:, 0], 0.5 + 0.4 * np.cos(3 * np.pi * layout[:, 0])])
    ranks = layout.argsort(axis=0).argsort(axis=0) / max(1, len(layout) - 1)
    return np.where(np.ptp(layout, axis=0) > 0.9, (layout + ranks) / 2, layout)
