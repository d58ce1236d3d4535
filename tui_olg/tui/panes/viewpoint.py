"""Which vertices the picture shows, and in which cells."""

from dataclasses import dataclass, field

import numpy as np
from rich.cells import cell_len

from tui_olg.base.arrays import Floats, Ints
from tui_olg.base.text import printable
from tui_olg.graph.stress import stress_layout
from tui_olg.worker.updates import Scene

CELLS_A_VERTEX = 7  # with fewer, only regions can be made out
FEW_VERTICES, CELLS_AMONG_FEW = 40, 5
MOST_EDGES = 1200
FLAT = 0.2
LONGEST_NAME, SHORTEST_CUT = 14, 6
NAMES_SHARE = 1 / 3  # of the cells, at most
NEIGHBOURHOOD_HOPS = 3
DOTS_A_CELL, MIDDLE_DOT = (2, 4), (0.5, 1.5)


@dataclass(frozen=True, eq=False)
class Projection:
    """`vertices` is in order. If `crowded`, they share cells, and there are no edges."""

    vertices: Ints
    cells: Ints
    crowded: bool
    edges: Ints
    edge_starts: Floats
    edge_ends: Floats
    names: dict[int, str] = field(default_factory=dict)  # by vertex, written after its shape

    def cell_of(self, vertex: int) -> int | None:
        place = int(self.vertices.searchsorted(vertex))
        shown = place < len(self.vertices) and self.vertices[place] == vertex
        return int(self.cells[place]) if shown else None


def is_crowded(vertices: int, cells: float) -> bool:
    return vertices * (CELLS_A_VERTEX if vertices > FEW_VERTICES else CELLS_AMONG_FEW) > cells


def project(scene: Scene, vertices: Ints, points: Floats, width: int, height: int) -> Projection:
    """`vertices` are in order, and each has a point in the unit square."""
    columns, rows = np.rint(points * (width - 1, height - 1)).T
    cells = (rows * width + columns).astype(np.intp)
    if is_crowded(len(vertices), width * height):
        no_points = np.empty((0, 2))
        return Projection(vertices, cells, True, no_points.astype(int), no_points, no_points)
    names = _names(scene, vertices, width * height)
    lengths = [1 + len(names.get(vertex, "")) for vertex in vertices.tolist()]
    cells = _apart(cells, lengths, width, height, gap=1 if names else 0)

    edges = scene.edges_from(vertices)
    edges = edges[np.isin(edges[:, 1], vertices) & (edges[:, 0] < edges[:, 1])][:MOST_EDGES]
    dots = np.column_stack([cells % width, cells // width]) * DOTS_A_CELL + MIDDLE_DOT
    starts, ends = dots[vertices.searchsorted(edges.T)]
    return Projection(vertices, cells, False, edges, starts, ends, names)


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


def neighbourhood(scene: Scene, centre: int, most: int) -> tuple[Ints, Floats]:
    """The vertices nearest to one, and their points, laid out afresh."""
    members = np.array([centre])
    ring = members
    for _ in range(NEIGHBOURHOOD_HOPS):
        reached, links = np.unique(scene.edges_from(ring)[:, 1], return_counts=True)
        new = ~np.isin(reached, members)
        ring = reached[new][np.argsort(-links[new], kind="stable")[: most - len(members)]]
        members = np.concatenate([members, ring])
    members.sort()
    edges = scene.edges_from(members)
    edges = members.searchsorted(edges[np.isin(edges[:, 1], members)])
    hops = np.where(np.eye(len(members)), 0, np.inf)
    hops[edges[:, 0], edges[:, 1]] = 1
    for via in range(len(members)):
        hops = np.minimum(hops, hops[:, via, None] + hops[via])
    local = stress_layout(hops)
    spans = np.ptp(local, axis=0)
    return members, 0.5 + 0.96 * (local - local.min(axis=0) - spans / 2) / np.maximum(spans, 1)
