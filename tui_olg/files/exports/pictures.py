"""A graph as SVG for a slide, and a lesson as one HTML page. Users' text is always escaped."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_olg.base.arrays import Floats, Ints, Mask
from tui_olg.base.text import figure, printable

WIDTH, HEIGHT, MARGIN = 960, 540, 56
LEGEND_ROW, LETTER = 26, 9  # a letter's rough width
MOST_NAMED, LONGEST_NAME = 150, 24
INK, GREY, MISTAKE = "#222", "#aaa", "#c00"
# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999933")
COLOUR_NAMES = {"red", "blue", "green", "orange", "purple", "brown", "black", "gray", "grey"}
CORNERS = (0, 3, 4, 5, 6)  # of each class's shape; 0 is a circle
SIDES = np.array([(0, -1), (0, 1), (1, 0), (-1, 0)])
STYLE = """
body { font: 17px/1.5 system-ui, sans-serif; color: #222; max-width: 72em; margin: 2em auto }
body { padding: 0 1em; overflow-wrap: anywhere }
section { display: flex; flex-wrap: wrap; gap: 0 2em; padding: 1em 0; border-top: 1px solid #ddd }
section { break-inside: avoid; align-items: flex-start }
section > div { flex: 2 1 16em }
section > svg { flex: 3 1 22em; width: 22em; height: auto }
h2 { font-size: 1.1em; margin: 0 }
p { white-space: pre-wrap }
table { font-size: 0.85em }
th { color: #666; font-weight: normal; text-align: left; padding-right: 1em; white-space: nowrap }
"""


@dataclass(frozen=True)
class Drawing:
    """`classes` is each vertex's label or guess, and −1 where there is neither.

    With `values`, the vertices are shaded by those, and not coloured by class.
    """

    names: Sequence[str]
    points: Floats  # in the unit square
    edges: tuple[Ints, Ints, Floats]
    cut: Mask  # of the edges
    class_names: Sequence[str]
    classes: Ints
    revealed: Mask
    mistaken: Mask
    shading: str = ""
    values: Floats | None = None


def _text(given: str) -> str:
    return html.escape(printable(given))


def _short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"


def svg(drawing: Drawing) -> str:
    points = MARGIN + drawing.points * (WIDTH - 2 * MARGIN, HEIGHT - 2 * MARGIN)
    radius = float(np.clip(90 / math.sqrt(len(points)), 2.5, 10))
    legend, height = _legend(drawing)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" '
        f'font-family="sans-serif" font-size="16" fill="{INK}">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        *_edges(drawing, points, radius / 8),
        *_vertices(drawing, points, radius),
        *_names(drawing, points, radius),
        *legend,
        "</svg>\n",
    ]
    return "\n".join(parts)


def _edges(drawing: Drawing, points: Floats, usual_width: float) -> Iterable[str]:
    """Thicker if heavier, and dark if cut. Those that look alike make one path."""
    lower, upper, weights = drawing.edges
    widths = np.clip(np.sqrt(weights / np.median(weights)), 0.4, 4).round(1)
    for cut, colour in ((False, "#c4c4c4"), (True, "#555")):
        for width in np.unique(widths[drawing.cut == cut]):
            alike = (drawing.cut == cut) & (widths == width)
            ends = np.hstack([points[lower[alike]], points[upper[alike]]]).tolist()
            path = "".join("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*line) for line in ends)
            yield f'<path d="{path}" stroke="{colour}" stroke-width="{width * usual_width:.2f}"/>'


def _colour(drawing: Drawing, label: int) -> str:
    if label < 0:
        return GREY
    name = drawing.class_names[label].casefold()
    return name if name in COLOUR_NAMES else COLOURS[label % len(COLOURS)]


def _shape(label: int, x: float, y: float, radius: float, fill: str, stroke: str) -> str:
    paint = f'fill="{fill}" stroke="{stroke}" stroke-width="{radius / 4:.2f}"'
    if not (corners := CORNERS[max(0, label) % len(CORNERS)]):
        return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" {paint}/>'
    turns = math.pi * (2 * np.arange(corners) + 1) / corners
    outline = (x, y) + 1.2 * radius * np.column_stack([np.sin(turns), np.cos(turns)])
    return f'<polygon points="{" ".join(f"{each:.1f}" for each in outline.flat)}" {paint}/>'


def _ring(x: float, y: float, radius: float) -> str:
    paint = f'fill="none" stroke="{MISTAKE}" stroke-width="{radius / 5:.2f}"'
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{1.7 * radius:.1f}" {paint}/>'


def _shade(share: float) -> str:
    if math.isnan(share):
        return "white"
    grey = round(225 - 205 * share)
    return f"#{grey:02x}{grey:02x}{grey:02x}"


def _vertices(drawing: Drawing, points: Floats, radius: float) -> Iterable[str]:
    shares = None
    if (values := drawing.values) is not None:
        shares = (values - np.nanmin(values)) / (np.nanmax(values) - np.nanmin(values) or 1)
    for vertex, (x, y) in enumerate(points.tolist()):
        label = int(drawing.classes[vertex])
        colour = _colour(drawing, label)
        if shares is None:
            yield _shape(
                label, x, y, radius, colour if drawing.revealed[vertex] else "white", colour
            )
        else:
            yield _shape(0, x, y, radius, _shade(shares[vertex]), GREY)
        if drawing.mistaken[vertex]:
            yield _ring(x, y, radius)


def _names(drawing: Drawing, points: Floats, radius: float) -> Iterable[str]:
    """Each goes above, below or beside its vertex, wherever it first has room."""
    if len(points) > MOST_NAMED:
        return
    halo = 'stroke="white" stroke-width="3" paint-order="stroke"'
    yield f'<g font-size="{1.5 * radius:.0f}" text-anchor="middle" {halo}>'
    centres, reaches = points, np.full_like(points, 1.5 * radius)  # the boxes that are taken
    for name, point in zip(map(_short, drawing.names), points, strict=True):
        reach = radius * np.array([0.45 * len(name), 0.8])
        beside = point + SIDES * (reach + 1.7 * radius)
        places = np.clip(beside, reach, (WIDTH, HEIGHT) - reach)
        distances = np.abs(places[:, None] - centres)  # to each taken box, across and down
        areas_covered = (reaches + reach - distances).clip(0).prod(axis=2)
        place = places[areas_covered.sum(axis=1).argmin()]
        x, y = place
        centres, reaches = np.vstack([centres, place]), np.vstack([reaches, reach])
        yield f'<text x="{x:.1f}" y="{y + radius / 2:.1f}">{_text(name)}</text>'
    yield "</g>"


def _legend(drawing: Drawing) -> tuple[list[str], int]:
    """Its parts, and the height of the picture with it. Each mark is drawn at the origin."""
    if (values := drawing.values) is None:
        colours = [_colour(drawing, label) for label in range(len(drawing.class_names))]
        entries = [
            (_shape(label, 0, 0, 7, colour, colour), _short(drawing.class_names[label]))
            for label, colour in enumerate(colours)
        ]
        if not drawing.revealed.all():
            entries.append((_shape(0, 0, 0, 7, "white", GREY), "hollow: a guess"))
    else:
        entries = [
            (_shape(0, 0, 0, 7, _shade(share), GREY), f"{drawing.shading} {figure(float(end), 2)}")
            for share, end in enumerate((np.nanmin(values), np.nanmax(values)))
        ]
    if drawing.mistaken.any():
        entries.append((_ring(0, 0, 5), "mistake"))
    if drawing.cut.any():
        entries.append(('<path d="M-10 0H10" stroke="#555" stroke-width="1.5"/>', "cut edge"))
    parts, x, y = [], MARGIN, HEIGHT
    for mark, name in entries:
        width = 44 + LETTER * len(name)
        if x + width > WIDTH:
            x, y = MARGIN, y + LEGEND_ROW
        text = f'<text x="15" y="5">{_text(name)}</text>'
        parts.append(f'<g transform="translate({x} {y})">{mark}{text}</g>')
        x += width
    return parts, y + LEGEND_ROW


class Section(NamedTuple):
    heading: str
    note: str
    figures: Mapping[str, str]
    drawing: Drawing


def page(title: str, sections: Iterable[Section]) -> str:
    parts = [
        '<!doctype html>\n<html>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title)}</title>\n<style>{STYLE}</style>\n<h1>{_text(title)}</h1>",
    ]
    for heading, note, figures, drawing in sections:
        paragraph = "\n".join(map(_text, note.splitlines()))
        rows = (
            f"<tr><th>{_text(name)}</th><td>{_text(figures[name])}</td></tr>" for name in figures
        )
        parts += [f"<section><div>\n<h2>{_text(heading)}</h2>\n<p>{paragraph}</p>"]
        parts += ["<table>", *rows, "</table></div>", f"{svg(drawing)}</section>"]
    return "\n".join([*parts, "</html>\n"])
