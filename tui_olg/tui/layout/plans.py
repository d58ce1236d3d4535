"""Where the panes go. Those that do not fit are folded into one place, and tab brings them up."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.geometry import Region


class Place(NamedTuple):
    """Panes that take turns. `rows` is fixed if positive, and otherwise a share of what is left."""

    panes: tuple[str, ...]
    rows: int


PLOTS = ("mistakes", "progress", "race")
Plan = list[tuple[int, list[Place]]]  # columns, each with its share of the width


# The least width and height for each plan. Below the last there is one column.
LARGE, MEDIUM, SMALL = (170, 44), (100, 30), (76, 14)


def _holds(area: Region, least: tuple[int, int]) -> bool:
    return area.width >= least[0] and area.height >= least[1]


def _exploring(area: Region) -> Plan:
    table = Place(("vertices",), -5)
    if _holds(area, LARGE):
        pictures = [Place(("graph",), -5), Place(("mistakes",), -2), Place(("race",), -2)]
        bounds = [Place(("bounds",), 15), Place(("ladder",), 11)]
        return [
            (40, [table, Place(("trials",), -2)]),
            (35, pictures),
            (
                26,
                [*bounds, Place(("inspector",), -3), Place(("progress", "error", "confusion"), -2)],
            ),
        ]
    if _holds(area, MEDIUM):
        return [
            (59, [table, Place(("inspector",), -4), Place(("trials",), 7)]),
            (
                41,
                [
                    Place(("graph",), -5),
                    Place((*PLOTS, "ladder", "error", "confusion"), -3),
                    Place(("bounds",), 8),
                ],
            ),
        ]
    views = ("graph", "inspector", *PLOTS, "ladder", "error", "confusion")
    if _holds(area, SMALL):
        return [
            (56, [table, Place(("trials",), 6)]),
            (44, [Place(views, -1), Place(("bounds",), 8)]),
        ]
    return [(1, [Place(("vertices", "trials", "bounds", *views), -1)])]


def _labelling(area: Region) -> Plan:
    question = Place(("question",), -5)
    standing = Place(("standing",), -4)
    if _holds(area, MEDIUM):
        return [
            (57, [question, Place(("vertices",), -5), Place(("trials",), 7)]),
            (43, [standing, Place(("graph", "inspector"), -4)]),
        ]
    if _holds(area, SMALL):
        return [
            (56, [question, Place(("vertices", "trials"), -4)]),
            (44, [standing, Place(("graph", "inspector"), -3)]),
        ]
    return [(1, [question, Place(("standing", "vertices", "trials", "graph", "inspector"), -4)])]


def arrange(area: Region, labelling: bool) -> list[tuple[tuple[str, ...], Region]]:
    plan = _labelling(area) if labelling else _exploring(area)
    columns = _divide(area.width, [-share for share, _ in plan])
    placed = []
    for (x, width), (_, places) in zip(columns, plan, strict=True):
        rows = _divide(area.height, [place.rows for place in places])
        for (y, height), place in zip(rows, places, strict=True):
            placed.append((place.panes, Region(area.x + x, area.y + y, width, height)))
    return placed


def _divide(length: int, claims: Sequence[int]) -> list[tuple[int, int]]:
    """The start and length of each part."""
    spare = length - sum(claim for claim in claims if claim > 0)
    shares = -sum(claim for claim in claims if claim < 0)
    parts = []
    start = 0
    for claim in claims:
        size = claim
        if claim < 0:
            size = spare * -claim // shares
            spare -= size
            shares += claim
        parts.append((start, size))
        start += size
    return parts
